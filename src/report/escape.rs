//! Keeping users' text inert.
