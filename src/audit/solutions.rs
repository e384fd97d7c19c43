//! The setter's solutions against the verdicts that they are meant to get.
//!
//! Nothing is held against a solution on a case whose answer is itself reported as wrong.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::auditor::{Auditor, Tried, trial};
use super::code::Code;
use crate::error::Result;
use crate::judge::{CaseResult, Detail, Entrant, Entry, Judge, Submission, Verdict, Worker};
use crate::problem::Solution;
use crate::problem::scoring::Mark;
use crate::process::stop;
use crate::units::count;

/// A solution's remaining cases are skipped once it has run out of time this often, and for
/// [`PATIENCE`] in all.
const FEWEST_TIMEOUTS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(6);
/// Later failures of a solution keep only their reason and the checker's message.
const FAILURES_KEPT_IN_FULL: usize = 20;

struct Runner<'a> {
    place: usize,
    solution: &'a Solution,
    entry: Entry,
    submission: Submission,
}

impl Runner<'_> {
    fn entrant(&self) -> Option<&Entrant> {
        match &self.entry {
            Entry::Ready(entrant) => Some(entrant),
            Entry::Rejected(_) => None,
        }
    }
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let timeouts = PATIENCE.div_duration_f64(auditor.judge.limits.cpu) as usize;
    check_within(auditor, timeouts.max(FEWEST_TIMEOUTS))
}

/// As [`check`], however often a solution runs out of time.
pub fn check_all(auditor: &mut Auditor) -> Result<()> {
    check_within(auditor, usize::MAX)
}

fn check_within(auditor: &mut Auditor, most_timeouts: usize) -> Result<()> {
    if auditor.judge.problem.solutions.is_empty() {
        auditor.unchecked("solutions and the time limit: name a folder of --solutions");
        return Ok(());
    }
    let mut runners = build(auditor)?;
    for runner in &mut runners {
        run(auditor, runner, most_timeouts)?;
    }
    suspect_answers(auditor, &runners)?;
    if !runners.is_empty() {
        let (solutions, cases) = (runners.len(), auditor.share(auditor.sound.len(), "case"));
        auditor
            .checked(format_args!("the verdicts of {} on {cases}", count(solutions, "solution")));
    }
    let mut unjudged = BTreeSet::new();
    for runner in runners {
        for case in &runner.submission.cases {
            if case.verdict == Verdict::JudgeError && unjudged.insert(case.index) {
                let message = format!("{} got no verdict: {}", runner.solution.name, case.reason());
                let input = &auditor.judge.problem.cases[case.index].input;
                auditor.report_run(Code::JudgeError, input, message, case.clone());
            } else if case.verdict == Verdict::Accepted && runner.solution.expected.is_accepted() {
                auditor.confirmed.insert(case.index);
            }
        }
        let as_expected = weigh(auditor, &runner);
        let Runner { place, submission, .. } = runner;
        auditor.audit.solutions.push(Tried { place, submission, as_expected });
    }
    Ok(())
}

/// The solutions for which this machine has a toolchain.
fn build<'a>(auditor: &mut Auditor<'a>) -> Result<Vec<Runner<'a>>> {
    let (judge, solutions) = (auditor.judge, &auditor.judge.problem.solutions);
    let entries =
        auditor.each("solutions built", solutions, |worker, it| judge.enter(worker, &it.source))?;
    let mut runners = Vec::new();
    for (place, (solution, entry)) in solutions.iter().zip(entries).enumerate() {
        match entry {
            Ok(entry) => {
                let submission = entry.submission(&solution.name);
                runners.push(Runner { place, solution, entry, submission });
            }
            Err(error) => {
                let advice = error.advice.map(|it| format!("; {it}")).unwrap_or_default();
                auditor.unchecked(format_args!("{}: {}{advice}", solution.name, error.cause));
            }
        }
    }
    Ok(runners)
}

fn run(auditor: &mut Auditor, runner: &mut Runner, most_timeouts: usize) -> Result<()> {
    let (judge, name) = (auditor.judge, &runner.solution.name);
    if let Some(entrant) = runner.entrant() {
        let (sound, timeouts) = (auditor.sound.clone(), AtomicUsize::new(0));
        let work = |worker: &mut Worker, &index: &usize| {
            let result = judge.judge_case(worker, entrant, index);
            timeouts.fetch_add((result.verdict == Verdict::TimeLimit).into(), Ordering::Relaxed);
            result
        };
        let enough = |_: &CaseResult| timeouts.load(Ordering::Relaxed) >= most_timeouts;
        let mut results = auditor.until(&format!("cases of {name}"), &sound, work, |result| {
            result.verdict == Verdict::TimeLimit && enough(result)
        })?;
        if results.len() < sound.len() && stop::requested().is_none() {
            let rest = count(sound.len() - results.len(), "more case");
            auditor.unchecked(format_args!(
                "{name} on {rest}: it kept running out of time; --exhaustive runs them"
            ));
        }
        let details = results.iter_mut().filter_map(|it| it.detail.as_mut());
        for detail in details.skip(FAILURES_KEPT_IN_FULL) {
            let message = detail.message.take();
            detail.shorten();
            detail.message = message;
        }
        let mut results = results.into_iter().peekable();
        let of_case = |&index| {
            results.next_if(|it| it.index == index).unwrap_or_else(|| judge.skipped(index))
        };
        runner.submission.cases = judge.problem.selected.iter().map(of_case).collect();
    }
    runner.submission.settle(&judge.problem.scheme);
    Ok(())
}

