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
use crate::problem::{Margins, Solution, TimeLimit};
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
    case: usize,
    /// Scaled to the problem's limit, from its language's.
    time: Duration,
    end: Timing,
}

#[derive(Clone, Copy, PartialEq)]
enum Timing {
    Finished,
    /// It needs more than the time given.
    Stopped,
    /// It ran out of wall time, which more CPU time would not change.
    Waiting,
}

pub fn check(auditor: &mut Auditor) -> Result<()> {
    if auditor.audit.solutions.is_empty() {
        return Ok(());
    }
    let judge = auditor.judge;
    let rules = judge.problem.limits.margins;
    let tried = std::mem::take(&mut auditor.audit.solutions);
    let bounds: Vec<_> = tried.iter().flat_map(|it| bounds(judge, &auditor.sound, it)).collect();
    let overrun = OVERRUN.max(rules.to_tle);
    let longer_runs = bounds.iter().map(|bound| longer_run(judge, bound, overrun)).collect();
    let again = auditor.schedule("runs with more time", longer_runs)?;
    let (mut passing, mut failing) = (Vec::new(), Vec::new());
    for (bound, again) in bounds.iter().zip(&again) {
        let runs =
            if again.cases.is_empty() { bound.runs.clone() } else { again.cases.iter().collect() };
        let times = runs.into_iter().filter_map(|run| scaled(judge, bound, run, overrun));
        let side = if bound.must_pass { &mut passing } else { &mut failing };
        side.extend(times.max_by_key(|slowest| slowest.time));
    }
    if !auditor.is_cancelled() {
        let passing = passing.iter().max_by_key(|it| it.time);
        narrow_margins(auditor, &rules, passing, &failing);
        summarise(auditor, &rules, passing, failing.iter().min_by_key(|it| it.time));
    }
    auditor.audit.solutions = tried;
    Ok(())
}

/// A solution that misses its verdict for another cause than time says nothing of the limit.
fn bounds<'a>(judge: &'a Judge, sound: &[usize], tried: &'a TriedSolution) -> Vec<TimedRuns<'a>> {
    let (solution, all) = (&judge.problem.solutions[tried.place], judge.problem.cases.len());
    let (expected, submission) = (&solution.expected, &tried.submission);
    let bound = |cases: &[usize], must_pass| {
        let counts = |index| [cases, sound].iter().all(|it| it.binary_search(index).is_ok());
        // A case with a time limit of its own says nothing of the problem's.
        let is_usual = |index: usize| judge.problem.cases[index].settings.limits.time.is_none();
        let runs = submission.cases.iter().filter(|run| counts(&run.index) && is_usual(run.index));
        let runs = runs.collect();
        Some(TimedRuns { solution, limit: submission.limits?.cpu, runs, must_pass })
    };
    let mut bounds = Vec::new();
    if tried.as_expected || expected.is_accepted() {
        bounds.extend(bound(&expected.timed_cases(all), true));
    }
    // On part of the cases, a solution may never meet the one that is hard for it.
    let is_telling = tried.as_expected || submission.verdict() == Verdict::Accepted;
    if expected.is_too_slow() && is_telling && sound.len() == all {
        bounds.extend(bound(sound, false));
    }
    bounds
}

/// A run's time, scaled from its language's limit to the problem's.
fn scaled<'a>(
    judge: &Judge,
    bound: &TimedRuns<'a>,
    run: &CaseResult,
    overrun: f64,
) -> Option<Slowest<'a>> {
    let (share, end) = match run.verdict {
        Verdict::TimeLimit if run.cpu < bound.limit => (overrun, Timing::Waiting),
        Verdict::TimeLimit => (overrun, Timing::Stopped),
        _ => (run.cpu.div_duration_f64(bound.limit), Timing::Finished),
    };
    let time = judge.limits.cpu.mul_f64(share);
    let slowest = Slowest { solution: bound.solution, case: run.index, time, end };
    (!run.verdict.is_undecided()).then_some(slowest)
}

