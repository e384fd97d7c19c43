//! The test plan: the cases that the groups' `generate` lists ask for.
//!
//! A manifest among the cases holds, for each file that `gen` wrote, a hash of what it was made
//! from and a hash of what it held. The first tells whether it is out of date, and the second
//! whether it is still ours to replace. Neither depends on a path, a date or a toolchain.

mod manifest;

use std::path::PathBuf;

pub use self::manifest::{CaseRecord, FileRecord, PlanManifest};
use super::roles::GeneratorCall;
use crate::format::DrawRequest;

/// One case that a `generate` list asks for.
#[derive(Debug, Clone)]
pub struct PlannedCase {
    /// Such as `small/gen-random-1000-2`. It says what the entry does and not where it stands, so
    /// adding an entry renames no other case.
    pub name: String,
    pub recipe: CaseRecipe,
    pub seed: u64,
    /// It is the first of its entry's `count`.
    pub is_first: bool,
    /// The config and the line that have its entry.
    pub place: (PathBuf, u64),
}

#[derive(Debug, Clone)]
pub enum CaseRecipe {
    Run(Box<GeneratorCall>),
    /// From the problem's own generator or, with a condition, from its format.
    Draw(Option<String>),
    /// From its format, in a size or a shape, and perhaps under a condition.
    Shaped(DrawRequest, Option<String>),
}
