//! Reading the groups' `generate` lists, as the cases that they ask for.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::keys::{Config, GroupTable, PlanEntry, PlanTable};
use super::sourced::Sourced;
use crate::base::hash::Digest;
use crate::error::Result;
use crate::format::{DrawRequest, Shape};
use crate::problem::case::{Case, IssueKind, LayoutIssue};
use crate::problem::model::Problem;
use crate::problem::plan::{CaseRecipe, PlannedCase};
use crate::problem::roles::GeneratorCall;

const MAX_COUNT: u32 = 10_000;
/// A longer name is cut, and ends in a hash.
const MAX_NAME: usize = 48;

/// Gives the problem its plan. A planned case that is not there is an issue, except to `gen`, which
/// needs it among the cases to know its settings.
pub(super) fn apply_plan(problem: &mut Problem, keys: &Config, is_for_gen: bool) -> Result<()> {
    if keys.group.iter().all(|table| table.generate.is_empty()) {
        return Ok(());
    }
    for table in keys.group.iter().filter(|table| !table.generate.is_empty()) {
        let obstacle = match problem.package {
            Some(_) => Some("a package keeps its cases by its own rules"),
            None if problem.layout.is_some() => Some("[layout] would not find them"),
            None if !is_plain_name(&table.name.value) => Some("this is no name for a folder"),
            None => None,
        };
        if let Some(obstacle) = obstacle {
            let cause =
                format!("`generate` writes pairs to a folder of the group's name, and {obstacle}");
            return Err(table.name.error(cause));
        }
        let mut taken = HashSet::new();
        for entry in &table.generate {
            for shape in shapes_of(problem, table, entry)? {
                problem.plan.extend(cases_of(table, entry, shape, &mut taken)?);
            }
        }
    }
    let present: HashSet<&[u8]> = problem.cases.iter().map(|case| &*case.name).collect();
    let absent = problem.plan.iter().filter(|case| !present.contains(case.name.as_bytes()));
    let absent: Vec<_> =
        absent.map(|case| (&case.name, problem.planned_paths(&case.name))).collect();
    let names: HashSet<&[u8]> = absent.iter().map(|(name, _)| name.as_bytes()).collect();
    problem.issues.retain(|issue| !names.contains(&*issue.name));
    let settings = Arc::default();
    for (name, [input, answer]) in absent {
        let name = name.as_str().into();
        if is_for_gen {
            problem.cases.push(Case::new(name, input, Err(answer), &settings));
        } else {
            problem.issues.push(LayoutIssue { path: input, name, kind: IssueKind::NotGenerated });
        }
    }
    Ok(())
}

