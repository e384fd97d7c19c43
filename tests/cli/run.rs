//! `grader run` as a user meets it: finding cases, comparing, and what the terminal shows.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use unicode_width::UnicodeWidthStr;

use crate::fixtures::zip_of;
use crate::support::{GRADER, Host, Project, Run, has, shipped};

const SAMPLE: &str = "6\n3\n3 4\n2 5\n5 3\n3\n3 D\n15 L\n17 D\n";

fn utf16(text: &str) -> Vec<u8> {
    ['\u{feff}' as u16].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn names(run: &Run) -> Vec<&str> {
    run.column("name").iter().map(|name| name.as_str().unwrap()).collect()
}

/// Judges `output` against `answer`, by having `cat` print it.
fn compared(answer: impl AsRef<[u8]>, output: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    Project::new().case("1", output, answer).run(&[&["run"], flags, &["--", "cat"]].concat())
}

#[test]
fn with_no_arguments_the_simulator_passes_the_shipped_cases() {
    let run = Run::from(Command::new(GRADER).current_dir(shipped("")).output().unwrap());
    run.exits(0).says("grader.toml").says("AC  sample/1").says("slowest").says("score 100 / 100");
    run.never_says("\x1b");
}

#[test]
fn the_simulator_is_also_a_program() {
    let project = Project::new();
    project.snake().file("odd.txt", utf16(&SAMPLE.replace('\n', " \r\n").to_lowercase()));
    assert_eq!(project.grader(&["snake", "odd.txt"]).exits(0).stdout, "9\n");
    project.run(&["run", "--only", "sample", "--", GRADER, "snake"]).verdicts("AC AC AC");
    project
        .file("bad.txt", SAMPLE.replace("15 L", "15 R"))
        .grader(&["snake", "bad.txt"])
        .exits(2)
        .says("bad.txt:8: column 4");
}

#[test]
fn a_corrupted_answer_is_blamed() {
    let run = Project::new().case("1", SAMPLE, "10\n").run(&["run"]);
    run.verdicts("WA").exits(1).says("expected 10, got 9").says("stored answer is probably wrong");
}

#[test]
fn a_snake_input_with_no_right_answer_is_a_judge_error_for_any_program() {
    let project = Project::new();
    project.case("1", SAMPLE, "9\n").case("2", SAMPLE.replace("3 4", "1 1"), "9\n");
    project.run(&["run"]).verdicts("AC JE").exits(2).says("cases/2.in:3");
    let run = project.file("grader.toml", "problem = \"snake\"\n").run(&["run", "--", "echo", "9"]);
    assert!(run.verdicts("AC JE").exits(2).submission()["score"].is_null());
}

#[test]
fn other_cases_with_no_program_get_one_message() {
    let run = Project::new().case("1", "1 2\n", "3\n").case("2", "2 2\n", "4\n").grader(&[]);
    assert_eq!(run.exits(2).says("no program is named").stdout, "");
    assert_eq!(run.stderr.matches("error").count(), 1);
}

#[test]
fn other_layouts_and_zips_need_no_config() {
    let files = [
        ("in/10.txt", "a"),
        ("out/10.txt", "a"),
        ("in/2.txt", "b"),
        ("out/2.txt", "b"),
        ("in/._2.txt", "junk"),
        ("more/task.in.1", ""),
        ("more/task.out.1", ""),
        ("more/x.in", "c"),
        ("more/x.ANS", "c"),
        ("more/x.in~", "junk"),
    ];
    let project = Project::new();
    files.iter().for_each(|(name, content)| _ = project.file(format!("data/{name}"), content));
    project.file("data.zip", zip_of(&files.map(|(name, content)| (name, content.as_bytes()))));
    for cases in ["data", "data.zip"] {
        let run = project.run(&["run", "--cases", cases, "--", "cat"]);
        assert_eq!(names(run.verdicts("AC AC AC AC"))[..2], ["in/2", "in/10"]);
    }
    project.run(&["run", "--cases", "data.zip", "--", "true"]).says("input data.zip/in/2.txt");
    assert_eq!(fs::read_dir(project.path("../tmp")).unwrap().count(), 0);
}

#[test]
fn what_is_missing_is_named_and_never_a_pass() {
    let project = Project::new();
    project.file("cases/notes.txt", "").run(&["run", "--", "cat"]).exits(2).says("no cases");
    project
        .case("1", "a\n", "a\n")
        .run(&["run", "--only", "7*", "--", "cat"])
        .exits(2)
        .says("`7*` matches no case");
    let run = project.file("cases/2.in", "shown\n").run(&["run", "--", "cat"]);
    run.verdicts("AC UNCHECKED")
        .exits(2)
        .says("cases/2.in: this input has no answer")
        .says("│ shown");
    assert!(run.submission()["score"].is_null());
    project
        .file("cases/2.out", "shown\n")
        .file("cases/3.out", "")
        .run(&["run", "--", "cat"])
        .exits(2)
        .says("cases/3.out");
    project
        .file("cases/3.in", "")
        .file("cases/1.ans", "b\n")
        .run(&["run", "--", "cat"])
        .exits(2)
        .says("ambiguous");
}

#[test]
fn a_reference_supplies_missing_answers_but_never_its_own() {
    let project = Project::new();
    project.file("cases/1.in", "a\n").executable("copy.sh", "#!/bin/sh\ncat\n");
    project.run(&["run", "--reference", "copy.sh", "--", "cat"]).verdicts("AC").exits(0);
    project.run(&["run", "--reference", "copy.sh", "--", "echo", "b"]).verdicts("WA");
    project.run(&["run", "--reference", "copy.sh"]).verdicts("UNCHECKED").exits(2);
    project.executable("copy.sh", "#!/bin/sh\necho broken >&2\nexit 3\n");
    project
        .run(&["run", "--reference", "copy.sh", "--", "cat"])
        .verdicts("JE")
        .exits(2)
        .says("│ broken");
}

#[test]
fn links_are_followed_and_an_unreadable_case_is_our_fault() {
    let project =
        Project::on(Host { unprivileged: rustix::process::geteuid().is_root(), ..Host::default() });
    project.case("1", "a\n", "a\n").case("2", "b\n", "b\n").file("cases/3.out", "a\n");
    symlink("1.in", project.path("cases/3.in")).unwrap();
    for file in ["cases/2.in", "cases/2.out"] {
        fs::set_permissions(project.path(file), fs::Permissions::from_mode(0o000)).unwrap();
        project
            .run(&["run", "--", "cat"])
            .verdicts("AC JE AC")
            .exits(2)
            .says(&format!("{file}: cannot read"));
        fs::set_permissions(project.path(file), fs::Permissions::from_mode(0o644)).unwrap();
    }
    symlink(".", project.path("cases/again")).unwrap();
    project.run(&["run", "--", "cat"]).exits(2).says("loop");
}

#[test]
fn odd_names_line_up_and_their_repeat_commands_work() {
    let project = Project::new();
    let odd: [&[u8]; 5] =
        ["과제 1 (final)/it's #1".as_bytes(), b"-dash", b"caf\xe9", b"a[1]*", b"red\x1b[31m"];
    for name in odd {
        for extension in [&b".in"[..], b".out"] {
            project.file(OsStr::from_bytes(&[b"cases/", name, extension].concat()), extension);
        }
    }
    let run = project.file("grader.toml", "[report]\nfailures = 9\n").run(&["run", "--", "cat"]);
    run.verdicts("WA WA WA WA WA").never_says("\x1b");
    let columns: Vec<_> = run
        .stdout
        .lines()
        .filter(|line| line.starts_with("FAIL  "))
        .filter_map(|line| Some(line[..line.find("iB")?].width()))
        .collect();
    assert_eq!(columns, [columns[0]; 5], "{run}");
    if !has("bash") {
        return;
    }
    let repeats: Vec<_> =
        run.stdout.lines().filter_map(|line| line.strip_prefix("  repeat: ")).collect();
    assert_eq!(repeats.len(), 5);
    for repeat in repeats {
        let again = Command::new("bash")
            .args(["-c", repeat])
            .current_dir(project.path(""))
            .output()
            .unwrap();
        Run::from(again).exits(1).says("0 passed, 1 failed");
    }
}

#[test]
fn each_kind_of_program_gets_saved_input_as_promised() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let project = Project::new();
    project.case("1", &windows, "\u{feff}9\r\n").case("2", utf16(&windows[3..]), utf16("9\r\n"));
    project
        .file("grader.toml", "\u{feff}[limits]\r\ntime = 2\r\n")
        .run(&["run"])
        .verdicts("AC AC")
        .says("2 s");

    let long = "line\r\n".repeat(100_000);
    project
        .case("1", &windows, format!("{}\n", SAMPLE.len()))
        .case("2", &long, "500000\n")
        .case("3", b"\0\r\n", "3\n");
    project.executable("count.sh", "#!/bin/sh\nwc -c\n");
    project
        .run(&["run", "count.sh"])
        .verdicts("AC AC AC")
        .says("2 cases passed only on a cleaned input");
    project.run(&["run", "--compare", "exact", "count.sh"]).verdicts("WA WA AC");
    project
        .run(&["run", "--", "./count.sh"])
        .verdicts("WA WA AC")
        .says("saved with a BOM and CRLF");
}

