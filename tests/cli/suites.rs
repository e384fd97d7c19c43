//! Cases that are more than stdin and stdout: layouts, sidecars, fresh folders, masks, `xfail`.

mod inline;
mod running;
mod showing;
mod updating;

use crate::support::{Host, Project, has};

/// Copies the file that its argument names to `copy.txt` in capitals, or complains and exits 3.
const TOOL: &str = "#!/bin/sh\n[ -f \"$1\" ] || { echo \"no $1\" >&2; exit 3; }\n\
                    tr a-z A-Z < \"$1\" > copy.txt\necho done\n";

fn with_sidecars(project: &Project) -> &Project {
    project.executable("tool.sh", TOOL);
    project.file("cases/good.args", "\u{feff}'my data.txt'\r\n").file("cases/good.out", "done\n");
    project.file("cases/good.files/my data.txt", "abc\n").file("cases/good.files/1.in", "no case");
    project.file("cases/good.outfiles/copy.txt", "ABC\r\n");
    project.file("cases/bad.args", "{name}\r").file("cases/bad.status", "\u{feff}3\r\n");
    project.file("cases/bad.stderr", "no {name}\r\n")
}

#[test]
fn sidecars_mean_the_same_to_submissions_and_own_commands() {
    for &host in Host::all() {
        let project = Project::on(host);
        with_sidecars(&project);
        let programs: [&[&str]; 3] =
            [&["run", "tool.sh"], &["run", "--", "./tool.sh"], &["run", "--", "sh", "tool.sh"]];
        for (wrong, verdicts, said) in [
            (("", ""), "AC AC", " passed, "),
            (("exit 3", "exit 4"), "RE AC", "exit code 4, not 3"),
            (("no $1", "lost $1"), "WA AC", "stderr: line 1: expected no, got lost"),
            (("A-Z", "B-Z"), "AC WA", "copy.txt: line 1: expected ABC, got BCD"),
            (("copy.txt", "other.txt"), "AC WA", "did not write copy.txt"),
        ] {
            project.executable("tool.sh", TOOL.replace(wrong.0, wrong.1));
            programs.iter().for_each(|args| _ = project.run(args).verdicts(verdicts).says(said));
        }
        assert!(!project.path("copy.txt").exists());
    }
}

#[test]
fn a_link_or_a_file_that_was_handed_in_is_not_a_written_file() {
    let project = Project::new();
    project.case("1", "", "").file("cases/1.outfiles/made.txt", "secret\n");
    let link = format!("ln -s '{}' made.txt", project.path("cases/1.outfiles/made.txt").display());
    project.file("link.sh", link).run(&["run", "link.sh"]).verdicts("WA").never_says("secret");
    project.file("work/main.sh", "true # made.txt").file("work/made.txt", "secret\n");
    project.run(&["run", "work"]).verdicts("WA").says("did not write made.txt");
}

#[test]
fn a_grade_follows_each_sidecar_and_shows_only_those_of_visible_cases() {
    let project = Project::new();
    for name in ["sample1", "secret"] {
        project.file(format!("cases/{name}.args"), format!("{name}.txt"));
        project.file(format!("cases/{name}.files/{name}.txt"), format!("of {name}\n"));
        project.file(format!("cases/{name}.outfiles/copy.txt"), "other\n");
        project.file(format!("cases/{name}.out"), "done\n");
    }
    project.file("subs/ann.sh", TOOL);
    let grade = |verdicts| _ = project.run(&["grade", "subs"]).verdicts(verdicts);
    grade("WA WA");
    let feedback = project.read("grades/feedback/ann.txt");
    for shown in ["arguments: sample1.txt", "given file sample1.txt", "of sample1", "OF SAMPLE1"] {
        assert!(feedback.contains(shown), "{feedback}");
    }
    assert!(!feedback.to_lowercase().contains("secret"), "{feedback}");

    project.file("cases/secret.outfiles/copy.txt", "OF SECRET\n");
    grade("WA AC");
    project.file("cases/secret.stderr", "a warning\n");
    grade("WA WA");
    project.file("grader.toml", "[[mask]]\npattern = 'a warning|other|OF SAMPLE1'");
    grade("AC AC");
    project.file("cases/secret.status", "1");
    grade("AC RE");
    project.file(
        "grader.toml",
        "[[case]]\nname = 'secret'\nexit_code = 'any'\ncompare.stderr = 'ignore'",
    );
    grade("WA AC");
}

