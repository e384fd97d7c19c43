//! Making a problem: the cases or package first, then the config over it, then the flags.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;

use super::case::CaseSettings;
use super::config::{Config, ConfigFile, RoleTable};
use super::find::{find, is_sample};
use super::groups::{apply_cases, apply_groups, change_settings};
use super::limits::TimeLimit;
use super::locate::{Located, locate};
use super::model::{OwnCommand, Problem};
use super::names::apply_only;
use super::overrides::Overrides;
use super::package;
use super::paths::{or_dot, place_within};
use super::roles::{Protocol, Role, Validator};
use super::scoring::Scheme;
use super::settings::Settings;
use super::solutions::sorted_by_verdict;
use crate::compare::Rules;
use crate::error::{Error, Result};
use crate::program::Source;

/// Loads the problem that the flags and the current folder describe.
///
/// It may have no cases, or irregular ones: see [`Problem::require_regular`].
pub fn load(flags: &Overrides) -> Result<(Settings, Problem)> {
    load_in(Path::new(""), flags)
}

/// `here` stands for the current folder.
pub(super) fn load_in(here: &Path, flags: &Overrides) -> Result<(Settings, Problem)> {
    let mut problem = Problem::default();
    match fill(&mut problem, here, flags) {
        Ok(settings) => Ok((settings, problem)),
        Err(error) => Err(Error { path: error.path.map(|path| problem.shown(&path)), ..error }),
    }
}

fn fill(problem: &mut Problem, here: &Path, flags: &Overrides) -> Result<Settings> {
    let Located { mut config, foreign, defaulted } = locate(problem, flags, here)?;
    let settings = Settings::new(&config, flags);
    package::read(problem)?;
    if problem.package.is_some() {
        if foreign {
            set_aside(problem, &mut config);
        }
    } else if problem.folder.is_dir() && !(defaulted && flags.cases_optional) {
        find_cases(problem, &config, flags);
    }
    apply_limits(problem, &config.keys, flags);
    apply_roles(problem, &config, flags)?;
    apply_solutions(problem, &config, flags)?;
    apply_comparison(problem, &config.keys, flags);
    apply_groups(problem, &config, foreign)?;
    apply_cases(&mut problem.cases, &config, foreign)?;
    apply_settings(problem, config);
    if !flags.only.is_empty() {
        problem.require_cases()?;
    }
    problem.selected = apply_only(&flags.only, &problem.cases, &mut problem.irregularities)?;
    Ok(settings)
}

/// Keeps only what a config for another problem says about this machine and this user's program.
fn set_aside(problem: &mut Problem, config: &mut ConfigFile) {
    let Config { program, command, build, env, .. } = std::mem::take(&mut config.keys);
    config.keys = Config { program, command, build, env, ..Config::default() };
    let note = "describes other cases, so the package's own limits, checker and groups apply";
    problem.notes.extend(config.path.as_ref().map(|path| format!("{} {note}", path.display())));
}

fn find_cases(problem: &mut Problem, config: &ConfigFile, flags: &Overrides) {
    let solutions = chosen(&flags.solutions, &config.keys.solutions, config);
    let programs = flags.submissions.iter().chain(&solutions).filter(|path| path.is_dir());
    let skip: Vec<PathBuf> = programs.filter_map(|it| place_within(it, &problem.folder)).collect();
    let found = find(&problem.folder, &skip, &Arc::new(CaseSettings::default()));
    (problem.cases, problem.irregularities) = (found.cases, found.irregularities);
    problem.cases.iter_mut().for_each(|case| case.visible = is_sample(&case.name));
    problem.hidden.extend(found.linked);
    problem.scheme = Scheme::equal(problem.cases.len());
}

/// The flag's path, or else the config's.
fn chosen(flag: &Option<PathBuf>, key: &Option<PathBuf>, config: &ConfigFile) -> Option<PathBuf> {
    flag.clone().or_else(|| Some(config.path_of(key.as_ref()?)))
}

fn apply_limits(problem: &mut Problem, keys: &Config, flags: &Overrides) {
    let (limits, keys) = (&mut problem.limits, &keys.limits);
    let time = flags.time_limit.or(keys.time.as_ref().map(|time| time.0));
    limits.time = time.map_or(limits.time, TimeLimit::Fixed);
    // A wall limit that was chosen for another time limit must not undercut the flag's.
    let wall = keys.wall.as_ref().map(|wall| wall.0);
    limits.wall = wall.filter(|&wall| flags.time_limit.is_none_or(|time| time < wall));
    let memory = flags.memory_limit.or(keys.memory.as_ref().map(|size| size.0));
    limits.memory = memory.unwrap_or(limits.memory);
    limits.output = keys.output.as_ref().map(|size| size.0).or(limits.output);
}

fn apply_comparison(problem: &mut Problem, keys: &Config, flags: &Overrides) {
    let mode = flags.compare.or(keys.compare.mode);
    let ignore_case = flags.ignore_case.or(keys.compare.ignore_case);
    let tolerance = flags.tolerance.or(keys.compare.tolerance.as_ref().map(|bound| bound.0));
    if mode.is_none() && ignore_case.is_none() && tolerance.is_none() {
        return;
    }
    if !problem.roles.checkers.is_empty() || problem.roles.interactor.is_some() {
        problem
            .notes
            .push("a checker or interactor decides, so comparison settings are unused".into());
    }
    let is_kattis = problem.is_kattis();
    let rules = Rules::new(mode.unwrap_or_default(), ignore_case.unwrap_or(false), tolerance);
    let all = 0..problem.cases.len();
    change_settings(&mut problem.cases, all, |settings| {
        // Without a mode, a package keeps the rules that nothing replaces.
        let amended = amended_flags(&settings.checker_args, ignore_case, tolerance);
        let kept = Rules::kattis(&amended).ok().filter(|_| is_kattis && mode.is_none());
        settings.compare = kept.unwrap_or_else(|| rules.clone());
    });
    problem.compare = rules;
}

