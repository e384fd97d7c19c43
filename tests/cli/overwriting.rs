//! The grader replaces only what it wrote.

use crate::support::Project;

const READ: &str = "the command reads it";
const NOT_OURS: &str = "not an earlier output";

/// A case, a program that passes it, and one that fails it.
fn project() -> Project {
    let project = Project::new();
    project.case("sum", "", "7\n").file("right.sh", "echo 7\n").file("wrong.sh", "echo 8\n");
    project
}

/// Asserts that the command is refused for this cause, and that no file changes or appears.
#[track_caller]
fn is_refused(project: &Project, command: &str, cause: &str) {
    let files = || project.shell("find . -type f -exec cksum {} + | sort").stdout;
    let before = files();
    project.shell(&format!("grader {command}")).exits(2).says(cause).never_says("cases passed");
    assert_eq!(files(), before, "{command}");
}

#[test]
fn a_report_replaces_no_source_config_case_or_other_file() {
    let project = project();
    project.file("grader.toml", "").file("notes.json", "{\"schema\": 1}").file("app/empty.py", "");
    project.shell("ln -s cases data; ln -s right.sh alias; grader run right.sh --json old.json");
    for (command, cause) in [
        ("run --json right.sh wrong.sh", NOT_OURS),
        ("run right.sh --junit alias", READ),
        ("run right.sh --html data/../data/sum.in", READ),
        ("run right.sh --gradescope grader.toml", READ),
        ("run app --json app/empty.py", NOT_OURS),
        ("run right.sh --json new.json --html data/../new.json", "two reports"),
        ("check --json data/sum.out", READ),
        ("stress right.sh --json notes.json", NOT_OURS),
        ("grade app --junit notes.json", NOT_OURS),
        ("report old.json --html old.json", NOT_OURS),
    ] {
        is_refused(&project, command, cause);
    }
    project.copy(project.path("old.json"), "cases/sum.out");
    is_refused(&project, "run right.sh --json cases/sum.out", READ);
}

#[test]
fn a_report_replaces_its_own_kind_or_an_empty_file() {
    let project = project();
    project.file("a", "").shell("ln -s later d");
    for (program, code) in [("wrong.sh", 1), ("right.sh", 0)] {
        let command = format!("grader run {program} --json a --junit b --html c --gradescope d");
        project.shell(&command).exits(code);
    }
    assert!(["a", "b", "c"].iter().all(|name| !project.read(name).contains("wrong.sh")));
    assert!(project.read("later").contains("\"score\": 100"));
    let devices = "grader run right.sh --json /dev/stdout --junit /dev/null --html /dev/null";
    project.shell(devices).exits(0).says("{\"schema\":1");
    project.file("log", "mine\n").shell("grader run right.sh --json /dev/stderr 2>>log").exits(0);
    assert!(project.read("log").starts_with("mine\n{\"schema\":1"));
}

#[test]
fn saved_outputs_replace_only_saved_outputs() {
    let project = project();
    project.shell("grader run wrong.sh --save-output kept").exits(1);
    project.file("kept/notes", "mine").shell("grader run right.sh --save-output kept").exits(0);
    assert_eq!(project.read("kept/sum.out"), "7\n");

    project.shell("ln -sf ../kept/sum.out cases/sum.out");
    is_refused(&project, "run wrong.sh --save-output kept", READ);
    project.shell("rm cases/sum.out; echo 7 > cases/sum.out; echo edited > kept/sum.out");
    is_refused(&project, "run wrong.sh --save-output kept", NOT_OURS);
    project.copy(project.path("cases"), "other");
    is_refused(&project, "run wrong.sh --save-output other", NOT_OURS);
    is_refused(&project, "run wrong.sh --save-output new/../cases/deep", "among the cases");
}

