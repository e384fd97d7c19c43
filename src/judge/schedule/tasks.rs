//! Which of a row's cases share a run, and what is done with it: it is judged, repeated, or its
//! output is taken as the answer.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use super::fingerprint::{CaseFingerprints, Freshness};
use super::row::{CaseSource, Row, Task};
use super::update;
use crate::error::{Error, Result};
use crate::judge::{Judge, Runnable, Trial, Worker};
use crate::problem::{CaseSettings, ExitCodes};
use crate::results::{Baseline, CaseResult, Change, Reason, Slowdown, Spread, Verdict};

/// A case is slower only if this many more runs, made alone, are all too slow as well.
const CONFIRMING_RUNS: usize = 3;
/// How often a case is run while its files keep being written.
const RUNS_WHILE_TOUCHED: usize = 2;

/// Groups these positions of the row by the run that will report them. Cases that are links to the
/// same files share one.
pub(super) fn runs(
    row: &Row,
    positions: impl Iterator<Item = usize>,
    fingerprints: Option<&CaseFingerprints>,
) -> Vec<Vec<usize>> {
    let (mut runs, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for position in positions {
        let original = fingerprints.map(|hashed| hashed.original(row.cases[position]));
        match original.map(|original| *known.entry(original).or_insert(runs.len())) {
            Some(run) if run < runs.len() => runs[run].push(position),
            _ => runs.push(vec![position]),
        }
    }
    runs
}

/// Makes one run, and gives a result for each of its positions. With `fingerprints`, they are those
/// of the files that were hashed, or else judge errors.
pub(super) fn perform(
    row: &Row,
    worker: &mut Worker,
    runnable: &Runnable,
    positions: &[usize],
    fingerprints: Option<&CaseFingerprints>,
) -> Vec<CaseResult> {
    let (judge, index) = (row.judge, row.cases[positions[0]]);
    if let CaseSource::Trials(trials) = row.case_source {
        return vec![CaseResult {
            index,
            ..judge.attempt(worker, runnable, &trials[index]).result
        }];
    }
    if row.validates
        && let Err(error) = require_valid(judge, worker, index)
    {
        return vec![judge.named(index, judge.judge_error(error))];
    }
    let xfail = judge.problem.cases[index].settings.xfail.as_ref().filter(|_| row.expects_failures);
    let mut once = || match row.task {
        Task::Repeat(times) => {
            repeat(row, times, || judge_case(row, worker, runnable, index, None))
        }
        // What a case that is known to fail prints is no answer.
        Task::Update { dry_run } if xfail.is_none() => {
            judge_case(row, worker, runnable, index, Some(dry_run))
        }
        _ => judge_case(row, worker, runnable, index, None),
    };
    let result = match fingerprints {
        Some(hashed) => while_unchanged(judge, index, hashed, once),
        None => once(),
    };
    let mut result = result.unwrap_or_else(|error| judge.named(index, judge.judge_error(error)));
    row.baseline.inspect(|baseline| baseline.classify(&mut result));
    xfail.inspect(|why| result.expect_failure(why));
    let for_link = |&position: &usize| judge.named(row.cases[position], result.clone());
    let of_links = Vec::from_iter(positions[1..].iter().map(for_link));
    [result].into_iter().chain(of_links).collect()
}

/// `update` says whether updating the case is a dry run, if it is to be updated.
fn judge_case(
    row: &Row,
    worker: &mut Worker,
    runnable: &Runnable,
    index: usize,
    update: Option<bool>,
) -> Result<CaseResult> {
    let (judge, case) = (row.judge, &row.judge.problem.cases[index]);
    let mut trial =
        Trial { keep_output: update.is_some() || row.save_to.is_some(), ..judge.trial(index) };
    // A run whose exit code is to be written may end with any.
    let lenient;
    if update.is_some()
        && (case.settings.status_file.is_some() || case.settings.missing_status.is_some())
    {
        lenient = CaseSettings { exit_code: ExitCodes::ANY, ..trial.settings.clone() };
        trial.settings = &lenient;
    }
    let attempt = judge.attempt_case(worker, runnable, index, trial);
    if let (Some(folder), Some(produced)) = (&row.save_to, &attempt.produced) {
        update::save(folder, case, produced)?;
    }
    match update {
        Some(dry_run) => update::update(judge, attempt, dry_run),
        None => Ok(attempt.result),
    }
}

fn require_valid(judge: &Judge, worker: &mut Worker, index: usize) -> Result<()> {
    let case = &judge.problem.cases[index];
    if case.has_input
        && let Some(invalid) = judge.validate(worker, &judge.trial(index).input, &case.settings)?
    {
        let error = Error { line: invalid.line, ..Error::new(&invalid).in_file(&case.input) };
        return Err(error.advise("The input is not valid. Fix or remove the case."));
    }
    Ok(())
}

fn while_unchanged(
    judge: &Judge,
    index: usize,
    fingerprints: &CaseFingerprints,
    mut run: impl FnMut() -> Result<CaseResult>,
) -> Result<CaseResult> {
    let case = &judge.problem.cases[index];
    for _ in 0..RUNS_WHILE_TOUCHED {
        match fingerprints.watch(case, index, &mut run) {
            (result, Freshness::Untouched) => return result,
            (_, Freshness::Touched) => {}
            (_, Freshness::Changed) => break,
        }
    }
    let error = Error::new("the case was changed while it was being judged").in_file(&case.input);
    Err(error.advise("Run the same command again."))
}

/// The first run that did not pass, or else the one with the median CPU time.
fn repeat(
    row: &Row,
    times: NonZeroUsize,
    mut run: impl FnMut() -> Result<CaseResult>,
) -> Result<CaseResult> {
    let (mut results, mut failure) = (Vec::new(), None);
    for _ in 0..times.get() {
        let mut result = run()?;
        if result.verdict.is_undecided() || row.judge.executor.is_cancelled() {
            return Ok(result);
        }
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
        flaky: results.iter().any(|result| result.verdict != results[0].verdict),
        min: results[0].cpu,
        median: (results[middle].cpu + results[last / 2].cpu) / 2,
        max: results[last].cpu,
    };
    let shown = failure.unwrap_or_else(|| results.swap_remove(middle));
    Ok(CaseResult { spread: Some(Box::new(spread)), ..shown })
}

/// Marks a passing case that is too slow, after running it again with nothing beside it.
pub fn confirm_slowdown(
    judge: &Judge,
    runnable: &Runnable,
    case: &mut CaseResult,
    baseline: &Baseline,
    allowed: Slowdown,
) {
    let Some(before) = baseline.passing_time(case) else { return };
    let is_too_slow =
        |case: &CaseResult| case.verdict == Verdict::Accepted && case.cpu > allowed.limit(before);
    for _ in 0..CONFIRMING_RUNS {
        if !is_too_slow(case) || judge.executor.is_cancelled() {
            return;
        }
        let trial = judge.trial(case.index);
        let again = judge
            .executor
            .pool
            .alone(|worker| judge.attempt_case(worker, runnable, case.index, trial))
            .result;
        if again.verdict == Verdict::Accepted && again.cpu < case.cpu {
            (case.cpu, case.wall, case.memory) = (again.cpu, again.wall, again.memory);
            case.rerun = true;
        }
    }
    if is_too_slow(case) {
        case.change = Some(Change::Slower);
        case.detail_mut().reason = Reason::Slower { now: case.cpu, before };
    }
}
