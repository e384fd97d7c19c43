//! What the user named as a program.

use std::path::{Path, PathBuf};

use super::FilePatterns;
use super::detect::files::{self, Listing};
use crate::base::hash::Digest;
use crate::base::text::to_unicode;
use crate::error::Result;

/// A larger file is not compared with starter code.
const MAX_STARTER_FILE: u64 = 32 << 20;

/// A source file, a folder of them, or a ready executable.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    /// The setter's files, which are laid beside the source and replace its own of one name.
    pub provided: Vec<Provided>,
    /// More of them, for the build that only hidden cases run.
    pub hidden: Vec<Provided>,
    /// The provided paths that a kit hands out, so that nothing of them is concealed.
    pub public: Vec<PathBuf>,
    /// A hash of each file that the setter handed out to start from.
    pub starter: Vec<Digest>,
    /// Its files that are passed over.
    pub ignore: FilePatterns,
    /// If there are any, all its other files are passed over.
    pub only: Option<FilePatterns>,
    pub purpose: Purpose,
    /// It is built without the tests of its `purpose`, only to hear of faults in its own code.
    pub omits_tests: bool,
    /// It is built with the sanitizers, and a leak fails.
    pub checks_memory: bool,
    /// The names that its files are meant to have, since provided ones may use them by those.
    pub names: Vec<String>,
    /// Commands in place of the language's.
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    /// The language's name, where the extension does not tell.
    pub language: Option<String>,
    /// The file or class that starts the program. No other is taken in its place.
    pub entry: Option<String>,
    /// Which of the files that can start a program does, from 0 for the likeliest. Only a caller
    /// that goes on to try the others may say; for the rest, a tie is an error.
    pub candidate: Option<usize>,
    /// The year of the standard that a package declares for C++, such as 2020.
    pub cpp_standard: Option<u16>,
    /// The release of the toolchain that a package declares, such as Java 21.0 or Kotlin 1.7.
    pub release: Option<[u32; 2]>,
    /// The macros that a package's own judge defines in C and C++.
    pub macros: &'static [&'static str],
    /// The problem setter wrote it, so it may have `build` and `run` scripts, and may use headers
    /// and modules that lie beside a single file.
    pub trusted: bool,
}

/// What is made of a source.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Program,
    /// A run of the provided files of these names, by a framework or else by its `run`.
    Tests { framework: Option<&'static super::frameworks::Framework>, files: Vec<String> },
    /// Nothing is built, and its `run` is given the author's code as `{files}`.
    Lint,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Provided {
    /// A file or a folder, under this name.
    Named { path: PathBuf, name: String },
    /// The content of this folder's subfolder for the language, or else of `default`.
    ByLanguage(PathBuf),
}

impl Provided {
    /// A file or a folder under its own name.
    pub fn new(path: PathBuf) -> Self {
        Self::Named { name: files::file_name(&path), path }
    }

    pub fn path(&self) -> &PathBuf {
        let (Self::Named { path, .. } | Self::ByLanguage(path)) = self;
        path
    }
}

/// A file of code, as UTF-8.
pub struct SourceText {
    pub name: String,
    pub text: Vec<u8>,
    /// It is the setter's, and was laid over the program's own.
    pub is_provided: bool,
}

impl From<files::SourceFile> for SourceText {
    fn from(file: files::SourceFile) -> Self {
        Self { name: file.name, text: file.bytes, is_provided: file.is_provided }
    }
}

/// All that a program is made of, for a hash of it or a copy.
pub struct ProgramFiles {
    pub language: String,
    pub files: Vec<SourceText>,
    /// The files to name to the compiler, the entry first.
    pub sources: Vec<String>,
    /// The class that starts a Java program.
    pub class: String,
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

    /// Adds what a problem declares for every submission. `rules` has no path.
    pub fn follow(&mut self, rules: &Self) {
        let macros = if self.macros.is_empty() { rules.macros } else { self.macros };
        let Self {
            path, provided, language, entry, candidate, cpp_standard, release, trusted, ..
        } = std::mem::take(self);
        let candidate = candidate.or(rules.candidate);
        *self = Self { path, language, candidate, release, macros, trusted, ..rules.clone() };
        self.provided.splice(..0, provided);
        self.entry = entry.or(self.entry.take());
        self.cpp_standard = cpp_standard.or(self.cpp_standard);
    }

    /// Its files, apart from those that the config ignores.
    pub(super) fn listing(&self) -> Result<Listing> {
        let mut listing = files::list(&self.path, self.trusted)?;
        if self.path.is_dir() {
            let is_wanted = |name: &str| self.only.as_ref().is_none_or(|only| only.matches(name));
            listing.retain(|name, _| is_wanted(name) && !self.ignore.matches(name));
        }
        Ok(listing)
    }

    /// Takes the files below `folder` for starter code.
    pub fn start_from(&mut self, folder: &Path) -> Result<()> {
        for path in files::list(folder, true)?.values() {
            self.starter.extend(read_small(path).map(|bytes| hash_of_text(&bytes)));
        }
        Ok(())
    }

    /// Whether this is a starter file as it was handed out, however an editor has saved it.
    pub fn is_starter_code(&self, bytes: &[u8]) -> bool {
        !self.starter.is_empty() && self.starter.contains(&hash_of_text(bytes))
    }

    pub fn is_starter_file(&self, path: &Path) -> bool {
        !self.starter.is_empty()
            && read_small(path).is_some_and(|bytes| self.is_starter_code(&bytes))
    }

    /// The setter's files. A later one replaces an earlier one of its name.
    pub fn all_provided(&self) -> impl Iterator<Item = &Provided> {
        self.provided.iter().chain(&self.hidden)
    }

    pub fn has_own_commands(&self) -> bool {
        self.build.is_some() || self.run.is_some() || self.purpose != Purpose::Program
    }

    /// Whether its build depends on the setter's files or commands, and so may fail by their fault.
    pub fn depends_on_set_up(&self) -> bool {
        self.has_own_commands() || self.all_provided().next().is_some()
    }
}

fn read_small(path: &Path) -> Option<Vec<u8>> {
    let is_small = path.metadata().ok()?.len() <= MAX_STARTER_FILE;
    if is_small { std::fs::read(path).ok() } else { None }
}

fn hash_of_text(bytes: &[u8]) -> Digest {
    let text = to_unicode(bytes, None);
    Digest::of(&Vec::from_iter(text.trim_end().lines().map(str::trim_end)))
}
