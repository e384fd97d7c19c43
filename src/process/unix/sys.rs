//! Thin wrappers around system calls.

use std::ffi::c_int;
use std::os::fd::AsFd;
use std::time::Duration;
use std::{io, ptr};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

/// The step at which a child gave up, and why.
#[derive(Clone, Copy)]
pub struct SpawnError {
    pub step: &'static str,
    pub errno: Errno,
}

/// Sets a limit for good, or as near to `value` as the current hard limit allows.
pub fn limit(resource: Resource, value: u64) -> Result<(), Errno> {
    let value = Some(getrlimit(resource).maximum.map_or(value, |most| most.min(value)));
    setrlimit(resource, Rlimit { current: value, maximum: value })
}

/// Sets a limit that may be raised again, as near to `value` as the hard limit allows.
pub fn soft_limit(resource: Resource, value: u64) -> Result<(), Errno> {
    let maximum = getrlimit(resource).maximum;
    let current = Some(maximum.map_or(value, |most| most.min(value)));
    setrlimit(resource, Rlimit { current, maximum })
}

/// Changes which signals the calling thread blocks.
pub fn mask_signals(how: c_int, signals: &[c_int]) {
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

/// Waits until one of `fds` is ready or the time is up, and gives the events of each.
pub fn wait(mut fds: Vec<PollFd>, timeout: Duration) -> io::Result<Vec<PollFlags>> {
    let timeout = Timespec::try_from(timeout).ok();
    retry_on_intr(|| poll(&mut fds, timeout.as_ref()))?;
    Ok(fds.iter().map(PollFd::revents).collect())
}

/// Whether `fd` gets ready for one of `events` in time, or is closed.
pub fn is_ready(fd: impl AsFd, events: PollFlags, timeout: Duration) -> bool {
    wait(vec![PollFd::new(&fd, events)], timeout).is_ok_and(|found| !found[0].is_empty())
}
