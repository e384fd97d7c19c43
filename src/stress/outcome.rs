//! What a search and the shrinking after it came to, in the terms of a results file.

use super::Bench;
use super::search::{Counterexample, Ending, Search};
use super::shrink::Shrinking;
use crate::error::Result;
use crate::judge::{CaseResult, Clip, ProblemFacts, Verdict};
use crate::problem::Problem;
use crate::problem::scoring::Scheme;
use crate::process::stop;
use crate::units::Bytes;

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

    /// The one case that stands for the whole: the input that did not pass, or else the slowest.
    pub fn case(&self) -> Result<CaseResult> {
        let Ending::Found(found) = &self.search.ending else {
            let slowest = self.search.slowest.clone().unwrap_or_default();
            let verdict = stop::requested().map_or(slowest.verdict, |_| Verdict::Skipped);
            return Ok(CaseResult { name: "stress".into(), verdict, visible: true, ..slowest });
        };
        let example = self.counterexample().unwrap_or(&found.example);
        let (input, mut result) = (&example.pair.input, example.result.clone());
        let start = input.start(INPUT_KEPT.0 as usize)?[..].into();
        let detail = result.detail.get_or_insert_default();
        detail.input = Some(Clip { start, size: input.size()? });
        Ok(CaseResult { name: example.name()?.as_str().into(), visible: true, ..result })
    }

    /// A built-in problem's replay of the counterexample.
    pub fn replay(&self, problem: &Problem) -> Option<serde_json::Value> {
        problem.builtin?.replay(&self.counterexample()?.pair.input.builtin_input().ok()?)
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
