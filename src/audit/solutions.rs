//! The setter's solutions against the verdicts that they are meant to get.
//!
//! Nothing is held against a solution on a case whose answer is itself reported as wrong.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::auditor::{Auditor, Tried};
use super::code::Code;
use crate::error::Result;
use crate::judge::{CaseResult, Detail, Entrant, Entry, Judge, Submission, Verdict, Worker};
use crate::problem::scoring::Mark;
use crate::problem::{Solution, Unmet};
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
    check_within(auditor, PATIENCE)
}

/// As [`check`], however often a solution runs out of time.
pub fn check_all(auditor: &mut Auditor) -> Result<()> {
    check_within(auditor, Duration::MAX)
}

fn check_within(auditor: &mut Auditor, patience: Duration) -> Result<()> {
    if auditor.judge.problem.solutions.is_empty() {
        auditor.unchecked("solutions and the time limit: name a folder of --solutions");
        return Ok(());
    }
    let mut runners = build(auditor)?;
    let mut results = run(auditor, &runners, patience)?.into_iter();
    for runner in &mut runners {
        if runner.entrant().is_some() {
            let own = results.by_ref().take(auditor.sound.len()).collect();
            runner.submission.cases = row(auditor, runner.solution, own);
        }
        runner.submission.settle(&auditor.judge.problem.scheme);
    }
    suspect_answers(auditor, &runners)?;
    if !runners.is_empty() && stop::requested().is_none() {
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
                // What a solution got is held against its label, whoever is at fault.
                let submission =
                    Submission { doubts_accepted: true, ..entry.submission(&solution.name) };
                runners.push(Runner { place, solution, entry, submission });
            }
            Err(error) => auditor.unchecked(format_args!("{}: {}", solution.name, error.cause)),
        }
    }
    Ok(runners)
}

/// What has become of one solution so far.
#[derive(Default)]
struct Tally {
    timeouts: usize,
    waited: Duration,
    failures: usize,
}

/// Every solution that was built on every sound case, one solution after another.
fn run(auditor: &mut Auditor, runners: &[Runner], patience: Duration) -> Result<Vec<CaseResult>> {
    let judge = auditor.judge;
    let entrants = runners.iter().filter_map(Runner::entrant);
    let entrants: Vec<_> = entrants.map(|it| (it, Mutex::new(Tally::default()))).collect();
    let sound = &auditor.sound;
    let runs: Vec<_> =
        entrants.iter().flat_map(|it| sound.iter().map(move |&index| (it, index))).collect();
    auditor.each("runs of solutions", &runs, |worker, &((entrant, tally), index)| {
        let tally = || tally.lock().unwrap_or_else(PoisonError::into_inner);
        let Tally { timeouts, waited, .. } = *tally();
        if timeouts >= FEWEST_TIMEOUTS && waited >= patience {
            return judge.skipped(index);
        }
        let mut result = judge.judge_case(worker, entrant, index);
        let (mut tally, limits) = (tally(), entrant.limits);
        if result.verdict == Verdict::TimeLimit {
            tally.timeouts += 1;
            tally.waited += if result.cpu < limits.cpu { limits.wall } else { limits.cpu };
        }
        tally.failures += usize::from(result.verdict != Verdict::Accepted);
        if let Some(detail) = &mut result.detail
            && tally.failures > FAILURES_KEPT_IN_FULL
        {
            let message = detail.message.take();
            detail.shorten();
            detail.message = message;
        }
        result
    })
}

/// A result for each selected case, from those for the sound ones.
fn row(auditor: &mut Auditor, solution: &Solution, results: Vec<CaseResult>) -> Vec<CaseResult> {
    let skipped = results.iter().filter(|it| it.verdict == Verdict::Skipped).count();
    if skipped > 0 && stop::requested().is_none() {
        let (name, rest) = (&solution.name, count(skipped, "more case"));
        auditor.unchecked(format_args!(
            "{name} on {rest}: it kept running out of time; --exhaustive runs them"
        ));
    }
    let (judge, mut results) = (auditor.judge, results.into_iter().peekable());
    let of_case =
        |&index| results.next_if(|it| it.index == index).unwrap_or_else(|| judge.skipped(index));
    judge.problem.selected.iter().map(of_case).collect()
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
    let mut trial = judge.trial(index);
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
        let detail = result(index).and_then(|case| case.detail.as_ref());
        let message = detail.and_then(|it| it.judge_message.as_deref().or(it.message.as_deref()));
        String::from_utf8_lossy(message.unwrap_or_default()).into_owned()
    };
    let mut code = Code::UnexpectedVerdict;
    let (why, detail) = match &runner.entry {
        Entry::Rejected(rejection) => {
            let detail = Detail { message: Some(rejection.message.clone()), ..Detail::default() };
            ("does not compile".into(), Some(Box::new(detail)))
        }
        Entry::Ready(_) => match problem.meets(&solution.expected, &marks, &said) {
            Ok(()) => return true,
            Err(Unmet { why, case, only_short }) => {
                if only_short {
                    code = Code::NotFullMarks;
                }
                let detail = case.and_then(result).and_then(|case| case.detail.clone());
                let reason = detail.as_ref().map(|it| &it.reason).filter(|it| !it.is_empty());
                (reason.map_or(why.clone(), |reason| format!("{why}: {reason}")), detail)
            }
        },
    };
    let message = format!("{} {why}", solution.name);
    if let Some(finding) = auditor.report(code, &solution.source.path, message) {
        finding.detail = detail;
    }
    code == Code::NotFullMarks
}
