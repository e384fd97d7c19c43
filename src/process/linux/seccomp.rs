//! The system calls that sandboxed programs may not make.
//!
//! The filter is installed once, in the launcher, and every program inherits it. Calls newer than
//! the list are reported as missing, so a new kernel opens no new door.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_long;

use rustix::io::Errno;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::checked;
use crate::error::{Context, Result};

/// Whether the files that a program can name are safe from changes to their metadata.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Files {
    ReadOnly,
    Exposed,
}

/// `fchmodat2`. The numbers of x32 calls lie above it too.
const FIRST_UNREVIEWED: u32 = 452;

/// Reported as missing, which makes libraries fall back on older calls. The first two keep their
/// flags where a filter cannot read them; the rest hold memory or do work that goes uncounted.
const MISSING: &[c_long] = &[
    libc::SYS_clone3,
    libc::SYS_openat2,
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_io_uring_setup,
];

const REFUSED: &[c_long] = &[
    // The network, and sockets with names.
    libc::SYS_socket,
    libc::SYS_bind,
    libc::SYS_connect,
    // Objects that outlive a process.
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // Other processes.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_process_madvise,
    libc::SYS_pidfd_getfd,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    libc::SYS_migrate_pages,
    libc::SYS_move_pages,
    // A lower priority would pass off idleness as waiting for a CPU.
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
    // Parts of the kernel that no solution needs.
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_fanotify_init,
    libc::SYS_inotify_add_watch,
    libc::SYS_open_by_handle_at,
];

/// Changes to a file that Landlock does not govern.
const METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];
/// Calls, each with the argument that holds its flags or mode.
const OPENS: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];
const MKDIRS: &[(c_long, u8)] = &[
    (libc::SYS_mkdirat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, 1),
];

const HARMLESS_IOCTLS: [u64; 6] = [
    libc::TCGETS as _,
    libc::TIOCGWINSZ as _,
    libc::FIONREAD as _,
    libc::FIONBIO as _,
    libc::FIOCLEX as _,
    libc::FIONCLEX as _,
];
const F_SETOWN_EX: i32 = 15;

/// Filters this process and all that it starts.
pub fn install(files: Files) -> Result<()> {
    let mut refusals = Refusals::default();
    refusals.always(REFUSED);
    refusals.when(libc::SYS_clone, [bits(0, libc::CLONE_NEWUSER, libc::CLONE_NEWUSER)]);
    // A datagram socket can send to any named socket without connecting to it.
    refusals.when(libc::SYS_socketpair, [bits(1, 0b11, libc::SOCK_DGRAM)]);
    refusals.when(libc::SYS_socketpair, [bits(1, 0b11, libc::SOCK_RAW)]);
    refusals.when(libc::SYS_prlimit64, [is_not(0, 0)]);
    refusals.when(libc::SYS_sched_setaffinity, [is_not(0, 0)]);
    refusals.when(libc::SYS_ioctl, HARMLESS_IOCTLS.map(|request| is_not(1, request)));
    // These have the kernel signal a process of the caller's choice, or make others wait for it.
    for command in [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE, libc::F_NOTIFY] {
        refusals.when(libc::SYS_fcntl, [bits(1, -1, command)]);
    }
    if files == Files::Exposed {
        refusals.always(METADATA);
        refusals.always(&[libc::SYS_truncate]);
        // Reserving blocks past the end of a file escapes the file size limit.
        refusals.when(libc::SYS_fallocate, [is_not(1, 0)]);
        // Before ABI 3, Landlock lets an open that does not write truncate.
        for &(call, flags) in OPENS {
            for access in [libc::O_RDONLY, libc::O_ACCMODE] {
                refusals.when(
                    call,
                    [bits(flags, libc::O_ACCMODE | libc::O_TRUNC, access | libc::O_TRUNC)],
                );
            }
        }
        // The launcher cannot chmod either, so every folder must stay open to it for removal.
        for bit in [0o400, 0o200, 0o100] {
            refusals.when(libc::SYS_umask, [bits(0, bit, bit)]);
            for &(call, mode) in MKDIRS {
                refusals.when(call, [bits(mode, bit, 0)]);
            }
        }
    }
    let program = [missing_calls(), refusals.compile(libc::EPERM)?].concat();
    seccompiler::apply_filter(&program).cannot("install a seccomp filter")
}

