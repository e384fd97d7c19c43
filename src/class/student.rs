//! One student: which of their entries count.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::layout::{self, Content, Label};
use super::stage::Stage;
use crate::doubt::Doubt;
use crate::judge::Submission;
use crate::units::count;

pub struct Student {
    pub id: String,
    pub name: Option<String>,
    pub late: bool,
    /// Their first entry that counts, as the user would name it.
    pub source: PathBuf,
    pub notes: Vec<String>,
    /// Why a failure may not be theirs, such as an upload that was not read.
    #[allow(dead_code)]
    pub doubts: Vec<Doubt>,
    /// Once the class is unpacked, the folder with a copy of their files, or why there is none.
    pub work: Result<PathBuf, String>,
    pub(super) pieces: Vec<Piece>,
}

/// One of a student's entries.
pub(super) struct Piece {
    pub entry: OsString,
    pub label: Label,
}

impl Student {
    /// `pieces` has at least one entry.
    pub(super) fn new(mut pieces: Vec<Piece>, folder: &Path) -> Self {
        let mut notes = Vec::new();
        let mut attempts: Vec<_> = pieces.iter().map(|it| it.label.attempt.clone()).collect();
        attempts.retain(|attempt| !attempt.is_empty());
        attempts.sort();
        attempts.dedup();
        if let [_, .., latest] = &attempts[..] {
            notes.push(format!("{}; that of {latest} counts", count(attempts.len(), "attempt")));
            pieces.retain(|it| it.label.attempt.is_empty() || it.label.attempt == *latest);
        }
        notes.extend(drop_earlier_uploads(&mut pieces));
        pieces.sort_by_key(|it| matches!(it.label.content, Content::Receipt | Content::Text));
        Self {
            id: pieces[0].label.id.clone(),
            name: pieces.iter().find_map(|piece| piece.label.name.clone()),
            late: pieces.iter().any(|piece| piece.label.late),
            source: folder.join(&pieces[0].entry),
            notes,
            doubts: Vec::new(),
            work: Err("it was not unpacked".into()),
            pieces,
        }
    }

    /// Copies their entries, which lie in `from`, into the new folder `to`.
    pub(super) fn copy(&mut self, from: &Path, to: &Path) -> Result<(), String> {
        let mut stage = Stage::new(to)?;
        let mut uploads = Vec::new();
        for Piece { entry, label } in &self.pieces {
            let path = from.join(entry);
            match &label.content {
                Content::Folder => stage.add(&path, "")?,
                Content::File(name) => {
                    stage.add(&path, name)?;
                    uploads.extend((label.upload > 0).then_some(name));
                }
                Content::Receipt => self.name = read_receipt(&path).map(|(name, _)| name),
                Content::Text => self.notes.push("text typed into the LMS is not graded".into()),
            }
        }
        stage.finish(&uploads)
    }

    pub(super) fn submission(&self) -> Submission {
        Submission {
            id: self.id.clone(),
            name: self.name.clone(),
            late: self.late,
            source: Some(self.source.as_path().into()),
            notes: self.notes.clone(),
            ..Submission::default()
        }
    }
}

/// Keeps the last of a file's uploads to Canvas. Files that are all numbered, as `part-1.py` and
/// `part-2.py` are, may be different files, so they all stay.
fn drop_earlier_uploads(pieces: &mut Vec<Piece>) -> Vec<String> {
    let upload = |piece: &Piece| match &piece.label.content {
        Content::File(file) if piece.label.upload > 0 => Some((piece.label.upload, file.clone())),
        _ => None,
    };
    let uploads: Vec<_> = pieces.iter().filter_map(upload).collect();
    let original = |file: &String| {
        let known = |name: &String| uploads.iter().any(|(_, other)| other == name);
        layout::unnumbered(file).filter(known).unwrap_or_else(|| file.clone())
    };
    let latest: BTreeMap<_, _> = BTreeSet::from_iter(&uploads)
        .into_iter()
        .map(|upload| (original(&upload.1), upload))
        .collect();
    let mut notes = Vec::new();
    pieces.retain(|piece| {
        let Some(this) = upload(piece) else { return true };
        let last = latest[&original(&this.1)];
        notes
            .extend((*last != this).then(|| format!("{} replaces the earlier {}", last.1, this.1)));
        *last == this
    });
    notes
}

/// A receipt starts `Name: Full Name (username)`.
pub(super) fn read_receipt(path: &Path) -> Option<(String, String)> {
    path.symlink_metadata().ok().filter(|found| found.is_file())?;
    let text = crate::text::read_to_string(path).ok()?;
    let line = text.lines().next()?.strip_prefix("Name: ")?;
    let (name, username) = line.rsplit_once(" (").unwrap_or((line, ""));
    Some((name.trim().into(), username.trim_end().trim_end_matches(')').into()))
}
