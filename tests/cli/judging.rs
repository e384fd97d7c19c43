//! Checkers, interactors, groups and packages.

use crate::support::{Host, Project, Run, compiled, has};

/// One case, whose output `cat` makes equal to its input, under a checker written in shell.
fn checked(protocol: &str, script: &str) -> Run {
    let project = Project::new();
    project.case("1", "given\n", "expected\n").file("check.sh", script);
    project.run(&["run", "--checker", "check.sh", "--protocol", protocol, "--", "cat"])
}

fn score(run: &Run) -> Option<f64> {
    run.submission()["score"].as_f64()
}

#[test]
fn each_protocol_gets_its_files_in_its_order_and_cannot_change_them() {
    let scripts = [
        ("testlib", r#"i=$1 o=$2 a=$3 ok='exit 0'"#),
        ("cms", r#"i=$1 a=$2 o=$3 ok='echo 1'"#),
        (
            "kattis",
            r#"i=$1 a=$2 o=/dev/stdin ok='exit 42'; echo fine > "$3judgemessage.txt" || exit 9"#,
        ),
    ];
    let common = r#"
        for file in "$i" "$a"; do (echo spoilt >> "$file") 2> /dev/null; done
        [ "$(head -n 1 "$i") $(cat "$a") $(head -n 1 "$o")" = 'given expected GIVEN' ] || exit 9
        $ok"#;
    for &host in Host::all() {
        let project = Project::on(host);
        let long = format!("given\n{}", "padding\n".repeat(50_000));
        project
            .case("1", "given\r\n", "expected\r\n")
            .case("2", &long, "expected\n")
            .file("upper.sh", "tr a-z A-Z");
        for (protocol, script) in scripts {
            project.file("check.sh", format!("{script}{common}"));
            project
                .run(&["run", "--checker", "check.sh", "--protocol", protocol, "upper.sh"])
                .verdicts("AC AC");
            assert_eq!(project.read("cases/2.in"), long);
        }
    }
}

#[test]
fn rejections_and_partial_scores_come_with_their_messages() {
    for (protocol, script, verdict, points) in [
        ("testlib", "echo 'wrong answer the reason' >&2; exit 1", "WA", 0.0),
        ("testlib", "echo 'wrong output format the reason' >&2; exit 2", "WA", 0.0),
        ("testlib", "echo 'the reason'; exit 1", "WA", 0.0),
        ("testlib", "echo 'points 0.25 the reason' >&2; exit 7", "PARTIAL", 25.0),
        ("testlib", "echo 'partially correct (1) the reason' >&2; exit 1", "PARTIAL", 1.0),
        ("testlib", "echo 'Syntax error: the reason' >&2; exit 1", "WA", 0.0),
        ("cms", "echo 0.0; echo 'the reason' >&2", "WA", 0.0),
        ("cms", "echo 0.5; echo 'the reason'", "PARTIAL", 50.0),
        ("testlib", "echo 'points 0 the reason' >&2; exit 7", "WA", 0.0),
        ("kattis", "echo 'the reason' > $3/judgemessage.txt; exit 43", "WA", 0.0),
        (
            "kattis",
            "echo 'the reason' > $3/teammessage.txt; echo 0.75 > $3/score_multiplier.txt; exit 42",
            "PARTIAL",
            75.0,
        ),
    ] {
        let run = checked(protocol, script);
        assert_eq!(
            score(run.verdicts(verdict).exits(1).says("the reason")),
            Some(points),
            "{script}"
        );
    }
}

#[test]
fn what_a_checker_says_to_judges_never_reaches_a_student() {
    let project = Project::new();
    project.case("1", "", "").file("class/a.sh", "true");
    project.file("grader.toml", "[[group]]\nname = 'g'\ncases = ['1']\npoints = 1\nvisible = true");
    for (protocol, script) in [
        ("kattis", "echo SECRET > $3/judgemessage.txt; exit 43"),
        ("kattis", "echo SECRET >&2; echo public > $3/teammessage.txt; exit 43"),
        ("cms", "echo 0; printf 'public\\nADMIN_MESSAGE: SECRET' >&2"),
    ] {
        let flags = ["--checker", "check.sh", "--protocol", protocol, "--gradescope", "scope.json"];
        project.file("check.sh", script).run(&[&["grade", "class"], &flags[..]].concat()).exits(0);
        assert!(project.read("grades/report.html").contains("SECRET"), "{script}");
        for file in ["scope.json", "grades/feedback/a.txt"] {
            assert!(!project.read(file).contains("SECRET"), "{script}");
            assert_eq!(project.read(file).contains("public"), script.contains("public"));
        }
    }
}

#[test]
fn a_submission_s_input_ends_in_a_newline_unless_it_is_empty_binary_or_exact() {
    let project = Project::new();
    let long = "x".repeat(300_000);
    project
        .case("1", "abc", "4")
        .case("2", "", "0")
        .case("3", "a\0c", "3")
        .case("4", long, "300001");
    project.file("count.sh", "wc -c").run(&["run", "count.sh"]).verdicts("AC AC AC AC");
    project.case("1", "abc", "3\n");
    project.run(&["run", "count.sh", "--compare", "exact", "--only", "1"]).verdicts("AC");
}

#[test]
fn a_broken_checker_is_a_judge_error_with_no_score() {
    for (protocol, script) in [
        ("testlib", "exit 99"),
        ("testlib", "exit 3"),
        ("testlib", "seq 20000 >&2; set -u; echo $missing"),
        ("testlib", "kill -SEGV $$"),
        ("testlib", "echo 'points lots' >&2; exit 7"),
        ("testlib", "echo 'points 1.5' >&2; exit 7"),
        ("kattis", "exit 0"),
        ("kattis", "echo 1 > $3/score.txt; echo 1 > $3/score_multiplier.txt; exit 42"),
        ("cms", "echo 1; exit 1"),
        ("cms", "echo fine"),
        ("cms", "echo -1"),
    ] {
        let run = checked(protocol, &format!("echo 'last words' >&2; {script}"));
        assert_eq!(score(run.verdicts("JE").exits(2).says("checker check.sh")), None, "{script}");
    }
    checked("testlib", "echo 'last words' >&2; exit 99").says("│ last words");
}

#[test]
fn a_python_checker_that_raises_has_not_rejected() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.case("1", "Traceback (most recent call last):\n", "1\n").file("check.py", "int('one')");
    let args = ["run", "--checker", "check.py", "--protocol", "testlib", "--", "cat"];
    project.run(&args).verdicts("JE").exits(2).says("ValueError");
    project
        .file("check.py", "import sys\nsys.exit('wrong answer ' + open(sys.argv[2]).read())")
        .run(&args)
        .verdicts("WA");
}

#[test]
fn a_checker_that_hangs_is_a_judge_error() {
    let project = Project::new();
    project
        .file("p/problem.yaml", "validation: custom\nlimits:\n  validation_time: 1\n")
        .file("p/.timelimit", "1");
    project
        .file("p/data/secret/1.in", "")
        .file("p/data/secret/1.ans", "")
        .file("p/output_validators/check.sh", "sleep 30");
    project.run(&["run", "--cases", "p", "--", "true"]).verdicts("JE").exits(2).says("wall time");
}

#[test]
fn a_checker_s_build_script_may_chmod_in_either_sandbox() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.case("1", "", "").executable(
            "check/build",
            "#!/bin/sh -e\nprintf '#!/bin/sh\\nexit 42' > run\nchmod +x run",
        );
        project
            .run(&["run", "--checker", "check", "--protocol", "kattis", "--", "true"])
            .verdicts("AC");
    }
}

