//! The extremes that some inputs reach, and the bounds that an input can be aimed at.

use super::expr::Interval;
use super::model::{FieldId, Format, ScopeId};

/// The extremes of the values in some valid inputs. It serves for a format and for any that
/// [`Format::with`] makes of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reach {
    pub(super) fields: Vec<Seen>,
    /// The rounds of the scopes that have no count in the input.
    pub(super) scopes: Vec<Seen>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Seen {
    pub least: i128,
    pub greatest: i128,
    /// A value was at the end of the range that it had at its place.
    met_low: bool,
    met_high: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ranged {
    Field(FieldId),
    Rounds(ScopeId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Aim {
    pub subject: Ranged,
    pub is_high: bool,
    /// `None` for wherever the range ends at the value's place, as with a vertex in `1..n`.
    pub value: Option<i128>,
}

impl Aim {
    pub fn target(self, range: Interval) -> i128 {
        self.value.unwrap_or(if self.is_high { range.1 } else { range.0 })
    }
}

impl Seen {
    const NOTHING: Self =
        Self { least: i128::MAX, greatest: i128::MIN, met_low: false, met_high: false };

    #[inline(always)]
    pub fn add(&mut self, value: i128, (low, high): Interval) {
        self.least = self.least.min(value);
        self.greatest = self.greatest.max(value);
        self.met_low |= value == low;
        self.met_high |= value == high;
    }
}

impl Reach {
    pub fn nothing(format: &Format) -> Self {
        let nothing = |count| vec![Seen::NOTHING; count];
        Self { fields: nothing(format.fields.len()), scopes: nothing(format.scopes.len()) }
    }

    pub fn add(&mut self, other: &Self) {
        let own = self.fields.iter_mut().chain(&mut self.scopes);
        for (own, other) in own.zip(other.fields.iter().chain(&other.scopes)) {
            own.least = own.least.min(other.least);
            own.greatest = own.greatest.max(other.greatest);
            own.met_low |= other.met_low;
            own.met_high |= other.met_high;
        }
    }

    pub(super) fn of(&self, subject: Ranged) -> Seen {
        match subject {
            Ranged::Field(field) => self.fields[field],
            Ranged::Rounds(scope) => self.scopes[scope],
        }
    }

    pub(super) fn meets(&self, aim: Aim) -> bool {
        let seen = self.of(aim.subject);
        match (aim.value, aim.is_high) {
            (Some(value), true) => seen.greatest >= value,
            (Some(value), false) => seen.least <= value,
            (None, true) => seen.met_high,
            (None, false) => seen.met_low,
        }
    }
}
