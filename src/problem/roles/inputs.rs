//! What knows a problem's inputs: the setter's programs, and a model for what they leave open.

use std::fmt;
use std::sync::Arc;

use super::{Filler, Validator};
use crate::error::Result;
use crate::program::Source;

/// Callers read one byte more than this of a file for a model, and no further.
pub const MAX_MODELLED_BYTES: usize = 16 << 20;

/// Knowledge of the inputs' structure, inside the grader. It displays as its name.
pub trait InputModel: fmt::Debug + fmt::Display + Send + Sync {
    /// Fails, at a line, unless the input has the exact layout and limits.
    fn validate(&self, input: &[u8]) -> Result<()>;

    /// A valid input, the same for a seed everywhere. In a search, whose attempts count from 0,
    /// the first are tiny.
    fn generate(&self, seed: u64, attempt: Option<u64>) -> Vec<u8>;

    /// Lets `choose` draw on valid inputs that are smaller than `input`, the most promising first.
    fn shrink(&self, input: &[u8], choose: &mut Chooser) -> Result<bool>;

    /// The coverage of no inputs at all.
    fn coverage(&self) -> Box<dyn Coverage>;
}

/// Says whether it took one of the candidates.
pub type Chooser<'a> = dyn FnMut(&mut dyn Iterator<Item = Vec<u8>>) -> Result<bool> + 'a;

/// What some inputs reach and catch. It displays as a tally. Workers may add to it side by side.
pub trait Coverage: fmt::Display + Sync {
    /// Adds an input, unless it is outside the limits, and says whether no gap is left.
    fn add(&self, input: &[u8]) -> bool;

    fn gaps(&self) -> Gaps;

    /// Named inputs that between them close every gap.
    fn fill(&self) -> Vec<(String, Vec<u8>)>;
}

/// A sentence for each thing that no input tests.
#[derive(Debug, Default)]
pub struct Gaps {
    pub situations: Vec<String>,
    pub bounds: Vec<String>,
    pub mistakes: Vec<String>,
}

#[derive(Debug, Default, Clone)]
pub struct InputRole {
    /// Of several programs, all must accept an input.
    pub validator: Option<Filler<Vec<Validator>, Arc<dyn InputModel>>>,
    pub generator: Option<Filler<Source, Arc<dyn InputModel>>>,
    /// Shrinks inputs and weighs a suite, which no program can.
    pub model: Option<Arc<dyn InputModel>>,
}

impl InputRole {
    pub(in crate::problem) fn validated_by(validators: Vec<Validator>) -> Self {
        let validator = (!validators.is_empty()).then_some(Filler::Program(validators));
        Self { validator, ..Self::default() }
    }

    /// Gives the model each job that no program has.
    pub(in crate::problem) fn adopt(&mut self, model: Arc<dyn InputModel>) {
        self.validator.get_or_insert(Filler::Model(Arc::clone(&model)));
        self.generator.get_or_insert(Filler::Model(Arc::clone(&model)));
        self.model = Some(model);
    }

    /// The setter's own validators.
    pub fn validators(&self) -> &[Validator] {
        self.validator.as_ref().and_then(Filler::program).map_or(&[], Vec::as_slice)
    }
}
