//! How marks on cases become a score.
//!
//! A [`Scheme`] is a graph of groups over cases, which it knows by their index in the problem.
//! `[[group]]`, Kattis and Polygon all compile to it. It is pure data, so a results file can hold
//! it and merged shards score as one run does. Arithmetic is exact, and each number shown is
//! rounded once.

mod evaluate;
mod points;
mod subtasks;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::points::Points;
pub use self::subtasks::ScoredGroup;
use crate::verdict::Verdict;

/// What one case contributes to a score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Passed,
    /// With a verdict that is a failure of a run.
    Failed(Verdict),
    /// A checker gave this share, from 0 to 1, of what the case is worth.
    Fraction(Points),
    /// A checker gave this many points.
    Points(Points),
    /// Earns nothing and does not pass: skipped, unchecked, or the program did not compile.
    NotRun,
    /// Our side failed, so there is no score.
    JudgeError,
}

impl Mark {
    /// Whether it is a checker's number, and that is 0.
    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Fraction(number) | Self::Points(number) if number.is_zero())
    }
}

/// What the number in a testlib checker's `points X` means.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// From 0 to 1 of what the case is worth.
    #[default]
    Fraction,
    /// From 0 to 100 of what the case is worth.
    Percent,
    /// Points, up to what the case is worth.
    Absolute,
}

impl Scale {
    pub fn mark(self, number: Points) -> Mark {
        match self {
            Self::Fraction => Mark::Fraction(number),
            Self::Percent => Mark::Fraction(number.share(100)),
            Self::Absolute => Mark::Points(number),
        }
    }
}

/// A score as it is shown.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    /// Rounded to two decimals, so that `{}` prints it in full.
    pub points: f64,
    /// Rounded likewise. `None` where a package sets no bound.
    pub max: Option<f64>,
    pub exact: Points,
    pub exact_max: Option<Points>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    pub total: Tally,
    /// Empty if the problem has no groups.
    pub groups: Vec<GroupScore>,
    /// The submission's verdict, where a package's grader decides it and the cases that it needs
    /// were run. Otherwise the first failing case decides.
    pub verdict: Option<Verdict>,
}

/// One line of the table of groups.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupScore {
    pub name: String,
    pub tally: Tally,
    pub status: Verdict,
    pub passed: usize,
    pub cases: usize,
    /// The required group that did not pass, so that this one earns nothing.
    pub blocked_by: Option<String>,
}

