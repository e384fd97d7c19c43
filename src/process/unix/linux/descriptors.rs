//! What a run holds through its descriptors and no figure of the kernel's shows: deleted files, and
//! the buffers of pipes and sockets.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::procfs::{status_field, threads};
use crate::base::units::Bytes;

/// What each can hold at most, since the filter keeps them from growing.
const PIPE: Bytes = Bytes::kib(64);
const SOCKET: Bytes = Bytes::kib(256);
/// Buffers are seldom full, so this much of their capacity is not counted.
const FREE_CAPACITY: Bytes = Bytes::mib(64);
const MIN_SCAN_INTERVAL: Duration = Duration::from_millis(30);

/// Counts one run's pipes and sockets as memory.
#[derive(Default)]
pub struct Buffers {
    next_scan: Option<Instant>,
    counted: Bytes,
}

impl Buffers {
    pub fn measure(&mut self, processes: &[Pid]) -> Bytes {
        let now = Instant::now();
        if now >= *self.next_scan.get_or_insert(now + MIN_SCAN_INTERVAL) {
            let excess = || Bytes(capacity(processes).saturating_sub(FREE_CAPACITY.0));
            self.counted = excess();
            // A scan takes time, in which one pipe can replace another.
            if self.counted > Bytes(0) {
                self.counted = self.counted.min(excess());
            }
            self.next_scan = Some(now + MIN_SCAN_INTERVAL.max(now.elapsed() * 5));
        }
        self.counted
    }
}

fn capacity(processes: &[Pid]) -> u64 {
    let mut buffers = HashMap::new();
    let mut unseen = 0;
    for &pid in processes {
        let Ok(files) = open_files(pid) else {
            // It forbids the look, so each of its descriptors is taken for a socket.
            unseen += status_field(pid.as_raw_pid(), "FDSize:", 10).unwrap_or(0) * SOCKET.0;
            continue;
        };
        for file in files {
            if file.file_type().is_fifo() {
                buffers.insert((file.dev(), file.ino()), PIPE.0);
            } else if file.file_type().is_socket() {
                buffers.insert((file.dev(), file.ino()), SOCKET.0);
            }
        }
    }
    unseen + buffers.values().sum::<u64>()
}

/// The bytes in files that these processes have deleted and still hold open, by inode.
pub fn deleted_files(processes: &[Pid], scratch: &Path) -> HashMap<u64, u64> {
    let disk = LazyCell::new(|| scratch.metadata().ok().map(|folder| folder.dev()));
    let files = processes.iter().flat_map(|&pid| open_files(pid).unwrap_or_default());
    let deleted = files.filter(|file| file.nlink() == 0 && Some(file.dev()) == *disk);
    deleted.map(|file| (file.ino(), file.blocks() * 512)).collect()
}

fn open_files(pid: Pid) -> io::Result<Vec<Metadata>> {
    let mut result = Ok(Vec::new());
    for thread in threads(pid) {
        let entries = fs::read_dir(thread.join("fd"));
        result = entries.map(|fds| fds.flatten().flat_map(|fd| fs::metadata(fd.path())).collect());
        if result.as_ref().is_ok_and(|files: &Vec<_>| !files.is_empty()) {
            break;
        }
    }
    result
}
