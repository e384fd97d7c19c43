//! Groups whose points go to a program that prints one fixed answer.

use super::auditor::Auditor;
use super::code::Code;
use super::near_answers::mark_if_as_good;
use crate::base::units::count;
use crate::error::Result;
use crate::judge::{Data, Worker};
use crate::problem::scoring::Mark;

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let is_told = auditor.audit.findings.iter().any(|it| it.code == Code::SameAnswers.name());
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

    // What printing the answer to the group's first case earns there, if it passes them all.
    let earned = |worker: &mut Worker, (name, cases): &(&str, Vec<usize>)| {
        let first = &problem.cases[cases[0]];
        let output = Data::File(first.answer_path().into()).as_answer(&first.settings).ok()?;
        let mut marks = vec![Mark::Passed; problem.cases.len()];
        for &index in cases.iter().rev() {
            marks[index] = mark_if_as_good(judge, worker, &(index, output.clone())).ok()??;
        }
        let rows = problem.scheme.evaluate(&marks).map(|score| score.groups);
        // A checker that must give points has given none to the other cases.
        let tally = rows.ok()?.into_iter().find(|row| row.name == *name)?.tally;
        (tally.points > 0.0 && tally.max.is_none_or(|max| tally.points >= max))
            .then_some(tally.points)
    };
    let earned = auditor.each("groups given one answer", &groups, earned)?;
    for ((name, cases), points) in groups.iter().zip(earned) {
        let Some(points) = points else { continue };
        let all = count(cases.len(), "case");
        let message = format!(
            "this answer passes all {all} of the group `{name}`, so printing it earns {points} points"
        );
        auditor.report(Code::SameAnswers, problem.cases[cases[0]].answer_path(), message);
    }
    Ok(())
}
