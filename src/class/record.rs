//! One student's results as they arrive, in any order, within a bounded amount of memory.

use crate::judge::{CaseResult, Submission, Verdict};

/// The failures of a whole class that keep their diffs, shared equally between its students.
const CLASS_IN_FULL: usize = 6_000;
/// What each student gets even in the largest class.
const HIDDEN_IN_FULL: usize = 2;
/// Likewise on visible cases. Feedback shows this many.
pub const VISIBLE_IN_FULL: usize = 5;

pub(super) struct Record {
    /// Its cases start as skipped.
    pub submission: Submission,
    /// For hidden and for visible cases: the places of the failures kept in full, and how many
    /// there may be.
    in_full: [(Vec<usize>, usize); 2],
}

impl Record {
    pub fn new(submission: Submission, class_size: usize) -> Self {
        let share = CLASS_IN_FULL / class_size.max(1);
        let in_full = [HIDDEN_IN_FULL, VISIBLE_IN_FULL].map(|least| (Vec::new(), share.max(least)));
        Self { submission, in_full }
    }

    /// The first failures in case order stay in full, whichever arrived first.
    pub fn put(&mut self, place: usize, result: CaseResult) {
        let (kept, most) = &mut self.in_full[usize::from(result.visible)];
        if let (Some(_), Err(at)) = (&result.detail, kept.binary_search(&place)) {
            kept.insert(at, place);
        }
        let cases = &mut self.submission.cases;
        cases[place] = result;
        for last in kept.drain(kept.len().min(*most)..) {
            cases[last].detail.iter_mut().for_each(|detail| detail.shorten());
        }
    }

    /// There is no program to run.
    pub fn end(&mut self, verdict: Verdict, message: &[u8]) {
        let submission = &mut self.submission;
        (submission.verdict, submission.message) = (verdict, Some(message.into()));
        submission.cases = Vec::new();
    }
}
