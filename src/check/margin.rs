//! The time limit between the slowest solution that must pass and the fastest that must not.
//!
//! Times are compared as shares of each solution's own limit, so a language's allowance counts.

use std::cmp::Reverse;
use std::time::Duration;

use super::auditor::{Auditor, TriedSolution};
use super::code::Code;
use crate::base::units::{show_limit, show_time};
use crate::error::Result;
use crate::judge::Judge;
use crate::judge::schedule::{Row, StopPolicy};
use crate::problem::{Solution, TimeLimit};
use crate::results::{CaseResult, Submission, Verdict};

/// Solutions that time out may run to this multiple of the limit, or the rules' if larger.
const OVERRUN: f64 = 2.0;

/// The runs of a solution that bound the limit on one side.
struct TimedRuns<'a> {
    solution: &'a Solution,
    /// With its language's allowance.
    limit: Duration,
    runs: Vec<&'a CaseResult>,
    must_pass: bool,
}

/// The slowest of them.
struct Slowest<'a> {
    solution: &'a Solution,
    /// Scaled to the problem's limit, from its language's. Of a run that was stopped, the least.
    time: Duration,
    has_finished: bool,
    description: String,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    if auditor.audit.solutions.is_empty() {
        return Ok(());
    }
    let judge = auditor.judge;
    let tried = std::mem::take(&mut auditor.audit.solutions);
    let timed = Vec::from_iter(tried.iter().flat_map(|one| timed_runs(judge, &auditor.sound, one)));
    let overrun = OVERRUN.max(judge.problem.limits.margins.to_tle);
    let rows = timed.iter().map(|runs| longer_run(judge, runs, overrun)).collect();
    let (mut passing, mut failing) = (Vec::new(), Vec::new());
    for (timed, again) in timed.iter().zip(&auditor.schedule("runs with more time", rows)?) {
        let side = if timed.must_pass { &mut passing } else { &mut failing };
        side.extend(slowest(judge, timed, &again.cases, overrun));
    }
    if !auditor.is_cancelled() {
        weigh(auditor, passing.iter().max_by_key(|run| run.time), &failing);
    }
    auditor.audit.solutions = tried;
    Ok(())
}

/// A solution that misses its verdict for another cause than time says nothing of the limit.
fn timed_runs<'a>(
    judge: &'a Judge,
    sound: &[usize],
    tried: &'a TriedSolution,
) -> Vec<TimedRuns<'a>> {
    let (solution, all) = (&judge.problem.solutions[tried.place], judge.problem.cases.len());
    let (expected, submission) = (&solution.expected, &tried.submission);
    let on = |cases: &[usize], must_pass| {
        let mut runs = Vec::from_iter(&submission.cases);
        runs.retain(|run| [cases, sound].iter().all(|list| list.binary_search(&run.index).is_ok()));
        // A case with a time limit of its own says nothing of the problem's.
        runs.retain(|run| judge.problem.cases[run.index].settings.limits.time.is_none());
        Some(TimedRuns { solution, limit: submission.limits?.cpu, runs, must_pass })
    };
    let mut timed = Vec::new();
    if tried.as_expected || expected.is_accepted() {
        timed.extend(on(&expected.timed_cases(all), true));
    }
    // On part of the cases, a solution may never meet the one that is hard for it.
    let is_telling = tried.as_expected || submission.verdict() == Verdict::Accepted;
    if expected.is_too_slow() && is_telling && sound.len() == all {
        timed.extend(on(sound, false));
    }
    timed
}

/// Runs that timed out are made again with `overrun` times the limit, until one times out even so.
fn longer_run<'a>(judge: &'a Judge, timed: &TimedRuns, overrun: f64) -> Row<'a> {
    if !timed.runs.iter().any(|run| run.verdict == Verdict::TimeLimit && run.cpu >= timed.limit) {
        return Row::new(judge, None, Submission::default());
    }
    let mut open = timed.runs.clone();
    open.retain(|run| matches!(run.verdict, Verdict::TimeLimit | Verdict::Skipped));
    // The largest input is the likeliest to settle the matter in one run.
    let size = |index: usize| judge.trial(index).input.size().unwrap_or(0);
    open.sort_by_cached_key(|run| (run.verdict == Verdict::Skipped, Reverse(size(run.index))));
    Row {
        cases: open.iter().map(|run| run.index).collect(),
        time_factor: overrun,
        stop: StopPolicy::AfterTimeouts { count: 1, waited: Duration::ZERO },
        ..Row::of_source(judge, &timed.solution.source, &timed.solution.name)
    }
}

