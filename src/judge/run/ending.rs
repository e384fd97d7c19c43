//! What the way a run ended says about it, as a verdict and its reason.

use std::cmp::Ordering;

use crate::base::text::ByteString;
use crate::problem::ExitCodes;
use crate::process::{Ending, Ends, Limit, Limits, Outcome};
use crate::program::Program;
use crate::results::{CaseResult, Reason, Verdict};

/// How much of the end of stderr is kept.
const STDERR_KEPT: usize = 1500;
/// How many frames of a stack trace are kept.
const FRAMES_KEPT: usize = 6;
/// How much is kept of each end of a dialogue on a terminal.
const DIALOGUE_START: usize = 600;
const DIALOGUE_END: usize = 300;

/// The verdict and its reason, unless the run ended cleanly with `exit_code`.
pub(super) fn failure(
    outcome: &Outcome,
    limits: &Limits,
    exit_code: ExitCodes,
    program: Option<&Program>,
) -> Option<CaseResult> {
    let mut reason = reason(outcome, limits);
    let verdict = match outcome.ending {
        Ending::Exited(code) if exit_code.accepts(code) => return None,
        Ending::Exited(_) | Ending::Signalled(_)
            if program.is_some_and(|program| program.ran_out_of_memory(outcome)) =>
        {
            reason = Reason::OutOfMemory;
            Verdict::MemoryLimit
        }
        Ending::Exited(found) => {
            reason = Reason::ExitCode { found, expected: exit_code };
            Verdict::RuntimeError
        }
        Ending::Signalled(_) | Ending::Exceeded(Limit::Tasks) => Verdict::RuntimeError,
        Ending::Exceeded(Limit::Cpu | Limit::Wall) => Verdict::TimeLimit,
        Ending::Exceeded(Limit::Memory) => Verdict::MemoryLimit,
        Ending::Exceeded(Limit::Output | Limit::Files) => Verdict::OutputLimit,
        Ending::Cancelled => Verdict::Skipped,
    };
    Some(CaseResult::new(verdict).because(reason))
}

pub fn reason(outcome: &Outcome, limits: &Limits) -> Reason {
    match outcome.ending {
        Ending::Exited(found) => Reason::ExitCode { found, expected: ExitCodes::default() },
        Ending::Signalled(signal) => Reason::Signal(signal),
        Ending::Exceeded(Limit::Cpu) => Reason::CpuTime { limit: limits.cpu },
        Ending::Exceeded(Limit::Wall) => {
            Reason::WallTime { limit: limits.wall, computed: outcome.usage.cpu }
        }
        Ending::Exceeded(Limit::Memory) => Reason::Memory { limit: limits.memory },
        Ending::Exceeded(Limit::Output) => Reason::Output { limit: limits.output },
        Ending::Exceeded(Limit::Files) => Reason::Files { limit: limits.files },
        Ending::Exceeded(Limit::Tasks) => Reason::Tasks,
        Ending::Cancelled => Reason::Stopped,
    }
}

/// What a terminal showed, without the middle if it is long.
pub(super) fn dialogue(outcome: &Outcome) -> Option<ByteString> {
    let ends = outcome.dialogue.as_ref()?;
    let mut text = ends.head.clone();
    if text.len() > DIALOGUE_START + DIALOGUE_END {
        text.truncate(DIALOGUE_START);
        text.truncate(memchr::memrchr(b'\n', &text).unwrap_or(text.len()));
        let end = ends.last(DIALOGUE_END);
        let line_start = memchr::memchr(b'\n', end.trim_ascii_end()).map_or(0, |at| at + 1);
        text.extend("\n…\n".bytes().chain(end[line_start..].iter().copied()));
    }
    Some(ByteString(text))
}

/// The end of stderr, from the start of a line, with the user's own file names.
pub fn stderr(outcome: &Outcome, program: Option<&Program>) -> Option<ByteString> {
    let whole = shorten_traces(&outcome.stderr.last(2 * Ends::KEPT));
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
    (!text.trim_ascii().is_empty()).then_some(ByteString(text))
}

/// The JVM and Node print the error first and its frames after it, which would push it out of sight.
fn shorten_traces(text: &[u8]) -> Vec<u8> {
    let (mut short, mut frames) = (Vec::new(), 0);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let is_frame = line.starts_with(b"\tat ") || line.starts_with(b"    at ");
        frames = if is_frame { frames + 1 } else { 0 };
        match frames.cmp(&(FRAMES_KEPT + 1)) {
            Ordering::Less => short.extend(line),
            Ordering::Equal => short.extend("    …\n".bytes()),
            Ordering::Greater => {}
        }
    }
    short
}
