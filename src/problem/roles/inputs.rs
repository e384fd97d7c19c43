//! What knows a problem's inputs: the setter's programs, and a model for what they leave open.

use std::sync::Arc;

use super::{Condition, DeclaredFormat, GeneratorCall, InputModel, Provider, Validator};
use crate::error::Result;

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
