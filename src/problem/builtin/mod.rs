//! Problems whose roles the grader fills itself. This is the only place that ties Snake to them.
//!
//! Inputs and outputs are bytes here, so that callers treat a built-in role like an external one.

mod strength;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::snake::{self, Coverage, Evidence, Fault, Game, Replay, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    Snake,
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("Snake")
    }
}

impl Builtin {
    /// What is assumed where there is nothing else at all.
    pub const DEFAULT: Self = Self::Snake;
    /// Callers read one byte more than this of an input, and no further.
    pub const MAX_INPUT: usize = 16 << 20;

    /// Fails if the input has no right answer.
    pub fn accept(self, input: &[u8]) -> Result<()> {
        parse(input).map(drop)
    }

    /// The reference: the answer to an input, as a program should print it.
    pub fn solve(self, input: &[u8]) -> Result<Vec<u8>> {
        Ok(format!("{}\n", parse(input)?.answer()).into_bytes())
    }

    /// The validator: fails unless the input has the problem's exact layout and limits.
    pub fn validate(self, input: &[u8]) -> Result<()> {
        snake::validate(input).map_err(refusal)
    }

    /// The generator: a valid input of any size up to the limits, the same for a seed everywhere.
    pub fn generate(self, seed: u64) -> Vec<u8> {
        written(&snake::generate(seed, snake::FULL_SIZE))
    }

    /// As [`Self::generate`], but tiny in the first attempts of a search, which count from 0.
    pub fn generate_for_search(self, seed: u64, attempt: u64) -> Vec<u8> {
        written(&snake::generate(seed, snake::size_for_attempt(attempt)))
    }

    /// Named inputs that between them test all that `inputs` do not.
    pub fn missing(
        self,
        inputs: impl Iterator<Item = Result<Vec<u8>>>,
    ) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let mut coverage = Coverage::default();
        for input in inputs {
            if let Some(game) = within_limits(&input?) {
                coverage = coverage.with(&game);
            }
        }
        Ok(coverage.fill().iter().map(|(gap, game)| (gap.name, written(game))).collect())
    }

    /// The shrinker: lets `choose` draw on valid inputs that are smaller than `input`, the most
    /// promising first. Some of them are offered again for the one that is chosen.
    pub fn shrink<T>(
        self,
        input: &[u8],
        choose: impl FnOnce(&mut dyn Iterator<Item = Vec<u8>>) -> T,
    ) -> Result<T> {
        Ok(choose(&mut parse(input)?.smaller().map(|game| written(&game))))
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

fn parse(input: &[u8]) -> Result<Game> {
    if input.len() > Builtin::MAX_INPUT {
        return Err(Error::new("too long for a Snake input: the limit is 16 MiB"));
    }
    Game::parse(input).map_err(refusal)
}

/// The game of an input that counts as a test, however it is spaced.
fn within_limits(input: &[u8]) -> Option<Game> {
    parse(input).ok().filter(|game| snake::validate(&written(game)).is_ok())
}

fn written(game: &Game) -> Vec<u8> {
    game.to_string().into_bytes()
}

fn refusal(fault: Fault) -> Error {
    Error::new(format_args!("column {}: {}", fault.column, fault.cause)).on_line(fault.line)
}
