//! Running a staged program once: on its input, or in a dialogue with the interactor.

use std::io::Read;

use super::checker::Consultation;
use super::difference::{Comparison, Tee};
use super::stage::Stage;
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::compare::MAX_WHOLE;
use crate::error::{Context, Result};
use crate::judge::{Data, Worker};
use crate::process::{
    CleanEndings, Dialogue, Ending, Job, Limit, Limits, Outcome, Scratch, Stderr, Warm,
};
use crate::results::{Clip, Difference};

/// A finished run with no interactor.
pub(super) struct Execution {
    pub outcome: Outcome,
    /// `None` if the program left no output file.
    pub output: Option<Result<Printed>>,
    pub clip: Clip,
    /// It was given an input on stdin, and did not read from there.
    pub ignored_stdin: bool,
    /// Its working folder, if files were put there or are expected there.
    pub scratch: Option<Scratch>,
}

pub(super) enum Printed {
    /// It was compared with the answer as it arrived, in constant memory.
    Compared(Option<Box<Difference>>),
    Kept(Data),
}

/// A finished run with an interactor.
pub(super) struct Conversation {
    pub dialogue: Dialogue,
    /// The interactor's feedback folder, and the program's working folder.
    pub feedback: Option<Scratch>,
    pub scratch: Option<Scratch>,
}

/// The run is held to `limits`, which may be looser than the stage's.
pub(super) fn batch(
    worker: &mut Worker,
    stage: &Stage,
    mut limits: Limits,
    warm: Option<&Warm>,
) -> Result<Execution> {
    let (judge, trial) = (stage.run.judge, stage.run.trial);
    let settings = trial.settings;
    let has_one_answer = !settings.ignores_output && settings.other_answers.is_empty();
    let is_streamed = has_one_answer && judge.checkers.is_empty() && !trial.keep_output;
    let mut start = Vec::new();
    let mut read = |reader: &mut dyn Read| {
        let mut reader = Tee { reader, start: &mut start, most: Clip::LENGTH };
        let output = match &trial.answer {
            Some(answer) if is_streamed => worker
                .differ
                .difference(Comparison::of(judge, settings), answer, &mut reader)
                .map(Printed::Compared),
            _ => Data::collect(&mut reader).map(Printed::Kept),
        };
        // Whoever reads on finds any error again.
        let _ = reader.fill();
        output
    };

    let launcher = worker.launchers.get(stage.run.runnable.slot);
    let scratch = stage.put_files(launcher, &mut limits, true)?;
    let stdin = match warm {
        _ if stage.io.input.is_some() => None,
        // The sandbox of a warm process was made before this case, and cannot take in its file.
        Some(_) => Some(stage.input.copy_as_input()?),
        None => Some(stage.input.input()?),
    };
    let file = if stage.input_as_file { Some(stage.input.input()?) } else { None };
    let mut job = Job {
        stdin: stdin.as_ref(),
        files: file.as_slice(),
        likely_output: stage.answer_size,
        typing: stage.typing,
        warm,
        ..job(stage, limits)
    };
    if stage.merges_stderr() {
        job.stderr = Stderr::Merged;
    }
    let mut running = launcher.start(job)?;
    let mut output = stage.io.output.is_none().then(|| read(&mut running));
    let mut outcome = running.finish()?;
    let mut size = if output.is_some() { outcome.output.0 } else { 0 };
    let ignored_stdin = output.is_some() && stdin.is_some_and(|input| input.is_unread());
    if let (Some(folder), Some(name)) = (&scratch, &stage.io.output)
        && let Some(file) = folder.open(name)
    {
        size = file.metadata().cannot_at("read", name)?.len();
        if Bytes(size) > limits.output {
            outcome.ending = Ending::Exceeded(Limit::Output);
        }
        output = Some(read(&mut file.take(limits.output.0)));
    }
    Ok(Execution {
        outcome,
        output,
        clip: Clip { start: ByteString(start), size },
        ignored_stdin,
        scratch,
    })
}

pub(super) fn dialogue(
    worker: &mut Worker,
    stage: &Stage,
    mut limits: Limits,
    interactor: &Consultation,
) -> Result<Conversation> {
    let checker = interactor.checker;
    let (ours, theirs) = worker.launchers.main_and(checker.tool.slot);
    let call = interactor.call(theirs, None)?;
    let scratch = stage.put_files(ours, &mut limits, false)?;
    let clean = CleanEndings {
        program: Ending::Exited(stage.settings.exit_code.codes().next().unwrap_or(0)),
        interactor: &|ending| checker.may_accept(ending),
    };
    let interactor = (theirs, call.job(&checker.tool));
    let dialogue =
        ours.converse(job(stage, limits), interactor, clean, stage.run.trial.keep_output)?;
    Ok(Conversation { dialogue, feedback: call.feedback, scratch })
}

/// The program's job, with no input yet.
fn job<'a>(stage: &'a Stage, limits: Limits) -> Job<'a> {
    let keeps_stderr = stage.settings.expected_stderr().is_some() || stage.run.trial.keep_output;
    Job {
        args: &stage.args,
        stderr: if keeps_stderr { Stderr::UpTo(MAX_WHOLE) } else { Stderr::Ends },
        visible: stage.run.case().is_some_and(|case| case.visible),
        ..Job::new(&stage.command, limits)
    }
}
