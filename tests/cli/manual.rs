//! The README and the guides are run as their reader would run them.
//!
//! A block under a line that is only `` `PATH`: `` is saved as that file. Each line of an `sh` block
//! is run, and must exit with 0 or as its `# exits N` says. Each line of any other `text` block must
//! be one that the `sh` block before it printed.

use std::fs;

use crate::pinned::masked;
use crate::support::{Project, has, has_junit, has_pytest, shipped};

/// These install or test the grader itself.
const NOT_RUN: [&str; 3] = ["cargo test", "cargo install", "pipx "];

fn follow(page: &str, project: &Project) {
    let text = fs::read_to_string(shipped(page)).unwrap();
    let parts = Vec::from_iter(text.split("```"));
    let (mut printed, mut lines_compared) = (String::new(), 0);
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        let above = pair[0].trim_end().lines().last().unwrap_or_default();
        let file = above.strip_prefix('`').and_then(|line| line.strip_suffix("`:"));
        if let Some(path) = file.filter(|path| !path.contains('`')) {
            project.file(path, block);
        } else if language == "sh" {
            printed = block.lines().map(|line| run(project, line)).collect();
        } else if language == "text" {
            // Only times, memory and versions differ from run to run.
            let words = |line: &str| Vec::from_iter(masked(line).split_whitespace()).join(" ");
            let real = Vec::from_iter(printed.lines().map(words));
            for line in block.lines().filter(|line| !["…", ""].contains(line)) {
                assert!(real.contains(&words(line)), "{page}: {line:?} is not in:\n{printed}");
                lines_compared += 1;
            }
        }
    }
    assert!(lines_compared > 0, "{page} shows no output");
}

fn run(project: &Project, line: &str) -> String {
    if NOT_RUN.iter().any(|start| line.starts_with(start)) {
        return String::new();
    }
    let code = line.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
    let run = project.shell(&line.replace("cargo run --release", "grader"));
    run.exits(code).stdout.clone() + &run.stderr
}

#[test]
fn the_readme() {
    if has("python3") {
        let project = Project::new();
        follow("README.md", project.snake().copy(shipped("examples"), "examples"));
    }
}

#[test]
fn the_guide_to_grading_a_course() {
    if has("python3") {
        follow("docs/guide-grading.md", &Project::new());
    }
}

#[test]
fn the_page_on_unit_tests() {
    if has("python3") {
        follow("docs/unit-tests.md", &Project::new());
    }
}

#[test]
fn the_recipes() {
    if has_pytest() && has_junit() && has("sqlite3") {
        follow("docs/recipes.md", &Project::new());
    }
}

#[test]
fn the_guide_to_setting_a_problem() {
    if has("python3") {
        follow("docs/guide-setting.md", &Project::new());
    }
}

#[test]
fn the_guide_to_guarding_a_project() {
    if has("python3") {
        follow("docs/guide-ci.md", &Project::new());
    }
}
