//! Sources in each language, as their authors saved them.

mod cache;
mod doubts;
mod folders;
mod languages;
mod shortcuts;
mod tables;
mod toolchains;

use crate::support::{Host, Project, Run, has};

/// Programs that print the sum of two numbers, with the tool that each needs.
const SUMS: [(&str, &str, &str); 9] = [
    (
        "gcc",
        "c",
        "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n",
    ),
    (
        "g++",
        "cpp",
        "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }\n",
    ),
    ("python3", "py", "a, b = map(int, input().split())\nprint(a + \\\n b)\n"),
    (
        "javac",
        "java",
        "public class Sum { public static void main(String[] x) {\nvar in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }\n",
    ),
    (
        "kotlinc",
        "kt",
        "package week.one\nfun main() { println(readLine()!!.split(\" \").map { it.toInt() }.sum()) }\n",
    ),
    (
        "node",
        "js",
        "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ');\nconsole.log(+a + +b);\n",
    ),
    (
        "rustc",
        "rs",
        "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();\nprintln!(\"{}\", text.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>()); }\n",
    ),
    (
        "go",
        "go",
        "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }\n",
    ),
    ("bash", "sh", "read a b\necho $((a + b))\n"),
];

/// The program with this extension, if its tool is installed.
fn sum(extension: &str) -> Option<&'static str> {
    let (tool, _, text) = SUMS.iter().find(|sum| sum.1 == extension).unwrap();
    has(tool).then_some(text)
}

/// A project with one case, whose answer is 3.
fn project_on(host: Host) -> Project {
    let project = Project::on(host);
    project.case("1", "1 2\n", "3\n");
    project
}

fn project() -> Project {
    project_on(Host::default())
}

/// Each sandbox, for the user whose toolchains are on `PATH`.
fn sandboxes() -> impl Iterator<Item = Host> {
    Host::all().iter().copied().filter(|host| !host.old_landlock && !host.unprivileged)
}

fn try_source(project: &Project, name: &str, text: impl AsRef<[u8]>) -> Run {
    project.file(name, text).run(&["run", &format!("./{name}")])
}

#[track_caller]
fn rejected(run: &Run) -> &Run {
    assert_eq!(run.submission()["verdict"], "CE", "{run}");
    run.exits(if run.submission()["score"].is_null() { 2 } else { 1 })
}

#[test]
fn java_runs_whatever_its_classes_are_called() {
    const MAIN: &str = "public static void main(String[] a) { System.out.println(3); }";
    if !has("javac") {
        return;
    }
    let project = project();
    for text in [
        "public class Main { MAIN }",
        "package 알고리즘.week1;\npublic class 뱀 { MAIN }",
        "class Point {}\nclass Solution { MAIN }",
    ] {
        let text = text.replace("MAIN", MAIN);
        project.file("src/3190.java", &text);
        let run = project.run_with(&["run", "src/3190.java"], |grader| {
            grader.env("LANG", "C").env("LC_ALL", "C");
        });
        run.verdicts("AC");
        assert_eq!(project.read("src/3190.java"), text);
        assert_eq!(std::fs::read_dir(project.path("src")).unwrap().count(), 1);
    }
}

#[test]
fn a_source_runs_however_it_was_saved() {
    let java = "class A { public static void main(String[] a) { System.out.println(\"뱀\"); } } // 답을 출력한다";
    for (extension, text) in [
        ("c", "// 똠방각하\n#include <stdio.h>\nint main() { puts(\"뱀\"); }\n"),
        ("py", "# 똠방각하\nprint('뱀')\n"),
        ("java", java),
        ("sh", "#!/bin/sh\n# 주석\nif true; then\necho 뱀\nfi\n"),
    ] {
        if sum(extension).is_none() {
            continue;
        }
        let project = Project::new();
        project.case("1", "", "뱀\n");
        let windows = text.replace('\n', "\r\n");
        let marked = format!("\u{FEFF}{windows}");
        for saved in [
            encoding_rs::EUC_KR.encode(&windows).0.into_owned(),
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            let name = format!("a.{extension}");
            let run = project.file(&name, saved).run_with(&["run", &name], |grader| {
                grader.env("LANG", "C").env("LC_ALL", "C");
            });
            run.verdicts("AC");
        }
    }
}

