//! Working from the page: finding a student, sharing a view, printing, and a small screen.

use base64::prelude::{BASE64_STANDARD, Engine};
use casegrader::doubt::Doubt;
use casegrader::results::{Grade, ProblemResults, State, Submission, Verdict};
use serde_json::json;

use super::browser::Browser;
use super::{ROWS, class, render};
use crate::support::{Project, has};

const CURSOR_IS_IN_VIEW: &str = "(({top, bottom}) => top >= 0 && bottom <= innerHeight + 1)(
    document.querySelector('[aria-selected]').getBoundingClientRect())";

/// The nth student fails the first n % 5 of 12 cases.
fn named_class(project: &Project) -> ProblemResults {
    let mut results = class(project, 155, 12);
    let names = [
        ("208", "José Núñez"),
        ("1208", "Kim Minji"),
        ("77", "김민지"),
        ("78", "Søren Łuk"),
        ("79", "Ayşe Yıldız"),
    ];
    for (student, (id, name)) in results.submissions.iter_mut().skip(1).zip(names) {
        (student.id, student.name) = (id.into(), Some(name.into()));
    }
    results
}

#[test]
fn a_search_ignores_accents_and_word_order_and_the_details_follow_it() {
    let project = Project::new();
    let page = render(&project, &named_class(&project));
    let Some(mut browser) = Browser::start() else { return };
    // The cursor stays on the heading that was sorted by.
    browser.open(&page).tab_to("#grid").press("ArrowUp ArrowRight Enter");
    for (query, name) in [
        ("jose", "José Núñez"),
        ("minji kim", "Kim Minji"),
        ("208", "José Núñez"),
        ("soren luk", "Søren Łuk"),
        ("yildiz", "Ayşe Yıldız"),
        ("김미", "김민지"),
    ] {
        browser.fill("#filter", "no such name").shows("#detail", "No student matches");
        browser.fill("#filter", query).shows("#shown", "1 of 155").shows("#detail h2", name);
    }
    // Enter ends the composing of a syllable, and must leave the focus where it is.
    let composing = json!({"text": "ㅈ", "selectionStart": 1, "selectionEnd": 1});
    browser.call("Input.imeSetComposition", composing);
    browser.press("Enter");
    assert_eq!(browser.eval("document.activeElement.id"), "filter");
}

#[test]
fn a_verdict_is_looked_for_only_in_the_chosen_cases() {
    let project = Project::new();
    let page = render(&project, &named_class(&project));
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page).choose("#verdict", "!").shows("#shown", "124 of 155");
    browser.fill("#case-filter", "c3").shows("#shown", "31 of 155");
    // The whole name of a case means that case, and not c10 and c11 too.
    browser.fill("#case-filter", "c1").shows("#shown", "93 of 155");
    assert_eq!(browser.texts(".case .clipped"), ["c1"]);
}

#[test]
fn the_address_gives_the_same_view_again() {
    let project = Project::new();
    let page = render(&project, &named_class(&project));
    let Some(mut browser) = Browser::start() else { return };
    let view = |browser: &mut Browser| {
        [ROWS, "#detail", "#shown", "[aria-sort]", ".case"].map(|part| browser.texts(part).concat())
    };
    browser.open(&page).click(".lead").press("ArrowUp Home Enter Enter");
    browser.fill("#filter", "10").fill("#case-filter", "c").press("Enter n n n");
    let (before, address) = (view(&mut browser), browser.eval("location.href"));
    assert!(before[1].contains(": wrong answer"), "{}", before[1]);
    browser.go_to("about:blank").go_to(address.as_str().unwrap());
    assert_eq!(view(&mut browser), before);
}

#[test]
fn the_page_ranks_the_cases_and_gives_the_cause_of_a_low_score() {
    let project = Project::new();
    let mut results = class(&project, 10, 4);
    let (state, grade) = (
        State::CompileError("a.c:1: error: expected ';'".into()),
        results.submissions[4].grade.clone(),
    );
    results.submissions[5] = Submission { state, grade, ..Submission::new("typo") };
    results.submissions[6] = Submission {
        state: State::Judged(Verdict::RuntimeError),
        grade: Grade { withheld: true, ..Grade::default() },
        doubts: vec![Doubt::NotInstalled("numpy".into())],
        ..Submission::new("np")
    };
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&render(&project, &results));
    browser.shows(".tabs [aria-pressed=true]", "Needs review").shows(".open .lead", "needs numpy");
    browser.click(".open .lead").shows("#detail pre", "needs numpy");

    browser.click(".tabs > :nth-child(2)");
    assert_eq!(browser.texts(".open .lead")[1..], ["c12/825%", "c24/850%", "c36/875%"]);
    browser.click(".open li:last-child .lead");
    assert_eq!(browser.texts(ROWS), ["s4", "s9"]);
    browser.click(ROWS).shows("#detail h3", "on c0").shows("#detail .output", "wrong");

    browser.click(".tabs > :nth-child(3)").shows(".open pre", "expected ';'");
    browser.click(".open .lead").shows("#detail h3", "It does not compile");
}

