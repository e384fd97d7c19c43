//! Making inputs: to keep as cases, or to find one on which a program fails and shrink it.
//!
//! A seed decides everything. Work is done in parallel but taken in order, in batches whose sizes
//! do not depend on the number of workers, so only a clock that runs out can change a result.
//! No input reaches a program or a file before the validator, if there is one, has accepted it.

mod edits;
mod effort;
mod generator;
mod kill;
mod missing;
mod outcome;
mod pairs;
mod plan;
mod search;
mod shrink;
mod write;

pub use self::generator::{Generator, Sizes};
pub use self::kill::{Budget, Fate, Hardening, Suspicion, Target, harden};
pub use self::missing::write_missing;
pub use self::outcome::Outcome;
pub use self::pairs::{Pair, PairFolder, SavedPair};
pub use self::plan::{Action, build_plan};
pub use self::search::{Ending, search};
pub use self::shrink::{Caveat, shrink};
pub use self::write::{Written, write_generated};
use crate::error::{Error, Result};
use crate::judge::{Data, Invalid, Judge, Worker};
use crate::problem::{CaseSettings, Condition};

/// A judge, and how it treats inputs that are none of the problem's cases.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub judge: &'a Judge,
    settings: &'a CaseSettings,
    /// The case whose settings these are, and whose worth a checker's points are held against.
    like: Option<usize>,
}

impl<'a> Bench<'a> {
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

    fn is_cancelled(self) -> bool {
        self.judge.executor.is_cancelled()
    }

    fn objection(self, worker: &mut Worker, input: &Data) -> Result<Option<Invalid>> {
        self.judge.validate(worker, input, self.settings)
    }

    /// Adds the reference's answer to an input that is valid.
    fn answered(self, worker: &mut Worker, input: Data) -> Result<Pair> {
        Ok(Pair { answer: self.judge.answer_to(worker, &input, self.settings)?, input })
    }

    /// As [`Self::answered`], for an input that ought to be valid.
    fn checked(self, worker: &mut Worker, input: Data) -> Result<Pair> {
        self.require_valid(worker, &input)?;
        self.answered(worker, input)
    }

    fn require_valid(self, worker: &mut Worker, input: &Data) -> Result<()> {
        let Some(Invalid { validator, line, cause, .. }) = self.objection(worker, input)? else {
            return Ok(());
        };
        let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
        Err(Error::new(format!("the {validator} refuses a generated input{place}: {cause}")))
    }
}
