//! The checker against outputs whose verdict is known, and groups that one fixed output passes.

use std::io::Read;
use std::path::Path;

use super::auditor::{Auditor, junk};
use super::code::Code;
use super::scan::Scanner;
use crate::base::units::{Bytes, count};
use crate::error::Result;
use crate::judge::{Data, Judge, Worker};
use crate::problem::scoring::Mark;
use crate::results::{CaseResult, Detail, Evidence, Verdict};

/// Nearly right outputs are tried on so many cases at most, spread over the suite.
const MAX_NEAR_CASES: usize = 12;
/// They are not made from a longer answer.
const MAX_NEAR_ANSWER: Bytes = Bytes::mib(16);

/// An output, and the case to give it to.
type ProbeOutput = (usize, Data);

/// The checker's result on an output, if that is better than the output deserves.
type Overrated = fn(&Judge, &mut Worker, &ProbeOutput) -> Result<Option<CaseResult>>;

/// A kind of wrong output, and the finding for each way in which the checker can mishandle it.
#[derive(Clone, Copy)]
struct Probe {
    what: &'static str,
    /// `None` if any ruling will do.
    if_accepted: Option<(Overrated, Code)>,
    if_failed: Code,
}

impl Probe {
    const fn new(what: &'static str, is_overrated: Overrated, code: Code) -> Self {
        Self { what, if_accepted: Some((is_overrated, code)), if_failed: Code::CheckerFails }
    }
}

const EMPTY: Probe = Probe::new("empty output", earns_anything, Code::CheckerAcceptsEmpty);
const JUNK: Probe = Probe::new("junk", earns_anything, Code::CheckerAcceptsJunk);
const TRUNCATED: Probe =
    Probe::new("the answer without its last word", earns_all, Code::CheckerAcceptsTruncated);
const EXTENDED: Probe =
    Probe::new("the answer with junk after it", earns_all, Code::CheckerAcceptsTrailingJunk);
/// What a program prints from memory that it never set. It trips a checker that decodes it.
const BYTES: Probe = Probe {
    what: "bytes that are not UTF-8",
    if_accepted: None,
    if_failed: Code::CheckerFailsOnBytes,
};

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let problem = &auditor.judge.problem;
    if problem.roles.task.interactor().is_some() {
        auditor.unchecked("the interactor against junk: only solutions can talk with it");
        return Ok(());
    }
    let Some(checker) = problem.roles.checkers.first() else { return Ok(()) };
    let checker = &checker.source.path;
    let is_multi_pass = !problem.roles.task.has_output();
    let mut cases = auditor.sound.clone();
    let mut filled = Vec::new();
    if !is_multi_pass {
        cases.retain(|&index| problem.cases[index].answer.is_some());
        let mut scanner = Scanner::new();
        filled.clone_from(&cases);
        filled.retain(|&index| {
            !scanner.file(problem.cases[index].answer_path()).is_ok_and(|facts| facts.empty)
        });
    }

    let found = |auditor: &Auditor| auditor.audit.findings.len() + auditor.audit.facts.allowed;
    let known = found(auditor);
    // If every answer is empty, the checker works from the input alone.
    if !filled.is_empty() {
        stored_answers(auditor, &cases)?;
    }
    let wanting_output = if filled.is_empty() { &cases } else { &filled };
    for (mut probe, output, cases) in
        [(EMPTY, Data::default(), wanting_output), (JUNK, junk(), &cases)]
    {
        // Any output may be right in a first pass.
        probe.if_accepted.take_if(|_| is_multi_pass);
        let outputs = Vec::from_iter(cases.iter().map(|&index| (index, output.clone())));
        run_probe(auditor, checker, probe, &outputs)?;
    }
    let mut tried = if filled.is_empty() { "" } else { "the stored answer, " };
    // A checker that is known to be broken, or allowed to be lax, would only be reported again.
    if found(auditor) == known && !cases.is_empty() {
        if !filled.is_empty() {
            near_answers(auditor, checker, &filled)?;
            tried = "the stored answer, damaged and swapped answers, ";
        }
        run_probe(auditor, checker, BYTES, &[(cases[0], Data::Memory(b"\x80\xff\xfe\n".into()))])?;
    }
    let cases = auditor.share(cases.len(), "case");
    auditor.checked(if is_multi_pass {
        format!("that the checker rules on empty output and junk in the first pass, on {cases}")
    } else {
        format!("the checker against {tried}empty output and junk, on {cases}")
    });
    Ok(())
}

