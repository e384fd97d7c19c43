//! The modelled mistakes, and telling from a program's answers which one it makes.

use std::fmt;

use super::game::Game;
use super::read::whole_number;

macro_rules! mistakes {
    ($($variant:ident $name:literal $phrase:literal,)*) => {
        /// One way to get the rules wrong. `Display` completes "the answers match ...".
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Mistake { $($variant,)* }

        impl Mistake {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// A short name that is fit for a file.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn phrase(self) -> &'static str {
                match self { $(Self::$variant => $phrase,)* }
            }
        }
    };
}

mistakes! {
    TailMovesFirst "tail-moves-first" "a snake whose tail moves before its head",
    AppleStays "apple-stays" "a game in which an eaten apple stays on the board",
    RowAndColumnSwapped "row-and-column-swapped" "a game with the apples' rows and columns swapped",
    ApplesFromZero "apples-from-zero" "a game that counts the apples' rows and columns from 0",
    LeftAndRightSwapped "left-and-right-swapped" "a snake that has left and right swapped",
    TurnsEarly "turns-early" "a snake that turns one second early",
    TurnsLate "turns-late" "a snake that turns one second late",
    TimesAsIntervals "times-as-intervals" "a game that counts each time from the turn before",
    StopsAfterLastTurn "stops-after-last-turn" "a game that stops when the turns run out",
    LastTurnIgnored "last-turn-ignored" "a snake that ignores the last turn",
    NoSelfCollision "no-self-collision" "a snake that never runs into itself",
    StartNotMarked "start-not-marked" "a game that does not mark the start cell as body",
    StartStaysMarked "start-stays-marked" "a game that never frees the start cell",
    TailStays "tail-stays" "a snake whose tail never leaves its cell",
    TopWallTooFar "top-wall-too-far" "a board whose top wall is one cell too far out",
    BottomWallTooFar "bottom-wall-too-far" "a board whose bottom wall is one cell too far out",
    LeftWallTooFar "left-wall-too-far" "a board whose left wall is one cell too far out",
    RightWallTooFar "right-wall-too-far" "a board whose right wall is one cell too far out",
    BoardFromZero "board-from-zero" "a board that has a row 0 and a column 0",
    BoardTooLarge "board-too-large" "a board with one row and one column too many",
    BoardTooSmall "board-too-small" "a board that lacks its last row and column",
    AnswerTooSmall "answer-too-small" "a count of seconds that is one too small",
    AnswerTooLarge "answer-too-large" "a count of seconds that is one too large",
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.phrase())
    }
}

/// What a program's answers so far say about its mistake. The default is no answers yet.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Evidence {
    /// A bit for each mistake that would have answered some case otherwise.
    ruled_out: u32,
    any_wrong: bool,
}

impl Evidence {
    /// Adds a case, playing only the mistakes that still fit. With no answer, none does.
    #[must_use]
    pub fn with(mut self, game: &Game, answer: Option<u64>) -> Self {
        for mistake in self.fitting() {
            if answer.is_none_or(|answer| answer != game.answer_with(mistake)) {
                self.ruled_out |= 1 << mistake as u32;
            }
        }
        self.any_wrong = self.any_wrong || answer != Some(game.answer());
        self
    }

    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        Self {
            ruled_out: self.ruled_out | other.ruled_out,
            any_wrong: self.any_wrong || other.any_wrong,
        }
    }

    /// The mistake, if some answer is wrong and exactly one mistake gives all the answers.
    pub fn diagnosis(self) -> Option<Mistake> {
        let mut fitting = self.fitting();
        fitting.next().filter(|_| self.any_wrong && fitting.next().is_none())
    }

    fn fitting(self) -> impl Iterator<Item = Mistake> {
        Mistake::ALL.iter().copied().filter(move |&m| self.ruled_out & 1 << m as u32 == 0)
    }
}

/// The number that a program printed, if it printed one and nothing else.
pub fn read_answer(output: &[u8]) -> Option<u64> {
    whole_number(output.trim_ascii()).filter(|&answer| answer < u64::MAX)
}
