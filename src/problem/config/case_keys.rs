//! The tables of `grader.toml` that describe cases. As in `keys.rs`, the doc comments are the
//! descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::keys::{CompareTable, LimitsTable};
use super::values::{OneOrMore, ShellWords};
use crate::compare::Mask;
use crate::problem::case_settings::ExitCodes;

/// Where the files of a case are: paths below the cases folder, with {name} for the case's name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [layout] table")]
pub(super) struct LayoutTable {
    /// The file that makes a case, such as "{name}.awk". The input may then be absent.
    #[schemars(with = "Option<String>")]
    pub case: Option<Spanned<String>>,
    /// The input, such as "{name}.txt".
    #[schemars(with = "Option<String>")]
    pub input: Option<Spanned<String>>,
    /// The expected output, or a list of which any one may match. Default: "{name}.out".
    #[schemars(with = "Option<OneOrMore>")]
    pub answer: Option<Spanned<OneOrMore>>,
    /// The arguments, or "" for none. Default: "{name}.args".
    #[schemars(with = "Option<String>")]
    pub args: Option<Spanned<String>>,
    /// The expected exit code, or "" for none. Default: "{name}.status".
    #[schemars(with = "Option<String>")]
    pub status: Option<Spanned<String>>,
    /// The expected stderr, or "" for none. Default: "{name}.stderr".
    #[schemars(with = "Option<String>")]
    pub stderr: Option<Spanned<String>>,
    /// A folder to copy into the working folder, or "" for none. With no {name}, it is for every case. Default: "{name}.files".
    #[schemars(with = "Option<String>")]
    pub files: Option<Spanned<String>>,
    /// A folder of the files that the program must leave, or "" for none. Default: "{name}.outfiles".
    #[schemars(with = "Option<String>")]
    pub outfiles: Option<Spanned<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[mask]] table")]
pub(super) struct MaskTable {
    /// A regular expression. ^ and $ match at each line.
    #[schemars(with = "String")]
    pub pattern: Spanned<String>,
    /// What stands in place of each match. $1 is its first group, and $$ a dollar sign. Default: nothing.
    #[serde(default)]
    pub replace: String,
    /// A set's problems share it.
    #[serde(skip)]
    pub compiled: OnceLock<Result<Mask, String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[case]] table")]
pub(super) struct CaseTable {
    /// Names, folders or globs of cases.
    #[schemars(with = "OneOrMore")]
    pub name: Spanned<OneOrMore>,
    /// Arguments to add to the command.
    pub args: Option<ShellWords>,
    /// The exit code that the program should end with: a number, a list, "nonzero" or "any".
    pub exit_code: Option<Codes>,
    /// Environment variables to add.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub limits: LimitsTable,
    #[serde(default)]
    pub compare: CompareTable,
    /// Why `grader run` expects these cases to fail, or true. One that passes then fails the run.
    pub xfail: Option<Why>,
    /// Why these cases are left out, or true.
    pub skip: Option<Why>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Workdir {
    /// All cases run in the command's own folder.
    Shared,
    /// Each case runs in a new folder.
    Fresh,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum StdoutUse {
    /// It is judged by the answer or the checker.
    Compare,
    /// Any output is right, and a case needs no answer.
    Ignore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum StderrUse {
    /// It is part of the output, except in a case that has a file for it.
    Merge,
    /// It is compared only in a case that has a file for it.
    Separate,
    /// It is never compared.
    Ignore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum PromptUse {
    /// It is output like any other.
    Keep,
    /// The input is typed on a terminal. Text on an unfinished line when the program reads is left out.
    Ignore,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a reason in quotes, true or false")]
pub(super) enum Why {
    Switch(bool),
    Reason(String),
}

impl Why {
    /// `None` if it is switched off.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Switch(is_on) => is_on.then(String::new),
            Self::Reason(reason) => Some(reason.clone()),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an exit code, a list of them, \"nonzero\" or \"any\"")]
enum WrittenCodes {
    One(i64),
    List(Vec<i64>),
    Word(String),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenCodes")]
#[schemars(with = "WrittenCodes")]
pub(super) struct Codes(pub ExitCodes);

impl TryFrom<WrittenCodes> for Codes {
    type Error = String;

    fn try_from(written: WrittenCodes) -> Result<Self, String> {
        let text = match written {
            WrittenCodes::One(code) => code.to_string(),
            WrittenCodes::List(codes) => codes.iter().map(|code| format!("{code} ")).collect(),
            WrittenCodes::Word(word) => word,
        };
        text.parse().map(Self)
    }
}
