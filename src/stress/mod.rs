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
use crate::judge::{Data, Invalid, Judge, Worker};
use crate::problem::scoring::Scheme;
use crate::problem::{CaseSettings, Problem};

/// A judge, and how it treats inputs that are none of the problem's cases.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub judge: &'a Judge,
    pub settings: &'a CaseSettings,
}

impl Bench<'_> {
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

/// Readies a problem for inputs that are none of its cases, and returns the settings for those.
pub fn prepare(problem: &mut Problem) -> Result<Arc<CaseSettings>> {
    if problem.package.is_some() {
        problem.require_cases()?;
    }
    if problem.cases.is_empty() {
        // A checker's points are measured against what a case is worth.
        problem.scheme = Scheme::equal(1);
    }
    let asked_for =
        || Arc::new(CaseSettings { compare: problem.compare.clone(), ..CaseSettings::default() });
    Ok(usual_settings(problem).unwrap_or_else(asked_for))
}

/// The settings that most of the selected cases share, if there is a case.
fn usual_settings(problem: &Problem) -> Option<Arc<CaseSettings>> {
    let all = || problem.selected.iter().map(|&index| &problem.cases[index].settings);
    let mut users = HashMap::new();
    all().for_each(|settings| *users.entry(Arc::as_ptr(settings)).or_insert(0_usize) += 1);
    all().max_by_key(|settings| users[&Arc::as_ptr(settings)]).cloned()
}

/// Stands for an input where many must be remembered. It is of the clean text, since a checkout
/// with CRLF still holds the same inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Digest([u8; 16]);

impl Digest {
    fn of(data: &Data) -> Result<Self> {
        let mut hasher = blake3::Hasher::new();
        match data.cleaned()?.0 {
            Data::Memory(bytes) => hasher.update(&bytes),
            large => hasher.update_reader(large.reader()?).cannot("read an input")?,
        };
        let hash = hasher.finalize();
        Ok(Self(std::array::from_fn(|index| hash.as_bytes()[index])))
    }
}
