//! Why a case did not simply pass. `report/` puts it into words, which a results file then holds.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::RunPart;
use crate::base::units::Bytes;
use crate::compare::NearMiss;
use crate::problem::ExitCodes;
use crate::problem::scoring::Mark;

#[derive(Debug, Clone, PartialEq)]
pub enum Reason {
    ExitCode {
        found: i32,
        expected: ExitCodes,
    },
    Signal(i32),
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
    /// An error of ours, or the words that a results file holds. Empty if there is no reason.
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

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Reason {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Text)
    }
}
