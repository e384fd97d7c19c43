//! Validating a folder of cases.