/// The shapes in which an entry's cases are made, of which `None` is any.
fn shapes_of(
    problem: &Problem,
    group: &GroupTable,
    entry: &Sourced<PlanEntry>,
) -> Result<Vec<Option<Shape>>> {
    let PlanEntry::Table(PlanTable { size, shape, run, r#where, .. }) = &entry.value else {
        return Ok(vec![None]);
    };
    if size.is_none() && shape.is_none() {
        return Ok(vec![None]);
    }
    let (Some(declared), None) = (&problem.roles.inputs.format, run) else {
        return Err(entry
            .error("`size` and `shape` are for cases that are drawn from a format")
            .advise("give the config a `format`, and the entry no `run`"));
    };
    // A condition can make a graph of a list. A faulty one is reported where it is used.
    let mut format = declared.format.clone();
    for condition in group.condition.iter().map(|written| &written.value).chain(r#where) {
        format = format.with(condition, "").unwrap_or(format);
    }
    let known = format.shapes();
    match *shape {
        Some(Shape::All) => Ok(known.into_iter().map(Some).collect()),
        Some(shape) if !known.contains(&shape) => {
            let names = Vec::from_iter(known.into_iter().map(Shape::name)).join(", ");
            let cause = format!("nothing in the format can take the shape `{}`", shape.name());
            Err(entry.error(cause).advise(format!("its shapes are {names}")))
        }
        shape => Ok(vec![shape]),
    }
}

/// `taken` holds the names and the recipes of the group's earlier entries.
fn cases_of(
    group: &GroupTable,
    entry: &Sourced<PlanEntry>,
    shape: Option<Shape>,
    taken: &mut HashSet<String>,
) -> Result<Vec<PlannedCase>> {
    let fault = |cause: &str| entry.error(cause);
    let PlanTable { run, r#where, size, shape: written, count, mut name } = match &entry.value {
        PlanEntry::Call(call) => PlanTable { run: Some(call.clone()), ..PlanTable::default() },
        PlanEntry::Table(table) => table.clone(),
    };
    let (mut recipe, mut words, mut text) = match (run, r#where.clone()) {
        (Some(_), Some(_)) => {
            return Err(fault("`run` and `where` are two ways to make a case")
                .advise("keep one; a `where` of the group itself holds for all of its cases"));
        }
        (Some(line), None) => {
            let call = GeneratorCall::parse(Path::new(&line), |path| entry.resolve(path));
            let call = call.map_err(|why| fault(&why))?;
            let words = call.words().join(" ");
            (CaseRecipe::Run(call.into()), words, Vec::from_iter(line.split_whitespace()).join(" "))
        }
        (None, Some(condition)) => {
            let (words, text) = (in_words(&condition), condition.split_whitespace().collect());
            (CaseRecipe::Draw(Some(condition)), words, text)
        }
        (None, None) => (CaseRecipe::Draw(None), "random".into(), String::new()),
    };
    if size.is_some() || shape.is_some() {
        let parts = [size.map(|_| "max".into()), shape.map(Shape::name)];
        let label = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        words = if r#where.is_some() { format!("{words} {label}") } else { label.clone() };
        text += &format!("/{label}");
        let request = DrawRequest { is_largest: size.is_some(), shape, is_rough: false };
        recipe = CaseRecipe::Shaped(request, r#where);
    }
    if let (Some(name), Some(shape), Some(Shape::All)) = (&mut name, shape, written) {
        *name += &format!("-{}", shape.name());
    }
    if count.is_some_and(|count| !(1..=MAX_COUNT).contains(&count)) {
        return Err(fault(&format!("`count` must be from 1 to {MAX_COUNT}")));
    }
    if count > Some(1) && matches!(&recipe, CaseRecipe::Run(call) if !call.takes_seed()) {
        return Err(fault("these cases would all be the same")
            .advise("put {seed} among the arguments, and seed the generator with it"));
    }
    if name.as_ref().is_some_and(|name| !is_plain_name(name) || name.contains('.')) {
        return Err(fault("`name` must be a plain file name, with no dot"));
    }
    if !taken.insert(format!("/{text}/{name:?}")) {
        return Err(fault("the group has this entry already").advise("give the first a `count`"));
    }

    let numbered = |stem: &str| match count {
        Some(count) => (1..=count).map(|number| format!("{stem}-{number}")).collect(),
        None => vec![stem.to_owned()],
    };
    let stem = name.clone().unwrap_or_else(|| slug(&words));
    let mut names: Vec<String> = numbered(&stem);
    let clashes = |names: &[String]| names.iter().any(|name| taken.contains(&name.to_lowercase()));
    if name.is_none() && (stem.len() > MAX_NAME || clashes(&names)) {
        let hash = Digest::of(&text).to_string();
        names = numbered(&format!("{stem:.MAX_NAME$}-{hash:.6}"));
    }
    if clashes(&names) {
        return Err(fault("an earlier entry has a case of this name"));
    }
    taken.extend(names.iter().map(|name| name.to_lowercase()));

    let group = &group.name.value;
    let place = (entry.file().unwrap_or(Path::new("")).to_owned(), entry.line());
    let case = |(index, own): (usize, String)| PlannedCase {
        name: format!("{group}/{own}"),
        recipe: recipe.clone(),
        seed: Digest::of(&(group, &text, &name, index as u32)).as_seed(),
        is_first: index == 0,
        place: place.clone(),
    };
    Ok(names.into_iter().enumerate().map(case).collect())
}

fn is_plain_name(name: &str) -> bool {
    let is_odd = |letter: char| letter.is_control() || "/\\*?[{".contains(letter);
    !name.is_empty()
        && !name.contains(is_odd)
        && !crate::base::junk::is_junk_or_backup(name.as_ref())
}

fn in_words(condition: &str) -> String {
    let signs = [("<=", " le "), (">=", " ge "), ("!=", " ne "), ("<", " lt "), (">", " gt ")];
    signs.iter().fold(condition.into(), |text: String, (sign, word)| text.replace(sign, word))
}

/// The letters and digits of some words, with a dash between their runs.
fn slug(words: &str) -> String {
    let runs = words.split(|letter: char| !letter.is_ascii_alphanumeric());
    let slug = Vec::from_iter(runs.filter(|run| !run.is_empty())).join("-");
    if slug.is_empty() { "case".into() } else { slug }
}
