//! The one way to hash a value or a file, for every key and fingerprint.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Context, Result};

/// 128 bits of a BLAKE3 hash. It prints as 32 hex digits.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest([u8; 16]);

impl Digest {
    /// Hashes a value's fields in order, each with its length. Their names play no part, so
    /// renaming a field changes no key, and adding one does.
    ///
    /// # Panics
    ///
    /// If the value has a `#[serde(flatten)]` field, or a `Path` that is not UTF-8. Pass a path as
    /// an `OsStr`.
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&postcard::to_stdvec(value).expect("plain data serialises"))
    }

    /// A seed for a generator, which fits a C `int`.
    pub fn as_seed(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 97) as u64
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    pub fn of_reader(reader: impl Read) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(reader)?.finalize().into())
    }

    /// Hashes a file's content, and neither its name nor its dates.
    pub fn of_file(path: &Path) -> Result<Self> {
        File::open(path).and_then(Self::of_reader).cannot_at("read", path)
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_fields_play_no_part_and_their_bounds_do() {
        #[derive(Serialize)]
        struct Pair(&'static str, &'static str);
        #[derive(Serialize)]
        struct Named {
            first: &'static str,
            second: &'static str,
        }
        assert_eq!(Digest::of(&Pair("ab", "c")), Digest::of(&Named { first: "ab", second: "c" }));
        assert_ne!(Digest::of(&Pair("ab", "c")), Digest::of(&Pair("a", "bc")));
    }

    #[test]
    fn a_file_is_hashed_by_its_content() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc").unwrap();
        let digest = Digest::of_file(file.path()).unwrap();
        assert_eq!(digest.to_string(), blake3::hash(b"abc").to_hex()[..32]);
    }
}
