//! The gradebook format.
