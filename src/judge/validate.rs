//! Holding an input to the format or the built-in problem, and to the setter's validators.

use std::sync::{Arc, OnceLock};

use super::pool::{Slot, Worker};
use super::{Data, Judge, Tool, protocol, run};
use crate::error::{Error, Result};
use crate::format::Reach;
use crate::problem::{Case, CaseSettings, Validator};
use crate::process::{Ending, Job, Outcome};

/// What pyctd exits with if the script is at fault, and not the input.
const CHECKTESTDATA_FAULT: i32 = 2;

/// Of a valid input, a format says what its values reach.
type Validity = Result<Option<Reach>, Invalid>;

/// Why an input is not valid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invalid {
    /// Such as `validator val.cpp`.
    pub validator: String,
    pub line: Option<u64>,
    pub cause: String,
    /// How a validator program ended.
    pub ending: Option<Ending>,
    /// The program took nothing from its stdin.
    pub is_unread: bool,
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, says the {}", self.cause, self.validator)
    }
}

impl Judge {
    pub fn has_validator(&self) -> bool {
        self.problem.roles.inputs.validator.is_some()
    }

    /// The first objection of the model or the validators. They see what submissions see.
    pub fn validate(
        &self,
        worker: &mut Worker,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Option<Invalid>> {
        Ok(self.examine_input(worker, input, settings)?.err())
    }

    /// As [`Self::validate`]. Of a valid input, a format also says what its values reach.
    pub fn examine_input(
        &self,
        worker: &mut Worker,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Validity> {
        let outcome = self.ask_model(input, settings)?;
        if outcome.is_err() {
            return Ok(outcome);
        }
        Ok(self.ask_programs(worker, input, settings)?.map_or(outcome, Err))
    }

    /// What a case's values reach, if a format finds its input valid.
    pub fn reach(&self, case: &Case) -> Result<Option<Reach>> {
        Ok(self.ask_model(&Data::input_of(case), &case.settings)?.ok().flatten())
    }

    fn ask_model(&self, input: &Data, settings: &CaseSettings) -> Result<Validity> {
        let Some(model) = self.problem.roles.inputs.validating_model() else { return Ok(Ok(None)) };
        let model = Arc::clone(model).under(&settings.conditions)?;
        let (input, validator) = (input.as_fed(settings)?, model.name("validator"));
        let outcome = input.blame(model.validate(&mut input.reader()?))?;
        Ok(outcome.map_err(|Error { line, cause, .. }| Invalid {
            validator,
            line,
            cause,
            ending: None,
            is_unread: false,
        }))
    }

    /// The first objection of the setter's validators alone.
    pub fn ask_programs(
        &self,
        worker: &mut Worker,
        input: &Data,
        settings: &CaseSettings,
    ) -> Result<Option<Invalid>> {
        let roles = self.problem.roles.inputs.validators();
        let named = settings.groups.iter().map(|name| Some(name.as_str()));
        let mut groups = Vec::from_iter(named.chain(settings.groups.is_empty().then_some(None)));
        groups.dedup_by_key(|group| Vec::from_iter(roles.iter().map(|role| role.args_for(*group))));
        for group in groups.into_iter().filter(|_| !roles.is_empty()) {
            if let Some(mut invalid) =
                ask(self, worker, ValidatedFile::Input(group), &[input], settings)?
            {
                let told = group.filter(|_| {
                    roles.iter().any(|role| role.args_for(group) != role.args_for(None))
                });
                invalid.validator.extend(told.map(|group| format!(" for group {group}")));
                return Ok(Some(invalid));
            }
        }
        Ok(None)
    }

    /// The first objection of the problem's answer validators.
    pub fn validate_answer(&self, worker: &mut Worker, case: &Case) -> Result<Option<Invalid>> {
        let data = [&Data::File(case.answer_path().into()), &Data::File(case.input.clone())];
        ask(self, worker, ValidatedFile::Answer, &data, &case.settings)
    }
}

/// The validators of inputs, and those of answers. Each kind is built when it is first needed.
pub(super) type BuiltValidators = [OnceLock<Result<Vec<Tool>>>; 2];

enum ValidatedFile<'a> {
    /// As a case of this group.
    Input(Option<&'a str>),
    Answer,
}

/// Each validator gets the first of `data` as its stdin, and the rest by path.
fn ask(
    judge: &Judge,
    worker: &mut Worker,
    what: ValidatedFile,
    data: &[&Data],
    settings: &CaseSettings,
) -> Result<Option<Invalid>> {
    let (all, [of_inputs, of_answers]) = (&judge.problem.roles, &judge.validators);
    let (roles, built, noun, args_by_name, group) = match what {
        ValidatedFile::Input(group) => {
            (all.inputs.validators(), of_inputs, "validator", &settings.validator_args, group)
        }
        ValidatedFile::Answer => (
            &all.answers.validators[..],
            of_answers,
            "answer validator",
            &settings.answer_validator_args,
            None,
        ),
    };
    let build = || roles.iter().map(|role| judge.tool(worker, &role.source, noun)).collect();
    let tools = built.get_or_init(build).as_ref().map_err(Error::clone)?;
    let data = data.iter().map(|data| data.as_fed(settings)).collect::<Result<Vec<_>>>()?;
    for (role, tool) in roles.iter().zip(tools) {
        let own_args = match args_by_name.get(&role.name) {
            None if !args_by_name.is_empty() => continue,
            own_args => own_args.into_iter().flatten().map(Into::into),
        };
        let mut args: Vec<_> = (0..data.len() - 1).map(Job::file_name).chain(own_args).collect();
        args.extend(role.args_for(group).into_iter().map(Into::into));
        let is_script = role.is_checktestdata();
        let files = data.iter().map(Data::input).collect::<Result<Vec<_>>>()?;
        let args = if is_script { &[] } else { &args[..] };
        let job = Job { stdin: Some(&files[0]), files: &files[1..], ..tool.job(args) };
        let launcher = worker.launchers.get(Slot::Tool(tool.slot));
        if let Some(folder) = &settings.files {
            launcher.scratch(&tool.command, &tool.limits)?.copy_in(folder)?;
        }
        let (stdout, outcome) = judge.executor.beside_others(|| launcher.capture(job))?;
        let valid = role.protocol.map_or(0, |protocol| protocol::of(protocol).valid_input);
        match outcome.ending {
            Ending::Exited(code) if code == valid || is_script && code == 0 => {}
            Ending::Exited(CHECKTESTDATA_FAULT) if is_script => return Err(tool.broke(&outcome)),
            // A failed assertion is a common way to object. After a doubt, the input may be valid.
            Ending::Exited(_) | Ending::Signalled(_) if outcome.doubt.is_none() => {
                let is_unread = files[0].is_unread() && data[0].size()? > 0;
                let invalid = objection(role, tool, &outcome, &stdout.head);
                return Ok(Some(Invalid { is_unread, ..invalid }));
            }
            _ => return Err(tool.broke(&outcome)),
        }
    }
    Ok(None)
}

/// What a validator objected to, which most say last, and the line of the input that it names.
fn objection(role: &Validator, tool: &Tool, outcome: &Outcome, stdout: &[u8]) -> Invalid {
    let stderr = run::stderr(outcome, Some(&tool.program));
    let said = String::from_utf8_lossy(stderr.as_deref().unwrap_or(stdout));
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let message = match role.is_checktestdata() {
        true => lines.next().map(with_place_in_words),
        false => lines.next_back().map(str::to_owned),
    };
    let cause = message.map_or_else(
        || run::reason(outcome, &tool.limits).to_string(),
        |line| line.chars().take(300).collect(),
    );
    let line =
        cause.to_ascii_lowercase().split("line ").skip(1).find_map(|after| {
            after.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok()
        });
    let cause = cause.trim_start_matches("FAIL ").into();
    let ending = Some(outcome.ending);
    Invalid { validator: tool.name.clone(), line, cause, ending, is_unread: false }
}

/// pyctd starts its message with `LINE:COLUMN`.
fn with_place_in_words(message: &str) -> String {
    let spelt = message.split_once(' ').and_then(|(place, cause)| {
        let (line, column) = place.split_once(':')?;
        let (line, column) = (line.parse::<u64>().ok()?, column.parse::<u64>().ok()?);
        Some(format!("line {line}, column {column}: {cause}"))
    });
    spelt.unwrap_or_else(|| message.into())
}
