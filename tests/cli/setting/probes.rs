//! Checkers against outputs that are nearly right, and inputs that only look right.

use super::findings;
use crate::support::{Project, has};

#[test]
fn a_checker_that_takes_a_spoilt_or_swapped_answer_is_reported() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.case("1", "3\n", "3\n1 2 3\n").case("2", "2\n", "2\n1 2\n");
    for (accepts, expected) in [
        ("out == ans", &[][..]),
        ("out[:1] == ans[:1]", &["checker-accepts-truncated", "checker-accepts-trailing-junk"]),
        ("out[:len(ans)] == ans", &["checker-accepts-trailing-junk"]),
        ("out in (b'3 1 2 3'.split(), b'2 1 2'.split())", &["checker-accepts-other-answer"]),
        // Another case's answer may be right for one case.
        ("out in (ans, b'3 1 2 3'.split())", &[]),
        ("out[:1] == ans[:1] and out[len(ans) - 1] and out == ans", &["checker-fails"]),
    ] {
        let read = "out, ans = (open(path, 'rb').read().split() for path in sys.argv[2:4])";
        project.file("chk.py", format!("import sys\n{read}\nsys.exit(0 if {accepts} else 1)\n"));
        let run = project.run(&["check", "--checker", "chk.py", "--protocol", "testlib"]);
        let expected = Vec::from_iter(expected.iter().map(|code| format!("{code} chk.py")));
        assert_eq!(findings(&run), expected, "{accepts}");
    }
}

#[test]
fn a_checker_that_fails_on_junk_or_on_bytes_is_reported_in_a_first_pass_too() {
    if !has("python3") {
        return;
    }
    for passes in [1, 2] {
        let project = Project::new();
        let checker = "checker = { program = 'chk.py', protocol = 'kattis' }";
        project
            .case("1", "3\n", "3\n")
            .file("grader.toml", format!("passes = {passes}\n{checker}"));
        for (accepts, expected) in [
            ("out == b'3\\n'", &[][..]),
            ("out.decode() == '3\\n'", &["checker-fails-on-bytes chk.py"]),
            ("out and int(out) == 3", &["checker-fails chk.py"]),
        ] {
            let read = "import sys\nout = sys.stdin.buffer.read()";
            project.file("chk.py", format!("{read}\nsys.exit(42 if {accepts} else 43)\n"));
            assert_eq!(findings(&project.run(&["check"])), expected, "{accepts}, {passes} passes");
        }
    }
}

#[test]
fn a_solution_that_got_no_verdict_is_not_marked_as_expected() {
    let project = Project::new();
    project.case("1", "3\n", "3\n").file("solutions/accepted/cat.sh", "cat\n");
    let check = "check --solutions solutions --checker chk.sh --protocol kattis";
    let check = Vec::from_iter(check.split(' '));
    for (checker, row) in [("exit 1", "\n     accepted/cat.sh "), ("exit 42", "\nok   accepted/")] {
        project.file("chk.sh", checker).grader(&check).says(row);
    }
}

#[test]
fn odd_blanks_and_look_alikes_are_reported_unless_something_knows_the_layout() {
    let project = Project::new();
    let inputs = ["1  2\n", " 1 3\n", "1\n\n4\n", "1\t5\n", "1\u{a0}6\n", "\u{2212}1 7\n", "é 8\n"];
    for (number, input) in (1..).zip(inputs) {
        project.case(&number.to_string(), input, format!("{number}\n"));
    }
    let run = project.run(&["check"]);
    let blanks = (1..=4).map(|number| format!("odd-blanks {number}.in"));
    let expected =
        Vec::from_iter(blanks.chain([5, 6].map(|number| format!("look-alike {number}.in"))));
    assert_eq!(findings(run.exits(0).says("cases/3.in:2: an empty line").says("U+2212")), expected);
    assert!(findings(&project.run(&["check", "--compare", "exact"])).is_empty());

    let table = Project::new();
    for number in ["1", "2", "3"] {
        table.case(number, format!("a\t{number}\n"), format!("{number}\n"));
    }
    table.run(&["check", "--strict"]).exits(0);
}

#[test]
fn a_reference_is_asked_for_only_if_no_accepted_solution_can_answer_the_missing_cases() {
    let project = Project::new();
    project.case("1", "1\n", "1\n").file("input.fmt", "n:1..2\n");
    project
        .file("grader.toml", "format = 'input.fmt'\n")
        .grader(&["check"])
        .says("cases, given a --reference");
    project.file("grader.toml", "format = 'input.fmt'\nsolutions = 'solutions'\n");
    project.file("solutions/accepted/cat.sh", "cat\n");
    project.grader(&["check"]).says("writes the missing cases\n");
    project.grader(&["gen", "--missing", "--out", "cases/missing"]).exits(0);
    project.grader(&["check", "--strict"]).exits(0);
}
