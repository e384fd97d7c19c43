//! The junit format.
