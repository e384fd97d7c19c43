//! Who knows a problem's inputs and answers, who judges an output, and how the judge talks to them.

mod answers;
mod declared;
mod generator;
mod input_model;
mod inputs;

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::answers::{AnswerModel, AnswerRole, Clues, Simulator};
pub use self::declared::DeclaredFormat;
pub use self::generator::GeneratorCall;
pub use self::input_model::{Condition, Coverage, Gaps, InputModel, MAX_MODELLED_BYTES};
pub use self::inputs::InputRole;
use super::scoring::Scale;
use crate::program::Source;

/// How a checker, interactor or validator is called, and how it answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Arguments INPUT OUTPUT ANSWER. Exit 0 accepts; 1 or 2 rejects.
    Testlib,
    /// Arguments INPUT ANSWER FEEDBACK_DIR, and the output on stdin. Exit 42 accepts; 43 rejects.
    Kattis,
    /// Arguments INPUT ANSWER OUTPUT. Always exit 0, printing a score from 0 to 1.
    Cms,
}

impl Protocol {
    /// The protocols and how they differ, a line each.
    pub(super) const CHOICES: &str = "
    testlib  arguments INPUT OUTPUT ANSWER; exit 0 accepts, 1 or 2 rejects
    kattis   arguments INPUT ANSWER FEEDBACK_DIR, output on stdin; exit 42 accepts, 43 rejects
    cms      arguments INPUT ANSWER OUTPUT; always exit 0, printing a score from 0 to 1";
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Testlib => "testlib",
            Self::Kattis => "kattis",
            Self::Cms => "cms",
        })
    }
}

impl FromStr for Protocol {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Testlib, Self::Kattis, Self::Cms]
            .into_iter()
            .find(|protocol| protocol.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("`{text}` is not a protocol; write one of:{}", Self::CHOICES))
    }
}

/// A checker or an interactor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Role {
    pub source: Source,
    pub protocol: Protocol,
}

/// A program that says whether an input is valid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Validator {
    /// Its key in a case's `validator_args`.
    pub name: String,
    pub source: Source,
    /// Kattis or testlib. With none, exit 0 means valid.
    pub protocol: Option<Protocol>,
    pub args: ValidatorArgs,
}

/// What a validator is told of an input's `[[group]]`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum ValidatorArgs {
    /// `--group NAME`, as testlib takes it, if the input is in a group.
    Group,
    /// These words, in which `{group}` stands for the name.
    Written(Vec<String>),
}

impl Validator {
    pub(in crate::problem) fn new(source: Source, protocol: Option<Protocol>) -> Self {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, source, protocol, args: ValidatorArgs::Written(Vec::new()) }
    }

    /// Its arguments for an input of this group, or of none.
    pub fn args_for(&self, group: Option<&str>) -> Vec<String> {
        match &self.args {
            ValidatorArgs::Group => {
                group.iter().flat_map(|&name| ["--group", name]).map(Into::into).collect()
            }
            ValidatorArgs::Written(words) => words
                .iter()
                .map(|word| word.replace("{group}", group.unwrap_or_default()))
                .collect(),
        }
    }

    /// A Checktestdata script, which takes no arguments.
    pub fn is_checktestdata(&self) -> bool {
        self.source.path.extension() == Some("ctd".as_ref())
    }
}

/// What does a job: one of the setter's programs, or a model inside the grader.
#[derive(Debug, Clone)]
pub enum Provider<P, M> {
    Program(P),
    Model(M),
}

impl<P, M> Provider<P, M> {
    pub fn program(&self) -> Option<&P> {
        match self {
            Self::Program(program) => Some(program),
            Self::Model(_) => None,
        }
    }
}

/// How a program is run on a case.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Task {
    /// It reads the input, and its output is judged.
    #[default]
    Batch,
    /// It talks with an interactor, whose protocol is never [`Protocol::Cms`].
    Interactive(Role),
    /// It runs again, on a new input, for as long as the interactor asks for that or else the one
    /// checker does. Their protocol is [`Protocol::Kattis`].
    MultiPass { max_passes: usize, interactor: Option<Role> },
}

impl Task {
    /// Whether a run leaves an output that could stand as an answer. If not, cases need none.
    pub fn has_output(&self) -> bool {
        *self == Self::Batch
    }

    pub fn interactor(&self) -> Option<&Role> {
        match self {
            Self::Batch => None,
            Self::Interactive(interactor) => Some(interactor),
            Self::MultiPass { interactor, .. } => interactor.as_ref(),
        }
    }

    /// `None` unless it is multi-pass.
    pub fn max_passes(&self) -> Option<usize> {
        if let Self::MultiPass { max_passes, .. } = self { Some(*max_passes) } else { None }
    }

    /// The most passes that a problem may allow.
    pub(super) const MAX_PASSES: usize = 1000;

    pub(super) fn new(interactor: Option<Role>, max_passes: Option<usize>) -> Self {
        match max_passes {
            Some(max_passes) => Self::MultiPass { max_passes, interactor },
            None => interactor.map_or(Self::Batch, Self::Interactive),
        }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Roles {
    pub task: Task,
    pub inputs: InputRole,
    pub answers: AnswerRole,
    /// All must accept an output. After a testlib interactor, they judge the file that it wrote.
    pub checkers: Vec<Role>,
    /// What a testlib `points X` means.
    pub scale: Scale,
}

impl Roles {
    /// Whether a program, rather than a comparison, decides that an output is right.
    pub fn has_decider(&self) -> bool {
        !self.checkers.is_empty() || self.task.interactor().is_some()
    }

    /// Whether nothing fills any of them.
    pub fn are_vacant(&self) -> bool {
        let Self { inputs, answers, .. } = self;
        let knows =
            inputs.validator.is_some() || inputs.generator.is_some() || answers.solver.is_some();
        !knows && !self.has_decider()
    }
}