#[test]
fn saved_outputs_without_a_record_are_replaced_and_kept() {
    let project = project();
    project.file("kept/sum.out", "old\n").file("kept/gone.outfiles/log", "");
    project.shell("grader run wrong.sh --save-output kept").exits(1).says(".grader-earlier");
    project.shell("grader run right.sh --save-output kept").exits(0).never_says("earlier");
    assert_eq!(project.read("kept/sum.out"), "7\n");
    assert_eq!(project.read("kept/.grader-earlier/sum.out"), "old\n");
}

#[test]
fn an_export_of_sources_replaces_only_an_export() {
    let project = project();
    project.file("class/ann.sh", "echo 7\n");
    project.file("sent/.grader-sources", r#"["ann/ann.sh", "cy/cy.sh", "../right.sh"]"#);
    project.file("sent/ann/ann.sh", "echo 6\n").file("sent/cy/cy.sh", "");
    project.shell("grader grade class --export-sources sent").exits(0);
    assert_eq!(project.shell("find sent/* right.sh -type f").stdout, "sent/ann/ann.sh\nright.sh\n");

    project.file("class/bo.sh", "echo 8\n").file("sent/bo/bo.sh", "mine");
    is_refused(&project, "grade class --export-sources sent", NOT_OURS);
    project.shell("rm -r sent/bo; echo '# copied?' >> sent/ann/ann.sh");
    is_refused(&project, "grade class --export-sources sent", NOT_OURS);
}

#[test]
fn an_out_folder_replaces_only_what_was_graded_into_it() {
    let project = project();
    project.file("class/ann.sh", "echo 7\n").file("grades/roster.csv", "mine");
    project.shell("grader grade class && grader grade class").exits(0);
    let names = ["report.html", "results.json", "gradebook.csv", "feedback/ann.txt"];
    for (number, name) in names.iter().enumerate() {
        project.file(format!("{number}/{name}"), "mine");
        is_refused(&project, &format!("grade class --out {number}"), NOT_OURS);
        is_refused(&project, &format!("report grades/results.json --out {number}"), NOT_OURS);
    }
    project.shell("mkdir copy; cp -R grades/* copy; grader grade class --out copy").exits(0);
    project.shell("ln -sf ../wrong.sh grades/gradebook.csv");
    is_refused(&project, "grade class", NOT_OURS);
}

#[test]
fn update_replaces_no_source_config_or_input() {
    let project = project();
    project.file("grader.toml", "jobs = 1").file("cases/sum.files/data", "given");
    for (target, program) in [("wrong.sh", "wrong.sh"), ("grader.toml", "-- sh wrong.sh")] {
        project.shell(&format!("ln -sf ../{target} cases/sum.out"));
        is_refused(&project, &format!("run --update {program}"), "also a source");
    }
    project.shell("rm cases/sum.out; ln -s sum.files cases/sum.outfiles");
    is_refused(&project, "run --update wrong.sh", "or an input");
}

#[test]
fn update_leaves_the_lines_that_were_chosen_for_contains() {
    let project = project();
    project.file("grader.toml", "compare.mode = 'contains'").file("cases/new.in", "");
    let update = "grader run --update -- sh -c 'echo pid $$; echo 8; echo oops >&2'";
    project.shell(update).exits(1).says("you choose the lines");
    assert_eq!(project.read("cases/sum.out"), "7\n");
    assert!(project.read("cases/new.out").ends_with("\n8\n"));

    project.case("sum", "", "8\n").file("cases/sum.stderr", "fine\n").shell(update).exits(1);
    assert_eq!(project.read("cases/sum.stderr"), "fine\n");
}

#[test]
fn a_saved_dry_run_reads_as_the_run_did() {
    let project = project();
    for command in ["run wrong.sh --update --dry-run --json dry.json", "report dry.json"] {
        let run = project.shell(&format!("grader {command}"));
        run.exits(1)
            .says("would write: cases/sum.out")
            .says("1 case to update")
            .never_says("wrote");
    }
}
