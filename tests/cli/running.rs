//! Limits, measurements and clean-up, with real processes.

use std::fs;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Host, Project, Run, eventually};

/// Runs `check` for a submission under each sandbox and without one, and for a command under test.
fn every_way(orders: &[&str], flags: &[&str], check: impl Fn(&Run) + Sync) {
    let sandboxed =
        Host::all().iter().filter(|host| !host.old_landlock).map(|&host| (host, &["./trial"][..]));
    let plain =
        [&["--no-sandbox", "./trial"][..], &["--", "./trial"]].map(|way| (Host::default(), way));
    std::thread::scope(|scope| {
        for (host, way) in sandboxed.chain(plain) {
            let check = &check;
            scope.spawn(move || {
                check(&Project::on(host).trials(orders).run(&[&["run"], flags, way].concat()))
            });
        }
    });
}

/// A process name that no other test uses.
fn mark(project: &Project) -> String {
    format!("t{}", &blake3::hash(project.path("").as_os_str().as_encoded_bytes()).to_hex()[..12])
}

fn living(name: &str) -> Vec<Pid> {
    let stats = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|entry| fs::read_to_string(entry.path().join("stat")));
    let named = stats.filter(|stat| stat.contains(&format!("({name}) ")) && !stat.contains(") Z "));
    named.filter_map(|stat| Pid::from_raw(stat.split(' ').next()?.parse().ok()?)).collect()
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn crashes_are_named_and_noise_on_stderr_is_not_one() {
    every_way(&["stderr 10", "exit 1", "assert 0", "null 0", "by-path"], &[], |run| {
        run.verdicts("AC RE RE RE AC").exits(1);
        run.says("exit code 1").says("SIGABRT").says("Assertion").says("segmentation fault");
    });
}

#[test]
fn a_kill_needs_review_only_if_the_program_did_not_send_it() {
    for &host in Host::all() {
        let project = Project::on(host);
        let name = mark(&project);
        project.trials(&["raise-kill", "kill-self 1", "kill-self 0", "killed-by-child"]);
        let run = project.run(&["run", "./trial"]);
        assert!(run.verdicts("RE RE RE RE").column("doubt").iter().all(|doubt| doubt.is_null()));

        let project = Project::on(host);
        project.trials(&[format!("await {name}")]);
        let mut command = project.command(&["run", "--time-limit", "30s", "./trial"]);
        let grader = command.stdout(Stdio::piped()).spawn().unwrap();
        eventually("the program has started", || living(&name).len() == 1);
        kill_process(living(&name)[0], Signal::KILL).unwrap();
        Run::from(grader.wait_with_output().unwrap()).says("something else killed the program");
    }
}

#[test]
fn large_inputs_may_be_ignored_or_echoed() {
    let text = "0123456789 abcdefgh\n".repeat(500_000);
    for &host in Host::all() {
        let project = Project::on(host);
        project.trials(&[format!("nothing\n{text}"), format!("by-path\n{text}")]);
        project
            .case("3", format!("echo\n{text}"), &text)
            .run(&["run", "./trial"])
            .verdicts("AC AC AC");
    }
}

#[test]
fn an_input_streamed_through_a_small_buffer_is_not_the_program_s_memory() {
    let order = format!("drain\n{}", "0123456789abcde\n".repeat(3 << 20));
    for &host in Host::all().iter().filter(|host| !host.old_landlock) {
        Project::on(host)
            .trials(&[&order])
            .run(&["run", "--memory-limit", "24MiB", "./trial"])
            .verdicts("AC");
    }
}

#[test]
fn a_time_limit_says_which_time_ran_out() {
    every_way(
        &["burn 20000", "sleep 20000", "close-and-burn 20000"],
        &["--time-limit", "100ms", "-j3"],
        |run| {
            run.verdicts("TLE TLE TLE").says("CPU time").says("wall time");
            assert!(run.numbers("cpu_ms").iter().all(|&ms| ms < 1000.0), "{run}");
        },
    );
}

#[test]
fn children_and_threads_count_towards_cpu_time() {
    every_way(
        &["burn-children 100", "burn-threads 100", "burn-unwaited 100"],
        &["--time-limit", "150ms"],
        |run| {
            run.verdicts("TLE TLE TLE");
        },
    );
    every_way(&["burn-children 20", "burn-threads 20"], &[], |run| {
        assert!(run.verdicts("AC AC").numbers("cpu_ms").iter().all(|&ms| ms >= 80.0), "{run}");
    });
}

#[test]
fn the_input_may_be_mapped_and_the_stack_limit_raised() {
    let is_capped = rustix::process::getrlimit(rustix::process::Resource::Stack).maximum.is_some();
    every_way(&["map", &format!("raise-stack {}", u8::from(is_capped))], &[], |run| {
        run.verdicts("AC AC");
    });
}

#[test]
fn a_stop_signal_during_a_checker_is_no_judge_error() {
    let project = Project::new();
    let name = mark(&project);
    project.trials(&[format!("hang {name}")]);
    let args =
        ["run", "--json", "out.json", "--checker", "trial", "--protocol", "kattis", "--", "cat"];
    let mut grader = project.command(&args).stdout(Stdio::null()).spawn().unwrap();
    eventually("the checker has started", || living(&name).len() == 3);
    signal(&grader, Signal::INT);
    assert_eq!(grader.wait().unwrap().code(), Some(130));
    assert!(
        project.read("out.json").contains("SKIPPED")
            && !project.read("out.json").contains("\"JE\"")
    );
}

