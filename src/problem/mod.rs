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
mod roles;
pub mod scoring;
mod solutions;

pub use builtin::{Builtin, Clues};
pub use case::{Case, CaseSettings, Irregular, Irregularity};
pub use config::{CONFIG_NAME, Io, Listed, ReportSettings, config_schema};
pub use find::natural_key;
pub use limits::{Derivation, Limits, Margins, TimeLimit};
pub use load::load;
pub use model::{OwnCommand, Package, Problem};
pub use overrides::Overrides;
pub use roles::{Protocol, Role, Roles, Validator};
pub use solutions::{Expectation, Solution};

#[cfg(test)]
mod fixture;
#[cfg(test)]
mod tests;
