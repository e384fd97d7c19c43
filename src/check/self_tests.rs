//! A package's tests of its own validators: data that they must reject, or must accept.

use std::path::Path;

use super::auditor::Auditor;
use super::code::Code;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::judge::{Data, Judge, Tool, Trial, Worker};
use crate::problem::{Claim, SelfTest};
use crate::results::Verdict;

/// What came of one test.
enum Outcome<'a> {
    Holds,
    Fails(Code, &'a Path, String),
    /// There is no program that could decide it.
    Undecided,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, tests) = (auditor.judge, &auditor.judge.problem.checks.self_tests);
    if tests.is_empty() {
        return Ok(());
    }
    if auditor.audit.trouble.is_some() {
        let tests = count(tests.len(), "test");
        auditor.unchecked(format_args!("{tests} of the validators: a program cannot be used"));
        return Ok(());
    }
    let (indices, tools) = (Vec::from_iter(0..tests.len()), auditor.answer_validators.clone());
    let outcomes = auditor.each("tests of the validators", &indices, |worker, &index| {
        examine(judge, worker, &tools, &tests[index])
    })?;
    let (mut decided, mut undecided) = (0, 0);
    for (test, outcome) in tests.iter().zip(outcomes) {
        decided += 1;
        match outcome {
            Ok(Outcome::Holds) => {}
            Ok(Outcome::Undecided) => (decided, undecided) = (decided - 1, undecided + 1),
            Ok(Outcome::Fails(code, path, message)) => _ = auditor.report(code, path, message),
            Err(Error { path, cause, .. }) => {
                let cause = cause.lines().next().unwrap_or_default();
                auditor.report(Code::JudgeError, path.as_ref().unwrap_or(&test.case.input), cause);
            }
        }
    }
    if decided > 0 {
        auditor.checked(format_args!("the validators on {}", count(decided, "test case")));
    }
    if undecided > 0 {
        let tests = count(undecided, "test case");
        auditor.unchecked(format_args!("{tests} of the validators: no program here decides them"));
    }
    Ok(())
}

fn examine<'a>(
    judge: &Judge,
    worker: &mut Worker,
    answer_validators: &[Tool],
    test: &'a SelfTest,
) -> Result<Outcome<'a>> {
    let (case, roles) = (&test.case, &judge.problem.roles);
    let (input, answer) = (Data::File(case.input.clone()), Data::File(case.answer_path().into()));
    let objection = judge.validate(worker, &input, &case.settings)?;
    let accepted = |path, what: &str| {
        Outcome::Fails(Code::InvalidDataAccepted, path, format!("this invalid {what} is accepted"))
    };
    let output = match (&test.claim, objection) {
        (Claim::InvalidInput, _) if !judge.has_validator() => return Ok(Outcome::Undecided),
        (Claim::InvalidInput, Some(_)) => return Ok(Outcome::Holds),
        (Claim::InvalidInput, None) => return Ok(accepted(&case.input, "input")),
        (_, Some(invalid)) => {
            return Ok(Outcome::Fails(Code::InvalidInput, &case.input, invalid.to_string()));
        }
        (Claim::InvalidAnswer, None) => case.answer_path(),
        (Claim::InvalidOutput(output) | Claim::ValidOutput(output), None) => output,
    };
    if test.claim == Claim::InvalidAnswer {
        if judge.validate_answer(worker, answer_validators, case)?.is_some() {
            return Ok(Outcome::Holds);
        }
        if answer_validators.is_empty() {
            return Ok(Outcome::Undecided);
        }
    }
    if !roles.task.has_output() {
        return Ok(Outcome::Undecided);
    }
    let settings = &case.settings;
    let trial = Trial { input, answer: Some(answer), settings, case: None, keep_output: false };
    let ruling = judge.assess(worker, &trial, &Data::File(output.into()));
    let is_rejected = |verdict| verdict == Verdict::WrongAnswer;
    Ok(match (&test.claim, ruling) {
        // A checker may well give up on an answer that makes no sense.
        (Claim::InvalidAnswer, Err(_)) => Outcome::Holds,
        (_, Err(error)) => return Err(error),
        (Claim::ValidOutput(_), Ok(result)) if is_rejected(result.verdict) => {
            let message = format!("this valid output is rejected: {}", result.reason());
            Outcome::Fails(Code::ValidOutputRejected, output, message)
        }
        (Claim::ValidOutput(_), Ok(_)) => Outcome::Holds,
        (_, Ok(result)) if is_rejected(result.verdict) => Outcome::Holds,
        (Claim::InvalidAnswer, Ok(_)) => accepted(output, "answer"),
        (_, Ok(_)) => accepted(output, "output"),
    })
}
