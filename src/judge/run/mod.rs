//! One program on one input, from starting it to the verdict and its evidence.

mod attempt;
mod checker;
mod data;
mod ending;
mod execute;
mod explain;
mod interact;
mod runnable;
#[cfg(test)]
mod tests;
mod tool;

pub use self::attempt::{Attempt, Trial};
pub(super) use self::checker::Checker;
pub use self::data::Data;
pub use self::runnable::{BuildOutcome, Rejection, Runnable};
pub use self::tool::{Invalid, Tool};
