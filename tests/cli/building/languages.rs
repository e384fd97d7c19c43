//! Each language for real, in each sandbox.

use super::{project, project_on, sandboxes, sum, try_source};
use crate::support::{Project, compiled, has};

const PYPY: &str = "[language.pypy]\nextensions = ['py']\n";

fn runs(extension: &str, config: &str) {
    let Some(text) = sum(extension) else { return };
    for host in sandboxes() {
        let project = project_on(host);
        project.file("grader.toml", config);
        try_source(&project, &format!("[과제] 1번 뱀.{extension}"), text).verdicts("AC").exits(0);
    }
}

#[test]
fn c_and_cpp() {
    runs("c", "");
    runs("cpp", "");
}

#[test]
fn python_and_pypy() {
    runs("py", "");
    if has("pypy3") {
        runs("py", PYPY);
    }
}

#[test]
fn java() {
    runs("java", "");
}

#[test]
fn kotlin() {
    runs("kt", "");
}

#[test]
fn javascript() {
    runs("js", "");
    if has("node") {
        try_source(&project(), "a.js", "import fs from 'fs';\nfs.writeSync(1, '3');")
            .verdicts("AC");
    }
}

#[test]
fn rust() {
    runs("rs", "");
}

#[test]
fn go() {
    runs("go", "");
}

#[test]
fn scripts() {
    runs("sh", "");
    try_source(&project(), "solve", "#!/bin/sh -e\r\necho 3\r\n").verdicts("AC");
    if has("python3") {
        try_source(&project(), "solve", "#!/usr/bin/env python3\r\nprint(3)\r\n").verdicts("AC");
    }
    try_source(&project(), "solve", "#!/usr/bin/env no-such-tool\n").exits(2).says("no-such-tool");
    try_source(&project(), "notes.pdf", "%PDF").exits(2).says("not a source file");
    try_source(&project(), "Main.zig", "").exits(2).says("Main.zig is Zig");
}

#[test]
fn an_executable_runs_even_without_its_mode() {
    let project = Project::new();
    project.case("1", "nothing\n", "ok\n");
    try_source(&project, "program", std::fs::read(compiled("trial.c", &[])).unwrap())
        .verdicts("AC");
}

#[test]
fn a_table_adds_a_language_or_an_allowance() {
    let project = project();
    let config = "[language.awk]\nextensions = ['awk']\nrun = 'awk -f {entry}'\ntime_factor = 3\n";
    project.file("grader.toml", config);
    try_source(&project, "a.awk", "{ print $1 + $2 }").verdicts("AC").says("time x3");
}

/// Runs a program, whose answer is 3, under 256 MiB.
fn limited(extension: &str, config: &str, text: &str, verdict: &str) {
    if sum(extension).is_some() {
        let name = format!("a.{extension}");
        let project = project();
        project.file(&name, text).file("grader.toml", config);
        let run = project.run(&["run", &name, "--memory-limit", "256", "--time-limit", "20"]);
        assert!(run.verdicts(verdict).numbers("memory_kib")[0] < 500.0 * 1024.0, "{run}");
    }
}

fn java_doing(body: &str) -> String {
    format!(
        "class A {{ static int down(int n) {{ return n == 0 ? 3 : down(n - 1); }} static byte[] kept;\n\
         public static void main(String[] a) throws Exception {{ {body} System.out.println(3); }} }}"
    )
}

#[test]
fn recursion_may_go_deep() {
    limited("java", "", &java_doing("down(1000000);"), "AC");
    let python = "import sys\nsys.setrecursionlimit(10 ** 6)\n\
                  def down(n): return down(n - 1) if n else 3\nprint(down(200000))";
    limited("py", "", python, "AC");
    if has("pypy3") {
        limited("py", PYPY, python, "AC");
    }
    limited("js", "", "const down = n => n ? down(n - 1) + 0 : 3; console.log(down(1e6))", "AC");
}

#[test]
fn the_jvm_heap_is_the_memory_limit() {
    limited("java", "", &java_doing("kept = new byte[220 << 20];"), "AC");
    limited(
        "java",
        "",
        &java_doing("for (int i = 0; i < 900; i++) kept = new byte[1 << 20];"),
        "AC",
    );
    limited("java", "", &java_doing("kept = new byte[600 << 20];"), "MLE");
    let in_thread = "Thread t = new Thread(() -> kept = new byte[600 << 20]); t.start(); t.join();";
    limited("java", "", &java_doing(in_thread), "MLE");
}

#[test]
fn running_out_of_memory_is_measured_and_never_read_from_stderr() {
    limited("py", "", "a = [b'x' * (1 << 20) + bytes(i) for i in range(600)]\nprint(3)", "MLE");
    limited("py", "", "import sys\nsys.exit('MemoryError')", "RE");
    limited("java", "", &java_doing("if (a != null) throw new OutOfMemoryError();"), "RE");
    limited("java", "", &java_doing("System.exit(3);"), "RE");
    limited("js", "", "throw 'JavaScript heap out of memory'", "RE");
    limited("py", "", "a = [0] * 10 ** 15", "MLE");
    let declared = "[language.python]\nout_of_memory = ['MemoryError']";
    limited("py", declared, "raise MemoryError", "MLE");
    limited(
        "js",
        "",
        "const a = []; for (let i = 0; i < 600; i++) a.push(Array(1 << 17).fill(0.5))",
        "MLE",
    );
}
