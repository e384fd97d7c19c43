//! Making inputs: to keep as cases, or to find one on which a program fails and shrink it.
//!
//! A seed decides everything. Work is done in parallel but taken in order, in batches whose sizes
//! do not depend on the number of workers, so only a clock that runs out can change a result.
//! No input reaches a program or a file before the validator, if there is one, has accepted it.

mod edits;
mod generator;
mod outcome;
mod pairs;
mod search;
mod shrink;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

pub use self::generator::{Generator, Sizes};
pub use self::outcome::Outcome;
pub use self::pairs::{Pair, PairFolder, SavedPair};
pub use self::search::{Ending, search};
pub use self::shrink::{Caveat, shrink};
pub use self::write::{Written, write_generated, write_missing};
use crate::error::{Context, Error, Result};
use crate::hash::Digest;
use crate::judge::{Data, Invalid, Judge, Worker};
use crate::problem::CaseSettings;

/// A judge, and how it treats inputs that are none of the problem's cases.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub judge: &'a Judge,
    settings: &'a CaseSettings,
    /// The case whose settings these are, and whose worth a checker's points are held against.
    like: Option<usize>,
}

impl<'a> Bench<'a> {
    /// Takes the settings that most of the selected cases share, or else the problem's own.
    pub fn new(judge: &'a Judge) -> Result<Self> {
        let problem = &judge.problem;
        if problem.package.is_some() {
            problem.require_cases()?;
        }
        let key = |index: usize| Arc::as_ptr(&problem.cases[index].settings);
        let mut users = HashMap::new();
        for &index in &problem.selected {
            *users.entry(key(index)).or_insert(0_usize) += 1;
        }
        let like = problem.selected.iter().copied().max_by_key(|&index| users[&key(index)]);
        let settings = like.map_or(&problem.usual_settings, |index| &problem.cases[index].settings);
        Ok(Self { judge, settings, like })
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
        let Some(Invalid { validator, line, cause, .. }) = self.objection(worker, &input)? else {
            return self.answered(worker, input);
        };
        let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
        Err(Error::new(format!("the {validator} refuses a generated input{place}: {cause}")))
    }
}

/// Stands for an input where many must be remembered. It is of the clean text, since a checkout
/// with CRLF still holds the same inputs.
fn digest_of(data: &Data) -> Result<Digest> {
    match data.cleaned()?.0 {
        Data::Memory(bytes) => Ok(Digest::of_bytes(&bytes)),
        large => Digest::of_reader(large.reader()?).cannot("read an input"),
    }
}
