//! One case over several runs: against an earlier run, or repeated in this one.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::results::{CaseResult, Finding, Results, Severity, Verdict, milliseconds};
use super::{Entrant, Judge, Worker};
use crate::error::{Error, Result};
use crate::problem::Problem;
use crate::process::stop;
use crate::text::Raw;
use crate::units::show_time;

/// A case is slower only if this many more runs, made alone, are all too slow as well.
const CONFIRMING_RUNS: usize = 3;

/// The code of the finding for a case that only the baseline has.
pub const VANISHED: &str = "vanished-case";

/// How a case differs from the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    NewlyFailing,
    /// It passes, but takes more CPU time than is allowed.
    Slower,
    StillFailing,
    NewlyPassing,
    /// The baseline does not have it.
    New,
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

/// An earlier run's verdict and CPU time for each case, by name.
pub struct Baseline(HashMap<Raw, (Verdict, Duration)>);

impl CaseResult {
    /// Whether this case fails a run. Under a baseline, one that already failed does not.
    pub fn regressed(&self) -> bool {
        match self.change {
            Some(Change::StillFailing) => false,
            Some(Change::Slower) => true,
            _ => self.verdict.is_failure(),
        }
    }
}

impl Baseline {
    pub fn of(results: Results) -> Result<Self> {
        let whole_run = "use the --json file of one whole `grader run`";
        match <[_; 1]>::try_from(results.submissions) {
            Ok([submission]) if !submission.cases.is_empty() => Ok(Self(
                submission
                    .cases
                    .into_iter()
                    .map(|case| (case.name, (case.verdict, case.cpu)))
                    .collect(),
            )),
            _ => Err(Error::new("a baseline must hold one program's results on some cases")
                .advise(whole_run)),
        }
    }

    /// A case that the baseline did not get to judge counts as new.
    pub fn classify(&self, case: &mut CaseResult) {
        let before = self.0.get(&case.name).filter(|(verdict, _)| !verdict.is_undecided());
        case.change =
            match (before.map(|(verdict, _)| verdict.is_failure()), case.verdict.is_failure()) {
                _ if case.verdict.is_undecided() => None,
                (None, _) => Some(Change::New),
                (Some(false), false) => None,
                (Some(false), true) => Some(Change::NewlyFailing),
                (Some(true), true) => Some(Change::StillFailing),
                (Some(true), false) => Some(Change::NewlyPassing),
            };
    }

    /// The cases that the problem no longer has. Those that a run merely leaves out are not.
    pub fn vanished(&self, problem: &Problem) -> Vec<Finding> {
        let present: HashSet<_> = problem.cases.iter().map(|case| &case.name).collect();
        let mut gone: Vec<_> = self.0.keys().filter(|name| !present.contains(name)).collect();
        gone.sort_by_cached_key(|name| crate::problem::natural_key(name));
        let finding = |name: &Raw| Finding {
            code: VANISHED.into(),
            severity: Severity::Error,
            path: name.clone(),
            line: None,
            message: "this case is in the baseline, and is gone".into(),
            help: Some("restore it, or save a new baseline".into()),
            detail: None,
        };
        gone.into_iter().map(finding).collect()
    }
}

impl Judge {
    /// Judges a case several times. The result is the first run that did not pass, or else the
    /// one with the median CPU time.
    pub fn repeat_case(
        &self,
        worker: &mut Worker,
        entrant: &Entrant,
        index: usize,
        runs: NonZeroUsize,
    ) -> CaseResult {
        let (mut results, mut verdicts, mut failure) = (Vec::new(), HashSet::new(), None);
        for _ in 0..runs.get() {
            if stop::requested().is_some() {
                return self.skipped(index);
            }
            let mut result = self.judge_case(worker, entrant, index);
            if result.verdict.is_undecided() {
                return result;
            }
            verdicts.insert(result.verdict);
            if result.verdict.is_failure() {
                failure.get_or_insert_with(|| result.clone());
                result.detail = None;
            }
            results.push(result);
        }
        results.sort_by_key(|result| result.cpu);
        let (middle, last) = (results.len() / 2, results.len() - 1);
        let spread = Spread {
            runs: results.len(),
            passed: results.iter().filter(|result| result.verdict == Verdict::Accepted).count(),
            flaky: verdicts.len() > 1,
            min: results[0].cpu,
            median: (results[middle].cpu + results[last / 2].cpu) / 2,
            max: results[last].cpu,
        };
        CaseResult {
            spread: Some(Box::new(spread)),
            ..failure.unwrap_or_else(|| results.swap_remove(middle))
        }
    }

    /// Marks a passing case that is too slow, after running it again with nothing beside it.
    pub fn confirm_slowdown(
        &self,
        entrant: &Entrant,
        case: &mut CaseResult,
        baseline: &Baseline,
        allowed: Slowdown,
    ) {
        let Some(&(Verdict::Accepted, before)) = baseline.0.get(&case.name) else { return };
        let most = Duration::try_from_secs_f64(before.as_secs_f64() * allowed.factor)
            .unwrap_or(Duration::MAX);
        let too_slow = |case: &CaseResult| {
            case.verdict == Verdict::Accepted
                && case.cpu > most.max(before.saturating_add(allowed.floor))
        };
        for _ in 0..CONFIRMING_RUNS {
            if !too_slow(case) {
                return;
            }
            let again = self.pool.alone(|worker| self.judge_case(worker, entrant, case.index));
            if again.verdict == Verdict::Accepted && again.cpu < case.cpu {
                (case.cpu, case.wall, case.memory, case.rerun) =
                    (again.cpu, again.wall, again.memory, true);
            }
        }
        if too_slow(case) {
            case.change = Some(Change::Slower);
            case.detail_mut().reason = format!(
                "took {} at best, against {} in the baseline",
                show_time(case.cpu),
                show_time(before)
            );
        }
    }
}
