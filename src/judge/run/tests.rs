//! From how a run ended to its verdict, on the fake sandbox.

use std::sync::{Barrier, Mutex, mpsc};
use std::time::Duration;

use crate::doubt::Doubt;
use crate::error::Error;
use crate::judge::fixture::{FakeProblem, acting, as_told, verdicts};
use crate::process::fake::{FakeSandbox, Start};
use crate::results::CaseResult;

const LIMITS: &str = "[limits]\ntime = '400ms'\nwall = '1s'\nmemory = '64MiB'\noutput = '1KiB'\n";

/// The CPU time that each run on this input was allowed, in milliseconds.
fn allowed(sandbox: &FakeSandbox, input: &str) -> Vec<u128> {
    let starts = sandbox.starts().into_iter().filter(|start| start.input == input);
    starts.map(|start| start.limits.cpu.as_millis()).collect()
}

#[test]
fn each_ending_has_its_verdict_and_says_which_limit_it_met() {
    let expected = [
        ("cpu=400 idle=600 memory=64", "AC", ""),
        ("print=no", "WA", "line 1: expected ok, got no"),
        ("exit=3 print=no", "RE", "exit code 3"),
        ("signal=11", "RE", "segmentation fault (SIGSEGV)"),
        ("cpu=401", "TLE", "ran out of CPU time (400 ms)"),
        ("cpu=20 idle=5000", "TLE", "ran out of wall time (1 s), having computed for 20.0 ms"),
        ("memory=65 print=no", "MLE", "used more than 64 MiB of memory"),
        ("flood=400", "OLE", "printed more than 1 KiB"),
    ];
    let problem = FakeProblem::new(LIMITS, &expected.map(|(input, ..)| input));
    let (judge, sandbox) = problem.judge(as_told);
    for (case, (input, verdict, reason)) in problem.run(&judge, |_| {}).iter().zip(expected) {
        assert_eq!(
            (&*case.verdict.to_string(), &*case.reason().to_string()),
            (verdict, reason),
            "{input}"
        );
        assert_eq!(allowed(&sandbox, input), [400], "one run, with no grace for a lone worker");
    }
}

#[test]
fn a_near_miss_among_other_runs_is_decided_by_a_second_run() {
    let inputs = ["slow only in company", "cpu=440", "cpu=20000", "cpu=400"];
    let problem = FakeProblem { jobs: 2, ..FakeProblem::new(LIMITS, &inputs) };
    let (judge, sandbox) = problem.judge(|start| match (&*start.input, start.repeats) {
        ("slow only in company", 0) => Ok(acting("cpu=590")),
        _ => as_told(start),
    });
    let cases = problem.run(&judge, |_| {});
    assert_eq!(verdicts(&cases), "AC TLE TLE AC");
    assert_eq!(Vec::from_iter(cases.iter().map(|case| case.rerun)), [true, true, false, false]);
    let runs = inputs.map(|input| allowed(&sandbox, input));
    assert_eq!(runs, [vec![600, 400], vec![600, 400], vec![600], vec![600]]);
}

#[test]
fn the_second_run_waits_until_the_machine_is_idle() {
    let problem = FakeProblem { jobs: 2, ..FakeProblem::new(LIMITS, &["cpu=440", "neighbour"]) };
    let (both_started, (repeating, repeated)) = (Barrier::new(2), mpsc::channel());
    let repeated = Mutex::new(repeated);
    let (judge, sandbox) = problem.judge(move |start| {
        match start.repeats {
            0 => drop(both_started.wait()),
            _ => repeating.send(()).unwrap(),
        }
        if start.input == "neighbour" {
            // It stays long enough for a second run that does not wait to start beside it.
            let _ = repeated.lock().unwrap().recv_timeout(Duration::from_millis(100));
        }
        as_told(start)
    });
    problem.run(&judge, |_| {});
    let last = sandbox.starts().pop().unwrap();
    assert_eq!((&*last.input, last.repeats, last.others), ("cpu=440", 1, 0));
}

