//! Views of results: one file per format.

pub mod diff;
pub mod escape;
