//! The machine's own limits, disks and leftovers decide no verdict.

use std::fs;

use crate::support::{GRADER, Host, Project, compiled, has};

#[test]
fn unmapped_shared_memory_and_forgotten_children_are_counted() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.trials(&[
            "hoard 400",
            "reserve-shared 400",
            "remap-shared 30",
            "hoard-undumpable 400",
        ]);
        project.run(&["run", "--memory-limit", "64MiB", "./trial"]).verdicts("MLE AC AC MLE");
        project.file("grader.toml", "[limits]\ntime = \"100ms\"\nwall = \"20s\"\n");
        let run = project.trials(&["burn-in-slivers 400"]).run(&["run", "--only", "1", "./trial"]);
        assert!(run.verdicts("TLE").says("CPU time").column("doubt")[0].is_null());
    }
    let project = Project::new();
    project.trials(&["hoard 400"]);
    project.run(&["run", "--no-sandbox", "--memory-limit", "64MiB", "./trial"]).verdicts("AC");
}

#[test]
fn a_crash_after_asking_for_more_than_the_limit_is_a_plain_mle_on_any_machine() {
    for &host in Host::all() {
        let project = Project::on(host);
        // Any machine grants 100 MiB, some grant 63 GiB, and none has addresses for the last.
        let crashes = [30, 100, 64_512, 1_000_000_000].map(|size| format!("ask-and-abort {size}"));
        project.trials(
            &[&crashes[..], &["grow-and-abort 100".into(), "allocate 300".into()]].concat(),
        );
        let run = project.run(&["run", "--memory-limit", "64MiB", "./trial"]);
        let doubts = run.verdicts("RE MLE MLE MLE MLE AC").column("doubt");
        assert!(doubts.iter().all(|doubt| doubt.is_null()), "{run}");

        // Within the limit, a refusal is the machine's fault.
        project.trials(&["allocate 1000000"]);
        let run = project.run(&["run", "--only", "1", "--memory-limit", "1024GiB", "./trial"]);
        let is_granted = run.column("verdict")[0] == "AC";
        assert!(is_granted || run.column("doubt")[0]["shortage"].is_string(), "{run}");
    }
}

#[test]
fn an_inherited_limit_is_raised_or_refused_by_name() {
    let project = Project::new();
    project.trials(&["recurse 1000000"]);
    project.shell("ulimit -S -s 1024; ulimit -S -v 500000; grader run ./trial").exits(0);
    for (option, value) in [("-s", 8192), ("-v", 8_000_000), ("-n", 64)] {
        let run = project.shell(&format!("ulimit {option} {value}; grader run ./trial"));
        run.exits(2).says(&format!("`ulimit -H {option}` is")).never_says("score 0");
    }
    let run = project.shell("ulimit -s 8192; grader run --no-sandbox ./trial");
    run.says("ran out of stack (`ulimit -H -s` is 8 MiB)");
}

#[test]
fn more_jobs_than_any_machine_can_start_are_refused() {
    let project = Project::new();
    let run = project.trials(&["nothing"]).grader(&["run", "./trial", "-j", "1000000000"]);
    run.exits(2).says("a number up to 4096");
}

#[test]
fn without_a_seccomp_listener_only_namespaces_work() {
    if !Host::all().contains(&Host::default()) {
        return;
    }
    let project = Project::new();
    project.trials(&["litter"]).copy(compiled("wrap.c", &[]), "wrap");
    for (option, cause) in [('s', "another seccomp supervisor"), ('g', "no seccomp listeners")] {
        let run = |more| project.shell(&format!("./wrap {option}{more} {GRADER} run ./trial"));
        run("").exits(0).says("namespaces");
        run("n").exits(2).says(cause);
    }
}

#[test]
fn without_a_seccomp_listener_no_refusal_costs_points() {
    if !Host::all().contains(&Host::default()) || !has("python3") {
        return;
    }
    let project = Project::new();
    let programs = [
        "import os; os.nice(1)",
        "import socket; s = socket.socket(socket.AF_UNIX); s.bind('s'); s.listen()",
        "import os; os.fork() and exit(os.wait()[1] != 0); os.nice(1)",
        "import os, time; os.fork() and time.sleep(60); os.nice(1)",
        "import pwd, os; print(pwd.getpwuid(os.getuid()))",
        "1 / 0",
    ];
    for (id, program) in programs.iter().enumerate() {
        project.file(format!("class/{id}.py"), program);
    }
    project.file("class/6.c", "int main() {").case("1", "", "ok\n");
    project.file("grader.toml", "limits.wall = '1s'").copy(compiled("wrap.c", &[]), "wrap");
    for option in ['s', 'g'] {
        let run = project.shell(&format!("./wrap {option} {GRADER} grade class --fresh"));
        run.exits(2).says("without a seccomp listener");
        let gradebook = project.read("grades/gradebook.csv");
        let scores = gradebook.lines().skip(1).map(|row| row.split(',').nth(2).unwrap());
        assert_eq!(Vec::from_iter(scores), ["", "", "", "", "0", "0", "0"], "{gradebook}");
    }
}

#[test]
fn a_short_disk_is_a_doubt_only_for_a_program_that_wrote_to_it() {
    // Hardly any disk has this much room.
    let limits = "[limits]\noutput = \"1024GiB\"\n";
    for &host in Host::all().iter().filter(|host| host.no_namespaces) {
        let project = Project::on(host);
        let disk = rustix::fs::statvfs(project.path("")).unwrap();
        let is_short = disk.f_bavail * disk.f_frsize < 1 << 40;
        project.trials(&["note", "nothing"]).file("grader.toml", limits);
        let run = project.file("cases/1.out", "").file("cases/2.out", "").run(&["run", "./trial"]);
        let doubts = run.verdicts("WA WA").column("doubt");
        assert_eq!(doubts[0]["shortage"].is_string(), is_short, "{run}");
        assert!(doubts[1].is_null(), "{run}");
    }
}

#[test]
fn the_next_run_removes_what_a_killed_one_left() {
    let project = Project::new();
    project.file("../tmp/grader-tmp-abcd1234/work/main.c", "").file("../tmp/notes", "");
    project.trials(&["nothing"]).run(&["run", "./trial"]).verdicts("AC");
    let left: Vec<_> = fs::read_dir(project.path("../tmp"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(left, ["notes"]);
}
