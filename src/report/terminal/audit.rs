//! The terminal view of `check`: findings as a compiler prints them, the solutions, a summary.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::slice::from_ref;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use super::{closing, fact, field, table, verdict_column, verdict_style};
use crate::base::units::show_time;
use crate::check::FixedFile;
use crate::report::escape;
use crate::report::evidence::{self, BOLD, DIM, RenderOptions};
use crate::report::outline::check::{self as outline, Status};
use crate::report::outline::{Fact, Table};
use crate::report::words::place;
use crate::results::{
    CaseResult, Code, Finding, GroupResult, ProblemResults, Severity, Submission, Verdict,
};

/// How many findings of one kind are shown with their evidence, and how many are listed in all:
/// many if they are errors that each say something else.
const IN_FULL: usize = 3;
const ERRORS_LISTED: usize = 30;
const FEW_LISTED: usize = 5;
const FEWEST_COLUMNS: usize = 20;

pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();

/// One entry for each kind of finding, each after an empty line.
pub fn findings(look: RenderOptions, findings: &[Finding]) -> String {
    let mut places = BTreeMap::new();
    let mut kinds: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        let kind = (&finding.code, finding.severity, &finding.help);
        let place = *places.entry(kind).or_insert(kinds.len());
        kinds.resize_with(places.len(), Vec::new);
        kinds[place].push(finding);
    }
    kinds.iter().map(|kind| entry(look, kind)).collect()
}

fn entry(look: RenderOptions, kind: &[&Finding]) -> String {
    let first = kind[0];
    let (style, word, most) = match first.severity {
        Severity::Error => (RED, "error", ERRORS_LISTED),
        Severity::Warning => (YELLOW, "warning", FEW_LISTED),
    };
    let message = |finding: &Finding| escape::line(&finding.message);
    let label =
        look.paint(style, format!("{word}[{}]", escape::terminal(first.code.name().as_bytes())));
    let mut text = format!("\n{label}: {}\n", look.paint(BOLD, message(first)));
    // Findings about one path are the parts of one story, and there are never many.
    let one_path = kind.iter().all(|finding| finding.path == first.path);
    let repeats_first = |finding: &Finding| gist(finding) == gist(first);
    let listed = match kind.iter().all(|finding| repeats_first(finding)) {
        _ if one_path => kind.len(),
        true => FEW_LISTED,
        false => most,
    };
    for (number, finding) in kind.iter().take(listed).enumerate() {
        let place = place(finding);
        let (arrow, also) = (look.paint(DIM, "-->"), look.paint(DIM, "and"));
        let _ = match number {
            1.. if one_path => writeln!(text, "  {also} {}", message(finding)),
            _ if repeats_first(finding) => writeln!(text, "  {arrow} {place}"),
            _ => writeln!(text, "  {arrow} {place}: {}", message(finding)),
        };
        let detail = finding.detail.as_ref().filter(|_| number < IN_FULL);
        text.extend(detail.map(|detail| evidence::render(detail, look)));
    }
    if kind.len() > listed {
        let more = format!("and {} more; --json lists them all", kind.len() - listed);
        let _ = writeln!(text, "  {}", look.paint(DIM, more));
    }
    text.extend(first.help.as_ref().map(|help| evidence::help(help, look)));
    text
}

/// The message, without any closing remark in brackets.
fn gist(finding: &Finding) -> &str {
    let remarked = finding.message.strip_suffix(')').and_then(|text| text.rsplit_once(" ("));
    remarked.map_or(&finding.message, |(gist, _)| gist)
}

/// A line for each file that `--fix` changed, or could not.
pub fn fixed(look: RenderOptions, fixed: &[FixedFile]) -> String {
    let line = |file: &FixedFile| {
        let (label, what) = match &file.changes {
            Ok(changes) => ("fixed", changes.join(", ")),
            Err(error) => ("not fixed", error.cause.lines().next().unwrap_or_default().into()),
        };
        fact(look, label, &format!("{}: {what}", escape::path(&file.path)))
    };
    match fixed {
        [] => format!("\n{}", field(look, "fixed", "nothing")),
        _ => format!("\n{}", fixed.iter().map(line).collect::<String>()),
    }
}