/// The instructions that answer ENOSYS. seccompiler can compare neither a call's number with a
/// bound nor give a second error.
fn missing_calls() -> BpfProgram {
    let instruction = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let count = MISSING.len() as u8;
    let mut program = vec![
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE, FIRST_UNREVIEWED, count, 0),
    ];
    for (after, &call) in (0..count).rev().zip(MISSING) {
        program.push(instruction(
            libc::BPF_JMP | libc::BPF_JEQ,
            call as u32,
            after,
            u8::from(after == 0),
        ));
    }
    program.push(instruction(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0, 0));
    program
}

/// A further filter, which a child installs for its own run.
pub struct RunFilter {
    program: Vec<Cell<libc::sock_filter>>,
    /// The instructions that hold the child's process id.
    blanks: Vec<usize>,
}

impl RunFilter {
    /// Stands for the child's process id, and is no other constant of a filter.
    const BLANK: u32 = 0x7E57_AB1E;

    /// Lets a program signal only its first process.
    pub fn fence_signals() -> Result<Self> {
        let mut refusals = Refusals::default();
        refusals.always(&[libc::SYS_pidfd_send_signal]);
        for call in [
            libc::SYS_kill,
            libc::SYS_tkill,
            libc::SYS_tgkill,
            libc::SYS_rt_sigqueueinfo,
            libc::SYS_rt_tgsigqueueinfo,
        ] {
            refusals.when(call, [is_not(0, Self::BLANK.into())]);
        }
        refusals.compile(libc::EPERM).map(Self::new)
    }

    /// Makes the changes of metadata that are refused look as if they had worked.
    pub fn pretend_chmod() -> Result<Self> {
        let mut refusals = Refusals::default();
        refusals.always(METADATA);
        refusals.compile(0).map(Self::new)
    }

    fn new(program: BpfProgram) -> Self {
        let blanks = (0..program.len()).filter(|&index| program[index].k == Self::BLANK).collect();
        let convert =
            |sock_filter { code, jt, jf, k }| Cell::new(libc::sock_filter { code, jt, jf, k });
        Self { program: program.into_iter().map(convert).collect(), blanks }
    }

    /// Filters the calling process, without allocating.
    pub fn install(&self) -> Result<(), Errno> {
        let k = rustix::process::getpid().as_raw_pid() as u32;
        for &blank in &self.blanks {
            self.program[blank].update(|instruction| libc::sock_filter { k, ..instruction });
        }
        let program = libc::sock_fprog {
            len: self.program.len() as u16,
            filter: self.program.as_ptr().cast_mut().cast(),
        };
        // SAFETY: a `Cell` is laid out as its content, and the kernel only reads `len` of them.
        checked(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &program)
        })
        .map(drop)
    }
}

/// A test of the low 32 bits of one argument.
type Test = (u8, SeccompCmpOp, u64);

fn is_not(argument: u8, value: u64) -> Test {
    (argument, SeccompCmpOp::Ne, value)
}

fn bits(argument: u8, mask: i32, value: i32) -> Test {
    (argument, SeccompCmpOp::MaskedEq(u64::from(mask as u32)), u64::from(value as u32))
}

/// Calls that are not carried out: always, or when all the tests of any one list hold.
#[derive(Default)]
struct Refusals(BTreeMap<c_long, Vec<Vec<Test>>>);

impl Refusals {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when(&mut self, call: c_long, tests: impl Into<Vec<Test>>) {
        self.0.entry(call).or_default().push(tests.into());
    }

    fn compile(self, errno: i32) -> Result<BpfProgram> {
        let rule = |tests: Vec<Test>| {
            let condition = |(argument, test, value)| {
                SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)
            };
            SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
        };
        let compile = || {
            let rules = self.0.into_iter().map(|(call, lists)| {
                Ok((call, lists.into_iter().map(rule).collect::<Result<_, _>>()?))
            });
            let refuse = SeccompAction::Errno(errno as u32);
            let architecture = std::env::consts::ARCH.try_into()?;
            SeccompFilter::new(
                rules.collect::<Result<_, _>>()?,
                SeccompAction::Allow,
                refuse,
                architecture,
            )?
            .try_into()
        };
        compile().cannot("make a seccomp filter")
    }
}
