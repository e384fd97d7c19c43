//! What a test runner does around the cases: setup, skips, serial cases, paths and its words.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::support::{Project, Run, eventually};

/// Makes the cases, and starts a helper that leaves its session and keeps printing.
const WITH_HELPER: &str = r#"
    build = ["sh", "-c", "echo build >> steps"]
    setup = "sh setup.sh"
    teardown = ["sh", "-c", "kill -0 $(cat pid) && echo teardown >> steps"]
    command = "sh"
"#;
const SETUP: &str =
    "echo setup >> steps; mkdir -p cases; cp script cases/1.in; echo up > cases/1.out
    setsid sh -c 'for n in $(seq 1200); do echo alive; sleep 0.05; done' & echo $! > pid\n";

fn with_helper<'a>(project: &'a Project, script: &str) -> &'a Project {
    project.file("grader.toml", WITH_HELPER).file("setup.sh", SETUP).file("script", script)
}

fn helper_is_gone(project: &Project) -> bool {
    test_kill_process(Pid::from_raw(project.read("pid").trim().parse().unwrap()).unwrap()).is_err()
}

#[track_caller]
fn ends_with(run: &Run, code: i32, start: &str) {
    let last = run.exits(code).stdout.lines().last().unwrap().split_whitespace();
    assert!(Vec::from_iter(last).join(" ").starts_with(start), "{run}");
}

#[test]
fn what_setup_starts_lives_until_after_teardown() {
    let project = Project::new();
    with_helper(&project, "sleep 0.2; kill -0 $(cat pid) && echo up");
    project.run(&["run"]).exits(0).verdicts("AC");
    assert_eq!(project.read("steps"), "build\nsetup\nteardown\n");
    assert!(helper_is_gone(&project));

    project.file("steps", "").file("own.sh", "echo up").run(&["run", "own.sh"]).exits(0);
    assert_eq!(project.read("steps"), "", "a submission's run starts nothing outside the sandbox");
}

#[test]
fn teardown_follows_every_failure() {
    for (file, text, args, said) in [
        ("setup.sh", format!("{SETUP}echo no port; exit 3"), "run", "no port"),
        ("script", "".into(), "run --only none", "none"),
        ("script", "".into(), "run --baseline nowhere", "nowhere"),
    ] {
        let project = Project::new();
        with_helper(&project, "").file(file, text);
        project.grader(&Vec::from_iter(args.split(' '))).exits(2).says(said);
        assert_eq!(project.read("steps"), "build\nsetup\nteardown\n");
        assert!(helper_is_gone(&project));
    }
    let project = Project::new();
    project.case("1", "", "").file("grader.toml", "command = 'cat'\nteardown = 'false'");
    project.grader(&["run"]).exits(2).says("the teardown step failed");
}

#[test]
fn what_setup_starts_ends_with_a_grader_that_is_stopped_or_killed() {
    for (signal, steps) in [(Signal::INT, 3), (Signal::KILL, 2)] {
        let project = Project::new();
        with_helper(&project, "touch started; sleep 60");
        let mut grader = project.command(&["run"]).stdout(Stdio::null()).spawn().unwrap();
        eventually("the case starts", || project.path("started").exists());
        kill_process(Pid::from_child(&grader), signal).unwrap();
        grader.wait().unwrap();
        eventually("the helper ends", || helper_is_gone(&project));
        assert_eq!(project.read("steps").lines().count(), steps);
    }
}

#[test]
fn the_problems_of_a_set_share_a_setup_or_have_their_own() {
    let project = Project::new();
    let step = |name| format!("command = 'cat'\nsetup = ['sh', '-c', 'echo {name} >> steps']");
    let config =
        format!("{}\n[problems.a]\n[problems.b]\n[problems.c]\n{}", step("all"), step("c"));
    for name in ["a", "b", "c"] {
        project.file(format!("{name}/1.in"), "").file(format!("{name}/1.out"), "");
    }
    ends_with(&project.file("grader.toml", config).grader(&["run"]), 0, "PASS 3 passed, in");
    assert_eq!(project.read("steps"), "all\nc\n");
}

#[test]
fn only_a_command_can_skip_a_case() {
    let project = Project::new();
    project.case("1", "exit 77", "old").case("2", "echo a", "a");
    project.file("grader.toml", "skip_exit_code = 77").file("own.sh", "exit 77");
    for flag in ["--fail-fast", "--update", "--repeat=2"] {
        let run = project.run(&["run", flag, "--", "sh"]);
        ends_with(run.verdicts("SKIPPED AC"), 0, "PASS 1 passed, 1 skipped, in");
    }
    assert_eq!(project.read("cases/1.out"), "old");
    project.run(&["run", "own.sh"]).verdicts("RE RE");
}

