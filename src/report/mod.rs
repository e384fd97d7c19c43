//! Views of results: one file per format. Only this module prints or writes them.
//!
//! Names, outputs and messages in results are users' bytes. Each format escapes them itself.

pub mod diff;
pub mod escape;
pub mod evidence;
pub mod feedback;
pub mod github;
pub mod gradebook;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
pub mod shell;
pub mod terminal;
