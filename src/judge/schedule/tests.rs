//! Which cases are run, and in what order their results come, on the fake sandbox.

use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::{Event, Row, RowProgram, RowTask, StopPolicy};
use crate::judge::fixture::{FakeProblem, acting, as_told, verdicts};
use crate::process::Isolation;
use crate::results::{Change, EarlierRun, Slowdown, Submission, Workflow};

const LIMITS: &str = "[limits]\ntime = '1s'\nwall = '3s'\n";

#[test]
fn a_row_stops_at_the_same_case_however_many_workers_share_it() {
    let inputs = ["a", "cpu=9000", "print=no", "idle=9000", "cpu=9000 b", "cpu=9000 c", "d"];
    let after =
        |count, seconds| StopPolicy::AfterTimeouts { count, waited: Duration::from_secs(seconds) };
    for (policy, expected, runs) in [
        (StopPolicy::Never, "AC TLE WA TLE TLE TLE AC", 7),
        (StopPolicy::AtFailure, "AC TLE SKIPPED SKIPPED SKIPPED SKIPPED SKIPPED", 2),
        (after(2, 4), "AC TLE WA TLE SKIPPED SKIPPED SKIPPED", 4),
        (after(2, 5), "AC TLE WA TLE TLE SKIPPED SKIPPED", 5),
        (after(4, 1), "AC TLE WA TLE TLE TLE SKIPPED", 6),
    ] {
        for jobs in [1, 4] {
            let problem = FakeProblem { jobs, ..FakeProblem::new(LIMITS, &inputs) };
            let (judge, sandbox) = problem.judge(as_told);
            assert_eq!(
                verdicts(&problem.run(&judge, |row| row.stop = policy)),
                expected,
                "{policy:?}"
            );
            assert!(jobs > 1 || sandbox.starts().len() == runs, "{policy:?}");
        }
    }
}

#[test]
fn results_come_in_case_order_though_the_first_ends_last() {
    let problem =
        FakeProblem { jobs: 2, ..FakeProblem::new(LIMITS, &["first", "print=no", "last"]) };
    let (last_started, wait_for_last) = mpsc::channel();
    let wait_for_last = Mutex::new(wait_for_last);
    let (judge, _) = problem.judge(move |start| {
        match &*start.input {
            "first" => wait_for_last.lock().unwrap().recv().unwrap(),
            "last" => last_started.send(()).unwrap(),
            _ => {}
        }
        as_told(start)
    });
    let (program, mut order) = (problem.program(&judge), Vec::new());
    let row = Row::new(&judge, Some(RowProgram::Built(&program)), Submission::new(""));
    super::run(vec![row], &mut |event| {
        if let Event::Judged { cases, .. } = event {
            order.extend(cases.iter().map(|case| case.index));
        }
    })
    .unwrap();
    assert_eq!(order, [0, 1, 2]);
}

#[test]
fn a_cancellation_keeps_what_is_finished_and_starts_nothing_more() {
    for (task, runs) in [(RowTask::Judge, 2), (RowTask::Repeat(NonZeroUsize::new(50).unwrap()), 51)]
    {
        let problem = FakeProblem::new(LIMITS, &["before", "cancel exit=1", "after"]);
        let cancellation = problem.cancellation.clone();
        let (judge, sandbox) = problem.judge(move |start| {
            if start.input.starts_with("cancel") {
                cancellation.set(15);
            }
            as_told(start)
        });
        assert_eq!(verdicts(&problem.run(&judge, |row| row.task = task)), "AC SKIPPED SKIPPED");
        assert_eq!(sandbox.starts().len(), runs);
    }
}

#[test]
fn repeats_give_the_spread_of_times_and_the_first_failure() {
    let problem = FakeProblem::new(LIMITS, &["steady", "flaky"]);
    let (judge, _) = problem.judge(|start| match (&*start.input, start.repeats) {
        ("flaky", 2) => Ok(acting("exit=1 print=no")),
        (_, run) => Ok(acting(&format!("cpu={}", [40, 10, 90, 20][run]))),
    });
    let cases =
        problem.run(&judge, |row| row.task = RowTask::Repeat(NonZeroUsize::new(4).unwrap()));
    assert_eq!(verdicts(&cases), "AC RE");
    let [steady, flaky] = [0, 1].map(|case| cases[case].spread.as_deref().unwrap());
    assert_eq!([steady.min, steady.median, steady.max].map(|time| time.as_millis()), [10, 30, 90]);
    assert_eq!((steady.flaky, flaky.flaky, flaky.passed), (false, true, 3));
}

#[test]
fn a_slowdown_must_pass_the_floor_and_be_confirmed() {
    let problem = FakeProblem::new(LIMITS, &["cpu=50", "noisy", "cpu=150"]);
    let (judge, _) = problem.judge(|_| Ok(acting("cpu=1")));
    let mut before = judge.results(Workflow::Run, Isolation::None);
    before
        .submissions
        .push(Submission { cases: problem.run(&judge, |_| {}), ..Submission::new("") });
    let baseline = EarlierRun::of(&before.into()).unwrap().baseline(None).unwrap();

    let (judge, sandbox) = problem.judge(|start| match (&*start.input, start.repeats) {
        ("noisy", 0 | 1) => Ok(acting("cpu=150")),
        _ => as_told(start),
    });
    let allowed = Slowdown { factor: 1.5, floor: Duration::from_millis(80) };
    let (mut cases, program) = (problem.run(&judge, |_| {}), problem.program(&judge));
    for case in &mut cases {
        super::tasks::confirm_slowdown(&judge, &program, case, &baseline, allowed);
    }
    let changes = Vec::from_iter(cases.iter().map(|case| case.change));
    assert_eq!(changes, [None, None, Some(Change::Slower)]);
    assert_eq!(sandbox.starts().len(), 1 + 3 + 4);
}
