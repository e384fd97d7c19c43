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
use crate::judge::{Executor, Hidden, Setups};
use crate::problem::{LoadRequest, ProblemSet};
use crate::report::baseline;
use crate::report::terminal::{Console, fact, set};
use crate::results::{CaseResult, ProblemResults, Results, RunStatus, Verdict};

/// Cases, each by its problem's name and its own.
type CaseNames = HashSet<(String, ByteString)>;

pub fn main(args: &Args) -> Result<Exit> {
    if args.update && !args.dry_run && is_in_ci() {
        return Err(Error::new(
            "--update is refused while CI is set, since it would make every run pass",
        )
        .advise("update the answers on your own machine, review them, and commit them"));
    }
    let mut args = args.clone();
    args.outputs.baseline.clone_from(&args.save_baseline);
    if args.watch {
        return watch::main(&args);
    }
    let mut setups = Setups::default();
    let exit = once(&args, load(&args, &mut setups)?, &mut HashSet::new())?;
    setups.finish()?;
    Ok(exit)
}

fn is_in_ci() -> bool {
    let is_off = |value: &std::ffi::OsString| {
        ["", "0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off))
    };
    std::env::var_os("CI").is_some_and(|value| !is_off(&value))
}

/// Starts the configs' `setup`s, unless a submission is named: that runs nothing outside the sandbox.
fn load(args: &Args, setups: &mut Setups) -> Result<ProblemSet> {
    let adjust = |request: &mut LoadRequest| request.submissions.extend(args.paths());
    let mut set_up = |commands: &_| Ok(args.named.program.is_none() && setups.start(commands)?);
    let mut chosen = args.flags.load_after(adjust, &mut set_up)?.all()?;
    // A problem of a set may have a `setup` of its own.
    let mut may_have_changed = false;
    for problem in chosen.each() {
        may_have_changed |= set_up(&problem.own)?;
    }
    if may_have_changed {
        chosen = args.flags.load_all(adjust)?.all()?;
    }
    for member in chosen.problems.iter_mut().filter(|member| setups.has(&member.problem.own)) {
        member.problem.own.build = None;
    }
    args.adjust(&mut chosen.settings);
    Ok(chosen)
}

/// One run. The cases named in `failed` go first, and afterwards it names those that failed now.
fn once(args: &Args, mut chosen: ProblemSet, failed: &mut CaseNames) -> Result<Exit> {
    let mut console = check_outputs(args, &chosen)?;
    chosen.problems.iter().try_for_each(|one| one.problem.require_regular(false))?;
    let earlier = args.baseline.as_deref().map(baseline::read).transpose()?.unwrap_or_default();
    let in_baseline = |error| Error { path: args.baseline.clone(), ..error };
    if let (Some(why), Some(_)) = (earlier.why_untimed, args.slowdown()) {
        let error = Error::new(format!("--max-slowdown cannot use this baseline: {why}"));
        return Err(in_baseline(error.advise("save the baseline again, with --cold and --json")));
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
    let vanished = earlier.vanished_problems(&Vec::from_iter(known));

    let (mut problems, mut irregular) = (Vec::new(), Ok(()));
    for (one, work) in chosen.problems.into_iter().zip(&work) {
        let (label, judge) = problems::judge(one, &executor, &mut console)?;
        let baseline = earlier.baseline(label.name.as_deref()).map_err(in_baseline)?;
        let baseline = args.baseline.as_ref().and(Some(&baseline));
        let run = ProblemRun { args, label: &label, judge: &judge, baseline, failed };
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
    match results.run_status() {
        RunStatus::Passed => Exit::Passed,
        RunStatus::Failed => Exit::Failed,
        RunStatus::Trouble => Exit::Trouble,
    }
}
