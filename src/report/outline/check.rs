//! What `check` has to say besides its findings.

use std::path::Path;
use std::slice::from_ref;

use super::{Fact, Table};
use crate::base::text::ByteString;
use crate::base::units::count;
use crate::check::errors;
use crate::platform::os_str;
use crate::report::{escape, words};
use crate::results::{BoundRow, Bounds, Code, Finding, ProblemResults, Results};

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
    pub fn of(problems: &[ProblemResults]) -> Self {
        match errors(findings(problems)) {
            _ if problems.iter().any(|problem| !problem.complete) => Self::Stopped,
            0 if problems.iter().any(ProblemResults::is_unfinished) => Self::Unsure,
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

/// Those about the problems, and not about the check itself.
pub fn findings(problems: &[ProblemResults]) -> impl Iterator<Item = &Finding> {
    let all = problems.iter().flat_map(|problem| &problem.findings);
    all.filter(|finding| finding.code != Code::CheckFailed)
}

/// An absolute path would fill the line, so it is given from the folder that holds the `cases`. The
/// header has the rest.
pub fn with_short_path(cases: &ByteString, finding: &Finding) -> Finding {
    let holder = Path::new(os_str(cases)).parent().filter(|holder| holder.is_absolute());
    match holder.and_then(|holder| Path::new(os_str(&finding.path)).strip_prefix(holder).ok()) {
        Some(within) if within != Path::new("") => {
            Finding { path: within.into(), ..finding.clone() }
        }
        _ => finding.clone(),
    }
}

/// `2 errors, 1 warning`
pub fn counts(problems: &[ProblemResults]) -> String {
    let errors = errors(findings(problems));
    let warnings = findings(problems).count() - errors;
    let mut text = format!("{}, {}", count(errors, "error"), count(warnings, "warning"));
    let unjudged = findings(problems).filter(|finding| finding.code == Code::UnjudgedSolution);
    if let unjudged @ 1.. = unjudged.count() {
        text += &format!(", {} not judged", count(unjudged, "solution"));
    }
    match problems.iter().flat_map(|problem| &problem.check).map(|check| check.allowed).sum() {
        0_usize => text,
        allowed => format!("{text}, {allowed} allowed"),
    }
}

/// The problems of a set that did not pass, and how many did.
pub fn of_set(problems: &[ProblemResults]) -> (Vec<Fact>, String) {
    let with = |status| {
        let problems = problems.iter().filter(|problem| Status::of(from_ref(problem)) == status);
        Vec::from_iter(problems.map(ProblemResults::name))
    };
    let mut facts = Vec::new();
    for (label, status) in
        [("failed", Status::Failed), ("unsure", Status::Unsure), ("stopped", Status::Stopped)]
    {
        facts.push((label, words::named(with(status).into_iter(), MAX_NAMED)));
    }
    facts.retain(|(_, names)| !names.is_empty());
    (facts, words::passed(with(Status::Passed).len(), problems.len(), "problem"))
}

/// A problem's time margins, and what was checked and what was not.
pub fn facts(problem: &ProblemResults) -> Vec<Fact> {
    let mut facts = Vec::new();
    let Some(check) = &problem.check else { return facts };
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
pub fn bounds(results: &ProblemResults) -> Vec<Table> {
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
pub fn problem_row(problem: &ProblemResults) -> String {
    let (facts, solutions) = (&problem.problem, count(problem.submissions.len(), "solution"));
    match facts.scheme.cases() {
        0 => "not checked".into(),
        cases => format!(
            "{}, {solutions}, {}; {}",
            count(cases, "case"),
            words::limits(&facts.limits),
            counts(from_ref(problem))
        ),
    }
}

/// A row for each problem of a set.
pub fn problems(problems: &[ProblemResults]) -> Table {
    let row = |problem: &ProblemResults| {
        vec![
            Status::of(from_ref(problem)).word().into(),
            escape::line(problem.name()),
            problem_row(problem),
        ]
    };
    let rows = problems.iter().map(row).collect();
    Table { title: "Problems".into(), columns: vec![String::new(); 3], rows }
}

/// The figures that open the page.
pub fn headlines(results: &Results) -> Vec<Fact> {
    let problems = &results.problems;
    let solutions = Vec::from_iter(problems.iter().flat_map(|problem| &problem.submissions));
    let met = solutions.iter().filter(|solution| solution.as_expected == Some(true)).count();
    let checks = problems.iter().filter_map(|problem| problem.check.as_ref());
    let errors = errors(findings(problems));
    vec![
        ("Result", Status::of(problems).word().into()),
        ("Errors", errors.to_string()),
        ("Warnings", (findings(problems).count() - errors).to_string()),
        ("Solutions as expected", format!("{met} of {}", solutions.len())),
        ("Left unchecked", checks.map(|check| check.unchecked.len()).sum::<usize>().to_string()),
    ]
}
