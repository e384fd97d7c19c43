//! The protocols in which checkers and interactors are called, and give their verdicts.
//!
//! Each file holds one protocol's arguments and its parsing. The exit code comes first, and
//! whatever a protocol does not define is a failure of the checker.

mod cms;
mod kattis;
mod testlib;

use std::ffi::OsString;
use std::path::Path;

pub(super) use self::kattis::NEXT_PASS;
pub(super) use self::testlib::REPORT;
use crate::problem::Protocol;
use crate::problem::scoring::{Mark, Points, Scale};

/// How much of a message is kept, in bytes.
const MAX_MESSAGE: usize = 1000;

/// What a checker is given, by the names under which it can open them.
pub(super) struct Paths<'a> {
    pub input: OsString,
    pub answer: OsString,
    /// Not for an interactor, nor for a checker that reads the output from stdin.
    pub output: OsString,
    /// A folder that it may write to.
    pub feedback: &'a Path,
}

/// All that a checker left behind when it exited.
pub(super) struct Reply<'a> {
    pub code: i32,
    pub stdout: &'a str,
    pub stderr: &'a str,
    /// The text of a file in its feedback folder, unless that is missing or blank.
    pub feedback: &'a dyn Fn(&str) -> Option<String>,
    /// Whether the judged program may have printed these words, which a checker may then quote.
    pub program_printed: &'a dyn Fn(&str) -> bool,
    /// The checker's own language.
    pub language: &'a str,
    pub scale: Scale,
}

/// What a checker decided.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Ruling {
    pub accepted: bool,
    /// The number that it gave with an acceptance.
    pub award: Option<Mark>,
    /// What the author of the program may read.
    pub message: String,
    /// What only judges may read.
    pub judge_message: String,
}

/// One protocol. An `Err` says how the checker broke it.
pub(super) struct Convention {
    pub checker_args: fn(Paths) -> Vec<OsString>,
    pub interactor_args: fn(Paths) -> Vec<OsString>,
    /// The checker reads the output from stdin, and writes to a feedback folder.
    pub uses_feedback: bool,
    /// Whether this exit code can be anything but a rejection or a failure.
    pub may_accept: fn(i32) -> bool,
    /// The exit code with which an input validator accepts.
    pub valid_input: i32,
    pub parse: fn(&Reply) -> Result<Ruling, String>,
}

pub(super) fn of(protocol: Protocol) -> &'static Convention {
    match protocol {
        Protocol::Testlib => &testlib::CONVENTION,
        Protocol::Kattis => &kattis::CONVENTION,
        Protocol::Cms => &cms::CONVENTION,
    }
}

fn number(text: &str) -> Result<Points, String> {
    text.parse().map_err(|_| format!("its score `{text:.40}` is not a number"))
}

fn message(text: &str) -> String {
    let text = text.trim();
    text[..text.floor_char_boundary(MAX_MESSAGE)].into()
}

#[cfg(test)]
mod tests;
