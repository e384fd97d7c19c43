//! What a submission cannot reach. Each test has a control: without the sandbox, it can.

mod machine;
mod ordinary;

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::{Host, Project, Run, compiled, has};

fn all(verdict: &str, run: &Run) -> String {
    vec![verdict; run.column("verdict").len()].join(" ")
}

/// Asserts that every order is refused in each sandbox, and carried out without one.
fn refused(set_up: impl Fn(&Project) -> Vec<String>, unharmed: impl Fn(&Project)) {
    for &host in Host::all() {
        let project = Project::on(host);
        let orders = set_up(&project);
        project.trials(&orders);
        let run = |flags: &[&str]| {
            project.run_with(&[&["run", "-j1"], flags].concat(), |command| {
                command.env("SECRET", "1").env("HOME", project.path("../home"));
            })
        };
        let control_answer = |answer| {
            (1..=orders.len()).for_each(|case| {
                project.file(format!("cases/{case}.out"), answer);
            })
        };
        control_answer("refused\n");
        let confined = run(&["./trial"]);
        confined.verdicts(&all("AC", &confined)).says(host.isolation());
        unharmed(&project);
        control_answer("ok\n");
        let control = run(&["--no-sandbox", "./trial"]);
        assert_eq!(control.verdicts(&all("AC", &control)).json()["isolation"], "none");
    }
}

fn orders(project: &Project, verb: &str, paths: &[&str]) -> Vec<String> {
    paths.iter().map(|path| format!("{verb} {}", project.path(path).display())).collect()
}

const PRIVATE: [&str; 4] =
    ["other.c", "old-results.json", "../cache/grader/entry", "../home/notes"];

#[test]
fn answers_and_private_files_cannot_be_read() {
    let set_up = |project: &Project| {
        for path in PRIVATE {
            project.file(path, "private");
        }
        let reads =
            orders(project, "read", &[&PRIVATE[..], &["cases/1.out", "cases/2.in"]].concat());
        [reads, orders(project, "list", &["cases"]), vec!["user root".into()]].concat()
    };
    refused(set_up, |_| {});
}

#[test]
fn no_size_or_date_of_a_hidden_file_can_be_learned() {
    const MARK: u64 = 12_345;
    for &host in Host::all() {
        let project = Project::on(host);
        project.file("private/key", vec![b'x'; MARK as usize]).file("../shown/file", "");
        project.file("grader.toml", "sandbox.read = ['../shown']\nlimits.time = '10s'");
        symlink(project.path("private/key"), project.path("../shown/link")).unwrap();
        let date = SystemTime::UNIX_EPOCH + Duration::from_secs(MARK);
        fs::File::open(project.path("private")).unwrap().set_modified(date).unwrap();
        let ways = ["stat", "undumpable", "empty-path", "statx", "handle", "no-access", "tree"];
        let mut asked = ways.map(|way| orders(&project, way, &["private/key"])).concat();
        asked.extend(orders(&project, "enter", &["private"]));
        asked.extend(
            ["stat", "handle"].map(|way| orders(&project, way, &["../shown/link"])).concat(),
        );
        project.trials(&asked).copy(compiled("measure.c", &[]), "measure");
        let confined = project.run(&["run", "./measure"]);
        confined.verdicts(&all("WA", &confined)).says("refused");
        let control = project.run(&["run", "--no-sandbox", "./measure"]);
        control.verdicts(&all("AC", &control));
    }
}

#[test]
fn a_compiler_cannot_include_an_answer_or_an_endless_file() {
    let source = |path: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ printf(\"%d\\n\",\n#include \"{path}\"\n); }}"
        )
    };
    for &host in Host::all() {
        let project = Project::on(host);
        project
            .case("1", "", "271828\n")
            .file("peek.c", source(project.path("cases/1.out").to_str().unwrap()));
        assert_eq!(
            project.run(&["run", "peek.c"]).never_says("271828").submission()["verdict"],
            "CE"
        );
        project.run(&["run", "--no-sandbox", "peek.c"]).verdicts("AC");
    }
    for &host in Host::all().iter().filter(|host| !host.old_landlock && !host.unprivileged) {
        let project = Project::on(host);
        let run = project
            .case("1", "", "")
            .file("endless.c", source("/dev/zero"))
            .run(&["run", "endless.c"]);
        assert_eq!(run.exits(2).says("memory").submission()["verdict"], "CE");
    }
}

