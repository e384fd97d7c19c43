//! Adding pairs to a folder. No file is ever replaced, and a pair that fails leaves neither half.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::judge::Data;
use crate::problem::{Problem, answer_extension_in};
use crate::results::{CaseResult, Clip, Evidence};

/// Results hold this much of the input, since no file does.
const INPUT_KEPT: Bytes = Bytes::mib(1);

#[derive(Debug, Default, Clone)]
pub struct Pair {
    pub input: Data,
    pub answer: Data,
}

impl Pair {
    /// A name for it as a case, which depends only on its input.
    pub fn name(&self, prefix: &str) -> Result<String> {
        Ok(format!("{prefix}-{}", &self.input.digest()?.to_string()[..8]))
    }

    /// A run on this pair as a case of this name, with the input in it.
    pub fn shown_in(&self, name: &str, result: &CaseResult) -> Result<CaseResult> {
        let mut result = CaseResult { name: name.into(), visible: true, ..result.clone() };
        let start = self.input.start(INPUT_KEPT.0 as usize)?[..].into();
        result.detail_mut().add(Evidence::Input(Clip { start, size: self.input.size()? }));
        Ok(result)
    }
}

/// Where a named pair is, by its input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SavedPair {
    New(PathBuf),
    /// The same pair was there already.
    Present(PathBuf),
}

pub struct PairFolder {
    path: PathBuf,
    /// What follows the name of an input, and of an answer.
    endings: [String; 2],
}

impl PairFolder {
    /// Fails if something else is in the way. The folder is made when its first pair is.
    pub fn new(path: &Path) -> Result<Self> {
        if let Some(file) =
            path.ancestors().find(|above| above.exists()).filter(|found| !found.is_dir())
        {
            return Err(Error::new("pairs need a folder, and this is a file").in_file(file));
        }
        let folder = Self { path: path.to_owned(), endings: Default::default() };
        // New answers are named like those that are there.
        let files = folder.list()?;
        let has =
            |extension: &str| files.iter().any(|file| file.extension() == Some(extension.as_ref()));
        let usual = if has("ans") && !has("out") { "ans" } else { "out" };
        let answer = answer_extension_in(path)?.unwrap_or(usual);
        Ok(Self { endings: [".in".into(), format!(".{answer}")], ..folder })
    }

    /// Among the problem's cases, pairs are named as its `[layout]` will find them.
    pub fn named_for(self, problem: &Problem) -> Result<Self> {
        Ok(Self { endings: problem.pair_endings(&self.path)?.unwrap_or(self.endings), ..self })
    }

    /// The name of the pair that a file may be part of, in lower case, since some file systems see
    /// no difference.
    fn name_of(&self, path: &Path) -> Option<String> {
        let file = path.file_name()?.to_str()?;
        let names = self.endings.iter().filter_map(|ending| file.strip_suffix(ending));
        Some(names.min_by_key(|name| name.len()).or(path.file_stem()?.to_str())?.to_lowercase())
    }

    /// Saves a pair as `name` or, if another has that name, as `name-2`, `name-3` and so on.
    pub fn save(&self, name: &str, pair: &Pair) -> Result<SavedPair> {
        let wanted = [pair.input.digest()?, pair.answer.digest()?].map(Some);
        let taken: HashSet<_> = self.list()?.iter().filter_map(|path| self.name_of(path)).collect();
        let (mut free, mut number) = (name.to_owned(), 1);
        while taken.contains(&free) {
            let paths = self.paths(&free);
            if paths.each_ref().map(|path| digest_of_file(path)) == wanted {
                return Ok(SavedPair::Present(paths[0].clone()));
            }
            number += 1;
            free = format!("{name}-{number}");
        }
        self.create(&free, pair).map(SavedPair::New)
    }

    /// The highest number that names a file here, and the inputs that are here.
    pub fn survey(&self) -> Result<(u64, HashSet<Digest>)> {
        let paths = self.list()?;
        let numbers = paths.iter().filter_map(|path| self.name_of(path)?.parse::<u64>().ok());
        let highest = numbers.filter(|&number| number < u64::MAX / 2).max();
        let inputs = paths.iter().filter(|path| path.to_string_lossy().ends_with(&self.endings[0]));
        Ok((highest.unwrap_or(0), inputs.filter_map(|path| digest_of_file(path)).collect()))
    }

    /// Returns the input's path. The input comes last, since it is what makes a case.
    pub fn create(&self, name: &str, pair: &Pair) -> Result<PathBuf> {
        let [input, answer] = self.paths(name);
        create(&answer, &pair.answer)?;
        create(&input, &pair.input).inspect_err(|_| drop(fs::remove_file(&answer)))?;
        Ok(input)
    }

    fn paths(&self, name: &str) -> [PathBuf; 2] {
        self.endings.each_ref().map(|ending| self.path.join(format!("{name}{ending}")))
    }

    fn list(&self) -> Result<Vec<PathBuf>> {
        match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
                .cannot_at("read", &self.path),
        }
    }
}

fn create(path: &Path, data: &Data) -> Result<()> {
    atomic::create(path, data.filler()?)
}

fn digest_of_file(path: &Path) -> Option<Digest> {
    let file = path.is_file().then(|| Data::File(path.into()))?;
    file.digest().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_whose_input_cannot_be_made_leaves_no_answer() {
        let place = tempfile::tempdir().unwrap();
        fs::write(place.path().join("1.in"), "theirs").unwrap();
        assert!(PairFolder::new(place.path()).unwrap().create("1", &Pair::default()).is_err());
        assert_eq!(fs::read_dir(place.path()).unwrap().count(), 1);
        assert_eq!(fs::read(place.path().join("1.in")).unwrap(), b"theirs");
    }
}
