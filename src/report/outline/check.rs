//! What `check` has to say besides its findings.

use std::path::Path;

use super::{Fact, Table, named};
use crate::base::text::ByteString;
use crate::base::units::count;
use crate::check::{self, errors};
use crate::platform::os_str;
use crate::report::{escape, words};
use crate::results::{BoundRow, Bounds, Finding, Results};

/// How many problems a line names.
const MAX_NAMED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    /// Something kept the check from its end, and it had found no error.
    Unsure,
    Stopped,
}

impl Status {
    pub fn of(results: &Results) -> Self {
        match errors(findings(results)) {
            _ if !results.complete => Self::Stopped,
            0 if check::is_unfinished(results) => Self::Unsure,
            0 => Self::Passed,
            _ => Self::Failed,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "OK",
            Self::Failed => "FAILED",
            Self::Unsure => "UNSURE",
            Self::Stopped => "STOPPED",
        }
    }
}

/// Those about the problem, and not about the check itself.
pub fn findings(results: &Results) -> impl Iterator<Item = &Finding> {
    results.all_findings().filter(|finding| finding.code != crate::results::Code::CheckFailed)
}

/// An absolute path would fill the line, so it is given from the folder that holds the cases. The
/// header has the rest.
pub fn short_path(results: &Results, path: &ByteString) -> ByteString {
    let cases = Path::new(os_str(results.path()));
    let holder = cases.parent().filter(|holder| holder.is_absolute());
    let within = holder.and_then(|holder| Path::new(os_str(path)).strip_prefix(holder).ok());
    within.filter(|within| *within != Path::new("")).map_or_else(|| path.clone(), Into::into)
}

/// `2 errors, 1 warning`. For a set, how many problems passed comes first.
pub fn counts(results: &Results) -> String {
    let (errors, problems) = (errors(findings(results)), &results.problems);
    let warnings = findings(results).count() - errors;
    let mut text = format!("{}, {}", count(errors, "error"), count(warnings, "warning"));
    let allowed = results.check.as_ref().map(|check| check.allowed).filter(|&allowed| allowed > 0);
    text.extend(allowed.map(|allowed| format!(", {allowed} allowed")));
    if results.set.is_none() {
        return text;
    }
    let passed = problems.iter().filter(|problem| Status::of(problem) == Status::Passed).count();
    format!("{passed} of {} passed; {text}", count(problems.len(), "problem"))
}

/// One problem's time margins, and what was checked and what was not. For a set, the problems that
/// did not pass.
pub fn facts(results: &Results) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (label, status) in
        [("failed", Status::Failed), ("unsure", Status::Unsure), ("stopped", Status::Stopped)]
    {
        let problems = results.problems.iter().filter(|problem| Status::of(problem) == status);
        let names = Vec::from_iter(problems.map(Results::name));
        if !names.is_empty() {
            facts.push((label, named(names.into_iter(), MAX_NAMED)));
        }
    }
    let Some(check) = &results.check else { return facts };
    for (label, lines) in
        [("timing", &check.timing), ("checked", &check.checked), ("unchecked", &check.unchecked)]
    {
        facts.extend(lines.iter().map(|line| (label, escape::line(line))));
    }
    if check.reused > 0 {
        let runs = count(check.reused, "run");
        facts.push(("reused", format!("{runs} of an earlier check; --fresh makes them anew")));
    }
    facts
}

/// For the suite and each group with a `where`, the declared ranges beside those of the cases.
pub fn bounds(results: &Results) -> Vec<Table> {
    let row = |row: &BoundRow| {
        let (reached, missing) = (row.reached.as_deref().unwrap_or("none"), row.missing.join(", "));
        [&row.name, &row.declared, reached, &missing].map(escape::line).to_vec()
    };
    let table = |bounds: &Bounds| Table {
        title: escape::line(&match (&bounds.group, &bounds.condition) {
            (Some(group), Some(condition)) => format!("bounds of group {group}, where {condition}"),
            _ => "bounds of all cases".into(),
        }),
        columns: ["name", "declared", "reached", "missing"].map(String::from).into(),
        rows: bounds.rows.iter().map(row).collect(),
    };
    results.bounds.iter().filter(|bounds| !bounds.rows.is_empty()).map(table).collect()
}

/// What follows a problem's name in its row of a set.
pub fn problem_row(problem: &Results) -> String {
    let (facts, solutions) = (&problem.problem, count(problem.submissions.len(), "solution"));
    match facts.scheme.cases() {
        0 => "not checked".into(),
        cases => format!(
            "{}, {solutions}, {}; {}",
            count(cases, "case"),
            words::limits(&facts.limits),
            counts(problem)
        ),
    }
}

/// A row for each problem of a set.
pub fn problems(set: &Results) -> Table {
    let row = |problem: &Results| {
        vec![Status::of(problem).word().into(), escape::line(problem.name()), problem_row(problem)]
    };
    let rows = set.problems.iter().map(row).collect();
    Table { title: "Problems".into(), columns: vec![String::new(); 3], rows }
}

/// The figures that open the page.
pub fn headlines(results: &Results) -> Vec<Fact> {
    let problems = results.each_problem();
    let solutions = Vec::from_iter(problems.iter().flat_map(|problem| &problem.submissions));
    let met = solutions.iter().filter(|solution| solution.as_expected == Some(true)).count();
    let checks = problems.iter().filter_map(|problem| problem.check.as_ref());
    let errors = errors(findings(results));
    vec![
        ("Result", Status::of(results).word().into()),
        ("Errors", errors.to_string()),
        ("Warnings", (findings(results).count() - errors).to_string()),
        ("Solutions as expected", format!("{met} of {}", solutions.len())),
        ("Left unchecked", checks.map(|check| check.unchecked.len()).sum::<usize>().to_string()),
    ]
}
