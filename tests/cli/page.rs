//! The HTML report, in a real browser.

mod browser;
mod code;
mod homework;
mod setting;
mod working;

use std::path::PathBuf;

use casegrader::report::html;
use casegrader::results::{
    CaseResult, Grade, ProblemResults, State, Submission, Verdict, Workflow,
};

use self::browser::Browser;
use crate::formats::{HOSTILE, HOSTILE_NAME, results};
use crate::support::{Project, compiled};

const ROWS: &str = "[role=rowheader]";

fn render(project: &Project, results: &ProblemResults) -> PathBuf {
    let path = project.path("report.html");
    casegrader::base::atomic::write(&path, |out| html::write(&results.clone().into(), out))
        .unwrap();
    path
}

/// Students s0, s1... of whom the nth fails the first n % 5 of `cases` cases.
fn class(project: &Project, students: usize, cases: usize) -> ProblemResults {
    project.case("1", "right\n", "right\n").case("2", "wrong\n", "right\n");
    let mut results = results(&project.run(&["run", "--", "cat"]));
    let model = results.submissions.remove(0);
    let student = |number: usize| {
        let case = |index| CaseResult {
            index,
            name: format!("c{index}").as_str().into(),
            ..model.cases[usize::from(index < number % 5)].clone()
        };
        Submission {
            id: format!("s{number}"),
            state: State::Judged(model.cases[usize::from(!number.is_multiple_of(5))].verdict),
            grade: Grade {
                score: serde_json::from_value((100 - 25 * (number % 5)).into()).ok(),
                ..model.grade.clone()
            },
            cases: (0..cases).map(case).collect(),
            ..model.clone()
        }
    };
    ProblemResults {
        command: Workflow::Grade,
        submissions: (0..students).map(student).collect(),
        ..results
    }
}

#[test]
fn a_class_is_sorted_filtered_and_opened_by_keyboard_or_mouse() {
    let project = Project::new();
    let mut results = class(&project, 12, 4);
    results.submissions[11] = Submission {
        id: "s11".into(),
        state: State::Unclear("only a PDF".into()),
        ..<_>::default()
    };
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&render(&project, &results)).shows("#tiles div", "Without a score1");

    browser.tab_to("#grid").press("ArrowUp ArrowRight Enter");
    assert_eq!(browser.texts(ROWS)[..4], ["s11", "s4", "s9", "s3"]);
    browser.press("Enter").shows("[aria-sort=descending]", "Score");
    assert_eq!(browser.texts(ROWS)[..4], ["s0", "s5", "s10", "s1"]);

    browser.press("n").shows("[aria-selected]", "WA").shows("#detail", "s1: wrong answer");
    browser.shows(".answer mark", "right").shows(".output mark", "wrong");
    browser.shows(".command", "--only c0 -- cat");
    browser.press("Enter").shows("#detail:focus", "c0").press("Escape").shows("#grid:focus", "s0");

    browser.press("/ S 1 Enter").shows("#shown", "3 of 12 students");
    assert_eq!(browser.texts(ROWS), ["s10", "s1", "s11"]);
    browser.tab_to(".histogram button").press("Enter").shows("#subset", "Score 0 to 10");
    assert_eq!(browser.texts(ROWS), ["s4", "s9"]);
    browser.press("Escape").shows("#shown", "12 students");
    assert_eq!(browser.texts(ROWS).len(), 12);

    browser.click(".mark.bad").shows("#detail", "s1: wrong answer");
    browser.click(".lead").shows("#detail pre", "only a PDF");
    assert_eq!(browser.texts(ROWS), ["s11"]);
    browser.press("/ x").shows("#grid", "Nothing matches");
}

#[test]
fn only_the_visible_part_of_a_large_table_exists() {
    let project = Project::new();
    let (class, mut run) = (class(&project, 300, 100), class(&project, 1, 20_000));
    run.submissions[0].cases[15_000].verdict = Verdict::TimeLimit;
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&render(&project, &class)).tab_to("#grid").press("^End");
    browser.shows("#detail h2", "c99").shows("#detail", "s299").shows("[aria-selected]", "✓");
    assert!(browser.texts("[role=gridcell]").len() < 2000);

    browser.open(&render(&project, &run)).shows("[aria-selected]", "c15000");
    assert!(browser.texts(ROWS).len() < 50);
    browser.click(".histogram .warn").shows("#shown", "1 of 20,000 cases");
}

