//! The place in which a launcher runs programs, and the plain one that confines nothing.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{Dir, fstat, fstatvfs};
use rustix::io::Errno;
use rustix::process::{Pid, chdir};
use walkdir::WalkDir;

use super::watch::Sample;
use crate::base::temp::{self, TempFolder};
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Result};
use crate::process::wire::Review;
use crate::process::{Ending, Limits};

/// A scratch folder, and the walls around it.
pub trait Jail {
    /// Leaves an empty scratch folder that can hold `files`, with the paths `read` in view.
    fn prepare(&mut self, read: &[OsString], files: Bytes) -> Result<()>;

    /// The scratch folder, as the program names it.
    fn scratch_path(&self) -> &Path;

    /// The scratch folder, if it has no name outside the jail.
    fn scratch_handle(&self) -> Option<BorrowedFd<'_>> {
        None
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

    /// What stood in the way of the run that has just ended.
    fn review(&self, files: Bytes, ending: Ending) -> Review;

    /// Whether it confines programs, and so whether [`Limits::TASKS`] applies.
    fn is_sandbox(&self) -> bool {
        true
    }
}

/// A scratch folder on disk, made when it is first needed and anew whenever it has been used.
pub struct PlainFolder {
    /// Holds the scratch folder, whose own lock and mode are the program's to change.
    parent: TempFolder,
    path: PathBuf,
    current: Option<Current>,
}

struct Current {
    file: File,
    /// Kept open, since under Landlock each `open` of the launcher's waits for the supervisor.
    entries: RefCell<Dir>,
    when_new: Option<Stamp>,
}

type Stamp = [i64; 4];

impl Current {
    fn create(path: &Path) -> io::Result<Self> {
        fs::DirBuilder::new().mode(0o700).create(path)?;
        let file = File::open(path)?;
        // A date that any change would move.
        file.set_modified(SystemTime::UNIX_EPOCH)?;
        let entries = RefCell::new(Dir::read_from(&file)?);
        let fresh = Self { file, entries, when_new: None };
        Ok(Self { when_new: fresh.stamp(), ..fresh })
    }

    fn stamp(&self) -> Option<Stamp> {
        // Unlike `metadata`, this call does not wait for the supervisor.
        let found = fstat(&self.file).ok().filter(|found| found.st_nlink > 0)?;
        Some([
            found.st_mtime as _,
            found.st_ctime as _,
            found.st_ctime_nsec as _,
            found.st_mode as _,
        ])
    }

    fn is_empty(&self) -> bool {
        let mut entries = self.entries.borrow_mut();
        entries.rewind();
        entries.all(|entry| entry.is_ok_and(|entry| [c".", c".."].contains(&entry.file_name())))
    }

    fn is_touched(&self) -> bool {
        self.stamp() != self.when_new
    }
}

impl PlainFolder {
    pub fn new(temp_folder: &OsStr) -> Result<Self> {
        let real = fs::canonicalize(temp_folder).cannot_at("make a scratch folder", temp_folder)?;
        let parent = TempFolder::inside(&real)?;
        Ok(Self { path: parent.path().join("work"), parent, current: None })
    }

    pub fn is_as_new(&self) -> bool {
        self.current.as_ref().is_some_and(|folder| !folder.is_touched() && folder.is_empty())
    }

    /// Leaves the folder empty. Says whether it had to be made anew.
    pub fn renew(&mut self) -> Result<bool> {
        if self.is_as_new() {
            return Ok(false);
        }
        if self.current.take().is_some() && self.path.exists() {
            temp::remove(&self.path).cannot_at("empty a scratch folder", &self.path)?;
        }
        let created = Current::create(&self.path);
        self.current = Some(created.cannot_at("make a scratch folder", self.parent.path())?);
        Ok(true)
    }

    /// Names the disk if it could not have held what the program may write, and it did write.
    /// How much it tried to is not known: it may have deleted its files since.
    pub fn shortage(&self, files: Bytes, wrote: bool) -> Option<Doubt> {
        let folder = self.current.as_ref().filter(|folder| wrote || folder.is_touched())?;
        let free = self.free_space(&folder.file)?;
        let is_short =
            free < files.0 && self.size(HashMap::new()).is_some_and(|used| free + used < files.0);
        let name = self.parent.path().parent()?.display();
        is_short.then(|| Doubt::Shortage(format!("disk space in {name}")))
    }

