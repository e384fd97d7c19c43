//! How each solution stands in each group, also where it kept running out of time and was not run
//! on every case.

use super::auditor::Auditor;
use crate::error::Result;
use crate::judge::schedule::{Row, StopPolicy};
use crate::problem::Problem;
use crate::results::{Submission, Verdict};

/// Runs the skipped cases of each group that a solution has not failed yet, up to its first failure
/// there. Each submission has a result for each sound case, or none.
pub fn finish_open_groups(auditor: &mut Auditor, submissions: &mut [Submission]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    for (_, cases) in problem.scheme.cases_by_group() {
        let (mut owners, mut rows) = (Vec::new(), Vec::new());
        for (owner, (solution, submission)) in
            problem.solutions.iter().zip(&*submissions).enumerate()
        {
            let own =
                || submission.cases.iter().filter(|it| cases.binary_search(&it.index).is_ok());
            let skipped = own().filter(|case| case.verdict == Verdict::Skipped);
            let skipped = Vec::from_iter(skipped.map(|case| case.index));
            if !skipped.is_empty() && !own().any(|case| case.verdict.is_failure()) {
                let row = Row::of_source(judge, &solution.source, &solution.name);
                rows.push(Row { cases: skipped, stop: StopPolicy::AtFailure, ..row });
                owners.push(owner);
            }
        }
        for (owner, more) in owners.into_iter().zip(auditor.schedule("runs of solutions", rows)?) {
            let results = &mut submissions[owner].cases;
            for result in more.cases {
                if let Ok(position) = results.binary_search_by_key(&result.index, |it| it.index) {
                    results[position] = result;
                }
            }
        }
    }
    Ok(())
}

/// Gives a solution its groups, and each score that its skipped cases could not change.
pub fn score(problem: &Problem, submission: &mut Submission) {
    submission.compute_partial_score(&problem.scheme);
    if problem.checks.custom_grader.is_some() {
        submission.grade = Default::default();
    }
}
