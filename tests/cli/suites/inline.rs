//! Cases that keep their expectations inside a file, named output files, and lines in any order.

use crate::support::Project;

/// Shell scripts, with what they must print in comments. The shell must not see a BOM or a CR.
const COMMENTS: &str = r#"command = ["sh", "-c", 'eval "$(tr -d "\r\357\273\277" < $0)"', "{case}"]
[layout]
case = ["{name}.sh", "{name}.bash"]
answer = { match = '# out: ?(.*)' }
input = { match = '# in: (.*)' }
status = { match = '# exit: (\d+)' }
stderr = [{ match = '# err: (.*)' }, { match = '# (fails)', replace = "line {line} $1" }]
"#;

const BLOCKS: &str = r#"[layout]
case = "spec.txt"
each = '(?s)^=== ?(?<name>[^\n]*)\n(?<input>.*?)^---\n(?<answer>.*?)(?:^===|\z)'
"#;

fn with_config(config: &str) -> Project {
    let project = Project::new();
    project.file("grader.toml", config);
    project
}

fn update(project: &Project, command: &[&str]) -> crate::support::Run {
    project.run_with(&[&["run", "--update"], command].concat(), |run| _ = run.env("CI", "false"))
}

#[test]
fn comments_give_all_that_a_case_has_and_a_failure_names_their_line() {
    let project = with_config(COMMENTS);
    project.file(
        "cases/a.sh",
        "\u{feff}# in: x\r\ncat # out: x\r\necho # out:\r\necho y # out: y\r\n",
    );
    project.file(
        "cases/a.bash",
        "echo no >&2 # err: no\necho line 2 fails >&2 # fails\nexit 3 # exit: 3",
    );
    project.file("cases/b.sh", "\necho 1 # out: 1\n\necho 3 # out: 2\n");
    project.file("cases/c.sh", "echo surprise").file("cases/d.sh", "echo surprise >&2");
    let run = project.run_with(&["run", "--junit", "junit.xml"], |run| {
        run.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", project.path(""));
    });
    run.verdicts("AC AC WA WA WA").says("at: cases/b.sh:4").says("file=cases/b.sh,line=4::");
    assert_eq!(run.column("name")[..2], ["a.bash", "a.sh"]);
    assert!(project.read("junit.xml").contains(r#"file="cases/b.sh" line="4""#));
}

#[test]
fn update_rewrites_comments_and_keeps_every_other_byte() {
    for (old, new) in [
        (
            "\u{feff}echo 1 # out: 1\r\necho 2 # out: é\n\r\n",
            "\u{feff}echo 1 # out: 1\r\necho 2 # out: 2\n\r\n",
        ),
        (
            "seq 3 #\r\n  # out: 1\r\n  # out: 3",
            "seq 3 #\r\n  # out: 1\r\n  # out: 2\r\n  # out: 3",
        ),
        (
            "seq 2\n# out: 1\necho a # out: a\nseq 4 5\n# out: 5\necho b # out: c\n",
            "seq 2\n# out: 1\n# out: 2\necho a # out: a\nseq 4 5\n# out: 4\n# out: 5\necho b # out: b\n",
        ),
        ("seq 2\n# out: 2\n", "seq 2\n# out: 1\n# out: 2\n"),
        ("seq 1\n# out: 0\n# out: 1\n# out: 2\n#\n", "seq 1\n# out: 1\n#\n"),
        ("echo a >&2; exit 4\n# exit: 3\n# err: b\n", "echo a >&2; exit 4\n# exit: 4\n# err: a\n"),
    ] {
        let project = with_config(COMMENTS);
        project.file("cases/a.sh", old);
        update(&project, &["--dry-run"]).exits(1).says("would write: cases/a.sh");
        assert_eq!(project.read("cases/a.sh"), old);
        update(&project, &[]).exits(0);
        assert_eq!(project.read("cases/a.sh"), new);
        project.run(&["run"]).exits(0);
    }
}

#[test]
fn where_update_cannot_it_says_so_and_writes_nothing() {
    for (script, why) in [
        ("seq 2 # out: 1\n", "where a line should be added"),
        ("echo 2; exit 3 # out: 1\n", "no place for its status"),
        ("exit 3\n", "no place for its status"),
        ("echo 2; echo x >&2 # out: 1\n", "no place for its stderr"),
        ("echo x >&2 # fails\n", "made by `replace`"),
        ("echo '#' exit: 5 # out: 1\n", "would not be read back"),
    ] {
        let project = with_config(COMMENTS);
        project.file("cases/a.sh", script);
        update(&project, &[]).exits(1).says("Nothing is written").says(why);
        assert_eq!(project.read("cases/a.sh"), script);
    }
    let project = with_config(COMMENTS);
    let utf16 = Vec::from_iter("\u{feff}# out: 1\n".encode_utf16().flat_map(u16::to_le_bytes));
    project.file("cases/a.sh", &utf16);
    project.run(&["run", "--", "echo", "1"]).exits(0);
    update(&project, &["--", "echo", "2"]).exits(1).says("save it as UTF-8");
    assert_eq!(std::fs::read(project.path("cases/a.sh")).unwrap(), utf16);
}

#[test]
fn each_finds_many_cases_in_a_file_and_updates_them_side_by_side() {
    let block =
        |name: &str, input: &str, answer: &str| format!("=== {name}\n{input}\n---\n{answer}");
    let spec = |answers: [&str; 4]| {
        let names = ["a/b", "twin", "twin", ""].into_iter().zip(["1", "2", "3", "0"]).zip(answers);
        let blocks = names.map(|((name, input), answer)| block(name, input, answer));
        format!("prose\n{}", String::from_iter(blocks)).replace('\n', "\r\n")
    };
    let project = with_config(BLOCKS);
    project.file("cases/spec.txt", spec(["1\n", "", "1\n7\n\n", "4\n"]));
    let run = project.run(&["run", "--", "xargs", "seq"]);
    run.verdicts("WA AC WA WA").says("at: cases/spec.txt:13");
    assert_eq!(run.column("name"), ["spec/15", "spec/a_b", "spec/twin", "spec/twin-2"]);

    let before = project.read("cases/spec.txt");
    update(&project, &["--", "echo", "=== forged"]).exits(1).says("would not be read back");
    assert_eq!(project.read("cases/spec.txt"), before);
    update(&project, &["-j2", "--", "xargs", "seq"]).exits(0);
    assert_eq!(project.read("cases/spec.txt"), spec(["1\n", "1\n2\n", "1\n2\n3\n\n", ""]));
    project.run(&["run", "--", "sh", "-c", "xargs seq < $0", "{input}"]).exits(0);
}

#[test]
fn a_submission_never_gets_the_expectations() {
    const SECRET: &str = "say 1 # out: secret\nsay 2\n";
    const PUBLIC: &str = "say 1 # out: \nsay 2\n";
    let answer = "answer = { match = '# out: (.*)' }";
    for (layout, args, program, seen) in [
        (format!("case = '{{name}}.x'\n{answer}"), "{case}", "cat $1", PUBLIC),
        (format!("input = '{{name}}.x'\n{answer}"), "", "cat", PUBLIC),
        (format!("input = '{{name}}.x'\n{answer}"), "{input}", "cat $1", PUBLIC),
        (
            format!("case = '{{name}}.x'\ninput = {{ match = '(say.*)' }}\n{answer}"),
            "",
            "cat",
            PUBLIC,
        ),
        (
            "case = 'a.x'\neach = '(?<input>say 1 # out: (?<answer>.*))'".into(),
            "{case}",
            "cat - $1",
            "say 1 # out: \nsay 1 # out: \n",
        ),
    ] {
        let project =
            with_config(&format!("[layout]\n{layout}\n[[case]]\nname = 'a'\nargs = '{args}'"));
        project.file("cases/a.x", SECRET).file("spy.sh", program);
        project.run(&["run", "spy.sh", "--save-output", "seen"]).verdicts("WA");
        let name = if layout.contains("each") { "seen/a/1.out" } else { "seen/a.out" };
        assert_eq!(project.read(name), seen, "{layout}");
    }
}

#[test]
fn hidden_cases_of_a_file_reach_neither_a_kit_nor_feedback_and_are_graded_apart() {
    let project = with_config(BLOCKS);
    project.file("cases/spec.txt", "=== one\nsecret\n---\nsecret\n=== sample\n2\n---\n3\n");
    project.file("class/ann.sh", "cat");
    project.grader(&["kit", "--out", "kit"]).exits(2).says("holds hidden cases too");
    project.run(&["grade", "class", "--out", "out"]).verdicts("AC WA");
    assert!(!project.read("out/feedback/ann.txt").contains("secret"));

    project.file("cases/spec.txt", "=== one\nsecret\n---\nsecret\n=== sample\n2\n---\n2\n");
    let again = project.run(&["grade", "class", "--out", "out"]);
    assert_eq!(again.verdicts("AC AC").column("reused"), [true, false]);
}

#[test]
fn a_layout_that_cannot_work_is_refused() {
    for (layout, said) in [
        ("case = '{name}.x'\nanswer = { match = '(' }", "not a regular expression"),
        ("case = '{name}.x'\nanswer = { match = 'out' }", "captures nothing"),
        ("case = '{name}.x'\nanswer = { mach = '(x)' }", "{ match = '...' }"),
        ("answer = { match = '(x)' }", "which file to search"),
        ("case = 'a.x'", "has no {name}"),
        ("each = '(?<input>x)'", "which file holds the cases"),
        ("case = 'a.x'\neach = '(?<output>x)'", "`output` is not a group"),
        ("case = 'a.x'\neach = '(?<input>x)'\nanswer = '{name}.out'", "cannot be a file"),
        ("case = 'a.x'\neach = '(?<answer>never)'", "a.x: `each` finds no case"),
        ("case = '{name}.x'\nstatus = { match = '(x)' }", "a.x:2: `x` is not an exit code"),
        ("case = '{name}.x'\noutfiles = { '../up' = '{name}.up' }", "inside the working folder"),
    ] {
        let project = with_config(&format!("[layout]\n{layout}"));
        project.file("cases/a.x", "\nx\n").grader(&["run", "--", "cat"]).exits(2).says(said);
    }
}

#[test]
fn a_case_with_no_stderr_must_be_silent_where_the_layout_names_it() {
    let project = with_config("layout.stderr = '{name}.err'");
    project.case("quiet", "echo 1; echo warning >&2", "1\n");
    project.run(&["run", "--", "sh"]).verdicts("WA").says("warning");
    update(&project, &["--", "sh"]).exits(0);
    assert_eq!(project.read("cases/quiet.err"), "warning\n");
}

#[test]
fn a_table_names_the_files_that_a_program_must_leave() {
    let project = with_config(
        "layout = { input = '{name}.in', outfiles = { 'o/{name}.txt' = '{name}.other' } }",
    );
    project.file("cases/1.in", "mkdir o; echo b > o/1.txt").file("cases/1.other", "a\n");
    project.case("2", "echo 2", "2\n");
    project.run(&["run", "--", "sh"]).verdicts("WA AC").says("o/1.txt");
    update(&project, &["--", "sh"]).exits(0);
    assert_eq!(project.read("cases/1.other"), "b\n");
    project.file("cases/3.other", "").grader(&["run", "--", "sh"]).exits(2).says("no case `3`");
}

#[test]
fn exact_outfiles_fail_a_stray_file_and_update_follows_a_renamed_one() {
    let project = with_config("compare.outfiles = 'exact'");
    project.file("cases/1.in", "echo a > old").file("cases/1.outfiles/old", "a\n");
    project.file("cases/1.files/given", "b\r\n").case("2", "touch stray", "");
    project.case("3", "echo c > given", "").file("cases/3.files/given", "b\n");
    project.file("work/main.sh", "sh").file("work/notes.txt", "handed in, and not written");
    for program in [&["run", "work"][..], &["run", "--", "sh"]] {
        project.run(program).verdicts("AC WA WA").says("wrote stray, which is not expected");
    }
    project.file("cases/1.in", "echo a > new");
    update(&project, &["--", "sh"]).verdicts("AC WA WA").says("removed: cases/1.outfiles/old");
    assert_eq!(project.read("cases/1.outfiles/new"), "a\n");
    assert!(!project.path("cases/1.outfiles/old").exists());
}

#[test]
fn lines_in_another_order_are_a_near_miss_that_a_setting_allows() {
    let project = Project::new();
    project.case("1", "b \r\na\nb", "a\nb\nb\n").file("class/ann.sh", "cat");
    project.grader(&["grade", "class"]).says("the order of lines, which `order = \"any\"`");
    project.case("2", "b\na\na\n", "a\nb\nb\n").case("3", "B\na\n", "A\nb\n");
    project.file("grader.toml", "compare.order = 'any'");
    project.run(&["run", "--", "cat"]).verdicts("AC WA WA").says("with sorted lines");
    project.run(&["run", "--ignore-case", "--", "cat"]).verdicts("AC WA AC");
    project.grader(&["run", "--tolerance", "0.1", "--", "cat"]).exits(2).says("no tolerance");
}

#[test]
fn a_failure_shows_its_title_and_hint_and_a_hidden_one_only_its_hint() {
    let config = "[[case]]\nname = 'sample'\ntitle = 'open title'\nhint = 'open hint'\n\
                  [[case]]\nname = 'z'\ntitle = 'closed title'\nhint = 'closed hint'\n\
                  [[case]]\nname = 'passes'\nhint = 'needless'";
    let project = with_config(config);
    project.case("sample", "1", "2").case("z", "3", "4").case("passes", "5", "5");
    project.file("class/ann.sh", "cat");
    for word in ["hint", "advice"] {
        project.file("grader.toml", config.replace(" hint'", &format!(" {word}'")));
        project.grader(&["grade", "class", "--out", "out"]);
        let feedback = project.read("out/feedback/ann.txt");
        for shown in ["open title", &format!("open {word}"), &format!("closed {word}")] {
            assert!(feedback.contains(shown), "{feedback}");
        }
        assert!(!feedback.contains("closed title") && !feedback.contains("needless"));
    }
}
