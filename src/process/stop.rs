//! Stopping in good order on INT, TERM and HUP.
//!
//! The signal only sets a flag. Runs in progress end as cancelled, no new one starts, and the
//! command keeps what it has finished.

use std::sync::atomic::{AtomicI32, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use crate::error::{Context, Result};

static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Catches the stop signals from now on, except those that the caller ignores, as `nohup` does.
pub fn catch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if signal == SIGHUP && is_ignored(signal) {
            continue;
        }
        let note = move || SIGNAL.store(signal, Ordering::Relaxed);
        // SAFETY: the handler only stores to an atomic, which is async-signal-safe.
        unsafe { signal_hook::low_level::register(signal, note) }.cannot("catch signals")?;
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

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action makes the call a query.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
