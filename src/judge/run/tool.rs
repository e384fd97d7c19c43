//! The setter's programs: building them, and the roles of reference, validator and generator.
//!
//! A tool that fails is our failure, so it is an `Err` that carries the end of its stderr.

use std::collections::BTreeMap;
use std::ffi::OsString;

use std::time::Duration;

use super::attempt::Trial;
use super::data::Data;
use super::ending;
use super::runnable::Runnable;
use crate::error::{Error, Result};
use crate::judge::pool::{Slot, Worker};
use crate::judge::{Judge, protocol};
use crate::problem::{Case, CaseSettings, Filler, InputModel, Validator};
use crate::process::{Command, Ending, Job, Limits, Outcome};
use crate::program::{Built, Program, Source};
use crate::results::Verdict;
use crate::units::Bytes;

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

/// Why an input is not valid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invalid {
    /// Such as `validator val.cpp`.
    pub validator: String,
    pub line: Option<u64>,
    pub cause: String,
    pub exit_code: Option<i32>,
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, says the {}", self.cause, self.validator)
    }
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
                Some(Filler::Model(simulator)) => return Ok(Some(self.simulator(*simulator))),
                Some(Filler::Program(source)) => source,
            };
            let Tool { program, slot, .. } = self.tool(worker, source, "reference")?;
            Ok(Some(Runnable {
                is_reference: true,
                ..Runnable::built(program, self.tool_limits(), Slot::Tool(slot))
            }))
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
        let attempt = self.attempt(worker, reference, trial);
        let stderr = attempt.result.detail.as_ref().and_then(|detail| detail.stderr.as_deref());
        let is_clean = matches!(attempt.result.verdict, Verdict::Unchecked | Verdict::Accepted);
        let output = attempt.output.filter(|_| is_clean);
        output.ok_or_else(|| failure("reference", &attempt.result.reason().to_string(), stderr))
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

    pub fn has_validator(&self) -> bool {
        self.problem.roles.inputs.validator.is_some()
    }

    /// The first objection of the external validators or, if there are none, of the built-in one.
    /// They see the clean file, as submissions do.
    pub fn validate(
        &self,
        worker: &mut Worker,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Option<Invalid>> {
        let roles = match &self.problem.roles.inputs.validator {
            None => return Ok(None),
            Some(Filler::Model(model)) => {
                return Ok(models_objection(&**model, &input.for_model()?));
            }
            Some(Filler::Program(roles)) => roles,
        };
        let build =
            || roles.iter().map(|role| self.tool(worker, &role.source, "validator")).collect();
        let tools = self.validators.get_or_init(build).as_ref().map_err(Error::clone)?;
        self.ask_validators(
            worker,
            roles.iter().zip(tools),
            &settings.validator_args,
            &[input],
            settings,
        )
    }

    /// The first objection of the problem's answer validators, as built in `tools`.
    pub fn validate_answer(
        &self,
        worker: &mut Worker,
        tools: &[Tool],
        case: &Case,
    ) -> Result<Option<Invalid>> {
        let validators = self.problem.roles.answers.validators.iter().zip(tools);
        let data = [&Data::File(case.answer_path().into()), &Data::File(case.input.clone())];
        let settings = &case.settings;
        self.ask_validators(worker, validators, &settings.answer_validator_args, &data, settings)
    }

    /// Each gets the first of `data` as its stdin, and the rest by path.
    fn ask_validators<'a>(
        &self,
        worker: &mut Worker,
        validators: impl Iterator<Item = (&'a Validator, &'a Tool)>,
        args_by_name: &BTreeMap<String, Vec<String>>,
        data: &[&Data],
        settings: &CaseSettings,
    ) -> Result<Option<Invalid>> {
        let data = data.iter().map(|data| data.as_fed(settings)).collect::<Result<Vec<_>>>()?;
        for (role, tool) in validators {
            let own_args = match args_by_name.get(&role.name) {
                None if !args_by_name.is_empty() => continue,
                own_args => own_args.into_iter().flatten().map(Into::into),
            };
            let args: Vec<_> = (0..data.len() - 1).map(Job::file_name).chain(own_args).collect();
            let files = data.iter().map(Data::input).collect::<Result<Vec<_>>>()?;

            let job = Job { stdin: Some(&files[0]), files: &files[1..], ..tool.job(&args) };
            let launcher = worker.launchers.get(Slot::Tool(tool.slot));
            if let Some(folder) = &settings.files {
                launcher.scratch(&tool.command, &tool.limits)?.copy_in(folder)?;
            }
            let (stdout, outcome) = self.executor.beside_others(|| launcher.capture(job))?;
            let valid = role.protocol.map_or(0, |protocol| protocol::of(protocol).valid_input);
            match outcome.ending {
                Ending::Exited(code) if code == valid => {}
                // The input may be valid for all that this says.
                _ if outcome.doubt.is_some() => return Err(tool.broke(&outcome)),
                // A failed assertion is a common way for a validator to object.
                Ending::Exited(_) | Ending::Signalled(_) => {
                    return Ok(Some(objection(tool, &outcome, &stdout.head)));
                }
                Ending::Exceeded(_) | Ending::Cancelled => return Err(tool.broke(&outcome)),
            }
        }
        Ok(None)
    }

    pub(super) fn tool_limits(&self) -> Limits {
        let stated = &self.problem.limits;
        let memory = stated.checker_memory.unwrap_or(MEMORY.max(stated.memory));
        Limits::new(stated.checker_time.unwrap_or(TIME.max(self.limits.cpu * 2)), memory, OUTPUT)
    }
}

fn models_objection(model: &dyn InputModel, input: &[u8]) -> Option<Invalid> {
    let Error { line, cause, .. } = model.validate(input).err()?;
    Some(Invalid { validator: format!("{model} validator"), line, cause, exit_code: None })
}

/// The last thing that a validator said, and the line of the input that it names.
fn objection(tool: &Tool, outcome: &Outcome, stdout: &[u8]) -> Invalid {
    let stderr = ending::stderr(outcome, Some(&tool.program));
    let said = String::from_utf8_lossy(stderr.as_deref().unwrap_or(stdout));
    let last = said.lines().map(str::trim).rfind(|line| !line.is_empty());
    let cause = last.map_or_else(
        || ending::reason(outcome, &tool.limits).to_string(),
        |line| line.chars().take(300).collect(),
    );
    let line =
        cause.to_ascii_lowercase().split("line ").skip(1).find_map(|after| {
            after.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok()
        });
    let exit_code = if let Ending::Exited(code) = outcome.ending { Some(code) } else { None };
    Invalid {
        validator: tool.name.clone(),
        exit_code,
        line,
        cause: cause.trim_start_matches("FAIL ").into(),
    }
}

fn failure(name: &str, how: &str, stderr: Option<&[u8]>) -> Error {
    let stderr =
        stderr.map(|text| format!(":\n{}", String::from_utf8_lossy(text.trim_ascii_end())));
    Error::new(format!("the {name} failed: {how}{}", stderr.unwrap_or_default()))
}
