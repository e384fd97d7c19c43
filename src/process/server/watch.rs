//! Watching one run: measuring its process tree, stopping it at a limit, and leaving none of it.
//!
//! Samples only decide when to stop a program. CPU time and peak memory are checked again from
//! the kernel's own totals once every process has been reaped.

use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, kill_process_group};

use super::jail::Jail;
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::{Context, Result};
use crate::process::wire::{self, Reply, Request, wait};
use crate::process::{Ending, Limit, Limits, Usage, os};

/// A program that waits for a busy CPU or for the grader is stopped after this many times its wall limit.
const STARVATION_FACTOR: u32 = 30;
/// A program is idle when this many samples in a row find nothing of it runnable.
const IDLE_SAMPLES: u32 = 3;
const SWEEP_PAUSE: Duration = Duration::from_micros(100);
const KILLED: &str = "memory, or something else killed the program";

/// What the live processes of a run have used so far.
#[derive(Default)]
pub struct Sample {
    pub processes: Vec<Pid>,
    pub tasks: u64,
    /// Includes the processes that the launcher has reaped.
    pub cpu: Duration,
    pub memory: Bytes,
    /// Page faults, with those of the processes that have been reaped.
    pub faults: u64,
    /// Some thread is running, or waiting for nothing but a CPU.
    pub runnable: bool,
    /// How long the threads seen so far have waited for a CPU, where the system tells.
    pub queued: Option<Duration>,
    /// The program is waiting for the grader to read its output.
    pub held_up: bool,
}

pub struct Watcher<'a> {
    socket: &'a UnixStream,
    /// Becomes readable when a child ends.
    child_ended: UnixStream,
}

impl<'a> Watcher<'a> {
    pub fn new(socket: &'a UnixStream) -> Result<Self> {
        let (child_ended, bell) = UnixStream::pair().cannot("make a socket")?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, bell).cannot("watch for children")?;
        Ok(Self { socket, child_ended })
    }

    pub(super) fn watch(&mut self, mut run: Run, started: Instant) -> Result<Reply> {
        let Run { limits, jail, in_scratch, .. } = run;
        let ending = self.follow(&mut run, started, None);
        let wall = started.elapsed();
        run.before_reaping();
        let leftovers = run.sweep();
        let usage = Usage {
            cpu: run.reaped.cpu.max(run.sampled.cpu),
            wall,
            memory: run.reaped.memory.max(run.sampled.memory),
        };
        let ending = match ending? {
            stopped @ (Ending::Exceeded(_) | Ending::Cancelled) => stopped,
            Ending::Signalled(libc::SIGXFSZ) if in_scratch => Ending::Exceeded(Limit::Files),
            ending => run.exceeded(&usage, leftovers, &[]).map_or(ending, Ending::Exceeded),
        };
        let mut review = jail.review(limits.files, ending);
        // Our own KILL ends a run in another way.
        if ending == Ending::Signalled(libc::SIGKILL) && !review.killed_itself {
            review.doubt.get_or_insert(Doubt::Shortage(KILLED.into()));
        }
        Ok(Reply::Ended { ending, usage, starved: run.starved, review })
    }

    /// Waits until the first process ends or the run must be stopped. A warm process does not end,
    /// and its `report` counts as an exit with 0.
    pub(super) fn follow(
        &mut self,
        run: &mut Run,
        started: Instant,
        report: Option<&UnixStream>,
    ) -> Result<Ending> {
        let mut tree = os::Tree::new(run.child, run.limits.memory);
        let mut next_sample = started + run.interval;
        let mut idle_samples = None;
        loop {
            let fds = [self.socket, &self.child_ended].into_iter().chain(report);
            let fds = fds.map(|fd| PollFd::new(fd, PollFlags::IN));
            let timeout = next_sample.saturating_duration_since(Instant::now());
            let mut events = wait(fds.collect(), timeout).cannot("wait")?;
            let [request, child_ended, reported] =
                [(); 3].map(|()| events.next().is_some_and(|events| !events.is_empty()));
            if child_ended {
                self.child_ended.read(&mut [0; 256]).cannot("watch for children")?;
                run.before_reaping();
                while let Wait::Reaped(pid, ending) = run.reaped.wait() {
                    if pid == run.child.as_raw_pid() {
                        return Ok(ending);
                    }
                }
            }
            if request {
                match wire::receive(self.socket) {
                    Ok((Request::AwaitIdle, _)) => idle_samples = Some(0),
                    _ => return Ok(Ending::Cancelled),
                }
            }
            if reported {
                return Ok(Ending::Exited(0));
            }
            let now = Instant::now();
            if now >= next_sample {
                let mut sample = tree.sample(run.reaped.cpu);
                sample.cpu = sample.cpu.saturating_sub(run.spent_before);
                sample.faults += run.reaped.faults;
                run.jail.complete(&mut sample);
                sample.held_up = !sample.runnable && run.pipes.iter().any(is_full);
                if let Some(limit) = run.record(&sample, started.elapsed()) {
                    return Ok(Ending::Exceeded(limit));
                }
                idle_samples = idle_samples.map(|seen| if sample.runnable { 0 } else { seen + 1 });
                if idle_samples.take_if(|seen| *seen == IDLE_SAMPLES).is_some() {
                    wire::send(self.socket, &Reply::Idle, &[]).cannot("reach the grader")?;
                }
                // A large tree is slow to measure, and must not lose its CPU to the measuring.
                let rest = (now.elapsed() * 5).clamp(run.interval, run.interval * 3);
                next_sample = Instant::now() + rest;
            }
        }
    }
}

