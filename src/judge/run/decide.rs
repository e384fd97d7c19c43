//! Which run decides a case: on which form of its input, warm or cold, after how many passes, and
//! whether load or the sandbox calls for a second.

use std::time::Instant;

use super::assess::{self, AssessedRun};
use super::checker::Handover;
use super::feed::{self, Feed};
use super::parts::Produced;
use super::runnable::ProgramKind;
use super::stage::Stage;
use super::{Attempt, CaseRun, execute, warm};
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::judge::{Data, Worker};
use crate::platform::thread_time;
use crate::problem::{Inputs, Simulator};
use crate::process::{Ending, Limit, Limits, Outcome, Usage};
use crate::results::{Evidence, Hint, Verdict};

/// Busy neighbours slow a program down through shared caches and cores. Among them it may run
/// this much past its limit, which tells a near miss from an endless loop. It is not measured: on
/// a shared host the slowdown changes from one moment to the next, so a sample could cause a `TLE`.
pub(super) const GRACE: f64 = 1.5;

pub(super) fn decide(worker: &mut Worker, run: CaseRun) -> Result<Attempt> {
    let CaseRun { judge, runnable, trial } = run;
    if let ProgramKind::Simulator(simulator) = runnable.kind {
        return simulate(worker, run, simulator);
    }
    if let Some(simulator) = judge.problem.roles.answers.simulator {
        simulator.accept(&trial.input.for_model()?).map_err(|fault| invalid(fault, run))?;
    }
    let (settings, is_command) = (trial.settings, runnable.program().is_none());
    let can_pass = trial.answer.is_some() || settings.ignores_output || settings.expects_more();
    let settled = match settings.input_form() {
        // How a command under test takes odd bytes may be the very thing that is tested.
        None if is_command => Some(Inputs::Exact),
        // Nothing would show that a reference had misread a BOM.
        None if !can_pass => Some(Inputs::Clean),
        form => form,
    };
    let input = if is_command {
        trial.input.clone()
    } else {
        trial.input.concealed(settings).in_memory_if_small()?
    };
    feed::in_either_form(run, input, settled, &runnable.history, |feed| {
        let stage = Stage::new(run, feed, &mut worker.fresh)?;
        worker.differ.own_paths = stage.own_paths();
        let mut attempt = warm::or_cold(worker, &stage, cold)?.attempt;
        attempt.result.cleaned = feed.is_cleaned;
        if attempt.result.verdict.is_failure() {
            let detail = attempt.result.detail_mut();
            detail.extend(stage.given().map(Evidence::Given));
            stage.hint(worker.crowded).into_iter().for_each(|hint| detail.hint(hint));
        }
        Ok(attempt)
    })
}

/// The deciding run, after any that the sandbox or the load may have spoilt.
fn cold(worker: &mut Worker, stage: &Stage) -> Result<AssessedRun> {
    let (judge, limits) = (stage.run.judge, stage.limits);
    let cpu = limits.cpu.mul_f64(if worker.crowded { GRACE } else { 1.0 });
    let mut run = |allowed: Limits| match judge.problem.roles.task.max_passes() {
        Some(most) => all_passes(worker, stage, allowed, most),
        None => one_pass(worker, stage, allowed, None),
    };
    let mut run_shared = || judge.executor.beside_others(|| run(Limits { cpu, ..limits }));
    let mut assessed = run_shared()?;
    if assessed.attempt.result.verdict.is_failure() && assessed.outcome.inconclusive {
        assessed = run_shared()?;
    }
    if load_could_explain(&assessed.outcome, &limits) {
        assessed = judge.executor.with_machine_idle(|| run(limits))?;
        assessed.attempt.result.rerun = true;
    }
    Ok(assessed)
}

