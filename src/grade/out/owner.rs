//! The assignment that an out folder belongs to.

use std::fs::{self};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{OutFolder, STATE};
use crate::error::{Error, Result};
use crate::grade::assignment::{describe_by_programs, is_same_assignment};
use crate::results::{Assignment, Results};

#[derive(Serialize, Deserialize)]
struct OwnerFile {
    assignment: Assignment,
    /// For each problem, where its cases lay.
    paths: Vec<Option<PathBuf>>,
}

impl OutFolder {
    /// Refuses to go on if the folder at `out` is known to be another assignment's.
    pub fn check_assignment(out: &Path, now: &Assignment) -> Result<()> {
        match recorded(out) {
            Some(before) if !is_same_assignment(&before, now) => {
                Err(refusal(out, before.problems.iter().map(|problem| &*problem.cases)))
            }
            _ => Ok(()),
        }
    }

    /// The same for results, and also where either side has nothing but its results to tell by.
    pub fn check_results(out: &Path, now: &Results) -> Result<()> {
        if let Some(now) = now.assignment()
            && recorded(out).is_some()
        {
            return Self::check_assignment(out, now);
        }
        let Some(before) = stored_results(out) else { return Ok(()) };
        let is_same = match (before.assignment(), now.assignment()) {
            (Some(before), Some(now)) => is_same_assignment(before, now),
            _ => is_same_assignment(
                &describe_by_programs(&before, out),
                &describe_by_programs(now, out),
            ),
        };
        if is_same { Ok(()) } else { Err(refusal(out, [&**before.path()].into_iter())) }
    }

    /// The results that were last written to the folder at `out`, for a whole class.
    pub fn last_results(out: &Path) -> Option<Results> {
        read(&out.join("results.json"))
    }

    /// Makes the folder belong to the assignment of these results.
    pub fn claim(&self, results: &Results) -> Result<()> {
        let Some(assignment) = results.assignment() else { return Ok(()) };
        // Saved results do not know where their cases lie.
        let before = recorded(&self.path).map_or(Vec::new(), |before| before.problems);
        let paths = assignment.problems.iter().map(|problem| {
            let earlier = before.iter().find(|earlier| earlier.hashes == problem.hashes);
            let path = problem.path.clone().or_else(|| earlier?.path.clone());
            path.filter(|path| path.to_str().is_some())
        });
        let file = OwnerFile { assignment: assignment.clone(), paths: paths.collect() };
        self.write(&name(), |out| Ok(serde_json::to_writer(out, &file)?))
    }
}

fn name() -> String {
    format!("{STATE}/assignment.json")
}

fn recorded(out: &Path) -> Option<Assignment> {
    let OwnerFile { mut assignment, paths } = read(&out.join(name()))?;
    for (problem, path) in assignment.problems.iter_mut().zip(paths) {
        problem.path = path;
    }
    Some(assignment)
}

/// Those of the whole class, or else of a shard. A first grading that was stopped claims nothing.
fn stored_results(out: &Path) -> Option<Results> {
    let names = fs::read_dir(out).ok()?.flatten().flat_map(|entry| entry.file_name().into_string());
    let mut names: Vec<_> =
        names.filter(|name| name.starts_with("results") && name.ends_with(".json")).collect();
    names.sort_by_key(|name| (name.len(), name.clone()));
    let has_grades = !OutFolder::last_ids(out).is_empty();
    let mut all = names.iter().filter_map(|name| read::<Results>(&out.join(name)));
    all.find(|results| results.class.is_some() && (results.is_complete() || has_grades))
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn refusal<'a>(out: &Path, cases: impl Iterator<Item = &'a [u8]>) -> Error {
    let cases: Vec<_> = cases.map(String::from_utf8_lossy).collect();
    let cause = format!(
        "this folder holds the grades of another assignment, whose cases were in `{}`",
        cases.join("`, `")
    );
    Error::new(cause).in_file(out).advise(
        "choose another folder with --out. If you have changed both the cases and the submissions \
         of one assignment, --same-assignment replaces its grades and applies its adjustments",
    )
}
