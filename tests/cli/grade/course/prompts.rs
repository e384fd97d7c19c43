//! `prompts = "ignore"`, and the triage that names it.

use super::*;

const IGNORE: &str = "[compare]\nprompts = 'ignore'\n";

/// Each asks for two numbers, with prompts that look like output, and prints the first and the sum.
const ADDERS: [(&str, &str, &str); 8] = [
    (
        "cc",
        "a.c",
        "#include <stdio.h>\nint main(void) { int a, b; printf(\"3\"); scanf(\"%d\", &a);\n\
         printf(\"Got: %d\\n7\", a); scanf(\"%d\", &b); printf(\"Sum: %d\", a + b); }",
    ),
    (
        "g++",
        "a.cpp",
        "#include <iostream>\nint main() { int a, b; std::ios::sync_with_stdio(false);\n\
         std::cout << 3; std::cin >> a; std::cout << \"Got: \" << a << \"\\n7\"; std::cin >> b;\n\
         std::cout << \"Sum: \" << a + b; }",
    ),
    (
        "python3",
        "a.py",
        "a = int(input('3'))\nprint('Got:', a)\nprint(7, end='')\n\
         print('Sum:', a + int(__import__('sys').stdin.readline()))",
    ),
    (
        "javac",
        "A.java",
        "public class A { public static void main(String[] x) {\n\
         var in = new java.util.Scanner(System.in); System.out.print(3); int a = in.nextInt();\n\
         System.out.print(\"Got: \" + a + \"\\n7\"); System.out.print(\"Sum: \" + (a + in.nextInt())); } }",
    ),
    (
        "node",
        "a.js",
        "const lines = require('readline').createInterface(process.stdin, process.stdout);\n\
         lines.question('3', a => { console.log('Got:', +a);\n\
         lines.question('7', b => { console.log('Sum:', +a + +b); lines.close(); }); });",
    ),
    (
        "node",
        "all.js",
        "process.stdout.write('3');\n\
         const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split('\\n');\n\
         console.log(`Got: ${a}\\nSum: ${+a + +b}`);",
    ),
    (
        "rustc",
        "a.rs",
        "use std::io::*; fn ask(p: u8) -> u32 { print!(\"{p}\"); stdout().flush().unwrap();\n\
         stdin().lines().next().unwrap().unwrap().parse().unwrap() }\n\
         fn main() { let a = ask(3); println!(\"Got: {a}\"); let b = ask(7); println!(\"Sum: {}\", a + b) }",
    ),
    ("bash", "a.sh", "printf 3; read a; echo Got: $a; read -p 7 b; echo Sum: $((a + b))"),
];

#[test]
fn prompts_are_left_out_in_every_language_and_under_every_sandbox() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.case("1", "3\n4\n", "Got: 3\nSum: 7\n").file("grader.toml", IGNORE);
        let is_tried = |name: &str| {
            host == Host::default() || name.ends_with(['c', 's', 'h']) && name != "a.rs"
        };
        for (tool, name, source) in ADDERS {
            if is_tried(name) && has(tool) {
                project.file(name, source).run(&["run", name]).verdicts("AC");
            }
        }
        project.file("grader.toml", "").run(&["run", "a.c"]).verdicts("WA");
    }
}

#[test]
fn only_a_read_makes_a_prompt() {
    let project = assignment(IGNORE);
    let pausing = "read n; printf %s $((n * 2)); sleep 0.2; echo";
    project.file("pauses.sh", pausing).run(&["run", "pauses.sh"]).verdicts("AC AC");
    let labelling = "read n; printf 'Enter: '; sleep 0.2; echo $((n * 2))";
    project.file("labels.sh", labelling).run(&["run", "labels.sh"]).verdicts("WA WA");
    let whole_line = "echo 'Enter:'; read n; echo $((n * 2))";
    project.file("line.sh", whole_line).run(&["run", "line.sh"]).verdicts("WA WA");
    project.run(&["run", "line.sh", "--compare", "contains"]).verdicts("AC AC");
}

