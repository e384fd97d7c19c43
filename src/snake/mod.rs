//! The built-in problem: Snake. `docs/snake.md` states its rules.
//!
//! The rules are written once, in `engine`, and everything else here drives that. Nothing in this
//! module reads a file or prints. An input is bytes, with any BOM or UTF-16 already decoded.

mod cells;
mod coverage;
mod engine;
mod frame;
mod game;
mod generate;
mod goal;
mod mistake;
mod read;
mod replay;
#[cfg(test)]
mod tests;

pub use coverage::{Coverage, Gap, GapKind};
pub use frame::{Explanation, Frames, LEGEND, View, explain};
pub use game::Game;
pub use generate::{FULL_SIZE, generate, size_for_attempt, small_games};
pub use mistake::{Evidence, Mistake, read_answer};
pub use read::{FORMAT, validate};
pub use replay::Replay;