#[test]
fn a_checker_needs_a_protocol_and_must_compile() {
    let project = Project::new();
    project.case("1", "", "").file("check.c", "int main( {");
    project
        .run(&["run", "--checker", "check.c", "--", "cat"])
        .exits(2)
        .says("testlib")
        .says("kattis")
        .says("cms");
    project
        .run(&["run", "--checker", "check.c", "--protocol", "cms", "--", "cat"])
        .exits(2)
        .says("checker does not compile");
}

/// A guessing game on `cases` cases, whose player behaves as `style` says.
fn played(protocol: &str, style: &str, cases: usize, flags: &[&str]) -> Run {
    let project = Project::new();
    for case in 1..=cases {
        project.file(format!("cases/{case}.in"), format!("{}\n", 1 + case * 37 % 100));
    }
    project.copy(compiled("guess.c", &[&format!("-D{}", protocol.to_uppercase())]), "interactor");
    project.copy(compiled("guess.c", &[]), "player");
    project.file("grader.toml", format!("[[case]]\nname = \"*\"\nargs = [\"{style}\"]\n"));
    project.run(
        &[&["run", "--interactor", "interactor", "--protocol", protocol], flags, &["player"]]
            .concat(),
    )
}

#[test]
fn an_interaction_is_judged_in_both_protocols() {
    for protocol in ["testlib", "kattis"] {
        played(protocol, "search", 3, &[]).verdicts("AC AC AC").exits(0);
        played(protocol, "count", 1, &[])
            .verdicts("WA")
            .says("too many guesses")
            .says("│ > 1\n  │ < higher")
            .says("more lines");
    }
}

