//! Applying `[[group]]` to the cases that were found.

use std::collections::HashMap;

use toml::Spanned;

use super::cases::change_settings;
use super::keys::GroupTable;
use super::layers::Layers;
use super::{ConfigFile, nearest};
use crate::error::{Error, Result};
use crate::problem::case::{IssueKind, LayoutIssue};
use crate::problem::model::Problem;
use crate::problem::names::Names;
use crate::problem::roles::Condition;
use crate::problem::scoring::{Group, Scheme};
use crate::problem::subtasks::Subtask;

/// Replaces the problem's scoring, and which cases are visible, with the nearest groups.
pub(super) fn apply_groups(problem: &mut Problem, layers: &Layers) -> Result<()> {
    let nearest = layers.find(|keys| Some(&keys.group).filter(|tables| !tables.is_empty()));
    let Some((tables, config @ ConfigFile { path: Some(path), .. })) = nearest else {
        return Ok(());
    };
    let names = Names::of(&problem.cases);
    let members = tables.iter().map(|table| select(&names, table, config));
    let members = members.collect::<Result<Vec<_>>>()?;
    problem.scheme = scheme(problem.cases.len(), tables, &members, config)?;
    problem.solutions.iter_mut().for_each(|solution| solution.expected.scores.clear());
    problem.checks.custom_grader = None;
    let is_to_come = |table: &GroupTable| {
        let planned = Names::new(problem.plan.iter().map(|case| case.name.as_bytes()));
        planned.select_any(&table.patterns()).is_ok_and(|selected| !selected.is_empty())
    };
    let mut visible = vec![None; problem.cases.len()];
    for (table, members) in tables.iter().zip(&members) {
        members.iter().for_each(|&case| *visible[case].get_or_insert(false) |= table.visible);
        if members.is_empty() && !is_to_come(table) {
            let kind = IssueKind::GroupWithNoCase { line: config.line_of(&table.span_of_cases()) };
            let name = table.name.get_ref().as_str().into();
            problem.issues.push(LayoutIssue { path: path.clone(), name, kind });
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
        add_subtask(problem, table, members, config)?;
    }
    Ok(())
}

/// Holds a group's cases to its `where`, and lets validators know the group.
fn add_subtask(
    problem: &mut Problem,
    table: &GroupTable,
    cases: Vec<usize>,
    config: &ConfigFile,
) -> Result<()> {
    let (name, mut condition) = (table.name.get_ref().clone(), None);
    if let Some(written) = &table.condition {
        let origin = format!("the `where` of group {name}");
        let own = condition.insert(Condition { text: written.get_ref().clone(), origin });
        problem.roles.inputs.require_understood(std::slice::from_ref(own)).map_err(|error| {
            Error { advice: error.advice, ..config.error_at(written.span(), error.cause) }
        })?;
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
        let mut patterns = self.cases.as_ref().map(|it| it.get_ref().0.clone()).unwrap_or_default();
        if self.cases.is_none() || !self.generate.is_empty() {
            patterns.push(format!("{}/", self.name.get_ref()));
        }
        patterns
    }

    fn span_of_cases(&self) -> std::ops::Range<usize> {
        self.cases.as_ref().map_or(self.name.span(), Spanned::span)
    }
}

fn select(names: &Names, table: &GroupTable, config: &ConfigFile) -> Result<Vec<usize>> {
    names.select_any(&table.patterns()).map_err(|why| config.error_at(table.span_of_cases(), why))
}

fn scheme(
    cases: usize,
    tables: &[GroupTable],
    members: &[Vec<usize>],
    config: &ConfigFile,
) -> Result<Scheme> {
    let mut indices = HashMap::new();
    for (index, GroupTable { name, .. }) in tables.iter().enumerate() {
        if name.get_ref().is_empty() || indices.insert(name.get_ref().as_str(), index).is_some() {
            return Err(config.error_at(name.span(), "each group needs a name of its own"));
        }
    }
    let mut groups = Vec::new();
    for (table, members) in tables.iter().zip(members) {
        let points = table.points.0.clone();
        let mut group = Group::flat(table.name.get_ref(), members, points, table.scoring);
        if let Some(requires) = &table.requires {
            for name in &requires.get_ref().0 {
                group.requires.push(*indices.get(name.as_str()).ok_or_else(|| {
                    let meant =
                        nearest(name, tables.iter().map(|table| table.name.get_ref().as_str()));
                    (config.error_at(requires.span(), format!("no group is named `{name}`")))
                        .advise(format!("did you mean `{}`?", meant.unwrap_or_default()))
                })?);
            }
        }
        groups.push(group);
    }
    groups.push(Group::total(0..tables.len()));
    let scheme = Scheme::new(cases, groups);
    if let Err(cycle) = scheme.order() {
        let names =
            cycle.iter().chain(&cycle[..1]).map(|&index| tables[index].name.get_ref().as_str());
        let cause =
            format!("groups require each other: {}", names.collect::<Vec<_>>().join(" -> "));
        let first = &tables[cycle[0]];
        return Err(config.error_at(first.requires.as_ref().map_or(0..0, Spanned::span), cause));
    }
    Ok(scheme.with_full_marks())
}
