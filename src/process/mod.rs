//! Running programs under limits, in a sandbox.

mod job;

pub use job::*;
