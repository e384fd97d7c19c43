//! Interactive problems: whoever failed first decides the verdict.
//!
//! 1. An interactor that ends before its input does has judged what the program said: its
//!    rejection stands, whatever the program did afterwards, and its crash is a judge error.
//! 2. Otherwise a crash or a limit of the program stands, however the interactor took the silence.
//! 3. Otherwise the interactor decides.

use super::attempt::{Draft, Trial};
use super::checker::Checker;
use super::data::Data;
use super::ending;
use super::execute::Execution;
use super::multi_pass::Handover;
use super::runnable::Runnable;
use crate::error::Result;
use crate::judge::Judge;
use crate::judge::pool::Worker;
use crate::judge::protocol::{self, Paths, REPORT};
use crate::problem::Protocol;
use crate::process::{CleanEndings, Dialogue, Ending, Job, Limit, Limits, Scratch, Speaker};
use crate::results::{CaseResult, Evidence, Hint, Verdict};

const ENDED_FIRST: &str = "The program had ended before it. An interactor must take the end of its \
    input for a wrong answer.";

impl Judge {
    /// The run is held to `allowed`, and described against `limits`.
    pub(super) fn interact(
        &self,
        worker: &mut Worker,
        (interactor, handover): (&Checker, Option<&mut Handover>),
        runnable: &Runnable,
        execution: &Execution,
        trial: &Trial,
        [limits, allowed]: [Limits; 2],
    ) -> Result<Draft> {
        let (dialogue, feedback, scratch) =
            converse_once(worker, (interactor, handover.as_deref()), execution, trial, allowed)?;
        let tool = &interactor.tool;
        let failure = ending::failure(
            &dialogue.program,
            &limits,
            trial.settings.exit_code,
            runnable.program(),
        );
        let stalled = dialogue.program.ending == Ending::Exceeded(Limit::Wall);
        // An interactor that writes until its pipe breaks is not at fault if the program has died.
        let talked_on =
            failure.is_some() && dialogue.interactor.ending == Ending::Exceeded(Limit::Output);
        if matches!(dialogue.interactor.ending, Ending::Exceeded(_)) && !talked_on {
            return Err(tool.broke(&dialogue.interactor));
        } else if stalled && dialogue.interactor.usage.cpu > dialogue.program.usage.wall / 2 {
            let error = tool.failed("it used up the program's wall time", &dialogue.interactor);
            return Err(error.advise("Raise `wall` under [limits]."));
        }

        let objected_first = dialogue.interactor_first
            && !talked_on
            && !interactor.may_accept(dialogue.interactor.ending);
        let mut result = match failure {
            Some((verdict, reason)) if !objected_first => CaseResult::new(verdict).because(reason),
            _ => self.interactor_verdict(
                worker,
                (interactor, handover),
                trial,
                &dialogue,
                &feedback,
            )?,
        };
        if matches!(result.verdict, Verdict::Accepted | Verdict::Partial) {
            let run = (scratch.as_ref(), &dialogue.program);
            result = self.judge_parts(&mut worker.differ, trial.settings, run, result)?;
        }
        if result.verdict.is_failure() {
            if stalled && result.verdict == Verdict::TimeLimit {
                let program_spoke_last =
                    dialogue.transcript.last_speaker() == Some(Speaker::Program);
                result.detail_mut().hint(Hint::Deadlock { program_spoke_last });
            }
            result.detail_mut().add(Evidence::Transcript(Box::new(dialogue.transcript)));
        }
        let attempt = result.after(&dialogue.program, runnable, None).into();
        let mut outcome = dialogue.program;
        outcome.inconclusive |= dialogue.interactor.inconclusive;
        Ok(Draft { attempt, outcome })
    }

    /// The interactor's verdict or, if it only reports to a checker, the checker's.
    fn interactor_verdict(
        &self,
        worker: &mut Worker,
        (interactor, handover): (&Checker, Option<&mut Handover>),
        trial: &Trial,
        dialogue: &Dialogue,
        feedback: &Scratch,
    ) -> Result<CaseResult> {
        // The transcript ends with the program's last words, which an interactor may quote.
        let lines = dialogue.transcript.head.iter().chain(&dialogue.transcript.tail);
        let printed = lines.filter(|(speaker, _)| *speaker == Speaker::Program);
        let printed = Data::Memory(printed.flat_map(|(_, line)| line.to_vec()).collect());
        let ruling = interactor.ruling(&dialogue.interactor, &[], Some(feedback), &printed);
        let ruling = ruling.map_err(|error| match dialogue.interactor_first {
            true => error,
            false => error.advise(ENDED_FIRST),
        })?;
        if let Some(handover) = handover {
            handover.keep(interactor, &ruling, feedback)?;
        }
        let only_reports = ruling.accepted
            && ruling.award.is_none()
            && interactor.protocol == Protocol::Testlib
            && !self.checkers.is_empty();
        if !only_reports {
            return self.ruled(interactor, trial, ruling);
        }
        let report = feedback.open(REPORT).map_or(Ok(Data::default()), Data::collect)?;
        self.check(worker, trial, &report)
    }
}

/// Also gives the interactor's feedback folder, and the program's working folder.
fn converse_once(
    worker: &mut Worker,
    (interactor, handover): (&Checker, Option<&Handover>),
    execution: &Execution,
    trial: &Trial,
    mut allowed: Limits,
) -> Result<(Dialogue, Scratch, Option<Scratch>)> {
    let tool = &interactor.tool;
    let (ours, theirs) = worker.launchers.main_and(tool.slot);
    let feedback = theirs.scratch(&tool.command, &tool.limits)?;
    let [input, answer, output] = [0, 1, 2].map(Job::file_name);
    let paths = Paths { input, answer, output, feedback: feedback.name() };
    let mut args = (protocol::of(interactor.protocol).interactor_args)(paths);
    args.extend(trial.settings.checker_args.iter().map(Into::into));
    let answer = trial.answer.clone().unwrap_or_default();
    handover.iter().try_for_each(|handover| handover.restore(&feedback))?;
    let handed = handover.and_then(|handover| handover.input.clone());
    let input = handed.map_or_else(|| trial.input.as_fed(trial.settings), Ok)?;
    let files = [input.input()?, answer.as_answer(trial.settings)?.input()?];

    let scratch = execution.stage.put_files(ours, &mut allowed, false)?;
    let program = execution.job(allowed);
    let job = Job { files: &files, ..tool.job(&args) };
    let clean = CleanEndings {
        program: Ending::Exited(trial.settings.exit_code.codes().next().unwrap_or(0)),
        interactor: &|ending| interactor.may_accept(ending),
    };
    Ok((ours.converse(program, (theirs, job), clean)?, feedback, scratch))
}
