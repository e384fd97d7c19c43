//! Why a case did not simply pass. `report/` puts it into words.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::serde_as::exit_codes;
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::compare::NearMiss;
use crate::problem::ExitCodes;
use crate::problem::scoring::Mark;

/// Results files hold these, so a variant keeps its name and its fields.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    ExitCode {
        found: i32,
        #[serde(with = "exit_codes")]
        expected: ExitCodes,
    },
    Signal(i32),
    /// The command under test ended with the config's `skip_exit_code`.
    SkipExitCode(i32),
    CpuTime {
        limit: Duration,
    },
    WallTime {
        limit: Duration,
        computed: Duration,
    },
    Memory {
        limit: Bytes,
    },
    /// Its runtime found no more.
    OutOfMemory,
    Output {
        limit: Bytes,
    },
    Files {
        limit: Bytes,
    },
    Tasks,
    Stopped,
    NoAnswer,
    NoOutputFile(String),
    /// It left this file, which the case does not expect.
    UnexpectedFile(String),
    /// What is wrong with the stderr or a file.
    InPart(RunPart, Box<Reason>),
    /// The first words that differ.
    WrongWord {
        line: u64,
        expected: String,
        found: String,
    },
    Differs {
        line: u64,
        column: u64,
    },
    NearMiss(NearMiss),
    /// This line of the answer is not in the output.
    MissingLine {
        line: u64,
    },
    NotJson {
        line: u64,
        cause: String,
    },
    /// The path is empty for a whole value.
    WrongJson {
        path: String,
    },
    /// The first line that a checker or an interactor said, if any, and the number that it gave.
    Ruling {
        tool: String,
        said: Option<String>,
        award: Option<Box<Mark>>,
    },
    /// As `Ruling`, for a student who may not read what was said.
    NotFullMarks,
    AnswerWritten,
    /// With what was wrong with the old answer.
    AnswerUpdated(Box<Reason>),
    /// One of those two, had it not been a dry run.
    DryRun(Box<Reason>),
    /// A failure, and why the config expects it. That may be empty.
    Expected(Box<Reason>, String),
    /// A pass, and why the config expects a failure.
    UnexpectedPass(String),
    Slower {
        now: Duration,
        before: Duration,
    },
    /// The build for this case failed, and another did not.
    NotBuilt,
    /// The first line of what a unit test's failed assertion, or other exception, says.
    Test(String),
    /// The tests ended with no word on this one, or skipped it.
    TestNotRun,
    /// A linter printed so many lines.
    Linted(usize),
    PrintedProvidedFile,
    /// An error of ours, or the words that an older results file holds. Empty if there is no reason.
    Text(String),
}

impl Reason {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }
}

impl Default for Reason {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

/// Something that a run leaves besides its output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunPart {
    Stderr,
    /// By its name in the working folder.
    File(ByteString),
}

/// It is not escaped.
impl fmt::Display for RunPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stderr => f.write_str("stderr"),
            Self::File(name) => f.write_str(&String::from_utf8_lossy(name)),
        }
    }
}
