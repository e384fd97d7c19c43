//! One problem from its parts: the cases or the package first, then the configs, then the flags.

use std::path::{Path, PathBuf};

use super::config::{self, ConfigFile, Layers, Reach};
use super::discover::{Discovered, discover, is_sample};
use super::locate::Locator;
use super::model::Problem;
use super::origin::Origin;
use super::overrides::Overrides;
use super::package;
use super::paths::path_within;
use super::scoring::Scheme;
use crate::error::Result;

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
    let Discovered { mut cases, issues, linked: mut hidden, foreign_format, .. } = found;
    for case in &mut cases {
        case.visible = is_sample(&case.name);
    }
    let mut notes = Vec::from_iter(foreign_format.map(|format| {
        format!("this is a {format} problem, whose checker, limits and scoring are not read")
    }));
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
    let Origin { given, folder, unpacked, .. } = origin.clone();
    let mut problem = Problem { given, folder, unpacked, ..base };
    config::apply(&mut problem, layers, flags)?;
    problem.adopt_solutions();
    problem.selected = (0..problem.cases.len()).collect();
    Ok(problem)
}
