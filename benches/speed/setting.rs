//! The setter's commands: `check`, `gen` and `stress`.

use std::time::Duration;

use casegrader::base::units::show_time;
use casegrader::snake::Mistake;

use crate::lab::{Lab, Runner, Target};
use crate::running::{self, cat, passed, spout_case};

const MISTAKES: &str = "tests/fixtures/snake/mistakes.c";

pub fn check() {
    for pairs in [500, 5000, 50_000] {
        let lab = Lab::new();
        lab.sums("cases", pairs);
        let target = if pairs == 50_000 { Target::AtMost(2.0) } else { Target::None };
        lab.compare(
            &format!("check, {} small files", pairs * 2),
            &Runner::grader("check", "0 errors"),
            &[cat("cases")],
            target,
        );
    }
    for megabytes in [20, 200, 2000] {
        let lab = running::lab();
        spout_case(&lab, 'i', 'i', megabytes * 5000);
        lab.shell("cd cases; mv 1.out base; for k in $(seq 10); do echo $k | cat - base | tee $k.in > $k.out; done; rm base");
        let target = if megabytes == 2000 { Target::AtMost(2.0) } else { Target::None };
        lab.compare(
            &format!("check, {megabytes} MB in 20 files"),
            &Runner::grader("check", "0 errors"),
            &[cat("cases")],
            target,
        );
    }
}

pub fn generate() {
    for pairs in [100, 1000, 10_000] {
        let lab = Lab::new();
        lab.shell(&format!("$GRADER gen --count {pairs} --seed 5 --out model"));
        let grader = Runner::grader(
            &format!("gen --count {pairs} --seed 5 --out made"),
            format!("{pairs} "),
        )
        .after("rm -rf made");
        let copy = Runner::script("cp -r", "cp -r model copy").after("rm -rf copy");
        lab.compare(&format!("gen, {pairs} pairs"), &grader, &[copy], Target::None);
        lab.shell("diff -r model made");
    }
}

pub fn stress() {
    let lab = Lab::new();
    let mut times = Vec::new();
    for mistake in 1..=Mistake::ALL.len() {
        lab.compile(MISTAKES, &format!("-DMISTAKE={mistake}"), "wrong");
        times.push(lab.time(&Runner::grader("stress ./wrong --seed 11 --save found", "WA")));
    }
    times.sort();
    let worst = times[times.len() - 1];
    let shapes = lab.shell("for f in found/*.in; do head -n 1 $f; done | sort -n | tail -n 1; wc -l found/*.in | sort -n | tail -n 2");
    let shapes: Vec<_> = shapes.split_whitespace().collect();
    println!(
        "| stress, the slowest of {} mistakes | {} | | median {}; shrunk to a board of {} and {} lines at most | within 2 s: {} |",
        times.len(),
        show_time(worst),
        show_time(times[times.len() / 2]),
        shapes[0],
        shapes[1],
        if worst <= Duration::from_secs(2) { "met" } else { "MISSED" }
    );

    lab.compile(MISTAKES, "-DMISTAKE=0", "right");
    lab.shell("$GRADER gen --count 3000 --seed 9 --out cases");
    let mut ratios = Vec::new();
    for _ in 0..5 {
        let run = lab.time(&Runner::grader("run ./right", passed(3000)));
        let search = lab
            .time(&Runner::grader("stress ./right --problem snake --for 1s", "o counterexample"));
        let printed = lab.printed();
        let tried = printed
            .rsplit(" inputs")
            .nth(1)
            .and_then(|before| before.rsplit(' ').next()?.replace(',', "").parse::<f64>().ok());
        ratios.push(tried.expect("a number of inputs") / 3000.0 * run.div_duration_f64(search));
    }
    ratios.sort_by(f64::total_cmp);
    let met = if ratios[2] >= 0.8 { "met" } else { "MISSED" };
    println!(
        "| stress, inputs a second | | | {:.0}% of `run`'s cases a second | at least 80%: {met} |",
        ratios[2] * 100.0
    );
}
