//! Scores, triage, the gradebook, feedback and adjustments.

use std::process::Command;

use super::*;
use crate::support::{has, shipped};

#[test]
fn the_example_class_shows_each_kind_of_triage() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    let run = grade(project.snake().copy(shipped("examples/class"), "class"), &[]);
    run.exits(0)
        .says("`prompts = \"ignore\"` under [compare]: prints-a-prompt\n")
        .says("tail-moves-first, tail-moves-first-in-c: wrong on")
        .says("a snake whose tail moves before its head")
        .says("an eaten apple stays on the board")
        .says("Identical sources\n  copy-of-correct, correct\n")
        .says("seconds")
        .says("3 with full marks");
    assert_eq!(student(&run, "does-not-compile")["score"], 0.0);
    assert_eq!(student(&run, "crashes-without-apples")["verdict"], "RE");
    let header = "id name score max_score verdict samples rules limits generated";
    assert_eq!(rows(&project.read("grades/gradebook.csv"))[0].join(" "), header);
    assert!(!project.read("grades/feedback/apple-stays.txt").contains("eaten"));
    grade(&project, &[]).says("0 cases run").says("an eaten apple stays on the board");
}

#[test]
fn a_case_that_nearly_all_fail_is_flagged() {
    let project = doubling(2);
    project.case("odd", "7\n", "15\n");
    for number in 1..=4 {
        project.file(format!("class/s{number}.sh"), format!("{RIGHT}# {number}"));
    }
    project.file("class/s5.sh", "read n; printf $((n * 2))");
    project.file("class/spaces.sh", "read n; echo ' '$((n == 7 ? 15 : n * 2))");
    let run = grade(&project, &[]);
    run.exits(0).says("whitespace: spaces\n").says("s1, s2, s3, s4, s5: wrong on 1 case");
    let flagged: Vec<_> = run.stdout.lines().filter(|it| it.contains("nearly all fail")).collect();
    assert!(matches!(flagged[..], [line] if line.starts_with("  odd  0/6")), "{run}");
    run.never_says("Identical");
}

#[test]
fn a_broken_case_stops_the_grading_before_it_costs_marks() {
    let project = doubling(2);
    project.file("class/s1.sh", RIGHT).file("model.sh", RIGHT).case("3", "3\n", "7\n");
    grade(&project, &["--reference", "model.sh"]).exits(2).says("3.out").says("nobody was graded");
    std::fs::remove_file(project.path("cases/3.out")).unwrap();
    grade(&project, &[]).exits(2).says("3.in").says("nobody was graded");
    assert_eq!(names(&project, "grades"), [".grader"]);
}

#[test]
fn one_students_loop_crash_or_flood_costs_nobody_else() {
    let project = doubling(2);
    project
        .file("grader.toml", "[limits]\ntime = '300ms'\noutput = '1MiB'\n")
        .file("class/crash.sh", "kill -SEGV $$")
        .file("class/fine.sh", RIGHT)
        .file("class/flood.sh", "exec head -c 50000000 /dev/zero")
        .file("class/loop.sh", "while ((SECONDS < 20)); do :; done");
    let run = grade(&project, &["-j", "3"]);
    scores(run.exits(0), "crash=0 fine=100 flood=0 loop=0");
    let verdicts: Vec<_> = students(run.json()).iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["RE", "AC", "OLE", "TLE"]);
}

#[test]
fn a_student_reads_neither_a_classmate_nor_the_grades() {
    let project = doubling(1);
    let (class, grades) = (project.path("class"), project.path("grades"));
    let spy = format!(
        "cat {}/honest.sh {}/gradebook.csv {}/*/*/honest.sh 2>/dev/null; {RIGHT}",
        class.display(),
        grades.display(),
        project.path("../tmp").display()
    );
    project.file("grader.toml", "[sandbox]\nread = ['.', '../tmp']\n");
    project.file("class/honest.sh", RIGHT).file("class/spy.sh", spy);
    for _ in 0..2 {
        scores(&grade(&project, &["--fresh"]), "honest=100 spy=100");
    }
    scores(&grade(&project, &["--no-sandbox"]), "honest=100 spy=0");
}

#[test]
fn a_score_is_rounded_once_and_the_same_everywhere() {
    for (cases, one_passed) in [(3, "3.33"), (13, "0.77")] {
        let project = doubling(cases);
        project.file("grader.toml", "[[group]]\nname = 'all'\ncases = ['*']\npoints = 10\n");
        let run = grade(project.file("class/all.sh", RIGHT).file("class/one.sh", SQUARES), &[]);
        scores(run.says(&format!("{one_passed} / 10")), &format!("all=10 one={one_passed}"));
        let gradebook = rows(&project.read("grades/gradebook.csv"));
        assert_eq!(gradebook[1], ["all", "", "10", "10", "AC", "10"]);
        assert_eq!(gradebook[2], ["one", "", one_passed, "10", "WA", one_passed]);
        assert!(
            project
                .read("grades/feedback/one.txt")
                .contains(&format!("score     {one_passed} / 10"))
        );
        for file in ["grades/results.json", "grades/report.html"] {
            assert!(project.read(file).contains(&format!("\"score\":{one_passed},")), "{file}");
        }
    }
}

