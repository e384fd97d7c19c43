//! Which failures to build or to import go to a person, and which only lose their points.

use serde_json::{Value, json};

use super::{project, sum};
use crate::support::has;

/// The verdict of a folder of these files, and the doubt that withholds its score.
#[track_caller]
fn judged(files: &[(&str, &str)]) -> (String, Value) {
    let project = project();
    for (name, text) in files {
        project.file(format!("kim/{name}"), text);
    }
    let run = project.run(&["run", "kim"]);
    let submission = run.submission();
    let doubts = [&submission["doubts"][0], &submission["cases"][0]["doubt"]];
    let doubt = doubts.into_iter().find(|doubt| !doubt.is_null()).cloned().unwrap_or_default();
    assert_eq!(submission["score"].is_null(), !doubt.is_null(), "{run}");
    (submission["verdict"].as_str().unwrap().to_owned(), doubt)
}

/// Each source fails, for want of the module beside it or else by its own fault.
fn lacking(name: &str, sources: &[(&str, Option<&str>)]) {
    if sum(name.rsplit('.').next().unwrap()).is_none() {
        return;
    }
    for (text, module) in sources {
        let files = [(name, *text), ("helpers.h", ""), ("helpers.py", ""), ("helpers.js", "")];
        let (verdict, doubt) = judged(&files);
        assert_ne!(verdict, "AC", "{text}");
        assert_eq!(doubt["not_installed"].as_str(), *module, "{text}: {doubt}");
    }
}

#[test]
fn a_missing_header_is_in_doubt_unless_it_is_a_slip() {
    lacking(
        "a.c",
        &[
            ("#include <course/absent.h>\nint main() {}", Some("course/absent.h")),
            ("#include \"given.h\"\nint main() {}", Some("given.h")),
            ("#include \"helper.h\"\nint main() {}", None),
            ("#include <stdoi.h>\nint main() {}", None),
            ("#include <queue>\nint main() {}", None),
            ("#include <bits/stdc++.h>\nint main() {}", None),
            ("#error fatal error: absent.h: No such file or directory\nint main() {}", None),
            ("#error No space left on device\nint main() {}", None),
        ],
    );
}

#[test]
fn a_missing_module_is_in_doubt_unless_it_is_a_slip() {
    lacking(
        "a.py",
        &[
            ("from absent_package.part import f\nf()", Some("absent_package")),
            ("import maht\nprint(3)", None),
            ("import os.pth\nprint(3)", None),
            ("import Helper\nprint(3)", None),
            ("import Helpers\nprint(3)", None),
            ("raise SystemExit(\"No module named 'numpy'\")", None),
        ],
    );
    lacking(
        "a.js",
        &[
            ("import _ from 'absent-package';\nconsole.log(3)", Some("absent-package")),
            ("require('./helper')", None),
            ("require('readlin')", None),
        ],
    );
    lacking("a.sh", &[("absent-tool 1 2\ntrue", Some("absent-tool")), ("ecoh 3", None)]);
}

#[test]
fn a_missing_package_is_in_doubt_on_the_jvm() {
    let main = "class A { public static void main(String[] a) {} }";
    lacking(
        "A.java",
        &[
            (&format!("import org.absent.Lists;\n{main}"), Some("org.absent")),
            (&format!("import java.utl.*;\n{main}"), None),
            (&main.replace("{}", "{ system.out.println(3); }"), None),
        ],
    );
}

#[test]
fn a_kotlinx_library_is_no_slip() {
    lacking("a.kt", &[("import kotlinx.absent.Thing\nfun main() {}", Some("kotlinx"))]);
}

#[test]
fn a_missing_crate_or_go_package_is_in_doubt() {
    lacking(
        "a.rs",
        &[
            ("use absent::Rng;\nfn main() {}", Some("absent")),
            ("use std::io::Read;\nfn main() { io::stdin(); }", None),
        ],
    );
    let importing = |name: &str| format!("package main\nimport _ \"{name}\"\nfunc main() {{}}");
    lacking(
        "a.go",
        &[(&importing("absentpackage"), Some("absentpackage")), (&importing("fmtt"), None)],
    );
}

#[test]
fn a_build_file_is_a_doubt_only_where_it_could_matter() {
    if !has("gcc") {
        return;
    }
    let ignored = json!({"ignored_build_file": "Makefile"});
    let with_default = "#include <stdio.h>\n#ifndef SIZE\n#define SIZE 2\n#endif\n\
                        int main() { printf(\"%d\", SIZE); }";
    for (options, text, verdict, doubt) in [
        ("-DSIZE=3", with_default, "WA", ignored.clone()),
        ("-Wall -std=c99", with_default, "WA", Value::Null),
        ("-std=c2x", "int main() { return absent; }", "CE", ignored),
        ("-std=c2x", "int main() { return 0 }", "CE", Value::Null),
        ("-Wall", "int main() { return absent; }", "CE", Value::Null),
    ] {
        let makefile = format!("all:\n\tcc {options} a.c\n");
        assert_eq!(judged(&[("a.c", text), ("Makefile", &makefile)]), (verdict.into(), doubt));
    }
}

#[test]
fn a_library_that_was_not_linked_is_in_doubt() {
    if has("gcc") {
        let text = "#include <resolv.h>\nint absent(void);\nint main() { return absent(); }";
        assert_eq!(judged(&[("a.c", text)]).1, json!({"unlinked_library": "resolv.h"}));
        assert_eq!(judged(&[("a.c", &text.replace("resolv", "stdio"))]).1, Value::Null);
    }
}

#[test]
fn a_project_for_a_newer_toolchain_is_in_doubt_unless_its_answer_is_just_wrong() {
    if !has("python3") {
        return;
    }
    for (version, text, is_in_doubt) in [
        ("3.999", "print(3) <future syntax>", true),
        ("3.999", "from itertools import future_function", true),
        ("3.999", "print(4)", false),
        ("3.0", "print(3) <future syntax>", false),
    ] {
        let manifest = format!("[project]\nrequires-python = \">={version}\"\n");
        let (_, doubt) = judged(&[("a.py", text), ("pyproject.toml", &manifest)]);
        assert_eq!(doubt["newer_toolchain"]["wanted"] == "python 3.999", is_in_doubt, "{text}");
    }
}

#[test]
fn a_sample_input_that_was_read_in_place_of_stdin_is_in_doubt() {
    let text = "[ -f \"input.txt\" ] && exec < input.txt\nread a b; echo $((a + b))";
    let judged = judged(&[("a.sh", text), ("input.txt", "5 5\n")]);
    assert_eq!(judged, ("WA".into(), json!({"own_input": "input.txt"})));
}
