//! Ordinary coursework: the teacher's files, prompts, and the way back to students.

mod feedback;
mod groups;
mod hidden;
mod kit;
mod leaks;
mod prompts;
mod provided;
mod unit_tests;
mod uploads;
mod way_back;

use super::*;
use crate::support::{Host, has, shipped};

/// A function for a driver in C, right and with a missing semicolon.
const TWICE: &str = "int twice(int n) { return 2 * n; }\n";
const TWICE_BROKEN: &str = "int twice(int n) { return 2 * n }\n";
const DRIVER: &str = "#include <stdio.h>\nint twice(int);\n\
    int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }\n";

/// A visible case and a hidden one, whose answer is twice the input.
fn assignment(config: &str) -> Project {
    let project = Project::new();
    project.case("sample", "3\n", "6\n").case("secret", "41\n", "82\n").file("grader.toml", config);
    project
}

fn feedback(project: &Project, id: &str) -> String {
    project.read(format!("grades/feedback/{id}.txt"))
}

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} in:\n{text}"));
}

#[test]
fn the_example_assignment_is_checked_graded_and_handed_out() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.copy(shipped("examples/course/."), ".").grader(&["check"]).exits(0);
    scores(grade(&project, &[]).exits(0), "all-right=100 three-mistakes=50");
    let parts = ["Homework 1", "price> 120\n", "paid> 200\n", "Change: -80", "-Wparentheses"];
    holds(&feedback(&project, "three-mistakes"), &parts);

    project.grader(&["kit", "--out", "../kit"]).exits(0).says("3 hidden cases");
    project.shell("cd ../kit && grader run ../work/class/all-right").exits(0);
    project.shell("cd ../kit && grader run ../work/class/three-mistakes").exits(1);
}
