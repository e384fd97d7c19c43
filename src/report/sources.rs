//! A folder of source files for each student, as plagiarism detectors take them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::file_names::file_stems;
use crate::base::hash::Digest;
use crate::base::written;
use crate::error::Result;
use crate::program::SourceText;

/// How version 0.2 listed the files of an export.
const INDEX: &str = ".grader-sources";

/// One student's own code for one problem. `problem` is empty unless there are several.
pub struct Work<'a> {
    pub problem: &'a str,
    pub student: usize,
    pub files: Vec<SourceText>,
}

/// Each file's name in the export, and its content. `ids` are those of the whole class.
pub fn files<'a>(ids: &[&str], all: &'a [Work]) -> Vec<(PathBuf, &'a [u8])> {
    let (stems, mut files) = (file_stems(ids), Vec::new());
    for work in all {
        let own = Path::new(work.problem).join(&stems[work.student]);
        files.extend(work.files.iter().map(|file| (own.join(&file.name), &file.text[..])));
    }
    files
}

pub fn listed_in_index(folder: &Path) -> Option<HashSet<PathBuf>> {
    let names: Vec<PathBuf> = serde_json::from_slice(&fs::read(folder.join(INDEX)).ok()?).ok()?;
    Some(names.into_iter().filter(|name| written::is_plain(name)).collect())
}

/// Removes the `earlier` export, and writes this one.
pub fn write(folder: &Path, earlier: &HashSet<PathBuf>, files: &[(PathBuf, &[u8])]) -> Result<()> {
    for name in earlier.iter().map(PathBuf::as_path).chain([Path::new(INDEX)]) {
        let _ = fs::remove_file(folder.join(name));
        let above = name.ancestors().skip(1).filter(|above| above.file_name().is_some());
        above.for_each(|above| _ = fs::remove_dir(folder.join(above)));
    }
    for (name, text) in files {
        written::write(folder, name, Digest::of_bytes(text), |out| out.write_all(text))?;
    }
    Ok(())
}
