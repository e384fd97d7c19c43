//! The gradescope format.
