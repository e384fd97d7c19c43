//! Calling checkers and interactors, and turning what they say into a verdict.
//!
//! A checker gets its files as descriptors that it can only read, so the output reaches it as
//! data and nothing else.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use super::Trial;
use crate::base::temp::TempFolder;
use crate::error::{Error, Result};
use crate::judge::pool::Slot;
use crate::judge::protocol::{self, NEXT_PASS, Paths, Reply, Ruling};
use crate::judge::{Data, Judge, Tool, Worker};
use crate::problem::Protocol;
use crate::problem::scoring::Mark;
use crate::process::{Ending, Input, Job, Launcher, Outcome, Scratch};
use crate::results::{CaseResult, Evidence, Reason, Verdict};

/// How much of a file in the feedback folder is read, in bytes.
const MAX_FEEDBACK: u64 = 8000;

/// A checker or an interactor.
pub struct Checker {
    pub tool: Tool,
    pub protocol: Protocol,
}

/// One that is asked about one trial. With a `handover`, that is one pass of several.
pub(super) struct Consultation<'a> {
    pub checker: &'a Checker,
    judge: &'a Judge,
    trial: &'a Trial<'a>,
    pub handover: Option<&'a mut Handover>,
}

/// What it is given for one run.
pub(super) struct CheckerCall {
    args: Vec<OsString>,
    files: Vec<Input>,
    stdin: Option<Input>,
    pub feedback: Option<Scratch>,
}

/// What one hands on from one pass of a multi-pass problem to the next. The program never sees it.
#[derive(Default)]
pub(super) struct Handover {
    /// The input of this pass, unless it is the first.
    pub input: Option<Data>,
    pub next_input: Option<Data>,
    feedback: Option<TempFolder>,
}

impl Checker {
    /// Whether this ending can be anything but a rejection or a failure.
    pub(super) fn may_accept(&self, ending: Ending) -> bool {
        matches!(ending, Ending::Exited(code) if (protocol::of(self.protocol).may_accept)(code))
    }

    pub(super) fn on<'a>(&'a self, judge: &'a Judge, trial: &'a Trial) -> Consultation<'a> {
        Consultation { checker: self, judge, trial, handover: None }
    }
}

