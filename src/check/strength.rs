//! What the cases leave untested, where a built-in problem's rules are known.

use std::path::Path;

use super::auditor::Auditor;
use super::code::Code;
use crate::error::Result;
use crate::judge::Data;
use crate::problem::Problem;

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let problem = &auditor.judge.problem;
    let model = problem.roles.inputs.model.as_ref();
    let Some(coverage) = model.and_then(|model| model.coverage()) else { return Ok(()) };
    if problem.selected.len() < problem.cases.len() {
        auditor.unchecked("the strength of the suite: --only leaves cases out");
        return Ok(());
    }
    let add = |index: usize| {
        let input = Data::File(problem.cases[index].input.clone());
        Ok(coverage.add(&input.for_model()?))
    };
    let cases = auditor.sound.clone();
    let is_last = |full: &Result<bool>| *full != Ok(false);
    let added = auditor.until("cases weighed", &cases, |_, &index| add(index), is_last)?;
    added.into_iter().try_for_each(|full| full.map(drop))?;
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
            if let Some(finding) = auditor.report(code, &problem.origin.given, gap) {
                finding.help = Some(help(problem));
            }
        }
    }
    auditor.checked(format_args!("the strength of the suite: {coverage}"));
    Ok(())
}

/// How to get the missing cases.
pub(super) fn help(problem: &Problem) -> String {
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
