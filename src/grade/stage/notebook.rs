//! The program in a Jupyter notebook: its code cells, in order, as one source file.

use serde::Deserialize;
use serde_json::Value;

use crate::text::to_unicode;

/// IPython's commands that change nothing of what a program computes or prints.
const HARMLESS: &str =
    "autoreload capture conda config load_ext matplotlib pip reload_ext time timeit who whos";
/// What IPython defines, and Python alone does not.
const IPYTHON_CALLS: [&str; 2] = ["display(", "get_ipython("];

pub(super) struct Script {
    /// That of its language, without the dot.
    pub extension: String,
    pub text: String,
    /// The first thing in it that only IPython can do, and that may matter.
    pub left_out: Option<String>,
}

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default)]
    source: Value,
}

/// Fails with the cause, if it is no notebook of format 4.
pub(super) fn script(bytes: &[u8]) -> Result<Script, String> {
    let Notebook { cells, metadata } = serde_json::from_str(&to_unicode(bytes, None))
        .map_err(|error| format!("it is no notebook of format 4: {error}"))?;
    let declared = metadata["language_info"]["file_extension"].as_str();
    let language = metadata["kernelspec"]["language"].as_str().unwrap_or("python");
    let extension = match declared.map(|extension| extension.trim_start_matches('.')) {
        Some(extension) if extension.chars().all(char::is_alphanumeric) => extension,
        _ if language.eq_ignore_ascii_case("python") => "py",
        _ => return Err(format!("its language is {language}")),
    };
    let mut script = Script { extension: extension.into(), text: String::new(), left_out: None };
    for (number, cell) in (1..).zip(cells.iter().filter(|cell| cell.cell_type == "code")) {
        let source = match &cell.source {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            whole => whole.as_str().unwrap_or_default().to_owned(),
        };
        if extension == "py" {
            script.text += &format!("# code cell {number}\n");
            script.add_python(&source, number);
        } else {
            script.text += &(source + "\n");
        }
    }
    Ok(script)
}

impl Script {
    fn add_python(&mut self, cell: &str, number: usize) {
        let mut note = |what: &str| {
            self.left_out
                .get_or_insert_with(|| format!("`{what}` in code cell {number} needs IPython"));
        };
        let mut open = OpenSyntax::default();
        for line in cell.lines() {
            let code = line.trim_start();
            let indent = &line[..line.len() - code.len()];
            let is_help =
                code.starts_with('?') || code.ends_with('?') && !code.contains([' ', '#']);
            if open.is_open() || !(code.starts_with(['%', '!']) || is_help) {
                IPYTHON_CALLS
                    .iter()
                    .filter(|call| code.starts_with(**call))
                    .for_each(|call| note(call));
                open.read(line);
                self.text += &format!("{line}\n");
                continue;
            }
            let (command, rest) = code.split_once(' ').unwrap_or((code, ""));
            let name = command.trim_start_matches(['%', '!']);
            if !is_help && !HARMLESS.split(' ').any(|harmless| harmless == name) {
                note(command);
                if command.starts_with("%%") {
                    // The rest of the cell is not Python.
                    return;
                }
            }
            let kept = if command == "%time" { rest.trim_start() } else { "pass" };
            open.read(kept);
            self.text += &format!("{indent}{kept}\n");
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

    fn of_cells(cells: &[&str]) -> Script {
        let cell = |source| serde_json::json!({ "cell_type": "code", "source": source });
        let notebook = serde_json::json!({ "cells": Vec::from_iter(cells.iter().map(cell)) });
        script(notebook.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn ipythons_commands_go_and_pythons_operators_stay() {
        let python = "x = (7\n  % 2)\ns = '''\n!a\n''' # (\ny = 1 \\\n  != 2\n";
        let script = of_cells(&["%%time\nif 1:\n  !pip install a\n%time z = 1\nlen?", python]);
        let first = "# code cell 1\npass\nif 1:\n  pass\nz = 1\npass\n";
        assert_eq!(script.text, format!("{first}# code cell 2\n{python}"));
        assert_eq!(script.left_out, None);
    }

    #[test]
    fn a_command_that_may_matter_is_reported() {
        let script = of_cells(&["a = 1", "%%writefile b.py\nb = 2"]);
        assert_eq!(script.text, "# code cell 1\na = 1\n# code cell 2\n");
        assert_eq!(script.left_out.unwrap(), "`%%writefile` in code cell 2 needs IPython");
    }
}
