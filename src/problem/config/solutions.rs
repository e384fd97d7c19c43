//! The folder of solutions, and what `[solution.NAME]` declares of them.

use super::keys::{Config, SolutionTable};
use crate::error::{Error, Result};
use crate::problem::model::Problem;
use crate::problem::names::{NameIndex, nearest};
use crate::problem::scoring::Scheme;
use crate::problem::solutions::{Expectation, sorted_by_verdict};

/// Call it once the groups are known.
pub(super) fn apply_solutions(problem: &mut Problem, keys: &Config) -> Result<()> {
    if let Some(folder) = &keys.solutions {
        problem.solutions = sorted_by_verdict(&folder.path())?;
        problem.hidden.insert(folder.path());
    }
    // A folder from the command line need not hold the solutions that the config names.
    let is_flagged = keys.solutions.as_ref().is_some_and(|folder| folder.file().is_none());
    for (name, table) in &keys.solution {
        let known = || problem.solutions.iter().map(|solution| solution.name.as_str());
        let selected = NameIndex::new(known().map(str::as_bytes)).select(name);
        let selected = selected.map_err(|why| name.error(why))?;
        if selected.is_empty() && !is_flagged {
            let advice = match nearest(name, known()) {
                Some(meant) => {
                    format!("write its path below the solutions folder; the nearest is `{meant}`")
                }
                None => "name the folder of solutions with `solutions`".into(),
            };
            return Err(name
                .error(format!("no solution is named `{}`", name.value))
                .advise(advice));
        }
        for index in selected {
            table.declare(&mut problem.solutions[index].expected, &problem.scheme)?;
        }
    }
    let is_sorted = problem.solutions.iter().any(|solution| !solution.expected.rules.is_empty());
    let Some(folder) = keys.solutions.as_ref().filter(|_| !is_sorted) else { return Ok(()) };
    Err(Error::new("no solutions found").in_file(folder.path()).advise(
        "sort them into folders such as accepted, wrong_answer, time_limit_exceeded and \
         run_time_error",
    ))
}

impl SolutionTable {
    fn declare(&self, expected: &mut Expectation, scheme: &Scheme) -> Result<()> {
        if let Some(score) = &self.score {
            let points = &score.0;
            if let Some(max) = scheme.exact_max().filter(|&max| points > max) {
                return Err(score.error(format!("full marks are only {max}")));
            }
            expected.declare_score(points.clone());
        }
        let Some(passes) = &self.passes else { return Ok(()) };
        let mut groups = scheme.cases_by_group();
        groups.retain(|(name, cases)| !cases.is_empty() || *name != "secret");
        let mut passed = Vec::new();
        for name in &passes.0 {
            let is_it = |known: &str| known == name || known.strip_prefix("secret/") == Some(name);
            let Some(group) = groups.iter().find(|(known, _)| is_it(known)) else {
                let advice = match nearest(name, groups.iter().map(|(known, _)| *known)) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "the problem has no groups".into(),
                };
                let cause = format!("no group is named `{name}`");
                return Err(passes.error(cause).advise(advice));
            };
            passed.push(group.0);
        }
        expected.declare_groups(&groups, &passed);
        Ok(())
    }
}