    /// A disk's free blocks say nothing of its inodes, or of the user's quota. Writing a file does.
    fn free_space(&self, folder: &File) -> Option<u64> {
        let trial = self.parent.path().join("trial");
        let written = fs::write(&trial, [0; 8 << 10]).map_err(|error| error.kind());
        let _ = fs::remove_file(trial);
        if let Err(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) = written {
            return Some(0);
        }
        let disk = fstatvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// The bytes that it holds, with these `sizes` by inode. What has too many entries, or cannot be
    /// measured, such as folders nested past the longest path, could hide any amount.
    fn size(&self, mut sizes: HashMap<u64, u64>) -> Option<u64> {
        if self.current.as_ref().is_some_and(|folder| !folder.is_empty()) {
            for (count, entry) in (1..).zip(WalkDir::new(&self.path).min_depth(1)) {
                let found = entry
                    .map_err(io::Error::from)
                    .and_then(|entry| entry.path().symlink_metadata());
                match found.map_err(|error| error.kind()) {
                    Ok(found) if count <= Limits::FILE_COUNT => {
                        sizes.insert(found.ino(), found.blocks() * 512);
                    }
                    // The program has removed or replaced it since it was listed.
                    Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                    _ => return None,
                }
            }
        }
        Some(sizes.values().sum())
    }

    /// Whether it holds too much, with the `deleted` files that are still open. A running program
    /// can replace one file by another during a measurement, so a second must agree.
    pub fn holds_more_than(&self, limit: Bytes, deleted: impl Fn() -> HashMap<u64, u64>) -> bool {
        (0..2).all(|_| self.size(deleted()).is_none_or(|size| size > limit.0))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Confines nothing. The user's own commands need no scratch folder, so it is made on demand.
pub struct NoJail {
    temp_folder: OsString,
    folder: Option<PlainFolder>,
}

impl NoJail {
    pub fn new(temp_folder: &OsStr) -> Self {
        Self { temp_folder: temp_folder.into(), folder: None }
    }
}

impl Jail for NoJail {
    fn prepare(&mut self, _read: &[OsString], _files: Bytes) -> Result<()> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => none.insert(PlainFolder::new(&self.temp_folder)?),
        };
        folder.renew().map(drop)
    }

    fn scratch_path(&self) -> &Path {
        self.folder.as_ref().map_or(Path::new(""), PlainFolder::path)
    }

    fn is_as_new(&self) -> bool {
        self.folder.as_ref().is_some_and(PlainFolder::is_as_new)
    }

    fn is_overfull(&self, files: Bytes, _processes: &[Pid]) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.holds_more_than(files, HashMap::new))
    }

    fn review(&self, files: Bytes, _ending: Ending) -> Review {
        let doubt = self.folder.as_ref().and_then(|folder| folder.shortage(files, false));
        Review { doubt, ..Review::default() }
    }

    fn is_sandbox(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_disk_that_takes_no_file_is_short_whatever_it_has_free() {
        let parent = TempFolder::new().unwrap();
        let mut folder = PlainFolder::new(parent.path().as_os_str()).unwrap();
        folder.renew().unwrap();
        assert_eq!(folder.shortage(Bytes::kib(1), true), None);
        std::os::unix::fs::symlink("/dev/full", folder.parent.path().join("trial")).unwrap();
        assert!(matches!(folder.shortage(Bytes::kib(1), true), Some(Doubt::Shortage(_))));
    }

    #[test]
    fn a_scratch_folder_is_kept_only_while_it_is_as_new() {
        let parent = TempFolder::new().unwrap();
        let mut folder = PlainFolder::new(parent.path().as_os_str()).unwrap();
        assert_eq!([folder.renew(), folder.renew()], [Ok(true), Ok(false)]);

        let deep = folder.path().join("a/b");
        fs::create_dir_all(&deep).unwrap();
        fs::write(deep.join("file"), vec![1; 1 << 20]).unwrap();
        fs::hard_link(deep.join("file"), deep.join("same file")).unwrap();
        let holds_more_than = |size| folder.holds_more_than(Bytes::kib(size), HashMap::new);
        assert!(holds_more_than(512) && !holds_more_than(1536));
        for closed in [&deep, folder.path()] {
            fs::set_permissions(closed, PermissionsExt::from_mode(0o500)).unwrap();
        }
        assert_eq!(folder.renew(), Ok(true));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

        fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o755)).unwrap();
        assert_eq!(folder.renew(), Ok(true));
    }
}
