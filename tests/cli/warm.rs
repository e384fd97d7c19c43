//! Warm starts change no result. Each program passes three plain cases, which earns it warm starts,
//! does something else on the fourth, and must then get what a cold run gives it.

mod jvm;
mod python;
mod reuse;

use serde_json::Value;

use crate::support::{Host, Project, Run, has};

/// The limits are generous, so that no load on the machine keeps a case from starting warm.
const CONFIG: &str = "[limits]\ntime = '20s'\nmemory = '192MiB'\n";

/// What becomes of the fourth case.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    /// A warm run passes it.
    Warm,
    /// A cold run gives it this verdict.
    Cold(&'static str),
}

/// The cases 1 to 6, whose input and answer are their number.
fn project(host: Host) -> Project {
    let project = Project::on(host);
    project.file("grader.toml", CONFIG);
    for number in 1..=6 {
        project.case(&number.to_string(), format!("{number}\n"), format!("{number}\n"));
    }
    project
}

fn grade(project: &Project, flags: &[&str]) -> Run {
    project.run(&[&["grade", "class", "-j1", "--fresh"], flags].concat())
}

fn cases<'a>(run: &'a Run, student: &str) -> &'a [Value] {
    let mut submissions = run.json()["submissions"].as_array().unwrap().iter();
    let submission = submissions.find(|submission| submission["id"] == student);
    submission.unwrap_or_else(|| panic!("no {student} in {run}"))["cases"].as_array().unwrap()
}

/// A letter for each case: `w` if it ran warm, and `c` if not.
fn starts(cases: &[Value]) -> String {
    cases.iter().map(|case| if case["warm"] == true { 'w' } else { 'c' }).collect()
}

fn without_figures(case: &Value) -> Value {
    let mut case = case.clone();
    for key in ["cpu_ms", "wall_ms", "memory_kib", "warm"] {
        case.as_object_mut().unwrap().remove(key);
    }
    case
}

