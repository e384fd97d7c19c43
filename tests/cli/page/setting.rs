//! The pages of `check` and `stress`, and of several problems.

use super::ROWS;
use super::browser::Browser;
use crate::support::Project;

const GROUPS: &str = r#"format = "input.fmt"
[[group]]
name = "small"
cases = ["1"]
points = 30
[[group]]
name = "large"
cases = ["2"]
points = 70
"#;

fn problem(project: &Project, folder: &str) {
    for (file, text) in [
        ("grader.toml", &*format!("solutions = \"solutions\"\n{GROUPS}")),
        ("input.fmt", "n:1..9\n"),
        ("cases/1.in", "1\n"),
        ("cases/1.out", "1\n"),
        ("cases/2.in", "7\n"),
        ("cases/2.out", "7\n"),
        ("solutions/accepted/copy.sh", "cat\n"),
        ("solutions/accepted/one.sh", "echo 1\n"),
        ("solutions/accepted/other.scala", "class Program {}\n"),
    ] {
        project.file(format!("{folder}/{file}"), text);
    }
}

#[test]
fn the_page_of_a_check_says_all_that_the_terminal_does() {
    let project = Project::new();
    problem(&project, ".");
    let printed = project.grader(&["check", "--html", "check.html"]).exits(1).stdout.clone();
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("check.html")).shows("#tiles div", "ResultFAILED");
    browser.shows("#tiles div", "Solutions as expected1 of 2");
    assert_eq!(browser.texts(".row .badge"), ["ok", "AC", "MISS", "WA"]);
    assert_eq!(browser.texts(".row .group"), ["30", "70", "30", "0"]);
    browser.shows(".plain tr", "n1..91..7n = 9").shows(".plain td", "other.scala");

    let closing = printed.rsplit("\n\n").next().unwrap().lines();
    let closing = Vec::from_iter(closing.filter(|line| !line.starts_with("FAILED")));
    assert!(closing.iter().any(|line| line.starts_with("timing")), "{printed}");
    for line in closing {
        browser.shows(".plain td", &line[10..]);
    }
}

#[test]
fn a_solution_that_should_have_failed_is_not_passing() {
    let project = Project::new();
    problem(&project, ".");
    project.file("solutions/wrong_answer/right.sh", "cat -\n");
    project.grader(&["check", "--html", "check.html"]).exits(1);
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("check.html")).choose("#verdict", "!");
    assert_eq!(browser.texts(ROWS), ["accepted/one.sh", "wrong_answer/right.sh"]);
    browser.fill("#filter", "right").shows("#detail h2", "MISSAC");
    browser.shows("#detail section", "What was expected").shows("#detail pre", "WA");
}

#[test]
fn a_contest_has_a_row_for_each_problem_and_names_its_cases() {
    let project = Project::new();
    problem(&project, "contest/a");
    project.file("contest/b/grader.toml", "cases = \"none\"");
    project.grader(&["check", "contest", "--html", "check.html"]).exits(2);
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("check.html")).shows(".plain tr", "FAILEDa2 cases, 2 solutions");
    browser.shows(".plain tr", "UNSUREbnot checked").shows(ROWS, "a/accepted/one.sh");
    assert_eq!(browser.click(".mark.bad").texts("#detail h2"), ["WA2"]);
}

#[test]
fn a_counterexample_is_copied_whole() {
    let project = Project::new();
    project.file("input.fmt", "a[5000]:1000..1000\n").file("right.sh", "echo 1\n");
    project.file("wrong.sh", "echo 2\n");
    let stress = "stress wrong.sh --reference right.sh --format input.fmt --html stress.html";
    project.grader(&Vec::from_iter(stress.split(' '))).exits(1);
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("stress.html")).shows("#detail", "more follows");
    browser.eval("navigator.clipboard.writeText = async (text) => (window.copied = text), 0");
    browser.click(".evidence > .copy").shows(".copy", "Copied");
    assert_eq!(browser.eval("copied"), ["1000"; 5000].join(" ") + "\n");
}
