//! Programs of several files, and what a program may see of the files around it.

use super::{project, project_on, rejected, sandboxes, sum, try_source};
use crate::support::has;

#[test]
fn a_folder_runs_with_its_helpers() {
    let java = "package app; import app.util.Three;\n\
                public class App { public static void main(String[] a) { System.out.println(Three.N); } }";
    for (extension, files) in [
        (
            "cpp",
            &[
                (
                    "main.cpp",
                    "#include <cstdio>\n#include \"three.h\"\nint main() { printf(\"%d\", three()); }",
                ),
                ("include/three.h", "int three();"),
                ("-three.cpp", "int three() { return 3; }"),
            ][..],
        ),
        (
            "py",
            &[
                ("solve.py", "from lib.three import N\nprint(N)"),
                ("lib/three.py", "N = int('3')"),
                ("notes.py", "to do:"),
            ],
        ),
        (
            "java",
            &[
                ("src/app/App.java", java),
                (
                    "src/app/util/Three.java",
                    "package app.util; public class Three { public static int N = 3; }",
                ),
            ],
        ),
        (
            "js",
            &[("solve.js", "console.log(require('./three'))"), ("three.js", "module.exports = 3")],
        ),
        (
            "rs",
            &[
                ("src/main.rs", "mod three; fn main() { println!(\"{}\", three::N); }"),
                ("src/three.rs", "pub const N: u8 = 3;"),
            ],
        ),
        (
            "go",
            &[
                ("go.mod", "module hw\ngo 1.16\n"),
                ("main.go", "package main\nimport \"hw/three\"\nfunc main() { three.Print() }"),
                (
                    "three/three.go",
                    "package three\nimport \"fmt\"\nfunc Print() { fmt.Println(3) }",
                ),
            ],
        ),
    ] {
        if sum(extension).is_some() {
            let project = project();
            for (name, text) in files {
                project.file(format!("kim/과제 1/{name}"), text);
            }
            project.file("kim/report.pdf", "%PDF").file("kim/.venv/x.py", "print(0)");
            project.run(&["run", "kim"]).verdicts("AC");
        }
    }
}

#[test]
fn cpp_links_its_c_files_and_finds_headers_in_any_folder() {
    if !has("g++") {
        return;
    }
    let main = "#include <cstdio>\n#include \"three.h\"\nint main() { printf(\"%d\", three()); }";
    let project = project();
    project.file("kim/src/main.cpp", main);
    for (header, body) in [
        ("extern \"C\" int three();", "int three() { int new = 3; return new; }"),
        ("int three();", "int three() { return 3; }"),
    ] {
        project.file("kim/inc/util/three.h", header).file("kim/src/three.c", body);
        project.run(&["run", "kim"]).verdicts("AC").says("entry src/main.cpp");
    }
}

#[test]
fn a_missing_interpreter_is_traced_to_the_first_line() {
    try_source(&project(), "a.py", "#!/usr/bin/python2.1\nprint(3)\n")
        .exits(2)
        .says("the `#!` line names the interpreter, and `python2.1` is not on PATH");
}

#[test]
fn two_entry_points_are_reported_where_they_cannot_be_tried() {
    let project = project();
    project.file("kim/new.c", "int main() {}").file("kim/old.c", "int main() {}");
    project.run(&["check", "--reference", "kim"]).says("2 possible entry points: new.c, old.c");
}

#[test]
fn a_submission_sees_nothing_beside_it() {
    let including = |path: &str| {
        format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{path}\"\n); }}")
    };
    for host in sandboxes().filter(|_| has("gcc")) {
        let project = project_on(host);
        project.file("class/three.h", "3\n");
        rejected(&try_source(&project, "class/a.c", including("three.h")));
        project.run(&["run", "class"]).verdicts("AC");
        project.file("lee/a.c", including("cases/1.out")).copy(project.path("cases"), "lee/cases");
        project.run(&["run", "lee"]).verdicts("AC");
        rejected(&project.run(&["run", "lee", "--cases", "lee/cases"]));

        // What was built without the sandbox is not reused within it.
        project.file("b.c", including(project.path("cases/1.out").to_str().unwrap()));
        project.run(&["run", "b.c", "--no-sandbox"]).verdicts("AC");
        rejected(&project.run(&["run", "b.c"]));
    }
}

#[test]
fn a_setter_may_have_headers_and_scripts() {
    let three = "#include <stdio.h>\n#include \"three.h\"\nint main() { printf(\"%d\", THREE); }";
    for host in sandboxes().filter(|_| has("gcc")) {
        let project = crate::support::Project::on(host);
        project.file("cases/1.in", "\n").file("a.sh", "echo 3");
        project.file("model/three.c", three).file("model/three.h", "#define THREE 3");
        project.run(&["run", "a.sh", "--reference", "model/three.c"]).verdicts("AC");
        project.file("model/build", "#!/bin/sh\r\ncc -DTHREE=4 -o run four.c\r\n");
        project.file("model/four.c", three.replace("#include \"three.h\"", ""));
        project.run(&["run", "a.sh", "--reference", "model"]).verdicts("WA");
        project.file("model/build", "set -e\necho 'echo 3' > run\n");
        project.run(&["run", "a.sh", "--reference", "model"]).verdicts("AC");
    }
}

