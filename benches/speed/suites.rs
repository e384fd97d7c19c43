//! `grader run` on a regression suite, against turnt and a shell loop.

use crate::lab::{Lab, Runner, Target, installed};
use crate::running::{lab, passed, tests_passed};

const COUNT: usize = 500;

/// The baselines for the cases that `glob` names. turnt comes first, as the target is set by it.
fn baselines(lab: &Lab, config: &str, glob: &str, shell_loop: &str) -> (Vec<Runner>, Target) {
    let shell = Runner::script("shell loop", shell_loop);
    if !installed("turnt") {
        return (vec![shell], Target::None);
    }
    lab.write("cases/turnt.toml", config);
    (vec![Runner::script("turnt", &format!("turnt -j {glob}")), shell], Target::TimesFaster(3.0))
}

fn plain() {
    let lab = lab();
    lab.sums("cases", COUNT);
    let config = "command = '../sum < {filename}'";
    let (peers, target) = baselines(&lab, config, "cases/*.in", &lab.shell_loop("cases", "./sum"));
    let grader = Runner::grader("run -- ./sum", tests_passed(COUNT));
    lab.compare("500 cases of a command under test", &grader, &peers, target);
}

/// Only the grader gives each case a fresh folder. The others read the given file where it is.
fn with_files() {
    let lab = Lab::new();
    lab.compile("benches/speed/programs/tally.c", "", "tally");
    for case in 1..=COUNT {
        let write = |suffix: &str, text: String| lab.write(&format!("cases/{case}.{suffix}"), text);
        write("args", "data.txt sum.txt\n".into());
        write("files/data.txt", format!("7 {case}\n"));
        write("outfiles/sum.txt", format!("{}\n", 7 + case));
        write("stderr", format!("the last was {case}\n"));
        write("out", "2 numbers\n".into());
    }
    let config = "command = '../tally {base}.files/data.txt ../made/{base}'\n\
                  output = { out = '-', stderr = '2', 'outfiles/sum.txt' = '../made/{base}' }";
    let one = "./tally cases/$0.files/data.txt made/$0 2> made/$0.err | diff -q - cases/$0.out \
               && diff -q made/$0.err cases/$0.stderr && diff -q made/$0 cases/$0.outfiles/sum.txt";
    let shell_loop = format!("seq {COUNT} | xargs -P{} -n1 sh -c '{one}'", lab.jobs);
    let (peers, target) = baselines(&lab, config, "cases/*.args", &shell_loop);
    let peers = Vec::from_iter(peers.into_iter().map(|it| it.after("rm -rf made && mkdir made")));
    let grader = Runner::grader("run -- ./tally", tests_passed(COUNT));
    lab.compare("the same with arguments, files and stderr", &grader, &peers, target);
    let sandboxed = Runner::grader("run ./tally", passed(COUNT));
    lab.compare("the same in the sandbox", &sandboxed, &peers, target);
}

pub fn all() {
    plain();
    with_files();
}