#[test]
fn near_misses_name_the_setting_that_allows_them() {
    for output in ["1 2 3 ", "1 2 3\r\n\r\n"] {
        compared("1 2 3\n", output, &[]).verdicts("AC");
        compared("1 2 3\n", output, &["--compare", "exact"]).verdicts("WA");
    }
    for (answer, output, hint, flags) in [
        ("1 2 3\n", "1\n2\n3\n", "`--compare tokens`", &["--compare", "tokens"][..]),
        ("1 2 3\n", "\n1 2 3\n", "only by whitespace", &["--compare", "tokens"]),
        ("YES\n", "yes\n", "ignore_case", &["--ignore-case"]),
        ("0.00\n", "-0.00\n", "--tolerance", &["--tolerance", "1e-9"]),
        ("0.5\n", "0.50\n", "number format", &["--tolerance", "1e-9"]),
    ] {
        compared(answer, output, &[]).verdicts("WA").says(hint);
        compared(answer, output, flags).verdicts("AC");
    }
    for (output, hint) in [
        ("Enter N: 1 2", "amid extra text"),
        ("1 2 3", "extra output"),
        ("1", "too short"),
        ("", "no output"),
    ] {
        compared("1 2\n", output, &[]).verdicts("WA").says(hint);
    }
}

#[test]
fn hostile_output_is_shown_escaped() {
    let run = compared("9\n", b"\xff\0\x1b[2J\n::error::x\n##[error]y\n", &[]);
    run.verdicts("WA").says("\\xFF").never_says("\x1b").never_says("\0").never_says("##[");
    assert!(run.stdout.lines().all(|line| !line.trim_start().starts_with("::")), "{run}");
}

