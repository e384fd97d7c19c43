//! `grader run`: one program on every case.

mod args;
mod watch;

use std::collections::HashSet;
use std::path::Path;

pub use self::args::Args;
use super::Exit;
use super::subject::{Prepared, Subject};
use crate::error::{Error, Result};
use crate::judge::{
    Baseline, CaseResult, Entrant, Entry, Judge, Options, Part, Repeat, Results, Shard, Submission,
    Verdict, Worker, Workflow,
};
use crate::problem::{Problem, Settings};
use crate::process::stop;
use crate::report::json;
use crate::report::terminal::{Console, run as view};
use crate::text::Raw;

/// Later failures keep only their reason, so that memory stays small however many there are.
const FAILURES_KEPT_IN_FULL: usize = 1000;

pub fn main(args: &Args) -> Result<Exit> {
    if args.update && std::env::var_os("CI").is_some_and(|value| !value.is_empty()) {
        return Err(Error::new(
            "--update is refused while CI is set, since it would make every run pass",
        )
        .advise("update the answers on your own machine, review them, and commit them"));
    }
    if args.watch { watch::main(args) } else { once(args, load(args)?, &mut HashSet::new()) }
}

fn load(args: &Args) -> Result<(Settings, Problem)> {
    args.flags.load(|overrides| overrides.submissions.extend(args.named.program.clone()))
}

/// One run. The cases named in `failed` go first, and afterwards it names those that failed now.
fn once(
    args: &Args,
    (settings, problem): (Settings, Problem),
    failed: &mut HashSet<Raw>,
) -> Result<Exit> {
    let mut console = args.outputs.console(&settings.report)?;
    problem.require_regular(false)?;
    let baseline = args.baseline.as_deref().map(read_baseline).transpose()?;
    let subject = args.named.or_default(&problem)?;
    subject.refuse_unused(&args.flags)?;
    let lacks_answers = problem.cases.iter().any(|case| case.answer.is_none());
    if args.flags.reference.is_some() && !lacks_answers && !matches!(subject, Subject::Reference(_))
    {
        return Err(Error::new("--reference would change nothing: every case has its answer")
            .advise("leave it out; `grader check --reference` tests the answers against it"));
    }
    let secret = args.outputs.paths().into_iter().chain(args.baseline.clone()).collect();
    let mut options = Options { secret, ..Options::default() };
    subject.hide_neighbours(&mut options);
    let judge = Judge::new(problem, &settings, options)?;
    if args.update {
        judge.require_updatable()?;
    }

    let Prepared { entry, mut submission, isolation, description } = subject.prepare(&judge)?;
    let mut results = judge.results(Workflow::Run, isolation);
    results.shard = args.shard.map(|shard| part(shard, &judge, &submission)).transpose()?;
    let chosen = choose(&judge.problem, args.shard, failed);
    console.print(&view::header(console.look, &results, &description, chosen.len()));

    if let Entry::Ready(entrant) = &entry {
        submission.verdict = Verdict::Accepted;
        submission.cases =
            run_cases(args, &judge, entrant, &chosen, baseline.as_ref(), &mut console)?;
    }
    submission.repeat = Some(Repeat {
        before: args.flags.to_repeat(&["run".into()]),
        after: args.named.to_repeat(),
    });
    submission.doubts_accepted = args.accept_doubtful;
    if submission.verdict == Verdict::CompileError
        || submission.cases.iter().any(|case| case.verdict.is_failure())
    {
        submission.doubts.extend(subject.doubts(&judge));
    }
    submission.settle(&judge.problem.scheme);
    submission.diagnosis = judge.diagnose(&submission);
    results.shard.iter_mut().for_each(|part| part.clues = judge.clues(&submission));
    *failed = submission
        .cases
        .iter()
        .filter(|case| case.regressed())
        .map(|case| case.name.clone())
        .collect();
    let unchecked = submission.cases.iter().any(|case| case.verdict == Verdict::Unchecked);
    results.findings.extend(baseline.iter().flat_map(|baseline| baseline.vanished(&judge.problem)));
    results.complete = stop::requested().is_none();
    results.submissions.push(submission);

    console.print(&view::conclusion(
        console.look,
        &judge.settings.report,
        &results,
        Some(console.elapsed()),
    ));
    if args.outputs.any() {
        results.replays = judge.replays(&results.submissions);
        args.outputs.write(&results)?;
    }
    console.finish()?;
    judge.problem.require_regular(unchecked)?;
    Ok(exit(&results))
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    Baseline::of(json::read(path)?).map_err(|error| error.in_file(path))
}

