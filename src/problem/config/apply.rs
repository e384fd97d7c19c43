//! Laying the configs, and then the flags, over a folder's cases or a package.

use std::path::PathBuf;

use toml::Spanned;

use super::cases::{apply_case_tables, apply_to_all, change_settings};
use super::groups::apply_groups;
use super::keys::Config;
use super::layers::{Layers, Reach};
use super::plan::apply_plan;
use super::solutions::apply_solutions;
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::problem::limits::TimeLimit;
use crate::problem::model::{OwnCommand, Problem};
use crate::problem::overrides::Overrides;
use crate::problem::paths::or_dot;
use crate::problem::roles::{
    DeclaredFormat, GeneratorCall, Protocol, Provider, Role, Roles, Task, Validator, ValidatorArgs,
};
use crate::program::Source;

pub fn apply(problem: &mut Problem, all: &Layers, flags: &Overrides) -> Result<()> {
    let described = &all.reaching(Reach::Defaults);
    // A package says how it is judged, so only what was written for it can say otherwise.
    let own = &all.reaching(if problem.package.is_some() { Reach::Own } else { Reach::Defaults });
    apply_plan(problem, own, flags)?;
    apply_limits(problem, own, described, flags)?;
    apply_roles(problem, own, flags)?;
    apply_comparison(problem, own, flags);
    apply_to_all(problem, own)?;
    apply_case_tables(problem, own, flags)?;
    let asked = problem.cases.iter().filter_map(|case| case.settings.limits.memory).max();
    if let Some(limit) = asked.filter(|limit| flags.max_memory.is_some_and(|max| *limit > max)) {
        return Err(past_max_memory(limit));
    }
    apply_groups(problem, own)?;
    apply_solutions(problem, own, flags)?;
    apply_program(problem, all);
    problem.io.input = own.get(|keys| keys.io.input.clone()).or(problem.io.input.take());
    problem.io.output = own.get(|keys| keys.io.output.clone()).or(problem.io.output.take());
    if let Some(builtin) = flags.builtin().or(own.get(|keys| keys.problem)) {
        builtin.fill(&mut problem.roles);
    }
    problem.checks.allow =
        described.0.iter().flat_map(|layer| layer.keys.check.allow.clone()).collect();
    super::submission::apply_submission(problem, described)?;
    (problem.config, problem.tables) = (all.files().next(), described.places());
    problem.hidden.extend(all.files());
    super::conflicts::refuse(problem, own, flags)
}

fn apply_limits(
    problem: &mut Problem,
    own: &Layers,
    described: &Layers,
    flags: &Overrides,
) -> Result<()> {
    let (limits, package) = (&mut problem.limits, problem.package);
    let nearest = described.reaching(Reach::Own);
    let layers = |is_stated: bool| if is_stated { own } else { described };
    let time = layers(matches!(limits.time, TimeLimit::Fixed(_)))
        .get(|keys| Some(keys.limits.time.as_ref()?.0));
    let memory = layers(package.is_some_and(|package| package.states_memory))
        .get(|keys| Some(keys.limits.memory.as_ref()?.0));
    let output = layers(package.is_some_and(|package| package.states_output))
        .get(|keys| Some(keys.limits.output.as_ref()?.0));
    let wall = described.get(|keys| Some(keys.limits.wall.as_ref()?.0));

    limits.time = flags.time_limit.or(time).map_or(limits.time, TimeLimit::Fixed);
    limits.memory = flags.memory_limit.or(memory).unwrap_or(limits.memory);
    limits.output = output.or(limits.output);
    // A wall limit that was chosen for another time limit must not undercut a nearer one.
    let has_nearer_time = nearest.get(|keys| keys.limits.wall.as_ref()).is_none()
        && (nearest.get(|keys| keys.limits.time.as_ref()).is_some()
            || time.is_none() && package.is_some());
    limits.wall = wall.filter(|&wall| match limits.time {
        _ if flags.time_limit.is_none() && !has_nearer_time => true,
        TimeLimit::Fixed(time) => time < wall,
        TimeLimit::Derived(_) => false,
    });
    if let Some(max) = flags.max_memory.filter(|max| limits.memory > *max) {
        if flags.memory_limit.or(memory).is_some()
            || package.is_some_and(|package| package.states_memory)
        {
            return Err(past_max_memory(limits.memory));
        }
        limits.memory = max;
    }
    Ok(())
}

fn past_max_memory(limit: crate::base::units::Bytes) -> Error {
    Error::new(format!("the memory limit of {limit} is more than --max-memory"))
        .advise("lower the limit, or use a larger machine")
}

