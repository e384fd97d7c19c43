//! Running many unit tests in one process, so that one which loops, crashes or exits costs only itself.
//!
//! What a run has reported stands. The tests that it did not get to go on in a new process.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::time::Duration;

use super::decide::GRACE;
use super::feed::Feed;
use super::stage::Stage;
use super::test_report::TestReport;
use super::{CaseRun, Trial, ending, execute, explain};
use crate::base::hash::Digest;
use crate::base::units::count;
use crate::error::{Context, Error, Result};
use crate::judge::{Data, Hidden, Judge, Worker};
use crate::problem::{CaseSettings, ExitCodes, Problem, Settings, TestRunner, UnitTest};
use crate::process::{Ending, Limits, Outcome};
use crate::program::Purpose;
use crate::results::{CaseResult, Evidence, Reason, Verdict};

/// The file in the working folder to which a run reports.
const REPORT: &str = ".grader-report";
const MAX_REPORT: u64 = 64 << 20;
/// A process may take this long to start, and then as long as so many slow tests.
const START_UP: Duration = Duration::from_secs(5);
const SLOW_TESTS: u32 = 3;

struct TestRun {
    report: TestReport,
    outcome: Outcome,
    /// What the way that it ended means for a test that it left unfinished.
    ending: CaseResult,
    /// Those of one test.
    limits: Limits,
}

/// A result for each test, in their order.
pub(super) fn judge(
    worker: &mut Worker,
    run: CaseRun,
    tests: &[&UnitTest],
) -> Result<Vec<CaseResult>> {
    let executor = &run.judge.executor;
    let can_single_out = matches!(runner(run)?, TestRunner::Command { one: Some(_), .. });
    let (mut results, mut batches) = (HashMap::new(), vec![tests.to_vec()]);
    while let Some(batch) = batches.pop().filter(|_| !executor.is_cancelled()) {
        let mut once = || executor.beside_others(|| run_once(worker, run, &batch, None));
        let mut made = once()?;
        if made.outcome.inconclusive
            || made.outcome.disturbed && made.ending.verdict == Verdict::TimeLimit
        {
            made = once()?;
        }
        let TestRun { mut report, outcome, ending, limits } = made;
        let mut ended = HashMap::new();
        for (test, result) in report.ended {
            // Of two tests with one name, both must pass.
            let known = ended.entry(test.id).or_insert(result.clone());
            if result.verdict != Verdict::Accepted {
                *known = result;
            }
        }
        // A crash may be the doing of the tests before it, so it counts only for the first.
        if let Some(test) =
            report.unfinished.take().filter(|_| report.timed_out || ended.is_empty())
        {
            ended.insert(test.id, ending.clone());
        }
        let (has_exited, mut left) = (outcome.ending == Ending::Exited(0), Vec::new());
        for &test in &batch {
            let fault = report.faults.get(&test.file).filter(|_| has_exited);
            let Some(mut result) = ended.get(&test.id).or(fault).cloned() else {
                left.push(test);
                continue;
            };
            if result.verdict == Verdict::Skipped && !executor.is_cancelled() {
                result = CaseResult::new(Verdict::RuntimeError).because(Reason::TestNotRun);
            } else if result.cpu > limits.cpu && result.verdict != Verdict::TimeLimit {
                result = run_alone(worker, run, test)?;
            }
            results.insert(&test.id, described(result, &outcome));
        }
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        left.iter().for_each(|&test| by_file.entry(&test.file).or_default().push(test));
        match runner(run)? {
            _ if left.is_empty() => {}
            TestRunner::Framework(_) if left.len() < batch.len() => batches.push(left),
            TestRunner::Framework(_) if by_file.len() > 1 => batches.extend(by_file.into_values()),
            _ if can_single_out && batch.len() > 1 => {
                batches.extend(left.into_iter().map(|test| vec![test]))
            }
            _ => results
                .extend(left.iter().map(|test| (&test.id, described(ending.clone(), &outcome)))),
        }
    }
    results.values_mut().for_each(|result| explain::conceal_messages(run, result));
    Ok(tests.iter().map(|test| results.get(&test.id).cloned().unwrap_or_default()).collect())
}

/// For a test that ended only thanks to its grace.
fn run_alone(worker: &mut Worker, run: CaseRun, test: &UnitTest) -> Result<CaseResult> {
    let TestRun { report, ending, limits, .. } =
        run.judge.executor.with_machine_idle(|| run_once(worker, run, &[test], None))?;
    let result = match report.ended.into_iter().find(|(ended, _)| ended.id == test.id) {
        Some((_, result)) if result.cpu > limits.cpu => {
            CaseResult { cpu: result.cpu, wall: result.wall, ..too_slow(limits) }
        }
        Some((_, result)) => result,
        None => ending,
    };
    Ok(CaseResult { rerun: true, ..result })
}

