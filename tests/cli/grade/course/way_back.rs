//! Moodle, Gradescope, adjustments and plagiarism detectors.

use super::*;

const WORKSHEET: &str = "\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 7,A_B One,Submitted,,100.00,Yes,-,Neat work.
Participant 8,Student Two,Submitted,,100.00,Yes,-,
Participant 9,Student Three,No submission,,100.00,Yes,-,See me.
";

fn moodle_class() -> Project {
    let project = assignment("");
    project
        .file("class/A B One_7_assignsubmission_file/hw.sh", RIGHT)
        .file("class/Student Two_8_assignsubmission_file/hw.sh", "echo '<b>]'")
        .file("sheet.csv", WORKSHEET);
    project
}

#[test]
fn moodle_s_zip_gives_each_participant_their_own_feedback() {
    let project = moodle_class();
    grade(&project, &["--roster", "sheet.csv"]).exits(0).says("moodle-feedback.zip");
    let file = std::fs::File::open(project.path("grades/moodle-feedback.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    assert_eq!(zip.len(), 2);
    for (index, id) in ["7", "8"].into_iter().enumerate() {
        let entry = zip.by_index(index).unwrap();
        let name = String::from_utf8(entry.name_raw().into()).unwrap();
        // Moodle's importer splits a name in this way.
        let parts: Vec<_> = name.splitn(5, '_').skip(1).collect();
        assert_eq!(parts, [id, "assignsubmission", "file", "feedback.txt"]);
        assert_eq!(std::io::read_to_string(entry).unwrap(), feedback(&project, id));
    }

    // Some versions of Moodle would take a team's number for a participant's.
    let teams = "Identifier,Status,Group,Grade\nParticipant 8,Submitted,A B One,\n\
        Participant 7,Submitted,Student Two,\n";
    grade(project.file("sheet.csv", teams), &["--roster", "sheet.csv"]).exits(0);
    assert!(!project.path("grades/moodle-feedback.zip").exists());
}

#[test]
fn moodle_s_comments_are_text_and_keep_the_teacher_s_words() {
    let project = moodle_class();
    let comments = || {
        grade(&project, &["--roster", "sheet.csv"]).exits(0);
        Vec::from_iter(
            rows(&project.read("grades/roster.csv")).into_iter().map(|row| row[7].clone()),
        )
    };
    let first = comments();
    assert_eq!(first[1], "Neat work. [Automatic tests: 100 / 100.]");
    holds(&first[2], &["0 / 100. First: case sample", "&lt;b&gt;&#93;"]);
    assert_eq!(first[3], "See me.");
    project.file("sheet.csv", project.read("grades/roster.csv"));
    assert_eq!(comments(), first);
}

#[test]
fn a_percentage_is_of_full_marks() {
    let project = assignment("[[group]]\nname = 'all'\ncases = ['*']\npoints = 40\n");
    project.file("class/a.sh", RIGHT).file("class/b.sh", "echo 6").file("class/c.sh", "");
    project.file("late.csv", "id,points,score\na,-10%,\nb,-10 %,\nb,-1,\nc,,50%\n");
    scores(&grade(&project, &["--adjustments", "late.csv"]), "a=36 b=15 c=20");
}

#[test]
fn sources_are_exported_without_the_teacher_s_files_or_clutter() {
    let project = assignment("[submission]\nprovide = ['driver.c']\n");
    let upload = zip_of(&[
        ("hw/twice.c", TWICE.as_bytes()),
        ("hw/driver.c", DRIVER.as_bytes()),
        ("hw/report.pdf", b"%PDF"),
        ("__MACOSX/hw/._twice.c", b"x"),
    ]);
    project.file("driver.c", DRIVER).file("class/a.zip", upload).file("class/b.c", TWICE_BROKEN);
    let exported = || {
        grade(&project, &["--export-sources", "sources"]).exits(0);
        project.shell("cd sources; find * -type f | sort").stdout
    };
    assert_eq!(exported(), "a/twice.c\nb/b.c\n");
    assert_eq!(project.read("sources/a/twice.c"), TWICE);
    project.shell("mv class/b.c class/c.c").exits(0);
    assert_eq!(exported(), "a/twice.c\nc/c.c\n");
    grade(&project, &["--export-sources", "cases"]).exits(2).says("holds other files");
}

/// Runs the recipe on `submission/`, in a copy of Gradescope's folders.
fn autograde(project: &Project) -> Value {
    project.copy(shipped("examples/gradescope/run_autograder"), "run").shell("./run").exits(0);
    serde_json::from_str(&project.read("results/results.json")).unwrap()
}

fn gradescope(config: &str) -> Project {
    let project = assignment(config);
    project.shell("mkdir source submission; mv cases grader.toml source").exits(0);
    project
}

#[test]
fn gradescope_holds_back_all_that_tells_of_hidden_cases() {
    let project = gradescope(
        "[[group]]\nname = 'all'\ncases = ['*']\npoints = 10\n[[group]]\nname = 'open'\ncases = ['sample']\npoints = 0\nvisible = true",
    );
    let before_the_due_date = |source: &str, score: f64| {
        let file = autograde(project.file("submission/hw.sh", source));
        assert_eq!(file["score"], score);
        let tests = file["tests"].as_array().unwrap().iter();
        let open = tests.filter(|test| test["visibility"] != "after_due_date");
        (file["output"].clone(), Vec::from_iter(open.cloned()))
    };
    let shown = before_the_due_date(RIGHT, 10.0);
    assert_eq!(shown.1.len(), 1);
    assert_eq!(before_the_due_date("echo 6", 5.0), shown);
}

#[test]
fn gradescope_always_gets_a_file_and_a_bound_on_memory() {
    let (large, large_case) =
        ("limits.memory = '1GiB'", "[[case]]\nname = 'secret'\nlimits.memory = '1GiB'");
    for (config, has_work) in [("no toml", true), (large, true), (large_case, true), ("", false)] {
        let project = gradescope(config);
        if has_work {
            project.file("submission/hw.sh", RIGHT);
        }
        let file = autograde(&project);
        assert!(file["score"].is_null(), "{file}");
        holds(file["output"].as_str().unwrap(), &["not a zero"]);
    }
    let project = gradescope("");
    let hog = "#include <stdlib.h>\nint main(void) { volatile char *all = malloc(500 << 20);\n\
        for (int at = 0; at < 500 << 20; at += 4096) all[at] = 1; }";
    let file = autograde(project.file("submission/hog.c", hog));
    holds(file["tests"][0]["output"].as_str().unwrap(), &["MLE", "448 MiB"]);
}
