//! The problem itself, and the questions that the commands ask of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builtin::Builtin;
use super::case::{Case, LayoutIssue, SelfTest, SkippedCase};
use super::case_settings::{CaseSettings, Io};
use super::discover::{Contents, DeclaredLayout, ForeignConfig};
use super::limits::{Limits, TimeLimit};
use super::origin::Origin;
use super::paths::{is_within, outermost};
use super::roles::{Condition, Provider, Roles};
use super::scoring::{Mark, Scheme};
use super::solutions::{Expectation, Solution, Unmet, sorted_by_verdict};
use crate::base::temp::TempFolder;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::program::Source;

/// How many issues one error names.
const MAX_NAMED: usize = 20;

#[derive(Debug, Default, Clone)]
pub struct Problem {
    pub origin: Origin,
    /// The `grader.toml` in use.
    pub config: Option<PathBuf>,
    /// Where its keys stand, the farthest first: a config, and the name of any `[problems.NAME]`.
    pub tables: Vec<(PathBuf, Option<String>)>,
    pub package: Option<Package>,
    /// What was set aside while loading, for the header of a run.
    pub notes: Vec<String>,

    /// Every case, whatever `--only` says.
    pub cases: Vec<Case>,
    /// The indices in `cases` of those that `--only` selects, in order.
    pub selected: Vec<usize>,
    /// Those that the config takes out of `cases`.
    pub skipped: Vec<SkippedCase>,
    /// Those that bear on the selected cases.
    pub issues: Vec<LayoutIssue>,
    /// The `[layout]` that found the cases.
    pub(super) layout: Option<DeclaredLayout>,
    pub(super) foreign_config: Option<ForeignConfig>,
    /// The cases that the groups' `generate` lists ask for.
    pub plan: Vec<super::PlannedCase>,

    pub scheme: Scheme,
    /// One for each `[[group]]`.
    pub subtasks: Vec<Subtask>,
    pub limits: Limits,
    /// For inputs that are none of its cases. Each case has settings of its own.
    pub usual_settings: CaseSettings,
    pub io: Io,

    pub roles: Roles,
    pub manual: Vec<ManualGroup>,
    pub solutions: Vec<Solution>,
    pub checks: Checks,
    pub submission: SubmissionRules,
    pub tests: Option<super::test_suite::TestSuite>,
    /// The submission to run when none is named. Pass it to [`Problem::submission`].
    pub program: Option<PathBuf>,
    pub own: CommandUnderTest,
    /// A package's programs with its constants filled in.
    pub(super) rendered: Option<Arc<TempFolder>>,
    /// Configs, folders of solutions, and folders that links among the cases lead into.
    pub(super) hidden: BTreeSet<PathBuf>,
}

/// A `[[group]]`, as far as inputs are concerned.
#[derive(Debug, Clone)]
pub struct Subtask {
    pub name: String,
    /// Its `where`.
    pub condition: Option<Condition>,
    /// The indices of its cases.
    pub cases: Vec<usize>,
    pub(super) patterns: Vec<String>,
    pub(super) is_visible: bool,
}

/// What only `grader check` has a use for.
#[derive(Debug, Default, Clone)]
pub struct Checks {
    pub self_tests: Vec<SelfTest>,
    /// What it does not examine: each a thing, a colon and the reason.
    pub unchecked: Vec<String>,
    /// Codes of findings to leave out.
    pub allow: Vec<String>,
    /// The file that hands a package's scoring to a program of its own. There is then no score.
    pub custom_grader: Option<PathBuf>,
}

/// What is taken from a student, and what is added to it.
#[derive(Debug, Default, Clone)]
pub struct SubmissionRules {
    /// Names or globs of the files to take, in any letter case. Empty if undeclared.
    pub files: Vec<String>,
    /// The provided files and the commands of every submission. It has no path.
    pub source: Source,
    /// The same, for the cases that are built in another way.
    pub others: Vec<Source>,
    /// The setter's files that a kit for students may hold, if the config lists them.
    pub kit: Option<Vec<crate::program::Provided>>,
}

