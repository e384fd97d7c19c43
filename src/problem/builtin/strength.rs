//! How strong a set of inputs is as a test of a built-in problem.
