//! The problem itself, and the questions that the commands ask of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builtin::Builtin;
use super::case::{Case, Irregular, Irregularity};
use super::config::Io;
use super::limits::{Limits, TimeLimit};
use super::roles::Roles;
use super::scoring::{Mark, Scheme};
use super::solutions::{Expectation, Solution};
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::program::Source;
use crate::temp::TempFolder;
use crate::text;
use crate::units::count;

/// How many irregularities one error names.
const MOST_NAMED: usize = 20;
/// How many inputs, and how much of each, tell whether they are a built-in problem's.
const INPUTS_SAMPLED: usize = 20;
const SAMPLE_LENGTH: u64 = 64 << 10;

#[derive(Debug, Default, Clone)]
pub struct Problem {
    /// The `grader.toml` in use.
    pub config: Option<PathBuf>,
    /// The folder or zip of cases, as the user gave it.
    pub given: PathBuf,
    /// The folder that holds them: `given`, or where a zip is unpacked.
    pub folder: PathBuf,
    /// For a zip, the temporary folder, which is removed with the last clone of the problem.
    pub unpacked: Option<Arc<TempFolder>>,
    pub package: Option<Package>,
    /// Every case, whatever `--only` says.
    pub cases: Vec<Case>,
    /// The places in `cases` of those that `--only` selects, in order.
    pub selected: Vec<usize>,
    /// Those that bear on the selected cases.
    pub irregularities: Vec<Irregularity>,
    /// What was set aside while loading, for the header of a run.
    pub notes: Vec<String>,
    pub scheme: Scheme,
    pub limits: Limits,
    /// What the flags and the config ask for. A case's own settings may differ.
    pub compare: Rules,
    pub builtin: Option<Builtin>,
    pub roles: Roles,
    pub solutions: Vec<Solution>,
    /// A package's validators in a language that is no program's, such as Checktestdata.
    pub unusable_validators: Vec<PathBuf>,
    pub io: Io,
    /// The submission to run when none is named. Pass it to [`Problem::submission`].
    pub program: Option<PathBuf>,
    pub own: OwnCommand,
    /// Codes of findings that `check` leaves out.
    pub allow: Vec<String>,
    /// A Kattis package's files to lay over each submission.
    pub(super) include: Option<PathBuf>,
    /// A package's programs with its constants filled in.
    pub(super) rendered: Option<Arc<TempFolder>>,
    /// Folders of solutions, and folders that links among the cases lead into.
    pub(super) hidden: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Package {
    KattisLegacy,
    Kattis2025,
    Polygon,
}

impl std::fmt::Display for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::KattisLegacy => "Kattis package (legacy)",
            Self::Kattis2025 => "Kattis package (2025-09)",
            Self::Polygon => "Polygon package",
        })
    }
}

/// The config's settings for the user's own command.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct OwnCommand {
    /// Never an empty list, and never set together with `program`.
    pub command: Option<Vec<String>>,
    /// Never an empty list.
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    /// Where `command` and `build` run: the config's folder.
    pub folder: PathBuf,
}

impl Problem {
    /// A submission to this problem, with the files that a package lays over it.
    pub fn submission(&self, path: impl Into<PathBuf>) -> Source {
        Source { include_by_language: self.include.clone(), ..Source::new(path) }
    }

    pub fn is_kattis(&self) -> bool {
        matches!(self.package, Some(Package::KattisLegacy | Package::Kattis2025))
    }

    /// Takes the solutions of which something is expected, and notes the rest.
    pub(super) fn adopt(&mut self, mut solutions: Vec<Solution>) {
        let unsorted = solutions.extract_if(.., |solution| solution.expected.rules.is_empty());
        let labels: BTreeSet<String> = unsorted.map(|solution| solution.expected.label).collect();
        for label in labels {
            self.notes.push(format!("solutions in `{label}` are left out: it names no verdict"));
        }
        for solution in &mut solutions {
            solution.source.include_by_language.clone_from(&self.include);
        }
        self.solutions = solutions;
    }

    /// A path as the user knows it: inside the zip, rather than in the temporary folder.
    pub fn shown(&self, path: &Path) -> PathBuf {
        match self.unpacked.as_ref().map(|folder| path.strip_prefix(folder.path())) {
            Some(Ok(inside)) => self.given.join(inside),
            _ => path.to_owned(),
        }
    }

