//! What a run may use.

use std::time::Duration;

use crate::units::Bytes;

#[derive(Debug, Clone, PartialEq)]
pub struct Limits {
    /// CPU time.
    pub time: TimeLimit,
    /// `None` means that it follows from `time`.
    pub wall: Option<Duration>,
    pub memory: Bytes,
    /// `None` means that it follows from the size of the answer.
    pub output: Option<Bytes>,
    /// For checkers and validators, where a package states it.
    pub checker_time: Option<Duration>,
    /// For checkers and validators, where a package states it.
    pub checker_memory: Option<Bytes>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: TimeLimit::Fixed(Duration::from_secs(5)),
            wall: None,
            memory: Bytes::gib(1),
            output: None,
            checker_time: None,
            checker_memory: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TimeLimit {
    Fixed(Duration),
    /// A Kattis package states none: time its solutions on their `timed_cases`, then derive it.
    Derived(Derivation),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Derivation {
    pub multiplier: f64,
    pub resolution: Duration,
}

impl Derivation {
    /// The least multiple of the resolution that is at least the multiplier times the slowest run.
    pub fn limit(&self, measured: impl IntoIterator<Item = Duration>) -> Duration {
        let slowest = measured.into_iter().max().unwrap_or_default();
        let needed = (slowest.as_nanos() as f64 * self.multiplier).round() as u128;
        let steps = needed.div_ceil(self.resolution.as_nanos().max(1)).max(1);
        self.resolution.saturating_mul(u32::try_from(steps).unwrap_or(u32::MAX))
    }
}
