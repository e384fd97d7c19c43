//! Views of results: one file per format. Only this module prints or writes them.
//!
//! Names, outputs and messages in results are users' bytes. Each format escapes them itself.

pub mod diff;
pub mod escape;
pub mod evidence;
pub mod json;
pub mod shell;
pub mod terminal;
