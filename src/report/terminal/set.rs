//! Several problems: their header, a row for each that was checked, and one program's total.

use std::time::Duration;

use super::{audit, fact, field, judging, run, verdict_column};
use crate::check::{self, Checked};
use crate::report::escape;
use crate::report::evidence::{BOLD, RenderOptions};
use crate::report::words::score_of;
use crate::results::{Results, SetFacts, Submission};
use crate::units::{count, show_time};

/// How many problems the last line of a check names.
const MAX_NAMED: usize = 10;

pub fn header(look: RenderOptions, set: &SetFacts, problems: usize) -> String {
    let place = format!("{} in {}", count(problems, "problem"), escape::terminal(&set.path));
    let config = set.config.as_ref().map_or("none".into(), |config| escape::terminal(config));
    let notes = set.notes.iter().map(|note| fact(look, "note", note));
    field(look, "set", &place) + &field(look, "config", &config) + &String::from_iter(notes)
}

/// The line that opens what is said of one problem of a set.
pub fn title(look: RenderOptions, problem: &Results) -> String {
    let Some(name) = &problem.name else { return String::new() };
    format!("\n{}", field(look, "problem", &look.paint(BOLD, escape::line(name))))
}

/// A problem's name, cases, points and limits, for the header of a class.
pub fn described(look: RenderOptions, problem: &Results) -> String {
    let (facts, name) = (&problem.problem, problem.name());
    let cases = count(facts.scheme.cases(), "case");
    let points = problem.max_score().map(|max| format!(", {max} points")).unwrap_or_default();
    let path = String::from_utf8_lossy(&facts.cases);
    fact(look, "problem", &format!("{name}: {cases} in {path}{points}")) + &judging(look, facts)
}

/// A problem's row, with what was mended, found and left unchecked below it.
pub fn checked(look: RenderOptions, checked: &Checked, name_width: usize) -> String {
    let Checked { results, audit, mended } = checked;
    let (facts, name) = (&results.problem, escape::line(results.name()));
    let mut parts = Vec::new();
    if facts.scheme.cases() > 0 {
        parts.push(count(facts.scheme.cases(), "case"));
        parts.push(count(audit.solutions.len(), "solution"));
        parts.push(super::limits(&facts.limits));
    }
    let name = look.paint(BOLD, escape::pad(&name, name_width));
    let (status, counts) =
        (audit::status(look, results), audit::counts(&audit.findings, audit.allowed));
    let facts_shown = if parts.is_empty() {
        "not checked".into()
    } else {
        format!("{}; {counts}", parts.join(", "))
    };

    let mut below = String::from_iter(facts.notes.iter().map(|note| fact(look, "note", note)));
    if let Some(mended) = mended.as_ref().filter(|mended| !mended.is_empty()) {
        below += audit::mended(look, mended).trim_start();
    }
    below += &audit::list(look, "unchecked", &audit.unchecked);
    if audit.solutions.iter().any(|tried| !tried.as_expected) {
        below += &audit::solutions(look, &audit.solutions);
    }
    below += &audit::findings(look, &audit.findings);
    if let Some(error) = &audit.trouble {
        let text = escape::terminal_lines(error.to_string().as_bytes());
        below += &format!("\n{}: {text}\n", look.paint(audit::RED, "error"));
    }
    let indented = |line: &str| format!("{}\n", format!("  {line}").trim_end());
    let below = String::from_iter(below.trim_start_matches('\n').lines().map(indented));
    let gap = if below.is_empty() { "" } else { "\n" };
    format!("{status} {name}  {facts_shown}\n{below}{gap}")
}

/// The last lines of a set's check.
pub fn check_summary(look: RenderOptions, results: &Results, elapsed: Option<Duration>) -> String {
    let mut text = String::new();
    let unfinished = |problem: &Results| check::is_unfinished(problem);
    let failed =
        |problem: &Results| !unfinished(problem) && check::errors(problem.all_findings()) > 0;
    let kinds = [("failed", &failed as &dyn Fn(&Results) -> bool), ("unsure", &unfinished)];
    let mut passed = results.problems.len();
    for (label, is_of_kind) in kinds {
        let problems = results.problems.iter().filter(|problem| is_of_kind(problem));
        let mut names: Vec<_> = problems.map(Results::name).collect();
        passed -= names.len();
        if names.len() > MAX_NAMED {
            names.splice(MAX_NAMED.., ["…"]);
        }
        if !names.is_empty() {
            text += &fact(look, label, &names.join(", "));
        }
    }
    let all = count(results.problems.len(), "problem");
    let findings = results.all_findings().filter(|finding| finding.code != check::UNFINISHED);
    let counts =
        look.paint(BOLD, format_args!("{passed} of {all} passed; {}", audit::counts(findings, 0)));
    let took = elapsed.map(|elapsed| format!(", in {}", show_time(elapsed))).unwrap_or_default();
    format!("{text}{} {counts}{took}\n", audit::status(look, results))
}

/// What closes the run of a program on a set. Nothing for one problem.
pub fn totals(look: RenderOptions, results: &Results, elapsed: Option<Duration>) -> String {
    let totals = results.submissions.iter().filter(|_| results.set.is_some());
    let findings = results.findings.iter().filter(|_| results.set.is_some()).cloned();
    let whose = |each: &Submission| match results.submissions.len() {
        1 => String::new(),
        _ => format!("\n{}", fact(look, "program", &each.id).trim_end()),
    };
    audit::findings(look, &Vec::from_iter(findings))
        + &String::from_iter(totals.map(|each| whose(each) + &total(look, each, elapsed)))
}

/// A row for each problem, and their sum.
pub fn total(look: RenderOptions, total: &Submission, elapsed: Option<Duration>) -> String {
    let solved =
        total.groups.iter().filter(|problem| problem.verdict == crate::results::Verdict::Accepted);
    let mut text = format!("{} of {} solved", solved.count(), count(total.groups.len(), "problem"));
    text.extend(score_of(total).map(|score| format!(", score {score}")));
    let took = elapsed.map(|elapsed| format!(", in {}", show_time(elapsed))).unwrap_or_default();
    let (table, verdict) =
        (run::groups(look, "problem", total), verdict_column(look, total.verdict, 9));
    format!("{table}\n{verdict} {}{took}\n", look.paint(BOLD, text))
}
