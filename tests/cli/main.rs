//! The `grader` command, driven as users drive it.

mod building;
mod running;
mod sandbox;
mod support;
