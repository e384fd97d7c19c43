//! Working out a score. A scheme may come from a results file, so its indices are checked.

use std::ops::Range;

use super::{
    Combine, DecidedBy, Evaluation, Group, GroupMember, GroupScore, Mark, Points, Scheme, Tally,
    Unscored, Worth,
};
use crate::verdict::Verdict;

/// The verdicts that a case or a group can have, from best to worst as Kattis ranks them.
const RANKING: [Verdict; 9] = [
    Verdict::Accepted,
    Verdict::Skipped,
    Verdict::Partial,
    Verdict::WrongAnswer,
    Verdict::OutputLimit,
    Verdict::TimeLimit,
    Verdict::MemoryLimit,
    Verdict::RuntimeError,
    Verdict::CompileError,
];

/// How one group came out.
#[derive(Clone)]
struct Standing {
    status: Verdict,
    points: Points,
    passed: usize,
    cases: usize,
    blocked_by: Option<usize>,
    /// A case that counts was not run.
    undecided: bool,
}

impl Scheme {
    /// Scores one mark for each case, in the problem's order.
    pub fn evaluate(&self, marks: &[Mark]) -> Result<Evaluation, Unscored> {
        let standings = self.standings(marks)?;
        let rows = self.groups.iter().zip(&standings).map(|(group, standing)| GroupScore {
            name: group.name.clone(),
            tally: Tally {
                points: standing.points.rounded(group.max.as_ref()),
                max: group.max.as_ref().map(|max| max.rounded(None)),
                exact: standing.points.clone(),
                exact_max: group.max.clone(),
            },
            status: standing.status,
            passed: standing.passed,
            cases: standing.cases,
            blocked_by: standing.blocked_by.map(|other| self.groups[other].name.clone()),
        });
        let mut groups: Vec<GroupScore> = rows.collect();
        let total = groups.pop().ok_or_else(damaged)?;
        groups.retain(|row| !row.name.is_empty());
        let decided = self.decides_verdict && standings.last().is_some_and(|it| !it.undecided);
        Ok(Evaluation { total: total.tally, groups, verdict: decided.then_some(total.status) })
    }

    /// How each case stands. Where a checker gave a number, that depends on the case's worth.
    pub fn statuses(&self, marks: &[Mark]) -> Vec<Verdict> {
        let mut statuses: Vec<Verdict> = marks.iter().map(|mark| self.status(mark, true)).collect();
        for member in self.groups.iter().flat_map(|group| &group.members) {
            let GroupMember::Cases(cases, worth) = member else { continue };
            for case in cases.start..cases.end.min(marks.len()) {
                if let Ok(Some((_, false))) = checkers_points(&marks[case], worth) {
                    statuses[case] = self.status(&marks[case], false);
                }
            }
        }
        statuses
    }

    /// How an input stands with this mark, or why it cannot have it. One that is no `case` has no
    /// worth, so any points that it gets are all of them.
    pub fn status_of(&self, case: Option<usize>, mark: &Mark) -> Result<Verdict, String> {
        let Some(case) = case else {
            let given = checkers_points(mark, &Worth::Usually(Points::whole(1)))?;
            return Ok(self.status(mark, given.is_none_or(|(_, whole)| whole)));
        };
        let mut whole = true;
        for member in self.groups.iter().flat_map(|group| &group.members) {
            if let GroupMember::Cases(cases, worth) = member
                && cases.contains(&case)
            {
                whole &= checkers_points(mark, worth)?.is_none_or(|(_, whole)| whole);
            }
        }
        Ok(self.status(mark, whole))
    }

    /// `whole` is false if a checker gave less than it could.
    fn status(&self, mark: &Mark, whole: bool) -> Verdict {
        match mark {
            Mark::Failed(verdict) => *verdict,
            Mark::NotRun | Mark::JudgeError => Verdict::Skipped,
            _ if whole || self.partial_passes => Verdict::Accepted,
            _ => Verdict::Partial,
        }
    }

    /// Makes each group's maximum what it earns when every case passes.
    pub(in crate::problem) fn with_full_marks(mut self) -> Self {
        if let Ok(standings) = self.standings(&vec![Mark::Passed; self.cases]) {
            for (group, standing) in self.groups.iter_mut().zip(standings) {
                group.max = Some(standing.points);
            }
        }
        self
    }