/// `warm` has six cases, and `cold` the fourth.
#[track_caller]
fn assert_fate(name: &str, fate: Fate, warm: &[Value], cold: &Value) {
    let (expected_starts, verdict) = match fate {
        Fate::Warm => ("cwwwww", "AC"),
        Fate::Cold(verdict) => ("cwwc", verdict),
    };
    let verdicts: Vec<_> = warm.iter().map(|case| case["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, ["AC", "AC", "AC", verdict, "AC", "AC"], "{name}: {}", warm[3]);
    assert!(starts(warm).starts_with(expected_starts), "{name}: {}", starts(warm));
    assert_eq!(without_figures(&warm[3]), without_figures(cold), "{name}");
    assert_ne!(cold["warm"], true);
}

#[test]
fn only_flags_about_times_turn_warm_starts_off() {
    if !has("python3") {
        return;
    }
    let project = project(Host::default());
    project.file("class/kim.py", "print(input())");
    let run = |flags: &[&str]| project.grader(&[&["run", "-j1", "class/kim.py"], flags].concat());
    run(&[]).exits(0).says("(warm)");
    run(&["--json", "warm.json"]).exits(0).says("(warm)");
    run(&["--baseline", "warm.json"]).exits(0).says("(warm)");
    let timed = |baseline| run(&["--baseline", baseline, "--max-slowdown", "1000x"]);
    timed("warm.json").exits(2).says("warm.json").says("again, with --cold");
    run(&["--cold", "--json", "cold.json"]).exits(0).never_says("warm");
    timed("cold.json").exits(0).never_says("warm");
    run(&["--repeat", "2"]).exits(0).never_says("warm");
    run(&["--only", "[1-5]"]).exits(0).never_says("warm");

    assert_eq!(starts(cases(&grade(&project, &[]), "kim")), "cwwwww");
    // What was stored from warm runs does not stand in for cold ones.
    let again = project.run(&["grade", "class", "--cold"]);
    assert_eq!(starts(cases(again.says("5 cases run, 1 reused"), "kim")), "cccccc");
}

#[test]
fn later_wrong_answers_are_as_they_are_cold() {
    if !has("python3") || !has("javac") || !has("node") {
        return;
    }
    let project = project(Host::default());
    project.file("class/kim.py", "print('Number?', input())");
    project.file("class/lee.py", "try: print('Number?', input())\nexcept: pass");
    project.file(
        "class/han.java",
        "class Main { public static void main(String[] args) {\n\
         System.out.println(\"Number? \" + new java.util.Scanner(System.in).next()); } }",
    );
    project.file("class/seo.js", "console.log('Number?', +require('fs').readFileSync(0))");
    let (warm, cold) = (grade(&project, &[]), grade(&project, &["--cold"]));
    for student in ["kim", "lee", "han", "seo"] {
        assert_eq!(starts(cases(&warm, student)), "cwwwww", "{student}");
        let [warm, cold] = [&warm, &cold]
            .map(|run| Vec::from_iter(cases(run, student).iter().map(without_figures)));
        assert_eq!(warm, cold);
        assert_eq!(warm[5]["detail"]["output"]["start"], "Number? 6\n");
    }
}

#[test]
fn cases_with_more_than_a_stdin_of_some_megabytes_run_cold() {
    if !has("python3") {
        return;
    }
    let project = project(Host::default());
    project.file("class/kim.py", "print(input())").file("cases/3.args", "-v");
    project.file("cases/4.files/data", "").file("cases/5.in", "5\n".repeat(9 << 20));
    project.file("cases/6.in", "6\n".repeat(1 << 20));
    assert_eq!(starts(cases(&grade(&project, &[]), "kim")), "cwcccw");
}

#[test]
fn node_gets_its_stack_where_a_case_needs_it() {
    if !has("node") {
        return;
    }
    let project = project(Host::default());
    let start =
        "const n = +require('fs').readFileSync(0), down = (k) => k ? down(k - 1) + 0 : n;\n";
    let answer = "console.log(down(n == 4 ? 1e5 : 1))";
    project.file("class/kim.js", format!("{start}{answer}"));
    project.file("class/lee.js", format!("{start}try {{ {answer} }} catch {{ console.log(0) }}"));
    let (warm, cold) = (grade(&project, &[]), grade(&project, &["--cold"]));
    assert_fate("kim", Fate::Cold("AC"), cases(&warm, "kim"), &cases(&cold, "kim")[3]);
    assert_eq!(starts(cases(&warm, "lee")), "cccccc");
}

#[test]
fn a_program_that_behaves_otherwise_when_warm_never_starts_warm() {
    if !has("python3") {
        return;
    }
    let project = project(Host::default());
    project.file("class/kim.py", "import sys\nprint(0 if 'resource' in sys.modules else input())");
    project.file("class/park/main.py", "import heapq\nprint(heapq.echo(input()))");
    project.file("class/park/heapq.py", "def echo(text): return text");
    project.file(
        "class/yoon.py",
        "import sys\nprint(input())\nprint('resource' in sys.modules, file=sys.stderr)",
    );
    let run = grade(&project, &[]);
    for student in ["kim", "park", "yoon"] {
        assert!(
            cases(&run, student).iter().all(|case| case["verdict"] == "AC"),
            "{student}: {run}"
        );
        assert_eq!(starts(cases(&run, student)), "cccccc", "{student}");
    }
}

/// Without a sandbox a fork can change its parent, which stands here for any way to leave a trace.
#[test]
fn no_visible_case_shares_a_process_with_an_earlier_hidden_one() {
    if !has("python3") {
        return;
    }
    let project = project(Host::default());
    let group = |name, cases, visible| {
        format!("[[group]]\nname = '{name}'\ncases = '{cases}'\npoints = 1\nvisible = {visible}\n")
    };
    project.file(
        "class/kim.py",
        "import os, resource
number, slot = int(input()), resource.RLIMIT_MSGQUEUE
left = resource.getrlimit(slot)[0]
if number == 4 and open('/proc/self/cmdline').read().count('\\0-c\\0'):
    resource.prlimit(os.getppid(), slot, (number, number))
print('found' if left == 4 else number)",
    );
    // A warm run that finds the trace is wrong, and is overruled by a cold one.
    for (visible, expected) in [(true, "cwwwww"), (false, "cwwwcc")] {
        let groups = group("first", "[1-4]", false) + &group("last", "[56]", visible);
        let run =
            grade(project.file("grader.toml", CONFIG.to_owned() + &groups), &["--no-sandbox"]);
        assert_eq!(starts(cases(&run, "kim")), expected, "{run}");
    }
}
