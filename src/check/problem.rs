//! One problem's whole check, from its judge to its results.

use std::sync::Arc;

use super::auditor::TriedSolution;
use super::{Audit, CheckOptions, FixedFile, Progress};
use crate::base::hash::Digest;
use crate::error::{Context, Error, Result};
use crate::judge::schedule::{ResultCache, on_progress};
use crate::judge::{Executor, Judge};
use crate::problem::{Problem, Settings};
use crate::process::Isolation;
use crate::program::cache_entry;
use crate::results::{ProblemResults, Submission, Verdict, Workflow};

/// What came of checking one problem.
pub struct Checked {
    pub results: ProblemResults,
    /// What kept the check from its end.
    pub trouble: Option<Error>,
    /// With `--fix`.
    pub fixed: Option<Vec<FixedFile>>,
}

/// A judge for the problem, and results that hold nothing yet.
pub fn prepare(
    executor: &Arc<Executor>,
    settings: &Settings,
    problem: Problem,
    options: CheckOptions,
    progress: Progress,
) -> Result<(Judge, ProblemResults)> {
    problem.require_cases()?;
    super::code::allowed(&problem)?;
    if options.fix {
        problem.origin.require_writable("--fix")?;
    }
    // Most of the setter's programs are needed one at a time, so they are first built side by side.
    let roles = &problem.roles;
    let deciders = roles.checkers.iter().chain(roles.task.interactor()).map(|role| &role.source);
    let validators = roles.inputs.validators().iter().map(|role| &role.source);
    let sources =
        deciders.chain(validators).chain(roles.answers.reference()).chain(problem.accepted());
    executor.build_ahead(settings, sources.collect())?;
    let mut judge = Judge::new(executor, settings, problem)?;
    let show = |done, total| progress(done, total, "runs to derive the time limit");
    let derived = judge.derive_time_limit(&mut on_progress(show));
    // A package whose time limit cannot be derived here still has everything else to check.
    match derived {
        Err(error) if judge.executor.is_cancelled() => return Err(error),
        Err(error) => judge.use_default_time_limit(&error),
        Ok(()) => {}
    }
    // No sandbox is needed, or started, unless there is a program to run.
    let sandbox = &judge.executor.sandbox;
    let isolation = if runs_programs(&judge) { sandbox.isolation()? } else { Isolation::None };
    let results = judge.results(Workflow::Check, isolation);
    Ok((judge, results))
}

/// Whatever keeps the check from its end is the `trouble`, and a finding in the results.
pub fn examine(
    mut judge: Judge,
    mut results: ProblemResults,
    options: CheckOptions,
    progress: Progress,
) -> Checked {
    let mut fixed = None;
    let mut steps = || {
        if options.fix {
            fixed = Some(super::fix::fix(&judge, progress)?);
            judge.forget_case_fingerprints();
        }
        let cache = runs_programs(&judge).then(|| open_cache(&judge.problem, options.fresh));
        let cache = cache.and_then(Result::ok);
        let audit = super::audit(&judge, options, cache.as_ref(), progress)?;
        let is_whole = judge.problem.selected.len() == judge.problem.cases.len();
        // A cache that cannot be written costs only time.
        let _ = cache.map(|cache| cache.close(is_whole && !judge.executor.is_cancelled()));
        Ok(audit)
    };
    let mut audit =
        steps().unwrap_or_else(|error| Audit { trouble: Some(error), ..Audit::default() });
    let unwritten = fixed.iter().flatten().find_map(|file| file.changes.clone().err());
    audit.trouble = audit.trouble.or(unwritten);

    results.complete = !judge.executor.is_cancelled();
    (results.findings, results.check) = (audit.findings, Some(audit.facts));
    results.bounds = audit.bounds;
    if let Some(error) = &audit.trouble {
        let path = judge.problem.shown(error.path.as_ref().unwrap_or(&judge.problem.origin.given));
        results.findings.push(super::unfinished(error.clone().in_file(path)));
    }
    let solution = |TriedSolution { as_expected, is_unconfirmed, submission, .. }| {
        // A case with no verdict is held against no solution, but neither does it confirm one.
        let has = |verdict| submission.cases.iter().any(|case| case.verdict == verdict);
        let is_open = is_unconfirmed
            || has(Verdict::JudgeError)
            || !results.complete && has(Verdict::Skipped);
        Submission { as_expected: (!as_expected || !is_open).then_some(as_expected), ..submission }
    };
    results.submissions = audit.solutions.into_iter().map(solution).collect();
    if options.replays {
        results.replays = judge.replays(&results.submissions);
    }
    Checked { results, trouble: audit.trouble, fixed }
}

fn runs_programs(judge: &Judge) -> bool {
    let Problem { roles, solutions, .. } = &judge.problem;
    roles.answers.reference().is_some()
        || !roles.inputs.validators().is_empty()
        || !roles.answers.validators.is_empty()
        || !solutions.is_empty()
        || roles.has_decider()
}

/// Each problem has a file of its own in the user's cache, named after where the problem lies.
fn open_cache(problem: &Problem, fresh: bool) -> Result<ResultCache> {
    let place =
        std::path::absolute(&problem.origin.given).cannot_at("find", &problem.origin.given)?;
    ResultCache::open(cache_entry("checks", Digest::of(&place.as_os_str()))?, fresh)
}
