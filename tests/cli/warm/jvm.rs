//! Cases that share a JVM.

use super::Fate::{self, Cold, Warm};
use super::{CONFIG, assert_fate, cases, grade, project, starts};
use crate::support::{Host, Project, has, shipped};

/// The letters by which the fixture's input chooses what it does.
const WAYS: [(char, &str, Fate); 29] = [
    ('0', "the id of a subclass of Thread", Cold("AC")),
    ('1', "arrays and its own enum as values", Warm),
    ('2', "an exit that holds a lock which every case takes", Warm),
    ('a', "a Scanner", Warm),
    ('b', "streams that it closes", Warm),
    ('c', "a tokenizer", Warm),
    ('d', "lambdas and interfaces", Warm),
    ('e', "an exit, which runs no `finally`", Warm),
    ('f', "a thread that outlives main", Warm),
    ('g', "deep recursion", Warm),
    ('h', "streams that it replaces", Warm),
    ('i', "a writer that it does not flush", Cold("WA")),
    ('j', "an exit before the flush", Cold("WA")),
    ('k', "a byte that stays in System.out", Cold("WA")),
    ('l', "an exit with 3", Cold("RE")),
    ('m', "an exception", Cold("RE")),
    ('n', "a thread that prints too much", Cold("WA")),
    ('o', "a shutdown hook", Cold("WA")),
    ('p', "a file descriptor", Cold("AC")),
    ('q', "settings of the whole JVM", Cold("AC")),
    ('r', "an identity hash", Cold("AC")),
    ('s', "a full heap", Cold("MLE")),
    ('t', "a daemon thread", Cold("WA")),
    ('u', "stdout by its name", Cold("WA")),
    ('v', "an exit beside a thread", Cold("WA")),
    ('w', "writes that would each be a system call", Cold("AC")),
    ('x', "arrays as the keys of a hash table", Cold("AC")),
    ('y', "a library's enum as a key", Cold("AC")),
    ('z', "the JVM's count of threads", Cold("AC")),
];

fn compare(host: Host, ways: &[(char, &str, Fate)]) {
    let project = Project::on(host);
    project
        .file("grader.toml", CONFIG)
        .copy(shipped("tests/fixtures/warm/Main.java"), "class/kim.java");
    for (letter, ..) in ways {
        for number in 1..=6 {
            let input = if number == 4 { format!("{letter} 4\n") } else { "-\n".into() };
            project.case(&format!("{letter}/{number}"), input, "4\n");
        }
    }
    let cold = grade(&project, &["--cold", "--only", "*/4"]);
    for ((letter, name, fate), cold) in ways.iter().zip(cases(&cold, "kim")) {
        let warm = grade(&project, &["--only", &format!("{letter}/*")]);
        assert_fate(&format!("{host:?} {name}"), *fate, cases(&warm, "kim"), cold);
    }
}

#[test]
fn a_shared_jvm_gives_what_a_new_one_gives() {
    if has("javac") {
        compare(Host::default(), &WAYS);
    }
}

#[test]
fn it_does_so_under_each_mechanism() {
    for &host in Host::all().iter().skip(1).filter(|host| !host.old_landlock && has("javac")) {
        compare(host, &[WAYS[7], WAYS[14]]);
    }
}

#[test]
fn kotlin_reads_each_input_afresh() {
    if !has("kotlinc") {
        return;
    }
    let project = project(Host::default());
    for number in 1..=6 {
        project.file(format!("cases/{number}.in"), format!("{number}\nnot read\n"));
    }
    project.file(
        "class/kim.kt",
        "var runs = 0\nfun main() {\nprintln(readLine()!!.split(' ').map { it.toInt() }.first() + runs++)\n\
         kotlin.system.exitProcess(0) }",
    );
    let run = grade(&project, &[]);
    assert_eq!(starts(cases(&run, "kim")), "cwwwww", "{run}");
}
