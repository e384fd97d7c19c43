//! What each `[[group]]` asks of its inputs, for the cases that it has and for new ones.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case_settings::CaseSettings;
use super::model::Problem;
use super::names::{Names, fixed_start};
use super::paths::path_within;
use super::roles::Condition;

/// A `[[group]]`, as far as inputs are concerned.
#[derive(Debug, Clone)]
pub struct Subtask {
    pub name: String,
    /// Its `where`.
    pub condition: Option<Condition>,
    /// The indices of its cases.
    pub cases: Vec<usize>,
    pub(super) patterns: Vec<String>,
    pub(super) is_visible: bool,
}

/// Where new cases go, and what they must meet there.
#[derive(Debug)]
pub struct Destination {
    pub folder: PathBuf,
    /// What their names must start with.
    pub prefix: String,
    pub conditions: Vec<Condition>,
    /// The names of the groups that will take them.
    pub groups: BTreeSet<String>,
}

/// Stands for a new case's name. No pattern is likely to spell it out.
const NEW_CASE: &str = "\u{1}";

impl Subtask {
    fn takes(&self, prefix: &str) -> bool {
        let name = [prefix, NEW_CASE].concat();
        let names = Names::new([name.as_bytes()].into_iter());
        names.select_any(&self.patterns).is_ok_and(|selected| !selected.is_empty())
    }
}

impl Problem {
    /// The selected case whose settings most of the selected cases share.
    pub fn typical_case(&self) -> Option<usize> {
        let key = |index: usize| Arc::as_ptr(&self.cases[index].settings);
        let mut users = HashMap::new();
        for &index in &self.selected {
            *users.entry(key(index)).or_insert(0_usize) += 1;
        }
        self.selected.iter().copied().max_by_key(|&index| users[&key(index)])
    }

    /// The typical case's settings, or else the problem's own, with just these conditions and in no
    /// group.
    pub fn settings_for_new_inputs<'a>(
        &self,
        conditions: impl IntoIterator<Item = &'a Condition>,
    ) -> CaseSettings {
        let typical = self.typical_case().map(|index| &*self.cases[index].settings);
        let conditions = conditions.into_iter().cloned().collect();
        CaseSettings {
            conditions,
            groups: BTreeSet::new(),
            ..typical.unwrap_or(&self.usual_settings).clone()
        }
    }

    /// The conditions that all selected cases are held to.
    pub fn conditions_of_selected(&self) -> Vec<Condition> {
        let mut each = self.selected.iter().map(|&index| &self.cases[index].settings.conditions);
        let mut shared = each.next().cloned().unwrap_or_default();
        each.for_each(|own| shared.retain(|condition| own.contains(condition)));
        shared
    }
    /// The names of the groups that all selected cases are in.
    pub fn groups_of_selected(&self) -> BTreeSet<String> {
        let each = self.selected.iter().map(|&index| self.cases[index].settings.groups.clone());
        each.reduce(|shared, own| &shared & &own).unwrap_or_default()
    }

    /// The names of the groups that will take a new case in `folder`.
    pub fn groups_in(&self, folder: &Path) -> BTreeSet<String> {
        self.prefix_of(folder).map(|prefix| self.groups_at(&prefix)).unwrap_or_default()
    }

    fn groups_at(&self, prefix: &str) -> BTreeSet<String> {
        self.subtasks.iter().filter(|it| it.takes(prefix)).map(|it| it.name.clone()).collect()
    }

    /// What a new case in `folder` must meet. The folder need not exist yet.
    pub fn conditions_in(&self, folder: &Path) -> Vec<Condition> {
        self.prefix_of(folder).map(|prefix| self.conditions_at(&prefix)).unwrap_or_default()
    }

    /// A place in or below `out` for new cases of one subtask, or with `None` of any. It is in as
    /// few others with a `where` as can be. If `out` belongs to other subtasks, there may be none.
    pub fn destination(&self, out: &Path, subtask: Option<&Subtask>) -> Option<Destination> {
        let own = self.prefix_of(out);
        let wanted = || subtask.map_or(&self.subtasks[..], std::slice::from_ref).iter();
        let starts = wanted().rev().flat_map(|it| &it.patterns).filter_map(|it| self.start_of(it));
        let fitting = own.iter().cloned().chain(starts).filter_map(|prefix| {
            let inside = prefix.strip_prefix(own.as_ref()?)?.to_owned();
            wanted().any(|it| it.takes(&prefix)).then_some((prefix, inside))
        });
        let best = fitting.min_by_key(|(prefix, _)| {
            let is_shown = self.subtasks.iter().any(|it| it.is_visible && it.takes(prefix));
            (is_shown, self.conditions_at(prefix).len())
        });
        if let Some((prefix, inside)) = best {
            let (folder, start) = match inside.rsplit_once('/') {
                Some((folder, start)) => (out.join(folder), start),
                None => (out.to_owned(), inside.as_str()),
            };
            let (conditions, groups) = (self.conditions_at(&prefix), self.groups_at(&prefix));
            return Some(Destination { folder, prefix: start.into(), conditions, groups });
        } else if own.is_some_and(|own| self.subtasks.iter().any(|it| it.takes(&own))) {
            return None;
        }
        let is_plain = |letter: char| letter.is_alphanumeric() || letter == '_';
        let name = subtask.map(|it| it.name.replace(|letter| !is_plain(letter), "-") + "-");
        let conditions = subtask.iter().filter_map(|it| it.condition.clone()).collect();
        let groups = subtask.iter().map(|it| it.name.clone()).collect();
        Some(Destination {
            folder: out.into(),
            prefix: name.unwrap_or_default(),
            conditions,
            groups,
        })
    }

    fn conditions_at(&self, prefix: &str) -> Vec<Condition> {
        let taking = self.subtasks.iter().filter(|subtask| subtask.takes(prefix));
        taking.filter_map(|subtask| subtask.condition.clone()).collect()
    }

    /// What the names that a pattern selects start with, unless it is one case's name.
    fn start_of(&self, pattern: &str) -> Option<String> {
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        let start = match fixed_start(pattern) {
            _ if self.cases.iter().any(|case| *case.name == *pattern.as_bytes()) => return None,
            _ if pattern.split('/').any(|part| part == "..") => return None,
            folder if folder == pattern => format!("{}/", folder.trim_end_matches('/')),
            start if start.ends_with(char::is_alphanumeric) => format!("{start}-"),
            start => start.into(),
        };
        Some(start).filter(|start| !start.starts_with('/'))
    }

    /// What the names of the cases in `folder` start with, if it lies among the cases.
    fn prefix_of(&self, folder: &Path) -> Option<String> {
        let folder = std::path::absolute(folder).ok()?;
        let existing = folder.ancestors().find(|above| above.exists())?;
        let inside =
            path_within(existing, &self.origin.folder)?.join(folder.strip_prefix(existing).ok()?);
        inside.iter().map(|part| Some(format!("{}/", part.to_str()?))).collect()
    }
}
