//! Building the tests that a package holds only as generator calls. They go to the user's cache,
//! where the test plan's manifest keeps them up to date.

use std::fs::{self, File};
use std::path::PathBuf;

use super::plan::{PlanAction, build_plan};
use crate::base::hash::Digest;
use crate::error::{Context, Error, Result};
use crate::judge::{Executor, Hidden, Judge, PlanSurvey};
use crate::problem::{CaseRecipe, Problem, Settings};
use crate::program::{Source, cache_entry};

const PYTHON_2: &str = "python2";

/// The package with all its selected tests. `progress` gets the number done, and of all.
pub fn build_package_tests(
    mut problem: Problem,
    settings: &Settings,
    progress: impl FnMut(usize, usize),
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

    let hidden = Hidden { secret: problem.secrets(), private: Vec::new() };
    let mut judge = Judge::new(&Executor::new(settings, hidden)?, settings, problem)?;
    try_python_2(&mut judge)?;
    let survey = PlanSurvey::new(&judge)?;
    let actions = survey.map(|survey| build_plan(&judge, &survey, progress)).transpose()?;
    if judge.executor.is_cancelled() {
        return Err(Error::new("stopped while building the package's tests"));
    }
    for (_, action) in actions.into_iter().flatten() {
        if let PlanAction::Failed(error) = action {
            let advice = error.advice.clone().or(advice_on_files(&judge.problem));
            return Err(judge.problem.origin.restate(Error { advice, ..error }));
        }
    }
    judge.problem.adopt_built_files();
    Ok(judge.problem)
}

/// For a failure of the main solution, which may have been written for the standard streams.
fn advice_on_files(problem: &Problem) -> Option<String> {
    let name = problem.io.input.as_ref()?;
    Some(format!(
        "in this problem programs read {name}, and not stdin; if the main solution does not, name \
         one that does with --reference, or correct the package's input and output files"
    ))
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
/// language that does not compile as Python 3 is tried as that.
fn try_python_2(judge: &mut Judge) -> Result<()> {
    let Some(CaseRecipe::Run(first)) = judge.problem.plan.first().map(|case| &case.recipe) else {
        return Ok(());
    };
    let source = first.source.clone();
    if source.language.is_some() || source.path.extension() != Some("py".as_ref()) {
        return Ok(());
    }
    let build = |source: &Source| {
        judge.executor.pool.alone(|worker| judge.tool(worker, source, "generator"))
    };
    let Err(error) = build(&source) else { return Ok(()) };
    let older = Source { language: Some(PYTHON_2.into()), ..source.clone() };
    if !judge.builder.can_build(&older) {
        return Err(error.advise("if it is written in Python 2, put `python2` on PATH"));
    }
    build(&older).map_err(|_| error)?;
    for case in &mut judge.problem.plan {
        if let CaseRecipe::Run(call) = &mut case.recipe
            && call.source == source
        {
            call.source = older.clone();
        }
    }
    Ok(())
}