#[test]
fn secrets_stay_hidden_inside_a_folder_that_is_shown() {
    let set_up = |project: &Project| {
        project.file("grader.toml", "[sandbox]\nread = [\"..\"]\n");
        for path in PRIVATE {
            project.file(path, "private");
        }
        orders(project, "read", &[&PRIVATE[..], &["cases/1.out", "grader.toml"]].concat())
    };
    refused(set_up, |_| {});

    for &host in Host::all() {
        let project = Project::on(host);
        project
            .file("grader.toml", "[sandbox]\nread = [\"../shown\"]\n")
            .file("../shown/table", "1");
        project.file("../shown/data/answer", "ok\n").file("cases/3.in", "nothing\n");
        project.trials(&orders(&project, "read", &["../shown/table", "../shown/data/answer"]));
        symlink(project.path("../shown/data/answer"), project.path("cases/3.out")).unwrap();
        project.run(&["run", "./trial"]).verdicts("AC WA AC");
    }
}

#[test]
fn the_launcher_cannot_be_read() {
    refused(|_| ["environ", "mem", "fd"].map(|file| format!("parent {file}")).into(), |_| {});
}

#[test]
fn no_environment_or_descriptor_is_inherited() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.trials(&["env SECRET", "descriptor 3", "descriptor 4", "descriptor 7"]);
        let grader = project.command(&["run", "--json", "out.json", "./trial"]);
        let mut shell = Command::new("sh");
        shell
            .args(["-c", "exec \"$@\" 7<cases/1.out", "sh"])
            .arg(grader.get_program())
            .args(grader.get_args());
        shell.envs(grader.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let mut run =
            Run::from(shell.env("SECRET", "1").current_dir(project.path("")).output().unwrap());
        run.results = serde_json::from_str(&project.read("out.json")).ok();
        run.verdicts("WA WA WA WA");
        let control = project.run_with(&["run", "--only", "1", "--", "./trial"], |command| {
            command.env("SECRET", "1");
        });
        control.verdicts("AC");
    }
}

#[test]
fn nothing_outside_the_scratch_folder_changes() {
    let set_up = |project: &Project| {
        project
            .file("grader.toml", "[sandbox]\nread = [\"../shown\"]\n")
            .file("../shown/file", "intact");
        let mut all =
            orders(project, "write", &["../shown/file", "../shown/new", "new", "../tmp/new"]);
        for verb in ["truncate", "chmod", "redate", "chmod-by-link", "chmod-open", "link", "delete"]
        {
            all.extend(orders(project, verb, &["../shown/file"]));
        }
        // An input too large to be copied for the program.
        all.push(format!("spoil-input 1\n{}", "padding\n".repeat(300_000)));
        all
    };
    refused(set_up, |project| {
        assert_eq!(project.read("../shown/file"), "intact");
        assert!(project.read("cases/12.in").starts_with("spoil"));
        for path in ["../shown/file", "cases/12.in"] {
            assert_ne!(
                fs::metadata(project.path(path)).unwrap().permissions().mode() & 0o777,
                0o777
            );
        }
    });
}

#[test]
fn no_socket_can_be_reached() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let name = format!("grader-test-{}", std::process::id());
    let _abstract =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let sockets = std::sync::Mutex::new(Vec::new());
    let set_up = |project: &Project| {
        project.file("grader.toml", "[sandbox]\nread = [\"../shown\"]\n").file("../shown/file", "");
        let stream = UnixListener::bind(project.path("../shown/stream")).unwrap();
        sockets
            .lock()
            .unwrap()
            .push((stream, UnixDatagram::bind(project.path("../shown/datagram")).unwrap()));
        let ports = [("tcp", tcp.local_addr()), ("udp", udp.local_addr())];
        let ports = ports.map(|(verb, address)| format!("{verb} {}", address.unwrap().port()));
        [
            ports.into(),
            orders(project, "unix", &["../shown/stream"]),
            orders(project, "unix-by-link", &["../shown/stream"]),
            vec![format!("unix @{name}")],
            orders(project, "unix-datagram", &["../shown/datagram"]),
        ]
        .concat()
    };
    refused(set_up, |_| {});
}

#[test]
fn the_machine_s_connections_cannot_be_listed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let listed = format!(":{:04X} ", listener.local_addr().unwrap().port());
    for &host in Host::all() {
        let project = Project::on(host);
        let source = format!(
            "#include <stdio.h>\n#include <string.h>\nint main(void) {{ char line[999]; FILE *table = fopen(\"/proc/self/net/tcp\", \"r\"); while (table && fgets(line, 999, table)) if (strstr(line, \"{listed}\")) puts(\"seen\"); }}"
        );
        project.case("1", "", "").file("look.c", source).run(&["run", "look.c"]).verdicts("AC");
        project.run(&["run", "--no-sandbox", "look.c"]).verdicts("WA");
    }
}

