use std::process::{Command, Stdio};

use super::*;
use crate::support::eventually;

const DROPS_LARGE: &str = "[ $x -lt 900 ] || x=0";

/// Stresses `./program` on the problem of [`sums`], with its validator.
fn stress(project: &Project, more: &[&str]) -> Run {
    project.run(&[&["stress", "program", "--validator", "valid"], &TOOLS[..], more].concat())
}

fn with_program(quirk: &str) -> Project {
    let project = sums();
    summing(&project, "program", quirk);
    project
}

/// Runs the command that the line starting with `start` holds.
fn paste(project: &Project, run: &Run, start: &str, label: &str) -> Run {
    let line = run.stdout.lines().find(|line| line.starts_with(start)).unwrap();
    let grader = project.command(&["--version"]);
    let mut bash = Command::new("bash");
    bash.envs(grader.get_envs().filter_map(|(name, value)| Some((name, value?))));
    bash.args(["-c", &line[label.len()..]]).current_dir(project.path("")).output().unwrap().into()
}

#[test]
fn a_wrong_answer_shrinks_under_the_validator_and_can_be_found_again() {
    let project = with_program(DROPS_LARGE);
    let run = stress(&project, &["--seed", "9", "--shrink-for", "10m"]);
    run.exits(1).verdicts("WA").says("ready to paste:\n1\n900\n\n").says("from seed 9");
    run.says("expected 900, got 0");
    assert_eq!(run.json()["command"], "stress");
    assert!(run.submission()["score"].is_null());
    paste(&project, &run, "repeat", "repeat").exits(1).says("paste:\n1\n900\n").says("seed 9");
}

#[test]
fn without_a_validator_the_input_is_one_that_the_generator_made() {
    let project = with_program(DROPS_LARGE);
    let stress = |jobs| project.run(&[&["stress", "program", jobs], &TOOLS[..]].concat());
    let run = stress("-j1");
    run.exits(1).says("no validator").says("paste:\n4\n");
    assert_eq!(counterexample(&run), counterexample(&stress("-j5")));
    let seed = run.stdout.split("with the argument ").nth(1).unwrap().lines().next().unwrap();
    let made = Command::new(project.path("gen")).arg(seed).output().unwrap().stdout;
    assert_eq!(counterexample(&run).as_bytes(), made);
}

#[test]
fn a_right_program_passes_and_the_inputs_are_counted() {
    let project = with_program(":");
    let run = stress(&project, &["--for", "1ms"]);
    let submission = run.exits(0).verdicts("").says("among 1 input,").submission();
    assert_eq!((&submission["verdict"], &submission["search"]["tried"]), (&"AC".into(), &1.into()));
    script(&project, "gen", "echo 1; echo $(($1 % 7))");
    stress(&project, &["--for", "1h"]).exits(0).says("among 7 inputs").says("makes no others");
    script(&project, "gen", "echo 1; echo 5");
    stress(&project, &[]).exits(2).says("same input whatever its seed");
}

#[test]
fn the_kind_of_failure_is_kept() {
    let project =
        with_program("[ $n -gt 1 ] || x=-1; [ $n != 2 ] || exit 4; [ $n -lt 3 ] || exit 3");
    let run = stress(&project, &["--shrink-for", "10m"]);
    run.exits(1).verdicts("RE").says("exit code 3");
    assert_eq!(counterexample(&run), "3\n0 0 0\n");
}

#[test]
fn shrinking_a_hang_ends_when_its_time_does() {
    let project = with_program("while :; do :; done");
    let run = stress(&project, &["--time-limit", "100ms", "--shrink-for", "1ms"]);
    run.exits(1).verdicts("TLE").says("ran out of CPU time (100 ms)").says("ran out of time;");
}

#[test]
fn a_failing_tool_is_never_the_programs_fault() {
    let project = with_program("x=1");
    summing(&project, "sum", "echo broken >&2; exit 1");
    let run = stress(&project, &["--save", "found"]);
    run.exits(2).verdicts("JE").says("the reference failed").says("broken").says("ready to paste");
    assert!(!project.path("found").exists());
    script(&project, "gen", "echo 5; echo $1");
    stress(&project, &[]).exits(2).verdicts("JE").says("refuses a generated input");
    script(&project, "gen", "exit 7");
    stress(&project, &[]).exits(2).says("the generator gen failed: exit code 7");
}

#[test]
fn an_input_that_the_reference_fails_is_no_step() {
    let project = with_program("x=1000");
    summing(&project, "sum", "[ $n -gt 1 ] || exit 1");
    let run = stress(&project, &["--shrink-for", "10m"]);
    run.exits(1).says("may have been missed: the reference failed");
    assert_eq!(counterexample(&run), "2\n0 0\n");
}

