//! Applying `[[group]]` and `[[case]]` to the cases that were found.

use std::collections::HashMap;
use std::sync::Arc;

use toml::Spanned;

use super::case::{Case, CaseSettings, Irregular, Irregularity};
use super::config::{ConfigFile, GroupTable, OneOrMore, nearest};
use super::model::Problem;
use super::names::Names;
use super::scoring::{Group, Scheme};
use crate::error::Result;

/// Replaces the problem's scoring, and which cases are visible, with the config's groups.
///
/// The groups of a `foreign` config are left out if they match nothing.
pub(super) fn apply_groups(
    problem: &mut Problem,
    config: &ConfigFile,
    foreign: bool,
) -> Result<()> {
    let (tables, Some(path)) = (&config.keys.group, &config.path) else { return Ok(()) };
    if tables.is_empty() {
        return Ok(());
    }
    let names = Names::of(&problem.cases);
    let members = tables.iter().map(|table| select(&names, &table.cases, config));
    let members = members.collect::<Result<Vec<_>>>()?;
    let scheme = scheme(problem.cases.len(), tables, &members, config)?;
    if foreign && members.iter().all(Vec::is_empty) {
        let note = format!("the groups in {} match none of these cases", path.display());
        problem.notes.push(format!("{note}, so cases count equally"));
        return Ok(());
    }
    problem.scheme = scheme;
    problem.solutions.iter_mut().for_each(|solution| solution.expected.scores.clear());
    let mut visible = vec![None; problem.cases.len()];
    for (table, members) in tables.iter().zip(&members) {
        members.iter().for_each(|&case| *visible[case].get_or_insert(false) |= table.visible);
        if members.is_empty() {
            let kind = Irregular::GroupWithNoCase { line: config.line_of(&table.cases.span()) };
            let name = table.name.get_ref().as_str().into();
            problem.irregularities.push(Irregularity { path: path.clone(), name, kind });
        }
    }
    for (case, visible) in problem.cases.iter_mut().zip(visible) {
        case.visible = visible == Some(true);
        if visible.is_none() {
            let (path, name) = (case.input.clone(), case.name.clone());
            problem.irregularities.push(Irregularity {
                path,
                name,
                kind: Irregular::CaseInNoGroup,
            });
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
    let mut places = HashMap::new();
    for (place, GroupTable { name, .. }) in tables.iter().enumerate() {
        if name.get_ref().is_empty() || places.insert(name.get_ref().as_str(), place).is_some() {
            return Err(config.error_at(name.span(), "each group needs a name of its own"));
        }
    }
    let mut groups = Vec::new();
    for (table, members) in tables.iter().zip(members) {
        let points = table.points.0.clone();
        let mut group = Group::flat(table.name.get_ref(), members, points, table.scoring);
        if let Some(requires) = &table.requires {
            for name in &requires.get_ref().0 {
                group.requires.push(*places.get(name.as_str()).ok_or_else(|| {
                    let meant = nearest(name, tables.iter().map(|it| it.name.get_ref().as_str()));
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
        let names = cycle.iter().chain(&cycle[..1]).map(|&it| tables[it].name.get_ref().as_str());
        let cause =
            format!("groups require each other: {}", names.collect::<Vec<_>>().join(" -> "));
        let first = &tables[cycle[0]];
        return Err(config.error_at(first.requires.as_ref().map_or(0..0, Spanned::span), cause));
    }
    Ok(scheme.with_full_marks())
}

/// Gives cases the arguments and exit codes of `[[case]]`. A name that matches nothing is an
/// error, unless the config is `foreign`.
pub(super) fn apply_cases(cases: &mut [Case], config: &ConfigFile, foreign: bool) -> Result<()> {
    if config.keys.case.is_empty() || cases.is_empty() {
        return Ok(());
    }
    let names = Names::of(cases);
    let mut selections = Vec::new();
    for table in &config.keys.case {
        let mut places = Vec::new();
        for pattern in &table.name.get_ref().0 {
            let error = |cause| config.error_at(table.name.span(), cause);
            let matched = names.select(pattern).map_err(error)?;
            if matched.is_empty() && !foreign {
                let cause = format!("`{pattern}` matches no case");
                return Err(error(cause).advise(names.advice(pattern)));
            }
            places.extend(matched);
        }
        selections.push(places);
    }
    for (table, places) in config.keys.case.iter().zip(selections) {
        change_settings(cases, places, |settings| {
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
    places: impl IntoIterator<Item = usize>,
    change: impl Fn(&mut CaseSettings),
) {
    let mut last: Option<(Arc<CaseSettings>, Arc<CaseSettings>)> = None;
    for place in places {
        let settings = &mut cases[place].settings;
        last.take_if(|(old, _)| !Arc::ptr_eq(old, settings));
        let (_, new) = last.get_or_insert_with(|| {
            let mut new = CaseSettings::clone(settings);
            change(&mut new);
            (Arc::clone(settings), Arc::new(new))
        });
        *settings = Arc::clone(new);
    }
}
