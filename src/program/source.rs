//! What the user named as a program.

use std::path::PathBuf;

/// A source file, a folder of them, or a ready executable.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    /// Files, or folders whose content, is laid beside the source, replacing files of one name.
    pub include: Vec<PathBuf>,
    /// A Kattis `include` folder: its subfolder for the language, or else `default`, is included.
    pub include_by_language: Option<PathBuf>,
    /// The language's name, where the extension does not tell.
    pub language: Option<String>,
    /// The file or class that starts the program. No other is taken in its place.
    pub entry: Option<String>,
    /// The year of the standard that a package declares for C++, such as 2020.
    pub cpp_standard: Option<u16>,
    /// The problem setter wrote it, so it may have `build` and `run` scripts, and may use headers
    /// and modules that lie beside a single file.
    pub trusted: bool,
}

impl Source {
    /// A submission.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// A checker, validator, generator, interactor or reference.
    pub fn trusted(path: impl Into<PathBuf>) -> Self {
        Self { trusted: true, ..Self::new(path) }
    }
}