/// The flags of Kattis's default validator, with these settings in place of its own.
fn amended_flags(
    flags: &[String],
    ignore_case: Option<bool>,
    tolerance: Option<f64>,
) -> Vec<String> {
    let mut flags = flags.to_vec();
    match ignore_case {
        Some(true) => flags.retain(|flag| flag != "case_sensitive"),
        Some(false) => flags.push("case_sensitive".into()),
        None => {}
    }
    flags.extend(tolerance.map(|bound| format!("float_tolerance {bound}")));
    flags
}

fn apply_roles(problem: &mut Problem, config: &ConfigFile, flags: &Overrides) -> Result<()> {
    let (roles, keys) = (&mut problem.roles, &config.keys);
    let source = |flag, key| chosen(flag, key, config).map(Source::trusted);
    roles.reference = source(&flags.reference, &keys.reference).or(roles.reference.take());
    roles.generator = source(&flags.generator, &keys.generator);
    roles.scale = keys.checker.scale.unwrap_or(roles.scale);

    let none_flagged = [&flags.checker, &flags.interactor, &flags.validator] == [&None; 3];
    let stated = |flag: &Option<PathBuf>| flags.protocol.filter(|_| flag.is_some() || none_flagged);
    let checker =
        RoleTable { program: keys.checker.program.clone(), protocol: keys.checker.protocol };
    if let Some(checker) =
        role("checker", &flags.checker, stated(&flags.checker), &checker, config)?
    {
        if problem.package.is_some() && checker.protocol != Protocol::Kattis {
            let all = 0..problem.cases.len();
            change_settings(&mut problem.cases, all, |settings| settings.checker_args.clear());
        }
        roles.checkers = vec![checker];
    }
    let protocol = stated(&flags.interactor);
    match role("interactor", &flags.interactor, protocol, &keys.interactor, config)? {
        Some(Role { protocol: Protocol::Cms, source }) => {
            return Err(Error::new("interactors in the cms protocol are not supported")
                .in_file(source.path)
                .advise("use testlib or kattis"));
        }
        interactor => roles.interactor = interactor.or(roles.interactor.take()),
    }
    let written = keys.validator.program.clone().map(Spanned::into_inner);
    if let Some(path) = chosen(&flags.validator, &written, config) {
        let protocol = flags.validator.as_ref().and(flags.protocol).or(keys.validator.protocol);
        let protocol = protocol.filter(|&protocol| protocol != Protocol::Cms);
        roles.validators = vec![Validator::new(Source::trusted(path), protocol)];
        problem.unusable_validators.clear();
    }
    Ok(())
}

/// A checker or interactor, which must have a protocol.
fn role(
    name: &str,
    flag: &Option<PathBuf>,
    protocol: Option<Protocol>,
    table: &RoleTable,
    config: &ConfigFile,
) -> Result<Option<Role>> {
    let cause = format!("the {name} has no protocol, and a guess could give wrong verdicts");
    let (path, missing) = match (flag, &table.program) {
        (Some(path), _) => (path.clone(), None),
        (None, Some(written)) => (config.path_of(written.get_ref()), Some(written.span())),
        (None, None) => return Ok(None),
    };
    match (protocol.or(table.protocol), missing) {
        (Some(protocol), _) => Ok(Some(Role { source: Source::trusted(path), protocol })),
        (None, Some(span)) => Err((config.error_at(span, cause))
            .advise(format!("set `protocol` under [{name}] to one of:{}", Protocol::CHOICES))),
        (None, None) => Err((Error::new(cause).in_file(path))
            .advise(format!("add --protocol with one of:{}", Protocol::CHOICES))),
    }
}

fn apply_solutions(problem: &mut Problem, config: &ConfigFile, flags: &Overrides) -> Result<()> {
    let Some(folder) = chosen(&flags.solutions, &config.keys.solutions, config) else {
        return Ok(());
    };
    problem.adopt(sorted_by_verdict(&folder)?);
    if problem.solutions.is_empty() {
        return Err(Error::new("no solutions found").in_file(folder).advise(
            "sort them into folders such as accepted, wrong_answer, time_limit_exceeded and \
             run_time_error",
        ));
    }
    problem.hidden.insert(folder);
    Ok(())
}

/// Takes over the keys that no flag here overrides.
fn apply_settings(problem: &mut Problem, config: ConfigFile) {
    problem.program = config.keys.program.as_deref().map(|path| config.path_of(path));
    let folder = or_dot(config.folder()).to_owned();
    let keys = config.keys;
    problem.own = OwnCommand {
        command: keys.command.map(|command| command.into_inner().0),
        build: keys.build.map(|build| build.0),
        env: keys.env,
        folder,
    };
    problem.io.input = keys.io.input.or(problem.io.input.take());
    problem.io.output = keys.io.output.or(problem.io.output.take());
    problem.builtin = keys.problem;
    problem.allow = keys.check.allow;
}
