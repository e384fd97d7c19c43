//! One program on one input, from starting it to the verdict and its evidence.

mod assess;
mod attempt;
mod checker;
mod coursework;
mod data;
mod decide;
mod difference;
mod ending;
mod execute;
mod explain;
mod feed;
mod interact;
mod limits;
mod multi_pass;
mod own;
mod parts;
mod placeholder;
mod runnable;
mod stage;
#[cfg(test)]
mod tests;
mod tool;
mod validate;
mod warm;

pub use self::attempt::{Attempt, Trial};
pub(super) use self::checker::Checker;
pub use self::data::Data;
pub(super) use self::difference::Differ;
pub(super) use self::own::FreshFolder;
pub use self::parts::Produced;
pub use self::runnable::{BuildOutcome, Rejection, Runnable};
pub use self::tool::Tool;
pub use self::validate::Invalid;
