//! Real processes on Unix.
//!
//! A worker's launcher is a socket to a small process, forked from the zygote that
//! [`with_launchers`] starts. That process, the `server/`, confines itself once. For each run it
//! receives descriptors, starts the program, watches its whole process tree, kills what is left and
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

// In the grader.
mod cgroup;
mod child;
mod connection;
mod launcher;
mod sandbox;
mod signals;
mod terminal;
mod ulimit;
// In a launcher.
mod folder;
mod jail;
#[cfg_attr(all(target_os = "linux", not(feature = "posix")), path = "linux/mod.rs")]
#[cfg_attr(any(not(target_os = "linux"), feature = "posix"), path = "posix.rs")]
mod os;
mod server;
// In both.
mod sys;
mod wire;
mod zygote;

use std::ffi::OsString;
use std::io;

pub use os::{CAN_START_WARM, forbids_execution};
pub use sandbox::NativeSandbox;
pub use signals::catch_signals;
pub use zygote::with_launchers;

use super::{Input, Job};

impl Input {
    pub fn holding(bytes: &[u8]) -> io::Result<Self> {
        os::memory_file(bytes).map(Self)
    }
}

impl Job<'_> {
    /// The path by which the program opens `files[index]`.
    pub fn file_name(index: usize) -> OsString {
        format!("/dev/fd/{}", index + 3).into()
    }
}
