//! `grader check`: each finding from a planted fault, beside a clean twin that raises nothing.

mod blame;
mod files;
mod fixing;
mod generated;
mod packages;
mod programs;
mod solutions;

use crate::fixtures::doubling;
use crate::support::{Project, Run, shipped};

/// Doubles its number.
const DOUBLE: &str = "read n; echo $((n * 2))";
/// Accepts one number of up to two digits, on a line of its own.
const VALIDATOR: &str = r#"IFS= read -r n || exit 1
case "$n" in [0-9]|[0-9][0-9]) ;; *) echo "line 1: not a number" >&2; exit 1;; esac
[ -z "$(cat | tr '\n' n)" ]"#;

impl Project {
    fn shell_script(&self, path: &str, body: &str) -> &Self {
        self.file(path, format!("#!/bin/sh\n{body}\n"))
    }

    fn check(&self, args: &[&str]) -> Run {
        self.run(&[&["check"], args].concat())
    }
}

impl Run {
    /// Asserts all the findings, each as `severity code path[:line]`, and the exit code for them.
    #[track_caller]
    fn finds(&self, expected: &[&str]) -> &Self {
        let describe = |it: &serde_json::Value| {
            let words = ["severity", "code", "path"].map(|key| it[key].as_str().unwrap());
            assert!(it["help"].as_str().is_some_and(|help| !help.is_empty()), "{it}");
            words.join(" ")
                + &it["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default()
        };
        let found: Vec<_> =
            self.json()["findings"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!(found, expected, "{self}");
        self.exits(expected.iter().any(|it| it.starts_with("error")).into())
    }
}

#[test]
fn the_shipped_folder_passes_strictly() {
    let run = Project::new().run_with(&["check", "--strict"], |command| {
        command.current_dir(shipped(""));
    });
    run.finds(&[]).says("against the Snake simulator").says("the strength of the suite");
}

#[test]
fn the_summary_says_what_could_not_be_checked() {
    let run = doubling(3).check(&["--strict"]);
    run.finds(&[]).says("the files of 3 cases").says("name a --format or a --validator");
    run.says("name a --reference").never_says("Snake");
}

#[test]
fn no_cases_is_no_pass() {
    Project::new().file("cases/notes.md", "").check(&[]).exits(2).says("no cases found");
}

#[test]
fn strict_makes_warnings_errors_and_allow_silences_them() {
    let project = doubling(3);
    project.file("cases/1.in", "1\r\n");
    project.check(&["--strict"]).finds(&["error crlf cases/1.in:1"]);
    project.file("grader.toml", "[check]\nallow = ['crlf']\n");
    project.check(&["--strict"]).finds(&[]).says("1 allowed");
}

#[test]
fn allow_refuses_faults_and_unknown_codes() {
    let project = doubling(3);
    let allowing = |code| project.file("grader.toml", format!("[check]\nallow = ['{code}']\n"));
    allowing("trailing_blank").check(&[]).exits(2).says("did you mean `trailing-blanks`?");
    for code in ["wrong-answer", "missing-answer"] {
        allowing(code).check(&[]).exits(2).says("grader.toml").says("makes verdicts wrong");
    }
}

#[test]
fn many_of_one_kind_are_one_entry() {
    let project = Project::new();
    for number in 1..=20 {
        project.case(&number.to_string(), format!("{number}\r\n"), format!("{number}\n"));
    }
    let run = project.check(&[]);
    run.says("warning[crlf]: the line ends in CRLF\n  --> cases/1.in:1\n").says("and 15 more");
    assert_eq!(run.stdout.matches("warning[").count(), 1);
    assert_eq!(run.json()["findings"].as_array().unwrap().len(), 20);
}

#[test]
fn a_name_cannot_control_the_terminal() {
    let project = doubling(3);
    project.case("\x1b[2Ja", "7\r\n", "14\n").case("\x1b[2Jb", "7\n", "14\n");
    project.check(&["--fix"]).says("duplicate-input").says("fixed").never_says("\x1b");
}

#[test]
fn snake_cases_are_checked_by_its_rules() {
    let project = Project::new();
    let (input, answer) = ("cases/rules/extra.in", "cases/rules/extra.out");
    project.snake().file(input, "77\n0\n1\n3 D\n").file(answer, "80\n").check(&[]).finds(&[]);
    let run = project.file(answer, "81\n").check(&[]);
    run.finds(&["error wrong-answer cases/rules/extra.out:1"]).says("it is 80");
    let run = project.file(input, "77\n0\n1\n3 R\n").check(&[]);
    run.finds(&["error invalid-input cases/rules/extra.in:4"]);
    project.file(input, "77\r\n0\r\n1\r\n3 D").file(answer, "80\n").check(&[]).finds(&[
        "warning crlf cases/rules/extra.in:1",
        "warning no-final-newline cases/rules/extra.in:4",
    ]);
}

#[test]
fn snake_cases_are_weighed_only_where_that_problem_is_declared() {
    let project = Project::new();
    project.case("1", "77\n0\n1\n3 D\n", "80\n").check(&[]).finds(&[]).never_says("Snake");
    let run = project.check(&["--problem", "snake"]);
    run.exits(0).says("warning[missing-situation]");
    run.says("a crash into the top wall").never_says("no case has a crash into the bottom wall");
    run.says("no case has N = 2").says("a snake whose tail moves before its head");
    run.says("grader gen --missing --problem snake --cases cases --out cases/missing");
}
