//! Finding out whether a folder of cases can be trusted, with whatever programs come with it.
//!
//! Each step adds findings, and says what it checked or why it could not. A case that one step
//! finds unusable is left out of the later ones, so that one fault makes one finding. Only [`fix`]
//! writes to the cases.

mod auditor;
mod checker;
mod code;
mod coverage;
mod files;
mod fix;
mod margin;
mod oddities;
mod plan;
mod problem;
mod reference;
mod repeats;
mod scan;
mod set;
mod solutions;
mod spacing;
mod subtasks;
mod validator;

pub use self::auditor::Progress;
use self::auditor::{Audit, Auditor};
pub use self::fix::FixedFile;
pub use self::problem::{Checked, examine, prepare};
pub use self::set::{SetEvent, check_set};
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::judge::schedule::{ResultCache, StopPolicy};
use crate::problem::Provider;
use crate::results::{Code, Finding, Severity};

use crate::base::units::count;

#[derive(Debug, Default, Clone, Copy)]
pub struct CheckOptions {
    /// Warnings become errors.
    pub strict: bool,
    /// A solution that keeps running out of time is still run on every case.
    pub exhaustive: bool,
    /// Files are fixed first.
    pub fix: bool,
    /// Nothing that an earlier check found is reused.
    pub fresh: bool,
    /// The results get a built-in problem's replays.
    pub replays: bool,
}

/// Records in the results what kept a check from its end, so that no report of them passes.
fn unfinished(error: Error) -> Finding {
    let message = error.cause.lines().next().unwrap_or_default().trim_end_matches(':');
    let path = error.path.unwrap_or_default().as_path().into();
    let help = Some(error.advice.unwrap_or("fix it, and check again".into()));
    Finding { line: error.line, help, ..Finding::new(Code::CheckFailed, path, message) }
}

/// How many of the findings are errors.
pub fn errors<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> usize {
    findings.into_iter().filter(|finding| finding.severity == Severity::Error).count()
}

/// What must be known before grading: the checks of the files, the validator and the reference.
pub fn preflight(judge: &Judge, progress: &mut dyn FnMut(usize, usize)) -> Result<Vec<Finding>> {
    let mut progress = |done, total, _: &str| progress(done, total);
    let steps = [files::check, validator::check_inputs, reference::check];
    let audit = take(&steps, Auditor::new(judge, None, &mut progress)?)?;
    audit.trouble.map_or(Ok(audit.findings), Err)
}

/// Every check that the problem allows.
fn audit(
    judge: &Judge,
    options: CheckOptions,
    cache: Option<&ResultCache>,
    progress: Progress,
) -> Result<Audit> {
    let solutions: AuditStep = match options.exhaustive {
        true => |auditor| solutions::check(auditor, StopPolicy::Never),
        false => |auditor| solutions::check(auditor, solutions::TOO_SLOW),
    };
    let steps = [
        files::check,
        oddities::check,
        plan::check,
        validator::check_inputs,
        validator::probe,
        validator::check_answers,
        validator::self_tests,
        reference::check,
        solutions,
        subtasks::check,
        margin::check,
        checker::check,
        checker::fixed_answers,
        coverage::strength,
        coverage::bounds,
        name_the_rest,
    ];
    let mut audit = take(&steps, Auditor::new(judge, cache, progress)?)?;
    if options.strict {
        audit.findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    }
    Ok(audit)
}

/// Names what the problem holds that no step has examined.
fn name_the_rest(auditor: &mut Auditor) -> Result<()> {
    let problem = &auditor.judge.problem;
    auditor.audit.facts.unchecked.extend(problem.checks.unchecked.iter().cloned());
    if matches!(problem.roles.inputs.generator, Some(Provider::Program(_))) {
        auditor.unchecked("the generator: `grader gen` and `grader stress` run it");
    }
    let (all, selected) = (problem.cases.len(), problem.selected.len());
    for (left_out, why) in [
        (all - selected, "not selected by --only"),
        (selected - auditor.sound.len(), "left out of the later checks for the errors above"),
    ] {
        if left_out > 0 {
            auditor.unchecked(format!("{}: {why}", count(left_out, "case")));
        }
    }
    Ok(())
}

type AuditStep = fn(&mut Auditor) -> Result<()>;

fn take(steps: &[AuditStep], mut auditor: Auditor) -> Result<Audit> {
    for step in steps {
        if auditor.is_cancelled() {
            break;
        }
        step(&mut auditor)?;
    }
    auditor.audit.findings.sort_by_key(|finding| finding.severity);
    Ok(auditor.audit)
}
