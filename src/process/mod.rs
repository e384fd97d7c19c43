//! Running programs under limits, in a sandbox.
//!
//! The rest of the grader knows only the traits of `launcher.rs`. In [`NativeSandbox`], a worker's
//! [`Launcher`] is a socket to a small process, forked from the zygote
//! that [`with_zygote`] starts. That process confines itself once. For each run it receives
//! descriptors, starts the program, watches its whole process tree, kills what is left and
//! reports. The grader keeps the other ends of the pipes, so output never passes through it.
//!
//! ```text
//! grader ── zygote ── launcher (PID 1 or subreaper) ── program ── its children
//!   │ └───── socket ─────┘                                │
//!   └─────────────────── stdout and stderr pipes ─────────┘
//! ```
//!
//! The launcher is small because a child's peak memory starts at its spawner's resident size. It
//! ends when its socket closes, so nothing outlives the grader, however the grader ends.
//!
//! `os` is the one boundary around what needs Linux. It is `linux/`, or else `posix.rs`, which
//! offers the same items without a sandbox. The `posix` feature selects that on Linux too.
#![allow(unsafe_code)]

mod dialogue;
#[cfg(test)]
pub mod fake;
mod input;
mod job;
mod launcher;
mod native;
#[cfg_attr(all(target_os = "linux", not(feature = "posix")), path = "linux/mod.rs")]
#[cfg_attr(any(not(target_os = "linux"), feature = "posix"), path = "posix.rs")]
mod os;

mod scratch;
mod server;
pub mod signal;
pub mod stop;
mod ulimit;
mod wire;
mod zygote;

pub use dialogue::{CleanEndings, Dialogue, Speaker, Transcript};
pub use input::Input;
pub use job::*;
pub use launcher::{Launcher, Running, Sandbox};
pub use native::NativeSandbox;
pub use os::{CAN_START_WARM, forbids_execution};
pub use scratch::Scratch;
pub use zygote::with_zygote;
