//! The zygote: the process that launchers are forked from.
//!
//! It is itself forked at the very start, while the grader has one thread and next to nothing
//! resident. That spares each launcher an `execve`, and keeps it small however large the grader
//! grows. It ends when the grader closes its socket, once it has reaped every launcher.

use std::fs::{self, File};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, setsid, wait, waitpid};

use super::wire::{self, LauncherReply, Setup};
use super::{linux, server, sys, ulimit};
use crate::base::temp;
use crate::error::{Context, Error, Result};

/// The socket to the zygote, and its process id.
static ZYGOTE: OnceLock<Result<(Mutex<UnixStream>, Pid)>> = OnceLock::new();

/// Runs `work`, which may run programs. It must be the first thing that `main` does.
pub fn with_launchers<T>(work: impl FnOnce() -> T) -> T {
    ulimit::raise_soft_limits();
    let zygote = ZYGOTE.get_or_init(start);
    let result = work();
    if let Ok((socket, pid)) = zygote {
        let _ = socket.lock().map(|socket| socket.shutdown(Shutdown::Write));
        let _ = retry_on_intr(|| waitpid(Some(*pid), WaitOptions::empty()));
    }
    result
}

/// Has a launcher forked, and gives the socket to it.
pub(super) fn order(setup: &Setup) -> Result<UnixStream> {
    let zygote = ZYGOTE
        .get()
        .ok_or_else(|| Error::new("programs can only be run inside `with_launchers`"))?;
    let (zygote, _) = zygote.as_ref().map_err(Error::clone)?;
    let (socket, far_end) = UnixStream::pair().cannot("make a socket")?;
    let zygote = zygote.lock().unwrap_or_else(PoisonError::into_inner);
    wire::send(&zygote, setup, &[far_end.as_fd()]).cannot("start a launcher")?;
    Ok(socket)
}

fn start() -> Result<(Mutex<UnixStream>, Pid)> {
    let (socket, orders) = UnixStream::pair().cannot("make a socket")?;
    // SAFETY: `main` has started no thread yet.
    match unsafe { sys::fork() }.cannot("start the process that runs programs")? {
        Some(pid) => Ok((Mutex::new(socket), pid)),
        None => {
            drop(socket);
            keep(orders);
            std::process::exit(0)
        }
    }
}

/// Returns in the zygote when the grader is done, and in each launcher when that is.
fn keep(orders: UnixStream) {
    // Out of the terminal's reach: only the grader acts on Ctrl-C and Ctrl-Z.
    let _ = setsid();
    // Launchers must outlive their programs to clean up after them, and end when the grader does.
    sys::mask_signals(libc::SIG_BLOCK, &[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT]);
    // Programs would inherit what the grader's caller ignores, and an ignored SIGCHLD would make
    // waiting fail.
    for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
        // SAFETY: this installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }

    drop_inherited_descriptors(&orders);
    let factory = linux::LauncherFactory::new();
    temp::remove_abandoned(&std::env::temp_dir());
    while let Ok((setup, mut fds)) = wire::receive::<Setup>(&orders) {
        let Some(socket) = fds.pop().map(UnixStream::from) else { break };
        let fail =
            |error: Error| _ = wire::send(&socket, &LauncherReply::Failed(error.to_string()), &[]);
        match factory.fork(&setup) {
            Ok(Some(child)) => {
                drop(orders);
                let entered = factory.enter(&setup, child);
                return entered
                    .and_then(|(jail, footprint)| server::serve(&socket, jail, footprint))
                    .unwrap_or_else(fail);
            }
            Ok(None) => {}
            Err(error) => fail(error),
        }
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    }
    while wait(WaitOptions::empty()).is_ok() {}
    // A grader that is done keeps the socket open. One that was killed has left its folders.
    if wire::send(&orders, &(), &[]).is_err() {
        temp::remove_abandoned(&std::env::temp_dir());
    }
}

/// Lets go of the grader's input and output, and of whatever its own parent left open, which
/// programs would otherwise inherit.
fn drop_inherited_descriptors(but: &UnixStream) {
    if let Ok(nothing) = File::options().read(true).write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdin(&nothing).and(rustix::stdio::dup2_stdout(&nothing));
    }
    let open = fs::read_dir(linux::OPEN_DESCRIPTORS).into_iter().flatten().flatten();
    let open: Vec<i32> =
        open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd > 2 && fd != but.as_raw_fd()) {
        // SAFETY: `main` has opened nothing else yet, so no value owns these descriptors.
        unsafe { libc::close(fd) };
    }
}
