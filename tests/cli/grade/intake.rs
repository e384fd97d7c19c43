//! Finding each student's program in a download.

mod names;
mod unread;
use std::os::unix::fs::symlink;

use super::*;
use crate::support::compiled;

const GOOD: &[u8] = RIGHT.as_bytes();
const BAD: &[u8] = SQUARES.as_bytes();
const PDF: &[u8] = b"%PDF-1.4\n";

#[test]
fn the_source_is_found_among_clutter_and_in_zips_within_zips() {
    let inner = zip_of(&[
        ("hw/src/main.sh", GOOD),
        ("hw/report.pdf", PDF),
        ("__MACOSX/hw/src/._main.sh", b"\0\x05"),
        ("hw/.venv/bin/activate.sh", BAD),
        ("hw/.venv/bin/python", b"-> /usr/bin/python3"),
        ("hw/env/pyvenv.cfg", b""),
        ("hw/env/bin/python", b"-> /usr/bin/python3"),
        ("hw/env/lib/tool.py", b"print(0)"),
        ("hw/__pycache__/old.py", b"print(0)"),
    ]);
    let nested = zip_of(&[("final.ZIP", &inner)]);
    let download = zip_of(&[
        ("term/week 1/s1.zip", &nested),
        ("term/week 1/s2/extra/top/main.sh", GOOD),
        ("term/week 1/s10.sh", BAD),
        ("term/week 1/s10.pdf", PDF),
        ("term/week 1/README.md", b""),
        ("term/week 1/.DS_Store", b""),
        ("__MACOSX/week 1/._s1.zip", b""),
    ]);
    let project = doubling(2);
    let run = project.file("class", download).run(&["grade", "class"]);
    scores(run.exits(0).says("left out  README.md"), "s1=100 s2=100 s10=50");
    assert_eq!(student(&run, "s1")["source"], "class/term/week 1/s1.zip");
    assert_eq!(names(&project, "../tmp"), [""; 0]);
}

#[test]
fn what_cannot_be_graded_goes_to_a_person_and_the_rest_are_graded() {
    let project = doubling(2);
    project
        .file("grader.toml", "[language.gone]\nextensions = ['gone']\ntool = 'no-such-tool'\nrun = '{tool} {entry}'\n")
        .file("class/corrupt.zip", &zip_of(&[("main.sh", GOOD)])[..40])
        .file("class/fine.sh", RIGHT)
        .file("class/no-toolchain.gone", "")
        .file("class/only-pdf.pdf", PDF)
        .file("class/two/first.sh", RIGHT)
        .file("class/two/second.sh", SQUARES);
    std::fs::create_dir(project.path("class/empty")).unwrap();
    let dry = project.grader(&["grade", "class", "--dry-run"]);
    dry.exits(2).says("fine.sh").says("first.sh, second.sh");
    assert!(!project.path("grades").exists());

    let run = grade(&project, &[]);
    scores(run.exits(2), "corrupt=- empty=- fine=100 no-toolchain=- only-pdf=- two=100");
    let listed = run.stdout.split_once("Needs review").unwrap().1;
    for why in ["cannot read the zip", "there is no file", "no toolchain", "only-pdf.pdf"] {
        assert!(listed.contains(why), "{why} in {run}");
    }
    run.never_says("grader-class-");
    let row = &rows(&project.read("grades/gradebook.csv"))[5];
    assert_eq!(row[..5], ["only-pdf", "", "", "100", "SKIPPED"]);
    assert!(row[5].ends_with("only-pdf.pdf"), "{row:?}");
    let answered = grade(&project, &["--entry", "two=second.sh"]);
    scores(&answered, "corrupt=- empty=- fine=100 no-toolchain=- only-pdf=- two=50");
}

#[test]
fn canvas_students_are_kept_apart_by_id_and_their_files_restored() {
    let project = doubling(2);
    let main = |header: &str| {
        format!(
            "#include <stdio.h>\n#include \"{header}\"\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", TWICE(n)); }}"
        )
    };
    let header = b"#define TWICE(n) (2 * n)\n";
    let download = zip_of(&[
        ("samename_11_901_hw.sh", GOOD),
        ("samename_LATE_12_902_hw.sh", BAD),
        ("several_13_903_main-1.c", main("twice.h").as_bytes()),
        ("several_13_904_twice-2.h", header),
        ("ownnumber_14_905_main.c", main("twice-2.h").as_bytes()),
        ("ownnumber_14_906_twice-2.h", header),
        ("again_15_999_hw.sh", BAD),
        ("again_15_1000_hw-1.sh", GOOD),
        ("parts_16_907_part-1.sh", GOOD),
        ("parts_16_908_part-2.sh", BAD),
        ("typed_17_text.html", b"<p>see my mail</p>"),
    ]);
    let named = grade(project.file("class", download), &["--student", "15", "--entry", "hw.sh"]);
    scores(&named, "15=50");
    let run = grade(&project, &[]);
    scores(run.says("a Canvas download"), "11=100 12=50 13=100 14=100 15=100 16=100 17=-");
    let gradebook = rows(&project.read("grades/gradebook.csv"));
    assert_eq!(gradebook[1][..6], ["11", "samename", "100", "100", "AC", ""]);
    assert_eq!(gradebook[2][..6], ["12", "samename", "50", "100", "WA", "late"]);
}