/// The runs that were made `again`, if any, take the place of the first.
fn slowest<'a>(
    judge: &Judge,
    timed: &TimedRuns<'a>,
    again: &[CaseResult],
    overrun: f64,
) -> Option<Slowest<'a>> {
    let share = |run: &CaseResult| match run.verdict {
        Verdict::TimeLimit => overrun,
        _ => run.cpu.div_duration_f64(timed.limit),
    };
    let time = |run: &CaseResult| judge.limits.cpu.mul_f64(share(run));
    let runs = if again.is_empty() { timed.runs.clone() } else { again.iter().collect() };
    let run =
        runs.into_iter().filter(|run| !run.verdict.is_undecided()).max_by_key(|run| time(run))?;
    let (percent, limit) = (100.0 * share(run), show_limit(judge.limits.cpu));
    let has_finished = run.verdict != Verdict::TimeLimit;
    let does = match has_finished {
        true => format!("takes {percent:.*}% of the {limit} limit", usize::from(percent < 10.0)),
        false if run.cpu < timed.limit => "runs out of wall time".into(),
        false => format!("takes over {percent:.0}% of the {limit} limit"),
    };
    let (solution, case) = (timed.solution, String::from_utf8_lossy(&run.name));
    let description = format!("{} {does} on {case}", solution.name);
    Some(Slowest { solution, time: time(run), has_finished, description })
}

/// Reports the margins that are too narrow, and suggests a limit.
fn weigh(auditor: &mut Auditor, passing: Option<&Slowest>, failing: &[Slowest]) {
    let (stated, limit) = (&auditor.judge.problem.limits, auditor.judge.limits.cpu);
    let (rules, times, to_tle) =
        (stated.margins, stated.margins.derivation.multiplier, stated.margins.to_tle);
    let mut report = |code: Code, run: &Slowest, wanted: &str| {
        auditor
            .report(code.at(&run.solution.source.path, format!("{}; {wanted}", run.description)));
    };
    // A derived limit was made to fit, and past the limit the solution has missed its verdict.
    if let (Some(run), TimeLimit::Fixed(_)) = (passing, stated.time)
        && (limit.div_f64(times)..limit).contains(&run.time)
    {
        report(Code::TightLimit, run, &format!("the limit should be {times} times that"));
    }
    let code = if rules.to_tle_is_binding { Code::LimitToTle } else { Code::LooseLimit };
    let wanted =
        format!("a solution that is meant to be too slow should take {to_tle} times the limit");
    for run in failing {
        if run.has_finished && (limit..limit.mul_f64(to_tle)).contains(&run.time) {
            report(code, run, &wanted);
        }
    }

    let (failing, timing) =
        (failing.iter().min_by_key(|run| run.time), &mut auditor.audit.facts.timing);
    timing.extend(passing.map(|run| format!("slowest that must pass: {}", run.description)));
    timing.extend(failing.map(|run| format!("fastest too slow: {}", run.description)));
    let Some(passing) = passing.filter(|run| run.has_finished) else {
        return auditor.unchecked("the time limit: the accepted solutions could not be timed");
    };
    let mut suggested = rules.suggest(passing.time, failing.map(|run| run.time));
    // Of a solution that was stopped, only the least time is known. A limit below that is safest.
    if suggested.is_none() && failing.is_some_and(|run| !run.has_finished) {
        suggested = rules.suggest(passing.time, None);
    }
    let slowest = show_time(passing.time);
    timing.push(match suggested.map(show_limit) {
        Some(limit) => format!("suggested limit: {limit}, at least {times} times {slowest}"),
        None => "no limit leaves room on both sides: add a harder case".into(),
    });
}

