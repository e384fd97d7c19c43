//! The launcher's descendants, as `/proc` shows them.
//!
//! The launcher adopts orphans, so every process of a run stays below it until it is reaped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use super::memory::{Meter, Resident};
use crate::base::units::Bytes;
use crate::process::Usage;
use crate::process::server::watch::Sample;

pub const CHILDREN: &str = "/proc/thread-self/children";

/// For this many samples, waiting for a CPU is not measured: the kernel keeps its total anyway.
const BRIEF_RUN: u32 = 10;
/// Deeper than any tree of processes.
const MAX_DEPTH: u32 = 1024;

/// Takes samples of one run.
pub struct Tree {
    meter: Meter,
    samples: u32,
    /// The CPU ticks of each process seen. A parent that ignores SIGCHLD never inherits them.
    own_ticks: HashMap<Pid, u64>,
    /// The nanoseconds that each thread seen has waited for a CPU.
    queued: HashMap<String, u64>,
    text: Vec<u8>,
}

struct Stat {
    runnable: bool,
    parent: Option<Pid>,
    own_ticks: u64,
    reaped_ticks: u64,
    own_faults: u64,
    reaped_faults: u64,
    threads: u64,
    resident: u64,
}

impl Tree {
    pub fn new(_first: Pid, memory_limit: Bytes) -> Self {
        Self {
            meter: Meter::new(memory_limit),
            own_ticks: HashMap::new(),
            queued: HashMap::new(),
            samples: 0,
            text: Vec::new(),
        }
    }

    pub fn sample(&mut self, reaped_cpu: Duration) -> Sample {
        self.samples += 1;
        let mut sample = Sample { processes: own_children(), ..Sample::default() };
        let (mut ticks, mut residents) = (0, Vec::new());
        // Parents are read before their children, so that one reaped in between counts only once.
        let mut next = 0;
        while let Some(&pid) = sample.processes.get(next) {
            next += 1;
            let mut folder = format!("/proc/{pid}");
            let Some(mut stat) = self.stat(&folder) else { continue };
            for thread in threads(pid, stat.threads) {
                // A process whose first thread has ended shows no memory under its own id.
                if stat.threads > 1 && (!(sample.runnable || stat.runnable) || stat.resident == 0) {
                    let found = self.stat(&thread);
                    stat.runnable |= found.as_ref().is_some_and(|thread| thread.runnable);
                    if let Some(found) = found.filter(|_| stat.resident == 0) {
                        (stat.resident, folder) = (found.resident, thread.clone());
                    }
                }
                sample.processes.extend(pids(self.read(&format!("{thread}/children"))));
                if self.samples > BRIEF_RUN {
                    let figures =
                        str::from_utf8(self.read(&format!("{thread}/schedstat"))).unwrap_or("");
                    let queued = figures.split(' ').nth(1).and_then(|figure| figure.parse().ok());
                    self.queued.extend(queued.map(|queued| (thread, queued)));
                }
            }
            self.own_ticks.insert(pid, stat.own_ticks);
            ticks += stat.own_ticks + stat.reaped_ticks;
            sample.tasks += stat.threads;
            sample.faults += stat.own_faults + stat.reaped_faults;
            sample.runnable |= stat.runnable;
            residents.push(Resident { pid, parent: stat.parent, folder, size: stat.resident });
        }
        let time = |ticks: u64| {
            Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
        };
        sample.cpu = (reaped_cpu + time(ticks)).max(time(self.own_ticks.values().sum()));
        sample.queued =
            (!self.queued.is_empty()).then(|| Duration::from_nanos(self.queued.values().sum()));
        sample.memory = Bytes(self.meter.measure(&residents));
        sample
    }