fn stored_answers(auditor: &mut Auditor, cases: &[usize]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let passes = auditor.passes("the checker accepts the answer", &[])?;
    let confirmed = auditor.confirmed.clone();
    let are_hints = problem.package.is_some_and(|package| package.hidden_answers_are_hints);
    auditor.inspect("answers given to the checker", cases, |worker, &index| {
        let rejection = passes.fault(index, || {
            let result = judge.assess(worker, &judge.trial(index), &judge.stored_answer(index)?)?;
            Ok((result.verdict == Verdict::WrongAnswer).then_some(result))
        });
        let (how, mut code, detail) = match rejection.transpose()? {
            Ok(result) => ("rejects", Code::CheckerRejectsAnswer, *result.detail?),
            Err(_) if judge.executor.is_cancelled() => return None,
            Err(error) => ("fails on", Code::CheckerFails, Detail::from(error)),
        };
        // An answer may hold only what the checker needs, such as the best value. Then a right
        // output still passes.
        if confirmed.contains(&index) {
            if are_hints && !problem.cases[index].visible {
                return None;
            }
            code = Code::AnswerNotOutput;
        }
        let message = format!("the checker {how} this answer as an output: {}", detail.reason);
        Some(code.at(problem.cases[index].answer_path(), message).showing(Box::new(detail)))
    })
}

/// Reports the first case on which the checker mishandles its output.
fn run_probe(
    auditor: &mut Auditor,
    checker: &Path,
    probe: Probe,
    outputs: &[ProbeOutput],
) -> Result<()> {
    let (judge, what) = (auditor.judge, probe.what);
    let zero_is_best = judge.problem.package.is_some_and(|package| package.lower_is_better);
    let does = if probe.if_accepted.is_some() { "rejects" } else { "rules on" };
    let passes = auditor.passes(&format!("the checker {does} {what}; {zero_is_best}"), &[])?;
    let work = |worker: &mut Worker, output: &ProbeOutput| {
        let fault = passes.fault(output.0, || match probe.if_accepted {
            Some((is_overrated, code)) => Ok(is_overrated(judge, worker, output)?.zip(Some(code))),
            None => earns_anything(judge, worker, output).map(|_| None),
        });
        fault.transpose()
    };
    let mut faults =
        auditor.until("wrong outputs given to the checker", outputs, work, Option::is_some)?;
    let Some(((index, output), Some(fault))) = faults.pop() else { return Ok(()) };
    let case = String::from_utf8_lossy(&judge.problem.cases[*index].name);
    let (code, message, mut detail) = match fault {
        _ if auditor.is_cancelled() => return Ok(()),
        Ok((result, code)) => {
            let message = format!("the checker accepts {what} on the case {case}");
            (code, message, result.detail.unwrap_or_default())
        }
        Err(error) => {
            let detail = Box::new(Detail::from(error));
            (probe.if_failed, format!("given {what} on the case {case}, {}", detail.reason), detail)
        }
    };
    detail.add(Evidence::Output(output.clip()?));
    auditor.report(code.at(checker, message).showing(detail));
    Ok(())
}