#[test]
fn a_wall_limit_is_tried_again_only_if_the_grader_was_held_up() {
    let problem = FakeProblem::new(LIMITS, &["held up once", "idle=5000", "idle=5000 disturbed"]);
    let (judge, sandbox) = problem.judge(|start| match (&*start.input, start.repeats) {
        ("held up once", 0) => Ok(acting("idle=5000 disturbed")),
        _ => as_told(start),
    });
    assert_eq!(verdicts(&problem.run(&judge, |_| {})), "AC TLE TLE");
    assert_eq!(Vec::from_iter(sandbox.starts().iter().map(|start| start.repeats)), [0, 1, 0, 0, 1]);
}

#[test]
fn a_failure_is_run_once_more_if_the_sandbox_may_have_caused_it() {
    let problem =
        FakeProblem::new(LIMITS, &["inconclusive", "interrupted once", "signal=11 inconclusive"]);
    let (judge, sandbox) = problem.judge(|start| match (&*start.input, start.repeats) {
        ("interrupted once", 0) => Ok(acting("exit=1 inconclusive")),
        _ => as_told(start),
    });
    assert_eq!(verdicts(&problem.run(&judge, |_| {})), "AC AC RE");
    assert_eq!(Vec::from_iter(sandbox.starts().iter().map(|start| start.repeats)), [0, 0, 1, 0, 1]);
}

#[test]
fn a_refusal_is_a_doubt_only_on_a_failure_and_a_broken_launcher_is_no_verdict() {
    let problem =
        FakeProblem::new(LIMITS, &["refused=nice", "refused=nice exit=1", "exit=1", "break"]);
    let (judge, _) = problem.judge(|start| match &*start.input {
        "break" => Err(Error::new("the launcher ended")),
        _ => as_told(start),
    });
    let cases = problem.run(&judge, |_| {});
    assert_eq!(verdicts(&cases), "AC RE RE JE");
    let doubts = Vec::from_iter(cases.iter().map(|case| case.doubt.as_deref()));
    assert_eq!(doubts, [None, Some(&Doubt::RefusedCall("nice".into())), None, None]);
}

#[test]
fn what_the_sandbox_does_to_a_checker_costs_the_program_nothing() {
    let config = "checker = { program = 'checker', protocol = 'kattis' }\n";
    let inputs = ["exit=43", "exit=43 refused=nice", "exit=1 refused=nice", "interrupted once"];
    let problem = FakeProblem::new(config, &inputs);
    // The program passes its input on, which is then the checker's stdin.
    let (judge, _) = problem.judge(|start| match (&*start.program, &*start.input, start.repeats) {
        ("program", input, _) => {
            Ok(crate::process::fake::Behaviour { stdout: input.into(), ..acting("") })
        }
        (_, "interrupted once", 0) => Ok(acting("exit=43 inconclusive")),
        (_, "interrupted once", _) => Ok(acting("exit=42")),
        _ => as_told(start),
    });
    let cases = problem.run(&judge, |_| {});
    assert_eq!(verdicts(&cases), "WA WA JE AC");
    assert!(cases[0].doubt.is_none() && cases[1].doubt.is_some());
    assert!(
        cases[2].reason().to_string().contains("the sandbox refused nice"),
        "{}",
        cases[2].reason()
    );
}

