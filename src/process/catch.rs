//! Catching the signals that ask the grader to stop.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Instant;

use signal_hook::consts::signal::*;
use signal_hook::low_level::{exit, register};

use crate::error::{Context, Result};
use crate::process::stop::Cancellation;

/// Tools such as `timeout` signal twice at once, and that must not cost the results.
const FORCED_EXIT_DELAY_SECONDS: i64 = 2;
/// When the first signal came.
static FIRST_SECOND: AtomicI64 = AtomicI64::new(i64::MAX);

/// Catches the stop signals from now on, except a HUP that the caller ignores, as `nohup` does.
pub fn catch_signals() -> Result<()> {
    static START: OnceLock<Instant> = OnceLock::new();
    let start = *START.get_or_init(Instant::now);
    #[cfg(unix)]
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    #[cfg(windows)]
    let hang_up = Some(SIGBREAK);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        let cancellation = Cancellation::by_signal();
        let handler = move || {
            cancellation.set(signal);
            let now = start.elapsed().as_secs() as i64;
            if now.saturating_sub(FIRST_SECOND.fetch_min(now, Relaxed)) >= FORCED_EXIT_DELAY_SECONDS
            {
                exit(128 + signal);
            }
        };
        // SAFETY: the handler only reads the clock, uses atomics and calls `_exit`, all of which
        // are async-signal-safe.
        unsafe { register(signal, handler) }.cannot("catch signals")?;
    }
    // A write past `ulimit -f` then fails like one to a full disk, instead of killing the grader.
    #[cfg(unix)]
    // SAFETY: the handler does nothing.
    unsafe { register(SIGXFSZ, || ()) }.cannot("catch signals")?;
    Ok(())
}

#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action makes the call a query.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