/// For the suite and each group with a `where`, the declared ranges beside those of the cases.
fn bounds(look: RenderOptions, results: &ProblemResults) -> String {
    let mut text = String::new();
    for Table { title, columns, rows } in outline::bounds(results) {
        let _ = writeln!(text, "\n{}", look.paint(BOLD, title));
        text.extend(table(look, &columns, &rows, 0..0).iter().map(|line| format!("  {line}\n")));
    }
    text
}

/// A row for each solution, with a letter for each case. Where they do not fit, cases share one.
pub fn solutions(look: RenderOptions, solutions: &[Submission]) -> String {
    let names: Vec<_> =
        solutions.iter().map(|solution| escape::terminal(solution.id.as_bytes())).collect();
    let Some(widest) = names.iter().map(|name| escape::width(name).max(8)).max() else {
        return String::new();
    };
    let scores: Vec<_> = solutions
        .iter()
        .map(|solution| solution.grade.score.as_ref().map_or("-".into(), ToString::to_string))
        .collect();
    let score_width = scores.iter().map(String::len).max().unwrap_or(0).max(5);
    let columns = |name: &str, verdict: &str, score: &str, slowest: &str| {
        format!("{}  {verdict}  {score:>score_width$} {slowest:>9}", escape::pad(name, widest))
    };
    let titles = format!("     {}  ", columns("solution", "verdict", "score", "slowest"));
    let room = look.width.saturating_sub(escape::width(&titles)).max(FEWEST_COLUMNS);
    let cases = solutions.iter().map(|solution| solution.cases.len()).max().unwrap_or(0);
    let share = cases.div_ceil(room).max(1);

    let title =
        if share == 1 { "cases".into() } else { format!("cases, the worst of each {share}") };
    let mut text = format!("\n{}\n", look.paint(DIM, format_args!("{titles}{title}")));
    for ((submission, name), score) in solutions.iter().zip(&names).zip(&scores) {
        let mark = match submission.as_expected {
            Some(true) => look.paint(GREEN, "ok  "),
            Some(false) => look.paint(RED, "MISS"),
            None => "    ".into(),
        };
        let verdict = verdict_column(look, submission.verdict(), 7);
        let slowest = submission.cases.iter().map(|case| case.cpu).max();
        let row = columns(name, &verdict, score, &slowest.map_or("-".into(), show_time));
        let cells: String = submission.cases.chunks(share).map(|cases| cell(look, cases)).collect();
        let _ = writeln!(text, "{}", format!("{mark} {row}  {cells}").trim_end());
    }
    let legend = ". AC  W WA  T TLE  M MLE  O OLE  R RE  P PARTIAL  J JE  U no answer  - not run";
    text + &format!("     {}\n", look.paint(DIM, legend))
}

