//! The difference between an answer and an output, for display.
