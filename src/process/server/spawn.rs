//! Starting a program. Everything is prepared before the fork, and the child only makes system
//! calls, because it may share the launcher's memory until it calls `execve`.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, chdir, getrlimit, setpgid, setrlimit};

use super::jail::Jail;
use crate::error::{Context, Error, Result};
use crate::process::wire::Program;
use crate::process::{Limits, os, ulimit};

/// A command in the form that `execve` takes.
#[derive(Default)]
pub struct Image {
    path: CString,
    argv: Vec<CString>,
    env: Vec<CString>,
    folder: Option<CString>,
}

pub enum Start {
    Running(Pid),
    /// `execve` failed with this error number.
    Refused(i32),
}

/// The step at which a child gave up, and why.
#[derive(Clone, Copy)]
pub struct SpawnError {
    pub step: &'static str,
    pub errno: Errno,
}

const EXECUTE: &str = "execute the program";

impl Image {
    pub fn new(program: &Program) -> Result<Self> {
        Ok(Self {
            path: c_string(&program.path)?,
            argv: c_strings(&program.argv)?,
            env: program
                .env
                .iter()
                .map(|(name, value)| variable(name, value))
                .collect::<Result<_>>()?,
            folder: program.folder.as_deref().map(c_string).transpose()?,
        })
    }

    /// Starts the program in a process group of its own, with `fds` as descriptors 0, 1, 2...
    pub fn start(
        &self,
        args: &[OsString],
        limits: &Limits,
        fds: &[BorrowedFd],
        jail: &dyn Jail,
        subfolder: Option<&str>,
    ) -> Result<Start> {
        let subfolder = subfolder.map(|name| c_string(name.as_ref())).transpose()?;
        let args = c_strings(args)?;
        let scratch = jail.scratch_path().as_os_str();
        let (folder, homes) = match &self.folder {
            Some(folder) => (folder.clone(), Vec::new()),
            None => {
                let homes = ["HOME", "TMPDIR"].map(|name| variable(name.as_ref(), scratch));
                (c_string(scratch)?, homes.into_iter().collect::<Result<_>>()?)
            }
        };
        let argv = pointers(self.argv.iter().chain(&args));
        let env = pointers(self.env.iter().chain(&homes));
        let files = self.folder.is_none().then_some(limits.files.0 + 1);
        let stack = ulimit::stack_size(limits);

        let child = || {
            let at = |step| move |errno| SpawnError { step, errno };
            let set_up = || {
                setpgid(None, None).map_err(at("make a process group"))?;
                // 1 rather than 0: that also stops a crash from being piped to a core handler.
                limit(Resource::Core, 1).map_err(at("turn off core files"))?;
                soft_limit(Resource::Stack, stack).map_err(at("set the stack limit"))?;
                if let Some(files) = files {
                    limit(Resource::Fsize, files).map_err(at("set the file size limit"))?;
                }
                jail.enter(&folder).map_err(at("enter the working folder"))?;
                if let Some(subfolder) = &subfolder {
                    chdir(subfolder.as_c_str()).map_err(at("enter the build's folder"))?;
                }
                install(fds).map_err(at("pass descriptors"))
            };
            set_up()
                .map_or_else(|failure| failure, |()| at(EXECUTE)(execute(&self.path, &argv, &env)))
        };
        match os::spawn(&child).cannot("start a process")? {
            Ok(pid) => Ok(Start::Running(pid)),
            Err(SpawnError { step: EXECUTE, errno }) => Ok(Start::Refused(errno.raw_os_error())),
            Err(SpawnError { step, errno }) => Err(Error::new(format!("cannot {step}: {errno}"))),
        }
    }
}

/// Sets a limit for good, or as near to `value` as the current hard limit allows.
pub fn limit(resource: Resource, value: u64) -> Result<(), Errno> {
    let value = Some(getrlimit(resource).maximum.map_or(value, |most| most.min(value)));
    setrlimit(resource, Rlimit { current: value, maximum: value })
}

/// Sets a limit that the program may raise, as many do with the stack's.
pub fn soft_limit(resource: Resource, value: u64) -> Result<(), Errno> {
    let maximum = getrlimit(resource).maximum;
    setrlimit(
        resource,
        Rlimit { current: Some(maximum.map_or(value, |most| most.min(value))), maximum },
    )
}

/// Blocks the signals that ask a process to end. The launcher must outlive its programs to clean
/// up after them, and ends when the grader does.
pub fn shield_from_signals() {
    block_signals(&[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT]);
    // Programs would inherit what the grader's caller ignores, and an ignored SIGCHLD would make
    // waiting fail.
    for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
        // SAFETY: this installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Blocks more signals in the calling thread.
pub fn block_signals(signals: &[c_int]) {
    mask_signals(libc::SIG_BLOCK, signals);
}

fn mask_signals(how: c_int, signals: &[c_int]) {
    // SAFETY: the set is initialised by `sigemptyset` before use, and outlives the calls.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(how, &set, ptr::null_mut());
    }
}

/// Makes `fds` the descriptors 0, 1, 2...
///
/// The launcher's own 0, 1 and 2 are always open and descriptors arrive in rising order, so each
/// source lies above its target and none is overwritten before it has been copied.
fn install(fds: &[BorrowedFd]) -> Result<(), Errno> {
    for (target, source) in (0..).zip(fds) {
        // SAFETY: this is a child about to exec; nothing in it uses the descriptors replaced.
        if unsafe { libc::dup2(source.as_raw_fd(), target) } < 0 {
            return Err(last_errno());
        }
    }
    Ok(())
}

fn execute(path: &CStr, argv: &[*const c_char], env: &[*const c_char]) -> Errno {
    mask_signals(libc::SIG_SETMASK, &[]);
    // SAFETY: both arrays end in a null pointer, and their strings outlive the call.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        os::execve(path.as_ptr(), argv.as_ptr(), env.as_ptr());
    }
    last_errno()
}

/// Gives the child's id in the parent, and `None` in the child.
///
/// # Safety
///
/// The process must have one thread, so that the child inherits no held lock.
pub unsafe fn fork() -> Result<Option<Pid>, Errno> {
    // SAFETY: as the caller promises.
    match unsafe { libc::fork() } {
        ..0 => Err(last_errno()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

pub fn last_errno() -> Errno {
    Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)
}

fn pointers<'a>(strings: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.map(|string| CStr::as_ptr(string)).chain([ptr::null()]).collect()
}

fn c_string(text: &OsStr) -> Result<CString> {
    CString::new(text.as_bytes()).cannot("pass a NUL byte to a program")
}

fn c_strings(texts: &[OsString]) -> Result<Vec<CString>> {
    texts.iter().map(|text| c_string(text)).collect()
}

fn variable(name: &OsStr, value: &OsStr) -> Result<CString> {
    c_string(&[name, value].join(OsStr::new("=")))
}
