//! Which run decides a case: a warm one, a cold one, or the second that load or the sandbox calls for.

use super::attempt::{Attempt, Draft, Trial, invalid};
use super::data::Data;
use super::execute::Execution;
use super::feed::{Feed, Forms};
use super::multi_pass::MultiPass;
use super::runnable::{ProgramKind, Runnable};
use super::stage::Stage;
use crate::base::units::Bytes;
use crate::error::Result;
use crate::judge::Judge;
use crate::judge::pool::Worker;
use crate::problem::Inputs;
use crate::process::{Ending, Limit, Limits, Outcome};
use crate::results::Evidence;

/// Busy neighbours slow a program down through shared caches and cores. Among them it may run
/// this much past its limit, which tells a near miss from an endless loop.
const GRACE: f64 = 1.5;

/// A trial that is ready to be run.
pub(super) struct Prepared<'a> {
    pub runnable: &'a Runnable,
    pub stage: &'a Stage<'a>,
    pub trial: &'a Trial<'a>,
    pub answer_size: Option<Bytes>,
    pub limits: Limits,
}

impl Judge {
    pub(super) fn decide(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        trial: &Trial,
    ) -> Result<Attempt> {
        if let ProgramKind::Simulator(simulator) = runnable.kind {
            return self.simulate(worker, simulator, trial);
        }
        if let Some(simulator) = self.problem.roles.answers.simulator {
            simulator.accept(&trial.input.for_model()?).map_err(|fault| invalid(fault, trial))?;
        }
        let settings = trial.settings;
        let is_own = matches!(runnable.kind, ProgramKind::Own { .. });
        let can_pass = trial.answer.is_some() || settings.ignores_output || settings.expects_more();
        let settled = match settings.input_form() {
            // How a command under test takes odd bytes may be the very thing that is tested.
            None if is_own => Some(Inputs::Exact),
            // Nothing would show that a reference had misread a BOM.
            None if !can_pass => Some(Inputs::Clean),
            form => form,
        };
        let input = if is_own { trial.input.clone() } else { trial.input.in_memory_if_small()? };
        let forms = Forms { input, reads_input: self.interactor.is_none(), settings };
        forms.judge(settled, &runnable.history, |feed| self.run_on(worker, runnable, trial, feed))
    }

    fn run_on(
        &self,
        worker: &mut Worker,
        runnable: &Runnable,
        trial: &Trial,
        feed: &Feed,
    ) -> Result<Attempt> {
        let answer_size = trial.answer.as_ref().map(Data::size).transpose()?.map(Bytes);
        let (limits, command) = self.limits_for(runnable, trial.settings, answer_size);
        let passes = self.problem.roles.task.max_passes().map(|max_passes| MultiPass {
            runnable,
            trial,
            feed,
            command: command.clone(),
            max_passes,
        });
        let stage =
            Stage::new(&self.problem, &runnable.kind, trial, feed, command, &mut worker.fresh)?;
        let crowded = worker.crowded;
        let case = Prepared { runnable, stage: &stage, trial, answer_size, limits };
        let Draft { mut attempt, .. } = match self.try_warm(worker, &case) {
            Ok(settled) => settled,
            Err(miss) => {
                let draft = self.run_cold(worker, &case, passes.as_ref())?;
                self.weigh_cold(worker, &case, &draft, miss);
                draft
            }
        };
        let result = &mut attempt.result;
        result.cleaned = feed.is_cleaned;
        if result.verdict.is_failure() {
            let detail = result.detail_mut();
            detail.extend(stage.given().map(Evidence::Given));
            if let Some(hint) = stage.hint(crowded) {
                detail.hint(hint);
            }
        }
        Ok(attempt)
    }

    /// The deciding run, after any that the sandbox or the load may have spoilt.
    fn run_cold(
        &self,
        worker: &mut Worker,
        case: &Prepared,
        passes: Option<&MultiPass>,
    ) -> Result<Draft> {
        let Prepared { runnable, stage, trial, answer_size, limits } = *case;
        let crowded = worker.crowded;
        let mut run = |allowed: Limits| {
            let execution = Execution { stage, warm: None, keeps_all: trial.keep_output };
            let limits = [limits, allowed];
            match (passes, &self.interactor) {
                (Some(passes), _) => self.run_passes(worker, passes, limits),
                (None, Some(interactor)) => {
                    self.interact(worker, (interactor, None), runnable, &execution, trial, limits)
                }
                (None, None) => {
                    self.run_batch(worker, runnable, &execution, trial, answer_size, limits)
                }
            }
        };
        let cpu = limits.cpu.mul_f64(if crowded { GRACE } else { 1.0 });
        let mut run_shared = || self.executor.beside_others(|| run(Limits { cpu, ..limits }));
        let mut draft = run_shared()?;
        if draft.attempt.result.verdict.is_failure() && draft.outcome.inconclusive {
            draft = run_shared()?;
        }
        if load_could_explain(&draft.outcome, &limits) {
            draft = self.executor.with_machine_idle(|| run(limits))?;
            draft.attempt.result.rerun = true;
        }
        Ok(draft)
    }
}

/// The program finished only thanks to its grace, or the grader's own pause may have held it up.
pub(super) fn load_could_explain(outcome: &Outcome, limits: &Limits) -> bool {
    match outcome.ending {
        Ending::Exceeded(Limit::Cpu) | Ending::Cancelled => false,
        Ending::Exceeded(Limit::Wall) => outcome.disturbed,
        _ => outcome.usage.cpu > limits.cpu,
    }
}