#[test]
fn a_huge_difference_is_shown_around_its_start() {
    let lines = |offset: usize| {
        (0..300_000)
            .map(|line| format!("{}\n", line * 2 + offset * usize::from(line >= 1234)))
            .collect::<String>()
    };
    let run = compared(lines(0), lines(1), &[]);
    assert!(
        run.verdicts("WA").says("line 1235: expected 2468, got 2469").stdout.len() < 4000,
        "{run}"
    );
    let long = "x".repeat(8 << 20);
    let run = compared(format!("{long}a\n"), format!("{long}b\n"), &[]);
    assert!(run.verdicts("WA").says("column 8388609").says("xxb").stdout.len() < 4000, "{run}");
}

#[test]
fn results_come_in_case_order_and_only_the_first_failures_in_full() {
    let project = Project::new();
    for case in 1..=8 {
        project.case(&case.to_string(), "", "never\n");
    }
    let run = project.run(&["run", "-j8", "--", "true"]);
    let listed: Vec<_> = run
        .stdout
        .lines()
        .filter(|line| line.starts_with("FAIL  "))
        .map(|line| &line[6..7])
        .collect();
    assert_eq!(listed[..8].concat(), "12345678", "{run}");
    assert_eq!(run.stdout.matches("repeat:").count(), 3);
}

#[test]
fn a_long_run_lists_only_failures() {
    let project = Project::new();
    for case in 1..=150 {
        project.case(&case.to_string(), SAMPLE, if case == 77 { "8\n" } else { "9\n" });
    }
    project.run(&["run"]).says("WA  77").never_says("AC  ").says("149 of 150 cases passed");
    project.file("grader.toml", "[report]\ncases = \"all\"\n").run(&["run"]).says("AC  150");
}

#[test]
fn fail_fast_stops_at_the_first_failure_in_case_order() {
    let project = Project::new();
    let run = project.trials(&["nothing", "exit 1", "exit 2", "nothing"]).run(&[
        "run",
        "-j4",
        "--fail-fast",
        "./trial",
    ]);
    assert!(run.verdicts("AC RE SKIPPED SKIPPED").exits(1).submission()["score"].is_null());
}

