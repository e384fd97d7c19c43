//! The inputs and answers against their validators, and the validators against data that they must
//! reject or accept.

use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use super::auditor::{Auditor, junk};
use super::code::{Code, Flaw};
use super::scan::Scanner;
use super::spacing::respaced;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::judge::{Data, Invalid, Judge, Trial, Worker, lock};
use crate::problem::{Case, Inputs, SelfTest, SelfTestKind, Validator};
use crate::process::{Ending, signal};
use crate::results::Verdict;

const IF_SPACING: &str = "only the spacing is wrong: try `grader check --fix`";
const IF_KATTIS: &str = "42 means valid to Kattis: give --validator-protocol kattis, or set \
    `protocol` under [validator]";

pub fn check_inputs(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let inputs = &problem.roles.inputs;
    if !judge.has_validator() {
        let why = match inputs.idle_validators.is_empty() {
            true => "name a --format or a --validator",
            false => "the package's validator cannot be run, and no --format stands in for it",
        };
        auditor.unchecked(format!("whether the inputs are valid: {why}"));
        return Ok(());
    }
    let reaches = Mutex::new(std::mem::take(&mut auditor.reaches));
    let validate = |worker: &mut Worker, index: usize| {
        let case = &problem.cases[index];
        if !case.has_any_input() {
            return Ok(None);
        }
        let invalid = match judge.examine_input(worker, &Data::input_of(case), &case.settings)? {
            Ok(reach) => {
                lock(&reaches).extend(reach.map(|reach| (index, reach)));
                return Ok(None);
            }
            Err(invalid) => invalid,
        };
        // An abort is how an assertion objects. No validator means to die of another signal.
        if let Some(Ending::Signalled(number)) = invalid.ending
            && number != signal::ABORT
        {
            let cause = format!("the {} crashed: {}", invalid.validator, signal::in_words(number));
            return Err(Error::new(cause).advise("fix the validator: this input may well be valid"));
        }
        Ok(Some((index, is_only_misspaced(judge, worker, case)?, invalid)))
    };
    let model = inputs.validating_model().map(|model| format!("the {}", model.name("validator")));
    let cases = auditor.sound.clone();
    let found = validate_all(
        auditor,
        ["input", "validator"],
        model,
        inputs.validators(),
        &cases,
        validate,
    )?;
    let has_input = cases.iter().filter(|&&index| problem.cases[index].has_input).count();
    if let Some((_, _, first)) = found.first()
        && found.len() == has_input
        && found.iter().all(|(_, _, invalid)| invalid.is_unread && !is_kattis_success(invalid))
    {
        let cause =
            format!("the {} fails before it reads any input: {}", first.validator, first.cause);
        let error = Error::new(cause).advise("fix the validator, which gets each input on stdin");
        auditor.audit.facts.checked.pop();
        auditor.give_up("whether the inputs are valid", "validator", error);
        return Ok(());
    }
    let mut unusable = Vec::new();
    for (index, is_misspaced, invalid) in found {
        let mut flaw = Code::InvalidInput.at(&problem.cases[index].input, &invalid);
        if is_misspaced {
            flaw = flaw.with_help(IF_SPACING);
        } else {
            unusable.push(index);
            if is_kattis_success(&invalid) {
                flaw = flaw.with_help(IF_KATTIS);
            }
        }
        auditor.report(flaw.on_line(invalid.line));
    }
    auditor.sound.retain(|index| unusable.binary_search(index).is_err());
    auditor.reaches = std::mem::take(&mut lock(&reaches));
    Ok(())
}

fn is_kattis_success(invalid: &Invalid) -> bool {
    invalid.ending == Some(Ending::Exited(42))
}

/// Whether other spacing would make an invalid input valid.
fn is_only_misspaced(judge: &Judge, worker: &mut Worker, case: &Case) -> Result<bool> {
    let is_text = Scanner::new().file(&case.input).is_ok_and(|facts| facts.control.is_none());
    if !is_text || case.settings.input_form() == Some(Inputs::Exact) {
        return Ok(false);
    }
    Ok(respaced(judge, worker, &Data::input_of(case).cleaned()?.0, &case.settings)?.is_some())
}

/// The stored answers against a package's answer validators.
pub fn check_answers(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let validators = &problem.roles.answers.validators;
    let mut cases = auditor.sound.clone();
    cases.retain(|&index| problem.cases[index].answer.is_some() && !validators.is_empty());
    let validate = |worker: &mut Worker, index: usize| {
        let case = &problem.cases[index];
        let Some(invalid) = judge.validate_answer(worker, case)? else { return Ok(None) };
        Ok(Some(Code::InvalidAnswer.at(case.answer_path(), &invalid).on_line(invalid.line)))
    };
    for flaw in
        validate_all(auditor, ["answer", "answer validator"], None, validators, &cases, validate)?
    {
        auditor.report(flaw);
    }
    Ok(())
}

/// What `validate` objects to in the cases that it has not passed before, up to the first on which
/// it breaks. `noun` is what it reads, and `model` names what reads that before the `validators` do.
fn validate_all<T: Send>(
    auditor: &mut Auditor,
    [noun, tool]: [&str; 2],
    model: Option<String>,
    validators: &[Validator],
    cases: &[usize],
    validate: impl Fn(&mut Worker, usize) -> Result<Option<T>> + Sync,
) -> Result<Vec<T>> {
    let problem = &auditor.judge.problem;
    let passes = auditor.passes(&format!("valid {noun}"), validators)?;
    let work =
        |worker: &mut Worker, &index: &usize| passes.fault(index, || validate(worker, index));
    let mut results = auditor.until(&format!("{noun}s validated"), cases, work, Result::is_err)?;
    if let Some((&index, Err(error))) = results.pop_if(|(_, result)| result.is_err()) {
        let path = error.path.or(Some(problem.shown(&problem.cases[index].input)));
        auditor.give_up(&format!("whether all {noun}s are valid"), tool, Error { path, ..error });
    }
    if !results.is_empty() {
        let names = model.into_iter().chain(validators.iter().map(|role| role.name.clone()));
        let names = Vec::from_iter(names).join(", ");
        auditor.checked(format!("{} against {names}", auditor.share(results.len(), noun)));
    }
    Ok(results.into_iter().filter_map(|(_, result)| result.ok()?).collect())
}

