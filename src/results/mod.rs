//! What every command finds out, as it is stored in a results file. All reports are views of this.
//!
//! The file outlives releases: add optional fields, and never change the meaning of one.

mod assignment;
mod baseline;
mod bounds;
mod detail;
mod finding;
mod hint;
mod reason;
mod review;
mod score;
mod scoring;
mod serde_as;
mod set;
mod shard;
mod submission;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::assignment::{AssignedProblem, Assignment};
pub use self::baseline::{Baseline, Change, Slowdown, Spread};
pub use self::bounds::{BoundRow, Bounds};
pub use self::detail::{Clip, Detail, Difference, Evidence, Given, GivenFile, PartDifference};
pub use self::finding::{Code, Finding, Severity};
pub use self::hint::{Hint, Setting};
pub use self::reason::{Reason, RunPart};
pub use self::review::Review;
pub use self::score::Score;
use self::serde_as::is_default;
pub use crate::problem::SetFacts;

pub use self::shard::{Part, Shard, merge};
pub use self::submission::*;
use crate::base::text::ByteString;
use crate::problem::SkippedCase;
use crate::problem::scoring::Scheme;
use crate::process::Isolation;
pub use crate::verdict::Verdict;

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
    /// A problem's name within its set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What a problem's scores are scaled to within its set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Score>,
    /// Blank for a set.
    #[serde(default, skip_serializing_if = "ProblemFacts::is_blank")]
    pub problem: ProblemFacts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<SetFacts>,
    /// The results of each problem of a set, whose own `submissions` are totals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Results>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<ClassFacts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<CheckFacts>,
    pub submissions: Vec<Submission>,
    pub findings: Vec<Finding>,
    /// From a check with a format: for the suite, and for each group that has a `where`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Bounds>,
    /// A built-in problem's replay of cases that something failed, by the case's index.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub replays: BTreeMap<usize, serde_json::Value>,
}

impl Results {
    /// With no submission or finding yet.
    pub fn new(command: Workflow, isolation: Isolation, problem: ProblemFacts) -> Self {
        Self {
            schema: SCHEMA,
            complete: true,
            isolation,
            grader: env!("CARGO_PKG_VERSION").into(),
            command,
            name: None,
            points: None,
            problem,
            set: None,
            problems: Vec::new(),
            shard: None,
            class: None,
            check: None,
            submissions: Vec::new(),
            findings: Vec::new(),
            bounds: Vec::new(),
            replays: BTreeMap::new(),
        }
    }

    /// Its own, and those of a set's problems.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.problems.iter().flat_map(|problem| &problem.findings))
    }
}

impl ProblemFacts {
    fn is_blank(&self) -> bool {
        *self == Self::default()
    }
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
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProblemFacts {
    /// The folder or zip of cases, as the user named it.
    pub cases: ByteString,
    pub config: Option<ByteString>,
    pub package: Option<String>,
    /// Before any language's allowance.
    pub limits: StatedLimits,
    /// What decides that an output is right, in words.
    pub judged_by: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The cases that the config leaves out, and that the scheme does not count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<SkippedCase>,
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
    pub submissions: ByteString,
    /// What students know the assignment as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub layout: Layout,
    /// The entries that are nobody's work.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Only some students or cases were asked for, so these results make no gradebook.
    #[serde(default, skip_serializing_if = "is_default")]
    pub excerpt: bool,
    /// What tells these results from another assignment's. An excerpt has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignment: Option<Assignment>,
}

/// What a check of one problem has to tell besides its findings.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckFacts {
    /// Sentences on the time limit.
    pub timing: Vec<String>,
    /// Phrases on what was checked.
    pub checked: Vec<String>,
    /// Phrases on what was not, and why.
    pub unchecked: Vec<String>,
    /// How many findings `[check] allow` left out.
    pub allowed: usize,
    /// How many runs of solutions and of the reference were taken from an earlier check.
    pub reused: usize,
}

/// How the entries of a class are named.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Canvas,
    Moodle,
    Blackboard,
    // Also one that only a later version knows.
    #[serde(other)]
    Plain,
}

/// As `--layout` and a results file spell it.
impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
