//! From a finished run, or an output, to its verdict.

use super::checker::{Consultation, Handover};
use super::difference::{Comparison, compared};
use super::execute::{Conversation, Execution, Printed};
use super::parts::{self, Produced};
use super::stage::Stage;
use super::{Attempt, Trial, ending};
use crate::error::{Error, Result};
use crate::judge::protocol::REPORT;
use crate::judge::{Data, Judge, Worker};
use crate::problem::Protocol;
use crate::process::{Ending, Limit, Outcome, Speaker};
use crate::results::{CaseResult, Evidence, Hint, Reason, RunPart, Verdict};

const ENDED_FIRST: &str = "The program had ended before it. An interactor must take the end of its \
    input for a wrong answer.";

/// A run with its verdict, before it is known to be the deciding one.
pub(super) struct AssessedRun {
    pub attempt: Attempt,
    pub outcome: Outcome,
}

/// With a `handover`, the run is one pass of several, and only the checker can tell what is right.
pub(super) fn batch(
    worker: &mut Worker,
    stage: &Stage,
    execution: Execution,
    handover: Option<&mut Handover>,
) -> Result<AssessedRun> {
    let (judge, trial, program) = (stage.run.judge, stage.run.trial, stage.run.runnable.program());
    let Execution { outcome, output: printed, clip, ignored_stdin, scratch } = execution;
    let kept = match &printed {
        Some(Ok(Printed::Kept(data))) if trial.keep_output => Some(data.clone()),
        _ => None,
    };
    let failure = failure_of_case(stage, &outcome);
    let is_clean = failure.is_none();
    let mut result = match (failure, printed) {
        (Some(failure), _) => failure,
        (None, None) => {
            let name = stage.io.output.clone().unwrap_or_default();
            CaseResult::new(Verdict::WrongAnswer).because(Reason::NoOutputFile(name))
        }
        (None, Some(printed)) => match (printed?, handover) {
            (Printed::Compared(difference), _) => compared(difference),
            (Printed::Kept(data), None) => output(worker, judge, trial, &data)?,
            (Printed::Kept(data), handover) => {
                let mut checker = judge.checkers[0].on(judge, trial);
                checker.handover = handover;
                checker.check(worker, &data)?
            }
        },
    };
    let produced = match kept.clone() {
        Some(data) => Some(Box::new(Produced::collect(
            stage,
            scratch.as_ref(),
            &outcome,
            data,
            result.verdict,
        )?)),
        None => None,
    };
    if is_clean {
        result = parts::assess(&mut worker.differ, stage, scratch.as_ref(), &outcome, result)?;
    }
    // The end of a merged stream is worth showing only where it may tell of a crash.
    let repeats_output = stage.merges_stderr() && (is_clean || clip.is_whole());
    let mut result = with_evidence(result, stage, &outcome, Evidence::Output(clip));
    if repeats_output && let Some(detail) = &mut result.detail {
        detail.retain(|evidence| !matches!(evidence, Evidence::Stderr(_)));
    }
    // In C, `freopen` fails without a word.
    if result.verdict.is_failure()
        && ignored_stdin
        && !stage.gives_more_than_stdin()
        && let Some(program) = program.filter(|program| program.names_a_data_file())
    {
        result.doubt = result.doubt.or_else(|| program.own_input().map(Box::new));
        result.detail_mut().hint(Hint::OpensFile);
        result.detail_mut().hint(Hint::DeclareNamedFiles);
    }
    Ok(AssessedRun {
        attempt: Attempt { result, output: kept.filter(|_| is_clean), produced },
        outcome,
    })
}

/// Whoever failed first decides the verdict.
///
/// 1. An interactor that ends before its input does has judged what the program said: its
///    rejection stands, whatever the program did afterwards, and its crash is a judge error.
/// 2. Otherwise a crash or a limit of the program stands, however the interactor took the silence.
/// 3. Otherwise the interactor decides.
pub(super) fn dialogue(
    worker: &mut Worker,
    stage: &Stage,
    conversation: Conversation,
    mut interactor: Consultation,
) -> Result<AssessedRun> {
    let Conversation { dialogue, feedback, scratch } = conversation;
    let (judge, trial, tool) = (stage.run.judge, stage.run.trial, &interactor.checker.tool);
    let (mut outcome, theirs) = (dialogue.program, &dialogue.interactor);
    let failure = failure_of_case(stage, &outcome);
    let stalled = outcome.ending == Ending::Exceeded(Limit::Wall);
    // An interactor that writes until its pipe breaks is not at fault if the program has died.
    let talked_on = failure.is_some() && theirs.ending == Ending::Exceeded(Limit::Output);
    if matches!(theirs.ending, Ending::Exceeded(_)) && !talked_on {
        return Err(tool.broke(theirs));
    } else if stalled && theirs.usage.cpu > outcome.usage.wall / 2 {
        let error = tool.failed("it used up the program's wall time", theirs);
        return Err(error.advise("Raise `wall` under [limits]."));
    }
    let objected_first =
        dialogue.interactor_first && !talked_on && !interactor.checker.may_accept(theirs.ending);
    let mut result = match failure {
        Some(failure) if !objected_first => failure,
        _ => {
            // The transcript ends with the program's last words, which an interactor may quote.
            let lines = dialogue.transcript.head.iter().chain(&dialogue.transcript.tail);
            let printed = lines.filter(|(speaker, _)| *speaker == Speaker::Program);
            let printed = Data::Memory(printed.flat_map(|(_, line)| line.to_vec()).collect());
            let ruling = interactor.ruling(theirs, &[], feedback.as_ref(), &printed);
            let advice = (!dialogue.interactor_first).then(|| ENDED_FIRST.into());
            let ruling =
                ruling.map_err(|error| Error { advice: error.advice.or(advice), ..error })?;
            let only_reports = ruling.accepted
                && ruling.award.is_none()
                && interactor.checker.protocol == Protocol::Testlib;
            if only_reports && !judge.checkers.is_empty() {
                let report = feedback.and_then(|folder| folder.open(REPORT));
                by_checkers(
                    worker,
                    judge,
                    trial,
                    &report.map_or(Ok(Data::default()), Data::collect)?,
                )?
            } else {
                interactor.result(ruling, theirs)?
            }
        }
    };
    if matches!(result.verdict, Verdict::Accepted | Verdict::Partial) {
        result = parts::assess(&mut worker.differ, stage, scratch.as_ref(), &outcome, result)?;
    }
    if stalled && result.verdict == Verdict::TimeLimit {
        result.detail_mut().hint(match dialogue.transcript.last_speaker() {
            None | Some(Speaker::Program) if dialogue.interactor_spoke_late => {
                Hint::InteractorSpokeLate
            }
            last => Hint::Deadlock { program_spoke_last: last == Some(Speaker::Program) },
        });
    }
    let transcript = Evidence::Transcript(Box::new(dialogue.transcript));
    if stage.run.trial.keep_output {
        result.detail_mut().add(transcript.clone());
    }
    let attempt = with_evidence(result, stage, &outcome, transcript).into();
    outcome.inconclusive |= theirs.inconclusive;
    Ok(AssessedRun { attempt, outcome })
}