#[test]
fn the_linker_takes_what_the_entry_needs() {
    if !has("gcc") {
        return;
    }
    let project = project();
    project
        .file(
            "kim/main.c",
            "#include <stdio.h>\nint three();\nint main() { printf(\"%d\", three()); }",
        )
        .file("kim/three.c", "int three() { return 3; }\n#ifdef SELF_TEST\nint main() {}\n#endif")
        .file("kim/unfinished.c", "int solve(int n) {");
    let by_entry = || project.run(&["run", "kim", "--entry", "main.c"]);
    by_entry().verdicts("AC");

    project.file("kim/three.c", "int three() { return 3; }");
    project.file("kim/three-old.c", "int three() { return 4; }");
    by_entry().exits(2).says("two sources define one name");
    project.file("grader.toml", "submission.ignore = '*-old.c'");
    by_entry().verdicts("AC");
    project.run(&["run", "kim", "--entry", "p2.c"]).exits(2).says("there is no p2.c");
}

#[test]
fn each_run_gets_its_own_copy_of_the_data_files() {
    for host in sandboxes() {
        let project = project_on(host);
        project
            .case("2", "", "3\n")
            .file(
                "kim/src/solve.sh",
                ". ./lib.sh\nadd $(cat one.txt data/two.txt)\necho 9 >> one.txt",
            )
            .file("kim/src/lib.sh", "add() { echo $(($1 + $2)); }")
            .file("kim/src/one.txt", "1\n")
            .file("kim/data/two.txt", "2\n");
        project.run(&["run", "kim", "-j", "1"]).verdicts("AC AC");
        project.file("kim/data/two.txt", "3\n").run(&["run", "kim"]).verdicts("WA WA");
    }
}

#[test]
fn neither_the_cases_nor_an_old_output_file_are_data() {
    let project = project();
    project.file("a.sh", "cat cases/1.out 2>/dev/null || echo hidden");
    project.run(&["run", "."]).verdicts("WA").says("hidden");
    project.file("grader.toml", "[io]\noutput = 'out.txt'");
    project.file("kim/a.sh", "true").file("kim/out.txt", "3\n");
    project.run(&["run", "kim"]).verdicts("WA").says("did not write out.txt");
}

#[test]
fn the_setter_s_commands_are_tried_in_each_folder_of_code() {
    let project = project();
    project.file("grader.toml", "[submission]\nbuild = 'cp main.sh made'\nrun = 'sh made'");
    project.file("kim/hw1/old.sh", "echo 1").file("kim/hw2/main.sh", "echo 3");
    project.run(&["run", "kim"]).verdicts("AC").says("hw2/");
    std::fs::remove_file(project.path("kim/hw2/main.sh")).unwrap();
    rejected(&project.file("kim/hw2/other.sh", "echo 3").run(&["run", "kim"])).exits(1);
}

#[test]
fn a_file_keeps_its_name() {
    let project = project();
    project.case("1", "", "My Answer.sh\n");
    try_source(&project, "My Answer.sh", "basename \"$0\"").verdicts("AC");
}

#[test]
fn a_project_s_own_edition_and_go_version_are_no_obstacle() {
    let chain = "fn main() { if let Some(n) = Some(3) && n > 0 { println!(\"{n}\"); } }";
    let go = "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"3\") }";
    for (tool, files) in [
        ("rustc", [("Cargo.toml", "[package]\nedition = \"2024\""), ("src/main.rs", chain)]),
        ("go", [("go.mod", "module hw\n\ngo 1.999.1\ntoolchain go1.999.2\n"), ("main.go", go)]),
    ] {
        if has(tool) {
            let project = project();
            for (name, text) in files {
                project.file(format!("kim/{name}"), text);
            }
            project.run(&["run", "kim"]).verdicts("AC");
        }
    }
}

#[test]
fn a_package_gives_its_standard_and_its_included_data() {
    if !has("g++") {
        return;
    }
    let text = "#include <cstdio>\nconsteval int two() { return 2; }\nint main() { int n;\n\
                std::fscanf(std::fopen(\"one.txt\", \"r\"), \"%d\", &n); std::printf(\"%d\", n + two()); }";
    let project = project();
    project
        .file(
            "p/problem.yaml",
            "name: Three\nlimits: {time_limit: 10}\nproblem_format_version: 2025-09",
        )
        .file("p/data/secret/1.in", "\n")
        .file("p/data/secret/1.ans", "3\n")
        .file("p/include/default/one.txt", "1\n")
        .file("a.cpp", text);
    project.run(&["run", "a.cpp", "--cases", "p"]).verdicts("AC");
    project.file("grader.toml", "[language.cpp]\nflags = '-std=c++17'");
    rejected(&project.run(&["run", "a.cpp", "--cases", "p"])).says("consteval");
}

#[test]
fn an_executable_has_its_data_files_too() {
    let project = project();
    project.case("1", "", "3\n").file("grader.toml", "[[case]]\nname = '1'\nargs = ['three.txt']");
    project.copy(which::which("cat").unwrap(), "kim/cat").file("kim/three.txt", "3\n");
    project.run(&["run", "kim"]).verdicts("AC");
}
