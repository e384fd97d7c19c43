//! What every command finds out, as it is stored in a results file. All reports are views of this.
//!
//! The file outlives releases: add optional fields, and never change the meaning of one.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::detail::Detail;
use super::series::{Change, Spread};
use super::shard::Part;
use crate::doubt::Doubt;
use crate::problem::scoring::{Failure, Mark, Scheme, Status};
use crate::process::{Isolation, Limits, Usage};
use crate::program::Provenance;
use crate::text::Raw;
use crate::units::Bytes;

/// The version of the results file.
pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    pub schema: u32,
    /// False if the command was stopped before it had finished.
    pub complete: bool,
    pub isolation: Isolation,
    /// The version that wrote the file.
    pub grader: String,
    pub command: Workflow,
    pub problem: ProblemFacts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<ClassFacts>,
    pub submissions: Vec<Submission>,
    pub findings: Vec<Finding>,
    /// A built-in problem's replay of cases that something failed, by the case's index.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub replays: BTreeMap<usize, serde_json::Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workflow {
    Run,
    Grade,
    Check,
    Stress,
}

/// What reports need to know of the problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProblemFacts {
    /// The folder or zip of cases, as the user named it.
    pub cases: Raw,
    pub config: Option<Raw>,
    pub package: Option<String>,
    /// Before any language's allowance.
    pub limits: StatedLimits,
    /// What decides that an output is right, in words.
    pub judged_by: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub scheme: Scheme,
    /// How the reference fails within the problem's limits, by the case's index. It is tried only
    /// on cases that no submission passed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reference_fails: BTreeMap<usize, Verdict>,
}

/// What reports need to know of a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassFacts {
    /// The folder or zip of submissions, as the user named it.
    pub submissions: Raw,
    pub layout: Layout,
    /// Only some students or cases were asked for, so these results make no gradebook.
    #[serde(default, skip_serializing_if = "is_false")]
    pub excerpt: bool,
}

/// How the entries of a class are named.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Plain,
    Canvas,
    Moodle,
    Blackboard,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StatedLimits {
    #[serde(rename = "cpu_ms", with = "milliseconds")]
    pub cpu: Duration,
    #[serde(rename = "wall_ms", with = "milliseconds")]
    pub wall: Duration,
    #[serde(rename = "memory_kib", with = "kibibytes")]
    pub memory: Bytes,
}

