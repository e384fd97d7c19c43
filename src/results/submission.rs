//! One program's results: its own, and those of each case.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::serde_as::{is_default, kibibytes, milliseconds};
use super::{Change, Detail, Marking, Reason, Score, ScoreReview, Spread, Verdict};
use crate::base::date::LocalTime;
use crate::base::text::ByteString;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::problem::scoring::Mark;
use crate::process::{Limits, Usage};
use crate::program::{CodeFile, Provenance};

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub late: bool,
    /// When, if the download or the roster says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handed_in: Option<LocalTime>,
    /// No download has them. They are here for points that a person gave them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub absent: bool,
    /// Without one, as under `run`, the manual groups are no part of the score or of full marks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marking: Option<Marking>,
    /// Where there is starter code, a hash of the files that differ from it. Empty if none does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written_hash: Option<String>,
    /// It is a command under test, which reports speak of as a test runner does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub under_test: bool,
    #[serde(flatten)]
    pub state: State,
    #[serde(flatten)]
    pub grade: Grade,
    /// Whether a setter's solution got what was expected of it, as far as it was run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub as_expected: Option<bool>,
    /// Where a student's work lies, as the user would name it: perhaps inside a zip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<ByteString>,
    /// What was decided about a student's files, such as which attempt counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why any of its failures may not be its own. A case may have a doubt of its own too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    /// What it imports that is neither its own nor installed. Only looked for once it has failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_imports: Vec<String>,
    /// A person has said that its failures count, whatever the doubts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubts_accepted: bool,
    /// The start of what the compiler said of a program that it built.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warnings: Option<ByteString>,
    /// The one modelled mistake that gives all of its answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Provenance>,
    /// Its author's own files, which only the page shows.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub code: Arc<[CodeFile]>,
    /// With its language's allowance. The simulator has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<StatedLimits>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Repeat>,
    /// For `stress`, whose only case is the input that did not pass, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<SearchFacts>,
    /// In the problem's order. Empty if there was no program to run.
    pub cases: Vec<CaseResult>,
}

/// What became of a submission.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredState", into = "StoredState")]
pub enum State {
    /// There is a program, and its cases give this verdict. It is `Skipped` until they have run.
    Judged(Verdict),
    /// Nothing was handed in.
    Missing,
    /// With the compiler's message.
    CompileError(ByteString),
    /// It is not clear what the program is, for this reason.
    Unclear(ByteString),
    /// Our side could not build or score it, for this reason.
    JudgeError(ByteString),
}

impl Default for State {
    fn default() -> Self {
        Self::Judged(Verdict::Skipped)
    }
}

impl State {
    fn verdict(&self) -> Verdict {
        match self {
            Self::Judged(verdict) => *verdict,
            Self::Missing => Verdict::Missing,
            Self::CompileError(_) => Verdict::CompileError,
            Self::Unclear(_) => Verdict::Skipped,
            Self::JudgeError(_) => Verdict::JudgeError,
        }
    }

    fn message(&self) -> Option<&ByteString> {
        match self {
            Self::Judged(_) | Self::Missing => None,
            Self::CompileError(text) | Self::Unclear(text) | Self::JudgeError(text) => Some(text),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredState {
    verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<ByteString>,
}

impl From<State> for StoredState {
    fn from(state: State) -> Self {
        Self { verdict: state.verdict(), message: state.message().cloned() }
    }
}

impl From<StoredState> for State {
    fn from(stored: StoredState) -> Self {
        match (stored.verdict, stored.message) {
            (Verdict::Missing, _) => Self::Missing,
            (Verdict::CompileError, Some(message)) => Self::CompileError(message),
            (Verdict::Skipped, Some(message)) => Self::Unclear(message),
            (Verdict::JudgeError, Some(message)) => Self::JudgeError(message),
            (verdict, _) => Self::Judged(verdict),
        }
    }
}

/// The points of one submission on a problem, or on a whole set.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// `None` unless every case was judged and every manual group marked, or a person set it. It
    /// includes any adjustment.
    pub score: Option<Score>,
    pub max_score: Option<Score>,
    /// What the cases gave, where manual marks add to that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub automatic: Option<Score>,
    /// The cases give no score, since it would lose points to a failure that needs review.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// The last gradebook had another score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved: Option<Moved>,
    /// On a set, these are its problems.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
}

impl Grade {
    /// What to do about a score that was set for other work than today's.
    pub(super) fn why_outdated(&self) -> Option<String> {
        let adjustment = self.adjustment.as_ref().filter(|adjustment| adjustment.is_outdated())?;
        let set = adjustment.set.unwrap_or_default();
        let judged = adjustment.judged.as_ref().map_or("no score".into(), ToString::to_string);
        Some(format!(
            "their work has changed since you set the score to {set}, and the cases now give \
             {judged}; delete that row of the adjustments, or confirm it by editing its score \
             or comment"
        ))
    }
}

/// How far a search for a failing input went.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct SearchFacts {
    pub seed: u64,
    /// Distinct inputs that the program was judged on.
    pub tried: usize,
    /// The longest CPU time among those that passed.
    #[serde(rename = "slowest_ms", with = "milliseconds")]
    pub slowest: Duration,
}

/// What a person changed about a score.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// The score that the cases gave.
    pub judged: Option<Score>,
    /// The score that takes its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<f64>,
    /// The work that `set` was given for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<ScoreReview>,
    /// Added to whichever of the two counts.
    pub points: f64,
    pub comment: String,
}

