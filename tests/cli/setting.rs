//! Setting a problem: its plan, its subtasks, hardening it, and the way out to a judge.

mod export;
mod kill;
mod passes;
mod plan;
mod probes;
mod subtasks;

use walkdir::WalkDir;

use crate::support::{Project, Run, has, shipped};

/// Prints the sum of the numbers in its input.
const SUM: &str = "import sys\nprint(sum(map(int, sys.stdin.read().split())))\n";

/// Each finding as its code and the name of its file, in order.
fn findings(run: &Run) -> Vec<String> {
    let described = |finding: &serde_json::Value| {
        let path = finding["path"].as_str().unwrap();
        format!("{} {}", finding["code"].as_str().unwrap(), path.trim_start_matches("cases/"))
    };
    run.json()["findings"].as_array().unwrap().iter().map(described).collect()
}

/// Each file below a folder, by its path there, with its text.
fn files(project: &Project, folder: &str) -> Vec<(String, String)> {
    let entries = WalkDir::new(project.path(folder)).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files
        .map(|file| (file.relative_path().display().to_string(), project.read(file.path())))
        .collect()
}

/// `NAME SCORE` for each solution of a check, without its folder, in the order of the names.
fn scores(run: &Run) -> Vec<String> {
    let described = |solution: &serde_json::Value| {
        let name = solution["id"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name} {}", solution["score"].as_f64().map_or("-".into(), |it| it.to_string()))
    };
    let mut all =
        Vec::from_iter(run.json()["submissions"].as_array().unwrap().iter().map(described));
    all.sort();
    all
}

#[test]
fn the_example_takes_25_lines_and_is_built_checked_and_exported_from_its_plan() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    let own = ["grader.toml", "input.fmt", "cases/sample/1.in"];
    for path in own.into_iter().chain(["solutions"]) {
        project.copy(shipped("examples/streak").join(path), path);
    }
    assert!(own.iter().map(|path| project.read(path).lines().count()).sum::<usize>() <= 25);

    project.grader(&["gen"]).exits(0).says("18 added, 1 answered");
    assert_eq!(project.read("cases/sample/1.out"), "5\n");
    let expected =
        ["linear.c 100", "overflow.c 0", "prefix.py 100", "quadratic.c 30", "total.py 20"];
    let checked = project.run(&["check"]);
    assert_eq!(scores(checked.exits(0)), expected);
    // How much room a time limit leaves depends on the machine.
    assert!(findings(&checked).iter().all(|it| it.contains("time-limit")), "{checked}");

    project.grader(&["export", "--out", "streak"]).exits(0);
    assert_eq!(scores(project.run(&["check", "streak"]).exits(0)), expected);
}
