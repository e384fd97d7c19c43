//! The sandbox made of Landlock, for where user namespaces are refused.
//!
//! Each program enters a Landlock domain of its own, and the launcher stays outside. That keeps
//! the launcher, other workers' programs and all other processes out of its reach. What Landlock
//! does not cover, such as `chmod`, the seccomp filter refuses.
//!
//! The three system calls are made directly because the last two are needed between fork and
//! exec: only the child can name its own `/proc/self`.

use std::ffi::{CStr, OsString};
use std::fs;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags, open};
use rustix::io::Errno;
use rustix::process::{Pid, Resource};

use super::checked;
use super::identity::Identity;
use super::seccomp::RunFilter;
use super::view::{DEVICES, Rule, View};
use crate::error::{Context, Error, Result};
use crate::process::Limits;
use crate::process::server::cell::{Cell, Folder};
use crate::process::server::spawn::limit;
use crate::process::wire::Setup;
use crate::units::Bytes;

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const MAKE_DEVICE: u64 = 1 << 6 | 1 << 11;
const TRUNCATE: u64 = 1 << 14;
const SCOPE_SIGNALS_AND_SOCKETS: u64 = 0b11;
const FIRST_ABI_WITH_SCOPES: u32 = 6;

/// What runtimes and sanitizers read in `/proc/self`. The whole folder would also show the
/// machine's connections and mounts.
const OWN_FILES: [&CStr; 2] = [c"/proc/self/maps", c"/proc/self/environ"];

/// Where the process limit counts all of a user's processes, it leaves this much room above those
/// that the machine has now. Samples enforce the real limit; this one only halts a fork bomb.
const SHARED_TASK_ROOM: u64 = 16 * Limits::TASKS;

/// Making a ruleset costs a twentieth of a tiny case. Each run leaves rules in it for its own
/// files in `/proc`, which are dead by the next, so it is not kept for ever.
const RULESET_REUSES: u32 = 7;

pub struct Landlock {
    /// The file system rights that this kernel knows, all of which are denied unless granted.
    rights: u64,
    /// On a kernel whose Landlock cannot scope signals.
    fence: Option<RunFilter>,
    /// For the next program, if it is a build.
    pretence: Option<RunFilter>,
    tasks: u64,
    system: View,
    read: Option<Vec<OsString>>,
    grants: Vec<(OwnedFd, u64)>,
    folder: Folder,
    /// For the next program.
    ruleset: Option<OwnedFd>,
    /// For how many runs after that the same rules will do.
    reuses: u32,
}

impl Landlock {
    pub fn new(setup: &Setup, identity: &Identity) -> Result<Self> {
        // SAFETY: a null attribute with flag 1 asks for the ABI version and touches no memory.
        let abi =
            checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1) })
                .cannot("use Landlock")?;
        let abi = setup.landlock_abi.min(abi as u32);
        let right_count = match abi {
            0 => return Err(Error::new("turned off by GRADER_LANDLOCK_ABI=0")),
            1 => 13,
            2 => 14,
            _ => 15,
        };
        let tasks = match identity.is_private() {
            true => Limits::TASKS + 1,
            false => u64::from(rustix::system::sysinfo().procs) + SHARED_TASK_ROOM,
        };
        Ok(Self {
            rights: (1 << right_count) - 1,
            fence: (abi < FIRST_ABI_WITH_SCOPES).then(RunFilter::fence_signals).transpose()?,
            pretence: None,
            tasks,
            system: View::system(setup),
            read: None,
            grants: Vec::new(),
            folder: Folder::new(&setup.temp_folder),
            ruleset: None,
            reuses: 0,
        })
    }

    /// Landlock cannot take a part away from a grant, so a folder that holds something hidden is
    /// granted entry by entry.
    fn grant(&mut self, view: &View, path: &Path) -> Result<()> {
        if view.hides_something_in(path) {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                if !view.hides(&entry.path())
                    && entry.file_type().is_ok_and(|kind| !kind.is_symlink())
                {
                    self.grant(view, &entry.path())?;
                }
            }
        } else {
            let rights = EXECUTE | READ_FILE | if path.is_dir() { READ_DIR } else { 0 };
            self.grants.push((handle(path).cannot_at("open", path)?, rights));
        }
        Ok(())
    }

    fn new_ruleset(&self) -> Result<OwnedFd, Errno> {
        // `struct landlock_ruleset_attr`: file system rights, network rights, scopes.
        let scopes = if self.fence.is_none() { SCOPE_SIGNALS_AND_SOCKETS } else { 0 };
        let request: [u64; 3] = [self.rights, 0, scopes];
        // SAFETY: the request outlives the call, which is given its true size.
        let fd = checked(unsafe {
            libc::syscall(libc::SYS_landlock_create_ruleset, &request, size_of_val(&request), 0)
        })?;
        // SAFETY: the call has just made this descriptor, and nothing else owns it.
        let ruleset = unsafe { OwnedFd::from_raw_fd(fd as i32) };
        for (fd, rights) in &self.grants {
            allow(&ruleset, fd.as_fd(), rights & self.rights)?;
        }
        allow(&ruleset, handle(self.scratch_path())?.as_fd(), self.rights & !MAKE_DEVICE)?;
        Ok(ruleset)
    }
}

