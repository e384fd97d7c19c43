//! The inputs against the validator, and the validator against junk.

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::Arc;

use super::auditor::{Auditor, junk};
use super::code::Code;
use super::scan::Scanner;
use super::spacing::respaced;
use crate::error::{Error, Result};
use crate::format::Reach;
use crate::judge::{Data, Invalid, Judge, Tool, Worker};
use crate::problem::Case;
use crate::problem::Inputs;

struct Objection {
    invalid: Invalid,
    /// Other spacing would make the input valid.
    mendable: bool,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    if !judge.has_validator() {
        let why = match problem.roles.inputs.idle_validators.is_empty() {
            true => "name a --format or a --validator",
            false => "the package's validator cannot be run, and no --format stands in for it",
        };
        auditor.unchecked(format_args!("whether the inputs are valid: {why}"));
        return Ok(());
    }
    let cases = auditor.sound.clone();
    let passes = auditor.passes("valid input", problem.roles.inputs.validators())?;
    let work = |worker: &mut Worker, &index: &usize| {
        let mut reach = None;
        let fault =
            passes.fault(index, || object(judge, worker, &problem.cases[index], &mut reach));
        fault.map(|objection| (objection, reach))
    };
    let mut outcomes = auditor.until("inputs validated", &cases, work, Result::is_err)?;
    if let Some(Err(error)) = outcomes.pop_if(|outcome| outcome.is_err()) {
        let input = problem.shown(&problem.cases[cases[outcomes.len()]].input);
        let error = Error { path: error.path.or(Some(input)), ..error };
        auditor.give_up("whether all inputs are valid", "validator", error);
    }
    if !outcomes.is_empty() {
        let inputs = auditor.share(outcomes.len(), "input");
        auditor.checked(format_args!("{inputs} against {}", names(judge)));
    }

    let mut invalid_cases = BTreeSet::new();
    for (&index, outcome) in cases.iter().zip(outcomes) {
        let Ok((objection, reach)) = outcome else { continue };
        auditor.reaches.extend(reach.map(|reach| (index, reach)));
        let Some(Objection { invalid, mendable }) = objection else { continue };
        invalid_cases.extend((!mendable).then_some(index));
        let message = invalid.to_string();
        let input = &problem.cases[index].input;
        let Some(finding) = auditor.report(Code::InvalidInput, input, message) else { continue };
        finding.line = invalid.line;
        if mendable {
            finding.help = Some("only the spacing is wrong: try `grader check --fix`".into());
        } else if invalid.exit_code == Some(42) {
            let help = "42 means valid to Kattis: give --validator-protocol kattis, or set \
                        `protocol` under [validator]";
            finding.help = Some(help.into());
        }
    }
    auditor.set_aside(&invalid_cases);
    Ok(())
}

/// Sets `reach` if a format finds the input valid.
fn object(
    judge: &Judge,
    worker: &mut Worker,
    case: &Case,
    reach: &mut Option<Reach>,
) -> Result<Option<Objection>> {
    if !case.has_input {
        return Ok(None);
    }
    let stored = Data::input_of(case);
    let invalid = match judge.examine_input(worker, &stored, &case.settings)? {
        Ok(reached) => {
            *reach = reached;
            return Ok(None);
        }
        Err(invalid) => invalid,
    };
    let facts = Scanner::new().file(&case.input).ok().filter(|facts| facts.control.is_none());
    if facts.is_none() || case.settings.input_form() == Some(Inputs::Exact) {
        return Ok(Some(Objection { invalid, mendable: false }));
    }
    let clean = stored.cleaned()?.0;
    let mendable = respaced(judge, worker, &clean, &case.settings)?.is_some();
    Ok(Some(Objection { invalid, mendable }))
}

fn names(judge: &Judge) -> String {
    let inputs = &judge.problem.roles.inputs;
    let model = inputs.validating_model().map(|model| format!("the {}", model.name("validator")));
    let programs = inputs.validators().iter().map(|role| role.name.clone());
    Vec::from_iter(model.into_iter().chain(programs)).join(", ")
}

/// The stored answers against a package's answer validators.
pub fn check_answers(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let names: Vec<_> =
        problem.roles.answers.validators.iter().map(|it| it.name.as_str()).collect();
    if names.is_empty() {
        return Ok(());
    }
    let built = auditor.each(
        "answer validators built",
        &problem.roles.answers.validators,
        |worker, role| judge.tool(worker, &role.source, "answer validator"),
    )?;
    let tools: Arc<[Tool]> = match built.into_iter().collect() {
        Ok(tools) => tools,
        Err(error) => {
            auditor.give_up("whether the answers are valid", "answer validator", error);
            return Ok(());
        }
    };
    auditor.answer_validators = Arc::clone(&tools);
    let mut cases = auditor.sound.clone();
    cases.retain(|&index| problem.cases[index].answer.is_some());
    let passes = auditor.passes("valid answer", &problem.roles.answers.validators)?;
    let work = |worker: &mut Worker, &index: &usize| {
        passes.fault(index, || judge.validate_answer(worker, &tools, &problem.cases[index]))
    };
    let mut outcomes = auditor.until("answers validated", &cases, work, Result::is_err)?;
    if let Some(Err(error)) = outcomes.pop_if(|outcome| outcome.is_err()) {
        auditor.give_up("whether all answers are valid", "answer validator", error);
    }
    if !outcomes.is_empty() {
        let answers = auditor.share(outcomes.len(), "answer");
        auditor.checked(format_args!("{answers} against {}", names.join(", ")));
    }
    for (case, outcome) in cases.iter().map(|&index| &problem.cases[index]).zip(outcomes) {
        if let Ok(Some(invalid)) = outcome
            && let Some(finding) = auditor.report(Code::InvalidAnswer, case.answer_path(), &invalid)
        {
            finding.line = invalid.line;
        }
    }
    Ok(())
}

/// Asks the setter's validators about inputs that cannot be valid.
pub fn probe(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let (Some(validator), Some(&index), None) =
        (problem.roles.inputs.validators().first(), auditor.sound.first(), &auditor.audit.trouble)
    else {
        return Ok(());
    };
    if problem.roles.inputs.format.is_some() {
        // The format refuses junk, so the programs need only state what it cannot.
        return Ok(());
    }
    let (case, junk) = (&problem.cases[index], junk());
    let valid = Data::input_of(case).as_fed(&case.settings)?;
    let extended = Data::collect(valid.reader()?.chain(junk.reader()?))?;
    let after = format!("{} with junk after it", problem.shown(&case.input).display());
    for (input, what) in [(junk, "a file of junk"), (extended, after.as_str())] {
        let outcome =
            judge.executor.pool.alone(|worker| judge.validate(worker, &input, &case.settings));
        if matches!(outcome, Ok(None)) {
            let message = format!("the validator accepts {what}");
            auditor.report(Code::LaxValidator, &validator.source.path, message);
            break;
        }
    }
    auditor.checked("the validator against junk");
    Ok(())
}
