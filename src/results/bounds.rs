//! The ranges that a format declares, beside those that the cases reach.

use serde::{Deserialize, Serialize};

/// For the whole suite, or for one group that has a `where`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(default, rename = "where", skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    pub rows: Vec<BoundRow>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoundRow {
    /// Such as `n` or `len(s)`.
    pub name: String,
    pub declared: String,
    /// `None` if no valid case has such a value.
    pub reached: Option<String>,
    /// The ends that an input could reach and no case does, such as `n = 100`.
    pub missing: Vec<String>,
}
