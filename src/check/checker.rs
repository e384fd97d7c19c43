//! The checker against outputs whose verdict is known: the stored answer, nothing, and junk.

use std::path::Path;

use super::auditor::{Auditor, junk};
use super::code::Code;
use super::scan::Scanner;
use crate::error::{Error, Result};
use crate::judge::{Data, Worker};
use crate::problem::scoring::Mark;
use crate::results::{CaseResult, Detail, Verdict};

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let problem = &auditor.judge.problem;
    if problem.roles.task.interactor().is_some() {
        auditor.unchecked("the interactor against junk: only solutions can talk with it");
        return Ok(());
    }
    let Some(checker) = problem.roles.checkers.first() else { return Ok(()) };
    let checker = &checker.source.path;
    if !problem.roles.task.has_output() {
        return first_pass(auditor, checker);
    }
    let answered = |&index: &usize| Some((index, problem.cases[index].answer.as_deref()?));
    let answers: Vec<_> = auditor.sound.iter().filter_map(answered).collect();
    let mut scanner = Scanner::new();
    let (blank, filled): (Vec<_>, Vec<_>) = (answers.iter().copied())
        .partition(|(_, answer)| scanner.file(answer).is_ok_and(|facts| facts.empty));

    let found = |auditor: &Auditor| auditor.audit.findings.len() + auditor.audit.facts.allowed;
    let known = found(auditor);
    // If every answer is empty, the checker works from the input alone.
    if !filled.is_empty() {
        stored_answers(auditor, &answers)?;
    }
    let wanting_output = if filled.is_empty() { &blank } else { &filled };
    let probes = [
        (Data::default(), "empty output", Code::CheckerAcceptsEmpty, wanting_output),
        (junk(), "junk", Code::CheckerAcceptsJunk, &answers),
    ];
    for (output, what, code, cases) in probes {
        let cases = Vec::from_iter(cases.iter().map(|(index, _)| *index));
        let probe = Probe { output, what, if_accepted: Some(code), if_failed: Code::CheckerFails };
        probe.run(auditor, checker, &cases)?;
    }
    // A checker that is known to be broken, or allowed to be lax, would only be reported again.
    let is_sound = found(auditor) == known;
    let is_probed = is_sound && !filled.is_empty();
    if is_probed {
        super::near_answers::check(auditor, checker, &filled)?;
    }
    if let Some(&(index, _)) = answers.first().filter(|_| is_sound) {
        Probe::of_bytes().run(auditor, checker, &[index])?;
    }
    let stored = match (filled.is_empty(), is_probed) {
        (true, _) => "",
        (false, false) => "the stored answer, ",
        (false, true) => "the stored answer, spoilt and swapped answers, ",
    };
    let cases = auditor.share(answers.len(), "case");
    auditor.checked(format_args!("the checker against {stored}empty output and junk, on {cases}"));
    Ok(())
}

/// Any output may be right in a first pass, but each must get a ruling.
fn first_pass(auditor: &mut Auditor, checker: &Path) -> Result<()> {
    let (cases, known) = (auditor.sound.clone(), auditor.audit.findings.len());
    for (output, what) in [(Data::default(), "empty output"), (junk(), "junk")] {
        let probe = Probe { output, what, if_accepted: None, if_failed: Code::CheckerFails };
        probe.run(auditor, checker, &cases)?;
    }
    if let Some(&index) = cases.first().filter(|_| auditor.audit.findings.len() == known) {
        Probe::of_bytes().run(auditor, checker, &[index])?;
    }
    let cases = auditor.share(cases.len(), "case");
    auditor.checked(format_args!(
        "that the checker rules on empty output and junk in the first pass, on {cases}"
    ));
    Ok(())
}

