//! Noticing that files have changed, without reading them.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The state of a file, or of its absence. It holds the time of the last change to the inode,
/// which no tool can set back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(Option<(u64, u64, [i64; 4])>);

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Self {
        Self(fs::metadata(path).ok().map(|file| {
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            (file.ino(), file.len(), times)
        }))
    }
}

/// Files and folders, each as it was when it was added.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Watched(pub Vec<(OsString, Stamp)>);

impl Watched {
    pub fn add(&mut self, path: &Path) {
        self.0.push((path.into(), Stamp::of(path)));
    }

    pub fn is_unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}
