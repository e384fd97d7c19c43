//! The folder or zip that holds a class: which of its entries are students' work.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use super::layout::{ListedName, Unclear};
use super::lms;
use super::out::OutFolder;
use super::stage::{self, MAX_COPIED_FILE};
use super::walk;
use crate::archive::{Archive, ArchiveEntry, Budget, Links, UnpackError};
use crate::base::junk::is_junk;
use crate::base::text::{LegacyEncoding, NameDecoder, nfc};
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::problem::CONFIG_NAME;
use crate::results::Layout;

/// What lies among submissions without being one, in lower case.
const NOT_STUDENTS: [&str; 8] = [
    CONFIG_NAME,
    "cases",
    "adjustments.csv",
    "readme",
    "readme.md",
    "readme.txt",
    "index.html",
    "submission_metadata.yml",
];
/// What a whole class in a tar or a 7z may come to.
const MAX_DECODED: Bytes = Bytes::gib(8);
const MAX_DECODED_ENTRIES: u64 = 1_000_000;
const ADVICE: &str = "give a folder or zip with one file, folder or zip for each student";

pub struct Download {
    /// The folder or zip, as the user named it.
    pub given: PathBuf,
    /// The folders that wrap all entries.
    pub top: PathBuf,
    /// The entries that are nobody's work.
    pub left_out: Vec<String>,
    pub(super) items: Vec<DownloadItem>,
    pub(super) encoding: Option<LegacyEncoding>,
    zip: Option<Archive>,
}

/// One file or folder at the top of a download.
pub(super) struct DownloadItem {
    pub listed: ListedName,
    /// Within the download, as the disk or the zip has it.
    pub path: PathBuf,
    /// In a zip: it, and all that it holds but for junk.
    pub zipped: Vec<ArchiveEntry>,
}

impl Download {
    /// Reads names only. `ours` are the teacher's own paths, which may lie among the students'.
    pub fn open(given: &Path, ours: &[PathBuf], encoding: Option<LegacyEncoding>) -> Result<Self> {
        let mut zip = None;
        if !given.metadata().cannot_at("read the submissions", given)?.is_dir() {
            zip = Some(
                Archive::open(given, encoding, &mut Budget::new(MAX_DECODED, MAX_DECODED_ENTRIES))
                    .map_err(|error| error.advise(ADVICE))?,
            );
        }
        let (top, left_out, items) = Default::default();
        let mut download = Self { given: given.into(), top, left_out, items, encoding, zip };
        download.descend()?;
        download.leave_out(ours);
        if download.items.is_empty() {
            return Err(Error::new("there are no submissions here").in_file(given).advise(ADVICE));
        }
        Ok(download)
    }

    /// The students' own files and folders.
    pub fn paths(&self) -> Vec<PathBuf> {
        match self.zip {
            Some(_) => vec![self.given.clone()],
            None => self.items.iter().map(|item| self.given.join(&item.path)).collect(),
        }
    }

    /// Returns a folder in which these items lie under their paths. That is `scratch` for a zip,
    /// from which they are unpacked within one student's limits.
    pub(super) fn fetch(
        &mut self,
        items: impl Iterator<Item = usize>,
        scratch: &Path,
    ) -> Result<PathBuf, UnpackError> {
        let Some(zip) = &mut self.zip else { return Ok(self.given.clone()) };
        let entries: Vec<_> = items.flat_map(|item| &self.items[item].zipped).cloned().collect();
        zip.unpack(&entries, scratch, Links::Refuse, &mut stage::budget())?;
        Ok(scratch.into())
    }

    /// The name, size and CRC-32 of each file of an item. A zip states these, so they cost no
    /// unpacking, and are the same once it is unzipped.
    pub(super) fn checksums(&self, item: &DownloadItem) -> Vec<(String, u64, u32)> {
        let name = |path: &Path| nfc(&path.file_name().unwrap_or_default().to_string_lossy());
        if self.zip.is_some() {
            let files = item.zipped.iter().filter(|entry| !entry.is_folder);
            return files.map(|file| (name(&file.name), file.size.0, file.crc32)).collect();
        }
        let path = self.given.join(&item.path);
        let files = walk::files(&path).flatten().filter(|entry| entry.file_type().is_file());
        // An unreadable file costs its student the score, and nobody else.
        let checksum = |path: &Path| {
            let (size, crc32) = size_and_crc32(path).unwrap_or_default();
            (name(path), size, crc32)
        };
        files.map(|file| checksum(file.path())).collect()
    }