#[test]
fn check_holds_the_reference_to_the_sidecars() {
    let project = Project::new();
    with_sidecars(&project).file("grader.toml", "reference = 'tool.sh'");
    project.run(&["check"]).exits(0).never_says("empty-");
    project.file("cases/good.outfiles/copy.txt", "abd\n");
    project.run(&["check"]).exits(1).says("cases/good.outfiles/copy.txt").says("wrong-answer");
}

#[test]
fn a_bad_sidecar_or_pattern_gets_its_file_line_and_cause() {
    for (file, text, said) in [
        ("cases/1.args", "a\nb 'c\nd", "1.args:2: a quote is never closed"),
        ("cases/1.status", "three", "1.status:1: `three` is not an exit code"),
        ("grader.toml", "\nexit_code = 300", "grader.toml:2: `300` is not an exit code"),
        (
            "grader.toml",
            "[[mask]]\npattern = '(a'",
            "grader.toml:2: this is not a regular expression",
        ),
        ("grader.toml", "[layout]\ninput = '*.txt'", "grader.toml:2: `*` means nothing here"),
        (
            "grader.toml",
            "[[case]]\nname = '1'\nenv.A = \"\\u0000\"",
            "grader.toml:2: `args` and `env`",
        ),
        ("grader.toml", "[layout]\ninput = 'a.txt'", "grader.toml:2: this pattern has no {name}"),
        ("grader.toml", "[layout]\ninput = '../{name}'", "stays inside the cases folder"),
    ] {
        let project = Project::new();
        project.case("1", "", "").file(file, text).run(&["run", "--", "cat"]).exits(2).says(said);
    }
}

#[test]
fn files_that_only_look_like_sidecars_change_nothing() {
    let project = Project::new();
    project.case("1", "a", "a").case("old.files/2", "b", "b");
    project.file("cases/config.status", "#!/bin/sh").file("cases/jvm.args", "-Xmx1g");
    project.file("cases/input/c.rs", "c").file("cases/expected/c.stderr", "c");
    project.run(&["run", "--", "cat"]).exits(0).verdicts("AC AC AC");
    project.file("cases/1.status", "reviewed").file("grader.toml", "layout.status = ''");
    project.run(&["run", "--", "cat"]).exits(0);
    project.file("cases/1.stderr", "").file("cases/l.stderr", "");
    project.run(&["run", "--", "cat"]).exits(2).says("l.stderr: there is no case `l`");
}

#[test]
fn the_table_that_is_shown_for_an_unknown_layout_works() {
    let project = Project::new();
    for (ending, text) in [("run", "echo a >&2; exit 3"), ("out", ""), ("err", "a"), ("rc", "3")] {
        project.file(format!("cases/1.{ending}"), text).file("cases/1.desc", "It fails.");
    }
    let refusal = project.grader(&["run", "--", "sh"]);
    let table = refusal.exits(2).stderr.split_once("[layout]\n").expect("a table").1;
    project.file("grader.toml", format!("[layout]\n{table}"));
    project.run(&["run", "--", "sh"]).verdicts("AC");
    project.file("cases/1.err", "b").run(&["run", "--", "sh"]).verdicts("WA");

    let layouts: [(&[&str], &str); 5] = [
        (&["a.txt", "a.html"], "{input}"),
        (&["test1", "test1.expected", "my-test", "my-test.expected"], "{input}"),
        (&["add.txt", "add_results.txt", "lib_a.txt", "lib_a_results.txt"], "{input}"),
        (&["a.awk", "a.ok", "b.awk", "b.in", "b.ok", "c.awk", "c.ok"], "{case}"),
        (&["src/a.c", "gold/a.s"], "{input}"),
    ];
    for (files, argument) in layouts {
        let project = Project::new();
        files.iter().for_each(|file| _ = project.file(format!("t/{file}"), "same\n"));
        let args = ["run", "--cases", "t", "--", "cat", argument];
        let refusal = project.grader(&args);
        let table = refusal.exits(2).stderr.split_once("[layout]\n").expect("a table").1;
        project.file("grader.toml", format!("[layout]\n{table}"));
        assert_eq!(project.run(&args).exits(0).column("name").len(), files.len() / 2);
    }
    let project = Project::new();
    project.file("info.toml", "timelimit = 2.0");
    project.run(&["run", "--", "cat"]).exits(2).says("Library Checker").says("its own tools");
}