#[test]
fn an_illegal_query_and_then_a_crash_is_always_a_wrong_answer() {
    for (protocol, style) in [("testlib", "illegal-then-read"), ("kattis", "illegal-then-crash")] {
        played(protocol, style, 200, &["-j4"]).verdicts(&["WA"; 200].join(" "));
    }
}

#[test]
fn a_program_that_fails_first_gets_its_own_verdict() {
    for protocol in ["testlib", "kattis"] {
        played(protocol, "crash", 20, &[]).verdicts(&["RE"; 20].join(" "));
        played(protocol, "crash-after-winning", 5, &[]).verdicts("RE RE RE RE RE");
        played(protocol, "quit", 5, &[]).verdicts("WA WA WA WA WA");
    }
}

#[test]
fn forgetting_to_flush_is_a_time_limit_with_a_hint() {
    played("kattis", "unflushed", 1, &["--time-limit", "50ms"])
        .verdicts("TLE")
        .says("does not flush")
        .says("│ < 100");
}

#[test]
fn a_program_may_leave_while_the_interactor_writes() {
    let project = Project::new();
    project.file("cases/1.in", "").file("talk.sh", "seq 200000 || exit 9; read reply || exit 43");
    let args = ["run", "--interactor", "talk.sh", "--protocol", "kattis", "--"];
    project.run(&[&args[..], &["true"]].concat()).verdicts("WA");
    project.run(&[&args[..], &["false"]].concat()).verdicts("RE");
    project.file("talk.sh", "until read reply; do :; done; exit 42");
    project.run(&[&args[..], &["false"]].concat()).verdicts("RE");

    project.file("talk.sh", "echo 'last words' >&2; exit 9");
    project.run(&[&args[..], &["cat"]].concat()).verdicts("JE").exits(2).says("│ last words");
}

#[test]
fn an_interactor_may_close_its_output_and_may_be_slow() {
    let project = Project::new();
    project
        .file("cases/1.in", "")
        .file("grader.toml", "[limits]\ntime = \"200ms\"\nwall = \"500ms\"");
    let args = ["run", "--interactor", "talk.sh", "--protocol", "kattis", "--"];
    project.file("talk.sh", "seq 3; exec >&-; read lines; [ $lines = 3 ] && exit 42");
    project.run(&[&args[..], &["wc", "-l"]].concat()).verdicts("AC");
    project
        .file("talk.sh", "for round in $(seq 10); do sleep 0.1; echo; read reply; done; exit 42");
    project.run(&[&args[..], &["cat"]].concat()).verdicts("AC");
}

