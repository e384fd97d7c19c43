//! Ordinary programs get the same verdict under each mechanism, and a refusal is never silent.

use std::fs;

use crate::support::{Host, Project, has, shipped};

/// Runs each program in a fixture on every host. Their names are what follows `marker` in quotes.
fn all_pass(fixture: &str, marker: &str, count: usize) {
    let source = fs::read_to_string(shipped("tests/fixtures/ordinary").join(fixture)).unwrap();
    let names = source.split(marker).skip(1).map(|rest| rest.split('"').next().unwrap());
    let names: Vec<_> = names.collect();
    assert_eq!(names.len(), count);
    for &host in Host::all() {
        let project = Project::on(host);
        for name in &names {
            project.case(name, name, "ok\n");
        }
        // A plain wrong answer, which nothing that the runtime does may put in doubt.
        project.case("wrong", names[0], "no\n").file(fixture, &source);
        // An ordinary user has only the system's toolchains.
        let run = project.run_with(&["run", fixture], |command| {
            if host.unprivileged {
                command.env("PATH", "/usr/local/bin:/usr/bin:/bin");
            }
        });
        run.verdicts(&format!("{}WA", "AC ".repeat(count)));
        assert!(run.column("doubt")[count].is_null(), "{run}");
    }
}

#[test]
fn in_c() {
    all_pass("programs.c", "(is(\"", 26);
}

#[test]
fn in_cpp() {
    if has("g++") {
        all_pass("programs.cpp", "(is(\"", 3);
    }
}

#[test]
fn in_python() {
    if has("python3") {
        all_pass("programs.py", "named(\"", 9);
    }
}

#[test]
fn in_shell() {
    all_pass("programs.sh", "is \"", 6);
}

#[test]
fn in_javascript() {
    if has("node") {
        all_pass("programs.js", "(is(\"", 4);
    }
}

#[test]
fn in_java() {
    if has("javac") {
        all_pass("Programs.java", "(is(\"", 3);
    }
}

/// Leaks if the input is `l`. If it is `t`, a second thread is still alive at the end.
const MAY_LEAK: &str = r#"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void *volatile block;
void *nap(void *unused) { sleep(60); return unused; }
int main(void) {
    pthread_t thread;
    int order = getchar();
    if (order == 't') pthread_create(&thread, NULL, nap, NULL);
    for (int i = 0; i < 20; i++) { block = malloc(50); if (order != 'l') free(block); }
    puts("ok");
}
"#;

fn leak_checked(host: Host, config: &str) -> Project {
    let project = Project::on(host);
    project.case("1", "f", "ok\n").case("2", "l", "ok\n").case("3", "t", "ok\n");
    project.file("grader.toml", format!("limits.time = '20s'\n{config}")).file("a.c", MAY_LEAK);
    project
}

#[test]
fn the_setter_s_own_sanitizer_finds_leaks() {
    for &host in Host::all() {
        let project = leak_checked(host, "language.c.flags = '-fsanitize=address -no-pie'");
        let run = project.grader(&["run", "a.c"]);
        run.exits(1).says("byte(s) leaked");
        project.run(&["run", "a.c"]).verdicts("AC RE AC");
    }
    let build = "submission.build = 'cc -fsanitize=address -no-pie a.c -o a'";
    leak_checked(Host::default(), build).run(&["run", "a.c"]).verdicts("AC RE AC");
    leak_checked(Host::default(), "").run(&["run", "--sanitize", "a.c"]).verdicts("AC AC AC");
}

#[test]
fn valgrind_finds_leaks() {
    let run = "run = 'valgrind -q --leak-check=full --error-exitcode=9 {output}'";
    let tables = ["language.c", "submission"].into_iter().cycle();
    for (&host, table) in Host::all().iter().zip(tables).filter(|_| has("valgrind")) {
        let project = leak_checked(host, &format!("[{table}]\n{run}"));
        project.run(&["run", "--only", "[12]", "a.c"]).verdicts("AC RE").says("definitely lost");
    }
}

#[test]
fn a_refusal_is_a_doubt_unless_it_was_promised() {
    for &host in Host::all() {
        let project = Project::on(host);
        let answer = format!("read {}", project.path("cases/1.out").display());
        let run =
            project.trials(&["segment", "memfd 1", "tcp 0", &answer]).run(&["run", "./trial"]);
        let doubts = run.verdicts("WA WA WA WA").column("doubt");
        assert_eq!(doubts[0]["refused_call"], "System V shared memory (shmget)");
        assert_eq!(doubts[1]["refused_call"], "memfd_create");
        assert!(doubts[2].is_null() && doubts[3].is_null(), "{run}");

        for deed in ["mkdir /tmp/ordinary && cd /tmp/ordinary", "ls /proc", "ls ..", "ls /dev"] {
            project.file("try.sh", format!("{deed} > /dev/null && echo ok"));
            let run = project.run(&["run", "--only", "1", "try.sh"]);
            assert!(run.column("verdict")[0] == "AC" || !run.column("doubt")[0].is_null(), "{run}");
        }
    }
}
