//! Small folders for the tests of this module.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::config::Config;
use super::load::load_in;
use super::scoring::Mark;
use super::{Case, LoadRequest, Loaded, Problem, Settings};
use crate::error::Result;
use crate::verdict::Verdict;

pub struct Folder(TempDir);

impl Folder {
    /// Content that starts with `-> ` makes a link.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    /// Files, named in one string, that all hold the same.
    pub fn of(names: &str) -> Self {
        Self::with(&[]).and(names)
    }

    pub fn and(self, names: &str) -> Self {
        names.split_whitespace().for_each(|name| self.write(name, "1\n"));
        self
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match content.as_ref().strip_prefix(b"-> ") {
            Some(target) => symlink(str::from_utf8(target).unwrap(), path).unwrap(),
            None => fs::write(path, content).unwrap(),
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Loads as if this were the current folder.
    pub fn load_with(&self, flags: LoadRequest) -> Result<Problem> {
        self.load_all(flags)?.one().map(|(_, problem)| problem)
    }

    pub fn load_all(&self, flags: LoadRequest) -> Result<Loaded> {
        load_in(self.0.path(), &flags)
    }

    pub fn settings(&self, cases: Option<&str>) -> Settings {
        let cases = cases.map(|cases| self.path(cases));
        self.load_all(LoadRequest { cases, ..LoadRequest::default() }).unwrap().settings
    }

    pub fn load(&self) -> Problem {
        self.load_with(LoadRequest::default()).unwrap()
    }

    pub fn load_cases(&self, cases: &str) -> Result<Problem> {
        self.load_with(LoadRequest { cases: Some(self.path(cases)), ..LoadRequest::default() })
    }

    /// Why it does not load.
    pub fn error(&self) -> String {
        self.plain(self.load_with(LoadRequest::default()).unwrap_err())
    }

    /// A message without this folder's own path.
    pub fn plain(&self, message: impl ToString) -> String {
        message.to_string().replace(&format!("{}/", self.0.path().display()), "")
    }
}

pub fn name(case: &Case) -> String {
    String::from_utf8_lossy(&case.name).into_owned()
}

pub fn names<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    cases.into_iter().map(name).collect::<Vec<_>>().join(" ")
}

/// Marks as words: a verdict, `-` for not run, `x0.5` for a share, or a number of points.
pub fn marks(words: &str) -> Vec<Mark> {
    let mark = |word: &str| match word {
        "AC" => Mark::Passed,
        "WA" => Mark::Failed(Verdict::WrongAnswer),
        "TLE" => Mark::Failed(Verdict::TimeLimit),
        "MLE" => Mark::Failed(Verdict::MemoryLimit),
        "RE" => Mark::Failed(Verdict::RuntimeError),
        "JE" => Mark::JudgeError,
        "-" => Mark::NotRun,
        _ => match word.strip_prefix('x') {
            Some(share) => Mark::Fraction(share.parse().unwrap()),
            None => Mark::Points(word.parse().unwrap()),
        },
    };
    words.split_whitespace().map(mark).collect()
}

/// The total as `points/max`, or why there is none.
pub fn score(problem: &Problem, words: &str) -> String {
    match problem.scheme.evaluate(&marks(words)).map(|score| score.total) {
        Ok(total) => format!("{}/{}", total.points, total.max.unwrap_or(f64::INFINITY)),
        Err(unscored) => unscored.why,
    }
}

/// Whether the solution of this name may get these marks.
pub fn meets(problem: &Problem, solution: &str, words: &str) -> Result<(), String> {
    let solution = problem.solutions.iter().find(|it| it.name == solution).unwrap();
    problem
        .meets(&solution.expected, &marks(words), &|case| format!("message {case}"))
        .map_err(|unmet| unmet.why)
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// A request whose flags set some keys.
pub fn flags(set: impl FnOnce(&mut Config)) -> LoadRequest {
    let mut request = LoadRequest::default();
    set(&mut request.keys);
    request
}
