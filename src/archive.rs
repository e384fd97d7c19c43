//! Unpacking zip files within bounds.
