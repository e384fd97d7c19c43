//! Hashes that name things by content, and stamps that notice a changed file.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// 128 bits of the hash of a value, in hex. Lengths are hashed too, so parts cannot run together.
pub fn digest(value: &impl Serialize) -> String {
    hex(blake3::hash(&postcard::to_stdvec(value).expect("plain data serialises")))
}

/// The first 128 bits, which are enough to name anything here.
pub fn hex(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

/// The state of a file, or of its absence. It holds the time of the last change to the inode,
/// which no tool can set back.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(Option<(u64, u64, [i64; 4])>);

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Self {
        Self(
            fs::metadata(path).ok().map(|m| {
                (m.ino(), m.len(), [m.mtime(), m.mtime_nsec(), m.ctime(), m.ctime_nsec()])
            }),
        )
    }
}