#[test]
fn a_report_on_stdout_moves_the_rest_to_stderr() {
    let run = Project::new().case("a/1", SAMPLE, "9\n").grader(&["run", "--json", "-"]);
    let results: serde_json::Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
    assert!(run.stderr.contains("1 of 1 case passed"));
    assert_eq!(
        (&results["schema"], &results["complete"], &results["isolation"]),
        (&1.into(), &true.into(), &"none".into())
    );
    let submission = &results["submissions"][0];
    assert_eq!(
        (submission["score"].as_f64(), submission["max_score"].as_f64()),
        (Some(100.0), Some(100.0))
    );
    assert_eq!(
        (&submission["cases"][0]["name"], &submission["cases"][0]["reused"]),
        (&"a/1".into(), &false.into())
    );
}

#[test]
fn a_mistyped_key_is_pointed_at() {
    let project = Project::new();
    project.case("1", SAMPLE, "9\n").file("grader.toml", "[limits]\ntime = 1\nmemroy = 128\n");
    project.grader(&[]).exits(2).says("grader.toml:3").says("`memory`");
    project
        .file("grader.toml", "\n[language.pyhton]\ntime_factor = 3\n")
        .grader(&[])
        .exits(2)
        .says("grader.toml:2")
        .says("python");
}

#[test]
fn a_command_that_cannot_start_is_our_fault() {
    let project = Project::new();
    project.case("1", "", "").case("2", "", "").case("3", "", "").executable("odd", "no #! line");
    project
        .run(&["run", "--", "no-such-command"])
        .exits(2)
        .says("cannot find the command `no-such-command`");
    let run = project.run(&["run", "--", "./odd"]);
    run.verdicts("JE JE JE").exits(2).says("#! line");
}

#[test]
fn named_files_work_and_an_output_link_is_not_followed() {
    for &host in Host::all() {
        let project = Project::on(host);
        project
            .case("1", "a\r\n", "a\n")
            .case("2", "b\n", "b\n")
            .executable("copy.sh", "#!/bin/sh\ncat input.txt > output.txt\n");
        project.run(&["run", "copy.sh"]).verdicts("RE RE").says("[io]");
        project.file("grader.toml", "[io]\ninput = \"input.txt\"\noutput = \"output.txt\"\n");
        project.run(&["run", "-j1", "copy.sh"]).verdicts("AC AC");
        project.executable(
            "link.sh",
            format!("#!/bin/sh\nln -s {} output.txt\n", project.path("cases/1.out").display()),
        );
        project.run(&["run", "link.sh"]).verdicts("WA WA").says("did not write output.txt");
    }
}

#[test]
fn a_c_program_that_silently_fails_to_open_its_input_gets_the_hint() {
    let project = Project::new();
    let source = |open: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int n = 0; {open} scanf(\"%d\", &n); printf(\"%d\", n); }}"
        )
    };
    project.case("1", "5\n", "6\n").file("a.c", source(r#"freopen("input.txt", "r", stdin);"#));
    project.run(&["run", "a.c"]).exits(1).says("[io]");
    project
        .file("a.c", source(r#"/* freopen("input.txt", "r", stdin); */"#))
        .run(&["run", "a.c"])
        .verdicts("WA")
        .never_says("[io]");
}

#[test]
fn python_2_is_never_a_syntax_error_in_python_3() {
    let project = Project::new();
    project.case("1", "", "1\n").file("old.py", "#!/usr/bin/env python2.1\nprint 1\n");
    project.run(&["run", "old.py"]).exits(2).says("python2.1");
}

#[test]
fn a_terminal_gets_colour_and_a_bar_unless_told_otherwise() {
    if !has("script") {
        return;
    }
    let project = Project::new();
    project.case("1", "0.9\n", "").case("2", "0\n", "");
    let on_terminal = |no_colour: &str| {
        let mut script = Command::new("script");
        script
            .args(["-qec", &format!("'{GRADER}' run -- xargs sleep"), "/dev/null"])
            .current_dir(project.path(""));
        script.env("TERM", "xterm").env("NO_COLOR", no_colour).stdin(std::process::Stdio::null());
        Run::from(script.output().unwrap())
    };
    on_terminal("").exits(0).says("\x1b[32m").says("/2 cases, about");
    on_terminal("1").exits(0).never_says("\x1b").never_says("about");
}

#[test]
fn a_missing_final_newline_hides_no_conflict_from_check() {
    let project = Project::new();
    project
        .case("1", "1 2\n", "3\n")
        .case("2", "1 2", "4\n")
        .grader(&["check"])
        .exits(1)
        .says("conflicting-answers");
    project.case("2", "2 1\n", "3").grader(&["check"]).exits(0).says("same-answers");
}