fn printed(browser: &mut Browser, project: &Project) -> String {
    let pdf = browser.call("Page.printToPDF", json!({}));
    project.file("page.pdf", BASE64_STANDARD.decode(pdf["data"].as_str().unwrap()).unwrap());
    project.shell("pdftotext -layout page.pdf -").exits(0).stdout.clone()
}

#[test]
fn a_pdf_has_whole_ids_and_remarks_beside_many_groups_and_a_runs_evidence() {
    let project = Project::new();
    let Some(mut browser) = Browser::start().filter(|_| has("pdftotext")) else { return };
    for groups in [8, 30] {
        let mut results = class(&project, 3, 2);
        for (number, student) in results.submissions.iter_mut().enumerate() {
            (student.id, student.name) = (format!("202700123{number}"), Some("Ayşe Yıldız".into()));
            student.missing_imports = vec!["numpy".into()];
            student.notes = vec!["handed in on paper as well".into()];
            let group = |number| {
                let name = format!("exercise_{number}");
                json!({"name": name, "verdict": "AC", "score": 12.5, "passed": 1, "cases": 1})
            };
            student.grade.groups =
                serde_json::from_value((0..groups).map(group).collect()).unwrap();
        }
        let text = printed(browser.open(&render(&project, &results)), &project);
        let count = |part| text.matches(part).count();
        assert_eq!((count("on paper as well"), count("12.5")), (3, 3 * groups), "{text}");
        assert!(text.contains("2027001230") && text.contains("exercise_7"), "{text}");
        browser.shows(".lead", "2027001231 (Ayşe Yıldız)").shows(".head", "exercise_0");
    }
    project.case("2", "the input\n", "the answer\n");
    project.run(&["run", "--html", "run.html", "--", "echo", "right"]).verdicts("AC WA");
    let text = printed(browser.open(&project.path("run.html")), &project);
    assert!(
        ["the input", "the answer", "+ output"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn a_command_under_test_passes_or_fails_as_in_the_terminal() {
    let project = Project::new();
    project.case("1", "a\n", "a\n").case("2", "b\n", "c\n");
    project.file("grader.toml", "command = 'cat'\n[[case]]\nname = '2'\nxfail = true\n");
    project.grader(&["run", "--html", "run.html"]).exits(0);
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("run.html")).shows("#tiles div", "ResultPASS");
    assert_eq!(browser.texts(".row .badge"), ["PASS", "XFAIL"]);
    assert_eq!(browser.choose("#verdict", "!").texts(ROWS), ["2"]);
}

#[test]
fn names_and_scores_stay_however_far_the_table_is_scrolled() {
    let project = Project::new();
    let page = render(&project, &class(&project, 3, 200));
    let Some(mut browser) = Browser::start() else { return };
    let lefts = "[...document.querySelectorAll('.pinned')].map(it => it.getBoundingClientRect().x)";
    let before = browser.open(&page).eval(lefts);
    browser.tab_to("#grid").press("End").shows("#detail h2", "c199");
    assert_eq!(browser.eval(lefts), before);
    assert_eq!(browser.texts(".head .pinned"), ["Student", "Score"]);
}

#[test]
fn a_pdf_has_every_student_and_score_however_the_table_was_left() {
    let project = Project::new();
    let page = render(&project, &class(&project, 155, 80));
    let Some(mut browser) = Browser::start().filter(|_| has("pdftotext")) else { return };
    browser.open(&page).fill("#filter", "s1").press("Enter ^End");
    let text = printed(&mut browser, &project);
    let rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    for number in 0..155 {
        let (id, score) = (format!("s{number}"), (100 - 25 * (number % 5)).to_string());
        assert!(rows.iter().any(|row| row.starts_with(&[&id, &score])), "{id} is not in {text}");
    }
}

#[test]
fn the_window_follows_the_cursor_and_a_phone_shows_many_rows() {
    let project = Project::new();
    let page = render(&project, &named_class(&project));
    let Some(mut browser) = Browser::start() else { return };
    for (width, height) in [(1280, 720), (360, 640)] {
        let screen =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser.go_to("about:blank").open(&page).tab_to("#grid");
        for _ in 0..30 {
            assert_eq!(browser.press("ArrowDown").eval(CURSOR_IS_IN_VIEW), true);
        }
        assert!(browser.texts(ROWS).len() >= 10);
        assert_eq!(browser.eval("document.documentElement.scrollWidth <= innerWidth"), true);
    }
}
