//! The input format: a few lines that read like a statement's "Input" section, and all that
//! follows from them. `docs/input-format.md` describes the notation.
//!
//! `parse` makes a [`Format`] of the text. `read`, `generate` and `shrink` each walk its steps,
//! and share an `EvalState` that evaluates its expressions and runs its checks. `standalone.py` is
//! the reader in Python. `draft` finds a format for some inputs.

mod analyse;
mod arithmetic;
mod bounds;
mod draft;
mod expr;
mod generate;
mod graph;
mod list;
mod model;
mod number;
mod parse;
mod reach;
mod read;
mod shrink;
mod standalone;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod violation;

pub use self::bounds::{Bound, Gap};
pub use self::draft::{draft, guess};
pub use self::generate::{DrawRequest, Shape, Size};
pub use self::model::Format;
pub use self::reach::Reach;
pub use self::shrink::Parsed;
pub use self::violation::Violation;
