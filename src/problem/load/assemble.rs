//! One problem from its parts: the cases or the package first, and then the merged keys.

use std::path::{Path, PathBuf};

use super::locate::Locator;
use crate::error::{Error, Result};
use crate::problem::config::{self, CONFIG_NAME, Config};
use crate::problem::discover::{Discovered, ForeignConfig, discover, is_sample};
use crate::problem::leaks::PublicFiles;
use crate::problem::model::Problem;
use crate::problem::origin::Origin;
use crate::problem::package;
use crate::problem::paths::path_within;
use crate::problem::request::LoadRequest;
use crate::problem::scoring::Scheme;

/// The cases in a plain folder, outside `skip`, the submissions and the solutions. This is where
/// the keys choose a source of cases.
pub fn find_cases(
    folder: &Path,
    mut skip: Vec<PathBuf>,
    locator: &Locator,
    keys: &Config,
) -> Result<Discovered> {
    // Where unit tests have no folder of cases beside them, other files are not taken for cases.
    let has_only_tests = keys.tests.is_some()
        && keys.cases.is_none()
        && keys.layout.is_none()
        && folder.join(CONFIG_NAME).is_file();
    if !folder.is_dir() || has_only_tests {
        return Ok(Discovered::default());
    }
    skip.extend(
        keys.solutions.iter().filter_map(|solutions| path_within(&solutions.path(), folder)),
    );
    skip.extend(locator.submissions_in(folder));
    Ok(discover(folder, &skip, &keys.layout()?))
}

pub fn of_folder(found: Discovered, folder: &Path) -> Problem {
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

/// Lays the keys over what a folder or a package gave.
pub fn finish(
    base: Problem,
    origin: &Origin,
    keys: &Config,
    request: &LoadRequest,
) -> Result<Problem> {
    let mut problem = Problem { origin: origin.clone(), ..base };
    if problem.package.is_none() {
        problem.layout = Some(keys.layout()?).filter(|layout| layout.finds_cases());
    }
    config::apply(&mut problem, keys, request)?;
    refuse_foreign_config(&mut problem, keys)?;
    if problem.package.is_some() {
        PublicFiles::of(&problem)?.refuse_secrets_of(&problem)?;
    }
    problem.adopt_solutions();
    problem.selected = (0..problem.cases.len()).collect();
    Ok(problem)
}

/// Another judge's problem may need its checker, so the user must say how outputs are judged.
fn refuse_foreign_config(problem: &mut Problem, keys: &Config) -> Result<()> {
    let Some(ForeignConfig { judge, path }) = problem.foreign_config.take() else { return Ok(()) };
    let unread =
        format!("this is a problem for {judge}, whose checker, limits and scoring are not read");
    let advice = if problem.cases.is_empty() {
        "generate or unpack its cases with its own tools, and name their folder with --cases"
    } else if keys.compare.has_rules() || problem.roles.has_decider() {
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
