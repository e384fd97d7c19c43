//! The setter's solutions against the verdicts that they are meant to get.
//!
//! Nothing is held against a solution on a case whose answer is itself reported as wrong.

use std::collections::BTreeSet;
use std::time::Duration;

use super::auditor::{Auditor, TriedSolution};
use super::code::{Code, Flaw};
use super::reference;
use crate::base::units::count;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::judge::schedule::{Row, StopPolicy};
use crate::judge::{Judge, Trial};
use crate::problem::scoring::Mark;
use crate::problem::{Solution, Unmet};
use crate::program::Source;
use crate::results::{CaseResult, Detail, Evidence, State, Submission, Verdict};

const RUNS: &str = "runs of solutions";

/// When a solution's remaining cases are skipped.
pub const TOO_SLOW: StopPolicy =
    StopPolicy::AfterTimeouts { count: 3, waited: Duration::from_secs(6) };

pub fn check(auditor: &mut Auditor, stop: StopPolicy) -> Result<()> {
    if auditor.judge.problem.solutions.is_empty() {
        auditor.unchecked("solutions and the time limit: name a folder of --solutions");
        return Ok(());
    }
    let problem = &auditor.judge.problem;
    let mut solutions = run(auditor, stop)?;
    suspect_answers(auditor, &solutions)?;
    if !solutions.is_empty() && !auditor.is_cancelled() {
        let cases = auditor.share(auditor.sound.len(), "case");
        auditor
            .checked(format!("the verdicts of {} on {cases}", count(solutions.len(), "solution")));
    }
    let mut unjudged = BTreeSet::new();
    for tried in &mut solutions {
        let solution = &problem.solutions[tried.place];
        for case in &tried.submission.cases {
            if case.verdict == Verdict::JudgeError && unjudged.insert(case.index) {
                let message = format!("{} got no verdict: {}", solution.name, case.reason());
                let flaw = Code::JudgeError.at(&problem.cases[case.index].input, message);
                auditor.report(flaw.showing(case.detail.clone()));
            } else if case.verdict == Verdict::Accepted && solution.expected.is_accepted() {
                auditor.confirmed.insert(case.index);
            }
        }
        if let Some(flaw) = unmet_expectation(auditor, solution, &tried.submission) {
            tried.as_expected = flaw.code == Code::NotFullMarks;
            auditor.report(flaw);
        } else {
            let marks = marks_of(auditor, &tried.submission);
            let said = |index| message_on(&tried.submission, index);
            tried.is_unconfirmed =
                !solution.expected.is_shown(&problem.cases, &problem.scheme, &marks, &said);
        }
    }
    auditor.audit.solutions = solutions;
    Ok(())
}

/// Every solution on every sound case.
fn run(auditor: &mut Auditor, stop: StopPolicy) -> Result<Vec<TriedSolution>> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let rows = problem.solutions.iter().map(|solution| {
        let row = Row::of_source(judge, &solution.source, &solution.name);
        let stop = if solution.expected.has_score() { StopPolicy::Never } else { stop };
        Row { cases: auditor.sound.clone(), stop, ..row }
    });
    let mut tried = Vec::new();
    for (place, mut submission) in auditor.schedule(RUNS, rows.collect())?.into_iter().enumerate() {
        let source = &problem.solutions[place].source;
        if let Some(why) = why_unjudged(judge, source, &submission) {
            let name = &submission.id;
            auditor.unchecked(format!("{name}: {why}"));
            auditor.report(
                Code::UnjudgedSolution.at(&source.path, format!("{name} is not judged: {why}")),
            );
            continue;
        }
        // What a solution got is held against its label, whoever is at fault.
        submission.doubts_accepted = true;
        tried.push(TriedSolution { place, submission, as_expected: true, is_unconfirmed: false });
    }
    for (_, cases) in problem.scheme.cases_by_group() {
        finish_group(auditor, &mut tried, &cases)?;
    }
    let mut set_aside = problem.selected.clone();
    set_aside.retain(|index| auditor.sound.binary_search(index).is_err());
    for TriedSolution { submission, .. } in &mut tried {
        let skipped =
            submission.cases.iter().filter(|case| case.verdict == Verdict::Skipped).count();
        if skipped > 0 && !auditor.is_cancelled() {
            let which = format!("{} on {}", submission.id, count(skipped, "more case"));
            auditor.unchecked(which + ": it kept running out of time; --exhaustive runs them");
        }
        if !submission.is_unbuilt() {
            submission
                .cases
                .extend(set_aside.iter().map(|&index| judge.named(index, CaseResult::default())));
            submission.cases.sort_by_key(|case| case.index);
        }
        submission.compute_partial_score(&problem.scheme);
        if problem.checks.custom_grader.is_some() {
            submission.grade = Default::default();
        }
    }
    Ok(tried)
}

/// What this machine lacks, if that keeps a solution from being built or from starting.
fn why_unjudged(judge: &Judge, source: &Source, submission: &Submission) -> Option<String> {
    if let State::JudgeError(why) = &submission.state {
        return Some(String::from_utf8_lossy(why).lines().next().unwrap_or_default().into());
    }
    let has_built = !submission.is_unbuilt();
    let crashed = |case: &CaseResult| case.verdict == Verdict::RuntimeError;
    if has_built && (submission.cases.is_empty() || !submission.cases.iter().all(crashed)) {
        return None;
    }
    let mut doubts = submission.doubts.clone();
    let imports =
        judge.executor.pool.alone(|worker| judge.missing_imports(worker, source, has_built));
    doubts.extend(imports.unwrap_or_default().doubts);
    if !has_built {
        doubts.extend(judge.builder.lacks_declared_toolchain(source));
    }
    let is_lack =
        |doubt: &&Doubt| matches!(doubt, Doubt::NotInstalled(_) | Doubt::NewerToolchain { .. });
    doubts.iter().find(is_lack).map(Doubt::to_string)
}

