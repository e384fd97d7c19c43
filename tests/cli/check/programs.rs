//! What is found with a validator, a reference or a checker.

use super::{DOUBLE, VALIDATOR, doubling};
use crate::support::Project;

const CHECKED: [&str; 4] = ["--checker", "check.sh", "--protocol", "testlib"];

#[test]
fn each_invalid_input_is_named_with_its_line_and_cause() {
    let project = doubling(3);
    let check = || project.check(&["--validator", "val.sh", "--reference", "ref.sh"]);
    project.shell_script("val.sh", VALIDATOR).shell_script("ref.sh", DOUBLE);
    check().finds(&[]).says("3 inputs against val.sh");
    project.file("cases/1.in", "x\n").file("cases/3.in", "300\n");
    let run = check();
    run.finds(&["error invalid-input cases/1.in:1", "error invalid-input cases/3.in:1"]);
    run.says("not a number").says("1 of 3 answers against");
}

#[test]
fn a_validator_must_reject_junk() {
    let project = doubling(3);
    let first_line_only = VALIDATOR.rsplit_once('\n').unwrap().0;
    for (body, what) in [("exit 0", "a file of junk"), (first_line_only, "with junk after it")] {
        let run = project.shell_script("val.sh", body).check(&["--validator", "val.sh"]);
        run.finds(&["warning validator-accepts-junk val.sh"]).says(what);
    }
}

#[test]
fn a_kattis_validator_needs_its_protocol() {
    let project = doubling(3);
    project.shell_script("val.sh", &format!("{VALIDATOR} && exit 42"));
    project.check(&["--validator", "val.sh"]).exits(1).says("--validator-protocol kattis");
    project.check(&["--validator", "val.sh", "--protocol", "kattis"]).finds(&[]);
}

#[test]
fn a_tool_that_cannot_be_built_is_trouble_and_the_rest_is_checked() {
    let project = doubling(3);
    project.file("broken.c", "int main( {").file("cases/1.out", "2");
    for flag in ["--validator", "--reference"] {
        let run = project.check(&[flag, "broken.c"]);
        run.exits(2).says("does not compile").says("warning[no-final-newline]").says("UNSURE");
    }
}

#[test]
fn an_answer_that_the_reference_does_not_give_is_shown_as_a_diff() {
    let project = doubling(3);
    let check = || project.check(&["--reference", "ref.sh"]);
    project.shell_script("ref.sh", &format!("echo twice; {DOUBLE}; [ $n != 3 ]"));
    project.case("1", "1\n", "twice\n2\n").case("2", "2\n", "twice\n5\n").file("cases/4.in", "4\n");
    let run = check();
    run.finds(&[
        "error wrong-answer cases/2.out:2",
        "error reference-fails cases/3.in",
        "warning answer-from-reference cases/4.in",
    ]);
    run.says("expected 5, got 4").says("exit code 1");
    assert!(run.json()["findings"][0]["detail"]["difference"].is_object());
}

#[test]
fn a_checker_must_tell_right_from_wrong() {
    let project = doubling(3);
    let with = |body: &str| project.shell_script("check.sh", body).check(&CHECKED);
    let right = r#"[ "$(cat $2)" = "$(cat $3)" ]"#;
    with(right)
        .finds(&[])
        .says("the stored answer, damaged and swapped answers, empty output and junk, on 3 cases");
    let run = with(&format!("[ $(cat $1) != 2 ] && {right}"));
    run.finds(&["error checker-rejects-answer cases/2.out"]);
    with(&format!("[ ! -s $2 ] || {right}")).finds(&["error checker-accepts-empty check.sh"]);
    with("[ -s $2 ]").finds(&["error checker-accepts-junk check.sh"]);
    let run = with(&format!("[ -s $2 ] || {{ echo boom >&2; exit 99; }}; {right}"));
    run.finds(&["error checker-fails check.sh"]).says("given empty output").says("boom");

    project.file("grader.toml", "[check]\nallow = ['checker-accepts-junk']\n");
    with("[ -s $2 ]").finds(&[]);
}

#[test]
fn an_answer_may_hold_only_what_the_checker_needs() {
    let project = Project::new();
    project.case("1", "1\n", "").case("2", "2\n", "").shell_script("ref.sh", DOUBLE);
    project.shell_script("check.sh", r#"[ "$(cat $2)" = $(($(cat $1) * 2)) ]"#);
    project.check(&CHECKED).finds(&[]);
    project.file("cases/1.out", "even\n").file("cases/2.out", "4\n");
    let run = project.check(&[&CHECKED[..], &["--reference", "ref.sh"]].concat());
    run.finds(&["warning answer-not-output cases/1.out"]);
}

#[test]
fn an_interactive_problem_needs_no_answers() {
    let project = Project::new();
    project.case("1", "1\n", "").file("cases/2.in", "2\n").shell_script("talk.sh", "exit 0");
    let run = project.check(&["--interactor", "talk.sh", "--protocol", "testlib"]);
    run.finds(&[]).says("the interactor against junk");
}

#[test]
fn a_check_that_could_not_be_made_passes_in_no_report() {
    let project = doubling(3);
    project.file("broken.c", "int main( {");
    project.check(&["--validator", "broken.c", "--junit", "junit.xml"]).exits(2);
    assert!(project.read("junit.xml").contains(r#"failures="1""#));
    let saved = project.path("../results.json");
    let report = project.grader(&["report", saved.to_str().unwrap()]);
    report.exits(2).says("error[check-failed]: the validator does not compile");
}
