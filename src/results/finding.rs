//! Something wrong with the cases or the set-up. The names of codes are stable: configs and scripts
//! hold them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::detail::Detail;
use crate::base::text::ByteString;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub path: ByteString,
    pub line: Option<u64>,
    pub message: String,
    /// How to fix it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The run that shows it, for its diff or stderr.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

impl Finding {
    /// With its code's usual severity and help.
    pub fn new(code: Code, path: ByteString, message: impl fmt::Display) -> Self {
        let (severity, help) = (code.severity(), Some(code.help().into()));
        Self { code, severity, path, line: None, message: message.to_string(), help, detail: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// A verdict is wrong or impossible.
    Fault,
    /// An error that rests on something true of nearly every problem, so it may be allowed.
    Presumed,
    Warning,
}

macro_rules! codes {
    ($($variant:ident $name:literal $weight:ident $help:expr,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            $($variant,)*
            /// One that another version wrote to a results file.
            Other(&'static str),
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            fn row(self) -> (&'static str, Weight, &'static str) {
                match self {
                    $(Self::$variant => ($name, Weight::$weight, $help),)*
                    Self::Other(name) => (name, Weight::Fault, ""),
                }
            }
        }
    };
}

const FIX: &str = "`grader check --fix` fixes this";
const MORE_CASES: &str = "add cases";
const REJECT: &str = "make the checker read the whole output, and reject what it does not expect";

codes! {
    Unreadable "unreadable" Fault "make it readable, or move it out of the cases folder",
    LfsPointer "lfs-pointer" Fault "install Git LFS and run `git lfs pull`",
    AnswerFromReference "answer-from-reference" Warning
        "store the answer, so that it cannot change with the reference",
    NameCollision "name-collision" Warning
        "rename one: on Windows and macOS, one would overwrite the other",
    EmptyInput "empty-input" Warning "write the input again, or remove the case",
    EmptyAnswer "empty-answer" Warning "write the answer again, unless no output is right",
    Bom "bom" Warning FIX,
    Utf16 "utf-16" Warning FIX,
    Crlf "crlf" Warning FIX,
    NoFinalNewline "no-final-newline" Warning FIX,
    TrailingBlanks "trailing-blanks" Warning
        "remove them; `grader check --fix` does so only in an input that a validator rejects",
    ControlBytes "control-bytes" Warning
        "save it as plain UTF-8 text, or compare with `exact` if the cases are binary",
    OddBlanks "odd-blanks" Warning "remove it, or declare the input's `format` if it is meant",
    LookAlike "look-alike" Warning "type the plain character; this one was likely pasted",
    StaleCase "stale-case" Warning "run `grader gen`",
    DuplicateInput "duplicate-input" Warning "remove one, or make it a link if both are meant",
    ConflictingAnswers "conflicting-answers" Fault
        "no program can pass both: fix one, or use a checker if several answers are right",
    SameAnswers "same-answers" Warning "add cases with other answers",
    WeakGroup "weak-group" Warning "give that group `inherit = true`, or such a case of its own",
    InvalidInput "invalid-input" Fault "fix the input, or remove the case",
    LaxValidator "validator-accepts-junk" Warning
        "make the validator read to the end of its stdin, and fail on what it does not expect",
    InvalidAnswer "invalid-answer" Fault "fix the answer, or the answer validator",
    InvalidDataAccepted "invalid-data-accepted" Fault
        "make the validator reject it, or remove the test if the data is valid after all",
    ValidOutputRejected "valid-output-rejected" Fault
        "make the checker accept it, or remove the test if the output is wrong after all",
    WrongAnswer "wrong-answer" Fault
        "fix the answer or the reference, or use a checker if several answers are right",
    ReferenceFails "reference-fails" Fault "fix the reference, or the input if that is invalid",
    SlowReference "slow-reference" Warning "raise the time limit, unless the reference is naive",
    CheckerRejectsAnswer "checker-rejects-answer" Presumed
        "fix the answer or the checker, and make sure that the protocol is the checker's own",
    AnswerNotOutput "answer-not-output" Warning
        "fix the answer, unless it only holds what the checker needs",
    CheckerAcceptsEmpty "checker-accepts-empty" Presumed REJECT,
    CheckerAcceptsJunk "checker-accepts-junk" Presumed REJECT,
    CheckerAcceptsTruncated "checker-accepts-truncated" Warning REJECT,
    CheckerAcceptsTrailingJunk "checker-accepts-trailing-junk" Warning REJECT,
    CheckerAcceptsOtherAnswer "checker-accepts-other-answer" Warning
        "make the checker hold the output against the input or the answer",
    CheckerFails "checker-fails" Fault
        "make the checker give a verdict on any output: a program that it fails on gets no grade",
    CheckerFailsOnBytes "checker-fails-on-bytes" Warning
        "make the checker read the output as bytes: a program that it fails on gets no grade",
    JudgeError "judge-error" Fault "fix what failed: a program that meets this gets no grade",
    UnexpectedVerdict "unexpected-verdict" Fault
        "fix the solution, the cases or the limits, or move it to the folder of its verdict",
    UnjudgedSolution "unjudged-solution" Warning
        "install what it needs, or check where that is; nothing here confirms its verdict",
    NotFullMarks "not-full-marks" Warning "move it to partially_accepted, or fix it",
    SuspectAnswer "suspect-answer" Fault "fix the answer, unless the solutions share a mistake",
    TightLimit "tight-time-limit" Warning "raise the time limit, or a slower machine may fail it",
    LooseLimit "loose-time-limit" Warning "lower the time limit, or add a harder case",
    LimitToTle "time-limit-to-tle" Presumed "lower the time limit, or add a harder case",
    MissingSituation "missing-situation" Warning MORE_CASES,
    MissingBound "missing-bound" Warning MORE_CASES,
    UncaughtMistake "uncaught-mistake" Warning MORE_CASES,
    // Finding the cases gives these, each with help of its own.
    BadSidecar "bad-sidecar" Fault "",
    MissingAnswer "missing-answer" Fault "",
    MissingInput "missing-input" Fault "",
    AmbiguousAnswer "ambiguous-answer" Fault "",
    LinkLoop "link-loop" Fault "",
    DanglingLink "dangling-link" Fault "",
    CaseInNoGroup "case-in-no-group" Fault "",
    EmptyGroup "empty-group" Fault "",
    // The check itself did not get to its end.
    CheckFailed "check-failed" Fault "fix it, and check again",
    // Only the baseline has this case or problem.
    VanishedCase "vanished-case" Fault "restore it, or save a new baseline",
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn severity(self) -> Severity {
        if self.row().1 == Weight::Warning { Severity::Warning } else { Severity::Error }
    }

    /// Whether `[check] allow` may hold it.
    pub fn may_be_allowed(self) -> bool {
        self.row().1 != Weight::Fault
    }

    pub fn help(self) -> &'static str {
        self.row().2
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        // Results that were read live as long as the command, so the leak costs nothing.
        Ok(Self::named(&name).unwrap_or_else(|| Self::Other(name.leak())))
    }
}
