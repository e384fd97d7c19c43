//! Becoming a launcher.
//!
//! The process that the grader starts only forks and waits: it is the keeper. Its child can be
//! PID 1 of a new namespace, and starts with almost nothing resident.

use std::fs::File;
use std::io::{self, Read, Write};

use rustix::io::Errno;
use rustix::process::{
    DumpableBehavior, Pid, WaitOptions, getpid, set_child_subreaper, set_dumpable_behavior, setsid,
    waitpid,
};

use super::identity::Identity;
use super::landlock::Landlock;
use super::namespaces::{self, Namespaces};
use super::{Footprint, checked, seccomp, tree};
use crate::error::{Context, Error, Result};
use crate::process::server::cell::{Cell, Folder};
use crate::process::server::spawn::Stumble;
use crate::process::wire::Setup;
use crate::process::{Isolation, Limits};

/// Returns in the launcher, with the cell that `setup` asks for. The keeper returns only errors.
pub fn enter(setup: &Setup) -> Result<(Box<dyn Cell>, Footprint)> {
    close_inherited_descriptors();
    match setup.isolation {
        Isolation::None => {
            fork(0, |_| Ok(()))?;
            Ok((Box::new(Folder::new(&setup.temp_folder)), Footprint::new()))
        }
        Isolation::Namespaces => {
            let identity = Identity::choose();
            fork(namespaces::FLAGS, |child| identity.map_ids(child))?;
            identity.assume()?;
            seal(setup, Namespaces::new(setup)?, seccomp::Files::ReadOnly)
        }
        Isolation::Landlock => {
            let identity = Identity::choose();
            fork(0, |_| Ok(()))?;
            identity.assume()?;
            seal(setup, Landlock::new(setup, &identity)?, seccomp::Files::Exposed)
        }
    }
}

/// The last steps of either sandbox. A trial run of the cell shows that every step of it works.
fn seal(
    setup: &Setup,
    mut cell: impl Cell + 'static,
    files: seccomp::Files,
) -> Result<(Box<dyn Cell>, Footprint)> {
    seccomp::install(files)?;
    rehearse(setup, &mut cell)?;
    let footprint = Footprint::new();
    set_dumpable_behavior(DumpableBehavior::NotDumpable).cannot("protect the launcher's memory")?;
    Ok((Box::new(cell), footprint))
}

/// Has a child enter the cell. Security modules may allow a namespace and refuse its use.
fn rehearse(setup: &Setup, cell: &mut dyn Cell) -> Result<()> {
    cell.prepare(&setup.read, Limits::USUAL_OUTPUT)?;
    cell.admit(&mut [], false)?;
    let child = || Stumble { step: "", errno: cell.confine().err().unwrap_or(Errno::CANCELED) };
    match super::spawn(&child).cannot("start a process")? {
        Err(Stumble { errno: Errno::CANCELED, .. }) => Ok(()),
        Err(Stumble { errno, .. }) => Err(errno).cannot("enter the sandbox"),
        Ok(_) => Err(Error::new("a process was killed on entering the sandbox")),
    }
}

/// Forks into the given new namespaces. The child returns once `introduce` has run in the keeper.
fn fork(namespaces: libc::c_int, introduce: impl FnOnce(Pid) -> Result<()>) -> Result<()> {
    let (mut gate, mut opener) = io::pipe().cannot("make a pipe")?;
    // SAFETY: with no stack given this is `fork`, and the process has one thread, so the child
    // inherits no held lock.
    let pid =
        checked(unsafe { libc::syscall(libc::SYS_clone, namespaces | libc::SIGCHLD, 0, 0, 0, 0) })
            .cannot(if namespaces == 0 { "fork" } else { "make user namespaces" })?;
    let Some(child) = Pid::from_raw(pid as i32) else {
        drop(opener);
        if gate.read_exact(&mut [0]).is_err() {
            // The keeper failed, and has reported why.
            std::process::exit(1);
        }
        setsid().cannot("leave the terminal")?;
        // Without this file no run could be measured or stopped.
        File::open(tree::CHILDREN).cannot_at("open", tree::CHILDREN)?;
        return set_child_subreaper(Some(getpid())).cannot("adopt orphans");
    };
    let introduced = introduce(child).and_then(|()| opener.write_all(&[0]).map_err(Error::new));
    drop(opener);
    let _ = waitpid(Some(child), WaitOptions::empty());
    introduced?;
    std::process::exit(0)
}

/// Closes whatever the grader's own parent left open, which programs would otherwise inherit.
fn close_inherited_descriptors() {
    let open = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let open: Vec<i32> =
        open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: the launcher has opened nothing yet, so no value owns these descriptors.
        unsafe { libc::close(fd) };
    }
}
