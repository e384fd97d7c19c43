use std::fs;

use super::*;
use crate::archive::tests::zip_of;
use crate::problem::Problem;
use crate::problem::fixture::{Folder, assert_has, name, names};

/// Input, answer and name in each layout.
const PAIRS: [(&str, &str, &str); 28] = [
    ("k7.txt", "k7.ans", "k7"),
    ("test_input/5.txt", "test_output/5.txt", "test_input/5"),
    ("inputs/6.txt", "expected_outputs/6.txt", "inputs/6"),
    ("testInput2.txt", "testOutput2.txt", "testInput2"),
    ("1.in", "1.out", "1"),
    ("a.in", "a.ans", "a"),
    ("B.IN", "B.OUT", "B"),
    ("c.in", "c.OUT", "c"),
    ("d.in", "d.ok", "d"),
    ("e.in", "e.expected", "e"),
    ("f.in", "f.exp", "f"),
    ("g.dat", "g.ans", "g"),
    ("task.g1-2.in", "task.g1-2.sol", "task.g1-2"),
    ("otter.in.2a", "otter.out.2a", "otter.2a"),
    ("otter.dummy.in.1", "otter.dummy.out.1", "otter.dummy.1"),
    ("h.in.txt", "h.out.txt", "h"),
    ("I.1", "O.1", "I.1"),
    ("in1.txt", "out1.txt", "in1"),
    ("in/01-01.txt", "out/01-01.txt", "in/01-01"),
    ("in/log-out.txt", "out/log-out.txt", "in/log-out"),
    ("in/abc1a.in", "out/abc1a.out", "in/abc1a"),
    ("in/deep/2.txt", "out/deep/2.txt", "in/deep/2"),
    ("input/input00.txt", "output/output00.txt", "input/input00"),
    ("input/page.md", "expected/page.html", "input/page"),
    ("tests/01", "tests/01.a", "tests/01"),
    ("test/sample-1.in", "test/sample-1.out", "test/sample-1"),
    ("t1/input.txt", "t1/expected_output.txt", "t1/input"),
    ("output/basic.in", "output/basic.out", "output/basic"),
];

fn pairs(problem: &Problem) -> Vec<(String, String, String)> {
    let below =
        |path: &Path| path.strip_prefix(&problem.origin.folder).unwrap().display().to_string();
    let pair = |case: &Case| (below(&case.input), below(case.answer_path()), name(case));
    let mut pairs: Vec<_> = problem.cases.iter().map(pair).collect();
    pairs.sort();
    pairs
}

fn faults(folder: &Folder) -> Vec<String> {
    let fault = |it: &LayoutIssue| folder.plain(format!("{} {}", it.code(), it.path.display()));
    folder.load().issues.iter().map(fault).collect()
}

#[test]
fn each_layout_pairs_alone() {
    for (input, answer, name) in PAIRS {
        let problem = Folder::of(input).and(answer).load();
        assert_eq!(pairs(&problem), [(input.into(), answer.into(), name.into())]);
        assert_eq!(problem.issues, []);
    }
}

#[test]
fn a_lone_file_is_named_when_its_kind_is_paired_in_a_sibling_folder() {
    let folder = Folder::of("t1/input.txt t1/output.txt t2/input.txt t3/output.txt t4/notes.txt");
    assert_eq!(faults(&folder), ["missing-answer t2/input.txt", "missing-input t3/output.txt"]);
    assert_eq!(
        faults(&Folder::of("s1/01 s1/01.a s2/02 built-in/notes.txt")),
        ["missing-answer s2/02"]
    );
}

#[test]
fn layouts_pair_when_mixed_nested_and_zipped() {
    let (mut files, mut expected) = (Vec::new(), Vec::new());
    for prefix in ["", "day 1/", "day 2/x/"] {
        for (input, answer, name) in PAIRS {
            let [input, answer, name] = [input, answer, name].map(|it| format!("{prefix}{it}"));
            files.extend([&input, &answer].map(|it| format!("all/{it}")));
            expected.push((input, answer, name));
        }
    }
    expected.sort();
    let mut files: Vec<(&str, &str)> = files.iter().map(|name| (&**name, "1\n")).collect();
    files.push(("__MACOSX/all/._1.in", ""));
    let folder = Folder::with(&files);
    folder.write("all.zip", zip_of(&files));
    for given in ["all", "all.zip"] {
        let problem = folder.load_cases(given).unwrap();
        assert_eq!(pairs(&problem), expected);
        assert_eq!(problem.issues, []);
        let place = problem.origin.folder.clone();
        drop(problem);
        assert_eq!(place.exists(), given == "all");
    }
}

#[test]
fn order_is_natural() {
    let order = "1 02 2 10 99999999999999999999999 a/2 a/10 a-1 a2/1 a10/1";
    let files: Vec<_> = order.split(' ').rev().map(|it| format!("{it}.in {it}.out")).collect();
    assert_eq!(names(&Folder::of(&files.join(" ")).load().cases), order);
}

#[test]
fn clutter_and_unrelated_files_are_not_cases() {
    let folder = Folder::of(
        "1.in 1.out ._1.in __MACOSX/2.in 1.in~ #1.in# .1.in.swp 1.in.bak 1.out.orig x.in/note.md \
         .git/3.in README.md Makefile Makefile.in config.h.in sol.cpp input.py output.py libx.a \
         table.dat 2024 notes-in-progress.txt input.txt nohup.out out/Main.class \
         in/README.txt out/README.txt src/input/mod.rs src/output/mod.rs",
    );
    folder.write("a.out", b"\x7fELF\x02");
    folder.write("latest.pdf", "-> nowhere");
    folder.write(".#1.in", "-> an editor's lock");
    assert_eq!(names(&folder.load().cases), "1");
    assert_eq!(faults(&folder), [""; 0]);
}

