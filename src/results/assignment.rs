//! What tells one assignment from another, as results and out folders store it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::text::ByteString;

/// No one hash would do: cases are fixed, folders move, and students hand in again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub problems: Vec<AssignedProblem>,
    /// A hash of the files of each student of the whole class, by id.
    pub work: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AssignedProblem {
    /// The folder or zip of cases, as the user named it.
    pub cases: ByteString,
    /// A short hash of each case, whatever it is called.
    pub hashes: BTreeSet<String>,
    /// Where the cases lie on this machine. Results travel, so they do not hold it.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}
