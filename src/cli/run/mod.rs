//! `grader run`: one program on every case.

mod args;
mod watch;

use std::collections::HashSet;
use std::path::Path;

pub use self::args::Args;
use super::Exit;
use super::subject::{Prepared, Subject};
use crate::error::{Error, Result};
use crate::judge::schedule::{self, Event, Row, RowProgram, StopPolicy};
use crate::judge::{
    Baseline, CaseResult, Entrant, Entry, Judge, Options, Part, Repeat, Results, Shard, Submission,
    Verdict, Workflow,
};
use crate::problem::{Problem, Settings};
use crate::process::stop;
use crate::report::json;
use crate::report::terminal::{Console, run as view};
use crate::text::Raw;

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
        let row = Row {
            cases: chosen,
            task: args.task(),
            stop: if args.fail_fast { StopPolicy::AtFailure } else { StopPolicy::Never },
            validates: args.update || args.flags.validator.is_some(),
            baseline: baseline.as_ref(),
            ..Row::new(&judge, Some(RowProgram::Built(entrant)), submission)
        };
        submission = run_cases(row, entrant, &mut console)?;
        if let Some((baseline, allowed)) = baseline.as_ref().zip(args.slowdown()) {
            for case in &mut submission.cases {
                schedule::confirm_slowdown(&judge, entrant, case, baseline, allowed);
            }
        }
    }
    submission.repeat = Some(Repeat {
        before: args.flags.to_repeat(&["run".into()]),
        after: args.named.to_repeat(),
    });
    submission.doubts_accepted = args.accept_doubtful;
    if submission.has_failed() {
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
    if args.outputs.gradescope.is_some() && matches!(subject, Subject::Submission(_)) {
        schedule::try_reference(&judge, &mut results, None, &mut |_| {})?;
        results.compute_scores();
    }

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

/// Judges the row's cases, and lists each as soon as those before it are done.
fn run_cases(row: Row, entrant: &Entrant, console: &mut Console) -> Result<Submission> {
    let names = row.cases.iter().map(|&index| &row.judge.problem.cases[index].name[..]);
    let settings = &row.judge.executor.settings.report;
    let mut table = view::Table::new(console.look, settings, names, !entrant.is_simulator());
    let mut judged = schedule::run(vec![row], &mut |event| match event {
        Event::Judged { cases, .. } => console.print(&table.lines(cases)),
        Event::Progress { done, total } => console.progress(done, total, "cases"),
    })?;
    console.end_progress();
    Ok(judged.remove(0).submission)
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
