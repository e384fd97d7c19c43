//! A problem: its cases, groups, limits and roles, from a folder and `grader.toml` or a package.
//!
//! Nothing here runs a program or prints. Flags override the config, which overrides a package.
//! Cases are known by their place in [`Problem::cases`], which `--only` does not change.

mod builtin;
mod case;
mod config;
mod find;
mod groups;
mod limits;
mod load;
mod locate;
mod model;
mod names;
mod overrides;
mod package;
mod paths;
mod roles;
pub mod scoring;
mod settings;
mod solutions;

pub use builtin::{Builtin, Clues};
pub use case::{Case, CaseSettings, Irregular};
pub use config::{CONFIG_NAME, Io, Listed, ReportSettings, config_schema, nearest};
pub use find::natural_key;
pub use limits::{Derivation, Limits, Margins, TimeLimit};
pub use load::load;
pub use model::{Package, Problem};
pub use overrides::Overrides;
pub use paths::{is_same, is_within};
pub use roles::{Protocol, Role};
pub use settings::Settings;
pub use solutions::Solution;

#[cfg(test)]
mod fixture;
#[cfg(test)]
mod tests;
