//! Filling in Canvas's and Moodle's own sheets.

mod languages;

use super::*;

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (40),Doubling (41),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
\"One, Student\",11,9001,s01,A,4.00,,80
=1+1,12,9002,s02,A,,1.00,
\"Three, Student\",13,14,s03,A,,,
\"Four, Student\",15,9004,s04,A,,EX,
\"Five, Student\",16,9005,s05,A,,2.00,
";

const MOODLE: &str = "\u{feff}\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,Last modified (grade)
Participant 7,Same Name,s01@example.org,Submitted,Red,,100.00,Yes,-
Participant 8,Same Name,s02@example.org,Submitted,Blue,,100.00,No,-
Participant 9,Student Three,s03@example.org,No submission,Red,,100.00,Yes,-
";

fn filled(project: &Project, column: usize) -> Vec<String> {
    rows(&project.read("grades/roster.csv")).into_iter().map(|row| row[column].clone()).collect()
}

#[test]
fn a_canvas_gradebook_is_filled_by_id_and_scaled() {
    let project = doubling(3);
    project
        .file("export.csv", CANVAS)
        .file("class/onestudent_11_1_hw.sh", RIGHT)
        .file("class/two_12_2_hw.sh", SQUARES)
        .file("class/dropped_14_3_hw.sh", RIGHT)
        .file("class/fourstudent_15_4_hw.sh", RIGHT)
        .file("class/fivestudent_16_5_hw.pdf", "");
    let unclear = grade(&project, &["--roster", "export.csv"]);
    unclear.exits(2).says("--column: Quiz (40), Doubling (41)");

    let run = grade(&project, &["--roster", "export.csv", "--column", "doubling"]);
    run.says("2 scores under `Doubling (41)`, scaled to its 10 points")
        .says("absent    Three, Student\n")
        .says("unmatched 14\n")
        .says("excused   Four, Student\n")
        .says("no import Five, Student (no score)");
    let expected = CANVAS.replace("4.00,,80", "4.00,10,80").replace(",1.00,", ",3.33,");
    assert_eq!(
        project.read("grades/roster.csv"),
        expected.replace("=1", "'=1").replace('\n', "\r\n")
    );
    assert_eq!(project.read("export.csv"), CANVAS);
    assert_eq!(rows(&project.read("grades/gradebook.csv"))[1][1], "One, Student");

    grade(&project, &["--roster", "grades/roster.csv"]).exits(2).says("the command reads it");
    grade(&project, &[]);
    assert!(!project.path("grades/roster.csv").exists());
}

#[test]
fn plain_ids_find_their_rows_unless_two_claim_one() {
    let project = doubling(3);
    let export = "Student;ID;SIS Login ID;Section;Doubling (41)\nPoints Possible;;;;100,00\nA;11;s01;A;\nB;12;s02;A;\n";
    project.file("export.csv", export).file("class/S01.sh", SQUARES);
    project.file("class/s02.sh", RIGHT).file("class/12.sh", SQUARES);
    grade(&project, &["--roster", "export.csv"]).exits(2).says("unmatched 12; s02\n");
    assert_eq!(
        project.read("grades/roster.csv"),
        export.replacen("A;\n", "A;33,33\n", 1).replace('\n', "\r\n")
    );
}

#[test]
fn a_gradebook_that_passed_through_a_spreadsheet_is_filled_alike() {
    let project = doubling(2);
    let export =
        "ID,Student,Section,Doubling (41)\n,Points\u{a0}Possible,,10\n11.0,a\u{200c}b,A,\n";
    project.file("export.csv", export).file("class/ab_11_1_hw.sh", SQUARES);
    grade(&project, &["--roster", "export.csv"]).exits(0);
    assert_eq!(filled(&project, 3), ["Doubling (41)", "10", "5"]);
    assert_eq!(rows(&project.read("grades/gradebook.csv"))[1][1], "a\u{200c}b");

    project.file("export.csv", export.replace(",10", ","));
    grade(&project, &["--roster", "export.csv"]).says("not scaled, since it states no full marks");
}