/// Runs that timed out are made again with `overrun` times the limit, until one times out even so.
fn longer_run<'a>(judge: &'a Judge, bound: &TimedRuns, overrun: f64) -> Row<'a> {
    let was_stopped =
        |run: &&CaseResult| run.verdict == Verdict::TimeLimit && run.cpu >= bound.limit;
    if !bound.runs.iter().any(was_stopped) {
        return Row::new(judge, None, Submission::default());
    }
    let mut open = bound.runs.clone();
    open.retain(|run| matches!(run.verdict, Verdict::TimeLimit | Verdict::Skipped));
    // The largest input is the likeliest to settle the matter in one run.
    let size = |index: usize| judge.problem.cases[index].input.metadata().map_or(0, |it| it.len());
    open.sort_by_cached_key(|run| (run.verdict == Verdict::Skipped, Reverse(size(run.index))));
    Row {
        cases: open.iter().map(|run| run.index).collect(),
        time_factor: overrun,
        stop: StopPolicy::AfterTimeouts { count: 1, waited: Duration::ZERO },
        ..Row::of_source(judge, &bound.solution.source, &bound.solution.name)
    }
}

fn narrow_margins(
    auditor: &mut Auditor,
    rules: &Margins,
    passing: Option<&Slowest>,
    failing: &[Slowest],
) {
    let (judge, problem, limit) = (auditor.judge, &auditor.judge.problem, auditor.judge.limits.cpu);
    let mut report = |code: Code, slowest: &Slowest, wanted: String| {
        let message = format!("{}; {wanted}", describe(judge, slowest));
        auditor.report(code.at(&slowest.solution.source.path, message));
    };
    // A derived limit was made to fit, and past the limit the solution has missed its verdict.
    let is_stated = matches!(problem.limits.time, TimeLimit::Fixed(_));
    let times = rules.derivation.multiplier;
    let tight = limit.div_f64(times)..limit;
    if let Some(slowest) = passing.filter(|it| is_stated && tight.contains(&it.time)) {
        report(Code::TightLimit, slowest, format!("the limit should be {times} times that"));
    }
    let code = if rules.to_tle_is_binding { Code::LimitToTle } else { Code::LooseLimit };
    let narrow = limit..limit.mul_f64(rules.to_tle);
    let wanted = format!(
        "a solution that is meant to be too slow should take {} times the limit",
        rules.to_tle
    );
    for slowest in failing {
        if slowest.end == Timing::Finished && narrow.contains(&slowest.time) {
            report(code, slowest, wanted.clone());
        }
    }
}

fn describe(judge: &Judge, slowest: &Slowest) -> String {
    let case = String::from_utf8_lossy(&judge.problem.cases[slowest.case].name);
    let share = 100.0 * slowest.time.div_duration_f64(judge.limits.cpu);
    let (name, limit) = (&slowest.solution.name, show_limit(judge.limits.cpu));
    let decimals = usize::from(share < 10.0);
    match slowest.end {
        Timing::Finished => {
            format!("{name} takes {share:.decimals$}% of the {limit} limit on {case}")
        }
        Timing::Stopped => format!("{name} takes over {share:.0}% of the {limit} limit on {case}"),
        Timing::Waiting => format!("{name} runs out of wall time on {case}"),
    }
}

fn summarise(
    auditor: &mut Auditor,
    rules: &Margins,
    passing: Option<&Slowest>,
    failing: Option<&Slowest>,
) {
    let (judge, timing) = (auditor.judge, &mut auditor.audit.facts.timing);
    timing.extend(passing.map(|run| format!("slowest that must pass: {}", describe(judge, run))));
    timing.extend(failing.map(|run| format!("fastest too slow: {}", describe(judge, run))));
    let Some(passing) = passing.filter(|it| it.end == Timing::Finished) else {
        return auditor.unchecked("the time limit: the accepted solutions could not be timed");
    };
    // Of a solution that was stopped, only the least time is known. A limit below that is safest.
    let unmeasured = failing.is_some_and(|it| it.end != Timing::Finished);
    let limit = (rules.suggest(passing.time, failing.map(|it| it.time)))
        .or_else(|| rules.suggest(passing.time, None).filter(|_| unmeasured));
    let (times, slowest) = (rules.derivation.multiplier, show_time(passing.time));
    timing.push(match limit.map(show_limit) {
        Some(limit) => format!("suggested limit: {limit}, at least {times} times {slowest}"),
        None => "no limit leaves room on both sides: add a harder case".into(),
    });
}

