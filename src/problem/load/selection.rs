//! Taking part of a problem's cases: by `--only` and `--exclude`, or by naming a subfolder of them.

use std::path::Path;

use super::Loaded;
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::problem::case::{IssueKind, LayoutIssue};
use crate::problem::model::Problem;
use crate::problem::names::{NameIndex, fixed_start};
use crate::problem::paths::path_within;
use crate::problem::request::LoadRequest;
use crate::problem::scoring::Scheme;

/// Applies `--only` and `--exclude`, and leaves out the problems of a set in which they select
/// nothing. Each pattern must match something in one of the problems.
pub fn select_cases(request: &LoadRequest, loaded: &mut Loaded) -> Result<()> {
    let mut problems =
        Vec::from_iter(loaded.problems.iter_mut().flat_map(|member| &mut member.problem));
    if !request.selects_cases() || problems.is_empty() {
        return Ok(());
    }
    if let [only_problem] = &problems[..] {
        only_problem.require_cases()?;
    }
    let mut used = vec![false; request.only.len() + request.exclude.len()];
    for problem in problems.iter_mut() {
        select(request, problem, &mut used)?;
    }
    if let Some(unused) = used.iter().position(|used| !used) {
        let (flag, pattern) = match unused.checked_sub(request.only.len()) {
            None => ("only", &request.only[unused]),
            Some(index) => ("exclude", &request.exclude[index]),
        };
        let cases = problems.iter().flat_map(|problem| &problem.cases);
        let mut advice = NameIndex::new(cases.map(|case| &*case.name)).advice(pattern);
        let mut skipped = problems.iter().flat_map(|problem| &problem.skipped);
        if skipped.any(|case| *case.name == *pattern.as_bytes()) {
            advice = "the config skips that case".into();
        }
        return Err(Error::new(format!("--{flag} `{pattern}` matches no case")).advise(advice));
    }
    let is_empty = |problem: &Problem| problem.selected.is_empty() && problem.issues.is_empty();
    if problems.iter().all(|problem| is_empty(problem)) {
        return Err(Error::new("--exclude leaves no case"));
    }
    for member in
        loaded.problems.extract_if(.., |member| member.problem.as_ref().is_ok_and(is_empty))
    {
        loaded.others.push((member.label.name().into(), member.problem?.submission.files));
    }
    Ok(())
}

/// Selects the cases, and keeps the issues that bear on them.
fn select(request: &LoadRequest, problem: &mut Problem, used: &mut [bool]) -> Result<()> {
    let Problem { cases, issues, selected, .. } = problem;
    let empty_groups: Vec<_> = issues.extract_if(.., |issue| issue.is_empty_group()).collect();
    // A lone answer has a name but is no case, and naming it should explain that.
    let case_names = cases.iter().map(|case| &*case.name);
    let names = NameIndex::new(case_names.chain(issues.iter().map(|issue| &*issue.name)));
    let mut chosen = vec![request.only.is_empty(); cases.len() + issues.len()];
    let (used_by_only, used_by_exclude) = used.split_at_mut(request.only.len());
    for (pattern, used) in request.only.iter().zip(used_by_only) {
        let mut indices = names.select(pattern).map_err(Error::new)?;
        let unseen = issues.iter().enumerate().filter(|(_, issue)| may_hide(issue, pattern));
        indices.extend(unseen.map(|(index, _)| cases.len() + index));
        *used |= !indices.is_empty();
        indices.into_iter().for_each(|index| chosen[index] = true);
    }
    for (pattern, used) in request.exclude.iter().zip(used_by_exclude) {
        let indices = names.select(pattern).map_err(Error::new)?;
        *used |= !indices.is_empty();
        indices.into_iter().for_each(|index| chosen[index] = false);
    }
    let mut kept = chosen[cases.len()..].iter();
    issues.retain(|_| kept.next() == Some(&true));
    selected.retain(|&index| chosen[index]);
    // With every case there is a score, which an empty group would make wrong.
    if selected.len() == cases.len() {
        issues.extend(empty_groups);
    }
    Ok(())
}

/// Whether this may be a folder that could not be entered, with cases that `pattern` selects.
fn may_hide(issue: &LayoutIssue, pattern: &str) -> bool {
    let folder = [&*issue.name, b"/"].concat();
    let start = fixed_start(pattern);
    matches!(issue.kind, IssueKind::Unreadable { .. } | IssueKind::DanglingLink)
        && (start.as_bytes().starts_with(&folder)
            || (start != pattern && folder.starts_with(start.as_bytes())))
}

/// Makes a subfolder of the cases a problem of its own. Each case is still judged as it is in the
/// whole, but the groups are of no use to a part.
pub(super) fn narrow(problem: &mut Problem, subfolder: &Path) {
    let relative = path_within(subfolder, &problem.origin.folder).unwrap_or_default();
    let inside = problem.origin.folder.join(&relative);
    let prefix =
        [crate::platform::slashed(&relative).as_os_str().as_encoded_bytes(), b"/"].concat();
    let shorten =
        |name: &ByteString| ByteString::from(name.strip_prefix(&prefix[..]).unwrap_or(name));

    problem.cases.retain(|case| case.input.starts_with(&inside));
    problem.cases.iter_mut().for_each(|case| case.name = shorten(&case.name));
    let bears = |issue: &LayoutIssue| {
        issue.path.starts_with(&inside) && issue.kind != IssueKind::CaseInNoGroup
    };
    problem.issues.retain(bears);
    problem.issues.iter_mut().for_each(|issue| issue.name = shorten(&issue.name));
    if problem.scheme.group_names().next().is_some() {
        problem.notes.push("these are only some of the problem's cases, and count equally".into());
    }
    problem.scheme = Scheme::equal(problem.cases.len());
    problem.selected = (0..problem.cases.len()).collect();
    for solution in &mut problem.solutions {
        solution.expected.scores.clear();
        solution.expected.rules.retain(|rule| rule.cases.is_none());
    }
    problem.hidden.insert(std::mem::replace(&mut problem.origin.folder, inside));
    problem.origin.given = subfolder.into();
}
