//! One test case, and what can be wrong with a set of them.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::case_settings::{CaseSettings, JudgedBy};
use super::inline::Field;
use crate::base::text::ByteString;
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Case {
    /// The input's path below the cases folder, without extension. No two cases share a name.
    pub name: ByteString,
    /// Or, for a case with no input, the file that makes it a case.
    pub input: PathBuf,
    /// Whether its input is that file. Like the answer, it may instead be inside one: see `inline`.
    pub has_input: bool,
    pub answer: Option<PathBuf>,
    /// Students may see the input, the answer and their output.
    pub visible: bool,
    pub settings: Arc<CaseSettings>,
    /// Where the missing answer belongs.
    pub(super) missing_answer_path: Option<Box<Path>>,
}

impl Case {
    /// A hidden case with its answer, or with the place where the answer is missing.
    pub(super) fn new(
        name: ByteString,
        input: PathBuf,
        answer: Result<PathBuf, PathBuf>,
        settings: &Arc<CaseSettings>,
    ) -> Self {
        let (answer, missing_answer_path) = match answer {
            Ok(answer) => (Some(answer), None),
            Err(path) => (None, Some(path.into())),
        };
        Self {
            name,
            input,
            has_input: true,
            answer,
            visible: false,
            settings: Arc::clone(settings),
            missing_answer_path,
        }
    }

    /// A hidden case with no input and no answer, which `file` defines.
    pub(super) fn judged_by(name: &str, file: PathBuf, judged_by: JudgedBy) -> Self {
        let settings =
            Arc::new(CaseSettings { judged_by, ignores_output: true, ..CaseSettings::default() });
        Self { has_input: false, ..Self::new(name.into(), file.clone(), Err(file), &settings) }
    }

    pub fn test(&self) -> Option<&super::test_suite::UnitTest> {
        if let JudgedBy::Test(test) = &self.settings.judged_by { Some(test) } else { None }
    }

    /// In a file of its own, or inside the case's.
    pub fn has_any_input(&self) -> bool {
        self.has_input || self.settings.inline.iter().any(|inline| inline.has(Field::Input))
    }

    /// Likewise.
    pub fn has_answer(&self) -> bool {
        self.answer.is_some()
            || self.settings.inline.iter().any(|inline| inline.gives(Field::Answer))
    }

    /// What is irregular about a case with no answer.
    pub(super) fn lone_input(&self) -> Option<LayoutIssue> {
        let kind =
            IssueKind::LoneInput { expected: self.missing_answer_path.as_deref()?.to_owned() };
        Some(LayoutIssue { path: self.input.clone(), name: self.name.clone(), kind })
    }

    /// Where the answer is, or where this case's layout would have it.
    pub fn answer_path(&self) -> &Path {
        (self.answer.as_deref().or(self.missing_answer_path.as_deref()))
            .expect("a case is made with an answer or a place for one")
    }

    /// As [`Self::files`], with the file of its arguments.
    pub fn files_and_args(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let args = self.settings.args_file.clone().map(|path| ("args".into(), path));
        Ok(self.files()?.into_iter().chain(args).collect())
    }

    /// Each of its files, after a name that says what that is to the case.
    pub fn files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let settings = &self.settings;
        let is_own = |path: &&PathBuf| settings.inline.iter().all(|inline| inline.path() != *path);
        let single = [
            ("input", Some(&self.input).filter(|_| self.has_input)),
            ("answer", self.answer.as_ref()),
            ("case", settings.case_file.as_ref()),
            ("stderr", settings.stderr.as_ref()),
            ("status", settings.status_file.as_ref().filter(is_own)),
        ];
        let named = |(name, path): (&str, Option<&PathBuf>)| Some((name.into(), path?.clone()));
        let mut files: Vec<_> = single.into_iter().filter_map(named).collect();
        files.extend(settings.other_answers.iter().map(|path| ("answer".into(), path.clone())));
        for (folder, inside) in
            [("files", settings.given_files()?), ("outfiles", settings.expected_files()?)]
        {
            files.extend(
                inside.into_iter().map(|(name, path)| (Path::new(folder).join(name), path)),
            );
        }
        Ok(files)
    }
}

/// Drops the issues that say a case has no answer, for the cases that need none.
pub(super) fn forgive_missing_answers(
    cases: &[Case],
    issues: &mut Vec<LayoutIssue>,
    needs_none: impl Fn(&CaseSettings) -> bool,
) {
    let complete = cases.iter().filter(|case| needs_none(&case.settings));
    let complete: HashSet<_> = complete.map(|case| &case.input).collect();
    issues.retain(|issue| !(issue.is_lone_input() && complete.contains(&issue.path)));
}

/// A case that the config leaves out. It is no part of any score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkippedCase {
    pub name: ByteString,
    /// It may be empty.
    pub reason: String,
}

