//! One case over several runs: against an earlier run, or repeated in this one.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::serde_as::milliseconds;
use super::{CaseResult, Code, Finding, Reason, Results, Submission, Verdict};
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

/// An earlier run's cases, by name.
pub struct Baseline(HashMap<ByteString, Earlier>);

struct Earlier {
    verdict: Verdict,
    cpu: Duration,
    /// Only if that was the fault.
    exit_code: Option<i32>,
}

impl Earlier {
    fn of(case: &CaseResult) -> Self {
        let exit_code = case.detail().exit_code().copied();
        Self { verdict: case.verdict, cpu: case.cpu, exit_code }
    }

    /// Of two failures. A panic, or a crash below a shell, shows only as another exit code.
    fn is_better_than(&self, now: &CaseResult) -> bool {
        let ends_otherwise = self.exit_code.is_some() && self.exit_code != Self::of(now).exit_code;
        !now.verdict.is_answer() && (now.verdict != self.verdict || ends_otherwise)
    }
}

impl CaseResult {
    /// Whether this case fails a run. Under a baseline, one that already failed does not.
    pub fn regressed(&self) -> bool {
        match self.change {
            Some(Change::StillFailing | Change::ExpectedFailure) => false,
            Some(Change::Slower | Change::UnexpectedPass) => true,
            _ => self.verdict.is_failure(),
        }
    }

    /// Turns what passes and what fails the run around, unless the baseline shows a worse failure.
    pub fn expect_failure(&mut self, why: &str) {
        if self.verdict.is_undecided() || self.change == Some(Change::Worse) {
            return;
        }
        let (change, reason) = if self.verdict.is_failure() {
            (Change::ExpectedFailure, Reason::Expected(Box::new(self.reason().clone()), why.into()))
        } else {
            (Change::UnexpectedPass, Reason::UnexpectedPass(why.into()))
        };
        (self.change, self.detail_mut().reason) = (Some(change), reason);
    }
}

impl Baseline {
    /// `problem` is the name of the one that is run, if that is of a set.
    pub fn of(results: &Results, problem: Option<&str>) -> Result<Self> {
        let whole_run = "use the --json file of one whole `grader run` of the same problems";
        let usable = |submission: &Submission| problem.is_some() || !submission.cases.is_empty();
        let is_of_one = results.totals().len() == 1 && usable(results.total(0).student);
        if !is_of_one || problem.is_some() != results.set.is_some() {
            let error = Error::new("a baseline must hold one program's results on some cases");
            return Err(error.advise(whole_run));
        }
        let earlier = results.problems.iter().filter(|each| each.name.as_deref() == problem);
        let cases = earlier.flat_map(|each| &each.submissions).flat_map(|only| &only.cases);
        Ok(Self(cases.map(|case| (case.name.clone(), Earlier::of(case))).collect()))
    }

    /// Fails unless the earlier run's times can be compared with those of a cold one.
    pub fn require_cold(earlier: &Results) -> Result<()> {
        if earlier.cases().any(|case| case.warm) {
            let cause = "--max-slowdown cannot use this baseline: some of its cases started warm, \
                         so their times leave out the runtime's start";
            return Err(Error::new(cause).advise("save the baseline again, with --cold"));
        }
        Ok(())
    }

    /// The problems of an earlier run that are not among the `present` ones.
    pub fn vanished_problems(earlier: Option<&Results>, present: &[&str]) -> Vec<Finding> {
        let names =
            earlier.into_iter().flat_map(|set| &set.problems).filter_map(|one| one.name.as_deref());
        let gone = names.filter(|name| !present.contains(name));
        gone.map(|name| vanished("problem", &name.into())).collect()
    }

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
