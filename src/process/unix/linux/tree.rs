//! The launcher's descendants, as `/proc` shows them.
//!
//! The launcher adopts orphans, so every process of a run stays below it until it is reaped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use super::memory::{self, Resident};
use super::procfs::{self, status_field};
use crate::base::units::Bytes;
use crate::process::Usage;
use crate::process::unix::jail::Sample;

pub const CHILDREN: &str = "/proc/thread-self/children";

/// For this many samples, waiting for a CPU is not measured: the kernel keeps its total anyway.
const BRIEF_RUN: u32 = 10;
/// Deeper than any tree of processes.
const MAX_DEPTH: u32 = 1024;

/// Takes samples of one run.
#[derive(Default)]
pub struct Tree {
    memory_limit: Bytes,
    /// What the processes had together in the last sample.
    last_memory: u64,
    samples: u32,
    /// The CPU ticks of each process seen. A parent that ignores SIGCHLD never inherits them.
    own_ticks: HashMap<Pid, u64>,
    /// The nanoseconds that each thread seen has waited for a CPU.
    queued: HashMap<PathBuf, u64>,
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
        Self { memory_limit, ..Self::default() }
    }

    pub fn sample(&mut self, reaped_cpu: Duration) -> Sample {
        self.samples += 1;
        let mut sample = Sample { processes: own_children(), ..Sample::default() };
        let (mut ticks, mut residents) = (0, Vec::new());
        // Parents are read before their children, so that one reaped in between counts only once.
        let mut next = 0;
        while let Some(&pid) = sample.processes.get(next) {
            next += 1;
            let mut folder = PathBuf::from(format!("/proc/{pid}"));
            let Some(mut stat) = self.stat(&folder) else { continue };
            for thread in threads(pid, stat.threads) {
                // A process whose first thread has ended shows no memory under its own id.
                if stat.threads > 1 && (!(sample.runnable || stat.runnable) || stat.resident == 0) {
                    let found = self.stat(&thread);
                    stat.runnable |= found.as_ref().is_some_and(|thread| thread.runnable);
                    if let Some(found) = found.filter(|_| stat.resident == 0) {
                        stat.resident = found.resident;
                        folder = thread.clone();
                    }
                }
                sample.processes.extend(pids(self.read(&thread, "children")));
                if self.samples > BRIEF_RUN {
                    let figures = str::from_utf8(self.read(&thread, "schedstat")).unwrap_or("");
                    let queued = figures.split(' ').nth(1).and_then(|figure| figure.parse().ok());
                    self.queued.extend(queued.map(|queued| (thread, queued)));
                }
            }
            self.own_ticks.insert(pid, stat.own_ticks);
            ticks += stat.own_ticks + stat.reaped_ticks;
            sample.tasks += stat.threads;
            sample.faults += stat.own_faults + stat.reaped_faults;
            sample.runnable |= stat.runnable;
            // A fork has its server's pages, and reading their shares would cost a tenth of its time.
            if pid.as_raw_pid() != FORK_SERVER.load(Relaxed) {
                residents.push(Resident { pid, parent: stat.parent, folder, size: stat.resident });
            }
        }
        let time = |ticks: u64| {
            Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
        };
        sample.cpu = (reaped_cpu + time(ticks)).max(time(self.own_ticks.values().sum()));
        sample.queued =
            (!self.queued.is_empty()).then(|| Duration::from_nanos(self.queued.values().sum()));
        let (largest, together) = memory::largest_and_total(&residents, self.memory_limit);
        // Where `kcmp` is refused, a child between vfork and exec shows its parent's pages too,
        // but hardly twice running.
        sample.memory = Bytes(largest.max(together.min(self.last_memory)));
        self.last_memory = together;
        sample
    }

    fn stat(&mut self, folder: &Path) -> Option<Stat> {
        let text = self.read(folder, "stat");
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
    fn read(&mut self, folder: &Path, name: &str) -> &[u8] {
        let path = folder.join(name);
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
        || tree.stat(format!("/proc/{first}").as_ref()).is_some_and(|stat| stat.reaped_faults > 0)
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
    let list = str::from_utf8(list).unwrap_or("");
    list.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?))
}

/// As [`procfs::threads`], but with no call for the usual process, which has one.
fn threads(pid: Pid, count: u64) -> Vec<PathBuf> {
    if count == 1 {
        vec![format!("/proc/{pid}/task/{pid}").into()]
    } else {
        procfs::threads(pid).collect()
    }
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
