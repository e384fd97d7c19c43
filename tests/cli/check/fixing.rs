//! What `--fix` changes, and what it must not.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{VALIDATOR, doubling};
use crate::fixtures::zip_of;
use crate::support::Project;

#[test]
fn how_a_file_was_saved_is_mended_and_listed() {
    let project = doubling(3);
    project.case("1", b"\xEF\xBB\xBF1\r\n", "2").case("2", b"\xFE\xFF\0\x32\0\r\0\n", "4\n");
    let run = project.check(&["--fix", "--strict"]);
    run.finds(&[]).says("cases/1.in: removed the BOM, changed CRLF to LF");
    run.says("cases/1.out: added the final newline").says("cases/2.in: converted UTF-16");
    let files = ["1.in", "1.out", "2.in"].map(|name| project.read(format!("cases/{name}")));
    assert_eq!(files, ["1\n", "2\n", "2\n"]);
    project.check(&["--fix"]).says("fixed     nothing");
}

#[test]
fn permissions_and_links_are_kept() {
    let project = doubling(3);
    project.file("cases/1.in", "1\r\n").file("cases/0.out", "2\n");
    fs::set_permissions(project.path("cases/1.in"), Permissions::from_mode(0o440)).unwrap();
    symlink("1.in", project.path("cases/0.in")).unwrap();
    project.check(&["--fix"]).finds(&[]);
    assert!(project.path("cases/0.in").is_symlink());
    assert_eq!(project.path("cases/1.in").metadata().unwrap().permissions().mode() & 0o777, 0o440);
}

#[test]
fn what_is_not_plain_text_is_left_alone() {
    let project = doubling(3);
    let contents: [&[u8]; 6] = [
        b"\0\r\n1",
        b"\x89PNG\r\n\x1a\n1",
        b"1\r\r\n",
        b"\xFF\xFE\x00\xD8\n\0",
        b"\xEF\xBB\xBF\xEF\xBB\xBF1\n",
        b"",
    ];
    for content in contents {
        project.file("cases/1.in", content).check(&["--fix"]).says("fixed     nothing");
        assert_eq!(fs::read(project.path("cases/1.in")).unwrap(), content);
    }
}

#[test]
fn cases_judged_by_their_whitespace_are_left_alone() {
    let project = doubling(3);
    project
        .case("1", "1\r\n", "2")
        .check(&["--fix", "--compare", "exact"])
        .says("leaves them alone");
    assert_eq!([project.read("cases/1.in"), project.read("cases/1.out")], ["1\r\n", "2"]);

    project.file("p/problem.yaml", "validator_flags: space_change_sensitive\n");
    project.file("p/data/secret/1.in", "1").file("p/data/secret/1.ans", "1");
    project.check(&["--fix", "--cases", "p"]).says("fixed     nothing");
}

#[test]
fn spacing_is_mended_only_where_that_satisfies_the_validator() {
    let project = doubling(3);
    project.file("cases/1.in", " 1 \n\n").file("cases/2.in", "2  x \n");
    project.check(&["--fix"]).says("fixed     nothing");
    project.shell_script("val.sh", VALIDATOR);
    project.check(&["--validator", "val.sh"]).says("only the spacing is wrong");
    project.check(&["--fix", "--validator", "val.sh"]).says("cases/1.in: fixed the spacing");
    assert_eq!([project.read("cases/1.in"), project.read("cases/2.in")], ["1\n", "2  x \n"]);
}

#[test]
fn an_input_keeps_its_spacing_if_the_reference_needs_it_so() {
    let project = Project::new();
    project.case("1", "abc \n", "5\n").shell_script("ref.sh", "wc -c");
    project.shell_script("val.sh", "! grep -q ' $'");
    project.check(&["--reference", "ref.sh", "--validator", "val.sh", "--fix"]).exits(1);
    assert_eq!(project.read("cases/1.in"), "abc \n");
}

#[test]
fn a_zip_is_checked_but_not_changed() {
    let project = Project::new();
    project.file("tests.zip", zip_of(&[("1.in", b"1\r\n"), ("1.out", b"10\n")]));
    project.check(&["--cases", "tests.zip"]).finds(&["warning crlf tests.zip/1.in:1"]);
    project.check(&["--cases", "tests.zip", "--fix"]).exits(2).says("unpack it");
}
