//! Writing the files that people edit, so that an edit is never overwritten or removed.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{OutFolder, STATE};
use crate::base::atomic;
use crate::error::{Context, Result};

use crate::base::text::nfc;
use crate::results::{Moved, Results, Score};

/// Writes the files that people edit, and remembers what they held.
pub struct OutLedger<'a> {
    out: &'a OutFolder,
    before: LedgerFile,
    now: LedgerFile,
    set_aside: Vec<(PathBuf, PathBuf)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct LedgerFile {
    /// The hash of each file, by its name.
    pub files: BTreeMap<String, String>,
    pub scores: BTreeMap<String, Option<f64>>,
}

impl LedgerFile {
    pub fn read(folder: &Path) -> Self {
        let stored = fs::read(folder.join(OutLedger::name())).unwrap_or_default();
        let Self { files, scores } = serde_json::from_slice(&stored).unwrap_or_default();
        Self { files, scores: scores.into_iter().map(|(id, score)| (nfc(&id), score)).collect() }
    }
}

impl<'a> OutLedger<'a> {
    pub(super) fn new(out: &'a OutFolder) -> Self {
        let before = LedgerFile::read(&out.path);
        Self { out, before, now: LedgerFile::default(), set_aside: Vec::new() }
    }

    fn name() -> String {
        format!("{STATE}/written.json")
    }

    /// Marks the students whose score is not that of the folder's last gradebook.
    pub fn note_scores(&mut self, results: &mut Results) {
        let ids = Vec::from_iter(results.ids().into_iter().map(nfc));
        for (id, grade) in ids.into_iter().zip(results.grades_mut()) {
            let score = grade.score.as_ref().map(Score::shown);
            grade.moved = self
                .before
                .scores
                .get(&id)
                .filter(|from| **from != score)
                .map(|&from| Moved { from });
            self.now.scores.insert(id, score);
        }
    }

    /// The students of the last gradebook whose scores have not been noted.
    pub fn vanished(&self) -> Vec<String> {
        self.before.scores.keys().filter(|id| !self.now.scores.contains_key(*id)).cloned().collect()
    }

    /// Copies this file if most of the students in it have vanished, and returns the copy.
    pub fn keep_if_of_others(&self, name: &str) -> Result<Option<PathBuf>> {
        if self.vanished().len() * 2 <= self.before.scores.len() {
            return Ok(None);
        }
        self.read(name)?.map(|content| self.keep(name, "earlier", &content)).transpose()
    }

    /// Whether the last grading wrote this file, and it is still there.
    pub fn has(&self, name: &str) -> bool {
        self.before.files.contains_key(name) && self.out.path.join(name).exists()
    }

    pub fn write(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let (path, mut content) = (self.out.path.join(name), Vec::new());
        fill(&mut content).cannot_at("write", &path)?;
        self.now.files.insert(name.into(), hash(&content));
        match self.read(name)? {
            Some(old) if old == content => return Ok(()),
            Some(old) => self.keep_if_edited(name, &old)?,
            None => {}
        }
        atomic::write(&path, |out| out.write_all(&content))
    }

    /// Removes what an earlier grading wrote and this one did not, since it is out of date.
    /// Returns each file that had been edited, and where it is now.
    pub fn close(mut self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let gone = self.before.files.keys().filter(|name| !self.now.files.contains_key(*name));
        for name in gone.cloned().collect::<Vec<_>>() {
            let Some(old) = self.read(&name)? else { continue };
            self.keep_if_edited(&name, &old)?;
            let path = self.out.path.join(&name);
            fs::remove_file(&path).cannot_at("remove", &path)?;
        }
        self.out.write(&Self::name(), |out| Ok(serde_json::to_writer(out, &self.now)?))?;
        Ok(self.set_aside)
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.out.path.join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).cannot_at("read", &path),
        }
    }

    fn keep_if_edited(&mut self, name: &str, content: &[u8]) -> Result<()> {
        if self.before.files.get(name) != Some(&hash(content)) {
            let copy = self.keep(name, "edited", content)?;
            self.set_aside.push((self.out.path.join(name), copy));
        }
        Ok(())
    }

    /// The copy goes to the top of the folder, so that `feedback` has one file for each student.
    fn keep(&self, name: &str, mark: &str, content: &[u8]) -> Result<PathBuf> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let stem = stem.replace('/', "-");
        let mut copy = self.out.path.join(format!("{stem}.{mark}.{extension}"));
        for number in 2.. {
            if !copy.exists() {
                break;
            }
            copy.set_file_name(format!("{stem}.{mark}-{number}.{extension}"));
        }
        atomic::create(&copy, |out| out.write_all(content))?;
        Ok(copy)
    }
}

fn hash(content: &[u8]) -> String {
    crate::base::hash::Digest::of_bytes(content).to_string()
}
