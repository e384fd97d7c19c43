//! What a run may use.

use std::time::Duration;

use crate::base::units::Bytes;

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
    pub margins: Margins,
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
            margins: Margins::USUAL,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TimeLimit {
    Fixed(Duration),
    /// A Kattis package states none: time its solutions on their `timed_cases`, then derive it.
    Derived(Derivation),
}

impl TimeLimit {
    pub fn fixed(self) -> Option<Duration> {
        if let Self::Fixed(time) = self { Some(time) } else { None }
    }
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

/// How much room a time limit should leave on each side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Margins {
    /// From the slowest accepted run to the limit.
    pub derivation: Derivation,
    /// From the limit to the slowest run of a solution that is too slow.
    pub to_tle: f64,
    /// The format makes `to_tle` a rule, rather than advice.
    pub to_tle_is_binding: bool,
    /// The limit may be finer than the derivation's resolution.
    pub(super) any_resolution: bool,
}

impl Margins {
    const USUAL: Self = Self {
        derivation: Derivation { multiplier: 2.0, resolution: Duration::from_secs(1) },
        to_tle: 1.5,
        to_tle_is_binding: false,
        any_resolution: true,
    };

    /// The roundest limit that leaves room on both sides, if there is one.
    pub fn suggest(&self, slowest: Duration, too_slow: Option<Duration>) -> Option<Duration> {
        let finer: &[u32] = if self.any_resolution { &[1, 2, 10, 100] } else { &[1] };
        let limit = |parts: &u32| {
            let resolution = self.derivation.resolution / *parts;
            Derivation { resolution, ..self.derivation }.limit([slowest])
        };
        let fits =
            |limit: &Duration| too_slow.is_none_or(|time| limit.mul_f64(self.to_tle) <= time);
        finer.iter().map(limit).find(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_suggestion_is_the_roundest_limit_with_room_on_both_sides() {
        let ms = Duration::from_millis;
        let suggest =
            |slowest, too_slow: Option<u64>| Margins::USUAL.suggest(ms(slowest), too_slow.map(ms));
        assert_eq!(suggest(600, None), Some(ms(2000)));
        assert_eq!(suggest(600, Some(2500)), Some(ms(1500)));
        assert_eq!(suggest(40, Some(200)), Some(ms(100)));
        assert_eq!(suggest(600, Some(1700)), None);
    }
}
