//! The kinds of finding. Their names are stable: configs and scripts hold them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::problem::{Problem, nearest};
use crate::results::{Detail, Finding, Severity};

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
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code { $($variant,)* }

        impl Code {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name, its weight and its usual help.
            fn row(self) -> (&'static str, Weight, &'static str) {
                match self { $(Self::$variant => ($name, Weight::$weight, $help),)* }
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
    NotFullMarks "not-full-marks" Warning "move it to partially_accepted, or fix it",
    SuspectAnswer "suspect-answer" Fault "fix the answer, unless the solutions share a mistake",
    TightLimit "tight-time-limit" Warning "raise the time limit, or a slower machine may fail it",
    LooseLimit "loose-time-limit" Warning "lower the time limit, or add a harder case",
    LimitToTle "time-limit-to-tle" Presumed "lower the time limit, or add a harder case",
    MissingSituation "missing-situation" Warning MORE_CASES,
    MissingBound "missing-bound" Warning MORE_CASES,
    UncaughtMistake "uncaught-mistake" Warning MORE_CASES,
}

/// The errors that finding the cases gives, which have their names from there.
const OF_DISCOVERY: [&str; 8] = [
    "bad-sidecar",
    "missing-answer",
    "missing-input",
    "ambiguous-answer",
    "link-loop",
    "dangling-link",
    "case-in-no-group",
    "empty-group",
];

/// What a step has found. It becomes a finding unless the config allows its code.
pub struct Flaw {
    pub code: Code,
    path: PathBuf,
    message: String,
    line: Option<u64>,
    help: Option<String>,
    detail: Option<Box<Detail>>,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn at(self, path: &Path, message: impl Display) -> Flaw {
        let (path, message) = (path.into(), message.to_string());
        Flaw { code: self, path, message, line: None, help: None, detail: None }
    }
}

impl Flaw {
    pub fn on_line(self, line: impl Into<Option<u64>>) -> Self {
        Self { line: line.into(), ..self }
    }

    /// In place of its code's usual help.
    pub fn with_help(self, help: &str) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// With the evidence of the run that shows it.
    pub fn showing(self, detail: impl Into<Option<Box<Detail>>>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn into_finding(self, problem: &Problem) -> Finding {
        let Self { code, path, message, line, help, detail } = self;
        let (name, weight, usual_help) = code.row();
        let severity = if weight == Weight::Warning { Severity::Warning } else { Severity::Error };
        let (path, help) =
            (problem.shown(&path).as_path().into(), help.or(Some(usual_help.into())));
        Finding { code: name.into(), severity, path, line, message, help, detail }
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    Code::ALL.iter().map(|code| code.name()).chain(OF_DISCOVERY)
}

/// The codes in `[check] allow`.
pub fn allowed(problem: &Problem) -> Result<Vec<Code>> {
    let read = |name: &String| {
        let may_be_allowed = |code: &Code| code.name() == name && code.row().1 != Weight::Fault;
        let code = Code::ALL.iter().copied().find(may_be_allowed);
        code.ok_or_else(|| Error { path: problem.config.clone(), ..refusal(name) })
    };
    problem.checks.allow.iter().map(read).collect()
}

fn refusal(name: &str) -> Error {
    let nearest = nearest(name, names()).unwrap_or_default();
    if nearest == name {
        Error::new(format!("[check] allow cannot hold `{name}`, which makes verdicts wrong"))
            .advise("fix what `grader check` reports, or leave those cases out with --only")
    } else {
        Error::new(format!("[check] allow holds `{name}`, which is not the code of a finding"))
            .advise(format!("did you mean `{nearest}`?"))
    }
}
