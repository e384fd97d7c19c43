//! Exact amounts of points, and the one rounding that they get.

use std::fmt;
use std::ops::{Add, Div, Mul, Sub};
use std::str::FromStr;

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use serde::{Deserialize, Serialize};

/// Bounds the digits and the exponent of a number that is read, and so the cost of using it.
const MAX_DIGITS: usize = 400;
/// Every hundredth up to here has a `f64` of its own.
const MAX_POINTS: f64 = 1e13;

/// An exact rational number. It is stored as text such as `10/3`.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Points(BigRational);

impl Points {
    pub fn whole(count: usize) -> Self {
        Self(BigRational::from_integer(count.into()))
    }

    /// What is left once `cost` is taken off, which is at least nothing.
    pub fn less(&self, cost: &Self) -> Self {
        Self(&self.0 - &cost.0).max(Self::default())
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.0.is_negative()
    }

    /// One of `parts` equal shares.
    pub fn share(&self, parts: usize) -> Self {
        Self(&self.0 / Self::whole(parts.max(1)).0)
    }

    /// `full`, if a checker that computes in floating point must have meant that. Where `full` has
    /// no short decimal form, such as a third, it may print only six digits of it.
    pub(super) fn snapped_to<'a>(&'a self, full: &'a Self) -> &'a Self {
        let is_short = (full * &Self::whole(10_000)).0.is_integer();
        if is_short { self.within(1_000_000_000_000, full) } else { self.snapped_sum_to(full) }
    }

    /// `full`, if a sum of numbers that were printed to six digits must have meant that.
    pub(super) fn snapped_sum_to<'a>(&'a self, full: &'a Self) -> &'a Self {
        self.within(200_000, full)
    }

    /// `full`, if it differs from that by at most one part in so many.
    fn within<'a>(&'a self, parts: usize, full: &'a Self) -> &'a Self {
        if (&self.0 - &full.0).abs() <= full.share(parts).0.abs() { full } else { self }
    }

    fn hundredths(&self) -> f64 {
        (self * &Self::whole(100)).0.round().to_f64().unwrap_or_default()
    }

    /// To two decimals, halves away from zero. Less than `max` never rounds up to it.
    pub fn rounded(&self, max: Option<&Self>) -> f64 {
        let hundredths = match max {
            Some(max) if self < max && !self.is_zero() && max.hundredths() > 0.0 => {
                self.hundredths().min(max.hundredths() - 1.0)
            }
            _ => self.hundredths(),
        };
        hundredths / 100.0
    }
}

impl Add for &Points {
    type Output = Points;

    fn add(self, other: Self) -> Points {
        Points(&self.0 + &other.0)
    }
}

impl Sub for &Points {
    type Output = Points;

    fn sub(self, other: Self) -> Points {
        Points(&self.0 - &other.0)
    }
}

impl Mul for &Points {
    type Output = Points;

    fn mul(self, other: Self) -> Points {
        Points(&self.0 * &other.0)
    }
}

/// The divisor must not be zero.
impl Div for &Points {
    type Output = Points;

    fn div(self, other: Self) -> Points {
        Points(&self.0 / &other.0)
    }
}

/// Reads a decimal number, such as `12.5` or `1e-3`, exactly.
impl FromStr for Points {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let read = || {
            text.parse::<f64>().ok().filter(|it| it.abs() <= MAX_POINTS)?;
            let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let exponent = i32::from(exponent.parse::<i16>().ok()?);
            if text.len() > MAX_DIGITS || exponent.unsigned_abs() as usize > MAX_DIGITS {
                return None;
            }
            let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
            let digits: BigRational = format!("{whole}{decimals}").parse().ok()?;
            Some(Self(digits * Self::whole(10).0.pow(exponent - decimals.len() as i32)))
        };
        read().ok_or_else(|| format!("`{text:.40}` is not a decimal number up to {MAX_POINTS:e}"))
    }
}

/// For messages. A score is shown by way of [`Points::rounded`].
impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_f64().unwrap_or_default().fmt(f)
    }
}

impl From<Points> for String {
    fn from(points: Points) -> Self {
        points.0.to_string()
    }
}

impl TryFrom<String> for Points {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let ratio = (text.len() <= 4 * MAX_DIGITS).then(|| text.parse().ok()).flatten();
        ratio.map(Self).ok_or_else(|| format!("`{text:.40}` is not a fraction"))
    }
}
