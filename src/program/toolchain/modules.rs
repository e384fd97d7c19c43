//! The modules that an interpreter loads as a program runs, so that an edit to one is noticed.
//!
//! Which of them a program imports is known only once it has run, so all of them count. Looking
//! at them takes a while, and is left until a stored result is wanted.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::base::hash::Digest;
use crate::program::Builder;
use crate::program::stamp::Stamp;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Modules {
    /// None is inside another. Some may not exist.
    folders: Vec<PathBuf>,
    #[serde(skip)]
    state: OnceLock<Digest>,
}

impl Modules {
    pub fn in_folders(mut folders: Vec<PathBuf>) -> Self {
        folders.retain(|folder| folder.is_absolute());
        folders.sort();
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
        Self { folders, state: OnceLock::new() }
    }

    fn state(&self) -> Digest {
        *self.state.get_or_init(|| {
            Digest::of(&Vec::from_iter(self.folders.iter().map(|folder| state_of(folder))))
        })
    }
}

fn state_of(folder: &Path) -> Digest {
    // Whoever imports a module may write its compiled form there, which changes nothing.
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "__pycache__").flatten();
    let describe = |entry: walkdir::DirEntry| {
        let stamp = entry.file_type().is_file().then(|| Stamp::of(entry.path()));
        (entry.into_path().into_os_string(), stamp)
    };
    Digest::of(&Vec::from_iter(entries.map(describe)))
}

impl Builder {
    /// A hash of the state of this language's installed modules, if it has a toolchain here.
    pub fn installed_modules(&self, language: &str) -> Option<Digest> {
        let language = self.languages().ok()?.named(language).ok()?;
        Some(self.toolchain(&language.tools, language).ok()?.modules.state())
    }
}