impl Adjustment {
    /// Whether its score was set for other work than today's.
    pub fn is_outdated(&self) -> bool {
        self.review.as_ref().is_some_and(|review| review.outdated)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Moved {
    /// `None` if there was no score.
    pub from: Option<f64>,
}

/// The command that runs one case again: `before`, then `--only` and the case, then `after`.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    pub before: Vec<ByteString>,
    pub after: Vec<ByteString>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    /// `None` only for a problem of a set, on which the submission has no score, and for a manual
    /// group that has no mark yet.
    pub score: Option<Score>,
    pub max_score: Option<Score>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual: bool,
    pub passed: usize,
    pub cases: usize,
    /// The required group that did not pass, so that this one earns nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: ByteString,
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub visible: bool,
    /// Load could have explained a time limit, so this is a second run, made alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rerun: bool,
    /// It ran in a runtime that had started already, so its figures leave that start out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warm: bool,
    /// This run was fed the clean form of the input, which differs from the stored one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cleaned: bool,
    /// The program earns less on the input as it is stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_cleaning: bool,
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

impl Submission {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// The same, when our side could not make a program of it.
    #[must_use]
    pub fn unjudged(self, error: Error) -> Self {
        // The path may be that of a temporary copy.
        let why = Error { path: None, ..error }.to_string();
        Self { state: State::JudgeError(why.as_str().into()), ..self }
    }

    pub fn verdict(&self) -> Verdict {
        self.state.verdict()
    }

    /// The compiler's message, or why there is no score.
    pub fn message(&self) -> Option<&ByteString> {
        self.state.message()
    }

    pub fn is_missing(&self) -> bool {
        self.state == State::Missing
    }

    /// Whether there is no program to run. One that lacks only the build for some cases has those.
    pub fn is_unbuilt(&self) -> bool {
        self.verdict() == Verdict::CompileError && self.cases.is_empty()
    }

    /// The number of cases that it passed.
    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Accepted).count()
    }

    /// Why it has no score, if it has none. It may have several lines, and holds users' text.
    pub fn why_unscored(&self) -> Option<String> {
        if self.grade.score.is_some() {
            return None;
        }
        if let Some(why) = self.grade.why_outdated().or_else(|| self.why_unmarked()) {
            return Some(why);
        }
        let doubts: Vec<_> = self.all_doubts().iter().map(ToString::to_string).collect();
        if self.grade.withheld && !doubts.is_empty() {
            let what = if self.is_missing() {
                "not handed in".into()
            } else {
                format!("got {}", self.verdict())
            };
            return Some(format!("{what}, but {}", doubts.join("; ")));
        }
        if let Some(message) = self.message() {
            return Some(String::from_utf8_lossy(message).into_owned());
        }
        let undecided = self.cases.iter().filter(|case| case.verdict.is_undecided());
        let case = undecided.min_by_key(|case| case.verdict != Verdict::JudgeError)?;
        Some(match case.verdict {
            Verdict::Skipped => "the grading was stopped first".into(),
            _ => format!("{}: {}", String::from_utf8_lossy(&case.name), case.reason()),
        })
    }

    /// Whether its cases gave it a score, whatever a person has done to that or has yet to add.
    pub fn is_judged(&self) -> bool {
        let Grade { score, automatic, adjustment, .. } = &self.grade;
        automatic.is_some() || adjustment.as_ref().map_or(score, |change| &change.judged).is_some()
    }

    /// Whether it does not compile, or fails a case.
    pub fn has_failed(&self) -> bool {
        self.verdict().is_failure() || self.cases.iter().any(|case| case.verdict.is_failure())
    }
}

impl CaseResult {
    pub fn skipped_itself(&self) -> bool {
        matches!(self.reason(), Reason::SkipExitCode(_))
    }

    /// Whether `--update` wrote its answer.
    pub fn is_update(&self) -> bool {
        self.verdict == Verdict::Accepted && self.change.is_none() && !self.reason().is_empty()
    }

    pub fn new(verdict: Verdict) -> Self {
        Self { verdict, ..Self::default() }
    }

    pub fn using(self, Usage { cpu, wall, memory }: Usage) -> Self {
        Self { cpu, wall, memory, ..self }
    }

    /// The detail, made empty if there was none.
    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    pub fn because(mut self, reason: Reason) -> Self {
        self.detail_mut().reason = reason;
        self
    }

    /// Empty if it simply passed.
    pub fn detail(&self) -> &Detail {
        static NONE: Detail = Detail::new(Reason::Text(String::new()));
        self.detail.as_deref().unwrap_or(&NONE)
    }

    /// Why it did not simply pass. Empty if it did.
    pub fn reason(&self) -> &Reason {
        &self.detail().reason
    }

    /// What the case contributes to a score.
    pub fn mark(&self) -> Mark {
        match (self.verdict, &self.award) {
            (Verdict::JudgeError, _) => Mark::JudgeError,
            (_, Some(award)) => Mark::clone(award),
            (Verdict::Accepted, _) => Mark::Passed,
            (Verdict::Partial, _) => Mark::Failed(Verdict::WrongAnswer),
            (Verdict::Skipped | Verdict::Unchecked, _) => Mark::NotRun,
            (failure, _) => Mark::Failed(failure),
        }
    }
}
