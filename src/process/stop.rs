//! Stopping in good order on INT, TERM and HUP.
//!
//! The signal only sets a [`Cancellation`]. Runs in progress end as cancelled, no new one starts, and the
//! command keeps what it has finished. If that takes too long, a further signal ends the grader on
//! the spot, and its launchers clean up as they would after a KILL.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, LazyLock};

/// SIGPIPE, which only Unix has.
const CLOSED_OUTPUT: i32 = 13;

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

/// Stops as a command does whose reader has gone.
pub fn request_for_closed_output() {
    BY_SIGNAL.set(CLOSED_OUTPUT);
}

/// The signal that asked the grader to stop, if one has.
pub fn requested() -> Option<i32> {
    BY_SIGNAL.is_set().then(|| BY_SIGNAL.signal.load(Ordering::Relaxed))
}
