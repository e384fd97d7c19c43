//! The place in which a launcher runs programs.

use std::ffi::{CStr, OsString};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, chdir};

use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::process::{Ending, Limits, Outcome};

/// A scratch folder, and the walls around it.
pub trait Jail {
    /// Leaves an empty scratch folder that can hold `files`, with the paths `read` in view.
    fn prepare(&mut self, read: &[OsString], files: Bytes) -> Result<()>;

    /// The scratch folder, as the program names it.
    fn scratch_path(&self) -> &Path;

    /// The scratch folder, once it has been prepared.
    fn scratch_handle(&self) -> Result<BorrowedFd<'_>, Errno>;

    /// Whether the grader can reach the scratch folder by its path.
    fn shares_scratch_path(&self) -> bool {
        true
    }

    /// Whether nothing has touched the scratch folder since it was prepared.
    fn is_as_new(&self) -> bool;

    /// Whether the program, whose live processes are `processes`, has written more than it may.
    fn is_overfull(&self, files: Bytes, processes: &[Pid]) -> bool;

    /// Lets the next program read the files among its descriptors, and never write to them.
    fn admit(&mut self, _fds: &mut [OwnedFd]) -> Result<()> {
        Ok(())
    }

    /// Puts the process that runs are forked from out of their sight and reach, as the launcher is.
    /// `None` says that there is none any more.
    fn conceal(&self, _parent: Option<Pid>) -> Result<()> {
        Ok(())
    }

    /// Confines the calling child, and takes it to its working `folder`. It runs between fork and
    /// exec, so it must not allocate.
    fn enter(&self, folder: &CStr) -> Result<(), Errno> {
        chdir(folder)
    }

    /// Adds to a sample what the process tree does not show.
    fn complete(&self, _sample: &mut Sample) {}

    /// A last look at a program's `first` process, which may have ended or is about to be stopped.
    fn before_reaping(&self, _first: Pid) {}

    /// Adds what stood in the way of the run that has just ended.
    fn review(&self, limits: &Limits, outcome: &mut Outcome);

    /// Whether it confines programs, and so whether [`Limits::TASKS`] applies.
    fn is_sandbox(&self) -> bool {
        true
    }
}

/// What the live processes of a run have used so far.
#[derive(Default)]
pub struct Sample {
    pub processes: Vec<Pid>,
    pub tasks: u64,
    /// Includes the processes that the launcher has reaped.
    pub cpu: Duration,
    pub memory: Bytes,
    /// Page faults, with those of the processes that have been reaped.
    pub faults: u64,
    /// Some thread is running, or waiting for nothing but a CPU.
    pub runnable: bool,
    /// How long the threads seen so far have waited for a CPU, where the system tells.
    pub queued: Option<Duration>,
    /// The program is waiting for the grader to read its output.
    pub held_up: bool,
}

/// For a KILL that the program did not send itself. The launcher's own ends a run in another way.
pub fn killed_from_outside(ending: Ending) -> Option<Doubt> {
    let is_killed = ending == Ending::Signalled(libc::SIGKILL);
    is_killed.then(|| Doubt::Shortage("memory, or something else killed the program".into()))
}
