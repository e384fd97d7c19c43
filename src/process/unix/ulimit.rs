//! The limits that the grader inherits from whoever started it, which must decide no verdict.
//!
//! Soft limits are raised. A hard limit is its administrator's word, and is named when it stands
//! in a run's way.

use std::sync::LazyLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::linux;
use crate::base::units::Bytes;
use crate::error::Error;
use crate::process::{Job, Limits};

/// What the grader takes for itself, for many workers.
const MAX_OPEN_FILES: u64 = 1 << 16;
/// What every system gives by default, and so what programs count on.
const MIN_OPEN_FILES: u64 = 1024;
/// The limit counts the user's other processes too.
const MIN_TASKS: u64 = 2 * Limits::TASKS;

pub fn raise_soft_limits() {
    use Resource::*;
    for resource in [As, Cpu, Data, Fsize, Nofile, Nproc] {
        let Rlimit { current, maximum } = getrlimit(resource);
        // Some programs close every descriptor that they could have, one by one.
        let wanted = if resource == Nofile { MAX_OPEN_FILES } else { u64::MAX };
        let raised = wanted.min(maximum.unwrap_or(u64::MAX));
        if current.is_some_and(|current| current < raised) {
            let current = Some(raised).filter(|&raised| raised < u64::MAX);
            let _ = setrlimit(resource, Rlimit { current, maximum });
        }
    }
}

/// The stack that a program gets.
pub fn stack_size(limits: &Limits) -> u64 {
    limits.memory.0.min(linux::max_stack_size())
}

/// The hard limits that can stand in a run's way, with their names and options in a shell.
const CHECKED: [(Resource, &str, &str); 7] = [
    (Resource::Stack, "stack", "-s"),
    (Resource::Cpu, "CPU time", "-t"),
    (Resource::Fsize, "file size", "-f"),
    (Resource::As, "address space", "-v"),
    (Resource::Data, "data space", "-d"),
    (Resource::Nofile, "open files", "-n"),
    (Resource::Nproc, "processes", "-u"),
];

/// Names a hard limit that this job could meet within its own limits or, without one, every job.
pub fn obstacle(job: Option<&Job>) -> Option<String> {
    static HARD: LazyLock<[u64; 7]> = LazyLock::new(|| {
        CHECKED.map(|(resource, ..)| getrlimit(resource).maximum.unwrap_or(u64::MAX))
    });
    obstacle_among(*HARD, job)
}

fn obstacle_among(hard: [u64; 7], job: Option<&Job>) -> Option<String> {
    let stack = job.filter(|job| !job.building).map_or(0, |job| stack_size(&job.limits));
    let (cpu, files) = job.map_or((0, 0), |job| (job.limits.cpu.as_secs() + 1, job.limits.files.0));
    // Runtimes and threads reserve many times the memory that they use.
    let needed = [stack, cpu, files, u64::MAX, u64::MAX, MIN_OPEN_FILES, MIN_TASKS];
    let short = (0..hard.len()).find(|&index| hard[index] < needed[index])?;
    let (resource, what, option) = CHECKED[short];
    let value = match resource {
        Resource::Cpu => format!("{} s", hard[short]),
        Resource::Nofile | Resource::Nproc => hard[short].to_string(),
        _ => Bytes(hard[short]).to_string(),
    };
    Some(format!("{what} (`ulimit -H {option}` is {value})"))
}

/// For a sandbox, which promises the same limits on every machine.
pub fn refusal(obstacle: &str) -> Error {
    let cause = format!("this machine's hard limit on {obstacle} could fail a correct program");
    Error::new(cause).advise(
        "raise it where it is set: in the shell's start-up files, /etc/security/limits.conf, \
         the service's unit or `docker run --ulimit`",
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::process::{Command, WorkingDir};

    #[test]
    fn a_hard_limit_is_named_only_where_the_job_could_meet_it() {
        let command = Command {
            argv: Vec::new(),
            env: Vec::new(),
            working_dir: WorkingDir::Scratch { read: Vec::new() },
        };
        let job =
            Job::new(&command, Limits::new(Duration::from_secs(2), Bytes::mib(64), Bytes::mib(1)));
        let named = |index: usize, value: u64, job: Option<&Job>| {
            let mut hard = [u64::MAX; 7];
            hard[index] = value;
            obstacle_among(hard, job)
        };
        for (index, enough, name) in [
            (0, 64 << 20, "stack (`ulimit -H -s` is 64.0 MiB)"),
            (1, 3, "CPU time (`ulimit -H -t` is 2 s)"),
            (2, 1 << 20, "file size (`ulimit -H -f` is 1024.0 KiB)"),
            (5, 1024, "open files (`ulimit -H -n` is 1023)"),
            (6, 512, "processes (`ulimit -H -u` is 511)"),
        ] {
            assert_eq!(named(index, enough, Some(&job)), None);
            assert_eq!(named(index, enough - 1, Some(&job)).unwrap(), name);
        }
        assert_eq!(named(3, 1 << 40, None).unwrap(), "address space (`ulimit -H -v` is 1024 GiB)");
        assert_eq!(named(4, 1 << 40, None).unwrap(), "data space (`ulimit -H -d` is 1024 GiB)");
        assert_eq!(named(0, 8 << 20, Some(&Job { building: true, ..job })), None);
    }
}
