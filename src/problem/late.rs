//! What late work costs: the `[late]` table.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::scoring::Points;
use crate::base::date::LocalTime;

/// What late work costs under `grader grade`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [late] table")]
pub struct LatePolicy {
    /// The deadline, such as 2027-02-01 23:59:00, in the time of the download's own dates.
    #[serde(default, deserialize_with = "date_or_text")]
    #[schemars(with = "Option<String>")]
    pub due: Option<LocalTime>,
    /// A percentage of full marks, such as "10%", for each day begun after `due`.
    #[schemars(with = "Option<String>")]
    pub per_day: Option<Percent>,
    /// A percentage of full marks, where the download only says "late" or there is no `per_day`.
    #[schemars(with = "Option<String>")]
    pub flat: Option<Percent>,
}

fn date_or_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<LocalTime>, D::Error> {
    let text = match Option::<toml::Value>::deserialize(deserializer)? {
        Some(toml::Value::String(text)) => text,
        Some(toml::Value::Datetime(date)) => date.to_string(),
        Some(_) => return Err(D::Error::custom("expected a date, such as 2027-02-01 23:59:00")),
        None => return Ok(None),
    };
    text.try_into().map(Some).map_err(D::Error::custom)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "crate::program::Scalar")]
pub struct Percent(pub Points);

impl TryFrom<crate::program::Scalar> for Percent {
    type Error = &'static str;

    fn try_from(written: crate::program::Scalar) -> Result<Self, Self::Error> {
        match written.text().trim().strip_suffix('%').map(str::parse::<Points>) {
            Some(Ok(percent)) if !percent.is_negative() => Ok(Self(percent)),
            _ => Err("write it as a percentage of full marks, such as \"10%\""),
        }
    }
}

impl From<Percent> for String {
    fn from(percent: Percent) -> Self {
        format!("{}%", percent.0)
    }
}
