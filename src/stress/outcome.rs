//! What a search and the shrinking after it came to, in the terms of a results file.

use super::Bench;
use super::pairs::Pair;
use super::search::{Counterexample, Ending, Search};
use super::shrink::Shrinking;
use crate::base::units::Bytes;
use crate::error::Result;
use crate::problem::Problem;
use crate::problem::scoring::Scheme;
use crate::results::{CaseResult, Clip, ProblemFacts, SearchFacts, Verdict};

/// Results hold this much of the input, since no file does.
const INPUT_KEPT: Bytes = Bytes::mib(1);

#[derive(Debug)]
pub struct Outcome {
    pub search: Search,
    /// If the program failed an input.
    pub shrinking: Option<Shrinking>,
}

impl Outcome {
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.shrinking.as_ref().map(|shrinking| &shrinking.best)
    }

    pub fn verdict(&self) -> Verdict {
        match &self.search.ending {
            Ending::Found(found) => self.counterexample().unwrap_or(&found.example).result.verdict,
            Ending::Stopped => Verdict::Skipped,
            Ending::OutOfTime | Ending::Exhausted => Verdict::Accepted,
        }
    }

    pub fn facts(&self, seed: u64) -> SearchFacts {
        SearchFacts {
            seed,
            tried: self.search.tried,
            slowest: self.search.slowest.unwrap_or_default(),
        }
    }

    /// The run on the input that did not pass, under the name that saving gives it.
    pub fn failure(&self) -> Result<Option<CaseResult>> {
        let Ending::Found(found) = &self.search.ending else { return Ok(None) };
        let example = self.counterexample().unwrap_or(&found.example);
        example.pair.shown_in(&example.name("stress")?, &example.result).map(Some)
    }

    /// A built-in problem's replay of the counterexample.
    pub fn replay(&self, problem: &Problem) -> Option<serde_json::Value> {
        problem
            .roles
            .answers
            .simulator?
            .replay(&self.counterexample()?.pair.input.for_model().ok()?)
    }
}

impl Pair {
    /// A run on this pair as a case of this name, with the input in it.
    pub(super) fn shown_in(&self, name: &str, result: &CaseResult) -> Result<CaseResult> {
        let mut result = CaseResult { name: name.into(), visible: true, ..result.clone() };
        let start = self.input.start(INPUT_KEPT.0 as usize)?[..].into();
        result.detail_mut().input = Some(Clip { start, size: self.input.size()? });
        Ok(result)
    }
}

impl Bench<'_> {
    /// Makes facts about the problem's cases true of generated inputs, which earn no score.
    pub fn restate(self, facts: &mut ProblemFacts) {
        facts.scheme = Scheme::default();
        if self.judge.deciders().next().is_none() {
            facts.judged_by = format!("compare {}", self.settings.compare);
        }
    }
}
