//! The sandbox made of namespaces.
//!
//! The launcher is PID 1 of its own process, mount, network and IPC namespaces, in which it makes
//! every mount read-only. It keeps that view, and builds a root folder from it for each program,
//! who is chrooted there with no capability to leave. Consecutive runs of one program reuse the
//! root, and the scratch tmpfs too if it can be made as good as new.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::{FileType, Mode, OFlags, fstat, open};
use rustix::io::{DupFlags, Errno, dup3};
use rustix::mount::{
    MountFlags, UnmountFlags, mount, mount_bind_recursive, mount_remount, unmount,
};
use rustix::process::{Pid, Resource, chdir, chroot};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::checked;
use super::identity::Identity;
use super::seccomp::Walls;
use super::supervisor::Supervisor;
use super::tmpfs::{PLAIN, Tmpfs, mount_tmpfs};
use super::view::{
    ACCOUNT_FILES, DESCRIPTOR_LINKS, DEVICES, Rule, SCRATCH_LINKS, Sight, View, account_file,
};
use crate::base::units::Bytes;
use crate::error::{Context, Result};
use crate::process::unix::jail::{Jail, Sample};
use crate::process::unix::sys::limit;
use crate::process::unix::wire::Setup;
use crate::process::{Limits, Outcome};

/// The namespaces that a launcher is forked into. It makes the others itself, beside other launchers.
pub const FLAGS: libc::c_int = libc::CLONE_NEWUSER | libc::CLONE_NEWPID;

/// Where the program's root is mounted: a folder that exists everywhere and that it needs nothing
/// from. A temporary folder would be left behind if the launcher were killed.
const ROOT: &str = "/sys";
/// Not `/scratch`, where clusters keep their users' work.
const SCRATCH: &str = "/.grader-scratch";
const TMP: &str = "/tmp";

pub struct Namespaces {
    supervisor: Supervisor,
    system: View,
    /// The paths that the current root was built for.
    read: Option<Vec<OsString>>,
    scratch: Option<Tmpfs>,
    /// `/tmp`, if it holds something that is shown and so cannot be a link to the scratch folder.
    tmp: Option<Tmpfs>,
}

impl Namespaces {
    pub fn new(setup: &Setup, identity: &Identity) -> Result<Self> {
        identity.assume()?;
        let others = UnshareFlags::NEWNS | UnshareFlags::NEWNET | UnshareFlags::NEWIPC;
        // SAFETY: none of these flags touches the table of descriptors.
        unsafe { unshare_unsafe(others) }.cannot("make namespaces")?;
        let attributes = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
        restrict("/".as_ref(), attributes).cannot("make the file system read-only")?;
        let flags = PLAIN | MountFlags::NOEXEC;
        mount("proc", "/proc", "proc", flags, c"subset=pid,hidepid=invisible")
            .cannot("mount /proc")?;
        let supervisor = Supervisor::start(Walls::Namespaces)?;
        Ok(Self { supervisor, system: View::system(setup), read: None, scratch: None, tmp: None })
    }

    fn build_root(&mut self, read: &[OsString]) -> io::Result<()> {
        self.scratch = None;
        self.tmp = None;
        if self.read.take().is_some() {
            unmount(ROOT, UnmountFlags::DETACH)?;
        }
        mount_tmpfs(ROOT.as_ref(), c"mode=755")?;
        let view = self.system.with(read);
        let shown = || view.changes().map(|(path, _)| path);
        let has_tmp =
            shown().any(|path| path.starts_with(TMP)) && shown().all(|path| path != Path::new(TMP));
        if has_tmp {
            fs::create_dir(in_root(TMP))?;
            Tmpfs::mount(&in_root(TMP), Limits::USUAL_OUTPUT)?;
            // The folders on the way to what is shown must stay read-only.
            let tops = shown().filter_map(|path| {
                path.ancestors().skip(1).find(|above| above.parent() == Some(TMP.as_ref()))
            });
            for top in tops.collect::<BTreeSet<_>>() {
                fs::create_dir(in_root(top))?;
                mount_tmpfs(&in_root(top), c"mode=755")?;
            }
        }
        for (path, rule) in view.changes() {
            match rule {
                Rule::Show => show(path)?,
                Rule::Link(target) => link(path, target)?,
                Rule::Hide if path.is_dir() => mount_tmpfs(&in_root(path), c"mode=755")?,
                // A device on a mount that forbids devices cannot be opened, even by root.
                Rule::Hide => {
                    mount_bind_recursive("/dev/null", in_root(path))?;
                    restrict(&in_root(path), libc::MOUNT_ATTR_NODEV)?;
                }
            }
        }
        for path in DEVICES.iter().chain(&["/proc"]) {
            show(path.as_ref())?;
        }
        for path in ACCOUNT_FILES.map(Path::new) {
            // Inside a folder that is shown, there is no room for it.
            if view.sight(path) == Sight::Hidden && view.sight("/etc".as_ref()) != Sight::Shown {
                fs::create_dir_all(in_root("/etc"))?;
                fs::write(in_root(path), account_file(path).unwrap_or_default())?;
            }
        }
        fs::create_dir_all(in_root(SCRATCH))?;
        for (path, target) in
            DESCRIPTOR_LINKS.into_iter().chain(SCRATCH_LINKS.map(|path| (path, SCRATCH)))
        {
            if in_root(path).symlink_metadata().is_err() {
                link(path.as_ref(), target.as_ref())?;
            }
        }
        restrict(ROOT.as_ref(), libc::MOUNT_ATTR_RDONLY)?;
        if has_tmp {
            mount_remount(in_root(TMP), MountFlags::BIND | PLAIN | MountFlags::NOATIME, c"")?;
            self.tmp = Some(Tmpfs::open(&in_root(TMP), Limits::USUAL_OUTPUT)?);
        }
        self.read = Some(read.to_vec());
        Ok(())
    }
}

