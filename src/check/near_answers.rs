//! The checker against outputs that are nearly right. A few problems do allow each of them, so
//! accepting one is only a warning.

use std::io::Read;
use std::path::Path;

use super::auditor::{Auditor, junk};
use super::checker::report_ruling;
use super::code::Code;
use crate::base::units::{Bytes, count};
use crate::error::Result;
use crate::judge::{Data, Judge, Worker};
use crate::problem::scoring::Mark;
use crate::results::Verdict;

/// Each kind of output is tried on so many cases at most, spread over the suite.
const MAX_CASES: usize = 12;
/// A longer answer is not used.
const MAX_ANSWER: Bytes = Bytes::mib(16);

/// An output, and the case to give it to.
type Probe = (usize, Data);

/// `answers` holds the cases whose answer is not empty.
pub fn check(auditor: &mut Auditor, checker: &Path, answers: &[(usize, &Path)]) -> Result<()> {
    let problem = &auditor.judge.problem;
    let mut texts = Vec::new();
    for &(index, path) in answers.iter().step_by(answers.len().div_ceil(MAX_CASES).max(1)) {
        let answer = Data::File(path.into()).as_answer(&problem.cases[index].settings)?;
        if Bytes(answer.size()?) <= MAX_ANSWER {
            texts.push((index, answer.start(MAX_ANSWER.0 as usize)?.into_owned()));
        }
    }
    let (mut cut, mut extended, mut swapped) = (Vec::new(), Vec::new(), Vec::new());
    for (position, (index, text)) in texts.iter().enumerate() {
        if let Some(end) = text.trim_ascii().iter().rposition(u8::is_ascii_whitespace) {
            let start = text.trim_ascii()[..end].trim_ascii_end();
            cut.push((*index, Data::collect(start.chain(&b"\n"[..]))?));
        }
        extended.push((*index, Data::collect(text.chain(junk().reader()?))?));
        let mut others = texts.iter().cycle().skip(position + 1).take(texts.len());
        if let Some((_, other)) = others.find(|(_, other)| other != text) {
            swapped.push((*index, Data::collect(&other[..])?));
        }
    }
    for (probes, what, code) in [
        (cut, "the answer without its last word", Code::CheckerAcceptsTruncated),
        (extended, "the answer with junk after it", Code::CheckerAcceptsTrailingJunk),
    ] {
        any_case(auditor, checker, &probes, what, code)?;
    }
    every_case(auditor, checker, &swapped)
}

/// Reports the first case on which the checker accepts its output, or fails.
fn any_case(
    auditor: &mut Auditor,
    checker: &Path,
    probes: &[Probe],
    what: &str,
    if_accepted: Code,
) -> Result<()> {
    let judge = auditor.judge;
    let passes = auditor.passes(&format!("the checker rejects {what}"), &[])?;
    let work = |worker: &mut Worker, probe: &Probe| {
        passes.fault(probe.0, || Ok(mark_if_as_good(judge, worker, probe)?.map(drop)))
    };
    let is_last = |ruling: &Result<Option<()>>| *ruling != Ok(None);
    let mut rulings = auditor.until("near answers given to the checker", probes, work, is_last)?;
    let Some(ruling) = rulings.pop().filter(|last| is_last(last) && !auditor.is_cancelled()) else {
        return Ok(());
    };
    let (index, output) = &probes[rulings.len()];
    let (code, ruling) = match ruling {
        Ok(_) => (if_accepted, Ok(Box::default())),
        Err(error) => (Code::CheckerFails, Err(error)),
    };
    report_ruling(auditor, checker, code, (*index, what, output), ruling)
}

/// Another case's answer may well be right here and there, and one that is too good may make a
/// sound checker fail. So only a checker that accepts them all is reported.
fn every_case(auditor: &mut Auditor, checker: &Path, probes: &[Probe]) -> Result<()> {
    let judge = auditor.judge;
    let work = |worker: &mut Worker, probe: &Probe| {
        matches!(mark_if_as_good(judge, worker, probe), Ok(Some(_)))
    };
    let accepted = auditor.until("other answers given to the checker", probes, work, |it| !it)?;
    if !probes.is_empty() && accepted.iter().filter(|&&it| it).count() == probes.len() {
        let cases = count(probes.len(), "case");
        let message = format!("the checker accepts another case's answer on each of {cases} tried");
        auditor.report(Code::CheckerAcceptsOtherAnswer, checker, message);
    }
    Ok(())
}

/// The output's mark, if it earns all that the stored answer does.
pub fn mark_if_as_good(
    judge: &Judge,
    worker: &mut Worker,
    (index, output): &Probe,
) -> Result<Option<Mark>> {
    let trial = judge.trial(*index);
    let result = judge.assess(worker, &trial, output)?;
    let mut is_as_good = result.verdict == Verdict::Accepted;
    if is_as_good && result.award.is_some() {
        let answer = trial.answer.clone().unwrap_or_default().as_answer(trial.settings)?;
        is_as_good =
            judge.assess(worker, &trial, &answer).is_ok_and(|stored| stored.award == result.award);
    }
    Ok(is_as_good.then(|| result.mark()))
}
