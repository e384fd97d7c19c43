//! The built-in problem: Snake. `docs/snake.md` states its rules.
//!
//! The rules are written once, in `engine`, and everything else here drives that. Nothing in this
//! module reads a file or prints. An input is bytes, with any BOM or UTF-16 already decoded.

mod engine;
mod game;
mod mistake;
mod read;
#[cfg(test)]
mod tests;

pub use game::Game;
pub use mistake::{Evidence, Mistake, read_answer};
pub use read::{Fault, resembles, validate};

/// The second in which the game ends. Forgives what [`Game::parse`] forgives.
pub fn solve(input: &[u8]) -> Result<u64, Fault> {
    Ok(Game::parse(input)?.answer())
}
