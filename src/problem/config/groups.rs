//! Applying `[[group]]` and `[[case]]` to the cases that were found.

use std::collections::HashMap;
use std::sync::Arc;

use toml::Spanned;

use super::keys::GroupTable;
use super::layers::{Layer, Layers, Reach};
use super::values::OneOrMore;
use super::{ConfigFile, nearest};
use crate::error::Result;
use crate::problem::case::{Case, CaseSettings, IssueKind, LayoutIssue};
use crate::problem::model::Problem;
use crate::problem::names::Names;
use crate::problem::scoring::{Group, Scheme};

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

/// Gives cases the arguments and exit codes of `[[case]]`, the nearest tables last.
pub(super) fn apply_cases(cases: &mut [Case], layers: &Layers) -> Result<()> {
    if cases.is_empty() {
        return Ok(());
    }
    layers.0.iter().rev().try_for_each(|layer| apply_case_tables(cases, layer))
}

/// A name that matches nothing is an error, unless it is a default for several problems.
fn apply_case_tables(cases: &mut [Case], layer: &Layer) -> Result<()> {
    let (config, tables) = (layer.file, &layer.keys.case);
    if tables.is_empty() {
        return Ok(());
    }
    let names = Names::of(cases);
    let mut selections = Vec::new();
    for table in tables {
        let mut indices = Vec::new();
        for pattern in &table.name.get_ref().0 {
            let error = |cause| config.error_at(table.name.span(), cause);
            let matched = names.select(pattern).map_err(error)?;
            if matched.is_empty() && layer.reach == Reach::Own {
                let cause = format!("`{pattern}` matches no case");
                return Err(error(cause).advise(names.advice(pattern)));
            }
            indices.extend(matched);
        }
        selections.push(indices);
    }
    for (table, indices) in tables.iter().zip(selections) {
        change_settings(cases, indices, |settings| {
            if let Some(args) = &table.args {
                settings.args.clone_from(&args.0);
            }
            settings.exit_code = table.exit_code.unwrap_or(settings.exit_code);
        });
    }
    Ok(())
}

/// Changes the settings of some cases. Neighbours that shared theirs go on sharing.
pub(super) fn change_settings(
    cases: &mut [Case],
    indices: impl IntoIterator<Item = usize>,
    change: impl Fn(&mut CaseSettings),
) {
    let mut last: Option<(Arc<CaseSettings>, Arc<CaseSettings>)> = None;
    for index in indices {
        let settings = &mut cases[index].settings;
        last.take_if(|(old, _)| !Arc::ptr_eq(old, settings));
        let (_, new) = last.get_or_insert_with(|| {
            let mut new = CaseSettings::clone(settings);
            change(&mut new);
            (Arc::clone(settings), Arc::new(new))
        });
        *settings = Arc::clone(new);
    }
}