#[test]
fn memory_is_resident_memory_of_the_whole_tree() {
    let orders =
        ["touch 600", "touch-global", "grow 600", "touch-children 240", "reserve 8192", "share 40"];
    every_way(&orders, &["--memory-limit", "64MiB"], |run| {
        run.verdicts("MLE MLE MLE MLE AC AC");
        let kib = run.numbers("memory_kib");
        assert!(kib[..4].iter().all(|&kib| kib > 65_536.0 && kib < 500_000.0), "{run}");
        assert!(kib[4] < 16_000.0 && kib[5] > 40_000.0, "{run}");
    });
}

#[test]
fn a_large_answer_does_not_raise_the_next_case_s_memory() {
    let text = "0123456789abcde\n".repeat(2 << 20);
    let project = Project::new();
    project.trials(&["nothing"]).case("0", format!("echo\n{text}"), &text);
    let run = project.run(&["run", "-j1", "./trial"]);
    // An unoptimised launcher is larger, and no program reports less than its launcher's size.
    let most = if cfg!(debug_assertions) { 16_000.0 } else { 2_500.0 };
    assert!(run.verdicts("AC AC").numbers("memory_kib")[1] < most, "{run}");
}

#[test]
fn the_stack_may_use_the_memory_limit() {
    every_way(&["recurse 1000000"], &["--memory-limit", "256MiB"], |run| {
        run.verdicts("AC");
    });
}

#[test]
fn endless_output_stops_at_the_cap() {
    every_way(&["flood 4000"], &[], |run| {
        run.verdicts("OLE").says("64 MiB");
    });
}

#[test]
fn children_that_hold_stdout_neither_delay_the_verdict_nor_survive() {
    let own = [(Host::default(), "--")];
    for (host, way) in Host::all().iter().map(|&host| (host, "-j1")).chain(own) {
        let project = Project::on(host);
        let name = mark(&project);
        project.trials(&[format!("linger {name}")]).run(&["run", way, "./trial"]).verdicts("AC");
        assert_eq!(living(&name), []);
    }
}

#[test]
fn a_signal_leaves_no_child_and_keeps_the_results() {
    for host in Host::all().iter().filter(|host| !host.old_landlock) {
        for (stop, code) in
            [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129), (Signal::KILL, -9)]
        {
            let project = Project::on(*host);
            let name = mark(&project);
            project.trials(&["litter".into(), format!("hang {name}"), "nothing".into()]);
            let mut command = project.command(&[
                "run",
                "-j1",
                "--time-limit",
                "30s",
                "--json",
                "out.json",
                "./trial",
            ]);
            let grader = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            eventually("the program has started", || living(&name).len() == 3);
            signal(&grader, stop);
            let mut run = Run::from(grader.wait_with_output().unwrap());
            run.exits(code);
            assert_eq!(living(&name), [], "{run}");
            if stop != Signal::KILL {
                run.results = serde_json::from_str(&project.read("out.json")).ok();
                assert_eq!(run.verdicts("AC SKIPPED SKIPPED").json()["complete"], false);
                assert!(run.submission()["score"].is_null());
                assert_eq!(fs::read_dir(project.path("../tmp")).unwrap().count(), 0);
            }
        }
    }
}

#[test]
fn suspending_the_grader_causes_no_time_limit() {
    for (redirect, lines) in [("", 2_000_000), (">&2", 0)] {
        let project = Project::new();
        project.case("1", "", "y\n".repeat(lines));
        let script = format!(
            "echo once >> started; until [ -e stopped ]; do sleep 0.01; done; \
             yes | head -n 2000000 {redirect}"
        );
        let args = ["run", "--time-limit", "500ms", "--", "sh", "-c", &script];
        let grader = project.command(&args).stdout(Stdio::piped()).spawn().unwrap();
        eventually("the program has started", || project.path("started").exists());
        signal(&grader, Signal::STOP);
        project.file("stopped", "");
        std::thread::sleep(std::time::Duration::from_millis(2500));
        signal(&grader, Signal::CONT);
        Run::from(grader.wait_with_output().unwrap()).exits(0);
        assert_eq!(project.read("started"), "once\n");
    }
}

#[test]
fn a_later_second_signal_ends_a_grader_that_is_stuck() {
    let project = Project::new();
    project.case("1", "", "");
    // Writing a report to a named pipe that nobody reads never ends.
    project.shell("mkfifo stuck").exits(0);
    let mut grader = project
        .command(&["run", "--json", "stuck", "--", "touch", "ran"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the case has run", || project.path("ran").exists());
    eventually("it has ended", || {
        signal(&grader, Signal::TERM);
        grader.try_wait().unwrap().is_some()
    });
    assert_eq!(grader.wait().unwrap().code(), Some(143));
}

#[test]
fn a_closed_stdout_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new();
    let run = project.trials(&["sleep 20"; 50]).run_with(&["run", "./trial"], |command| {
        command.stdout(writer);
    });
    assert_eq!(run.exits(141).stderr, "");
}

#[test]
fn a_full_disk_is_an_error_and_spares_the_old_results() {
    let project = Project::new();
    project.snake().grader(&["run", "--json", "out.json"]).exits(0);
    let old = project.read("out.json");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -f 1; exec \"$0\" run --json out.json", crate::support::GRADER]);
    Run::from(shell.current_dir(project.path("")).output().unwrap())
        .exits(2)
        .says("out.json: cannot write");
    assert_eq!(project.read("out.json"), old);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3);
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let run = project.run_with(&["run"], |command| {
        command.stdout(full);
    });
    run.exits(2).says("No space left");
}
