//! The folder of solutions, and what `[solution.NAME]` declares of them.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::layers::Layers;
use super::values::{Amount, OneOrMore};
use super::{ConfigFile, nearest};
use crate::error::{Error, Result};
use crate::problem::model::Problem;
use crate::problem::names::Names;
use crate::problem::overrides::Overrides;
use crate::problem::scoring::Scheme;
use crate::problem::solutions::{Expectation, sorted_by_verdict};

/// What a solution should earn, besides what its folder says.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [solution.\"NAME\"] table with `passes` or `score`")]
pub(super) struct SolutionTable {
    /// It passes these groups, and no other that is worth points.
    #[schemars(with = "Option<OneOrMore>")]
    passes: Option<Spanned<OneOrMore>>,
    /// Its exact score.
    #[schemars(with = "Option<Amount>")]
    score: Option<Spanned<Amount>>,
}

/// Call it once the groups are known.
pub(super) fn apply_solutions(
    problem: &mut Problem,
    layers: &Layers,
    flags: &Overrides,
) -> Result<()> {
    let declared = layers.find(|keys| Some(&keys.solution).filter(|tables| !tables.is_empty()));
    let folder = flags.solutions.clone().or_else(|| layers.solutions());
    if let Some(folder) = &folder {
        problem.solutions = sorted_by_verdict(folder)?;

        problem.hidden.insert(folder.clone());
    }
    if let Some((tables, config)) = declared {
        for (name, table) in tables {
            for index in select(problem, name, config, flags)? {
                table.declare(&mut problem.solutions[index].expected, &problem.scheme, config)?;
            }
        }
    }
    match folder {
        Some(folder) if problem.solutions.iter().all(|it| it.expected.rules.is_empty()) => {
            Err(no_solutions(&folder))
        }
        _ => Ok(()),
    }
}

fn no_solutions(folder: &Path) -> Error {
    Error::new("no solutions found").in_file(folder).advise(
        "sort them into folders such as accepted, wrong_answer, time_limit_exceeded and \
         run_time_error",
    )
}

/// The solutions that a table's name selects. Only in a folder from the command line may it be none.
fn select(
    problem: &Problem,
    name: &Spanned<String>,
    config: &ConfigFile,
    flags: &Overrides,
) -> Result<Vec<usize>> {
    let known = || problem.solutions.iter().map(|solution| solution.name.as_str());
    let selected = Names::new(known().map(str::as_bytes)).select(name.get_ref());
    let selected = selected.map_err(|why| config.error_at(name.span(), why))?;
    if !selected.is_empty() || flags.solutions.is_some() {
        return Ok(selected);
    }
    let advice = match nearest(name.get_ref(), known()) {
        Some(meant) => {
            format!("write its path below the solutions folder; the nearest is `{meant}`")
        }
        None => "name the folder of solutions with `solutions`".into(),
    };
    Err(config.error_at(name.span(), format!("no solution is named `{name}`")).advise(advice))
}

impl SolutionTable {
    fn declare(
        &self,
        expected: &mut Expectation,
        scheme: &Scheme,
        config: &ConfigFile,
    ) -> Result<()> {
        if let Some(score) = &self.score {
            let points = &score.get_ref().0;
            if let Some(max) = scheme.exact_max().filter(|&max| points > max) {
                return Err(config.error_at(score.span(), format!("full marks are only {max}")));
            }
            expected.declare_score(points.clone());
        }
        let Some(passes) = &self.passes else { return Ok(()) };
        let mut groups = scheme.cases_by_group();
        groups.retain(|(name, cases)| !cases.is_empty() || *name != "secret");
        let mut passed = Vec::new();
        for name in &passes.get_ref().0 {
            let is_it = |known: &str| known == name || known.strip_prefix("secret/") == Some(name);
            let Some(group) = groups.iter().find(|(known, _)| is_it(known)) else {
                let advice = match nearest(name, groups.iter().map(|(known, _)| *known)) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "the problem has no groups".into(),
                };
                let cause = format!("no group is named `{name}`");
                return Err(config.error_at(passes.span(), cause).advise(advice));
            };
            passed.push(group.0);
        }
        expected.declare_groups(&groups, &passed);
        Ok(())
    }
}
