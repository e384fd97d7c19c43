//! The setter's programs, and how the judge talks to them.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
}

impl Validator {
    pub(super) fn new(source: Source, protocol: Option<Protocol>) -> Self {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, source, protocol }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Roles {
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    /// All must accept an input.
    pub validators: Vec<Validator>,
    /// All must accept an answer, which they read from stdin. Their first argument is the input.
    pub answer_validators: Vec<Validator>,
    /// All must accept an output. After a testlib interactor, they judge the file that it wrote.
    pub checkers: Vec<Role>,
    /// Its protocol is never [`Protocol::Cms`].
    pub interactor: Option<Role>,
    /// What a testlib `points X` means.
    pub scale: Scale,
}

impl Roles {
    /// Whether a program, rather than a comparison, decides that an output is right.
    pub fn has_decider(&self) -> bool {
        !self.checkers.is_empty() || self.interactor.is_some()
    }
}