/// Asks the setter's validators about inputs that cannot be valid.
pub fn probe(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let inputs = &problem.roles.inputs;
    // A format refuses junk, so beside one the programs need only state what it cannot.
    let (Some(validator), Some(&index), None, None) = (
        inputs.validators().first(),
        auditor.sound.first(),
        &auditor.audit.trouble,
        &inputs.format,
    ) else {
        return Ok(());
    };
    let (case, junk) = (&problem.cases[index], junk());
    let valid = Data::input_of(case).as_fed(&case.settings)?;
    let extended = Data::collect(valid.reader()?.chain(junk.reader()?))?;
    let after = format!("{} with junk after it", problem.shown(&case.input).display());
    for (input, what) in [(junk, "a file of junk"), (extended, after.as_str())] {
        if judge.executor.pool.alone(|worker| judge.validate(worker, &input, &case.settings))
            == Ok(None)
        {
            let message = format!("the validator accepts {what}");
            auditor.report(Code::LaxValidator.at(&validator.source.path, message));
            break;
        }
    }
    auditor.checked("the validator against junk");
    Ok(())
}

/// What came of a package's test of its own validators.
enum SelfTestResult {
    Holds,
    Fails(Flaw),
    /// There is no program that could decide it.
    Undecided,
}

pub fn self_tests(auditor: &mut Auditor) -> Result<()> {
    let (judge, tests) = (auditor.judge, &auditor.judge.problem.checks.self_tests);
    if auditor.audit.trouble.is_some() && !tests.is_empty() {
        let tests = count(tests.len(), "test");
        auditor.unchecked(format!("{tests} of the validators: a program cannot be used"));
        return Ok(());
    }
    let results = auditor.find("tests of the validators", tests, |worker, test| {
        [run_self_test(judge, worker, test).unwrap_or_else(|Error { path, cause, .. }| {
            let path = path.as_ref().unwrap_or(&test.case.input);
            SelfTestResult::Fails(
                Code::JudgeError.at(path, cause.lines().next().unwrap_or_default()),
            )
        })]
    })?;
    let undecided =
        results.iter().filter(|result| matches!(result, SelfTestResult::Undecided)).count();
    if let decided @ 1.. = results.len() - undecided {
        auditor.checked(format!("the validators on {}", count(decided, "test case")));
    }
    if undecided > 0 {
        let tests = count(undecided, "test case");
        auditor.unchecked(format!("{tests} of the validators: no program here decides them"));
    }
    for result in results {
        if let SelfTestResult::Fails(flaw) = result {
            auditor.report(flaw);
        }
    }
    Ok(())
}

fn run_self_test(judge: &Judge, worker: &mut Worker, test: &SelfTest) -> Result<SelfTestResult> {
    use SelfTestResult::{Fails, Holds, Undecided};
    let (case, roles) = (&test.case, &judge.problem.roles);
    let (input, answer) = (Data::File(case.input.clone()), Data::File(case.answer_path().into()));
    let accepted = |path: &Path, what: &str| {
        Fails(Code::InvalidDataAccepted.at(path, format!("this invalid {what} is accepted")))
    };
    let (output, what) = match (&test.claim, judge.validate(worker, &input, &case.settings)?) {
        (SelfTestKind::InvalidInput, _) if !judge.has_validator() => return Ok(Undecided),
        (SelfTestKind::InvalidInput, Some(_)) => return Ok(Holds),
        (SelfTestKind::InvalidInput, None) => return Ok(accepted(&case.input, "input")),
        (_, Some(invalid)) => return Ok(Fails(Code::InvalidInput.at(&case.input, invalid))),
        (SelfTestKind::InvalidAnswer, _) if roles.answers.validators.is_empty() => {
            return Ok(Undecided);
        }
        (SelfTestKind::InvalidAnswer, _) if judge.validate_answer(worker, case)?.is_some() => {
            return Ok(Holds);
        }
        _ if !roles.task.has_output() => return Ok(Undecided),
        (SelfTestKind::InvalidAnswer, _) => (case.answer_path(), "answer"),
        (SelfTestKind::InvalidOutput(path) | SelfTestKind::ValidOutput(path), _) => {
            (&**path, "output")
        }
    };
    let trial = Trial {
        input,
        answer: Some(answer),
        settings: &case.settings,
        case: None,
        keep_output: false,
    };
    let result = match judge.assess(worker, &trial, &Data::File(output.into())) {
        // A checker may well give up on an answer that makes no sense.
        Err(_) if test.claim == SelfTestKind::InvalidAnswer => return Ok(Holds),
        result => result?,
    };
    Ok(
        match (
            matches!(test.claim, SelfTestKind::ValidOutput(_)),
            result.verdict == Verdict::WrongAnswer,
        ) {
            (true, true) => {
                let message = format!("this valid output is rejected: {}", result.reason());
                Fails(Code::ValidOutputRejected.at(output, message))
            }
            (false, false) => accepted(output, what),
            _ => Holds,
        },
    )
}
