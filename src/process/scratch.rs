//! A run's scratch folder, as the grader reaches it.
//!
//! After the run its content is the program's doing, so links and special files in it are never
//! followed or opened: `output.txt` could be a link to the answer.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::base::walk::entries_below;
use crate::error::{Context, Result};
use crate::platform;

/// Valid until the launcher's next run but one.
pub struct Scratch {
    pub(super) path: PathBuf,
    pub(super) name: PathBuf,
    /// What keeps `path` valid, if the folder has no name outside the sandbox.
    pub(super) _handle: Option<File>,
}

impl Scratch {
    /// An ordinary folder, which the program and the grader know by the same path.
    pub fn at(folder: PathBuf) -> Self {
        Self { path: folder.clone(), name: folder, _handle: None }
    }

    /// Where to put files before the run.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path by which the program knows the folder.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Opens the regular file that the program left under `name`, if it left one.
    pub fn open(&self, name: impl AsRef<Path>) -> Option<File> {
        let path = self.inside(name.as_ref())?;
        if path.is_file() { File::open(path).ok() } else { None }
    }

    /// Copies the content of `folder` in, before the run.
    pub fn copy_in(&self, folder: &Path) -> Result<()> {
        entries_below(folder)?.iter().try_for_each(|entry| copy_entry(entry, &self.path))
    }

    /// Copies the regular files below `subfolder` into the folder `to`.
    pub fn copy_out(&self, subfolder: impl AsRef<Path>, to: &Path) -> Result<()> {
        let Some(from) = self.inside(subfolder.as_ref()) else { return Ok(()) };
        let mut entries = WalkDir::new(&from).into_iter();
        entries.try_for_each(|entry| copy_entry(&entry.cannot_at("read", &from)?, to))
    }

    /// The path of `name`, if it exists and no step towards it is a link or leads upwards.
    fn inside(&self, name: &Path) -> Option<PathBuf> {
        let mut path = self.path.clone();
        for step in name.components().filter(|step| *step != Component::CurDir) {
            let Component::Normal(step) = step else { return None };
            path.push(step);
            path.symlink_metadata().ok().filter(|found| !found.is_symlink())?;
        }
        Some(path)
    }
}

fn copy_entry(entry: &DirEntry, to: &Path) -> Result<()> {
    let target = to.join(entry.relative_path());
    if entry.file_type().is_dir() {
        fs::create_dir_all(&target).cannot_at("create", &target)?;
    } else if entry.file_type().is_file() {
        copy_plain(entry.path(), &target).cannot_at("copy", entry.path())?;
    }
    Ok(())
}

/// Copies a file, and of its mode only whether it is executable: never a set-user-id bit.
pub fn copy_plain(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = File::open(from)?;
    let mut to = platform::create(to, platform::is_executable(&from.metadata()?))?;
    io::copy(&mut from, &mut to).map(drop)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::base::temp::TempFolder;

    #[test]
    fn no_link_that_a_program_left_is_followed() {
        let folder = TempFolder::new().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::create_dir_all(at("work/out")).unwrap();
        fs::write(at("answer"), "").unwrap();
        fs::write(at("work/out/own"), "").unwrap();
        symlink(at("answer"), at("work/out/link")).unwrap();
        symlink("..", at("work/up")).unwrap();
        let scratch = Scratch::at(at("work"));
        let opens = ["out/own", "out/link", "up/answer", "../answer", "out"]
            .map(|name| scratch.open(name).is_some());
        assert_eq!(opens, [true, false, false, false, false]);
        scratch.copy_out("out", &at("copy")).unwrap();
        assert!(at("copy/own").exists() && fs::read_dir(at("copy")).unwrap().count() == 1);
    }
}
