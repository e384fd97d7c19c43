//! What holds with no sandbox, on any Unix. With `--features portable` this tests the launcher of
//! Windows and macOS. `tests/systems.py` runs on those systems themselves.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, eventually};

#[test]
fn verdicts_and_limits_hold_for_commands_under_test_and_unconfined_submissions() {
    let orders = [
        "nothing",
        "exit 1",
        "null 0",
        "burn 20000",
        "burn-children 100",
        "sleep 20000",
        "touch 200",
        "flood 4000",
    ];
    let project = Project::new();
    project.trials(&orders);
    for way in ["--", "--no-sandbox"] {
        let run = project.run(&[
            "run",
            "-j4",
            "--time-limit",
            "200ms",
            "--memory-limit",
            "64",
            way,
            "./trial",
        ]);
        assert_eq!(run.verdicts("AC RE RE TLE TLE TLE MLE OLE").json()["isolation"], "none");
    }
    let run = project.executable("odd", "exit 7").run(&["run", "--only", "1", "--", "./odd"]);
    if cfg!(feature = "portable") {
        // The standard library hands such a file to `sh`, as a shell would.
        run.verdicts("RE").says("exit code 7");
    } else {
        run.verdicts("JE").says("#! line");
    }
}

#[test]
fn sources_are_built_and_checked() {
    let project = Project::new();
    project.case("1", "2\r\n", "4\n").file("check.sh", r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#);
    project.file(
        "square.c",
        "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", n * n); }",
    );
    project
        .run(&["run", "--no-sandbox", "--checker", "check.sh", "--protocol", "testlib", "square.c"])
        .verdicts("AC");
    if cfg!(any(feature = "portable", not(target_os = "linux"))) {
        project.run(&["run", "square.c"]).exits(2).says("needs Linux").says("--no-sandbox");
    }
}

#[test]
fn a_dialogue_loses_nothing_while_one_side_is_far_behind() {
    let project = Project::new();
    // It writes far more than the pipes and the relay hold before it reads any of the echo.
    let interactor = "head -c 3000000 /dev/zero &\nsleep 0.2\n\
                      [ $(head -c 3000000 | wc -c) -eq 3000000 ] && exit 42\nexit 43";
    project.case("1", "", "").file("talk.sh", interactor);
    project.file("grader.toml", "interactor = { program = 'talk.sh', protocol = 'kattis' }");
    project.run(&["run", "--no-sandbox", "--", "cat"]).verdicts("AC");
    let flood = ["run", "--no-sandbox", "--", "head", "-c", "3000000", "/dev/zero"];
    project.run(&flood).verdicts("AC");
}

#[test]
fn children_end_with_their_case_and_with_the_grader() {
    let project = Project::new();
    // A child that holds a named pipe open: reading from the pipe ends only when the child has.
    project
        .case("1", "", "")
        .executable("leave", "#!/bin/sh\nexec 3> alive\nsleep 100 &\ntouch started\nsleep $1");
    assert!(
        std::process::Command::new("mkfifo").arg(project.path("alive")).status().unwrap().success()
    );
    for (seconds, signal) in [("0", None), ("100", Some(Signal::KILL))] {
        let mut command =
            project.command(&["run", "--time-limit", "20s", "--", "./leave", seconds]);
        let mut grader = command.stdout(Stdio::null()).spawn().unwrap();
        let alive = project.path("alive");
        let reader = std::thread::spawn(|| std::fs::read(alive).unwrap());
        eventually("it has started", || std::fs::remove_file(project.path("started")).is_ok());
        signal.inspect(|&signal| kill_process(Pid::from_child(&grader), signal).unwrap());
        assert_eq!(grader.wait().unwrap().success(), signal.is_none());
        eventually("the child has ended", || reader.is_finished());
    }
}