/// Why there is no score. The submission is never the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unscored {
    /// The case whose mark is at fault.
    pub case: Option<usize>,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scheme {
    cases: usize,
    /// In the order shown. The last is the total, and is not shown.
    groups: Vec<Group>,
    /// A case with part of its points has passed, as in Kattis.
    partial_passes: bool,
    decides_verdict: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Group {
    /// A group with no name is not shown.
    pub name: String,
    pub members: Vec<GroupMember>,
    pub combine: Combine,
    pub max: Option<Points>,
    /// Groups that must pass for this one to earn anything.
    pub requires: Vec<usize>,
    pub grader: Grader,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum GroupMember {
    Cases(Range<usize>, Worth),
    Group(usize),
}

/// What each of some cases is worth, and what a checker may say about that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Worth {
    /// This much, of which a checker may give a part.
    UpTo(Points),
    /// This much or nothing.
    Whole(Points),
    /// This much, unless a checker gives any other amount.
    Usually(Points),
    /// What a checker must give.
    Stated,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Combine {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// This much if the group passes.
    All(Points),
}

/// The options of Kattis's default grader. By default the first member that fails decides.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Grader {
    pub decided_by: DecidedBy,
    pub pass_if_any_passes: bool,
    /// Members after one that does not pass are left out.
    pub stop_at_failure: bool,
    pub failed_case_earns: Points,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum DecidedBy {
    #[default]
    FirstError,
    WorstError,
    AlwaysAccept,
}

/// How a group of cases earns its points.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// Each case earns an equal share.
    #[default]
    Each,
    /// All of the points if every case passes, and otherwise none.
    All,
    /// The points times the lowest share that a checker gave any case.
    Min,
}

impl Group {
    /// A group worth `points` over the cases at these indices, in order.
    pub fn flat(name: &str, cases: &[usize], points: Points, scoring: Scoring) -> Self {
        let (combine, worth) = match scoring {
            Scoring::Each => (Combine::Sum, points.share(cases.len())),
            Scoring::All => (Combine::All(points.clone()), points.clone()),
            Scoring::Min => (Combine::Min, points.clone()),
        };
        let members = GroupMember::runs(cases, &Worth::UpTo(worth));
        Self { name: name.to_owned(), members, combine, max: Some(points), ..Self::default() }
    }

    /// An unnamed group that is worth 100 if it passes.
    pub fn pass_fail(members: Vec<GroupMember>) -> Self {
        let full = Points::whole(100);
        Self { members, combine: Combine::All(full.clone()), max: Some(full), ..Self::default() }
    }

    /// The unnamed sum of other groups.
    pub fn total(groups: impl IntoIterator<Item = usize>) -> Self {
        Self { members: groups.into_iter().map(GroupMember::Group).collect(), ..Self::default() }
    }
}

impl GroupMember {
    /// The cases at these indices, with neighbours joined.
    pub fn runs(cases: &[usize], worth: &Worth) -> Vec<Self> {
        let runs = cases.chunk_by(|a, b| a + 1 == *b);
        runs.map(|run| Self::Cases(run[0]..run[0] + run.len(), worth.clone())).collect()
    }
}

impl Default for Scheme {
    fn default() -> Self {
        Self::equal(0)
    }
}

impl Scheme {
    /// Each group that is shown, with the cases that are in it and in no group within it.
    pub fn cases_by_group(&self) -> Vec<(&str, Vec<usize>)> {
        let mut own: Vec<Vec<usize>> = vec![Vec::new(); self.groups.len()];
        for (index, group) in self.groups.iter().enumerate() {
            let mut pending: Vec<_> = group.members.iter().collect();
            let mut seen = vec![index];
            while let Some(member) = pending.pop() {
                match member {
                    GroupMember::Cases(cases, _) => {
                        own[index].extend(cases.start..cases.end.min(self.cases))
                    }
                    GroupMember::Group(inner) if !seen.contains(inner) => {
                        seen.push(*inner);
                        let unnamed = self.groups.get(*inner).filter(|inner| inner.name.is_empty());
                        pending.extend(unnamed.into_iter().flat_map(|inner| &inner.members));
                    }
                    GroupMember::Group(_) => {}
                }
            }
        }
        own.pop();
        let names = self.groups.iter().map(|group| group.name.as_str());
        names.zip(own).filter(|(name, _)| !name.is_empty()).collect()
    }
    /// Every case counts equally, out of 100.
    pub fn equal(cases: usize) -> Self {
        let members =
            vec![GroupMember::Cases(0..cases, Worth::UpTo(Points::whole(100).share(cases)))];
        Self::new(cases, vec![Group { members, max: Some(Points::whole(100)), ..Group::default() }])
    }

    /// Each case earns its own points, or none.
    pub(super) fn weighted(weights: impl Iterator<Item = Points>) -> Self {
        let (mut members, mut total) = (Vec::new(), Points::default());
        for (case, points) in weights.enumerate() {
            total = &total + &points;
            members.push(GroupMember::Cases(case..case + 1, Worth::Whole(points)));
        }
        Self::new(members.len(), vec![Group { members, max: Some(total), ..Group::default() }])
    }

    /// 100 if every case passes, and otherwise 0.
    pub(super) fn pass_fail(cases: usize) -> Self {
        let members = vec![GroupMember::Cases(0..cases, Worth::Whole(Points::default()))];
        Self::new(cases, vec![Group::pass_fail(members)])
    }

    /// The last group is the total.
    pub(super) fn new(cases: usize, groups: Vec<Group>) -> Self {
        Self { cases, groups, partial_passes: false, decides_verdict: false }
    }

    /// Lets a case pass with part of its points and, if `legacy`, lets the total give the verdict.
    pub(super) fn by_kattis_rules(self, legacy: bool) -> Self {
        Self { partial_passes: true, decides_verdict: legacy, ..self }
    }

    pub(super) fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(|group| group.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The number of cases, and so of marks.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// Full marks, rounded as a score is. `None` where a package sets no bound.
    pub fn max(&self) -> Option<f64> {
        self.exact_max().map(|max| max.rounded(None))
    }

    /// Full marks. `None` where a package sets no bound.
    pub fn exact_max(&self) -> Option<&Points> {
        self.groups.last()?.max.as_ref()
    }
}

#[cfg(test)]
mod tests;