/// A package's test of its own validators. It is no part of the score.
#[derive(Debug, Clone)]
pub struct SelfTest {
    pub case: Case,
    pub claim: SelfTestKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SelfTestKind {
    InvalidInput,
    InvalidAnswer,
    /// The checker or the comparison rejects this output.
    InvalidOutput(PathBuf),
    ValidOutput(PathBuf),
}

/// Something in the cases folder or its groups that makes a run untrustworthy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LayoutIssue {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// The name of the case, folder or group.
    pub name: ByteString,
    pub kind: IssueKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IssueKind {
    /// The input is still a case, with no answer.
    LoneInput {
        expected: PathBuf,
    },
    LoneAnswer,
    /// A sidecar, or in a layout with a `case` pattern any file, of a case that is not there.
    NoCase {
        expected: Option<PathBuf>,
    },
    BadSidecar {
        line: Option<u64>,
        cause: String,
    },
    /// `match` or `each` cannot make a case of it.
    BadCaseFile {
        line: Option<u64>,
        cause: String,
    },
    AmbiguousAnswers {
        other: PathBuf,
    },
    LinkLoop,
    DanglingLink,
    Unreadable {
        cause: String,
    },
    /// The plan has it, and `gen` has not made it.
    NotGenerated,
    CaseInNoGroup,
    GroupWithNoCase {
        line: u64,
    },
}

impl LayoutIssue {
    /// A stable name for the kind.
    pub fn code(&self) -> &'static str {
        match self.kind {
            IssueKind::LoneInput { .. } => "missing-answer",
            IssueKind::LoneAnswer | IssueKind::NoCase { .. } => "missing-input",
            IssueKind::BadSidecar { .. } | IssueKind::BadCaseFile { .. } => "bad-sidecar",
            IssueKind::AmbiguousAnswers { .. } => "ambiguous-answer",
            IssueKind::LinkLoop => "link-loop",
            IssueKind::DanglingLink => "dangling-link",
            IssueKind::Unreadable { .. } => "unreadable",
            IssueKind::NotGenerated => "stale-case",
            IssueKind::CaseInNoGroup => "case-in-no-group",
            IssueKind::GroupWithNoCase { .. } => "empty-group",
        }
    }

    pub(super) fn is_lone_input(&self) -> bool {
        matches!(self.kind, IssueKind::LoneInput { .. })
    }

    /// Whether it is an input or an answer without its partner.
    pub(super) fn is_half_a_case(&self) -> bool {
        self.is_lone_input() || self.kind == IssueKind::LoneAnswer
    }

    pub(super) fn is_empty_group(&self) -> bool {
        matches!(self.kind, IssueKind::GroupWithNoCase { .. })
    }

    /// The line of `path`, where one is at fault.
    pub fn line(&self) -> Option<u64> {
        match self.kind {
            IssueKind::GroupWithNoCase { line } => Some(line),
            IssueKind::BadSidecar { line, .. } | IssueKind::BadCaseFile { line, .. } => line,
            _ => None,
        }
    }

    pub(super) fn error(&self) -> Error {
        Error { line: self.line(), ..Error::new(self).in_file(&self.path) }
    }

    /// Another file, without the folders that it shares with `path`.
    fn beside(&self, other: &Path) -> String {
        let shared = self.path.ancestors().find_map(|folder| other.strip_prefix(folder).ok());
        crate::platform::name_of(shared.unwrap_or(other))
    }

    pub fn advice(&self) -> &'static str {
        match self.kind {
            IssueKind::LoneInput { .. } => {
                "add the answer, compare with a --reference, or write it with `grader run --update`"
            }
            IssueKind::LoneAnswer => "add the input, or remove the answer",
            IssueKind::NoCase { .. } => "add the case, or rename or remove this file",
            IssueKind::BadSidecar { .. } => {
                "fix it; if such files are not the grader's, give their key under [layout] the value \"\""
            }
            IssueKind::BadCaseFile { .. } => {
                "fix it or the pattern under [layout], or `skip` it in a [[case]]"
            }
            IssueKind::AmbiguousAnswers { .. } => "remove the answer that is wrong",
            IssueKind::LinkLoop | IssueKind::DanglingLink => "fix or remove the link",
            IssueKind::Unreadable { .. } => "make it readable, or move it out of the cases folder",
            IssueKind::NotGenerated => "run `grader gen`",
            IssueKind::CaseInNoGroup => "add the case to `cases` in a [[group]]",
            IssueKind::GroupWithNoCase { .. } => {
                "`cases` matches names: paths below the cases folder, without extension"
            }
        }
    }
}

/// Says what is wrong, without the path.
impl fmt::Display for LayoutIssue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = String::from_utf8_lossy(&self.name);
        match &self.kind {
            IssueKind::LoneInput { expected } => {
                write!(f, "this input has no answer (expected {})", self.beside(expected))
            }
            IssueKind::LoneAnswer => f.write_str("this answer has no input"),
            IssueKind::NoCase { expected: None } => write!(f, "there is no case `{name}` for this"),
            IssueKind::NoCase { expected: Some(expected) } => {
                write!(f, "there is no case for this (expected {})", self.beside(expected))
            }
            IssueKind::BadSidecar { cause, .. } | IssueKind::BadCaseFile { cause, .. } => {
                f.write_str(cause)
            }
            IssueKind::AmbiguousAnswers { other } => {
                write!(f, "the answer is ambiguous: this file and {} differ", self.beside(other))
            }
            IssueKind::LinkLoop => f.write_str("this link makes a loop"),
            IssueKind::DanglingLink => f.write_str("this link leads to nothing"),
            IssueKind::Unreadable { cause } => write!(f, "cannot read: {cause}"),
            IssueKind::NotGenerated => f.write_str("the plan has this case, and it is not there"),
            IssueKind::CaseInNoGroup => write!(f, "the case `{name}` is in no group"),
            IssueKind::GroupWithNoCase { .. } => write!(f, "the group `{name}` has no case"),
        }
    }
}
