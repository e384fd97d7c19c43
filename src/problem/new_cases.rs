//! Where new cases go, and what the groups that will take them ask of their inputs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case_settings::CaseSettings;
use super::model::{Problem, Subtask};
use super::names::{NameIndex, fixed_start};
use super::paths::{is_within, path_within};
use super::roles::Condition;
use crate::error::{Error, Result};

/// Where new cases go, and what they must meet there.
#[derive(Debug)]
pub struct Destination {
    pub folder: PathBuf,
    /// What their names must start with.
    pub prefix: String,
    pub settings: CaseSettings,
}

/// Stands for a new case's name. No pattern is likely to spell it out.
const NEW_CASE: &str = "\u{1}";

impl Subtask {
    fn takes(&self, prefix: &str) -> bool {
        let name = [prefix, NEW_CASE].concat();
        let names = NameIndex::new([name.as_bytes()].into_iter());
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

    /// For new inputs in the groups that will take a case in `folder`, which need not exist yet. With
    /// `like_selected`, they are also in the groups that all selected cases are in.
    pub fn settings_in(&self, folder: Option<&Path>, like_selected: bool) -> CaseSettings {
        let prefix = folder.and_then(|folder| self.prefix_of(folder));
        let has_selected = |group: &Subtask| {
            let is_in = |&index: &usize| self.cases[index].settings.groups.contains(&group.name);
            like_selected && !self.selected.is_empty() && self.selected.iter().all(is_in)
        };
        self.settings_of_groups(|group| {
            prefix.as_ref().is_some_and(|prefix| group.takes(prefix)) || has_selected(group)
        })
    }

    fn settings_of_groups(&self, is_wanted: impl Fn(&Subtask) -> bool) -> CaseSettings {
        let groups = Vec::from_iter(self.subtasks.iter().filter(|group| is_wanted(group)));
        let settings =
            self.settings_for_new_inputs(groups.iter().flat_map(|group| &group.condition));
        CaseSettings { groups: groups.iter().map(|group| group.name.clone()).collect(), ..settings }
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
            let taking = Vec::from_iter(self.subtasks.iter().filter(|group| group.takes(prefix)));
            let conditions = taking.iter().flat_map(|group| &group.condition).count();
            (taking.iter().any(|group| group.is_visible), conditions)
        });
        if let Some((prefix, inside)) = best {
            let (folder, start) = match inside.rsplit_once('/') {
                Some((folder, start)) => (out.join(folder), start),
                None => (out.to_owned(), inside.as_str()),
            };
            let settings = self.settings_of_groups(|group| group.takes(&prefix));
            return Some(Destination { folder, prefix: start.into(), settings });
        } else if own.is_some_and(|own| self.subtasks.iter().any(|it| it.takes(&own))) {
            return None;
        }
        let is_plain = |letter: char| letter.is_alphanumeric() || letter == '_';
        let name = subtask.map(|it| it.name.replace(|letter| !is_plain(letter), "-") + "-");
        let settings =
            self.settings_of_groups(|group| subtask.is_some_and(|own| own.name == group.name));
        Some(Destination { folder: out.into(), prefix: name.unwrap_or_default(), settings })
    }

    /// Where a case of this name has its input and its answer, if `gen` makes them.
    pub fn planned_paths(&self, name: &str) -> [PathBuf; 2] {
        let first = self.cases.iter().find_map(|case| case.answer.as_ref()?.extension());
        let answer = if first == Some("ans".as_ref()) { "ans" } else { "out" };
        ["in", answer].map(|extension| self.origin.folder.join(format!("{name}.{extension}")))
    }

    /// How a new input's and answer's names must end in `folder`, if a `[layout]` has a say there.
    pub fn pair_endings(&self, folder: &Path) -> Result<Option<[String; 2]>> {
        let Some(layout) = &self.layout else { return Ok(None) };
        let path = Path::new(".").join(folder);
        let nearest = path.ancestors().find(|above| above.exists());
        if !nearest.is_some_and(|nearest| is_within(nearest, &self.origin.folder)) {
            return Ok(None);
        }
        layout.pair_endings().map(Some).ok_or_else(|| {
            Error::new("an input and an answer side by side make no case under this [layout]")
                .in_file(folder)
                .advise("save them outside the cases folder, and move them into place")
        })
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
