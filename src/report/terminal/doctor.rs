//! The rows of `doctor`.

use super::field;
use crate::error::{Error, Result};
use crate::report::escape;
use crate::report::evidence::RenderOptions;

pub enum Health {
    Works(String),
    /// No fault, since few need every language.
    Missing(Error),
    Broken(Error),
}

impl From<Result<String>> for Health {
    fn from(result: Result<String>) -> Self {
        result.map_or_else(Self::Broken, Self::Works)
    }
}

/// The labels take one column, and each row's later lines stand under its first.
pub fn rows(look: RenderOptions, rows: &[(&str, Health)]) -> String {
    let width = rows.iter().map(|(label, _)| escape::width(label)).max().unwrap_or_default();
    let row = |(label, health): &(&str, Health)| {
        let text = match health {
            Health::Works(text) => text.clone(),
            Health::Missing(error) => error.to_string(),
            Health::Broken(error) => format!("BROKEN: {error}"),
        };
        let text = escape::terminal_lines(text.as_bytes());
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let label = escape::pad(&escape::line(label), width);
        field(look, &label, &lines.join(&format!("\n{:width$} ", "")))
    };
    rows.iter().map(row).collect()
}
