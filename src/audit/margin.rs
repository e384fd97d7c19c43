//! The time limit between the slowest solution that must pass and the fastest that must not.
//!
//! Times are compared as shares of each solution's own limit, so a language's allowance counts.

mod rules;

use std::cmp::Reverse;
use std::time::Duration;

use self::rules::Rules;
use super::auditor::{Auditor, Tried};
use super::code::Code;
use crate::error::Result;
use crate::judge::{CaseResult, Entry, Verdict, Worker};
use crate::problem::{Package, Solution};
use crate::process::stop;
use crate::units::{show_limit, show_time};

/// Solutions that are too slow may run to this multiple of the limit, or the rules' if larger.
const OVERRUN: f64 = 2.0;

/// A solution's slowest run.
struct Slowest<'a> {
    solution: &'a Solution,
    case: usize,
    /// Scaled to the problem's limit, from its language's.
    time: Duration,
    /// It was stopped, so it needs more than `time`.
    stopped: bool,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    if auditor.audit.solutions.is_empty() {
        return Ok(());
    }
    let (rules, limit) = (Rules::of(problem)?, judge.limits.cpu);
    let tried = std::mem::take(&mut auditor.audit.solutions);
    let passing = tried.iter().filter_map(|it| passing(auditor, it)).max_by_key(|it| it.time);
    let mut failing = Vec::new();
    // On part of the cases, a solution may never meet the one that is hard for it.
    let complete = auditor.sound.len() == problem.cases.len();
    for it in
        tried.iter().filter(|it| complete && problem.solutions[it.place].expected.is_too_slow())
    {
        failing.extend(too_slow(auditor, it, OVERRUN.max(rules.to_tle))?);
    }
    auditor.audit.solutions = tried;
    if stop::requested().is_some() {
        return Ok(());
    }

    let tight = |it: &&Slowest| !it.stopped && it.time.mul_f64(rules.derivation.multiplier) > limit;
    if let Some(slowest) = passing.as_ref().filter(tight) {
        let wanted = format!("the limit should be {} times that", rules.derivation.multiplier);
        report(auditor, Code::TightLimit, slowest, &wanted);
    }
    let is_binding = problem.package == Some(Package::Kattis2025);
    let code = if is_binding { Code::LimitToTle } else { Code::LooseLimit };
    for slowest in &failing {
        if !slowest.stopped && (limit..limit.mul_f64(rules.to_tle)).contains(&slowest.time) {
            report(
                auditor,
                code,
                slowest,
                &format!("it should take {} times the limit", rules.to_tle),
            );
        }
    }
    let fastest = failing.into_iter().min_by_key(|it| it.time);
    summarise(auditor, &rules, passing, fastest);
    Ok(())
}

/// The slowest run of a solution among the cases on which it must not run out of time.
fn passing<'a>(auditor: &Auditor<'a>, tried: &Tried) -> Option<Slowest<'a>> {
    let problem = &auditor.judge.problem;
    let timed = problem.solutions[tried.place].expected.timed_cases(problem.cases.len());
    let runs = tried.submission.cases.iter().filter(|run| timed.binary_search(&run.index).is_ok());
    slowest(auditor, tried, runs, 1.0)
}

