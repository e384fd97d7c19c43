//! One student: which of their entries count, and what their program is.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::layout::{self, Content, Label, spelt};
use super::stage::{self, Stage};
use crate::doubt::Doubt;
use crate::judge::Submission;
use crate::problem::Problem;
use crate::program::{Builder, Source, Survey};
use crate::units::count;

/// How many of a student's files a message names.
const FILES_NAMED: usize = 5;
/// The extensions of files that may lie beside a shell script without being what it starts.
const NO_SOURCE: &str = "sh bash txt md pdf doc docx hwp hwpx odt rtf html png jpg jpeg gif \
                         in out ans csv tsv dat json toml yml yaml log bak";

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

    /// Their program, or why it is unclear what that is.
    pub fn survey(
        &self,
        problem: &Problem,
        builder: &Builder,
        entries: &[String],
    ) -> Result<(Source, Survey), String> {
        let source = problem.submission(self.work.clone()?);
        let survey = |source: Source| builder.survey(&source).map(|survey| (source, survey));
        let files = self.files();
        let has = |entry: &&String| files.iter().any(|file| Path::new(file).ends_with(entry));
        let named = |entry: &String| Source { entry: Some(entry.clone()), ..source.clone() };
        if let Some(found) = entries.iter().filter(has).find_map(|it| survey(named(it)).ok()) {
            return Ok(found);
        }
        let (source, found) = survey(source).map_err(|error| match files.len() {
            0 => "there is no file".into(),
            _ if error.cause.contains("entry point") => error.cause,
            1..=FILES_NAMED => format!("{}: {}", error.cause, files.join(", ")),
            _ => format!("{}: {}, ...", error.cause, files[..FILES_NAMED].join(", ")),
        })?;
        match started_by_script(&found.entry, &files).filter(|_| source.language.is_none()) {
            Some(file) => {
                Err(format!("{} may only start {file}, which is in no known language", found.entry))
            }
            None => Ok((source, found)),
        }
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

    /// The names of the files in their copy.
    fn files(&self) -> Vec<String> {
        let Ok(folder) = &self.work else { return Vec::new() };
        let files = stage::files(folder).flatten().filter(|entry| entry.file_type().is_file());
        files.filter_map(|it| Some(spelt(it.path().strip_prefix(folder).ok()?.as_ref()))).collect()
    }
}

/// The file that may be the real program, if `entry` is a shell script.
fn started_by_script<'a>(entry: &str, files: &'a [String]) -> Option<&'a String> {
    let extension = |file: &str| Some(Path::new(file).extension()?.to_str()?.to_lowercase());
    extension(entry).filter(|it| it == "sh" || it == "bash")?;
    let may_be_source = |extension: String| NO_SOURCE.split(' ').all(|it| it != extension);
    files.iter().find(|file| extension(file).is_some_and(may_be_source))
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
