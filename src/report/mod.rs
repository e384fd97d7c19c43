//! Views of results: one file per format. Only this module prints or writes them.
//!
//! Names, outputs and messages in results are users' bytes. Each format escapes them itself.

pub mod baseline;
mod diff;
pub(crate) mod escape;
mod evidence;
mod failure;
mod feedback;
mod file_names;
pub mod github;
pub mod gradebook;
pub(crate) mod grades;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
mod moodle;
mod outline;
mod reason;
pub(crate) mod shell;
pub(crate) mod sources;
mod student;
mod suites;
pub(crate) mod terminal;
mod words;

#[cfg(test)]
mod tests;
