//! Bytes that need not be text, in a form that JSON can hold.

use std::ffi::OsStr;
use std::fmt::{self, Write as _};
use std::ops::Deref;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Untrusted bytes that are stored as a readable string and come back exactly.
///
/// A byte that is not UTF-8 is stored as `\xFF`. A backslash that would read as such an escape is
/// stored as `\x5C`; all other text is stored as it is.
#[derive(Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteString(pub Vec<u8>);

/// The byte that a `\xFF` at the start of `bytes` stands for.
fn escaped_byte(bytes: &[u8]) -> Option<u8> {
    let [b'\\', b'x', high, low, ..] = *bytes else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}

impl From<&Path> for ByteString {
    fn from(path: &Path) -> Self {
        crate::platform::slashed(path).as_os_str().into()
    }
}

impl Serialize for ByteString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stored = String::with_capacity(self.len());
        for chunk in self.utf8_chunks() {
            for (at, character) in chunk.valid().char_indices() {
                match escaped_byte(&chunk.valid().as_bytes()[at..]) {
                    Some(_) => stored.push_str(r"\x5C"),
                    None => stored.push(character),
                }
            }
            for byte in chunk.invalid() {
                write!(stored, r"\x{byte:02X}").map_err(serde::ser::Error::custom)?;
            }
        }
        serializer.serialize_str(&stored)
    }
}

impl<'de> Deserialize<'de> for ByteString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = String::deserialize(deserializer)?;
        let (mut rest, mut bytes) = (stored.as_bytes(), Vec::with_capacity(stored.len()));
        while let Some(&first) = rest.first() {
            let (byte, len) = escaped_byte(rest).map_or((first, 1), |byte| (byte, 4));
            bytes.push(byte);
            rest = &rest[len..];
        }
        Ok(Self(bytes))
    }
}

impl fmt::Debug for ByteString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

impl Deref for ByteString {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for ByteString {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<&str> for ByteString {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<&OsStr> for ByteString {
    fn from(name: &OsStr) -> Self {
        name.as_encoded_bytes().into()
    }
}
