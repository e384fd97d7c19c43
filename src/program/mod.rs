//! Languages, building and the build cache.
