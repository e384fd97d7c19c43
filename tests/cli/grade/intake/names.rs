//! Names that could lose a student, or make one of two.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::*;

const JOSE_IN_PARTS: &str = "Jose\u{301}";

#[test]
fn names_in_a_legacy_encoding_are_read() {
    let project = doubling(2);
    for (name, program) in [("김하나.sh", RIGHT), ("이두리/계산.sh", SQUARES)] {
        let path = format!("class/{name}");
        project.file(OsStr::from_bytes(&encoding_rs::EUC_KR.encode(&path).0), program);
    }
    scores(grade(&project, &[]).exits(0), "김하나=100 이두리=50");
    let dry = |args: &[&str]| project.grader(&[&["grade", "class", "--dry-run"], args].concat());
    project.file("grader.toml", "encoding = 'gbk'\n");
    dry(&[]).exits(0).says("辫窍唱");
    dry(&["--encoding", "cp949"]).says("김하나").says("계산.sh");
    dry(&["--encoding", "utf-8"]).says("%B1%E8%C7%CF%B3%AA");
}

/// A zip of `main.sh` and a file that holds the answer, whose name is in a legacy encoding.
fn legacy_zip(
    folder: &str,
    main: &str,
    name: &str,
    encoding: &'static encoding_rs::Encoding,
) -> Vec<u8> {
    let name = encoding.encode(name).0;
    let stand_in = "Q".repeat(name.len());
    let paths = ["main.sh", &stand_in].map(|file| format!("{folder}{file}"));
    let mut zip = zip_of(&[(&paths[0], main.as_bytes()), (&paths[1], b"2\n")]);
    for start in Vec::from_iter(memchr::memmem::find_iter(&zip, &stand_in)) {
        zip[start..][..name.len()].copy_from_slice(&name);
    }
    zip
}

#[test]
fn a_name_that_may_be_misread_costs_no_points() {
    use encoding_rs::{BIG5, EUC_KR, GBK, IBM866, SHIFT_JIS, WINDOWS_1250};
    for (name, encoding) in [
        ("뱀.dat", EUC_KR),
        ("자료/값1.dat", EUC_KR),
        ("表.dat", SHIFT_JIS),
        ("题.dat", GBK),
        ("功課.dat", BIG5),
        ("я.dat", IBM866),
        ("łan.dat", WINDOWS_1250),
    ] {
        let project = doubling(1);
        project.file("class/zipped.zip", legacy_zip("", &format!("cat {name}"), name, encoding));
        project.file("class/wrong.zip", legacy_zip("", "echo 3", name, encoding));
        let run = grade(&project, &[]);
        assert_ne!(student(run.exits(2).says("--encoding"), "zipped")["score"], 0, "{name}");
        assert!(student(&run, "wrong")["score"].is_null(), "{name}");
        scores(&grade(&project, &["--encoding", encoding.name()]), "wrong=0 zipped=100");
    }
}

#[test]
fn a_guessed_name_needs_review_in_a_folder_and_in_the_download_s_own_zip() {
    let (project, korean) = (doubling(1), encoding_rs::EUC_KR);
    let legacy = |path| OsStr::from_bytes(&korean.encode(path).0).to_owned();
    project.file("class/data/main.sh", "echo 3").file(legacy("class/data/뱀.dat"), "2");
    project.file("class/report/main.sh", "echo 3").file(legacy("class/report/뱀.pdf"), PDF);
    project.file(legacy("class/wrapped/뱀/main.sh"), "echo 3");
    project
        .file(legacy("class/wrapped/뱀/notes.txt"), "")
        .file(legacy("class/lone/뱀.sh"), "echo 3");
    project.file("class/unicode/main.sh", "echo 3").file("class/unicode/뱀.dat", "2");
    scores(grade(&project, &[]).says("--encoding"), "data=- lone=0 report=0 unicode=0 wrapped=0");
    project.file("provides.toml", "submission.provide = 'list.txt'").file("list.txt", "");
    let provides = grade(&project, &["--config", "provides.toml"]);
    scores(&provides, "data=- lone=- report=0 unicode=0 wrapped=0");

    project.file(
        "class.zip",
        legacy_zip("S_1_assignsubmission_file/", "cat 뱀.dat", "뱀.dat", korean),
    );
    let zipped = ["grade", "class.zip", "--out", "zipped"];
    scores(project.run(&zipped).says("--encoding"), "1=-");
    scores(&project.run(&[&zipped[..], &["--encoding", "euc-kr"]].concat()), "1=100");
}

