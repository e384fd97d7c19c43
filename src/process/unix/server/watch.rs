//! Watching one run: measuring its process tree, stopping it at a limit, and leaving none of it.
//!
//! Samples only decide when to stop a program. CPU time and peak memory are checked again from
//! the kernel's own totals once every process has been reaped.

use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;

use crate::base::units::Bytes;
use crate::error::{Context, Result};
use crate::process::unix::jail::{Jail, Sample};
use crate::process::unix::wire::{self, LauncherReply, LauncherRequest};
use crate::process::unix::{linux, sys};
use crate::process::{Ending, Limit, Limits, Usage};

/// A program that waits for a busy CPU or for the grader is stopped after this many times its wall limit.
const STARVATION_FACTOR: u32 = 30;
/// A program is idle when this many samples in a row find nothing of it runnable.
const IDLE_SAMPLES: u32 = 3;
const SWEEP_PAUSE: Duration = Duration::from_micros(100);
/// A compiler's processes are costly to measure, and its limits are far away.
const BUILD_SAMPLE_INTERVAL: Duration = Duration::from_millis(50);

pub enum RunKind<'a> {
    Cold,
    Build,
    /// A warm process does not end, and its `report` counts as an exit with 0.
    Warm {
        report: &'a UnixStream,
        cpu_before: Duration,
    },
}

pub struct Watch<'a> {
    child: Pid,
    kind: RunKind<'a>,
    limits: &'a Limits,
    jail: &'a dyn Jail,
    pub totals: RunTotals,
}

/// What a run has used so far.
#[derive(Default)]
pub struct RunTotals {
    pub reaped: Reaped,
    /// The highest figures that samples have shown.
    pub sampled: Usage,
    /// The time for which samples found the program runnable.
    runnable: Duration,
    /// The time for which they found it waiting for the grader.
    held_up: Duration,
    pub starved: bool,
}

impl<'a> Watch<'a> {
    pub fn new(child: Pid, kind: RunKind<'a>, limits: &'a Limits, jail: &'a dyn Jail) -> Self {
        Self { child, kind, limits, jail, totals: RunTotals::default() }
    }

    /// Waits until the first process ends or the run must be stopped. `pipes` are those that it
    /// prints to, if only the grader can keep it waiting there.
    pub fn follow(
        &mut self,
        grader: &UnixStream,
        mut child_ended: &UnixStream,
        pipes: &[OwnedFd],
        started: Instant,
    ) -> Result<Ending> {
        let (interval, report, cpu_before) = match self.kind {
            RunKind::Cold => (linux::SAMPLE_INTERVAL, None, Duration::ZERO),
            RunKind::Build => {
                (linux::SAMPLE_INTERVAL.max(BUILD_SAMPLE_INTERVAL), None, Duration::ZERO)
            }
            RunKind::Warm { report, cpu_before } => {
                (linux::SAMPLE_INTERVAL, Some(report), cpu_before)
            }
        };
        let mut tree = linux::Tree::new(self.child, self.limits.memory);
        let (mut next_sample, mut idle_samples) = (started + interval, None);
        loop {
            let fds = [child_ended, grader].into_iter().chain(report);
            let fds = fds.map(|fd| PollFd::new(fd, PollFlags::IN));
            let timeout = next_sample.saturating_duration_since(Instant::now());
            let events = sys::wait(fds.collect(), timeout).cannot("wait")?;
            let [has_ended, has_request, has_report] =
                [0, 1, 2].map(|index| events.get(index).is_some_and(|found| !found.is_empty()));
            if has_ended {
                child_ended.read(&mut [0; 256]).cannot("watch for children")?;
                self.before_reaping();
                while let Wait::Reaped(pid, ending) = self.totals.reaped.wait() {
                    if pid == self.child.as_raw_pid() {
                        return Ok(ending);
                    }
                }
            }
            if has_request {
                match wire::receive(grader) {
                    Ok((LauncherRequest::AwaitIdle, _)) => idle_samples = Some(0),
                    Ok((LauncherRequest::Stop(ending), _)) => return Ok(ending),
                    _ => return Ok(Ending::Cancelled),
                }
            }
            if has_report {
                return Ok(Ending::Exited(0));
            }
            let now = Instant::now();
            if now >= next_sample {
                let mut sample = tree.sample(self.totals.reaped.cpu);
                sample.cpu = sample.cpu.saturating_sub(cpu_before);
                sample.faults += self.totals.reaped.faults;
                self.jail.complete(&mut sample);
                let is_full = |pipe| !sys::is_ready(pipe, PollFlags::OUT, Duration::ZERO);
                sample.held_up = !sample.runnable && pipes.iter().any(is_full);
                if let Some(limit) = self.record(&sample, started.elapsed()) {
                    return Ok(Ending::Exceeded(limit));
                }
                idle_samples = idle_samples.map(|seen| if sample.runnable { 0 } else { seen + 1 });
                if idle_samples.take_if(|seen| *seen == IDLE_SAMPLES).is_some() {
                    wire::send(grader, &LauncherReply::Idle, &[]).cannot("reach the grader")?;
                }
                // A large tree is slow to measure, and must not lose its CPU to the measuring.
                next_sample = Instant::now() + (now.elapsed() * 5).clamp(interval, interval * 3);
            }
        }
    }

