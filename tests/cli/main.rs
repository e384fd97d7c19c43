//! The `grader` command, driven as users drive it.

mod building;
mod check;
mod class;
mod formats;
mod page;
mod running;
mod sandbox;
mod stress;
mod support;