/// The run is held to `allowed`, and described against the stage's limits.
fn one_pass(
    worker: &mut Worker,
    stage: &Stage,
    allowed: Limits,
    handover: Option<&mut Handover>,
) -> Result<AssessedRun> {
    if let Some(interactor) = &stage.run.judge.interactor {
        let mut interactor = interactor.on(stage.run.judge, stage.run.trial);
        interactor.handover = handover;
        let conversation = execute::dialogue(worker, stage, allowed, &interactor)?;
        return assess::dialogue(worker, stage, conversation, interactor);
    }
    let execution = execute::batch(worker, stage, allowed, None)?;
    assess::batch(worker, stage, execution, handover)
}

/// The program runs again for as long as the judge leaves it another input, each time with the full
/// limits and a new working folder. The last pass decides.
fn all_passes(
    worker: &mut Worker,
    first: &Stage,
    allowed: Limits,
    max_passes: usize,
) -> Result<AssessedRun> {
    let (mut handover, mut most) = (Handover::default(), Usage::default());
    for pass in 1..=max_passes {
        let input = handover.input.as_ref().unwrap_or(first.input).clone();
        let feed = Feed { input, is_cleaned: first.cleans_files };
        let stage = Stage::new(first.run, &feed, &mut worker.fresh)?;
        let AssessedRun { attempt, outcome } =
            one_pass(worker, &stage, allowed, Some(&mut handover))?;
        most.cpu = most.cpu.max(outcome.usage.cpu);
        most.wall = most.wall.max(outcome.usage.wall);
        most.memory = most.memory.max(outcome.usage.memory);
        let mut result = attempt.result.using(most);
        let left_wrong_parts =
            first.run.judge.interactor.is_none() && result.detail().parts().is_some();
        handover.input = handover.next_input.take();
        if handover.input.is_some()
            && !left_wrong_parts
            && !load_could_explain(&outcome, &stage.limits)
        {
            continue;
        }
        if result.verdict.is_failure() && pass > 1 {
            result.detail_mut().add(Evidence::Input(feed.input.clip()?));
            result.detail_mut().hint(Hint::LaterPass(pass));
        }
        return Ok(AssessedRun { attempt: result.into(), outcome });
    }
    Err(Error::new(format!("the judge asked for more than {max_passes} passes"))
        .advise("raise `passes` in grader.toml, or `validation_passes` in a package's `limits`"))
}

/// The program finished only thanks to its grace, or the grader's own pause may have held it up.
fn load_could_explain(outcome: &Outcome, limits: &Limits) -> bool {
    match outcome.ending {
        Ending::Exceeded(Limit::Cpu) | Ending::Cancelled => false,
        Ending::Exceeded(Limit::Wall) => outcome.disturbed,
        _ => outcome.usage.cpu > limits.cpu,
    }
}

/// The simulator is no process, so there is nothing to stage.
fn simulate(worker: &mut Worker, run: CaseRun, simulator: Simulator) -> Result<Attempt> {
    let input = run.trial.input.for_model()?;
    let (started, cpu_before) = (Instant::now(), thread_time());
    let output = Data::Memory(simulator.solve(&input).map_err(|fault| invalid(fault, run))?);
    let usage =
        Usage { cpu: thread_time() - cpu_before, wall: started.elapsed(), memory: Bytes(0) };
    let mut result = assess::output(worker, run.judge, run.trial, &output)?.using(usage);
    if result.verdict != Verdict::Accepted {
        result.detail_mut().add(Evidence::Output(output.clip()?));
    }
    let output = run.trial.keep_output.then_some(output);
    let produced =
        |stdout| Produced { stdout, output_verdict: result.verdict, ..Produced::default() };
    Ok(Attempt { produced: output.clone().map(produced).map(Box::new), result, output })
}

fn invalid(fault: Error, run: CaseRun) -> Error {
    let fault = Error { path: run.trial.input.path().map(Into::into), ..fault };
    fault.advise("Correct programs disagree on such an input, so no answer is right. Fix or remove the case.")
}
