//! Building the tests that a package holds only as generator calls. They go to the user's cache,
//! where the test plan's manifest keeps them up to date.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::PathBuf;

use super::plan::{PlanAction, build_plan};
use crate::base::hash::Digest;
use crate::error::{Context, Error, Result};
use crate::judge::{Executor, Hidden, Judge, PlanSurvey};
use crate::problem::{CaseRecipe, Io, Problem, Settings};
use crate::program::{Source, cache_entry};

const PYTHON_2: &str = "python2";

/// The package with all its tests. `progress` gets the number done, and of all.
pub fn build_package_tests(
    mut problem: Problem,
    settings: &Settings,
    mut progress: impl FnMut(usize, usize),
) -> Result<Problem> {
    problem.adopt_accepted_as_reference(|_| true);
    if problem.roles.answers.solver.is_none() {
        return Err(Error::new("the package has no tests, and no main solution to answer them")
            .in_file(&problem.origin.given)
            .advise("name a correct solution with --reference"));
    }
    let folder = folder_for(&problem)?;
    // Another grader may be building the same tests.
    let turn = File::create(folder.join("lock")).cannot_at("write", &folder)?;
    turn.lock().cannot_at("lock", &folder)?;
    problem.place_missing_files_in(folder);
    // Fingerprints of the cases read them all, whichever are selected.
    let selected = std::mem::replace(&mut problem.selected, (0..problem.cases.len()).collect());

    let hidden = Hidden { secret: problem.secrets(), private: Vec::new() };
    let mut judge = Judge::new(&Executor::new(settings, hidden)?, settings, problem)?;
    let mut failures = build(&judge, &mut progress)?;
    if let Some(first) = failures.first()
        && try_python_2(&mut judge, first)?
    {
        failures = build(&judge, &mut progress)?;
    }
    if let Some((_, error)) = failures.first()
        && !try_standard_streams(&mut judge, &failures, &mut progress)?
    {
        return Err(judge.problem.origin.restate(error.clone()));
    }
    judge.problem.adopt_built_files();
    judge.problem.selected = selected;
    Ok(judge.problem)
}

/// Gives the cases that could not be built, by name.
fn build(judge: &Judge, progress: impl FnMut(usize, usize)) -> Result<Vec<(String, Error)>> {
    let Some(survey) = PlanSurvey::new(judge)? else { return Ok(Vec::new()) };
    let actions = build_plan(judge, &survey, progress)?;
    if judge.executor.is_cancelled() {
        return Err(Error::new("stopped while building the package's tests"));
    }
    let failure = |(name, action)| match action {
        PlanAction::Failed(error) => Some((name, error)),
        _ => None,
    };
    Ok(actions.into_iter().filter_map(failure).collect())
}

/// The main solution of a task with named files may have been written only to answer the tests, on
/// stdin and stdout. Says whether it answers all the `failures` in that way.
fn try_standard_streams(
    judge: &mut Judge,
    failures: &[(String, Error)],
    progress: impl FnMut(usize, usize),
) -> Result<bool> {
    if judge.problem.io == Io::default() {
        return Ok(false);
    }
    let named = std::mem::take(&mut judge.problem.io);
    let outcome = build(judge, progress);
    judge.problem.io = named;
    // One that does use the files may find none, and end without a word.
    let retried: HashSet<_> = failures.iter().map(|(name, _)| name.as_bytes()).collect();
    let mut is_answered = true;
    for case in judge.problem.cases.iter().filter(|case| retried.contains(&*case.name)) {
        let answer = case.answer_path();
        if answer.metadata().is_ok_and(|file| file.len() == 0) {
            fs::remove_file(answer).cannot_at("remove", answer)?;
            is_answered = false;
        }
    }
    Ok(outcome?.is_empty() && is_answered)
}

/// Runs with different references may overlap, so each has a folder of its own.
fn folder_for(problem: &Problem) -> Result<PathBuf> {
    let reference = problem.roles.answers.reference().map(|source| problem.shown(&source.path));
    let paths = reference.iter().chain([&problem.origin.given]).flat_map(std::path::absolute);
    let names = Vec::from_iter(paths.map(PathBuf::into_os_string));
    let folder = cache_entry("tests", Digest::of(&names))?;
    fs::create_dir_all(&folder).cannot_at("write", &folder)?;
    Ok(folder)
}

/// To the setters of older tasks, `python` and `pypy` were Python 2. So a generator of no declared
/// language that fails as Python 3 is tried as that. Says whether the plan now has it so.
fn try_python_2(judge: &mut Judge, (name, failure): &(String, Error)) -> Result<bool> {
    let failed = judge.problem.plan.iter().find(|case| *case.name == **name);
    let Some(CaseRecipe::Run(call)) = failed.map(|case| &case.recipe) else { return Ok(false) };
    let source = call.source.clone();
    if source.language.is_some() || source.path.extension() != Some("py".as_ref()) {
        return Ok(false);
    }
    let args = Vec::from_iter(call.args.iter().map(Into::into));
    let pool = &judge.executor.pool;
    let compile = |source| pool.alone(|worker| judge.tool(worker, source, "generator")).ok();
    let succeeds = |tool| pool.alone(|worker| judge.produce(worker, tool, &args)).is_ok();
    let older = Source { language: Some(PYTHON_2.into()), ..source.clone() };
    let has_compiled = match &(compile(&source), compile(&older)) {
        (None, None) if !judge.builder.can_build(&older) => {
            let failure = judge.problem.origin.restate(failure.clone());
            return Err(failure.advise("if it is written in Python 2, put `python2` on PATH"));
        }
        (None, Some(_)) => false,
        (Some(new), Some(old)) if succeeds(old) && !succeeds(new) => true,
        _ => return Ok(false),
    };
    let mut remade = HashSet::new();
    for case in &mut judge.problem.plan {
        if let CaseRecipe::Run(call) = &mut case.recipe
            && call.source == source
        {
            call.source = older.clone();
            remade.extend(has_compiled.then_some(case.name.as_bytes()));
        }
    }
    // What it has printed as Python 3 may differ, if only by a division.
    for case in judge.problem.cases.iter().filter(|case| remade.contains(&*case.name)) {
        if case.input.exists() {
            fs::remove_file(&case.input).cannot_at("remove", &case.input)?;
        }
    }
    Ok(true)
}