    /// An order in which each group follows those that it needs, or else the groups on a cycle.
    pub(in crate::problem) fn order(&self) -> Result<Vec<usize>, Vec<usize>> {
        let needs = |index: usize| {
            let members = self.groups[index].members.iter().filter_map(|member| match member {
                GroupMember::Group(other) => Some(*other),
                GroupMember::Cases(..) => None,
            });
            members.chain(self.groups[index].requires.iter().copied())
        };
        let (mut order, mut done) = (Vec::new(), vec![false; self.groups.len()]);
        let mut entered = done.clone();
        for start in 0..self.groups.len() {
            let mut path = vec![(start, needs(start))];
            while let Some((index, rest)) = path.last_mut() {
                let index = *index;
                entered[index] = true;
                match rest.find(|&other| done.get(other) != Some(&true)) {
                    Some(other) if entered.get(other) == Some(&false) => {
                        path.push((other, needs(other)));
                    }
                    Some(other) => {
                        let path = path.iter().map(|step| step.0);
                        return Err(path.skip_while(|&step| step != other).collect());
                    }
                    None => {
                        if !std::mem::replace(&mut done[index], true) {
                            order.push(index);
                        }
                        path.pop();
                    }
                }
            }
        }
        Ok(order)
    }

    fn standings(&self, marks: &[Mark]) -> Result<Vec<Standing>, Unscored> {
        if marks.len() != self.cases {
            return Err(damaged());
        }
        if let Some(case) = marks.iter().position(|mark| *mark == Mark::JudgeError) {
            return Err(Unscored { case: Some(case), why: "the case could not be judged".into() });
        }
        let mut standings = vec![Count::new().finish(&Group::default()); self.groups.len()];
        for index in self.order().map_err(|_| damaged())? {
            standings[index] = self.standing(&self.groups[index], marks, &standings)?;
        }
        Ok(standings)
    }

    fn standing(
        &self,
        group: &Group,
        marks: &[Mark],
        others: &[Standing],
    ) -> Result<Standing, Unscored> {
        let mut count = Count::new();
        for member in &group.members {
            match member {
                GroupMember::Cases(cases, worth) => {
                    self.count_cases(&mut count, group, cases.clone(), worth, marks)?;
                }
                GroupMember::Group(other) => {
                    let other = &others[*other];
                    count.passed = count.passed.saturating_add(other.passed);
                    count.cases = count.cases.saturating_add(other.cases);
                    if count.admit(other.status, group) {
                        count.undecided |= other.undecided;
                        count.earn(&other.points, 1);
                    }
                }
            }
        }
        let mut standing = count.finish(group);
        if let Some(max) = group.max.as_ref().filter(|_| has_stated_points(group, marks)) {
            standing.points = standing.points.snapped_sum_to(max).clone();
        }
        if let Some(&other) =
            group.requires.iter().find(|&&it| others[it].status != Verdict::Accepted)
        {
            standing.points = Points::default();
            standing.blocked_by = Some(other);
            if !standing.status.is_failure() {
                standing.status = others[other].status;
            }
        }
        Ok(standing)
    }

    fn count_cases(
        &self,
        count: &mut Count,
        group: &Group,
        cases: Range<usize>,
        worth: &Worth,
        marks: &[Mark],
    ) -> Result<(), Unscored> {
        let zero = Points::default();
        // Plain marks are counted and multiplied once, since exact arithmetic is slow.
        let (mut passed, mut failed, mut not_run) = (0, 0, 0);
        for (case, mark) in cases.clone().zip(marks.get(cases).ok_or_else(damaged)?) {
            let given =
                checkers_points(mark, worth).map_err(|why| Unscored { case: Some(case), why })?;
            let status = self.status(mark, given.as_ref().is_none_or(|(_, whole)| *whole));
            count.passed = count.passed.saturating_add(usize::from(status == Verdict::Accepted));
            count.cases = count.cases.saturating_add(1);
            if count.admit(status, group) {
                match (given, status) {
                    (Some((points, _)), _) => count.earn(&points, 1),
                    (None, Verdict::Accepted) => passed += 1,
                    (None, Verdict::Skipped) => not_run += 1,
                    (None, _) => failed += 1,
                }
            }
        }
        count.earn(worth.full().unwrap_or(&zero), passed);
        count.earn(&group.grader.failed_case_earns, failed);
        count.earn(&zero, not_run);
        Ok(())
    }
}

