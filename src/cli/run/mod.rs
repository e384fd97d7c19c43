//! `grader run`: one program on every case, or several side by side.

mod args;
mod problem;
mod upload;
mod watch;

use std::collections::HashSet;

pub use self::args::Args;
use self::problem::ProblemRun;
use super::Exit;
use super::overwrite::Guard;
use super::problems;
use crate::base::text::ByteString;
use crate::error::{Context, Error, Result};
use crate::judge::{Executor, Hidden};
use crate::problem::ProblemSet;
use crate::report::json;
use crate::report::terminal::{Console, fact, set};
use crate::results::{Baseline, CaseResult, ProblemResults, Results, Submission, Verdict};

/// Cases, each by its problem's name and its own.
type CaseNames = HashSet<(String, ByteString)>;

pub fn main(args: &Args) -> Result<Exit> {
    if args.update && !args.dry_run && is_in_ci() {
        return Err(Error::new(
            "--update is refused while CI is set, since it would make every run pass",
        )
        .advise("update the answers on your own machine, review them, and commit them"));
    }
    if args.watch { watch::main(args) } else { once(args, load(args)?, &mut HashSet::new()) }
}

fn is_in_ci() -> bool {
    let is_off = |value: &std::ffi::OsString| {
        ["", "0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off))
    };
    std::env::var_os("CI").is_some_and(|value| !is_off(&value))
}

fn load(args: &Args) -> Result<ProblemSet> {
    let loaded = args.flags.load_all(|request| request.submissions.extend(args.paths()))?;
    let mut chosen = loaded.all()?;
    args.adjust(&mut chosen.settings);
    Ok(chosen)
}

/// One run. The cases named in `failed` go first, and afterwards it names those that failed now.
fn once(args: &Args, mut chosen: ProblemSet, failed: &mut CaseNames) -> Result<Exit> {
    let mut console = check_outputs(args, &chosen)?;
    chosen.problems.iter().try_for_each(|one| one.problem.require_regular(false))?;
    let baseline = args.baseline.as_deref().map(json::read).transpose()?;
    if let (Some(earlier), Some(_)) = (&baseline, args.slowdown()) {
        Baseline::require_cold(earlier)
            .map_err(|error| Error { path: args.baseline.clone(), ..error })?;
    }
    let mut hidden = Hidden {
        secret: [args.outputs.paths(), chosen.secrets.clone()].concat(),
        private: Vec::new(),
    };
    hidden.secret.extend(args.baseline.iter().chain(&args.save_output).cloned());
    let mut copies = Vec::new();
    let work = upload::divide_all(args, &mut chosen, &mut hidden, &mut copies)?;
    chosen.allow_entry(args.named.entry.is_some())?;
    let executor = Executor::new(&chosen.settings, hidden)?;
    announce(&chosen, &mut console);
    let known = chosen.names().into_iter().chain(chosen.others.iter().map(|(name, _)| &name[..]));
    let vanished = Baseline::vanished_problems(baseline.as_ref(), &Vec::from_iter(known));

    let (mut problems, mut irregular) = (Vec::new(), Ok(()));
    for (one, work) in chosen.problems.into_iter().zip(&work) {
        let (label, judge) = problems::judge(one, &executor, &mut console)?;
        let baseline =
            baseline.as_ref().map(|earlier| Baseline::of(earlier, label.name.as_deref()));
        let baseline =
            baseline.transpose().map_err(|error| Error { path: args.baseline.clone(), ..error })?;
        let run =
            ProblemRun { args, label: &label, judge: &judge, baseline: baseline.as_ref(), failed };
        let results = run.judge(work, &mut console)?;
        let unchecked = cases(&results).any(|case| case.verdict == Verdict::Unchecked);
        irregular = irregular.and(judge.problem.require_regular(unchecked));
        problems.push(results);
        if executor.is_cancelled() {
            break;
        }
    }
    failed.clear();
    for results in &problems {
        let failures = cases(results).filter(|case| case.regressed());
        failed.extend(failures.map(|case| (results.name().into(), case.name.clone())));
    }
    let mut results = Results::new(chosen.set, problems);
    results.findings.extend(vanished);
    if args.outputs.html.is_some() {
        results.keep_code();
    }
    if results.set.is_some() && (!results.is_complete() || args.flags.selects_cases()) {
        // Some problems may be missing from the sum.
        results.grades_mut().into_iter().for_each(|total| total.score = None);
    }
    console.print(&set::totals(console.look, &results, Some(console.elapsed())));
    args.outputs.write(&results)?;
    console.finish()?;
    irregular.map(|()| exit(&results))
}

/// Fails if the run would overwrite what it must not. Returns where its human output goes.
fn check_outputs(args: &Args, chosen: &ProblemSet) -> Result<Console> {
    let named = args.named.files().chain(args.more.clone()).chain(args.baseline.clone());
    let guard = Guard::new(chosen.each(), named.collect());
    let mut console = args.outputs.console(&chosen.settings.report, &guard)?;
    for one in &chosen.problems {
        if args.update && !args.dry_run {
            guard.answers(&one.problem)?;
        }
        for folder in (0..=args.more.len()).filter_map(|place| args.save_to(&one.label, place)) {
            if let Some(copies) = guard.saved_outputs(&folder, &one.problem)? {
                let note = format!("the files that were there are kept in {}", copies.display());
                console.print(&fact(console.look, "note", &note));
            }
            // Only a folder that exists can be hidden from the programs.
            std::fs::create_dir_all(&folder).cannot_at("create", &folder)?;
        }
    }
    Ok(console)
}

fn announce(chosen: &ProblemSet, console: &mut Console) {
    let Some(facts) = &chosen.set else { return };
    console.print(&set::header(console.look, facts, chosen.problems.len()));
    if !chosen.is_whole() {
        let names: Vec<_> = chosen.others.iter().map(|(name, _)| &name[..]).collect();
        console.print(&fact(console.look, "left out", &names.join(", ")));
    }
}

fn cases(results: &ProblemResults) -> impl Iterator<Item = &CaseResult> {
    results.submissions.iter().flat_map(|submission| &submission.cases)
}

/// The exit code that a run's results call for.
pub(super) fn exit(results: &Results) -> Exit {
    let worst = results.submissions().map(exit_for).max().unwrap_or(Exit::Passed);
    match results.all_findings().next() {
        _ if !results.is_complete() => Exit::Trouble,
        Some(_) => worst.max(Exit::Failed),
        None => worst,
    }
}

fn exit_for(submission: &Submission) -> Exit {
    let cases = || submission.cases.iter();
    let mut verdicts = cases().map(|case| case.verdict).chain([submission.verdict()]);
    // A package's grader may accept a submission that fails some cases.
    let is_forgiven = submission.verdict() == Verdict::Accepted;
    let fails = |case: &CaseResult| case.regressed() && (!is_forgiven || case.change.is_some());
    if submission.grade.withheld
        || submission.verdict() == Verdict::Skipped && submission.message().is_some()
        || verdicts.any(|verdict| matches!(verdict, Verdict::JudgeError | Verdict::Unchecked))
    {
        Exit::Trouble
    } else if submission.is_missing()
        || submission.verdict() == Verdict::CompileError
        || cases().any(fails)
    {
        Exit::Failed
    } else {
        Exit::Passed
    }
}
