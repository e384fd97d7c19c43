//! `grader.toml`: reading it, merging it with the flags, and laying the result over a problem.

mod apply;
mod cases;
mod conflicts;
mod errors;
mod groups;
mod keys;
pub(super) mod layer;
mod manual;
mod merge;
mod plan;
mod solutions;
mod sourced;
mod submission;
mod test_suite;
mod values;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use self::apply::apply;
pub use self::keys::{Config, config_schema};
pub(super) use self::merge::merge;
use self::sourced::ConfigText;
pub use self::sourced::Sourced;
pub use self::values::{Bound, Size, Time};
use super::paths::{or_dot, usual_cases};
use crate::base::text;
use crate::error::Result;
use crate::program::Builder;

pub const CONFIG_NAME: &str = "grader.toml";

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let file = Arc::new(ConfigText { path: path.into(), text: text::read_to_string(path)? });
        let mut config: Self = file.parse().map_err(|error| errors::explain(&file, &error))?;
        let mut members = std::mem::take(&mut config.problems);
        config.finish_table(path, None, &Self::default())?;
        for (name, member) in &mut members {
            member.finish_table(path, Some(name), &config)?;
        }
        config.problems = members;
        config.check_members()?;
        Ok(config)
    }

    /// Checks what the parser cannot. `outer` has the keys outside `[problems]`.
    fn finish_table(&mut self, path: &Path, name: Option<&str>, outer: &Self) -> Result<()> {
        self.path = Some(path.into());
        self.tables.push((path.into(), name.map(Into::into)));
        if let (Some(_), Some(command)) = (&self.program, &self.command) {
            return Err(command
                .error("`program` and `command` are both set")
                .advise("keep `program` to run in the sandbox, or `command` to run your own"));
        }
        self.check_patterns()?;
        self.check_late(name.is_some()).map_err(|error| error.in_file(path))?;
        let folder = self.folder().to_owned();
        // A language must be built in, or fully defined.
        for (name, language) in &mut self.language {
            language.anchor(or_dot(&folder));
            let base = outer.language.iter().find(|(other, _)| other.value == name.value);
            let base = base.map(|(_, base)| base.clone()).unwrap_or_default();
            let alone = BTreeMap::from([(name.value.clone(), language.clone().over(base))]);
            let builder = Builder::new(&alone, Default::default());
            builder.language_names().map_err(|fault| name.blame(fault))?;
        }
        Ok(())
    }

    fn check_late(&self, is_member: bool) -> Result<()> {
        let Some(late) = &self.late else { return Ok(()) };
        let cause = match (&late.due, &late.per_day, &late.flat) {
            _ if is_member => "[late] is for the whole set, so write it outside [problems]",
            (_, None, None) => "[late] needs `per_day` or `flat`",
            (None, Some(_), _) => "`per_day` under [late] needs `due`",
            _ => return Ok(()),
        };
        Err(crate::error::Error::new(cause))
    }

    /// A problem's name is also that of a student's file, in any letter case, and of a column.
    fn check_members(&self) -> Result<()> {
        let mut seen = HashSet::new();
        for (name, keys) in self.members() {
            let is_odd = |letter: char| letter.is_control() || matches!(letter, '/' | '\\');
            if matches!(name.trim(), "" | "." | "..") || name.contains(is_odd) {
                return Err(name.error("a problem's name must be a plain file name"));
            }
            if !seen.insert(name.to_lowercase()) {
                return Err(name.error("this name differs from another only in letter case"));
            }
            keys.require_no_set()?;
        }
        Ok(())
    }

    fn require_no_set(&self) -> Result<()> {
        let Some(name) = self.problems.keys().next() else { return Ok(()) };
        let error = name.error("a problem of a set cannot be a set itself");
        Err(error.advise("list these problems in the outer config"))
    }

    /// Fails on the keys that only the config of a set may have.
    pub(super) fn require_one_problem(&self) -> Result<()> {
        self.require_no_set()?;
        match &self.points {
            Some(points) if !self.holds_defaults => Err(points
                .error("`points` weighs a problem against the others of a set")
                .advise("write it under [problems.NAME], or give the points to a [[group]]")),
            _ => Ok(()),
        }
    }

    /// The folder that its paths are relative to. It is empty for the current one.
    pub(super) fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Each `[problems.NAME]`, in the order of the file.
    pub(super) fn members(&self) -> Vec<(&Sourced<String>, &Self)> {
        let mut members = Vec::from_iter(&self.problems);
        members.sort_by_key(|(name, _)| name.offset());
        members
    }

    /// The cases of one of its members.
    pub(super) fn cases_of(&self, name: &str, member: &Self) -> PathBuf {
        let base = self.cases.as_ref().map_or(self.folder().into(), Sourced::path);
        let folder = base.join(name);
        if member.cases.is_none() && folder.join(CONFIG_NAME).exists() {
            return folder;
        }
        member.cases_in(&folder).unwrap_or(folder)
    }

    /// The cases of its one problem: those of its `cases` key, or the usual folder beside it.
    pub(super) fn own_cases(&self) -> Option<PathBuf> {
        if self.path.is_none() || !self.problems.is_empty() {
            return None;
        }
        self.cases_in(self.folder())
    }

    fn cases_in(&self, folder: &Path) -> Option<PathBuf> {
        // Planned cases have a folder of their own, even before the first is made.
        let has_plan = self.group.iter().any(|group| !group.generate.is_empty());
        match &self.cases {
            Some(cases) => Some(or_dot(&cases.path()).to_owned()),
            None if has_plan => Some(folder.join("cases")),
            None => usual_cases(folder),
        }
    }
}