pub(super) struct Run<'a> {
    child: Pid,
    /// The CPU time that a warm process had used before this run.
    pub spent_before: Duration,
    limits: &'a Limits,
    jail: &'a dyn Jail,
    in_scratch: bool,
    /// The pipes that it prints to, if only the grader can keep it waiting there.
    pub pipes: Vec<OwnedFd>,
    /// The least time between two samples.
    pub interval: Duration,
    /// The program is not a build, which always has children, and not a warm process.
    pub is_cold_case: bool,
    pub reaped: Reaped,
    /// The highest figures that samples have shown.
    pub sampled: Usage,
    /// The time for which samples found the program runnable.
    runnable: Duration,
    /// The time for which they found it waiting for the grader.
    held_up: Duration,
    starved: bool,
}

impl<'a> Run<'a> {
    pub fn new(child: Pid, limits: &'a Limits, jail: &'a dyn Jail, in_scratch: bool) -> Self {
        let (spent_before, pipes, reaped, sampled, runnable, held_up, starved) = Default::default();
        Self {
            child,
            spent_before,
            limits,
            jail,
            in_scratch,
            pipes,
            interval: os::SAMPLE_INTERVAL,
            is_cold_case: false,
            reaped,
            sampled,
            runnable,
            held_up,
            starved,
        }
    }

    /// Takes in a sample from `wall` after the start. Gives the limit that the run is past.
    fn record(&mut self, sample: &Sample, wall: Duration) -> Option<Limit> {
        if sample.runnable {
            self.runnable += wall - self.sampled.wall;
        } else if sample.held_up {
            self.held_up += wall - self.sampled.wall;
        }
        self.sampled = Usage {
            cpu: self.sampled.cpu.max(sample.cpu),
            wall,
            memory: self.sampled.memory.max(sample.memory),
        };
        // What else looks like waiting is spent in processes too brief for samples to measure.
        // It is not excused, but may have been waiting all the same.
        let unexplained = self.runnable.saturating_sub(self.sampled.cpu);
        let waited_for_cpu = unexplained.min(sample.queued.unwrap_or(unexplained));
        let is_starved = wall > self.limits.wall * STARVATION_FACTOR;
        let out_of_time = is_starved || wall - waited_for_cpu - self.held_up > self.limits.wall;
        self.starved = is_starved || unexplained - waited_for_cpu > self.limits.wall / 4;
        self.exceeded(&self.sampled, sample.tasks, &sample.processes)
            .or(out_of_time.then_some(Limit::Wall))
    }

    pub fn exceeded(&self, usage: &Usage, tasks: u64, processes: &[Pid]) -> Option<Limit> {
        if usage.memory > self.limits.memory {
            Some(Limit::Memory)
        } else if usage.cpu > self.limits.cpu {
            Some(Limit::Cpu)
        } else if self.jail.is_sandbox() && tasks > Limits::TASKS {
            Some(Limit::Tasks)
        } else if self.in_scratch && self.jail.is_overfull(self.limits.files, processes) {
            Some(Limit::Files)
        } else {
            None
        }
    }

    fn before_reaping(&self) {
        if self.is_cold_case {
            self.jail.before_reaping(self.child);
        }
    }

    /// Kills and reaps every process that is left, and counts them.
    pub fn sweep(&mut self) -> u64 {
        let mut count = 0;
        if !os::ADOPTS_ORPHANS {
            let _ = kill_process_group(self.child, Signal::KILL);
        }
        loop {
            match self.reaped.wait() {
                Wait::NoChildren => return count,
                Wait::Reaped(..) => count += 1,
                Wait::NotYet => {
                    os::kill_descendants(self.child);
                    // A blocking wait might never end: a dead process is not reaped while its
                    // tracer lives, and that may only now become the launcher's child.
                    std::thread::sleep(SWEEP_PAUSE);
                }
            }
        }
    }
}

fn is_full(pipe: &OwnedFd) -> bool {
    let ready = wait(vec![PollFd::new(pipe, PollFlags::OUT)], Duration::ZERO);
    ready.is_ok_and(|mut events| events.all(|events| events.is_empty()))
}

/// The kernel's totals for the processes reaped so far, and for those that they reaped.
#[derive(Default)]
pub(super) struct Reaped {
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
    fn wait(&mut self) -> Wait {
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and both pointers are to live locals.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, libc::WNOHANG | os::WAIT_FLAGS, &mut usage), usage)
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
        self.memory = self.memory.max(Bytes(usage.ru_maxrss as u64 * os::MAXRSS_UNIT));
        match libc::WIFSIGNALED(status) {
            true => Wait::Reaped(pid, Ending::Signalled(libc::WTERMSIG(status))),
            false => Wait::Reaped(pid, Ending::Exited(libc::WEXITSTATUS(status))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::server::jail::NoJail;

    /// Samples, every 10 ms, a program that has 200 ms of CPU time and 400 ms of wall time. `state`
    /// gives for each moment whether it is runnable, and how long it has computed and queued.
    /// Says which limit stops it, when, and whether it counts as starved.
    fn stopped(state: impl Fn(u64) -> (bool, u64, Option<u64>)) -> (Limit, u64, bool) {
        let time = Duration::from_millis;
        let limits = Limits { wall: time(400), ..Limits::new(time(200), Bytes::mib(1), Bytes(0)) };
        let jail = NoJail::new("".as_ref());
        let mut run = Run::new(Pid::INIT, &limits, &jail, false);
        let sample_at = |now| {
            let (runnable, cpu, queued) = state(now);
            let sample =
                Sample { runnable, cpu: time(cpu), queued: queued.map(time), ..Sample::default() };
            Some((run.record(&sample, time(now))?, now, run.starved))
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