#[test]
fn names_and_output_stay_text() {
    let project = doubling(1);
    let people = ["학생 하나", "Last, First", "=1+1", "<script>x", "::error::x", "a;@SUM(1)"];
    for (number, name) in (1..).zip(people) {
        let program = "echo '::error::a'; echo '##[error]b' >&2; printf '\\033[2J'";
        project.file(format!("class/{name}_{number}_assignsubmission_file/hw.sh"), program);
    }
    project.file("class/-2+3.c", "#error ##[error]c\n").file("class/::error::d.pdf", "");
    let run = grade(&project, &[]);
    let appeal = grade(&project, &["--student", "5"]);
    for log in [run.exits(2), appeal.says("error::a")] {
        log.never_says("##[").never_says("\x1b");
        assert!(log.stdout.lines().all(|line| !line.trim_start().starts_with("::")), "{log}");
    }
    let gradebook = project.read("grades/gradebook.csv");
    assert!(gradebook.starts_with("\u{feff}id,"));
    let gradebook = rows(&gradebook);
    let shown: Vec<_> = gradebook[2..8].iter().map(|row| &row[1]).collect();
    assert_eq!(
        shown,
        ["학생 하나", "Last, First", "'=1+1", "<script>x", r"\x3A:error::x", "a;'@SUM(1)"]
    );
    assert_eq!(gradebook[1][0], "'-2+3");
    assert!(!project.read("grades/report.html").contains("<script>x"));
}

#[test]
fn feedback_holds_nothing_of_hidden_cases_or_of_other_students() {
    let project = Project::new();
    project
        .case("sample/1", "shown-input\n", "shown-answer\n")
        .case("telling-name", "SECRET 173\n", "hidden-answer\n")
        .file("class/echoes.sh", "cat")
        .file("class/exits.sh", "read a b; exit ${b:-0}")
        .file("class/shouts.sh", "cat >&2; echo $0 >&2; exit 9")
        .file("class/twin.sh", "cat >&2; echo $0 >&2; exit 9");
    grade(&project, &[]).exits(0).says("Identical sources");
    let results = project.read("grades/results.json");
    assert!(results.contains("SECRET") && results.contains("exit code 173"));
    for (id, verdict) in [
        ("echoes", "wrong answer"),
        ("exits", "crashed"),
        ("shouts", "crashed"),
        ("twin", "crashed"),
    ] {
        let feedback = project.read(format!("grades/feedback/{id}.txt"));
        assert!(
            feedback.contains(&format!("hidden cases: 0 of 1 passed (1 {verdict}")),
            "{feedback}"
        );
        assert!(feedback.contains("shown-input"), "{feedback}");
        let others = ["echoes", "exits", "shouts", "twin"].into_iter().filter(|other| *other != id);
        for secret in others.chain(["SECRET", " 173", "hidden-answer", "telling", " ms"]) {
            assert!(!feedback.contains(secret), "{secret} in {feedback}");
        }
    }
}

#[test]
fn a_failed_checker_gives_no_score_tells_the_student_nothing_and_is_tried_again() {
    let project = doubling(1);
    project.file("class/s1.sh", RIGHT).file("check.sh", "echo SECRET >&2; exit 99");
    for _ in 0..2 {
        let run = grade(&project, &["--checker", "check.sh", "--protocol", "testlib"]);
        scores(run.exits(2).says("Needs review").says(" 0 reused"), "s1=-");
    }
    let feedback = project.read("grades/feedback/s1.txt");
    assert!(feedback.contains("could not judge") && !feedback.contains("SECRET"), "{feedback}");
}

#[test]
fn every_student_gets_a_feedback_file_of_their_own() {
    let project = doubling(1);
    let long = "x".repeat(245);
    for id in ["Ab", "ab", "a:b", "a?b", "nul", "-rf", "plain", &long] {
        project.file(format!("class/{id}.sh"), RIGHT);
    }
    grade(&project, &[]).exits(0);
    let files = names(&project, "grades/feedback");
    let folded: std::collections::BTreeSet<_> = files.iter().map(|it| it.to_lowercase()).collect();
    assert_eq!(folded.len(), 8);
    assert_eq!(Vec::from_iter(files.iter().filter(|it| !it.contains('~'))), ["plain.txt"]);
    assert!(files.iter().all(|it| !it.contains([':', '?']) && !it.starts_with('-')));

    std::fs::remove_file(project.path("class/plain.sh")).unwrap();
    grade(&project, &[]).exits(0);
    assert!(!project.path("grades/feedback/plain.txt").exists());
}

