//! Reading about a process in `/proc`.

use std::fs;
use std::path::PathBuf;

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

/// The folder of each thread. They share memory and descriptors, but one that has ended shows none.
pub fn threads(pid: impl std::fmt::Display) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
