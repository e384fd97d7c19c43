//! Several problems: their header, a row for each that was checked, and one program's total.

use std::time::Duration;

use super::{audit, closing, fact, field, judging, run, verdict_style};
use crate::base::units::count;
use crate::check::Checked;
use crate::report::escape;
use crate::report::evidence::{BOLD, RenderOptions};
use crate::report::outline::check as outline;
use crate::report::outline::run::{Summary, summary_of_set};
use crate::results::{Finding, ProblemResults, Results, SetFacts, Total};

pub fn header(look: RenderOptions, set: &SetFacts, problems: usize) -> String {
    let place = format!("{} in {}", count(problems, "problem"), escape::terminal(&set.path));
    let config = set.config.as_ref().map_or("none".into(), |config| escape::terminal(config));
    let notes = set.notes.iter().map(|note| fact(look, "note", note));
    field(look, "set", &place) + &field(look, "config", &config) + &String::from_iter(notes)
}

/// The line that opens what is said of one problem of a set.
pub fn title(look: RenderOptions, problem: &ProblemResults) -> String {
    let Some(name) = &problem.name else { return String::new() };
    format!("\n{}", field(look, "problem", &look.paint(BOLD, escape::line(name))))
}

/// A problem's name, cases, points and limits, for the header of a class.
pub fn described(look: RenderOptions, problem: &ProblemResults) -> String {
    let (facts, name) = (&problem.problem, problem.name());
    let cases = count(facts.scheme.cases(), "case");
    let points = problem.max_score().map(|max| format!(", {max} points")).unwrap_or_default();
    let path = String::from_utf8_lossy(&facts.cases);
    fact(look, "problem", &format!("{name}: {cases} in {path}{points}")) + &judging(look, facts)
}

/// A problem's row, with what was fixed, found and left unchecked below it.
pub fn checked(look: RenderOptions, checked: &Checked, name_width: usize) -> String {
    let Checked { results, trouble, fixed } = checked;
    let (facts, name) = (&results.problem, escape::line(results.name()));
    let name = look.paint(BOLD, escape::pad(&name, name_width));
    let (status, row) =
        (audit::status(look, std::slice::from_ref(results)), outline::problem_row(results));

    let mut below = String::from_iter(facts.notes.iter().map(|note| fact(look, "note", note)));
    if let Some(fixed) = fixed.as_ref().filter(|fixed| !fixed.is_empty()) {
        below += audit::fixed(look, fixed).trim_start();
    }
    let mut unchecked = outline::facts(results);
    unchecked.retain(|(label, _)| *label == "unchecked");
    below += &audit::labelled(look, unchecked);
    if results.submissions.iter().any(|solution| solution.as_expected == Some(false)) {
        below += &audit::solutions(look, &results.submissions);
    }
    below += &audit::found(look, results);
    if let Some(error) = trouble {
        let text = escape::terminal_lines(error.to_string().as_bytes());
        below += &format!("\n{}: {text}\n", look.paint(audit::RED, "error"));
    }
    let indented = |line: &str| format!("{}\n", format!("  {line}").trim_end());
    let below = String::from_iter(below.trim_start_matches('\n').lines().map(indented));
    let gap = if below.is_empty() { "" } else { "\n" };
    format!("{status} {name}  {row}\n{below}{gap}")
}

/// What closes the run of a program on a set. Nothing for one problem.
pub fn totals(look: RenderOptions, results: &Results, elapsed: Option<Duration>) -> String {
    let mut text = audit::findings(look, &results.findings);
    for each in results.totals().filter(|total| total.is_of_set) {
        if results.totals().len() > 1 {
            text += &format!("\n{}", fact(look, "program", &each.id()).trim_end());
        }
        text += &total(look, each, &results.findings, elapsed);
    }
    text
}

/// A row for each problem, and their sum.
pub fn total(
    look: RenderOptions,
    total: Total,
    findings: &[Finding],
    elapsed: Option<Duration>,
) -> String {
    let Summary { word, tone, tally } = summary_of_set(total, findings);
    let closing = closing(look, &look.paint(verdict_style(tone), word), &tally, elapsed);
    if total.submissions().all(|part| part.under_test) {
        return format!("\n{closing}");
    }
    format!("{}\n{closing}", run::groups(look, "problem", total.grade))
}
