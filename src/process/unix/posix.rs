//! The same items as `linux/`, from POSIX alone: limits and clean-up, and no sandbox.
//!
//! A run is its process group, as `ps` shows it. A child that leaves the group is neither counted
//! nor killed, and memory is that of the largest process, since shared pages cannot be told apart.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

use super::folder::PlainFolder;
use super::jail::{Jail, Sample};
use super::sys::{SpawnError, fork, last_errno};
use super::wire::Setup;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::process::{Isolation, Usage};

pub use libc::execve;

pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);
pub const OPEN_DESCRIPTORS: &str = "/dev/fd";
pub const WAIT_FLAGS: c_int = 0;
pub const MAXRSS_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
pub const ADOPTS_ORPHANS: bool = false;
/// What a case leaves behind could not be found, nor a live process be measured.
pub const CAN_START_WARM: bool = false;

pub fn own_usage(_pid: Pid) -> Option<Usage> {
    None
}

/// A file with no name that holds `bytes`.
pub fn memory_file(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// POSIX has no way to ask.
pub fn forbids_execution(_folder: &Path) -> bool {
    false
}

pub fn forbid_tracing() -> Result<(), Errno> {
    Ok(())
}

pub fn widen_pipe(_pipe: BorrowedFd) {}

pub fn narrow_pipe(_pipe: BorrowedFd) -> Option<(File, usize)> {
    None
}

pub fn max_stack_size() -> u64 {
    1 << 30
}

/// A forked child starts with next to none of the launcher's code resident.
pub struct Footprint;

impl Footprint {
    pub fn shed(&self) {}
}

pub struct LauncherFactory;

impl LauncherFactory {
    pub fn new() -> Self {
        Self
    }

    /// Forks. Gives `None` in the zygote.
    pub fn fork(&self, setup: &Setup) -> Result<Option<Footprint>> {
        if setup.isolation != Isolation::None {
            return Err(Error::new("needs Linux"));
        }
        // SAFETY: the zygote has one thread.
        Ok(unsafe { fork() }.cannot("fork")?.is_none().then_some(Footprint))
    }

    pub fn enter(self, _setup: &Setup, footprint: Footprint) -> Result<(Box<dyn Jail>, Footprint)> {
        Ok((Box::new(PlainFolder::new(std::env::temp_dir())), footprint))
    }
}

/// Runs `child`, which returns only if it cannot exec, in a new process.
pub fn spawn(child: &dyn Fn() -> SpawnError) -> Result<Result<Pid, SpawnError>, Errno> {
    type Message = [u8; size_of::<SpawnError>()];
    let (mut reader, writer) = io::pipe().map_err(|_| last_errno())?;
    // The child replaces its lowest descriptors, so this one must lie above them.
    let writer = rustix::io::fcntl_dupfd_cloexec(std::os::fd::OwnedFd::from(writer), 32)?;
    // SAFETY: the launcher has one thread.
    let Some(pid) = (unsafe { fork() })? else {
        let failure = child();
        // SAFETY: the write reads only `failure`, and `_exit` runs none of the launcher's clean-up.
        unsafe {
            libc::write(
                std::os::fd::AsRawFd::as_raw_fd(&writer),
                (&raw const failure).cast(),
                size_of::<Message>(),
            );
            libc::_exit(127);
        }
    };
    drop(writer);
    let mut message: Message = [0; _];
    if reader.read_exact(&mut message).is_err() {
        return Ok(Ok(pid));
    }
    waitpid(Some(pid), WaitOptions::empty())?;
    // SAFETY: a fork of this process wrote a `SpawnError`, whose static text has one address in both.
    Ok(Err(unsafe { std::mem::transmute::<Message, SpawnError>(message) }))
}

pub fn kill_descendants(first: Pid) {
    let _ = kill_process_group(first, Signal::KILL);
    // It is the launcher's only child, so it has not been reaped, even if it has left its group.
    let _ = kill_process(first, Signal::KILL);
}

/// Takes samples of one run.
pub struct Tree {
    first: Pid,
}

impl Tree {
    pub fn new(first: Pid, _memory_limit: Bytes) -> Self {
        Self { first }
    }

    pub fn sample(&mut self, reaped_cpu: Duration) -> Sample {
        let columns =
            ["pgid=", "state=", "rss=", "time="].into_iter().flat_map(|column| ["-o", column]);
        let listing = Command::new("/bin/ps").arg("-A").args(columns).output().map(|ps| ps.stdout);
        let mut sample = Sample { cpu: reaped_cpu, ..Sample::default() };
        for line in String::from_utf8_lossy(&listing.unwrap_or_default()).lines() {
            if let [group, state, resident, time] = line.split_whitespace().collect::<Vec<_>>()[..]
                && group.parse() == Ok(self.first.as_raw_pid())
            {
                sample.runnable |= state.starts_with('R');
                sample.memory = sample.memory.max(Bytes::kib(resident.parse().unwrap_or(0)));
                sample.cpu += cpu_time(time);
            }
        }
        sample
    }
}

/// Reads `[[hh:]mm:]ss[.cc]`. No run lasts for the days that may stand before that.
fn cpu_time(text: &str) -> Duration {
    let seconds =
        text.split(':').fold(0.0, |total, part| total * 60.0 + part.parse().unwrap_or(0.0));
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
