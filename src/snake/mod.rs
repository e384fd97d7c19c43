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

pub use coverage::{GapKind, Reached, SuiteGap};
pub use frame::{Explanation, Frames, LEGEND, Viewport, explain};
pub use game::Game;
pub use generate::{FULL_SIZE, generate, size_for_attempt, small_games};
pub use mistake::Mistake;
pub use read::{FORMAT, read_answer, validate};
pub use replay::GameReplay;
