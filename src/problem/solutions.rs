//! The setter's solutions, and the results that each is meant to get.

use std::path::Path;

use super::case::Case;
use super::paths::programs;
use super::scoring::{Evaluation, GroupScore, Mark, Points, Scheme};
use crate::error::Result;
use crate::program::Source;
use crate::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct Solution {
    /// Its path below the solutions folder, such as `accepted/fast.cpp`.
    pub name: String,
    pub source: Source,
    pub expected: Expectation,
}

/// A set of verdicts.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) struct Verdicts(u16);

impl Verdicts {
    pub const NONE: Self = Self(0);
    pub const AC: Self = Self::of(Verdict::Accepted);
    pub const WA: Self = Self::of(Verdict::WrongAnswer);
    pub const TLE: Self = Self::of(Verdict::TimeLimit);
    pub const MLE: Self = Self::of(Verdict::MemoryLimit);
    pub const OLE: Self = Self::of(Verdict::OutputLimit);
    pub const RE: Self = Self::of(Verdict::RuntimeError);
    pub const PARTIAL: Self = Self::of(Verdict::Partial);
    pub const REJECTED: Self = Self::WRONG.or(Self::CRASHED).or(Self::TLE);
    pub const ANY: Self = Self::REJECTED.or(Self::AC);
    /// Formats with no verdict for too much output count it as a wrong answer or as a crash.
    pub const WRONG: Self = Self::WA.or(Self::OLE).or(Self::PARTIAL);
    pub const CRASHED: Self = Self::RE.or(Self::MLE).or(Self::OLE);
    const fn of(verdict: Verdict) -> Self {
        Self(1 << verdict as u16)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn contains(self, verdict: Verdict) -> bool {
        self.has(Self::of(verdict))
    }

    fn names(self) -> String {
        use Verdict::*;
        // The verdicts that only ride along would make every message longer and none clearer.
        let main = self.without(Self::OLE.or(Self::PARTIAL));
        let shown = if main == Self::NONE { self } else { main };
        let all =
            [Accepted, WrongAnswer, TimeLimit, MemoryLimit, OutputLimit, RuntimeError, Partial];
        let names = all.iter().filter(|&&verdict| shown.contains(verdict)).map(Verdict::to_string);
        names.collect::<Vec<_>>().join(" or ")
    }
}

/// What must hold of some cases.
#[derive(Debug, Clone)]
pub(super) struct VerdictRule {
    /// `None` is all of them.
    pub cases: Option<Vec<usize>>,
    /// Every case gets one of these.
    pub permitted: Verdicts,
    /// Some case gets one of these, unless there are none.
    pub required: Verdicts,
    /// Part of the checker's message on some case.
    pub message: Option<String>,
    /// A derived time limit leaves room for these cases, unless TLE is permitted.
    pub timed: bool,
}

impl VerdictRule {
    pub fn new(permitted: Verdicts, required: Verdicts) -> Self {
        Self { cases: None, permitted, required, message: None, timed: true }
    }

    pub fn anything() -> Self {
        Self::new(Verdicts::ANY, Verdicts::NONE)
    }

    /// Some case fails in one of these ways, and the rest pass.
    pub fn failing(ways: Verdicts) -> Self {
        Self::new(ways.or(Verdicts::AC), ways)
    }

    /// The rule that a folder's name stands for.
    pub fn of_folder(name: &str) -> Option<Self> {
        use Verdicts as V;
        Some(match &*name.to_ascii_lowercase().replace(['-', ' '], "_") {
            "accepted" | "ac" | "correct" => Self::new(V::AC, V::NONE),
            "wrong_answer" | "wa" => Self::failing(V::WRONG),
            "time_limit_exceeded" | "tle" => Self::failing(V::TLE),
            "memory_limit_exceeded" | "mle" => Self::failing(V::MLE),
            "output_limit_exceeded" | "ole" => Self::failing(V::OLE),
            "run_time_error" | "runtime_error" | "rte" | "re" => Self::failing(V::CRASHED),
            "brute_force" => Self::failing(V::TLE.or(V::CRASHED)),
            "rejected" => Self::failing(V::REJECTED),
            _ => return None,
        })
    }