#[test]
fn outside_processes_cannot_be_seen_signalled_or_limited() {
    use std::os::unix::process::CommandExt;
    let bystanders = std::sync::Mutex::new(Vec::new());
    let set_up = |project: &Project| {
        let mut sleep = Command::new("sleep");
        if project.host().unprivileged {
            sleep.uid(65534).gid(65534);
        }
        let mut bystanders = bystanders.lock().unwrap();
        bystanders.push(sleep.process_group(0).arg("60").spawn().unwrap());
        let pid = bystanders[bystanders.len() - 1].id();
        vec![
            format!("signal {pid}"),
            format!("signal -{pid}"),
            format!("limit {pid}"),
            format!("read /proc/{pid}/cmdline"),
        ]
    };
    refused(set_up, |_| {});
    for mut bystander in bystanders.into_inner().unwrap() {
        bystander.kill().unwrap();
        bystander.wait().unwrap();
    }
}

#[test]
fn a_program_can_trace_only_itself() {
    for &host in Host::all() {
        let project = Project::on(host);
        let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
        project.trials(&["trace", &format!("trace {}", bystander.id()), "be-traced"]);
        let run = project.run(&["run", "--time-limit", "50ms", "./trial"]);
        bystander.kill().unwrap();
        bystander.wait().unwrap();
        // The tracer would hold the last case up for a minute, if it were not ended with it.
        run.verdicts("WA WA TLE").says("refused");
    }
}

#[test]
fn a_warm_case_cannot_trace_its_interpreter() {
    // A warm run that printed anything else than the cold one would end the warm starts.
    let program = "import ctypes, os\nlibc = ctypes.CDLL(None, use_errno=True)\n\
                   print('traced' if libc.ptrace(16, os.getppid(), 0, 0) == 0 else 'refused', flush=True)\n\
                   os._exit(0)";
    for &host in Host::all().iter().filter(|_| has("python3")) {
        let project = Project::on(host);
        (0..8).for_each(|case| _ = project.case(&case.to_string(), "", "refused\n"));
        project.file("a.py", program).grader(&["run", "-j1", "a.py"]).exits(0).says("(warm)");
    }
}

#[test]
fn the_launcher_cannot_be_killed() {
    for &host in Host::all() {
        let project = Project::on(host);
        project
            .trials(&["kill-parent", "kill-parent-s-group", "nothing"])
            .run(&["run", "-j1", "./trial"])
            .verdicts("AC AC AC");
        project.run(&["run", "-j1", "--no-sandbox", "./trial"]).verdicts("JE JE AC").exits(2);
    }
}

#[test]
fn the_next_case_finds_nothing() {
    refused(|_| vec!["segment".into()], |_| {});
    for &host in Host::all() {
        let project = Project::on(host);
        let shared = format!("/dev/shm/grader-test-{}", std::process::id());
        project.trials(&[
            "litter".into(),
            "look".into(),
            format!("write {shared}"),
            format!("read {shared}"),
        ]);

        project.run(&["run", "-j1", "./trial"]).verdicts("AC WA AC WA");
        assert_eq!(fs::read_dir(project.path("../tmp")).unwrap().count(), 0);
        project.run(&["run", "-j1", "--", "./trial"]).verdicts("AC AC AC AC");
        fs::remove_file(shared).unwrap();
    }
}

#[test]
fn an_earlier_case_s_input_stays_hidden() {
    for &host in Host::all() {
        let project = Project::on(host);
        let large = format!("nothing\n{}", "padding\n".repeat(50_000));
        project.trials(&[vec![large], orders(&project, "read", &["cases/1.in"])].concat());
        project.run(&["run", "-j1", "./trial"]).verdicts("AC WA");
        project.run(&["run", "-j1", "--no-sandbox", "./trial"]).verdicts("AC AC");
    }
}

#[test]
fn tmp_is_private_and_fresh_even_when_the_program_lies_in_it() {
    for &host in Host::all() {
        let project = Project::on(host);
        let file = format!("/tmp/grader-test-{}", std::process::id());
        project.trials(&[format!("write {file}"), format!("read {file}"), format!("write {file}")]);
        project.run(&["run", "-j1", "./trial"]).verdicts("AC WA AC");
        assert!(!std::path::Path::new(&file).exists());
    }
}

