//! Each way of saving time gives what the plain way gives.

use serde_json::Value;

use super::{project, sandboxes, try_source};
use crate::support::{Project, Run, has};

/// A run's results, apart from its measurements and what its program was made from.
fn findings(run: &Run) -> Value {
    let mut submission = run.submission().clone();
    submission["program"].take();
    for case in submission["cases"].as_array_mut().unwrap() {
        for measured in ["cpu_ms", "wall_ms", "memory_kib"] {
            case[measured].take();
        }
    }
    submission
}

fn has_built(project: &Project, file: &str) -> bool {
    let builds = std::fs::read_dir(project.path("../cache/grader/builds")).unwrap();
    builds.flatten().any(|build| build.path().join("files").join(file).exists())
}

#[test]
fn a_precompiled_header_changes_no_result() {
    if !has("g++") {
        return;
    }
    let seasoned = project();
    for number in 1..=5 {
        assert!(number == 1 || !has_built(&seasoned, "prefix.h.gch"));
        let text =
            format!("#include <bits/stdc++.h>\nint main() {{ std::cout << 3; }} // {number}");
        try_source(&seasoned, "a.cpp", text).verdicts("AC");
    }
    assert!(has_built(&seasoned, "prefix.h.gch"));
    for (text, verdict) in [
        (
            "// sum\n#include <bits/stdc++.h>\n#define int long long\nsigned main() { std::cout << sizeof(int) - __LINE__ - 1; }",
            "AC",
        ),
        (
            "#define NDEBUG\n#include <bits/stdc++.h>\nint main() { assert(false); std::cout << 3; }",
            "AC",
        ),
        ("#include <bits/stdc++.h>\nint main() { assert(false); }", "RE"),
        ("#include <bits/stdc++.h>\nint main() { std::sort(3); }", "CE"),
    ] {
        let (quick, plain) =
            (try_source(&seasoned, "a.cpp", text), try_source(&project(), "a.cpp", text));
        assert_eq!(quick.submission()["verdict"], verdict, "{quick}");
        assert_eq!(findings(&quick), findings(&plain));
    }
}

#[test]
fn static_linking_changes_no_result() {
    let text = "#include <cstdio>\n#include <thread>\nint main() { int n = 0; std::scanf(\"%d\", &n);\n\
                std::thread([&] { try { throw n; } catch (int got) { std::printf(\"%d\", 3 / got); } }).join();\n\
                if (n == 2) throw n; }";
    for config in ["", "[language.cpp]\nstatic = false"].into_iter().filter(|_| has("g++")) {
        let project = project();
        project.file("grader.toml", config).case("2", "2", "1").case("3", "3", "0");
        try_source(&project, "a.cpp", text).verdicts("AC RE WA");
    }
}

#[test]
fn a_class_shares_only_the_headers_that_each_program_includes() {
    if !has("g++") {
        return;
    }
    let project = project();
    let uses_queue = "int main() { std::queue<int> line({3}); std::cout << line.front(); }";
    for number in 0..6 {
        let text = format!("#include <queue>\n#include <iostream>\n{uses_queue} // {number}");
        project.file(format!("class/s{number}.cpp"), text);
    }
    project.file("class/z.cpp", format!("#include <iostream>\n{uses_queue}"));
    let run = project.run(&["grade", "class", "-j1"]);
    let submissions = run.json()["submissions"].as_array().unwrap().iter();
    let verdicts = Vec::from_iter(submissions.map(|student| student["verdict"].as_str().unwrap()));
    assert_eq!(verdicts.join(" "), "AC AC AC AC AC AC CE");
    assert!(has_built(&project, "prefix.h.gch"));
}

#[test]
fn an_archive_of_the_java_compiler_changes_no_result() {
    if !has("javac") {
        return;
    }
    let source =
        |body: &str| format!("class Main {{ public static void main(String[] a) {{ {body} }} }}");
    let seasoned = project();
    for number in 0..8 {
        seasoned
            .file(format!("class/s{number}.java"), source(&format!("System.out.print({number});")));
    }
    seasoned.run(&["grade", "class"]).exits(0);
    assert!(has_built(&seasoned, "javac.jsa"));
    for text in [source("System.out.print(1 + 2);"), source("int n = \"\";")] {
        let [quick, plain] =
            [&seasoned, &project()].map(|project| findings(&try_source(project, "a.java", &text)));
        assert_eq!(quick, plain);
    }
}

#[test]
fn go_builds_share_a_library_and_nothing_else() {
    for host in sandboxes().take(1).filter(|_| has("go")) {
        let project = super::project_on(host);
        project.file("kim/go.mod", "module hw\ngo 1.16\n");
        project.file(
            "kim/main.go",
            "package main\nimport (\"fmt\"; \"hw/n\")\nfunc main() { fmt.Println(n.N) }",
        );
        for (value, verdict) in [(3, "AC"), (4, "WA")] {
            project
                .file("kim/n/n.go", format!("package n\nconst N = {value}"))
                .run(&["run", "kim"])
                .verdicts(verdict);
        }
        assert_eq!(std::fs::read_dir(project.path("../cache/grader/builds")).unwrap().count(), 3);
    }
}
