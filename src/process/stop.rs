//! Stopping in good order on INT, TERM and HUP.
//!
//! The signal only sets a flag. Runs in progress end as cancelled, no new one starts, and the
//! command keeps what it has finished. If that takes too long, a further signal ends the grader on
//! the spot, and its launchers clean up as they would after a KILL.

use std::sync::atomic::{AtomicI32, AtomicI64, Ordering};

use rustix::time::{ClockId, clock_gettime};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use crate::error::{Context, Result};

/// Tools such as `timeout` signal twice at once, and that must not cost the results.
const FORCED_EXIT_DELAY_SECONDS: i64 = 2;

static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// When the first signal came.
static FIRST_SECOND: AtomicI64 = AtomicI64::new(i64::MAX);

/// Catches the stop signals from now on, except a HUP that the caller ignores, as `nohup` does.
pub fn catch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if signal == SIGHUP && is_ignored(signal) {
            continue;
        }
        // SAFETY: the handler only reads the clock, uses atomics and calls `_exit`, all of which
        // are async-signal-safe.
        unsafe { signal_hook::low_level::register(signal, move || note(signal)) }
            .cannot("catch signals")?;
    }
    // A write past `ulimit -f` then fails like one to a full disk, instead of killing the grader.
    // SAFETY: the handler does nothing.
    unsafe { signal_hook::low_level::register(SIGXFSZ, || ()) }.cannot("catch signals")?;
    Ok(())
}

/// Stops as if `signal` had arrived.
pub fn request(signal: i32) {
    SIGNAL.store(signal, Ordering::Relaxed);
}

/// The signal that asked the grader to stop, if one has.
pub fn requested() -> Option<i32> {
    Some(SIGNAL.load(Ordering::Relaxed)).filter(|&signal| signal != 0)
}

fn note(signal: i32) {
    let now = clock_gettime(ClockId::Monotonic).tv_sec;
    if SIGNAL.swap(signal, Ordering::Relaxed) == 0 {
        FIRST_SECOND.store(now, Ordering::Relaxed);
    } else if now.saturating_sub(FIRST_SECOND.load(Ordering::Relaxed)) >= FORCED_EXIT_DELAY_SECONDS
    {
        signal_hook::low_level::exit(128 + signal);
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action makes the call a query.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
