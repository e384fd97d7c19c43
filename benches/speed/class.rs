//! `grader grade`, and the reports made from its results.

use std::fs::{self, File};
use std::io::Write;

use crate::lab::{Lab, Runner, Target, installed};
use crate::running::{self, floor};

/// Classes of ready executables, of which every other is wrong on every case.
pub fn sizes() {
    for students in [20, 200, 2000] {
        let (lab, cases) = (running::lab(), 100);
        lab.sums("cases", cases);
        lab.compile("benches/speed/programs/sum.c", "-DERROR=1", "wrong");
        let mut zip = zip::ZipWriter::new(File::create(lab.path("class.zip")).expect("a zip"));
        let programs = ["sum", "wrong"].map(|name| fs::read(lab.path(name)).expect("a program"));
        for student in 0..students {
            let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
            zip.start_file(format!("s{student}"), options).expect("an entry");
            zip.write_all(&[&programs[student % 2][..], &student.to_le_bytes()].concat())
                .expect("an entry");
        }
        zip.finish().expect("a zip");
        let size = format!("{students} x {cases}");
        if installed("unzip") {
            let unzip =
                Runner::script("unzip", "unzip -q class.zip -d unpacked").after("rm -rf unpacked");
            let intake = Runner::grader("grade class.zip --dry-run", format!("s{}", students - 1));
            lab.compare(
                &format!("zip intake, {students} students"),
                &intake,
                &[unzip],
                Target::None,
            );
        }
        let all = format!("{} cases run", students * cases);
        let grade = Runner::grader("grade class.zip --fresh", all);
        lab.compare(
            &format!("grade, {size}"),
            &grade,
            &[floor(&lab, cases, "./sum", 0).times(students)],
            Target::None,
        );
        reports(&lab, &size, students);
    }
}

fn reports(lab: &Lab, size: &str, students: usize) {
    let graded = format!("{students} of {students} students");
    let hash = || [Runner::script("sha256sum", "sha256sum grades/results.json")];
    lab.compare(
        &format!("regrade, {size}"),
        &Runner::grader("grade class.zip", " 0 cases run"),
        &hash(),
        Target::None,
    );
    for (format, flag) in [
        ("JSON", "--json"),
        ("JUnit", "--junit"),
        ("HTML", "--html"),
        ("gradebook and feedback", "--out"),
    ] {
        let report = Runner::grader(&format!("report grades/results.json {flag} made"), &graded)
            .after("rm -rf made");
        lab.compare(&format!("report as {format}, {size}"), &report, &hash(), Target::None);
    }
    lab.shell("for k in 1 2 3 4; do $GRADER grade class.zip --shard $k/4 --json $k.json; done");
    let merge = Runner::grader("report 1.json 2.json 3.json 4.json --json made", &graded)
        .after("rm -rf made");
    lab.compare(&format!("merge 4 shards, {size}"), &merge, &hash(), Target::None);
}
