//! What every command finds out, as it is stored in a results file. All reports are views of this.
//!
//! The file outlives releases: add optional fields, and never change the meaning of one.

mod assignment;
mod baseline;
mod bounds;
mod concealed;
mod detail;
mod file;
mod finding;
#[cfg(test)]
pub(crate) mod fixture;
mod hint;
mod marking;
mod reason;
mod review;
mod score;
mod scoring;
mod serde_as;
mod shard;
mod submission;
#[cfg(test)]
mod tests;
mod total;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::assignment::{AssignedProblem, Assignment};
pub use self::baseline::{Baseline, Change, EarlierRun, KnownResult, RunStatus, Slowdown, Spread};
pub use self::bounds::{BoundRow, Bounds};
pub use self::detail::{Clip, Detail, Difference, Evidence, Given, GivenFile, PartDifference};
pub use self::finding::{Code, Finding, Severity};
pub use self::hint::{Hint, Setting};
pub use self::marking::{ManualMark, Marking};
pub use self::reason::{Reason, RunPart};
pub use self::review::{Reviewer, ScoreReview};
pub use self::score::Score;
use self::serde_as::is_default;
pub use crate::problem::SetFacts;

pub use self::file::SCHEMA;
pub use self::shard::{Part, Shard, merge};
pub use self::submission::*;
pub use self::total::Total;
use crate::base::text::ByteString;
use crate::problem::scoring::Scheme;
use crate::problem::{LatePolicy, ManualGroup, SkippedCase};
use crate::process::Isolation;
pub use crate::verdict::Verdict;

/// The results of a command on each of its problems.
#[derive(Debug, Clone)]
pub struct Results {
    /// The version that found them.
    pub grader: String,
    pub class: Option<ClassFacts>,
    /// `None` for one problem that is of no set.
    pub set: Option<SetFacts>,
    /// Never empty. Unless they are of `check`, all have the same submissions in the same order.
    pub problems: Vec<ProblemResults>,
    /// Those about a set, and not one of its problems.
    pub findings: Vec<Finding>,
    /// For a set, each submission's grade over all problems.
    sums: Vec<Grade>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ProblemResults {
    /// False if the command was stopped before it had finished.
    pub complete: bool,
    pub isolation: Isolation,
    pub command: Workflow,
    /// Its name within its set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What its scores are scaled to within its set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<Score>,
    pub problem: ProblemFacts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<CheckFacts>,
    pub submissions: Vec<Submission>,
    pub findings: Vec<Finding>,
    /// From a check with a format: for the suite, and for each group that has a `where`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Bounds>,
    /// A built-in problem's replay of cases that something failed, by the case's index.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub replays: BTreeMap<usize, serde_json::Value>,
}

impl Results {
    pub fn new(set: Option<SetFacts>, problems: Vec<ProblemResults>) -> Self {
        let (grader, findings, sums) = (env!("CARGO_PKG_VERSION").into(), Vec::new(), Vec::new());
        let mut results = Self { grader, class: None, set, problems, findings, sums };
        results.compute_totals();
        results
    }

    pub fn first(&self) -> &ProblemResults {
        &self.problems[0]
    }

    pub fn command(&self) -> Workflow {
        self.first().command
    }

    pub fn shard(&self) -> Option<&Part> {
        self.first().shard.as_ref()
    }

    /// What tells a whole class's results from another assignment's.
    pub fn assignment(&self) -> Option<&Assignment> {
        self.class.as_ref()?.assignment.as_ref()
    }

    pub fn is_complete(&self) -> bool {
        self.problems.iter().all(|problem| problem.complete)
    }

    /// The weakest that anything ran under, which is what can be promised of all.
    pub fn isolation(&self) -> Isolation {
        let used = self.problems.iter().filter(|problem| !problem.submissions.is_empty());
        used.map(|problem| problem.isolation).max().unwrap_or(self.first().isolation)
    }

    /// Where the problem or the set lies, as the user named it.
    pub fn path(&self) -> &ByteString {
        self.set.as_ref().map_or(&self.first().problem.cases, |set| &set.path)
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.problems.iter().flat_map(|problem| &problem.findings))
    }

    /// Those of all problems.
    pub fn submissions(&self) -> impl Iterator<Item = &Submission> {
        self.problems.iter().flat_map(|problem| &problem.submissions)
    }

    /// Makes each program's code part of the results. A baseline has no use for it.
    pub fn keep_code(&mut self) {
        for submission in self.problems.iter_mut().flat_map(|problem| &mut problem.submissions) {
            if let Some(program) = &submission.program {
                submission.code = program.code.clone();
            }
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.submissions().flat_map(|submission| &submission.cases)
    }
}

impl From<ProblemResults> for Results {
    fn from(only: ProblemResults) -> Self {
        Self::new(None, vec![only])
    }
}

impl ProblemResults {
    /// With no submission or finding yet.
    pub fn new(command: Workflow, isolation: Isolation, problem: ProblemFacts) -> Self {
        Self {
            complete: true,
            isolation,
            command,
            name: None,
            points: None,
            problem,
            shard: None,
            check: None,
            submissions: Vec::new(),
            findings: Vec::new(),
            bounds: Vec::new(),
            replays: BTreeMap::new(),
        }
    }

    /// Its name within its set, or nothing.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// `text`, after its name if it is of a set.
    pub fn label(&self, text: &str) -> String {
        self.name.as_ref().map_or_else(|| text.into(), |name| format!("{name}: {text}"))
    }

    /// Each submission on this problem alone.
    pub fn totals(&self) -> impl Iterator<Item = Total<'_>> {
        (0..self.submissions.len()).map(|index| Total::on(self, index))
    }

    /// Whether something kept its check from its end.
    pub fn is_unfinished(&self) -> bool {
        self.findings.iter().any(|finding| finding.code == Code::CheckFailed)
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manual: Vec<ManualGroup>,
    /// How the reference fails within the problem's limits, by the case's index. It is tried only
    /// on cases that no submission passed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reference_fails: BTreeMap<usize, Verdict>,
    /// For a class, the provided lines that messages leave out, by the note in their place.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub concealed: BTreeMap<String, String>,
}

/// What reports need to know of a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassFacts {
    /// The folders or zips of submissions, as the user named them, with commas between.
    pub submissions: ByteString,
    /// What students know the assignment as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub layout: Layout,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<LatePolicy>,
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