    /// Goes down through folders that only wrap the class, as zipping its folder leaves one.
    fn descend(&mut self) -> Result<()> {
        self.items = self.items_in(&self.top)?;
        loop {
            let students: Vec<_> = self.items.iter().filter(|item| !is_no_student(item)).collect();
            let [only] = students[..] else { return Ok(()) };
            if !only.listed.is_folder || is_named_by_lms(&self.items) {
                return Ok(());
            }
            let inner = self.items_in(&only.path)?;
            let is_outermost = self.top.as_os_str().is_empty();
            let was_zipped = self.zip.is_some() && (is_outermost || inner.len() > 1);
            if !was_zipped && !is_named_by_lms(&inner) {
                // The one folder is one student's.
                return Ok(());
            }
            (self.top, self.items) = (only.path.clone(), inner);
        }
    }

    fn leave_out(&mut self, ours: &[PathBuf]) {
        let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let folder = self.given.canonicalize().ok().filter(|_| self.zip.is_none());
        let is_ours = |item: &DownloadItem| {
            let Some(folder) = &folder else { return false };
            let path = folder.join(&item.path);
            ours.iter().any(|ours| ours.starts_with(&path)) || OutFolder::is_one(&path)
        };
        let others = self.items.extract_if(.., |item| is_no_student(item) || is_ours(item));
        self.left_out = others.map(|item| item.listed.name).collect();
        for entry in self.zip.iter().flat_map(Archive::entries) {
            let first = entry.name.components().next();
            if !entry.is_folder && !matches!(first, Some(Component::Normal(_))) {
                self.left_out.push(format!("`{}` lies outside the zip", entry.name.display()));
            }
        }
    }

    fn items_in(&self, top: &Path) -> Result<Vec<DownloadItem>> {
        let mut items = match &self.zip {
            Some(zip) => items_in_zip(zip, top),
            None => self.items_in_folder(top).cannot_at("read", self.given.join(top))?,
        };
        items.retain(|DownloadItem { listed, .. }| {
            !is_junk(OsStr::new(&listed.name)) || lms::only_seems_hidden(listed)
        });
        items.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(items)
    }

    fn items_in_folder(&self, top: &Path) -> io::Result<Vec<DownloadItem>> {
        let mut found = Vec::new();
        for entry in fs::read_dir(self.given.join(top))? {
            let entry = entry?;
            found.push((PathBuf::from(entry.file_name()), entry.file_type()?.is_dir()));
        }
        found.sort();
        let stored: Vec<_> = found.iter().map(|(name, _)| name.as_path()).collect();
        let names = NameDecoder::decode_all(&stored, self.encoding);
        let item = |((stored, is_folder), name): ((PathBuf, bool), String)| DownloadItem {
            listed: ListedName { name, is_folder },
            path: top.join(stored),
            zipped: Vec::new(),
        };
        Ok(found.into_iter().zip(names).map(item).collect())
    }
}

fn items_in_zip(zip: &Archive, top: &Path) -> Vec<DownloadItem> {
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in zip.entries() {
        let first = entry.name.strip_prefix(top).ok().and_then(|below| below.components().next());
        if let Some(Component::Normal(name)) = first {
            by_name.entry(name).or_default().push(entry.clone());
        }
    }
    let item = |(name, entries): (&OsStr, Vec<ArchiveEntry>)| {
        let path = top.join(name);
        let is_folder = entries.iter().any(|entry| entry.is_folder || entry.name != path);
        let listed = ListedName { name: name.to_string_lossy().into_owned(), is_folder };
        DownloadItem { listed, zipped: walk::without_junk(&entries, &path), path }
    };
    by_name.into_iter().map(item).collect()
}

pub(super) fn listed(items: &[DownloadItem]) -> Vec<ListedName> {
    items.iter().map(|item| item.listed.clone()).collect()
}

fn is_named_by_lms(items: &[DownloadItem]) -> bool {
    !matches!(lms::detect(&listed(items)), Ok(Layout::Plain) | Err(Unclear::Paired { .. }))
}

fn is_no_student(item: &DownloadItem) -> bool {
    NOT_STUDENTS.iter().any(|other| item.listed.name.eq_ignore_ascii_case(other))
}

/// A video is not read to its end.
fn size_and_crc32(path: &Path) -> io::Result<(u64, u32)> {
    let file = File::open(path)?;
    let (size, mut hasher) = (file.metadata()?.len(), crc32fast::Hasher::new());
    let mut reader = BufReader::new(io::Read::take(file, MAX_COPIED_FILE.0));
    while let block @ [_, ..] = reader.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
    Ok((size, hasher.finalize()))
}