    /// Lets what the first process left behind live until the grader hangs up. A daemon that ends
    /// is reaped at once, since whoever stopped it may be waiting for its id to go.
    pub fn reap_until_dismissed<'s>(
        &mut self,
        grader: &'s UnixStream,
        mut child_ended: &'s UnixStream,
    ) {
        let fds = move || Vec::from([child_ended, grader].map(|fd| PollFd::new(fd, PollFlags::IN)));
        while let Ok(events) = sys::wait(fds(), Duration::from_secs(60))
            && events[1].is_empty()
        {
            if !events[0].is_empty() && child_ended.read(&mut [0; 256]).is_ok() {
                while let Wait::Reaped(..) = self.totals.reaped.wait() {}
            }
        }
    }

    /// Kills and reaps all that is left. Gives what the run used, and how many processes that was.
    pub fn end(&mut self, started: Instant) -> (Usage, u64) {
        let wall = started.elapsed();
        self.before_reaping();
        let RunTotals { reaped, sampled, .. } = &mut self.totals;
        let leftovers = reaped.sweep(self.child);
        let (cpu, memory) = (reaped.cpu.max(sampled.cpu), reaped.memory.max(sampled.memory));
        (Usage { cpu, wall, memory }, leftovers)
    }

    /// Takes in a sample from `wall` after the start. Gives the limit that the run is past.
    fn record(&mut self, sample: &Sample, wall: Duration) -> Option<Limit> {
        let totals = &mut self.totals;
        if sample.runnable {
            totals.runnable += wall - totals.sampled.wall;
        } else if sample.held_up {
            totals.held_up += wall - totals.sampled.wall;
        }
        totals.sampled = Usage {
            cpu: totals.sampled.cpu.max(sample.cpu),
            wall,
            memory: totals.sampled.memory.max(sample.memory),
        };
        // What else looks like waiting is spent in processes too brief for samples to measure.
        // It is not excused, but may have been waiting all the same.
        let unexplained = totals.runnable.saturating_sub(totals.sampled.cpu);
        let waited_for_cpu = unexplained.min(sample.queued.unwrap_or(unexplained));
        let is_starved = wall > self.limits.wall * STARVATION_FACTOR;
        let out_of_time = is_starved || wall - waited_for_cpu - totals.held_up > self.limits.wall;
        totals.starved = is_starved || unexplained - waited_for_cpu > self.limits.wall / 4;
        self.exceeded(&self.totals.sampled, sample.tasks, &sample.processes)
            .or(out_of_time.then_some(Limit::Wall))
    }

    pub fn exceeded(&self, usage: &Usage, tasks: u64, processes: &[Pid]) -> Option<Limit> {
        if usage.memory > self.limits.memory {
            Some(Limit::Memory)
        } else if usage.cpu > self.limits.cpu {
            Some(Limit::Cpu)
        } else if self.jail.is_sandbox() && tasks > Limits::TASKS {
            Some(Limit::Tasks)
        } else if self.jail.is_overfull(self.limits.files, processes) {
            Some(Limit::Files)
        } else {
            None
        }
    }

    /// A build always has children, and so has a warm process.
    fn before_reaping(&self) {
        if matches!(self.kind, RunKind::Cold) {
            self.jail.before_reaping(self.child);
        }
    }
}

