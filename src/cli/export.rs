//! `grader export`: the problem as a Kattis package.

use std::path::PathBuf;
use std::sync::Arc;

use super::Exit;
use super::flags::Flags;
use crate::base::units::count;
use crate::check::{self, Checked};
use crate::error::{Error, Result};
use crate::export::{self, ExportOptions, ExportTarget};
use crate::judge::{Executor, Hidden, Judge};
use crate::problem::{Problem, Settings};
use crate::report::terminal::{Console, audit, setting as view};
use crate::results::Submission;

const EXAMPLES: &str = "\
Examples:
  grader export --out build/towers               A folder, for verifyproblem or Kattis
  grader export --out towers.zip --pass-fail     A zip with no points, for DOMjudge
  grader export --cases polygon.zip --out a      From a Polygon or CMS package

Exit codes: 0 written, 1 written without something that bears on verdicts, 2 not written";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder, or a name that ends in .zip. Only an unchanged earlier export is replaced
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Leave out the points: a submission is accepted only if it passes every case
    #[arg(long)]
    pass_fail: bool,
    /// Do not check the problem first. Each solution then stays in the folder that it has
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn main(args: &Args) -> Result<Exit> {
    let (settings, problem) = args.flags.load(|_| {})?;
    export::require_exportable(&problem)?;
    let target = ExportTarget::new(&args.out, &problem)?;
    let title = problem.title(&settings);
    let secret = [problem.secrets(), vec![args.out.clone()]].concat();
    let executor = Executor::new(&settings, Hidden { secret, private: Vec::new() })?;
    let mut console = Console::new(false);

    let solutions = if args.no_check {
        Vec::new()
    } else {
        check_first(&executor, &settings, &problem, &mut console)?
    };
    let has_answers = problem.roles.task.has_output() && problem.roles.answers.solver.is_none();
    problem.require_regular(has_answers)?;
    let title = title.unwrap_or("Problem".into());
    let options = ExportOptions { title, pass_fail: args.pass_fail, solutions: &solutions };
    let judge = Judge::new(&executor, &settings, problem)?;
    let exported = export::export(&judge, &target, &options)?;
    console.print(&view::exported(console.look, &exported, &args.out, console.elapsed()));
    console.finish()?;
    Ok(if exported.losses.is_empty() { Exit::Passed } else { Exit::Failed })
}

/// How the solutions do. Fails if the problem has an error, which a judge would have too.
fn check_first(
    executor: &Arc<Executor>,
    settings: &Settings,
    problem: &Problem,
    console: &mut Console,
) -> Result<Vec<Submission>> {
    let exhaustive = export::needs_every_result(problem);
    let options = check::CheckOptions { exhaustive, ..check::CheckOptions::default() };
    let progress = &mut |done, all, what: &str| console.progress(done, all, what);
    let (judge, results) = check::prepare(executor, settings, problem.clone(), options, progress)?;
    let Checked { results, trouble, .. } = check::examine(judge, results, options, progress);
    console.end_progress();
    trouble.map_or(Ok(()), Err)?;
    if !results.findings.is_empty() {
        console.print(&(audit::findings(console.look, &results.findings) + "\n"));
    }
    match check::errors(&results.findings) {
        0 => Ok(results.submissions),
        errors => {
            let cause = format!("nothing was exported: the problem has {}", count(errors, "error"));
            Err(Error::new(cause).advise("fix them, or give --no-check"))
        }
    }
}
