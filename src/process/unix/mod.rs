//! Real processes on Linux.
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

// In the grader.
mod cgroup;
mod child;
mod connection;
mod launcher;
mod sandbox;
mod terminal;
mod ulimit;
// In a launcher.
mod folder;
mod jail;
mod linux;
mod server;
// In both.
mod sys;
mod wire;
mod zygote;

use std::ffi::OsString;
use std::io;

pub use linux::{CAN_START_WARM, forbids_execution};
pub use sandbox::NativeSandbox;
pub use zygote::with_launchers;

use super::{Input, Job};

impl Input {
    pub fn holding(bytes: &[u8]) -> io::Result<Self> {
        linux::memory_file(bytes).map(Self)
    }
}

impl Job<'_> {
    /// The path by which the program opens `files[index]`.
    pub fn file_name(index: usize) -> OsString {
        format!("/dev/fd/{}", index + 3).into()
    }
}
