//! Starting a project, and what describes the interface to shells and editors.

use std::fs;
use std::process::Command;

use crate::support::{Project, Run, has, shipped};

#[test]
fn init_in_an_empty_folder_writes_the_shipped_problem() {
    let project = Project::new();
    project.grader(&["init"]).exits(0).says("60 cases");
    project.grader(&[]).exits(0).says("score 100 / 100");
    let same = Command::new("diff")
        .arg("-r")
        .arg(shipped("cases"))
        .arg(project.path("cases"))
        .status()
        .unwrap();
    assert!(same.success(), "the cases have changed since the build: touch build.rs");
    project.file("grader.toml", "# mine").grader(&["init"]).exits(2).says("overwrites nothing");
    assert_eq!(project.read("grader.toml"), "# mine");
}

#[test]
fn init_describes_the_cases_that_it_finds() {
    for (input, answer, cases) in [
        ("tests/a/1.in", "tests/a/1.out", "tests"),
        ("in/1.txt", "out/1.txt", "."),
        ("1.in", "1.out", "."),
    ] {
        let project = Project::new();
        project.file(input, "x").file(answer, "x").grader(&["init"]).exits(0).says("1 case");
        let config = project.read("grader.toml");
        assert!(
            config.contains(&format!("cases = \"{cases}\"")) && !config.contains("snake"),
            "{config}"
        );
        project.run(&["run", "--", "cat"]).verdicts("AC").says("grader.toml");
    }
    let project = Project::new();
    project
        .copy(shipped("cases/sample"), "hw \"1\"/my \"data\"")
        .grader(&["init", "hw \"1\""])
        .exits(0);
    project
        .run(&["run", "--cases", "hw \"1\"/my \"data\""])
        .verdicts("AC AC AC")
        .says("hw \"1\"/grader.toml");
}

#[test]
fn init_writes_no_example_into_a_folder_that_holds_other_things() {
    let project = Project::new();
    project.file("tests/em.txt", "*a*").file("tests/em.html", "<em>a</em>");
    let refusal = project.grader(&["init", "tests"]);
    refusal.exits(2).says("the folder is not empty").says("answer = \"{name}.html\"");
    assert_eq!(fs::read_dir(project.path("tests")).unwrap().count(), 2);
}

#[test]
fn init_lists_the_problems_of_a_set() {
    let project = Project::new();
    for name in ["week 1", "b"] {
        project.file(format!("{name}/grader.toml"), "");
        project.file(format!("{name}/1.in"), name).file(format!("{name}/1.out"), name);
    }
    project.grader(&["init"]).exits(0).says("for 2 problems");
    assert!(project.read("grader.toml").contains("[problems.\"week 1\"]\ncases = \"week 1\""));
    project.grader(&["run", "--problem", "week 1", "--", "cat"]).exits(0);
}

#[test]
fn a_flag_that_would_change_nothing_is_refused() {
    let project = Project::new();
    project.snake().file("a.sh", "echo 1").file("class/kim.sh", "echo 1");
    for (command, flag) in [
        ("run a.sh --generator a.sh", "--generator"),
        ("check --generator a.sh", "--generator"),
        ("check --cold", "--cold"),
        ("grade class --generator a.sh", "--generator"),
        ("gen --count 1 --out new --ignore-case", "--ignore-case"),
        ("gen --missing --out new --generator a.sh", "--generator"),
        ("run a.sh --protocol kattis", "--protocol"),
        ("check --validator a.sh --protocol cms", "cms protocol"),
        ("run --sanitize -- cat", "--sanitize"),
        ("run a.sh --baseline a.sh --slowdown-floor 1s", "--max-slowdown"),
        ("run a.sh --problem p1", "--problem"),
        ("check . --cases cases", "--cases"),
        ("grade class --student kim --adjustments a.sh", "--adjustments"),
        ("grade class --only sample --roster a.sh", "--roster"),
    ] {
        let run = project.grader(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(run.exits(2).says(flag).stdout, "", "{command}");
    }
    project.grader(&["run", "--help"]).says("--validator").never_says("--generator");
    let decided = "run a.sh --only sample --checker a.sh --protocol cms --tolerance 1";
    project.grader(&Vec::from_iter(decided.split(' '))).says("comparison settings are unused");
}

#[test]
fn bash_completes_commands_and_flags() {
    if !has("bash") {
        return;
    }
    let project = Project::new();
    project.file("script", &project.grader(&["completions", "bash"]).exits(0).stdout);
    let ask = "source ./script; COMP_WORDS=(grader run --fail); COMP_CWORD=2; _grader grader --fail run; echo ${COMPREPLY[@]}";
    let answer =
        Command::new("bash").args(["-c", ask]).current_dir(project.path("")).output().unwrap();
    assert_eq!(Run::from(answer).stdout, "--fail-fast\n");
}
