//! What will be built.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::gather::File;
use super::language::Language;

/// A program, as it will be given to its toolchain.
#[derive(Debug, Clone)]
pub struct Plan {
    pub language: Language,
    pub files: Vec<File>,
    pub entry: String,
    /// The class that starts a Java program.
    pub class: String,
    /// The files to name to the compiler, the entry first.
    pub sources: Vec<String>,
    /// Those of a C++ program's `sources` that are to be compiled as C.
    pub c_sources: Vec<String>,
    /// A ready executable, which runs where it lies and so has no `files`.
    pub in_place: Option<PathBuf>,
}

impl Plan {
    /// The language of a setter's `build` and `run` scripts.
    pub const SCRIPTS: &str = "scripts";

    pub fn bare(language: Language, files: Vec<File>, entry: &str) -> Self {
        let (entry, sources) = (entry.to_owned(), vec![entry.to_owned()]);
        let (class, c_sources) = <_>::default();
        Self { language, files, entry, class, sources, c_sources, in_place: None }
    }

    /// The name by which the user knows the entry file.
    pub fn shown_entry(&self) -> &str {
        self.entry_file().map_or(&self.entry, |file| &file.shown)
    }

    /// The subfolders that hold a file which is no source, as a header is.
    pub fn header_folders(&self) -> BTreeSet<&str> {
        let headers = self.files.iter().filter(|file| !self.language.is_source(&file.name));
        headers.filter_map(|file| Some(file.name.rsplit_once('/')?.0)).collect()
    }

    pub fn entry_file(&self) -> Option<&File> {
        self.files.iter().find(|file| file.name == self.entry)
    }
}
