//! The sandbox made of Landlock, for where user namespaces are refused.
//!
//! Each program enters a Landlock domain of its own, and the launcher stays outside. That keeps
//! the launcher, other workers' programs and all other processes out of its reach. What Landlock
//! does not cover, such as `chmod` or a private `/tmp`, the supervisor provides.
//!
//! The three system calls are made directly because the last is needed between fork and exec.

use std::ffi::{CStr, OsString};
use std::fs;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags, open};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, fchdir};

use super::checked;
use super::descriptors::deleted_files;
use super::identity::Identity;
use super::seccomp::Walls;
use super::supervisor::{FileSystem, Supervisor};
use super::view::{DEVICES, Rule, View};
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::process::unix::folder::PlainFolder;
use crate::process::unix::jail::{Jail, Sample};
use crate::process::unix::sys::limit;
use crate::process::unix::wire::Setup;
use crate::process::{Limits, Outcome};

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const MAKE_DEVICE: u64 = 1 << 6 | 1 << 11;
const TRUNCATE: u64 = 1 << 14;
const SCOPE_SIGNALS_AND_SOCKETS: u64 = 0b11;
const FIRST_ABI_WITH_SCOPES: u32 = 6;

/// Where the process limit counts all of a user's processes, it leaves this much room above those
/// that the machine has now. Samples enforce the real limit; this one only halts a fork bomb.
const SHARED_TASK_ROOM: u64 = 16 * Limits::TASKS;

pub struct Landlock {
    /// The file system rights that this kernel knows, all of which are denied unless granted.
    rights: u64,
    scopes: u64,
    tasks: u64,
    system: View,
    /// The paths that the grants were made for, and the view that has them.
    read: Option<Vec<OsString>>,
    view: Arc<View>,
    grants: Vec<(OwnedFd, u64)>,
    folder: PlainFolder,
    supervisor: Supervisor,
    /// For the next program. Making one costs a twentieth of a tiny case.
    ruleset: Option<OwnedFd>,
    /// The same rules will do for the run after that.
    is_ruleset_reusable: bool,
}

impl Landlock {
    pub fn new(setup: &Setup, identity: &Identity) -> Result<Self> {
        // SAFETY: a null attribute with flag 1 asks for the ABI version and touches no memory.
        let abi =
            checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1) })
                .cannot("use Landlock")?;
        let newest = std::env::var("GRADER_LANDLOCK_ABI").ok().and_then(|abi| abi.parse().ok());
        let abi = newest.unwrap_or(u32::MAX).min(abi as u32);
        let right_count = match abi {
            0 => return Err(Error::new("turned off by GRADER_LANDLOCK_ABI=0")),
            1 => 13,
            2 => 14,
            _ => 15,
        };
        let tasks = match identity.is_private() {
            true => Limits::TASKS + 2,
            false => u64::from(rustix::system::sysinfo().procs) + SHARED_TASK_ROOM,
        };
        // Made by the grader's own user, whose next run removes it if this launcher is killed.
        let mut folder = PlainFolder::new(std::env::temp_dir());
        folder.make_parent()?;
        identity.assume()?;
        let (system, scopes_signals) = (View::system(setup), abi >= FIRST_ABI_WITH_SCOPES);
        Ok(Self {
            rights: (1 << right_count) - 1,
            scopes: if scopes_signals { SCOPE_SIGNALS_AND_SOCKETS } else { 0 },
            tasks,
            view: Arc::new(system.clone()),
            system,
            read: None,
            grants: Vec::new(),
            folder,
            supervisor: Supervisor::start(Walls::Landlock { scopes_signals })?,
            ruleset: None,
            is_ruleset_reusable: false,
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
        let request: [u64; 3] = [self.rights, 0, self.scopes];
        // SAFETY: the request outlives the call, which is given its true size.
        let fd = checked(unsafe {
            libc::syscall(libc::SYS_landlock_create_ruleset, &request, size_of_val(&request), 0)
        })?;
        // SAFETY: the call has just made this descriptor, and nothing else owns it.
        let ruleset = unsafe { OwnedFd::from_raw_fd(fd as i32) };
        for (fd, rights) in &self.grants {
            allow(&ruleset, fd.as_fd(), rights & self.rights)?;
        }
        allow(&ruleset, self.scratch_handle()?, self.rights & !MAKE_DEVICE)?;
        Ok(ruleset)
    }
}

impl Jail for Landlock {
    fn prepare(&mut self, read: &[OsString], _files: Bytes) -> Result<()> {
        let is_other_program = self.read.as_deref() != Some(read);
        if is_other_program {
            self.grants.clear();
            let view = self.system.with(read);
            for (path, _) in view.changes().filter(|(_, rule)| **rule == Rule::Show) {
                self.grant(&view, path)?;
            }
            let devices = DEVICES.iter().flat_map(|path| handle(*path));
            self.grants.extend(devices.map(|fd| (fd, READ_FILE | WRITE_FILE | TRUNCATE)));
            self.read = Some(read.to_vec());
            self.view = Arc::new(view);
        }
        if self.folder.renew()? || is_other_program {
            let (view, path) = (Arc::clone(&self.view), self.scratch_path());
            let scratch_handle = handle(path).cannot_at("open", path)?;
            self.supervisor.show(FileSystem { view, scratch: path.into(), scratch_handle });
            self.is_ruleset_reusable = false;
        }
        Ok(())
    }

    fn scratch_path(&self) -> &Path {
        self.folder.scratch_path()
    }

    fn scratch_handle(&self) -> Result<BorrowedFd<'_>, Errno> {
        self.folder.scratch_handle()
    }

    fn conceal(&self, parent: Option<Pid>) -> Result<()> {
        super::tree::set_fork_server(parent);
        Ok(())
    }

    fn is_as_new(&self) -> bool {
        self.folder.is_as_new()
    }

    fn is_overfull(&self, files: Bytes, processes: &[Pid]) -> bool {
        self.folder.holds_more_than(files, || deleted_files(processes, self.scratch_path()))
    }

    fn admit(&mut self, fds: &mut [OwnedFd]) -> Result<()> {
        let kept = self.ruleset.take().filter(|_| self.is_ruleset_reusable);
        self.is_ruleset_reusable = true;
        let ruleset = kept.map_or_else(|| self.new_ruleset(), Ok).cannot("make Landlock rules")?;

        for fd in fds.iter().take(1).chain(fds.iter().skip(3)) {
            match allow(&ruleset, fd.as_fd(), READ_FILE) {
                // The next run must not be able to read this one's file.
                Ok(()) => self.is_ruleset_reusable = false,
                // Pipes and memory files are outside Landlock's concern, and need no rule.
                Err(Errno::BADFD) => {}
                Err(errno) => return Err(errno).cannot("make Landlock rules"),
            }
        }
        self.ruleset = Some(ruleset);
        Ok(())
    }

    fn enter(&self, _scratch: &CStr) -> Result<(), Errno> {
        let ruleset = self.ruleset.as_ref().ok_or(Errno::BADF)?;
        limit(Resource::Nproc, self.tasks)?;
        // SAFETY: the call takes no pointers.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
        })?;
        // Unlike `chdir`, this does not wait for the supervisor.
        fchdir(self.scratch_handle()?)
    }

    fn complete(&self, sample: &mut Sample) {
        self.supervisor.complete(sample);
    }

    fn review(&self, limits: &Limits, outcome: &mut Outcome) {
        let shortage = self.folder.shortage(limits.files, self.supervisor.has_seen_writing());
        self.supervisor.review(limits, outcome);
        outcome.doubt = shortage.or(outcome.doubt.take());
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
