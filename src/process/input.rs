//! Data for a program to read: its stdin, or a file that its arguments name.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use super::os;

/// Good for one run.
#[derive(Debug)]
pub struct Input(pub(super) File);

impl Input {
    /// The program may learn the file's path.
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    pub fn holding(bytes: &[u8]) -> io::Result<Self> {
        os::memory_file(bytes).map(Self)
    }

    /// Whether the program that had it as its stdin took nothing from there.
    pub fn is_unread(&self) -> bool {
        (&self.0).stream_position().is_ok_and(|position| position == 0)
    }
}
