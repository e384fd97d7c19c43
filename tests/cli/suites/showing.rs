//! Whole diffs, saved outputs, and programs side by side.

use super::with_sidecars;
use crate::support::Project;

/// The numbers up to 200, of which every twentieth from the third is marked with `mark`.
fn numbers(mark: &str) -> String {
    let line = |number| format!("{}{number}\n", if number % 20 == 3 { mark } else { "" });
    (1..=200).map(line).collect()
}

#[test]
fn a_failure_counts_its_differences_and_all_can_be_shown() {
    let project = Project::new();
    project.case("1", numbers("new"), numbers("old"));
    let brief = project.run(&["run", "--", "cat"]);
    brief.says("+ new3").says("+ new23").says("10 differences in all").never_says("new183");
    brief.says("--diff full");
    project.run(&["run", "--diff", "full", "--", "cat"]).says("- old183").never_says("more diff");
    project.run(&["run", "--update", "--", "cat"]).exits(0).says("- old183").says("+ new183");
}

#[test]
fn outputs_are_saved_however_the_run_ends_but_never_among_the_cases() {
    let project = Project::new();
    with_sidecars(&project).file("cases/bad.status", "0");
    project.run(&["run", "--save-output", "kept", "tool.sh"]).verdicts("RE AC");
    let kept = ["bad.stderr", "good.out", "good.outfiles/copy.txt"];
    assert_eq!(
        kept.map(|name| project.read(format!("kept/{name}"))),
        ["no {name}\n", "done\n", "ABC\n"]
    );
    for folder in ["cases", "cases/new/deeper"] {
        project.run(&["run", "--save-output", folder, "tool.sh"]).exits(2).says("among the cases");
    }
}

#[test]
fn every_report_shows_the_arguments_and_the_files() {
    let project = Project::new();
    with_sidecars(&project).file("cases/good.outfiles/copy.txt", "XYZ");
    let run = project.run(&["run", "--junit", "junit.xml", "--html", "page.html", "tool.sh"]);
    for text in [&run.stdout, &project.read("junit.xml"), &project.read("page.html")] {
        for shown in ["rguments", "iven file my data.txt", "ritten file copy.txt", "XYZ"] {
            assert!(text.contains(shown), "{shown} is not in {text}");
        }
    }
}

#[test]
fn programs_run_side_by_side_with_no_command_named() {
    let project = Project::new();
    project
        .case("1", "a", "a")
        .case("2", "b", "b")
        .file("right.sh", "cat")
        .file("wrong.sh", "echo a");
    project.grader(&["right.sh"]).exits(0).says("2 of 2 cases passed");
    project.grader(&["chek"]).exits(2).says("check");
    let run = project.grader(&["right.sh", "wrong.sh", "--json", "both.json"]);
    let saved = project.grader(&["report", "both.json"]);
    for shown in [run, saved] {
        let words = |start: &str| {
            let line = shown.stdout.lines().find(|line| line.starts_with(start)).unwrap();
            Vec::from_iter(
                line.split_whitespace()
                    .filter(|word| !word.ends_with('s') && word.parse::<f64>().is_err()),
            )
        };
        assert_eq!(words("case "), ["case", "right.sh", "wrong.sh"]);
        assert_eq!(words("2 "), ["AC", "WA"]);
        assert_eq!(words("passed"), ["passed", "2/2", "1/2"]);
        shown.exits(1).says("--only 2 wrong.sh");
    }
}
