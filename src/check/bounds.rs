//! The ranges that a format declares, beside those that the cases reach.

use super::auditor::Auditor;
use super::code::Code;
use super::strength::help;
use crate::error::Result;
use crate::format::Reach;
use crate::judge::Data;
use crate::problem::Subtask;
use crate::results::{BoundRow, Bounds};

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let Some(declared) = &problem.roles.inputs.format else { return Ok(()) };
    if problem.selected.len() < problem.cases.len() {
        auditor.unchecked("which bounds the cases reach: --only leaves cases out");
        return Ok(());
    } else if auditor.audit.trouble.is_some() {
        auditor.unchecked("which bounds the cases reach: a program cannot be used");
        return Ok(());
    }
    // The inputs that an earlier check found valid have not been read yet.
    let mut reaches = std::mem::take(&mut auditor.reaches);
    let mut unread = auditor.sound.clone();
    unread.retain(|index| !reaches.contains_key(index));
    let read =
        auditor.each("inputs read", &unread, |_, &index| judge.reach(&problem.cases[index]))?;
    for (index, reach) in unread.into_iter().zip(read) {
        reaches.extend(reach?.map(|reach| (index, reach)));
    }

    let narrowed = problem.subtasks.iter().filter(|subtask| subtask.condition.is_some());
    let parts: Vec<Option<&Subtask>> = [None].into_iter().chain(narrowed.map(Some)).collect();
    let tables = auditor.each("tables of bounds", &parts, |worker, subtask| {
        let mut reach = Reach::nothing(&declared.format);
        match subtask {
            Some(subtask) => {
                subtask.cases.iter().filter_map(|it| reaches.get(it)).for_each(|it| reach.add(it));
            }
            None => reaches.values().for_each(|it| reach.add(it)),
        }
        let settings = problem.settings_for_new_inputs(subtask.iter().flat_map(|it| &it.condition));
        declared.narrowed(&settings.conditions)?.format.bounds(&reach, |input| {
            Ok(judge.ask_programs(worker, &Data::Memory(input.into()), &settings)?.is_none())
        })
    })?;
    if auditor.is_cancelled() {
        return Ok(());
    }

    for (subtask, table) in parts.into_iter().zip(tables) {
        let of_group = subtask.map(|it| format!(" of group {}", it.name)).unwrap_or_default();
        let mut rows = Vec::new();
        for bound in table? {
            let missing: Vec<_> = bound.gaps.into_iter().map(|gap| gap.phrase).collect();
            for phrase in &missing {
                let message = format!("no case{of_group} has {phrase}");
                if let Some(finding) =
                    auditor.report(Code::MissingBound, &problem.origin.given, message)
                {
                    finding.help = Some(help(problem));
                }
            }
            let (name, declared, reached) = (bound.name, bound.declared, bound.reached);
            rows.push(BoundRow { name, declared, reached, missing });
        }
        let group = subtask.map(|subtask| subtask.name.clone());
        let condition = subtask.and_then(|subtask| Some(subtask.condition.as_ref()?.text.clone()));
        auditor.audit.bounds.push(Bounds { group, condition, rows });
    }
    auditor.checked("which bounds the cases reach");
    Ok(())
}