#[test]
fn moodle_students_of_one_name_are_kept_apart() {
    let project = doubling(2);
    project
        .file("class/unzipped/Same Name_7_assignsubmission_file/hw.sh", RIGHT)
        .file("class/unzipped/Same Name_7_assignsubmission_onlinetext/onlinetext.html", "hi")
        .file(
            "class/unzipped/Same Name_8_assignsubmission_file_/hw.zip",
            zip_of(&[("hw.sh", BAD)]),
        );
    let run = grade(&project, &[]);
    scores(run.exits(0), "7=100 8=50");
    assert_eq!(student(&run, "8")["name"], "Same Name");
}

#[test]
fn the_latest_blackboard_attempt_counts() {
    let download = zip_of(&[
        ("HW_1_s01_attempt_2026-03-01-09-00-00_old.sh", BAD),
        ("HW_1_s01_attempt_2026-03-01-09-00-00.txt", b"Name: Student One (s01)\n"),
        ("HW_1_s01_attempt_2026-03-02-08-00-00_new.sh", GOOD),
        ("HW_1_s01_attempt_2026-03-02-08-00-00.txt", b"Name: Student One (s01)\n"),
        ("HW_1_s02_attempt_2026-03-01-09-00-00_hw.sh", BAD),
    ]);
    let run = grade(doubling(2).file("class", download), &[]);
    scores(run.exits(0).says("2 attempts"), "s01=100 s02=50");
    assert_eq!(student(&run, "s01")["name"], "Student One");
}

/// A zip whose directory claims that its last entry is 300 MiB long.
fn oversized(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip_of(entries);
    let size = memchr::memmem::rfind(&zip, b"PK\x01\x02").unwrap() + 24;
    zip[size..size + 4].copy_from_slice(&(300u32 << 20).to_le_bytes());
    zip
}

#[test]
fn an_unsafe_zip_is_refused_for_its_student_alone() {
    let project = doubling(1);
    let answer = format!("-> {}", project.path("cases/1.out").display());
    let deep = (0..6).fold(zip_of(&[("main.sh", GOOD)]), |zip, _| zip_of(&[("a.zip", &zip)]));
    let download = oversized(&[
        ("climbs.zip", &zip_of(&[("main.sh", GOOD), ("../../../escaped", b"x")])),
        ("climbs-outer/main.sh", GOOD),
        ("climbs-outer/../../../escaped", b"x"),
        ("../../escaped", b"x"),
        ("deep.zip", &deep),
        ("fine.sh", GOOD),
        ("huge.zip", &oversized(&[("main.sh", GOOD), ("zeros", b"0")])),
        ("link.zip", &zip_of(&[("main.sh", GOOD), ("answer", answer.as_bytes())])),
        ("huge-outer/main.sh", GOOD),
        ("huge-outer/zeros", b"0"),
    ]);
    let run = grade(project.file("class", download), &[]);
    scores(run.exits(2), "climbs=- climbs-outer=- deep=- fine=100 huge=- huge-outer=- link=-");
    run.says("leads out of its folder").says("is a link").says("past the limit of 256 MiB");
    let mut all = walkdir::WalkDir::new(project.path("..")).into_iter().flatten();
    assert!(all.all(|entry| entry.file_name() != "escaped"));
}

#[test]
fn a_link_in_a_folder_never_brings_in_another_file() {
    let project = doubling(1);
    project
        .file("model.sh", RIGHT)
        .file("class/own/src/real.txt", RIGHT)
        .file("class/inner/notes.txt", "");
    for (target, link) in [
        ("../model.sh", "top.sh"),
        ("../../model.sh", "inner/main.sh"),
        ("src/real.txt", "own/main.sh"),
        ("own", "twin"),
    ] {
        symlink(target, project.path("class").join(link)).unwrap();
    }
    scores(
        grade(&project, &[]).says("is a link to something outside"),
        "inner=- own=100 top=- twin=-",
    );
}

