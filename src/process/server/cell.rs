//! The place in which a launcher runs programs, and the plain one that confines nothing.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::process::Pid;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::error::{Context, Result};
use crate::process::Limits;
use crate::units::Bytes;

/// A scratch folder, and the walls around it.
pub trait Cell {
    /// Leaves an empty scratch folder that can hold `files`, with the paths `read` in view.
    fn prepare(&mut self, read: &[OsString], files: Bytes) -> Result<()>;

    /// The scratch folder, as the program names it.
    fn scratch_path(&self) -> &Path;

    /// The scratch folder, if it has no name outside the cell.
    fn scratch_handle(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    /// Whether the program, whose live processes are `processes`, has written more than it may.
    fn is_overfull(&self, files: Bytes, processes: &[Pid]) -> bool;

    /// Lets the next program read the files among its descriptors, and never write to them.
    fn admit(&mut self, _fds: &mut [OwnedFd], _building: bool) -> Result<()> {
        Ok(())
    }

    /// Confines the calling child. It runs between fork and exec, so it must not allocate.
    fn confine(&self) -> Result<(), Errno> {
        Ok(())
    }

    /// Whether [`Limits::TASKS`] applies.
    fn bounds_tasks(&self) -> bool {
        true
    }
}

/// A temporary folder, made when it is first needed and replaced whenever it has been used.
pub struct Folder {
    parent: PathBuf,
    current: Option<TempDir>,
}

impl Folder {
    pub fn new(parent: impl Into<PathBuf>) -> Self {
        Self { parent: parent.into(), current: None }
    }

    fn is_empty(&self) -> bool {
        fs::read_dir(self.scratch_path()).is_ok_and(|mut entries| entries.next().is_none())
    }
}

impl Cell for Folder {
    fn prepare(&mut self, _read: &[OsString], _files: Bytes) -> Result<()> {
        if self.current.is_none() || !self.is_empty() {
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            let fresh = tempfile::Builder::new()
                .prefix("grader-")
                .permissions(private)
                .tempdir_in(&self.parent);
            self.current = Some(fresh.cannot_at("make a scratch folder", &self.parent)?);
        }
        Ok(())
    }

    fn scratch_path(&self) -> &Path {
        self.current.as_ref().map_or(Path::new(""), TempDir::path)
    }

    fn is_overfull(&self, files: Bytes, _processes: &[Pid]) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut size = 0;
        for (count, entry) in WalkDir::new(self.scratch_path()).min_depth(1).into_iter().enumerate()
        {
            match entry.map_err(Into::into).and_then(|entry| entry.path().symlink_metadata()) {
                Ok(found) => size += found.blocks() * 512,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                // What cannot be measured, such as folders nested past the longest path, could
                // hide any amount.
                Err(_) => return true,
            }
            if Bytes(size) > files || count as u64 >= Limits::FILE_COUNT {
                return true;
            }
        }
        false
    }

    fn bounds_tasks(&self) -> bool {
        false
    }
}
