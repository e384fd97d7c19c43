//! Manual groups and `marks.csv`.

use super::*;

const MARKS: &str = "grades/marks.csv";
const GROUPS: &str = "[[group]]\nname = 'tests'\ncases = '*'\npoints = 80\n\
    [[group]]\nname = 'design'\npoints = 20\nmanual = true\n";

fn class() -> Project {
    let project = doubling(2);
    project.file("grader.toml", GROUPS).file("class/007.sh", RIGHT).file("class/kim.sh", SQUARES);
    project
}

#[test]
fn there_is_no_total_until_the_marks_are_in() {
    let project = class();
    let run = grade(&project, &[]);
    scores(run.exits(2).says("TO MARK").says("007, kim: no mark yet for design"), "007=- kim=-");
    assert_eq!(project.read(MARKS), "\u{feff}id,name,design,comment\r\n007,,,\r\nkim,,,\r\n");
    assert!(project.read("grades/feedback/kim.txt").contains("none until it is marked by hand"));

    let saved = "Week 1\r\nID;Name;Design;Comment\r\n7;;17,5;\"clear; short\"\r\nKIM;;;\r\n;;;\r\n";
    project.file(MARKS, saved);
    scores(grade(&project, &[]).exits(2).says("0 cases run"), "007=97.5 kim=-");
    assert_eq!(project.read(MARKS), saved);
    let gradebook = rows(&project.read("grades/gradebook.csv"));
    assert_eq!(gradebook[1], ["007", "", "97.5", "100", "AC", "80", "17.5", "clear; short", ""]);
    let feedback = project.read("grades/feedback/007.txt");
    assert!(feedback.contains("comment   clear; short\n"), "{feedback}");
    assert!(feedback.contains("design  by hand  17.5 / 20\n"), "{feedback}");

    // A score that is set stands for the cases alone.
    project.file("grades/adjustments.csv", "id,score,points\nkim,70,\n007,,-10%\n");
    scores(grade(&project, &[]).exits(2).says("kim: no mark yet"), "007=87.5 kim=-");
    project.file(MARKS, saved.replace("KIM;;", "KIM;;50%"));
    scores(grade(&project, &[]).exits(0), "007=87.5 kim=80");
    scores(
        project.run(&["report", "grades/results.json", "--out", "copy"]).exits(0),
        "007=87.5 kim=80",
    );
    assert!(project.read("copy/marks.csv").contains("007,,17.5,clear; short"));
}

#[test]
fn rows_and_columns_are_added_and_no_cell_is_lost() {
    let project = class();
    let typed = "Lab 2\nid;design;comment;mine\nkim;12;- no tests;=1+1\ngone;3;\"a\nb\";\n";
    let utf16 = "\u{feff}".encode_utf16().chain(typed.encode_utf16()).flat_map(u16::to_le_bytes);
    project.file(MARKS, Vec::from_iter(utf16)).file("class/=x.sh", RIGHT);
    project.file(
        "grader.toml",
        format!("{GROUPS}[[group]]\nname = 'report'\npoints = 5\nmanual = true"),
    );
    let expected = "\u{feff}Lab 2\r\nid;design;report;comment;mine\r\nkim;12;;- no tests;=1+1\r\n\
        gone;3;;\"a\nb\";\r\n007;;;;\r\n'=x;;;;\r\n";
    for _ in 0..2 {
        grade(&project, &[]).exits(2).says("marks for no student's id: gone");
        assert_eq!(project.read(MARKS), expected);
    }
    for (sheet, message) in [
        ("id,design\nkim,B+\n", "`B+` under `design` is not a number"),
        ("id,design\nkim,1\nKim,2\n", "a second mark"),
        ("id,design,design\n", "two columns"),
        ("student,design\nkim,1\n", "no row names the column `id`"),
    ] {
        grade(project.file(MARKS, sheet), &[]).exits(2).says("marks.csv").says(message);
        assert_eq!(project.read(MARKS), sheet);
    }
}

#[test]
fn a_mark_above_the_maximum_or_for_other_work_is_named_and_does_not_count() {
    let project = class();
    let run = grade(project.file(MARKS, "id,design,comment\n007,150,\nkim,10,\n"), &[]);
    scores(run.exits(2).says("150 for design is not between 0 and 20"), "007=- kim=50");
    project.file(MARKS, "id,design,comment\n007,15,\nkim,10,\n").file("class/kim.sh", RIGHT);
    for _ in 0..2 {
        scores(grade(&project, &[]).exits(2).says("changed since you gave 10"), "007=95 kim=-");
    }
    project.file(MARKS, "id,design,comment\n007,15,\nkim,10,still\n");
    scores(grade(&project, &[]).exits(0), "007=95 kim=90");
}

