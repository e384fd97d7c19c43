//! Unpacking a zip, tar, gzip or 7z that nobody has read.
//!
//! Nothing is written outside the target folder, nothing in it is replaced, and no entry yields
//! more bytes than is stated for it. Links are made last, so no write goes through one.

mod budget;
mod rationed;
mod stream;
mod zipped;

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;

pub use self::budget::{Budget, BudgetLimit};
use self::rationed::Rationed;
use crate::base::text::{LegacyEncoding, NameDecoder};
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::platform;

const MAX_DEPTH: usize = 64;
/// The longest path that macOS takes.
const MAX_NAME_BYTES: usize = 1024;
const MAX_LINK_BYTES: u64 = 4096;
/// The bits of a Unix mode that give a file's type, and two of their values.
const TYPE_BITS: u32 = 0o170_000;
const LINK: u32 = 0o120_000;
const FOLDER: u32 = 0o040_000;
const CLASH: &str = "has the name of another";

#[derive(Debug)]
pub enum UnpackError {
    /// The archive is to blame, for this reason.
    Refused(String),
    /// It is not: the disk is full, say.
    Disk(io::Error),
}

impl From<BudgetLimit> for UnpackError {
    fn from(limit: BudgetLimit) -> Self {
        Self::Refused(format!("it unpacks past {limit}"))
    }
}

impl fmt::Display for UnpackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => f.write_str(why),
            Self::Disk(error) => write!(f, "cannot unpack: {error}"),
        }
    }
}

/// Which symbolic links an archive may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Refuse,
    /// Those that lead to something inside the target folder.
    Inside,
}

pub struct Archive {
    store: Store,
    entries: Vec<ArchiveEntry>,
    /// It is no archive of files, but one file that is compressed.
    pub is_one_gzipped_file: bool,
}

enum Store {
    Zip(ZipArchive<Rationed<BufReader<File>>>),
    /// The contents of all entries, one after another.
    Spool(File),
}

#[derive(Debug, Clone)]
pub struct ArchiveEntry {
    /// In Unicode's composed form, with `/` between folders. It may hold `..` or be absolute: never
    /// join it to a path.
    pub name: PathBuf,
    pub is_folder: bool,
    pub size: Bytes,
    pub crc32: u32,
    /// As on Unix, or 0.
    mode: u32,
    /// Its index in a zip, or its offset in a spool.
    place: u64,
    pub decoder: NameDecoder,
    /// Another entry has the very same name, and other content.
    is_ambiguous: bool,
    /// `name` is only the start of it.
    has_long_name: bool,
}

/// Unpacks every entry of `zip` into `folder`, or fails naming the first that is refused.
pub fn unpack_all(
    zip: &Path,
    folder: &Path,
    links: Links,
    budget: &mut Budget,
    encoding: Option<LegacyEncoding>,
) -> Result<()> {
    let mut archive = Archive::open(zip, encoding, &mut budget.clone())?;
    let entries = std::mem::take(&mut archive.entries);
    archive.unpack(&entries, folder, links, budget).map_err(|error| Error::new(error).in_file(zip))
}

impl Archive {
    /// `encoding` is that of the names that are not in UTF-8.
    ///
    /// Only a zip can be listed without decoding it. For any other, that is charged to `decoding`.
    pub fn open(
        path: &Path,
        encoding: Option<LegacyEncoding>,
        decoding: &mut Budget,
    ) -> Result<Self> {
        let mut file = File::open(path).cannot_at("read", path)?;
        match stream::StreamFormat::of(&mut file).cannot_at("read", path)? {
            Some(format) => stream::open(file, path, format, encoding, decoding)
                .cannot_at("read the archive", path),
            None if path.extension().is_some_and(|own| own.eq_ignore_ascii_case("zip")) => {
                zipped::open(file, path, encoding, decoding.for_listing())
                    .cannot_at("read the zip", path)
            }
            None => zipped::open(file, path, encoding, decoding.for_listing())
                .map_err(|_| Error::new("this is no zip, tar, gzip or 7z").in_file(path)),
        }
    }

    pub fn entries(&self) -> &[ArchiveEntry] {
        &self.entries
    }

