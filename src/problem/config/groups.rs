//! Applying `[[group]]` to the cases that were found.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::cases::change_settings;
use super::keys::GroupTable;
use super::sourced::Sourced;
use crate::base::text::ByteString;
use crate::error::Result;
use crate::problem::case::{Case, IssueKind, LayoutIssue};
use crate::problem::case_settings::JudgedBy;
use crate::problem::model::{Problem, Subtask};
use crate::problem::names::{NameIndex, nearest};
use crate::problem::roles::Condition;
use crate::problem::scoring::{Group, Points, Scheme};

/// Replaces the problem's scoring, and which cases are visible, with the nearest groups.
pub(super) fn apply_groups(problem: &mut Problem, tables: &[GroupTable]) -> Result<()> {
    if tables.is_empty() {
        return Ok(());
    }
    let names = NameIndex::of(&problem.cases);
    let members = tables.iter().map(|table| select(&names, table));
    let mut members = members.collect::<Result<Vec<_>>>()?;
    give_own_cases(problem, tables, &mut members)?;
    let held = tables
        .iter()
        .zip(&members)
        .map(|(table, own)| with_inherited(problem, table, own, &members));
    let held = held.collect::<Result<Vec<_>>>()?;
    problem.scheme = scheme(problem.cases.len(), tables, &held)?;
    problem.solutions.iter_mut().for_each(|solution| solution.expected.scores.clear());
    problem.checks.custom_grader = None;
    let is_to_come = |table: &GroupTable| {
        let planned = NameIndex::new(problem.plan.iter().map(|case| case.name.as_bytes()));
        planned.select_any(&table.patterns()).is_ok_and(|selected| !selected.is_empty())
    };
    let mut visible = vec![None; problem.cases.len()];
    for ((table, members), held) in tables.iter().zip(&members).zip(&held) {
        members.iter().for_each(|&case| *visible[case].get_or_insert(false) |= table.visible);
        if held.is_empty() && !is_to_come(table) {
            let line = table.cases.as_ref().map_or(table.name.line(), |cases| cases.line());
            let (path, name) =
                (table.name.file().unwrap_or(Path::new("")).into(), table.name.as_str().into());
            problem.issues.push(LayoutIssue {
                path,
                name,
                kind: IssueKind::GroupWithNoCase { line },
            });
        }
    }
    for (case, visible) in problem.cases.iter_mut().zip(visible) {
        case.visible = visible == Some(true);
        if visible.is_none() {
            let (path, name) = (case.input.clone(), case.name.clone());
            problem.issues.push(LayoutIssue { path, name, kind: IssueKind::CaseInNoGroup });
        }
    }
    for ((table, own), held) in tables.iter().zip(&members).zip(held) {
        add_subtask(problem, table, own, held)?;
    }
    Ok(())
}

/// A group's `own` cases and, if it inherits, those of all `groups` that meet its `where`.
fn with_inherited(
    problem: &Problem,
    table: &GroupTable,
    own: &[usize],
    groups: &[Vec<usize>],
) -> Result<Vec<usize>> {
    if !table.inherit {
        return Ok(own.into());
    } else if table.has_own_rules() || table.command.is_some() {
        let error = table.name.error("a group that is judged in its own way cannot `inherit`");
        return Err(error.advise("name its `cases`"));
    }
    let mut narrowed = None;
    if let (Some(declared), Some(written)) = (&problem.roles.inputs.format, &table.condition) {
        narrowed = Some(
            declared
                .narrowed(&[table.condition_of(written)])
                .map_err(|error| written.blame(error))?,
        );
    }
    let is_heir = |case: &Case| {
        let is_plain = case.settings.rules == 0 && case.settings.judged_by == JudgedBy::Output;
        is_plain && narrowed.as_ref().is_none_or(|narrowed| narrowed.accepts_file(&case.input))
    };
    let mut cases = Vec::from_iter(groups.iter().flatten().copied());
    cases.sort_unstable();
    cases.dedup();
    cases.retain(|index| own.binary_search(index).is_ok() || is_heir(&problem.cases[*index]));
    Ok(cases)
}

/// A group that is judged in its own way gets a copy of each case that a plain or an earlier group
/// has too, and a linter's group gets its one case. Their `rules` are then the group's place, from 1.
fn give_own_cases(
    problem: &mut Problem,
    tables: &[GroupTable],
    members: &mut [Vec<usize>],
) -> Result<()> {
    let plain = tables.iter().zip(&*members).filter(|(table, _)| !table.has_own_rules());
    let mut taken: HashSet<usize> = plain.flat_map(|(_, cases)| cases).copied().collect();
    for (place, (table, members)) in (1..).zip(tables.iter().zip(members)) {
        if let Some(case) = linter_case(table)? {
            *members = vec![problem.cases.len()];
            problem.cases.push(case);
        }
        if !table.has_own_rules() {
            continue;
        }
        for index in members.iter_mut().filter(|index| !taken.insert(**index)) {
            let case = &problem.cases[*index];
            let name = ByteString([table.name.as_bytes(), b"/", &case.name].concat());
            *index = problem.cases.len();
            problem.cases.push(Case { name, ..case.clone() });
        }
        members.sort_unstable();
        change_settings(&mut problem.cases, members.iter().copied(), |case| case.rules = place);
    }
    let mut names = HashSet::new();
    if !tables.iter().any(GroupTable::has_own_rules) {
        return Ok(());
    }
    match problem.cases.iter().find(|case| !names.insert(&case.name)) {
        Some(case) => {
            let cause =
                format!("two cases would be called `{}`", String::from_utf8_lossy(&case.name));
            Err(tables[case.settings.rules.max(1) - 1]
                .name
                .error(cause)
                .advise("give the group another name"))
        }
        None => Ok(()),
    }
}

