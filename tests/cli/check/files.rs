//! What is found with only the folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::doubling;
use crate::support::{Host, Project};

#[test]
fn each_flaw_of_a_file_is_found_on_its_line() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    let flaws: [(&[u8], &str); 12] = [
        (b"", "warning empty-input cases/2.in"),
        (b" \n", "warning empty-input cases/2.in"),
        (b"\xEF\xBB\xBF2\n", "warning bom cases/2.in:1"),
        (b"\xFF\xFE2\0\n\0", "warning utf-16 cases/2.in:1"),
        (b"2\n2\r\n", "warning crlf cases/2.in:2"),
        (b"2\n2\t\n", "warning trailing-blanks cases/2.in:2"),
        (b"2\n\n", "warning trailing-blanks cases/2.in:2"),
        (b"2\n2", "warning no-final-newline cases/2.in:2"),
        (b"2\n\x1a\n", "warning control-bytes cases/2.in:2"),
        (b"2\r2\r", "warning control-bytes cases/2.in:1"),
        (b"2\0\r\0\n\0", "warning control-bytes cases/2.in:1"),
        (pointer, "error lfs-pointer cases/2.in"),
    ];
    let project = doubling(3);
    for (content, finding) in flaws {
        project.file("cases/2.in", content).check(&[]).finds(&[finding]);
        assert_eq!(fs::read(project.path("cases/2.in")).unwrap(), content);
    }
    project.file("cases/2.in", b"\xb9\xec 2\n\xea\xb0\x80\n").check(&[]).finds(&[]);
    project.file("cases/2.out", "").check(&[]).finds(&["warning empty-answer cases/2.out"]);
}

#[test]
fn exact_cases_may_be_any_bytes() {
    let project = doubling(3);
    project.case("4", b"\0\x01", "8 ").check(&["--compare", "exact"]).finds(&[]);
}

#[test]
fn files_that_do_not_pair_up_are_errors() {
    let project = doubling(3);
    project.file("cases/1.ans", "2\r\n").check(&[]).exits(0);
    project.file("cases/1.ans", "3\n").file("cases/4.in", "4\n").file("cases/5.out", "10\n");
    let run = project.check(&[]);
    run.exits(1).says("error[ambiguous-answer]").says("error[missing-answer]");
    run.says("error[missing-input]").says("3 errors");
}

#[test]
fn groups_must_fit_the_cases() {
    let project = doubling(3);
    let group =
        |name, cases| format!("[[group]]\nname = '{name}'\ncases = ['{cases}']\npoints = 1\n");
    project.file("grader.toml", group("a", "[12]") + &group("b", "3")).check(&[]).finds(&[]);
    let run = project.file("grader.toml", group("a", "[12]") + &group("b", "4")).check(&[]);
    run.exits(1).says("error[case-in-no-group]").says("error[empty-group]").says("grader.toml:");
}

#[test]
fn names_may_not_differ_only_in_letter_case() {
    let project = doubling(3);
    project.case("É", "4\n", "8\n").check(&[]).finds(&[]);
    project.case("é", "5\n", "10\n").check(&[]).finds(&["warning name-collision cases/é.in"]);
}

#[test]
fn an_unreadable_file_is_an_error() {
    let project =
        Project::on(Host { unprivileged: rustix::process::geteuid().is_root(), ..Host::default() });
    project.case("1", "1\n", "2\n");
    fs::set_permissions(project.path("cases/1.out"), Permissions::from_mode(0o000)).unwrap();
    project.check(&[]).finds(&["error unreadable cases/1.out"]);
}

#[test]
fn a_repeated_input_is_a_warning_and_another_answer_to_it_an_error() {
    let project = doubling(3);
    project.case("4", "1\n", "2\n").check(&[]).finds(&["warning duplicate-input cases/4.in"]);
    project
        .case("4", "1\r\n", "3\n")
        .check(&[])
        .finds(&["error conflicting-answers cases/4.out:1", "warning crlf cases/4.in:1"]);
    project.check(&["--compare", "exact"]).finds(&["warning crlf cases/4.in:1"]);
    project.case("4", "1\n", "2.0\n");
    project.check(&["--tolerance", "1e-6"]).finds(&["warning duplicate-input cases/4.in"]);
}

#[test]
fn long_inputs_are_duplicates_only_if_equal_throughout() {
    let long = |middle| format!("{0}{middle}\n{0}", "0\n".repeat(50_000));
    let project = doubling(3);
    project.case("4", long(1), "8\n").case("5", long(2), "9\n").check(&[]).finds(&[]);
    project.case("5", long(1), "8\n").check(&[]).finds(&["warning duplicate-input cases/5.in"]);
}

#[test]
fn samples_links_and_other_arguments_are_not_duplicates() {
    let project = doubling(3);
    project.case("sample/1", "1\n", "2\n").case("5", "3\n", "7\n");
    project.file("grader.toml", "[[case]]\nname = '5'\nargs = ['--plus-one']\n");
    symlink("2.in", project.path("cases/4.in")).unwrap();
    symlink("2.out", project.path("cases/4.out")).unwrap();
    project.check(&[]).finds(&[]);
    let run = project.file("cases/sample/1.out", "3\n").check(&[]);
    run.finds(&["error conflicting-answers cases/sample/1.out:1"]);
}

#[test]
fn answers_may_not_all_be_equal() {
    let project = Project::new();
    project.case("1", "1\n", "YES\n").check(&[]).finds(&[]);
    project.case("2", "2\n", "YES\n").check(&[]).finds(&["warning same-answers cases/1.out"]);
    project.case("3", "3\n", "NO\n").check(&["--only", "[12]"]).finds(&[]);
}
