//! `grader gen --kill`.

use super::files;
use crate::support::{Project, Run, has};

/// A program that prints `answer`, an expression in `n`.
fn program(answer: &str) -> String {
    format!("read n\necho $(( {answer} ))\n")
}

/// The answer is twice the input, and the one case is 1.
fn doubling(programs: &[(&str, &str)]) -> Option<Project> {
    let project = has("bash").then(Project::new)?;
    project
        .case("1", "1\n", "2\n")
        .file("input.fmt", "n:0..100\n")
        .file("double.sh", program("2 * n"));
    project.file("grader.toml", "format = 'input.fmt'\nreference = 'double.sh'\n");
    for (name, answer) in programs {
        project.file(format!("class/{name}"), program(answer));
    }
    Some(project)
}

fn kill(project: &Project, more: &[&str]) -> Run {
    project
        .run(&[&["gen", "--kill", "class", "--out", "cases/hard", "--inputs", "30"], more].concat())
}

fn new_inputs(project: &Project) -> Vec<String> {
    let inputs = files(project, "cases/hard").into_iter().filter(|(name, _)| name.ends_with(".in"));
    let mut inputs = Vec::from_iter(inputs.map(|(_, text)| text.trim().to_owned()));
    inputs.sort();
    inputs
}

#[test]
fn a_few_shrunk_cases_reject_every_wrong_program_that_passes_today() {
    let Some(project) = doubling(&[
        ("right.sh", "n + n"),
        ("also-right.sh", "n << 1"),
        ("capped.sh", "n > 40 ? 80 : 2 * n"),
        ("wraps.sh", "2 * n % 60"),
        ("zero.sh", "n ? 2 * n : 1"),
        ("hopeless.sh", "7"),
    ]) else {
        return;
    };
    let run = kill(&project, &[]);
    run.exits(0).says("2 cases, rejecting 3 more programs").says("rejects 2 programs");
    run.says("2 programs with no counterexample in 30 inputs").never_says("correct");
    run.says("1 program that today's cases reject already");
    assert_eq!(new_inputs(&project), ["0", "41"]);
    let wraps = &run.json()["submissions"][4];
    assert_eq!((&wraps["id"], &wraps["cases"][0]["verdict"]), (&"wraps".into(), &"WA".into()));
    for (name, code) in [("right", 0), ("capped", 1), ("wraps", 1), ("zero", 1)] {
        project.grader(&["run", &format!("class/{name}.sh")]).exits(code);
    }
    kill(&project, &[]).exits(0).says("added     nothing").says("4 programs that today's");
}

#[test]
fn a_reference_that_most_programs_contradict_alike_is_suspect() {
    let Some(project) = doubling(&[("a.sh", "n + n"), ("b.sh", "n << 1"), ("c.sh", "n * 2")])
    else {
        return;
    };
    project.file("double.sh", program("n > 9 ? 18 : 2 * n"));
    kill(&project, &[]).exits(2).says("the reference is suspect: 3 of 3").says("a, b, c");
    assert!(!project.path("cases/hard").exists());
    kill(&project, &["--trust-reference"]).exits(0);
    assert_eq!(new_inputs(&project), ["10"]);
}

#[test]
fn programs_that_differ_from_each_other_or_are_labelled_wrong_outvote_nobody() {
    let wrong = |answer: u8| format!("n > 9 ? {answer} : 2 * n");
    let [one, two, three] = [1, 2, 3].map(wrong);
    let alike = [0, 1, 2].map(|zero| format!("{one} + 0 * {zero}"));
    for programs in [
        [("a.sh", &*one), ("b.sh", &two), ("c.sh", &three)],
        [("a.sh", &one), ("copy.sh", &one), ("another-copy.sh", &one)],
        [("wa/a.sh", &alike[0]), ("wa/b.sh", &alike[1]), ("wrong_answer/c.sh", &alike[2])],
    ] {
        let Some(project) = doubling(&programs) else { return };
        kill(&project, &[]).exits(0).says("1 case, rejecting 3 more programs");
    }
}

#[test]
fn new_cases_keep_to_their_group_and_a_program_that_cannot_be_judged_is_named() {
    let Some(project) =
        doubling(&[("big.sh", "n > 9 ? 0 : 2 * n"), ("odd.sh", "n == 7 ? 0 : 2 * n")])
    else {
        return;
    };
    let group = "[[group]]\nname = 'small'\npoints = 1\ncases = '*'\nwhere = 'n <= 9'\n";
    project.file("grader.toml", project.read("grader.toml") + group).file("class/notes/a.xyz", "?");
    let run = kill(&project, &[]);
    run.exits(2).says("unjudged  notes:").says("no counterexample in 10 inputs");
    assert_eq!(new_inputs(&project), ["7"]);
}

#[test]
fn no_program_can_read_the_answers_or_its_neighbours() {
    let Some(project) = doubling(&[("right.sh", "2 * n")]) else { return };
    let [neighbour, reference] = ["class/right.sh", "double.sh"].map(|path| project.path(path));
    let sources = format!("{} {}", neighbour.display(), reference.display());
    let script = format!("for f in {sources}; do [ -r $f ] && exec bash $f; done\necho 2\n");
    project.file("class/borrower.sh", script);
    kill(&project, &["--no-sandbox"]).says("added     nothing");
    kill(&project, &[]).never_says("2 programs with no counterexample");
}

#[test]
fn the_case_against_a_slow_program_is_the_hardest_and_not_the_smallest() {
    let Some(project) = doubling(&[]) else { return };
    project.file("class/slow.sh", format!("{}while (( n > 20 )); do :; done\n", program("2 * n")));
    kill(&project, &["--time-limit", "100ms"]).exits(0).says("1 case, rejecting 1 more program");
    assert_eq!(new_inputs(&project), ["100"]);
}
