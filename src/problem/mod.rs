//! Problems: their cases, groups, limits and roles, from folders and `grader.toml` or packages.
//!
//! Nothing here runs a program or prints. Flags override the config, which overrides a package.
//! Cases are known by their index in [`Problem::cases`], which `--only` does not change.

mod builtin;
mod case;
mod case_settings;
mod config;
mod discover;
mod inline;
mod late;
mod leaks;
mod limits;
mod load;
mod model;
mod names;
mod new_cases;
mod origin;
mod package;
mod paths;
mod plan;
mod request;
mod roles;
pub mod scoring;
mod set;
mod settings;
mod solutions;
mod test_suite;
mod variants;

pub use builtin::DEFAULT_SIMULATOR;
pub use case::{Case, IssueKind, SelfTest, SelfTestKind, SkippedCase};
pub use case_settings::{
    CaseLimits, CaseSettings, ExitCodes, Inputs, Io, JudgedBy, Outfiles, files_below,
};
pub use config::{Bound, CONFIG_NAME, Size, Sourced, Time, config_schema};
pub use discover::natural_key;
pub use inline::{Field, Inline};
pub use late::LatePolicy;
pub use leaks::PublicFiles;
pub use limits::{Derivation, Limits, TimeLimit};
pub use load::{Loaded, load, load_after, load_settings};
pub use model::{CommandUnderTest, ManualGroup, Problem, Subtask};
pub use names::{NameIndex, nearest};
pub use package::answer_extension_in;
pub use paths::{files_in, is_same, is_within};
pub use plan::{CaseRecipe, CaseRecord, FileRecord, PlanManifest, PlannedCase};
pub use request::LoadRequest;
pub use roles::{
    Clues, Condition, GeneratorCall, InputModel, MAX_MODELLED_BYTES, Protocol, Provider, Role,
    Simulator, Task, Validator,
};
pub use set::{Member, ProblemLabel, ProblemSet, SetFacts};
pub use settings::{Listed, ReportSettings, Settings};
pub use solutions::{Solution, Unmet};
pub use test_suite::{TestRunner, UnitTest};
pub use variants::Variant;

#[cfg(test)]
pub mod fixture;
#[cfg(test)]
mod tests;
