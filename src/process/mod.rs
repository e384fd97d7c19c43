//! Running programs under limits, in a sandbox.
//!
//! A system fills the traits of `launcher.rs`, which start, watch and stop one process tree. What
//! every system needs is written once on top of them: `running.rs` takes in a program's output and
//! holds it to its limit, and `dialogue.rs` relays between a program and an interactor.
//!
//! Another system is a module beside `unix/` with the same exports, which this file selects.
#![allow(unsafe_code)]

mod dialogue;
#[cfg(test)]
pub mod fake;
mod job;
mod launcher;
mod running;
mod scratch;
pub mod signal;
pub mod stop;
mod transcript;
mod unix;

pub use dialogue::{CleanEndings, Dialogue};
pub use job::*;
pub use launcher::{Launcher, Sandbox};
pub use running::Running;
pub use scratch::Scratch;
pub use transcript::{Speaker, Transcript};
pub use unix::{CAN_START_WARM, NativeSandbox, catch_signals, forbids_execution, with_launchers};
