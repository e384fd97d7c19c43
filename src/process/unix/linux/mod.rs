//! Everything that needs Linux: both sandboxes, `/proc`, and the quickest way to spawn.

mod bpf;
mod descriptors;
mod file_calls;
mod footprint;
mod fork;
mod identity;
mod landlock;
mod memory;
mod namespaces;
mod procfs;
mod seccomp;
mod supervisor;
mod tmpfs;
mod tree;
mod view;

use std::ffi::{c_char, c_int, c_long, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;
use std::time::Duration;

use rustix::fs::{
    MemfdFlags, SealFlags, StatVfsMountFlags, fcntl_add_seals, memfd_create, statvfs,
};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, set_parent_process_death_signal, waitpid};

use super::sys::{SpawnError, last_errno};

pub use footprint::Footprint;
pub use fork::LauncherFactory;
pub use seccomp::forbid_tracing;
pub use tree::{Tree, kill_descendants, own_usage};

pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// Also waits for children that were cloned with an unusual exit signal.
pub const WAIT_FLAGS: c_int = libc::__WALL;
pub const OPEN_DESCRIPTORS: &str = "/proc/self/fd";
pub const CAN_START_WARM: bool = true;

/// A file with no name that holds `bytes`, and that nobody can change.
pub fn memory_file(bytes: &[u8]) -> io::Result<File> {
    let mut file =
        File::from(memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    file.write_all(bytes)?;
    fcntl_add_seals(
        &file,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL,
    )?;
    // Before Linux 6.7, a sealed file that is open for writing cannot be mapped shared at all.
    File::open(format!("{OPEN_DESCRIPTORS}/{}", file.as_raw_fd()))
}

/// Whether `folder` is on a file system mounted `noexec`.
pub fn forbids_execution(folder: &Path) -> bool {
    statvfs(folder).is_ok_and(|found| found.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// Lets a pipe hold more, so that a large output takes fewer context switches.
pub fn widen_pipe(pipe: BorrowedFd) {
    // Past the user's quota of pipe memory this fails, and the usual size works too.
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// Makes a pipe hold one page. Gives an opening of it whose writes never wait, and that size.
pub fn narrow_pipe(pipe: BorrowedFd) -> Option<(File, usize)> {
    let size = rustix::pipe::fcntl_setpipe_size(pipe, 1).ok()?;
    let path = format!("{OPEN_DESCRIPTORS}/{}", pipe.as_raw_fd());
    let writer = File::options().write(true).open(path).ok()?;
    rustix::io::ioctl_fionbio(&writer, true).ok()?;
    Some((writer, size))
}

/// glibc gives every thread a stack as large as the limit, and the kernel refuses a mapping that
/// is larger than the machine's memory.
pub fn max_stack_size() -> u64 {
    static HALF_OF_MEMORY: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let system = rustix::system::sysinfo();
        system.totalram * u64::from(system.mem_unit) / 2
    });
    HALF_OF_MEMORY.min(4 << 30)
}

/// Runs `child`, which returns only if it cannot exec, in a new process.
///
/// The child borrows the launcher's memory, as after `vfork`, so no page table is copied.
pub fn spawn(child: &dyn Fn() -> SpawnError) -> Result<Result<Pid, SpawnError>, Errno> {
    struct Shared<'a> {
        child: &'a dyn Fn() -> SpawnError,
        failure: Option<SpawnError>,
    }
    extern "C" fn start(shared: *mut c_void) -> c_int {
        // SAFETY: `spawn` passes its own `Shared`, and is suspended for as long as this runs.
        let shared = unsafe { &mut *shared.cast::<Shared>() };
        let _ = set_parent_process_death_signal(Some(Signal::KILL));
        shared.failure = Some((shared.child)());
        127
    }

    let mut shared = Shared { child, failure: None };
    let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
    let top = stack.as_mut_ptr_range().end.cast();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the launcher has one thread, which CLONE_VFORK suspends until the child has called
    // exec or exited; until then the child alone uses `stack` (aligned, 32 KiB) and `shared`.
    let pid = unsafe { libc::clone(start, top, flags, (&raw mut shared).cast()) };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(last_errno)?;
    match shared.failure {
        None => Ok(Ok(pid)),
        Some(failure) => waitpid(Some(pid), WaitOptions::empty()).map(|_| Err(failure)),
    }
}

/// The same by `execveat`, which the supervisor is not asked about.
///
/// # Safety
///
/// As for `execve`.
pub unsafe fn execve(path: *const c_char, argv: *const *const c_char, env: *const *const c_char) {
    // SAFETY: as the caller promises.
    unsafe { libc::syscall(libc::SYS_execveat, libc::AT_FDCWD, path, argv, env, 0) };
}

/// The result of a raw system call.
fn checked(result: c_long) -> Result<c_long, Errno> {
    if result < 0 { Err(last_errno()) } else { Ok(result) }
}
