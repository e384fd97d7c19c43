//! What fails a run, and one case over several runs: against an earlier run, or repeated in this one.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::serde_as::milliseconds;
use super::{
    CaseResult, Code, Finding, Hint, ProblemResults, Reason, Results, Submission, Verdict,
};
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::problem::Problem;

/// How a case differs from the baseline, or stands to its `xfail`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    NewlyFailing,
    /// It failed before too, and now crashes or passes a limit as it did not then.
    Worse,
    /// It passes, but takes more CPU time than is allowed.
    Slower,
    StillFailing,
    NewlyPassing,
    /// The baseline does not have it.
    New,
    ExpectedFailure,
    UnexpectedPass,
}

/// The CPU times and verdicts of a repeated case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub runs: usize,
    pub passed: usize,
    /// The runs did not all get one verdict.
    pub flaky: bool,
    #[serde(rename = "min_ms", with = "milliseconds")]
    pub min: Duration,
    #[serde(rename = "median_ms", with = "milliseconds")]
    pub median: Duration,
    #[serde(rename = "max_ms", with = "milliseconds")]
    pub max: Duration,
}

/// How much more CPU time than in the baseline a case may take.
#[derive(Debug, Clone, Copy)]
pub struct Slowdown {
    pub factor: f64,
    /// A smaller increase is noise, whatever its ratio.
    pub floor: Duration,
}

impl Slowdown {
    /// The most CPU time that a case may take, if it took `before` in the baseline.
    pub fn limit(self, before: Duration) -> Duration {
        let scaled = Duration::try_from_secs_f64(before.as_secs_f64() * self.factor);
        scaled.unwrap_or(Duration::MAX).max(before.saturating_add(self.floor))
    }
}

/// An earlier run, of one problem or of a set.
#[derive(Default)]
pub struct EarlierRun {
    /// Each by its name, if it is of a set.
    pub problems: Vec<(Option<String>, Baseline)>,
    /// Why its times cannot be compared with those of a cold run.
    pub why_untimed: Option<&'static str>,
}

/// An earlier run's cases of one problem, by name.
#[derive(Default, Clone)]
pub struct Baseline(pub HashMap<ByteString, KnownResult>);

/// How a case is known to end, by a baseline or by its `xfail`.
#[derive(Default, Clone, Copy)]
pub struct KnownResult {
    pub verdict: Verdict,
    /// Only if that was the fault.
    pub exit_code: Option<i32>,
    pub cpu: Duration,
}

impl KnownResult {
    pub fn of(case: &CaseResult) -> Self {
        let exit_code = case.detail().exit_code().copied();
        Self { verdict: case.verdict, cpu: case.cpu, exit_code }
    }

    /// The one rule for "fails worse". A panic, or a crash below a shell, shows only as another
    /// exit code.
    fn is_better_than(&self, now: &CaseResult) -> bool {
        let ends_otherwise = self.exit_code.is_some() && self.exit_code != Self::of(now).exit_code;
        !now.verdict.is_answer() && (now.verdict != self.verdict || ends_otherwise)
    }
}

/// How a run ends, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunStatus {
    Passed,
    Failed,
    /// The set-up is at fault.
    Trouble,
}

impl Submission {
    /// What it makes of a run. Any of the run's `findings` fails that.
    pub fn run_status(&self, findings: &[Finding]) -> RunStatus {
        let mut verdicts = self.cases.iter().map(|case| case.verdict).chain([self.verdict()]);
        // A package's grader may accept a submission that fails some cases.
        let is_forgiven = self.verdict() == Verdict::Accepted;
        let fails = |case: &CaseResult| case.regressed() && (!is_forgiven || case.change.is_some());
        if self.grade.withheld
            || self.verdict() == Verdict::Skipped && self.message().is_some()
            || verdicts.any(|verdict| matches!(verdict, Verdict::JudgeError | Verdict::Unchecked))
        {
            RunStatus::Trouble
        } else if self.is_missing()
            || self.verdict() == Verdict::CompileError
            || self.cases.iter().any(fails)
            || !findings.is_empty()
        {
            RunStatus::Failed
        } else {
            RunStatus::Passed
        }
    }
}

impl Results {
    pub fn run_status(&self) -> RunStatus {
        if !self.is_complete() {
            return RunStatus::Trouble;
        }
        let of_all = self.submissions().map(|submission| submission.run_status(&[]));
        let of_findings = self.all_findings().map(|_| RunStatus::Failed);
        of_all.chain(of_findings).max().unwrap_or(RunStatus::Passed)
    }
}

impl CaseResult {
    /// Whether it fails as a baseline or its `xfail` says.
    pub fn is_known_failure(&self) -> bool {
        matches!(self.change, Some(Change::StillFailing | Change::ExpectedFailure))
    }