#[test]
fn generated_pairs_are_named_as_the_layout_finds_them() {
    let project = Project::new();
    project.file("gen.sh", "echo $1").file("cat.sh", "cat").file("cases/1.txt", "a");
    let config = |layout: &str| {
        let tools = "generator = 'gen.sh'\nreference = 'cat.sh'";
        project.file("grader.toml", format!("{tools}\nlayout = {{ {layout} }}"))
    };
    config("input = '{name}.txt', answer = '{name}_results.txt'");
    for folder in ["cases", "cases/new", "elsewhere"] {
        project.grader(&["gen", "--count", "1", "--out", folder]).exits(0);
    }
    let saved = |folder: &str, ending: &str| {
        let mut files = project.path(folder).read_dir().unwrap().flatten();
        files.any(|file| file.file_name().to_string_lossy().ends_with(ending))
    };
    assert!(saved("cases", "2_results.txt") && saved("elsewhere", "1.in"));
    project.file("other.sh", "cat").run(&["run", "other.sh"]).verdicts("AC AC AC");
    config("case = '{name}.txt'")
        .grader(&["gen", "--count", "1", "--out", "cases"])
        .exits(2)
        .says("make no case");
}

#[test]
fn placeholders_are_the_same_in_every_checkout() {
    let project = Project::new();
    let config = |more: &str| {
        let layout = "[layout]\ncase = '{name}.prog'\ninput = '{name}.in'\nanswer = '{name}.ok'";
        let case = "[[case]]\nname = '*'\nargs = '{name} {case} {input} {{name}}'";
        project.file("p/grader.toml", format!("command = 'echo'\n{more}\n{layout}\n{case}"))
    };
    project.file("p/cases/d/a.prog", "").file("p/cases/d/a.in", "").file("p/cases/b.prog", "");
    config("").run(&["run", "--config", "p", "--update"]).exits(0);
    assert_eq!(project.read("p/cases/d/a.ok"), "d/a cases/d/a.prog cases/d/a.in {name}\n");
    assert_eq!(project.read("p/cases/b.ok"), "b cases/b.prog /dev/null {name}\n");
    project.shell("cp -r p q && cd q && grader").exits(0);

    config("workdir = 'fresh'").run(&["run", "--config", "p", "--update"]).exits(0);
    assert_eq!(project.read("p/cases/d/a.ok"), "d/a a.prog a.in {name}\n");
    project
        .file("s.sh", "cat $2 $3 && echo $@")
        .run(&["run", "--config", "p", "s.sh"])
        .verdicts("AC AC");
}

#[test]
fn a_fresh_folder_is_each_case_s_own() {
    let project = Project::new();
    project.case("1", "", "").case("2", "", "").case("3", "", "").file("data.txt", "");
    let args = ["run", "-j2", "--", "sh", "-c", "sleep 0.1; set -C; echo > scratch.txt"];
    project.run(&args).exits(1).says("scratch.txt was written").says("workdir = \"fresh\"");
    project.file("grader.toml", "workdir = 'fresh'").run(&args).exits(0);
    project.run(&["run", "--", "cat", "data.txt"]).exits(1).says("{root}/data.txt");
    project.run(&["run", "--", "cat", "{root}/data.txt"]).exits(0);
}

