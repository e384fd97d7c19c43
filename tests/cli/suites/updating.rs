//! What `--update` writes, and what a baseline lets pass.

use super::{TOOL, with_sidecars};
use crate::support::Project;

#[test]
fn update_writes_all_that_is_expected_and_a_dry_run_none_of_it() {
    let project = Project::new();
    let changed = TOOL.replace("exit 3", "exit 4").replace("no $1", "lost").replace("A-Z", "B-Z");
    with_sidecars(&project).executable("tool.sh", changed + "echo $$ ms\n");
    project.file(
        "grader.toml",
        "command = './tool.sh'\n[[mask]]\npattern = '\\d+ ms'\nreplace = '[TIME]'",
    );
    let files = ["bad.status", "bad.stderr", "good.out", "good.outfiles/copy.txt"];
    let read = || files.map(|name| project.read(format!("cases/{name}")));
    let before = read();
    let dry = project.run_with(&["run", "--update", "--dry-run"], |it| _ = it.env("CI", "true"));
    dry.exits(1).says("would write: cases/bad.stderr, cases/bad.status").says("+ BCD");
    assert_eq!(read(), before);

    project.run_with(&["run", "--update"], |it| _ = it.env("CI", "false")).exits(0);
    assert_eq!(read(), ["4\n", "lost\n", "done\n[TIME]\n", "BCD\n"]);
    assert!(!project.path("cases/bad.out").exists());
    project.run(&["run"]).exits(0);
    project.run(&["run", "--update", "--dry-run"]).exits(0);
}

#[test]
fn update_fills_an_empty_folder_with_the_files_that_were_made() {
    let project = Project::new();
    project
        .file("cases/1.in", "")
        .file("cases/1.files/kept", "a")
        .file("cases/1.outfiles/.gitkeep", "");
    project.run(&["run", "--update", "--", "sh", "-c", "mkdir d; cp kept d/new"]).exits(0);
    assert_eq!(project.read("cases/1.outfiles/d/new"), "a");
    assert!(!project.path("cases/1.outfiles/kept").exists());
}

#[test]
fn update_gives_a_new_case_the_exit_code_and_stderr_that_its_layout_names() {
    let project = Project::new();
    project.file("cases/new.in", "echo no >&2; exit 3").file("cases/quiet.in", "echo yes");
    project.case("old", "exit 3", "");
    let args = ["run", "--update", "--", "sh"];
    project.run(&[&["run", "--only", "new"], &args[1..]].concat()).verdicts("RE").says(".status");
    project.file("grader.toml", "layout = { status = '{name}.rc', stderr = '{name}.err' }");
    project.run(&args).verdicts("AC RE AC").says("+ no").says("exit code 3");
    assert_eq!([project.read("cases/new.rc"), project.read("cases/new.err")], ["3\n", "no\n"]);
    for absent in ["quiet.rc", "quiet.err", "old.rc"] {
        assert!(!project.path(format!("cases/{absent}")).exists());
    }
    project.run(&["run", "--", "sh"]).verdicts("AC RE AC");
}

#[test]
fn update_follows_a_link_to_a_file_that_has_no_other_use() {
    let project = Project::new();
    project.file("cases/1.in", "new\n").file("gold/1.html", "old\n");
    std::os::unix::fs::symlink("../gold/1.html", project.path("cases/1.out")).unwrap();
    project.run(&["run", "--update", "--", "cat"]).exits(0);
    assert_eq!(project.read("gold/1.html"), "new\n");
}

#[test]
fn update_writes_no_answer_that_could_never_pass() {
    let project = Project::new();
    project.file("cases/1.txt", "took 12\n");
    project.run(&["run", "--update", "--compare", "json", "--", "cat"]).exits(2).says("not JSON");
    project.file("grader.toml", "mask = [{ pattern = '\\d+', replace = 'N1' }]");
    project.run(&["run", "--update", "--", "cat"]).exits(2).says("a mask changes");
    assert!(!project.path("cases/1.out").exists());
    project.file("grader.toml", "").run(&["run", "--update", "--", "cat"]).exits(0);
    assert_eq!(project.read("cases/1.out"), "took 12\n");
}

#[test]
fn a_baseline_fails_a_known_failure_that_becomes_a_crash_and_is_never_overwritten() {
    let project = Project::new();
    project.case("1", "", "right").file("grader.toml", "limits = { time = 1, wall = 2 }");
    let (wrong, exits, crashes) = ("echo wrong", "exit 1", "kill -SEGV $$");
    for (before, now, code) in [
        (wrong, crashes, 1),
        (wrong, exits, 1),
        (exits, crashes, 1),
        (exits, "exit 101", 1),
        (exits, exits, 0),
        (wrong, "sleep 30", 1),
        (crashes, crashes, 0),
        (crashes, wrong, 0),
    ] {
        project.grader(&["run", "--json", "base.json", "--", "sh", "-c", before]).exits(1);
        project.grader(&["run", "--baseline", "base.json", "--", "sh", "-c", now]).exits(code);
    }
    let saved = project.read("base.json");
    let both = ["run", "--baseline", "base.json", "--json", "./base.json", "--", "true"];
    project.grader(&both).exits(2).says("the command reads it");
    assert_eq!(project.read("base.json"), saved);
}
