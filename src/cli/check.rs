//! `grader check`: whether a folder of cases can be trusted.

use std::path::PathBuf;

use super::Exit;
use super::flags::Flags;
use super::outputs::Outputs;
use crate::audit::{self, Checked};
use crate::error::Result;
use crate::judge::{Executor, Hidden, Judge, Results};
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
    /// Reuse no result of an earlier check
    #[arg(long)]
    fresh: bool,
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
    let hidden =
        Hidden { secret: [args.outputs.paths(), problem.secrets()].concat(), private: Vec::new() };
    let executor = Executor::new(&settings, hidden)?;
    let (look, options) = (console.look, args.options());
    let judge = |problem| Judge::on(&executor, &settings, problem);
    let (judge, results) = audit::prepare(judge, problem, options, &mut |done, all, what| {
        console.progress(done, all, what)
    })?;
    console.print(&terminal::problem_header(look, &results, judge.problem.selected.len()));

    let Checked { results, audit, mended } =
        audit::examine(judge, results, options, &mut |done, all, what| {
            console.progress(done, all, what)
        });
    console.end_progress();
    console.print(&mended.map(|mended| view::mended(look, &mended)).unwrap_or_default());
    console.print(&view::solutions(look, &audit.solutions));
    console.print(&view::findings(look, &audit.findings));
    console.print(&view::summary(look, &audit, results.complete, console.elapsed()));
    args.outputs.write(&results)?;
    console.finish()?;
    audit.trouble.map_or(Ok(exit(&results)), Err)
}

impl Args {
    fn options(&self) -> audit::Options {
        let Self { strict, exhaustive, fix, fresh, .. } = *self;
        audit::Options { strict, exhaustive, fix, fresh, replays: self.outputs.any() }
    }
}

/// The exit code that a check's results call for.
pub(super) fn exit(results: &Results) -> Exit {
    match audit::errors(&results.findings) {
        _ if results.findings.iter().any(|it| it.code == audit::UNFINISHED) => Exit::Trouble,
        0 => Exit::Passed,
        _ => Exit::Failed,
    }
}
