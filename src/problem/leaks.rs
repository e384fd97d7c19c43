//! Whether files that students get are really a problem's secrets: by a link, or as a copy.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::model::Problem;
use super::paths::files_in;
use crate::error::{Context, Error, Result};
use crate::program::Builder;

/// Files of at most this many bytes, such as `YES` and a newline, may be equal by chance.
const MAX_EQUAL_BY_CHANCE: u64 = 4;

/// Files that students can read.
pub struct PublicFiles {
    by_size: HashMap<u64, Vec<PathBuf>>,
}

impl PublicFiles {
    /// What a problem provides, and what it lists for its kit.
    pub fn of(problem: &Problem) -> Result<Self> {
        let rules = &problem.submission;
        let listed = rules.source.provided.iter().chain(rules.kit.iter().flatten());
        Self::new(listed.map(|one| one.path().as_path()))
    }

    /// Each path is a file or a folder.
    pub fn new<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<Self> {
        let mut by_size: HashMap<_, Vec<_>> = HashMap::new();
        // Whoever builds with it reports a file that is missing.
        for path in paths.filter(|path| path.exists()) {
            for file in files_in(path)? {
                let size = file.metadata().cannot_at("read", &file)?.len();
                by_size.entry(size).or_default().push(file);
            }
        }
        Ok(Self { by_size })
    }

    /// Fails if one of them is a hidden case or a solution of this problem.
    pub fn refuse_secrets_of(&self, problem: &Problem) -> Result<()> {
        if self.by_size.is_empty() {
            return Ok(());
        }
        let Some((public, secret)) = self.hidden_case(problem)?.or_else(|| self.solution(problem))
        else {
            return Ok(());
        };
        Err(leak(problem, public, &secret).advise(
            "give them only the files that their programs need, and no link to or copy of a hidden \
             case or a solution",
        ))
    }

    /// Fails if one of them is among the `hidden` files of this problem.
    pub fn refuse_hidden_files_of(&self, problem: &Problem) -> Result<()> {
        for hidden in &problem.submission.source.hidden {
            for file in files_in(hidden.path())? {
                if let Some(public) = self.equal_to(&file) {
                    return Err(
                        leak(problem, public, &file).advise("list a hidden file only in `hidden`")
                    );
                }
            }
        }
        Ok(())
    }

    /// A public file, and the file of a hidden case that it gives away.
    fn hidden_case(&self, problem: &Problem) -> Result<Option<(&Path, PathBuf)>> {
        let (mut leaks, mut shown) = (Vec::new(), HashSet::new());
        // A file that several cases get, such as a dictionary, is none of theirs.
        let mut users: HashMap<&Path, usize> = HashMap::new();
        for case in &problem.cases {
            for (role, file) in case.files_and_args()? {
                let Some(public) = self.equal_to(&file) else { continue };
                let is_given = role.starts_with("files");
                if is_given {
                    *users.entry(public).or_default() += 1;
                } else if case.visible && case.settings.section().is_none() {
                    shown.insert(public);
                }
                if !case.visible {
                    leaks.push((public, file, is_given));
                }
            }
        }
        leaks.retain(|(public, _, is_given)| {
            let is_shared = *is_given && users[public] > 1;
            !shown.contains(public) && !is_shared
        });
        let archive = self
            .equal_to(&problem.origin.given)
            .map(|public| (public, problem.origin.given.clone()));
        Ok(leaks.into_iter().next().map(|(public, file, _)| (public, file)).or(archive))
    }

    /// A public file, and the solution that it gives away.
    fn solution(&self, problem: &Problem) -> Option<(&Path, PathBuf)> {
        let builder = Builder::default();
        let sorted = problem.solutions.iter().map(|one| (&one.source, one.expected.is_accepted()));
        let reference = problem.roles.answers.reference().map(|source| (source, true));
        for (source, is_right) in sorted.chain(reference) {
            // Whoever runs it reports a solution that is missing.
            let mut files = files_in(&source.path).unwrap_or_default();
            let is_code = |file: &PathBuf| builder.is_code(&file.to_string_lossy());
            if files.iter().any(is_code) {
                files.retain(is_code);
            }
            // A folder may hold the provided header or driver too. What counts is all of its code,
            // or a file that students are to write.
            let is_whole = files.iter().all(|file| self.equal_to(file).is_some());
            let is_asked_for = |file: &Path| {
                let name = file.file_name().unwrap_or_default();
                problem.submission.files.iter().any(|asked| name.eq_ignore_ascii_case(asked))
            };
            for file in files.into_iter().filter(|file| is_whole || is_asked_for(file)) {
                // A wrong solution may be a copy of the code that students start from.
                if let Some(public) = self.equal_to(&file)
                    && (is_right || is_same_file(public, &file))
                {
                    return Some((public, file));
                }
            }
        }
        None
    }

    /// The first of them that is this file, or a copy of it.
    fn equal_to(&self, file: &Path) -> Option<&Path> {
        let size = file.metadata().ok().filter(|found| found.is_file())?.len();
        let mut alike = self.by_size.get(&size)?.iter().map(PathBuf::as_path);
        if size <= MAX_EQUAL_BY_CHANCE {
            return alike.find(|public| is_same_file(public, file));
        }
        alike.find(|public| has_same_content(public, file).unwrap_or(false))
    }
}

fn leak(problem: &Problem, public: &Path, secret: &Path) -> Error {
    let (public, secret) = (problem.shown(public), problem.shown(secret));
    Error::new(format!("`{}` would give students {}", public.display(), secret.display()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    same_file::is_same_file(one, other).unwrap_or(false)
}

/// For two files of one size. It stops at the first block that differs.
fn has_same_content(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) = (BufReader::new(File::open(one)?), File::open(other)?);
    let mut copy = Vec::new();
    while let block @ [_, ..] = one.fill_buf()? {
        copy.resize(block.len(), 0);
        other.read_exact(&mut copy)?;
        if copy != block {
            return Ok(false);
        }
        one.consume(copy.len());
    }
    Ok(true)
}
