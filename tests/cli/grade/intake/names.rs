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
    main: impl AsRef<[u8]>,
    name: &str,
    encoding: &'static encoding_rs::Encoding,
) -> Vec<u8> {
    let name = encoding.encode(name).0;
    let stand_in = "Q".repeat(name.len());
    let mut zip = zip_of(&[("main.sh", main.as_ref()), (&stand_in, b"2\n")]);
    for start in Vec::from_iter(memchr::memmem::find_iter(&zip, &stand_in)) {
        zip[start..][..name.len()].copy_from_slice(&name);
    }
    zip
}

#[test]
fn a_name_too_short_to_tell_its_encoding_is_read_as_the_program_spells_it() {
    use encoding_rs::{BIG5, EUC_KR, GBK, IBM866, SHIFT_JIS, WINDOWS_1250};
    let project = doubling(1);
    let names = [
        ("뱀.dat", EUC_KR),
        ("계산.dat", EUC_KR),
        ("자료/값1.dat", EUC_KR),
        ("表.dat", SHIFT_JIS),
        ("题.dat", GBK),
        ("功課.dat", BIG5),
        ("я.dat", IBM866),
        ("łan.dat", WINDOWS_1250),
    ];
    for (id, (name, encoding)) in names.into_iter().enumerate() {
        project.file(format!("class/{id}.zip"), legacy_zip(format!("cat {name}"), name, encoding));
    }
    scores(grade(&project, &[]).exits(0), "0=100 1=100 2=100 3=100 4=100 5=100 6=100 7=100");
}

#[test]
fn a_name_that_nothing_settles_costs_no_points() {
    let project = doubling(1);
    let zip = legacy_zip("cat 계''산.dat", "계산.dat", encoding_rs::EUC_KR);
    let run = grade(project.file("class/a.zip", zip), &[]);
    scores(run.exits(2).says("--encoding corrects that"), "a=-");
    scores(&grade(&project, &["--encoding", "euc-kr"]), "a=100");
}

#[test]
fn a_settled_folder_leaves_the_names_in_it_in_doubt() {
    let project = doubling(1);
    let zip = legacy_zip("cat 계/산''계.dat", "계/산계.dat", encoding_rs::EUC_KR);
    let run = grade(project.file("class/a.zip", zip), &[]);
    scores(run.exits(2).says("--encoding corrects that"), "a=-");
    scores(&grade(&project, &["--encoding", "euc-kr"]), "a=100");
}

#[test]
fn a_name_that_only_a_legacy_source_spells_costs_no_points() {
    let (project, korean) = (doubling(1), encoding_rs::EUC_KR);
    for (id, end) in [("a", ""), ("b", "; echo 3")] {
        let main = format!("# 파일에 저장한 결과를 그대로 출력합니다\ncat 계산.dat{end}");
        project.file(
            format!("class/{id}.zip"),
            legacy_zip(korean.encode(&main).0, "계산.dat", korean),
        );
    }
    scores(grade(&project, &[]).exits(2).says("계산.dat is a guess"), "a=100 b=-");
    scores(&grade(&project, &["--encoding", "euc-kr"]), "a=100 b=0");
}

#[test]
fn a_source_that_declares_its_encoding_renames_nothing() {
    if !crate::support::has("python3") {
        return;
    }
    let project = doubling(1);
    let main = encoding_rs::EUC_KR.encode("# coding: cp949\nprint(open('계산.dat').read())").0;
    project.file("class/a/main.py", main).file("class/a/계산.dat", "2");
    scores(&grade(&project, &[]), "a=100");
}

#[test]
fn a_letter_that_is_a_word_by_chance_renames_nothing() {
    // In Windows's code pages, `è` and `и` are the same byte.
    let project = doubling(1);
    project.file("class/a/è.sh", "# одно и то же\necho 2");
    scores(&grade(&project, &["--entry", "è.sh"]), "a=100");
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
fn a_header_is_found_in_either_form_of_its_name() {
    let project = doubling(1);
    let forms = ["José", JOSE_IN_PARTS];
    for (number, (file, included)) in [(0, 1), (1, 0), (1, 1)].into_iter().enumerate() {
        let main = format!("#include \"{}.h\"\nint main() {{ puts(\"2\"); }}", forms[included]);
        project.file(format!("class/{number}/main.c"), main);
        project.file(format!("class/{number}/{}.h", forms[file]), "#include <stdio.h>\n");
    }
    scores(&grade(&project, &[]), "0=100 1=100 2=100");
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
