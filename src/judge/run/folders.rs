//! The folders of a command under test, and what is said of a failure that they may explain.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::base::temp::{self, TempFolder};
use crate::error::{Context, Result};
use crate::platform::{file_identity, plain, symlink};
use crate::process::{Scratch, copy_plain};
use crate::results::Hint;

/// How many entries of the folder are looked at for a hint.
const MAX_ENTRIES: usize = 1000;

/// The working folder of one worker's cases, inside a folder that is removed with it. It is emptied
/// for each case, since making and removing folders takes as long as a short run does.
pub(in crate::judge) struct FreshFolder {
    pub path: PathBuf,
    permissions: Permissions,
    parent: TempFolder,
}

impl FreshFolder {
    pub fn new() -> Result<Self> {
        let parent = TempFolder::new()?;
        let create = || -> io::Result<_> {
            // As a program would find it out and print it.
            let path = plain(&parent.path().canonicalize()?).join("work");
            fs::create_dir(&path)?;
            Ok((path.metadata()?.permissions(), path))
        };
        let (permissions, path) = create().cannot_at("make a folder", parent.path())?;
        Ok(Self { path, permissions, parent })
    }

    /// Gives the folder as it was made, whatever the last case did to it or left beside it.
    pub fn empty(&self) -> Result<Scratch> {
        let mut is_there = false;
        let mut empty = || -> io::Result<()> {
            for entry in fs::read_dir(self.parent.path())? {
                let entry = entry?;
                let found = entry.metadata()?;
                let is_intact = found.is_dir() && found.permissions() == self.permissions;
                if is_intact && Some(&*entry.file_name()) == self.path.file_name() {
                    fs::read_dir(&self.path)?.try_for_each(|inside| remove(&inside?))?;
                    is_there = true;
                } else {
                    remove(&entry)?;
                }
            }
            if is_there { Ok(()) } else { fs::create_dir(&self.path) }
        };
        empty().cannot_at("empty", &self.path)?;
        Ok(Scratch::at(self.path.clone()))
    }

    /// Copies the content of `folder` in. A link stays a link, unless it leads to something outside
    /// `folder`. That is copied, so that it is found from here and a case cannot change it.
    pub fn copy_in(&self, folder: &Path) -> Result<()> {
        for entry in WalkDir::new(folder).min_depth(1) {
            let entry = entry.cannot_at("read", folder)?;
            let (from, to) = (entry.path(), self.path.join(entry.relative_path()));
            if entry.path_is_symlink() {
                let target = fs::read_link(from).cannot_at("read", from)?;
                if stays_inside(&target, entry.depth() - 1) {
                    symlink(&target, &to).cannot_at("copy", from)?;
                    continue;
                }
            }
            if from.is_dir() {
                fs::create_dir(&to).cannot_at("create", &to)?;
                if entry.path_is_symlink() {
                    Scratch::at(to).copy_in(from)?;
                }
            } else if from.is_file() {
                copy_plain(from, &to).cannot_at("copy", from)?;
            }
        }
        Ok(())
    }
}

/// Whether a relative path that starts `depth` folders below another never leaves that.
fn stays_inside(path: &Path, depth: usize) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(depth, step).is_some()
}

fn remove(entry: &fs::DirEntry) -> io::Result<()> {
    if entry.file_type()?.is_dir() {
        temp::remove(&entry.path())
    } else {
        fs::remove_file(entry.path())
    }
}

pub(in crate::judge) struct Home {
    /// Canonical.
    pub path: PathBuf,
    /// It is the grader's own working folder.
    is_current: bool,
    /// The command's first argument is a source file in it, as in `python3 tool.py`.
    pub runs_script: bool,
    since: SystemTime,
}

impl Home {
    pub fn new(folder: &Path, args: &[OsString], source_extensions: &[&str]) -> Result<Self> {
        let path = Path::new(".").join(folder).canonicalize().cannot_at("find", folder)?;
        let is_script = |word: &Path| {
            source_extensions.iter().any(|known| word.extension() == Some(known.as_ref()))
                && path.join(word).is_file()
        };
        Ok(Self {
            is_current: std::env::current_dir().is_ok_and(|current| current == path),
            runs_script: args.first().is_some_and(|word| is_script(word.as_ref())),
            since: SystemTime::now(),
            path,
        })
    }

    /// The way from here to a file, which is the same in every checkout.
    pub fn way_to(&self, file: &Path) -> PathBuf {
        if self.is_current && file.is_relative() {
            return file.components().filter(|step| *step != Component::CurDir).collect();
        }
        let folder = Path::new(".").join(file).parent().and_then(|it| it.canonicalize().ok());
        let Some(folder) = folder else { return file.into() };
        let shared = self.path.iter().zip(&folder).take_while(|(ours, its)| ours == its).count();
        let up = self.path.iter().skip(shared).map(|_| "..".as_ref());
        up.chain(folder.iter().skip(shared)).chain(file.file_name()).collect()
    }

    /// For cases that ran here side by side.
    pub fn hint_on_sharing(&self) -> Option<Hint> {
        let logs = ["/dev/stdout", "/dev/stderr"].map(|stream| file_identity(stream.as_ref()));
        let is_new = |path: &Path| {
            path.metadata().and_then(|found| found.modified()).is_ok_and(|time| time > self.since)
        };
        let entries = self.path.read_dir().ok()?.flatten().take(MAX_ENTRIES);
        let mut written = entries.map(|entry| entry.path()).filter(|path| path.is_file());
        let file = written.find(|path| is_new(path) && !logs.contains(&file_identity(path)));
        match file {
            Some(file) => Some(Hint::SharedFolder(Some(file.file_name()?.display().to_string()))),
            None => is_new(&self.path).then_some(Hint::SharedFolder(None)),
        }
    }

    /// For a case that ran in the folder `fresh`, and was given these arguments.
    pub fn hint_on_fresh(&self, args: &[OsString], fresh: &Path) -> Option<Hint> {
        let is_left_behind =
            |word: &&OsString| self.path.join(word).exists() && !fresh.join(word).exists();
        Some(Hint::NotInFreshFolder(args.iter().find(is_left_behind)?.display().to_string()))
    }
}
