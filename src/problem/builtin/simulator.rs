//! Snake as what knows the answers.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::parse;
use crate::error::Result;
use crate::snake::{self, Evidence, Replay, View};

/// Plays the game inside the grader. It displays as the game's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simulator;

impl fmt::Display for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("Snake")
    }
}

impl Simulator {
    /// Fails if the input has no right answer.
    pub fn accept(self, input: &[u8]) -> Result<()> {
        parse(input).map(drop)
    }

    /// The reference: the answer to an input, as a program should print it.
    pub fn solve(self, input: &[u8]) -> Result<Vec<u8>> {
        Ok(format!("{}\n", parse(input)?.answer()).into_bytes())
    }

    /// A picture of the moment at which `output` is wrong, and a sentence on it.
    pub fn scene(self, input: &[u8], output: &[u8]) -> Option<(Vec<String>, String)> {
        let view = View { width: 64, height: 12, colour: false };
        let mut explained = snake::explain(&parse(input).ok()?, snake::read_answer(output), view);
        explained.board.push(snake::LEGEND.into());
        Some((explained.board, explained.sentence))
    }

    /// The game as data for a page to draw.
    pub fn replay(self, input: &[u8]) -> Option<serde_json::Value> {
        serde_json::to_value(Replay::of(&parse(input).ok()?)).ok()
    }

    /// What these pairs of input and output say of a program's mistake. `None` if one is missing
    /// or holds no answer.
    pub fn clues(self, runs: impl Iterator<Item = Option<(Vec<u8>, Vec<u8>)>>) -> Option<Clues> {
        let mut evidence = Evidence::default();
        for run in runs {
            let (input, output) = run?;
            evidence = evidence.with(&parse(&input).ok()?, Some(snake::read_answer(&output)?));
        }
        Some(Clues(evidence))
    }
}

/// Which modelled mistakes fit a program's answers. Its stored form is of one version only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clues(Evidence);

impl Clues {
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(self.0.merge(other.0))
    }

    /// The one mistake that fits, if there is one. The phrase completes "the answers match".
    pub fn diagnosis(self) -> Option<String> {
        self.0.diagnosis().map(|mistake| mistake.to_string())
    }
}
