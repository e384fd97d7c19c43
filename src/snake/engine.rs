//! The rules of Snake, and each modelled mistake as a departure from them.
//!
//! A step takes constant time.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::cells::Cells;
use super::game::{Cell, Game, Heading, START, Turn};
use super::mistake::Mistake::{self, *};

/// What one second brought.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Move {
    Moved,
    Ate,
    HitWall,
    HitBody,
}

impl Move {
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::HitWall | Self::HitBody)
    }
}

/// The board at one second. A fatal step counts its second and leaves the rest as it was.
pub(super) struct Snake {
    pub second: u32,
    pub head: Cell,
    pub heading: Heading,
    /// From the tail to the head.
    pub body: VecDeque<Cell>,
    pub apples: Cells,
    occupied: Cells,
    rows: RangeInclusive<i32>,
    columns: RangeInclusive<i32>,
    mistake: Option<Mistake>,
}

impl Snake {
    pub fn new(side: i32, apples: &[Cell], mistake: Option<Mistake>) -> Self {
        let place = |&Cell { row, column }: &Cell| match mistake {
            Some(RowAndColumnSwapped) => Cell { row: column, column: row },
            Some(ApplesFromZero) => Cell { row: row + 1, column: column + 1 },
            _ => Cell { row, column },
        };
        let (rows, columns) = match mistake {
            Some(TopWallTooFar) => (0..=side, 1..=side),
            Some(BottomWallTooFar) => (1..=side + 1, 1..=side),
            Some(LeftWallTooFar) => (1..=side, 0..=side),
            Some(RightWallTooFar) => (1..=side, 1..=side + 1),
            Some(BoardFromZero) => (0..=side, 0..=side),
            Some(BoardTooLarge) => (1..=side + 1, 1..=side + 1),
            Some(BoardTooSmall) => (1..=side - 1, 1..=side - 1),
            _ => (1..=side, 1..=side),
        };
        let mut body = VecDeque::with_capacity(apples.len() + 1);
        body.push_back(START);
        let occupied = Cells::new(side, (mistake != Some(StartNotMarked)).then_some(START));
        let apples = Cells::new(side, apples.iter().map(place));
        let heading = Heading::Right;
        Self { second: 0, head: START, heading, body, apples, occupied, rows, columns, mistake }
    }

    /// What moving the head to `cell` would hit.
    pub fn obstacle(&self, cell: Cell) -> Option<Move> {
        if !self.rows.contains(&cell.row) || !self.columns.contains(&cell.column) {
            return Some(Move::HitWall);
        }
        let overlooked = || match self.mistake {
            Some(NoSelfCollision) => true,
            Some(TailMovesFirst) => cell == self.body[0],
            _ => false,
        };
        (self.covers(cell) && !overlooked()).then_some(Move::HitBody)
    }

    pub fn covers(&self, cell: Cell) -> bool {
        self.occupied.contains(cell)
    }

    pub fn ahead(&self) -> Cell {
        self.head.next(self.heading)
    }

    /// Plays one second, up to the turn.
    pub fn advance(&mut self) -> Move {
        self.second += 1;
        let cell = self.ahead();
        if let Some(hit) = self.obstacle(cell) {
            return hit;
        }
        let ate = match self.mistake {
            Some(AppleStays) => self.apples.contains(cell),
            _ => self.apples.remove(cell),
        };
        if !ate && self.mistake != Some(TailStays) {
            self.move_tail();
        }
        self.head = cell;
        self.body.push_back(cell);
        self.occupied.insert(cell);
        if ate { Move::Ate } else { Move::Moved }
    }

    fn move_tail(&mut self) {
        if let Some(tail) = self.body.pop_front()
            && !(self.mistake == Some(StartStaysMarked) && tail == START)
        {
            self.occupied.remove(tail);
        }
    }
}

/// A snake that follows a game's turns.
pub(super) struct Play<'a> {
    pub snake: Snake,
    /// The turns still to come.
    pub turns: &'a [Turn],
    last_turn_second: u32,
}

impl<'a> Play<'a> {
    pub fn new(game: &'a Game, mistake: Option<Mistake>) -> Self {
        let turns = match (mistake, &game.turns[..]) {
            (Some(LastTurnIgnored), [earlier @ .., _]) => earlier,
            (_, all) => all,
        };
        let snake = Snake::new(game.side, &game.apples, mistake);
        let mut play = Self { snake, turns, last_turn_second: 0 };
        play.turn_if_due();
        play
    }

    /// Plays one second. Not to be called again after a fatal step.
    pub fn step(&mut self) -> Move {
        let step = self.snake.advance();
        if !step.is_fatal() {
            self.turn_if_due();
        }
        step
    }

    pub fn has_just_turned(&self) -> bool {
        self.last_turn_second == self.snake.second && self.snake.second > 0
    }

    fn turn_if_due(&mut self) {
        let [turn, later @ ..] = self.turns else { return };
        let snake = &mut self.snake;
        let due = match snake.mistake {
            Some(TurnsEarly) => turn.second - 1,
            Some(TurnsLate) => turn.second + 1,
            Some(TimesAsIntervals) => self.last_turn_second + turn.second,
            _ => turn.second,
        };
        if due == snake.second {
            let swapped = snake.mistake == Some(LeftAndRightSwapped);
            snake.heading =
                snake.heading.turned(if swapped { turn.hand.other() } else { turn.hand });
            self.turns = later;
            self.last_turn_second = due;
        }
    }

    /// Plays to the end, and returns the answer.
    pub fn finish(&mut self) -> u64 {
        let mistake = self.snake.mistake;
        loop {
            let gave_up = mistake == Some(StopsAfterLastTurn) && self.turns.is_empty();
            if gave_up || self.step().is_fatal() {
                break;
            }
        }
        let second = u64::from(self.snake.second);
        match mistake {
            Some(AnswerTooSmall) => second - 1,
            Some(AnswerTooLarge) => second + 1,
            _ => second,
        }
    }
}

impl Game {
    /// The second in which the game ends.
    pub fn answer(&self) -> u64 {
        Play::new(self, None).finish()
    }

    /// What a program with this mistake, and no other, answers.
    pub fn answer_with(&self, mistake: Mistake) -> u64 {
        Play::new(self, Some(mistake)).finish()
    }
}
