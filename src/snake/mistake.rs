//! The modelled mistakes. `engine` plays them.

use std::fmt;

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
