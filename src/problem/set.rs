//! The problems that a command works on: a set, or one problem as a set of one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::model::Problem;
use super::scoring::Points;
use super::settings::Settings;
use crate::base::text::ByteString;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::program::Builder;

/// How many problems' names a message lists.
const MAX_NAMED: usize = 30;

/// As it is loaded, `P` is a `Result`: a problem that is broken keeps its place, with its error.
/// A problem may have no cases, or irregular ones: see [`Problem::require_regular`].
#[derive(Debug, Clone)]
pub struct ProblemSet<P = Problem> {
    pub settings: Settings,
    /// `None` for one problem, but not where `--problem` selects one of a set.
    pub set: Option<SetFacts>,
    /// Those that `--problem` and `--only` select, in the order of the set. Never empty.
    pub problems: Vec<Member<P>>,
    /// The name and `submission.files` of each that is not selected.
    pub others: Vec<(String, Vec<String>)>,
    /// What no submission may see, of every problem, selected or not. None is inside another.
    pub secrets: Vec<PathBuf>,
}

/// What reports need to know of a set of problems.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SetFacts {
    /// Its folder or zip, as the user named it.
    pub path: ByteString,
    pub config: Option<ByteString>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Member<P = Problem> {
    pub label: ProblemLabel,
    /// Its folder or zip, as the user knows it.
    pub path: PathBuf,
    /// The set's, under its own. Its `jobs` count only where it is the one problem.
    pub settings: Settings,
    pub problem: P,
}

/// What a problem is within its set. Blank for one problem.
#[derive(Debug, Default, Clone)]
pub struct ProblemLabel {
    pub name: Option<String>,
    /// What its scores are scaled to. `None` leaves it its own full marks.
    pub points: Option<Points>,
}

impl ProblemLabel {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}

impl<P> ProblemSet<P> {
    /// Those of a set's selected problems.
    pub fn names(&self) -> Vec<&str> {
        self.problems.iter().filter_map(|member| member.label.name.as_deref()).collect()
    }

    /// No problem is left out.
    pub fn is_whole(&self) -> bool {
        self.others.is_empty()
    }

    /// For a command that takes one problem. Of a set, `--problem` must have left only one.
    pub fn require_one(&self) -> Result<()> {
        let (Some(set), [_, _, ..]) = (&self.set, &self.problems[..]) else { return Ok(()) };
        let mut names = self.names();
        let cause = format!("there are {}, and this takes one", count(names.len(), "problem"));
        if names.len() > MAX_NAMED {
            names.splice(MAX_NAMED.., ["…"]);
        }
        let advice = format!("choose it with --problem: {}", names.join(", "));
        Err(Error::new(cause).in_file(crate::platform::os_str(&set.path)).advise(advice))
    }
}

impl ProblemSet<Result<Problem>> {
    pub(super) fn of_one(settings: Settings, problem: Problem) -> Self {
        let (secrets, path) = (problem.secrets(), problem.origin.given.clone());
        let only = Member {
            label: ProblemLabel::default(),
            path,
            settings: settings.clone(),
            problem: Ok(problem),
        };
        Self { settings, set: None, problems: vec![only], others: Vec::new(), secrets }
    }

    /// Its one selected problem, from which the others stay hidden.
    pub fn one(mut self) -> Result<(Settings, Problem)> {
        self.require_one()?;
        let Member { settings, problem, .. } = self.problems.remove(0);
        let mut problem = problem?;
        if let Some(set) = self.set {
            problem.hidden.extend(self.secrets);
            problem.notes.extend(set.notes);
        }
        Ok((settings, problem))
    }

    /// Fails if a selected problem cannot be used, since no total without it would be true.
    pub fn all(self) -> Result<ProblemSet> {
        let mut problems = Vec::new();
        for Member { label, path, settings, problem } in self.problems {
            let problem = problem?;
            let has_full_marks = problem.scheme.exact_max().is_some_and(|max| !max.is_zero())
                || problem.manual.iter().any(|group| !group.points.is_zero());
            if label.points.is_some() && !has_full_marks && !problem.cases.is_empty() {
                let cause =
                    format!("`{}` has no full marks to scale to its `points`", label.name());
                return Err(Error::new(cause).in_file(path).advise("leave `points` out"));
            }
            problems.push(Member { label, path, settings, problem });
        }
        let Self { settings, set, others, secrets, .. } = self;
        Ok(ProblemSet { settings, set, problems, others, secrets })
    }
}

impl ProblemSet {
    pub fn each(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().map(|member| &member.problem)
    }

    /// What students know the assignment as.
    pub fn title(&self) -> Option<String> {
        match &self.set {
            Some(set) => title(&self.settings, crate::platform::os_str(&set.path).as_ref()),
            None => self.problems[0].problem.title(&self.settings),
        }
    }

    /// The extensions of the languages of any problem.
    pub fn extensions(&self) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for (index, member) in self.problems.iter().enumerate() {
            let languages = &member.settings.languages;
            if index == 0 || *languages != self.problems[0].settings.languages {
                let builder = Builder::new(languages, Default::default());
                all.extend(builder.extensions()?.into_iter().map(String::from));
            }
        }
        Ok(all)
    }

    /// Whether the problems take only some of a person's files.
    pub fn picks_files(&self) -> bool {
        self.set.is_some() || !self.problems[0].problem.submission.files.is_empty()
    }

    /// Fails on `--entry` with several problems, each of whose programs would have to start there.
    pub fn allow_entry(&self, is_given: bool) -> Result<()> {
        if is_given && self.problems.len() > 1 {
            return Err(Error::new("--entry names the file of one problem, and these are several")
                .advise("name each one's files with `submission.files` under [problems.NAME]"));
        }
        Ok(())
    }
}

impl Problem {
    /// What students know it as.
    pub fn title(&self, settings: &Settings) -> Option<String> {
        title(settings, self.config.as_ref().unwrap_or(&self.origin.given))
    }
}

/// The config's `title`, or else the name of the folder of these cases or this config.
fn title(settings: &Settings, path: &Path) -> Option<String> {
    settings.report.title.clone().or_else(|| {
        let mut path = Path::new(".").join(path).canonicalize().ok()?;
        if path.extension().is_some_and(|extension| extension == "toml") {
            path.pop();
        }
        let mut names = path.iter().rev().map(|name| name.to_string_lossy().into_owned());
        names.find(|name| !["cases", "tests"].contains(&&**name))
    })
}
