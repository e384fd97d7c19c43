//! The terminal view of `check`.