#[test]
fn nothing_that_a_case_does_to_its_fresh_folder_reaches_the_next() {
    let project = Project::new();
    project.file("grader.toml", "workdir = 'fresh'").file("mine/kept", "");
    let link = format!("cd ..; rmdir work; ln -s '{}' work", project.path("mine").display());
    let deeds = [
        "mkdir -p a/b .c; chmod 0 a",
        "chmod 500 .",
        "touch ../beside",
        "rmdir ../work",
        &link,
        "",
    ];
    for (at, deed) in deeds.iter().enumerate() {
        let script = format!("ls -A . ..; ls -ld . | cut -c-4; {deed}");
        project.case(&at.to_string(), script, ".:\n\n..:\nwork\ndrwx");
    }
    project.run(&["run", "-j1", "--", "sh"]).verdicts("AC AC AC AC AC AC");
    assert!(project.path("mine/kept").exists());
}

#[test]
fn any_of_a_layout_s_answers_may_match_and_the_first_is_shown() {
    let project = Project::new();
    let layout = "layout = { input = '{name}.in', answer = ['{name}.out', '{name}_1.out'] }";
    project.file("grader.toml", layout).case("a", "second", "first").case("b", "second", "first");
    project.file("cases/a_1.out", "second").file("subs/ann.sh", "cat");
    project.run(&["run", "--", "cat"]).verdicts("AC WA");
    project.run(&["grade", "subs"]).verdicts("AC WA");
    project.file("cases/a_1.out", "third").run(&["grade", "subs"]).verdicts("WA WA");
    project.run(&["run", "--only", "a", "--", "cat"]).says("expected first");
    project.file("cases/a_1.out", "second").run(&["run", "--update", "--", "cat"]).exits(0);
    assert_eq!([project.read("cases/a.out"), project.read("cases/b.out")], ["first", "second"]);
}

#[test]
fn a_case_whose_output_is_ignored_needs_no_answer() {
    let project = Project::new();
    project.file("cases/1.in", "").file("cases/1.outfiles/made", "a").file("cases/2.in", "");
    project.file("subs/ann.sh", "echo Saving; echo a > made");
    let unsettled = project.run(&["run", "--only", "1", "subs/ann.sh"]);
    unsettled.verdicts("UNCHECKED").says("compare.stdout");
    project.case("3", "", "other").file("grader.toml", "compare.stdout = 'ignore'");
    project.run(&["grade", "subs"]).exits(0).verdicts("AC AC AC");
    project.run(&["check"]).exits(0);
    project.run(&["run", "--update", "subs/ann.sh"]).exits(0).never_says("wrote");
    project.run(&["run", "--", "sh", "-c", "echo b > made; exit 0", "-"]).says("made: line 1");
    project.file("grader.toml", "[[case]]\nname = ['1', '2']\ncompare.stdout = 'ignore'");
    project.run(&["grade", "subs"]).verdicts("AC AC WA");
}

#[test]
fn a_merged_stderr_still_shows_a_crash_and_puts_a_missing_module_in_doubt() {
    if !has("python3") {
        return;
    }
    let project = Project::new();
    project.case("1", "", "1").file("grader.toml", "compare.stderr = 'merge'");
    project.file("long.py", "print('a\\n' * 100000, flush=True)\n1 / 0");
    project.run(&["run", "long.py"]).exits(1).says("ZeroDivisionError");
    project
        .file("needs.py", "import tensorflow")
        .run(&["run", "needs.py"])
        .exits(2)
        .says("no score");
}

#[test]
fn a_case_has_its_own_environment_limits_and_comparison() {
    let project = Project::new();
    project.file("run.sh", "read -r line; eval \"$line\"");
    project.case("env", "echo $WORD", "set").case("unset", "echo [$WORD]", "[]");
    project.case("json", "echo [1.0]", "[ 1 ]").case("long", "echo 12345678", "12345678");
    project.case("merged", "echo a; echo b >&2; echo c; exit 2", "a\nb\nc");
    project.file(
        "grader.toml",
        "case = [{ name = 'env', env.WORD = 'set' }, { name = 'json', compare.mode = 'json' },
                 { name = 'long', limits.output = '4B' },
                 { name = 'merged', compare.stderr = 'merge', exit_code = [1, 2] }]",
    );
    project.run(&["run", "run.sh"]).verdicts("AC AC OLE AC AC");
    project.run(&["run", "--", "sh", "run.sh"]).verdicts("AC AC OLE AC AC");
    project.run(&["run", "--compare", "lines", "run.sh"]).verdicts("AC WA OLE AC AC");

    project.case("slow", "while :; do :; done", "");
    project.file("grader.toml", "limits.time = 60\n[[case]]\nname = 'slow'\nlimits.time = '50ms'");
    project.run(&["run", "--only", "slow", "run.sh"]).verdicts("TLE").says("(50 ms)");
}

