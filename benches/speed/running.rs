//! `grader run`: many tiny cases, a few, large outputs, and the simulator.

use crate::lab::{Lab, Runner, Target, installed};

const PROGRAMS: &str = "benches/speed/programs";

pub fn passed(count: usize) -> String {
    format!("AC        {count} of {count} case")
}

/// The same, for a command under test.
pub fn tests_passed(count: usize) -> String {
    format!(" {count} passed, in")
}

/// A lab with `./floor`, `./sum` and `./spout`.
pub fn lab() -> Lab {
    let lab = Lab::new();
    for name in ["floor", "sum", "spout"] {
        lab.compile(&format!("{PROGRAMS}/{name}.c"), "", name);
    }
    lab
}

pub fn floor(lab: &Lab, count: usize, programs: &str, differ: usize) -> Runner {
    Runner::program(
        "floor",
        &format!("./floor {} cases {count} {programs}", lab.jobs),
        format!("{differ} differ"),
    )
}

/// The other tools that are installed, each running `./sum` on `count` cases.
fn peers(lab: &Lab, count: usize) -> Vec<Runner> {
    let wrapped = "bwrap --unshare-all --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind sum /sum /sum";
    let peers = [
        ("bwrap", Runner::script("bubblewrap", &lab.shell_loop("cases", wrapped))),
        (
            "oj",
            Runner::program(
                "oj",
                &format!("oj test -c ./sum -d cases -j {}", lab.jobs),
                format!("{count} cases"),
            ),
        ),
        ("toster", Runner::program("toster", "toster --io cases sum", format!("{count} correct"))),
    ];
    peers.into_iter().filter(|(tool, _)| installed(tool)).map(|(_, runner)| runner).collect()
}

pub fn tiny() {
    let (lab, count) = (lab(), 2000);
    lab.sums("cases", count);
    let mut baselines = vec![
        floor(&lab, count, "./sum", 0),
        Runner::script("shell loop", &lab.shell_loop("cases", "./sum")),
    ];
    baselines.extend(peers(&lab, count));
    lab.compare(
        "2,000 tiny cases",
        &Runner::grader("run ./sum", passed(count)),
        &baselines,
        Target::AtMost(1.05),
    );

    lab.compile("tests/fixtures/wrap.c", "", "wrap");
    let landlock = Runner::grader("run ./sum", passed(count)).through("./wrap n");
    lab.compare("the same under Landlock", &landlock, &baselines[..1], Target::AtMost(1.05));
    lab.compare(
        "the same as a command under test",
        &Runner::grader("run -- ./sum", tests_passed(count)),
        &baselines[..1],
        Target::None,
    );
}

pub fn few() {
    let lab = lab();
    lab.sums("cases", 3);
    lab.write("sum.c", include_str!("programs/sum.c"));
    let mut baselines = vec![
        Runner::script("shell loop", &lab.shell_loop("cases", "./sum")),
        floor(&lab, 3, "./sum", 0),
    ];
    baselines.extend(peers(&lab, 3));
    lab.compare(
        "3 cases, executable",
        &Runner::grader("run ./sum", passed(3)),
        &baselines,
        Target::AtMost(1.0),
    );
    lab.write("sum.cpp", format!("#include <bits/stdc++.h>\n{}", include_str!("programs/sum.c")));
    for (language, file) in [("C", "sum.c"), ("C++", "sum.cpp")] {
        let grader = Runner::grader(&format!("run {file}"), passed(3));
        let work = format!("3 cases, unchanged source in {language}");
        lab.compare(&work, &grader, &baselines[..1], Target::AtMost(1.0));
    }
}

/// One case, on which `./spout` prints in one style and the answer is in another.
pub fn spout_case(lab: &Lab, style: char, answer_style: char, numbers: usize) {
    lab.write("cases/1.in", format!("{style} {numbers}\n"));
    lab.shell(&format!("echo {answer_style} {numbers} | ./spout > cases/1.out"));
}

pub fn large() {
    let lab = lab();
    spout_case(&lab, 'i', 'i', 10_000_000);
    let shell = Runner::script("shell loop", &lab.shell_loop("cases", "./spout"));
    let baselines = [floor(&lab, 1, "./spout", 0), shell];
    lab.compare(
        "100 MB output, right",
        &Runner::grader("run ./spout", passed(1)),
        &baselines,
        Target::AtMost(1.25),
    );
    lab.shell("printf 9 | dd of=cases/1.out bs=1 seek=99999990 conv=notrunc");
    let wrong = Runner::grader("run ./spout", "line 10000000: expected");
    lab.compare(
        "100 MB output, last token wrong",
        &wrong,
        &[floor(&lab, 1, "./spout", 1)],
        Target::AtMost(1.25),
    );
}

pub fn inputs() {
    let (lab, count) = (lab(), 50);
    lab.compile(&format!("{PROGRAMS}/drain.c"), "", "drain");
    for (work, filter, target) in
        [("50 inputs of 4 MB", "cat", 1.1), ("the same with CRLF", "sed 's/$/\\r/'", 1.25)]
    {
        lab.shell(&format!(
            "mkdir -p cases && echo i 400000 | ./spout | {filter} > input && ./drain < input > answer && \
             for n in $(seq {count}); do cp input cases/$n.in; cp answer cases/$n.out; done"
        ));
        let shell = Runner::script("shell loop", &lab.shell_loop("cases", "./drain"));
        let baselines = [floor(&lab, count, "./drain", 0), shell];
        lab.compare(
            work,
            &Runner::grader("run ./drain", passed(count)),
            &baselines,
            Target::AtMost(target),
        );
    }
    lab.shell("mkdir class && for n in $(seq 10); do { cat drain; echo $n; } > class/s$n; done; chmod +x class/*");
    let class = Runner::grader("grade class --fresh", "500 cases run");
    lab.compare(
        "those for 10 students",
        &class,
        &[floor(&lab, count, "./drain", 0).times(10)],
        Target::None,
    );

    lab.compile(&format!("{PROGRAMS}/drain.c"), "-DECHO", "echo");
    lab.shell("rm cases/* && echo i 10000000 | ./spout | tee cases/1.in > cases/1.out");
    let (grader, floor) = (Runner::grader("run ./echo", passed(1)), floor(&lab, 1, "./echo", 0));
    lab.compare("100 MB in and 100 MB out", &grader, &[floor], Target::AtMost(1.25));
}

pub fn floats() {
    let lab = lab();
    spout_case(&lab, 'g', 'f', 5_000_000);
    let awk = "./spout < cases/1.in | paste - cases/1.out | awk '{ d = $1 - $2; if (d > 1e-6 || d < -1e-6) exit 1 }'";
    let grader = Runner::grader("run --tolerance 1e-6 ./spout", passed(1));
    lab.compare(
        "5M floats with a tolerance",
        &grader,
        &[Runner::script("awk", awk)],
        Target::TimesFaster(5.0),
    );
}

pub fn cat(folder: &str) -> Runner {
    Runner::script("cat", &format!("find {folder} -type f -exec cat {{}} + > /dev/null"))
}

pub fn simulator() {
    let lab = Lab::new();
    lab.shell("$GRADER gen --count 10000 --seed 2 --out tenth && $GRADER gen --count 100000 --seed 1 --out cases");
    let grader = Runner::grader("run", passed(100_000));
    lab.compare("simulator on 100,000 pairs", &grader, &[cat("cases")], Target::AtMost(1.5));
    let tenth = Runner::grader("run --cases tenth", passed(10_000)).named("10,000 pairs");
    lab.compare("the same, against a tenth", &grader, &[tenth], Target::AtMost(12.0));
}
