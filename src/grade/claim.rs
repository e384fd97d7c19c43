//! Which of one person's files are for which problem.
//!
//! A problem takes the files that its `submission.files` names or, in a set, those of its own name.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::filetype::FileTypes;
use super::sheet::folded;
use super::walk;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};

/// What each problem of a set takes, whether it is selected or not.
pub struct Claims {
    claims: Vec<FileRule>,
    /// How many of them, from the first, are selected.
    selected: usize,
    types: FileTypes,
    /// The names of the teacher's files and folders, whose copies are nobody's work.
    provided: Vec<String>,
}

enum FileRule {
    /// The file or folder of this name, in the form in which names compare.
    Name(String),
    Files(GlobSet),
}

/// One person's files, sorted out.
pub struct Division {
    /// For each selected problem, the folder with a copy of its files, if it has any.
    pub shares: Vec<Option<PathBuf>>,
    /// For each source file that no problem claims, and so that nothing reads.
    pub doubts: Vec<Doubt>,
}

impl Division {
    /// All of the files in `work` are for the one problem.
    pub fn whole(work: &Path) -> Self {
        Self { shares: vec![Some(work.into())], doubts: Vec::new() }
    }
}

impl Claims {
    pub fn is_of_one_problem(&self) -> bool {
        self.claims.len() == 1
    }

    pub fn providing<'a>(self, paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let names = paths.filter_map(|path| Some(folded(&path.file_name()?.to_string_lossy())));
        Self { provided: names.collect(), ..self }
    }

    /// Each problem comes with its name and its `submission.files`, the `selected` ones first.
    /// `extensions` are those of the known languages.
    pub fn new(
        problems: &[(String, Vec<String>)],
        selected: usize,
        extensions: &[String],
    ) -> Result<Self> {
        let claim = |(name, files): &(String, Vec<String>)| {
            if files.is_empty() { Ok(FileRule::Name(folded(name))) } else { globs(files) }
        };
        let claims = problems.iter().map(claim).collect::<Result<_>>()?;
        Ok(Self { claims, selected, types: FileTypes::new(extensions), provided: Vec::new() })
    }

    /// Copies what the selected problems take of `work`, a file or a folder, to subfolders of
    /// `to`. Nothing within the `hidden` paths, which are canonical, is anybody's work.
    pub fn divide(&self, work: &Path, hidden: &[PathBuf], to: &Path) -> Result<Division> {
        let work = work.canonicalize().cannot_at("read", work)?;
        let root = if work.is_dir() { &work } else { work.parent().unwrap_or(&work) };
        let (mut taken, mut doubts) = (vec![Vec::new(); self.claims.len()], Vec::new());
        for entry in walk::files(&work) {
            let entry = entry.cannot_at("read", &work)?;
            let is_hidden =
                |path: &PathBuf| entry.path().starts_with(path) && !work.starts_with(path);
            if entry.file_type().is_dir() || hidden.iter().any(is_hidden) {
                continue;
            }
            let file = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let owners = if entry.file_type().is_file() { self.owners(file) } else { Vec::new() };
            let name = file.to_string_lossy();
            let is_provided = || name.split('/').any(|part| self.provided.contains(&folded(part)));
            if owners.is_empty() && self.types.may_be_work(&name) && !is_provided() {
                doubts.push(Doubt::UnclaimedFile(name.into_owned()));
            }
            owners.into_iter().for_each(|owner| taken[owner].push(file.to_owned()));
        }
        let share = |(index, files): (usize, &Vec<PathBuf>)| {
            let folder = to.join(index.to_string());
            (!files.is_empty()).then(|| copy(root, files, &folder).map(|()| folder)).transpose()
        };
        let shares =
            taken.iter().enumerate().take(self.selected).map(share).collect::<Result<_>>()?;
        Ok(Division { shares, doubts })
    }

    /// Of the problems that go by name, only that of the outermost folder has a file.
    fn owners(&self, file: &Path) -> Vec<usize> {
        let path = folded(&file.to_string_lossy());
        let folders = Path::new(&path).parent().into_iter().flatten();
        let mut names = folders.chain(Path::new(&path).file_stem());
        let named = |part: &OsStr| {
            self.claims
                .iter()
                .position(|claim| matches!(claim, FileRule::Name(name) if part == &**name))
        };
        let listed = self.claims.iter().enumerate().filter_map(|(index, claim)| {
            matches!(claim, FileRule::Files(globs) if globs.is_match(&path)).then_some(index)
        });
        listed.chain(names.find_map(named)).collect()
    }
}

/// A pattern matches at any depth, since students wrap their work in folders of their own.
fn globs(patterns: &[String]) -> Result<FileRule> {
    let mut set = GlobSetBuilder::new();
    let invalid = |error| Error::new(format_args!("submission.files: {error}"));
    for pattern in patterns {
        let pattern = folded(pattern.trim_start_matches("./").trim_end_matches('/'));
        for whole in [format!("**/{pattern}"), format!("**/{pattern}/**")] {
            set.add(GlobBuilder::new(&whole).literal_separator(true).build().map_err(invalid)?);
        }
    }
    set.build().map(FileRule::Files).map_err(invalid)
}

/// The folders that all of the files share are left out.
fn copy(root: &Path, files: &[PathBuf], to: &Path) -> Result<()> {
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let shared = files[0].ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    for file in files {
        let copy = to.join(file.strip_prefix(shared).unwrap_or(file));
        let made = fs::create_dir_all(copy.parent().unwrap_or(to));
        made.and_then(|()| fs::copy(root.join(file), &copy)).cannot_at("copy", file)?;
    }
    Ok(())
}
