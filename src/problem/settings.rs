//! What concerns this machine and this user, whichever problems are judged.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::text::LegacyEncoding;
use crate::program::LanguageSettings;

/// The flags over the config. A config gives these even where it describes other cases.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Settings {
    /// `None` is the number of cores.
    pub jobs: Option<NonZeroUsize>,
    pub no_sandbox: bool,
    pub sanitize: bool,
    /// No case starts warm.
    pub cold: bool,
    pub report: ReportSettings,
    pub late: Option<super::LatePolicy>,
    /// Every failure keeps all of its differences.
    pub whole_diffs: bool,
    pub languages: BTreeMap<String, LanguageSettings>,
    /// More paths for the sandbox to show. They are absolute.
    pub sandbox_read: Vec<PathBuf>,
    /// Of sources and file names that are not Unicode. `None` leaves it to be detected.
    pub encoding: Option<LegacyEncoding>,
}

/// What reports show.
#[derive(Debug, Default, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [report] table")]
pub struct ReportSettings {
    /// Which cases get a line. Default: all of a short run, and the failures of a long one.
    pub cases: Option<Listed>,
    /// Lines of a diff around the first difference. Default: 3.
    pub context: Option<usize>,
    /// How many failures are shown in full. Default: the first few.
    pub failures: Option<usize>,
    /// The assignment's name in feedback and on the page. Default: that of its folder.
    pub title: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Listed {
    All,
    Failed,
}
