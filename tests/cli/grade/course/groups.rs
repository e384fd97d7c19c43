//! Groups that are judged in their own way: by another build, under the sanitizers, by a linter.

use super::*;

const MAIN: &str = "[[group]]\nname = 'main'\ncases = '*'\npoints = 80\nvisible = true\n";

#[test]
fn the_sanitizers_run_the_cases_again_and_a_leak_costs_that_group() {
    let leaks =
        "[[group]]\nname = 'leaks'\ncases = '*'\npoints = 20\nsanitize = true\nvisible = true\n";
    let project = assignment(&format!(
        "submission.provide = 'driver.c'\nsubmission.kit = 'driver.c'\n{MAIN}{leaks}"
    ));
    let leaky = "#include <stdlib.h>\nint twice(int n) { static int *volatile p; \
        for (int i = 0; i < 9; i++) p = malloc(4); *p = 2 * n; return *p; }\n";
    project.file("driver.c", DRIVER).file("class/clean.c", TWICE).file("class/leaky.c", leaky);
    scores(grade(&project, &[]).exits(0).says("leaks/sample"), "clean=100 leaky=80");
    project.grader(&["kit", "--out", "../kit"]).exits(0);
    project
        .shell("cd ../kit && grader run ../work/class/leaky.c")
        .exits(1)
        .says("2 of 4 cases passed");
}

#[test]
fn a_missing_function_or_file_costs_only_the_group_that_needs_it() {
    let group = |name: &str, keys: &str| {
        let keys = format!("scoring = 'all'\nvisible = {}\n{keys}", name == "sample");
        format!("[[group]]\nname = '{name}'\ncases = '{name}'\npoints = 1\n{keys}\n")
    };
    let project = assignment(
        &(group("sample", "submission.provide = 'a/driver.c'")
            + &group("secret", "submission.provide = 'b/driver.c'")),
    );
    project.file("a/driver.c", DRIVER).file("b/driver.c", DRIVER.replace("twice", "doubled"));
    project.file("class/both.c", TWICE.to_owned() + &TWICE.replace("twice", "doubled"));
    project.file("class/one.c", TWICE).file("class/none.c", TWICE_BROKEN);
    scores(grade(&project, &[]).exits(0), "both=2 none=0 one=1");
    holds(&feedback(&project, "one"), &["doubled"]);
    project.file("b/driver.c", DRIVER);
    scores(grade(&project, &[]).exits(0), "both=2 none=0 one=2");

    let project = assignment(
        &(group("sample", "submission.entry = '1.sh'")
            + &group("secret", "submission.entry = '2.sh'")),
    );
    project.file("class/a/1.sh", RIGHT).file("class/a/2.sh", "echo 0").file("class/b/2.sh", RIGHT);
    scores(grade(&project, &[]).exits(0), "a=1 b=1");
    holds(&feedback(&project, "b"), &["case sample, does not compile: there is no 1.sh"]);
    project.file("class/a/2.sh", RIGHT);
    scores(grade(&project, &[]).exits(0), "a=2 b=1");
    // Two programs may well give two answers to one input.
    project.case("secret", "3\n", "7\n").file("class/a/2.sh", "echo 7");
    scores(grade(&project, &["--same-assignment"]).exits(0), "a=2 b=0");
    project.case("secret", "41\n", "82\n").file("class/a/2.sh", RIGHT);
    project.file("model/1.sh", RIGHT).file("model/2.sh", RIGHT);
    scores(
        grade(&project, &["--reference", "model", "--fresh", "--same-assignment"])
            .exits(0)
            .says("4 cases run"),
        "a=2 b=1",
    );
}

#[test]
fn a_linter_costs_points_for_each_line_or_by_its_exit_code() {
    let style = |keys: &str| {
        format!("{MAIN}[[group]]\nname = 'style'\npoints = 20\nvisible = true\n{keys}")
    };
    let project = assignment(&style("command = 'grep -Hn TODO {files}'\ndeduct = 7.5"));
    project
        .file("class/one.sh", format!("{RIGHT}\n# TODO"))
        .file("class/many.sh", RIGHT.to_owned() + &"\n# TODO".repeat(3));
    scores(grade(&project, &[]).exits(0), "many=80 one=92.5");
    holds(&feedback(&project, "one"), &["one.sh:", "TODO"]);

    // It fails without a word, so nothing is known.
    scores(grade(project.file("class/none.sh", RIGHT), &[]).exits(2), "many=80 none=- one=92.5");
    project.file("grader.toml", style("command = 'grep -q TODO {files}'"));
    scores(grade(&project, &[]).exits(0), "many=100 none=80 one=100");
    project.file("grader.toml", style("command = 'no-such-linter {files}'"));
    scores(grade(&project, &[]).exits(2).says("no-such-linter"), "many=- none=- one=-");
    grade(project.file("grader.toml", style("deduct = 1")), &[]).exits(2).says("needs a `command`");
}