#[test]
fn in_a_dialogue_whoever_failed_first_decides() {
    // What the program does, and after the bar the interactor, which accepts with 42.
    let expected = [
        ("cpu=1 | cpu=2 exit=42", "AC"),
        ("cpu=1 | cpu=2 exit=43", "WA"),
        ("cpu=2 signal=11 | cpu=1 exit=43", "WA"),
        ("cpu=1 signal=11 | cpu=2 exit=43", "RE"),
        ("cpu=2 signal=11 | cpu=1 exit=42", "RE"),
        ("cpu=1 exit=1 | cpu=2 signal=13", "RE"),
        ("cpu=2 exit=1 | cpu=1 signal=11", "JE"),
        ("cpu=1 | cpu=2 exit=9", "JE"),
        ("cpu=900 | idle=2000 exit=43", "TLE"),
        ("cpu=1 | idle=900000", "JE"),
        ("idle=50000 | cpu=6000 idle=6000 exit=43", "JE"),
        ("idle=50000 flood=0 | idle=20000 exit=43", "TLE"),
    ];
    let config =
        format!("interactor = {{ program = 'interactor', protocol = 'kattis' }}\n{LIMITS}");
    let problem = FakeProblem::new(&config, &expected.map(|(input, _)| input));
    let (judge, _) = problem.judge(|start: &Start| {
        let (program, interactor) = start.input.split_once('|').unwrap();
        Ok(acting(if start.program == "program" { program } else { interactor }))
    });
    let cases = problem.run(&judge, |_| {});
    assert_eq!(verdicts(&cases), expected.map(|(_, verdict)| verdict).join(" "));
    assert!(cases[11].detail.as_ref().unwrap().hints().unwrap()[0].contains("does not flush"));
}

#[test]
fn settings_are_tried_only_until_a_failure_that_none_allows() {
    let problem = FakeProblem::new(LIMITS, &["exit=1", "print=not_ok", "print=not_ok again"]);
    let (judge, sandbox) = problem.judge(as_told);
    let cases = problem.run(&judge, |_| {});
    let is_allowed = |case: &CaseResult| case.detail.as_ref().unwrap().allowed_by().is_some();
    assert_eq!(Vec::from_iter(cases.iter().map(is_allowed)), [true, false, false]);
    let runs =
        ["exit=1", "print=not_ok", "print=not_ok again"].map(|it| allowed(&sandbox, it).len());
    assert_eq!(runs, [2, 4, 1]);
}

#[test]
fn a_program_runs_out_of_time_twice_on_one_case_at_most() {
    for (clean, expected) in [("cpu=900", "TLE TLE TLE"), ("cpu=1", "AC AC AC")] {
        let problem = FakeProblem::new(LIMITS, &[""; 3]);
        for number in 1..=3 {
            problem.folder.write(format!("cases/{number}.in"), "\u{feff}stored\n");
        }
        let (judge, sandbox) = problem.judge(move |start| {
            Ok(acting(if start.input.starts_with('\u{feff}') { "cpu=900" } else { clean }))
        });
        let cases = problem.run(&judge, |_| {});
        assert_eq!((&*verdicts(&cases), sandbox.starts().len()), (expected, 4));
        assert!(cases.iter().all(|case| case.needs_cleaning == (clean == "cpu=1")));
    }
}

#[test]
fn any_exit_code_is_suggested_if_a_checker_accepts_the_output() {
    let config = "checker = { program = 'checker', protocol = 'kattis' }\n";
    let problem = FakeProblem::new(config, &["exit=1 print=fine", "exit=1 print=bad"]);
    let (judge, _) = problem.judge(|start| match (&*start.program, &*start.input) {
        ("program", _) => as_told(start),
        (_, "fine") => Ok(acting("exit=42")),
        _ => Ok(acting("exit=43")),
    });
    let cases = problem.run(&judge, |_| {});
    assert_eq!(verdicts(&cases), "RE RE");
    let allowed = Vec::from_iter(cases.iter().map(|case| case.detail().allowed_by().copied()));
    assert_eq!(allowed, [Some(crate::results::Setting::AnyExitCode), None]);
}

#[test]
fn a_setting_is_suggested_if_the_answer_is_there_only_within_the_tolerance() {
    let problem = FakeProblem::new("compare.tolerance = 1e-6\n", &["3"]);
    problem.folder.write("cases/1.out", "9\n");
    let (judge, _) = problem.judge(|_| {
        Ok(crate::process::fake::Behaviour { stdout: "25.0\n9.0\n".into(), ..acting("") })
    });
    let cases = problem.run(&judge, |_| {});
    assert_eq!(verdicts(&cases), "WA");
    assert_eq!(cases[0].detail().allowed_by(), Some(&crate::results::Setting::Contains));
}