/// The format that a problem came in, and the ways in which that matters after loading.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Package {
    pub(super) name: &'static str,
    /// The answer of a hidden case may hold only what the checker needs, and be no valid output.
    pub hidden_answers_are_hints: bool,
    /// The best score is the lowest.
    pub lower_is_better: bool,
    /// It is in the format that `export` writes.
    pub is_kattis: bool,
    /// A set's default for the limit does not apply.
    pub(super) states_memory: bool,
    pub(super) states_output: bool,
    /// The year of the standard for its C++ submissions, if the format has one for them all.
    pub(super) cpp_standard: Option<u16>,
}

impl std::fmt::Display for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name)
    }
}

/// The config's settings for the command under test.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct CommandUnderTest {
    /// Never an empty list, and never set together with `program`.
    pub command: Option<Vec<String>>,
    /// Never an empty list, and nor are the next two.
    pub build: Option<Vec<String>>,
    pub setup: Option<Vec<String>>,
    pub teardown: Option<Vec<String>>,
    pub skip_exit_code: Option<i32>,
    pub env: BTreeMap<String, String>,
    /// Where these commands run: the config's folder.
    pub folder: PathBuf,
}

impl Problem {
    /// Whether the program never gets the clean form of this case's input.
    pub fn feeds_only_as_stored(&self, case: &Case) -> bool {
        let form = case.settings.input_form();
        form.map_or(self.own.command.is_some(), |form| form == super::Inputs::Exact)
    }

    /// A submission to this problem, with the files that are provided for it.
    pub fn submission(&self, path: impl Into<PathBuf>) -> Source {
        let cpp_standard = self.package.and_then(|package| package.cpp_standard);
        Source { path: path.into(), cpp_standard, ..self.submission.source.clone() }
    }

    /// The extensions of the files that its cases give to a program, as an assembler is given `.asm`.
    pub fn data_extensions(&self) -> std::collections::BTreeSet<std::ffi::OsString> {
        let folders = self.cases.iter().filter_map(|case| case.settings.files.as_deref());
        let given = folders.flat_map(|folder| super::files_in(folder).unwrap_or_default());
        let files = given.chain(self.cases.iter().map(|case| case.input.clone()));
        files.filter_map(|path| Some(path.extension()?.to_owned())).collect()
    }

    pub fn all_rules(&self) -> impl Iterator<Item = &Source> {
        [&self.submission.source].into_iter().chain(&self.submission.others)
    }

    /// Whether it is only cases: no package, no built-in problem, and none of the setter's programs.
    pub fn is_undescribed(&self) -> bool {
        self.package.is_none() && self.roles.are_vacant()
    }

    /// Makes it the problem that is assumed where there is nothing else at all.
    pub fn assume_builtin(&mut self) {
        Builtin::Snake.fill(&mut self.roles);
    }

    /// Keeps the solutions of which something is expected, and gives them the provided files.
    pub(super) fn adopt_solutions(&mut self) {
        for solution in self.solutions.extract_if(.., |solution| solution.expected.rules.is_empty())
        {
            let Solution { name, expected, .. } = solution;
            self.checks.unchecked.push(match expected.label.as_str() {
                "" => format!("the solution {name}: it is in no verdict's folder"),
                label => format!("the solution {name}: `{label}` names no verdict"),
            });
        }
        let rules = self.submission("");
        self.solutions.iter_mut().for_each(|solution| solution.source.follow(&rules));
    }

    /// The solutions that should pass every case, in the order of their names.
    pub fn accepted(&self) -> impl Iterator<Item = &Source> {
        self.solutions.iter().filter(|it| it.expected.is_accepted()).map(|it| &it.source)
    }