impl From<Limits> for StatedLimits {
    fn from(Limits { cpu, wall, memory, .. }: Limits) -> Self {
        Self { cpu, wall, memory }
    }
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Submission {
    pub id: String,
    /// The student's name, where the download or the roster gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub late: bool,
    pub verdict: Verdict,
    /// `None` unless every case of the problem was judged, or a person set it. It includes any
    /// adjustment.
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// The last gradebook had another score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved: Option<Moved>,
    /// Where a student's work lies, as the user would name it: perhaps inside a zip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Raw>,
    /// What was decided about a student's files, such as which attempt counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why any of its failures may not be its own. A case may have a doubt of its own too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    /// A person has said that its failures count, whatever the doubts.
    #[serde(default, skip_serializing_if = "is_false")]
    pub doubts_accepted: bool,
    /// It has no score from its cases, since it would lose points to a failure that is in doubt.
    #[serde(default, skip_serializing_if = "is_false")]
    pub withheld: bool,
    /// The compiler's message, or why there is no score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Raw>,
    /// The one modelled mistake that gives all of its answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Provenance>,
    /// With its language's allowance. The simulator has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<StatedLimits>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Repeat>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    /// In the problem's order. Empty if there was no program to run.
    pub cases: Vec<CaseResult>,
}

/// What a person changed about a score.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// The score that the cases gave.
    pub judged: Option<f64>,
    /// The score that takes its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<f64>,
    /// Added to whichever of the two counts.
    pub points: f64,
    pub comment: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Moved {
    /// `None` if there was no score.
    pub from: Option<f64>,
}

/// The command that runs one case again: `before`, then `--only` and the case, then `after`.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    pub before: Vec<Raw>,
    pub after: Vec<Raw>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: Option<f64>,
    pub passed: usize,
    pub cases: usize,
    /// The required group that did not pass, so that this one earns nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: Raw,
    pub verdict: Verdict,
    #[serde(rename = "cpu_ms", with = "milliseconds")]
    pub cpu: Duration,
    #[serde(rename = "wall_ms", with = "milliseconds")]
    pub wall: Duration,
    /// Zero for the simulator, which has no process of its own.
    #[serde(rename = "memory_kib", with = "kibibytes")]
    pub memory: Bytes,
    /// Taken from an earlier grading, not run now.
    pub reused: bool,
    /// Its place among all the problem's cases.
    pub index: usize,
    /// Students may see this case.
    #[serde(default, skip_serializing_if = "is_false")]
    pub visible: bool,
    /// Load could have explained a time limit, so this is a second run, made alone.
    #[serde(default, skip_serializing_if = "is_false")]
    pub rerun: bool,
    /// The input was saved with a BOM, UTF-16 or CRLF, and was fed as the clean file.
    #[serde(default, skip_serializing_if = "is_false")]
    pub cleaned: bool,
    /// How it compares with a baseline, if that is worth a word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Over all runs, if the case was repeated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread: Option<Box<Spread>>,
    /// Why this failure may not be the program's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Box<Doubt>>,
    /// The number that a checker gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub award: Option<Box<Mark>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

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

/// Something wrong with the cases or the set-up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub code: String,
    pub severity: Severity,
    pub path: Raw,
    pub line: Option<u64>,
    pub message: String,
    /// How to fix it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The run that shows it, for its diff or stderr.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Verdict {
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

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Accepted,
            Status::NotRun => Self::Skipped,
            Status::Partial => Self::Partial,
            Status::Failed(Failure::WrongAnswer) => Self::WrongAnswer,
            Status::Failed(Failure::TimeLimit) => Self::TimeLimit,
            Status::Failed(Failure::MemoryLimit) => Self::MemoryLimit,
            Status::Failed(Failure::OutputLimit) => Self::OutputLimit,
            Status::Failed(Failure::RunTime) => Self::RuntimeError,
        }
    }
}

impl CaseResult {
    pub(super) fn new(verdict: Verdict) -> Self {
        Self { verdict, ..Self::default() }
    }

    pub(super) fn using(self, Usage { cpu, wall, memory }: Usage) -> Self {
        Self { cpu, wall, memory, ..self }
    }

    /// The detail, made empty if there was none.
    pub(super) fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    pub(super) fn because(mut self, reason: impl ToString) -> Self {
        self.detail_mut().reason = reason.to_string();
        self
    }

    /// One line on why it did not pass, or nothing.
    pub fn reason(&self) -> &str {
        self.detail.as_ref().map_or("", |detail| &detail.reason)
    }

    /// What the case contributes to a score.
    pub fn mark(&self) -> Mark {
        match (self.verdict, &self.award) {
            (Verdict::JudgeError, _) => Mark::JudgeError,
            (_, Some(award)) => Mark::clone(award),
            (Verdict::Accepted, _) => Mark::Passed,
            (Verdict::WrongAnswer | Verdict::Partial, _) => Mark::Failed(Failure::WrongAnswer),
            (Verdict::TimeLimit, _) => Mark::Failed(Failure::TimeLimit),
            (Verdict::MemoryLimit, _) => Mark::Failed(Failure::MemoryLimit),
            (Verdict::OutputLimit, _) => Mark::Failed(Failure::OutputLimit),
            (Verdict::RuntimeError, _) => Mark::Failed(Failure::RunTime),
            (Verdict::CompileError | Verdict::Skipped | Verdict::Unchecked, _) => Mark::NotRun,
        }
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// A time as milliseconds, to the microsecond.
pub(super) mod milliseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(time.as_micros() as f64 / 1e3)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        Ok(Duration::from_micros((f64::deserialize(deserializer)? * 1e3).round() as u64))
    }
}

mod kibibytes {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::units::Bytes;

    pub fn serialize<S: Serializer>(size: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(size.0.div_ceil(1024))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        u64::deserialize(deserializer).map(Bytes::kib)
    }
}
