//! Snake as a model of its inputs and of its answers.

use std::fmt;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};
use crate::format::{Format, Reach};
use crate::problem::roles::{
    AnswerModel, Clues, Condition, Coverage, Gaps, InputModel, MAX_MODELLED_BYTES,
};
use crate::snake::{self, Game, GameReplay, GapKind, Mistake, Viewport};

#[derive(Debug)]
pub struct SnakeProblem;

impl InputModel for SnakeProblem {
    fn name(&self, job: &str) -> String {
        format!("Snake {job}")
    }

    fn under(self: Arc<Self>, conditions: &[Condition]) -> Result<Arc<dyn InputModel>> {
        conditions.first().map_or(Ok(self), |condition| Err(condition.lacks_format()))
    }

    fn validate(&self, input: &mut dyn Read) -> io::Result<Result<Option<Reach>>> {
        let mut start = Vec::new();
        input.take(MAX_MODELLED_BYTES as u64 + 1).read_to_end(&mut start)?;
        Ok(snake::validate(&start).map(|()| None).map_err(Into::into))
    }

    fn generate(&self, seed: u64, attempt: Option<u64>) -> Result<Vec<u8>> {
        let size = attempt.map_or(snake::FULL_SIZE, snake::size_for_attempt);
        Ok(written(&snake::generate(seed, size)))
    }

    fn format(&self) -> &Format {
        &snake::FORMAT
    }

    fn small_inputs(&self) -> Vec<Vec<u8>> {
        snake::small_games()
    }

    fn coverage(&self) -> Option<Box<dyn Coverage>> {
        Some(Box::new(SnakeCoverage::default()))
    }
}

impl fmt::Display for SnakeProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("Snake")
    }
}

impl AnswerModel for SnakeProblem {
    fn accept(&self, input: &[u8]) -> Result<()> {
        parse(input).map(drop)
    }

    fn solve(&self, input: &[u8]) -> Result<Vec<u8>> {
        Ok(format!("{}\n", parse(input)?.answer()).into_bytes())
    }

    fn scene(&self, input: &[u8], output: &[u8]) -> Option<(Vec<String>, String)> {
        let view = Viewport { width: 64, height: 12, colour: false };
        let mut explained = snake::explain(&parse(input).ok()?, snake::read_answer(output), view);
        explained.board.push(snake::LEGEND.into());
        Some((explained.board, explained.sentence))
    }

    fn replay(&self, input: &[u8]) -> Option<serde_json::Value> {
        serde_json::to_value(GameReplay::of(&parse(input).ok()?)).ok()
    }

    /// It plays only the mistakes that still fit.
    fn add_clue(&self, mut clues: Clues, input: &[u8], output: &[u8]) -> Option<Clues> {
        let (game, answer) = (parse(input).ok()?, snake::read_answer(output)?);
        for (bit, &mistake) in Mistake::ALL.iter().enumerate() {
            if clues.ruled_out & 1 << bit == 0 && answer != game.answer_with(mistake) {
                clues.ruled_out |= 1 << bit;
            }
        }
        clues.any_wrong = clues.any_wrong || answer != game.answer();
        Some(clues)
    }

    fn mistakes(&self) -> Vec<&'static str> {
        Mistake::ALL.iter().map(|mistake| mistake.phrase()).collect()
    }
}

#[derive(Default)]
struct SnakeCoverage(Mutex<snake::Reached>);

impl SnakeCoverage {
    fn so_far(&self) -> MutexGuard<'_, snake::Reached> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Coverage for SnakeCoverage {
    fn add(&self, input: &[u8]) -> bool {
        // An input counts however it is spaced. The game is played with the lock free.
        let game = parse(input).ok().filter(|game| snake::validate(&written(game)).is_ok());
        let before = *self.so_far();
        let after = game.map_or(before, |game| before.with(&game));
        let mut all = self.so_far();
        *all = *all | after;
        all.gaps().is_empty()
    }

    fn gaps(&self) -> Gaps {
        let mut gaps = Gaps::default();
        for gap in self.so_far().gaps() {
            match gap.kind {
                GapKind::Situation => gaps.situations.push(format!("no case has {}", gap.phrase)),
                GapKind::Bound => gaps.bounds.push(format!("no case has {}", gap.phrase)),
                GapKind::Mistake => gaps.mistakes.push(format!("no case catches {}", gap.phrase)),
            }
        }
        gaps
    }

    fn fill(&self) -> Vec<(String, Vec<u8>)> {
        self.so_far().fill().iter().map(|(gap, game)| (gap.name.into(), written(game))).collect()
    }
}

/// `20 of 25 rule situations, 9 of 18 bounds, 23 of 23 mistakes`
impl fmt::Display for SnakeCoverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, open) = (Self::default().gaps(), self.gaps());
        let tally = |all: &[String], open: &[String]| {
            format!("{} of {}", all.len() - open.len(), all.len())
        };
        let situations = tally(&all.situations, &open.situations);
        let (bounds, mistakes) =
            (tally(&all.bounds, &open.bounds), tally(&all.mistakes, &open.mistakes));
        write!(f, "{situations} rule situations, {bounds} bounds, {mistakes} mistakes")
    }
}

fn written(game: &Game) -> Vec<u8> {
    game.to_string().into_bytes()
}

fn parse(input: &[u8]) -> Result<Game> {
    if input.len() > MAX_MODELLED_BYTES {
        return Err(Error::new("too long for a Snake input: the limit is 16 MiB"));
    }
    Ok(Game::parse(input)?)
}
