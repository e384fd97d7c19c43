//! The one error type: the grader or its set-up failed.
//!
//! A verdict is never an `Error`, so an `Error` never costs a submission marks. Its text may hold
//! users' file names and content; whoever prints it escapes it.

use std::fmt;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where it went wrong, why, and what to try.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub path: Option<PathBuf>,
    pub line: Option<u64>,
    pub cause: String,
    pub advice: Option<String>,
}

impl Error {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { path: None, line: None, cause: cause.to_string(), advice: None }
    }

    #[must_use]
    pub fn in_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(crate::platform::plain(&path.into()).into());
        self
    }

    #[must_use]
    pub fn on_line(mut self, line: u64) -> Self {
        self.line = Some(line);
        self
    }

    /// Adds what to try.
    #[must_use]
    pub fn advise(mut self, advice: impl fmt::Display) -> Self {
        self.advice = Some(advice.to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)?;
        match &self.advice {
            Some(advice) => write!(f, "\n  help: {advice}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Turns a foreign error into an [`Error`] that says what was being done.
pub trait Context<T> {
    /// `cannot <action>: <cause>`
    fn cannot(self, action: &str) -> Result<T>;

    /// `<path>: cannot <action>: <cause>`
    fn cannot_at(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn cannot(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::new(format_args!("cannot {action}: {cause}")))
    }

    fn cannot_at(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.cannot(action).map_err(|error| error.in_file(path.as_ref()))
    }
}
