//! Uploads that are not read, beside a program that loses points.

use super::*;

#[test]
fn what_may_be_the_work_withholds_a_score_and_a_report_does_not() {
    let project = doubling(2);
    let deep = (0..6).fold(zip_of(&[("main.sh", GOOD)]), |zip, _| zip_of(&[("a.zip", &zip)]));
    let beside: [(_, _, &[u8]); _] = [
        ("archive", "final.tar.gz", b"\x1f\x8b"),
        ("damaged", "final.zip", &deep[..40]),
        ("deep", "a.zip", &deep),
        ("language", "Program.scala", b"class P {}"),
        ("notebook", "hw.ipynb", b"{}"),
        ("picture", "shot.png", b"\x89PNG"),
        ("renamed", "hw.sh.txt", GOOD),
        ("report", "report.pdf", PDF),
    ];
    for (id, name, content) in beside {
        project.file(format!("class/{id}/{name}"), content);
        project.file(format!("class/{id}/hw.sh"), SQUARES);
    }
    project.file("class/taught.zig", format!("#!/bin/sh\n{SQUARES}"));
    project.file("class/right/hw.sh", RIGHT).file("class/right/hw.ipynb", "{}");
    project.grader(&["grade", "class", "--dry-run"]).says("not read: final.tar.gz");
    let run = grade(&project, &[]);
    scores(
        run.exits(2).says("hw.sh.txt was not read, and may be the work").says("5 archives deep"),
        "archive=- damaged=- deep=- language=- notebook=- picture=50 renamed=- report=50 right=100 \
         taught=50",
    );
    grade(&project, &["--accept-doubtful"]).exits(0);
}

#[test]
fn text_typed_into_the_lms_may_be_the_work_unless_it_is_blank() {
    let project = doubling(2);
    for (number, text) in [(1, "<p>echo 2</p>"), (2, "<p>&nbsp;<br></p>\n")] {
        project.file(format!("class/S_{number}_assignsubmission_file/hw.sh"), SQUARES);
        let page = format!("<!DOCTYPE html><html><body>{text}</body></html>");
        project.file(format!("class/S_{number}_assignsubmission_onlinetext/text.html"), page);
    }
    scores(grade(&project, &[]).exits(2).says("typed into the LMS was not read"), "1=- 2=50");

    let project = doubling(2);
    for (id, text) in
        [("a", "echo 2"), ("b", "There is no student submission text data for this assignment.")]
    {
        let stem = format!("class/HW_{id}_attempt_2026-03-01-09-00-00");
        project.file(format!("{stem}_hw.sh"), SQUARES);
        project
            .file(format!("{stem}.txt"), format!("Name: S ({id})\n\nSubmission Field:\n{text}\n"));
    }
    scores(&grade(&project, &[]), "a=- b=50");
}