fn part(shard: Shard, judge: &Judge, submission: &Submission) -> Result<Part> {
    let subject = submission.program.as_ref().map_or(&submission.id, |it| &it.source_hash).clone();
    Ok(Part { shard, problem: judge.problem_identity()?, subject, clues: None })
}

/// The selected cases that are this shard's, with those that `failed` first.
fn choose(problem: &Problem, shard: Option<Shard>, failed: &HashSet<Raw>) -> Vec<usize> {
    let name = |index: &usize| &problem.cases[*index].name;
    let mut chosen = problem.selected.clone();
    chosen.retain(|index| shard.is_none_or(|shard| shard.holds(name(index))));
    chosen.sort_by_cached_key(|index| !failed.is_empty() && !failed.contains(name(index)));
    chosen
}

/// Judges the `chosen` cases, and lists each as soon as those before it are done.
fn run_cases(
    args: &Args,
    judge: &Judge,
    entrant: &Entrant,
    chosen: &[usize],
    baseline: Option<&Baseline>,
    console: &mut Console,
) -> Result<Vec<CaseResult>> {
    let judge_one = |worker: &mut Worker, index| match args.repeat {
        _ if args.update => judge.update_case(worker, entrant, index),
        Some(runs) => judge.repeat_case(worker, entrant, index, runs),
        None => judge.judge_case(worker, entrant, index),
    };
    let names = chosen.iter().map(|&index| &judge.problem.cases[index].name[..]);
    let mut table =
        view::Table::new(console.look, &judge.settings.report, names, !entrant.is_simulator());
    let mut cases: Vec<CaseResult> = Vec::with_capacity(chosen.len());
    let mut details = 0;
    judge.pool.stream(
        chosen.len(),
        |worker, item, cutoff| {
            let mut result = judge_one(worker, chosen[item]);
            baseline.inspect(|baseline| baseline.classify(&mut result));
            if args.fail_fast && (result.regressed() || result.verdict.is_undecided()) {
                cutoff.after(item);
            }
            result
        },
        |mut ready, finished| {
            console.print(&table.lines(&ready));
            console.progress(finished, chosen.len(), "cases");
            for case in ready.iter_mut().filter(|case| !case.reason().is_empty()) {
                details += 1;
                case.detail
                    .iter_mut()
                    .filter(|_| details > FAILURES_KEPT_IN_FULL)
                    .for_each(|detail| detail.shorten());
            }
            cases.extend(ready);
        },
    )?;
    console.end_progress();
    if let Some((baseline, allowed)) = baseline.zip(args.slowdown()) {
        for case in cases.iter_mut().take_while(|_| stop::requested().is_none()) {
            judge.confirm_slowdown(entrant, case, baseline, allowed);
        }
    }
    cases.extend(chosen[cases.len()..].iter().map(|&index| judge.skipped(index)));
    cases.sort_unstable_by_key(|case| case.index);
    Ok(cases)
}

/// The exit code that a run's results call for.
pub(super) fn exit(results: &Results) -> Exit {
    let cases = || results.submissions.iter().flat_map(|submission| &submission.cases);
    // A package's grader may accept a submission that fails some cases.
    let fails = |submission: &Submission| {
        let is_forgiven = submission.verdict == Verdict::Accepted;
        let counts = |case: &CaseResult| !is_forgiven || case.change.is_some();
        submission.cases.iter().any(|case| case.regressed() && counts(case))
    };
    let has = |verdict| {
        results.submissions.iter().any(|it| it.verdict == verdict)
            || cases().any(|case| case.verdict == verdict)
    };
    let withheld = results.submissions.iter().any(|submission| submission.withheld);
    if withheld || has(Verdict::JudgeError) || has(Verdict::Unchecked) || !results.complete {
        Exit::Trouble
    } else if has(Verdict::CompileError)
        || results.submissions.iter().any(fails)
        || !results.findings.is_empty()
    {
        Exit::Failed
    } else {
        Exit::Passed
    }
}
