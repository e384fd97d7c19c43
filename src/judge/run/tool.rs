//! The setter's programs: building them, and the roles of reference and generator.
//!
//! A tool that fails is our failure, so it is an `Err` that carries the end of its stderr.

use std::ffi::OsString;
use std::time::Duration;

use super::attempt::{Attempt, Trial};
use super::data::Data;
use super::ending;
use super::runnable::Runnable;
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::pool::{Slot, Worker};
use crate::problem::{CaseSettings, Provider};
use crate::process::{Command, Ending, Job, Limits, Outcome};
use crate::program::{Built, Program, Source};
use crate::results::Verdict;

/// The least CPU time that a tool gets for one run. It gets twice the problem's if that is more.
const TIME: Duration = Duration::from_secs(10);
const MEMORY: Bytes = Bytes::gib(2);
const OUTPUT: Bytes = Bytes::gib(1);

/// A built checker, interactor, validator or generator.
pub struct Tool {
    /// Such as `checker check.cpp`.
    pub name: String,
    pub program: Box<Program>,
    pub(super) command: Command,
    pub(super) limits: Limits,
    pub(super) slot: usize,
}

impl Tool {
    pub(super) fn job<'a>(&'a self, args: &'a [OsString]) -> Job<'a> {
        Job { args, likely_output: Some(Bytes(0)), ..Job::new(&self.command, self.limits) }
    }

    /// The error for a run that ended as this tool's never should.
    pub(super) fn broke(&self, outcome: &Outcome) -> Error {
        self.failed(&ending::reason(outcome, &self.limits).to_string(), outcome)
    }

    pub(super) fn failed(&self, how: &str, outcome: &Outcome) -> Error {
        let how = match &outcome.doubt {
            Some(doubt) => format!("{how}, after {doubt}"),
            None => how.to_owned(),
        };
        failure(&self.name, &how, ending::stderr(outcome, Some(&self.program)).as_deref())
    }
}

impl Judge {
    /// Builds one of the setter's programs. `noun` names its role.
    pub fn tool(&self, worker: &mut Worker, source: &Source, noun: &str) -> Result<Tool> {
        let name = format!("{noun} {}", source.path.file_name().unwrap_or_default().display());
        let program = match self.build(worker, source)? {
            Built::Ready(program) => program,
            Built::Rejected { message, .. } => {
                let cause = format!("the {noun} does not compile:\n{message}");
                return Err(Error::new(cause.trim_end()).in_file(self.problem.shown(&source.path)));
            }
        };
        let base = self.tool_limits();
        let (command, limits) = (program.command(&base), program.limits(base));
        Ok(Tool { name, program, command, limits, slot: self.executor.next_tool_slot() })
    }

    /// The external reference under a tool's limits, or else the built-in one, if there is either.
    pub fn reference(&self, worker: &mut Worker) -> Result<Option<&Runnable>> {
        let build = || {
            let source = match &self.problem.roles.answers.solver {
                None => return Ok(None),
                Some(Provider::Model(simulator)) => return Ok(Some(self.simulator(*simulator))),
                Some(Provider::Program(source)) => source,
            };
            let mut reference = self.build_reference(worker, source, self.tool_limits())?;
            if let Some(public) = source.without_hidden_files().filter(|_| self.has_visible_cases())
            {
                reference.public =
                    Some(self.build_reference(worker, &public, self.tool_limits())?.into());
            }
            Ok(Some(reference))
        };
        self.reference.get_or_init(build).as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// What the reference prints for an input.
    pub fn answer_to(
        &self,
        worker: &mut Worker,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Data> {
        let trial =
            Trial { input: input.clone(), answer: None, settings, case: None, keep_output: true };
        self.reference_output(worker, &trial)
    }

    /// The same, for a trial that has no answer and keeps its output.
    pub(super) fn reference_output(&self, worker: &mut Worker, trial: &Trial) -> Result<Data> {
        if !self.problem.roles.task.has_output() {
            return Ok(Data::default());
        }
        let reference = self.reference(worker)?.ok_or_else(|| {
            Error::new("there is no reference to take answers from")
                .advise("name a correct solution with --reference, or `reference` in grader.toml")
        })?;
        kept_output(self.attempt(worker, reference, trial))
    }

    /// The external reference, if answers come from one, with no more than this much time for each.
    pub fn hurried_reference(
        &self,
        worker: &mut Worker,
        time: Duration,
    ) -> Result<Option<Runnable>> {
        let roles = &self.problem.roles;
        let Some(source) = roles.answers.reference().filter(|_| roles.task.has_output()) else {
            return Ok(None);
        };
        let usual = self.tool_limits();
        self.build_reference(worker, source, Limits::new(time, usual.memory, usual.output))
            .map(Some)
    }

    fn build_reference(
        &self,
        worker: &mut Worker,
        source: &Source,
        limits: Limits,
    ) -> Result<Runnable> {
        let Tool { program, slot, .. } = self.tool(worker, source, "reference")?;
        Ok(Runnable { is_reference: true, ..Runnable::built(program, limits, Slot::Tool(slot)) })
    }

    /// What such a reference prints for an input, or `None` if it runs out of time or memory.
    pub fn answer_if_able(
        &self,
        worker: &mut Worker,
        reference: &Runnable,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Option<Data>> {
        let trial =
            Trial { input: input.clone(), answer: None, settings, case: None, keep_output: true };
        let attempt = self.attempt(worker, reference, &trial);
        match attempt.result.verdict {
            Verdict::TimeLimit | Verdict::MemoryLimit => Ok(None),
            _ => kept_output(attempt).map(Some),
        }
    }

    /// Runs a tool that takes no input, such as a generator, and keeps what it prints.
    pub fn produce(&self, worker: &mut Worker, tool: &Tool, args: &[OsString]) -> Result<Data> {
        let job = Job { likely_output: None, ..tool.job(args) };
        let (output, outcome) = self.executor.beside_others(|| {
            let mut running = worker.launchers.get(Slot::Tool(tool.slot)).start(job)?;
            Result::<_>::Ok((Data::collect(&mut running)?, running.finish()?))
        })?;
        if outcome.ending == Ending::Exited(0) { Ok(output) } else { Err(tool.broke(&outcome)) }
    }

    pub(super) fn tool_limits(&self) -> Limits {
        let stated = &self.problem.limits;
        let memory = stated.checker_memory.unwrap_or(MEMORY.max(stated.memory));
        Limits::new(stated.checker_time.unwrap_or(TIME.max(self.limits.cpu * 2)), memory, OUTPUT)
    }
}

/// The output that a reference's attempt kept, if it ended cleanly.
fn kept_output(attempt: Attempt) -> Result<Data> {
    let stderr = attempt.result.detail.as_ref().and_then(|detail| detail.stderr());
    let is_clean = matches!(attempt.result.verdict, Verdict::Unchecked | Verdict::Accepted);
    let output = attempt.output.filter(|_| is_clean);
    output.ok_or_else(|| {
        failure("reference", &attempt.result.reason().to_string(), stderr.map(|text| &text[..]))
    })
}

fn failure(name: &str, how: &str, stderr: Option<&[u8]>) -> Error {
    let stderr =
        stderr.map(|text| format!(":\n{}", String::from_utf8_lossy(text.trim_ascii_end())));
    Error::new(format!("the {name} failed: {how}{}", stderr.unwrap_or_default()))
}