#[test]
fn the_comparison_applies_even_with_no_cases() {
    let project = sums();
    script(
        &project,
        "program",
        "read n; read line; t=0; for x in $line; do t=$((t + x)); done; echo $t.0001",
    );
    stress(&project, &["--shrink-for", "1ms"]).exits(1);
    stress(&project, &["--for", "50ms", "--tolerance", "0.01"]).exits(0).says("0.01");
    project.file("grader.toml", "[compare]\ntolerance = 0.01\n");
    stress(&project, &["--for", "50ms"]).exits(0);
}

#[test]
fn a_checker_decides() {
    let project = with_program("x=$((x + x / 900))");
    let judged_by = |checker: &str, protocol| {
        script(&project, "check", checker);
        stress(
            &project,
            &[
                "--checker",
                "check",
                "--protocol",
                protocol,
                "--for",
                "200ms",
                "--shrink-for",
                "1ms",
            ],
        )
    };
    judged_by("read out <$2; read ans <$3; [ $out -ge $ans ]", "testlib").exits(0);
    judged_by("echo too few >&2; exit 1", "testlib").exits(1).verdicts("WA").says("too few");
    judged_by("echo 0.5", "cms").exits(1).verdicts("PARTIAL");
    judged_by("exit 99", "testlib").exits(2).verdicts("JE");
}

#[test]
fn an_interactor_needs_no_reference() {
    let project = Project::new();
    script(&project, "gen", "echo $(($1 % 1000))");
    script(&project, "valid", "read n && [ $n -ge 0 ]");
    script(&project, "talk", "read n <$1; echo $n; read twice; [ $twice = $((2 * n)) ]");
    script(&project, "program", "read n; echo $((2 * n % 1000))");
    let tools = ["--generator", "gen", "--validator", "valid", "--interactor", "talk"];
    let run = project.run(&[&["stress", "program", "--protocol", "testlib"], &tools[..]].concat());
    run.exits(1).verdicts("WA").says("< 500").says("> 0");
    assert_eq!(counterexample(&run), "500\n");
}

#[test]
fn a_program_that_does_not_compile_fails() {
    let project = Project::new();
    project.file("a.c", "int main( {").run(&["stress", "a.c"]).exits(1).says("does not compile");
    project.run(&["stress"]).exits(2).says("no program is named");
}

#[test]
fn an_input_that_would_act_on_a_terminal_is_printed_as_a_command() {
    let project = sums();
    script(&project, "gen", r"printf '::error::x\n\033[2J\t%%s '");
    script(&project, "sum", "echo 1");
    let run = project.run(&[&["stress"], &TOOLS[..], &["--", "echo", "2"]].concat());
    run.exits(1).never_says("\x1b").never_says("\n::");
    assert_eq!(paste(&project, &run, "printf", "").stdout, "::error::x\n\x1b[2J\t%s ");
}

#[test]
fn saving_replaces_nothing() {
    let project = Project::new();
    let save = || mistaken(&project, 1).run(&["stress", "mistaken", "--save", "found"]);
    let run = save();
    let name = run.exits(1).column("name")[0].as_str().unwrap();
    assert_eq!(project.read(format!("found/{name}.in")), counterexample(&run));
    project.run(&["run", "--cases", "found"]).exits(0);
    project.run(&["run", "mistaken", "--cases", "found"]).verdicts("WA");

    save().says("saved before");
    assert_eq!(files(&project, "found").len(), 2);
    project.file(format!("found/{name}.out"), "edited");
    save().says(&format!("found/{name}-2.in"));
    assert_eq!(project.read(format!("found/{name}.out")), "edited");
}

#[test]
fn a_stop_keeps_the_best_counterexample_so_far() {
    let project = with_program("[ $x -gt 9 ] || { : >waiting; sleep 50; }; x=1000");
    let flags = ["--validator", "valid", "--time-limit", "1m", "--shrink-for", "10m", "-j1"];
    let outputs = ["--save", "found", "--json", "out.json", "--", "./program"];
    let mut command = project.command(&[&["stress"], &TOOLS[..], &flags, &outputs].concat());
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    eventually("an input has shrunk to one number, which is being lowered", || {
        project.path("waiting").exists()
    });
    interrupt(child).exits(130).says("paste:\n1\n").says("smallest input so far");
    assert_eq!(files(&project, "found").len(), 2);
    assert!(project.read("out.json").contains(r#""complete":false"#));
}

#[test]
fn a_failure_that_does_not_come_back_is_marked() {
    let project = with_program("[ -e ran ] || { : >ran; exit 1; }");
    let run = project.run(&[&["stress", "-j1"], &TOOLS[..], &["--", "./program"]].concat());
    run.exits(1).verdicts("RE").says("on a second run the verdict was AC");
}

#[test]
fn a_saved_search_is_reported_without_a_count_of_cases_or_a_gradebook() {
    let project = with_program(":");
    stress(&project, &["--for", "1ms"]).exits(0);
    let saved = project.path("../results.json");
    let report =
        |more: &[&str]| project.grader(&[&["report", saved.to_str().unwrap()], more].concat());
    report(&[]).exits(0).says("tried: ").never_says("of 0 cases");
    report(&["--adjustments", "late.csv"]).exits(2).says("make a gradebook");
}