    /// Where nothing else gives answers, takes them from the first accepted solution that fits.
    pub fn adopt_accepted_as_reference(&mut self, fits: impl Fn(&Source) -> bool) {
        if self.roles.answers.solver.is_none() && self.roles.task.has_output() {
            let source = self.accepted().find(|source| fits(source)).cloned();
            self.roles.answers.solver = source.map(Provider::Program);
        }
    }

    /// The solutions at `path`: those of its own that lie there, or a folder's that are sorted by
    /// verdict. `None` if it holds programs of which nothing is said.
    pub fn solutions_in(&self, path: &Path) -> Result<Option<Vec<Solution>>> {
        let is_there = |it: &&Solution| is_within(&self.shown(&it.source.path), path);
        let own = Vec::from_iter(self.solutions.iter().filter(is_there).cloned());
        let mut found = sorted_by_verdict(path)?;
        let is_sorted =
            |it: &Solution| it.expected.label.is_empty() || !it.expected.rules.is_empty();
        let has_label = found.iter().any(|it| !it.expected.label.is_empty());
        if own.is_empty() && !(has_label && found.iter().all(is_sorted)) {
            return Ok(None);
        }

        found.retain(|it| {
            !own.iter().any(|own| is_within(&it.source.path, &self.shown(&own.source.path)))
        });
        found.iter_mut().for_each(|solution| solution.source.follow(&self.submission("")));
        Ok(Some([own, found].concat()))
    }

    /// A path as the user knows it: inside the zip or the package, rather than in a copy.
    pub fn shown(&self, path: &Path) -> PathBuf {
        let in_copy = self.rendered.as_ref().and_then(|copy| path.strip_prefix(copy.path()).ok());
        let original = in_copy.map(|inside| self.origin.folder.join(inside));
        self.origin.shown(original.as_deref().unwrap_or(path))
    }

    /// Fails if there is nothing at all to run or to check.
    pub fn require_cases(&self) -> Result<()> {
        if !self.cases.is_empty() || !self.issues.iter().all(LayoutIssue::is_empty_group) {
            return Ok(());
        }
        let pairs = "name a folder of pairs such as 1.in and 1.out with --cases";
        let error = |cause: &str, advice: &str| {
            Error::new(cause).in_file(&self.origin.given).advise(advice)
        };
        Err(if !self.origin.folder.exists() {
            error("no such folder or zip", pairs)
        } else if self.package.is_some() {
            error(
                "no cases found",
                "a package's cases may need generating first, with its own tools",
            )
        } else if !self.skipped.is_empty() {
            error("every case is skipped", "take a `skip` out of grader.toml")
        } else {
            let contents = Contents::of(&self.origin.folder);
            let advice = match contents.table_that_fits(0) {
                Some(table) => table,
                _ if self.layout.is_some() => "[layout] holds paths below the cases folder".into(),
                _ => format!("{pairs}, or describe these under [layout] in grader.toml"),
            };
            let by = if self.layout.is_some() { " by [layout]" } else { "" };
            error(&format!("no cases found{by}; it holds {}", contents.summary()), &advice)
        })
    }

    /// What to do about the first of some issues. Halves of cases may be whole in another layout.
    fn advice_on(&self, issue: &LayoutIssue) -> String {
        let is_half = issue.is_half_a_case();
        let paired = self.cases.iter().filter(|case| case.answer.is_some()).count();
        let may_fit = is_half && self.package.is_none() && self.layout.is_none();
        match may_fit.then(|| Contents::of(&self.origin.folder).table_that_fits(paired)).flatten() {
            Some(table) => format!("{}; or {table}", issue.advice()),
            None => issue.advice().into(),
        }
    }