fn linter_case(table: &GroupTable) -> Result<Option<Case>> {
    let Some(command) = &table.command else {
        return table
            .deduct
            .as_ref()
            .map_or(Ok(None), |deduct| Err(deduct.error("`deduct` needs a `command`")));
    };
    if table.cases.is_some() || !table.generate.is_empty() || table.sanitize {
        return Err(
            command.error("a group with a `command` runs that once, and has no cases to build for")
        );
    }
    let points = &table.points.0;
    let share = table
        .deduct
        .as_ref()
        .map(|deduct| if points.is_zero() { Points::whole(1) } else { &deduct.0 / points });
    let file = command.file().unwrap_or(Path::new("")).to_owned();
    Ok(Some(Case::judged_by(&table.name, file, JudgedBy::Linter(share))))
}

/// Holds a group's `own` cases to its `where`, and lets validators know the group of all its `cases`.
fn add_subtask(
    problem: &mut Problem,
    table: &GroupTable,
    own: &[usize],
    cases: Vec<usize>,
) -> Result<()> {
    let (name, mut condition) = (table.name.value.clone(), None);
    if let Some(written) = &table.condition {
        let rule = condition.insert(table.condition_of(written));
        let understood = problem.roles.inputs.require_understood(std::slice::from_ref(rule));
        understood.map_err(|error| written.blame(error))?;
    }
    change_settings(&mut problem.cases, own.iter().copied(), |case| {
        case.conditions.extend(condition.clone());
    });
    change_settings(&mut problem.cases, cases.iter().copied(), |case| {
        case.groups.insert(name.clone());
    });
    let patterns = table.patterns();
    problem.subtasks.push(Subtask { name, condition, cases, patterns, is_visible: table.visible });
    Ok(())
}

impl GroupTable {
    fn condition_of(&self, written: &Sourced<String>) -> Condition {
        let origin = format!("the `where` of group {}", self.name.value);
        Condition { text: written.value.clone(), origin }
    }

    pub(super) fn has_own_rules(&self) -> bool {
        self.submission.is_some() || self.sanitize || self.command.is_some()
    }

    /// Those of `cases` and, if there are none or it generates some, the folder of its name.
    fn patterns(&self) -> Vec<String> {
        let mut patterns = self.cases.as_ref().map(|it| it.0.clone()).unwrap_or_default();
        if self.cases.is_none() && self.command.is_none() || !self.generate.is_empty() {
            patterns.push(format!("{}/", &self.name.value));
        }
        patterns
    }
}

fn select(names: &NameIndex, table: &GroupTable) -> Result<Vec<usize>> {
    names.select_any(&table.patterns()).map_err(|why| match &table.cases {
        Some(cases) => cases.error(why),
        None => table.name.error(why),
    })
}

fn scheme(cases: usize, tables: &[GroupTable], members: &[Vec<usize>]) -> Result<Scheme> {
    let mut indices = HashMap::new();
    for (index, GroupTable { name, .. }) in tables.iter().enumerate() {
        if name.is_empty() || indices.insert(name.as_str(), index).is_some() {
            return Err(name.error("each group needs a name of its own"));
        }
    }
    let mut groups = Vec::new();
    for (table, members) in tables.iter().zip(members) {
        let points = table.points.0.clone();
        let mut group = Group::flat(&table.name.value, members, points, table.scoring);
        if let Some(requires) = &table.requires {
            for name in &requires.0 {
                let Some(&index) = indices.get(name.as_str()) else {
                    let meant = nearest(name, tables.iter().map(|table| table.name.as_str()))
                        .unwrap_or_default();
                    let error = requires.error(format!("no group is named `{name}`"));
                    return Err(error.advise(format!("did you mean `{meant}`?")));
                };
                group.requires.push(index);
            }
        }
        groups.push(group);
    }
    groups.push(Group::total(0..tables.len()));
    let scheme = Scheme::new(cases, groups);
    if let Err(cycle) = scheme.order() {
        let names = cycle.iter().chain(&cycle[..1]).map(|&index| tables[index].name.as_str());
        let cause =
            format!("groups require each other: {}", names.collect::<Vec<_>>().join(" -> "));
        let requires = tables[cycle[0]].requires.as_ref();
        return Err(requires.expect("a group on a cycle requires another").error(cause));
    }
    Ok(scheme.with_full_marks())
}
