//! Unpacking a zip, tar, gzip or 7z that nobody has read.
//!
//! Nothing is written outside the target folder, nothing in it is replaced, and no entry yields
//! more bytes than is stated for it. Links are made last, so no write goes through one.

mod budget;
mod rationed;
mod refusal;
mod stream;
mod zipped;

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;

pub use self::budget::{Budget, BudgetLimit};
use self::rationed::Rationed;
pub use self::refusal::{EntryFault, UnpackError};
use crate::base::text::{LegacyEncoding, NameDecoder};
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::platform;

const MAX_DEPTH: usize = 64;
/// The longest path that macOS takes.
const MAX_NAME_BYTES: usize = 1024;
const MAX_LINK_BYTES: u64 = 4096;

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
    is_link: bool,
    is_executable: bool,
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
        match stream::Format::of(&mut file).cannot_at("read", path)? {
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
        for entry in entries {
            entry.check().map_err(|fault| fault.of(entry))?;
        }
        budget.charge_all(entries).map_err(UnpackError::Limit)?;
        let root = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let root = root.map_err(UnpackError::Disk)?;
        let mut pending = Vec::new();
        // Some archivers list the root itself.
        for entry in entries.iter().filter(|entry| entry.name != Path::new("/")) {
            let written = self.write(entry, &root.join(&entry.name), links);
            if let Some(target) = written.map_err(|fault| fault.of(entry))? {
                pending.push((entry, target));
            }
        }
        for (entry, target) in &pending {
            platform::symlink(target, root.join(&entry.name))
                .map_err(|error| EntryFault::from(error).of(entry))?;
        }
        // Only the file system can say where a chain of links ends.
        for (entry, _) in pending {
            let link = root.join(&entry.name);
            if !link.canonicalize().is_ok_and(|target| target.starts_with(&root)) {
                fs::remove_file(&link).map_err(UnpackError::Disk)?;
                return Err(EntryFault::LinkLeadsOut.of(entry));
            }
        }
        Ok(())
    }

    /// Writes a file or a folder. For a link, makes the folder that holds it and returns its target.
    fn write(
        &mut self,
        entry: &ArchiveEntry,
        path: &Path,
        links: Links,
    ) -> Result<Option<PathBuf>, EntryFault> {
        if entry.is_folder {
            fs::create_dir_all(path)?;
            return Ok(None);
        }
        let mut content: Box<dyn Read> = match &mut self.store {
            Store::Zip(zip) => {
                Box::new(zip.by_index(entry.place as usize).map_err(EntryFault::damaged)?)
            }
            Store::Spool(file) => {
                file.seek(SeekFrom::Start(entry.place))?;
                Box::new(Read::take(file, entry.size.0))
            }
        };
        if entry.is_link && links == Links::Refuse {
            return Err(EntryFault::Link);
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        if entry.is_link {
            let mut target = Vec::new();
            copy(&mut content, &mut target, entry.size.0.min(MAX_LINK_BYTES))?;
            return Ok(Some(portable(&entry.decoder.decode(&target))));
        }
        let mut file = platform::create_new(path, entry.is_executable)?;
        if let Err(fault) = copy(&mut content, &mut file, entry.size.0) {
            fs::remove_file(path)?;
            return Err(fault);
        }
        Ok(None)
    }
}

impl ArchiveEntry {
    fn check(&self) -> Result<(), EntryFault> {
        let bytes = self.name.as_os_str().as_encoded_bytes();
        let has_drive = matches!(bytes, [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
        if (self.name.has_root() && bytes != b"/") || has_drive {
            Err(EntryFault::Absolute)
        } else if self.name.components().any(|part| part == Component::ParentDir) {
            Err(EntryFault::LeadsOut)
        } else if self.name.iter().count() > MAX_DEPTH {
            Err(EntryFault::TooDeep)
        } else if self.has_long_name {
            Err(EntryFault::NameTooLong)
        } else if self.is_ambiguous {
            Err(EntryFault::Clash)
        } else {
            Ok(())
        }
    }
}

/// A name, or only enough to show it by if it is too long.
fn bounded(name: &[u8]) -> &[u8] {
    if name.len() > MAX_NAME_BYTES { &name[..60] } else { name }
}

fn is_link_mode(mode: u32) -> bool {
    mode & 0o170_000 == 0o120_000
}

fn is_executable_mode(mode: u32) -> bool {
    mode & 0o111 != 0
}

/// Without the separator of Windows, or a leading `./`.
fn portable(name: &str) -> PathBuf {
    name.replace('\\', "/").trim_start_matches("./").into()
}

/// Unlike `io::copy`, tells a damaged entry from a full disk.
fn copy(from: &mut impl Read, to: &mut impl Write, mut left: u64) -> Result<(), EntryFault> {
    let mut buffer = [0; 1 << 15];
    loop {
        let count = from.read(&mut buffer).map_err(EntryFault::damaged)?;
        if count == 0 {
            return Ok(());
        }
        left = left.checked_sub(count as u64).ok_or(EntryFault::LargerThanStated)?;
        to.write_all(&buffer[..count])?;
    }
}

#[cfg(test)]
pub(crate) mod tests;
