//! A game as its input states it, and the geometry of the board.

use std::fmt;

/// The values that an input may hold.
pub(super) struct GameLimits {
    pub side: u32,
    pub apples: u32,
    pub fewest_turns: u32,
    pub turns: u32,
    pub second: u32,
}

/// The problem's own limits, which the validator enforces.
pub(super) const STATED: GameLimits =
    GameLimits { side: 100, apples: 100, fewest_turns: 1, turns: 100, second: 10_000 };

/// What the simulator still answers.
pub(super) const SIMULATED: GameLimits = GameLimits {
    side: 10_000,
    apples: 100_000,
    fewest_turns: 0,
    turns: 100_000,
    second: 10_000_000,
};

pub(super) const START: Cell = Cell { row: 1, column: 1 };

/// A parsed input. `Display` writes it in the form that the validator accepts.
///
/// Apples are distinct, on the board and not at the start; the turns' seconds rise from 1.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Game {
    pub(super) side: i32,
    pub(super) apples: Vec<Cell>,
    pub(super) turns: Vec<Turn>,
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.side, self.apples.len())?;
        for apple in &self.apples {
            writeln!(f, "{} {}", apple.row, apple.column)?;
        }
        writeln!(f, "{}", self.turns.len())?;
        for turn in &self.turns {
            writeln!(f, "{} {}", turn.second, turn.hand.letter())?;
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Turn {
    pub second: u32,
    pub hand: Hand,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Hand {
    Left,
    Right,
}

impl Hand {
    pub fn letter(self) -> char {
        if self == Self::Left { 'L' } else { 'D' }
    }

    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    Right,
    Down,
    Left,
    Up,
}

impl Heading {
    const CLOCKWISE: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    pub fn turned(self, hand: Hand) -> Self {
        let quarters = if hand == Hand::Right { 1 } else { 3 };
        Self::CLOCKWISE[(self as usize + quarters) % 4]
    }
}

/// Counted from 1 at the top left. Signed, because a head may leave the board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub row: i32,
    pub column: i32,
}

impl Cell {
    pub fn next(self, heading: Heading) -> Self {
        self.moved(heading, 1)
    }

    pub fn moved(self, heading: Heading, cells: i32) -> Self {
        let (down, right) = [(0, 1), (1, 0), (0, -1), (-1, 0)][heading as usize];
        Self { row: self.row + cells * down, column: self.column + cells * right }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.row, self.column)
    }
}
