//! What is found with solutions that are sorted by verdict.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{DOUBLE, doubling};
use crate::support::{Project, Run, eventually};

const WRONG_ON_TWO: &str = "read n; [ $n = 2 ] && echo 5 || echo $((n * 2))";

fn check(project: &Project, args: &[&str]) -> Run {
    project.check(&[&["--solutions", "solutions"], args].concat())
}

#[test]
fn solutions_are_shown_by_case_and_each_miss_is_an_error() {
    let project = doubling(3);
    project.shell_script("solutions/accepted/a.sh", DOUBLE);
    project.shell_script("solutions/wrong_answer/b.sh", WRONG_ON_TWO);
    let run = check(&project, &[]);
    run.finds(&[]).verdicts("AC AC AC").says("  .W.\n").says("suggested limit: 1 s");
    assert_eq!(run.json()["submissions"][1]["id"], "wrong_answer/b.sh");

    project.shell_script("solutions/accepted/b.sh", WRONG_ON_TWO);
    project.shell_script("solutions/run_time_error/a.sh", DOUBLE);
    project.file("solutions/accepted/c.c", "int main( {");
    let run = check(&project, &[]);
    run.finds(&[
        "error unexpected-verdict solutions/accepted/b.sh",
        "error unexpected-verdict solutions/accepted/c.c",
        "error unexpected-verdict solutions/run_time_error/a.sh",
    ]);
    run.says("MISS accepted/b.sh").says("expected 4, got 5").says("does not compile");
}

#[test]
fn an_answer_that_all_accepted_solutions_dispute_is_blamed_instead_of_them() {
    let project = doubling(3);
    project.file("cases/2.out", "7\n").shell_script("solutions/accepted/a.sh", DOUBLE);
    project.shell_script("solutions/accepted/b.sh", DOUBLE);
    check(&project, &[]).finds(&["error suspect-answer cases/2.out:1"]);
    project.shell_script("solutions/accepted/b.sh", WRONG_ON_TWO);
    check(&project, &[]).finds(&[
        "error unexpected-verdict solutions/accepted/a.sh",
        "error unexpected-verdict solutions/accepted/b.sh",
    ]);
}

#[test]
fn a_missing_toolchain_is_not_a_miss() {
    let project = doubling(3);
    project.shell_script("solutions/accepted/a.sh", DOUBLE).file("solutions/accepted/b.zz", "?");
    let language = "[language.zz]\nextensions = ['zz']\nrun = ['no-such-runtime', '{entry}']\n";
    let run = check(project.file("grader.toml", language), &[]);
    run.finds(&["warning unjudged-solution solutions/accepted/b.zz"]);
    run.says("accepted/b.zz: ").says("no-such-runtime").says("of 1 solution on");
    run.says("1 warning, 1 solution not judged");
}

#[test]
fn a_checker_that_fails_on_a_solution_is_not_its_miss() {
    let project = doubling(3);
    project.shell_script("solutions/wrong_answer/b.sh", WRONG_ON_TWO);
    project.shell_script(
        "check.sh",
        r#"[ "$(cat $2)" = 5 ] && exit 99; [ "$(cat $2)" = "$(cat $3)" ]"#,
    );
    let run = check(&project, &["--checker", "check.sh", "--protocol", "testlib"]);
    run.finds(&["error judge-error cases/2.in"]);
}

#[test]
fn a_package_with_no_time_limit_to_derive_is_still_checked() {
    let project = Project::new();
    project.file("p/problem.yaml", "").file("p/data/secret/1.in", "1\n");
    let run = project.file("p/data/secret/1.ans", "2").check(&["--cases", "p"]);
    run.finds(&["warning no-final-newline p/data/secret/1.ans:1"]).says("default time limit");
}

#[test]
fn a_second_check_runs_only_what_changed() {
    let project = crate::fixtures::doubling(2);
    let logs = |word: &str| format!("read n; echo {word}$n >> {}\n", project.path("log").display());
    project.file("solutions/accepted/a.sh", logs("a") + "echo $((2 * n))");
    project.file("solutions/wrong_answer/b.sh", logs("b") + "echo 0");
    project.file("valid.sh", logs("v") + "[ $n -gt 0 ] && ! read more");
    let ran = |flags: &[&str]| {
        let tools =
            ["check", "--no-sandbox", "--solutions", "solutions", "--validator", "valid.sh"];
        project.file("log", "").run(&[&tools[..], flags].concat()).exits(0);
        let log = project.read("log");
        // The validator is also asked about junk, each time.
        let mut runs: Vec<_> = log.lines().filter(|run| run.len() == 2 && *run != "v1").collect();
        runs.sort_unstable();
        runs.join(" ")
    };
    assert_eq!(ran(&[]), "a1 a2 b1 b2 v2");
    assert_eq!(ran(&[]), "");
    project.case("2", "5\n", "10\n");
    assert_eq!(ran(&[]), "a5 b5 v5");
    project.file("solutions/wrong_answer/b.sh", logs("c") + "echo 0");
    assert_eq!(ran(&[]), "c1 c5");
    assert_eq!(ran(&["--fresh"]), "a1 a5 c1 c5 v5");
}

#[test]
fn a_stopped_check_calls_no_unfinished_solution_ok() {
    let project = doubling(3);
    let waits = format!("touch '{}'; sleep 20", project.path("started").display());
    project.file("solutions/time_limit_exceeded/waits.sh", waits);
    let mut command = project.command(&["check", "--solutions", "solutions", "--no-sandbox"]);
    let grader = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the solution has started", || project.path("started").exists());
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    let run = Run::from(grader.wait_with_output().unwrap());
    run.says("\n     time_limit_exceeded/waits.sh").says("STOPPED");
}

#[test]
fn links_to_one_case_share_a_run_unless_their_settings_differ() {
    let project = doubling(2);
    project.shell("cd cases; for n in 3 4; do ln -s 2.in $n.in; ln -s 2.out $n.out; done").exits(0);
    project.file("grader.toml", "[[case]]\nname = '4'\nenv = { MODE = 'other' }\n");
    let logs = format!("echo $MODE >> '{}'; {WRONG_ON_TWO}", project.path("log").display());
    project.file("solutions/wrong_answer/logs.sh", logs);
    let run = check(&project, &["--no-sandbox", "-j1"]);
    assert_eq!(project.read("log"), "\n\nother\n");
    let link = &run.verdicts("AC WA WA WA").submission()["cases"][2];
    assert_eq!((&link["name"], &link["detail"]["path"]), (&"3".into(), &"cases/3.in".into()));
    check(&project, &["--no-sandbox"]).verdicts("AC WA WA WA");
    assert_eq!(project.read("log"), "\n\nother\n");
}
