//! No link, copy or other name gives students a hidden case or the reference.

use super::*;

const LEAK: &str = "would give students";

/// An assignment with a reference, and a folder `data` that holds a harmless file.
fn with_data(submission: &str) -> Project {
    let project = assignment(&format!("reference = 'model.sh'\n[submission]\n{submission}\n"));
    project.case("large", "123456\n", "246912\n").file("cases/large.files/key", "open sesame\n");
    project.file("model.sh", RIGHT).file("data/factor.txt", "82\n").file("class/a.sh", RIGHT);
    project
}

#[test]
fn a_secret_is_neither_provided_nor_handed_out_by_any_path() {
    for script in [
        "ln -s ../cases/secret.in data/a.txt",
        "ln cases/secret.out data/a.txt",
        "ln -s ../cases data/more",
        "cp cases/large.out data/a.txt",
        "cp cases/large.files/key data/a.txt",
        "cp model.sh data/a.txt",
    ] {
        for key in ["provide", "kit"] {
            let project = with_data(&format!("{key} = 'data'"));
            project.shell(script).exits(0);
            project.grader(&["kit", "--out", "kit"]).exits(2).says(LEAK).says("grader.toml:3");
            project.grader(&["grade", "class"]).exits(2).says(LEAK);
            assert!(!project.path("kit").exists(), "{script}");
        }
    }
    let project = with_data("");
    project.shell("mkdir cases/sample.files; ln -s ../large.in cases/sample.files/a").exits(0);
    project.grader(&["kit", "--out", "kit"]).exits(2).says(LEAK);
}

#[test]
fn a_file_that_only_resembles_a_secret_is_provided() {
    let project = with_data("provide = 'data'");
    // A short answer by chance, a file that several cases get, and a sample that is hidden too.
    project.case("sample2", "123456\n", "246912\n").file("data/try.txt", "123456\n");
    project.file("cases/secret.files/key", "open sesame\n").file("data/key.txt", "open sesame\n");
    project.grader(&["kit", "--out", "kit"]).exits(0);
    scores(grade(&project, &[]).exits(0), "a=100");
}

#[test]
fn a_reference_folder_may_share_its_driver_and_not_what_students_write() {
    let project = assignment("");
    project.file("model/driver.c", DRIVER).file("model/twice.c", TWICE);
    project.file("public/driver.c", DRIVER).file("public/start.c", TWICE);
    let kit = |keys: &str| {
        project.file("grader.toml", format!("reference = 'model'\n[submission]\n{keys}"));
        project.grader(&["kit", "--out", "kit"])
    };
    kit("kit = 'public'").exits(2).says(LEAK);
    kit("files = 'twice.c'\nkit = 'public/start.c'").exits(2).says("model/twice.c");
    kit("files = 'twice.c'\nkit = 'public/driver.c'").exits(0);
}

#[test]
fn one_problem_of_a_set_gives_away_nothing_of_another() {
    let project = Project::new();
    project.file("grader.toml", "[problems.a]\nsubmission.provide = 'b/1.out'\n[problems.b]\n");
    for problem in ["a", "b"] {
        project.file(format!("{problem}/1.in"), "1\n").file(format!("{problem}/1.out"), "2\n");
    }
    project.file("a.sh", RIGHT).grader(&["run", "a.sh", "--problem", "a"]).exits(2).says(LEAK);
}

#[test]
fn only_plain_data_goes_in_a_kit_unasked() {
    for (name, script) in [
        ("driver.o", "printf '\\177ELF\\0' > data/driver.o"),
        ("driver.dat", "printf '\\177ELF\\0' > data/driver.dat"),
        ("Tests.hs", "echo main > data/Tests.hs"),
        ("Makefile", "echo all: > data/Makefile"),
        ("driver.c.txt", "echo int > data/driver.c.txt"),
        ("notes.txt", "echo int > driver.c; ln -s ../driver.c data/notes.txt"),
    ] {
        let project = with_data("provide = 'data'");
        project.shell(script).exits(0);
        project.grader(&["kit", "--out", "kit"]).exits(2).says(name).says("`kit` under");
        project.file("grader.toml", "[submission]\nprovide = 'data'\nkit = 'data'");
        project.grader(&["kit", "--out", "kit"]).exits(0).says(name);
    }
}
