//! Applying `[[group]]` to the cases that were found.

use std::collections::HashMap;

use toml::Spanned;

use super::cases::change_settings;
use super::keys::GroupTable;
use super::layers::Layers;
use super::values::OneOrMore;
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
    let members = tables.iter().map(|table| select(&names, &table.cases, config));
    let members = members.collect::<Result<Vec<_>>>()?;
    problem.scheme = scheme(problem.cases.len(), tables, &members, config)?;
    problem.solutions.iter_mut().for_each(|solution| solution.expected.scores.clear());
    let mut visible = vec![None; problem.cases.len()];
    for (table, members) in tables.iter().zip(&members) {
        members.iter().for_each(|&case| *visible[case].get_or_insert(false) |= table.visible);
        if members.is_empty() {
            let kind = IssueKind::GroupWithNoCase { line: config.line_of(&table.cases.span()) };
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

/// Holds a group's cases to its `where`.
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
        let members = cases.iter().copied();
        change_settings(&mut problem.cases, members, |case| case.conditions.push(own.clone()));
    }
    let patterns = table.cases.get_ref().0.clone();
    problem.subtasks.push(Subtask { name, condition, cases, patterns, is_visible: table.visible });
    Ok(())
}

fn select(names: &Names, patterns: &Spanned<OneOrMore>, config: &ConfigFile) -> Result<Vec<usize>> {
    names.select_any(&patterns.get_ref().0).map_err(|why| config.error_at(patterns.span(), why))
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
