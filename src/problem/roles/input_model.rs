//! What the grader itself can know of a problem's inputs.

use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use serde::Serialize;

use crate::error::{Error, Result};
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

/// What some inputs must meet besides the format, such as a group's `where`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Condition {
    pub text: String,
    /// For messages, such as "the `where` of group small".
    pub origin: String,
}

impl Condition {
    pub(in crate::problem) fn lacks_format(&self) -> Error {
        Error::new(format!("{} needs a format", self.origin)).advise(
            "declare the input in a file, and name it with `format` in grader.toml or --format",
        )
    }
}
