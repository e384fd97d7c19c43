//! What a row does with one case: judge it, repeat it, or take its output as the answer.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use super::fingerprint::{CaseFingerprints, Freshness};
use super::row::{CaseSource, Row, Task};
use super::update;
use crate::error::{Error, Result};
use crate::judge::{Data, Judge, Runnable, Trial, Worker};
use crate::results::{Baseline, CaseResult, Change, Reason, Slowdown, Spread, Verdict};

/// A case is slower only if this many more runs, made alone, are all too slow as well.
const CONFIRMING_RUNS: usize = 3;
/// How often a case is run while its files keep being written.
const RUNS_WHILE_TOUCHED: usize = 2;

/// With `fingerprints`, the result is one of the files that were hashed, or else a judge error.
pub(super) fn perform(
    row: &Row,
    worker: &mut Worker,
    runnable: &Runnable,
    index: usize,
    fingerprints: Option<&CaseFingerprints>,
) -> CaseResult {
    let judge = row.judge;
    if let CaseSource::Trials(trials) = row.case_source {
        return CaseResult { index, ..judge.attempt(worker, runnable, &trials[index]).result };
    }
    if row.validates
        && let Err(error) = require_valid(judge, worker, index)
    {
        return judge.named(index, judge.judge_error(error));
    }
    let xfail = judge.problem.cases[index].settings.xfail.as_ref().filter(|_| row.expects_failures);
    // What a case that is known to fail prints is no answer.
    let task = match row.task {
        Task::Update { .. } if xfail.is_some() => Task::Judge,
        task => task,
    };
    let mut result = match (task, fingerprints) {
        (Task::Judge, None) if row.save_to.is_none() => {
            judge.attempt_case(worker, runnable, index, judge.trial(index)).result
        }
        (Task::Judge, Some(hashed)) => judge_unchanged(judge, worker, runnable, index, hashed),
        (Task::Repeat(runs), _) => repeat(judge, worker, runnable, index, runs),
        (Task::Judge | Task::Update { .. }, _) => {
            judge_and_write(row, task, worker, runnable, index)
                .unwrap_or_else(|error| judge.named(index, judge.judge_error(error)))
        }
    };
    if let Some(baseline) = row.baseline {
        baseline.classify(&mut result);
    }
    if let Some(why) = xfail {
        result.expect_failure(why);
    }
    result
}

fn judge_and_write(
    row: &Row,
    task: Task,
    worker: &mut Worker,
    runnable: &Runnable,
    index: usize,
) -> Result<CaseResult> {
    let judge = row.judge;
    let attempt = if let Task::Update { .. } = task {
        update::attempt(judge, worker, runnable, index)
    } else {
        judge.attempt_case(
            worker,
            runnable,
            index,
            Trial { keep_output: true, ..judge.trial(index) },
        )
    };
    if let (Some(folder), Some(produced)) = (&row.save_to, &attempt.produced) {
        update::save(folder, &judge.problem.cases[index], produced)?;
    }
    match task {
        Task::Update { dry_run } => update::update(judge, attempt, dry_run),
        _ => Ok(attempt.result),
    }
}

fn require_valid(judge: &Judge, worker: &mut Worker, index: usize) -> Result<()> {
    let case = &judge.problem.cases[index];
    if !case.has_input {
        return Ok(());
    }
    let input = Data::input_of(case);
    let Some(invalid) = judge.validate(worker, &input, &case.settings)? else { return Ok(()) };
    let cause = format!("{}, says the {}", invalid.cause, invalid.validator);
    let error = Error { line: invalid.line, ..Error::new(cause).in_file(&case.input) };
    Err(error.advise("The input is not valid. Mend or remove the case."))
}

fn judge_unchanged(
    judge: &Judge,
    worker: &mut Worker,
    runnable: &Runnable,
    index: usize,
    fingerprints: &CaseFingerprints,
) -> CaseResult {
    let case = &judge.problem.cases[index];
    for _ in 0..RUNS_WHILE_TOUCHED {
        let before = fingerprints.stamps(index);
        let result = judge.attempt_case(worker, runnable, index, judge.trial(index)).result;
        match fingerprints.freshness(case, index, before) {
            Freshness::Untouched => return result,
            Freshness::Touched => {}
            Freshness::Changed => break,
        }
    }
    let error = Error::new("the case was changed while it was being judged").in_file(&case.input);
    judge.named(index, judge.judge_error(error.advise("Run the same command again.")))
}

/// The first run that did not pass, or else the one with the median CPU time.
fn repeat(
    judge: &Judge,
    worker: &mut Worker,
    runnable: &Runnable,
    index: usize,
    runs: NonZeroUsize,
) -> CaseResult {
    let (mut results, mut verdicts, mut failure) = (Vec::new(), BTreeSet::new(), None);
    for _ in 0..runs.get() {
        let mut result = judge.attempt_case(worker, runnable, index, judge.trial(index)).result;
        if result.verdict.is_undecided() || judge.executor.is_cancelled() {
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
    let shown = failure.unwrap_or_else(|| results.swap_remove(middle));
    CaseResult { spread: Some(Box::new(spread)), ..shown }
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
        let again = judge.executor.pool.alone(|worker| {
            judge.attempt_case(worker, runnable, case.index, judge.trial(case.index)).result
        });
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