    fn stat(&mut self, folder: &str) -> Option<Stat> {
        let text = self.read(&format!("{folder}/stat"));
        // The command name comes second, in brackets, and may hold anything.
        let after_name = str::from_utf8(&text[memchr::memrchr(b')', text)? + 1..]).ok()?;
        let fields: Vec<_> = after_name.split_ascii_whitespace().take(22).collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Stat {
            runnable: fields.first() == Some(&"R"),
            parent: Pid::from_raw(field(4)? as i32),
            own_ticks: field(14)? + field(15)?,
            reaped_ticks: field(16)? + field(17)?,
            own_faults: field(10)? + field(12)?,
            reaped_faults: field(11)? + field(13)?,
            threads: field(20)?,
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// The content of a file, or nothing if its process has gone.
    fn read(&mut self, path: &str) -> &[u8] {
        self.text.clear();
        self.text.reserve(1024);
        let _ = File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut self.text));
        &self.text
    }
}

/// Whether the run has had another process than its `first`, which has not been reaped.
pub fn has_had_children(first: Pid) -> bool {
    let mut tree = Tree::new(first, Bytes(u64::MAX));
    tree.sample(Duration::ZERO).processes.len() > 1
        || tree.stat(&format!("/proc/{first}")).is_some_and(|stat| stat.reaped_faults > 0)
}

/// Kills the run's process group and the launcher's children, whose own children it then adopts.
pub fn kill_descendants(group: Pid) {
    if getpid().is_init() {
        // For PID 1 of a namespace, this group means every other process in the namespace.
        let _ = kill_process_group(Pid::INIT, Signal::KILL);
        return;
    }
    let _ = kill_process_group(group, Signal::KILL);
    for child in own_children() {
        let _ = kill_process(child, Signal::KILL);
    }
}

/// The exact CPU time and the peak memory of a live process, without its children.
pub fn own_usage(pid: Pid) -> Option<Usage> {
    let mut clock = 0;
    // SAFETY: all zeroes is a valid `timespec`, and both pointers are to live locals.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        let is_read = libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0;
        is_read.then_some(time)?
    };
    let cpu = Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
    let memory = Bytes::kib(status_field(pid.as_raw_pid(), "VmHWM:", 10)?);
    Some(Usage { cpu, wall: Duration::ZERO, memory })
}

fn own_children() -> Vec<Pid> {
    pids(&fs::read(CHILDREN).unwrap_or_default()).collect()
}

fn pids(list: &[u8]) -> impl Iterator<Item = Pid> {
    str::from_utf8(list)
        .unwrap_or("")
        .split_whitespace()
        .filter_map(|pid| Pid::from_raw(pid.parse().ok()?))
}

fn threads(pid: Pid, count: u64) -> Vec<String> {
    if count == 1 {
        return vec![format!("/proc/{pid}/task/{pid}")];
    }
    let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.path().into_os_string().into_string().ok()).collect()
}

/// The process that runs are forked from, or 0.
static FORK_SERVER: AtomicI32 = AtomicI32::new(0);

pub fn set_fork_server(process: Option<Pid>) {
    FORK_SERVER.store(Pid::as_raw(process), Relaxed);
}

/// Whether a process or thread is the run's: it lies below the launcher, and is no fork server.
pub fn is_descendant(mut id: i32) -> bool {
    if id == FORK_SERVER.load(Relaxed) {
        return false;
    }
    let launcher = getpid().as_raw_pid();
    // Ids are reused, so that a chain read piece by piece could be a circle.
    for _ in 0..MAX_DEPTH {
        match status_field(id, "PPid:", 10) {
            Some(parent) if parent == launcher as u64 => return true,
            Some(parent @ 2..) => id = parent as i32,
            _ => break,
        }
    }
    false
}

pub fn process_of(thread: i32) -> Option<u64> {
    // SAFETY: the call takes no pointers, and with signal 0 only checks that the ids match.
    let is_first = unsafe { libc::syscall(libc::SYS_tgkill, thread, thread, 0) } == 0;
    if is_first { Some(thread as u64) } else { status_field(thread, "Tgid:", 10) }
}

pub fn status_field(id: i32, label: &str, radix: u32) -> Option<u64> {
    field(&fs::read(format!("/proc/{id}/status")).ok()?, label, radix)
}

/// The number on a line such as `Pss: 12 kB`.
pub fn field(text: &[u8], label: &str, radix: u32) -> Option<u64> {
    let line =
        text.split(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(label.as_bytes()))?;
    u64::from_str_radix(str::from_utf8(line).ok()?.split_whitespace().next()?, radix).ok()
}
