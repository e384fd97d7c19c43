//! What a step of a check finds, and which of that a config allows.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::problem::{Problem, nearest};
pub use crate::results::Code;
use crate::results::{Detail, Finding};

/// What a step has found. It becomes a finding unless the config allows its code.
pub struct Flaw {
    pub code: Code,
    path: PathBuf,
    message: String,
    line: Option<u64>,
    help: Option<String>,
    detail: Option<Box<Detail>>,
}

impl Code {
    pub fn at(self, path: &Path, message: impl Display) -> Flaw {
        let (path, message) = (path.into(), message.to_string());
        Flaw { code: self, path, message, line: None, help: None, detail: None }
    }
}

impl Flaw {
    pub fn on_line(self, line: impl Into<Option<u64>>) -> Self {
        Self { line: line.into(), ..self }
    }

    /// In place of its code's usual help.
    pub fn with_help(self, help: &str) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// With the evidence of the run that shows it.
    pub fn showing(self, detail: impl Into<Option<Box<Detail>>>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn into_finding(self, problem: &Problem) -> Finding {
        let Self { code, path, message, line, help, detail } = self;
        let usual = Finding::new(code, problem.shown(&path).as_path().into(), message);
        Finding { line, help: help.or(usual.help), detail, ..usual }
    }
}

/// The codes in `[check] allow`.
pub fn allowed(problem: &Problem) -> Result<Vec<Code>> {
    let read = |name: &String| {
        let code = Code::named(name).filter(|code| code.may_be_allowed());
        code.ok_or_else(|| Error { path: problem.config.clone(), ..refusal(name) })
    };
    problem.checks.allow.iter().map(read).collect()
}

fn refusal(name: &str) -> Error {
    let nearest = nearest(name, Code::ALL.iter().map(|code| code.name())).unwrap_or_default();
    if nearest == name {
        Error::new(format!("[check] allow cannot hold `{name}`, which makes verdicts wrong"))
            .advise("fix what `grader check` reports, or leave those cases out with --only")
    } else {
        Error::new(format!("[check] allow holds `{name}`, which is not the code of a finding"))
            .advise(format!("did you mean `{nearest}`?"))
    }
}
