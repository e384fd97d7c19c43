//! Unpacking a zip that nobody has read.
//!
//! Nothing is written outside the target folder, nothing in it is replaced, and no entry yields
//! more bytes than the zip states. Links are made last, so no write goes through one.

mod budget;
mod refusal;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;
use zip::result::ZipResult;
use zip::unstable::read::ZipIterable;

pub use self::budget::{Budget, BudgetLimit};
pub use self::refusal::{EntryFault, UnpackError};
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::text::{LegacyEncoding, NameDecoder};
use crate::units::Bytes;

const MAX_DEPTH: usize = 64;
const MAX_LINK_BYTES: u64 = 4096;
/// The bit by which an entry says that its name is in UTF-8.
const UTF8_FLAG: u16 = 1 << 11;

/// Which symbolic links a zip may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Refuse,
    /// Those that lead to something inside the target folder.
    Inside,
}

pub struct Zip {
    archive: ZipArchive<BufReader<File>>,
    entries: Vec<ZipEntry>,
}

#[derive(Debug, Clone)]
pub struct ZipEntry {
    /// In Unicode's composed form, with `/` between folders. It may hold `..` or be absolute: never
    /// join it to a path.
    pub name: PathBuf,
    pub is_folder: bool,
    pub size: Bytes,
    pub crc32: u32,
    index: usize,
    pub decoder: NameDecoder,
    /// Another entry has the very same name, and other content.
    is_ambiguous: bool,
}

/// Unpacks every entry of `zip` into `folder`, or fails naming the first that is refused.
pub fn unpack_all(
    zip: &Path,
    folder: &Path,
    links: Links,
    budget: &mut Budget,
    encoding: Option<LegacyEncoding>,
) -> Result<()> {
    let mut archive = Zip::open(zip, encoding)?;
    let entries = std::mem::take(&mut archive.entries);
    archive.unpack(&entries, folder, links, budget).map_err(|error| Error::new(error).in_file(zip))
}

impl Zip {
    /// `encoding` is that of the names that are not in UTF-8.
    pub fn open(path: &Path, encoding: Option<LegacyEncoding>) -> Result<Self> {
        let file = File::open(path).cannot_at("read", path)?;
        let read = || {
            let archive = ZipArchive::new(BufReader::new(file))?;
            let mut entries = list(&archive, encoding)?;
            if archive.has_duplicate_names() {
                mark_ambiguous(&archive, path, &mut entries)?;
            }
            ZipResult::Ok(Self { archive, entries })
        };
        read().cannot_at("read the zip", path)
    }

    pub fn entries(&self) -> &[ZipEntry] {
        &self.entries
    }

    /// Unpacks these of its entries into `folder`. Names and sizes are checked before anything is
    /// written; a damaged entry leaves those before it.
    pub fn unpack(
        &mut self,
        entries: &[ZipEntry],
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
        entry: &ZipEntry,
        path: &Path,
        links: Links,
    ) -> Result<Option<PathBuf>, EntryFault> {
        if entry.is_folder {
            fs::create_dir_all(path)?;
            return Ok(None);
        }
        let mut content = self.archive.by_index(entry.index).map_err(EntryFault::damaged)?;
        if content.is_symlink() && links == Links::Refuse {
            return Err(EntryFault::Link);
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        if content.is_symlink() {
            let mut target = Vec::new();
            copy(&mut content, &mut target, entry.size.0.min(MAX_LINK_BYTES))?;
            return Ok(Some(portable(&entry.decoder.decode(&target))));
        }
        let executable = content.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
        let mut file = platform::create_new(path, executable)?;
        if let Err(fault) = copy(&mut content, &mut file, entry.size.0) {
            fs::remove_file(path)?;
            return Err(fault);
        }
        Ok(None)
    }
}

impl ZipEntry {
    fn check(&self) -> Result<(), EntryFault> {
        let bytes = self.name.as_os_str().as_encoded_bytes();
        let has_drive = matches!(bytes, [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
        if (self.name.has_root() && bytes != b"/") || has_drive {
            Err(EntryFault::Absolute)
        } else if self.name.components().any(|part| part == Component::ParentDir) {
            Err(EntryFault::LeadsOut)
        } else if self.name.iter().count() > MAX_DEPTH {
            Err(EntryFault::TooDeep)
        } else if self.is_ambiguous {
            Err(EntryFault::Clash)
        } else {
            Ok(())
        }
    }
}

fn list(
    archive: &ZipArchive<BufReader<File>>,
    encoding: Option<LegacyEncoding>,
) -> ZipResult<Vec<ZipEntry>> {
    let mut unmarked = Vec::new();
    for (index, name) in archive.file_names_raw().enumerate() {
        if archive.by_index_data(index)?.flags().as_u16() & UTF8_FLAG == 0 {
            unmarked.push(name);
        }
    }
    let legacy = NameDecoder::new(unmarked, encoding);
    let entry = |index| {
        let entry = archive.by_index_data(index)?;
        let is_utf8 = entry.flags().as_u16() & UTF8_FLAG != 0;
        let decoder = if is_utf8 { NameDecoder::UTF_8 } else { legacy };
        // Only now is it known whether the byte of `\` is one, or half of a character.
        let name = decoder.decode(entry.name_raw());
        Ok(ZipEntry {
            is_folder: name.ends_with(['/', '\\']),
            name: portable(&name),
            size: Bytes(entry.size()),
            crc32: entry.crc32(),
            index,
            decoder,
            is_ambiguous: false,
        })
    };
    (0..archive.len()).map(entry).collect()
}

/// Of the entries that share a name, `archive` has kept only the last.
fn mark_ambiguous(
    archive: &ZipArchive<BufReader<File>>,
    path: &Path,
    entries: &mut [ZipEntry],
) -> ZipResult<()> {
    let indices: HashMap<_, _> = archive.file_names_raw().zip(0..).collect();
    let mut all = ZipIterable::try_new(BufReader::new(File::open(path)?), Default::default())?;
    for other in all.files()? {
        let other = other?;
        if let Some(&index) = indices.get(other.name_raw()) {
            let kept: &mut ZipEntry = &mut entries[index];
            kept.is_ambiguous |= (kept.size.0, kept.crc32) != (other.size(), other.crc32());
        }
    }
    Ok(())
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