fn too_slow(Limits { cpu: limit, .. }: Limits) -> CaseResult {
    CaseResult {
        cpu: limit,
        ..CaseResult::new(Verdict::TimeLimit).because(Reason::CpuTime { limit })
    }
}

/// A test's memory is that of its whole process.
fn described(result: CaseResult, outcome: &Outcome) -> CaseResult {
    let doubt = outcome.doubt.clone().filter(|_| result.verdict.is_failure()).map(Box::new);
    CaseResult { memory: outcome.usage.memory, doubt, ..result }
}

fn runner(run: CaseRun<'_>) -> Result<&TestRunner> {
    let suite = run.judge.problem.tests.as_ref().filter(|_| run.runnable.program().is_some());
    let error = || {
        Error::new("unit tests need a submission to import")
            .advise("name a source file or a folder")
    };
    Ok(&suite.ok_or_else(error)?.runner)
}

/// With no test in the batch, all of them run: those of `only_file`, or else of every file.
fn run_once(
    worker: &mut Worker,
    run: CaseRun,
    batch: &[&UnitTest],
    only_file: Option<&str>,
) -> Result<TestRun> {
    let program = run.runnable.program();
    let settings = CaseSettings {
        env: run.trial.settings.env.clone(),
        limits: run.trial.settings.limits,
        ignores_output: true,
        ..CaseSettings::default()
    };
    let trial =
        Trial { settings: &settings, answer: None, keep_output: false, ..run.trial.clone() };
    let ids = batch.iter().flat_map(|test| test.id.bytes().chain([b'\n']));
    let is_driven = matches!(runner(run)?, TestRunner::Framework(_));
    let feed = Feed { input: Data::Memory(ids.filter(|_| is_driven).collect()), is_cleaned: false };
    let mut stage = Stage::new(CaseRun { trial: &trial, ..run }, &feed, &mut worker.fresh)?;
    let limits = stage.limits;
    let grace = limits.cpu.mul_f64(GRACE);
    let suite = run
        .judge
        .problem
        .tests
        .iter()
        .flat_map(|suite| &suite.files)
        .map(|(name, _)| name.as_str());
    let mut files = Vec::from_iter(
        suite.filter(|name| program.is_some_and(|program| program.has_source(name))),
    );
    files.retain(|&name| only_file.is_none_or(|only| only == name));
    let mut whole = Limits {
        cpu: START_UP + grace * SLOW_TESTS,
        wall: START_UP + limits.wall * SLOW_TESTS,
        ..limits
    };
    stage.args = match (runner(run)?, batch) {
        (TestRunner::Framework(_), _) => {
            files.retain(|file| batch.is_empty() || batch.iter().any(|test| test.file == *file));
            let first = [REPORT.into(), grace.as_secs_f64().to_string().into()];
            first.into_iter().chain(files.iter().map(Into::into)).collect()
        }
        (TestRunner::Command { one: Some(words), .. }, [test]) => {
            whole = Limits { cpu: grace, ..limits };
            arguments(words, &files, &test.id)
        }
        (TestRunner::Command { all, .. }, _) => arguments(all, &files, ""),
    };
    let execution = execute::batch(worker, &stage, whole, None)?;
    let mut text = Vec::new();
    if let Some(file) = execution.scratch.and_then(|folder| folder.open(REPORT)) {
        file.take(MAX_REPORT).read_to_end(&mut text).cannot("read the tests' report")?;
    }
    let (text, outcome) = (String::from_utf8_lossy(&text), execution.outcome);
    let report = match runner(run)? {
        TestRunner::Command { .. } => {
            let mut report = TestReport::of_junit_xml(&text, &files);
            // The report gives only wall time. A test took no more CPU time than that, or than its run.
            report
                .ended
                .iter_mut()
                .for_each(|(_, result)| result.cpu = result.wall.min(outcome.usage.cpu));
            // A run that fails though no test did, as by a leak, vouches for none of them.
            let is_explained = outcome.ending == Ending::Exited(0)
                || report.ended.iter().any(|(_, result)| result.verdict.is_failure());
            if is_explained { report } else { TestReport::default() }
        }
        TestRunner::Framework(framework) => match TestReport::of_events(&text) {
            report if report.lacks_framework => return Err(framework.not_installed()),
            report => report,
        },
    };
    let mut ending = match ending::failure(&outcome, &limits, ExitCodes::default(), program) {
        _ if report.timed_out => too_slow(limits),
        Some(failure) => failure.using(outcome.usage),
        None => CaseResult::new(Verdict::RuntimeError).because(Reason::TestNotRun),
    };
    ending.detail_mut().extend(ending::stderr(&outcome, program).map(Evidence::Stderr));
    Ok(TestRun { report, outcome, ending, limits })
}

