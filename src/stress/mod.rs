//! The workflow of `grader stress`: find an input on which a program fails, and shrink it.

mod lines;
mod search;
mod shrink;
#[cfg(test)]
mod tests;

pub use self::search::{SearchEnd, StressSearch, search};
pub use self::shrink::{Caveat, Counterexample, shrink};
