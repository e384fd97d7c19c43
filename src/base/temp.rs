//! Temporary folders that do not outlive a killed run for long.
//!
//! Each is locked for as long as its owner lives, so one that can be locked has been abandoned.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Context, Result};
use crate::platform;

const PREFIX: &str = "grader-tmp-";
const RANDOM_LETTERS: usize = 8;

/// A private folder, removed with all that it holds when this is dropped.
#[derive(Debug)]
pub struct TempFolder {
    path: PathBuf,
    _lock: File,
}

impl TempFolder {
    /// Makes one in the system's folder for temporary files.
    pub fn new() -> Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Self> {
        Self::create(parent).cannot_at("make a temporary folder", parent)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn create(parent: &Path) -> io::Result<Self> {
        let mut names = tempfile::Builder::new();
        names.prefix(PREFIX).rand_bytes(RANDOM_LETTERS).disable_cleanup(true);
        loop {
            let path = names.make_in(parent, platform::create_private_folder)?.path().to_owned();
            // Until it is locked, another run may take it for abandoned.
            let lock = match platform::open_temporary_lock(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                opened => opened.inspect_err(|_| _ = fs::remove_dir(&path))?,
            };
            // On a file system without locks, no other run can lock it either.
            if !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && path.exists() {
                return Ok(Self { path, _lock: lock });
            }
        }
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let _ = remove(&self.path);
    }
}

/// Removes the temporary folders in `parent` whose owners have ended.
pub fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let letters = name.as_encoded_bytes().strip_prefix(PREFIX.as_bytes());
        if letters.is_some_and(|letters| letters.len() == RANDOM_LETTERS)
            && let Some(lock) = platform::open_own_folder(&entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = remove(&entry.path());
        }
    }
}

/// Removes a folder, even if a program has closed parts of it to their owner.
pub fn remove(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| platform::remove_stubborn_folder(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_removed() {
        let parent = TempFolder::new().unwrap();
        let living = TempFolder::inside(parent.path()).unwrap();
        let [abandoned, users] = ["grader-tmp-abcd1234", "grader-tmp-notes"].map(|name| {
            let folder = parent.path().join(name);
            fs::create_dir_all(folder.join("class/student")).unwrap();
            folder
        });
        remove_abandoned(parent.path());
        assert!(living.path().exists() && users.exists() && !abandoned.exists());
        let path = living.path().to_owned();
        drop(living);
        assert!(!path.exists());
    }
}