/// Reports the answers that every accepted solution gets wrong in the same way.
fn suspect_answers(auditor: &mut Auditor, runners: &[Runner]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let accepted = runners.iter().filter(|runner| runner.solution.expected.is_accepted());
    let (entrants, rows): (Vec<_>, Vec<_>) =
        accepted.filter_map(|it| Some((it.entrant()?, &it.submission.cases))).unzip();
    if entrants.len() < 2 || problem.roles.interactor.is_some() {
        return Ok(());
    }
    let all_wrong =
        |&column: &usize| rows.iter().all(|it| it[column].verdict == Verdict::WrongAnswer);
    let doubted = (0..problem.selected.len()).filter(all_wrong).map(|it| problem.selected[it]);
    let settled = |it: &usize| auditor.confirmed.contains(it) || auditor.refuted.contains(it);
    let doubted: Vec<_> = doubted.filter(|index| !settled(index)).collect();
    let agreed = auditor.each("doubted answers", &doubted, |worker, &index| {
        agreement(judge, worker, &entrants, index)
    })?;
    for run in agreed.into_iter().flatten() {
        auditor.refuted.insert(run.index);
        let (number, reason) = (entrants.len(), run.reason());
        let message =
            format!("all {number} accepted solutions agree, but not with this answer: {reason}");
        auditor.report_run(
            Code::SuspectAnswer,
            problem.cases[run.index].answer_path(),
            message,
            run,
        );
    }
    Ok(())
}

/// The first entrant's run, if all the others would pass with its output for the answer.
fn agreement(
    judge: &Judge,
    worker: &mut Worker,
    entrants: &[&Entrant],
    index: usize,
) -> Option<CaseResult> {
    let first = judge.attempt_case(worker, entrants[0], index, true);
    let mut trial = trial(judge, index);
    trial.answer = Some(first.output?);
    let mut others = entrants[1..].iter().map(|it| judge.attempt(worker, it, &trial).result);
    others.all(|result| result.verdict == Verdict::Accepted).then_some(first.result)
}

/// Whether a solution got what it should. If not, that is reported.
fn weigh(auditor: &mut Auditor, runner: &Runner) -> bool {
    let (problem, Runner { solution, submission, .. }) = (&auditor.judge.problem, runner);
    let mut marks = submission.marks(problem.cases.len());
    for (index, mark) in marks.iter_mut().enumerate() {
        if *mark == Mark::JudgeError || auditor.refuted.contains(&index) {
            *mark = Mark::NotRun;
        }
    }
    let result = |index: usize| {
        let column = submission.cases.binary_search_by_key(&index, |case| case.index).ok()?;
        Some(&submission.cases[column])
    };
    let said = |index: usize| {
        let message = result(index).and_then(|it| it.detail.as_ref()?.message.as_deref());
        String::from_utf8_lossy(message.unwrap_or_default()).into_owned()
    };
    let (why, detail) = match &runner.entry {
        Entry::Rejected(message) => {
            let detail = Detail { message: Some(message.clone()), ..Detail::default() };
            ("does not compile".into(), Some(Box::new(detail)))
        }
        Entry::Ready(_) => match problem.meets(&solution.expected, &marks, &said) {
            Ok(()) => return true,
            Err(why) => {
                let named = |case: &&CaseResult| {
                    why.contains(&format!(" on {}, where", String::from_utf8_lossy(&case.name)))
                };
                let detail = submission.cases.iter().find(named).and_then(|it| it.detail.clone());
                let reason = detail.as_ref().map(|it| &it.reason).filter(|it| !it.is_empty());
                (reason.map_or(why.clone(), |reason| format!("{why}: {reason}")), detail)
            }
        },
    };
    let message = format!("{} {why}", solution.name);
    if let Some(finding) = auditor.report(Code::UnexpectedVerdict, &solution.source.path, message) {
        finding.detail = detail;
    }
    false
}
