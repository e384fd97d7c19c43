//! The terminal view of `class`.