    /// Unpacks these of its entries into `folder`. Names and sizes are checked before anything is
    /// written; a damaged entry leaves those before it.
    pub fn unpack(
        &mut self,
        entries: &[ArchiveEntry],
        folder: &Path,
        links: Links,
        budget: &mut Budget,
    ) -> Result<(), UnpackError> {
        entries.iter().try_for_each(ArchiveEntry::check)?;
        budget.charge_all(entries)?;
        let root = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let root = root.map_err(UnpackError::Disk)?;
        let mut made_links = Vec::new();
        // Some archivers list the root itself.
        let entries = entries.iter().filter(|entry| entry.name != Path::new("/"));
        let (link_entries, others): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.is_link());
        for entry in others {
            self.write(entry, &root.join(&entry.name))?;
        }
        for entry in link_entries {
            if links == Links::Refuse {
                return Err(entry.refusal("is a link"));
            }
            let (link, mut target) = (root.join(&entry.name), Vec::new());
            self.copy(entry, &mut target, entry.size.0.min(MAX_LINK_BYTES))?;
            entry.blame(fs::create_dir_all(link.parent().unwrap_or(&link)))?;
            made_links.push((entry, link, portable(&entry.decoder.decode(&target))));
        }
        for (entry, link, target) in &made_links {
            entry.blame(platform::symlink(target, link))?;
        }
        // Only the file system can say where a chain of links ends.
        for (entry, link, _) in made_links {
            if !link.canonicalize().is_ok_and(|target| target.starts_with(&root)) {
                fs::remove_file(&link).map_err(UnpackError::Disk)?;
                return Err(entry.refusal("is a link to something that is not in the zip"));
            }
        }
        Ok(())
    }

    /// Writes a file or a folder.
    fn write(&mut self, entry: &ArchiveEntry, path: &Path) -> Result<(), UnpackError> {
        if entry.is_folder {
            return entry.blame(fs::create_dir_all(path));
        }
        entry.blame(fs::create_dir_all(path.parent().unwrap_or(path)))?;
        let mut file = entry.blame(platform::create_new(path, entry.mode & 0o111 != 0))?;
        self.copy(entry, &mut file, entry.size.0).inspect_err(|_| _ = fs::remove_file(path))
    }

    /// Copies at most `left` bytes. Unlike `io::copy`, it tells a damaged entry from a full disk.
    fn copy(
        &mut self,
        entry: &ArchiveEntry,
        to: &mut impl Write,
        mut left: u64,
    ) -> Result<(), UnpackError> {
        let damaged = |cause: &dyn fmt::Display| entry.refusal(format!("cannot be read: {cause}"));
        let mut content: Box<dyn Read> = match &mut self.store {
            Store::Zip(zip) => {
                Box::new(zip.by_index(entry.place as usize).map_err(|error| damaged(&error))?)
            }
            Store::Spool(file) => {
                entry.blame(file.seek(SeekFrom::Start(entry.place)))?;
                Box::new(Read::take(file, entry.size.0))
            }
        };
        let mut buffer = [0; 1 << 15];
        while let count @ 1.. = content.read(&mut buffer).map_err(|error| damaged(&error))? {
            let rest = left.checked_sub(count as u64);
            left = rest.ok_or_else(|| entry.refusal("is larger than the zip says"))?;
            entry.blame(to.write_all(&buffer[..count]))?;
        }
        Ok(())
    }
}

impl ArchiveEntry {
    /// One of no size yet, whose name is read by `decoder`.
    fn new(name: &[u8], decoder: NameDecoder, mode: u32, place: u64) -> Self {
        // Only now is it known whether the byte of `\` is one, or half of a character.
        let decoded = decoder.decode(bounded(name));
        Self {
            is_folder: mode == FOLDER || decoded.ends_with(['/', '\\']),
            name: portable(&decoded),
            size: Bytes(0),
            crc32: 0,
            mode,
            place,
            decoder,
            is_ambiguous: false,
            has_long_name: name.len() > MAX_NAME_BYTES,
        }
    }

    fn is_link(&self) -> bool {
        self.mode & TYPE_BITS == LINK && !self.is_folder
    }

    fn check(&self) -> Result<(), UnpackError> {
        let bytes = self.name.as_os_str().as_encoded_bytes();
        let has_drive = matches!(bytes, [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
        if (self.name.has_root() && bytes != b"/") || has_drive {
            Err(self.refusal("has an absolute name"))
        } else if self.name.components().any(|part| part == Component::ParentDir) {
            Err(self.refusal("leads out of its folder"))
        } else if self.name.iter().count() > MAX_DEPTH {
            Err(self.refusal(format!("lies more than {MAX_DEPTH} folders deep")))
        } else if self.has_long_name {
            Err(self.refusal(format!("has a name of more than {MAX_NAME_BYTES} bytes")))
        } else if cfg!(windows) && !self.name.components().all(fits_windows) {
            Err(self.refusal("has a name that no file can have on Windows"))
        } else if self.is_ambiguous {
            Err(self.refusal(CLASH))
        } else {
            Ok(())
        }
    }

    /// `why` continues a sentence that starts with the entry's name.
    fn refusal(&self, why: impl fmt::Display) -> UnpackError {
        UnpackError::Refused(format!("the entry `{}` {why}", self.name.display()))
    }

    /// Sorts the errors of writing it into its own and the disk's.
    fn blame<T>(&self, written: io::Result<T>) -> Result<T, UnpackError> {
        written.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotADirectory => self.refusal(CLASH),
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {
                self.refusal("has a name that no file can have")
            }
            _ => UnpackError::Disk(error),
        })
    }
}

fn fits_windows(part: Component) -> bool {
    matches!(part, Component::RootDir | Component::CurDir)
        || platform::is_name_on_windows(&part.as_os_str().to_string_lossy())
}

/// A name, or only enough to show it by if it is too long.
fn bounded(name: &[u8]) -> &[u8] {
    if name.len() > MAX_NAME_BYTES { &name[..60] } else { name }
}

/// Without the separator of Windows, or a leading `./`.
fn portable(name: &str) -> PathBuf {
    name.replace('\\', "/").trim_start_matches("./").into()
}

#[cfg(test)]
pub(crate) mod tests;
