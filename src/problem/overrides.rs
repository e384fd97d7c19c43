//! What the command line says about the problem.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::roles::Protocol;
use crate::compare::Mode;
use crate::text::LegacyEncoding;
use crate::units::Bytes;

/// The shared flags. Paths are relative to the current folder.
#[derive(Debug, Default, Clone)]
pub struct Overrides {
    pub cases: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub only: Vec<String>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<Bytes>,
    pub compare: Option<Mode>,
    pub tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    /// For the roles named by flags or, if none is, for the config's checker and interactor.
    pub protocol: Option<Protocol>,
    pub reference: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub generator: Option<PathBuf>,
    pub solutions: Option<PathBuf>,
    pub encoding: Option<LegacyEncoding>,
    pub jobs: Option<NonZeroUsize>,
    pub no_sandbox: bool,
    pub sanitize: bool,
    /// No `grader.toml` inside these is read, and those below the cases folder hold no cases.
    pub submissions: Vec<PathBuf>,
    /// The command needs no cases, so the current folder is not searched for want of another.
    pub cases_optional: bool,
}
