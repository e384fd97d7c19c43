//! `[tests]`: the suite, and a case for each of its tests.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::keys::{Config, TestsTable};
use super::submission::{is_inside, matching};
use crate::error::Result;
use crate::problem::case::Case;
use crate::problem::case_settings::{Io, JudgedBy};
use crate::problem::model::Problem;
use crate::problem::paths::files_in;
use crate::problem::scoring::Scheme;
use crate::problem::test_suite::{TestRunner, TestSuite, UnitTest};
use crate::program::Framework;

pub(super) fn suite(table: &TestsTable, keys: &Config) -> Result<TestSuite> {
    if keys.io != Io::default() {
        return Err(table
            .files
            .error("unit tests cannot stand beside [io]")
            .advise("make them two problems"));
    }
    let mut files = Vec::new();
    for written in &table.files.0 {
        let paths = matching(&table.files.resolve(Path::new(written)))?;
        if paths.is_empty() {
            let error = table.files.error(format!("there is no `{written}`"));
            return Err(error.advise("paths are relative to this file"));
        }
        // A file keeps the folders that it is listed with, since tests may import each other.
        let folder = Path::new(written.trim_start_matches("./")).parent();
        let folder =
            folder.filter(|folder| is_inside(&folder.to_string_lossy())).unwrap_or(Path::new(""));
        for path in paths {
            for file in files_in(&path)? {
                let inside = file.strip_prefix(path.parent().unwrap_or(&path)).unwrap_or(&file);
                files.push((folder.join(inside).to_string_lossy().replace('\\', "/"), file));
            }
        }
    }
    Ok(TestSuite { runner: runner(table)?, files })
}

fn runner(table: &TestsTable) -> Result<TestRunner> {
    match (&table.framework, &table.command, &table.command_for_one) {
        (Some(name), None, None) => {
            Framework::named(name).map(TestRunner::Framework).map_err(|error| name.blame(error))
        }
        (None, Some(all), one) => {
            for command in [all].into_iter().chain(one) {
                if !command.0.iter().any(|word| word.contains("{report}")) {
                    let error = command.error("this command has no {report}");
                    return Err(
                        error.advise("that stands for the file to which it writes JUnit XML")
                    );
                } else if command.0[0] != all.0[0] {
                    return Err(command.error("both commands must start with the same program"));
                }
            }
            let one = one.as_ref().map(|one| one.0[1..].to_vec());
            Ok(TestRunner::Command { program: all.0[0].clone(), all: all.0[1..].to_vec(), one })
        }
        _ => Err(table.files.error("[tests] needs either a `framework` or a `command`")),
    }
}

pub(super) fn add_cases(problem: &mut Problem, suite: &TestSuite, tests: Vec<UnitTest>) {
    let paths: HashMap<_, _> = suite.files.iter().map(|(name, path)| (name, path)).collect();
    let mut taken: HashSet<_> = problem.cases.iter().map(|case| case.name.to_vec()).collect();
    for test in tests {
        let (usual, visible) = (test.case_name(), test.visible);
        let mut names =
            [usual.clone()].into_iter().chain((2..).map(|copy| format!("{usual}~{copy}")));
        let name = names.find(|name| taken.insert(name.clone().into_bytes())).unwrap_or_default();
        let file =
            paths.get(&test.file).copied().or(problem.config.as_ref()).cloned().unwrap_or_default();
        problem.cases.push(Case { visible, ..Case::judged_by(&name, file, JudgedBy::Test(test)) });
    }
    problem.scheme = Scheme::equal(problem.cases.len());
}

/// With no groups, tests are worth what their own files say, if any of them does.
pub(super) fn apply_weights(problem: &mut Problem, table: &TestsTable) -> Result<()> {
    let weights = Vec::from_iter(problem.cases.iter().map(|case| Some(&case.test()?.points)));
    if weights.iter().flatten().all(|points| points.is_none()) {
        return Ok(());
    }
    let Some(weights) = weights.into_iter().collect::<Option<Vec<_>>>() else {
        let error = table.files.error("the tests have weights, and the other cases have none");
        return Err(error.advise("give the points of all of them in [[group]] tables"));
    };
    problem.scheme =
        Scheme::weighted(weights.into_iter().map(|points| points.clone().unwrap_or_default()));
    Ok(())
}