#[test]
fn the_shards_of_a_set_get_their_marks_when_they_are_merged() {
    let project = Project::new();
    for problem in ["a", "b"] {
        project.file(format!("{problem}/1.in"), "3\n").file(format!("{problem}/1.out"), "6\n");
    }
    let groups = GROUPS.replace("[[group]]", "[[problems.a.group]]");
    project.file(
        "grader.toml",
        format!("[problems.a]\npoints = 10\n{groups}[problems.b]\npoints = 5"),
    );
    project
        .file("class/ann/a.sh", RIGHT)
        .file("class/ann/b.sh", RIGHT)
        .file("class/bo/b.sh", RIGHT);
    grade(&project, &["--shard", "1/2"]).exits(0);
    grade(&project, &["--shard", "2/2"]).exits(0);
    let shards = ["grades/results-1-of-2.json", "grades/results-2-of-2.json"];
    let merge = || project.run(&["report", shards[0], shards[1], "--out", "grades"]);
    scores(merge().exits(2).says("a: no mark yet for design"), "ann=- bo=5");
    project.file(MARKS, project.read(MARKS).replace("ann,,", "ann,,10"));
    assert_eq!(rows(&project.read(MARKS))[0], ["id", "name", "a/design", "comment"]);
    scores(merge().exits(0), "ann=14 bo=5");
    scores(grade(&project, &[]).exits(0), "ann=14 bo=5");
}

#[test]
fn run_and_check_score_the_cases_and_name_what_is_left() {
    let project = class();
    let run = project.grader(&["run", "class/007.sh", "--gradescope", "out.json"]);
    run.exits(0).says("score 80 / 80").says("by hand   design (20 points)");
    assert!(project.read("out.json").contains("not in this score: design (20 points)"));
    project.grader(&["check"]).exits(0);
    for (from, to, message) in [
        ("manual = true", "manual = true\ncases = '1'", "only `name` and `points`"),
        ("points = 80", "points = 80\nrequires = 'design'", "cannot be required"),
        ("'design'", "'Comment'", "another column"),
        ("'design'", "'Tests'", "a name of its own"),
    ] {
        grade(project.file("grader.toml", GROUPS.replace(from, to)), &[]).exits(2).says(message);
    }
}

#[test]
fn any_id_of_the_roster_takes_marks_and_adjustments_even_with_no_upload() {
    let project = doubling(1);
    project.file("grader.toml", GROUPS).file("class/kima_11_901_a.sh", RIGHT);
    project.file("class/leeb_12_902_a.sh", RIGHT).file(
        "export.csv",
        "Student,ID,SIS Login ID,Section,Lab (7)\nPoints Possible,,,,100\n\
         Kim,11,kim@example.org,1,\nLee,12,lee,1,\nMo,13,mo,1,\nNa,14,na,1,\nOz,15,oz,1,\n",
    );
    project.file(MARKS, "id,design\nkim,20\n12,10\nna,5\n");
    project.file("grades/adjustments.csv", "id,points,score\nLEE,-1,\nmo,,60\noz,-10,\n");
    let run = grade(&project, &["--roster", "export.csv"]);
    scores(run.exits(0).says("absent    Oz\n"), "11=100 12=89 13=60 14=5");
    let roster = rows(&project.read("grades/roster.csv"));
    assert_eq!(Vec::from_iter(roster[2..].iter().map(|row| &row[4])), ["100", "89", "60", "5", ""]);
    grade(&project, &[]).exits(2).says("no student has the id `LEE`").says("--roster");
}

#[test]
fn starter_files_are_neither_identical_sources_nor_exported() {
    let project = doubling(1);
    project.file("grader.toml", "[submission]\nstarter = 'starter'\nentry = 'main.sh'");
    for folder in ["starter", "class/a", "class/b", "class/c", "class/d"] {
        project.file(format!("{folder}/main.sh"), "# Your code\n");
        project.file(format!("{folder}/util.sh"), "# Helpers\n");
    }
    project.file("class/c/main.sh", RIGHT).file("class/d/main.sh", RIGHT);
    std::fs::remove_file(project.path("class/d/util.sh")).unwrap();
    grade(&project, &["--export-sources", "code"])
        .says("Identical sources\n  c, d\n\n")
        .says("2 source files");
    assert_eq!(names(&project, "code/c"), ["main.sh"]);
}
