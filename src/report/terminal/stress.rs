//! The terminal view of `stress`.