/// A few problems do allow each of these outputs, so accepting one is only a warning.
fn near_answers(auditor: &mut Auditor, checker: &Path, cases: &[usize]) -> Result<()> {
    let judge = auditor.judge;
    let mut texts = Vec::new();
    for &index in cases.iter().step_by(cases.len().div_ceil(MAX_NEAR_CASES)) {
        let answer = judge.stored_answer(index)?;
        if Bytes(answer.size()?) <= MAX_NEAR_ANSWER {
            texts.push((index, answer.start(usize::MAX)?.into_owned()));
        }
    }
    let (mut truncated, mut extended, mut swapped) = (Vec::new(), Vec::new(), Vec::new());
    for (position, (index, text)) in texts.iter().enumerate() {
        if let Some(end) = text.trim_ascii().iter().rposition(u8::is_ascii_whitespace) {
            let start = text.trim_ascii()[..end].trim_ascii_end();
            truncated.push((*index, Data::collect(start.chain(&b"\n"[..]))?));
        }
        extended.push((*index, Data::collect(text.chain(junk().reader()?))?));
        let mut others = texts.iter().cycle().skip(position + 1).take(texts.len());
        if let Some((_, other)) = others.find(|(_, other)| other != text) {
            swapped.push((*index, Data::collect(&other[..])?));
        }
    }
    run_probe(auditor, checker, TRUNCATED, &truncated)?;
    run_probe(auditor, checker, EXTENDED, &extended)?;

    // Another case's answer may well be right here and there, and one that is too good may make a
    // sound checker fail. So only a checker that accepts them all is reported.
    let refuses = |worker: &mut Worker, output: &ProbeOutput| {
        !matches!(earns_all(judge, worker, output), Ok(Some(_)))
    };
    let tried =
        auditor.until("other answers given to the checker", &swapped, refuses, bool::clone)?;
    if matches!(tried.last(), Some((_, false))) && !auditor.is_cancelled() {
        let cases = count(swapped.len(), "case");
        let message = format!("the checker accepts another case's answer on each of {cases} tried");
        auditor.report(Code::CheckerAcceptsOtherAnswer.at(checker, message));
    }
    Ok(())
}

/// A scoring checker may give nothing rather than reject, unless nothing is the best score.
fn earns_anything(
    judge: &Judge,
    worker: &mut Worker,
    (index, output): &ProbeOutput,
) -> Result<Option<CaseResult>> {
    let mut trial = judge.trial(*index);
    trial.answer.get_or_insert_default();
    let result = judge.assess(worker, &trial, output)?;
    let zero_is_best = judge.problem.package.is_some_and(|package| package.lower_is_better);
    let is_nothing = result.award.as_deref().is_some_and(Mark::is_zero) && !zero_is_best;
    Ok((result.verdict != Verdict::WrongAnswer && !is_nothing).then_some(result))
}

/// The output's result, if it earns all that the stored answer does.
fn earns_all(
    judge: &Judge,
    worker: &mut Worker,
    (index, output): &ProbeOutput,
) -> Result<Option<CaseResult>> {
    let trial = judge.trial(*index);
    let result = judge.assess(worker, &trial, output)?;
    let mut is_as_good = result.verdict == Verdict::Accepted;
    if is_as_good && result.award.is_some() {
        let stored = judge.assess(worker, &trial, &judge.stored_answer(*index)?);
        is_as_good = stored.is_ok_and(|stored| stored.award == result.award);
    }
    Ok(is_as_good.then_some(result))
}

/// Reports the groups whose points go to a program that prints one fixed answer.
pub fn fixed_answers(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let is_told = auditor.audit.findings.iter().any(|found| found.code == Code::SameAnswers);
    if is_told || !problem.roles.task.has_output() {
        return Ok(());
    }
    let is_plain = |index: &usize| {
        let case = &problem.cases[*index];
        let is_sound = auditor.sound.binary_search(index).is_ok();
        let exits_as_usual = case.settings.exit_code == problem.usual_settings.exit_code;
        is_sound && case.answer.is_some() && !case.settings.expects_more() && exits_as_usual
    };
    let mut groups = problem.scheme.cases_by_group();
    // One case has one answer, of course.
    groups.retain(|(_, cases)| cases.len() > 1 && cases.iter().all(is_plain));
    auditor.inspect("groups given one answer", &groups, |worker, (name, cases)| {
        let output = judge.stored_answer(cases[0]).ok()?;
        let mut marks = vec![Mark::Passed; problem.cases.len()];
        for &index in cases.iter().rev() {
            marks[index] = earns_all(judge, worker, &(index, output.clone())).ok()??.mark();
        }
        // A checker that must give points has given none to the other cases.
        let rows = problem.scheme.evaluate(&marks).ok()?.groups;
        let tally = rows.into_iter().find(|row| row.name == *name)?.tally;
        let (points, all) = (tally.points, count(cases.len(), "case"));
        let message = format!("this answer passes all {all} of the group `{name}`, so printing it earns {points} points");
        let is_full = points > 0.0 && tally.max.is_none_or(|max| points >= max);
        is_full.then(|| Code::SameAnswers.at(problem.cases[cases[0]].answer_path(), message))
    })
}
