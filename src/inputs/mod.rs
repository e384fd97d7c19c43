//! Making inputs and their answers, for `gen` to keep and for `stress` to try.
//!
//! A seed decides everything. Work is done in parallel but taken in order, in batches whose sizes
//! do not depend on the number of workers, so only a clock that runs out can change a result.
//! No input reaches a program or a file before the validator, if there is one, has accepted it.

mod generator;
mod pairs;

pub use self::generator::{Generated, Generator, MAX_REFUSED, Sizes, seed_of};
pub use self::pairs::{Pair, PairFolder, SavedPair};
use crate::error::{Error, Result};
use crate::judge::{Data, Invalid, Judge, Trial, Worker};
use crate::problem::scoring::Scheme;
use crate::problem::{CaseSettings, Condition};
use crate::results::ProblemFacts;

/// Validates, answers and judges inputs that are none of the problem's cases.
#[derive(Clone, Copy)]
pub struct CaseFactory<'a> {
    pub judge: &'a Judge,
    pub settings: &'a CaseSettings,
    /// The case whose settings these are, and whose worth a checker's points are held against.
    pub like: Option<usize>,
}

impl<'a> CaseFactory<'a> {
    /// `settings` come from [`crate::problem::Problem::settings_for_new_inputs`].
    pub fn new(judge: &'a Judge, settings: &'a CaseSettings) -> Result<Self> {
        let problem = &judge.problem;
        if problem.package.is_some() {
            problem.require_cases()?;
        }
        problem.roles.inputs.require_understood(&settings.conditions)?;
        Ok(Self { judge, settings, like: problem.typical_case() })
    }

    /// What generated inputs must meet besides the format.
    pub fn conditions(self) -> &'a [Condition] {
        &self.settings.conditions
    }

    pub fn is_cancelled(self) -> bool {
        self.judge.executor.is_cancelled()
    }

    pub fn objection(self, worker: &mut Worker, input: &Data) -> Result<Option<Invalid>> {
        self.judge.validate(worker, input, self.settings)
    }

    /// Adds the reference's answer to an input that is valid.
    pub fn answered(self, worker: &mut Worker, input: Data) -> Result<Pair> {
        Ok(Pair { answer: self.judge.answer_to(worker, &input, self.settings)?, input })
    }

    pub fn trial(self, pair: &Pair) -> Trial<'a> {
        let (input, answer) = (pair.input.clone(), Some(pair.answer.clone()));
        Trial { input, answer, settings: self.settings, case: self.like, keep_output: false }
    }

    /// Makes facts about the problem's cases true of generated inputs, which earn no score.
    pub fn restate(self, facts: &mut ProblemFacts) {
        facts.scheme = Scheme::default();
        if !self.judge.problem.roles.has_decider() {
            facts.judged_by = format!("compare {}", self.settings.compare);
        }
    }

    pub fn require_valid(self, worker: &mut Worker, input: &Data) -> Result<()> {
        let Some(Invalid { validator, line, cause, .. }) = self.objection(worker, input)? else {
            return Ok(());
        };
        let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
        Err(Error::new(format!("the {validator} refuses a generated input{place}: {cause}")))
    }
}
