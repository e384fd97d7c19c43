//! Calls about the run's own processes: reaching them, and what would escape their accounts.

use std::fs;
use std::os::unix::fs::FileTypeExt;

use rustix::io::Errno;
use rustix::process::{Pid, getpgid, getpid};

use super::call::{Answer, Answered, Call};
use super::{RunState, UNREADABLE_CALLER};
use crate::base::units::Bytes;
use crate::process::unix::linux::procfs::status_field;
use crate::process::unix::linux::tree::is_descendant;

/// Whether the target is a group or a child of the launcher, and so may be the first process.
pub fn may_target_first(call: &Call) -> bool {
    call.int(0) <= 0 || status_field(call.int(0), "PPid:", 10) == Some(getpid().as_raw_pid() as u64)
}

/// Allows a call whose first argument is a process, thread or group of the run. Others do not exist.
pub fn reach(call: &Call) -> Answered {
    let is_own = match call.int(0) {
        0 => true,
        -1 | i32::MIN => false,
        target if target > 0 => target == call.thread || is_descendant(target),
        group => {
            let callers = getpgid(Pid::from_raw(call.thread));
            callers.is_ok_and(|own| own.as_raw_pid() == -group) || is_descendant(-group)
        }
    };
    if is_own { Ok(Answer::Continue) } else { Err(Errno::SRCH) }
}

/// Notes the size of a mapping that has no file to be counted in.
pub fn map(call: &Call, run: &mut RunState) -> Answered {
    let size = call.args[1];
    if call.int(3) & libc::MAP_SHARED == 0 {
        return request_memory(size, run);
    }
    let is_device = || {
        let file = fs::metadata(call.proc(format_args!("fd/{}", call.int(4))));
        file.map_or(true, |file| file.file_type().is_char_device())
    };
    if call.int(3) & libc::MAP_ANONYMOUS != 0 || is_device() {
        run.mappings.expect(call.thread, size);
    }
    Ok(Answer::Continue)
}

pub fn request_memory(size: u64, run: &mut RunState) -> Answered {
    if Bytes(size) > run.largest_request {
        run.largest_request = Bytes(size);
        run.was_refused_memory = !can_reserve(size as usize);
    }
    Ok(Answer::Continue)
}

/// The answer depends on the machine's memory, its swap and its policy, so the kernel is asked.
fn can_reserve(size: usize) -> bool {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel picks an unused address, and nothing touches it before it is unmapped.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), size, libc::PROT_WRITE, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, size) == 0
    }
}

/// The kernel forgets the CPU time of children whose parent ignores SIGCHLD. So that request
/// becomes one for the default, which ignores the signal too, and keeps the children until they
/// are waited for.
pub fn handle_children(call: &Call, run: &mut RunState) -> Answered {
    const NO_ZOMBIES: i64 = libc::SA_NOCLDWAIT as i64;
    let [handler, flags] = match call.read_words(call.args[1]) {
        Err(Errno::PERM) => return run.refuse(UNREADABLE_CALLER, Errno::PERM),
        read => read?,
    };
    let is_ignored = handler == libc::SIG_IGN as i64;
    if is_ignored || flags & NO_ZOMBIES != 0 {
        run.ignores_children = true;
        let handler = if is_ignored { libc::SIG_DFL as i64 } else { handler };
        // The C library passes a copy of its own, so the program sees no change.
        call.write(
            call.args[1],
            [handler, flags & !NO_ZOMBIES].map(i64::to_ne_bytes).as_flattened(),
        )?;
    }
    Ok(Answer::Continue)
}