#[test]
fn a_long_stderr_is_compared_to_its_end() {
    let project = Project::new();
    let lines = String::from_iter((1..=50_000).map(|number| format!("{number}\n")));
    project.case("1", "", "").file("cases/1.stderr", &lines);
    project.run(&["run", "--", "sh", "-c", "seq 50000 >&2"]).verdicts("AC");
    project.file("cases/1.stderr", lines.replace("\n25000\n", "\nx\n"));
    project.run(&["run", "--", "sh", "-c", "seq 50000 >&2"]).says("stderr: line 25000");
}

#[test]
fn an_expected_text_that_is_too_long_to_hold_is_a_judge_error() {
    let long = format!("{}\n", "x".repeat(17 << 20));
    let print = "head -c 17825792 /dev/zero | tr '\\0' x";
    for (file, redirect) in [("1.out", ""), ("1.stderr", ">&2"), ("1.outfiles/made", "> made")] {
        let project = Project::new();
        project.case("1", "", "").file("long.sh", format!("{print} {redirect}"));
        let args = ["run", "--compare", "contains", "long.sh"];
        project.file(format!("cases/{file}"), &long).run(&args).verdicts("JE").says("16 MiB");
        project.file(format!("cases/{file}"), "x").run(&args).verdicts("OLE");
    }
}

#[test]
fn known_failures_and_skipped_cases_do_not_fail_a_run() {
    let project = Project::new();
    project.case("1", "a", "a").case("bug", "a", "b").file("cases/half.in", "");
    let config = "command = 'cat'\ncase = [{ name = 'bug', xfail = 'not fixed yet' }, \
                  { name = 'half', skip = 'needs a network' }]";
    project.file("grader.toml", config);
    let run = project.run(&["run", "--junit", "junit.xml"]);
    run.exits(0).verdicts("AC WA").says("not fixed yet").says("needs a network");
    assert!(project.read("junit.xml").contains(r#"failures="0" errors="0" skipped="2""#));
    project.run(&["run", "--update"]).exits(0);
    assert_eq!(project.read("cases/bug.out"), "b");
    project.case("bug", "a", "a").run(&["run"]).exits(1).says("it passes, but has `xfail`");
    project.run(&["run", "--exclude", "bug"]).exits(0).verdicts("AC");
    project.run(&["run", "--exclude", "bgu"]).exits(2).says("the nearest is `bug`");

    project.file("subs/ann.sh", "cat");
    assert_eq!(project.run(&["grade", "subs"]).exits(0).submission()["score"], 100.0);
}

#[test]
fn a_set_s_defaults_reach_each_problem() {
    let project = Project::new();
    let defaults = "exit_code = 'any'\nlayout = { input = '{name}.q', answer = '{name}.r' }";
    project.file("grader.toml", format!("{defaults}\n[problems.a]\n[problems.b]"));
    for name in ["a", "b"] {
        project.file(format!("{name}/1.q"), name).file(format!("{name}/1.r"), name);
        project
            .file(format!("ann/{name}.sh"), "cat; exit 1")
            .file(format!("bob/{name}.sh"), "echo a");
    }
    let run = project.run(&["run", "ann", "bob", "--save-output", "kept"]);
    let totals = &run.exits(1).json()["submissions"];
    assert_eq!([&totals[0]["score"], &totals[1]["score"]], [200.0, 100.0]);
    assert_eq!(project.read("kept/b/bob/1.out"), "a\n");
}
