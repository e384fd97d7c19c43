//! Which of a row's cases share a run, and what is done with it: it is judged, repeated, or its
//! output is taken as the answer.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use super::fingerprint::{CaseFingerprints, Freshness};
use super::row::{CaseSource, Row, RowTask};
use super::update;
use crate::base::hash::Digest;
use crate::error::{Error, Result};
use crate::judge::{Data, Judge, Runnable, Worker};
use crate::problem::{Case, CaseSettings, ExitCodes, JudgedBy};
use crate::results::{Baseline, CaseResult, Change, Reason, Slowdown, Spread, Verdict};

/// A case is slower only if this many more runs, made alone, are all too slow as well.
const CONFIRMING_RUNS: usize = 3;
/// How often a case is run while its files keep being written.
const RUNS_WHILE_TOUCHED: usize = 2;

/// Groups these positions of the row by the run that will report them. Cases that are links to the
/// same files share one, and so do unit tests that are built, limited and shown alike.
pub(super) fn runs(
    row: &Row,
    positions: impl Iterator<Item = usize>,
    fingerprints: Option<&CaseFingerprints>,
) -> Vec<Vec<usize>> {
    let (mut runs, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for position in positions {
        let of_links = || fingerprints.map(|hashed| hashed.original(row.cases[position]));
        let original = test_batch(row, row.cases[position]).or_else(of_links);
        match original.map(|original| *known.entry(original).or_insert(runs.len())) {
            Some(run) if run < runs.len() => runs[run].push(position),
            _ => runs.push(vec![position]),
        }
    }
    runs
}

/// What the unit tests of one run have in common. `None` for a case that runs alone.
fn test_batch(row: &Row, index: usize) -> Option<Digest> {
    let is_plain = matches!(
        (row.case_source, row.task),
        (CaseSource::Problem, RowTask::Judge | RowTask::Update { .. })
    );
    let case =
        row.judge.problem.cases.get(index).filter(|case| is_plain && case.test().is_some())?;
    let settings = &case.settings;
    Some(Digest::of(&(settings.rules, case.visible, settings.limits, &settings.env)))
}

/// Compares a result with the baseline, and with what the config expects.
fn classify(row: &Row, result: &mut CaseResult) {
    row.baseline.inspect(|baseline| baseline.classify(result));
    let settings = &row.judge.problem.cases[result.index].settings;
    if let Some(why) = settings.xfail.as_ref().filter(|_| row.expects_failures) {
        result.expect_failure(why, settings.xfail_verdict);
    }
}

/// One run of a row's program, and the case that it is made on.
pub(super) struct CaseJob<'a> {
    pub row: &'a Row<'a>,
    pub runnable: &'a Runnable,
    pub index: usize,
    /// With these, the result is one of the files that were hashed, or else a judge error.
    pub fingerprints: Option<&'a CaseFingerprints>,
}

impl CaseJob<'_> {
    /// Makes the run, and gives a result for each of the positions that it reports.
    pub fn perform(&self, worker: &mut Worker, positions: &[usize]) -> Vec<CaseResult> {
        let Self { row, runnable, index, .. } = *self;
        let judge = row.judge;
        if let CaseSource::Trials(trials) = row.case_source {
            let result = judge.attempt(worker, runnable, &trials[index]).result;
            return vec![CaseResult { index, ..result }];
        }
        if test_batch(row, index).is_some() {
            let indices = Vec::from_iter(positions.iter().map(|&position| row.cases[position]));
            let mut results = judge.judge_tests(worker, runnable, &indices);
            results.iter_mut().for_each(|result| classify(row, result));
            return results;
        }
        let result = self.judge(worker);
        let result = result.unwrap_or_else(|error| judge.named(index, judge.judge_error(error)));
        let mut results = vec![result; positions.len()];
        for (result, &link) in results.iter_mut().zip(positions).skip(1) {
            *result = judge.named(row.cases[link], std::mem::take(result));
        }
        results
    }

    fn judge(&self, worker: &mut Worker) -> Result<CaseResult> {
        let (row, case) = (self.row, &self.row.judge.problem.cases[self.index]);
        if row.validates
            && case.has_any_input()
            && let Some(invalid) =
                row.judge.validate(worker, &Data::input_of(case), &case.settings)?
        {
            let error = Error { line: invalid.line, ..Error::new(&invalid).in_file(&case.input) };
            return Err(error.advise("The input is not valid. Fix or remove the case."));
        }
        let is_expected_to_fail = case.settings.xfail.is_some() && row.expects_failures;
        let has_answer = !is_expected_to_fail && case.settings.judged_by == JudgedBy::Output;
        let mut result = match row.task {
            RowTask::Repeat(times) => repeat(row, times, || self.once(worker, RowTask::Judge))?,
            // What a case that is known to fail prints is no answer.
            RowTask::Update { .. } if has_answer => self.once(worker, row.task)?,
            _ => self.while_unchanged(worker, case)?,
        };
        classify(row, &mut result);
        Ok(result)
    }

    fn while_unchanged(&self, worker: &mut Worker, case: &Case) -> Result<CaseResult> {
        let Some(hashed) = self.fingerprints else { return self.once(worker, RowTask::Judge) };
        for _ in 0..RUNS_WHILE_TOUCHED {
            match hashed.watch(case, self.index, || self.once(worker, RowTask::Judge)) {
                (result, Freshness::Untouched) => return result,
                (_, Freshness::Touched) => {}
                (_, Freshness::Changed) => break,
            }
        }
        let error = Error::new("the case was changed while it was being judged");
        Err(error.in_file(&case.input).advise("Run the same command again."))
    }

    fn once(&self, worker: &mut Worker, task: RowTask) -> Result<CaseResult> {
        let (judge, save_to) = (self.row.judge, &self.row.save_to);
        let (mut trial, updates) =
            (judge.trial(self.index), matches!(task, RowTask::Update { .. }));
        trial.keep_output = updates || save_to.is_some();
        // A run whose exit code is to be written may end with any.
        let lenient;
        let usual = trial.settings;
        if updates && (usual.status_file.is_some() || usual.missing_status.is_some()) {
            lenient = CaseSettings { exit_code: ExitCodes::ANY, ..usual.clone() };
            trial.settings = &lenient;
        }
        let mut attempt = judge.attempt_case(worker, self.runnable, self.index, trial);
        if let (Some(folder), Some(produced)) = (save_to, &attempt.produced) {
            update::save(folder, &judge.problem.cases[self.index], produced)?;
        }
        if updates && let Some(produced) = &mut attempt.produced {
            produced.mask_own_paths(&usual.masks, judge.problem.roles.has_decider())?;
        }
        match task {
            RowTask::Update { dry_run } => update::update(judge, attempt, dry_run),
            _ => Ok(attempt.result),
        }
    }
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
