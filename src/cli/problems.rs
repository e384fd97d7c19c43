//! The problems that `run` and `grade` work on: a set, or one problem as a set of one.

use std::path::PathBuf;
use std::sync::Arc;

use super::flags::Flags;
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::grade::Claims;
use crate::judge::schedule::Event;
use crate::judge::{Executor, Judge};
use crate::problem::{Loaded, Problem, ProblemSet, Problems, Settings};
use crate::program::Builder;
use crate::report::terminal::Console;
use crate::results::{Results, Score, SetFacts};

pub struct Chosen {
    pub settings: Settings,
    /// `None` for one problem.
    pub set: Option<SetFacts>,
    /// The selected ones. Never empty.
    pub problems: Vec<ChosenProblem>,
    /// The name and `submission.files` of each that is not selected.
    pub others: Vec<(String, Vec<String>)>,
    /// What no submission may see, of all of them.
    pub secrets: Vec<PathBuf>,
}

pub struct ChosenProblem {
    pub label: Label,
    pub settings: Settings,
    pub problem: Problem,
}

/// What a problem is within its set. Blank for one problem.
#[derive(Default, Clone)]
pub struct Label {
    pub name: Option<String>,
    points: Option<Score>,
}

impl Chosen {
    /// Fails if a selected problem cannot be used, since no total without it would be true.
    pub fn new(Loaded { settings, problems }: Loaded) -> Result<Self> {
        let set = match problems {
            Problems::Set(set) => set,
            Problems::One(problem) => {
                let secrets = problem.secrets();
                let only = ChosenProblem {
                    label: Label::default(),
                    settings: settings.clone(),
                    problem: *problem,
                };
                return Ok(Self {
                    settings,
                    set: None,
                    problems: vec![only],
                    others: Vec::new(),
                    secrets,
                });
            }
        };
        let (facts, mut problems) = (set_facts(&set), Vec::new());
        for member in set.members {
            let problem = member.problem?;
            let has_full_marks = problem.scheme.exact_max().is_some_and(|max| !max.is_zero());
            if member.points.is_some() && !has_full_marks && !problem.cases.is_empty() {
                let cause = format!("`{}` has no full marks to scale to its `points`", member.name);
                return Err(Error::new(cause).in_file(&member.path).advise("leave `points` out"));
            }
            let label = Label { name: Some(member.name), points: member.points.map(Score::from) };
            problems.push(ChosenProblem { label, settings: member.settings, problem });
        }
        let others = set.unselected.into_iter().map(|other| (other.name, other.submission_files));
        Ok(Self {
            settings,
            set: Some(facts),
            problems,
            others: others.collect(),
            secrets: set.secrets,
        })
    }

    /// What students know the assignment as: its `title`, or else the name of its folder.
    pub fn title(&self) -> Option<String> {
        let from_folder = || {
            let first = &self.problems[0].problem;
            let path = match &self.set {
                Some(set) => PathBuf::from(&*String::from_utf8_lossy(&set.path)),
                None => first.config.as_ref().unwrap_or(&first.origin.given).clone(),
            };
            let mut path = std::path::Path::new(".").join(path).canonicalize().ok()?;
            if path.extension().is_some_and(|extension| extension == "toml") {
                path.pop();
            }
            let mut names = path.iter().rev().map(|name| name.to_string_lossy().into_owned());
            names.find(|name| !["cases", "tests"].contains(&&**name))
        };
        self.settings.report.title.clone().or_else(from_folder)
    }

    /// No problem is left out.
    pub fn is_whole(&self) -> bool {
        self.others.is_empty()
    }

    /// Those of a set's selected problems.
    pub fn names(&self) -> Vec<&str> {
        self.problems.iter().filter_map(|chosen| chosen.label.name.as_deref()).collect()
    }

    /// The extensions of the languages of any problem.
    pub fn extensions(&self) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for (index, chosen) in self.problems.iter().enumerate() {
            let languages = &chosen.settings.languages;
            if index == 0 || *languages != self.problems[0].settings.languages {
                let builder = Builder::new(languages, Default::default());
                all.extend(builder.extensions()?.into_iter().map(String::from));
            }
        }
        Ok(all)
    }

    /// Which files each problem takes.
    pub fn claims(&self) -> Result<Claims> {
        let selected = self.problems.iter();
        let selected =
            selected.map(|one| (one.label.name.clone(), one.problem.submission.files.clone()));
        let others = self.others.iter().map(|(name, files)| (Some(name.clone()), files.clone()));
        let rules = self.problems.iter().map(|one| one.problem.submission.source.clone()).collect();
        Claims::new(&Vec::from_iter(selected.chain(others)), rules, &self.extensions()?)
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

impl ChosenProblem {
    /// Builds its checker and, with a progress bar, derives any time limit that it lacks.
    pub fn into_judge(
        self,
        executor: &Arc<Executor>,
        console: &mut Console,
    ) -> Result<(Label, Judge)> {
        let mut judge = Judge::new(executor, &self.settings, self.problem)?;
        judge.derive_time_limit(&mut |event| {
            if let Event::Progress { done, total } = event {
                console.progress(done, total, "runs to derive the time limit");
            }
        })?;
        console.end_progress();
        Ok((self.label, judge))
    }
}

impl Label {
    pub fn put_on(&self, results: Results) -> Results {
        Results { name: self.name.clone(), points: self.points.clone(), ..results }
    }

    /// As [`Flags::to_repeat`], but with no `--problem` of a set. [`Self::selection`] has that.
    pub fn to_repeat(&self, flags: &Flags, command: &[ByteString]) -> Vec<ByteString> {
        let mut words = flags.to_repeat(command);
        while let Some(at) =
            words.iter().position(|word| **word == *b"--problem").filter(|_| self.name.is_some())
        {
            words.drain(at..at + 2);
        }
        words
    }

    /// The words that select it from its set.
    pub fn selection(&self) -> Vec<ByteString> {
        self.name.iter().flat_map(|name| ["--problem".into(), name.as_str().into()]).collect()
    }
}

pub fn set_facts(set: &ProblemSet) -> SetFacts {
    let (path, config) = (set.given.as_path().into(), set.config.as_deref().map(Into::into));
    SetFacts { path, config, notes: set.notes.clone() }
}

/// The results of a set, or else those of the one problem.
pub fn combine(set: Option<SetFacts>, mut problems: Vec<Results>) -> Results {
    match set {
        Some(set) => Results::of_set(set, problems),
        None => problems.remove(0),
    }
}
