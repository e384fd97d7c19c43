//! The memory of several processes together, in which a page that they share counts once.

use std::fs;

use rustix::process::Pid;

use crate::units::Bytes;

/// One live process, as a sample found it.
pub struct Resident {
    pub pid: Pid,
    pub parent: Option<Pid>,
    /// The folder in `/proc` of a thread that is still alive.
    pub folder: String,
    pub size: u64,
}

/// Measures one run, sample after sample.
pub struct Meter {
    limit: Bytes,
    /// What the last sample found.
    last: u64,
}

impl Meter {
    pub fn new(limit: Bytes) -> Self {
        Self { limit, last: 0 }
    }

    /// Reading proportional shares walks every page, so it is skipped where the largest process
    /// is nearly all there is.
    pub fn measure(&mut self, processes: &[Resident]) -> u64 {
        let sizes = processes.iter().map(|process| process.size);
        let (sum, largest) = (sizes.clone().sum::<u64>(), sizes.max().unwrap_or(0));
        let others_matter = sum > largest && (sum > self.limit.0 || sum - largest > largest / 8);
        let together = if others_matter {
            let owners: Vec<_> = processes.iter().filter(|process| !borrows(process)).collect();
            sum_of_shares(&owners, |process| share(process))
        } else {
            largest
        };
        // Where `kcmp` is refused, a child between vfork and exec shows its parent's pages too,
        // but hardly twice running.
        largest.max(together.min(std::mem::replace(&mut self.last, together)))
    }
}

/// Shares cannot all be read at one instant. Each exit raises those that are read after it, and
/// each fork lowers them, so the lesser of two readings is the one that counts no page twice.
fn sum_of_shares<T>(processes: &[T], mut share: impl FnMut(&T) -> u64) -> u64 {
    let first: Vec<_> = processes.iter().map(&mut share).collect();
    processes.iter().zip(first).map(|(process, first)| first.min(share(process))).sum()
}

/// Nothing if the process has ended, and all that it has resident if it forbids the reading.
fn share(process: &Resident) -> u64 {
    match fs::read(format!("{}/smaps_rollup", process.folder)) {
        Ok(text) => figure(&text, "Pss:").unwrap_or(0),
        // The file of a process that has just let go of its memory is refused too.
        Err(_) => {
            let status = fs::read(format!("{}/status", process.folder)).unwrap_or_default();
            figure(&status, "VmRSS:").unwrap_or(0)
        }
    }
}

/// The bytes on a line such as `Pss: 12 kB`.
fn figure(text: &[u8], label: &str) -> Option<u64> {
    let text = String::from_utf8_lossy(text);
    let line = text.lines().find_map(|line| line.strip_prefix(label))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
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
