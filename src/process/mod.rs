//! Running programs under limits, in a sandbox.
//!
//! A system fills the traits of `launcher.rs`, which start, watch and stop one process tree. What
//! every system needs is written once on top of them: `running.rs` takes in a program's output and
//! holds it to its limit, and `dialogue.rs` relays between a program and an interactor.
//!
//! `unix/` is for Linux, and `portable/` for every other system. They have the same exports.
#![allow(unsafe_code)]

mod catch;
mod dialogue;
#[cfg(test)]
pub mod fake;
mod job;
mod launcher;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
mod portable;
mod running;
mod scratch;
pub mod signal;
pub mod stop;
mod transcript;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod unix;

pub use catch::catch_signals;
pub use dialogue::{CleanEndings, Dialogue};
pub use job::*;
pub use launcher::{Launcher, Sandbox};
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub use portable::{CAN_START_WARM, NativeSandbox, forbids_execution, with_launchers};
pub use running::Running;
pub use scratch::{Scratch, copy_plain};
pub use transcript::{Speaker, Transcript};
#[cfg(all(target_os = "linux", not(feature = "portable")))]
pub use unix::{CAN_START_WARM, NativeSandbox, forbids_execution, with_launchers};

/// Whether this system can have one at all.
pub const HAS_SANDBOX: bool = cfg!(all(target_os = "linux", not(feature = "portable")));
