//! The setter's programs other than solutions: checkers, interactors, validators and generators.
//!
//! A tool that fails is our failure, so it is an `Err` that carries the end of its stderr.

use std::ffi::OsString;
use std::time::Duration;

use super::pool::{Slot, Worker};
use super::run::{reason, stderr};
use super::{Data, Judge};
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::process::{Command, Ending, Job, Limits, Outcome};
use crate::program::{Built, MissingImports, Program, Source};

/// The least CPU time that a tool gets for one run. It gets twice the problem's if that is more.
const TIME: Duration = Duration::from_secs(10);
/// In its place while a package's tests are built, which its own tools do once and without a limit.
const BUILDING_TIME: Duration = Duration::from_secs(120);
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
        self.failed(&reason(outcome, &self.limits).to_string(), outcome)
    }

    pub(super) fn failed(&self, how: &str, outcome: &Outcome) -> Error {
        let how = match &outcome.doubt {
            Some(doubt) => format!("{how}, after {doubt}"),
            None => how.to_owned(),
        };
        failure(&self.name, &how, stderr(outcome, Some(&self.program)).as_ref())
    }
}

impl Judge {
    /// Builds one of the setter's programs. `noun` names its role.
    pub fn tool(&self, worker: &mut Worker, source: &Source, noun: &str) -> Result<Tool> {
        let name = format!("{noun} {}", source.path.file_name().unwrap_or_default().display());
        let program = match compile(self, worker, source)? {
            Built::Ready(program) => program,
            Built::Rejected { message, .. } => {
                let cause = format!("the {noun} does not compile:\n{message}");
                let error = Error::new(cause.trim_end()).in_file(self.problem.shown(&source.path));
                return Err(Error { advice: advice_on_build(self, worker, source), ..error });
            }
        };
        let base = limits(self);
        let (command, limits) = (program.command(&base), program.limits(base));
        Ok(Tool { name, program, command, limits, slot: self.executor.next_tool_slot() })
    }

    /// What a program imports, and this machine lacks.
    pub fn missing_imports(
        &self,
        worker: &mut Worker,
        source: &Source,
        has_built: bool,
    ) -> Result<MissingImports> {
        let launcher = worker.launchers.get(Slot::Main);
        self.executor.beside_others(|| self.builder.missing_imports(launcher, source, has_built))
    }

    /// Runs a tool that takes no input, such as a generator, among its data files, and keeps
    /// what it prints.
    pub fn produce(&self, worker: &mut Worker, tool: &Tool, args: &[OsString]) -> Result<Data> {
        let job = Job { likely_output: None, ..tool.job(args) };
        let launcher = worker.launchers.get(Slot::Tool(tool.slot));
        if tool.program.data_sizes().len() > 0 {
            let scratch = launcher.scratch(&tool.command, &tool.limits)?;
            tool.program.stage_data(scratch.path(), None)?;
        }
        let (output, outcome) = self.executor.beside_others(|| {
            let mut running = launcher.start(job)?;
            Result::<_>::Ok((Data::collect(&mut running)?, running.finish()?))
        })?;
        if outcome.ending == Ending::Exited(0) { Ok(output) } else { Err(tool.broke(&outcome)) }
    }
}

/// What this machine lacks for a tool that does not compile, if anything.
fn advice_on_build(judge: &Judge, worker: &mut Worker, source: &Source) -> Option<String> {
    let missing = judge.missing_imports(worker, source, false).ok()?.names;
    if missing.iter().any(|name| name.ends_with("testlib.h")) {
        return Some("put testlib.h beside it, from github.com/MikeMirzayanov/testlib".into());
    }
    if !missing.is_empty() {
        return Some(format!("put {} beside it, or install that", missing.join(", ")));
    }
    judge.builder.lacks_declared_toolchain(source).map(|doubt| doubt.to_string())
}

pub(super) fn compile(judge: &Judge, worker: &mut Worker, source: &Source) -> Result<Built> {
    judge.executor.beside_others(|| judge.builder.build(worker.launchers.get(Slot::Main), source))
}

/// A tool's limits, before its language's allowance.
pub(super) fn limits(judge: &Judge) -> Limits {
    let stated = &judge.problem.limits;
    let memory = stated.checker_memory.unwrap_or(MEMORY.max(stated.memory));
    let least = if judge.problem.has_tests_to_build() { BUILDING_TIME } else { TIME };
    Limits::new(stated.checker_time.unwrap_or(least.max(judge.limits.cpu * 2)), memory, OUTPUT)
}

pub(super) fn failure(name: &str, how: &str, stderr: Option<&ByteString>) -> Error {
    let stderr =
        stderr.map(|text| format!(":\n{}", String::from_utf8_lossy(text.trim_ascii_end())));
    Error::new(format!("the {name} failed: {how}{}", stderr.unwrap_or_default()))
}
