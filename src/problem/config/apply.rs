//! Laying the merged keys over a folder's cases or a package.

use std::path::{Path, PathBuf};

use super::cases::{apply_case_tables, apply_to_all, change_settings};
use super::keys::{Config, LimitsTable};
use super::sourced::Sourced;
use super::{conflicts, groups, plan, solutions, submission, test_suite};
use crate::base::units::Bytes;
use crate::error::{Error, Result};
use crate::problem::limits::TimeLimit;
use crate::problem::model::{CommandUnderTest, Problem};
use crate::problem::paths::or_dot;
use crate::problem::request::LoadRequest;
use crate::problem::roles::{
    DeclaredFormat, GeneratorCall, Protocol, Provider, Role, Roles, Task, Validator, ValidatorArgs,
};
use crate::program::Source;

pub fn apply(problem: &mut Problem, keys: &Config, request: &LoadRequest) -> Result<()> {
    problem.config.clone_from(&keys.path);
    problem.tables.clone_from(&keys.tables);
    problem.hidden.extend(keys.tables.iter().map(|(file, _)| file).chain(&keys.path).cloned());
    problem.checks.allow.clone_from(&keys.check.allow);
    problem.io.input = keys.io.input.clone().or(problem.io.input.take());
    problem.io.output = keys.io.output.clone().or(problem.io.output.take());
    apply_limits(problem, &keys.limits);
    apply_roles(problem, keys)?;
    plan::apply_plan(problem, keys, request.has_planned_cases)?;
    add_tests(problem, keys, request)?;
    apply_to_all(problem, keys)?;
    apply_case_tables(problem, &keys.case)?;
    if let Some(max) = request.max_memory {
        cap_memory(problem, &keys.limits, max)?;
    }
    let judged = super::manual::set_apart(problem, &keys.group)?;
    groups::apply_groups(problem, &judged)?;
    if let (Some(table), []) = (&keys.tests, &judged[..]) {
        test_suite::apply_weights(problem, table)?;
    }
    solutions::apply_solutions(problem, keys)?;
    apply_program(problem, keys);
    if let Some(builtin) = keys.problem {
        builtin.fill(&mut problem.roles);
    }
    submission::apply_submission(problem, &keys.submission, &judged)?;
    conflicts::refuse(problem, keys, &request.keys)
}

/// Adds a case for each unit test. The limits and the reference must be known.
fn add_tests(problem: &mut Problem, keys: &Config, request: &LoadRequest) -> Result<()> {
    let Some(table) = &keys.tests else { return Ok(()) };
    let suite = problem.tests.insert(test_suite::suite(table, keys)?).clone();
    let tests = match (&table.list, request.list_tests) {
        (Some(listed), _) => listed.clone(),
        (None, _) if problem.roles.answers.reference().is_none() => {
            let error = table.files.error("unit tests need a `reference`, whose run lists them");
            return Err(
                error.advise("name a solution that passes them all, before the first table")
            );
        }
        (None, Some(list)) => {
            let mut alone = Problem { cases: Vec::new(), ..problem.clone() };
            submission::apply_submission(&mut alone, &keys.submission, &[])?;
            list(alone, &request.settings(keys))?
        }
        (None, None) => Vec::new(),
    };
    test_suite::add_cases(problem, &suite, tests);
    Ok(())
}

fn apply_limits(problem: &mut Problem, keys: &LimitsTable) {
    let (limits, stated) = (&mut problem.limits, keys.stated());
    limits.time = stated.time.map_or(limits.time, TimeLimit::Fixed);
    limits.wall = stated.wall;
    limits.memory = stated.memory.unwrap_or(limits.memory);
    limits.output = stated.output.or(limits.output);
}

/// Lowers the default limit to `--max-memory`, and refuses a higher one that was asked for.
fn cap_memory(problem: &mut Problem, keys: &LimitsTable, max: Bytes) -> Result<()> {
    if keys.memory.is_none() && !problem.package.is_some_and(|package| package.states_memory) {
        problem.limits.memory = problem.limits.memory.min(max);
    }
    let of_cases = problem.cases.iter().filter_map(|case| case.settings.limits.memory);
    let limit = of_cases.fold(problem.limits.memory, Bytes::max);
    if limit > max {
        return Err(Error::new(format!("the memory limit of {limit} is more than --max-memory"))
            .advise("lower the limit, or use a larger machine"));
    }
    Ok(())
}