#[test]
fn any_input_arrives_unchanged() {
    let controls: Vec<u8> = (0..=255).filter(|byte| *byte != b'\n').collect();
    let long = "x".repeat(10_000);
    let many = "line\n".repeat(500);
    let project = Project::new();
    project.file("grader.toml", format!("{IGNORE}mode = 'exact'\n")).file("sum.sh", "cksum");
    for (name, input) in
        [&controls[..], long.as_bytes(), many.as_bytes(), b"\n\n", b""].iter().enumerate()
    {
        let sum = project.file("input", input).shell("cksum < input").stdout;
        project.case(&name.to_string(), input, sum);
    }
    project.run(&["run", "sum.sh"]).verdicts("AC AC AC AC AC");
    project.run(&["run", "--", "cksum"]).verdicts("AC AC AC AC AC");

    project
        .case("0", "\n".repeat(10_001), "")
        .run(&["run", "sum.sh", "--only", "0"])
        .exits(2)
        .says("10000 lines");
}

#[test]
fn the_limits_hold_on_a_terminal() {
    let project = assignment(&format!("{IGNORE}[limits]\ntime = '200ms'\noutput = '64KiB'\n"));
    project.case("secret", "1\n".repeat(5000), "");
    for (source, verdicts) in [
        ("read n; sleep 60", "TLE TLE"),
        ("while :; do :; done", "TLE TLE"),
        ("yes | tr -d '\\n'", "OLE OLE"),
        ("read n; kill -SEGV $$", "RE RE"),
    ] {
        project.file("a.sh", source).run(&["run", "a.sh"]).verdicts(verdicts);
    }
}

#[test]
fn a_failure_shows_the_dialogue() {
    let project = assignment(IGNORE);
    let source = "read -p 'Number? ' n; echo $((n * 3)); printf 'Again? '; read more; echo Bye";
    scores(&grade(project.file("class/kim.sh", source), &[]), "kim=0");
    let dialogue = "│ Number? 3\n  │ 9\n  │ Again? (end of input)\n  │ Bye\n";
    holds(&feedback(&project, "kim"), &[dialogue]);
    lacks(&feedback(&project, "kim"), &["41", "123"]);
}

#[test]
fn answers_are_written_without_prompts_and_a_case_may_keep_them() {
    let project =
        assignment(&format!("{IGNORE}[[case]]\nname = 'secret'\ncompare.prompts = 'keep'\n"));
    project.case("sample", "3\n", "old\n").file("a.sh", "printf 'n? '; read n; echo $((n * 2))");
    project.grader(&["run", "a.sh", "--update"]);
    assert_eq!(project.read("cases/sample.out") + &project.read("cases/secret.out"), "6\nn? 82\n");
}

#[test]
fn the_triage_names_the_setting_that_would_let_them_pass() {
    let project = assignment("");
    let ask = |before: &str| format!("printf '{before}'; {RIGHT}");
    project
        .file("class/asks.sh", ask("x for 2x: "))
        .file("class/both.sh", ask("Welcome\\nn? "))
        .file("class/crashes.sh", format!("{RIGHT}echo Traceback >&2; exit 1"))
        .file("class/exits.sh", format!("{RIGHT}exit 3"))
        .file("class/greets.sh", ask("Enter a number:\\n"))
        .file("class/labels.sh", "read n; echo Result: $((n * 2))")
        .file("class/wrong.sh", "printf 'From 6 to 82 : '; read n; echo 0");
    grade(&project, &[])
        .says("`prompts = \"ignore\"` under [compare]: asks\n")
        .says("`prompts = \"ignore\"` and `mode = \"contains\"` under [compare]: both\n")
        .says("`exit_code = \"any\"`: exits\n")
        .says("`mode = \"contains\"` under [compare]: greets\n")
        .says("extra text: labels\n");
    lacks(&feedback(&project, "asks"), &["[compare]"]);

    project.file("grader.toml", format!("exit_code = 'any'\n{IGNORE}mode = 'contains'\n"));
    scores(
        &grade(&project, &[]),
        "asks=100 both=100 crashes=100 exits=100 greets=100 labels=0 wrong=0",
    );
}
