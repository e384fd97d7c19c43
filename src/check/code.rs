//! The kinds of finding. Their names are stable: configs and scripts hold them.

use crate::error::{Error, Result};
use crate::problem::{Problem, nearest};
use crate::results::Severity;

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

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            fn weight(self) -> Weight {
                match self { $(Self::$variant => Weight::$weight,)* }
            }

            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help,)* }
            }
        }
    };
}

const FIX: &str = "`grader check --fix` mends this";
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
        "no program can pass both: mend one, or use a checker if several answers are right",
    SameAnswers "same-answers" Warning "add cases with other answers",
    InvalidInput "invalid-input" Fault "mend the input, or remove the case",
    LaxValidator "validator-accepts-junk" Warning
        "make the validator read to the end of its stdin, and fail on what it does not expect",
    InvalidAnswer "invalid-answer" Fault "mend the answer, or the answer validator",
    InvalidDataAccepted "invalid-data-accepted" Fault
        "make the validator reject it, or remove the test if the data is valid after all",
    ValidOutputRejected "valid-output-rejected" Fault
        "make the checker accept it, or remove the test if the output is wrong after all",
    WrongAnswer "wrong-answer" Fault
        "mend the answer or the reference, or use a checker if several answers are right",
    ReferenceFails "reference-fails" Fault "mend the reference, or the input if that is invalid",
    SlowReference "slow-reference" Warning "raise the time limit, unless the reference is naive",
    CheckerRejectsAnswer "checker-rejects-answer" Presumed
        "mend the answer or the checker, and make sure that the protocol is the checker's own",
    AnswerNotOutput "answer-not-output" Warning
        "mend the answer, unless it only holds what the checker needs",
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
    JudgeError "judge-error" Fault "mend what failed: a program that meets this gets no grade",
    UnexpectedVerdict "unexpected-verdict" Fault
        "mend the solution, the cases or the limits, or move it to the folder of its verdict",
    NotFullMarks "not-full-marks" Warning "move it to partially_accepted, or mend it",
    SuspectAnswer "suspect-answer" Fault "mend the answer, unless the solutions share a mistake",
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

impl Code {
    pub fn severity(self) -> Severity {
        if self.weight() == Weight::Warning { Severity::Warning } else { Severity::Error }
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    Code::ALL.iter().map(|code| code.name()).chain(OF_DISCOVERY)
}

/// The codes in `[check] allow`.
pub fn allowed(problem: &Problem) -> Result<Vec<Code>> {
    let read = |name: &String| {
        let may_be_allowed = |code: &Code| code.name() == name && code.weight() != Weight::Fault;
        let code = Code::ALL.iter().copied().find(may_be_allowed);
        code.ok_or_else(|| Error { path: problem.config.clone(), ..refusal(name) })
    };
    problem.checks.allow.iter().map(read).collect()
}

fn refusal(name: &str) -> Error {
    let nearest = nearest(name, names()).unwrap_or_default();
    if nearest == name {
        Error::new(format!("[check] allow cannot hold `{name}`, which makes verdicts wrong"))
            .advise("mend what `grader check` reports, or leave those cases out with --only")
    } else {
        Error::new(format!("[check] allow holds `{name}`, which is not the code of a finding"))
            .advise(format!("did you mean `{nearest}`?"))
    }
}
