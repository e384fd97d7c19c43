//! What knows a problem's answers: the setter's programs, and a simulator for what they leave open.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Provider, Validator};
use crate::error::Result;
use crate::program::Source;

/// A built-in problem's rules, which run inside the grader.
pub type Simulator = &'static dyn AnswerModel;

/// Knowledge of the right answers. It displays as the problem's name.
pub trait AnswerModel: fmt::Debug + fmt::Display + Sync {
    /// Fails if the input has no right answer.
    fn accept(&self, input: &[u8]) -> Result<()>;

    /// The answer to an input, as a program should print it.
    fn solve(&self, input: &[u8]) -> Result<Vec<u8>>;

    /// A picture of the moment at which `output` is wrong, and a sentence on it.
    fn scene(&self, input: &[u8], output: &[u8]) -> Option<(Vec<String>, String)>;

    /// The input as data for a page to draw.
    fn replay(&self, input: &[u8]) -> Option<serde_json::Value>;

    /// Adds what one output says of a program's mistake. `None` if it holds no answer.
    fn add_clue(&self, clues: Clues, input: &[u8], output: &[u8]) -> Option<Clues>;

    /// A phrase for each modelled mistake, which completes "the answers match".
    fn mistakes(&self) -> Vec<&'static str>;
}

/// Which modelled mistakes fit a program's answers. Its stored form is of one version only.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clues {
    /// A bit for each mistake that would have answered some case otherwise.
    pub(in crate::problem) ruled_out: u32,
    pub(in crate::problem) any_wrong: bool,
}

impl Clues {
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let ruled_out = self.ruled_out | other.ruled_out;
        Self { ruled_out, any_wrong: self.any_wrong || other.any_wrong }
    }

    /// The mistake, if some answer is wrong and exactly one mistake gives all the answers.
    pub fn diagnosis(self, simulator: Simulator) -> Option<String> {
        let mistakes = simulator.mistakes().into_iter().enumerate();
        match Vec::from_iter(mistakes.filter(|(bit, _)| self.ruled_out & 1 << bit == 0))[..] {
            [(_, only)] if self.any_wrong => Some(only.into()),
            _ => None,
        }
    }
}

#[derive(Debug, Default, Clone)]
pub struct AnswerRole {
    /// Gives the answer to an input.
    pub solver: Option<Provider<Source, Simulator>>,
    /// All must accept an answer, which they read from stdin. Their first argument is the input.
    pub validators: Vec<Validator>,
    /// Explains, replays and diagnoses a wrong answer, which no program can.
    pub simulator: Option<Simulator>,
}

impl AnswerRole {
    pub(in crate::problem) fn solved_by(reference: Option<Source>) -> Self {
        Self { solver: reference.map(Provider::Program), ..Self::default() }
    }

    /// Gives the simulator each job that no program has.
    pub(in crate::problem) fn adopt(&mut self, simulator: Simulator) {
        self.solver.get_or_insert(Provider::Model(simulator));
        self.simulator = Some(simulator);
    }

    /// The setter's own correct solution.
    pub fn reference(&self) -> Option<&Source> {
        self.solver.as_ref()?.program()
    }
}
