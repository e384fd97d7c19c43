//! Why a source gives no program.

use std::path::Path;

use crate::error::Error;
use crate::program::language::{extension, language_name};

/// How many files a message names.
const MAX_NAMED: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DetectError {
    /// None of these `files` has one of these `extensions`, or can be run as it is.
    NoProgram { files: Vec<String>, extensions: Vec<String> },
    /// The declared entry is not among these `files`.
    MissingEntry { wanted: String, files: Vec<String> },
    /// Each of these files or classes could start the program, so the user must say which does.
    SeveralEntries(Vec<String>),
    /// The files could not be read, or the settings are at fault.
    Failed(Error),
}

impl DetectError {
    /// In words, as an error in the source at `path`.
    pub fn about(self, path: &Path) -> Error {
        let error = Error::from(self);
        if error.path.is_some() { error } else { error.in_file(path) }
    }
}

impl From<Error> for DetectError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<DetectError> for Error {
    fn from(error: DetectError) -> Self {
        match error {
            DetectError::NoProgram { files, .. } | DetectError::MissingEntry { files, .. }
                if files.is_empty() =>
            {
                Self::new("there is no file")
            }
            DetectError::NoProgram { files, extensions } => {
                let named = |file: &String| Some((file.clone(), language_name(extension(file))?));
                let cause = match files.iter().find_map(named) {
                    Some((file, language)) => {
                        format!("{file} is {language}, for which no language is set up")
                    }
                    None => format!(
                        "not a source file, a script or a Linux executable: {}",
                        listed(files)
                    ),
                };
                Self::new(cause).advise(format_args!(
                    "[language.NAME] in grader.toml adds a language to those for .{}",
                    extensions.join(", .")
                ))
            }
            DetectError::MissingEntry { wanted, files } => {
                Self::new(format_args!("there is no {wanted}, only {}", listed(files)))
            }
            DetectError::SeveralEntries(names) => {
                Self::new(format_args!("{} possible entry points: {}", names.len(), listed(names)))
                    .advise("name the one to run with --entry, or remove the others")
            }
            DetectError::Failed(error) => error,
        }
    }
}

fn listed(mut names: Vec<String>) -> String {
    if names.len() > MAX_NAMED {
        names.splice(MAX_NAMED.., ["...".to_owned()]);
    }
    names.join(", ")
}
