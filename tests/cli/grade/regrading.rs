//! Grading again: reuse, resuming, edits, and shards.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::eventually;

/// Asserts, for each student in order, which cases were run (`r`) and which reused (`.`).
#[track_caller]
fn ran(run: &Run, expected: &str) {
    let mark = |case: &Value| if case["reused"] == true { '.' } else { 'r' };
    let marks = |it: &Value| String::from_iter(it["cases"].as_array().unwrap().iter().map(mark));
    assert_eq!(Vec::from_iter(students(run.json()).iter().map(marks)).join(" "), expected, "{run}");
}

#[test]
fn only_what_depends_on_a_change_runs_again() {
    let project = doubling(2);
    let c =
        "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }";
    project.file("class/a.c", c).file("class/b.sh", SQUARES);
    ran(&grade(&project, &[]), "rr rr");
    ran(grade(&project, &[]).never_says("moved"), ".. ..");
    ran(&grade(&project, &["--fresh"]), "rr rr");

    ran(grade(project.file("class/b.sh", RIGHT), &[]).says("b: 50 → 100"), ".. rr");
    ran(&grade(project.case("2", "5\n", "10\n"), &[]), ".r .r");
    ran(&grade(project.file("cases/1.out", "3\n"), &[]), "r. r.");
    let run = grade(project.case("0", "0\n", "0\n"), &[]);
    ran(&run, "r.. r..");
    assert_eq!(student(&run, "a")["cases"][1]["verdict"], "WA");

    let config = "[language.c]\nflags = '-O1'\n[[group]]\nname = 'g'\ncases = ['*']\npoints = 3\n";
    let run = grade(project.file("grader.toml", config), &[]);
    ran(&run, "rrr ...");
    scores(&run, "a=2 b=2");
    for flags in [&["--time-limit", "3s"][..], &["--compare", "tokens"], &["--no-sandbox"]] {
        grade(&project, &[]).exits(0);
        ran(&grade(&project, flags), "rrr rrr");
    }
    let checked = ["--checker", "check.sh", "--protocol", "testlib"];
    scores(&grade(project.file("check.sh", "exit 0"), &checked), "a=3 b=3");
    ran(&grade(&project, &checked), "... ...");
    scores(&grade(project.file("check.sh", "exit 1"), &checked), "a=0 b=0");
    assert_eq!(project.read("grades/.grader/journal.jsonl").matches("\"verdict\"").count(), 6);
}

#[test]
fn an_unchanged_class_builds_runs_and_rewrites_nothing() {
    let project = doubling(2);
    let log = |word: &str| format!("echo {word} >> {}\n", project.path("log").display());
    let build = format!("{}echo 'no good' >&2; exit 1", log("build"));
    let language = format!(
        "[language.x]\nextensions = ['x']\ntool = 'sh'\nbuild = ['sh', '-c', {build:?}]\nrun = 'sh'\n"
    );
    project
        .file(
            "grader.toml",
            format!("reference = 'model.sh'\n[validator]\nprogram = 'valid.sh'\n{language}"),
        )
        .file("model.sh", log("reference") + RIGHT)
        .file("valid.sh", log("validator"))
        .file("class/a.sh", log("student") + SQUARES)
        .file("class/b.x", "");
    let logged = || {
        scores(grade(project.file("log", ""), &["--no-sandbox"]).says("no good"), "a=50 b=0");
        let log = project.read("log");
        Vec::from_iter(std::collections::BTreeSet::from_iter(log.lines())).join(" ")
    };
    let inodes = |files: &[&str]| -> Vec<_> {
        files
            .iter()
            .map(|file| project.path("grades").join(file).metadata().unwrap().ino())
            .collect()
    };
    assert_eq!(logged(), "build reference student validator");
    let (edited, read) = (["gradebook.csv", "feedback/a.txt"], ["results.json", "report.html"]);
    let before = inodes(&edited);
    assert_eq!(logged(), "");
    assert_eq!(inodes(&edited), before);
    let before = inodes(&read);
    assert_eq!(logged(), "");
    assert_eq!(inodes(&read), before);

    project.file("valid.sh", log("stricter"));
    assert_eq!(logged(), "reference stricter");
}

#[test]
fn an_edit_to_the_gradebook_or_to_feedback_is_not_lost() {
    let project = doubling(2);
    grade(project.file("class/a.sh", SQUARES), &[]).exits(0);
    let original = project.read("grades/gradebook.csv");
    for (score, copy) in [("75", "gradebook.edited.csv"), ("80", "gradebook.edited-2.csv")] {
        let edited = original.replace("50", score);
        grade(project.file("grades/gradebook.csv", &edited), &[]).exits(0).says(copy);
        assert_eq!(project.read(format!("grades/{copy}")), edited);
        assert_eq!(project.read("grades/gradebook.csv"), original);
    }
    grade(project.file("class/a.sh", RIGHT), &[]).never_says("edited");
    grade(project.file("grades/feedback/a.txt", "Well done."), &[]).exits(0);
    assert_eq!(project.read("grades/feedback-a.edited.txt"), "Well done.");
}

/// A grading that has finished student `a`, and stays in `b` while the file `hold` exists.
fn held_up(project: &Project) -> Child {
    let (hold, reached) = (project.path("hold"), project.path("reached"));
    let waits = format!(
        "touch {}; while [ -e {} ] && ((SECONDS < 50)); do sleep 0.05; done; {RIGHT}",
        reached.display(),
        hold.display()
    );
    project.file("grader.toml", "[limits]\ntime = '60s'\n").file("hold", "");
    project.file("class/a.sh", RIGHT).file("class/b.sh", waits).file("class/c.sh", RIGHT);
    let mut command = project.command(&["grade", "class", "--no-sandbox", "-j1"]);
    let child = command.stdout(Stdio::null()).spawn().unwrap();
    eventually("the second student runs", || reached.exists());
    child
}