/// Runs a solution past the limit, until one case takes it past `overrun` times the limit.
fn too_slow<'a>(
    auditor: &mut Auditor<'a>,
    tried: &Tried,
    overrun: f64,
) -> Result<Option<Slowest<'a>>> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    let (solution, runs) = (&problem.solutions[tried.place], &tried.submission.cases);
    let is_open = |run: &&CaseResult| matches!(run.verdict, Verdict::TimeLimit | Verdict::Skipped);
    let mut open: Vec<_> = runs.iter().filter(is_open).collect();
    if open.is_empty() {
        return Ok(slowest(auditor, tried, runs.iter(), 1.0));
    }
    // The largest input is the likeliest to settle the matter in one run.
    let size =
        |run: &CaseResult| problem.cases[run.index].input.metadata().map_or(0, |it| it.len());
    open.sort_by_cached_key(|run| (run.verdict == Verdict::Skipped, Reverse(size(run))));

    let Entry::Ready(mut entrant) = judge.pool.alone(|it| judge.enter(it, &solution.source))?
    else {
        return Ok(None);
    };
    entrant.limits.cpu = entrant.limits.cpu.mul_f64(overrun);
    entrant.limits.wall = entrant.limits.wall.mul_f64(overrun);
    let mut longer = Vec::new();
    // One at a time: neighbours would slow it, and each would have to be waited for.
    for run in open {
        let work = |worker: &mut Worker, &index: &usize| judge.judge_case(worker, &entrant, index);
        longer.extend(auditor.each("runs past the limit", &[run.index], work)?);
        if longer.last().is_none_or(|run| run.verdict == Verdict::TimeLimit) {
            break;
        }
    }
    Ok(slowest(auditor, tried, longer.iter(), overrun))
}

/// The slowest of runs that were held to `overrun` times the solution's limit.
fn slowest<'a, 'r>(
    auditor: &Auditor<'a>,
    tried: &Tried,
    runs: impl Iterator<Item = &'r CaseResult>,
    overrun: f64,
) -> Option<Slowest<'a>> {
    let (judge, own_limit) = (auditor.judge, tried.submission.limits?.cpu);
    let measure = |run: &CaseResult| {
        let stopped = run.verdict == Verdict::TimeLimit;
        let share = if stopped { overrun } else { run.cpu.div_duration_f64(own_limit) };
        let solution = &judge.problem.solutions[tried.place];
        Slowest { solution, case: run.index, time: judge.limits.cpu.mul_f64(share), stopped }
    };
    runs.filter(|run| !run.verdict.is_undecided()).map(measure).max_by_key(|it| it.time)
}

fn describe(auditor: &Auditor, slowest: &Slowest) -> String {
    let judge = auditor.judge;
    let case = String::from_utf8_lossy(&judge.problem.cases[slowest.case].name);
    let share = 100.0 * slowest.time.div_duration_f64(judge.limits.cpu);
    let (name, limit) = (&slowest.solution.name, show_limit(judge.limits.cpu));
    let over = if slowest.stopped { "over " } else { "" };
    let decimals = usize::from(share < 10.0);
    format!("{name} takes {over}{share:.decimals$}% of the {limit} limit on {case}")
}

fn report(auditor: &mut Auditor, code: Code, slowest: &Slowest, wanted: &str) {
    let message = format!("{}; {wanted}", describe(auditor, slowest));
    auditor.report(code, &slowest.solution.source.path, message);
}

fn summarise(
    auditor: &mut Auditor,
    rules: &Rules,
    passing: Option<Slowest>,
    failing: Option<Slowest>,
) {
    let sides = [("slowest that must pass", &passing), ("fastest that is too slow", &failing)];
    let describe = |(side, it): (&str, &Option<Slowest>)| {
        Some(format!("{side}: {}", describe(auditor, it.as_ref()?)))
    };
    let mut lines: Vec<_> = sides.into_iter().filter_map(describe).collect();
    match passing.filter(|it| !it.stopped) {
        None => auditor.unchecked("the time limit: no accepted solution stays within it"),
        Some(passing) => {
            let too_slow = failing.filter(|it| !it.stopped).map(|it| it.time);
            let (times, slowest) = (rules.derivation.multiplier, show_time(passing.time));
            lines.push(match rules.suggest(passing.time, too_slow) {
                Some(limit) => {
                    format!("suggested limit: {}, from {times} times {slowest}", show_limit(limit))
                }
                None => "no limit leaves room on both sides: add a harder case".into(),
            });
        }
    }
    auditor.audit.timing = lines;
}
