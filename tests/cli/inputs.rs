//! Whether a BOM, CRLF and a missing final newline reach a program.

use serde_json::json;

use crate::support::{Project, has};

const COUNT_BYTES: &str = "#!/bin/sh\nwc -c\n";

/// The first two answers hold for the stored input, and the last two for the clean one.
fn counting() -> Project {
    let project = Project::new();
    project.case("1", "ab", "2\n").case("2", "a\r\n", "3\n");
    project.case("3", "abc", "4\n").case("4", b"\xFF\xFEb\0\r\0\n\0", "2\n");
    project.executable("count.sh", COUNT_BYTES);
    project
}

#[test]
fn either_form_may_pass_unless_the_config_names_one() {
    let project = counting();
    let run = project.run(&["run", "count.sh"]);
    run.verdicts("AC AC AC AC").says("2 cases passed only on a cleaned input").says("`inputs");
    assert_eq!(json!(run.column("needs_cleaning")), json!([null, null, true, true]));
    project.run(&["run", "--compare", "exact", "count.sh"]).verdicts("AC AC WA WA");
    project.run(&["run", "--", "./count.sh"]).verdicts("AC AC WA WA").says("`inputs");

    for (form, verdicts) in [("exact", "AC AC WA WA"), ("clean", "WA WA AC AC")] {
        project.file("grader.toml", format!("inputs = '{form}'"));
        for how in [&["count.sh"][..], &["--compare", "exact", "count.sh"], &["--", "./count.sh"]] {
            project.run(&[&["run"], how].concat()).verdicts(verdicts).never_says("`inputs");
        }
    }
}

#[test]
fn the_triage_names_who_needs_cleaning_and_the_key_is_part_of_what_is_reused() {
    let project = counting();
    project.file("class/kim.sh", COUNT_BYTES).file("class/lee.sh", "echo 2");
    for _reused in [false, true] {
        let run = project.run(&["grade", "class"]);
        let (_, section) = run.stdout.split_once("Pass only on a cleaned input").unwrap();
        assert_eq!(section.lines().nth(1).map(str::trim), Some("kim"), "{run}");
        run.verdicts("AC AC AC AC").says("`inputs = \"exact\"`");
    }
    project.file("grader.toml", "inputs = 'exact'");
    project.run(&["grade", "class"]).verdicts("AC AC WA WA").never_says("cleaned");
}

#[test]
fn files_named_inputs_and_typed_inputs_have_both_forms_too() {
    let project = Project::new();
    project.case("1", "", "3\n").case("2", "", "2\n").file("count.sh", "wc -c < data");
    project.file("cases/1.files/data", "a\r\n").file("cases/2.files/data", "a\r\n");
    project.run(&["run", "count.sh"]).verdicts("AC AC").says("1 case passed only");

    let project = counting();
    project.file("grader.toml", "[io]\ninput = 'data'").file("count.sh", "wc -c < data");
    project.run(&["run", "count.sh"]).verdicts("AC AC AC AC");

    let project = Project::new();
    project.case("1", "a\r\nb\r\n", "ab\n").case("2", "a\nb", "ab\n");
    project.file("grader.toml", "[compare]\nprompts = 'ignore'");
    project.file("join.sh", "printf '? '; read a; printf '? '; read b; echo $a$b");
    project.run(&["run", "join.sh"]).verdicts("AC AC");
}

#[test]
fn answers_are_made_and_checked_from_the_clean_form_unless_inputs_are_exact() {
    for (config, answer) in [("", "2\n"), ("inputs = 'exact'", "4\n")] {
        let project = Project::new();
        project.file("grader.toml", config).file("cases/1.in", "\u{feff}a");
        project.executable("count.sh", COUNT_BYTES).file("fixed.sh", format!("echo {answer}"));
        project.run(&["run", "fixed.sh", "--reference", "count.sh"]).verdicts("AC");
        project.run(&["run", "count.sh", "--update"]).exits(0);
        assert_eq!(project.read("cases/1.out"), answer);
        project.executable("check.sh", "#!/bin/sh\n[ $(wc -c < $1) = $(cat $2) ]\n");
        let checked = ["run", "fixed.sh", "--checker", "check.sh", "--protocol", "testlib"];
        project.run(&checked).verdicts("AC");
    }
}

#[test]
fn check_names_the_key_and_leaves_exact_inputs_alone() {
    let project = counting();
    project.run(&["check"]).says("no-final-newline").says("`inputs = \"exact\"`");
    project.file("grader.toml", "inputs = 'exact'");
    project.run(&["check", "--fix"]).never_says("no-final-newline").never_says("crlf");
    assert_eq!(project.read("cases/1.in") + &project.read("cases/2.in"), "aba\r\n");
}

#[test]
fn a_program_that_needs_cleaning_still_scores_as_it_does_cold() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    for number in 1..=6 {
        let bom = if number > 3 { "\u{feff}" } else { "" };
        project.case(&number.to_string(), format!("{bom}{number}"), format!("{number}\n"));
    }
    project.file("echo.py", "print(int(input()))");
    let run = project.run(&["run", "-j1", "echo.py"]);
    run.verdicts("AC AC AC AC AC AC").says("(warm)").says("3 cases passed only");
}
