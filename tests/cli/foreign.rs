//! Folders that hold the config of another judge.

use crate::support::Project;

/// A case, a right program, and these files in `folder`.
fn problem(folder: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.file("right.sh", "echo 2");
    for (name, content) in [("data/1.in", "1\n"), ("data/1.out", "2\n")].iter().chain(files) {
        project.file(format!("{folder}/{name}"), content);
    }
    project
}

#[test]
fn another_judge_s_problem_is_refused_by_name() {
    let formats: [(_, &[_]); _] = [
        ("DMOJ", &[("init.yml", "test_cases:\n- {in: 1.in, out: 1.out}\n")]),
        ("UOJ", &[("problem.conf", "\u{feff}n_tests 1\r\n")]),
        ("Hydro", &[("config.yaml", "time: 2s\nmemory: 256m\n")]),
        (
            "SYZOJ",
            &[("data.yml", "subtasks:\n  - score: 100\n    cases: [1]\ninputFile: '#.in'\n")],
        ),
        ("TPS", &[("problem.json", r#"{"memory_limit":256,"time_limit":1.0}"#)]),
        ("Terry", &[("task.yaml", "name: a\n"), ("managers/checker.py", "")]),
        ("sinol", &[("config.yml", "sinol_task_id: abc\n")]),
        ("Library Checker", &[("info.toml", "title = 'A'\ntimelimit = 2.0\n")]),
        ("task-maker", &[("task.yaml.orig", "name: a\n")]),
        ("Kattis", &[("output_validators/check/check.py", "")]),
    ];
    for (judge, files) in formats {
        let run = problem("cases", files).grader(&["run", "right.sh"]);
        run.exits(2).says(&format!("a problem for {judge},")).says("--compare");
    }
    let nested = problem("cases/contest/a", formats[1].1);
    nested.grader(&["run", "right.sh"]).exits(2).says("contest/a/problem.conf");
}

#[test]
fn the_user_may_say_how_it_is_judged() {
    let project = problem("cases", &[("problem.conf", "n_tests 1\n")]);
    project.grader(&["run", "right.sh", "--time-limit", "1"]).exits(2).says("UOJ");
    project.grader(&["run", "right.sh", "--compare", "tokens"]).exits(0).says("are not read");
    for config in ["compare.mode = 'lines'", "checker = {program = 'ok.sh', protocol = 'testlib'}"]
    {
        project.file("grader.toml", config).file("ok.sh", "exit 0");
        project.grader(&["run", "right.sh"]).exits(0);
    }
}

#[test]
fn a_common_file_name_refuses_nothing() {
    let files = [
        ("config.yaml", "cluster:\n  time: 5\n  memory: 1g\n"),
        ("config.yml", "theme: dark\n"),
        ("data.yml", "cases: 3\n"),
        ("init.yml", "- hosts: all\n"),
        ("info.toml", "name = 'suite'\n"),
        ("problem.json", r#"{"title": "Not Found", "status": 404}"#),
        ("task.yaml", "name: build\n"),
        ("prog", ""),
        ("fixtures/problem.conf", "n_tests 1\n"),
    ];
    problem("cases", &files).grader(&["run", "right.sh"]).exits(0).never_says("not read");
}
