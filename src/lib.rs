//! A batch test-case runner and grader.
//!
//! Data goes one way: settings, problem, programs, runs, verdicts, scores, reports. Each group of
//! modules below imports only the groups after it. The `grader` command is the supported
//! interface; this library exists for it, its tests and its benchmarks.

pub mod cli;

pub mod report;

mod check;
mod export;
mod generate;
mod grade;
mod kit;

mod stress;

mod inputs;

pub mod judge;

pub mod results;

mod problem;

mod program;

mod compare;
pub mod format;
pub mod process;
pub mod snake;

mod archive;

pub mod base;
pub mod doubt;
pub mod verdict;

pub mod error;
pub mod platform;
