//! Seccomp filters: a list of rules, of which the first that matches a call decides.

use std::ffi::c_long;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter,
};
use rustix::io::Errno;

use super::checked;

/// `AUDIT_ARCH_*` of the machines that the rules know. All are 64-bit and little-endian.
const ARCHITECTURE: Option<u32> = cfg_select! {
    target_arch = "x86_64" => { Some(0xC000_003E) }
    all(target_arch = "aarch64", target_endian = "little") => { Some(0xC000_00B7) }
    target_arch = "riscv64" => { Some(0xC000_00F3) }
    _ => { None }
};

// Offsets in `struct seccomp_data`.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

/// What the filter returns to the kernel.
#[derive(Clone, Copy)]
pub struct Action(u32);

pub const ALLOW: Action = Action(libc::SECCOMP_RET_ALLOW);
/// Returns 0 and does nothing.
pub const SKIP: Action = Action(libc::SECCOMP_RET_ERRNO);
/// Suspends the caller until the supervisor has answered.
pub const ASK: Action = Action(libc::SECCOMP_RET_USER_NOTIF);
/// Ends the caller's process with SIGSYS.
pub const KILL: Action = Action(libc::SECCOMP_RET_KILL_PROCESS);

pub const fn fail(errno: Errno) -> Action {
    Action(libc::SECCOMP_RET_ERRNO | errno.raw_os_error() as u32)
}

/// A test of 32 bits of the arguments.
#[derive(Clone, Copy)]
pub struct ArgumentTest {
    offset: u32,
    mask: u32,
    value: u32,
    equal: bool,
}

/// The bits of `mask` in this argument are `value`.
pub fn bits(argument: u32, mask: i32, value: i32) -> ArgumentTest {
    let offset = ARGUMENTS_AT + 8 * argument;
    ArgumentTest { offset, mask: mask as u32, value: value as u32, equal: true }
}

pub fn is(argument: u32, value: i32) -> ArgumentTest {
    bits(argument, -1, value)
}

pub fn is_not(argument: u32, value: i32) -> ArgumentTest {
    ArgumentTest { equal: false, ..is(argument, value) }
}

/// All 64 bits of this argument come to less than `bound`, which is a power of two.
pub fn is_below(argument: u32, bound: i32) -> [ArgumentTest; 2] {
    let zero = is(argument, 0);
    [bits(argument, -bound, 0), ArgumentTest { offset: zero.offset + 4, ..zero }]
}

pub fn is_null(argument: u32) -> [ArgumentTest; 2] {
    is_below(argument, 1)
}

pub struct Filter(Vec<sock_filter>);

impl Filter {
    /// Kills a caller of another architecture, and reports calls from `first_unknown` on as missing.
    pub fn new(first_unknown: u32) -> Result<Self, Errno> {
        Ok(Self(vec![
            load(ARCHITECTURE_AT),
            jump(BPF_JEQ, ARCHITECTURE.ok_or(Errno::NOSYS)?, 1, 0),
            decide(KILL),
            load(NUMBER_AT),
            jump(BPF_JGE, first_unknown, 0, 1),
            decide(fail(Errno::NOSYS)),
        ]))
    }

    pub fn always(&mut self, calls: impl IntoIterator<Item = c_long>, action: Action) {
        for call in calls {
            self.0.extend([jump(BPF_JEQ, call as u32, 0, 1), decide(action)]);
        }
    }

    /// A rule for when all the tests hold.
    pub fn when(&mut self, call: c_long, tests: &[ArgumentTest], action: Action) {
        // Three instructions for each test, the decision, and then the call's number again.
        let count = tests.len() as u8;
        self.0.push(jump(BPF_JEQ, call as u32, 0, 3 * count + 2));
        for (test, later) in tests.iter().zip((0..count).rev()) {
            let past = 3 * later + 1;
            let (if_equal, if_not) = if test.equal { (0, past) } else { (past, 0) };
            self.0.extend([
                load(test.offset),
                statement(BPF_ALU | BPF_AND, test.mask),
                jump(BPF_JEQ, test.value, if_equal, if_not),
            ]);
        }
        self.0.extend([decide(action), load(NUMBER_AT)]);
    }

    /// Filters the calling thread and all that it starts.
    pub fn install(self) -> Result<(), Errno> {
        self.apply(0).map(drop)
    }

    /// The same, and gives the descriptor from which the supervisor takes its questions.
    pub fn install_with_listener(self) -> Result<OwnedFd, Errno> {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // From Linux 5.19, a signal need not interrupt a call that is being answered.
        let listener = match self.apply(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV) {
            Err(Errno::INVAL) => self.apply(flags),
            result => result,
        }?;
        // SAFETY: the call has just made this descriptor, and nothing else owns it.
        Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) })
    }

    fn apply(&self, flags: libc::c_ulong) -> Result<c_long, Errno> {
        let mut code = [&self.0[..], &[decide(ALLOW)]].concat();
        let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
        // SAFETY: the kernel only reads `len` instructions, which outlive the call.
        checked(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        })
    }
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

/// Skips one of two numbers of instructions.
fn jump(comparison: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { jt: if_true, jf: if_false, ..statement(BPF_JMP | comparison, value) }
}

fn decide(action: Action) -> sock_filter {
    statement(BPF_RET, action.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_rule_whose_tests_all_hold_decides() {
        let in_own_thread = || {
            let mut filter = Filter::new(1000).unwrap();
            filter.when(libc::SYS_getppid, &is_null(2), ALLOW);
            let tests = [bits(0, 0b110, 0b010), is_not(1, 7)];
            filter.when(libc::SYS_getppid, &tests, fail(Errno::DOM));
            filter.always([libc::SYS_getppid], fail(Errno::RANGE));
            rustix::thread::set_no_new_privs(true).unwrap();
            filter.install().unwrap();
            [[3, 0, 0], [3, 0, 1 << 32], [3, 7, 1], [6, 0, 1]].map(|[a, b, c]: [u64; 3]| {
                // SAFETY: the call ignores its arguments.
                checked(unsafe { libc::syscall(libc::SYS_getppid, a, b, c) }).err()
            })
        };
        let errors = std::thread::spawn(in_own_thread).join().unwrap();
        assert_eq!(errors, [None, Some(Errno::DOM), Some(Errno::RANGE), Some(Errno::RANGE)]);
    }
}
