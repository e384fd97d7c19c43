//! Results for a person at a terminal, or reading a log.

pub mod audit;
pub mod class;
mod console;
pub mod doctor;
pub mod out_folder;
pub mod replay;
pub mod run;
pub mod set;
pub mod setting;
pub mod stress;
pub mod triage;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

pub use self::console::{Console, print_error};
use super::escape;
use super::evidence::{self, BOLD, DIM, RenderOptions};
use super::outline::{self, Fact};
use super::shell;
pub use super::words::{limits, sandbox};
use crate::base::units::{count, share, show_time};
use crate::results::{CaseResult, ProblemFacts, ProblemResults, Submission, Verdict, Workflow};

/// A longer cell of a table pushes the rest of its own row aside.
const MAX_CELL: usize = 50;

fn verdict_style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Accepted => AnsiColor::Green,
        Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::CompileError | Verdict::Missing => {
            AnsiColor::Red
        }
        Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit | Verdict::Partial => {
            AnsiColor::Yellow
        }
        Verdict::JudgeError | Verdict::Unchecked => AnsiColor::Magenta,
        Verdict::Skipped => return DIM,
    };
    colour.on_default().bold()
}

/// `label  text`, in the two columns that headers and summaries use. `text` must be escaped.
fn field(look: RenderOptions, label: &str, text: &str) -> String {
    format!("{} {text}\n", look.paint(DIM, format_args!("{label:<9}")))
}

fn facts(look: RenderOptions, facts: &[Fact]) -> String {
    facts.iter().map(|(label, line)| field(look, label, line)).collect()
}

/// As [`field`], for text that is not yet escaped.
pub fn fact(look: RenderOptions, label: &str, text: &str) -> String {
    field(look, label, &escape::terminal(text.as_bytes()))
}

/// All of the names, since no file lists them. Semicolons separate them, as they may hold commas.
pub fn list(look: RenderOptions, label: &str, names: &[String]) -> String {
    if names.is_empty() { String::new() } else { fact(look, label, &names.join("; ")) }
}

/// A command's last line: a painted word in the column of labels, the result, and how long it took.
fn closing(look: RenderOptions, word: &str, result: &str, elapsed: Option<Duration>) -> String {
    let took = elapsed.map(|elapsed| format!(", in {}", show_time(elapsed))).unwrap_or_default();
    format!(
        "{word}{} {}{took}\n",
        " ".repeat(9_usize.saturating_sub(width(word))),
        look.paint(BOLD, result)
    )
}

/// That of text which may be painted.
fn width(text: &str) -> usize {
    anstream::adapter::strip_str(text).map(escape::width).sum()
}

/// A line for the titles, and one for each row, of cells that are escaped and may be painted. The
/// columns of `figures` are aligned to the right, and one with nothing in it is left out.
pub(super) fn table(
    look: RenderOptions,
    titles: &[impl AsRef<str>],
    rows: &[Vec<String>],
    figures: Range<usize>,
) -> Vec<String> {
    let titles = Vec::from_iter(titles.iter().map(|title| title.as_ref().to_owned()));
    let mut columns = Vec::new();
    for (column, title) in titles.iter().enumerate() {
        if let Some(widest @ 1..) = rows.iter().map(|row| width(&row[column])).max() {
            columns.push((column, widest.max(width(title)).min(MAX_CELL)));
        }
    }
    let line = |row: &Vec<String>| {
        let cells = columns.iter().map(|&(column, widest)| {
            let padding = " ".repeat(widest.saturating_sub(width(&row[column])));
            if figures.contains(&column) {
                padding + &row[column]
            } else {
                row[column].clone() + &padding
            }
        });
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    };
    [look.paint(DIM, line(&titles))].into_iter().chain(rows.iter().map(line)).collect()
}

/// The lines of a header that describe the problem, of whose cases `chosen` are used.
pub fn problem_header(look: RenderOptions, results: &ProblemResults, chosen: usize) -> String {
    let problem = &results.problem;
    let mut cases = share(chosen, problem.scheme.cases(), "case");
    // A class is sharded by its students.
    let part = results.shard.as_ref().filter(|_| results.command == Workflow::Run);
    cases.extend(part.map(|part| format!(" (shard {})", part.shard)));
    cases += &format!(" in {}", escape::terminal(&problem.cases));
    cases.extend(problem.package.as_ref().map(|package| format!(", a {package}")));
    let config = problem.config.as_ref().map_or("none".into(), |config| escape::terminal(config));
    fact(look, "cases", &cases)
        + &skipped(look, problem)
        + &field(look, "config", &config)
        + &judging(look, problem)
}

/// A line for each reason why cases are skipped.
fn skipped(look: RenderOptions, problem: &ProblemFacts) -> String {
    let mut by_reason: BTreeMap<&str, Vec<&[u8]>> = BTreeMap::new();
    for case in &problem.skipped {
        by_reason.entry(&case.reason).or_default().push(&case.name);
    }
    let line = |(reason, names): (&str, Vec<&[u8]>)| {
        let why = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
        let shown = super::words::named(names.iter(), outline::run::MAX_NAMED);
        fact(look, "skipped", &format!("{}{why}: {shown}", count(names.len(), "case")))
    };
    by_reason.into_iter().map(line).collect()
}

/// The limits, what decides that an output is right, and the problem's notes.
pub fn judging(look: RenderOptions, problem: &ProblemFacts) -> String {
    let notes: String = problem.notes.iter().map(|note| fact(look, "note", note)).collect();
    let manual = super::words::manual_groups(problem).map(|text| fact(look, "by hand", &text));
    fact(look, "judging", &format!("{}, {}", limits(&problem.limits), problem.judged_by))
        + &manual.unwrap_or_default()
        + &notes
}

/// A verdict in its colour, in a column of this width.
fn verdict_column(look: RenderOptions, verdict: Verdict, width: usize) -> String {
    look.paint(verdict_style(verdict), format_args!("{:<width$}", verdict.to_string()))
}

/// Likewise a case's, in the words for its kind of program.
fn case_verdict(look: RenderOptions, case: &CaseResult, under_test: bool, width: usize) -> String {
    let tone = match case.verdict {
        _ if under_test && case.regressed() => Verdict::WrongAnswer,
        _ if under_test && case.is_known_failure() => Verdict::Skipped,
        verdict => verdict,
    };
    let word = super::words::verdict(case, under_test);
    look.paint(verdict_style(tone), format_args!("{word:<width$}"))
}

/// A failed case under its own heading, with the command that repeats it for its `program`.
pub fn failure(look: RenderOptions, case: &CaseResult, program: Option<&Submission>) -> String {
    let repeat = program.and_then(|program| program.repeat.as_ref()).filter(|_| !case.is_update());
    let verdict = case_verdict(look, case, program.is_some_and(|program| program.under_test), 0);
    let name = look.paint(BOLD, escape::terminal(&case.name));
    let mut text = format!("\n{verdict} {name}: {}\n", super::words::reason(case));
    text.extend(case.detail.as_ref().map(|detail| evidence::render(detail, look)));
    text.extend(repeat.map(|repeat| {
        format!("  {} {}\n", look.paint(DIM, "repeat:"), shell::repeat(repeat, &case.name))
    }));
    text
}
