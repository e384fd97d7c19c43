//! The one vocabulary of verdicts, for cases, groups and submissions.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
    #[serde(rename = "CE")]
    CompileError,
    /// Nothing was handed in for a problem of a set.
    #[serde(rename = "MISSING")]
    Missing,
    #[serde(rename = "PARTIAL")]
    Partial,
    #[default]
    #[serde(rename = "SKIPPED")]
    Skipped,
    /// It ran cleanly, but there is no answer to compare with.
    #[serde(rename = "UNCHECKED")]
    Unchecked,
    /// Our side failed. Never a grade.
    #[serde(rename = "JE")]
    JudgeError,
}

impl Verdict {
    /// That of a whole: a judge error, or else the first failure, or else the first with no verdict.
    pub fn of_all(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let first = |wanted: fn(Self) -> bool| parts.clone().find(|&verdict| wanted(verdict));
        first(|verdict| verdict == Self::JudgeError)
            .or_else(|| first(Self::is_failure))
            .or_else(|| first(Self::is_undecided))
            .unwrap_or(Self::Accepted)
    }
    /// The program is at fault.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped | Self::Unchecked | Self::JudgeError)
    }

    /// The run ended cleanly, and its output was judged.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Accepted | Self::WrongAnswer | Self::Partial)
    }

    /// Nothing is known about the program.
    pub fn is_undecided(self) -> bool {
        self != Self::Accepted && !self.is_failure()
    }
}

/// The short name, as in the results file.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