fn stored_answers(auditor: &mut Auditor, answers: &[(usize, &Path)]) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let passes = auditor.passes("the checker accepts the answer", &[])?;
    let rulings =
        auditor.each("answers given to the checker", answers, |worker, &(index, path)| {
            passes.fault(index, || {
                let trial = judge.trial(index);
                let output = Data::File(path.into()).as_answer(trial.settings)?;
                let result = judge.assess(worker, &trial, &output)?;
                Ok((result.verdict == Verdict::WrongAnswer).then_some(result))
            })
        })?;

    let are_hints = problem.package.is_some_and(|package| package.hidden_answers_are_hints);
    for (&(index, path), ruling) in answers.iter().zip(rulings) {
        let (how, reason, detail) = match ruling {
            Ok(None) => continue,
            Ok(Some(result)) => ("rejects", result.reason().to_owned(), result.detail),
            Err(_) if auditor.is_cancelled() => continue,
            Err(error) => {
                let detail = failure(&error);
                ("fails on", detail.reason.clone(), Some(detail))
            }
        };
        // An answer may hold only what the checker needs, such as the best value. Then a right
        // output still passes.
        let code = match (auditor.confirmed.contains(&index), how) {
            (true, _) if are_hints && !problem.cases[index].visible => continue,
            (true, _) => Code::AnswerNotOutput,
            (false, "rejects") => Code::CheckerRejectsAnswer,
            (false, _) => Code::CheckerFails,
        };
        let message = format!("the checker {how} this answer as an output: {reason}");
        if let Some(finding) = auditor.report(code, path, message) {
            finding.detail = detail;
        }
    }
    Ok(())
}

/// An output to give the checker, and the finding for each way in which that can go wrong.
struct Probe {
    output: Data,
    what: &'static str,
    if_accepted: Option<Code>,
    if_failed: Code,
}

impl Probe {
    /// What a program prints from memory that it never set. It trips a checker that decodes it.
    fn of_bytes() -> Self {
        Self {
            output: Data::Memory(b"\x80\xff\xfe\n".into()),
            what: "bytes that are not UTF-8",
            if_accepted: None,
            if_failed: Code::CheckerFailsOnBytes,
        }
    }

    /// Reports the first case on which it goes wrong.
    fn run(&self, auditor: &mut Auditor, checker: &Path, cases: &[usize]) -> Result<()> {
        let Self { output, what, if_accepted, if_failed } = self;
        let judge = auditor.judge;
        // A scoring checker may give nothing rather than reject, unless nothing is the best score.
        let zero_is_best = judge.problem.package.is_some_and(|package| package.lower_is_better);
        let earns_nothing = |result: &CaseResult| match result.award.as_deref() {
            _ if result.verdict == Verdict::WrongAnswer => true,
            Some(Mark::Fraction(number) | Mark::Points(number)) => {
                number.is_zero() && !zero_is_best
            }
            _ => false,
        };
        let does = if if_accepted.is_some() { "rejects" } else { "rules on" };
        let passes = auditor.passes(&format!("the checker {does} {what}; {zero_is_best}"), &[])?;
        let work = |worker: &mut Worker, &index: &usize| {
            let accepted = passes.fault(index, || {
                let mut trial = judge.trial(index);
                trial.answer.get_or_insert_default();
                let result = judge.assess(worker, &trial, output)?;
                Ok(if_accepted.filter(|_| !earns_nothing(&result)).map(|code| (code, result)))
            });
            Some((index, accepted.transpose()?))
        };
        let mut rulings =
            auditor.until("wrong outputs given to the checker", cases, work, Option::is_some)?;
        let Some((index, ruling)) = rulings.pop().flatten().filter(|_| !auditor.is_cancelled())
        else {
            return Ok(());
        };
        let code = ruling.as_ref().map_or(*if_failed, |(code, _)| *code);
        let ruling = ruling.map(|(_, result)| result.detail.unwrap_or_default());
        report_ruling(auditor, checker, code, (index, what, output), ruling)
    }
}

/// Reports that the checker accepted an output on the case at `index`, or else how it failed.
pub fn report_ruling(
    auditor: &mut Auditor,
    checker: &Path,
    code: Code,
    (index, what, output): (usize, &str, &Data),
    ruling: Result<Box<Detail>>,
) -> Result<()> {
    let case = String::from_utf8_lossy(&auditor.judge.problem.cases[index].name);
    let (message, mut detail) = match ruling.map_err(|error| failure(&error)) {
        Ok(detail) => (format!("the checker accepts {what} on the case {case}"), detail),
        Err(detail) => (format!("given {what} on the case {case}, {}", detail.reason), detail),
    };
    detail.output = Some(output.clip()?);
    if let Some(finding) = auditor.report(code, checker, message) {
        finding.detail = Some(detail);
    }
    Ok(())
}

/// A tool's failure is a line, and then the end of its stderr.
fn failure(error: &Error) -> Box<Detail> {
    Box::new(error.clone().into())
}
