//! Trying a case warm before it is run cold.
//!
//! A warm run settles only an exit with 0 that is far from every limit, and only once the program
//! has ended one case in the same way both cold and warm. All else is left to a cold run, and the
//! first disagreement ends the program's warm starts.

mod ledger;

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use self::ledger::End;
use self::ledger::{Finding, Ledger};
use super::attempt::Draft;
use super::data::Data;
use super::decide::Prepared;
use super::execute::Execution;
use super::runnable::Runnable;
use crate::judge::pool::Worker;
use crate::judge::{Judge, lock};
use crate::problem::Io;
use crate::process::Ending;
use crate::program::{Program, WarmStart};
use crate::results::Verdict;

/// One program's warm starts, for all workers.
pub(super) struct Warmth {
    /// `None` if our side could not prepare it.
    start: OnceLock<Option<WarmStart>>,
    ledger: Mutex<Ledger>,
}

impl Runnable {
    /// Lets its cases start warm from now on, unless `--cold` is given. Nobody must rely on their times.
    pub fn allow_warm_starts(&self) {
        let Some(kind) = self.program().and_then(Program::warm_kind) else { return };
        self.warmth.get_or_init(|| {
            let ledger = Ledger::new(kind);
            Box::new(Warmth { start: OnceLock::new(), ledger: Mutex::new(ledger) })
        });
    }
}

impl Judge {
    /// The run that settles the case, or else how the warm run ended, if there was one.
    pub(super) fn try_warm(
        &self,
        worker: &mut Worker,
        case: &Prepared,
    ) -> Result<Draft, Option<End>> {
        let warmth =
            self.warmth(case).filter(|warmth| lock(&warmth.ledger).is_hopeful()).ok_or(None)?;
        let Some(mut draft) = self.run_warm(worker, case, warmth) else {
            lock(&warmth.ledger).close();
            return Err(None);
        };
        let found = finding(&draft);
        if !lock(&warmth.ledger).note_warm(found, case.limits.cpu) {
            return Err(Some(found.0));
        }
        draft.attempt.result.warm = true;
        Ok(draft)
    }

    /// Learns from the cold run that decided a case, which may be repeated warm to compare them.
    pub(super) fn weigh_cold(
        &self,
        worker: &mut Worker,
        case: &Prepared,
        cold: &Draft,
        warm: Option<End>,
    ) {
        let Some(warmth) = self.warmth(case) else { return };
        let found = finding(cold);
        let is_trial_due = lock(&warmth.ledger).note_cold(found, warm, &case.limits);
        if is_trial_due {
            let trial = self.run_warm(worker, case, warmth);
            let agrees = trial.is_some_and(|trial| signs(&trial) == signs(cold));
            lock(&warmth.ledger).note_trial(found.0, agrees);
        }
    }

    /// `None` if the case cannot start warm.
    fn warmth<'a>(&self, case: &Prepared<'a>) -> Option<&'a Warmth> {
        let warmth = case.runnable.warmth.get().filter(|_| !self.executor.settings.cold)?;
        let is_judged = case.trial.answer.is_some() && !case.trial.keep_output;
        (is_judged && self.problem.roles.task.has_output() && is_plain(case)).then_some(warmth)
    }

    /// `None` if our side failed, which a cold run is free of or will report.
    fn run_warm(&self, worker: &mut Worker, case: &Prepared, warmth: &Warmth) -> Option<Draft> {
        let Prepared { runnable, stage, trial, answer_size, limits } = *case;
        let program = runnable.program()?;
        let start = warmth.start.get_or_init(|| {
            let launcher = worker.launchers.get(runnable.slot);
            let prepare = || self.builder.warm_start(launcher, program, &self.limits);
            self.executor.beside_others(prepare).ok()?
        });
        let warm = Some(&start.as_ref()?.warm);
        let execution = Execution { stage, warm, keeps_all: false };
        let run = || self.run_batch(worker, runnable, &execution, trial, answer_size, [limits; 2]);
        self.executor.beside_others(run).ok()
    }
}

/// Whether the run is the usual command on a small stdin, with nothing else to give or collect.
fn is_plain(Prepared { stage, runnable, .. }: &Prepared) -> bool {
    let settings = stage.settings;
    matches!((&stage.command, stage.input), (Cow::Borrowed(_), Data::Memory(_)))
        && stage.args.is_empty()
        && *stage.io == Io::default()
        && stage.typing.is_none()
        && runnable.program().is_some_and(|program| program.data_sizes().len() == 0)
        && !(settings.gives_files() || settings.expects_more() || settings.merges_stderr)
}

fn finding(Draft { attempt, outcome }: &Draft) -> Finding {
    let is_its_own = !outcome.inconclusive && attempt.result.doubt.is_none();
    let end = match (outcome.ending, attempt.result.verdict) {
        (Ending::Exceeded(_), _) => End::Stopped,
        (Ending::Exited(0), Verdict::Accepted) => End::Right,
        (Ending::Exited(0), Verdict::WrongAnswer) if is_its_own => End::Wrong,
        _ => End::Other,
    };
    (end, outcome.usage)
}

/// All that is kept of a run and should not vary.
fn signs(draft: &Draft) -> impl PartialEq {
    let Draft { attempt, outcome } = draft;
    (
        finding(draft).0,
        outcome.output,
        &outcome.stderr,
        &attempt.result.award,
        &attempt.result.detail,
    )
}