/// Whether an output that has been kept is right, by any of the case's answers.
pub(super) fn output(
    worker: &mut Worker,
    judge: &Judge,
    trial: &Trial,
    output: &Data,
) -> Result<CaseResult> {
    let settings = trial.settings;
    let expects_silence = trial.answer.is_none() && settings.expects_more();
    if settings.ignores_output || expects_silence && output.size()? == 0 {
        return Ok(CaseResult::new(Verdict::Accepted));
    }
    let Some(answer) = &trial.answer else {
        let mut result = CaseResult::new(Verdict::Unchecked).because(Reason::NoAnswer);
        if expects_silence {
            result.detail_mut().hint(Hint::UnexpectedOutput);
        }
        return Ok(result);
    };
    let mut by = |answer: &Data| {
        if judge.checkers.is_empty() {
            let comparison = Comparison::of(judge, settings);
            return worker
                .differ
                .difference(comparison, answer, &mut output.reader()?)
                .map(compared);
        }
        by_checkers(
            worker,
            judge,
            &Trial { input: trial.input.clone(), answer: Some(answer.clone()), ..*trial },
            output,
        )
    };
    let result = by(answer)?;
    for path in settings.other_answers.iter().filter(|_| result.verdict.is_failure()) {
        let by_other = by(&Data::File(path.clone()))?;
        if by_other.verdict == Verdict::Accepted {
            return Ok(by_other);
        }
    }
    Ok(result)
}

/// Asks each checker in turn, until one rejects.
fn by_checkers(
    worker: &mut Worker,
    judge: &Judge,
    trial: &Trial,
    output: &Data,
) -> Result<CaseResult> {
    let mut result = CaseResult::new(Verdict::Accepted);
    for checker in &judge.checkers {
        let next = checker.on(judge, trial).check(worker, output)?;
        if next.verdict == Verdict::WrongAnswer {
            return Ok(next);
        } else if result.award.is_none() {
            result = next;
        }
    }
    Ok(result)
}

/// Adds what the run used and, unless it passed, what it `printed` and its stderr.
fn with_evidence(
    result: CaseResult,
    stage: &Stage,
    outcome: &Outcome,
    printed: Evidence,
) -> CaseResult {
    let mut result = result.using(outcome.usage);
    if !matches!(result.verdict, Verdict::Accepted | Verdict::Skipped) {
        let detail = result.detail_mut();
        detail.add(printed);
        detail.extend(ending::dialogue(outcome).map(Evidence::Dialogue));
        if detail.wrong_parts().iter().all(|wrong| wrong.part != RunPart::Stderr) {
            detail.extend(
                ending::stderr(outcome, stage.run.runnable.program()).map(Evidence::Stderr),
            );
        }
        if let Reason::ExitCode { found, .. } = detail.reason {
            detail.add(Evidence::ExitCode(found));
        }
    }
    if result.verdict.is_failure() {
        result.doubt = result.doubt.or(outcome.doubt.clone().map(Box::new));
    }
    result
}

/// As [`ending::failure`], by all that the run's case and the config say of how it may end.
fn failure_of_case(stage: &Stage, outcome: &Outcome) -> Option<CaseResult> {
    let (run, exit_code) = (stage.run, stage.settings.exit_code);
    let program = run.runnable.program();
    let skip_code = run.judge.problem.own.skip_exit_code;
    // An update allows any exit code, which would leave out the case's signal.
    let stated = run.case().map_or(exit_code, |case| case.settings.exit_code);
    match outcome.ending {
        Ending::Exited(code) if Some(code) == skip_code && program.is_none() => {
            Some(CaseResult::new(Verdict::Skipped).because(Reason::SkipExitCode(code)))
        }
        Ending::Signalled(signal) if stated.accepts_signal(signal) => None,
        _ => ending::failure(outcome, &stage.limits, exit_code, program),
    }
}
