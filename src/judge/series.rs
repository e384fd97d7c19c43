//! One case over several runs: against an earlier run, or repeated in this one.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::results::milliseconds;

/// How a case differs from the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    NewlyFailing,
    /// It passes, but takes more CPU time than is allowed.
    Slower,
    StillFailing,
    NewlyPassing,
    /// The baseline does not have it.
    New,
}

/// The CPU times and verdicts of a repeated case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub runs: usize,
    pub passed: usize,
    /// The runs did not all get one verdict.
    pub flaky: bool,
    #[serde(rename = "min_ms", with = "milliseconds")]
    pub min: Duration,
    #[serde(rename = "median_ms", with = "milliseconds")]
    pub median: Duration,
    #[serde(rename = "max_ms", with = "milliseconds")]
    pub max: Duration,
}
