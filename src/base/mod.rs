//! Small helpers that know nothing of problems, programs or verdicts.

pub mod atomic;
pub mod date;
pub mod hash;
pub mod junk;
pub(crate) mod quoting;
pub(crate) mod random;
pub(crate) mod temp;
pub mod text;
pub(crate) mod threads;
pub mod units;
pub(crate) mod walk;
pub(crate) mod written;
