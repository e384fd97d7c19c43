//! How far past its time limit a program may run among others.
//!
//! Busy neighbours slow a program down through shared cores and caches. The grace tells such a near
//! miss, which is run again alone, from an endless loop, which pays for all of it on every case.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use crate::platform::thread_time;

/// The grace, as a multiple of the limit, until the machine has been measured.
pub const WIDEST: f64 = 1.5;
const NARROWEST: f64 = 1.1;

/// For how long each kind of work is timed.
const SAMPLE: Duration = Duration::from_millis(15);
/// This many bytes overflow a core's own cache.
const TABLE: usize = 8 << 20;

/// Work that suffers from a shared core, and work that suffers from a shared cache.
const WORK: [fn(&[u8], u64) -> u64; 2] = [
    |table, seed| seed ^ u64::from(blake3::hash(&table[..1 << 16]).as_bytes()[0]),
    |table, seed| {
        (0..1 << 12).fold(seed, |state, _| {
            let next = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            black_box(table[(next >> 32) as usize % TABLE]);
            next
        })
    },
];

/// The grace that this machine needs with `jobs` programs at once. Nothing else may be running.
pub fn measure(jobs: usize) -> f64 {
    let threads = thread::available_parallelism().map_or(jobs, |cores| jobs.min(cores.get()));
    let slowdown = |work| {
        let (before, crowded, after) = (cost(work, 1)?, cost(work, threads)?, cost(work, 1)?);
        Some(crowded / before.min(after))
    };
    let worst = WORK.into_iter().try_fold(1.0, |worst, work| Some(slowdown(work)?.max(worst)));
    worst.map_or(WIDEST, for_slowdown)
}

/// Other programs may suffer more than the samples do, so what they lost counts twice.
fn for_slowdown(slowdown: f64) -> f64 {
    (NARROWEST + 2.0 * (slowdown - 1.0)).clamp(NARROWEST, WIDEST)
}

/// The seconds that one round of `work` takes, on the slowest of so many threads. `None` if one of
/// them did not have a core to itself, since the machine is then too busy to be measured.
fn cost(work: fn(&[u8], u64) -> u64, threads: usize) -> Option<f64> {
    let together = Barrier::new(threads);
    let time = || {
        let table = vec![1; TABLE];
        together.wait();
        let (start, cpu_before, mut state, mut rounds) = (Instant::now(), thread_time(), 0, 0);
        while start.elapsed() < SAMPLE {
            state = work(black_box(&table), state);
            rounds += 1;
        }
        let (wall, cpu) = (start.elapsed(), thread_time() - cpu_before);
        (cpu >= wall.mul_f64(0.8)).then(|| wall.as_secs_f64() / f64::from(rounds))
    };
    thread::scope(|scope| {
        let timers = Vec::from_iter((0..threads).map(|_| scope.spawn(time)));
        timers.into_iter().try_fold(0.0, |slowest, timer| Some(timer.join().ok()??.max(slowest)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grace_is_wider_than_the_slowdown_and_within_its_bounds() {
        let graces =
            [0.9, 1.0, 1.1, 1.2, 3.0].map(|slowdown| format!("{:.2}", for_slowdown(slowdown)));
        assert_eq!(graces, ["1.10", "1.10", "1.30", "1.50", "1.50"]);
    }
}
