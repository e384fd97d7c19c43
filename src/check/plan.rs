//! The cases against the test plan that they were generated from.

use super::auditor::Auditor;
use super::code::{Code, Flaw};
use crate::base::units::count;
use crate::error::Result;
use crate::judge::{FileState, PlanSurvey, TrackedCase};
use crate::problem::FileRecord;

const IF_EDITED: &str = "to keep it, give it another name; to have it made anew, delete it. Then run \
    `grader gen`";

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let survey = match PlanSurvey::new(auditor.judge) {
        Ok(Some(survey)) => survey,
        Ok(None) => return Ok(()),
        Err(error) => {
            auditor.give_up("whether the generated cases are up to date", "plan", error);
            return Ok(());
        }
    };
    let tracked = survey.tracked();
    // A file that cannot be read has its own finding.
    auditor.inspect("generated cases", &tracked, |_, case| staleness(&survey, case))?;
    let planned = tracked.iter().filter(|case| case.planned.is_some()).count();
    auditor.checked(format!("{} against the plan", count(planned, "generated case")));
    Ok(())
}

/// Why `gen` would change a case or cannot, if it is so.
fn staleness<'a>(survey: &PlanSurvey<'a>, tracked: &TrackedCase<'a>) -> Option<Flaw> {
    let TrackedCase { case, planned, record, .. } = tracked;
    let [input, answer] = tracked.states().ok()?;
    let is_from = |made: &Option<FileRecord>, origin| made.iter().any(|made| made.is_from(origin));
    let stale = |message| Code::StaleCase.at(&case.input, message);
    Some(match (planned, input, answer) {
        (Some(_), FileState::Theirs(_), _) => {
            stale("the plan has this case, but `gen` did not write this file").with_help(IF_EDITED)
        }
        (Some(planned), ..) if !is_from(&record.input, survey.input_origin(planned, case)) => {
            stale("what this input was generated from has changed since")
        }
        (None, FileState::Ours(_), _) => {
            stale("this case was generated, and the plan no longer has it")
        }
        (.., FileState::Ours(_))
            if !is_from(&record.answer, survey.answer_origin(case, input.content()?)?) =>
        {
            let message = "the reference or the input has changed since this answer was written";
            Code::StaleCase.at(case.answer_path(), message)
        }
        _ => return None,
    })
}
