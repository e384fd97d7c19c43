//! What a student's program is.

use std::path::Path;

use super::layout::spelt;
use super::stage;
use super::student::Student;
use crate::problem::Problem;
use crate::program::{Builder, Source, Survey};

/// How many of a student's files a message names.
const FILES_NAMED: usize = 5;
/// The extensions of files that may lie beside a shell script without being what it starts.
const NO_SOURCE: &str = "sh bash txt md pdf doc docx hwp hwpx odt rtf html png jpg jpeg gif \
                         in out ans csv tsv dat json toml yml yaml log bak";

impl Student {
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
