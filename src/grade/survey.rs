//! What a student's program is.

use super::claim::Share;
use super::student::Student;
use crate::base::text::nfc;
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::program::{Builder, DetectError, Source, Survey};

/// Why a student has no program for a problem.
pub enum NoProgram {
    NotHandedIn,
    /// A person must look. It holds the cause.
    Unclear(String),
}

impl Student {
    /// What they have for the problem at `index` among the selected ones, if that is known.
    pub fn share(&self, index: usize) -> Option<&Share> {
        self.shares.as_ref().ok()?.get(index)
    }

    /// The folder with their files for that problem.
    pub fn work_on(&self, index: usize) -> Result<&std::path::PathBuf, NoProgram> {
        let shares = self.shares.as_ref().map_err(|why| NoProgram::Unclear(why.clone()))?;
        shares[index].folder.as_ref().ok_or(NoProgram::NotHandedIn)
    }

    /// A doubt for each of their source files that no problem claims, and that could matter.
    pub fn stray_files(&self) -> &[crate::doubt::Doubt] {
        let strays = self.shares.iter().flatten().map(|share| &share.strays[..]);
        strays.max_by_key(|strays| strays.len()).unwrap_or_default()
    }

    /// Their likeliest program, or why it is unclear what that is. Of the `entries` that apply to them, the
    /// first that they have starts it. If they have none, no other file is taken.
    pub fn survey(
        &self,
        (index, problem): (usize, &Problem),
        builder: &Builder,
        entries: &[String],
    ) -> Result<(Source, Survey), NoProgram> {
        let source = Source { candidate: Some(0), ..problem.submission(self.work_on(index)?) };
        let wanted = self.entries(entries);
        let mut tried = wanted.iter().map(|entry| Some(entry.to_string()));
        loop {
            let source =
                Source { entry: tried.next().flatten().or(source.entry.clone()), ..source.clone() };
            let error = match builder.try_survey(&source) {
                Ok(survey) => return Ok((source, survey)),
                Err(DetectError::MissingEntry { .. }) if tried.len() > 0 => continue,
                Err(DetectError::MissingEntry { files, .. }) if !wanted.is_empty() => {
                    DetectError::MissingEntry { wanted: wanted.join(" or "), files }
                }
                Err(error) => error,
            };
            let advice = match error {
                DetectError::SeveralEntries(_) | DetectError::MissingEntry { .. } => {
                    format!("; name the one to run with --entry '{}=FILE'", self.id)
                }
                DetectError::NoProgram { .. } | DetectError::Failed(_) => String::new(),
            };
            return Err(NoProgram::Unclear(Error::from(error).cause + &advice));
        }
    }

    /// Those that are written `ID=FILE` with their id, or else those that are for everyone.
    fn entries<'a>(&self, entries: &'a [String]) -> Vec<&'a str> {
        let named = entries.iter().filter_map(|entry| entry.split_once('='));
        let own: Vec<_> =
            named.filter(|(id, _)| nfc(id) == self.id).map(|(_, file)| file).collect();
        let shared = entries.iter().map(String::as_str).filter(|entry| !entry.contains('='));
        if own.is_empty() { shared.collect() } else { own }
    }
}

/// Fails on an entry that no student of the whole class has, which is likely to be misspelt.
pub fn check_entries(
    students: &[Student],
    problem: &Problem,
    builder: &Builder,
    entries: &[String],
) -> Result<()> {
    for entry in entries {
        let has_it = |student: &Student| {
            let wanted = student.entries(std::slice::from_ref(entry));
            let (Ok(folder), [file]) = (student.work_on(0), &wanted[..]) else { return false };
            let source = Source { entry: Some(file.to_string()), ..problem.submission(folder) };
            !matches!(builder.try_survey(&source), Err(DetectError::MissingEntry { .. }))
        };
        if !students.iter().any(has_it) {
            return Err(Error::new(format_args!("--entry {entry}: no student has that file"))
                .advise("--dry-run without --entry shows who has which files"));
        }
    }
    Ok(())
}
