//! Solutions that earn a subtask only because it lacks a case which is valid for it.

use super::auditor::Auditor;
use super::code::Code;
use crate::error::Result;
use crate::judge::Data;
use crate::problem::Subtask;
use crate::results::{CaseResult, Verdict};

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    // Groups with no `where` at all are topics, and a case of one says nothing of another.
    if problem.subtasks.iter().all(|subtask| subtask.condition.is_none()) {
        return Ok(());
    }
    let groups = problem.scheme.subtasks().unwrap_or_default();
    let mut suspects: Vec<(usize, &Subtask, Vec<usize>)> = Vec::new();
    for group in groups.iter().filter(|group| !group.points.is_zero() && !group.cases.is_empty()) {
        let Some(subtask) = problem.subtasks.iter().find(|own| own.name == group.name) else {
            continue;
        };
        let needed = group.requires.iter().map(|&index| &groups[index]).chain([group]);
        let needed = Vec::from_iter(needed.flat_map(|group| &group.cases).map(|case| case.0));
        let rules = problem.cases[group.cases[0].0].settings.rules;
        for tried in &auditor.audit.solutions {
            let runs = &tried.submission.cases;
            let passes = |index: &usize| {
                let position = runs.binary_search_by_key(index, |run| run.index);
                position.is_ok_and(|position| runs[position].verdict == Verdict::Accepted)
            };
            let is_telling = |run: &&CaseResult| {
                run.verdict.is_failure()
                    && !auditor.refuted.contains(&run.index)
                    && problem.cases[run.index].settings.rules == rules
            };
            if tried.as_expected && needed.iter().all(passes) {
                let failed = runs.iter().filter(is_telling).map(|run| run.index).collect();
                suspects.push((tried.place, subtask, failed));
            }
        }
    }
    auditor.inspect("subtasks", &suspects, |worker, (solution, subtask, failed)| {
        let index = failed.iter().find(|&&index| {
            let mut settings = (*problem.cases[index].settings).clone();
            settings.conditions = Vec::from_iter(subtask.condition.clone());
            settings.groups = [subtask.name.clone()].into();
            let input = Data::input_of(&problem.cases[index]);
            matches!(judge.validate(worker, &input, &settings), Ok(None))
        })?;
        let (solution, group) = (&problem.solutions[*solution].name, &subtask.name);
        let message =
            format!("{solution} earns group {group}, but fails this case, which is valid for it");
        Some(Code::WeakGroup.at(&problem.cases[*index].input, message))
    })
}
