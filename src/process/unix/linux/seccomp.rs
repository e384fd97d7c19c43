//! The system calls that sandboxed programs may not make, and those that the supervisor answers.
//!
//! The filter is installed once, in the launcher, and every program inherits it. Calls newer than
//! the list are reported as missing, so a new kernel opens no new door.

use std::ffi::c_long;

use rustix::io::Errno;

use super::bpf::{
    ALLOW, ASK, Action, Filter, KILL, SKIP, bits, fail, is, is_below, is_not, is_null,
};
use super::file_calls::file_calls;

/// What the mechanism leaves to the filter.
#[derive(Clone, Copy)]
pub enum Walls {
    Namespaces,
    Landlock {
        /// Landlock keeps signals inside the run.
        scopes_signals: bool,
    },
}

/// `fchmodat2`. The numbers of x32 calls lie above it too.
const FIRST_UNREVIEWED: u32 = 452;

/// Reported as missing, which makes libraries fall back on older calls. The first two keep their
/// flags where a filter cannot read them; the rest hold memory or do work that goes uncounted.
const MISSING: [c_long; 4] =
    [libc::SYS_clone3, libc::SYS_openat2, libc::SYS_memfd_secret, libc::SYS_io_uring_setup];

/// Whoever copies a file's attributes takes this for a file system that has none.
const ATTRIBUTES: [c_long; 6] = [
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];

/// Calls that are refused although honest programs make them, with the error and their name.
pub const DOUBTED: &[(c_long, Errno, &str)] = &[
    (libc::SYS_socket, Errno::PERM, "a Unix socket that is not a stream"),
    (libc::SYS_socketpair, Errno::PERM, "a Unix socket that is not a stream"),
    // These outlive a process, or hold memory that goes uncounted.
    (libc::SYS_shmget, Errno::PERM, "System V shared memory (shmget)"),
    (libc::SYS_msgget, Errno::PERM, "a System V message queue (msgget)"),
    (libc::SYS_semget, Errno::PERM, "System V semaphores (semget)"),
    (libc::SYS_mq_open, Errno::PERM, "a message queue (mq_open)"),
    (libc::SYS_memfd_create, Errno::NOSYS, "memfd_create"),
    (libc::SYS_vmsplice, Errno::NOSYS, "vmsplice"),
    (libc::SYS_inotify_add_watch, Errno::PERM, "to watch a file (inotify)"),
    // A lower priority would pass off idleness as waiting for a CPU.
    (libc::SYS_setpriority, Errno::PERM, "a change of priority"),
    (libc::SYS_sched_setscheduler, Errno::PERM, "a change of priority"),
    (libc::SYS_sched_setparam, Errno::PERM, "a change of priority"),
    (libc::SYS_sched_setattr, Errno::PERM, "a change of priority"),
];

/// Calls that take their target first, each with the argument that holds its signal.
pub const SIGNALS: [(c_long, u32); 5] = [
    (libc::SYS_kill, 1),
    (libc::SYS_tkill, 1),
    (libc::SYS_tgkill, 2),
    (libc::SYS_rt_sigqueueinfo, 1),
    (libc::SYS_rt_tgsigqueueinfo, 2),
];

/// No ordinary program needs these. [`DOUBTED`] has the refusals that one may meet.
const REFUSED: &[c_long] = &[
    // Objects that outlive a process.
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    // Other processes.
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_process_madvise,
    libc::SYS_pidfd_getfd,
    libc::SYS_ioprio_set,
    libc::SYS_migrate_pages,
    libc::SYS_move_pages,
    // Parts of the kernel.
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_fanotify_init,
    libc::SYS_open_by_handle_at,
];

/// These look a path up before they check for privilege, or need none. The first gives a handle.
const UNGOVERNED_LOOKUPS: [c_long; 12] = [
    libc::SYS_open_tree,
    libc::SYS_name_to_handle_at,
    libc::SYS_chroot,
    libc::SYS_pivot_root,
    libc::SYS_mount,
    libc::SYS_umount2,
    libc::SYS_mount_setattr,
    libc::SYS_move_mount,
    libc::SYS_fspick,
    libc::SYS_quotactl,
    libc::SYS_swapon,
    libc::SYS_acct,
];

