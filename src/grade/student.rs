//! One student: which of their entries count, and what of them was not read.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::claim::{MAX_UNREAD_NAMED, Share};
use super::filetype::FileTypes;
use super::layout::{Content, Label};
use super::lms::Receipt;
use super::stage::{CopyError, CopyNotes, Unread, WorkCopy};
use super::walk;
use crate::archive::ArchiveEntry;
use crate::base::date::LocalTime;
use crate::base::text::{self, LegacyEncoding};
use crate::base::units::count;
use crate::doubt::Doubt;
use crate::results::Submission;

/// How much of a receipt, or of a page of typed text, is looked at.
const MAX_TEXT_BYTES: u64 = 64 << 10;

pub struct Student {
    pub id: String,
    pub name: Option<String>,
    pub late: bool,
    handed_in: Option<LocalTime>,
    /// The index of the download whose entries count.
    pub(super) download: usize,
    /// Their first entry that counts, as the user would name it.
    pub source: PathBuf,
    pub notes: Vec<String>,
    /// Once the class is unpacked, what they have for each problem, or why that is not known.
    pub shares: Result<Vec<Share>, String>,
    /// Why a failure on any problem may not be theirs, such as a misread name.
    pub doubts: Vec<Doubt>,
    /// The same, where files are provided: see [`CopyNotes::lone_name_doubt`].
    pub(super) lone_name_doubt: Option<Doubt>,
    pub(super) uploads: Vec<Upload>,
}

/// One of a student's entries.
pub(super) struct Upload {
    /// Its index among the download's items.
    pub item: usize,
    /// Within the download.
    pub path: PathBuf,
    pub label: Label,
    /// Its files, if the download is an archive.
    pub archived: Vec<ArchiveEntry>,
}

impl Student {
    /// `uploads` has at least one entry.
    pub(super) fn new(mut uploads: Vec<Upload>, download: &Path) -> Self {
        let mut notes = Vec::new();
        let labels = uploads.iter().map(|upload| &upload.label);
        let attempts: BTreeSet<_> = labels
            .filter(|label| !label.attempt.is_empty())
            .map(|label| (label.order.clone(), label.attempt.clone()))
            .collect();
        if let Some((_, latest)) = attempts.last().filter(|_| attempts.len() > 1) {
            notes.push(format!("{}; that of {latest} counts", count(attempts.len(), "attempt")));
            uploads.retain(|upload| {
                upload.label.attempt.is_empty() || upload.label.attempt == *latest
            });
        }
        uploads
            .sort_by_key(|upload| matches!(upload.label.content, Content::Receipt | Content::Text));
        Self {
            id: uploads[0].label.id.clone(),
            name: uploads.iter().find_map(|upload| upload.label.name.clone()),
            late: uploads.iter().any(|upload| upload.label.late),
            handed_in: uploads.iter().find_map(|upload| upload.label.attempt.parse().ok()),
            download: 0,
            source: download.join(&uploads[0].path),
            notes,
            doubts: Vec::new(),
            lone_name_doubt: None,
            shares: Err("it was not unpacked".into()),
            uploads,
        }
    }

    /// Copies their entries, which lie in `from`, into the new folder `to`. Returns those
    /// that no language will read.
    pub(super) fn copy(
        &mut self,
        from: &Path,
        to: &Path,
        types: &FileTypes,
        encoding: Option<LegacyEncoding>,
        picks: bool,
    ) -> Result<Vec<Unread>, CopyError> {
        let mut stage = WorkCopy::new(to, encoding)?;
        let (mut numbered, mut has_typed) = (Vec::new(), false);
        for Upload { path, label, archived, .. } in &self.uploads {
            let path = from.join(path);
            match &label.content {
                Content::Folder => {
                    stage.add_folder(&path)?;
                    stage.note_archived_names(archived);
                }
                Content::File(name) => {
                    stage.add_file(&path, name)?;
                    if label.upload > 0 {
                        numbered.push(name.as_str());
                    }
                }
                Content::Receipt => {
                    if let Some(receipt) = read_receipt(&path, encoding) {
                        self.name = Some(receipt.name);
                        has_typed |= receipt.has_text;
                    }
                }
                Content::Text => has_typed |= !is_blank_page(&path),
                Content::Misfit => {
                    return Err(CopyError("this name does not fit --id-pattern".into()));
                }
            }
        }
        let CopyNotes { mut unread, notes, doubts, lone_name_doubt } =
            stage.finish(&numbered, types, picks)?;
        self.doubts.extend(doubts);
        self.lone_name_doubt = lone_name_doubt;
        self.notes.extend(notes);
        if has_typed {
            unread.insert(0, Unread { name: "the text typed into the LMS".into(), why: None });
        }
        let unread_paths: BTreeSet<_> = unread.iter().map(|file| to.join(&file.name)).collect();
        let mut files = walk::files(to).flatten().filter(|entry| entry.file_type().is_file());
        let has_others = files.any(|file| !unread_paths.contains(file.path()));
        if !has_others && unread.iter().any(|unread| unread.why.is_some()) {
            let names = unread.iter().take(MAX_UNREAD_NAMED).map(Unread::to_string);
            return Err(CopyError(format!(
                "nothing could be read: {}",
                Vec::from_iter(names).join(", ")
            )));
        }
        Ok(unread)
    }

    /// Keeps what they have for each problem, with a note on each file that was not read.
    pub(super) fn keep(&mut self, shares: Result<Vec<Share>, String>) {
        for doubt in shares.iter().flatten().flat_map(|share| &share.doubts) {
            let Doubt::UnreadFile(name) = doubt else { continue };
            let note = format!("not read: {name}");
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.shares = shares;
    }

    /// Whether their work is one file that is named for them, and so has lost its own name.
    pub(super) fn is_one_renamed_file(&self, types: &FileTypes) -> bool {
        match &self.uploads[..] {
            [Upload { label: Label { content: Content::File(name), .. }, .. }] => {
                types.stem(name) == self.id && !super::filetype::is_archive(name)
            }
            _ => false,
        }
    }

    pub(super) fn submission(&self) -> Submission {
        Submission {
            id: self.id.clone(),
            name: self.name.clone(),
            late: self.late,
            handed_in: self.handed_in,
            source: Some(self.source.as_path().into()),
            notes: self.notes.clone(),
            ..Submission::default()
        }
    }
}

pub(super) fn read_receipt(path: &Path, encoding: Option<LegacyEncoding>) -> Option<Receipt> {
    Receipt::parse(&text::to_unicode(&start_of(path)?, encoding))
}

/// Moodle writes a page even for a box in which nothing was typed. `path` may be its folder.
fn is_blank_page(path: &Path) -> bool {
    let mut files = walk::files(path).flatten().filter(|entry| !entry.file_type().is_dir());
    files.all(|file| {
        let Some(page) = start_of(file.path()) else { return false };
        let page = String::from_utf8_lossy(&page).replace("&nbsp;", "");
        let mut texts =
            page.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
        !page.contains("href") && texts.all(|text| text.trim().is_empty())
    })
}

/// No link is followed.
fn start_of(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(|found| found.is_file())?;
    let mut start = Vec::new();
    File::open(path).ok()?.take(MAX_TEXT_BYTES).read_to_end(&mut start).ok()?;
    Some(start)
}
