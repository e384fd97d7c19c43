//! Which failures to build or to import go to a person, and which only lose their points.

use serde_json::{Value, json};

use super::{project, sum};
use crate::support::has;

/// The verdict of a folder of these files, the doubt that withholds its score, and what it lacks.
#[track_caller]
fn reviewed(files: &[(&str, &str)]) -> (String, Value, Value) {
    let project = project();
    for (name, text) in files {
        project.file(format!("kim/{name}"), text);
    }
    let run = project.run(&["run", "kim"]);
    let submission = run.submission();
    let doubts = [&submission["doubts"][0], &submission["cases"][0]["doubt"]];
    let doubt = doubts.into_iter().find(|doubt| !doubt.is_null()).cloned().unwrap_or_default();
    assert_eq!(submission["score"].is_null(), !doubt.is_null(), "{run}");
    let verdict = submission["verdict"].as_str().unwrap().to_owned();
    (verdict, doubt, submission["missing_imports"].clone())
}

#[track_caller]
fn judged(files: &[(&str, &str)]) -> (String, Value) {
    let (verdict, doubt, _) = reviewed(files);
    (verdict, doubt)
}

/// A source of this name lacks the `unknown` import and loses its points. It lacks the
/// `well_known` one and needs review. It fails for another cause beside the `present` ones.
#[track_caller]
fn lacking(name: &str, [unknown, well_known]: [(&str, &str); 2], present: &[(&str, &str)]) {
    if sum(name.rsplit('.').next().unwrap()).is_none() {
        return;
    }
    let (_, doubt, missing) = reviewed(&[(name, unknown.0)]);
    assert_eq!((doubt, missing), (Value::Null, json!([unknown.1])));
    assert_eq!(judged(&[(name, well_known.0)]).1, json!({"not_installed": well_known.1}));
    let (verdict, doubt, missing) = reviewed(present);
    assert_eq!((verdict == "AC", doubt, missing), (false, Value::Null, Value::Null));
}

#[test]
fn a_missing_header_needs_review_only_if_it_is_well_known() {
    let own = "#include <stdio.h>\n#include \"own.h\"\n#ifdef _WIN32\n#include <windows.h>\n#endif\n\
               #error fatal error: gmp.h: No such file or directory; No space left on device\n";
    lacking(
        "a.c",
        [
            ("#include <stdoi.h>\nint main() {}", "stdoi.h"),
            ("#include <boost/absent.h>\nint main() {}", "boost/absent.h"),
        ],
        &[("a.c", own), ("inc/own.h", "")],
    );
}

#[test]
fn a_missing_module_needs_review_only_if_it_is_well_known() {
    let guarded =
        "def main():\n  try:\n    import os, msvcrt as m\n  except ImportError:\n    pass\nmain()";
    let own = "'''\nimport numpy\n'''\nimport os.path, own\nexit(\"No module named 'numpy'\")";
    lacking(
        "a.py",
        [("from maht.part import f\nf()", "maht"), (guarded, "msvcrt")],
        &[("main.py", own), ("own.py", "")],
    );
    lacking(
        "a.js",
        [("require('readlin')", "readlin"), ("import p from 'prompt-sync';", "prompt-sync")],
        &[("main.js", "require('node:fs'); require('./absent')")],
    );
    assert_eq!(judged(&[("a.sh", "x = 3\necho 'lib.so: jq-like: not found' >&2")]).1, Value::Null);
}

#[test]
fn a_missing_package_needs_review_only_if_it_is_well_known_on_the_jvm() {
    let main = "class A { public static void main(String[] a) {} }";
    let own = format!("import java.utl.*;\nimport app.util.B;\n{main}");
    lacking(
        "A.java",
        [
            (&format!("import static absent.util.Lists.*;\n{main}"), "absent.util"),
            (&format!("import com.google.gson.Gson;\n{main}"), "com.google.gson"),
        ],
        &[("A.java", &own), ("B.java", "package app.util; public class B {}")],
    );
}

#[test]
fn a_kotlinx_library_needs_review() {
    if has("kotlinc") {
        let (_, doubt) = judged(&[("a.kt", "import kotlinx.absent.Thing\nfun main() {}")]);
        assert_eq!(doubt, json!({"not_installed": "kotlinx.absent"}));
    }
}

#[test]
fn a_missing_crate_or_go_package_needs_review_only_if_it_is_well_known() {
    lacking(
        "a.rs",
        [("use absent::X;\nfn main() {}", "absent"), ("use rand::Rng;\nfn main() {}", "rand")],
        &[("a.rs", "use std::io::Read;\nmod own {}\nuse own::*;\nfn main() { io::stdin(); }")],
    );
    let importing = |name: &str| format!("package main\nimport _ \"{name}\"\nfunc main() {{}}");
    let [unknown, known] = ["example.org/absent", "golang.org/x/absent"];
    lacking(
        "a.go",
        [(&importing(unknown), unknown), (&importing(known), known)],
        &[("a.go", &importing("fmtt"))],
    );
}

#[test]
fn a_file_beside_a_lone_source_is_named_with_the_way_to_include_it() {
    if has("python3") {
        let project = project();
        project.file("kim/a.py", "from own import N\nprint(N)").file("kim/own.py", "N = 3");
        project.run(&["run", "kim/a.py"]).exits(2).says("run its folder, with --entry");
        project.run(&["run", "kim", "--entry", "a.py"]).verdicts("AC");
    }
}

#[test]
fn only_a_build_that_fails_beside_a_build_file_needs_review() {
    if !has("gcc") {
        return;
    }
    let makefile = ("Makefile", "all:\n\tcc -DSIZE=3 a.c\n");
    let needs_macro = ("a.c", "int main() { return SIZE; }");
    let ignored = json!({"ignored_build_file": "Makefile"});
    assert_eq!(judged(&[needs_macro, makefile]), ("CE".into(), ignored));
    assert_eq!(judged(&[needs_macro]), ("CE".into(), Value::Null));
    assert_eq!(judged(&[("a.c", "int main() {}"), makefile]), ("WA".into(), Value::Null));
}

#[test]
fn a_library_that_was_not_linked_needs_review() {
    if has("gcc") {
        let text = "#include <omp.h>\nint main() { return omp_get_num_procs(); }";
        assert_eq!(judged(&[("a.c", text)]).1, json!({"unlinked_library": "omp.h"}));
        assert_eq!(judged(&[("a.c", &text.replace(';', ""))]).1, Value::Null);
    }
}

#[test]
fn a_sample_input_that_was_read_in_place_of_stdin_is_in_doubt() {
    let text = "[ -f \"input.txt\" ] && exec < input.txt\nread a b; echo $((a + b))";
    let judged = judged(&[("a.sh", text), ("input.txt", "5 5\n")]);
    assert_eq!(judged, ("WA".into(), json!({"own_input": "input.txt"})));
}
