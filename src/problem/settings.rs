//! What concerns this machine and this user, whichever problems are judged.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::config::ReportSettings;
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
    /// Every failure keeps all of its differences.
    pub whole_diffs: bool,
    pub languages: BTreeMap<String, LanguageSettings>,
    /// More paths for the sandbox to show. They are absolute.
    pub sandbox_read: Vec<PathBuf>,
    /// Of sources and file names that are not Unicode. `None` leaves it to be detected.
    pub encoding: Option<LegacyEncoding>,
}