/// A row for each solution, with its verdict and its points in each group. Groups that do not fit
/// the width go in another table.
fn solutions_by_group(look: RenderOptions, solutions: &[Submission]) -> String {
    let solutions = Vec::from_iter(solutions.iter().filter(|one| !one.grade.groups.is_empty()));
    let Some(first) = solutions.first() else { return String::new() };
    let cell = |group: Option<&GroupResult>| {
        let Some(GroupResult { verdict, score, .. }) = group else { return String::new() };
        let mut cell = if *verdict == Verdict::Skipped { "-".into() } else { verdict.to_string() };
        cell.extend(
            score.iter().filter(|score| score.shown() != 0.0).map(|score| format!(" {score}")),
        );
        look.paint(verdict_style(*verdict), cell)
    };
    // Each row of a table starts with a name. The first row is of the titles.
    let names = solutions.iter().map(|solution| escape::line(&solution.id));
    let blank = Vec::from_iter(["solution".into()].into_iter().chain(names).map(|name| vec![name]));
    let lines = |rows: &[Vec<String>]| table(look, &rows[0], &rows[1..], 0..0);
    let mut tables = vec![blank.clone()];
    for (index, group) in first.grade.groups.iter().enumerate() {
        let below = format!("{}/", group.name);
        if first.grade.groups.iter().any(|other| other.name.starts_with(&below)) {
            continue;
        }
        let worth = group.max_score.as_ref().map(|max| format!(" ({max})")).unwrap_or_default();
        let mut column = vec![escape::line(group.name.trim_start_matches("secret/")) + &worth];
        column.extend(solutions.iter().map(|solution| cell(solution.grade.groups.get(index))));
        let with_column = |rows: &[Vec<String>]| {
            Vec::from_iter(
                rows.iter().zip(&column).map(|(row, cell)| [row, from_ref(cell)].concat()),
            )
        };
        let last = tables.len() - 1;
        let wider = with_column(&tables[last]);
        if wider[0].len() > 2
            && lines(&wider).iter().any(|line| 5 + super::width(line) > look.width)
        {
            tables.push(with_column(&blank));
        } else {
            tables[last] = wider;
        }
    }
    tables.iter().map(|rows| format!("\n     {}\n", lines(rows).join("\n     "))).collect()
}

fn cell(look: RenderOptions, cases: &[CaseResult]) -> String {
    let verdicts = || cases.iter().map(|case| case.verdict);
    let worst =
        verdicts().find(|verdict| verdict.is_failure()).or(verdicts().max()).unwrap_or_default();
    let letter = match worst {
        Verdict::Accepted => ".".into(),
        Verdict::Skipped => "-".into(),
        _ => worst.to_string()[..1].to_owned(),
    };
    look.paint(verdict_style(worst), letter)
}

/// All that is said of one problem, after its header.
pub fn problem(look: RenderOptions, results: &ProblemResults, elapsed: Option<Duration>) -> String {
    solutions(look, &results.submissions)
        + &solutions_by_group(look, &results.submissions)
        + &bounds(look, results)
        + &found(look, results)
        + "\n"
        + &labelled(look, outline::facts(results))
        + &closing(
            look,
            &status(look, from_ref(results)),
            &outline::counts(from_ref(results)),
            elapsed,
        )
}

/// The findings, but for what kept the check from its end, which is told as an error.
pub(super) fn found(look: RenderOptions, results: &ProblemResults) -> String {
    let shortened = |finding| outline::with_short_path(&results.problem.cases, finding);
    findings(look, &Vec::from_iter(outline::findings(from_ref(results)).map(shortened)))
}

/// What kept a saved check from its end.
pub fn unfinished(look: RenderOptions, results: &ProblemResults) -> String {
    let causes = results.findings.iter().filter(|finding| finding.code == Code::CheckFailed);
    findings(look, &Vec::from_iter(causes.cloned()))
}

/// The last lines of a set's check: the problems that did not pass, and the count of findings.
pub fn summary(
    look: RenderOptions,
    problems: &[ProblemResults],
    elapsed: Option<Duration>,
) -> String {
    let (facts, passed) = outline::of_set(problems);
    let result = format!("{passed}; {}", outline::counts(problems));
    labelled(look, facts) + &closing(look, &status(look, problems), &result, elapsed)
}

/// Lines under one label.
pub(super) fn list(look: RenderOptions, label: &'static str, lines: &[String]) -> String {
    labelled(look, lines.iter().map(|line| (label, escape::line(line))).collect())
}

/// A label is given once for the lines that share it.
pub(super) fn labelled(look: RenderOptions, facts: Vec<Fact>) -> String {
    Table::of_facts("", facts).rows.iter().map(|row| field(look, &row[0], &row[1])).collect()
}

/// One word for how a check went, in a column of its own.
pub(super) fn status(look: RenderOptions, problems: &[ProblemResults]) -> String {
    let status = Status::of(problems);
    let style = match status {
        Status::Passed => GREEN,
        Status::Failed => RED,
        Status::Unsure | Status::Stopped => YELLOW,
    };
    look.paint(style, format_args!("{:<9}", status.word()))
}
