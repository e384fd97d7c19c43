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
use crate::problem::{Package, Solution, TimeLimit};
use crate::process::stop;
use crate::units::{show_limit, show_time};

/// Solutions that time out may run to this multiple of the limit, or the rules' if larger.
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
    let overrun = OVERRUN.max(rules.to_tle);
    // On part of the cases, a solution may never meet the one that is hard for it.
    let complete = auditor.sound.len() == problem.cases.len();
    let (mut passing, mut failing) = (Vec::new(), Vec::new());
    for it in &tried {
        let (expected, runs) = (&problem.solutions[it.place].expected, &it.submission.cases);
        // One that misses its verdict for another cause than time says nothing of the limit.
        if it.as_expected || expected.is_accepted() {
            let timed = expected.timed_cases(problem.cases.len());
            let runs = runs.iter().filter(|run| timed.binary_search(&run.index).is_ok());
            passing.extend(measure(auditor, it, runs.collect(), overrun)?);
        }
        let passed = it.submission.verdict == Verdict::Accepted;
        if complete && expected.is_too_slow() && (it.as_expected || passed) {
            failing.extend(measure(auditor, it, runs.iter().collect(), overrun)?);
        }
    }
    let passing = passing.into_iter().max_by_key(|it| it.time);
    auditor.audit.solutions = tried;
    if stop::requested().is_some() {
        return Ok(());
    }

    // A derived limit was made to fit, and past the limit the solution has missed its verdict.
    let is_stated = matches!(problem.limits.time, TimeLimit::Fixed(_));
    let tight = limit.div_f64(rules.derivation.multiplier)..limit;
    if let Some(slowest) = passing.as_ref().filter(|it| is_stated && tight.contains(&it.time)) {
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

/// The slowest of these runs. Those that timed out are made again with `overrun` times the limit,
/// until one times out even so.
fn measure<'a>(
    auditor: &mut Auditor<'a>,
    tried: &Tried,
    runs: Vec<&CaseResult>,
    overrun: f64,
) -> Result<Option<Slowest<'a>>> {
    let (judge, problem) = (auditor.judge, &auditor.judge.problem);
    if runs.iter().all(|run| run.verdict != Verdict::TimeLimit) {
        return Ok(slowest(auditor, tried, runs.into_iter(), 1.0));
    }
    let is_open = |run: &&CaseResult| {
        matches!(run.verdict, Verdict::TimeLimit | Verdict::Skipped)
            && auditor.sound.binary_search(&run.index).is_ok()
    };
    let mut open: Vec<_> = runs.into_iter().filter(is_open).collect();
    // The largest input is the likeliest to settle the matter in one run.
    let size =
        |run: &CaseResult| problem.cases[run.index].input.metadata().map_or(0, |it| it.len());
    open.sort_by_cached_key(|run| (run.verdict == Verdict::Skipped, Reverse(size(run))));

    let solution = &problem.solutions[tried.place];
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
    let scaled = |run: &CaseResult| {
        let stopped = run.verdict == Verdict::TimeLimit;
        let share = if stopped { overrun } else { run.cpu.div_duration_f64(own_limit) };
        let solution = &judge.problem.solutions[tried.place];
        Slowest { solution, case: run.index, time: judge.limits.cpu.mul_f64(share), stopped }
    };
    runs.filter(|run| !run.verdict.is_undecided()).map(scaled).max_by_key(|it| it.time)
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
        None => auditor.unchecked("the time limit: the accepted solutions could not be timed"),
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
