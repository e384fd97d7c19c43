//! The checkers and interactors of testlib, as Codeforces and Polygon use them.
//!
//! testlib puts numbers in lines of stderr, where a checker may also quote the output. Such a line
//! counts only beside the exit code that goes with it, and never raises the score of a program
//! that printed its words.

use super::{Convention, Reply, Ruling, message, number};
use crate::problem::scoring::{Mark, Points, Scale};

/// The file in which an interactor leaves its report for the checker.
pub const REPORT: &str = "interactor.out";

const ACCEPTED: i32 = 0;
const WRONG_ANSWER: i32 = 1;
const WRONG_FORMAT: i32 = 2;
const FAILED: i32 = 3;
const DIRT: i32 = 4;
const POINTS: i32 = 7;
const UNEXPECTED_END: i32 = 8;
/// `_pc(n)` exits with n, or with n and this much in a build for TESTSYS.
const TESTSYS_BASE: i32 = 50;

const PARTIAL_LINE: &str = "partially correct (";
const POINTS_LINE: &str = "points ";
const REJECTING_LINES: [&str; 3] = ["wrong answer", "wrong output format", "unexpected eof"];

pub const CONVENTION: Convention = Convention {
    checker_args: |paths| vec![paths.input, paths.output, paths.answer],
    interactor_args: |paths| vec![paths.input, paths.feedback.join(REPORT).into(), paths.answer],
    uses_feedback: false,
    may_accept: |code| code == ACCEPTED || code == POINTS,
    valid_input: 0,
    parse,
};

fn parse(reply: &Reply) -> Result<Ruling, String> {
    let code = reply.code;
    let said = if reply.stderr.trim().is_empty() { reply.stdout } else { reply.stderr };
    let rejected = Ruling { message: message(said), ..Ruling::default() };
    let rejects = REJECTING_LINES.iter().any(|start| lines_after(reply, start).next().is_some());
    let (scale, earned) = match (code, percentage(reply)) {
        (_, Some(percent)) => (Scale::Percent, percent),
        (ACCEPTED, None) => return Ok(Ruling { accepted: true, ..rejected }),
        (POINTS, None) => (reply.scale, points(reply)?),
        (WRONG_ANSWER | WRONG_FORMAT, None) if !rejects && has_crashed(reply) => {
            return Err(format!("it crashed, with exit code {code}"));
        }
        (WRONG_ANSWER | WRONG_FORMAT, None) => return Ok(rejected),
        (DIRT | UNEXPECTED_END, None) if rejects => return Ok(rejected),
        (FAILED, None) => {
            return Err(
                "exit code 3, which reports a fault in the input, the answer or itself".into()
            );
        }
        _ => return Err(format!("exit code {code}, which is no verdict in the testlib protocol")),
    };
    if earned.is_zero() {
        return Ok(rejected);
    }
    let award: Mark = scale.mark(earned);
    Ok(Ruling { accepted: true, award: Some(award), ..rejected })
}

/// The rest of each line of stderr that begins with `start`.
fn lines_after<'a>(reply: &'a Reply, start: &'a str) -> impl Iterator<Item = &'a str> {
    reply.stderr.lines().filter_map(move |line| line.strip_prefix(start))
}

/// The n of `_pc(n)`.
fn percentage(reply: &Reply) -> Option<Points> {
    let stated = |rest: &str| rest.split_once(')')?.0.parse::<u8>().ok();
    let fits_code = |&percent: &u8| [0, TESTSYS_BASE].contains(&(reply.code - i32::from(percent)));
    let percent = lines_after(reply, PARTIAL_LINE).filter_map(stated).filter(fits_code).min()?;
    let would_reject = matches!(reply.code, WRONG_ANSWER | WRONG_FORMAT | FAILED);
    if would_reject && (reply.program_printed)(PARTIAL_LINE) {
        return None;
    }
    Some(Points::whole(percent.into()))
}

/// testlib's own line comes after whatever the checker wrote itself, but before its message.
fn points(reply: &Reply) -> Result<Points, String> {
    let words = lines_after(reply, POINTS_LINE).filter_map(|rest| rest.split_whitespace().next());
    let words: Vec<&str> = words.collect();
    if words.len() > 1
        && (reply.program_printed)(POINTS_LINE)
        && let Some(least) = words.iter().filter_map(|word| number(word).ok()).min()
    {
        return Ok(least);
    }
    number(words.last().unwrap_or(&""))
}

/// Whether stderr is that of a runtime dying of an uncaught error, with an exit code that testlib
/// would take for a rejection.
fn has_crashed(reply: &Reply) -> bool {
    let has_own_line = |start: &str| {
        lines_after(reply, start).next().is_some() && !(reply.program_printed)(start.trim_start())
    };
    let python = || has_own_line("  File \"");
    // `/path/check.sh: line 3: ...` from bash, and `/path/check.sh: 3: ...` from dash.
    let shell = || {
        let last = reply.stderr.trim_end().lines().next_back().unwrap_or_default();
        let [path, line, _] = last.splitn(3, ": ").collect::<Vec<_>>()[..] else { return false };
        let is_numbered = line.trim_start_matches("line ").parse::<u32>().is_ok();
        path.starts_with('/') && is_numbered && !(reply.program_printed)(path)
    };
    match reply.language {
        "c" | "cpp" | "rust" | "executable" => false,
        "python" | "pypy" => python(),
        "java" | "kotlin" => has_own_line("Exception in thread \""),
        "javascript" => has_own_line("Node.js v"),
        "go" => has_own_line("goroutine "),
        "shell" => shell(),
        _ => python() || shell(),
    }
}
