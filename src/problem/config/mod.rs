//! `grader.toml`: reading it, and laying it over a problem.

mod apply;
mod case_keys;
mod cases;
mod conflicts;
mod errors;
mod groups;
mod keys;
mod layers;
mod plan;
mod solutions;
mod submission;
mod values;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(super) use self::apply::apply;
pub use self::errors::nearest;
use self::keys::Config;
pub use self::keys::{Io, Listed, ReportSettings, config_schema};
pub(super) use self::layers::{Layer, Layers, Reach};
use super::paths::{or_dot, usual_cases};
use crate::base::text::{self, LegacyEncoding};
use crate::error::{Error, Result};
use crate::program::Builder;

pub const CONFIG_NAME: &str = "grader.toml";

/// A config and where it came from. The default stands for having none.
#[derive(Debug, Default)]
pub(super) struct ConfigFile {
    pub path: Option<PathBuf>,
    keys: Config,
    text: String,
}

/// One `[problems.NAME]`.
pub(super) struct MemberTable<'a> {
    pub name: &'a str,
    pub cases: PathBuf,
    pub layer: Layer<'a>,
    /// The name, where the file has it.
    pub span: Range<usize>,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read_to_string(path)?;
        let mut file = Self { path: Some(path.to_owned()), keys: Config::default(), text };
        file.keys = toml::from_str(&file.text).map_err(|error| errors::explain(&file, &error))?;
        for keys in [&file.keys].into_iter().chain(file.keys.problems.values()) {
            file.check_table(keys)?;
        }
        file.check_members()?;
        Ok(file)
    }

    /// The keys outside `[problems]`.
    pub fn layer(&self, reach: Reach) -> Layer<'_> {
        Layer { file: self, keys: &self.keys, reach }
    }

    pub fn encoding(&self) -> Option<LegacyEncoding> {
        self.keys.encoding
    }

    pub fn is_set(&self) -> bool {
        !self.keys.problems.is_empty()
    }

    /// The problems that it declares, in its own order.
    pub fn members(&self) -> Vec<MemberTable<'_>> {
        let base = self.path_of(self.keys.cases.as_deref().unwrap_or(Path::new("")));
        let mut members = Vec::new();
        for (name, keys) in &self.keys.problems {
            let own_folder = base.join(name.get_ref());
            let cases = match &keys.cases {
                Some(cases) => or_dot(&self.path_of(cases)).to_owned(),
                None if own_folder.join(CONFIG_NAME).exists() => own_folder,
                None if keys.has_plan() => own_folder.join("cases"),
                None => usual_cases(&own_folder).unwrap_or(own_folder),
            };
            let layer = Layer { file: self, keys, reach: Reach::Own };
            members.push(MemberTable { name: name.get_ref(), cases, layer, span: name.span() });
        }
        members.sort_by_key(|member| member.span.start);
        members
    }

    /// The cases of its one problem: those of its `cases` key, or the usual folder beside it.
    pub fn cases(&self) -> Option<PathBuf> {
        if self.path.is_none() || self.is_set() {
            return None;
        }
        match &self.keys.cases {
            Some(cases) => Some(or_dot(&self.path_of(cases)).to_owned()),
            None if self.keys.has_plan() => Some(self.folder().join("cases")),
            None => usual_cases(self.folder()),
        }
    }

    /// Fails on the keys that only the config of a set may have.
    pub fn require_one_problem(&self) -> Result<()> {
        if let Some(member) = self.members().into_iter().next() {
            return Err(self
                .error_at(member.span, "a problem of a set cannot be a set itself")
                .advise("list these problems in the outer config"));
        }
        match &self.keys.points {
            Some(points) => Err(self
                .error_at(points.span(), "`points` weighs a problem against the others of a set")
                .advise("write it under [problems.NAME], or give the points to a [[group]]")),
            None => Ok(()),
        }
    }

    fn check_table(&self, keys: &Config) -> Result<()> {
        if let (Some(_), Some(command)) = (&keys.program, &keys.command) {
            return Err(self
                .error_at(command.span(), "`program` and `command` are both set")
                .advise("keep `program` to run in the sandbox, or `command` to run your own"));
        }
        self.check_patterns(keys)?;
        // A language must be built in, or fully defined.
        for (name, own) in &keys.language {
            let outer = self.keys.language.get(name).cloned().unwrap_or_default();
            let alone = BTreeMap::from([(name.get_ref().clone(), own.clone().over(outer))]);
            if let Err(fault) = Builder::new(&alone, Default::default()).language_names() {
                return Err(Error {
                    advice: fault.advice,
                    ..self.error_at(name.span(), fault.cause)
                });
            }
        }
        Ok(())
    }

    /// A problem's name is also that of a student's file, in any letter case, and of a column.
    fn check_members(&self) -> Result<()> {
        let mut seen = HashSet::new();
        for MemberTable { name, layer, span, .. } in self.members() {
            let is_odd = |letter: char| letter.is_control() || matches!(letter, '/' | '\\');
            if matches!(name.trim(), "" | "." | "..") || name.contains(is_odd) {
                return Err(self.error_at(span, "a problem's name must be a plain file name"));
            }
            if !seen.insert(name.to_lowercase()) {
                return Err(
                    self.error_at(span, "this name differs from another only in letter case")
                );
            }
            if let Some(inner) = layer.keys.problems.keys().next() {
                return Err(
                    self.error_at(inner.span(), "a problem of a set cannot be a set itself")
                );
            }
        }
        Ok(())
    }

    /// The folder that paths are relative to. It is empty for the current one.
    pub fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    fn path_of(&self, written: &Path) -> PathBuf {
        match (written.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.folder().join(written),
        }
    }

    fn line_of(&self, span: &Range<usize>) -> u64 {
        let before = self.text.as_bytes().get(..span.start).unwrap_or_default();
        memchr::memchr_iter(b'\n', before).count() as u64 + 1
    }

    /// An error that shows the line, with `span` marked.
    pub fn error_at(&self, span: Range<usize>, cause: impl std::fmt::Display) -> Error {
        let line = self.line_of(&span);
        let error = Error::new(format!("{cause}\n{}", errors::snippet(&self.text, span)));
        Error { path: self.path.clone(), ..error.on_line(line) }
    }
}
