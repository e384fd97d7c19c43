//! `grader check`: whether a folder of cases can be trusted.

use std::path::PathBuf;

use super::Exit;
use super::flags::Flags;
use super::outputs::Outputs;
use super::overwrite::Guard;
use crate::check::{self, Checked, SetEvent};
use crate::error::Result;
use crate::judge::{Executor, Hidden};
use crate::problem::{Loaded, Problem, SetFacts, Settings};
use crate::report::escape;
use crate::report::terminal::{self, Console, audit as view};
use crate::results::{ProblemResults, Results};

const EXAMPLES: &str = "\
Examples:
  grader check tests.zip                                The files alone
  grader check --validator val.cpp --reference sol.py   Also each input and each answer
  grader check --format input.fmt                       Also each input, and the bounds reached
  grader check --solutions solutions                    Also expected verdicts and the time limit
  grader check contest                                  Each package or configured folder in it
  grader check --fix                                    Fix BOMs, UTF-16, CRLF and final newlines";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The same as --cases
    #[arg(value_name = "PATH", conflicts_with = "cases")]
    path: Option<PathBuf>,
    /// Fix BOMs, UTF-16, CRLF, final newlines, and spacing that the validator rejects
    #[arg(long)]
    fix: bool,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
    /// Run a solution on every case, however often it runs out of time
    #[arg(long)]
    exhaustive: bool,
    /// Reuse no result of an earlier check
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn main(args: &Args) -> Result<Exit> {
    let loaded = args
        .flags
        .load_all(|request| request.cases = request.cases.take().or(args.path.clone()))?;
    let guard = Guard::new(loaded.problems.iter().flat_map(|member| &member.problem), Vec::new());
    let mut console = args.outputs.console(&loaded.settings.report, &guard)?;
    if let Some(facts) = loaded.set.clone() {
        return check_set(args, &loaded, facts, &mut console);
    }
    let (settings, problem) = loaded.one()?;
    check_one(args, &settings, problem, &mut console)
}

fn check_set(args: &Args, set: &Loaded, facts: SetFacts, console: &mut Console) -> Result<Exit> {
    let secret = [args.outputs.paths(), set.secrets.clone()].concat();
    let executor = Executor::new(&set.settings, Hidden { secret, private: Vec::new() })?;
    let (look, all) = (console.look, set.problems.len());
    console.print(&(terminal::set::header(look, &facts, all) + "\n"));
    let widths =
        set.problems.iter().map(|member| escape::width(&escape::line(member.label.name())));
    let width = widths.max().unwrap_or(0);
    let problems =
        check::check_set(&executor, &set.problems, args.options(), &mut |event| match event {
            SetEvent::Checked(checked) => {
                console.print(&terminal::set::checked(look, checked, width))
            }
            SetEvent::Progress { done, activity } => {
                console.progress(done, all, &format!("problems ({})", escape::line(activity)));
            }
        })?;
    console.end_progress();
    let results = Results::new(Some(facts), problems);
    console.print(&view::summary(look, &results.problems, Some(console.elapsed())));
    args.outputs.write(&results)?;
    console.finish()?;
    Ok(exit(&results))
}

fn check_one(
    args: &Args,
    settings: &Settings,
    problem: Problem,
    console: &mut Console,
) -> Result<Exit> {
    let hidden =
        Hidden { secret: [args.outputs.paths(), problem.secrets()].concat(), private: Vec::new() };
    let executor = Executor::new(settings, hidden)?;
    let (look, options) = (console.look, args.options());
    let progress = &mut |done, all, what: &str| console.progress(done, all, what);
    let (judge, results) = check::prepare(&executor, settings, problem, options, progress)?;
    console.print(&terminal::problem_header(look, &results, judge.problem.selected.len()));

    let Checked { results, trouble, fixed } =
        check::examine(judge, results, options, &mut |done, all, what| {
            console.progress(done, all, what)
        });
    console.end_progress();
    console.print(&fixed.map(|fixed| view::fixed(look, &fixed)).unwrap_or_default());
    console.print(&view::problem(look, &results, Some(console.elapsed())));
    let results = Results::from(results);
    args.outputs.write(&results)?;
    console.finish()?;
    trouble.map_or(Ok(exit(&results)), Err)
}

impl Args {
    fn options(&self) -> check::CheckOptions {
        let Self { strict, exhaustive, fix, fresh, .. } = *self;
        check::CheckOptions { strict, exhaustive, fix, fresh, replays: self.outputs.any() }
    }
}

/// The exit code that a check's results call for.
pub(super) fn exit(results: &Results) -> Exit {
    match check::errors(results.all_findings()) {
        _ if results.problems.iter().any(ProblemResults::is_unfinished) => Exit::Trouble,
        0 => Exit::Passed,
        _ => Exit::Failed,
    }
}
