//! A scratch folder on disk. By itself it is the jail that confines nothing.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{Dir, fstat, fstatvfs};
use rustix::io::Errno;
use rustix::process::Pid;
use walkdir::WalkDir;

use super::jail::{Jail, killed_from_outside};
use crate::base::temp::{self, TempFolder};
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Result};
use crate::platform;
use crate::process::{Limits, Outcome};

/// It is made when it is first needed, which for a command under test is never, and anew whenever
/// it has been used.
#[derive(Default)]
pub struct PlainFolder {
    temp_folder: PathBuf,
    /// Holds the scratch folder, whose own lock and mode are the program's to change.
    parent: Option<TempFolder>,
    path: PathBuf,
    current: Option<OpenFolder>,
}

struct OpenFolder {
    file: File,
    /// Kept open, since under Landlock each `open` of the launcher's waits for the supervisor.
    entries: RefCell<Dir>,
    when_new: Option<[i64; 4]>,
}

impl OpenFolder {
    fn create(path: &Path) -> io::Result<Self> {
        platform::create_private_folder(path)?;
        let file = File::open(path)?;
        // A date that any change would move.
        file.set_modified(SystemTime::UNIX_EPOCH)?;
        Ok(Self { entries: Dir::read_from(&file)?.into(), when_new: dates_and_mode(&file), file })
    }

    fn is_empty(&self) -> bool {
        let mut entries = self.entries.borrow_mut();
        entries.rewind();
        entries.all(|entry| entry.is_ok_and(|entry| [c".", c".."].contains(&entry.file_name())))
    }

    fn is_touched(&self) -> bool {
        dates_and_mode(&self.file) != self.when_new
    }
}

fn dates_and_mode(folder: &File) -> Option<[i64; 4]> {
    // Unlike `metadata`, this call does not wait for the supervisor.
    let stat = fstat(folder).ok().filter(|stat| stat.st_nlink > 0)?;
    Some([stat.st_mtime as _, stat.st_ctime as _, stat.st_ctime_nsec as _, stat.st_mode as _])
}

impl PlainFolder {
    pub fn new(temp_folder: impl Into<PathBuf>) -> Self {
        Self { temp_folder: temp_folder.into(), ..Self::default() }
    }

    /// Makes the temporary folder that holds it, if that has not been done.
    pub fn make_parent(&mut self) -> Result<()> {
        if self.parent.is_none() {
            let real = fs::canonicalize(&self.temp_folder);
            self.temp_folder = real.cannot_at("make a scratch folder", &self.temp_folder)?;
            self.path =
                self.parent.insert(TempFolder::inside(&self.temp_folder)?).path().join("work");
        }
        Ok(())
    }

    /// Leaves the folder empty. Says whether it had to be made anew.
    pub fn renew(&mut self) -> Result<bool> {
        if self.is_as_new() {
            return Ok(false);
        }
        self.make_parent()?;
        if self.current.take().is_some() && self.path.exists() {
            temp::remove(&self.path).cannot_at("empty a scratch folder", &self.path)?;
        }
        let created = OpenFolder::create(&self.path);
        self.current = Some(created.cannot_at("make a scratch folder", &self.path)?);
        Ok(true)
    }

    /// Names the disk if it could not have held what the program may write, and it did write.
    /// How much it tried to is not known: it may have deleted its files since.
    pub fn shortage(&self, files: Bytes, wrote: bool) -> Option<Doubt> {
        let folder = self.current.as_ref().filter(|folder| wrote || folder.is_touched())?;
        let free = self.free_space(&folder.file)?;
        let is_short =
            free < files.0 && self.size(HashMap::new()).is_some_and(|used| free + used < files.0);
        is_short.then(|| Doubt::Shortage(format!("disk space in {}", self.temp_folder.display())))
    }

    /// A disk's free blocks say nothing of its inodes, or of the user's quota. Writing a file does.
    fn free_space(&self, folder: &File) -> Option<u64> {
        let trial = self.path.with_file_name("trial");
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
}

impl Jail for PlainFolder {
    fn prepare(&mut self, _read: &[OsString], _files: Bytes) -> Result<()> {
        self.renew().map(drop)
    }

    fn scratch_path(&self) -> &Path {
        &self.path
    }

    fn scratch_handle(&self) -> Result<BorrowedFd<'_>, Errno> {
        self.current.as_ref().map(|folder| folder.file.as_fd()).ok_or(Errno::BADF)
    }

    fn is_as_new(&self) -> bool {
        self.current.as_ref().is_some_and(|folder| !folder.is_touched() && folder.is_empty())
    }

    fn is_overfull(&self, files: Bytes, _processes: &[Pid]) -> bool {
        self.holds_more_than(files, HashMap::new)
    }

    fn review(&self, limits: &Limits, outcome: &mut Outcome) {
        outcome.doubt = self.shortage(limits.files, false).or(killed_from_outside(outcome.ending));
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
        let mut folder = PlainFolder::new(parent.path());
        folder.renew().unwrap();
        assert_eq!(folder.shortage(Bytes::kib(1), true), None);
        std::os::unix::fs::symlink("/dev/full", folder.path.with_file_name("trial")).unwrap();
        assert!(matches!(folder.shortage(Bytes::kib(1), true), Some(Doubt::Shortage(_))));
    }

    #[test]
    fn a_scratch_folder_is_kept_only_while_it_is_as_new() {
        let parent = TempFolder::new().unwrap();
        let mut folder = PlainFolder::new(parent.path());
        assert_eq!([folder.renew(), folder.renew()], [Ok(true), Ok(false)]);

        let deep = folder.scratch_path().join("a/b");
        fs::create_dir_all(&deep).unwrap();
        fs::write(deep.join("file"), vec![1; 1 << 20]).unwrap();
        fs::hard_link(deep.join("file"), deep.join("same file")).unwrap();
        let holds_more_than = |size| folder.holds_more_than(Bytes::kib(size), HashMap::new);
        assert!(holds_more_than(512) && !holds_more_than(1536));
        for closed in [&deep, folder.scratch_path()] {
            fs::set_permissions(closed, PermissionsExt::from_mode(0o500)).unwrap();
        }
        assert_eq!(folder.renew(), Ok(true));
        assert_eq!(fs::read_dir(folder.scratch_path()).unwrap().count(), 0);

        fs::set_permissions(folder.scratch_path(), PermissionsExt::from_mode(0o755)).unwrap();
        assert_eq!(folder.renew(), Ok(true));
    }
}
