//! Noticing that the container or service around the grader has refused a process, or killed one
//! for memory. The program only sees a failed `fork` or a dead child, but the kernel counts both.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::doubt::Doubt;
use crate::process::{Ending, Limit};

/// A kind of event, and where it is counted.
struct EventKind {
    /// The folder of its controller under cgroups v1.
    controller: &'static str,
    /// Its file under cgroups v2, and under v1.
    files: [&'static str; 2],
    key: &'static str,
    /// It may be counted only in the group whose limit was met, above the grader's own.
    counts_above: bool,
    /// The limit of a run whose breach would explain it.
    limit: Limit,
    shortage: &'static str,
}

const KINDS: [EventKind; 2] = [
    EventKind {
        controller: "pids",
        files: ["pids.events", "pids.events"],
        key: "max ",
        counts_above: true,
        limit: Limit::Tasks,
        shortage: "processes (its cgroup's pids.max)",
    },
    EventKind {
        controller: "memory",
        files: ["memory.events", "memory.oom_control"],
        key: "oom_kill ",
        counts_above: false,
        limit: Limit::Memory,
        shortage: "memory, and killed a process",
    },
];

type Counter = (&'static EventKind, File);

pub(super) struct CgroupEvents {
    counters: Arc<[Counter]>,
    last_seen: Vec<Option<u64>>,
}

impl CgroupEvents {
    /// Those of the grader's cgroups. A system that has none has no events.
    pub fn own() -> Self {
        static OWN: LazyLock<Arc<[Counter]>> = LazyLock::new(|| {
            let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
            counters(&groups, "/sys/fs/cgroup".as_ref())
        });
        Self::new(Arc::clone(&OWN))
    }

    fn new(counters: Arc<[Counter]>) -> Self {
        Self { last_seen: counters.iter().map(count).collect(), counters }
    }

    /// What ran short since the last call, unless a run that ended so was itself the cause.
    pub fn shortage(&mut self, ending: Ending) -> Option<Doubt> {
        let mut found = None;
        for (counter, last_seen) in self.counters.iter().zip(&mut self.last_seen) {
            let (kind, now) = (counter.0, count(counter));
            if now > std::mem::replace(last_seen, now) && ending != Ending::Exceeded(kind.limit) {
                found = Some(Doubt::Shortage(kind.shortage.into()));
            }
        }
        found
    }
}

/// `groups` has lines such as `8:pids:/docker/1f`, or under cgroups v2 `0::/user.slice`.
fn counters(groups: &str, root: &Path) -> Arc<[Counter]> {
    let mut counters = Vec::new();
    for line in groups.lines() {
        let [_, controller, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        for kind in KINDS.iter().filter(|kind| ["", kind.controller].contains(&controller)) {
            let name = kind.files[usize::from(!controller.is_empty())];
            // A container may be told the host's path, and have its own group mounted at the top.
            let groups = Path::new(group.trim_start_matches('/')).ancestors();
            let files =
                groups.flat_map(|group| File::open(root.join(controller).join(group).join(name)));
            let levels = if kind.counts_above { usize::MAX } else { 1 };
            counters.extend(files.take(levels).map(|file| (kind, file)));
        }
    }
    counters.into()
}

fn count((kind, file): &Counter) -> Option<u64> {
    let mut text = [0; 512];
    let length = file.read_at(&mut text, 0).ok()?;
    let mut lines = str::from_utf8(&text[..length]).ok()?.lines();
    lines.find_map(|line| line.strip_prefix(kind.key)?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::temp::TempFolder;

    #[test]
    fn an_event_puts_the_run_in_doubt_that_it_fell_in() {
        let v1 = "8:pids:/docker/1f\n4:memory:/docker/1f\n0::/\n";
        for (groups, path, limit, word) in [
            ("0::/a/b\n", "a/pids.events", Limit::Tasks, "processes"),
            ("0::/a/b\n", "a/b/memory.events", Limit::Memory, "killed"),
            (v1, "pids/pids.events", Limit::Tasks, "processes"),
            (v1, "memory/memory.oom_control", Limit::Memory, "killed"),
        ] {
            let root = TempFolder::new().unwrap();
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            let set = |count: u32| {
                fs::write(&path, format!("oom_kill_disable 0\nmax {count}\noom_kill {count}\n"))
                    .unwrap();
            };
            set(3);
            let mut events = CgroupEvents::new(counters(groups, root.path()));
            assert_eq!(events.shortage(Ending::Exited(1)), None);
            set(4);
            assert!(events.shortage(Ending::Exited(1)).unwrap().to_string().contains(word));
            assert_eq!(events.shortage(Ending::Exited(1)), None);
            set(5);
            assert_eq!(events.shortage(Ending::Exceeded(limit)), None);
        }
    }
}