#[test]
fn python_is_read_in_the_encoding_that_it_declares() {
    if has("python3") {
        let text = b"# -*- coding: latin-1 -*-\r\nprint(len('\xB9\xEC') + 1)\r\n";
        try_source(&project(), "a.py", text).verdicts("AC");
    }
}

#[test]
fn messages_name_the_real_file_and_the_line() {
    for (extension, text, place) in [
        ("cpp", "\nint main() { oops }", ":2:"),
        ("py", "print(1)\nprint(2 +)\n", "\", line 2"),
        ("java", "public class A {\n oops }", ":2:"),
        ("js", "\nlet let = ;", ":2"),
        ("rs", "\nfn main() { oops }", ":2:"),
    ] {
        if sum(extension).is_some() {
            let name = format!("-과제 [1] (final).{extension}");
            let run = try_source(&project(), &name, text);
            rejected(&run).says(&format!("{name}{place}")).never_says(&format!("main.{extension}"));
        }
    }
    if has("python3") {
        let run = try_source(&project(), "뱀 (1).py", "\n1 / 0");
        run.verdicts("RE").says("File \"뱀 (1).py\", line 2").never_says("builds/");
    }
}

#[test]
fn python_may_be_named_for_a_module_that_it_imports() {
    if has("python3") {
        try_source(&project(), "heapq.py", "import heapq\nprint(heapq.heappop([3]))")
            .verdicts("AC");
    }
}

#[test]
fn opening_a_named_file_gets_a_hint() {
    if has("python3") {
        try_source(&project(), "a.py", "print(open('input.txt').read())")
            .verdicts("RE")
            .says("[io]");
    }
}

#[test]
fn a_compiler_is_stopped_at_its_limits() {
    let project = project();
    project.file("grader.toml", "[language.slow]\nextensions = ['slow']\nbuild_time = '200ms'\nbuild = 'sh {entry}'\nrun = 'sh {entry}'\n");
    rejected(&try_source(
        &project,
        "a.slow",
        "for i in $(seq 9999); do for j in $(seq 9999); do :; done; done",
    ))
    .says("time limit of")
    .exits(2);
    rejected(&try_source(&project, "b.slow", "head -c 20000000 /dev/zero | tr '\\0' x"))
        .says("the compiler was stopped")
        .exits(1);
}

#[test]
fn a_sanitizer_report_is_a_runtime_error() {
    let text = "#include <stdio.h>\n#include <stdlib.h>\nint main() { int i, n; scanf(\"%d %d\", &i, &n);\n\
                volatile int *a = malloc(8); a[i] = n + 1; puts(\"ok\"); }";
    for host in sandboxes().filter(|_| has("gcc")) {
        let project = Project::on(host);
        project
            .case("1", "1 0", "ok")
            .case("2", "2 0", "ok")
            .case("3", "0 2147483647", "ok")
            .file("my.c", text);
        project.run(&["run", "my.c"]).verdicts("AC AC AC");
        let run = project.run(&["run", "my.c", "--sanitize", "--memory-limit", "64"]);
        run.verdicts("AC RE RE").says("my.c:4").says("signed integer overflow");
    }
}

#[test]
fn java_without_a_main_does_not_compile() {
    if has("javac") {
        let wrong = "public class A { public static void Main(String[] a) {} }";
        rejected(&try_source(&project(), "A.java", wrong)).says("main");
        let inherited = "class B { static public void main(String... a) { System.out.print(3); } }\n\
                         public class A extends B {}";
        try_source(&project(), "A.java", inherited).verdicts("AC");
    }
}

#[test]
fn a_legacy_encoding_is_detected_or_declared() {
    let project = Project::new();
    project.case("1", "", "機能を表示します\n");
    let japanese = encoding_rs::SHIFT_JIS.encode("echo 機能を表示します").0;
    try_source(&project, "a.sh", japanese).verdicts("AC");

    project.case("1", "", "뱀\n");
    let run = try_source(&project, "a.sh", encoding_rs::EUC_KR.encode("echo '뱀'").0);
    run.verdicts("WA").exits(2).says("--encoding");
    project.run(&["run", "a.sh", "--encoding", "cp949"]).verdicts("AC");
}
