//! What a package says of its own validators, checker and verdicts.

use crate::support::Project;

const MODERN: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 5}\n";
const ONE_DIGIT: &str = "[ \"$(tr 0-9 d | tr '\\n' n)\" = dn ] && exit 42; exit 43";

/// A Kattis package whose cases each have their own number as input and as answer.
fn package(manifest: &str, cases: &[&str]) -> Project {
    let project = Project::new();
    project.file("problem.yaml", manifest).file(".timelimit", "5");
    for (number, case) in (1..).zip(cases) {
        for extension in ["in", "ans"] {
            project.file(format!("data/{case}.{extension}"), format!("{number}\n"));
        }
    }
    project
}

#[test]
fn its_tests_of_the_validators_are_run_and_the_rest_is_named() {
    let project = package(MODERN, &["secret/1", "secret/2", "invalid_output/a", "valid_output/b"]);
    project
        .shell_script("input_validators/v.sh", ONE_DIGIT)
        .shell_script("answer_validators/a.sh", "[ \"$(cat)\" = \"$(cat \"$1\")\" ] && exit 42")
        .file("data/invalid_input/long.in", "10\n")
        .file("data/invalid_answer/c.in", "1\n")
        .file("data/invalid_answer/c.ans", "2\n")
        .file("data/invalid_output/a.out", "9\n")
        .file("data/valid_output/b.out", " 4 \n");
    for path in ["data/old/1.in", "generators/g.sh", "input_validators/w.viva", "submissions/x/s.c"]
    {
        project.file(path, "");
    }
    let run = project.check(&["."]);
    run.finds(&[]).says("2 answers against a.sh").says("the validators on 4 test cases");
    run.says("data/old: ").says("generators/: ").says("w.viva: ").says("x/s.c: ");

    project.file("data/invalid_input/long.in", "7\n").file("data/secret/2.ans", "5\n");
    project.file("data/invalid_output/a.out", "3\n").file("data/valid_output/b.out", "5\n");
    project.file("data/invalid_answer/c.ans", "1\n").check(&["."]).finds(&[
        "error invalid-answer ./data/secret/2.ans",
        "error invalid-data-accepted ./data/invalid_answer/c.ans",
        "error invalid-data-accepted ./data/invalid_input/long.in",
        "error invalid-data-accepted ./data/invalid_output/a.out",
        "error valid-output-rejected ./data/valid_output/b.out",
    ]);
}

#[test]
fn a_validator_gets_its_group_s_flags_and_its_case_s_files() {
    let project = package("", &["secret/1", "secret/2"]);
    let needs = format!("[ \"$*\" = 'n 9' ] && [ -e table ] || exit 43; {ONE_DIGIT}");
    project.shell_script("input_validators/v.sh", &needs).file("data/secret/1.files/table", "");
    project.shell_script("input_validators/other.sh", "exit 43");
    project.file("data/secret/testdata.yaml", "input_validator_flags: {name: v, flags: n 9}");
    project.check(&["."]).finds(&["error invalid-input ./data/secret/2.in"]);
    project.file("data/secret/testdata.yaml", "input_validator_flags: {name: w}");
    project.check(&["."]).exits(2).says("is named `w`");
}

#[test]
fn its_grader_may_accept_a_solution_that_fails_a_subtask() {
    let project = package("type: scoring", &["secret/a/1", "secret/b/1"]);
    let flags = "on_reject: continue\ngrader_flags: accept_if_any_accepted";
    project.file("data/secret/testdata.yaml", flags);
    for group in ["a", "b"] {
        project.file(format!("data/secret/{group}/testdata.yaml"), "accept_score: 50");
    }
    project.shell_script("submissions/accepted/half.sh", "echo 1");
    project.check(&["."]).finds(&["warning not-full-marks ./submissions/accepted/half.sh"]);
    project.grader(&["check", "."]).says("only 50 of 100 points; it gets WA on secret/b/1");
    let run = project.run(&["run", "submissions/accepted/half.sh"]);
    let submission = run.verdicts("AC WA").submission();
    assert_eq!((&submission["verdict"], &submission["score"]), (&"AC".into(), &50.0.into()));
}

#[test]
fn a_scoring_checker_may_give_junk_nothing() {
    let manifest = "type: scoring\nvalidation: custom score\n";
    let project = package(manifest, &["secret/1", "secret/2"]);
    let giving = |wrong: &str| {
        let body =
            format!("cmp -s - \"$2\" && s=10 || s={wrong}; echo $s > \"$3/score.txt\"; exit 42");
        project.shell_script("output_validators/v.sh", &body).check(&["."])
    };
    let accepted =
        ["empty", "junk"].map(|it| format!("error checker-accepts-{it} ./output_validators/v.sh"));
    giving("0").finds(&[]);
    giving("1").finds(&accepted.each_ref().map(String::as_str));
    project.file("problem.yaml", format!("{manifest}grading: {{objective: min}}"));
    giving("0").finds(&accepted.each_ref().map(String::as_str));
}

#[test]
fn new_pairs_are_named_as_the_package_names_them() {
    let project = package(MODERN, &["secret/1"]);
    project.shell_script("gen.sh", "echo $1").shell_script("cat.sh", "cat");
    let generate = |out| {
        let tools = ["--generator", "gen.sh", "--reference", "cat.sh"];
        project
            .grader(&[&["gen", "--count", "1", "--seed", "7", "--out", out], &tools[..]].concat())
    };
    generate("data/secret/new").exits(0);
    assert_eq!(project.read("data/secret/new/1.ans"), "7\n");
    project.file("other/problem.xml", "");
    generate("other/tests").exits(2).says("would not take new pairs");
}

#[test]
fn a_cms_task_is_judged_by_its_own_files_and_comparison() {
    let project = Project::new();
    project.file("task.yaml", "time_limit: 3\nmemory_limit: 200\noutfile: ''\n");
    project.file("gen/GEN", "# ST: 30\n1\n#COPY: x\n\n# a remark\n# ST: 70\n3\n");
    for (number, output) in [" 1  2\n\n", "1 2\n", "1\n2\n"].into_iter().enumerate() {
        project.file(format!("input/input{number}.txt"), output);
        project.file(format!("output/output{number}.txt"), "1 2\n");
    }
    let run = project.shell_script("cat.sh", "cat input.txt").run(&["run", "cat.sh"]);
    run.verdicts("AC AC WA").says("3 s, 200 MiB").says("score 30 / 100");
    project
        .file("input/input4.txt", "")
        .run(&["run", "cat.sh"])
        .exits(2)
        .says("input3.txt: this case");
    std::fs::remove_file(project.path("input/input4.txt")).unwrap();
    project.file("gen/GEN", "1\n").run(&["run", "cat.sh"]).exits(2).says("lists 1 case,");
    project
        .file("check/manager.cpp", "")
        .run(&["run", "cat.sh"])
        .says("communication tasks are not");
}

#[test]
fn spacing_that_the_validator_demands_is_no_finding() {
    let project = Project::new();
    project.case("1", "1\n\n", "1\n").case("2", "2\n7 \n", "2\n");
    project.shell_script("val.sh", "[ \"$(tr -d ' 0-9' | tr '\\n' n)\" = nn ]");
    project.check(&["--validator", "val.sh"]).finds(&["warning trailing-blanks cases/2.in:2"]);
}