impl Cell for Landlock {
    fn prepare(&mut self, read: &[OsString], files: Bytes) -> Result<()> {
        if self.read.as_deref() != Some(read) {
            self.grants.clear();
            self.reuses = 0;
            let view = self.system.with(read);
            for (path, _) in view.changes().filter(|(_, rule)| **rule == Rule::Show) {
                self.grant(&view, path)?;
            }
            let devices = DEVICES.iter().flat_map(|path| handle(*path));
            self.grants.extend(devices.map(|fd| (fd, READ_FILE | WRITE_FILE | TRUNCATE)));
            self.read = Some(read.to_vec());
        }
        let before = self.scratch_path().to_owned();
        self.folder.prepare(read, files)?;
        if self.scratch_path() != before {
            self.reuses = 0;
        }
        Ok(())
    }

    fn scratch_path(&self) -> &Path {
        self.folder.scratch_path()
    }

    fn is_overfull(&self, files: Bytes, processes: &[Pid]) -> bool {
        let deleted = deleted_files(processes, self.scratch_path());
        deleted > files.0 || self.folder.is_overfull(Bytes(files.0 - deleted), processes)
    }

    fn admit(&mut self, fds: &mut [OwnedFd], building: bool) -> Result<()> {
        self.pretence = building.then(RunFilter::pretend_chmod).transpose()?;
        let kept = self.ruleset.take().filter(|_| self.reuses > 0);
        self.reuses = if kept.is_some() { self.reuses - 1 } else { RULESET_REUSES };
        let ruleset = kept.map_or_else(|| self.new_ruleset(), Ok).cannot("make Landlock rules")?;
        for fd in fds.iter().take(1).chain(fds.iter().skip(3)) {
            match allow(&ruleset, fd.as_fd(), READ_FILE) {
                // The next run must not be able to read this one's file.
                Ok(()) => self.reuses = 0,
                // Pipes and memory files are outside Landlock's concern, and need no rule.
                Err(Errno::BADFD) => {}
                Err(errno) => return Err(errno).cannot("make Landlock rules"),
            }
        }
        self.ruleset = Some(ruleset);
        Ok(())
    }

    fn confine(&self) -> Result<(), Errno> {
        let ruleset = self.ruleset.as_ref().ok_or(Errno::BADF)?;
        limit(Resource::Nproc, self.tasks)?;
        for path in OWN_FILES {
            allow(ruleset, handle(path)?.as_fd(), READ_FILE)?;
        }
        // SAFETY: the call takes no pointers.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
        })?;
        self.fence.iter().chain(&self.pretence).try_for_each(RunFilter::install)
    }
}

fn handle(path: impl rustix::path::Arg) -> Result<OwnedFd, Errno> {
    open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
}

fn allow(ruleset: &OwnedFd, beneath: BorrowedFd, rights: u64) -> Result<(), Errno> {
    #[repr(C, packed)]
    struct PathBeneath(u64, i32);
    let rule = PathBeneath(rights, beneath.as_raw_fd());
    // SAFETY: rule type 1 takes a `landlock_path_beneath_attr`, which `rule` is laid out as.
    checked(unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset.as_raw_fd(), 1, &rule, 0) })
        .map(drop)
}

/// The bytes in files that these processes have deleted and still hold open.
fn deleted_files(processes: &[Pid], scratch: &Path) -> u64 {
    let disk = std::cell::LazyCell::new(|| scratch.metadata().ok().map(|folder| folder.dev()));
    let folders =
        processes.iter().flat_map(|pid| fs::read_dir(format!("/proc/{}/fd", pid.as_raw_pid())));
    let files = folders.flatten().flatten().flat_map(|entry| fs::metadata(entry.path()));
    let deleted = files.filter(|file| file.nlink() == 0 && Some(file.dev()) == *disk);
    let sizes: std::collections::BTreeMap<_, _> =
        deleted.map(|file| (file.ino(), file.blocks() * 512)).collect();
    sizes.values().sum()
}
