//! Trying a case warm before it is run cold.
//!
//! A warm run settles only an exit with 0 that is far from every limit, and only once the program
//! has ended one case in the same way both cold and warm. All else is left to a cold run, and the
//! first disagreement ends the program's warm starts.

use std::borrow::Cow;

use super::assess::{self, AssessedRun};
use super::execute;
use super::ledger::{RunEnd, RunSummary};
use super::runnable::WarmStarts;
use super::stage::Stage;
use crate::error::Result;
use crate::judge::{Worker, lock};
use crate::problem::Io;
use crate::process::Ending;
use crate::results::Verdict;

/// A warm run gets a copy of its input in memory.
const MAX_INPUT: u64 = 16 << 20;

/// The warm run, if that settles the case, or else the `cold` one.
pub(super) fn or_cold(
    worker: &mut Worker,
    stage: &Stage,
    cold: fn(&mut Worker, &Stage) -> Result<AssessedRun>,
) -> Result<AssessedRun> {
    let starts = match stage.run.runnable.warm_starts.get() {
        Some(starts) if is_plain(stage) => starts,
        _ => return cold(worker, stage),
    };
    let ledger = || lock(&starts.ledger);
    let mut warm_end = None;
    if ledger().is_hopeful() {
        match run_warm(worker, stage, starts) {
            Some(mut warm) if ledger().note_warm(summary(&warm), stage.limits.cpu) => {
                warm.attempt.result.warm = true;
                return Ok(warm);
            }
            Some(warm) => warm_end = Some(summary(&warm).0),
            None => ledger().close(),
        }
    }
    let cold = cold(worker, stage)?;
    if ledger().note_cold(summary(&cold), warm_end, &stage.limits) {
        let agrees =
            run_warm(worker, stage, starts).is_some_and(|warm| signs(&warm) == signs(&cold));
        ledger().note_trial(summary(&cold).0, agrees);
    }
    Ok(cold)
}

/// `None` if our side failed, which a cold run is free of or will report.
fn run_warm(worker: &mut Worker, stage: &Stage, starts: &WarmStarts) -> Option<AssessedRun> {
    let (judge, runnable) = (stage.run.judge, stage.run.runnable);
    let start = starts.start.get_or_init(|| {
        let (launcher, program) = (worker.launchers.get(runnable.slot), runnable.program()?);
        judge
            .executor
            .beside_others(|| judge.builder.warm_start(launcher, program, &judge.limits))
            .ok()?
    });
    judge.executor.beside_others(|| {
        let execution = execute::batch(worker, stage, stage.limits, Some(&start.as_ref()?.warm));
        assess::batch(worker, stage, execution.ok()?, None).ok()
    })
}

/// Whether the run is the usual command on stdin, with nothing else to give or collect.
fn is_plain(stage: &Stage) -> bool {
    let (run, settings) = (stage.run, stage.settings);
    matches!(stage.command, Cow::Borrowed(_))
        && stage.input.size().is_ok_and(|size| size <= MAX_INPUT)
        // Either it is judged, or its output is wanted as an answer.
        && run.trial.answer.is_some() != run.trial.keep_output
        && run.judge.problem.roles.task.has_output()
        && stage.args.is_empty()
        && *stage.io == Io::default()
        && stage.typing.is_none()
        && !(settings.has_own_folder() || settings.missing_stderr.is_some())
        && run.runnable.program().is_some_and(|program| program.data_sizes().len() == 0)
        && !(settings.gives_files() || settings.expects_more() || settings.merges_stderr)
}

fn summary(AssessedRun { attempt, outcome }: &AssessedRun) -> RunSummary {
    let is_its_own = !outcome.inconclusive && attempt.result.doubt.is_none();
    let end = match (outcome.ending, attempt.result.verdict) {
        (Ending::Exceeded(_), _) => RunEnd::Stopped,
        (Ending::Exited(0), Verdict::Accepted | Verdict::Unchecked) => RunEnd::Right,
        (Ending::Exited(0), Verdict::WrongAnswer) if is_its_own => RunEnd::Wrong,
        _ => RunEnd::Other,
    };
    (end, outcome.usage)
}

/// All that is kept of a run and should not vary.
fn signs(run: &AssessedRun) -> impl PartialEq {
    let (result, outcome) = (&run.attempt.result, &run.outcome);
    let kept = run.attempt.output.as_ref().and_then(|output| output.digest().ok());
    (summary(run).0, kept, outcome.output, &outcome.stderr, &result.award, &result.detail)
}