    /// Fails, naming what is irregular, unless a run can be trusted. A lone input counts only if
    /// `answers_needed`.
    pub fn require_regular(&self, answers_needed: bool) -> Result<()> {
        self.require_cases()?;
        if let Some(path) = &self.checks.custom_grader {
            return Err(Error::new("custom graders are not run, so there would be no score")
                .in_file(self.shown(path))
                .advise("score it by [[group]] in a grader.toml; `grader check` checks all else"));
        }
        let is_timed =
            |solution: &Solution| !solution.expected.timed_cases(self.cases.len()).is_empty();
        if matches!(self.limits.time, TimeLimit::Derived(_)) && !self.solutions.iter().any(is_timed)
        {
            let cause =
                "the package has no time limit, and no accepted solution to derive one from";
            return Err(Error::new(cause)
                .in_file(&self.origin.given)
                .advise("give one with --time-limit"));
        }
        let counts = |issue: &&LayoutIssue| answers_needed || !issue.is_lone_input();
        let faults: Vec<&LayoutIssue> = self.issues.iter().filter(counts).collect();
        let error = |issue: &LayoutIssue| issue.error().in_file(self.shown(&issue.path));
        match faults[..] {
            [] => Ok(()),
            [only] => Err(error(only).advise(self.advice_on(only))),
            [first, ..] => {
                let mut cause = format!("{} in the cases:", count(faults.len(), "fault"));
                for fault in faults.iter().take(MAX_NAMED) {
                    let _ = write!(cause, "\n  {}", error(fault));
                }
                if faults.len() > MAX_NAMED {
                    let more = faults.len() - MAX_NAMED;
                    let _ = write!(cause, "\n  and {more} more, which `grader check` lists");
                }
                Err(Error::new(cause).in_file(&self.origin.given).advise(self.advice_on(first)))
            }
        }
    }

    /// Whether one mark for each case meets an expectation and, if not, why.
    /// `message` gives the checker's message on a case. Nothing is held
    /// against a solution that a case marked `NotRun` could explain.
    pub fn meets(
        &self,
        expected: &Expectation,
        marks: &[Mark],
        message: &dyn Fn(usize) -> String,
    ) -> Result<(), Unmet> {
        expected.check(&self.cases, &self.scheme, marks, message)
    }

    /// Its configs, its format, and the files and folders of all its programs.
    pub fn sources(&self) -> Vec<PathBuf> {
        let Roles { task, inputs, answers, checkers, .. } = &self.roles;
        let deciders = checkers.iter().chain(task.interactor()).map(|role| &role.source);
        let generator = inputs.generator.as_ref().and_then(Provider::program);
        let programs = deciders
            .chain(answers.reference())
            .chain(generator.map(|call| &call.source))
            .chain(inputs.validators().iter().map(|validator| &validator.source))
            .chain(self.solutions.iter().map(|solution| &solution.source));
        let mut paths: Vec<_> = programs.map(|source| self.shown(&source.path)).collect();
        let provided = self.all_rules().flat_map(Source::all_provided);
        paths.extend(provided.map(|file| self.shown(file.path())));
        paths.extend(inputs.format.iter().map(|format| format.path.clone()));
        paths.extend(self.tables.iter().map(|(config, _)| config.clone()));
        paths.extend(self.config.iter().chain(&self.program).cloned());
        let CommandUnderTest { command, build, setup, teardown, .. } = &self.own;
        let words = [command, build, setup, teardown].into_iter().flatten().flatten();
        paths.extend(words.map(|word| self.own.folder.join(word)).filter(|path| path.is_file()));
        paths
    }

    /// The canonical files and folders that a submission must not see. None is inside another.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let reference = self.roles.answers.reference().map(|source| &source.path);
        let paths = [&self.origin.given, &self.origin.folder]
            .into_iter()
            .chain(reference)
            .chain(&self.hidden);
        let paths =
            paths.chain(self.all_rules().flat_map(|rules| &rules.hidden).map(|file| file.path()));
        let zip = self.origin.unpacked.iter().flat_map(|unpacked| unpacked.paths());
        outermost(paths.map(PathBuf::as_path).chain(zip))
    }
}

/// A group whose points a person gives. They come on top of the scheme's.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ManualGroup {
    pub name: String,
    pub points: super::scoring::Points,
}