#[test]
fn both_forms_of_a_name_are_one_student() {
    let project = doubling(2);
    project.file(format!("class/{JOSE_IN_PARTS}.sh"), RIGHT).file("class/José.pdf", PDF);
    scores(&grade(&project, &["--student", JOSE_IN_PARTS]), "José=100");
    project.file("grades/adjustments.csv", format!("id,points\nJosé,-1\n{JOSE_IN_PARTS},-2\n"));
    scores(grade(&project, &[]).exits(0), "José=97");
    let twice = grade(project.file("class/José.sh", SQUARES), &[]);
    scores(twice.exits(2).says("has the name of another"), "José=-");
}

#[test]
fn a_file_is_found_in_either_form_of_its_name() {
    let project = doubling(1);
    let forms = ["José", JOSE_IN_PARTS];
    for (number, (file, included)) in [(0, 1), (1, 0), (1, 1)].into_iter().enumerate() {
        let main = format!("#include \"{}.h\"\nint main() {{ puts(\"2\"); }}", forms[included]);
        project.file(format!("class/{number}/main.c"), main);
        project.file(format!("class/{number}/{}.h", forms[file]), "#include <stdio.h>\n");
    }
    project.file("class/3/main.sh", format!("cat '{JOSE_IN_PARTS}.dat'"));
    project.file(format!("class/3/{JOSE_IN_PARTS}.dat"), "2");
    scores(&grade(&project, &[]), "0=100 1=100 2=100 3=100");
}

#[test]
fn a_dot_in_an_id_is_no_extension() {
    let project = doubling(2);
    for (name, program) in [("kim.one", RIGHT), ("kim.two", SQUARES), ("lee.one.sh", RIGHT)] {
        project.file(format!("class/{name}"), format!("#!/bin/sh\n{program}"));
    }
    scores(grade(&project, &[]).exits(0), "kim.one=100 kim.two=50 lee.one=100");
}

#[test]
fn a_student_whose_name_starts_with_a_dot_is_not_hidden() {
    let files = [
        (". One_71_assignsubmission_file/hw.sh", GOOD),
        ("._Two_72_assignsubmission_file", b"\0"),
        ("Two_72_assignsubmission_file/hw.sh", BAD),
    ];
    scores(grade(doubling(2).file("class", zip_of(&files)), &[]).exits(0), "71=100 72=50");
}

#[test]
fn a_download_of_an_unknown_system_is_refused_until_it_is_called_plain() {
    let project = doubling(2);
    project.file("class/41-8 - A - Mar 1, 2026 900 AM/hw.sh", SQUARES);
    project.file("class/41-8 - A - Mar 2, 2026 900 AM/hw.sh", RIGHT);
    grade(&project, &[]).exits(2).says("a system that is not known").says("--layout plain");
    assert!(!project.path("grades").exists());
    assert_eq!(students(grade(&project, &["--layout", "plain"]).exits(0).json()).len(), 2);
}

#[test]
fn blackboard_is_read_in_another_language() {
    let project = doubling(2);
    project.file("class/Lab_s01_poging_2026-03-01-10-00-00_hw.sh", RIGHT);
    project.file("class/Lab_s01_poging_2026-03-01-10-00-00.txt", "Naam: Student Een (s01)\n");
    let run = grade(&project, &[]);
    scores(run.exits(0), "s01=100");
    assert_eq!(student(&run, "s01")["name"], "Student Een");
}