fn apply_comparison(problem: &mut Problem, layers: &Layers, flags: &Overrides) {
    let mode = flags.compare.or(layers.get(|keys| keys.compare.mode));
    let ignore_case =
        if flags.ignore_case { Some(true) } else { layers.get(|keys| keys.compare.ignore_case) };
    let tolerance = flags.tolerance.or(layers.get(|keys| Some(keys.compare.tolerance.as_ref()?.0)));
    if mode.is_none() && ignore_case.is_none() && tolerance.is_none() {
        return;
    }
    if problem.roles.has_decider() {
        let note = "a checker or interactor decides, so comparison settings are unused";
        problem.notes.push(note.into());
    }
    // Without a mode, a package keeps the rules that nothing replaces.
    let amend = |rules: &Rules| {
        let base = mode.map_or_else(|| rules.clone(), |mode| Rules::new(mode, false, None));
        base.amended(ignore_case, tolerance)
    };
    let all = 0..problem.cases.len();
    change_settings(&mut problem.cases, all, |settings| {
        settings.compare = amend(&settings.compare)
    });
    problem.usual_settings.compare = amend(&problem.usual_settings.compare);
}

fn apply_roles(problem: &mut Problem, layers: &Layers, flags: &Overrides) -> Result<()> {
    let (roles, all) = (&mut problem.roles, 0..problem.cases.len());
    if let Some(path) = flags.reference.clone().or_else(|| layers.reference()) {
        roles.answers.solver = Some(Provider::Program(Source::trusted(path)));
    }
    roles.inputs.generator = generator(layers, flags)?.map(|call| Provider::Program(call.seeded()));
    roles.scale = layers.get(|keys| keys.checker.scale).unwrap_or(roles.scale);

    let checker = decider("checker", &flags.checker, flags, layers, |keys| {
        (keys.checker.program.as_ref(), keys.checker.protocol)
    })?;
    let interactor = decider("interactor", &flags.interactor, flags, layers, |keys| {
        (keys.interactor.program.as_ref(), keys.interactor.protocol)
    })?;
    if flags.protocol.is_some()
        && !flags.names_a_tool()
        && checker.is_none()
        && interactor.is_none()
    {
        return Err(Error::new("--protocol has no program to apply to")
            .advise("name one with --checker, --interactor or --validator, or leave it out"));
    }
    if let Some(checker) = checker {
        // A package's arguments mean nothing to a checker of another protocol.
        if checker.protocol != Protocol::Kattis {
            change_settings(&mut problem.cases, all.clone(), |case| case.checker_args.clear());
        }
        roles.checkers = vec![checker];
    }
    if let Some(Role { protocol: Protocol::Cms, source }) = interactor {
        return Err(Error::new("interactors in the cms protocol are not supported")
            .in_file(source.path)
            .advise("use testlib or kattis"));
    }
    roles.task = task(roles, interactor, layers)?;
    if let Some(validator) = validator(layers, flags)? {
        change_settings(&mut problem.cases, all, |case| {
            case.validator_args.retain(|name, _| *name == validator.name);
        });
        roles.inputs.validator = Some(Provider::Program(vec![validator]));
        roles.inputs.idle_validators.clear();
    }
    if let Some(path) = flags.format.clone().or_else(|| layers.path(|keys| keys.format.as_ref())) {
        roles.inputs.declare(DeclaredFormat::read(path, flags.format.is_some())?);
    }
    Ok(())
}

fn generator(layers: &Layers, flags: &Overrides) -> Result<Option<GeneratorCall>> {
    if let Some(line) = &flags.generator {
        let call = GeneratorCall::parse(line, |path| path.into());
        return call.map(Some).map_err(|why| Error::new(format!("--generator: {why}")));
    }
    let Some((line, file)) = layers.find(|keys| keys.generator.as_ref()) else { return Ok(None) };
    let call = GeneratorCall::parse(line.get_ref(), |path| file.path_of(path));
    call.map(Some).map_err(|why| file.error_at(line.span(), why))
}

