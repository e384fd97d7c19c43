//! Listing a zip.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipResult;
use zip::unstable::read::ZipIterable;

use super::rationed::{Rationed, ReadAllowance};
use super::{Archive, ArchiveEntry, Store, bounded};
use crate::base::text::{LegacyEncoding, NameDecoder};
use crate::base::units::Bytes;

/// The bit by which an entry says that its name is in UTF-8.
const UTF8_FLAG: u16 = 1 << 11;

pub(super) fn open(
    file: File,
    path: &Path,
    encoding: Option<LegacyEncoding>,
    max_listing: Bytes,
) -> ZipResult<Archive> {
    let allowance = ReadAllowance::new(max_listing.0);
    let archive = ZipArchive::new(allowance.ration(BufReader::new(file)));
    if allowance.is_spent() {
        let cause = format!("it has no list of entries within the limit of {max_listing}");
        return Err(std::io::Error::other(cause).into());
    }
    allowance.set(u64::MAX);
    let archive = archive?;
    let mut entries = entries(&archive, encoding)?;
    if archive.has_duplicate_names() {
        mark_ambiguous(&archive, path, &mut entries)?;
    }
    Ok(Archive { store: Store::Zip(archive), entries, is_one_gzipped_file: false })
}

fn entries(
    archive: &ZipArchive<Rationed<BufReader<File>>>,
    encoding: Option<LegacyEncoding>,
) -> ZipResult<Vec<ArchiveEntry>> {
    let mut unmarked = Vec::new();
    for (index, name) in archive.file_names_raw().enumerate() {
        if archive.by_index_data(index)?.flags().as_u16() & UTF8_FLAG == 0 {
            unmarked.push(bounded(name));
        }
    }
    let legacy = NameDecoder::new(unmarked, encoding);
    let entry = |index| {
        let entry = archive.by_index_data(index)?;
        let is_utf8 = entry.flags().as_u16() & UTF8_FLAG != 0;
        let decoder = if is_utf8 { NameDecoder::UTF_8 } else { legacy };
        let mode = entry.unix_mode().unwrap_or(0);
        let named = ArchiveEntry::new(entry.name_raw(), decoder, mode, index as u64);
        Ok(ArchiveEntry { size: Bytes(entry.size()), crc32: entry.crc32(), ..named })
    };
    (0..archive.len()).map(entry).collect()
}

/// Of the entries that share a name, `archive` has kept only the last.
fn mark_ambiguous(
    archive: &ZipArchive<Rationed<BufReader<File>>>,
    path: &Path,
    entries: &mut [ArchiveEntry],
) -> ZipResult<()> {
    let indices: HashMap<_, _> = archive.file_names_raw().zip(0..).collect();
    let mut all = ZipIterable::try_new(BufReader::new(File::open(path)?), Default::default())?;
    for other in all.files()? {
        let other = other?;
        if let Some(&index) = indices.get(other.name_raw()) {
            let kept: &mut ArchiveEntry = &mut entries[index];
            kept.is_ambiguous |= (kept.size.0, kept.crc32) != (other.size(), other.crc32());
        }
    }
    Ok(())
}