#[cfg(test)]
mod tests {
    use crate::check::{Options, audit};
    use crate::judge::fixture::{Bench, acting};

    /// What a check finds and says of the time limit, when each program acts so on the last case.
    fn checked(bench: &Bench, programs: &'static [(&str, &str)]) -> (Vec<String>, String) {
        let (judge, _) = bench.judge(|start| {
            let words =
                programs.iter().find(|(name, _)| *name == start.program && start.input == "3");
            Ok(acting(words.map_or("", |(_, words)| words)))
        });
        let audit = audit(&judge, Options::default(), None, &mut |_, _, _| {}).unwrap();
        let codes = audit.findings.iter().map(|finding| finding.code.name().to_owned());
        // Every answer on a bench is `ok`.
        (codes.filter(|code| code != "same-answers").collect(), audit.facts.timing.join("\n"))
    }

    #[test]
    fn the_time_limit_should_leave_room_on_both_sides() {
        let config = "solutions = 'solutions'\n[limits]\ntime = '400ms'\n";
        let bench = Bench::new(config, &["1", "2", "3"])
            .with_programs(&["solutions/accepted/fast", "solutions/tle/slow"]);
        let (codes, timing) = checked(&bench, &[("fast", "cpu=10"), ("slow", "cpu=5000")]);
        assert!(codes.is_empty(), "{codes:?}");
        assert!(timing.contains("tle/slow takes over 200% of the 400 ms limit on 3"), "{timing}");
        let (codes, timing) = checked(&bench, &[("fast", "cpu=250"), ("slow", "cpu=450")]);
        assert_eq!(codes, ["tight-time-limit", "loose-time-limit"]);
        assert!(timing.contains("no limit leaves room on both sides"), "{timing}");
    }

    #[test]
    fn the_reference_should_be_within_the_time_limit() {
        let bench =
            Bench::new("reference = 'program'\n[limits]\ntime = '400ms'\n", &["1", "2", "3"]);
        assert_eq!(checked(&bench, &[("program", "cpu=100")]).0, [""; 0]);
        assert_eq!(checked(&bench, &[("program", "cpu=500")]).0, ["slow-reference"]);
    }

    #[test]
    fn a_solution_that_keeps_timing_out_is_not_waited_for() {
        let inputs = ["1", "2", "3", "4", "5", "6"];
        let bench = Bench::new("solutions = 'solutions'\n[limits]\ntime = '2s'\n", &inputs)
            .with_programs(&["solutions/tle/slow"]);
        let (judge, sandbox) = bench.judge(|_| Ok(acting("idle=60000")));
        let audit = audit(&judge, Options::default(), None, &mut |_, _, _| {}).unwrap();
        assert_eq!((crate::check::errors(&audit.findings), sandbox.starts().len()), (0, 3));
        assert!(audit.facts.unchecked.concat().contains("it kept running out of time"));
    }

    #[test]
    fn a_kattis_package_is_held_to_its_own_margin() {
        for (margin, expected) in [(1.5, &[][..]), (4.0, &["time-limit-to-tle"])] {
            let bench = Bench::new("cases = 'p'\n", &[]).with_programs(&[
                "p/submissions/accepted/fast",
                "p/submissions/time_limit_exceeded/slow",
            ]);
            for (name, input) in [("sample/1", "1\n"), ("secret/1", "3\n")] {
                bench.folder.write(format!("p/data/{name}.in"), input);
                bench.folder.write(format!("p/data/{name}.ans"), "ok\n");
            }
            let limits =
                format!("time_limit: 0.25, time_multipliers: {{time_limit_to_tle: {margin}}}");
            let manifest = format!("problem_format_version: 2025-09\nlimits: {{{limits}}}\n");
            bench.folder.write("p/problem.yaml", manifest);
            assert_eq!(checked(&bench, &[("slow", "cpu=500")]).0, expected);
        }
    }
}
