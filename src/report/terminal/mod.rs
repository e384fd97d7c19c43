//! Results for a person at a terminal, or reading a log.

mod changes;
pub mod check;
pub mod class;
mod console;
pub mod replay;
pub mod run;
pub mod stress;

use anstyle::{AnsiColor, Style};

pub use self::console::{Console, print_error};
use super::escape;
use super::evidence::{self, BOLD, DIM, Look};
use super::shell;
use crate::judge::{CaseResult, Repeat, Results, StatedLimits, Verdict};
use crate::process::Isolation;
use crate::units::show_limit;

pub fn verdict_style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Accepted => AnsiColor::Green,
        Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::CompileError => AnsiColor::Red,
        Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit | Verdict::Partial => {
            AnsiColor::Yellow
        }
        Verdict::JudgeError | Verdict::Unchecked => AnsiColor::Magenta,
        Verdict::Skipped => return DIM,
    };
    colour.on_default().bold()
}

/// `label  text`, in the two columns that headers and summaries use. `text` must be escaped.
pub fn field(look: Look, label: &str, text: &str) -> String {
    format!("{} {text}\n", look.paint(DIM, format_args!("{label:<9}")))
}

/// The lines of a header that describe the problem. `cases` says which of them are used.
pub fn problem_header(look: Look, results: &Results, cases: &str) -> String {
    let problem = &results.problem;
    let package =
        problem.package.as_ref().map(|package| format!(", a {package}")).unwrap_or_default();
    let config = problem.config.as_ref().map_or("none".into(), |config| escape::terminal(config));
    let mut text =
        field(look, "cases", &format!("{cases} in {}{package}", escape::terminal(&problem.cases)));
    text += &field(look, "config", &config);
    let judged_by = escape::terminal(problem.judged_by.as_bytes());
    text += &field(look, "judging", &format!("{}, {judged_by}", limits(&problem.limits)));
    for note in &problem.notes {
        text += &field(look, "note", &escape::terminal(note.as_bytes()));
    }
    text
}

pub fn limits(limits: &StatedLimits) -> String {
    format!("{}, {}", show_limit(limits.cpu), limits.memory)
}

pub fn sandbox(isolation: Isolation) -> String {
    match isolation {
        Isolation::None => "no sandbox".into(),
        isolation => format!("sandbox: {isolation}"),
    }
}

/// `87.5 / 100`
pub fn score(score: f64, max: Option<f64>) -> String {
    max.map_or_else(|| score.to_string(), |max| format!("{score} / {max}"))
}

/// A failed case under its own heading, with the command that repeats it.
pub fn failure(look: Look, case: &CaseResult, repeat: Option<&Repeat>) -> String {
    let verdict = look.paint(verdict_style(case.verdict), case.verdict);
    let name = look.paint(BOLD, escape::terminal(&case.name));
    let mut text = format!("\n{verdict} {name}: {}\n", escape::terminal(case.reason().as_bytes()));
    text.extend(case.detail.as_ref().map(|detail| evidence::render(detail, look)));
    text.extend(repeat.map(|repeat| {
        format!("  {} {}\n", look.paint(DIM, "repeat:"), shell::repeat(repeat, &case.name))
    }));
    text
}