#[test]
fn the_same_command_resumes_after_an_interrupt_or_a_kill() {
    for signal in [Signal::INT, Signal::KILL] {
        let project = doubling(2);
        let mut grader = held_up(&project);
        kill_process(Pid::from_child(&grader), signal).unwrap();
        let code = grader.wait().unwrap().code();
        assert!(!project.path("grades/gradebook.csv").exists());
        if signal == Signal::INT {
            let results: Value =
                serde_json::from_str(&project.read("grades/results.json")).unwrap();
            assert_eq!((code, &results["complete"]), (Some(130), &false.into()));
            let scores: Vec<_> = students(&results).iter().map(|it| it["score"].as_f64()).collect();
            assert_eq!(scores, [Some(100.0), None, None]);
            assert_eq!(names(&project, "../tmp"), [""; 0]);
        } else {
            let journal = project.read("grades/.grader/journal.jsonl");
            project.file("grades/.grader/journal.jsonl", &journal[..journal.len() - 9]);
        }
        fs::remove_file(project.path("hold")).unwrap();
        let run = grade(&project, &["--no-sandbox"]);
        scores(run.exits(0), "a=100 b=100 c=100");
        ran(&run, ".. rr rr");
        ran(&grade(&project, &["--no-sandbox"]), ".. .. ..");
    }
}

#[test]
fn a_case_that_is_edited_meanwhile_gives_no_score_and_no_stored_result() {
    let project = doubling(2);
    let mut grader = held_up(&project);
    fs::remove_file(project.file("cases/2.out", "999\n").path("hold")).unwrap();
    assert_eq!(grader.wait().unwrap().code(), Some(2));
    assert!(project.read("grades/gradebook.csv").contains("changed while it was being judged"));
    let run = grade(project.file("cases/2.out", "4\n"), &["--no-sandbox"]);
    scores(run.exits(0), "a=100 b=100 c=100");
    ran(&run, ".. .r .r");
}

#[test]
fn a_second_grader_in_one_folder_is_turned_away() {
    let project = doubling(1);
    let mut first = held_up(&project);
    grade(&project, &["--fresh"]).exits(2).says("another grader is at work");
    fs::remove_file(project.path("hold")).unwrap();
    assert!(first.wait().unwrap().success());
    ran(&grade(&project, &["--no-sandbox"]), ". . .");
}

#[test]
fn shards_share_a_folder_and_merge_into_the_whole_class() {
    use casegrader::{report, results};

    let project = doubling(2);
    for number in 1..=12 {
        project.file(format!("class/s{number}.sh"), if number % 3 == 0 { SQUARES } else { RIGHT });
    }
    let shard = |number: u32| {
        let mut command = project.command(&["grade", "class", "--shard", &format!("{number}/3")]);
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    [1, 2, 3].map(shard).iter_mut().for_each(|child| assert!(child.wait().unwrap().success()));
    let files = ["results-1-of-3.json", "results-2-of-3.json", "results-3-of-3.json"];
    assert_eq!(names(&project, "grades")[1..], files);
    let merged = || {
        let read = |file| {
            (String::from(file), report::json::read(&project.path("grades").join(file)).unwrap())
        };
        results::merge(files.map(read).into())
    };
    let mut gradebook = Vec::new();
    report::gradebook::write(&merged().unwrap(), &mut gradebook).unwrap();
    grade(&project, &["--out", "whole"]).exits(0);
    assert_eq!(project.read("whole/gradebook.csv").as_bytes(), gradebook);

    grade(&project, &["--shard", "2/3"]).exits(0).says(" 0 cases run");
    grade(&project, &["--shard", "1/9999"]).exits(0).says("0 of 0 students");
    grade(project.file("class/s1.sh", SQUARES), &["--shard", "2/3"]).exits(0);
    assert!(merged().unwrap_err().cause.contains("different program or class"));
}

#[test]
fn only_the_first_failures_of_a_large_class_are_kept_in_full() {
    let project = doubling(8);
    project.file("class/wrong.sh", "echo 1");
    for number in 0..2000 {
        project.file(format!("class/{number}.pdf"), "");
    }
    let run = grade(&project, &["--student", "wrong", "-j4"]);
    let in_full: Vec<_> = run.column("detail").iter().map(|it| it.get("input").is_some()).collect();
    assert_eq!(in_full, [true, true, false, false, false, false, false, false]);
    assert_eq!(run.column("detail")[7]["reason"], "line 1: expected 16, got 1");
}

#[test]
fn another_batch_does_not_replace_the_grades_unasked() {
    let project = doubling(1);
    grade(project.file("class/a.sh", RIGHT).file("class/b.sh", RIGHT), &[]).exits(0);
    project.file("second/c.sh", RIGHT);
    project.run(&["grade", "second"]).exits(2).says("lack 2 of the 2 students").says("--out");
    assert_eq!(names(&project, "grades/feedback"), ["a.txt", "b.txt"]);
    fs::remove_file(project.path("class/b.sh")).unwrap();
    grade(&project, &[]).exits(0).says("vanished  b\n");
    project.run(&["grade", "second", "--fresh"]).exits(0).says("vanished  a\n");
}
