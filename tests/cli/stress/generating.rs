use std::collections::HashSet;
use std::process::Stdio;

use super::*;
use crate::support::eventually;

fn generate(project: &Project, count: &str, out: &str, more: &[&str]) -> Run {
    project.grader(&[&["gen", "--count", count, "--out", out], more].concat())
}

fn inputs(project: &Project, folder: &str) -> HashSet<String> {
    let inputs = files(project, folder).into_iter().filter(|(name, _)| name.ends_with(".in"));
    inputs.map(|(_, input)| input).collect()
}

#[test]
fn snake_pairs_are_distinct_valid_and_the_same_at_any_number_of_jobs() {
    let project = Project::new();
    generate(&project, "200", "a", &["-j1", "--seed", "5"])
        .exits(0)
        .says("200 pairs, a/1.in to a/200.in");
    generate(&project, "200", "b", &["-j7", "--seed", "5"]).exits(0);
    assert_eq!(files(&project, "a"), files(&project, "b"));
    assert_eq!((files(&project, "a").len(), inputs(&project, "a").len()), (400, 200));
    for input in inputs(&project, "a") {
        assert_eq!(casegrader::snake::validate(input.as_bytes()), Ok(()));
    }
    mistaken(&project, 0).run(&["run", "mistaken", "--cases", "a"]).exits(0);

    generate(&project, "200", "c", &["--seed", "6"]).exits(0);
    assert!(inputs(&project, "a").intersection(&inputs(&project, "c")).count() < 20);
}

#[test]
fn a_second_run_adds_to_the_first_and_replaces_nothing() {
    let project = Project::new();
    generate(&project, "30", "whole", &[]).exits(0);
    generate(&project, "10", "parts", &[]).exits(0);
    generate(&project, "20", "parts", &[]).exits(0).says("10 inputs that the folder holds already");
    assert_eq!(files(&project, "parts"), files(&project, "whole"));

    project.file("mine/1.in", "mine").file("mine/4.out", "mine too");
    generate(&project, "1", "mine", &[]).exits(0);
    let mine = files(&project, "mine");
    assert_eq!(Vec::from_iter(mine.keys()), ["1.in", "4.out", "5.in", "5.out"]);
    assert_eq!([&mine["1.in"], &mine["4.out"]], ["mine", "mine too"]);
    generate(&project, "1", "mine/1.in/x", &[]).exits(2).says("this is a file");
}

#[test]
fn missing_cases_close_the_gaps_of_the_valid_ones() {
    let project = Project::new();
    project
        .snake()
        .grader(&["gen", "--missing", "--out", "new"])
        .exits(0)
        .says("no case is missing");
    assert!(!project.path("new").exists());

    // A board past the limit makes a case count for nothing.
    for (name, text) in files(&project, "cases/limits") {
        project.file(format!("cases/limits/{name}"), text.replacen("100\n", "101\n", 1));
    }
    project.grader(&["check"]).says("grader gen --missing");
    let args = ["gen", "--missing", "--out", "cases/new"];
    project.grader(&args).exits(0).says("saved     cases/new/").says("no [[group]]");
    project.grader(&["check"]).never_says("grader gen --missing");
    project.grader(&args).exits(0).says("no case is missing");
    project.grader(&["gen", "--missing", "--count", "3", "--out", "x"]).exits(2);
}

#[test]
fn a_generator_gets_the_seed_and_the_reference_answers() {
    let project = sums();
    script(&project, "gen", "echo 2; echo $1 1");
    generate(&project, "3", "a", &[&TOOLS[..], &["--seed", "41", "--validator", "valid"]].concat())
        .exits(0);
    assert_eq!([project.read("a/1.in"), project.read("a/1.out")], ["2\n41 1\n", "42\n"]);
    assert_eq!(inputs(&project, "a").len(), 3);
}

#[test]
fn a_generator_with_too_few_inputs_is_named() {
    let project = sums();
    script(&project, "gen", "echo 1; echo $(($1 % 3))");
    generate(&project, "5", "a", &TOOLS)
        .exits(2)
        .says("generator gen makes only 3 distinct inputs");
    assert_eq!(files(&project, "a").len(), 6);
}

#[test]
fn a_generator_that_ignores_its_seed_is_noticed() {
    let project = sums();
    generate(&project, "1", "a", &TOOLS).exits(0).never_says("cannot be repeated");
    script(&project, "gen", "echo 1; od -An -N4 -tu4 /dev/urandom");
    generate(&project, "1", "b", &TOOLS).exits(0).says("cannot be repeated");
}

#[test]
fn a_failing_tool_leaves_only_whole_pairs() {
    let project = sums();
    summing(&project, "sum", "[ $x -lt 990 ] || { echo overflow >&2; exit 3; }");
    for (out, jobs) in [("a", "-j1"), ("b", "-j4")] {
        let run = generate(&project, "500", out, &[&TOOLS[..], &[jobs]].concat());
        run.exits(2)
            .says("the reference failed: exit code 3")
            .says("overflow")
            .says("with the argument");
        assert_eq!(files(&project, out).len(), 2 * inputs(&project, out).len());
    }
    assert_eq!(files(&project, "a"), files(&project, "b"));

    script(&project, "gen", "echo 3; echo 1 $1");
    let run = generate(&project, "5", "c", &[&TOOLS[..], &["--validator", "valid"]].concat());
    run.exits(2).says("the validator valid refuses a generated input").says("bad list");
    assert!(!project.path("c").exists());
}

#[test]
fn other_problems_are_not_given_snake_inputs() {
    let project = sums();
    generate(&project, "1", "a", &["--generator", "gen"]).exits(2).says("no reference");
    generate(&project, "1", "a", &["--reference", "sum"]).exits(2).says("no generator");
    project.case("1", "hello\n", "world\n");
    generate(&project, "1", "a", &[]).exits(2).says("no generator");
    project.grader(&["gen", "--missing", "--out", "a"]).exits(2).says("--format");
}

#[test]
fn a_stop_leaves_only_whole_pairs() {
    let project = Project::new();
    let mut command = project.command(&["gen", "--count", "1000000", "--out", "a"]);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    eventually("some pairs are there", || project.path("a/50.in").exists());
    interrupt(child).exits(130).says("pairs, a/1.in to");
    assert_eq!(files(&project, "a").len(), 2 * inputs(&project, "a").len());
}
