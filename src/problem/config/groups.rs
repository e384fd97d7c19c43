//! Applying `[[group]]` to the cases that were found.

use std::collections::HashMap;
use std::path::Path;

use super::cases::change_settings;
use super::keys::GroupTable;
use crate::error::Result;
use crate::problem::case::{IssueKind, LayoutIssue};
use crate::problem::model::{Problem, Subtask};
use crate::problem::names::{NameIndex, nearest};
use crate::problem::roles::Condition;
use crate::problem::scoring::{Group, Scheme};

/// Replaces the problem's scoring, and which cases are visible, with the nearest groups.
pub(super) fn apply_groups(problem: &mut Problem, tables: &[GroupTable]) -> Result<()> {
    if tables.is_empty() {
        return Ok(());
    }
    let names = NameIndex::of(&problem.cases);
    let members = tables.iter().map(|table| select(&names, table));
    let members = members.collect::<Result<Vec<_>>>()?;
    problem.scheme = scheme(problem.cases.len(), tables, &members)?;
    problem.solutions.iter_mut().for_each(|solution| solution.expected.scores.clear());
    problem.checks.custom_grader = None;
    let is_to_come = |table: &GroupTable| {
        let planned = NameIndex::new(problem.plan.iter().map(|case| case.name.as_bytes()));
        planned.select_any(&table.patterns()).is_ok_and(|selected| !selected.is_empty())
    };
    let mut visible = vec![None; problem.cases.len()];
    for (table, members) in tables.iter().zip(&members) {
        members.iter().for_each(|&case| *visible[case].get_or_insert(false) |= table.visible);
        if members.is_empty() && !is_to_come(table) {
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
    for (table, members) in tables.iter().zip(members) {
        add_subtask(problem, table, members)?;
    }
    Ok(())
}

/// Holds a group's cases to its `where`, and lets validators know the group.
fn add_subtask(problem: &mut Problem, table: &GroupTable, cases: Vec<usize>) -> Result<()> {
    let (name, mut condition) = (table.name.value.clone(), None);
    if let Some(written) = &table.condition {
        let origin = format!("the `where` of group {name}");
        let own = condition.insert(Condition { text: written.value.clone(), origin });
        let understood = problem.roles.inputs.require_understood(std::slice::from_ref(own));
        understood.map_err(|error| written.blame(error))?;
    }
    change_settings(&mut problem.cases, cases.iter().copied(), |case| {
        case.conditions.extend(condition.clone());
        case.groups.insert(name.clone());
    });
    let patterns = table.patterns();
    problem.subtasks.push(Subtask { name, condition, cases, patterns, is_visible: table.visible });
    Ok(())
}

impl GroupTable {
    /// Those of `cases` and, if there are none or it generates some, the folder of its name.
    fn patterns(&self) -> Vec<String> {
        let mut patterns = self.cases.as_ref().map(|it| it.0.clone()).unwrap_or_default();
        if self.cases.is_none() || !self.generate.is_empty() {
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