/// A command's words, with the placeholders filled in. `id` is that of the one test to run.
fn arguments(words: &[String], files: &[&str], id: &str) -> Vec<std::ffi::OsString> {
    let (class, name) = id.split_once('\n').unwrap_or_default();
    let mut args = Vec::new();
    for word in words {
        match word.as_str() {
            "{files}" => args.extend(files.iter().map(Into::into)),
            _ => args.push(
                word.replace("{report}", REPORT)
                    .replace("{class}", class)
                    .replace("{name}", name)
                    .into(),
            ),
        }
    }
    args
}

/// Where a report does not say which file has a test, a run of each file alone does. Only so can a
/// file of hidden tests be kept from the visible ones.
fn find_files(worker: &mut Worker, run: CaseRun, whole: &mut TestReport) -> Result<()> {
    let Some(suite) = &run.judge.problem.tests else { return Ok(()) };
    let TestRunner::Command { all, .. } = &suite.runner else { return Ok(()) };
    if !all.iter().any(|word| word == "{files}") {
        return Ok(());
    }
    for (name, _) in &suite.files {
        if whole.ended.iter().all(|(test, _)| !test.file.is_empty()) {
            break;
        }
        for (found, _) in run_once(worker, run, &[], Some(name))?.report.ended {
            let mut unplaced = whole.ended.iter_mut().filter(|(test, _)| test.file.is_empty());
            if let Some((test, _)) = unplaced.find(|(test, _)| test.id == found.id) {
                test.file = name.clone();
            }
        }
    }
    Ok(())
}

/// The tests of a problem that has no cases yet: those that its reference passes. It must fail none.
pub fn list_tests(problem: Problem, settings: &Settings) -> Result<Vec<UnitTest>> {
    let judge = Judge::standalone(problem, settings, Hidden::default())?;
    let (Some(source), Some(suite)) =
        (judge.problem.roles.answers.reference(), &judge.problem.tests)
    else {
        return Ok(Vec::new());
    };
    let in_reference = |error: Error| error.in_file(judge.problem.shown(&source.path));
    if source.purpose == Purpose::Program {
        return Err(in_reference(Error::new(
            "the reference is not one of `submission.files`, so no test can import it",
        )));
    }
    let made = judge.builder.survey(source)?.provenance?;
    let key =
        Digest::of(&("tests", judge.program_fingerprint(&made), format!("{:?}", suite.runner)));
    judge.builder.remembered(&key.to_string(), || {
        let TestRun { report, ending, .. } = judge.executor.pool.alone(|worker| {
            let runnable =
                judge.reference(worker)?.ok_or_else(|| Error::new("there is no reference"))?;
            let trial = Trial {
                input: Data::default(),
                answer: None,
                settings: &judge.problem.usual_settings,
                case: None,
                keep_output: false,
            };
            let run = CaseRun { judge: &judge, runnable, trial: &trial };
            let mut whole = run_once(worker, run, &[], None)?;
            find_files(worker, run, &mut whole.report)?;
            Ok::<_, Error>(whole)
        })?;
        let failed = report.ended.iter().filter(|(_, result)| result.verdict.is_failure());
        let mut faults = Vec::from_iter(
            report.faults.iter().chain(failed.map(|(test, result)| (&test.test, result))),
        );
        faults.extend(report.unfinished.iter().map(|test| (&test.test, &ending)));
        // With exit code 0, that is all that there is to say of its end.
        let is_cut_short = *ending.reason() != Reason::TestNotRun;
        let (what, result) = match faults.first() {
            Some(&(name, result)) => (
                format!("the reference fails {}, first {name}", count(faults.len(), "test")),
                result,
            ),
            None if report.ended.is_empty() || is_cut_short => {
                ("the reference's run reported no whole list of tests".into(), &ending)
            }
            None => {
                let passed =
                    report.ended.iter().filter(|(_, result)| result.verdict == Verdict::Accepted);
                return Ok(passed.map(|(test, _)| test.clone()).collect());
            }
        };
        let said = [result.detail().traceback(), result.detail().stderr()].into_iter().flatten();
        let said =
            String::from_iter(said.map(|text| format!("\n{}", String::from_utf8_lossy(text))));
        let error = Error::new(format!("{what}: {}{said}", result.reason()));
        Err(in_reference(error.advise(
            "it must pass them all, and `submission.provide` must list any data that they read",
        )))
    })
}
