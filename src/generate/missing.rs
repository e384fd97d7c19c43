//! Writing the cases that a suite lacks, each named for a gap that it closes.

use std::path::Path;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::format::Reach;
use crate::inputs::CaseFactory;
use crate::inputs::{PairFolder, SavedPair};
use crate::judge::Data;
use crate::problem::Subtask;

/// Saves the pairs in or below `out`. Returns the groups that miss cases, and for which `out` has
/// no place.
pub fn write_missing<'a>(
    factory: CaseFactory<'a>,
    out: &Path,
    tell: &mut dyn FnMut(SavedPair),
) -> Result<Vec<&'a Subtask>> {
    let problem = &factory.judge.problem;
    if problem.roles.inputs.format.is_some() {
        return close_bounds(factory, out, tell);
    }
    let model = problem.roles.inputs.model.as_ref();
    let coverage = model.and_then(|model| model.coverage()).ok_or_else(|| {
        Error::new("without a format it is not known which cases are missing").advise(
            "name one with --format or `format` in grader.toml, or ask a generator for some \
             cases with --count",
        )
    })?;
    for case in problem.cases.iter().take_while(|_| !factory.is_cancelled()) {
        coverage.add(&Data::File(case.input.clone()).for_model()?);
    }
    save(factory, out, "", coverage.fill(), tell)?;
    Ok(Vec::new())
}

/// The groups come first, since their new cases also count for the suite.
fn close_bounds<'a>(
    factory: CaseFactory<'a>,
    out: &Path,
    tell: &mut dyn FnMut(SavedPair),
) -> Result<Vec<&'a Subtask>> {
    let (judge, problem) = (factory.judge, &factory.judge.problem);
    let Some(declared) = &problem.roles.inputs.format else { return Ok(Vec::new()) };
    crate::base::threads::start()?;
    let reaches = problem.cases.par_iter().map(|case| judge.reach(case));
    let reaches = reaches.collect::<Result<Vec<_>>>()?;
    let mut of_suite = Reach::nothing(&declared.format);
    reaches.iter().flatten().for_each(|reach| of_suite.add(reach));
    // What was written so far, and the conditions of the groups that took it.
    let mut added: Vec<(Vec<_>, Reach)> = Vec::new();

    let mut unplaced = Vec::new();
    let narrowed = problem.subtasks.iter().filter(|subtask| subtask.condition.is_some());
    for subtask in narrowed.map(Some).chain([None]).take_while(|_| !factory.is_cancelled()) {
        let own = subtask.and_then(|subtask| subtask.condition.as_ref());
        let mut reach = Reach::nothing(&declared.format);
        match subtask {
            Some(subtask) => {
                subtask
                    .cases
                    .iter()
                    .flat_map(|&case| &reaches[case])
                    .for_each(|more| reach.add(more));
            }
            None => reach.add(&of_suite),
        }
        for (conditions, more) in &added {
            if own.is_none_or(|own| conditions.contains(own)) {
                reach.add(more);
            }
        }
        let destination = problem.destination(out, subtask);
        let settings = match &destination {
            Some(destination) => destination.settings.clone(),
            None => problem.settings_for_new_inputs(own),
        };
        let format = &declared.narrowed(&settings.conditions)?.format;
        let inputs = judge.executor.pool.alone(|worker| {
            format.fill(&mut reach, |input| {
                let objection = judge.ask_programs(worker, &Data::Memory(input.into()), &settings);
                objection.map(|objection| objection.is_none())
            })
        })?;
        let Some(destination) = destination else {
            unplaced.extend(subtask.filter(|_| !inputs.is_empty()));
            continue;
        };
        for (_, input) in &inputs {
            let more = format.validate(&input[..]).ok().and_then(Result::ok);
            added.extend(more.map(|more| (settings.conditions.clone(), more)));
        }
        let named = inputs.into_iter().map(|(gap, input)| (gap.name, input)).collect();
        let factory = CaseFactory { settings: &settings, ..factory };
        save(factory, &destination.folder, &destination.prefix, named, tell)?;
    }
    Ok(unplaced)
}

fn save(
    factory: CaseFactory,
    folder: &Path,
    prefix: &str,
    inputs: Vec<(String, Vec<u8>)>,
    tell: &mut dyn FnMut(SavedPair),
) -> Result<()> {
    let folder = PairFolder::new(folder)?.named_for(&factory.judge.problem)?;
    for (name, input) in inputs.into_iter().take_while(|_| !factory.is_cancelled()) {
        let name = [prefix, &name].concat();
        let input = Data::Memory(input);
        let pair = factory.judge.executor.pool.alone(|worker| {
            factory.require_valid(worker, &input)?;
            factory.answered(worker, input)
        });
        let pair = pair
            .map_err(|error| Error { cause: format!("case {name}: {}", error.cause), ..error })?;
        tell(folder.save(&name, &pair)?);
    }
    Ok(())
}