impl Jail for Namespaces {
    fn prepare(&mut self, read: &[OsString], files: Bytes) -> Result<()> {
        if self.read.as_deref() != Some(read)
            || self.tmp.as_ref().is_some_and(|tmp| !tmp.is_as_new())
        {
            self.build_root(read).cannot("build the sandbox's file system")?;
        }
        if !self.scratch.as_ref().is_some_and(|scratch| scratch.refresh(files)) {
            let replace = |old: Option<Tmpfs>| {
                let path = in_root(SCRATCH);
                old.map_or(Ok(()), |_| unmount(&path, UnmountFlags::DETACH))?;
                Tmpfs::mount(&path, files).and_then(|()| Tmpfs::open(&path, files))
            };
            self.scratch = Some(replace(self.scratch.take()).cannot("mount a scratch folder")?);
        }
        Ok(())
    }

    fn scratch_path(&self) -> &Path {
        SCRATCH.as_ref()
    }

    fn scratch_handle(&self) -> Result<BorrowedFd<'_>, Errno> {
        self.scratch.as_ref().map(|scratch| scratch.root.as_fd()).ok_or(Errno::BADF)
    }

    fn shares_scratch_path(&self) -> bool {
        false
    }

    fn is_as_new(&self) -> bool {
        self.scratch.iter().chain(&self.tmp).all(Tmpfs::is_as_new)
    }

    fn is_overfull(&self, _files: Bytes, _processes: &[Pid]) -> bool {
        self.scratch.iter().chain(&self.tmp).any(Tmpfs::is_full)
    }

    /// A descriptor from the grader leads, through `/proc/self/fd`, to a mount that can be
    /// written. Opening the same file here leads to one that cannot.
    fn admit(&mut self, fds: &mut [OwnedFd]) -> Result<()> {
        for (_, fd) in fds.iter_mut().enumerate().filter(|(number, _)| !matches!(number, 1 | 2)) {
            let given = fstat(&*fd).cannot("examine an input")?;
            if given.st_nlink > 0 && FileType::from_raw_mode(given.st_mode) != FileType::Fifo {
                let path = fs::read_link(format!("/proc/self/fd/{}", fd.as_raw_fd()))
                    .cannot("find an input")?;
                // A terminal must not become the launcher's own, or reading it would stop the program.
                let reopened = open(&path, OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty());
                let reopened = reopened.cannot_at("open", &path)?;
                // Under the same number, since the child relies on their order.
                dup3(reopened, fd, DupFlags::CLOEXEC).cannot("replace an input")?;
            }
        }
        Ok(())
    }

    fn conceal(&self, parent: Option<Pid>) -> Result<()> {
        super::tree::set_fork_server(parent);
        let Some(parent) = parent else { return Ok(()) };
        // The kernel removes this mount when the process ends.
        let folder = in_root(format!("/proc/{}", parent.as_raw_pid()));
        mount("tmpfs", folder, "tmpfs", PLAIN | MountFlags::RDONLY, None).cannot("hide a process")
    }

    fn enter(&self, folder: &CStr) -> Result<(), Errno> {
        // The kernel counts tasks for each user namespace, and two are the launcher's.
        limit(Resource::Nproc, Limits::TASKS + 2)?;
        chroot(ROOT)?;
        chdir(folder)
    }

    fn complete(&self, sample: &mut Sample) {
        self.supervisor.complete(sample);
    }

    fn before_reaping(&self, first: Pid) {
        self.supervisor.before_reaping(first);
    }

    fn review(&self, limits: &Limits, outcome: &mut Outcome) {
        self.supervisor.review(limits, outcome);
    }
}

fn in_root(path: impl AsRef<Path>) -> PathBuf {
    let mut whole = OsString::from(ROOT);
    whole.push(path.as_ref());
    whole.into()
}

fn show(path: &Path) -> io::Result<()> {
    let target = in_root(path);
    if path.is_dir() {
        fs::create_dir_all(&target)?;
    } else if !target.exists() {
        fs::create_dir_all(target.parent().unwrap_or(&target))?;
        File::create(&target)?;
    }
    Ok(mount_bind_recursive(path, target)?)
}

fn link(path: &Path, target: &Path) -> io::Result<()> {
    let path = in_root(path);
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    symlink(target, path)
}

/// Sets attributes on the mount at `path` and all below it, and cuts them off from the host's.
fn restrict(path: &Path, attributes: u64) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    // `struct mount_attr`: attributes to set, attributes to clear, propagation, user namespace.
    let request: [u64; 4] = [attributes, 0, libc::MS_PRIVATE, 0];
    // SAFETY: the path and the request outlive the call, which is given the request's true size.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &request,
            size_of_val(&request),
        )
    })?;
    Ok(())
}
