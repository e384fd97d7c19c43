//! `[late]`, extensions and several downloads.

use super::*;

const LATE: &str = "[late]\ndue = 2027-02-14 23:59:00\nper_day = '10%'\nflat = '25%'\n";
const ADJUSTMENTS: &str = "grades/adjustments.csv";

#[test]
fn each_day_begun_costs_until_an_extension_moves_the_deadline() {
    let project = doubling(1);
    project.file("grader.toml", LATE).file("class/e.sh", RIGHT);
    let times = ["02-14-23-59-00", "02-14-23-59-01", "02-16-23-59-00", "04-01-00-00-00"];
    for (id, time) in ["a", "b", "c", "d"].into_iter().zip(times) {
        project.file(format!("class/Lab_{id}_attempt_2027-{time}_main.sh"), RIGHT);
    }
    let run = grade(&project, &[]);
    scores(run.exits(0).says("for want of a date: e"), "a=100 b=90 c=80 d=0 e=100");
    let words = "-20, 2 days late (handed in 2027-02-16 23:59:00, due 2027-02-14 23:59:00)";
    assert!(project.read("grades/feedback/c.txt").contains(words));
    let again = project.run(&["report", "grades/results.json", "--out", "grades"]);
    scores(&again, "a=100 b=90 c=80 d=0 e=100");

    project.file(ADJUSTMENTS, "id,due,points\nb,2027-02-15,\nc,2/16/2027 12:00 PM,1\n");
    scores(&grade(&project, &[]), "a=100 b=100 c=91 d=0 e=100");
    let again = project.run(&["report", "grades/results.json", "--out", "grades"]);
    scores(&again, "a=100 b=100 c=91 d=0 e=100");
    project.file(ADJUSTMENTS, "id,due\nb,3/4/2027\n");
    grade(&project, &[]).exits(2).says("adjustments.csv:2").says("the day or the month first");
}

#[test]
fn the_last_download_with_work_counts_and_canvas_costs_the_flat_rate() {
    let project = doubling(2);
    project.file("grader.toml", LATE);
    for name in ["ann_1_901_a.sh", "bo_2_902_a.sh", "cy_3_903_a.sh"] {
        project.file(format!("class/{name}"), SQUARES);
    }
    let second = [
        ("bo_LATE_2_904_a.sh", RIGHT),
        ("cy_LATE_3_text.html", "<p>sorry</p>"),
        ("di_LATE_4_905_a.sh", RIGHT),
    ];
    project.file("second.zip", zip_of(&second.map(|(name, text)| (name, text.as_bytes()))));
    let run = grade(&project, &["second.zip"]);
    scores(
        run.exits(0).says("4 students in class, second.zip").never_says("undated"),
        "1=50 2=75 3=50 4=75",
    );
    run.says("grader grade class second.zip --student 1");
    project.file(ADJUSTMENTS, "id,due\n4,2027-02-20\n");
    scores(&grade(&project, &["second.zip"]), "1=50 2=75 3=50 4=100");
}

#[test]
fn moodles_worksheet_gives_the_dates() {
    let project = doubling(1);
    project.file("grader.toml", LATE).file("class/Ann A_5_assignsubmission_file/a.sh", RIGHT).file(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n\
         Participant 5,Ann A,Submitted,,100.00,\"Tuesday, 16 February 2027, 9:05 AM\"\n",
    );
    scores(grade(&project, &["--roster", "sheet.csv"]).exits(0), "5=80");
}

#[test]
fn a_policy_that_cannot_be_meant_is_refused() {
    let project = doubling(1);
    project.file("class/a.sh", RIGHT);
    for (table, message) in [
        ("flat = 10", "percentage"),
        ("per_day = '10%'", "needs `due`"),
        ("due = 2027-02-14", "needs `per_day` or `flat`"),
        ("due = 2027-02-14T23:59:00-05:00\nflat = '1%'", "no time zone"),
    ] {
        grade(project.file("grader.toml", format!("[late]\n{table}")), &[]).exits(2).says(message);
    }
}
