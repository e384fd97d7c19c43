//! The workflows of `grader gen`, a file for each: adding so many cases, adding those that a suite
//! lacks, building a test plan, and adding those that reject wrong programs.

mod count;
mod kill;
mod missing;
mod plan;

pub use self::count::{Written, write_generated};
pub use self::kill::{Candidate, Hardening, KillBudget, KillStatus, Suspicion, harden};
pub use self::missing::write_missing;
pub use self::plan::{PlanAction, build_plan};
