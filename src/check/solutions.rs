//! The setter's solutions against the verdicts that they are meant to get.
//!
//! Nothing is held against a solution on a case whose answer is itself reported as wrong.

use std::collections::BTreeSet;

use std::time::Duration;

use super::auditor::{Auditor, Tried};
use super::code::Code;
use super::groups;
use crate::base::units::count;
use crate::error::Result;
use crate::judge::schedule::{Row, StopPolicy};
use crate::judge::{BuildOutcome, Judge, Runnable, Trial, Worker};
use crate::problem::scoring::Mark;
use crate::problem::{Solution, Unmet};
use crate::results::{CaseResult, Detail, Submission, Verdict};

/// When a solution's remaining cases are skipped.
const TOO_SLOW: StopPolicy = StopPolicy::AfterTimeouts { count: 3, waited: Duration::from_secs(6) };

/// A solution for which this machine has a toolchain.
struct Runner<'a> {
    place: usize,
    solution: &'a Solution,
    submission: Submission,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    check_until(auditor, TOO_SLOW)
}

/// As [`check`], however often a solution runs out of time.
pub fn check_all(auditor: &mut Auditor) -> Result<()> {
    check_until(auditor, StopPolicy::Never)
}

fn check_until(auditor: &mut Auditor, stop: StopPolicy) -> Result<()> {
    if auditor.judge.problem.solutions.is_empty() {
        auditor.unchecked("solutions and the time limit: name a folder of --solutions");
        return Ok(());
    }
    let runners = run(auditor, stop)?;
    suspect_answers(auditor, &runners)?;
    if !runners.is_empty() && !auditor.is_cancelled() {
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

/// Every solution on every sound case.
fn run<'a>(auditor: &mut Auditor<'a>, stop: StopPolicy) -> Result<Vec<Runner<'a>>> {
    let (judge, solutions) = (auditor.judge, &auditor.judge.problem.solutions);
    let rows = solutions.iter().map(|solution| {
        let row = Row::of_source(judge, &solution.source, &solution.name);
        let stop = if solution.expected.has_score() { StopPolicy::Never } else { stop };
        Row { cases: auditor.sound.clone(), stop, ..row }
    });
    let mut submissions = auditor.schedule("runs of solutions", rows.collect())?;
    groups::finish_open_groups(auditor, &mut submissions)?;
    let mut runners = Vec::new();
    for (place, (solution, mut submission)) in solutions.iter().zip(submissions).enumerate() {
        if let (Verdict::JudgeError, Some(why)) = (submission.verdict, &submission.message) {
            let why = String::from_utf8_lossy(why);
            let why = why.lines().next().unwrap_or_default();
            auditor.unchecked(format_args!("{}: {why}", solution.name));
            continue;
        }
        if submission.verdict != Verdict::CompileError {
            submission.cases = row(auditor, solution, submission.cases);
        }
        // What a solution got is held against its label, whoever is at fault.
        submission.doubts_accepted = true;
        groups::score(&judge.problem, &mut submission);
        runners.push(Runner { place, solution, submission });
    }
    Ok(runners)
}

/// A result for each selected case, from those for the sound ones.
fn row(auditor: &mut Auditor, solution: &Solution, results: Vec<CaseResult>) -> Vec<CaseResult> {
    let skipped = results.iter().filter(|it| it.verdict == Verdict::Skipped).count();
    if skipped > 0 && !auditor.is_cancelled() {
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
    let accepted: Vec<_> = accepted.filter(|runner| !runner.submission.cases.is_empty()).collect();
    let rows: Vec<_> = accepted.iter().map(|runner| &runner.submission.cases).collect();
    if rows.len() < 2 || !problem.roles.task.has_output() {
        return Ok(());
    }
    let all_wrong =
        |&column: &usize| rows.iter().all(|it| it[column].verdict == Verdict::WrongAnswer);
    let doubted = (0..problem.selected.len()).filter(all_wrong).map(|it| problem.selected[it]);
    let settled = |it: &usize| auditor.confirmed.contains(it) || auditor.refuted.contains(it);
    let doubted: Vec<_> = doubted.filter(|index| !settled(index)).collect();
    if doubted.is_empty() {
        return Ok(());
    }
    let built = auditor.each("solutions built", &accepted, |worker, runner| {
        match judge.enter(worker, &runner.solution.source) {
            Ok(BuildOutcome::Ready(runnable)) => Some(runnable),
            _ => None,
        }
    })?;
    let runnables: Vec<_> = built.iter().flatten().collect();
    if runnables.len() < accepted.len() {
        return Ok(());
    }
    let agreed = auditor.each("doubted answers", &doubted, |worker, &index| {
        agreement(judge, worker, &runnables, index)
    })?;
    for run in agreed.into_iter().flatten() {
        auditor.refuted.insert(run.index);
        let (number, reason) = (runnables.len(), run.reason());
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

/// The first runnable's run, if all the others would pass with its output for the answer.
fn agreement(
    judge: &Judge,
    worker: &mut Worker,
    runnables: &[&Runnable],
    index: usize,
) -> Option<CaseResult> {
    let first = judge.attempt_case(
        worker,
        runnables[0],
        index,
        Trial { keep_output: true, ..judge.trial(index) },
    );
    let mut trial = judge.trial(index);
    trial.answer = Some(first.output?);
    let mut others = runnables[1..].iter().map(|it| judge.attempt(worker, it, &trial).result);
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
    let (why, detail) = match submission.verdict {
        Verdict::CompileError => {
            let detail = Detail { message: submission.message.clone(), ..Detail::default() };
            ("does not compile".into(), Some(Box::new(detail)))
        }
        _ => match problem.meets(&solution.expected, &marks, &said) {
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