/// The task of `roles`, with this interactor and the config's `passes` in place of its own.
fn task(roles: &Roles, interactor: Option<Role>, layers: &Layers) -> Result<Task> {
    let interactor = interactor.or(roles.task.interactor().cloned());
    let written = layers.find(|keys| keys.passes.as_ref());
    let passes = written.map(|(passes, _)| *passes.get_ref()).or(roles.task.max_passes());
    let Some(passes) = passes.filter(|&passes| passes != 1 || written.is_none()) else {
        return Ok(Task::new(interactor, None));
    };
    let fault = |cause: String| match written {
        Some((passes, file)) => file.error_at(passes.span(), cause),
        None => Error::new(cause),
    };
    if !(1..=Task::MAX_PASSES).contains(&passes) {
        return Err(fault(format!("`passes` must be from 1 to {}", Task::MAX_PASSES)));
    }
    let judge =
        interactor.as_ref().or(roles.checkers.first().filter(|_| roles.checkers.len() == 1));
    if judge.is_none_or(|role| role.protocol != Protocol::Kattis) {
        let cause = "several passes need one checker or an interactor in the kattis protocol";
        return Err(fault(cause.into())
            .advise("it asks for another pass by writing nextpass.in in its feedback folder"));
    }
    Ok(Task::new(interactor, Some(passes)))
}

/// A checker or interactor, which must have a protocol.
fn decider<'a>(
    name: &str,
    flag: &Option<PathBuf>,
    flags: &Overrides,
    layers: &Layers<'a>,
    table: impl Fn(&'a Config) -> (Option<&'a Spanned<PathBuf>>, Option<Protocol>),
) -> Result<Option<Role>> {
    let flagged = flags.protocol.filter(|_| flag.is_some() || !flags.names_a_tool());
    let protocol = flagged.or(layers.get(|keys| table(keys).1));
    let cause = format!("the {name} has no protocol, and a guess could give wrong verdicts");
    let role = |path, protocol| Ok(Some(Role { source: Source::trusted(path), protocol }));
    match (flag, layers.find(|keys| table(keys).0), protocol) {
        (None, None, _) => Ok(None),
        (Some(path), _, Some(protocol)) => role(path.clone(), protocol),
        (None, Some((written, file)), Some(protocol)) => {
            role(file.path_of(written.get_ref()), protocol)
        }
        (Some(path), _, None) => Err(Error::new(cause)
            .in_file(path)
            .advise(format!("add --protocol with one of:{}", Protocol::CHOICES))),
        (None, Some((written, file)), None) => Err(file
            .error_at(written.span(), cause)
            .advise(format!("set `protocol` under [{name}] to one of:{}", Protocol::CHOICES))),
    }
}

fn validator(layers: &Layers, flags: &Overrides) -> Result<Option<Validator>> {
    let written = || layers.path(|keys| keys.validator.program.as_ref());
    let Some(path) = flags.validator.clone().or_else(written) else { return Ok(None) };
    let is_alone =
        flags.validator.is_some() && flags.checker.is_none() && flags.interactor.is_none();
    let flagged = flags.validator_protocol.or(flags.protocol.filter(|_| is_alone));
    if flagged == Some(Protocol::Cms) {
        return Err(Error::new("the cms protocol has no validators")
            .in_file(path)
            .advise("give kattis if it exits 42 on a valid input, and no protocol if it exits 0"));
    }
    let protocol = flagged.or(layers.get(|keys| keys.validator.protocol));
    let protocol = protocol.filter(|&protocol| protocol != Protocol::Cms);
    let args = layers.get(|keys| Some(keys.validator.args.as_ref()?.0.clone()));
    let args = args.map_or(ValidatorArgs::Group, ValidatorArgs::Written);
    Ok(Some(Validator { args, ..Validator::new(Source::trusted(path), protocol) }))
}

/// What runs when no program is named. `program`, `command` and `build` come from one table, since
/// they share its folder.
fn apply_program(problem: &mut Problem, layers: &Layers) {
    let names_one = |keys: &Config| keys.program.is_some() || keys.command.is_some();
    let nearest = layers.0.iter().find(|layer| names_one(layer.keys));
    let nearest = nearest.or_else(|| layers.0.iter().find(|layer| layer.keys.build.is_some()));
    let Some(layer) = nearest.or(layers.0.first()) else { return };
    let (file, keys) = (layer.file, layer.keys);
    let in_same_file = layers.0.iter().filter(|other| std::ptr::eq(other.file, file));
    let build = in_same_file.filter_map(|other| other.keys.build.as_ref()).next();
    problem.program = keys.program.as_deref().map(|path| file.path_of(path));
    problem.own = OwnCommand {
        command: keys.command.as_ref().map(|command| command.get_ref().0.clone()),
        build: build.map(|build| build.0.clone()),
        env: layers.0.iter().rev().flat_map(|layer| layer.keys.env.clone()).collect(),
        folder: or_dot(file.folder()).to_owned(),
    };
}
