//! From rows to scored submissions, as `run` and `grade` want them.

use rayon::prelude::*;

use super::row::{Row, RowProgram};
use super::{Event, on_progress, review, tasks};
use crate::error::Result;
use crate::results::{ProblemResults, Submission};

/// Fills each problem's results with its rows' submissions. Each problem has equally many rows.
/// With `tries_reference`, a case that the reference cannot finish either costs nobody points.
pub fn score(
    rows: &[Row],
    problems: &mut [ProblemResults],
    tries_reference: bool,
    on_event: &mut dyn FnMut(Event),
) -> Result<()> {
    let mut judged = review::run_submissions(rows.to_vec(), on_event)?.into_iter();
    for (rows, results) in rows.chunks((rows.len() / problems.len()).max(1)).zip(problems) {
        let (judge, cache, mut reuses) = (rows[0].judge, rows[0].cache, Vec::new());
        for (row, mut judged) in rows.iter().zip(&mut judged) {
            judged.submission.doubts.extend_from_slice(&row.doubts);
            if let (Some(RowProgram::Built(runnable)), Some(baseline), Some(allowed)) =
                (&row.program, row.baseline, row.slowdown)
            {
                for case in &mut judged.submission.cases {
                    tasks::confirm_slowdown(judge, runnable, case, baseline, allowed);
                }
            }
            results.submissions.push(judged.submission);
            reuses.push(judged.reuse);
        }
        if tries_reference {
            try_reference(&rows[0], results, on_event)?;
        }
        results.compute_scores();
        for (submission, reuse) in results.submissions.iter().zip(reuses) {
            reuse.inspect(|reuse| reuse.forget_doubted(submission));
        }
        let diagnose = |one: &mut Submission| one.diagnosis = judge.diagnose(one, cache);
        // Hashing the cases for a cache has started the threads already.
        match cache {
            Some(_) => results.submissions.par_iter_mut().for_each(diagnose),
            None => results.submissions.iter_mut().for_each(diagnose),
        }
    }
    Ok(())
}

/// Judges the reference, or else an accepted solution, as a submission on the cases that nobody
/// finishes, and notes in the results how it fails.
fn try_reference(
    &Row { judge, cache, .. }: &Row,
    results: &mut ProblemResults,
    on_event: &mut dyn FnMut(Event),
) -> Result<()> {
    let source = judge.problem.roles.answers.reference().or(judge.problem.accepted().next());
    let cases = results.cases_nobody_finishes();
    let Some(source) = source.filter(|_| !cases.is_empty()) else { return Ok(()) };
    let row = Row { cases, cache, ..Row::of_source(judge, source, "the reference") };
    let mut show = on_progress(|done, total| on_event(Event::Progress { done, total }));
    let judged = super::run(vec![row], &mut show)?.remove(0);
    for case in &judged.submission.cases {
        if case.verdict.is_failure() && !case.verdict.is_answer() {
            results.problem.reference_fails.insert(case.index, case.verdict);
            judged.reuse.inspect(|reuse| reuse.forget_case(case.index));
        }
    }
    Ok(())
}