#[test]
fn serial_cases_go_first_alone_and_in_order() {
    let project = Project::new();
    for name in ["a", "db/1", "db/2", "db/10"] {
        project.case(name, format!("echo {name} >> log; sleep 0.05; echo {name} >> log"), "");
    }
    project.case("other", "a", "A").file(
        "grader.toml",
        "command = 'sh'
         case = [{ name = 'db', serial = true }, { name = 'other', command = 'tr a A' }]",
    );
    project.run(&["run", "-j4"]).exits(0);
    assert_eq!(project.read("log").replace('\n', " "), "db/1 db/1 db/2 db/2 db/10 db/10 a a ");
    for shard in ["1/3", "2/3", "3/3"] {
        project.file("log", "").run(&["run", "--shard", shard]).exits(0);
        assert!([0, 6].contains(&project.read("log").matches("db").count()));
    }
}

#[test]
fn a_signal_is_right_only_where_it_is_named() {
    let project = Project::new();
    project.case("1", "echo a; kill -ABRT $$", "a");
    for (status, verdict) in
        [("SIGABRT", "AC"), ("134", "AC"), ("SIGSEGV", "RE"), ("nonzero", "RE"), ("any", "RE")]
    {
        project.file("cases/1.status", status).run(&["run", "--", "sh"]).verdicts(verdict);
    }
    project.file("grader.toml", "[[case]]\nname = '1'\nexit_code = 'SIGABRT'");
    project.file("cases/1.out", "b").run(&["run", "--update", "--", "sh"]).exits(0);
    assert_eq!(project.read("cases/1.out"), "a\n");
    project.file("cases/1.in", "echo a").run(&["run", "--", "sh"]).verdicts("RE");
}

#[test]
fn the_grader_s_own_paths_are_masked_after_the_config_s_masks() {
    let project = Project::new();
    let config = "command = 'sh'\nworkdir = 'fresh'\nenv.HERE = '{root}/{name}'\n";
    project.file("p/grader.toml", config).file("p/cases/1.stderr", "");
    project.file("p/cases/1.in", "echo $PWD/a $HERE | tee made /dev/stderr");
    project.file("p/cases/1.outfiles/made", "").shell("cd p && grader --update").exits(0);
    for file in ["1.out", "1.stderr", "1.outfiles/made"] {
        assert_eq!(project.read(format!("p/cases/{file}")), "{workdir}/a {root}/1\n");
    }
    project.shell("cp -r p q && cd q && grader").exits(0);
    project.shell("cd q && sed -i.bak s,/a,/b, cases/1.out && grader").exits(1);

    let root = project.path("").canonicalize().unwrap();
    project.case("1", "pwd -P", format!("{}\n", root.display()));
    project.run(&["run", "--", "sh"]).verdicts("AC");
    project
        .case("1", "pwd -P", "PATH")
        .file("grader.toml", "[[mask]]\npattern = '/.*'\nreplace = 'PATH'");
    project.run(&["run", "--", "sh"]).verdicts("AC");
}

#[test]
fn links_among_a_case_s_files_stay_links_unless_they_lead_outside() {
    let project = Project::new();
    let script = "readlink alias sub/up folder; cat shared/data; echo changed > shared/data";
    project.case("1", script, "real\n../real\nsub\nkept\n").file("shared/data", "kept\n");
    project.file("cases/1.files/real", "").file("cases/1.files/sub/file", "");
    for (name, target) in
        [("alias", "real"), ("sub/up", "../real"), ("folder", "sub"), ("shared", "../../shared")]
    {
        symlink(target, project.path("cases/1.files").join(name)).unwrap();
    }
    project.run(&["run", "--", "sh"]).verdicts("AC");
    project.run(&["run", "--update", "--", "sh"]).exits(0);
    assert_eq!(project.read("shared/data"), "kept\n");
}

#[test]
fn xfail_and_a_baseline_agree_on_what_is_worse() {
    let project = Project::new();
    project.case("1", "echo no", "yes");
    project.grader(&["run", "--save-baseline", "known", "--", "sh"]).exits(1);
    let xfail = "[[case]]\nname = '1'\nxfail = true\n";
    for (script, code) in [("echo other", 0), ("kill -SEGV $$", 1), ("exit 101", 1)] {
        project.file("cases/1.in", script).file("grader.toml", "");
        project.grader(&["run", "--baseline", "known", "--", "sh"]).exits(code);
        project.file("grader.toml", xfail).grader(&["run", "--", "sh"]).exits(code);
    }
    project.grader(&["run", "--", "sh"]).says("xfail_verdict = \"RE\"");
    project.file("grader.toml", format!("{xfail}xfail_verdict = 'RE'"));
    ends_with(&project.grader(&["run", "--", "sh"]), 0, "PASS 0 passed, 1 known failure, in");
}

