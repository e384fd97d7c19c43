//! What the number of a signal that ended a program means.

pub const ABORT: i32 = libc::SIGABRT;

/// Whether it is one that a person or the system sends to stop a program.
pub fn is_from_outside(signal: i32) -> bool {
    matches!(signal, libc::SIGKILL | libc::SIGTERM | libc::SIGINT)
}

pub fn in_words(signal: i32) -> String {
    let name = signal_hook::low_level::signal_name(signal)
        .map_or(format!("signal {signal}"), String::from);
    let meaning = match signal {
        libc::SIGSEGV => "segmentation fault",
        libc::SIGABRT => "aborted",
        libc::SIGFPE => "arithmetic error, such as a division by zero",
        libc::SIGBUS => "bus error",
        libc::SIGILL | libc::SIGTRAP => "illegal instruction or trap",
        libc::SIGPIPE => "wrote to a closed pipe",
        libc::SIGSYS => "forbidden system call",
        _ => "killed",
    };
    format!("{meaning} ({name})")
}
