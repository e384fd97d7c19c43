//! Several problems in one command.

use serde_json::Value;

use crate::pinned::{masked, masked_json, page_data, session};
use crate::support::{Host, Project};

const DOUBLE: &str = "read n; echo $((n * 2))\n";
const SQUARE: &str = "read n; echo $((n * n))\n";

/// `double`, of three cases and 10 points, and `square`, of three cases and 20.
fn homework_on(host: Host) -> Project {
    let project = Project::on(host);
    for number in 1..=3 {
        for (problem, answer) in [("double", number * 2), ("square", number * number)] {
            project.file(format!("{problem}/{number}.in"), format!("{number}\n"));
            project.file(format!("{problem}/{number}.out"), format!("{answer}\n"));
        }
    }
    project.file(
        "grader.toml",
        "[problems.double]\ncases = 'double'\npoints = 10\n\
         [problems.square]\ncases = 'square'\npoints = 20\nsubmission.files = ['sq*.sh']\n",
    );
    project
}

fn homework() -> Project {
    let project = homework_on(Host::default());
    project.file("class/ann/double.sh", DOUBLE).file("class/ann/sq.sh", SQUARE);
    project.file("class/bob/hw/Double/main.sh", SQUARE).file("class/bob/hw/SQUARES.sh", DOUBLE);
    project.file("class/cy/double.sh", DOUBLE).file("class/cy/notes.txt", "no time");
    project.file("class/di/double.sh", DOUBLE).file("class/di/second.sh", SQUARE);
    project
}

fn totals(results: &Value) -> Vec<Option<f64>> {
    let students = results["submissions"].as_array().unwrap();
    students.iter().map(|student| student["score"].as_f64()).collect()
}

#[test]
fn a_class_gets_one_gradebook_and_one_feedback_file() {
    let project = homework();
    project.file("fixes.csv", "id,problem,points,score\ndi,Square,,15\ndi,,-1,\n");
    insta::assert_snapshot!(session(
        &project,
        &[
            "grader grade class --dry-run",
            "grader grade class",
            "cat grades/gradebook.csv grades/feedback/cy.txt",
            "grader grade class --adjustments fixes.csv > log; tail -n 1 log grades/gradebook.csv",
            "grader grade class --student bob --problem square --only 3",
        ]
    ));
}

#[test]
fn a_total_is_the_exact_sum_and_each_problem_has_a_single_problem_s_fields() {
    let project = homework();
    project.file("grader.toml", project.read("grader.toml").replace("20", "10"));
    let run = project.run(&["grade", "class", "--accept-doubtful"]);
    // Two thirds of 10 points, and not twice 3.33.
    assert_eq!(totals(run.exits(0).json()), [20.0, 6.67, 10.0, 10.0].map(Some));
    let square = &run.json()["problems"][1];
    assert_eq!(
        (&square["name"], &square["problem"]["cases"]),
        (&"square".into(), &"square".into())
    );
    assert_eq!(totals(square), [10.0, 3.33, 0.0, 0.0].map(Some));
    assert_eq!(square["submissions"][1]["cases"][1]["verdict"], "AC");
}

#[test]
fn regrading_runs_only_what_changed_and_a_part_leaves_the_grades_alone() {
    let project = homework();
    project.run(&["grade", "class"]).says("18 cases run, 0 reused");
    project.file("class/bob/hw/SQUARES.sh", SQUARE);
    project.run(&["grade", "class"]).says("3 cases run, 15 reused").says("bob: 10 → 23.33");
    let gradebook = project.read("grades/gradebook.csv");
    project.run(&["grade", "class", "--problem", "double"]).exits(0).says("no gradebook");
    assert_eq!(project.read("grades/gradebook.csv"), gradebook);
}