#[test]
fn an_appeal_is_repeated_from_a_zip_and_leaves_the_grades_alone() {
    let project = doubling(3);
    let download = zip_of(&[("it's s1.sh", SQUARES.as_bytes()), ("s2.sh", SQUARES.as_bytes())]);
    let run = grade(project.file("class", download), &["--time-limit", "2s"]);
    let record = student(&run, "s2");
    assert_eq!(record["limits"]["cpu_ms"], 2000.0);
    assert!(record["program"]["toolchain"].as_str().unwrap().contains("bash"));
    assert_eq!(record["program"]["source_hash"].as_str().unwrap().len(), 32);
    let files = || ["grades/results.json", "grades/gradebook.csv"].map(|file| project.read(file));
    let before = files();

    let command = run.stdout.lines().find_map(|line| line.trim().strip_prefix("see it: ")).unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-c", command]).current_dir(project.path(""));
    let appeal = Run::from(shell.env("XDG_CACHE_HOME", project.path("../cache")).output().unwrap());
    appeal
        .exits(0)
        .says("it's s1")
        .says("judging   2 s")
        .says("expected 2, got 1")
        .never_says("s2");

    scores(grade(&project, &["--only", "2"]).exits(0).says("no gradebook"), "it's s1=- s2=-");
    grade(&project, &["--student", "s3"]).exits(2).says("no student has the id `s3`");
    assert_eq!(files(), before);
}

#[test]
fn adjustments_are_applied_once_and_never_written() {
    let project = doubling(2);
    project.file("class/007.sh", RIGHT).file("class/half.sh", SQUARES).file("class/pdf.pdf", "");
    let file = "id,points,comment\n7,-10,late\n007,+0.5,\"neat, clear\"\nhalf,-80,\npdf,-10,late\n";
    project.file("grades/adjustments.csv", file);
    for _ in 0..2 {
        scores(grade(&project, &[]).exits(2), "007=90.5 half=0 pdf=-");
    }
    assert_eq!(project.read("grades/adjustments.csv"), file);
    let row = ["007", "", "90.5", "100", "AC", "-9.5", "late; neat, clear", ""];
    assert_eq!(rows(&project.read("grades/gradebook.csv"))[1], row);
    assert!(project.read("grades/feedback/007.txt").contains("-9.5, late; neat, clear"));

    let saved = "\u{feff}Week 1\r\n\r\nID;Points;Comment;Score\r\npdf;\u{2212}2,5;on paper;\r\npdf;;;80\r\n;;;\r\n";
    project.file("grades/adjustments.csv", saved);
    scores(grade(&project, &[]).exits(0).says("pdf: none → 77.5"), "007=100 half=50 pdf=77.5");
    std::fs::remove_file(project.path("class/pdf.pdf")).unwrap();
    scores(&grade(project.file("class/pdf.sh", RIGHT), &[]), "007=100 half=50 pdf=-");
}

#[test]
fn a_faulty_adjustment_is_refused_before_anything_runs() {
    let project = doubling(1);
    project.file("class/s01.sh", RIGHT);
    for (file, message) in [
        ("id,points\n\ns02,1\n", "a.csv:3: no student has the id `s02`"),
        ("id,points\ns01,five\n", "a.csv:2: `five` under `points` is not a number"),
        ("id;points\ns01;1,500\n", "could be thousands or decimals"),
        ("id,points,comment,score\ns01,-5,see cases 1,2\n", "both points and a score"),
        ("id,points,comment\ns01,-2,5,late\n", "more cells than the header"),
        ("id,points,comment\ns01,1,\"a\ns01,2,b\n", "never closed"),
        ("id,score\ns01,1\ns01,2\n", "a.csv:3: the score of `s01` is set a second time"),
        ("s01,1,a\n", "no row names the columns"),
    ] {
        grade(project.file("a.csv", file), &["--adjustments", "a.csv"]).exits(2).says(message);
    }
    assert!(Command::new("mkfifo").arg(project.path("pipe")).status().unwrap().success());
    grade(&project, &["--adjustments", "pipe"]).exits(2).says("this is a pipe");
    project.file("adjustments.csv", "id,points\ns01,-1\n");
    grade(&project, &[]).exits(2).says("move it to grades/adjustments.csv");
    assert!(!project.path("grades").exists());
    scores(&grade(&project, &["--adjustments", "/dev/null"]), "s01=100");
}

#[test]
fn a_file_that_is_written_is_refused_as_adjustments() {
    let project = doubling(1);
    grade(project.file("class/a.sh", RIGHT), &[]).exits(0);
    grade(&project, &["--adjustments", "grades/gradebook.csv"])
        .exits(2)
        .says("the command reads it");
}

#[test]
fn a_student_with_no_upload_is_given_a_score_through_an_empty_folder() {
    let project = doubling(1);
    project.file("class/a.sh", RIGHT);
    project.file("grades/adjustments.csv", "id,points,score,comment\ns03,,80,on paper\n");
    std::fs::create_dir(project.path("class/s03")).unwrap();
    scores(grade(&project, &[]).exits(0), "a=100 s03=80");
}
