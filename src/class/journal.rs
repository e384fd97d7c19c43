//! What gradings have found out.

pub use crate::judge::schedule::ResultCache as Journal;
