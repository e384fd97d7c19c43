//! What a built-in problem's rules say of whole submissions: their mistake, and replays.

use std::collections::BTreeMap;

use super::schedule::ResultCache;
use super::{Data, Judge};
use crate::base::hash::Digest;
use crate::problem::Clues;
use crate::results::{CaseResult, Submission, Verdict};

/// The most replays that one results file holds.
const MAX_REPLAYS: usize = 500;

impl Judge {
    /// Names the modelled mistake that gives a submission's answers on all of the problem's cases.
    /// Finding it replays every case, so it is kept like a result.
    pub(super) fn diagnose(
        &self,
        submission: &Submission,
        cache: Option<&ResultCache>,
    ) -> Option<String> {
        let simulator = self.problem.roles.answers.simulator?;
        if submission.cases.len() < self.problem.cases.len()
            || submission.verdict() != Verdict::WrongAnswer
        {
            return None;
        }
        let find = || self.clues(submission)?.diagnosis(simulator);
        let Some(cache) = cache else { return find() };
        let answers = submission.cases.iter().map(|case| (case.verdict, case.detail().output()));
        let cases = self.case_fingerprints().ok()?.of_all();
        let key = Digest::of(&(env!("CARGO_PKG_VERSION"), cases, Vec::from_iter(answers)));
        cache.get_or_put(key, || Ok(find())).ok()?
    }

    /// What a submission's answers say of its mistake, if it answered every case that it ran.
    pub fn clues(&self, submission: &Submission) -> Option<Clues> {
        let answered =
            |case: &CaseResult| matches!(case.verdict, Verdict::Accepted | Verdict::WrongAnswer);
        let cases = &submission.cases;
        // The simulator has no limits, and makes no mistakes.
        if submission.limits.is_none() || !cases.iter().all(answered) {
            return None;
        }
        let simulator = self.problem.roles.answers.simulator?;
        let read = |data: &Data| Some(data.for_model().ok()?.into_owned());
        let run = |result: &CaseResult| {
            let trial = self.trial(result.index);
            let input = read(&trial.input)?;
            let output = match (result.verdict, &trial.answer) {
                (Verdict::Accepted, Some(answer)) => read(answer)?,
                (Verdict::Accepted, None) => simulator.solve(&input).ok()?,
                _ => result.detail().output().filter(|clip| clip.is_whole())?.start.to_vec(),
            };
            Some((input, output))
        };
        // Wrong answers first: they rule out the most, and what is ruled out is not played again.
        let (wrong, right): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| case.verdict.is_failure());
        wrong.into_iter().chain(right).try_fold(Clues::default(), |clues, case| {
            let (input, output) = run(case)?;
            simulator.add_clue(clues, &input, &output)
        })
    }

    /// A built-in problem's replays of the cases that these submissions failed, by index.
    pub fn replays(&self, submissions: &[Submission]) -> BTreeMap<usize, serde_json::Value> {
        let Some(simulator) = self.problem.roles.answers.simulator else { return BTreeMap::new() };
        let failed =
            submissions.iter().flat_map(|one| &one.cases).filter(|case| case.verdict.is_failure());
        let failed: std::collections::BTreeSet<_> = failed.map(|case| case.index).collect();
        let replay = |index: usize| {
            let input = Data::File(self.problem.cases.get(index)?.input.clone());
            Some((index, simulator.replay(&input.for_model().ok()?)?))
        };
        failed.into_iter().take(MAX_REPLAYS).filter_map(replay).collect()
    }
}
