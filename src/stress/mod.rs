//! Generating inputs, and finding and shrinking a counterexample.
