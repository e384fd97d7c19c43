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
fn two_entry_points_are_reported() {
    let project = project();
    project.file("kim/new.c", "int main() {}").file("kim/old.c", "int main() {}");
    project.run(&["run", "kim"]).exits(2).says("2 possible entry points: new.c, old.c");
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
