//! The `grader` command, driven as users drive it.

mod building;
mod check;
mod conflicts;
mod fixtures;
mod foreign;
mod formats;
mod grade;
mod input_format;
mod judging;
mod manual;
mod overwriting;
mod page;
mod pinned;
mod portable;
mod project;
mod regression;
mod run;
mod running;
mod sandbox;
mod sets;
mod setting;
mod setup;
mod stress;
mod suites;
mod support;
mod warm;
