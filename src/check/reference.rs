//! The stored answers against the reference.

use super::auditor::Auditor;
use super::code::Code;
use crate::base::units::{show_limit, show_time};
use crate::error::Result;
use crate::judge::Runnable;
use crate::judge::schedule::{Row, RowProgram};
use crate::problem::{JudgedBy, Provider};
use crate::results::{CaseResult, Verdict};

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let reference = match judge.executor.pool.alone(|worker| judge.reference(worker)) {
        Ok(Some(reference)) => reference,
        Ok(None) => {
            if !problem.solutions.iter().any(|solution| solution.expected.is_accepted()) {
                auditor.unchecked("whether the answers are right: name a --reference");
            }
            return Ok(());
        }
        Err(error) => {
            auditor.give_up("whether the answers are right", "reference", error);
            return Ok(());
        }
    };
    let submission = reference.submission("the reference");
    let row = Row::new(judge, Some(RowProgram::Built(reference)), submission);
    // A linter's taste says nothing of whether a case is right.
    let is_run =
        |index: &usize| !matches!(problem.cases[*index].settings.judged_by, JudgedBy::Linter(_));
    let row = Row { cases: auditor.sound.iter().copied().filter(is_run).collect(), ..row };
    let results = auditor.schedule("answers checked", vec![row])?.remove(0).cases;
    slowness(auditor, reference, &results);

    let compared =
        |run: &&CaseResult| !matches!(run.verdict, Verdict::Unchecked | Verdict::Skipped);
    let answers = auditor.share(results.iter().filter(compared).count(), "answer");
    let name = match &problem.roles.answers.solver {
        Some(Provider::Program(source)) => {
            format!("the reference {}", problem.shown(&source.path).display())
        }
        Some(Provider::Model(simulator)) => format!("the {simulator} simulator"),
        None => return Ok(()),
    };
    auditor.checked(format!("{answers} against {name}"));
    results.into_iter().for_each(|result| record(auditor, result));
    Ok(())
}

fn record(auditor: &mut Auditor, result: CaseResult) {
    let (judge, case) = (auditor.judge, &auditor.judge.problem.cases[result.index]);
    let (verdict, reason) = (result.verdict, result.reason());
    let flaw = match verdict {
        Verdict::Skipped | Verdict::Unchecked => return,
        Verdict::Accepted => {
            auditor.confirmed.insert(result.index);
            return;
        }
        Verdict::JudgeError => Code::JudgeError.at(&case.input, reason),
        Verdict::WrongAnswer | Verdict::Partial if judge.problem.roles.task.has_output() => {
            let message = format!("the reference's output does not pass: {reason}");
            return refute(auditor, Code::WrongAnswer, message, result);
        }
        _ => Code::ReferenceFails.at(&case.input, format!("the reference got {verdict}: {reason}")),
    };
    auditor.report(flaw.showing(result.detail));
}

/// Reports what a case expects as wrong, at the first place where a trusted run differs from it.
pub fn refute(auditor: &mut Auditor, code: Code, message: String, run: CaseResult) {
    let (case, detail) = (&auditor.judge.problem.cases[run.index], run.detail.unwrap_or_default());
    let line = detail.difference().map(|found| found.mismatch.answer.line);
    let part = detail.wrong_parts().first().filter(|_| line.is_none());
    let file = part.and_then(|wrong| case.settings.expected_path(&wrong.part));
    let path = file.as_deref().unwrap_or(case.answer_path());
    let is_inline = case.settings.inline.as_ref().is_some_and(|inline| inline.path() == path);
    let line = if is_inline { detail.line().copied() } else { line };
    let flaw = code.at(path, message);
    auditor.refuted.insert(run.index);
    auditor.report(flaw.on_line(line).showing(detail));
}

/// The reference runs under a tool's limits, so passing does not show that it is fast enough.
fn slowness(auditor: &mut Auditor, reference: &Runnable, results: &[CaseResult]) {
    let judge = auditor.judge;
    let is_usual = |index: usize| judge.problem.cases[index].settings.limits.time.is_none();
    let passed =
        results.iter().filter(|run| run.verdict == Verdict::Accepted && is_usual(run.index));
    let (Some(program), Some(slowest)) = (reference.program(), passed.max_by_key(|run| run.cpu))
    else {
        return;
    };
    let limit = program.limits(judge.limits).cpu;
    if slowest.cpu > limit {
        let (took, limit) = (show_time(slowest.cpu), show_limit(limit));
        let message = format!("the reference takes {took}, over the time limit of {limit}");
        auditor.report(Code::SlowReference.at(&judge.problem.cases[slowest.index].input, message));
    }
}
