//! Deriving a time limit from a package's solutions, where the package states none.

use std::time::Duration;

use super::{Event, Row};
use crate::base::hash::Digest;
use crate::base::units::{count, show_limit, show_time};
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::platform::host_name;
use crate::problem::Derivation;
use crate::results::{CaseResult, Verdict};

/// The time limit while the solutions are being timed.
pub const WHILE_DERIVING: Duration = Duration::from_secs(30);

/// The limit, and a note on how it came about. The slowest time is kept for as long as the problem
/// and its solutions stay the same, which spares the runs and holds the limit still.
pub fn derive_time_limit(
    judge: &Judge,
    derivation: Derivation,
    on_event: &mut dyn FnMut(Event),
) -> Result<(Duration, String)> {
    let problem = &judge.problem;
    let mut rows = Vec::new();
    for solution in &problem.solutions {
        let cases = solution.expected.timed_cases(problem.cases.len());
        if !cases.is_empty() {
            rows.push(Row { cases, ..Row::of_source(judge, &solution.source, &solution.name) });
        }
    }
    let timed: Vec<_> = rows.iter().map(|row| (&row.submission.program, &row.cases)).collect();
    let cases = judge.case_fingerprints()?.of_all();
    let key = Digest::of(&(judge.rules_fingerprint()?, cases, timed, host_name()));
    let (slowest, solutions) =
        judge.builder.remembered(&key.to_string(), || slowest(judge, rows, on_event))?;

    let limit = derivation.limit([slowest]);
    let (shown, solutions) = (show_limit(limit), count(solutions, "solution"));
    let slowest = show_time(slowest);
    let note = format!(
        "the time limit of {shown} is derived from {solutions}, whose slowest run took {slowest}"
    );
    Ok((limit, note))
}

/// The longest CPU time, and the number of solutions that could be built here.
fn slowest(
    judge: &Judge,
    rows: Vec<Row>,
    on_event: &mut dyn FnMut(Event),
) -> Result<(Duration, usize)> {
    let judged = super::run(rows, on_event)?;
    if judge.executor.is_cancelled() {
        return Err(Error::new("stopped while deriving the time limit"));
    }
    let solutions = || judged.iter().map(|row| &row.submission);
    let finished =
        |case: &&CaseResult| case.verdict != Verdict::TimeLimit && !case.verdict.is_undecided();
    let runs = solutions().flat_map(|solution| &solution.cases).filter(finished);
    if let Some(slowest) = runs.map(|case| case.cpu).max() {
        return Ok((slowest, solutions().filter(|solution| !solution.cases.is_empty()).count()));
    }
    let unusable = solutions().find(|solution| solution.verdict() == Verdict::JudgeError);
    let why = unusable.and_then(|solution| solution.message());
    let why = why.map(|why| format!(": {}", String::from_utf8_lossy(why))).unwrap_or_default();
    let cause = format!(
        "the package states no time limit, and no accepted solution runs here to derive one{why}"
    );
    Err(Error::new(cause).in_file(&judge.problem.origin.given).advise("set one with --time-limit"))
}
