//! The feedback format.
