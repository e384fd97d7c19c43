//! A score that a person set holds only for the work that they saw.

use super::*;

const CHANGED: &str = "their work has changed since you set the score to 30";
const SHEET: &str = "grades/adjustments.csv";

#[test]
fn a_set_score_needs_review_until_its_row_is_edited_or_deleted() {
    let project = doubling(2);
    grade(project.file("class/a/hw.sh", SQUARES).file("class/b.sh", RIGHT), &[]).exits(0);
    let rows = "id,points,score,comment\na,,30,good start\nb,-5,,late\n";
    scores(grade(project.file(SHEET, rows), &[]).exits(0), "a=30 b=95");
    scores(&grade(project.file("class/a/notes.pdf", "%PDF"), &[]), "a=30 b=95");

    project.file("class/a/hw.sh", RIGHT).file("class/b.sh", SQUARES);
    for _ in 0..2 {
        scores(grade(&project, &[]).exits(2).says(CHANGED).says("now give 100"), "a=- b=45");
    }
    assert_eq!(project.read(SHEET), rows);
    assert!(project.read("grades/gradebook.csv").contains(CHANGED));
    assert!(!project.read("grades/feedback/a.txt").contains("set to"));
    let report = ["report", "grades/results.json", "--adjustments", SHEET];
    scores(project.run(&report).exits(2).says(CHANGED), "a=- b=45");
    // Another row about the student confirms nothing.
    scores(&grade(project.file(SHEET, format!("{rows}a,-1,,late\n")), &[]), "a=- b=45");

    project.file(SHEET, "id,score,comment\na,30,the deadline had passed\n");
    scores(
        project.run(&["report", "grades/results.json", "--out", "grades"]).exits(0),
        "a=30 b=50",
    );
    scores(grade(&project, &[]).exits(0), "a=30 b=50");
    scores(&grade(project.file("class/a/hw.sh", "echo 2"), &[]), "a=- b=50");
    scores(grade(project.file(SHEET, ""), &[]).exits(0), "a=50 b=50");
}

#[test]
fn a_new_row_is_for_the_work_that_was_last_graded_also_after_shards() {
    let project = doubling(2);
    grade(project.file("class/a.sh", SQUARES), &[]).exits(0);
    project.file(SHEET, "id,score\na,30\n").file("class/a.sh", RIGHT);
    grade(&project, &["--shard", "1/1"]).exits(0);
    let merged = project.run(&["report", "grades/results-1-of-1.json", "--out", "grades"]);
    scores(merged.exits(2).says(CHANGED), "a=-");
}

#[test]
fn in_a_set_a_problem_s_score_holds_while_its_own_source_does() {
    let project = Project::new();
    project.file("grader.toml", "[problems.one]\n[problems.two]\n");
    for problem in ["one", "two"] {
        project.file(format!("{problem}/1.in"), "1\n").file(format!("{problem}/1.out"), "2\n");
        for id in ["part", "total"] {
            project.file(format!("class/{id}/{problem}.sh"), SQUARES);
        }
    }
    project.file(SHEET, "id,problem,score\npart,one,30\ntotal,,30\n");
    scores(grade(&project, &[]).exits(0), "part=30 total=30");
    project.file("class/part/two.sh", RIGHT).file("class/total/two.sh", RIGHT);
    scores(grade(&project, &[]).says(CHANGED), "part=130 total=-");
    project.file("class/part/one.sh", RIGHT);
    scores(grade(&project, &[]).says(&format!("one: {CHANGED}")), "part=- total=-");
}

#[test]
fn editing_a_provided_driver_does_not_change_a_students_work() {
    let project = doubling(2);
    project.file("grader.toml", "[submission]\nprovide = ['main.sh']\nentry = 'main.sh'\n");
    let driver = |note: &str| format!("# {note}\n. \"$(dirname \"$0\")/hw.sh\"\n");
    project.file("main.sh", driver("first")).file("class/a/hw.sh", SQUARES);
    scores(&grade(&project, &[]), "a=50");
    scores(&grade(project.file(SHEET, "id,score\na,30\n"), &[]), "a=30");
    scores(&grade(project.file("main.sh", driver("second")), &[]), "a=30");
    project.file("main.sh", driver("third")).file("class/a/notes.pdf", "%PDF");
    scores(&grade(&project, &[]), "a=30");
    scores(grade(project.file("class/a/hw.sh", RIGHT), &[]).says(CHANGED), "a=-");
}