    fn indices(&self, total: usize) -> Vec<usize> {
        self.cases.clone().unwrap_or_else(|| (0..total).collect())
    }

    fn check(&self, results: &Observed) -> Result<(), Unmet> {
        let indices = self.indices(results.statuses.len());
        let got = |index: usize| results.statuses[index];
        let ran = |index: &usize| got(*index) != Verdict::Skipped;
        if let Some(index) =
            indices.iter().copied().filter(ran).find(|&index| !self.permitted.contains(got(index)))
        {
            let name = String::from_utf8_lossy(&results.cases[index].name);
            let (got, permitted) = (got(index), self.permitted.names());
            let why = format!("got {got} on {name}, where it should get {permitted}");
            return Err(Unmet { why, case: Some(index), only_short: false });
        }
        // What is missing may lie in a case that was not run.
        if !indices.iter().all(ran) {
            return Ok(());
        }
        let scope = if self.cases.is_some() { " that its rule names" } else { "" };
        if self.required != Verdicts::NONE
            && !indices.iter().any(|&index| self.required.contains(got(index)))
        {
            let passes = indices.iter().all(|&index| got(index) == Verdict::Accepted);
            let did =
                if passes { "passed every case" } else { "failed in other ways on the cases" };
            return Err(
                format!("{did}{scope}, where it should get {}", self.required.names()).into()
            );
        }
        match &self.message {
            Some(text) if !indices.iter().any(|&index| (results.message)(index).contains(text)) => {
                Err(format!("never got the checker's message `{text}` on the cases{scope}").into())
            }
            _ => Ok(()),
        }
    }
}

/// The inclusive range that the total, or a group's score, must lie in.
#[derive(Debug, Clone)]
pub(super) struct ScoreRule {
    pub group: Option<String>,
    pub low: Points,
    pub high: Points,
}

/// The results that a solution is meant to get.
#[derive(Debug, Default, Clone)]
pub struct Expectation {
    /// The setter's word for it, such as `wrong_answer`.
    pub label: String,
    pub(super) rules: Vec<VerdictRule>,
    pub(super) scores: Vec<ScoreRule>,
    /// It is accepted, or earns points, but not in full.
    pub(super) partial: bool,
    /// An overall verdict that is enough, since legacy tools stop at the first failure.
    pub(super) overall: Verdicts,
    /// Where the groups that it passes are declared: the others.
    pub(super) failed_groups: Option<Vec<String>>,
}

/// How a solution misses what is expected of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmet {
    /// A phrase that follows the solution's name.
    pub why: String,
    /// The case that shows it, if one does.
    pub case: Option<usize>,
    /// It has the verdict that it should, and only lacks some points.
    pub only_short: bool,
}

impl From<String> for Unmet {
    fn from(why: String) -> Self {
        Self { why, case: None, only_short: false }
    }
}

struct Observed<'a> {
    cases: &'a [Case],
    statuses: Vec<Verdict>,
    message: &'a dyn Fn(usize) -> String,
}

impl Expectation {
    pub(super) fn new(label: &str, rule: VerdictRule) -> Self {
        Self { label: label.to_owned(), rules: vec![rule], ..Self::default() }
    }

    /// What a solution in a folder of this name should get, if the name says.
    pub(super) fn of_folder(name: &str) -> Option<Self> {
        if name.replace('-', "_").eq_ignore_ascii_case("partially_accepted") {
            return Some(Self { partial: true, ..Self::new(name, VerdictRule::anything()) });
        }
        VerdictRule::of_folder(name).map(|rule| Self::new(name, rule))
    }

    /// Whether the solution should pass every case.
    pub fn is_accepted(&self) -> bool {
        self.rules.iter().any(|rule| rule.cases.is_none() && rule.permitted == Verdicts::AC)
    }

