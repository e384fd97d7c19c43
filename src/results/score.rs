//! A score, which stays exact until it is printed.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::problem::scoring::Points;

/// Scores are equal if they are shown alike. A results file holds only what is shown.
#[derive(Debug, Default, Clone)]
pub struct Score {
    pub exact: Points,
    shown: f64,
}

impl Score {
    /// It is never shown as `max` if it is less.
    pub fn new(exact: Points, max: Option<&Score>) -> Self {
        Self { shown: exact.rounded(max.map(|max| &max.exact)), exact }
    }

    /// Rounded to two decimals.
    pub fn shown(&self) -> f64 {
        self.shown
    }
}

impl From<Points> for Score {
    fn from(exact: Points) -> Self {
        Self::new(exact, None)
    }
}

impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        self.shown == other.shown
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.fmt(f)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.shown)
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let shown = f64::deserialize(deserializer)?;
        let exact = shown.to_string().parse().map_err(serde::de::Error::custom)?;
        Ok(Self { exact, shown })
    }
}
