//! Streaming comparison of an output with an answer.