    /// Whether it is meant to pass every case, if anything is expected of it.
    pub fn is_right(&self) -> Option<bool> {
        (!self.rules.is_empty()).then(|| self.is_accepted())
    }

    /// Whether a score is expected of it, which only a run on every case can show.
    pub fn has_score(&self) -> bool {
        !self.scores.is_empty()
    }

    /// Whether its score or its groups are stated.
    pub fn is_declared(&self) -> bool {
        self.has_score() || self.failed_groups.is_some()
    }

    pub(super) fn declare_score(&mut self, points: Points) {
        self.rules.push(VerdictRule::anything());
        self.scores.push(ScoreRule { group: None, low: points.clone(), high: points });
    }

    /// Of `groups`, each with its cases, it passes just these.
    pub(super) fn declare_groups(&mut self, groups: &[(&str, Vec<usize>)], passed: &[&str]) {
        let (own, others): (Vec<_>, Vec<_>) = groups.iter().partition(|it| passed.contains(&it.0));
        let cases = Some(own.iter().flat_map(|(_, cases)| cases.clone()).collect());
        self.rules.push(VerdictRule { cases, ..VerdictRule::new(Verdicts::AC, Verdicts::NONE) });
        self.failed_groups = Some(others.iter().map(|(name, _)| name.to_string()).collect());
        // What is declared counts even where a package's grader would be content.
        self.overall = Verdicts::NONE;
    }

    /// The folder of a legacy Kattis package that expects the same, if one does.
    pub fn legacy_folder(&self) -> Option<&'static str> {
        Some(match self.rules.first()?.required {
            _ if self.is_accepted() => "accepted",
            _ if self.partial => "partially_accepted",
            Verdicts::WRONG | Verdicts::OLE => "wrong_answer",
            Verdicts::TLE => "time_limit_exceeded",
            Verdicts::CRASHED | Verdicts::MLE => "run_time_error",
            _ => return None,
        })
    }

    /// Expects nothing that rests on how the cases are scored.
    pub(super) fn disregard_scoring(&mut self) {
        for rule in self.rules.iter_mut().filter(|rule| rule.required != Verdicts::NONE) {
            rule.permitted = Verdicts::ANY;
        }
        (self.partial, self.overall, self.scores) = (false, Verdicts::NONE, Vec::new());
    }

    /// Whether the solution should run out of time on some case.
    pub fn is_too_slow(&self) -> bool {
        self.rules.iter().any(|rule| rule.required == Verdicts::TLE)
    }

    /// The cases, out of `total`, on which a derived time limit must leave this solution room.
    pub fn timed_cases(&self, total: usize) -> Vec<usize> {
        let mut timed = vec![false; total];
        for rule in
            self.rules.iter().filter(|rule| rule.timed && !rule.permitted.has(Verdicts::TLE))
        {
            rule.indices(total).into_iter().for_each(|index| timed[index] = true);
        }
        (0..total).filter(|&index| timed[index]).collect()
    }

    pub(super) fn check(
        &self,
        cases: &[Case],
        scheme: &Scheme,
        marks: &[Mark],
        message: &dyn Fn(usize) -> String,
    ) -> Result<(), Unmet> {
        let score = &scheme
            .evaluate(marks)
            .map_err(|unscored| format!("has no score: {}", unscored.why))?;
        let results = &Observed { cases, statuses: scheme.statuses(marks), message };
        let is_failed = |verdict: &Verdict| verdict.is_failure();
        let short = score.total.max.is_none_or(|max| score.total.points < max);
        let settled = score.verdict.is_some_and(|verdict| self.overall.contains(verdict));
        if settled
            && score.verdict == Some(Verdict::Accepted)
            && results.statuses.iter().any(is_failed)
            && let Some(max) = score.total.max.filter(|_| short)
        {
            let mut why =
                format!("is accepted, but with only {} of {max} points", score.total.points);
            let case = results.statuses.iter().rposition(is_failed);
            if let Some(index) = case {
                let name = String::from_utf8_lossy(&cases[index].name);
                why += &format!("; it gets {} on {name}", results.statuses[index]);
            }
            return Err(Unmet { why, case, only_short: true });
        }
        if !settled || score.verdict == Some(Verdict::Accepted) && score.total.max.is_none() {
            self.rules.iter().try_for_each(|rule| rule.check(results))?;
        }
        let is_wrongly_passed = |row: &&GroupScore| {
            let should_fail = self.failed_groups.iter().flatten().any(|name| *name == row.name);
            should_fail && row.passed == row.cases && row.tally.points > 0.0
        };
        if let Some(row) = score.groups.iter().find(is_wrongly_passed) {
            return Err(
                format!("passed the group {}, which is not among its `passes`", row.name).into()
            );
        }
        if marks.contains(&Mark::NotRun) && score.verdict.is_none() {
            let at_best = scheme.evaluate(&as_if_passed(marks));
            if !self.partial || !at_best.is_ok_and(|best| best.total.points == 0.0) {
                return Ok(());
            }
        }
        let earned =
            score.verdict.map_or(score.total.points > 0.0, |verdict| verdict == Verdict::Accepted);
        if self.partial && !(earned && short) {
            let how = if earned { "got full marks" } else { "was rejected" };
            return Err(format!("{how}, where it should get part of the points").into());
        }
        Ok(self.scores.iter().try_for_each(|rule| rule.check(score))?)
    }

    /// Of one that is met as far as the solution was run: whether the cases that were run show
    /// what it demands, so that this does not rest on the others.
    pub fn is_shown(
        &self,
        cases: &[Case],
        scheme: &Scheme,
        marks: &[Mark],
        message: &dyn Fn(usize) -> String,
    ) -> bool {
        let has_points = || scheme.evaluate(marks).is_ok_and(|score| score.total.points > 0.0);
        let best = as_if_passed(marks);
        !marks.contains(&Mark::NotRun)
            || (!self.partial || has_points())
                && (self.is_accepted() || self.check(cases, scheme, &best, message).is_ok())
    }
}

