//! What the cases leave untested, where a format or a built-in problem says what there is to test.

use std::path::Path;

use super::auditor::Auditor;
use super::code::Code;
use crate::error::Result;
use crate::format::Reach;
use crate::judge::Data;
use crate::problem::{Problem, Subtask};
use crate::results::{BoundRow, Bounds};

/// The ranges that a format declares, beside those that the cases reach.
pub fn bounds(auditor: &mut Auditor) -> Result<()> {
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
    let read = auditor.find("inputs read", &unread, |_, &index| {
        Some(judge.reach(&problem.cases[index]).transpose()?.map(|reach| (index, reach)))
    })?;
    reaches.extend(read.into_iter().collect::<Result<Vec<_>>>()?);

    let narrowed = problem.subtasks.iter().filter(|subtask| subtask.condition.is_some());
    let parts: Vec<Option<&Subtask>> = [None].into_iter().chain(narrowed.map(Some)).collect();
    let tables = auditor.find("tables of bounds", &parts, |worker, subtask| {
        let mut reach = Reach::nothing(&declared.format);
        let cases = subtask.map_or(&problem.selected, |subtask| &subtask.cases);
        cases.iter().filter_map(|index| reaches.get(index)).for_each(|more| reach.add(more));
        let settings =
            problem.settings_for_new_inputs(subtask.iter().flat_map(|group| &group.condition));
        let is_valid = |input: &[u8]| {
            Ok(judge.ask_programs(worker, &Data::Memory(input.into()), &settings)?.is_none())
        };
        [declared
            .narrowed(&settings.conditions)
            .and_then(|narrowed| narrowed.format.bounds(&reach, is_valid))]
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
                auditor.report(
                    Code::MissingBound.at(&problem.origin.given, message).with_help(&help(problem)),
                );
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

pub fn strength(auditor: &mut Auditor) -> Result<()> {
    let problem = &auditor.judge.problem;
    let model = problem.roles.inputs.model.as_ref();
    let Some(coverage) = model.and_then(|model| model.coverage()) else { return Ok(()) };
    if problem.selected.len() < problem.cases.len() {
        auditor.unchecked("the strength of the suite: --only leaves cases out");
        return Ok(());
    }
    let add = |index: usize| {
        Ok(coverage.add(&Data::File(problem.cases[index].input.clone()).for_model()?))
    };
    let cases = auditor.sound.clone();
    let is_last = |full: &Result<bool>| *full != Ok(false);
    let added = auditor.until("cases weighed", &cases, |_, &index| add(index), is_last)?;
    added.into_iter().try_for_each(|(_, full)| full.map(drop))?;
    if auditor.is_cancelled() {
        return Ok(());
    }

    let gaps = coverage.gaps();
    for (code, gaps) in [
        (Code::MissingSituation, gaps.situations),
        (Code::MissingBound, gaps.bounds),
        (Code::UncaughtMistake, gaps.mistakes),
    ] {
        for gap in gaps {
            auditor.report(code.at(&problem.origin.given, gap).with_help(&help(problem)));
        }
    }
    auditor.checked(format!("the strength of the suite: {coverage}"));
    Ok(())
}

/// How to get the missing cases.
fn help(problem: &Problem) -> String {
    let out = match (&problem.origin.unpacked, &problem.roles.inputs.format) {
        (Some(_), _) => "missing".into(),
        (None, Some(_)) if problem.package.is_some() => problem.origin.given.join("data/secret"),
        // Each group's new cases go to its own folder.
        (None, Some(_)) if !problem.subtasks.is_empty() => problem.origin.given.clone(),
        (None, _) => problem.origin.given.join("missing"),
    };
    let mut words = vec!["grader".into(), "gen".into(), "--missing".into()];
    let mut flag = |name: &'static str, value: &Path| {
        words.extend([name.to_owned(), value.to_string_lossy().into_owned()]);
    };
    match &problem.roles.inputs.format {
        Some(format) if format.is_flagged => flag("--format", &format.path),
        None if problem.config.is_none() => flag("--problem", "snake".as_ref()),
        _ => {}
    }
    let reference = problem.roles.answers.reference();
    if let Some(reference) = reference.filter(|_| problem.config.is_none()) {
        flag("--reference", &reference.path);
    }
    flag("--cases", &problem.origin.given);
    flag("--out", &out);
    let has_solver = problem.roles.answers.solver.is_some() || problem.accepted().next().is_some();
    let lacks_solver = !has_solver && problem.roles.task.has_output();
    let needs = if lacks_solver { ", given a --reference" } else { "" };
    format!("`{}` writes the missing cases{needs}", shell_words::join(words))
}
