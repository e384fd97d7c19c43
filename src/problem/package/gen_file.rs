//! A CMS task's list of cases and subtasks: `gen/GEN`, or else task-maker's `gen/cases.gen`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::quoting;
use crate::base::text::read_to_string;
use crate::error::{Error, Result};
use crate::problem::scoring::Points;

/// What a subtask is worth, and how many consecutive cases it has.
pub type SubtaskSize = (Points, usize);

#[derive(Default)]
pub struct GenFile {
    pub path: PathBuf,
    /// Each with the number of its line.
    pub cases: Vec<(u64, GenCase)>,
    pub subtasks: Vec<SubtaskSize>,
}

/// Its files are named from the task's folder.
pub enum GenCase {
    Copy(String),
    Generate { generator: Option<String>, args: Vec<String> },
}

enum Line {
    Subtask(Points),
    Case(GenCase),
    Other,
}

/// What the lines of a `cases.gen` have declared so far.
#[derive(Default)]
struct Generators {
    paths: HashMap<String, String>,
    /// By the present subtask, in place of `default`.
    chosen: Option<String>,
}

impl GenFile {
    /// `None` if the task has none.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let mut paths = ["gen/GEN", "gen/cases.gen"].into_iter().map(|name| root.join(name));
        let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
        let (mut file, mut generators) = (Self { path, ..Self::default() }, Generators::default());
        for (number, text) in (1..).zip(read_to_string(&file.path)?.split(['\n', '\r'])) {
            let fault = |why: String| Error::new(why).in_file(&file.path).on_line(number);
            let is_plain = file.path.ends_with("GEN");
            match if is_plain { plain_line(text) } else { generators.line(text) }.map_err(fault)? {
                Line::Subtask(_) if file.subtasks.is_empty() && !file.cases.is_empty() => {
                    return Err(fault("some cases come before this first subtask".into()));
                }
                Line::Subtask(points) => file.subtasks.push((points, 0)),
                Line::Case(case) => {
                    file.cases.push((number, case));
                    file.subtasks.last_mut().into_iter().for_each(|subtask| subtask.1 += 1);
                }
                Line::Other => {}
            }
        }
        Ok(Some(file))
    }
}

fn plain_line(text: &str) -> Result<Line, String> {
    let (arguments, comment) = text.split_once('#').unwrap_or((text, ""));
    let args = Vec::from_iter(arguments.split_whitespace().map(String::from));
    Ok(if let Some(points) = comment.trim().strip_prefix("ST:") {
        Line::Subtask(points.parse()?)
    } else if let Some(name) = comment.trim().strip_prefix("COPY:") {
        Line::Case(GenCase::Copy(name.trim().into()))
    } else if args.is_empty() {
        Line::Other
    } else {
        Line::Case(GenCase::Generate { generator: None, args })
    })
}

impl Generators {
    fn line(&mut self, text: &str) -> Result<Line, String> {
        let text = text.split('#').next().unwrap_or_default().trim();
        let Some(command) = text.strip_prefix(':') else {
            let name = self.chosen.as_deref().unwrap_or("default");
            return if text.is_empty() { Ok(Line::Other) } else { self.call(name, text) };
        };
        match Vec::from_iter(command.split_whitespace())[..] {
            ["SUBTASK", points, ..] => {
                self.chosen = None;
                return points.parse().map(Line::Subtask);
            }
            ["COPY", name] => return Ok(Line::Case(GenCase::Copy(name.into()))),
            ["RUN", name, ref args @ ..] => return self.call(name, &args.join(" ")),
            ["GEN", name] => self.chosen = Some(name.into()),
            ["GEN", name, path, ..] => drop(self.paths.insert(name.into(), path.into())),
            ["VAL" | "CONSTRAINT", ..] => {}
            _ => return Err(format!("`{text}` is not supported")),
        }
        Ok(Line::Other)
    }

    fn call(&self, name: &str, args: &str) -> Result<Line, String> {
        let path = self.paths.get(name).ok_or(format!("no generator is named `{name}`"))?;
        let args = quoting::split(args).map_err(|error| error.cause)?;
        Ok(Line::Case(GenCase::Generate { generator: Some(path.clone()), args }))
    }
}
