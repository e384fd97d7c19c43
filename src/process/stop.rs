//! Stopping in good order on INT, TERM and HUP.
//!
//! The signal only sets a [`Cancellation`]. Runs in progress end as cancelled, no new one starts, and the
//! command keeps what it has finished. If that takes too long, a further signal ends the grader on
//! the spot, and its launchers clean up as they would after a KILL.

use std::sync::atomic::{AtomicI32, AtomicI64, Ordering};
use std::sync::{Arc, LazyLock};

use rustix::time::{ClockId, clock_gettime};
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ};

use crate::error::{Context, Result};

/// Tools such as `timeout` signal twice at once, and that must not cost the results.
const FORCED_EXIT_DELAY_SECONDS: i64 = 2;

/// Tells all who hold a clone of it to stop.
#[derive(Debug, Default, Clone)]
pub struct Cancellation {
    /// The signal behind it, or 0.
    signal: Arc<AtomicI32>,
}

impl Cancellation {
    /// The one that stop signals set.
    pub fn by_signal() -> Self {
        BY_SIGNAL.clone()
    }

    /// Stops as if `signal` had arrived.
    pub fn set(&self, signal: i32) {
        self.signal.store(signal, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }
}

static BY_SIGNAL: LazyLock<Cancellation> = LazyLock::new(Cancellation::default);
/// When the first signal came.
static FIRST_SECOND: AtomicI64 = AtomicI64::new(i64::MAX);

/// Catches the stop signals from now on, except a HUP that the caller ignores, as `nohup` does.
pub fn catch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if signal == SIGHUP && is_ignored(signal) {
            continue;
        }
        let cancellation = Cancellation::by_signal();
        // SAFETY: the handler only reads the clock, uses atomics and calls `_exit`, all of which
        // are async-signal-safe.
        unsafe { signal_hook::low_level::register(signal, move || note(&cancellation, signal)) }
            .cannot("catch signals")?;
    }
    // A write past `ulimit -f` then fails like one to a full disk, instead of killing the grader.
    // SAFETY: the handler does nothing.
    unsafe { signal_hook::low_level::register(SIGXFSZ, || ()) }.cannot("catch signals")?;
    Ok(())
}

/// Stops as a command does whose reader has gone.
pub fn request_for_closed_output() {
    BY_SIGNAL.set(SIGPIPE);
}

/// The signal that asked the grader to stop, if one has.
pub fn requested() -> Option<i32> {
    Some(BY_SIGNAL.signal.load(Ordering::Relaxed)).filter(|&signal| signal != 0)
}

fn note(cancellation: &Cancellation, signal: i32) {
    let now = clock_gettime(ClockId::Monotonic).tv_sec;
    if cancellation.signal.swap(signal, Ordering::Relaxed) == 0 {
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