/// The kernel's totals for the processes reaped so far, and for those that they reaped.
#[derive(Default)]
pub struct Reaped {
    pub count: u64,
    faults: u64,
    cpu: Duration,
    memory: Bytes,
}

enum Wait {
    Reaped(libc::pid_t, Ending),
    NotYet,
    NoChildren,
}

impl Reaped {
    /// Kills and reaps all that is left of the run of `first`, and counts them.
    pub fn sweep(&mut self, first: Pid) -> u64 {
        let mut count = 0;
        loop {
            match self.wait() {
                Wait::NoChildren => return count,
                Wait::Reaped(..) => count += 1,
                Wait::NotYet => {
                    linux::kill_descendants(first);
                    // A blocking wait might never end: a dead process is not reaped while its
                    // tracer lives, and that may only now become the launcher's child.
                    std::thread::sleep(SWEEP_PAUSE);
                }
            }
        }
    }

    fn wait(&mut self) -> Wait {
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and both pointers are to live locals.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, libc::WNOHANG | linux::WAIT_FLAGS, &mut usage), usage)
        };
        match pid {
            0 => return Wait::NotYet,
            ..0 => return Wait::NoChildren,
            _ => {}
        }
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.count += 1;
        self.faults += (usage.ru_minflt + usage.ru_majflt) as u64;
        self.memory = self.memory.max(Bytes::kib(usage.ru_maxrss as u64));
        match libc::WIFSIGNALED(status) {
            true => Wait::Reaped(pid, Ending::Signalled(libc::WTERMSIG(status))),
            false => Wait::Reaped(pid, Ending::Exited(libc::WEXITSTATUS(status))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::unix::folder::PlainFolder;

    /// Samples, every 10 ms, a program that has 200 ms of CPU time and 400 ms of wall time. `state`
    /// gives for each moment whether it is runnable, and how long it has computed and queued.
    /// Says which limit stops it, when, and whether it counts as starved.
    fn stopped(state: impl Fn(u64) -> (bool, u64, Option<u64>)) -> (Limit, u64, bool) {
        let time = Duration::from_millis;
        let limits = Limits { wall: time(400), ..Limits::new(time(200), Bytes::mib(1), Bytes(0)) };
        let jail = PlainFolder::default();
        let mut run = Watch::new(Pid::INIT, RunKind::Cold, &limits, &jail);
        let sample_at = |now| {
            let (runnable, cpu, queued) = state(now);
            let sample =
                Sample { runnable, cpu: time(cpu), queued: queued.map(time), ..Sample::default() };
            Some((run.record(&sample, time(now))?, now, run.totals.starved))
        };
        (10..).step_by(10).find_map(sample_at).unwrap()
    }

    #[test]
    fn a_program_is_stopped_by_the_time_that_runs_out_first() {
        assert_eq!(stopped(|now| (true, now, Some(0))), (Limit::Cpu, 210, false));
        assert_eq!(stopped(|_| (false, 1, Some(0))), (Limit::Wall, 410, false));
    }

    #[test]
    fn waiting_for_a_busy_cpu_is_not_wall_time() {
        let a_tenth = |now| (true, now / 10, Some(now - now / 10));
        assert_eq!(stopped(a_tenth), (Limit::Cpu, 2010, false));
        // It sleeps once it has had its turn.
        let queued_first = |now: u64| (now <= 1000, 0, Some(now.min(1000)));
        assert_eq!(stopped(queued_first), (Limit::Wall, 1410, false));
    }

    #[test]
    fn time_that_nothing_accounts_for_is_not_excused_but_is_reported() {
        assert_eq!(stopped(|_| (true, 0, Some(0))), (Limit::Wall, 410, true));
        assert_eq!(stopped(|now| (true, 0, Some(now))), (Limit::Wall, 12_010, true));
    }
}