fn apply_roles(problem: &mut Problem, keys: &Config) -> Result<()> {
    let (roles, all) = (&mut problem.roles, 0..problem.cases.len());
    if let Some(reference) = &keys.reference {
        roles.answers.solver = Some(Provider::Program(Source::trusted(reference.path())));
    }
    if let Some(line) = &keys.generator {
        let call = GeneratorCall::parse(line, |path| line.resolve(path));
        let call = call.map_err(|why| line.error(format!("the generator: {why}")))?;
        roles.inputs.generator = Some(Provider::Program(call.seeded()));
    }
    roles.scale = keys.checker.scale.unwrap_or(roles.scale);
    if let Some(program) = &keys.checker.program {
        let checker = role("checker", program, keys.checker.protocol)?;
        // A package's arguments mean nothing to a checker of another protocol.
        if checker.protocol != Protocol::Kattis {
            change_settings(&mut problem.cases, all.clone(), |case| case.checker_args.clear());
        }
        roles.checkers = vec![checker];
    }
    roles.task = task(roles, keys)?;
    if let Some(program) = &keys.validator.program {
        let protocol = keys.validator.protocol.filter(|&protocol| protocol != Protocol::Cms);
        let mut validator = Validator::new(Source::trusted(program.path()), protocol);
        validator.args = match &keys.validator.args {
            Some(words) => ValidatorArgs::Written(words.0.clone()),
            None => ValidatorArgs::Group,
        };
        change_settings(&mut problem.cases, all, |case| {
            case.validator_args.retain(|name, _| *name == validator.name);
        });
        roles.inputs.validator = Some(Provider::Program(vec![validator]));
        roles.inputs.idle_validators.clear();
    }
    if let Some(format) = &keys.format {
        roles.inputs.declare(DeclaredFormat::read(format.path(), format.file().is_none())?);
    }
    Ok(())
}

/// The task of `roles`, with the config's interactor and `passes` in place of its own.
fn task(roles: &Roles, keys: &Config) -> Result<Task> {
    let interactor = match &keys.interactor.program {
        Some(program) => Some(role("interactor", program, keys.interactor.protocol)?),
        None => roles.task.interactor().cloned(),
    };
    if let Some(Role { protocol: Protocol::Cms, source }) = interactor {
        return Err(Error::new("interactors in the cms protocol are not supported")
            .in_file(source.path)
            .advise("use testlib or kattis"));
    }
    let passes = match (&keys.passes, roles.task.max_passes()) {
        (Some(passes), _) if passes.value != 1 => passes.clone(),
        (None, Some(passes)) => Sourced::flag(passes),
        _ => return Ok(Task::new(interactor, None)),
    };
    if !(1..=Task::MAX_PASSES).contains(&passes.value) {
        return Err(passes.error(format!("`passes` must be from 1 to {}", Task::MAX_PASSES)));
    }
    let only_checker = roles.checkers.first().filter(|_| roles.checkers.len() == 1);
    if interactor.as_ref().or(only_checker).is_none_or(|role| role.protocol != Protocol::Kattis) {
        return Err(passes
            .error("several passes need one checker or an interactor in the kattis protocol")
            .advise("it asks for another pass by writing nextpass.in in its feedback folder"));
    }
    Ok(Task::new(interactor, Some(passes.value)))
}

/// A checker or interactor, which must have a protocol.
fn role(name: &str, program: &Sourced<PathBuf>, protocol: Option<Protocol>) -> Result<Role> {
    if let Some(protocol) = protocol {
        return Ok(Role { source: Source::trusted(program.path()), protocol });
    }
    let error =
        program.error(format!("the {name} has no protocol, and a guess could give wrong verdicts"));
    let choices = Protocol::CHOICES;
    Err(match program.file() {
        Some(_) => error.advise(format!("set `protocol` under [{name}] to one of:{choices}")),
        None => {
            error.in_file(program.path()).advise(format!("add --protocol with one of:{choices}"))
        }
    })
}

/// What runs when no program is named.
fn apply_program(problem: &mut Problem, keys: &Config) {
    problem.program = keys.program.as_ref().map(Sourced::path);
    problem.own = keys.command_under_test();
}

impl Config {
    pub(in crate::problem) fn command_under_test(&self) -> CommandUnderTest {
        let all = [&self.command, &self.build, &self.setup, &self.teardown];
        let file = all.into_iter().flatten().find_map(Sourced::file);
        let [command, build, setup, teardown] = all.map(|line| Some(line.as_ref()?.0.clone()));
        CommandUnderTest {
            command,
            build,
            setup,
            teardown,
            skip_exit_code: self.skip_exit_code.map(|code| code.get().into()),
            env: self.env.clone(),
            folder: or_dot(file.and_then(Path::parent).unwrap_or(self.folder())).to_owned(),
        }
    }
}