fn as_if_passed(marks: &[Mark]) -> Vec<Mark> {
    marks
        .iter()
        .map(|mark| if *mark == Mark::NotRun { Mark::Passed } else { mark.clone() })
        .collect()
}

impl ScoreRule {
    fn check(&self, score: &Evaluation) -> Result<(), String> {
        let Self { group, low, high } = self;
        let row = score.groups.iter().find(|row| Some(&row.name) == group.as_ref());
        let tally = row.map_or(&score.total, |row| &row.tally);
        // No decimal that a setter can write equals a third, so the rounded score counts too.
        let rounded = tally.points.to_string().parse().unwrap_or_else(|_| tally.exact.clone());
        if [&tally.exact, &rounded].into_iter().any(|points| low <= points && points <= high) {
            return Ok(());
        }
        let scope = group.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let range = if low == high { low.to_string() } else { format!("{low} to {high}") };
        Err(format!("scored {}{scope}, where it should score {range}", tally.points))
    }
}

/// The programs in each subfolder of `folder`, with the subfolder's name as their label. Nothing is
/// yet expected of those whose label says nothing, nor of those in no subfolder, which have none.
pub(super) fn sorted_by_verdict(folder: &Path) -> Result<Vec<Solution>> {
    let mut solutions = Vec::new();
    for verdict in programs(folder)? {
        let label = verdict.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !verdict.is_dir() {
            let (source, expected) = (Source::new(verdict), Expectation::default());
            solutions.push(Solution { name: label, source, expected });
            continue;
        }
        let expected = Expectation::of_folder(&label)
            .unwrap_or_else(|| Expectation { label: label.clone(), ..Expectation::default() });
        solutions.extend(programs(&verdict)?.into_iter().map(|path| Solution {
            name: format!("{label}/{}", path.file_name().unwrap_or_default().to_string_lossy()),
            source: Source::new(path),
            expected: expected.clone(),
        }));
    }
    Ok(solutions)
}
