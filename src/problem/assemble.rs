//! One problem from its parts: the cases or the package first, then the configs, then the flags.

use std::path::{Path, PathBuf};

use super::config::{self, ConfigFile, Layers, Reach};
use super::discover::{Discovered, ForeignConfig, discover, is_sample};
use super::leaks::PublicFiles;
use super::locate::Locator;
use super::model::Problem;
use super::origin::Origin;
use super::overrides::Overrides;
use super::package;
use super::paths::path_within;
use super::scoring::Scheme;
use crate::error::{Error, Result};

/// Says that a config gives only the settings.
pub(super) fn set_aside(config: &ConfigFile) -> Option<String> {
    let path = config.path.as_ref()?.display();
    Some(format!("{path} is for other cases: its limits, checker and groups do not apply"))
}

/// The cases in a plain folder, outside `skip`, the submissions and the solutions.
pub(super) fn find_cases(
    folder: &Path,
    mut skip: Vec<PathBuf>,
    locator: &Locator,
    layers: &Layers,
    flags: &Overrides,
) -> Discovered {
    if !folder.is_dir() {
        return Discovered::default();
    }
    let solutions =
        flags.solutions.clone().or_else(|| layers.reaching(Reach::Defaults).solutions());
    skip.extend(solutions.and_then(|solutions| path_within(&solutions, folder)));
    skip.extend(
        locator.submissions_in(folder).into_iter().filter(|path| folder.join(path).is_dir()),
    );
    discover(folder, &skip, &layers.layout())
}

pub(super) fn of_folder(found: Discovered, folder: &Path) -> Problem {
    let Discovered { mut cases, issues, linked: mut hidden, foreign_config, .. } = found;
    for case in &mut cases {
        case.visible = is_sample(&case.name);
    }
    let mut notes = Vec::new();
    if let Some((package, _)) = package::holding_cases(folder) {
        let advice = format!("give --cases {} to use its checker and limits", package.display());
        notes.push(format!("these cases are part of a package; {advice}"));
        hidden.insert(package);
    }
    Problem {
        scheme: Scheme::equal(cases.len()),
        cases,
        issues,
        hidden,
        notes,
        foreign_config,
        ..Problem::default()
    }
}

/// Lays the configs and the flags over what a folder or a package gave.
pub(super) fn finish(
    base: Problem,
    origin: &Origin,
    layers: &Layers,
    flags: &Overrides,
) -> Result<Problem> {
    let mut problem = Problem { origin: origin.clone(), ..base };
    config::apply(&mut problem, layers, flags)?;
    refuse_foreign_config(&mut problem, layers, flags)?;
    if problem.package.is_some() {
        PublicFiles::of(&problem)?.refuse_secrets_of(&problem)?;
    }
    problem.adopt_solutions();
    problem.selected = (0..problem.cases.len()).collect();
    Ok(problem)
}

/// Another judge's problem may need its checker, so the user must say how outputs are judged.
fn refuse_foreign_config(problem: &mut Problem, layers: &Layers, flags: &Overrides) -> Result<()> {
    let Some(ForeignConfig { judge, path }) = problem.foreign_config.take() else { return Ok(()) };
    let unread =
        format!("this is a problem for {judge}, whose checker, limits and scoring are not read");
    let has_comparison = flags.compare.is_some()
        || flags.tolerance.is_some()
        || flags.ignore_case
        || layers.reaching(Reach::Defaults).has_comparison();
    let advice = if problem.cases.is_empty() {
        "generate or unpack its cases with its own tools, and name their folder with --cases"
    } else if has_comparison || problem.roles.has_decider() {
        problem.notes.push(unread);
        return Ok(());
    } else if judge == "Kattis" {
        "add its problem.yaml, or say how outputs are judged with --checker or --compare"
    } else {
        "say how outputs are judged: --compare lines, or --checker and its --protocol, or the same \
         in grader.toml. Give its limits and groups there too"
    };
    Err(Error::new(unread).in_file(path).advise(advice))
}
