//! One row's results as they arrive, in any order, within a bounded amount of memory.

use std::time::Duration;

use super::row::{CaseSource, Row, StopPolicy};
use crate::results::{CaseResult, Submission, Verdict};

/// The failures that keep their diffs, shared equally between all rows.
const ALL_IN_FULL: usize = 6_000;
const MAX_IN_FULL: usize = 1_000;
/// What each row gets however many there are.
const HIDDEN_IN_FULL: usize = 2;
/// Likewise on visible cases. Feedback shows this many.
pub const VISIBLE_IN_FULL: usize = 5;

pub(super) struct Record {
    /// Its cases are in the row's order, and start as skipped.
    pub submission: Submission,
    /// The program that runs is the one that `submission` describes, so its results may be stored.
    pub is_as_surveyed: bool,
    judged: Vec<bool>,
    /// The cases from this position on are not wanted any more.
    pub end: usize,
    /// All cases before this position are judged, and have been put to the stop policy.
    pub settled: usize,
    timeouts: usize,
    waited: Duration,
    /// For hidden and for visible cases: the positions of the failures that are kept in full, and
    /// how many there may be.
    in_full: [(Vec<usize>, usize); 2],
}

impl Record {
    pub fn new(row: &Row, mut submission: Submission, peers: usize) -> Self {
        if row.program.is_some() {
            submission.cases = row.cases.iter().map(|&index| row.skipped(index)).collect();
        }
        let end = submission.cases.len();
        let keeps_all = row.judge.executor.settings.whole_diffs
            || matches!(row.case_source, CaseSource::Trials(_));
        let share = if keeps_all { end } else { (ALL_IN_FULL / peers).min(MAX_IN_FULL) };
        Self {
            submission,
            is_as_surveyed: true,
            judged: vec![false; end],
            end,
            settled: 0,
            timeouts: 0,
            waited: Duration::ZERO,
            in_full: [HIDDEN_IN_FULL, VISIBLE_IN_FULL].map(|least| (Vec::new(), share.max(least))),
        }
    }

    pub fn wants(&self, position: usize) -> bool {
        position < self.end && !self.judged[position]
    }

    /// The first failures in the row's order stay in full, and the stop policy ends the row at the
    /// same case, whichever results arrive first.
    pub fn put(&mut self, position: usize, result: CaseResult, stop: StopPolicy) {
        let (kept, most) = &mut self.in_full[usize::from(result.visible)];
        if let (Some(_), Err(at)) = (&result.detail, kept.binary_search(&position)) {
            kept.insert(at, position);
        }
        if matches!(stop, StopPolicy::AtFailure)
            && (result.regressed() || result.verdict.is_undecided() && !result.skipped_itself())
        {
            self.end = self.end.min(position + 1);
        }
        let cases = &mut self.submission.cases;
        (cases[position], self.judged[position]) = (result, true);
        for last in kept.drain(kept.len().min(*most)..) {
            cases[last].detail.iter_mut().for_each(|detail| detail.shorten());
        }
        while self.settled < self.end && self.judged[self.settled] {
            let case = &cases[self.settled];
            self.settled += 1;
            if let StopPolicy::AfterTimeouts { count, waited } = stop
                && let (Verdict::TimeLimit, Some(limits)) = (case.verdict, self.submission.limits)
            {
                self.timeouts += 1;
                self.waited += if case.cpu < limits.cpu { limits.wall } else { limits.cpu };
                if self.timeouts >= count && self.waited >= waited {
                    self.end = self.settled;
                }
            }
        }
    }

    /// There is no program to run after all.
    pub fn abandon(&mut self, describe: impl FnOnce(Submission) -> Submission) {
        let submission = std::mem::take(&mut self.submission);
        self.submission = describe(Submission { cases: Vec::new(), ..submission });
        (self.end, self.settled) = (0, 0);
    }

    /// The submission, with its cases in the problem's order.
    pub fn finish(mut self, row: &Row) -> Submission {
        let cases = &mut self.submission.cases;
        for case in &mut cases[self.end..] {
            *case = row.skipped(case.index);
        }
        cases.sort_by_key(|case| case.index);
        self.submission
    }
}
