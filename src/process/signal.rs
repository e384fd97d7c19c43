//! What the number of a signal that ended a program means. On Windows it is an exception's code.

use signal_hook::low_level::signal_name;

use super::Ending;

pub const ABORT: i32 = signal_hook::consts::SIGABRT;
pub const STACK_OVERFLOW: i32 = 0xC000_00FD_u32 as i32;

/// The exit codes by which Windows tells of the usual crashes.
const EXCEPTIONS: [(u32, &str); 10] = [
    (0x4000_0015, "aborted"),
    (0x8000_0003, "illegal instruction or trap"),
    (0xC000_0005, "access violation"),
    (0xC000_001D, "illegal instruction or trap"),
    (0xC000_0094, "division by zero"),
    (STACK_OVERFLOW as u32, "stack overflow"),
    (0xC000_0135, "a DLL that it needs was not found"),
    (0xC000_0374, "heap corruption"),
    (0xC000_0409, "aborted"),
    (0xE06D_7363, "uncaught C++ exception"),
];

fn exception(code: i32) -> Option<&'static str> {
    let known = EXCEPTIONS.iter().find(|(known, _)| *known == code as u32);
    known.map(|(_, meaning)| *meaning).or((code as u32 >> 28 == 0xC).then_some("crashed"))
}

/// What an exit code of Windows stands for. `exit(-1)` is 255, as on other systems.
pub fn ending_on_windows(code: i32) -> Ending {
    match code {
        _ if exception(code).is_some() => Ending::Signalled(code),
        -255..0 => Ending::Exited(code + 256),
        _ => Ending::Exited(code),
    }
}

/// Whether it is one that a person or the system sends to stop a program.
pub fn is_from_outside(signal: i32) -> bool {
    matches!(signal_name(signal), Some("SIGKILL" | "SIGTERM" | "SIGINT"))
}

/// The exit code by which a shell reports it.
pub fn shell_code(signal: i32) -> i32 {
    128 + signal
}

/// The signal with a name such as `SIGABRT`.
pub fn named(name: &str) -> Option<i32> {
    (1..32).find(|&signal| signal_name(signal) == Some(name))
}

pub fn in_words(signal: i32) -> String {
    if let Some(meaning) = exception(signal) {
        return format!("{meaning} ({signal:#X})");
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exit_code_of_windows_is_a_crash_only_if_it_is_an_exception() {
        let endings = [0, 3, -1, 256, -256].map(ending_on_windows);
        assert_eq!(endings, [0, 3, 255, 256, -256].map(Ending::Exited));
        assert_eq!(ending_on_windows(STACK_OVERFLOW), Ending::Signalled(STACK_OVERFLOW));
        assert_eq!(in_words(STACK_OVERFLOW), "stack overflow (0xC00000FD)");
        assert_eq!(in_words(0xC000_0006_u32 as i32), "crashed (0xC0000006)");
    }
}
