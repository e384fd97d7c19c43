//! A failure of the setter's programs or of the machine is not held against a case or a solution.

use super::{DOUBLE, doubling};
use crate::support::{Project, has};

#[test]
fn a_validator_that_cannot_start_or_crashes_is_at_fault() {
    let project = doubling(3);
    let check = |body| project.shell_script("val.sh", body).check(&["--validator", "val.sh"]);
    let run = check("echo 'no such module' >&2; exit 1");
    run.exits(2)
        .says("fails before it reads any input: no such module")
        .never_says("invalid-input");
    let run = check("read n; [ $n != 2 ] || kill -SEGV $$");
    run.exits(2).says("val.sh crashed: segmentation fault").never_says("invalid-input");
    // Neither an assertion nor reading the input by another way is a fault.
    check("read n; [ $n != 2 ] || kill -ABRT $$").exits(1).says("invalid-input");
    check("[ $(cat /dev/stdin) != 2 ]").exits(1).says("invalid-input");
}

#[test]
fn a_missing_testlib_gets_advice() {
    if has("g++") {
        let project = doubling(1);
        project.file("val.cpp", "#include \"testlib.h\"\nint main() {}\n");
        project.check(&["--validator", "val.cpp"]).exits(2).says("put testlib.h beside it");
    }
}

#[test]
fn an_interactor_that_does_not_flush_is_named() {
    let project = Project::new();
    project.case("1", "7\n", "").file("grader.toml", "limits = { time = '300ms', wall = '300ms' }");
    // What it has to say leaves it only at its end, as from a buffer.
    project.shell_script("talk.sh", "read reply; echo seven");
    project.shell_script("right.sh", "read n; echo $n");
    let run = project.run(&["run", "right.sh", "--interactor", "talk.sh", "--protocol", "testlib"]);
    run.verdicts("TLE").says("the interactor sent more only").never_says("seven");
}

#[test]
fn a_solution_that_needs_a_newer_toolchain_is_not_judged() {
    if !has("g++") {
        return;
    }
    let xml = r#"<problem><judging><testset><time-limit>5000</time-limit>
        <memory-limit>268435456</memory-limit><test-count>1</test-count><tests><test/></tests>
        <input-path-pattern>%d</input-path-pattern><answer-path-pattern>%d.a</answer-path-pattern>
        </testset></judging><assets><solutions>
        <solution tag="accepted"><source path="new.cpp" type="TYPE"/></solution>
        </solutions></assets></problem>"#;
    let project = Project::new();
    project.file("p/1", "1\n").file("p/1.a", "2\n").file("p/new.cpp", "int main() { later(); }");
    project.file("p/problem.xml", xml.replace("TYPE", "cpp.g++50"));
    project.check(&["p"]).finds(&["warning unjudged-solution p/new.cpp"]).says("asks for C++50");
    project.file("p/problem.xml", xml.replace("TYPE", "cpp.g++17"));
    project.check(&["p"]).finds(&["error unexpected-verdict p/new.cpp"]);
    if has("kotlinc") {
        let xml = xml.replace("TYPE", "kotlin97").replace("new.cpp", "new.kt");
        project.file("p/problem.xml", xml).file("p/new.kt", "fun main() { later() }");
        project.check(&["p"]).finds(&["warning unjudged-solution p/new.kt"]).says("kotlin 9.7");
    }
}

#[test]
fn a_solution_is_not_ok_for_what_it_might_do_on_cases_that_were_not_run() {
    let project = doubling(3);
    project.shell_script("solutions/wrong_answer/a.sh", DOUBLE);
    let run = project.check(&["--solutions", "solutions", "--only", "1"]);
    assert!(run.exits(0).submission()["as_expected"].is_null(), "{run}");
}

#[test]
fn a_partial_solution_that_can_earn_nothing_misses_without_running_every_case() {
    let project = Project::new();
    for number in 1..=8 {
        project.case(&format!("a/{number}"), format!("{number}\n"), format!("{number}\n"));
    }
    let config = "solutions = 'solutions'\nlimits = { time = '50ms', wall = '50ms' }\n\
        [[group]]\nname = 'a'\npoints = 100\nscoring = 'all'\n";
    project.file("grader.toml", config);
    project.shell_script("solutions/partially_accepted/stuck.sh", "sleep 5");
    project.check(&[]).exits(1).says("should get part of the points");
}
