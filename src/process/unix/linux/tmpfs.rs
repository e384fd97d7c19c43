//! A folder in memory, of bounded size, that can tell whether a program has touched it.

use std::ffi::{CStr, CString};
use std::fs::{File, FileTimes};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use rustix::fs::{AtFlags, Dir, fstatvfs, unlinkat};
use rustix::io::Errno;
use rustix::mount::{MountFlags, mount};

use crate::base::units::Bytes;
use crate::process::Limits;

pub const PLAIN: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

/// A scratch file system, and how it looked when it was new.
pub struct Tmpfs {
    pub root: File,
    size: Bytes,
    new: Option<TmpfsState>,
}

type TmpfsState = ([u64; 2], [i64; 4], u32);

impl Tmpfs {
    /// Mounts an empty one that can hold `size`.
    pub fn mount(path: &Path, size: Bytes) -> io::Result<()> {
        // One page and one inode to spare, so that full means past the limit.
        let page = rustix::param::page_size() as u64;
        let options =
            format!("mode=700,size={},nr_inodes={}", size.0 + page, Limits::FILE_COUNT + 2);
        Ok(mount_tmpfs(path, &CString::new(options)?)?)
    }

    /// Takes what is mounted at `path`, as it is now, for new.
    pub fn open(path: &Path, size: Bytes) -> io::Result<Self> {
        let mut fresh = Self { root: File::open(path)?, size, new: None };
        fresh.backdate()?;
        fresh.new = fresh.state();
        Ok(fresh)
    }

    /// Whether it is as good as new, if need be after removing plain files. That is all that most
    /// programs leave, and far cheaper than unmounting.
    pub fn refresh(&self, size: Bytes) -> bool {
        let wipe = || {
            for entry in Dir::read_from(&self.root)? {
                // Folders stay, `.` and `..` among them.
                let _ = unlinkat(&self.root, entry?.file_name(), AtFlags::empty());
            }
            self.backdate()
        };
        self.size == size && (self.is_as_new() || wipe().is_ok() && self.is_as_new())
    }

    pub fn is_as_new(&self) -> bool {
        self.new.is_some() && self.state() == self.new
    }

    pub fn is_full(&self) -> bool {
        fstatvfs(&self.root).is_ok_and(|free| free.f_bfree == 0 || free.f_ffree == 0)
    }

    /// Sets the root's dates to ones that any change to it would move.
    fn backdate(&self) -> io::Result<()> {
        self.root.set_times(FileTimes::new().set_accessed(UNIX_EPOCH).set_modified(UNIX_EPOCH))
    }

    /// Everything about the file system that a program can change.
    fn state(&self) -> Option<TmpfsState> {
        let (free, root) = (fstatvfs(&self.root).ok()?, self.root.metadata().ok()?);
        let times = [root.atime(), root.atime_nsec(), root.mtime(), root.mtime_nsec()];
        Some(([free.f_bfree, free.f_ffree], times, root.mode()))
    }
}

pub fn mount_tmpfs(path: &Path, options: &CStr) -> Result<(), Errno> {
    mount("tmpfs", path, "tmpfs", PLAIN | MountFlags::NOATIME, options)
}