#[test]
fn shards_of_a_class_and_of_a_run_merge_into_the_whole() {
    let project = homework();
    project.run(&["grade", "class", "--out", "whole"]);
    project.shell(
        "for k in 1 2; do grader grade class --shard $k/2; \
         grader run class/bob --shard $k/2 --json run$k.json; done; \
         grader report grades/results-*.json --out grades",
    );
    assert_eq!(project.read("grades/gradebook.csv"), project.read("whole/gradebook.csv"));
    assert_eq!(project.read("grades/feedback/bob.txt"), project.read("whole/feedback/bob.txt"));
    let merged = project.run(&["report", "run1.json", "run2.json"]);
    assert_eq!(totals(merged.exits(1).json()), [Some(10.0)]);
    project.run(&["report", "run1.json"]).exits(2).says("missing shard 2/2");
}

#[test]
fn a_roster_gets_the_total() {
    let project = homework();
    project.file("sheet.csv", "id,homework\nann,\nbob,\ncy,\ndi,\n");
    project.run(&["grade", "class", "--roster", "sheet.csv", "--column", "homework"]);
    assert_eq!(
        masked(&project.read("grades/roster.csv")),
        "id,homework\nann,30\nbob,10\ncy,10\ndi,\n"
    );
}

#[test]
fn run_divides_a_folder_and_gives_a_file_to_its_problem() {
    let project = homework();
    let reports = "--junit r.xml --gradescope g.json --html r.html --json r.json";
    insta::assert_snapshot!(session(
        &project,
        &[
            &format!("grader run class/cy {reports}"),
            "grader run class/ann/sq.sh",
            "grader run class/di/second.sh",
            "grader run class/di/second.sh --problem square | tail -n 1",
            "grader run class/di | tail -n 9",
        ]
    ));
    insta::assert_snapshot!("junit", masked(&project.read("r.xml")));
    insta::assert_snapshot!("gradescope", masked_json(&project.read("g.json")));
    insta::assert_snapshot!("page", page_data(&project.read("r.html")));
}

#[test]
fn a_baseline_is_compared_problem_by_problem() {
    let project = homework();
    project.shell("grader run class/bob --json base.json").exits(1);
    let against = |work| project.run(&["run", work, "--baseline", "base.json"]);
    against("class/bob").exits(0).says("2 cases still failing");
    project.file("class/bob/hw/SQUARES.sh", "echo 0");
    against("class/bob").exits(1).says("1 case newly failing: 2");
    project.file("grader.toml", "[problems.double]\ncases = 'double'\n");
    against("class/bob").exits(1).says("this problem is in the baseline, and is gone");
}

#[test]
fn no_program_reads_another_problem_s_cases() {
    for &host in Host::all() {
        let project = homework_on(host);
        let answers = project.path("square");
        let shown = format!("[sandbox]\nread = ['.']\n{}", project.read("grader.toml"));
        let spy =
            format!("cat {}/*.out > /dev/null && echo read || {{ {DOUBLE} }}", answers.display());
        project.file("grader.toml", shown).file("double.sh", spy);
        project.run(&["run", "double.sh"]).exits(0);
        project.run(&["run", "double.sh", "--problem", "double"]).exits(0);
        project.run(&["run", "double.sh", "--no-sandbox"]).exits(1);
    }
}

#[test]
fn check_gives_each_problem_a_row_and_a_broken_one_stops_no_other() {
    let project = Project::new();
    for (name, solution) in [("a", DOUBLE), ("b", SQUARE), ("d", DOUBLE)] {
        let file =
            |path: &str, text: &str| _ = project.file(format!("contest/{name}/{path}"), text);
        file("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 2}\n");
        file("data/secret/1.in", "3\n");
        file("data/secret/1.ans", "6\n");
        file("submissions/accepted/model.sh", solution);
    }
    project.file("contest/c/problem.yaml", "limits: [").file("contest/c/data/secret/1.in", "");
    insta::assert_snapshot!(session(
        &project,
        &[
            "grader check contest --json r.json",
            "grader report r.json --html r.html --junit r.xml | tail -n 3",
            "grader check contest --problem a --problem b | tail -n 2",
            "grader check contest --problem d",
        ]
    ));
    project.run(&["check", "contest", "--problem", "a", "--problem", "b"]).exits(1);
}
