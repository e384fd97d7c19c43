//! The page of a class that has several problems.

use super::ROWS;
use super::browser::Browser;
use crate::support::Project;

const CASE: &str = "a_group_of_large_cases/2";

/// Everyone passes `sum`. `bo` fails one case of `sum2`, `cy` lacks it, and `di`'s does not compile.
fn graded() -> Project {
    let project = Project::new();
    project
        .file("grader.toml", "[report]\ntitle = 'Homework 3'\n[problems.sum]\n[problems.sum2]\n");
    for (case, text) in [("sum/1", "1\n"), ("sum2/1", "1\n"), (&format!("sum2/{CASE}"), "2\n")] {
        project.file(format!("{case}.in"), text).file(format!("{case}.ans"), text);
    }
    for student in ["ann", "bo", "cy", "di"] {
        project.file(format!("class/{student}/sum.sh"), "cat\n");
    }
    project.file("class/ann/sum2.sh", "cat\n").file("class/bo/sum2.sh", "echo 1\n");
    project.file("class/di/sum2.c", "int main( {\n");
    project.file("grades/adjustments.csv", "id,points,comment\nbo,-5,copied\n");
    project.grader(&["grade", "class"]).exits(0);
    project
}

#[test]
fn a_problems_cases_find_all_who_lack_or_fail_it() {
    let project = graded();
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("grades/report.html")).shows("h1", "Homework 3");
    assert!(browser.texts(".case")[2].starts_with(&format!("sum2/{CASE}")));
    browser.choose("#verdict", "!").fill("#case-filter", "sum2");
    assert_eq!(browser.texts(ROWS), ["bo", "cy", "di"]);
    assert_eq!(browser.click(ROWS).texts("#detail h3")[0], "Adjustment");
    browser.shows("#detail pre", "-5, copied (it was 150)");
    assert_eq!(browser.choose("#verdict", "CE").texts(ROWS), ["di"]);
    browser.shows("#detail", "1 of 3 cases passed").shows("#file :checked", "sum2: sum2.c");
    browser.choose("#verdict", "!").fill("#case-filter", "sum").shows("#shown", "0 of 4");
}

#[test]
fn the_hardest_cases_are_ranked_over_all_problems() {
    let project = graded();
    project.file("class/ann/sum.sh", "echo 0\n").grader(&["grade", "class"]).exits(0);
    let Some(mut browser) = Browser::start() else { return };
    let leads = browser.open(&project.path("grades/report.html")).texts(".lead");
    let ranked = Vec::from_iter(leads.iter().filter(|lead| lead.ends_with('%')));
    assert_eq!(ranked, [&format!("sum2: {CASE}1/250%"), "sum: 13/475%"]);
}

#[test]
fn a_link_leads_to_the_same_student_after_another_grading() {
    let project = graded();
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&project.path("grades/report.html")).click(".tabs > :nth-child(2)");
    let link = browser.click(".open .lead").shows("#detail h2", "di").eval("location.href");
    let mut follow = |selector, text| {
        project.grader(&["grade", "class"]).exits(0);
        browser.go_to("about:blank").go_to(link.as_str().unwrap()).shows(selector, text);
        browser.texts("#stale").concat()
    };
    project.file("class/cy/sum2.c", "int main( { {\n");
    assert_eq!(follow("#detail h2", "di"), "");
    project.file("class/di/sum2.c", "int main(void) { return 0; }\n");
    assert!(follow("#detail h2", "di").contains("its filter is dropped"));
    std::fs::remove_dir_all(project.path("class/di")).unwrap();
    assert!(follow("#detail", "no such student").contains("The link is to di"));
}
