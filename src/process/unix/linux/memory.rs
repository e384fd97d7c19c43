//! The memory of several processes together, in which a page that they share counts once.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use rustix::process::Pid;

use super::procfs::{field, threads};
use crate::base::units::Bytes;

/// One live process, as a sample found it.
pub struct Resident {
    pub pid: Pid,
    pub parent: Option<Pid>,
    /// The folder in `/proc` of a thread that is still alive.
    pub folder: PathBuf,
    pub size: u64,
}

/// The memory of the largest process, and of all together. Reading proportional shares walks every
/// page, so it is skipped where the largest process is nearly all there is.
pub fn largest_and_total(processes: &[Resident], limit: Bytes) -> (u64, u64) {
    let sizes = processes.iter().map(|process| process.size);
    let (sum, largest) = (sizes.clone().sum::<u64>(), sizes.max().unwrap_or(0));
    if sum == largest || sum <= limit.0 && sum - largest <= largest / 8 {
        return (largest, largest);
    }
    let owners: Vec<_> = processes.iter().filter(|process| !borrows(process)).collect();
    (largest, sum_of_shares(&owners, |process| share(process)))
}

/// Shares cannot all be read at one instant. Each exit raises those that are read after it, and
/// each fork lowers them, so the lesser of two readings is the one that counts no page twice.
fn sum_of_shares<T>(processes: &[T], mut share: impl FnMut(&T) -> u64) -> u64 {
    let first: Vec<_> = processes.iter().map(&mut share).collect();
    processes.iter().zip(first).map(|(process, first)| first.min(share(process))).sum()
}

/// Nothing if the process has ended, and all that it has resident if it forbids the reading.
fn share(process: &Resident) -> u64 {
    match fs::read(process.folder.join("smaps_rollup")) {
        Ok(text) => figure(&text, "Pss:").unwrap_or(0),
        // The file of a process that has just let go of its memory is refused too.
        Err(_) => {
            let status = fs::read(process.folder.join("status")).unwrap_or_default();
            figure(&status, "VmRSS:").unwrap_or(0)
        }
    }
}

/// The bytes on a line such as `Pss: 12 kB`.
fn figure(text: &[u8], label: &str) -> Option<u64> {
    Some(field(text, label, 10)? * 1024)
}

/// The shared mappings that have no file. Their pages stay when every process has unmapped them,
/// and then no figure of the kernel's shows them. So each counts in full while any of it is mapped.
#[derive(Default)]
pub struct SharedMappings {
    /// The size that was asked for last, whose mapping may not have been seen yet.
    requested: u64,
    /// The sizes of all that have been asked for.
    pub ever_requested: u64,
    /// By inode.
    sizes: HashMap<u64, u64>,
}

impl SharedMappings {
    pub fn is_empty(&self) -> bool {
        self.requested == 0
    }

    /// Notes that `thread` is about to make one.
    pub fn expect(&mut self, thread: i32, size: u64) {
        if !self.is_empty() && size != self.requested {
            self.total(&shared_extents([thread]));
        }
        self.requested = size.max(1);
        self.ever_requested = self.ever_requested.saturating_add(size);
    }

    /// The whole size of the mappings of which these parts are left.
    pub fn total(&mut self, extents: &HashMap<u64, u64>) -> u64 {
        let sizes = extents.iter().map(|(&inode, &extent)| {
            *self.sizes.entry(inode).or_insert(extent.max(self.requested))
        });
        sizes.fold(0, u64::saturating_add)
    }
}

/// How far into each shared mapping without a file these processes still reach, by inode.
pub fn shared_extents(processes: impl IntoIterator<Item = i32>) -> HashMap<u64, u64> {
    let extent = |line: &str| {
        let mut fields = line.strip_suffix(" /dev/zero (deleted)")?.split(' ');
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let (start, end) = fields.next()?.split_once('-')?;
        let offset = hex(fields.nth(1)?)?;
        Some((fields.nth(1)?.parse().ok()?, offset.saturating_add(hex(end)? - hex(start)?)))
    };
    let mut extents = HashMap::new();
    for pid in processes {
        for (inode, extent) in
            String::from_utf8_lossy(&read_living(pid, "maps")).lines().filter_map(extent)
        {
            let known = extents.entry(inode).or_default();
            *known = extent.max(*known);
        }
    }
    extents
}

/// Whether a process that still has memory forbids a look at its mappings.
pub fn hides_mappings(pid: Pid) -> bool {
    threads(pid).any(|thread| {
        fs::File::open(thread.join("maps"))
            .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
            && figure(&fs::read(thread.join("status")).unwrap_or_default(), "VmRSS:").is_some()
    })
}

/// The memory of these processes that is in no file and no shared mapping.
pub fn private_memory(processes: &[Pid]) -> u64 {
    sum_of_shares(processes, |pid| {
        figure(&read_living(pid.as_raw_pid(), "smaps_rollup"), "Pss_Anon:").unwrap_or(0)
    })
}

/// A file about a process's memory, which a thread that has ended does not show.
fn read_living(pid: i32, name: &str) -> Vec<u8> {
    let mut texts = threads(pid).flat_map(|thread| fs::read(thread.join(name)));
    texts.find(|text| !text.is_empty()).unwrap_or_default()
}

/// Whether it runs in its parent's address space, as after `vfork`.
fn borrows(process: &Resident) -> bool {
    const KCMP_VM: libc::c_int = 1;
    process.parent.is_some_and(|parent| {
        let [child, parent] = [process.pid, parent].map(Pid::as_raw_pid);
        // SAFETY: this comparison takes no pointers.
        unsafe { libc::syscall(libc::SYS_kcmp, child, parent, KCMP_VM, 0usize, 0usize) == 0 }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_counts_once_whenever_its_sharers_exit() {
        const SHARED: u64 = 6000;
        // Each of four children exits before one of the ten readings, or outlives them all.
        for schedule in 0..11u32.pow(4) {
            let exits =
                [u32::MAX, schedule % 11, schedule / 11 % 11, schedule / 121 % 11, schedule / 1331];
            let mut now = 0;
            let total = sum_of_shares(&exits, |&exit| {
                now += 1;
                let alive = exits.iter().filter(|&&exit| exit >= now).count() as u64;
                if exit >= now { SHARED / alive } else { 0 }
            });
            assert!(total <= SHARED, "{total} when they exit at {exits:?}");
        }
        assert_eq!(sum_of_shares(&[(); 5], |()| SHARED / 5), SHARED);
    }
}
