//! Asking whether the problem's own solution fails where everyone else does.

use super::{Event, ResultCache, Row};
use crate::error::Result;
use crate::judge::Judge;
use crate::results::ProblemResults;

/// Judges the reference, or else an accepted solution, as a submission on the cases that nobody
/// finishes, and notes in the results how it fails.
pub fn try_reference(
    judge: &Judge,
    results: &mut ProblemResults,
    cache: Option<&ResultCache>,
    on_event: &mut dyn FnMut(Event),
) -> Result<()> {
    let problem = &judge.problem;
    let accepted = problem.solutions.iter().find(|solution| solution.expected.is_accepted());
    let source = problem.roles.answers.reference().or(accepted.map(|solution| &solution.source));
    let cases = results.cases_nobody_finishes();
    let Some(source) = source.filter(|_| !cases.is_empty()) else { return Ok(()) };
    let row = Row { cases, cache, ..Row::of_source(judge, source, "the reference") };
    for judged in super::run(vec![row], on_event)? {
        for case in &judged.submission.cases {
            if case.verdict.is_failure() && !case.verdict.is_answer() {
                results.problem.reference_fails.insert(case.index, case.verdict);
                judged.reuse.inspect(|reuse| reuse.forget_case(case.index));
            }
        }
    }
    Ok(())
}
