//! `grader check`: whether a folder of cases can be trusted.

use std::path::PathBuf;

use super::Exit;
use super::flags::Flags;
use super::outputs::Outputs;
use crate::audit;
use crate::error::Result;
use crate::judge::{Judge, Options, Results, Workflow};
use crate::problem::{Limits, Problem, Settings, TimeLimit};
use crate::process::{Isolation, stop};
use crate::report::terminal::{self, check as view};

const EXAMPLES: &str = "\
Examples:
  grader check tests.zip                                The files alone
  grader check --validator val.cpp --reference sol.py   Also each input and each answer
  grader check --solutions solutions                    Also expected verdicts and the time limit
  grader check --fix                                    Mend BOMs, UTF-16, CRLF and final newlines";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The same as --cases
    #[arg(value_name = "PATH", conflicts_with = "cases")]
    path: Option<PathBuf>,
    /// Mend BOMs, UTF-16, CRLF, final newlines, and spacing that the validator rejects
    #[arg(long)]
    fix: bool,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
    /// Folder of solutions, sorted into accepted, wrong_answer, time_limit_exceeded and so on
    #[arg(long, value_name = "DIR")]
    solutions: Option<PathBuf>,
    /// Run a solution on every case, however often it runs out of time
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn main(args: &Args) -> Result<Exit> {
    let (settings, problem) = args.flags.load(|overrides| {
        overrides.cases = overrides.cases.take().or(args.path.clone());
        overrides.solutions.clone_from(&args.solutions);
    })?;
    let mut console = args.outputs.console(&settings.report)?;
    problem.require_cases()?;
    audit::require_known_codes(&problem)?;
    if args.fix {
        audit::require_fixable(&problem)?;
    }
    let judge =
        judge(problem, &settings, Options { secret: args.outputs.paths(), ..Options::default() })?;

    let mut results = judge.results(Workflow::Check, isolation(&judge)?);
    let look = console.look;
    console.print(&terminal::problem_header(look, &results, judge.problem.selected.len()));

    let mut unwritten = None;
    if args.fix {
        let mended = audit::fix(&judge, &mut |done, all, what| console.progress(done, all, what))?;
        console.print(&view::mended(look, &mended));
        unwritten = mended.into_iter().find_map(|file| file.changes.err());
    }
    let options = audit::Options { strict: args.strict, exhaustive: args.exhaustive };
    let audit =
        audit::audit(&judge, options, &mut |done, all, what| console.progress(done, all, what))?;
    console.end_progress();
    results.complete = stop::requested().is_none();
    console
        .print(&(view::solutions(look, &audit.solutions) + &view::findings(look, &audit.findings)));
    console.print(&view::summary(look, &audit, results.complete, console.elapsed()));

    let trouble = audit.trouble.or(unwritten);
    results.findings = audit.findings;
    results.findings.extend(trouble.iter().map(|error| audit::unfinished(&judge.problem, error)));
    results.submissions = audit.solutions.into_iter().map(|tried| tried.submission).collect();
    if args.outputs.any() {
        results.replays = judge.replays(&results.submissions);
        args.outputs.write(&results)?;
    }
    console.finish()?;
    trouble.map_or(Ok(exit(&results)), Err)
}

/// The exit code that a check's results call for.
pub(super) fn exit(results: &Results) -> Exit {
    match audit::errors(&results.findings) {
        _ if results.findings.iter().any(|it| it.code == audit::UNFINISHED) => Exit::Trouble,
        0 => Exit::Passed,
        _ => Exit::Failed,
    }
}

/// A package whose time limit cannot be derived here still has everything else to check.
fn judge(problem: Problem, settings: &Settings, options: Options) -> Result<Judge> {
    let TimeLimit::Derived(_) = problem.limits.time else {
        return Judge::new(problem, settings, options);
    };
    let mut fallback = problem.clone();
    Judge::new(problem, settings, options.clone()).or_else(|error| {
        if stop::requested().is_some() {
            return Err(error);
        }
        fallback.limits.time = Limits::default().time;
        fallback.notes.push(format!("the default time limit applies: {}", error.cause));
        Judge::new(fallback, settings, options)
    })
}

/// No sandbox is needed, or started, unless there is a program to run.
fn isolation(judge: &Judge) -> Result<Isolation> {
    let Problem { roles, solutions, .. } = &judge.problem;
    let runs_programs = roles.reference.is_some()
        || !roles.validators.is_empty()
        || !roles.answer_validators.is_empty()
        || !solutions.is_empty()
        || judge.deciders().next().is_some();
    if runs_programs { judge.sandbox.isolation() } else { Ok(Isolation::None) }
}
