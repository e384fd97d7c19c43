//! An out folder belongs to one assignment.

use std::fs;

use super::*;
use crate::support::shipped;

const REFUSAL: &str = "holds the grades of another assignment";

/// Doubling, graded, with a penalty for `a`.
fn first_week() -> Project {
    let project = doubling(3);
    project.file("class/a.sh", RIGHT).file("class/b.sh", "echo 2");
    project.file("grades/adjustments.csv", "id,points,comment\na,-20,late\n");
    scores(grade(&project, &[]).exits(0), "a=80 b=33.33");
    project
}

/// Squaring, for the same students, with cases of the same names, in `folder`.
fn second_week(project: &Project, folder: &str) {
    for number in 1..=3 {
        project.file(format!("{folder}/cases/{number}.in"), format!("{number}\n"));
        project.file(format!("{folder}/cases/{number}.out"), format!("{}\n", number * number));
    }
    project.file(format!("{folder}/class/a.sh"), SQUARES);
    project.file(format!("{folder}/class/b.sh"), "echo 1");
}

#[track_caller]
fn refused(project: &Project, args: &[&str]) {
    let stored =
        || ["gradebook.csv", "results.json"].map(|it| project.read(format!("grades/{it}")));
    let before = stored();
    project.grader(args).exits(2).says(REFUSAL).says("--out").never_says("adjusted");
    assert_eq!(stored(), before);
}

#[test]
fn the_next_homework_is_refused_wherever_it_lies() {
    let project = first_week();
    second_week(&project, "next");
    let next = ["grade", "next/class", "--cases", "next/cases"];
    refused(&project, &next);
    refused(&project, &[&next[..], &["--fresh"]].concat());
    refused(&project, &[&next[..], &["--shard", "1/2"]].concat());
    refused(&project, &["grade", "class", "--cases", "next/cases"]);
    scores(project.run(&[&next[..], &["--out", "other"]].concat()).exits(0), "a=100 b=33.33");
    refused(&project, &["report", "other/results.json", "--out", "grades"]);

    second_week(&project, ".");
    refused(&project, &["grade", "class"]);
    fs::remove_dir_all(project.path("grades/.grader")).unwrap();
    refused(&project, &["grade", "class"]);
    scores(&grade(&project, &["--same-assignment"]), "a=80 b=33.33");
    grade(&project, &[]).exits(0);
}

#[test]
fn an_assignment_outlives_editing_moving_and_later_downloads() {
    let project = first_week();
    for number in 1..=3 {
        project.case(&number.to_string(), format!("{number}0\n"), format!("{}0\n", number * 2));
    }
    scores(&grade(&project, &[]), "a=80 b=0");

    fs::remove_file(project.path("cases/1.in")).unwrap();
    fs::remove_file(project.path("cases/1.out")).unwrap();
    project.case("new", "1\n", "2\n").case("newer", "0\n", "0\n");
    project.file("later.zip", zip_of(&[("a.sh", b"echo 2"), ("b.sh", RIGHT.as_bytes())]));
    refused(&project, &["grade", "later.zip"]);
    scores(&grade(&project, &[]), "a=80 b=25");
    scores(&project.run(&["grade", "later.zip"]), "a=5 b=100");

    fs::create_dir(project.path("term")).unwrap();
    for name in ["cases", "class", "grades"] {
        fs::rename(project.path(name), project.path("term").join(name)).unwrap();
    }
    let moved = ["grade", "term/class", "--cases", "term/cases", "--out", "term/grades"];
    scores(&project.run(&moved), "a=80 b=25");
    let inside = project.run_with(&["grade", "class"], |command| {
        command.current_dir(project.path("term"));
    });
    scores(inside.says(" 0 cases run"), "a=80 b=25");
    project.grader(&["report", "term/grades/results.json", "--out", "term/grades"]).exits(0);
}

#[test]
fn a_grading_that_gave_no_grades_claims_nothing() {
    let project = doubling(1);
    project.file("class/a.sh", RIGHT).file("wrong/1.in", "no answer\n");
    grade(&project, &["--cases", "wrong"]).exits(2).says("nobody was graded");
    grade(&project, &[]).exits(0);
}

#[test]
fn the_gradebook_of_other_students_is_kept_when_it_is_replaced() {
    let project = doubling(1);
    grade(project.file("class/a.sh", RIGHT), &[]).exits(0);
    let first = project.read("grades/gradebook.csv");
    project.file("second/c.sh", RIGHT);
    project.run(&["grade", "second", "--fresh"]).exits(0).says("gradebook.earlier.csv");
    assert_eq!(project.read("grades/gradebook.earlier.csv"), first);
}

/// The fixture is [`first_week`] as the first release graded it, and is never edited.
#[test]
fn a_folder_of_the_first_release_opens_and_is_protected() {
    let stored = || {
        let project = doubling(3);
        project.file("class/a.sh", RIGHT).file("class/b.sh", "echo 2");
        project.copy(shipped("tests/fixtures/stored/grades-1"), "grades");
        project
    };
    let project = stored();
    second_week(&project, "next");
    refused(&project, &["grade", "next/class", "--cases", "next/cases", "--fresh"]);
    refused(&project, &["grade", "class", "--cases", "next/cases"]);
    project.grader(&["report", "grades/results.json", "--out", "grades"]).exits(0);
    second_week(&project, ".");
    refused(&project, &["grade", "class"]);

    let project = stored();
    project.case("4", "4\n", "8\n");
    let run = grade(&project, &[]);
    scores(run.exits(0).says("b: 33.33 → 25").never_says("edited"), "a=80 b=25");
}