#[test]
fn a_saved_baseline_has_a_line_for_each_case() {
    let project = Project::new();
    project.case("a b", "echo a", "a").case("d/2", "exit 3", "").case("d/10", "echo a", "b");
    project.file("grader.toml", "command = 'sh'");
    let saved = "# grader baseline 1\npass a b\nexit-3 d/2\nwrong d/10\n";
    for _ in 0..2 {
        project.grader(&["run", "--save-baseline", "known"]).exits(1);
        assert_eq!(project.read("known"), saved);
    }
    project.shell("grader --shard 1/2 --json 1.json; grader --shard 2/2 --json 2.json");
    project.grader(&["report", "1.json", "2.json", "--save-baseline", "merged"]).exits(1);
    assert_eq!(project.read("merged"), saved);
    project
        .shell("grader --only d --json 3.json; grader report 3.json --save-baseline known")
        .exits(2);
    assert_eq!(project.read("known"), saved);

    let against =
        |text: String| project.file("known", text).grader(&["run", "--baseline", "known"]);
    let on_windows = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
    ends_with(&against(on_windows), 0, "PASS 1 passed, 2 known failures, in");
    ends_with(&against(saved.replace("-3", "-4")), 1, "FAIL 1 passed, 1 failed, 1 known");
    ends_with(&against(format!("{saved}pass gone")), 1, "FAIL 1 passed, 1 vanished");
    against(format!("{saved}<<<<<<< HEAD")).exits(2).says("known:5: expected a result");
    against(format!("{saved}pass d/2")).exits(2).says("known:5: this case is listed twice");
    against(saved.into());
    project
        .grader(&["run", "--baseline", "known", "--max-slowdown", "2x"])
        .exits(2)
        .says("no times");
}

#[test]
fn a_submission_s_last_line_agrees_with_the_exit_code() {
    let project = Project::new();
    project.case("1", "a", "a").case("2", "b", "c").file("own.sh", "cat");
    project.grader(&["run", "own.sh", "--save-baseline", "known"]).exits(1);
    let again = || project.grader(&["run", "own.sh", "--baseline", "known"]);
    ends_with(&again(), 0, "XFAIL 1 of 2");
    ["in", "out"]
        .iter()
        .for_each(|end| fs::remove_file(project.path(format!("cases/2.{end}"))).unwrap());
    ends_with(&again(), 1, "FAIL 1 of 1");
}

#[test]
fn a_command_is_spoken_of_as_a_test_runner_would() {
    let project = Project::new();
    project.case("top", "a", "a").case("v1.2/bad", "a", "b").case("v1.2/known", "a", "b");
    project.case("left", "", "").file(
        "grader.toml",
        "command = 'cat'\ncase = [{ name = '*/known', xfail = true }, { name = 'left', skip = true }]",
    );
    let run = project.run_with(&["run", "--junit", "junit.xml"], |command| {
        command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path("summary"));
    });
    run.exits(1).says("FAIL v1.2/bad: ").says("::error title=v1.2/bad").never_says("::warning");
    run.says("1 passed, 1 failed, 1 known failure, 1 skipped");
    let junit = project.read("junit.xml");
    for text in [&run.stdout, &junit, &project.read("summary")] {
        assert!(!["score", "WA", "AC "].iter().any(|word| text.contains(word)), "{text}");
    }
    assert!(junit.contains(r#"classname="cases" name="top""#), "{junit}");
    assert!(junit.contains(r#"classname="cases/v1_2" name="v1.2/bad""#), "{junit}");
}

#[test]
fn check_leaves_a_command_s_blanks_alone() {
    let project = Project::new();
    project.case("1", "a \n\tb\t\n\n", "a \n\tb\t\n\n").run(&["check"]).says("trailing-blanks");
    project.file("grader.toml", "command = 'cat'").run(&["check"]).exits(0).never_says("warning:");
    project.grader(&["check", "--fix"]).exits(0).never_says("trailing-blanks");
    assert_eq!(project.read("cases/1.out"), "a \n\tb\t\n\n");
}

#[test]
fn watching_ignores_its_own_log() {
    let project = Project::new();
    project.file("1.in", "a").file("1.out", "b").file("own.sh", "cat");
    let log = fs::File::create(project.path("log.txt")).unwrap();
    let mut command = project.command(&["own.sh", "--watch"]);
    let mut grader = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let says = |text: &str| project.read("log.txt").matches(text).count();
    eventually("it watches", || says("watching") == 1);
    project.file("own.sh", "echo b");
    eventually("it watches again", || says("watching") == 2);
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    grader.wait().unwrap();
    assert_eq!([says("0 of 1 case"), says("1 of 1 case")], [1, 1]);
}