    /// Whether this case fails a run.
    pub fn regressed(&self) -> bool {
        matches!(self.change, Some(Change::Slower | Change::UnexpectedPass))
            || self.verdict.is_failure() && !self.is_known_failure()
    }

    /// Turns what passes and what fails the run around, unless it fails worse than it is known to:
    /// by a baseline that has it failing, or else with `verdict` or a wrong answer.
    pub fn expect_failure(&mut self, why: &str, verdict: Option<Verdict>) {
        if self.verdict.is_undecided() || self.change == Some(Change::Worse) {
            return;
        }
        let verdict = verdict.unwrap_or(Verdict::WrongAnswer);
        let known = KnownResult { verdict, ..KnownResult::default() };
        let (change, reason) = if self.verdict == Verdict::Accepted {
            (Change::UnexpectedPass, Reason::UnexpectedPass(why.into()))
        } else if known.is_better_than(self) && self.change != Some(Change::StillFailing) {
            let hint = Hint::WorseThanXfail(self.verdict);
            self.detail_mut().hint(hint);
            (Change::Worse, self.reason().clone())
        } else {
            (Change::ExpectedFailure, Reason::Expected(Box::new(self.reason().clone()), why.into()))
        };
        self.change = Some(change);
        self.detail_mut().reason = reason;
    }
}

impl EarlierRun {
    pub fn of(results: &Results) -> Result<Self> {
        let has_cases = results.set.is_some() || results.cases().next().is_some();
        if results.totals().len() != 1 || !has_cases {
            return Err(not_of_this_run());
        }
        let baseline = |problem: &ProblemResults| {
            let cases = problem.submissions.iter().flat_map(|only| &only.cases);
            let known = cases.map(|case| (case.name.clone(), KnownResult::of(case)));
            (problem.name.clone(), Baseline(known.collect()))
        };
        let is_warm = results.cases().any(|case| case.warm);
        Ok(Self {
            problems: results.problems.iter().map(baseline).collect(),
            why_untimed: is_warm.then_some(
                "some of its cases started warm, so their times leave out the runtime's start",
            ),
        })
    }

    /// `problem` is the name of the one that is run, if that is of a set.
    pub fn baseline(&self, problem: Option<&str>) -> Result<Baseline> {
        if self.problems.iter().any(|(name, _)| name.is_some() != problem.is_some()) {
            return Err(not_of_this_run());
        }
        let found = self.problems.iter().find(|(name, _)| name.as_deref() == problem);
        Ok(found.map(|(_, baseline)| baseline.clone()).unwrap_or_default())
    }

    /// Its problems that are not among the `present` ones.
    pub fn vanished_problems(&self, present: &[&str]) -> Vec<Finding> {
        let names = self.problems.iter().filter_map(|(name, _)| name.as_deref());
        let gone = names.filter(|name| !present.contains(name));
        gone.map(|name| vanished("problem", &name.into())).collect()
    }
}

fn not_of_this_run() -> Error {
    Error::new("a baseline must hold one program's results on some cases")
        .advise("take it from one whole `grader run` of the same problems")
}

impl Baseline {
    /// The CPU time that a case took in the baseline, if it passed there.
    pub fn passing_time(&self, case: &CaseResult) -> Option<Duration> {
        let earlier = self.0.get(&case.name)?;
        (earlier.verdict == Verdict::Accepted).then_some(earlier.cpu)
    }

    /// A case that the baseline did not get to judge counts as new.
    pub fn classify(&self, case: &mut CaseResult) {
        let before = self.0.get(&case.name).filter(|earlier| !earlier.verdict.is_undecided());
        let is_worse = before.is_some_and(|earlier| earlier.is_better_than(case));
        case.change =
            match (before.map(|earlier| earlier.verdict.is_failure()), case.verdict.is_failure()) {
                _ if case.verdict.is_undecided() => None,
                (None, _) => Some(Change::New),
                (Some(false), false) => None,
                (Some(false), true) => Some(Change::NewlyFailing),
                (Some(true), true) if is_worse => Some(Change::Worse),
                (Some(true), true) => Some(Change::StillFailing),
                (Some(true), false) => Some(Change::NewlyPassing),
            };
    }

    /// The cases that the problem no longer has. Those that a run merely leaves out are not.
    pub fn vanished(&self, problem: &Problem) -> Vec<Finding> {
        let mut present: HashSet<_> = problem.cases.iter().map(|case| &case.name).collect();
        present.extend(problem.skipped.iter().map(|case| &case.name));
        let mut gone: Vec<_> = self.0.keys().filter(|name| !present.contains(name)).collect();
        gone.sort_by_cached_key(|name| crate::problem::natural_key(name));
        gone.into_iter().map(|name| vanished("case", name)).collect()
    }
}

fn vanished(what: &str, name: &ByteString) -> Finding {
    Finding::new(
        Code::VanishedCase,
        name.clone(),
        format!("this {what} is in the baseline, and is gone"),
    )
}
