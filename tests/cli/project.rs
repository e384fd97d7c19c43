//! The project itself: its layers, and the files that users stored.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::{Project, shipped};

#[test]
fn each_module_imports_only_the_layers_below_it() {
    let layers = [
        "cli",
        "report",
        "check export generate grade kit",
        "stress",
        "inputs",
        "judge",
        "results",
        "problem",
        "program",
        "snake",
        "compare format process",
        "archive",
        "base doubt verdict",
        "error",
        "platform",
    ];
    let layer =
        |module: &str| layers.iter().position(|layer| layer.split(' ').any(|name| name == module));
    for entry in WalkDir::new(shipped("src"))
        .min_depth(1)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter(|entry| !entry.path().parent().unwrap().ends_with("tests"))
    {
        let top = entry.path().strip_prefix(shipped("src")).unwrap().iter().next().unwrap();
        let module = Path::new(top).file_stem().unwrap().to_str().unwrap();
        let text = fs::read_to_string(entry.path()).unwrap();
        for used in text
            .split("crate::")
            .skip(1)
            .filter_map(|rest| rest.split(|c: char| !c.is_ascii_lowercase()).next())
        {
            assert!(
                used == module || used.is_empty() || layer(used) > layer(module),
                "{} uses {used}",
                entry.path().display()
            );
        }
    }
}

/// The fixtures are as a release wrote or read them, and are never edited.
#[test]
fn what_users_stored_with_schema_1_still_opens_whole() {
    let project = Project::new();
    let stored = |name: &str| shipped("tests/fixtures/stored").join(name);
    project.copy(stored("results-1.json"), "old.json").copy(stored("adjustments-1.csv"), "old.csv");
    let run = project.run(&["report", "old.json", "--adjustments", "old.csv", "--out", "grades"]);
    let old: serde_json::Value = serde_json::from_str(&project.read("old.json")).unwrap();
    assert_eq!(run.exits(0).json(), &old);
    assert!(project.read("grades/gradebook.csv").contains("prints-a-prompt,,2.5,60,WA"));

    project.copy(stored("grader-1.toml"), "grader.toml");
    project
        .copy(shipped("cases/sample"), "cases/sample")
        .copy(shipped("cases/rules"), "cases/rules");
    project.grader(&["run"]).exits(0).says("score 60 / 60");
}
