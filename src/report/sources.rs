//! A folder of source files for each student, as plagiarism detectors take them.

use std::fs;
use std::path::Path;

use super::file_names::file_stems;
use crate::atomic;
use crate::error::{Context, Error, Result};
use crate::program::SourceText;

/// Lists the files of an export, so that the next removes those and no others.
const INDEX: &str = ".grader-sources";

/// One student's own code for one problem. `problem` is empty unless there are several.
pub struct Work<'a> {
    pub problem: &'a str,
    pub student: usize,
    pub files: Vec<SourceText>,
}

/// Replaces an earlier export. `ids` are those of the whole class.
pub fn write(folder: &Path, ids: &[&str], all: &[Work]) -> Result<()> {
    let earlier = fs::read(folder.join(INDEX)).ok();
    let earlier: Option<Vec<String>> =
        earlier.and_then(|index| serde_json::from_slice(&index).ok());
    if earlier.is_none() && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::new("this folder holds other files")
            .in_file(folder)
            .advise("give --export-sources a new folder"));
    }
    for name in earlier.iter().flatten().map(Path::new) {
        if name.components().all(|part| matches!(part, std::path::Component::Normal(_))) {
            let _ = fs::remove_file(folder.join(name));
            let above = name.ancestors().skip(1).filter(|above| above.file_name().is_some());
            above.for_each(|above| _ = fs::remove_dir(folder.join(above)));
        }
    }
    let (stems, mut files) = (file_stems(ids), Vec::new());
    for work in all {
        let own = Path::new(work.problem).join(&stems[work.student]);
        files.extend(work.files.iter().map(|file| (own.join(&file.name), &file.text)));
    }
    let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
    let index = serde_json::to_vec(&names).cannot("list the sources")?;
    atomic::write(&folder.join(INDEX), |out| out.write_all(&index))?;
    files
        .iter()
        .try_for_each(|(name, text)| atomic::write(&folder.join(name), |out| out.write_all(text)))
}