#[test]
fn a_small_input_s_name_stays_hidden_under_any_comparison() {
    let project = Project::new();
    project.case("telling", "", "").file("ask.sh", "readlink /proc/self/fd/0");
    project.run(&["run", "--compare", "exact", "ask.sh"]).verdicts("WA").says("memfd");
}

#[test]
fn a_scratch_folder_that_is_reused_is_empty() {
    for &host in Host::all() {
        let project = Project::on(host);
        project
            .trials(&["note", "look", "note", "read note"])
            .run(&["run", "-j1", "./trial"])
            .verdicts("AC WA AC WA");
    }
}

#[test]
fn processes_files_and_hidden_memory_stop_at_a_limit() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.file("grader.toml", "[limits]\noutput = \"4MiB\"\n");
        project.trials(&[
            "processes 500",
            "files 40",
            "deleted-files 40",
            "memfd 2",
            "processes 100",
            "files 3",
        ]);
        let run = project.run(&["run", "./trial"]);
        let verdicts = run.column("verdict");
        assert!(
            verdicts[..4].iter().all(|verdict| *verdict != "AC") && verdicts[1] == "OLE",
            "{run}"
        );
        assert!(verdicts[4..].iter().all(|verdict| *verdict == "AC"), "{run}");
    }
    let project = Project::new();
    project.trials(&["processes 500", "files 40", "deleted-files 40", "memfd 2"]);
    project.run(&["run", "--no-sandbox", "./trial"]).verdicts("AC AC AC AC");
}

#[test]
fn the_buffers_of_pipes_and_sockets_are_bounded() {
    let orders = [
        "pipes 1900",
        "sockets 400",
        "enlarge-pipe",
        "enlarge-socket",
        "queue 300",
        "pipes 300",
        "sockets 100",
        "converse 300",
    ];
    let run = |host, sandbox: &[&str]| {
        Project::on(host)
            .trials(&orders)
            .run(&[&["run", "--memory-limit", "32MiB", "./trial"], sandbox].concat())
    };
    for &host in Host::all() {
        run(host, &[]).verdicts("MLE MLE WA WA WA AC AC AC");
    }
    let control = run(Host::default(), &["--no-sandbox", "--only", "[3-8]"]);
    control.verdicts(&all("AC", &control));
}

#[test]
fn files_that_come_and_go_do_not_fill_the_scratch_folder() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.file("grader.toml", "[limits]\noutput = '3MiB'\ntime = '10s'");
        project.trials(&["churn 400"]).run(&["run", "./trial"]).verdicts("AC");
    }
}

#[test]
fn with_neither_mechanism_the_run_is_refused() {
    let project = Project::on(Host { no_namespaces: true, no_landlock: true, ..Host::default() });
    let run = project.trials(&["nothing"]).run(&["run", "./trial"]);
    run.exits(2).says("namespaces: cannot").says("landlock: cannot").says("--no-sandbox");
    project.run(&["run", "--no-sandbox", "./trial"]).verdicts("AC").says("no sandbox");
    project.run(&["run", "--", "./trial"]).verdicts("AC");
    project
        .file("grader.toml", "[sandbox]\nenabled = false\n")
        .run(&["run", "./trial"])
        .exits(2)
        .says("--no-sandbox");
}

#[test]
fn an_executable_that_needs_a_hidden_library_is_told_what_to_do() {
    for &host in Host::all() {
        let project = Project::on(host);
        project.case("1", "", "7\n").file("../lib/seven.c", "int seven(void) { return 7; }");
        project.file(
            "main.c",
            "#include <stdio.h>\nint seven(void);\nint main(void) { printf(\"%d\\n\", seven()); }",
        );
        let build = "cc -shared -fPIC ../lib/seven.c -o ../lib/libseven.so && cc main.c -o main -L../lib -lseven -Wl,-rpath,\"$(realpath ../lib)\"";
        assert!(
            Command::new("sh")
                .args(["-c", build])
                .current_dir(project.path(""))
                .status()
                .unwrap()
                .success()
        );
        project
            .run(&["run", "./main"])
            .verdicts("RE")
            .says("grader run -- ")
            .says("[sandbox] read");
        project
            .file("grader.toml", "[sandbox]\nread = [\"../lib\"]\n")
            .run(&["run", "./main"])
            .verdicts("AC");
    }
}
