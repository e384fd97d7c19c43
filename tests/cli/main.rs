//! The `grader` command, driven as users drive it.

mod building;
mod check;
mod class;
mod formats;
mod judging;
mod page;
mod run;
mod running;
mod sandbox;
mod stress;
mod support;
