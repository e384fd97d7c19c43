//! What the number of a signal that ended a program means.

use signal_hook::low_level::signal_name;

pub const ABORT: i32 = signal_hook::consts::SIGABRT;

/// Whether it is one that a person or the system sends to stop a program.
pub fn is_from_outside(signal: i32) -> bool {
    matches!(signal_name(signal), Some("SIGKILL" | "SIGTERM" | "SIGINT"))
}

pub fn in_words(signal: i32) -> String {
    let name = signal_name(signal).map_or(format!("signal {signal}"), String::from);
    let meaning = match &*name {
        "SIGSEGV" => "segmentation fault",
        "SIGABRT" => "aborted",
        "SIGFPE" => "arithmetic error, such as a division by zero",
        "SIGBUS" => "bus error",
        "SIGILL" | "SIGTRAP" => "illegal instruction or trap",
        "SIGPIPE" => "wrote to a closed pipe",
        "SIGSYS" => "forbidden system call",
        _ => "killed",
    };
    format!("{meaning} ({name})")
}
