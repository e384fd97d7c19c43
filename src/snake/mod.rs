//! The built-in problem: Snake.
