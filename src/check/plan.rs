//! The cases against the test plan that they were generated from.

use super::auditor::Auditor;
use super::code::Code;
use crate::base::units::count;
use crate::error::Result;
use crate::judge::{PlanSurvey, Staleness};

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
    auditor.inspect("generated cases", &tracked, |_, tracked| {
        let stale = |message| Code::StaleCase.at(&tracked.case.input, message);
        Some(match survey.staleness(tracked).ok()?? {
            Staleness::Input => stale("what this input was generated from has changed since"),
            Staleness::Answer => Code::StaleCase.at(
                tracked.case.answer_path(),
                "the reference or the input has changed since this answer was written",
            ),
            Staleness::Edited => stale("the plan has this case, but `gen` did not write this file")
                .with_help(IF_EDITED),
            Staleness::Unplanned => stale("this case was generated, and the plan no longer has it"),
        })
    })?;
    let planned = tracked.iter().filter(|case| case.planned.is_some()).count();
    auditor.checked(format!("{} against the plan", count(planned, "generated case")));
    Ok(())
}
