//! What a command asks to have loaded.

use std::path::PathBuf;

use super::config::Config;
use super::settings::Settings;
use crate::base::units::Bytes;

pub type TestLister = fn(super::Problem, &Settings) -> crate::error::Result<Vec<super::UnitTest>>;

/// Paths are relative to the current folder.
#[derive(Debug, Default, Clone)]
pub struct LoadRequest {
    /// The flags that are also keys of `grader.toml`. They are the nearest layer.
    pub keys: Config,
    pub cases: Option<PathBuf>,
    pub config: Option<PathBuf>,
    /// Names of a set's problems.
    pub problem: Vec<String>,
    /// Patterns of cases.
    pub only: Vec<String>,
    pub exclude: Vec<String>,
    pub max_memory: Option<Bytes>,
    pub no_sandbox: bool,
    pub sanitize: bool,
    pub cold: bool,
    /// No `grader.toml` inside these is read, and those below the cases folder hold no cases.
    pub submissions: Vec<PathBuf>,
    /// The command needs no cases, so the current folder is not searched for want of another.
    pub cases_optional: bool,
    /// The planned cases that are not there yet count among the cases, for `gen` to make them.
    pub has_planned_cases: bool,
    /// Runs the reference of a problem that has `[tests]` and no cases yet, to learn what they are.
    pub list_tests: Option<TestLister>,
}

impl LoadRequest {
    /// Whether only some of the cases are asked for.
    pub fn selects_cases(&self) -> bool {
        !self.only.is_empty() || !self.exclude.is_empty()
    }

    /// `keys` are the merged ones.
    pub(super) fn settings(&self, keys: &Config) -> Settings {
        let languages = keys.language.iter();
        let shown = keys.sandbox.read.iter().map(|path| path.path());
        Settings {
            jobs: keys.jobs,
            no_sandbox: self.no_sandbox,
            sanitize: self.sanitize,
            cold: self.cold,
            report: keys.report.clone(),
            late: keys.late.clone(),
            whole_diffs: false,
            languages: languages.map(|(name, table)| (name.value.clone(), table.clone())).collect(),
            sandbox_read: shown.flat_map(std::path::absolute).collect(),
            encoding: keys.encoding,
        }
    }
}
