//! From the verdicts of a submission's cases to its own verdict and score.

use super::results::{GroupResult, Submission, Verdict};
use crate::problem::scoring::{Mark, Scheme};

impl Submission {
    /// One mark for each of the problem's `count` cases.
    pub fn marks(&self, count: usize) -> Vec<Mark> {
        let mut marks = vec![Mark::NotRun; count];
        for case in self.cases.iter().filter(|case| case.index < count) {
            marks[case.index] = case.mark();
        }
        marks
    }

    /// Sets the verdict, the score and the groups from the cases.
    ///
    /// A program that does not compile scores zero. Otherwise there is a score only if every case
    /// was judged: what we did not find out is never counted against a submission.
    pub fn settle(&mut self, scheme: &Scheme) {
        let verdicts = || self.cases.iter().map(|case| case.verdict);
        let first = |wanted: fn(Verdict) -> bool| verdicts().find(|&verdict| wanted(verdict));
        if !self.cases.is_empty() {
            self.verdict = first(|verdict| verdict == Verdict::JudgeError)
                .or_else(|| first(Verdict::is_failure))
                .or_else(|| first(Verdict::is_undecided))
                .unwrap_or(Verdict::Accepted);
        }
        let judged = self.cases.len() == scheme.cases() && !verdicts().any(Verdict::is_undecided);
        (self.score, self.max_score, self.groups) = (None, scheme.max(), Vec::new());
        self.adjustment = None;
        if !(judged && !self.cases.is_empty() || self.verdict == Verdict::CompileError) {
            return;
        }
        match scheme.evaluate(&self.marks(scheme.cases())) {
            Ok(score) => {
                self.score = Some(score.total.points);
                self.groups = score
                    .groups
                    .into_iter()
                    .map(|row| GroupResult {
                        name: row.name,
                        verdict: if self.cases.is_empty() {
                            self.verdict
                        } else {
                            row.status.into()
                        },
                        score: row.tally.points,
                        max_score: row.tally.max,
                        passed: row.passed,
                        cases: row.cases,
                        blocked_by: row.blocked_by,
                    })
                    .collect();
            }
            Err(unscored) => {
                let case = unscored.case.and_then(|index| self.cases.get(index));
                let place = case.map(|case| format!("{}: ", String::from_utf8_lossy(&case.name)));
                self.message =
                    Some(format!("{}{}", place.unwrap_or_default(), unscored.why).as_str().into());
                self.verdict = Verdict::JudgeError;
            }
        }
    }
}
