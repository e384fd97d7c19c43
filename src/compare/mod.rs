//! Streaming comparison of an output with an answer.

mod rules;

pub use rules::{Mode, Rules, Tolerance};