impl Consultation<'_> {
    /// An interactor gets no `output`.
    pub fn call(&self, launcher: &mut dyn Launcher, output: Option<&Data>) -> Result<CheckerCall> {
        let (trial, tool, handover) = (self.trial, &self.checker.tool, self.handover.as_deref());
        let convention = protocol::of(self.checker.protocol);
        let input = match handover.and_then(|handover| handover.input.as_ref()) {
            Some(handed) => handed.input()?,
            None => trial.input.as_fed(trial.settings)?.input()?,
        };
        let answer = trial.answer.clone().unwrap_or_default().as_answer(trial.settings)?;
        let mut files = vec![input, answer.input()?];
        let mut stdin = output.map(Data::input).transpose()?;
        let mut feedback = None;
        if convention.uses_feedback || output.is_none() {
            let folder = feedback.insert(launcher.scratch(&tool.command, &tool.limits)?);
            if let Some(left) = handover.and_then(|handover| handover.feedback.as_ref()) {
                folder.copy_in(left.path())?;
            }
        } else {
            files.extend(stdin.take());
        }
        let args_from =
            if output.is_some() { convention.checker_args } else { convention.interactor_args };
        let [input, answer, output] = [0, 1, 2].map(Job::file_name);
        let mut args = args_from(Paths {
            input,
            answer,
            output,
            feedback: feedback.as_ref().map_or(Path::new(""), Scratch::name),
        });
        args.extend(trial.settings.checker_args.iter().map(Into::into));
        Ok(CheckerCall { args, files, stdin, feedback })
    }

    /// A checker that the sandbox may have tripped is asked again before it rejects or fails.
    pub fn check(&mut self, worker: &mut Worker, output: &Data) -> Result<CaseResult> {
        let launcher = worker.launchers.get(Slot::Tool(self.checker.tool.slot));
        let mut is_last = false;
        loop {
            let call = self.call(launcher, Some(output))?;
            let (stdout, outcome) = launcher.capture(call.job(&self.checker.tool))?;
            if is_last || !outcome.inconclusive || self.checker.may_accept(outcome.ending) {
                let ruling = self.ruling(&outcome, &stdout.head, call.feedback.as_ref(), output)?;
                return self.result(ruling, &outcome);
            }
            is_last = true;
        }
    }

    /// Reads what a finished run said. `printed` is what is kept of the program's output.
    pub fn ruling(
        &mut self,
        outcome: &Outcome,
        stdout: &[u8],
        feedback: Option<&Scratch>,
        printed: &Data,
    ) -> Result<Ruling> {
        let Checker { tool, protocol } = self.checker;
        let Ending::Exited(code) = outcome.ending else { return Err(tool.broke(outcome)) };
        let read = |name: &str| {
            let mut text = Vec::new();
            feedback?.open(name)?.take(MAX_FEEDBACK).read_to_end(&mut text).ok()?;
            Some(String::from_utf8_lossy(&text).trim().to_owned()).filter(|text| !text.is_empty())
        };
        let stderr = [&outcome.stderr.head[..], &outcome.stderr.tail].concat();
        let reply = Reply {
            code,
            stdout: &String::from_utf8_lossy(stdout),
            stderr: &String::from_utf8_lossy(&stderr),
            feedback: &read,
            program_printed: &|words| printed.contains(words),
            language: tool.program.language(),
            scale: self.judge.problem.roles.scale,
        };
        let ruling =
            (protocol::of(*protocol).parse)(&reply).map_err(|how| tool.failed(&how, outcome))?;
        if let Some((handover, feedback)) = self.handover.as_mut().zip(feedback) {
            handover.keep(tool, &ruling, feedback)?;
        }
        Ok(ruling)
    }

    /// Whether a checker's number is full marks depends on what the case is worth.
    pub fn result(&self, ruling: Ruling, outcome: &Outcome) -> Result<CaseResult> {
        let Ruling { accepted, award, message, judge_message } = ruling;
        let (tool, is_nothing) =
            (self.checker.tool.name.clone(), award.as_ref().is_some_and(Mark::is_zero));
        let status = |award| self.judge.problem.scheme.status_of(self.trial.case, award);
        let verdict = match award.as_ref().map(status) {
            _ if !accepted => Verdict::WrongAnswer,
            None => Verdict::Accepted,
            Some(Ok(Verdict::Partial)) if is_nothing => Verdict::WrongAnswer,
            Some(Ok(verdict)) => verdict,
            Some(Err(why)) => return Err(Error::new(format!("the {tool} failed: {why}"))),
        };
        let mut result = CaseResult { award: award.map(Box::new), ..CaseResult::new(verdict) };
        if verdict != Verdict::Accepted {
            let said = message.lines().chain(judge_message.lines()).next();
            let said = said.map(|line| line.chars().take(120).collect());
            let award = result.award.clone().filter(|_| !is_nothing);
            result.doubt = outcome.doubt.clone().map(Box::new);
            result = result.because(Reason::Ruling { tool, said, award });
        }
        if !message.is_empty() {
            result.detail_mut().add(Evidence::Message(message.as_str().into()));
        }
        if !judge_message.is_empty() {
            result.detail_mut().add(Evidence::JudgeMessage(judge_message.as_str().into()));
        }
        Ok(result)
    }
}

impl CheckerCall {
    pub fn job<'a>(&'a self, tool: &'a Tool) -> Job<'a> {
        Job { stdin: self.stdin.as_ref(), files: &self.files, ..tool.job(&self.args) }
    }
}

impl Handover {
    /// Takes the next input from the feedback folder, if there is one, and keeps the rest for then.
    fn keep(&mut self, tool: &Tool, ruling: &Ruling, feedback: &Scratch) -> Result<()> {
        let Some(next) = feedback.open(NEXT_PASS) else { return Ok(()) };
        if !ruling.accepted {
            let cause = format!("the {} failed: it rejected, yet wrote {NEXT_PASS}", tool.name);
            return Err(
                Error::new(cause).advise("write that file only once the pass is known to be right")
            );
        }
        self.next_input = Some(Data::collect(next)?);
        let copy = self.feedback.insert(TempFolder::new()?).path();
        feedback.copy_out("", copy)?;
        let _ = std::fs::remove_file(copy.join(NEXT_PASS));
        Ok(())
    }
}