#[cfg(test)]
mod tests {
    use crate::check::{CheckOptions, audit};
    use crate::judge::fixture::{FakeProblem, acting};

    /// What a check finds and says of the time limit, when each program acts so on the last case.
    fn checked(problem: &FakeProblem, programs: &'static [(&str, &str)]) -> (Vec<String>, String) {
        let (judge, _) = problem.judge(|start| {
            let words =
                programs.iter().find(|(name, _)| *name == start.program && start.input == "3");
            Ok(acting(words.map_or("", |(_, words)| words)))
        });
        let audit = audit(&judge, CheckOptions::default(), None, &mut |_, _, _| {}).unwrap();
        let codes = audit.findings.iter().map(|finding| finding.code.name().to_owned());
        // Every answer on a problem is `ok`.
        (codes.filter(|code| code != "same-answers").collect(), audit.facts.timing.join("\n"))
    }

    #[test]
    fn the_time_limit_should_leave_room_on_both_sides() {
        let config = "solutions = 'solutions'\n[limits]\ntime = '400ms'\n";
        let problem = FakeProblem::new(config, &["1", "2", "3"])
            .with_programs(&["solutions/accepted/fast", "solutions/tle/slow"]);
        let (codes, timing) = checked(&problem, &[("fast", "cpu=10"), ("slow", "cpu=5000")]);
        assert!(codes.is_empty(), "{codes:?}");
        assert!(timing.contains("tle/slow takes over 200% of the 400 ms limit on 3"), "{timing}");
        let (codes, timing) = checked(&problem, &[("fast", "cpu=250"), ("slow", "cpu=450")]);
        assert_eq!(codes, ["tight-time-limit", "loose-time-limit"]);
        assert!(timing.contains("no limit leaves room on both sides"), "{timing}");
    }

    #[test]
    fn the_reference_should_be_within_the_time_limit() {
        let problem =
            FakeProblem::new("reference = 'program'\n[limits]\ntime = '400ms'\n", &["1", "2", "3"]);
        assert_eq!(checked(&problem, &[("program", "cpu=100")]).0, [""; 0]);
        assert_eq!(checked(&problem, &[("program", "cpu=500")]).0, ["slow-reference"]);
    }

    #[test]
    fn a_solution_that_keeps_timing_out_is_not_waited_for() {
        let inputs = ["1", "2", "3", "4", "5", "6"];
        let problem = FakeProblem::new("solutions = 'solutions'\n[limits]\ntime = '2s'\n", &inputs)
            .with_programs(&["solutions/tle/slow"]);
        let (judge, sandbox) = problem.judge(|_| Ok(acting("idle=60000")));
        let audit = audit(&judge, CheckOptions::default(), None, &mut |_, _, _| {}).unwrap();
        assert_eq!((crate::check::errors(&audit.findings), sandbox.starts().len()), (0, 3));
        assert!(audit.facts.unchecked.concat().contains("it kept running out of time"));
    }

    #[test]
    fn a_kattis_package_is_held_to_its_own_margin() {
        for (margin, expected) in [(1.5, &[][..]), (4.0, &["time-limit-to-tle"])] {
            let problem = FakeProblem::new("cases = 'p'\n", &[]).with_programs(&[
                "p/submissions/accepted/fast",
                "p/submissions/time_limit_exceeded/slow",
            ]);
            for (name, input) in [("sample/1", "1\n"), ("secret/1", "3\n")] {
                problem.folder.write(format!("p/data/{name}.in"), input);
                problem.folder.write(format!("p/data/{name}.ans"), "ok\n");
            }
            let limits =
                format!("time_limit: 0.25, time_multipliers: {{time_limit_to_tle: {margin}}}");
            let manifest = format!("problem_format_version: 2025-09\nlimits: {{{limits}}}\n");
            problem.folder.write("p/problem.yaml", manifest);
            assert_eq!(checked(&problem, &[("slow", "cpu=500")]).0, expected);
        }
    }
}
