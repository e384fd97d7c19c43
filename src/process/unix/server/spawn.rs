//! Starting a program. Everything is prepared before the fork, and the child only makes system
//! calls, because it may share the launcher's memory until it calls `execve`.

use std::ffi::{CStr, CString, c_char};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::ptr;

use rustix::fs::{Mode, OFlags, openat};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, fchdir, setpgid};

use crate::error::{Context, Error, Result};
use crate::process::Job;
use crate::process::unix::jail::Jail;
use crate::process::unix::sys::{SpawnError, last_errno, limit, mask_signals, soft_limit};
use crate::process::unix::wire::{Image, RunRequest, c_string, variable};
use crate::process::unix::{linux, ulimit};

const EXECUTE: &str = "execute the program";

/// Starts a program in a process group of its own, with `fds` as descriptors 0, 1, 2... The inner
/// error is that of `execve`.
pub fn start(
    image: &Image,
    request: &RunRequest,
    fds: &[BorrowedFd],
    jail: &dyn Jail,
) -> Result<Result<Pid, Errno>> {
    let scratch = jail.scratch_path().as_os_str();
    let (folder, homes) = match &image.folder {
        Some(folder) => (folder.clone(), Vec::new()),
        None => {
            (c_string(scratch)?, vec![variable("HOME", scratch)?, variable("TMPDIR", scratch)?])
        }
    };
    let argv = pointers(image.argv.iter().chain(&request.args));
    let env = pointers(image.env.iter().chain(&homes));
    let build_folder = if request.building { Some(open_build_folder(jail)?) } else { None };
    let stack = ulimit::stack_size(&request.limits);

    let at = |step| move |errno| SpawnError { step, errno };
    let set_up = || {
        setpgid(None, None).map_err(at("make a process group"))?;
        // 1 rather than 0: that also stops a crash from being piped to a core handler.
        limit(Resource::Core, 1).map_err(at("turn off core files"))?;
        soft_limit(Resource::Stack, stack).map_err(at("set the stack limit"))?;
        if image.folder.is_none() {
            let size = request.limits.files.0 + 1;
            limit(Resource::Fsize, size).map_err(at("set the file size limit"))?;
        }
        jail.enter(&folder).map_err(at("enter the working folder"))?;
        if let Some(folder) = &build_folder {
            fchdir(folder).map_err(at("enter the build's folder"))?;
        }
        install(fds).map_err(at("pass descriptors"))
    };
    let child = || set_up().err().unwrap_or_else(|| at(EXECUTE)(execute(&image.path, &argv, &env)));
    match linux::spawn(&child).cannot("start a process")? {
        Ok(pid) => Ok(Ok(pid)),
        Err(SpawnError { step: EXECUTE, errno }) => Ok(Err(errno)),
        Err(SpawnError { step, errno }) => Err(Error::new(format!("cannot {step}: {errno}"))),
    }
}

/// The child cannot enter it by name: until it has called exec it is as closed to the supervisor as
/// the launcher is. A link that an earlier command of the build left there is not followed.
fn open_build_folder(jail: &dyn Jail) -> Result<OwnedFd> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let open = |scratch| openat(scratch, Job::BUILD_FOLDER, flags, Mode::empty());
    jail.scratch_handle().and_then(open).cannot("enter the build's folder")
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
        linux::execve(path.as_ptr(), argv.as_ptr(), env.as_ptr());
    }
    last_errno()
}

fn pointers<'a>(strings: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.map(|string| CStr::as_ptr(string)).chain([ptr::null()]).collect()
}