/// Runs a group's skipped cases for each solution that has not failed it yet, up to a first failure.
fn finish_group(
    auditor: &mut Auditor,
    solutions: &mut [TriedSolution],
    cases: &[usize],
) -> Result<()> {
    let (judge, mut owners, mut rows) = (auditor.judge, Vec::new(), Vec::new());
    for TriedSolution { place, submission, .. } in solutions {
        let own = submission.cases.iter().filter(|case| cases.binary_search(&case.index).is_ok());
        let skipped = own.clone().filter(|case| case.verdict == Verdict::Skipped);
        let skipped = Vec::from_iter(skipped.map(|case| case.index));
        if !skipped.is_empty() && !own.clone().any(|case| case.verdict.is_failure()) {
            let row =
                Row::of_source(judge, &judge.problem.solutions[*place].source, &submission.id);
            rows.push(Row { cases: skipped, stop: StopPolicy::AtFailure, ..row });
            owners.push(&mut submission.cases);
        }
    }
    for (results, more) in owners.into_iter().zip(auditor.schedule(RUNS, rows)?) {
        for result in more.cases {
            let position = results.partition_point(|known| known.index < result.index);
            results[position] = result;
        }
    }
    Ok(())
}

/// Reports the answers that every accepted solution gets wrong in the same way.
fn suspect_answers(auditor: &mut Auditor, solutions: &[TriedSolution]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let mut accepted = Vec::from_iter(solutions);
    accepted.retain(|tried| {
        problem.solutions[tried.place].expected.is_accepted() && !tried.submission.cases.is_empty()
    });
    let is_doubted = |&(column, index): &(usize, &usize)| {
        let is_settled = auditor.confirmed.contains(index) || auditor.refuted.contains(index);
        let is_wrong =
            |tried: &&TriedSolution| tried.submission.cases[column].verdict == Verdict::WrongAnswer;
        !is_settled && accepted.iter().all(is_wrong)
    };
    let doubted = Vec::from_iter(problem.selected.iter().enumerate().filter(is_doubted));
    if accepted.len() < 2 || doubted.is_empty() || !problem.roles.task.has_output() {
        return Ok(());
    }
    let built = auditor.find("solutions built", &accepted, |worker, tried| {
        judge.build(worker, &problem.solutions[tried.place].source).ok()?.ok()
    })?;
    if built.len() < accepted.len() {
        return Ok(());
    }
    // The first one's run, if all the others would pass with its output for the answer.
    let agreed = auditor.find("doubted answers", &doubted, |worker, &(_, &index)| {
        let kept = Trial { keep_output: true, ..judge.trial(index) };
        let first = judge.attempt_case(worker, &built[0], index, kept);
        let trial = Trial { answer: Some(first.output?), ..judge.trial(index) };
        let mut others = built[1..].iter().map(|other| judge.attempt(worker, other, &trial).result);
        others.all(|result| result.verdict == Verdict::Accepted).then_some(first.result)
    })?;
    for run in agreed {
        let (all, reason) = (built.len(), run.reason());
        let message =
            format!("all {all} accepted solutions agree, but not with this answer: {reason}");
        reference::refute(auditor, Code::SuspectAnswer, message, run);
    }
    Ok(())
}

/// How a solution misses what it should get, if it does.
fn unmet_expectation(
    auditor: &Auditor,
    solution: &Solution,
    submission: &Submission,
) -> Option<Flaw> {
    let problem = &auditor.judge.problem;
    let flaw =
        |code: Code, why: &str| code.at(&solution.source.path, format!("{} {why}", solution.name));
    if submission.verdict() == Verdict::CompileError {
        let mut detail = Detail::default();
        detail.extend(submission.message().cloned().map(Evidence::Message));
        return Some(flaw(Code::UnexpectedVerdict, "does not compile").showing(Box::new(detail)));
    }
    let (marks, said) = (marks_of(auditor, submission), |index| message_on(submission, index));
    let Unmet { mut why, case, only_short } =
        problem.meets(&solution.expected, &marks, &said).err()?;
    let detail = case.and_then(|index| detail_of(submission, index));
    if let Some(detail) = detail
        && !detail.reason.is_empty()
    {
        why = format!("{why}: {}", detail.reason);
    }
    let code = if only_short { Code::NotFullMarks } else { Code::UnexpectedVerdict };
    Some(flaw(code, &why).showing(detail.cloned().map(Box::new)))
}

/// A case with no verdict, or with an answer that is reported as wrong, counts as not run.
fn marks_of(auditor: &Auditor, submission: &Submission) -> Vec<Mark> {
    let mut marks = submission.marks(auditor.judge.problem.cases.len());
    for (index, mark) in marks.iter_mut().enumerate() {
        if *mark == Mark::JudgeError || auditor.refuted.contains(&index) {
            *mark = Mark::NotRun;
        }
    }
    marks
}

fn detail_of(submission: &Submission, index: usize) -> Option<&Detail> {
    let column = submission.cases.binary_search_by_key(&index, |case| case.index).ok()?;
    submission.cases[column].detail.as_deref()
}

/// What the checker said of a case.
fn message_on(submission: &Submission, index: usize) -> String {
    let message =
        detail_of(submission, index).and_then(|said| said.judge_message().or(said.message()));
    String::from_utf8_lossy(message.map_or(&[], |text| text)).into_owned()
}
