//! `grader report`: saved results, merged if they are shards, in any format.

use std::path::PathBuf;

use super::grades::Grades;
use super::outputs::Outputs;
use super::overwrite::Guard;
use super::{Exit, run};
use crate::error::{Error, Result};
use crate::problem::ReportSettings;
use crate::report::json;
use crate::report::terminal::{Console, audit, class, fact, run as view, set};
use crate::results::{ProblemResults, Results, Workflow, merge};

const EXAMPLES: &str = "\
Examples:
  grader report results.json --html report.html     Render saved results
  grader report shard-*.json --junit junit.xml      Merge the shards of a run
  grader report shard-*.json --out grades           Merge those of a class, into its gradebook

The exit code is that of the whole run.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One results file, or one from each shard
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,
    /// Write a baseline to keep in the repository: a line for each case of a run
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    #[command(flatten)]
    grades: Grades,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn main(args: &Args) -> Result<Exit> {
    let guard = Guard::new([], args.grades.inputs());
    let outputs = Outputs { baseline: args.save_baseline.clone(), ..args.outputs.clone() };
    let mut console = outputs.console(&ReportSettings::default(), &guard)?;
    let files = args.files.iter().map(|path| Ok((path.display().to_string(), json::read(path)?)));
    let mut results = merge(files.collect::<Result<_>>()?)?;

    let exit = match results.command() {
        Workflow::Grade => {
            let ids = results.ids();
            args.grades.check_folder(&guard, None, &ids)?;
            let (students, cases) = (ids.len(), results.first().problem.scheme.cases());
            console.print(&class::header(console.look, &results, students, cases));
            show_findings(&results, &mut console);
            args.grades.publish(None, &mut results, &mut console)?
        }
        _ if args.grades.out.is_some() || !args.grades.inputs().is_empty() => {
            return Err(Error::new("only the results of `grader grade` make a gradebook")
                .advise("use --json, --junit or --html"));
        }
        Workflow::Run | Workflow::Stress => show_run(&results, &mut console),
        Workflow::Check => {
            for problem in &results.problems {
                console.print(&set::title(console.look, problem));
                console.print(&audit::unfinished(console.look, problem));
                console.print(&audit::problem(console.look, problem, None));
            }
            if results.set.is_some() {
                console
                    .print(&format!("\n{}", audit::summary(console.look, &results.problems, None)));
            }
            super::check::exit(&results)
        }
    };
    outputs.write(&results)?;
    console.finish()?;
    if !results.is_complete() {
        return Err(Error::new("these results are incomplete: their run was stopped")
            .advise("run it again"));
    }
    Ok(exit)
}

fn show_findings(results: &Results, console: &mut Console) {
    for problem in &results.problems {
        console.print(&audit::findings(console.look, &problem.findings));
    }
}

fn show_run(results: &Results, console: &mut Console) -> Exit {
    let look = console.look;
    if let Some(facts) = &results.set {
        console.print(&set::header(look, facts, results.problems.len()));
    }
    for problem in &results.problems {
        console.print(&set::title(look, problem));
        show_problem(problem, console);
    }
    console.print(&set::totals(look, results, None));
    run::exit(results)
}

fn show_problem(results: &ProblemResults, console: &mut Console) {
    let (look, settings) = (console.look, ReportSettings::default());
    if let Some((last, others)) = results.submissions.split_last() {
        others.iter().for_each(|other| console.print(&fact(look, "program", &other.id)));
        let cases = &last.cases;
        console.print(&view::header(look, results, &last.id, cases.len()));
        let names = cases.iter().map(|case| &case.name[..]);
        if others.is_empty() {
            let mut table = view::CaseLines::new(look, &settings, names, last);
            console.print(&table.lines(cases));
        }
    }
    console.print(&view::conclusion(look, &settings, results, None));
}
