//! The limits that the grader inherits from whoever started it, which must decide no verdict.
//!
//! Soft limits are raised. A hard limit is its administrator's word, and is named when it stands
//! in a run's way.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{Job, Limits, os};
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::error::Error;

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
            // macOS refuses some of these, and its defaults will do.
            let _ = setrlimit(resource, Rlimit { current, maximum });
        }
    }
}

/// The stack that a program gets.
pub fn stack_size(limits: &Limits) -> u64 {
    limits.memory.0.min(os::max_stack_size())
}

/// A hard limit that a program could meet within its own limits.
#[derive(Debug, PartialEq, Eq)]
pub struct Obstacle {
    what: &'static str,
    option: &'static str,
    value: String,
}

impl Obstacle {
    /// For a run with no sandbox, which goes ahead: macOS, for one, has no larger stack to give.
    pub fn doubt(self) -> Doubt {
        let Self { what, option, value } = self;
        Doubt::Shortage(format!("{what} (`ulimit -H {option}` is {value})"))
    }

    /// For a sandbox, which promises the same limits on every machine.
    pub fn refusal(self) -> Error {
        let Self { what, option, value } = self;
        let cause = format!(
            "this machine's hard limit on {what} (`ulimit -H {option}` is {value}) could fail a \
             correct program"
        );
        Error::new(cause).advise(
            "raise it where it is set: in the shell's start-up files, /etc/security/limits.conf, \
             the service's unit or `docker run --ulimit`",
        )
    }
}

#[derive(Clone, Copy)]
pub struct HardLimits([u64; 7]);

impl Default for HardLimits {
    /// Those of this process.
    fn default() -> Self {
        use Resource::*;
        let resources = [Stack, As, Data, Cpu, Fsize, Nofile, Nproc];
        Self(resources.map(|resource| getrlimit(resource).maximum.unwrap_or(u64::MAX)))
    }
}

impl HardLimits {
    /// What stands in the way of this job or, without one, of every job.
    pub fn obstacle(&self, job: Option<&Job>) -> Option<Obstacle> {
        let [stack, address_space, data, cpu, file_size, open_files, tasks] = self.0;
        let (what, option, value) =
            if job.is_some_and(|job| !job.building && stack < stack_size(&job.limits)) {
                ("stack", "-s", Bytes(stack).to_string())
            } else if job.is_some_and(|job| cpu <= job.limits.cpu.as_secs()) {
                ("CPU time", "-t", format!("{cpu} s"))
            } else if job.is_some_and(|job| file_size < job.limits.files.0) {
                ("file size", "-f", Bytes(file_size).to_string())
            } else if address_space < u64::MAX {
                // Runtimes and threads reserve many times the memory that they use.
                ("address space", "-v", Bytes(address_space).to_string())
            } else if data < u64::MAX {
                ("data space", "-d", Bytes(data).to_string())
            } else if open_files < MIN_OPEN_FILES {
                ("open files", "-n", open_files.to_string())
            } else if tasks < MIN_TASKS {
                ("processes", "-u", tasks.to_string())
            } else {
                return None;
            };
        Some(Obstacle { what, option, value })
    }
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
            let mut limits = HardLimits([u64::MAX; 7]);
            limits.0[index] = value;
            limits.obstacle(job).map(|obstacle| obstacle.option)
        };
        for (index, enough, option) in
            [(0, 64 << 20, "-s"), (3, 3, "-t"), (4, 1 << 20, "-f"), (5, 1024, "-n"), (6, 512, "-u")]
        {
            assert_eq!(named(index, enough, Some(&job)), None);
            assert_eq!(named(index, enough - 1, Some(&job)), Some(option));
        }
        assert_eq!([named(1, 1 << 40, None), named(2, 1 << 40, None)], [Some("-v"), Some("-d")]);
        assert_eq!(named(0, 8 << 20, Some(&Job { building: true, ..job })), None);
    }
}
