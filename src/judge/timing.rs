//! Deriving a time limit from a package's solutions, where the package states none.

use std::time::Duration;

use super::{Entry, Judge, Verdict};
use crate::error::{Error, Result};
use crate::problem::Derivation;
use crate::process::stop;
use crate::units::{count, show_limit, show_time};

/// The time limit while the solutions are being timed.
pub(super) const WHILE_DERIVING: Duration = Duration::from_secs(30);

impl Judge {
    /// The limit, and a note on how it came about. It is kept for as long as the problem and its
    /// solutions stay the same, which spares the runs and holds it still between gradings.
    pub(super) fn derive_time_limit(&self, derivation: Derivation) -> Result<(Duration, String)> {
        let Ok(key) = self.derivation_fingerprint() else { return self.time_solutions(derivation) };
        self.builder.remembered(&key.to_hex(), || self.time_solutions(derivation))
    }

    /// Solutions that cannot be built here are left out.
    fn time_solutions(&self, derivation: Derivation) -> Result<(Duration, String)> {
        let solutions = self.problem.solutions.iter();
        let timed = solutions
            .map(|solution| (solution, solution.expected.timed_cases(self.problem.cases.len())));
        let timed: Vec<_> = timed.filter(|(_, cases)| !cases.is_empty()).collect();
        let entries =
            self.pool.map(&timed, |worker, (solution, _)| self.enter(worker, &solution.source))?;
        let ready = entries.iter().zip(&timed).filter_map(|(entry, (_, cases))| match entry {
            Ok(Entry::Ready(entrant)) => Some((entrant, cases)),
            _ => None,
        });
        let ready: Vec<_> = ready.collect();
        let runs: Vec<_> = ready
            .iter()
            .flat_map(|&(entrant, cases)| cases.iter().map(move |&case| (entrant, case)))
            .collect();
        let times = self.pool.map(&runs, |worker, &(entrant, case)| {
            let result = self.judge_case(worker, entrant, case);
            (result.verdict != Verdict::TimeLimit && !result.verdict.is_undecided())
                .then_some(result.cpu)
        })?;
        if stop::requested().is_some() {
            return Err(Error::new("stopped while deriving the time limit"));
        }
        let Some(slowest) = times.into_iter().flatten().max() else {
            let why = entries.into_iter().find_map(Result::err).map(|error| format!(": {error}"));
            let cause = format!(
                "the package states no time limit, and no accepted solution runs here to derive one{}",
                why.unwrap_or_default()
            );
            return Err(Error::new(cause)
                .in_file(&self.problem.given)
                .advise("set one with --time-limit"));
        };
        let limit = derivation.limit([slowest]);
        let (limit_shown, solutions, slowest) =
            (show_limit(limit), count(ready.len(), "solution"), show_time(slowest));
        Ok((
            limit,
            format!(
                "the time limit of {limit_shown} is derived from {solutions}, whose slowest run took {slowest}"
            ),
        ))
    }
}
