//! What knows a problem's inputs: the setter's programs, and a model for what they leave open.

use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use super::{Condition, DeclaredFormat, GeneratorCall, Provider, Validator};
use crate::error::Result;
use crate::format::{Format, Reach};

/// Callers read one byte more than this of a file for a model, and no further.
pub const MAX_MODELLED_BYTES: usize = 16 << 20;

/// Knowledge of the inputs' structure, inside the grader: a declared format, or a built-in problem.
pub trait InputModel: fmt::Debug + Send + Sync {
    /// What messages call it as it does a job, such as "validator".
    fn name(&self, job: &str) -> String;

    /// The model of those inputs that also meet these conditions.
    fn under(self: Arc<Self>, conditions: &[Condition]) -> Result<Arc<dyn InputModel>>;

    /// Fails, at a line, unless the input has the exact layout and limits. A format also says what
    /// the input's values reach.
    fn validate(&self, input: &mut dyn Read) -> io::Result<Result<Option<Reach>>>;

    /// A valid input, the same for a seed everywhere. In a search, whose attempts count from 0,
    /// the first are tiny.
    fn generate(&self, seed: u64, attempt: Option<u64>) -> Result<Vec<u8>>;

    /// The structure by which its inputs are shrunk, and validated outside the grader.
    fn format(&self) -> &Format;

    /// Valid inputs that show many bugs, the shortest first, to try in place of a counterexample.
    fn small_inputs(&self) -> Vec<Vec<u8>> {
        Vec::new()
    }

    /// The coverage of no inputs at all, if it knows a problem's rules.
    fn coverage(&self) -> Option<Box<dyn Coverage>> {
        None
    }
}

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
    pub validator: Option<Provider<Vec<Validator>, Arc<dyn InputModel>>>,
    pub generator: Option<Provider<GeneratorCall, Arc<dyn InputModel>>>,
    /// Shrinks inputs and weighs a suite, which no program can.
    pub model: Option<Arc<dyn InputModel>>,
    /// It is the `model` too.
    pub format: Option<Arc<DeclaredFormat>>,
    /// Each input validator of a package that is not run, and why.
    pub idle_validators: Vec<String>,
}

impl InputRole {
    pub(in crate::problem) fn validated_by(validators: Vec<Validator>) -> Self {
        let validator = (!validators.is_empty()).then_some(Provider::Program(validators));
        Self { validator, ..Self::default() }
    }

    /// Gives the model each job that no program has.
    pub(in crate::problem) fn adopt(&mut self, model: Arc<dyn InputModel>) {
        self.validator.get_or_insert(Provider::Model(Arc::clone(&model)));
        self.generator.get_or_insert(Provider::Model(Arc::clone(&model)));
        self.model.get_or_insert(model);
    }

    pub(in crate::problem) fn declare(&mut self, format: DeclaredFormat) {
        let format = Arc::new(format);
        self.format = Some(Arc::clone(&format));
        self.adopt(format);
    }

    /// The model that inputs are held to. A format applies beside the setter's validators, while a
    /// built-in problem gives way to them.
    pub fn validating_model(&self) -> Option<&Arc<dyn InputModel>> {
        self.model.as_ref().filter(|_| self.format.is_some() || self.validators().is_empty())
    }

    /// Fails unless there is a format, in whose terms the conditions make sense.
    pub fn require_understood(&self, conditions: &[Condition]) -> Result<()> {
        match (&self.format, conditions.first()) {
            (Some(format), _) => format.narrowed(conditions).map(drop),
            (None, Some(first)) => Err(first.lacks_format()),
            (None, None) => Ok(()),
        }
    }

    /// The setter's own validators.
    pub fn validators(&self) -> &[Validator] {
        self.validator.as_ref().and_then(Provider::program).map_or(&[], Vec::as_slice)
    }
}