#[test]
fn an_executable_runs_though_the_submissions_are_hidden() {
    let project = Project::new();
    project.case("1", "nothing\n", "ok\n").copy(compiled("trial.c", &[]), "class/plain");
    let program = std::fs::read(project.path("class/plain")).unwrap();
    project.file("class/zipped.zip", zip_of(&[("a.out", &program)]));
    scores(grade(&project, &[]).exits(0), "plain=100 zipped=100");
}

#[test]
fn the_teachers_files_among_the_students_are_not_students() {
    let project = Project::new();
    project
        .file("grader.toml", "cases = 'tests'\n")
        .file("tests/1.in", "3\n")
        .file("tests/1.out", "6\n")
        .file("s1.sh", RIGHT)
        .file("s2/main.sh", SQUARES)
        .file("s2/1.in", "2\n")
        .file("s2/grader.toml", "cases = '.'\n");
    for _ in 0..2 {
        scores(project.run(&["grade", "."]).exits(0), "s1=100 s2=0");
    }
    project.run(&["grade", ".", "--out", "."]).exits(2).says("among the submissions");
}

#[test]
fn a_download_with_nobody_in_it_is_an_error() {
    let project = doubling(1);
    grade(&project, &[]).exits(2).says("class: cannot read the submissions");
    grade(project.file("class/.DS_Store", ""), &[]).exits(2).says("there are no submissions");
    project.file("one.sh", RIGHT).run(&["grade", "one.sh"]).exits(2).says("give a folder or zip");
}

#[test]
fn a_named_entry_is_binding() {
    let project = doubling(2);
    let squares = r#"#include <stdio.h>
        int main() { int n; scanf("%d", &n); printf("%d\n", n * n); }"#;
    project.file("class/a/old.c", squares).file("class/a/hw.sh", RIGHT).file("class/b.sh", RIGHT);
    scores(grade(&project, &[]).says("hw.sh is the program"), "a=100 b=100");
    scores(grade(&project, &["--entry", "hw.sh"]).says("no hw.sh, only b.sh"), "a=100 b=-");
    scores(&grade(&project, &["--entry", "old.c", "--entry", "b.sh"]), "a=50 b=100");
}

#[test]
fn names_that_only_resemble_canvas_never_merge_students() {
    let download = zip_of(&[("hw_1_2031_main.sh", GOOD), ("hw_1_2032_main.sh", BAD)]);
    scores(
        &grade(doubling(2).file("class", download), &[]),
        "hw_1_2031_main=100 hw_1_2032_main=50",
    );

    let project = doubling(2);
    project.file("class/lab_3_2031_a.sh", RIGHT).file("class/lab_3_2032_b.sh", SQUARES);
    grade(&project, &[]).exits(2).says("--layout plain");
    scores(&grade(&project, &["--layout", "plain"]), "lab_3_2031_a=100 lab_3_2032_b=50");
}

#[test]
fn a_script_beside_source_in_an_unknown_language_goes_to_a_person() {
    let project = doubling(1);
    project.file("class/a/run.sh", "exit 1").file("class/a/Program.scala", "class P {}");
    project.file("class/b/run.sh", RIGHT).file("class/b/report.pdf", PDF);
    scores(grade(&project, &[]).exits(2).says("Program.scala was not read"), "a=- b=100");
    scores(&grade(&project, &["--entry", "run.sh", "--accept-doubtful"]), "a=0 b=100");
}

#[test]
fn the_folder_that_was_unwrapped_is_named() {
    let download = zip_of(&[("s01/main.sh", GOOD), ("s01/util.sh", BAD)]);
    grade(doubling(1).file("class", download), &[]).says("unwrapped s01/");
}

#[test]
fn a_receipt_settles_where_blackboard_usernames_start() {
    let files: [(_, &[u8]); 3] = [
        ("HW1_cs_101_attempt_2026-03-01-09-00-00_hw.sh", GOOD),
        ("HW1_cs_101_attempt_2026-03-01-09-00-00.txt", b"Name: Student One (cs_101)\r\n"),
        ("HW1_cs_102_attempt_2026-03-01-09-00-00_hw.sh", BAD),
    ];
    scores(&grade(doubling(2).file("class", zip_of(&files)), &[]), "cs_101=100 cs_102=50");
    let project = doubling(2);
    for (name, content) in files {
        project.file(format!("class/{name}"), content);
    }
    scores(&grade(&project, &[]), "cs_101=100 cs_102=50");
}
