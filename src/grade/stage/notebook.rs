//! The program in a Jupyter notebook: its code cells, in order, as one source file.

use serde::Deserialize;
use serde_json::Value;

use crate::base::text::to_unicode;

#[derive(Default)]
pub(super) struct NotebookScript {
    /// That of its language, without the dot.
    pub extension: String,
    pub text: String,
    /// The first of IPython's commands for one line, which are not run.
    pub command: Option<String>,
    /// The first `%%` command, which may give its whole cell another meaning.
    pub cell_magic: Option<String>,
}

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<NotebookCell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct NotebookCell {
    cell_type: String,
    #[serde(default)]
    source: Value,
}

/// Fails with the cause, if it is no notebook of format 4.
pub(super) fn script(bytes: &[u8]) -> Result<NotebookScript, String> {
    let Notebook { cells, metadata } = serde_json::from_str(&to_unicode(bytes, None))
        .map_err(|error| format!("it is no notebook of format 4: {error}"))?;
    let declared = metadata["language_info"]["file_extension"].as_str();
    let language = metadata["kernelspec"]["language"].as_str().unwrap_or("python");
    let extension = match declared.map(|extension| extension.trim_start_matches('.')) {
        Some(extension) if extension.chars().all(char::is_alphanumeric) => extension,
        _ if language.eq_ignore_ascii_case("python") => "py",
        _ => return Err(format!("its language is {language}")),
    };
    let mut script = NotebookScript { extension: extension.into(), ..NotebookScript::default() };
    for (number, cell) in (1..).zip(cells.iter().filter(|cell| cell.cell_type == "code")) {
        let source = match &cell.source {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            whole => whole.as_str().unwrap_or_default().to_owned(),
        };
        if extension == "py" {
            script.add_python(&source, number);
        } else {
            script.text += &(source + "\n");
        }
    }
    Ok(script)
}

impl NotebookScript {
    fn add_python(&mut self, cell: &str, number: usize) {
        // Without a statement here, an indented cell would join the last block of the one before.
        let statement =
            if cell.trim_start_matches('\n').starts_with([' ', '\t']) { "pass  " } else { "" };
        self.text += &format!("{statement}# code cell {number}\n");
        let mut open = OpenSyntax::default();
        for line in cell.lines() {
            let mut code = line.trim_start();
            let indent = &line[..line.len() - code.len()];
            if !open.is_open() && code.starts_with("display(") {
                // IPython defines it, and Python alone does not.
                self.command.get_or_insert_with(|| "display".into());
            } else if !open.is_open() && code.starts_with(['%', '!']) {
                let (command, rest) = code.split_once(' ').unwrap_or((code, ""));
                let first = if command.starts_with("%%") {
                    &mut self.cell_magic
                } else {
                    &mut self.command
                };
                first.get_or_insert_with(|| command.into());
                code = if command == "%time" { rest.trim_start() } else { "pass" };
            }
            open.read(code);
            self.text += &format!("{indent}{code}\n");
        }
    }
}

/// What earlier lines of Python left open. A `%` at the start of a line is then an operator.
#[derive(Default)]
struct OpenSyntax {
    brackets: usize,
    quote: Option<&'static str>,
    backslash: bool,
}

impl OpenSyntax {
    fn is_open(&self) -> bool {
        self.brackets > 0 || self.quote.is_some() || self.backslash
    }

    fn read(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        self.backslash = false;
        while let [first, after @ ..] = rest {
            let starts = |quote: &&str| rest.starts_with(quote.as_bytes());
            let quote = match self.quote {
                Some(open) => Some(open).filter(starts),
                None => ["\"\"\"", "'''", "\"", "'"].into_iter().find(starts),
            };
            if let Some(quote) = quote {
                self.quote = self.quote.xor(Some(quote));
                rest = &rest[quote.len()..];
                continue;
            }
            rest = after;
            match first {
                b'\\' if after.is_empty() => self.backslash = true,
                b'\\' => rest = &after[1..],
                _ if self.quote.is_some() => {}
                b'#' => break,
                b'(' | b'[' | b'{' => self.brackets += 1,
                b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
                _ => {}
            }
        }
        self.quote = self.quote.filter(|quote| quote.len() == 3 || self.backslash);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_cells(cells: &[&str]) -> NotebookScript {
        let cell = |source| serde_json::json!({ "cell_type": "code", "source": source });
        let notebook = serde_json::json!({ "cells": Vec::from_iter(cells.iter().map(cell)) });
        script(notebook.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn ipythons_commands_go_and_pythons_operators_stay() {
        let python = "x = (7\n  % 2)\ns = '''\n!a\n''' # (\ny = 1 \\\n  != 2\n";
        let script = of_cells(&["%%time\nif 1:\n  !pip install a\n%time z = 1", python]);
        let first = "# code cell 1\npass\nif 1:\n  pass\nz = 1\n";
        assert_eq!(script.text, format!("{first}# code cell 2\n{python}"));
        assert_eq!(script.command.unwrap(), "!pip");
        assert_eq!(script.cell_magic.unwrap(), "%%time");
    }
}
