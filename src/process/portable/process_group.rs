//! A process tree on macOS: a process group. A child that leaves the group is neither counted nor
//! killed, and memory is that of the largest process, since shared pages cannot be told apart.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, getrlimit, kill_process,
    kill_process_group, setrlimit, setsid, waitid,
};

use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::process::{Ending, Limits, Outcome, Usage};

pub const NOT_EXECUTABLE: i32 = libc::ENOEXEC;
pub const NOT_EXECUTABLE_ADVICE: &str =
    "it is neither an executable for this machine nor a script with a #! line";

const MAX_STACK: Bytes = Bytes::gib(1);
const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// The pipe to the keeper: a process that kills the groups that are left when the grader ends,
/// however it ends. It is told each group's id at its start and at its end.
static KEEPER: OnceLock<PipeWriter> = OnceLock::new();

pub fn set_up() {
    let Ok((mut reader, writer)) = io::pipe() else { return };
    // SAFETY: `main` has started no thread yet.
    if unsafe { libc::fork() } != 0 {
        KEEPER.get_or_init(|| writer);
        return;
    }
    drop(writer);
    // Out of the reach of Ctrl-C.
    let _ = setsid();
    let (mut groups, mut id) = (HashSet::new(), [0; 4]);
    while reader.read_exact(&mut id).is_ok() {
        if !groups.remove(&id) {
            groups.insert(id);
        }
    }
    for group in groups.into_iter().map(i32::from_ne_bytes).filter_map(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    std::process::exit(0)
}

fn tell_keeper(group: Pid) {
    if let Some(mut keeper) = KEEPER.get() {
        let _ = keeper.write_all(&group.as_raw_pid().to_ne_bytes());
    }
}

pub fn command(program: &Path, folder: &Path, called: Option<&OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).arg0(called.unwrap_or(program.as_os_str()));
    command
}

/// What a program gets besides the variables of its command.
pub fn environment(scratch: Option<&Path>) -> Vec<(&'static str, OsString)> {
    let homes = |folder: &Path| ["HOME", "TMPDIR"].map(|name| (name, folder.into()));
    scratch.into_iter().flat_map(homes).collect()
}

pub struct Tree {
    first: Pid,
    /// The system gives less stack than the memory limit promises.
    has_small_stack: bool,
    is_reaped: bool,
}

impl Tree {
    pub fn start(command: &mut Command, limits: &Limits) -> io::Result<Self> {
        let maximum = getrlimit(Resource::Stack).maximum;
        let wanted = limits.memory.min(MAX_STACK).0;
        let stack = wanted.min(maximum.unwrap_or(wanted));
        let set_limits = move || {
            let _ = setrlimit(Resource::Stack, Rlimit { current: Some(stack), maximum });
            let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
            Ok(())
        };
        // SAFETY: between fork and exec, the child only makes two system calls.
        let child = unsafe { command.process_group(0).pre_exec(set_limits) }.spawn()?;
        let first = Pid::from_child(&child);
        tell_keeper(first);
        Ok(Self { first, has_small_stack: stack < wanted, is_reaped: false })
    }

    /// Blocks until the first process ends. It is not reaped, so that its id stays the group's.
    pub fn waiter(&self) -> io::Result<impl FnOnce() + Send + use<>> {
        let (first, options) = (self.first, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        Ok(move || _ = retry_on_intr(|| waitid(WaitId::Pid(first), options)))
    }

    pub fn sample(&self) -> Usage {
        let mut usage = Usage::default();
        for (cpu, memory) in members(self.first) {
            usage.cpu += cpu;
            usage.memory = usage.memory.max(memory);
        }
        usage
    }

    /// Whether the first process, which has ended, exited with 0.
    pub fn has_succeeded(&mut self) -> bool {
        let status = waitid(WaitId::Pid(self.first), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        status.ok().flatten().is_some_and(|status| status.exit_status() == Some(0))
    }

    pub fn kill(&self) {
        let _ = kill_process_group(self.first, Signal::KILL);
        // It may have left its group.
        let _ = kill_process(self.first, Signal::KILL);
    }

    /// Kills what is left, and says how the first process ended and what it used.
    pub fn end(&mut self) -> Outcome {
        self.kill();
        tell_keeper(self.first);
        self.is_reaped = true;
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`.
        let mut used: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to live locals.
        while unsafe { libc::wait4(self.first.as_raw_pid(), &mut status, 0, &mut used) } < 0 {
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return Outcome::default();
            }
        }
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as _, time.tv_usec as u32 * 1000);
        let cpu = time(used.ru_utime) + time(used.ru_stime);
        let memory = Bytes(used.ru_maxrss as u64 * MAXRSS_UNIT);
        let ending = match libc::WIFSIGNALED(status) {
            true => Ending::Signalled(libc::WTERMSIG(status)),
            false => Ending::Exited(libc::WEXITSTATUS(status)),
        };
        let shortage = match ending {
            Ending::Signalled(libc::SIGKILL) => {
                Some("memory, or something else killed the program")
            }
            Ending::Signalled(libc::SIGSEGV) if self.has_small_stack => Some("stack, perhaps"),
            _ => None,
        };
        let doubt = shortage.map(|what| Doubt::Shortage(what.into()));
        let usage = Usage { cpu, memory, ..Usage::default() };
        Outcome { ending, usage, doubt, ..Outcome::default() }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !self.is_reaped {
            self.end();
        }
    }
}

/// The CPU time of each process in a group, with that of its ended children, and its memory.
#[cfg(target_os = "macos")]
#[expect(deprecated, reason = "libc only refers to another crate for `mach_timebase_info`")]
fn members(group: Pid) -> Vec<(Duration, Bytes)> {
    let mut pids = [0; 1024];
    let mut tick = libc::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: each call writes to a live local, and the second is told its size in bytes.
    unsafe {
        libc::mach_timebase_info(&mut tick);
        libc::proc_listpgrppids(
            group.as_raw_pid(),
            pids.as_mut_ptr().cast(),
            size_of_val(&pids) as _,
        );
    }
    let measure = |pid: libc::pid_t| {
        // SAFETY: all zeroes is a valid record, and it is of the version that is asked for.
        let used = unsafe {
            let mut used: libc::rusage_info_v2 = std::mem::zeroed();
            libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V2, (&raw mut used).cast());
            used
        };
        let children = used.ri_child_user_time + used.ri_child_system_time;
        let ticks = used.ri_user_time + used.ri_system_time + children;
        (Duration::from_nanos(ticks) * tick.numer / tick.denom, Bytes(used.ri_resident_size))
    };
    pids.into_iter().take_while(|&pid| pid != 0).map(measure).collect()
}

/// The same from `/proc`. A system without it has only the totals at the end.
#[cfg(not(target_os = "macos"))]
fn members(group: Pid) -> Vec<(Duration, Bytes)> {
    let measure = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields = stat.rsplit_once(") ")?.1.split(' ').map(|field| field.parse().unwrap_or(0));
        let fields: Vec<u64> = fields.collect();
        if fields.len() < 22 || fields[2] != group.as_raw_pid() as u64 {
            return None;
        }
        let seconds = Duration::from_secs(fields[11..15].iter().sum());
        let cpu = seconds / rustix::param::clock_ticks_per_second() as u32;
        Some((cpu, Bytes(fields[21] * rustix::param::page_size() as u64)))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(measure).collect()
}