    /// Whether at least half of the first inputs that can be read look like a built-in problem's.
    pub fn resembles(&self, builtin: Builtin) -> bool {
        let start = |case: &Case| {
            let mut start = Vec::with_capacity(1 << 10);
            File::open(&case.input)?.take(SAMPLE_LENGTH).read_to_end(&mut start).map(|_| start)
        };
        let sampled = self.cases.iter().take(INPUTS_SAMPLED).flat_map(start);
        let alike: Vec<_> =
            sampled.map(|start| builtin.resembles(&text::clean_bytes(&start).0)).collect();
        !self.cases.is_empty() && alike.iter().filter(|&&it| it).count() * 2 >= alike.len()
    }

    /// Fails if there is nothing at all to run or to check.
    pub fn require_cases(&self) -> Result<()> {
        let about_groups = |it: &Irregularity| matches!(it.kind, Irregular::GroupWithNoCase { .. });
        if !self.cases.is_empty() || !self.irregularities.iter().all(about_groups) {
            return Ok(());
        }
        let cause = if self.given.exists() { "no cases found" } else { "no such folder or zip" };
        let advice = match self.package {
            Some(_) => "a package's cases lie in data/sample and data/secret, or in tests",
            None => "name a folder of pairs such as 1.in and 1.out with --cases",
        };
        Err(Error::new(cause).in_file(&self.given).advise(advice))
    }

    /// Fails, naming what is irregular, unless a run can be trusted. A lone input counts only if
    /// `answers_needed`.
    pub fn require_regular(&self, answers_needed: bool) -> Result<()> {
        self.require_cases()?;
        let is_timed = |it: &Solution| !it.expected.timed_cases(self.cases.len()).is_empty();
        if matches!(self.limits.time, TimeLimit::Derived(_)) && !self.solutions.iter().any(is_timed)
        {
            let cause =
                "the package has no time limit, and no accepted solution to derive one from";
            return Err(Error::new(cause)
                .in_file(&self.given)
                .advise("give one with --time-limit"));
        }
        let counts =
            |it: &&Irregularity| answers_needed || !matches!(it.kind, Irregular::LoneInput { .. });
        let faults: Vec<&Irregularity> = self.irregularities.iter().filter(counts).collect();
        let error = |it: &Irregularity| it.error().in_file(self.shown(&it.path));
        match faults[..] {
            [] => Ok(()),
            [only] => Err(error(only).advise(only.advice())),
            [first, ..] => {
                let mut cause = format!("{} in the cases:", count(faults.len(), "fault"));
                for fault in faults.iter().take(MOST_NAMED) {
                    let _ = write!(cause, "\n  {}", error(fault));
                }
                if faults.len() > MOST_NAMED {
                    let more = faults.len() - MOST_NAMED;
                    let _ = write!(cause, "\n  and {more} more, which `grader check` lists");
                }
                Err(Error::new(cause).in_file(&self.given).advise(first.advice()))
            }
        }
    }

    /// Whether one mark for each case meets an expectation and, if not, why: a phrase that follows
    /// the solution's name. `message` gives the checker's message on a case. Nothing is held
    /// against a solution that a case marked `NotRun` could explain.
    pub fn meets(
        &self,
        expected: &Expectation,
        marks: &[Mark],
        message: &dyn Fn(usize) -> String,
    ) -> Result<(), String> {
        expected.check(&self.cases, &self.scheme, marks, message)
    }

    /// The canonical files and folders that a submission must not see. None is inside another.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let reference = self.roles.reference.as_ref().map(|source| &source.path);
        let paths = [&self.given, &self.folder].into_iter().chain(&self.config).chain(reference);
        let paths = paths.chain(&self.hidden).map(PathBuf::as_path);
        let paths = paths
            .chain(self.unpacked.as_deref().map(TempFolder::path))
            .filter_map(|path| path.canonicalize().ok());
        let mut secrets: Vec<PathBuf> = paths.collect();
        secrets.sort();
        secrets.dedup_by(|path, kept| path.starts_with(kept));
        secrets
    }
}
