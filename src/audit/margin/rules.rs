//! How much room a time limit should leave on each side.

use std::time::Duration;

use serde::Deserialize;

use crate::error::{Context, Error, Result};
use crate::problem::{Derivation, Package, Problem};
use crate::text;

pub struct Rules {
    /// From the slowest accepted run to the limit.
    pub derivation: Derivation,
    /// From the limit to the slowest run of a solution that is too slow.
    pub to_tle: f64,
    /// The limit may be finer than the derivation's resolution.
    any_resolution: bool,
}

/// The keys of a Kattis `problem.yaml` that a problem does not keep once it has a limit.
#[derive(Default, Deserialize)]
struct Manifest {
    limits: Option<Stated>,
}

#[derive(Default, Deserialize)]
struct Stated {
    time_multiplier: Option<f64>,
    time_safety_margin: Option<f64>,
    time_resolution: Option<f64>,
    time_multipliers: Option<Multipliers>,
}

#[derive(Default, Deserialize)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    time_limit_to_tle: Option<f64>,
}

impl Rules {
    const USUAL: Self = Self {
        derivation: Derivation { multiplier: 2.0, resolution: Duration::from_secs(1) },
        to_tle: 1.5,
        any_resolution: true,
    };

    pub fn of(problem: &Problem) -> Result<Self> {
        let (multiplier, to_tle) = match problem.package {
            Some(Package::KattisLegacy) => (5.0, 2.0),
            Some(Package::Kattis2025) => (2.0, 1.5),
            Some(Package::Polygon) | None => return Ok(Self::USUAL),
        };
        let path = problem.folder.join("problem.yaml");
        let text = if path.is_file() { text::read_to_string(&path)? } else { String::new() };
        let manifest: Option<Manifest> =
            serde_saphyr::from_str(&text).cannot_at("read its limits", problem.shown(&path))?;
        let stated = manifest.and_then(|it| it.limits).unwrap_or_default();
        let Multipliers { ac_to_time_limit, time_limit_to_tle } =
            stated.time_multipliers.unwrap_or_default();
        let to_tle = time_limit_to_tle.or(stated.time_safety_margin).unwrap_or(to_tle);
        if !(1.0..=1e3).contains(&to_tle) {
            let cause = format!("in `limits`: the margin {to_tle} is not between 1 and 1000");
            return Err(Error::new(cause).in_file(problem.shown(&path)));
        }
        let resolution = stated.time_resolution.and_then(|it| Duration::try_from_secs_f64(it).ok());
        let derivation = Derivation {
            multiplier: ac_to_time_limit.or(stated.time_multiplier).unwrap_or(multiplier),
            resolution: resolution.unwrap_or(Self::USUAL.derivation.resolution),
        };
        Ok(Self { derivation, to_tle, any_resolution: false })
    }

    /// The roundest limit that leaves room on both sides, if there is one.
    pub fn suggest(&self, slowest: Duration, too_slow: Option<Duration>) -> Option<Duration> {
        let finer: &[u32] = if self.any_resolution { &[1, 2, 10, 100] } else { &[1] };
        let limit = |parts: &u32| {
            let resolution = self.derivation.resolution / *parts;
            Derivation { resolution, ..self.derivation }.limit([slowest])
        };
        let fits = |limit: &Duration| too_slow.is_none_or(|it| limit.mul_f64(self.to_tle) <= it);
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
            |slowest, too_slow: Option<u64>| Rules::USUAL.suggest(ms(slowest), too_slow.map(ms));
        assert_eq!(suggest(600, None), Some(ms(2000)));
        assert_eq!(suggest(600, Some(2500)), Some(ms(1500)));
        assert_eq!(suggest(40, Some(200)), Some(ms(100)));
        assert_eq!(suggest(600, Some(1700)), None);
    }
}
