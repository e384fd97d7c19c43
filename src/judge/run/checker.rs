//! Running checkers, and turning what they and interactors say into a verdict.
//!
//! A checker gets its files as descriptors that it can only read, so the output reaches it as
//! data and nothing else.

use std::io::Read;
use std::path::Path;

use super::attempt::Trial;
use super::data::Data;
use super::multi_pass::Handover;
use super::tool::Tool;
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::pool::{Slot, Worker};
use crate::judge::protocol::{self, Paths, Reply, Ruling};
use crate::problem::scoring::{Mark, Scale};
use crate::problem::{Protocol, Role};
use crate::process::{Ending, Ends, Job, Outcome, Scratch};
use crate::results::{CaseResult, Evidence, Reason, Verdict};

/// How much of a file in the feedback folder is read, in bytes.
const MAX_FEEDBACK: u64 = 8000;

/// A checker or an interactor.
pub struct Checker {
    pub tool: Tool,
    pub protocol: Protocol,
    scale: Scale,
}

impl Checker {
    pub fn build(judge: &Judge, worker: &mut Worker, role: &Role, noun: &str) -> Result<Self> {
        let tool = judge.tool(worker, &role.source, noun)?;
        Ok(Self { tool, protocol: role.protocol, scale: judge.problem.roles.scale })
    }

    /// Whether this ending can be anything but a rejection or a failure.
    pub fn may_accept(&self, ending: Ending) -> bool {
        matches!(ending, Ending::Exited(code) if (protocol::of(self.protocol).may_accept)(code))
    }

    /// Reads the verdict of a finished run. `printed` is what is kept of the program's output.
    pub fn ruling(
        &self,
        outcome: &Outcome,
        stdout: &[u8],
        feedback: Option<&Scratch>,
        printed: &Data,
    ) -> Result<Ruling> {
        let Ending::Exited(code) = outcome.ending else { return Err(self.tool.broke(outcome)) };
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
            language: self.tool.program.language(),
            scale: self.scale,
        };
        match (protocol::of(self.protocol).parse)(&reply) {
            Ok(ruling) => Ok(Ruling { doubt: outcome.doubt.clone(), ..ruling }),
            Err(how) => Err(self.tool.failed(&how, outcome)),
        }
    }

    /// A checker that the sandbox may have tripped is asked again before it rejects or fails.
    /// `data` holds the input, the answer and the output.
    pub(super) fn run(
        &self,
        worker: &mut Worker,
        trial: &Trial,
        data: [&Data; 3],
        handover: Option<&mut Handover>,
    ) -> Result<Ruling> {
        let mut run = || self.run_once(worker, trial, data, handover.as_deref());
        let (mut stdout, mut outcome, mut feedback) = run()?;
        if outcome.inconclusive && !self.may_accept(outcome.ending) {
            (stdout, outcome, feedback) = run()?;
        }
        let ruling = self.ruling(&outcome, &stdout.head, feedback.as_ref(), data[2])?;
        if let Some((handover, feedback)) = handover.zip(feedback) {
            handover.keep(self, &ruling, &feedback)?;
        }
        Ok(ruling)
    }

    fn run_once(
        &self,
        worker: &mut Worker,
        trial: &Trial,
        data: [&Data; 3],
        handover: Option<&Handover>,
    ) -> Result<(Ends, Outcome, Option<Scratch>)> {
        let (tool, convention) = (&self.tool, protocol::of(self.protocol));
        let launcher = worker.launchers.get(Slot::Tool(tool.slot));
        let files = [data[0].input()?, data[1].input()?, data[2].input()?];
        let (files, stdin, feedback) = if convention.uses_feedback {
            (&files[..2], Some(&files[2]), Some(launcher.scratch(&tool.command, &tool.limits)?))
        } else {
            (&files[..], None, None)
        };
        if let Some((handover, feedback)) = handover.zip(feedback.as_ref()) {
            handover.restore(feedback)?;
        }
        let [input, answer, output] = [0, 1, 2].map(Job::file_name);
        let folder = feedback.as_ref().map_or(Path::new(""), Scratch::name);
        let mut args = (convention.checker_args)(Paths { input, answer, output, feedback: folder });
        args.extend(trial.settings.checker_args.iter().map(Into::into));
        let (stdout, outcome) = launcher.capture(Job { stdin, files, ..tool.job(&args) })?;
        Ok((stdout, outcome, feedback))
    }
}

impl Judge {
    /// Asks each checker in turn, until one rejects.
    pub(super) fn check(
        &self,
        worker: &mut Worker,
        trial: &Trial,
        output: &Data,
    ) -> Result<CaseResult> {
        let input = trial.input.as_fed(trial.settings)?;
        let answer = trial
            .answer
            .as_ref()
            .map_or(Ok(Data::default()), |answer| answer.as_answer(trial.settings))?;
        let mut result = CaseResult::new(Verdict::Accepted);
        for checker in &self.checkers {
            let ruling = checker.run(worker, trial, [&input, &answer, output], None)?;
            let next = self.ruled(checker, trial, ruling)?;
            if next.verdict == Verdict::WrongAnswer {
                return Ok(next);
            } else if result.award.is_none() {
                result = next;
            }
        }
        Ok(result)
    }

    /// Whether a checker's number is full marks, which depends on what the case is worth.
    fn standing(&self, checker: &Checker, trial: &Trial, award: &Mark) -> Result<Verdict> {
        let status = self.problem.scheme.status_of(trial.case, award);
        status.map_err(|why| Error::new(format!("the {} failed: {why}", checker.tool.name)))
    }

    pub(super) fn ruled(
        &self,
        checker: &Checker,
        trial: &Trial,
        ruling: Ruling,
    ) -> Result<CaseResult> {
        let Ruling { accepted, award, message, judge_message, doubt } = ruling;
        let verdict = match &award {
            _ if !accepted => Verdict::WrongAnswer,
            None => Verdict::Accepted,
            Some(award) => self.standing(checker, trial, award)?,
        };
        let nothing = matches!(&award, Some(Mark::Fraction(number) | Mark::Points(number)) if number.is_zero());
        let verdict =
            if verdict == Verdict::Partial && nothing { Verdict::WrongAnswer } else { verdict };
        let mut result = CaseResult::new(verdict);
        if verdict != Verdict::Accepted {
            let said = message.lines().chain(judge_message.lines()).next();
            result.doubt = doubt.map(Box::new);
            result = result.because(Reason::Ruling {
                tool: checker.tool.name.clone(),
                said: said.map(|line| line.chars().take(120).collect()),
                award: award.clone().filter(|_| !nothing).map(Box::new),
            });
        }
        if !message.is_empty() {
            result.detail_mut().add(Evidence::Message(message.as_str().into()));
        }
        if !judge_message.is_empty() {
            result.detail_mut().add(Evidence::JudgeMessage(judge_message.as_str().into()));
        }
        Ok(CaseResult { award: award.map(Box::new), ..result })
    }
}
