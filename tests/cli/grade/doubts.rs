//! A lost point needs the student's own fault.

use super::*;
use crate::support::has;

const NEEDS_A_MODULE: &str = "import no_such_course_library\nprint(2 * int(input()))\n";

#[test]
fn a_failure_in_doubt_gives_no_score_says_why_everywhere_and_is_not_reused() {
    if !has("python3") {
        return;
    }
    let project = doubling(2);
    project.file("class/a.py", NEEDS_A_MODULE).file("class/b.sh", SQUARES);
    for _ in 0..2 {
        let run = grade(&project, &["--junit", "junit.xml"]);
        scores(run.exits(2).says("Need a person").says("no_such_course_library"), "a=- b=50");
        assert_eq!(run.column("reused"), [false, false]);
    }
    for file in ["grades/gradebook.csv", "grades/report.html", "junit.xml"] {
        assert!(project.read(file).contains("not installed here"), "{file}");
    }
    assert!(!project.read("grades/feedback/a.txt").contains("no_such_course_library"));

    scores(grade(&project, &["--accept-doubtful"]).exits(0), "a=0 b=50");
    scores(grade(&project, &[]).exits(2), "a=- b=50");
    project.file("grades/adjustments.csv", "id,score\na,70\n");
    scores(grade(&project, &[]).exits(0), "a=70 b=50");

    let run = project.run(&["run", "class/a.py", "--gradescope", "scope.json"]);
    scores(run.exits(2).says("--accept-doubtful"), "class/a.py=-");
    assert!(!project.read("scope.json").contains("\"score\""));
    scores(project.run(&["run", "class/a.py", "--accept-doubtful"]).exits(1), "class/a.py=0");
}

#[test]
fn a_doubt_that_costs_no_point_needs_nobody() {
    if !has("python3") {
        return;
    }
    let project = doubling(2);
    project.file("class/a.py", "if input() == '1':\n    import no_such_course_library\nprint(5)\n");
    let all = "[[group]]\nname = 'all'\ncases = ['*']\npoints = 10\nscoring = 'all'\n";
    scores(grade(project.file("grader.toml", all), &[]).exits(0), "a=0");
}

#[test]
fn a_whole_class_that_does_not_build_is_the_set_up_s_fault() {
    let project = doubling(1);
    for id in ["a", "b", "c", "d"] {
        project.file(format!("class/{id}.c"), "int main( {");
    }
    scores(grade(&project, &[]).exits(0), "a=0 b=0 c=0 d=0");
    let run = grade(project.file("class/e.c", "int main( {"), &[]);
    scores(run.exits(2).says("no program of the class builds"), "a=- b=- c=- d=- e=-");

    project.shell("for k in 1 2; do grader grade class --out parts --shard $k/2; done");
    let merged = ["report", "parts/results-1-of-2.json", "parts/results-2-of-2.json"];
    scores(project.run(&merged).exits(2), "a=- b=- c=- d=- e=-");
    scores(grade(project.file("class/f.sh", RIGHT), &[]).exits(0), "a=0 b=0 c=0 d=0 e=0 f=100");
}

#[test]
fn a_limit_that_the_reference_passes_too_is_the_set_up_s_fault() {
    let project = doubling(2);
    let verbose = format!("{RIGHT}[ $n = 1 ] || printf '%5000s'\n");
    project.file("grader.toml", "reference = 'model.sh'\n[limits]\noutput = '1KiB'\n");
    project.file("model.sh", &verbose).file("class/a.sh", &verbose).file("class/b.sh", "exit 1");
    for _ in 0..2 {
        let run = grade(&project, &[]);
        scores(run.exits(2).says("the reference fails in the same way"), "a=- b=0");
        assert_eq!(run.column("reused")[1], false);
    }
    scores(project.run(&["run", "class/a.sh", "--gradescope", "g.json"]).exits(2), "class/a.sh=-");
    scores(grade(project.file("class/c.sh", RIGHT), &[]).exits(0), "a=50 b=0 c=100");
}
