//! One test case, and what can be wrong with a set of them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compare::Rules;
use crate::error::Error;
use crate::text::Raw;

#[derive(Debug, Clone)]
pub struct Case {
    /// The input's path below the cases folder, without extension. No two cases share a name.
    pub name: Raw,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// Students may see the input, the answer and their output.
    pub visible: bool,
    pub settings: Arc<CaseSettings>,
    /// Where the missing answer belongs.
    pub(super) vacancy: Option<Box<Path>>,
}

impl Case {
    /// A hidden case with its answer, or with the place where the answer is missing.
    pub(super) fn new(
        name: Raw,
        input: PathBuf,
        answer: Result<PathBuf, PathBuf>,
        settings: &Arc<CaseSettings>,
    ) -> Self {
        let (answer, vacancy) = match answer {
            Ok(answer) => (Some(answer), None),
            Err(place) => (None, Some(place.into())),
        };
        Self { name, input, answer, visible: false, settings: Arc::clone(settings), vacancy }
    }

    /// What is irregular about a case with no answer.
    pub(super) fn lone_input(&self) -> Option<Irregularity> {
        let kind = Irregular::LoneInput { expected: self.vacancy.as_deref()?.to_owned() };
        Some(Irregularity { path: self.input.clone(), name: self.name.clone(), kind })
    }

    /// Where the answer is, or where this case's layout would have it.
    pub fn answer_path(&self) -> &Path {
        (self.answer.as_deref().or(self.vacancy.as_deref()))
            .expect("a case is made with an answer or a place for one")
    }
}

/// How a case is run and compared. Most cases of a problem share one of these.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct CaseSettings {
    /// Appended to the program's command line.
    pub args: Vec<String>,
    /// The exit code that counts as a clean run.
    pub exit_code: u8,
    /// Applies when there is no checker or interactor.
    pub compare: Rules,
    /// For checkers and the interactor, after the protocol's own arguments.
    pub checker_args: Vec<String>,
    /// For each input validator, by its name.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// A folder whose content is copied into the program's working folder.
    pub files: Option<PathBuf>,
}

/// Something in the cases folder or its groups that makes a run untrustworthy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Irregularity {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// The name of the case, folder or group.
    pub name: Raw,
    pub kind: Irregular,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Irregular {
    /// The input is still a case, with no answer.
    LoneInput {
        expected: PathBuf,
    },
    LoneAnswer,
    AmbiguousAnswers {
        other: PathBuf,
    },
    LinkLoop,
    DanglingLink,
    Unreadable {
        cause: String,
    },
    CaseInNoGroup,
    GroupWithNoCase {
        line: u64,
    },
}

impl Irregularity {
    /// A stable name for the kind.
    pub fn code(&self) -> &'static str {
        match self.kind {
            Irregular::LoneInput { .. } => "missing-answer",
            Irregular::LoneAnswer => "missing-input",
            Irregular::AmbiguousAnswers { .. } => "ambiguous-answer",
            Irregular::LinkLoop => "link-loop",
            Irregular::DanglingLink => "dangling-link",
            Irregular::Unreadable { .. } => "unreadable",
            Irregular::CaseInNoGroup => "case-in-no-group",
            Irregular::GroupWithNoCase { .. } => "empty-group",
        }
    }

    /// The line of `path`, where one is at fault.
    pub fn line(&self) -> Option<u64> {
        match self.kind {
            Irregular::GroupWithNoCase { line } => Some(line),
            _ => None,
        }
    }

    pub(super) fn error(&self) -> Error {
        Error { line: self.line(), ..Error::new(self).in_file(&self.path) }
    }

    /// Another file, without the folders that it shares with `path`.
    fn beside(&self, other: &Path) -> String {
        let shared = self.path.ancestors().find_map(|folder| other.strip_prefix(folder).ok());
        shared.unwrap_or(other).display().to_string()
    }

    pub fn advice(&self) -> &'static str {
        match self.kind {
            Irregular::LoneInput { .. } => {
                "add the answer, compare with a --reference, or write it with `grader run --update`"
            }
            Irregular::LoneAnswer => "add the input, or remove the answer",
            Irregular::AmbiguousAnswers { .. } => "remove the answer that is wrong",
            Irregular::LinkLoop | Irregular::DanglingLink => "mend or remove the link",
            Irregular::Unreadable { .. } => "make it readable, or move it out of the cases folder",
            Irregular::CaseInNoGroup => "add the case to `cases` in a [[group]]",
            Irregular::GroupWithNoCase { .. } => {
                "`cases` matches names: paths below the cases folder, without extension"
            }
        }
    }
}

/// Says what is wrong, without the path.
impl fmt::Display for Irregularity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = String::from_utf8_lossy(&self.name);
        match &self.kind {
            Irregular::LoneInput { expected } => {
                write!(f, "this input has no answer (expected {})", self.beside(expected))
            }
            Irregular::LoneAnswer => f.write_str("this answer has no input"),
            Irregular::AmbiguousAnswers { other } => {
                write!(f, "the answer is ambiguous: this file and {} differ", self.beside(other))
            }
            Irregular::LinkLoop => f.write_str("this link makes a loop"),
            Irregular::DanglingLink => f.write_str("this link leads to nothing"),
            Irregular::Unreadable { cause } => write!(f, "cannot read: {cause}"),
            Irregular::CaseInNoGroup => write!(f, "the case `{name}` is in no group"),
            Irregular::GroupWithNoCase { .. } => write!(f, "the group `{name}` has no case"),
        }
    }
}
