//! One suspended system call, and the kernel's protocol for answering it.

use std::ffi::{OsString, c_long};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use rustix::io::Errno;

use crate::process::unix::linux::checked;

/// Has the caller and the supervisor take turns on one CPU, from Linux 6.6.
const SYNC_WAKE_UP: u64 = 1;

pub struct Call<'a> {
    listener: BorrowedFd<'a>,
    /// One more than that of the call before, unless a signal took one back.
    pub id: u64,
    /// The calling thread.
    pub thread: i32,
    pub number: c_long,
    pub args: [u64; 6],
}

pub enum Answer {
    /// The kernel carries the call out. It reads the caller's memory anew, which may have changed,
    /// so this is only for calls that Landlock governs or whose registers say all.
    Continue,
    Return(i64),
    /// Returns a new descriptor of this file.
    Open {
        file: OwnedFd,
        close_on_exec: bool,
    },
    /// The call would block, and is tried again soon.
    Later,
}

pub type Answered = Result<Answer, Errno>;

pub const DONE: Answered = Ok(Answer::Return(0));

pub fn prefer_quick_turns(listener: BorrowedFd) {
    // SAFETY: this request takes its flags by value.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

impl<'a> Call<'a> {
    /// Waits for the next call.
    pub fn receive(listener: BorrowedFd<'a>) -> Result<Self, Errno> {
        // SAFETY: all zeroes is a valid `seccomp_notif`, and is what the kernel demands.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        control(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call)?;
        let (thread, number) = (call.pid as i32, call.data.nr.into());
        Ok(Self { listener, id: call.id, thread, number, args: call.data.args })
    }

    /// Gives the call back if it is to be tried later.
    pub fn answer(self, answer: Answered) -> Option<Self> {
        let mut reply = libc::seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        match answer {
            Ok(Answer::Later) => return Some(self),
            Ok(Answer::Continue) => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Answer::Return(value)) => reply.val = value,
            Ok(Answer::Open { file, close_on_exec }) => {
                match self.add(&file, libc::SECCOMP_ADDFD_FLAG_SEND, 0, close_on_exec) {
                    Ok(()) => return None,
                    Err(errno) => reply.error = -errno.raw_os_error(),
                }
            }
            Err(errno) => reply.error = -errno.raw_os_error(),
        }
        // This fails only if the caller has been killed or interrupted.
        let _ = control(self.listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply);
        None
    }

    /// Puts `file` in the place of the caller's descriptor `fd`.
    pub fn replace(&self, fd: i32, file: &OwnedFd, close_on_exec: bool) -> Result<(), Errno> {
        self.add(file, libc::SECCOMP_ADDFD_FLAG_SETFD, fd, close_on_exec)
    }

    /// Fails unless the caller still waits, and so still has its thread id.
    pub fn check_waiting(&self) -> Result<(), Errno> {
        control(self.listener, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { self.id })
    }

    pub fn int(&self, argument: usize) -> i32 {
        self.args[argument] as i32
    }

    /// A file in the caller's folder of `/proc`.
    pub fn proc(&self, name: impl std::fmt::Display) -> PathBuf {
        format!("/proc/{}/{name}", self.thread).into()
    }

    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Result<(), Errno> {
        self.transfer(libc::SYS_process_vm_readv, address, buffer.as_mut_ptr(), buffer.len())
    }

    pub fn read_words<const N: usize>(&self, address: u64) -> Result<[i64; N], Errno> {
        let mut words = [[0; 8]; N];
        self.read(address, words.as_flattened_mut())?;
        Ok(words.map(i64::from_ne_bytes))
    }

    pub fn read_path(&self, address: u64) -> Result<PathBuf, Errno> {
        // A read must not cross into a page that may not be mapped.
        const PIECE: u64 = 256;
        let mut path = Vec::new();
        while path.len() < libc::PATH_MAX as usize {
            let (start, next) = (path.len(), address.wrapping_add(path.len() as u64));
            path.resize(start + (PIECE - next % PIECE) as usize, 0);
            self.read(next, &mut path[start..])?;
            if let Some(length) = memchr::memchr(0, &path[start..]) {
                path.truncate(start + length);
                return Ok(OsString::from_vec(path).into());
            }
        }
        Err(Errno::NAMETOOLONG)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Errno> {
        self.check_waiting()?;
        self.transfer(libc::SYS_process_vm_writev, address, bytes.as_ptr().cast_mut(), bytes.len())
    }

    fn transfer(&self, call: c_long, theirs: u64, ours: *mut u8, size: usize) -> Result<(), Errno> {
        let [ours, theirs] =
            [ours.cast(), theirs as *mut _].map(|iov_base| libc::iovec { iov_base, iov_len: size });
        // SAFETY: `ours` describes a live buffer, which is written only if it was lent mutably.
        let count = checked(unsafe {
            libc::syscall(call, self.thread, &ours, 1usize, &theirs, 1usize, 0usize)
        })?;
        if count as usize == size { Ok(()) } else { Err(Errno::FAULT) }
    }

    fn add(&self, file: &OwnedFd, how: u64, fd: i32, close_on_exec: bool) -> Result<(), Errno> {
        let mut request = libc::seccomp_notif_addfd {
            id: self.id,
            flags: how as u32,
            srcfd: file.as_raw_fd() as u32,
            newfd: fd as u32,
            newfd_flags: if close_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
        };
        control(self.listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
    }
}

fn control<T>(listener: BorrowedFd, request: libc::Ioctl, data: &mut T) -> Result<(), Errno> {
    // SAFETY: each caller passes the structure that its request takes.
    let result = unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(data)) };
    checked(result.into()).map(drop)
}