/// Calls, each with the argument that holds its flags.
const OPENS: &[(c_long, u32)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

const HARMLESS_IOCTLS: [i32; 7] = [
    libc::TCGETS as _,
    libc::TCGETS2 as _,
    libc::TIOCGWINSZ as _,
    libc::FIONREAD as _,
    libc::FIONBIO as _,
    libc::FIOCLEX as _,
    libc::FIONCLEX as _,
];
/// What LeakSanitizer needs to stop its program's threads and read their registers. The kernel
/// keeps a tracer inside its namespace or Landlock domain, and away from the launcher.
const TRACER_REQUESTS: &[i32] = &[
    libc::PTRACE_ATTACH as _,
    libc::PTRACE_DETACH as _,
    libc::PTRACE_CONT as _,
    libc::PTRACE_GETREGSET as _,
    #[cfg(target_arch = "x86_64")]
    (libc::PTRACE_GETREGS as _),
];
const F_SETOWN_EX: i32 = 15;
/// The bits of a socket's type that are no flags.
const SOCKET_TYPE: i32 = 0xF;

/// No memory limit is smaller in practice, and no machine refuses less.
const LARGE_MAPPING: i32 = 16 << 20;

const REFUSE: Action = fail(Errno::PERM);

/// Without a supervisor, what it would count is allowed. What it would decide ends the caller, since
/// nobody could see a refusal.
pub fn filter(walls: Walls, supervised: bool) -> Result<Filter, Errno> {
    let (decide, count) = if supervised { (ASK, ASK) } else { (KILL, ALLOW) };
    let mut filter = Filter::new(FIRST_UNREVIEWED)?;
    // First, since the kernel runs the filter for each call whose arguments matter.
    filter.when(libc::SYS_mmap, &[bits(3, libc::MAP_SHARED, libc::MAP_SHARED)], count);
    filter.when(libc::SYS_mmap, &is_below(1, LARGE_MAPPING), ALLOW);
    let is_committed = bits(3, libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, libc::MAP_ANONYMOUS);
    filter.when(
        libc::SYS_mmap,
        &[is_committed, bits(2, libc::PROT_WRITE, libc::PROT_WRITE)],
        count,
    );
    filter.always([libc::SYS_mmap], ALLOW);
    filter.when(libc::SYS_mremap, &is_below(2, LARGE_MAPPING), ALLOW);
    filter.always([libc::SYS_mremap], count);
    filter.when(libc::SYS_rt_sigaction, &[is_not(0, libc::SIGCHLD)], ALLOW);
    filter.when(libc::SYS_rt_sigaction, &is_null(1), ALLOW);
    filter.always([libc::SYS_rt_sigaction], count);

    if let Walls::Landlock { scopes_signals } = walls {
        guard_files(&mut filter);
        filter.always(file_calls(), ASK);
        filter.always([libc::SYS_bind], decide);
        if !scopes_signals {
            // Every other group in the launcher's session is the run's own.
            let launcher = rustix::process::getpid().as_raw_pid();
            filter.when(libc::SYS_setpgid, &[is(1, launcher)], REFUSE);
            filter.always(SIGNALS.map(|(call, _)| call), decide);
            filter.always([libc::SYS_pidfd_send_signal], fail(Errno::NOSYS));
        }
    }

    // Who sent a KILL decides whether it is the program's fault. The launcher's own sweep of a
    // namespace need not wait.
    filter.when(libc::SYS_kill, &[is(0, -1)], ALLOW);
    for (call, signal) in SIGNALS {
        filter.when(call, &[is(signal, libc::SIGKILL)], count);
    }

    // Mono gives each thread the priority that it has already, and complains on stdout if it may not.
    filter.when(libc::SYS_sched_setscheduler, &[is(1, libc::SCHED_OTHER)], SKIP);

    // Buffers keep their usual size, and stay where a sample finds them: see `descriptors.rs`.
    filter.when(libc::SYS_fcntl, &[is(1, libc::F_SETPIPE_SZ)], SKIP);
    filter.when(libc::SYS_setsockopt, &[is(1, libc::SOL_SOCKET), is(2, libc::SO_SNDBUF)], SKIP);
    let own_descriptors = bits(0, libc::CLONE_THREAD | libc::CLONE_FILES, libc::CLONE_THREAD);
    filter.when(libc::SYS_clone, &[own_descriptors], REFUSE);
    let unshare = libc::CLOSE_RANGE_UNSHARE as i32;
    filter.when(libc::SYS_close_range, &[bits(2, unshare, unshare)], fail(Errno::INVAL));

    // A datagram socket can send to any named socket without connecting to it.
    let stream = bits(1, SOCKET_TYPE, libc::SOCK_STREAM);
    for call in [libc::SYS_socket, libc::SYS_socketpair] {
        filter.when(call, &[is_not(0, libc::AF_UNIX)], REFUSE);
        filter.when(call, &[stream], ALLOW);
    }
    filter.when(libc::SYS_socketpair, &[bits(1, SOCKET_TYPE, libc::SOCK_SEQPACKET)], ALLOW);
    if supervised {
        filter.always([libc::SYS_connect], ASK);
    } else {
        // The C library tries to connect whenever it looks up a user, and does without.
        filter.always([libc::SYS_connect], REFUSE);
        filter.always([libc::SYS_listen], KILL);
    }

    for call in [libc::SYS_prlimit64, libc::SYS_sched_setaffinity] {
        filter.when(call, &[is_not(0, 0)], decide);
    }
    for &request in TRACER_REQUESTS {
        filter.when(libc::SYS_ptrace, &[is(0, request)], ALLOW);
    }
    filter.always([libc::SYS_ptrace], REFUSE);
    // Node restores a terminal's modes as it ends, and aborts on any other refusal.
    for request in [libc::TCSETS, libc::TCSETS2] {
        filter.when(libc::SYS_ioctl, &[is(1, request as _)], REFUSE);
    }
    let others = HARMLESS_IOCTLS.map(|request| is_not(1, request));
    filter.when(libc::SYS_ioctl, &others, fail(Errno::NOTTY));
    // These have the kernel signal a process of the caller's choice, or make others wait for it.
    for command in [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE, libc::F_NOTIFY] {
        filter.when(libc::SYS_fcntl, &[is(1, command)], REFUSE);
    }
    filter.when(libc::SYS_clone, &[bits(0, libc::CLONE_NEWUSER, libc::CLONE_NEWUSER)], REFUSE);
    // A newer listener would get the supervisor's questions, and could allow them.
    let listener = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as i32;
    filter.when(libc::SYS_seccomp, &[bits(1, listener, listener)], REFUSE);

    filter.always(DOUBTED.iter().map(|&(call, ..)| call), decide);
    filter.always(MISSING, fail(Errno::NOSYS));
    filter.always(ATTRIBUTES, fail(Errno::OPNOTSUPP));
    filter.always(REFUSED.iter().copied(), REFUSE);
    Ok(filter)
}

/// For a launcher of warm processes, whose cases could otherwise trace the one they are forked from.
pub fn forbid_tracing() -> Result<(), Errno> {
    let mut filter = Filter::new(FIRST_UNREVIEWED)?;
    filter.always([libc::SYS_ptrace], REFUSE);
    filter.install()
}

/// Under Landlock a program can name every file of the machine.
fn guard_files(filter: &mut Filter) {
    for &(call, flags) in OPENS {
        // Before ABI 3, Landlock lets an open that does not write truncate.
        let truncates = bits(flags, libc::O_ACCMODE | libc::O_TRUNC, libc::O_TRUNC);
        filter.when(call, &[truncates], REFUSE);
        // It allows every open that neither reads nor writes.
        filter.when(call, &[bits(flags, libc::O_ACCMODE, libc::O_ACCMODE)], REFUSE);
    }
    filter.always(UNGOVERNED_LOOKUPS, REFUSE);
    // Reserving blocks past the end of a file escapes the file size limit.
    filter.when(libc::SYS_fallocate, &[is_not(1, 0)], fail(Errno::OPNOTSUPP));
}
