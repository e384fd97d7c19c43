//! Where and why an input does not follow its format.

use std::fmt;

use crate::error::Error;

const MAX_QUOTED: usize = 40;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct InputPlace {
    pub line: u64,
    pub column: u64,
}

/// Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    pub line: u64,
    pub column: u64,
    pub cause: String,
}

/// The error is boxed, to keep small what is returned for each value.
pub(crate) type OrViolation<T = ()> = Result<T, Box<Violation>>;

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.cause)
    }
}

impl From<Violation> for Error {
    fn from(Violation { line, column, cause }: Violation) -> Self {
        Self::new(format_args!("column {column}: {cause}")).on_line(line)
    }
}

impl InputPlace {
    #[cold]
    pub fn violation(self, cause: String) -> Box<Violation> {
        let Self { line, column } = self;
        Box::new(Violation { line, column, cause })
    }
}

/// Users' text in a message, cut short.
pub(super) fn quote(text: &[u8]) -> String {
    let start = String::from_utf8_lossy(&text[..text.len().min(MAX_QUOTED)]);
    format!("`{start}{}`", if text.len() > MAX_QUOTED { "..." } else { "" })
}
