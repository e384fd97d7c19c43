//! A lost point needs the student's own fault.

use super::*;
use crate::support::has;

const NEEDS_A_MODULE: &str = "import msvcrt\nprint(2 * int(input()))\n";

#[test]
fn a_failure_in_doubt_gives_no_score_says_why_everywhere_and_is_not_reused() {
    if !has("python3") {
        return;
    }
    let project = doubling(2);
    project.file("class/a.py", NEEDS_A_MODULE).file("class/b.sh", SQUARES);
    for _ in 0..2 {
        let run = grade(&project, &["--junit", "junit.xml"]);
        scores(run.exits(2).says("Needs review").says("msvcrt"), "a=- b=50");
        assert_eq!(run.column("reused"), [false, false]);
    }
    for file in ["grades/gradebook.csv", "grades/report.html", "junit.xml"] {
        assert!(project.read(file).contains("not installed here"), "{file}");
    }
    assert!(!project.read("grades/feedback/a.txt").contains("msvcrt"));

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
fn an_unknown_module_needs_review_once_the_course_or_another_student_needs_it() {
    if !has("python3") {
        return;
    }
    let project = doubling(1);
    let needs = |module: &str| NEEDS_A_MODULE.replace("msvcrt", module);
    project.file("class/a.py", needs("course")).file("class/typo.py", needs("maht"));
    let run = grade(&project, &[]);
    scores(run.exits(0).says("Import what is not installed").says("maht: typo"), "a=0 typo=0");

    let run = grade(project.file("class/b.py", needs("course")), &[]);
    scores(run.exits(2).says("a, b: got RE, but it needs course"), "a=- b=- typo=0");
    scores(grade(&project, &["--accept-doubtful=b"]).exits(2), "a=- b=0 typo=0");
    scores(grade(&project, &["--accept-doubtful=a,b"]).exits(0), "a=0 b=0 typo=0");
    grade(&project, &["--accept-doubtful=c"]).exits(2).says("no student has the id `c`");
    project.shell("for k in 1 2 3; do grader grade class --out parts --shard $k/3; done");
    let parts = [1, 2, 3].map(|part| format!("parts/results-{part}-of-3.json"));
    scores(&project.run(&["report", &parts[0], &parts[1], &parts[2]]), "a=- b=- typo=0");

    project.file("model.py", needs("course")).file("grader.toml", "reference = 'model.py'");
    project.run(&["run", "class/a.py"]).exits(2).says("it needs course");
    project.file("driver.py", "import course, own").file("own.py", "");
    project.file("grader.toml", "submission.provide = 'driver.py'");
    project.run(&["run", "own.py"]).exits(2).says("it needs course");
}

#[test]
fn a_doubt_that_costs_no_point_needs_nobody() {
    if !has("python3") {
        return;
    }
    let project = doubling(2);
    project.file("class/a.py", "if input() == '1':\n    import msvcrt\nprint(5)\n");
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
