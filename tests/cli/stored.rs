//! What an earlier version stored still opens, whole. The fixtures are never edited, except that the paths
//! in `assignment.json` stand for those of the machine that wrote them.

use serde_json::Value;

use crate::support::{Project, shipped};

fn stored(fixture: &str) -> Project {
    let project = Project::new();
    for entry in shipped("tests/fixtures/stored").join(fixture).read_dir().unwrap() {
        let entry = entry.unwrap();
        project.copy(entry.path(), entry.file_name().to_str().unwrap());
    }
    project
}

fn json(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

#[test]
fn a_sets_results_are_written_again_as_they_were_read() {
    let project = stored("set-2");
    for (file, exit) in [("grades/results.json", 2), ("run.json", 1), ("check.json", 0)] {
        let formats = ["--json", "again.json", "--html", "page.html", "--junit", "junit.xml"];
        project.grader(&[&["report", file][..], &formats].concat()).exits(exit).says("greet");
        assert_eq!(json(&project, "again.json"), json(&project, file), "{file}");
    }
    project.grader(&["report", "run.json"]).says("exit code 3").says("oops").says("score 10 / 50");
    project.grader(&["run", "class/s2", "--baseline", "run.json"]).exits(0).says("still failing");
}

#[test]
fn a_sets_out_folder_is_reported_on_and_regraded_with_its_adjustments() {
    let project = stored("set-2");
    let files = ["gradebook.csv", "adjustments.csv", "feedback/s1.txt", "feedback/s2.txt"];
    let read = || files.map(|file| project.read(format!("grades/{file}")));
    let before = read();
    project
        .grader(&["report", "grades/results.json", "--out", "grades"])
        .exits(2)
        .never_says("edited");
    assert_eq!(read()[..2], before[..2]);
    let score = |text: &str| text.lines().find(|line| line.starts_with("score")).map(String::from);
    assert!(read().iter().map(|text| score(text)).eq(before.iter().map(|text| score(text))));

    let run = project.grader(&["grade", "class"]);
    run.exits(2).says("45 / 50").says("22 / 50").never_says("edited").never_says("moved");
    assert_eq!(read()[..2], before[..2]);

    // The score that was set for s2's greet is still tied to the work that it was given for.
    project.file("class/s2/double.sh", "read n; echo $((n * 2))\n");
    project.grader(&["grade", "class"]).says("s2: 22 → 42");
    project.file("class/s2/greet.sh", "exit 4\n");
    project.grader(&["grade", "class"]).says("changed since you set the score to 12");
}

#[test]
fn the_record_of_a_test_plan_still_tells_its_files_from_a_persons() {
    let project = stored("plan-2");
    let inputs = ["n-le-50-1", "n-le-50-2", "print-7"];
    let read = || inputs.map(|name| project.read(format!("cases/all/{name}.in")));
    let before = read();
    project.grader(&["gen"]).exits(0).never_says("kept").never_says("added");
    assert_eq!(read(), before);

    let project = stored("plan-2");
    project.file("print.sh", "echo 8\n").file("cases/all/n-le-50-1.in", "33\n");
    project.grader(&["gen"]).says("it was written or edited by hand");
    assert_eq!(project.read("cases/all/print-7.in"), "8\n");
    assert_eq!(project.read("cases/all/n-le-50-1.in"), "33\n");
}