#[test]
fn half_a_pair_is_named_in_every_layout() {
    for (files, lone, expected) in [
        ("", "7.in", "7.out"),
        ("1.in 1.ans", "7.in", "7.ans"),
        ("", "in/7.txt", "out/7.txt"),
        ("", "in/7.in", "out/7.out"),
        ("in/1.in in/1.out", "in/7.in", "in/7.out"),
        ("", "input/input07.txt", "output/output07.txt"),
        ("input/input00.txt output/output00.txt", "input/input07.txt", "output/output07.txt"),
        ("", "x.in.7", "x.out.7"),
        ("in1.txt ans1.txt", "in7.txt", "ans7.txt"),
        ("", "I.7", "O.7"),
        ("tests/01 tests/01.a", "tests/07", "tests/07.a"),
        ("1.dat 1.ans", "7.dat", "7.ans"),
    ] {
        let folder = Folder::of(files).and(lone);
        assert_eq!(faults(&folder), [format!("missing-answer {lone}")]);
        let problem = folder.load();
        let case = problem.cases.iter().find(|case| case.answer.is_none()).unwrap();
        assert_eq!(case.answer_path(), folder.path(expected));
        assert!(problem.require_regular(false).is_ok() && problem.require_regular(true).is_err());

        assert_eq!(faults(&folder.and(expected)), [""; 0]);
        if !files.is_empty() {
            let folder = Folder::of(files).and(expected);
            assert_eq!(faults(&folder), [format!("missing-input {expected}")]);
        }
    }
}

#[test]
fn one_error_names_every_fault() {
    let folder = Folder::of("1.in 1.out 2.in 3.out");
    let error = folder.plain(folder.load().require_regular(true).unwrap_err());
    let named = ["2.in: this input has no answer (expected 2.out)", "3.out: this answer has no"];
    assert_has(&error, &named);
    let empty = Folder::of("README.md").load().require_regular(false).unwrap_err();
    assert_eq!(empty.cause, "no cases found; it holds 1 file: README.md");
}

#[test]
fn two_answers_are_ambiguous_only_if_they_differ() {
    let folder = Folder::of("1.in 1.out 2.in 2.out 3.in");
    folder.write("1.ans", "\u{feff}1\r\n");
    folder.write("2.ans", "2\n");
    folder.write("3.out", "");
    assert_eq!(faults(&folder), ["ambiguous-answer 2.ans"]);
    assert!(folder.load().cases.iter().all(|case| case.answer.is_some()));
}

#[test]
fn links_are_followed_and_broken_ones_are_named() {
    let folder = Folder::of("store/1.in store/1.out far/x cases/2.out cases/3.out");
    folder.write("cases/set", "-> ../store");
    folder.write("cases/2.in", "-> ../far/x");
    assert_eq!(names(&folder.load().cases), "2 set/1");
    let secrets = ["cases", "far", "store"].map(|it| folder.path(it).canonicalize().unwrap());
    assert_eq!(folder.load().secrets(), secrets);

    folder.write("cases/3.in", "-> gone");
    folder.write("cases/4.in", "-> 4.in");
    folder.write("cases/again", "-> .");
    let expected = ["dangling-link cases/3.in", "link-loop cases/4.in", "link-loop cases/again"];
    assert_eq!(faults(&folder), expected);
}

#[test]
fn an_unreadable_folder_is_named() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::of("1.in 1.out shut/2.in shut/2.out");
    let set = |mode| fs::set_permissions(folder.path("shut"), fs::Permissions::from_mode(mode));
    set(0o000).unwrap();
    let (enforced, found) = (fs::read_dir(folder.path("shut")).is_err(), faults(&folder));
    set(0o700).unwrap();
    // Root reads any folder, and then nothing is irregular.
    assert_eq!(found, if enforced { &["unreadable shut"][..] } else { &[] });
}

#[test]
fn odd_names_are_kept_as_they_are() {
    let folder = Folder::with(&[]);
    let mut stems = vec![&b"-rf"[..], "과제 1 (final)/it's #1".as_bytes()];
    if cfg!(target_os = "linux") {
        stems.insert(1, b"\xb0\xfa");
    }
    for (stem, extension) in stems.iter().flat_map(|stem| [(stem, ".in"), (stem, ".out")]) {
        folder.write(os_str(&[stem, extension.as_bytes()].concat()), "1");
    }
    assert!(folder.load().cases.iter().map(|case| &*case.name).eq(stems));
}

#[test]
fn names_are_unique() {
    let folder = Folder::of("x.1.in x.1.out x.in.1 x.out.1 x.1.in.in x.1.in.out y.in y.out");
    assert_eq!(names(&folder.load().cases), "x.1.in x.1.in.in x.in.1 y");
}

#[test]
fn only_samples_are_visible() {
    for name in ["sample/big", "in/sample-01", "00_Example_2a", "x.dummy.1", "sample_input_1"] {
        assert!(Folder::of(&format!("{name}.in")).load().cases[0].visible, "{name}");
    }
    for name in ["1", "resample", "counter-example", "sample_size_max", "secret/sample1"] {
        assert!(!Folder::of(&format!("{name}.in")).load().cases[0].visible, "{name}");
    }
}
