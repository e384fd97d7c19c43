//! Keeping a search to the inputs that the reference can answer. A format's inputs go up to its
//! bounds, and the reference of a stress test is often a slow solution that is plainly right.

use std::time::Duration;

use crate::error::Result;
use crate::judge::Data;

/// The reference gets this part of the search's time for one input, and a second at least.
pub(super) fn time_for_reference(search: Duration) -> Duration {
    (search / 10).max(Duration::from_secs(1))
}

/// How hard an input is likely to be. Words alone would miss large numbers and long strings, and
/// bytes alone would take a few large numbers for many small ones.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extent {
    words: u64,
    pub bytes: u64,
}

impl Extent {
    pub fn of(input: &Data) -> Result<Self> {
        let text = input.start(usize::MAX)?;
        let words = memchr::memchr2_iter(b' ', b'\n', &text).count() as u64;
        Ok(Self { words, bytes: text.len() as u64 })
    }

    /// Whether it is at least three quarters of `other` in both ways.
    pub fn rivals(self, other: Self) -> bool {
        4 * self.words >= 3 * other.words && 4 * self.bytes >= 3 * other.bytes
    }
}
