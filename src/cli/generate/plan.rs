//! `grader gen` alone: the cases that the groups' `generate` lists ask for.

use crate::cli::Exit;
use crate::cli::flags::Flags;
use crate::error::{Error, Result};
use crate::generate::{PlanAction, build_plan};
use crate::judge::{Hidden, Judge, PlanSurvey};
use crate::report::terminal::{Console, print_error, setting as view, stress};

/// How many different errors are shown.
const MAX_ERRORS: usize = 5;

pub fn main(flags: &Flags) -> Result<Exit> {
    let mut console = Console::new(false);
    let (settings, mut problem) = flags.load(|request| request.has_planned_cases = true)?;
    // The same one on every machine, whatever toolchains it has.
    problem.adopt_accepted_as_reference(|_| true);
    let judge = Judge::standalone(problem, &settings, Hidden::default())?;
    let survey = PlanSurvey::new(&judge)?.ok_or_else(|| {
        Error::new("no [[group]] has a `generate` list to build")
            .advise("write one in grader.toml, or ask for cases with --count, --missing or --kill")
    })?;
    judge.problem.origin.require_writable("`gen`")?;
    let look = console.look;
    console.print(&(stress::config(look, &judge.problem) + &stress::answers(look, &judge.problem)));

    let actions = build_plan(&judge, &survey, |done, all| console.progress(done, all, "cases"))?;
    console.end_progress();
    if judge.executor.is_cancelled() {
        return Ok(Exit::Trouble);
    }
    console.print(&view::planned(look, &actions, console.elapsed()));
    console.finish()?;
    let mut errors: Vec<&Error> = Vec::new();
    for (_, action) in &actions {
        // The cases of one entry, and those that need one broken program, fail alike.
        if let PlanAction::Failed(error) = action
            && errors.iter().all(|known| (&known.path, known.line) != (&error.path, error.line))
        {
            errors.push(error);
        }
    }
    errors.iter().take(MAX_ERRORS).for_each(|error| print_error(error));
    Ok(if errors.is_empty() { Exit::Passed } else { Exit::Trouble })
}
