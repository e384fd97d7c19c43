//! Which of a student's files is the program, and which of the others matter.

use super::*;
use crate::support::has;

const SILENT: &str = "limit=100\n";

#[test]
fn the_program_is_the_file_that_passes_all_that_any_of_them_passes() {
    let project = doubling(3);
    project.case("nothing", "0\n", "");
    let right = "read n; [ $n = 0 ] || echo $((n * 2))\n";
    for (name, text) in [
        ("helper/a-helper.sh", SILENT),
        ("helper/solve.sh", right),
        ("draft/main.sh", SQUARES),
        ("draft/tests/final.sh", right),
        ("wrong/main.sh", SQUARES),
        ("wrong/helper.sh", SILENT),
        ("split/one.sh", "echo 2"),
        ("split/two.sh", "echo 4"),
        ("nothing/a.sh", "echo 9"),
        ("nothing/b.sh", "exit 1"),
    ] {
        project.file(format!("class/{name}"), text);
    }
    let expected = "draft=100 helper=100 nothing=0 split=- wrong=25";
    let run = grade(&project, &[]);
    scores(run.exits(2).says("one.sh and two.sh each pass a case that the other fails"), expected);
    run.says("tests/final.sh is the program: it passes more than main.sh");
    scores(&grade(&project, &[]), expected);
    let declared = grade(&project, &["--entry", "split=two.sh", "--entry", "draft=main.sh"]);
    scores(declared.exits(0), "draft=25 helper=100 nothing=0 split=25 wrong=25");

    project.run(&["run", "class/helper"]).exits(0).says("solve.sh is the program");
    project.run(&["run", "class/helper", "--update"]).exits(2).says("2 possible entry points");
}

#[test]
fn a_driver_that_calls_the_student_s_code_is_never_passed_over() {
    if !has("python3") {
        return;
    }
    let project = doubling(1);
    project.file("driver.py", "import twice\nprint(twice.of(int(input())))\n");
    project.file("grader.toml", "submission.provide = 'driver.py'");
    project.file("class/whole/twice.py", "if __name__ == '__main__':\n  print(int(input()) * 2)\n");
    project.file("class/right/twice.py", "def of(n): return 2 * n\n");
    project.file("class/right/main.py", "import twice\nprint(twice.of(21))\n");
    scores(grade(&project, &[]).exits(0), "right=100 whole=0");
}

#[test]
fn other_files_matter_only_until_each_listed_one_is_found_once() {
    let project = doubling(2);
    let stub = "# Your code goes here.\n";
    project.file("skeleton/hw.sh", stub).file("skeleton/check.zig", "test {}\n");
    project
        .file("grader.toml", "[submission]\nfiles = 'hw.sh'\nstarter = 'skeleton'\nignore = 'old'");
    for (name, text) in [
        ("found/hw.sh", "echo 9"),
        ("found/scratch.sh", RIGHT),
        ("found/final.rar", ""),
        ("ignored/hw.sh", "echo 9"),
        ("ignored/old/hw.sh", RIGHT),
        ("outermost/hw.sh", RIGHT),
        ("outermost/backup/hw.sh", "echo 9"),
        ("twice/hw.sh", "echo 9"),
        ("twice/final/hw.sh", RIGHT),
        ("elsewhere/hw.sh", stub),
        ("elsewhere/mine.sh", RIGHT),
        ("deeper/hw.sh", stub),
        ("deeper/work/hw.sh", RIGHT),
        ("untouched/hw.sh", &stub.replace('\n', "\r\n")),
        ("untouched/check.zig", "test {}\r\n"),
    ] {
        project.file(format!("class/{name}"), text);
    }
    scores(
        grade(&project, &[]).says("no problem claims mine.sh").says("final/hw.sh was not read"),
        "deeper=100 elsewhere=- found=0 ignored=0 outermost=100 twice=- untouched=0",
    );
}

#[test]
fn a_source_that_the_declared_commands_take_is_read_and_the_provided_one_is_concealed() {
    let project = doubling(1);
    project.file(
        "grader.toml",
        "[submission]\nprovide = 'main.lua'\nbuild = 'cat main.lua absent'\nrun = 'true'",
    );
    project.file("main.lua", "print(twice(7919))\n").file("class/kim/twice.lua", "-- to do\n");
    scores(grade(&project, &[]).exits(0).never_says("not read"), "kim=0");
    assert!(!project.read("grades/feedback/kim.txt").contains("7919"));
}

#[test]
fn a_file_of_a_kind_that_the_cases_give_is_sample_data() {
    let project = doubling(2);
    project.file("class/a/main.sh", "echo 0").file("class/a/samples/add.asm", "@2");
    scores(grade(&project, &[]).says("add.asm"), "a=-");
    scores(grade(project.file("cases/1.files/max.asm", "@0"), &[]).exits(0), "a=0");
}

#[test]
fn programs_that_were_not_tried_are_the_one_cause_of_a_review() {
    let project = doubling(1);
    for number in 1..=22 {
        project.file(format!("class/a/{number}.sh"), format!("echo no {number}"));
    }
    project.file("class/b/one.sh", "echo 0").file("class/b/two.sh", "echo 1");
    let run = grade(&project, &[]);
    scores(run.says("not all of its 22 programs were tried"), "a=- b=0");
    run.says("none of its 2 programs passes a case, and this is one.sh");
}

#[test]
fn another_tools_folder_called_grader_does_not_make_a_student_an_out_folder() {
    let project = doubling(1);
    project.file("class/a/main.sh", RIGHT).file("class/a/.grader/tests.xml", "");
    scores(&grade(project.file("class/b.sh", RIGHT), &[]), "a=100 b=100");
}
