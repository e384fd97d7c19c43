//! What knows a problem's answers: the setter's programs, and a simulator for what they leave open.

use super::{Provider, Validator};
use crate::problem::builtin::Simulator;
use crate::program::Source;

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
