//! What the way a run ended says about it, in a verdict and in words.

use crate::process::{Ending, Limit, Limits, Outcome, signal};
use crate::program::Program;
use crate::results::Verdict;
use crate::text::Raw;
use crate::units::{show_limit, show_time};

/// How much of the end of stderr is kept.
const STDERR_KEPT: usize = 1500;

/// The verdict and its reason, unless the run ended cleanly with `exit_code`.
pub(super) fn failure(
    outcome: &Outcome,
    limits: &Limits,
    exit_code: u8,
    program: Option<&Program>,
) -> Option<(Verdict, String)> {
    let verdict = match outcome.ending {
        Ending::Exited(code) if code == i32::from(exit_code) => return None,
        Ending::Exited(_) | Ending::Signalled(_)
            if program.is_some_and(|it| it.ran_out_of_memory(outcome)) =>
        {
            return Some((Verdict::MemoryLimit, "ran out of memory".into()));
        }
        Ending::Exited(code) if exit_code != 0 => {
            return Some((Verdict::RuntimeError, format!("exit code {code}, not {exit_code}")));
        }
        Ending::Exited(_) | Ending::Signalled(_) | Ending::Exceeded(Limit::Tasks) => {
            Verdict::RuntimeError
        }
        Ending::Exceeded(Limit::Cpu | Limit::Wall) => Verdict::TimeLimit,
        Ending::Exceeded(Limit::Memory) => Verdict::MemoryLimit,
        Ending::Exceeded(Limit::Output | Limit::Files) => Verdict::OutputLimit,
        Ending::Cancelled => Verdict::Skipped,
    };
    Some((verdict, in_words(outcome, limits)))
}

pub(super) fn in_words(outcome: &Outcome, limits: &Limits) -> String {
    match outcome.ending {
        Ending::Exited(code) => format!("exit code {code}"),
        Ending::Signalled(number) => signal::in_words(number),
        Ending::Exceeded(Limit::Cpu) => format!("ran out of CPU time ({})", show_limit(limits.cpu)),
        Ending::Exceeded(Limit::Wall) => {
            format!(
                "ran out of wall time ({}), having computed for {}",
                show_limit(limits.wall),
                show_time(outcome.usage.cpu)
            )
        }
        Ending::Exceeded(Limit::Memory) => format!("used more than {} of memory", limits.memory),
        Ending::Exceeded(Limit::Output) => format!("printed more than {}", limits.output),
        Ending::Exceeded(Limit::Files) => {
            format!("wrote more than {} or {} files", limits.files, Limits::FILE_COUNT)
        }
        Ending::Exceeded(Limit::Tasks) => {
            format!("started more than {} processes and threads", Limits::TASKS)
        }
        Ending::Cancelled => "stopped".into(),
    }
}

/// The end of stderr, from the start of a line, with the user's own file names.
pub(super) fn stderr(outcome: &Outcome, program: Option<&Program>) -> Option<Raw> {
    let whole = outcome.stderr.last(8 * STDERR_KEPT);
    let mut text = program.map_or_else(|| whole.clone(), |program| program.restore_names(&whole));
    // A sanitizer's report says what matters first, and ends in pages of shadow bytes.
    if let Some(at) = memchr::memmem::find(&text, b"ERROR: AddressSanitizer") {
        text.drain(..at);
        let end = memchr::memmem::find(&text, b"\n\n").unwrap_or(text.len());
        text.truncate(end.min(STDERR_KEPT));
    }
    if let Some(excess) = text.len().checked_sub(STDERR_KEPT).filter(|&excess| excess > 0) {
        let line_start =
            memchr::memchr(b'\n', &text[excess..text.len() - 1]).map_or(0, |at| at + 1);
        text.splice(..excess + line_start, "…\n".bytes());
    }
    (!text.trim_ascii().is_empty()).then_some(Raw(text))
}