#[test]
fn a_moodle_worksheet_is_filled_by_participant() {
    let project = doubling(2);
    project
        .file("class/Same Name_7_assignsubmission_file/hw.sh", RIGHT)
        .file("class/Same Name_8_assignsubmission_file/hw.sh", SQUARES);
    let run = grade(project.file("export.csv", MOODLE), &["--roster", "export.csv"]);
    run.exits(2).says("absent    Student Three\n").says("Same Name (locked in Moodle)");
    assert_eq!(filled(&project, 5), ["Grade", "100", "50", ""]);
    assert!(project.read("grades/roster.csv").starts_with('\u{feff}'));
}

#[test]
fn only_a_grade_that_will_not_reach_the_lms_is_trouble() {
    let project = doubling(2);
    project.file("class/a_11_1_hw.sh", RIGHT).file("class/b_12_2_hw.sh", RIGHT);
    let export = "Student,ID,Section,HW (5)\nPoints Possible,,,10\nA,11,S,\nB,12,S,EX\nC,13,S,\n";
    let run = grade(project.file("export.csv", export), &["--roster", "export.csv"]);
    run.exits(0).says("absent    C\n").says("excused   B\n");

    project.file("export.csv", export.replace("EX", "N/A"));
    for command in [["grade", "class"], ["report", "grades/results.json"]] {
        let args = [&command[..], &["--out", "grades", "--roster", "export.csv"]].concat();
        project.grader(&args).exits(2).says("B (not assigned to them in Canvas)");
        assert_eq!(filled(&project, 3), ["HW (5)", "10", "10", "N/A", ""]);
    }
}

#[test]
fn work_that_moodle_has_and_the_download_lacks_is_missing() {
    let project = doubling(2);
    project.file("class/Same Name_7_assignsubmission_file/hw.sh", RIGHT);
    let run = grade(project.file("export.csv", MOODLE), &["--roster", "export.csv"]);
    run.exits(2).says("missing   Same Name\n").says("absent    Student Three\n");
}

#[test]
fn a_teachers_own_sheet_is_not_scaled_to_a_number_that_it_happens_to_hold() {
    let project = doubling(2);
    project.file("class/student01.sh", SQUARES);
    project.file("export.csv", "login,section,mark,year\nstudent01,A,,2026\nstudent02,A,,2026\n");
    grade(&project, &["--roster", "export.csv"]).exits(2).says("--column");
    grade(&project, &["--roster", "export.csv", "--column", "mark"]).exits(0);
    assert_eq!(filled(&project, 2), ["mark", "50", ""]);
}

#[test]
fn a_moodle_teams_score_goes_to_its_members_and_not_to_whoever_has_its_number() {
    let project = doubling(2);
    let export = MOODLE.replace("Submitted,Blue", "No submission,Blue");
    project.file("export.csv", export).file("class/Red_8_assignsubmission_file/hw.sh", SQUARES);
    grade(&project, &["--roster", "export.csv"]).exits(0);
    assert_eq!(filled(&project, 5), ["Grade", "50", "", "50"]);
}

#[test]
fn a_team_is_not_taken_for_a_student_who_shares_its_number_and_a_word() {
    let project = doubling(2);
    let export = "Identifier,Full name,Group,Grade,Maximum Grade\n\
                  Participant 8,Student Red,Team Blue,,100\nParticipant 9,B,Team Red,,100\n";
    project.file("class/Team Red_8_assignsubmission_file/hw.sh", SQUARES);
    grade(project.file("export.csv", export), &["--roster", "export.csv"]).exits(0);
    assert_eq!(filled(&project, 3), ["Grade", "", "50"]);
    project.file("export.csv", export.replace("Team Red", "Renamed"));
    grade(&project, &["--roster", "export.csv"]).exits(2).says("unmatched 8");
    grade(&project, &[]).says("removed   the earlier roster.csv");
}

#[test]
fn of_two_marks_in_a_number_the_last_is_the_decimal_one() {
    let project = doubling(2);
    project.file("class/11.sh", SQUARES);
    for (full, half) in [("1,001.00", "500.5"), ("1.001,00", "500,5")] {
        let export = format!("Student,ID,Doubling (41)\nPoints Possible,,\"{full}\"\nA,11,\n");
        grade(project.file("export.csv", export), &["--roster", "export.csv"]).exits(0);
        assert_eq!(filled(&project, 2), ["Doubling (41)", full, half]);
    }
}
