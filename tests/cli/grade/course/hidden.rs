//! `hidden`, `starter` and `ignore` under `[submission]`.

use super::*;

/// Doubles the input, and checks a function that only hidden cases need.
const HIDDEN_DRIVER: &str = "#include <stdio.h>\nint twice(int), half(int);\n\
    int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(half(2 * n))); }\n";
const HALF: &str = "int half(int n) { return n / 2; }\n";

fn with_hidden_driver(submission: &str) -> Project {
    let project = assignment(&format!("[submission]\nhidden = 'private/driver.c'\n{submission}"));
    project.file("driver.c", DRIVER).file("private/driver.c", HIDDEN_DRIVER);
    project.file("class/both.c", [TWICE, HALF].concat()).file("class/one.c", TWICE);
    project.file("class/broken.c", TWICE_BROKEN);
    project
}

#[test]
fn a_hidden_file_is_absent_from_visible_cases() {
    let project = assignment("[submission]\nhidden = 'factor.txt'\n");
    project.file("factor.txt", "2 is the secret\n");
    project.file("class/reads.sh", "read n; read k rest < factor.txt; echo $((n * ${k:-2}))\n");
    project.file("class/spies.sh", "cat factor.txt; cat factor.txt >&2\n");
    project.file("class/needs.sh", "read n; read k rest < factor.txt && echo $((n * k))\n");
    scores(grade(&project, &[]).exits(0), "needs=50 reads=100 spies=0");
    lacks(&feedback(&project, "spies"), &["is the secret"]);
}

#[test]
fn a_hidden_build_that_fails_costs_only_hidden_cases_and_is_not_quoted() {
    let project = with_hidden_driver("provide = 'driver.c'");
    scores(grade(&project, &[]).exits(0), "both=100 broken=0 one=50");
    holds(&feedback(&project, "one"), &["1 does not compile"]);
    lacks(&feedback(&project, "one"), &["half"]);
    holds(&feedback(&project, "broken"), &["expected"]);
    project.grader(&["run", "class/one.c"]).exits(1).says("half");

    project.file("driver.c", DRIVER.replace("twice(n)", "twice(n) + 1"));
    scores(grade(&project, &[]).exits(0), "both=50 broken=0 one=0");
    project.file("driver.c", DRIVER).file("grader.toml", "[submission]\nprovide = 'driver.c'");
    scores(grade(&project, &[]).exits(0), "both=100 broken=0 one=100");
}

#[test]
fn with_no_visible_case_only_the_hidden_build_counts() {
    let project = with_hidden_driver("");
    project.shell("rm cases/sample.*").exits(0);
    scores(grade(&project, &[]).exits(0), "both=100 broken=0 one=0");
    lacks(&feedback(&project, "one"), &["half"]);
    holds(&feedback(&project, "broken"), &["expected"]);
}

#[test]
fn a_hidden_file_is_neither_provided_nor_handed_out() {
    for key in ["provide", "kit"] {
        let project = with_hidden_driver(&format!("{key} = 'private'"));
        project.grader(&["kit", "--out", "kit"]).exits(2).says("would give students");
    }
    let project = with_hidden_driver("provide = 'driver.c'\nkit = 'driver.c'");
    project.grader(&["kit", "--out", "kit"]).exits(0);
    assert_eq!(project.read("kit/driver.c"), DRIVER);
    lacks(&project.read("kit/grader.toml"), &["private"]);
}

#[test]
fn starter_code_and_ignored_files_are_not_the_work() {
    let project = assignment("");
    project
        .file("skeleton/Demo.scala", "object Demo\n")
        .file("class/a/Demo.scala", "object Demo\r\n");
    project.file("class/a/main.sh", "echo 6\n").file("class/b/main.sh", "echo 6\n");
    project.file("class/b/old/main.sh", RIGHT);
    scores(grade(&project, &[]).exits(2), "a=- b=100");
    project.file("grader.toml", "[submission]\nstarter = 'skeleton'\nignore = 'old/**'");
    scores(grade(&project, &[]).exits(0), "a=50 b=50");
    project.file("grader.toml", "[submission]\nstarter = 'skelton'");
    grade(&project, &[]).exits(2).says("grader.toml:2").says("no folder `skelton`");
}