#[test]
fn users_text_stays_text_and_nothing_else_may_run() {
    let project = Project::new();
    project.case(HOSTILE_NAME, HOSTILE, "ok\n");
    project.run(&["run", "--html", "run.html", "--", "tee", "/dev/stderr"]).verdicts("WA");
    let mut class = class(&Project::new(), 2, 1);
    let text = String::from_utf8_lossy(HOSTILE).into_owned();
    class.submissions[0] =
        Submission { name: Some(text), state: State::Unclear(HOSTILE.into()), ..<_>::default() };
    let Some(mut browser) = Browser::start() else { return };

    browser.open(&project.path("run.html")).shows(ROWS, HOSTILE_NAME);
    browser.shows(".output", "</script><img src=x>").shows("pre", r"\xFF\x00\x1B[2J");
    assert_eq!((browser.texts("img").len(), browser.texts("script").len()), (0, 2));
    browser
        .open(&render(&project, &class))
        .shows(ROWS, "<img src=x>")
        .shows(".lead", "<img src=x>");
    assert_eq!((browser.texts("img").len(), browser.texts("script").len()), (0, 2));

    let markup = "try { document.body.innerHTML = '<b>'; } catch (error) { error.name }";
    assert_eq!(browser.eval(markup), "TypeError");
    assert_eq!(browser.eval("fetch('data:,x').then(() => 'loaded', () => 'refused')"), "refused");
}

#[test]
fn the_slider_shows_every_second_of_the_game() {
    let project = Project::new();
    project.snake().copy(compiled("snake/mistakes.c", &["-DMISTAKE=1"]), "wrong");
    project.run(&["run", "./wrong", "--only", "sample/3", "--html", "run.html"]).verdicts("WA");
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("run.html")).shows(".caption", "ends in second 13");
    assert_eq!(browser.texts(".crash").len(), 1);

    browser.tab_to("[type=range]").press("Home");
    let path = "1,1 1,2 1,3 1,4 1,5 1,6 1,7 1,8 1,9 2,9 3,9 3,8 2,8".split(' ');
    let lengths = [1, 2, 3, 3, 4, 5, 6, 6, 6, 6, 6, 6, 6];
    for (second, (head, length)) in path.zip(lengths).enumerate() {
        let head = head.replace(',', ", column ");
        let caption = format!("second {second}: the head is at row {head}; length {length}.");
        browser.shows(".caption", &caption);
        assert_eq!(browser.texts(".apple").len(), 6 - length);
        browser.press("ArrowRight");
    }
    let body = browser.eval("document.querySelector('.body').getAttribute('points')");
    assert_eq!(body, "8,1 9,1 9,3 8,3 8,2");
}

#[test]
fn results_without_a_table_say_what_there_is() {
    let project = Project::new();
    project.case("1", "1\n", "1\n").file("cases/2.in", "2\n").file("bad.c", "int main( {");
    project.grader(&["check", "--html", "check.html"]).exits(1);
    let mut stopped = results(&project.run(&["run", "bad.c", "--only", "1"]));
    stopped.complete = false;
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("check.html")).shows(".finding", "cases/2.in");
    browser.shows("#tiles div", "Errors1");
    browser.open(&render(&project, &stopped)).shows("#detail pre", "bad.c:1");
    project.grader(&["run", "bad.c", "--only", "1", "--html", "bad.html"]).exits(1);
    browser.shows("#incomplete:not([hidden])", "Incomplete");
    browser.open(&project.path("bad.html")).shows("#listing mark", "int main( {");
}

#[test]
fn grading_writes_a_page_whose_triage_leads_to_the_students() {
    let project = Project::new();
    project.case("1", "yes\n", "yes\n").file("class/right.sh", "#!/bin/sh\ncat\n");
    project.file("class/loud.sh", "#!/bin/sh\necho YES\n").grader(&["grade", "class"]).exits(0);
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("grades/report.html")).shows("#shown", "2 students");
    browser.click(".tabs > :last-child").shows(".tabs [aria-pressed=true]", "form of their output");
    browser.tab_to(".open .lead").press("Enter").shows(".output", "YES");
    assert_eq!(browser.texts(ROWS), ["loud"]);
}

#[test]
fn each_problem_of_a_set_keeps_its_own_limit_language_and_cases() {
    let project = Project::new();
    project.file(
        "grader.toml",
        "[problems.a]\nlimits.time = '1s'\n[problems.b]\nlimits.time = '9s'\n",
    );
    for case in ["a/1", "b/1", "b/2"] {
        project.file(format!("{case}.in"), "1\n").file(format!("{case}.ans"), "1\n");
    }
    project.file("class/s1/a.sh", "cat").file("class/s1/b.sh", "cat").file("class/s2/a.sh", "cat");
    project.grader(&["grade", "class"]).exits(0);
    let mut results = casegrader::report::json::read(&project.path("grades/results.json")).unwrap();
    for problem in &mut results.problems {
        let limit = problem.submissions[0].limits.unwrap().cpu;
        problem.submissions[0].cases[0].cpu = limit / 2;
    }
    let page = project.path("set.html");
    casegrader::base::atomic::write(&page, |out| html::write(&results, out)).unwrap();
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page).click(".mark.good").shows("#detail h2", "a/1");
    browser.shows("#detail", "50% of the limit").shows(".command", "--problem a");
    browser.press("ArrowRight").shows("#detail h2", "b/1").shows("#detail", "50% of the limit");
    browser.fill("#filter", "shell").shows("#shown", "2 students");
    browser.choose("#verdict", "MISSING").shows("#shown", "1 of 2");
    browser.click(ROWS).shows("#detail", "1 of 3 cases passed");
}
