//! What a beginner reads.

use super::*;

#[test]
fn it_opens_with_the_assignment_the_files_the_score_and_the_first_thing_to_mend() {
    let groups = "[[group]]\nname = 'easy'\ncases = ['s*']\npoints = 4\nvisible = true\n\
        [[group]]\nname = 'large'\ncases = ['large/*']\npoints = 6\n";
    let project = assignment(&format!("[report]\ntitle = 'Lab 2'\n{groups}"));
    for number in 100..103 {
        project.case(
            &format!("large/{number}"),
            format!("{number}\n"),
            format!("{}\n", 2 * number),
        );
    }
    project.file("class/kim/hw.sh", SQUARES);
    project.file("class/lee.sh", "read n; [ $n = 101 ] && exit 1; echo $((n * 2))");
    grade(&project, &[]).exits(0);
    let kim = feedback(&project, "kim");
    let opening = "Lab 2\n\nstudent   kim\ngraded    hw.sh\nscore     0 / 10\n\
        first     case sample, wrong answer: line 1: expected 6, got 9\n";
    assert!(kim.starts_with(opening), "{kim}");
    let lee = feedback(&project, "lee");
    holds(
        &lee,
        &[
            "first     hidden cases in group large, crashed",
            "group large: 2 of 3 passed (1 crashed, or ended with an error)\n",
        ],
    );
    lacks(&lee, &["101", "large/"]);
}

#[test]
fn a_failure_shows_warnings_and_hints_and_says_that_text_may_be_lost() {
    let project = assignment("");
    let main = |body: &str| format!("#include <stdio.h>\nint main(void) {{ int n; {body} }}");
    project
        .file("class/crashes.c", main("puts(\"reached\"); *(volatile int *)0 = 1;"))
        .file("class/labels.c", main("scanf(\"%d\", &n); printf(\"Result: %d\\n\", 2 * n);"))
        .file("class/passes.c", main("scanf(\"%d\", &n); if (n = n * 2) printf(\"%d\\n\", n);"))
        .file("class/warned.c", main("scanf(\"%d\", &n); printf(\"%f\\n\", 2 * n);"));
    grade(&project, &[]).exits(0);
    holds(&feedback(&project, "crashes"), &["waits in a buffer", "fflush(stdout)"]);
    holds(&feedback(&project, "labels"), &["amid extra text"]);
    holds(&feedback(&project, "warned"), &["warned.c:2:", "expects argument of type"]);
    lacks(&feedback(&project, "warned"), &["buffer"]);
    lacks(&feedback(&project, "passes"), &["first  ", "warning"]);
}

#[test]
fn a_crash_shows_its_message_above_a_long_trace_and_no_advice_for_the_teacher() {
    if !has("node") {
        return;
    }
    let project = assignment("");
    grade(project.file("class/kim.js", "require('fs').readFileSync('input.txt')"), &[]).exits(0);
    let kim = feedback(&project, "kim");
    holds(&kim, &["Error: ENOENT: no such file or directory", "kim.js:1:", "seems to open a file"]);
    lacks(&kim, &["grader.toml"]);
}
