//! Text as users save it: with a UTF-8 BOM, in UTF-16 with a BOM, or with CRLF line endings.
//!
//! Data that is not text is never altered. The readers let bytes in a legacy encoding such as CP949
//! pass as they are, use constant memory and allocate nothing. Sources and names, which must be
//! understood, go through [`to_unicode`].

mod bytes;
mod line_ends;
mod unicode;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memmem};
use serde::{Deserialize, Serialize};

pub use self::bytes::ByteString;
use self::line_ends::LineEnds;
pub use self::unicode::{LegacyEncoding, NameDecoder, nfc, to_unicode};
use crate::error::{Context, Error, Result};

/// The length of the longest byte order mark.
pub const BOM_LEN: usize = 3;

/// Small enough to clear on the stack for every tiny file.
const BLOCK: usize = 8 << 10;

/// How a text differs from the clean file: no BOM, and LF line endings.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextEncoding {
    /// It starts with the UTF-8 BOM.
    pub bom: bool,
    /// It starts with a UTF-16 BOM.
    pub utf16: bool,
    pub crlf: bool,
}

impl TextEncoding {
    /// What the first [`BOM_LEN`] bytes of a file tell: everything but `crlf`.
    pub fn from_start(start: &[u8]) -> Self {
        let encoding = Encoding::for_bom(start).map(|(encoding, _)| encoding);
        let bom = encoding == Some(UTF_8);
        Self { bom, utf16: encoding.is_some() && !bom, crlf: false }
    }

    pub fn is_clean(self) -> bool {
        self == Self::default()
    }
}

/// Completes "saved with ...".
impl fmt::Display for TextEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let habits = [
            (self.bom, "a BOM"),
            (self.utf16, "UTF-16 encoding"),
            (self.crlf, "CRLF line endings"),
        ];
        let habits: Vec<_> = habits.iter().filter(|(has, _)| *has).map(|(_, name)| *name).collect();
        if habits.is_empty() { f.pad("LF line endings") } else { f.pad(&habits.join(" and ")) }
    }
}

/// Finds out how a text was saved. Data that is not text counts as clean.
pub fn inspect(mut reader: impl Read) -> io::Result<TextEncoding> {
    let mut block = [0; BLOCK];
    let len = read_at_least(&mut reader, &mut block, BOM_LEN)?;
    let start = &block[..len];
    let saved = TextEncoding::from_start(start);
    let text = start.chain(reader);
    if saved.utf16 { scan(decode(text), saved) } else { scan(text, saved) }
}

/// Completes what the start of a text told. The UTF-16 decoder turns what is not UTF-16 into U+FFFD.
fn scan(mut text: impl Read, mut saved: TextEncoding) -> io::Result<TextEncoding> {
    let (mut block, mut after_cr) = ([0; BLOCK], false);
    while let len @ 1.. = read_at_least(&mut text, &mut block, 1)? {
        let bytes = &block[..len];
        let is_garbled = saved.utf16 && memmem::find(bytes, "\u{fffd}".as_bytes()).is_some();
        if is_garbled || memchr(0, bytes).is_some() {
            return Ok(TextEncoding::default());
        }
        saved.crlf = saved.crlf
            || after_cr && bytes.starts_with(b"\n")
            || memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) == Some(&b'\n'));
        after_cr = bytes.ends_with(b"\r");
    }
    Ok(saved)
}

/// Reads into `buffer` until it holds `least` bytes. Fewer means that the reader has ended.
pub fn read_at_least(reader: &mut impl Read, buffer: &mut [u8], least: usize) -> io::Result<usize> {
    let mut len = 0;
    while len < least {
        match reader.read(&mut buffer[len..]) {
            Ok(0) => break,
            Ok(count) => len += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(len)
}

/// Drops a BOM and turns UTF-16 into UTF-8. Line endings and all other bytes stay.
pub fn decode(reader: impl Read) -> impl Read {
    decode_if(true, reader)
}

fn decode_if(wanted: bool, reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .bom_sniffing(wanted)
        .strip_bom(wanted)
        .build_with_buffer(reader, [0; BLOCK])
        .expect("the buffer holds a character")
}

/// Reads the clean file, given what [`inspect`] found in the same data.
pub fn clean(reader: impl Read, saved: TextEncoding) -> impl Read {
    LineEnds { inner: decode_if(saved.bom || saved.utf16, reader), crlf: saved.crlf, ahead: None }
}

/// The clean form of `bytes`, and how they were saved.
pub fn clean_bytes(bytes: &[u8]) -> (Cow<'_, [u8]>, TextEncoding) {
    let saved = inspect(bytes).expect("reading memory cannot fail");
    if saved.is_clean() {
        return (Cow::Borrowed(bytes), saved);
    }
    let mut cleaned = Vec::with_capacity(bytes.len());
    clean(bytes, saved).read_to_end(&mut cleaned).expect("reading memory cannot fail");
    (Cow::Owned(cleaned), saved)
}

/// Reads a small text file, such as a config, as its clean form.
pub fn read_to_string(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).cannot_at("read", path)?;
    let (bytes, _) = clean_bytes(&bytes);
    let at = match (str::from_utf8(&bytes), memchr(0, &bytes)) {
        (Ok(text), None) => return Ok(text.to_owned()),
        (Ok(_), Some(nul)) => nul,
        (Err(error), _) => error.valid_up_to(),
    };
    Err(Error::new(format_args!("byte 0x{:02X} is not UTF-8 text", bytes[at]))
        .in_file(path)
        .on_line(memchr_iter(b'\n', &bytes[..at]).count() as u64 + 1)
        .advise("save the file as UTF-8"))
}

#[cfg(test)]
pub(crate) mod tests;
