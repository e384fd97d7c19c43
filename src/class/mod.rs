//! Grading a class: from a download to results, and what a person should look at in them.

pub mod triage;

pub use self::triage::Triage;