#[test]
fn groups_are_scored_once_each_and_shown_as_a_table() {
    let project = Project::new();
    for (name, output) in [("a/1", "ok"), ("a/2", "ok"), ("a/3", "no"), ("b/1", "ok")] {
        project.case(name, output, "ok");
    }
    let group = |name: &str, cases: &str, more: &str| {
        format!("[[group]]\nname = \"{name}\"\ncases = [{cases}]\npoints = 10\n{more}\n")
    };
    let groups = [
        group("each", r#""a/*""#, ""),
        group("all", r#""a/*", "b/*""#, "scoring = \"all\""),
        group("min", r#""a/1", "b/1""#, "scoring = \"min\""),
        group("later", r#""b/*""#, "requires = [\"each\"]"),
    ];
    let run = project.file("grader.toml", groups.concat()).run(&[
        "run",
        "--",
        "sh",
        "-c",
        "echo >> runs; cat",
    ]);
    assert_eq!(
        score(run.says("6.67 / 10").says("requires each").says("score 16.67 / 40")),
        Some(16.67)
    );
    assert_eq!(project.read("runs").len(), 4);
    project.case("c/1", "", "").run(&["run", "--", "cat"]).exits(2).says("`c/1` is in no group");
}

#[test]
fn a_kattis_package_brings_its_limits_flags_and_scores() {
    let project = Project::new();
    project.file(
        "p/problem.yaml",
        "type: scoring\nvalidator_flags: float_tolerance 0.01\nlimits:\n  memory: 200\n",
    );
    project.file("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\n");
    project.file(
        "p/data/secret/testdata.yaml",
        "on_reject: continue\ngrader_flags: first_error accept_if_any_accepted\n",
    );
    for (group, points, answer) in [("easy", 30, "YES 1.001"), ("hard", 70, "no 2")] {
        project.file(
            format!("p/data/secret/{group}/testdata.yaml"),
            format!("accept_score: {points}\ngrader_flags: min\n"),
        );
        project
            .file(format!("p/data/secret/{group}/1.in"), answer)
            .file(format!("p/data/secret/{group}/1.ans"), answer);
    }
    project.run(&["run", "--cases", "p", "--", "cat"]).exits(2).says("--time-limit");
    project.file("p/submissions/accepted/copy.sh", "cat").file("lazy.sh", "echo yes 1");
    let run = project.run(&["run", "--cases", "p", "lazy.sh"]);
    assert_eq!(
        score(run.verdicts("AC WA").says("1 s, 200 MiB").says("derived from 1 solution")),
        Some(30.0)
    );
    let again = project.run(&["run", "--cases", "p", "lazy.sh"]);
    assert_eq!(
        again.json()["problem"]["notes"],
        run.json()["problem"]["notes"],
        "the derived limit is kept"
    );
}

#[test]
fn a_polygon_interactor_reports_to_the_checker() {
    let project = Project::new();
    let xml = r#"<problem short-name="echo"><judging input-file="" output-file=""><testset name="tests">
        <time-limit>1500</time-limit><memory-limit>268435456</memory-limit><test-count>2</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual"/><test method="manual"/></tests></testset></judging>
        <assets><checker><source path="check.sh" type="sh"/></checker>
        <interactor><source path="talk.sh" type="sh"/></interactor></assets></problem>"#;
    project.file("p/problem.xml", xml).file("p/check.sh", r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#);
    project.file("p/talk.sh", r#"cat "$1"; read reply; echo "$reply" > "$2""#);
    project
        .file("p/tests/01", "a\n")
        .file("p/tests/01.a", "a\n")
        .file("p/tests/02", "b\n")
        .file("p/tests/02.a", "c\n");
    project
        .run(&["run", "--cases", "p", "--", "head", "-n1"])
        .verdicts("AC WA")
        .says("1.5 s, 256 MiB")
        .says("Polygon");
}

#[test]
fn an_input_that_the_validator_rejects_is_neither_judged_nor_given_an_answer() {
    let project = Project::new();
    project.case("1", "1\n", "1\n").case("2", "x\n", "old\n");
    project.file("digits.sh", "grep -qx '[0-9]'").file("echo.sh", "cat");
    project.run(&["run", "echo.sh", "--validator", "digits.sh"]).verdicts("AC JE").exits(2);
    project.file("grader.toml", "validator = { program = 'digits.sh', protocol = 'testlib' }\n");
    project.run(&["run", "echo.sh", "--update"]).verdicts("AC JE").exits(2);
    assert_eq!(project.read("cases/2.out"), "old\n");
}