/// Whether checkers gave points, rather than shares, to all of a group's own cases.
fn has_stated_points(group: &Group, marks: &[Mark]) -> bool {
    group.members.iter().all(|member| match member {
        GroupMember::Cases(cases, _) => {
            marks[cases.clone()].iter().all(|mark| matches!(mark, Mark::Points(_)))
        }
        GroupMember::Group(_) => false,
    })
}

impl Worth {
    fn full(&self) -> Option<&Points> {
        match self {
            Self::UpTo(full) | Self::Whole(full) | Self::Usually(full) => Some(full),
            Self::Stated => None,
        }
    }
}

/// The points that a checker gave a case, and whether they are all that it could give.
fn checkers_points(mark: &Mark, worth: &Worth) -> Result<Option<(Points, bool)>, String> {
    let gave = |what: &str| Err(format!("the checker gave {what}"));
    match (mark, worth) {
        (Mark::Passed | Mark::Fraction(_), Worth::Stated) => {
            gave("no points to an accepted case, and this problem needs them")
        }
        (Mark::Fraction(_) | Mark::Points(_), Worth::Whole(_)) => {
            gave("a score to a case that can only pass or fail")
        }
        (Mark::Fraction(share), Worth::UpTo(full) | Worth::Usually(full)) => {
            let one = Points::whole(1);
            let share = share.snapped_to(&one);
            if share.is_negative() || *share > one {
                return gave(&format!("{share}, which is not a share from 0 to 1"));
            }
            Ok(Some((share * full, *share == one)))
        }
        // A checker does not know that a case is only a sample.
        (Mark::Points(_), Worth::UpTo(full)) if full.is_zero() => Ok(Some((full.clone(), true))),
        (Mark::Points(points), Worth::UpTo(full)) => {
            let points = points.snapped_to(full);
            if points.is_negative() || points > full {
                return gave(&format!("{points} points to a case that is worth {full}"));
            }
            Ok(Some((points.clone(), points == full)))
        }
        (Mark::Points(points), _) => Ok(Some((points.clone(), true))),
        _ => Ok(None),
    }
}

/// The members of one group so far.
struct Count {
    status: Verdict,
    any_passed: bool,
    undecided: bool,
    passed: usize,
    cases: usize,
    earners: usize,
    sum: Points,
    least: Option<Points>,
    most: Option<Points>,
}

impl Count {
    fn new() -> Self {
        Self {
            status: Verdict::Accepted,
            any_passed: false,
            undecided: false,
            passed: 0,
            cases: 0,
            earners: 0,
            sum: Points::default(),
            least: None,
            most: None,
        }
    }

    /// Takes in a member's status, unless the group has stopped.
    fn admit(&mut self, status: Verdict, group: &Group) -> bool {
        if group.grader.stop_at_failure && self.status != Verdict::Accepted {
            return false;
        }
        if !self.status.is_failure() || group.grader.decided_by == DecidedBy::WorstError {
            self.status = std::cmp::max_by_key(self.status, status, |verdict| {
                RANKING.iter().position(|ranked| ranked == verdict)
            });
        }
        self.any_passed |= status == Verdict::Accepted;
        self.undecided |= status == Verdict::Skipped;
        true
    }

    fn earn(&mut self, points: &Points, times: usize) {
        if times == 0 {
            return;
        }
        self.earners += times;
        self.sum = &self.sum + &(points * &Points::whole(times));
        if self.least.as_ref().is_none_or(|least| points < least) {
            self.least = Some(points.clone());
        }
        if self.most.as_ref().is_none_or(|most| points > most) {
            self.most = Some(points.clone());
        }
    }

    fn finish(self, group: &Group) -> Standing {
        let forgiven = group.grader.decided_by == DecidedBy::AlwaysAccept
            || (group.grader.pass_if_any_passes && self.any_passed);
        let status = if forgiven { Verdict::Accepted } else { self.status };
        let points = match &group.combine {
            Combine::Sum => Some(self.sum),
            Combine::Average => Some(self.sum.share(self.earners)),
            Combine::Min => self.least,
            Combine::Max => self.most,
            Combine::All(points) => (status == Verdict::Accepted).then(|| points.clone()),
        };
        let Self { passed, cases, undecided, .. } = self;
        let points = points.unwrap_or_default();
        Standing { status, points, passed, cases, blocked_by: None, undecided }
    }
}

fn damaged() -> Unscored {
    Unscored { case: None, why: "the scoring scheme does not fit the cases".into() }
}
