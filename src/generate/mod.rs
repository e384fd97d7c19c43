//! The workflows of `grader gen`, a file for each: adding so many cases, adding those that a suite
//! lacks, building a test plan or a package's, and adding those that reject wrong programs.

mod count;
mod kill;
mod missing;
mod package;
mod plan;

pub use self::count::{WrittenPairs, write_generated};
pub use self::kill::{Hardening, KillBudget, KillStatus, KillTarget, Suspicion, harden};
pub use self::missing::write_missing;
pub use self::package::build_package_tests;
pub use self::plan::{PlanAction, build_plan};
