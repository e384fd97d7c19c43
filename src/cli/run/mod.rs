//! `grader run`: one program on every case.

mod args;
mod problem;
mod watch;

use std::collections::HashSet;

pub use self::args::Args;
use self::problem::{Handed, ProblemRun};
use super::Exit;
use super::problems::{Chosen, combine};
use super::subject::Subject;
use crate::error::{Error, Result};
use crate::judge::{Executor, Hidden};
use crate::report::json;
use crate::report::terminal::{Console, fact, set};
use crate::results::{Baseline, CaseResult, Results, Submission, Verdict};
use crate::temp::TempFolder;
use crate::text::ByteString;

/// Cases, each by its problem's name and its own.
type CaseNames = HashSet<(String, ByteString)>;

pub fn main(args: &Args) -> Result<Exit> {
    if args.update && std::env::var_os("CI").is_some_and(|value| !value.is_empty()) {
        return Err(Error::new(
            "--update is refused while CI is set, since it would make every run pass",
        )
        .advise("update the answers on your own machine, review them, and commit them"));
    }
    if args.watch { watch::main(args) } else { once(args, load(args)?, &mut HashSet::new()) }
}

fn load(args: &Args) -> Result<Chosen> {
    Chosen::new(
        args.flags
            .load_all(|overrides| overrides.submissions.extend(args.named.program.clone()))?,
    )
}

/// One run. The cases named in `failed` go first, and afterwards it names those that failed now.
fn once(args: &Args, mut chosen: Chosen, failed: &mut CaseNames) -> Result<Exit> {
    let mut console = args.outputs.console(&chosen.settings.report)?;
    chosen.problems.iter().try_for_each(|one| one.problem.require_regular(false))?;
    let baseline = args.baseline.as_deref().map(json::read).transpose()?;
    let (handed, copies) = hand_out(args, &mut chosen)?;
    chosen.allow_entry(args.named.entry.is_some())?;
    let executor =
        Executor::new(&chosen.settings, hidden(args, &chosen, &handed, copies.as_ref()))?;
    announce(&chosen, &mut console);
    let known = chosen.names().into_iter().chain(chosen.others.iter().map(|(name, _)| &name[..]));
    let vanished = Baseline::vanished_problems(baseline.as_ref(), &Vec::from_iter(known));

    let (mut problems, mut irregular) = (Vec::new(), Ok(()));
    for (one, handed) in chosen.problems.into_iter().zip(&handed) {
        let (label, judge) = one.into_judge(&executor, &mut console)?;
        let baseline =
            baseline.as_ref().map(|earlier| Baseline::of(earlier, label.name.as_deref()));
        let baseline =
            baseline.transpose().map_err(|error| Error { path: args.baseline.clone(), ..error })?;
        let run =
            ProblemRun { args, label: &label, judge: &judge, baseline: baseline.as_ref(), failed };
        let results = run.judge(handed, &mut console)?;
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
    let mut results = combine(chosen.set, problems);
    results.findings.extend(vanished);
    if results.set.is_some() && (!results.complete || !args.flags.only.is_empty()) {
        // Some problems may be missing from the sum.
        results.submissions[0].score = None;
    }
    console.print(&set::totals(console.look, &results, Some(console.elapsed())));
    args.outputs.write(&results)?;
    console.finish()?;
    irregular.map(|()| exit(&results))
}

/// What is run on each problem, and the folder that holds any copies made for that.
///
/// A folder is divided among the problems as a student's work is. A file is for the problems that
/// claim it, so the others are left out; one selected problem takes any file.
fn hand_out(args: &Args, chosen: &mut Chosen) -> Result<(Vec<Handed>, Option<TempFolder>)> {
    let is_divided = |path: &&std::path::PathBuf| path.is_dir() || chosen.problems.len() > 1;
    let (Some(work), Some(claims)) =
        (args.named.program.as_ref().filter(is_divided), chosen.claims()?)
    else {
        let subjects = chosen.problems.iter().map(|one| args.named.or_default(&one.problem));
        return Ok((
            subjects.map(|subject| subject.map(Handed::Whole)).collect::<Result<_>>()?,
            None,
        ));
    };
    let copies = TempFolder::new()?;
    let division = claims.divide(work, &chosen.secrets, copies.path())?;
    if division.shares.iter().all(Option::is_none) && args.outputs.gradescope.is_none() {
        let advice = "name each file or folder after its problem, list them in `submission.files`, \
                      or give one file and its --problem";
        return Err(Error::new("no problem claims any of this").in_file(work).advise(advice));
    }
    let mut handed = Vec::new();
    for (one, share) in std::mem::take(&mut chosen.problems).into_iter().zip(division.shares) {
        if share.is_none() && !work.is_dir() && args.outputs.gradescope.is_none() {
            chosen.others.push((one.label.name.unwrap_or_default(), one.problem.submission_files));
            continue;
        }
        let subject = share.map(|folder| args.named.submission(&one.problem, &folder));
        handed.push(Handed::Share { subject, of: work.clone(), doubts: division.doubts.clone() });
        chosen.problems.push(one);
    }
    Ok((handed, Some(copies)))
}

fn hidden(args: &Args, chosen: &Chosen, handed: &[Handed], copies: Option<&TempFolder>) -> Hidden {
    let mut hidden = Hidden {
        secret: [args.outputs.paths(), chosen.secrets.clone()].concat(),
        private: Vec::new(),
    };
    hidden.secret.extend(args.baseline.clone());
    hidden.secret.extend(copies.map(|folder| folder.path().to_owned()));
    for handed in handed {
        match handed {
            Handed::Whole(subject) => Subject::hide_neighbours(subject, &mut hidden),
            Handed::Share { of, .. } => hidden.private.extend(of.parent().map(Into::into)),
        }
    }
    hidden
}

fn announce(chosen: &Chosen, console: &mut Console) {
    let Some(facts) = &chosen.set else { return };
    console.print(&set::header(console.look, facts, chosen.problems.len()));
    if !chosen.is_whole() {
        let names: Vec<_> = chosen.others.iter().map(|(name, _)| &name[..]).collect();
        console.print(&fact(console.look, "left out", &names.join(", ")));
    }
}

fn cases(results: &Results) -> impl Iterator<Item = &CaseResult> {
    results.submissions.iter().flat_map(|submission| &submission.cases)
}

/// The exit code that a run's results call for.
pub(super) fn exit(results: &Results) -> Exit {
    let submissions = results.each_problem().iter().flat_map(|problem| &problem.submissions);
    let worst = submissions.map(exit_for).max().unwrap_or(Exit::Passed);
    match results.all_findings().next() {
        _ if !results.complete => Exit::Trouble,
        Some(_) => worst.max(Exit::Failed),
        None => worst,
    }
}

fn exit_for(submission: &Submission) -> Exit {
    let cases = || submission.cases.iter();
    let mut verdicts = cases().map(|case| case.verdict).chain([submission.verdict]);
    // A package's grader may accept a submission that fails some cases.
    let is_forgiven = submission.verdict == Verdict::Accepted;
    let fails = |case: &CaseResult| case.regressed() && (!is_forgiven || case.change.is_some());
    if submission.withheld
        || verdicts.any(|verdict| matches!(verdict, Verdict::JudgeError | Verdict::Unchecked))
    {
        Exit::Trouble
    } else if submission.is_missing()
        || submission.verdict == Verdict::CompileError
        || cases().any(fails)
    {
        Exit::Failed
    } else {
        Exit::Passed
    }
}
