//! `grader run`: one program on every case.

use super::Exit;
use super::flags::Flags;
use super::outputs::Outputs;
use super::subject::{Named, Prepared, Subject};
use crate::error::Result;
use crate::judge::{CaseResult, Entrant, Entry, Judge, Repeat, Submission, Verdict, Workflow};
use crate::process::stop;
use crate::report::terminal::{self, Console, field, run as view};
use crate::units::count;

/// Later failures keep only their reason, so that memory stays small however many there are.
const FAILURES_KEPT_IN_FULL: usize = 1000;

const EXAMPLES: &str = "\
Examples:
  grader run                                    The Snake simulator on ./cases
  grader run solution.py --cases tests.zip      A source file on a zip of cases
  grader run ./a.out --only 'sample/*'          An executable on some of them
  grader run --tolerance 1e-6 -- python3 a.py   Your own command, allowing a numeric error";

#[derive(Debug, Clone, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// Stop at the first case that does not pass
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn main(args: &Args) -> Result<Exit> {
    let problem =
        args.flags.load(|overrides| overrides.submissions.extend(args.named.program.clone()))?;
    let mut console = args.outputs.console(&problem.report)?;
    problem.require_regular(false)?;
    let subject = args.named.or_default(&problem)?;
    let mut options = args.flags.options();
    options.secret = args.outputs.paths();
    subject.hide_neighbours(&mut options);
    let judge = Judge::new(problem, options)?;

    let Prepared { entry, mut submission, isolation, description } = subject.prepare(&judge)?;
    let mut results = judge.results(Workflow::Run, isolation);
    let (selected, all) = (judge.problem.selected.len(), judge.problem.cases.len());
    let cases = if selected == all {
        count(all, "case")
    } else {
        format!("{selected} of {}", count(all, "case"))
    };
    let look = console.look;
    console.print(
        &(field(look, "program", &description) + &terminal::problem_header(look, &results, &cases)),
    );

    if let Entry::Ready(entrant) = &entry {
        submission.cases = run_cases(args, &judge, entrant, &mut console)?;
    }
    submission.repeat =
        Some(Repeat { before: args.flags.to_repeat(), after: args.named.to_repeat() });
    submission.settle(&judge.problem.scheme);
    submission.diagnosis =
        judge.diagnose(&submission).filter(|_| !matches!(subject, Subject::Simulator(_)));
    let text =
        view::failures(look, &judge.problem.report, &submission) + &view::groups(look, &submission);
    console.print(&(text + &view::summary(look, &submission, Some(console.elapsed()))));

    let exit = exit(&submission);
    let unchecked = submission.cases.iter().any(|case| case.verdict == Verdict::Unchecked);
    results.complete = stop::requested().is_none();
    results.submissions.push(submission);
    if args.outputs.any() {
        results.replays = judge.replays(&results.submissions);
        args.outputs.write(&results)?;
    }
    console.finish()?;
    judge.problem.require_regular(unchecked)?;
    Ok(exit)
}

/// Judges the selected cases, and lists each as soon as those before it are done.
fn run_cases(
    args: &Args,
    judge: &Judge,
    entrant: &Entrant,
    console: &mut Console,
) -> Result<Vec<CaseResult>> {
    let selected = &judge.problem.selected;
    let names = selected.iter().map(|&index| &judge.problem.cases[index].name[..]);
    let mut table =
        view::Table::new(console.look, &judge.problem.report, names, !entrant.is_simulator());
    let mut cases: Vec<CaseResult> = Vec::with_capacity(selected.len());
    let mut details = 0;
    judge.pool.stream(
        selected.len(),
        |worker, item, cutoff| {
            let result = judge.judge_case(worker, entrant, selected[item]);
            if args.fail_fast && result.verdict != Verdict::Accepted {
                cutoff.after(item);
            }
            result
        },
        |mut ready, finished| {
            console.print(&table.lines(&ready));
            console.progress(finished, selected.len(), "cases");
            for case in &mut ready {
                details += usize::from(case.verdict != Verdict::Accepted);
                case.detail
                    .iter_mut()
                    .filter(|_| details > FAILURES_KEPT_IN_FULL)
                    .for_each(|detail| detail.shorten());
            }
            cases.extend(ready);
        },
    )?;
    console.end_progress();
    cases.extend(selected[cases.len()..].iter().map(|&index| judge.skipped(index)));
    Ok(cases)
}

fn exit(submission: &Submission) -> Exit {
    match submission.verdict {
        Verdict::Accepted => Exit::Passed,
        verdict if verdict.is_failure() => Exit::Failed,
        _ => Exit::Trouble,
    }
}
