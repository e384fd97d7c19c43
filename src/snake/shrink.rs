//! Smaller games that may fail a program as a larger one did.
//!
//! Every candidate is valid and weighs strictly less than its game, so shrinking ends.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::ops::Range;
use std::sync::LazyLock;

use super::cells::Cells;
use super::coverage::Coverage;
use super::game::{Cell, Game, Hand, Heading, START, Turn};
use super::generate::generate;
use super::replay::Replay;

/// Fresh starts for a game that no edit shrinks, lightest first.
static TINY_GAMES: LazyLock<Vec<Game>> = LazyLock::new(|| {
    let mut games: Vec<_> = (0..400).map(|seed| generate(seed, 2 + seed as u32 % 4)).collect();
    games.sort_by_key(Game::weight);
    games
});

/// The few tiny games that each show something that no lighter one does. Most bugs fail one of
/// them, which saves all the rounds of editing a large game.
static TELLING_GAMES: LazyLock<Vec<Game>> = LazyLock::new(|| {
    let mut covered = Coverage::default();
    let adds_something = |game: &&Game| {
        let before = covered;
        covered = covered.with(game);
        covered != before
    };
    TINY_GAMES.iter().filter(adds_something).cloned().collect()
});

impl Game {
    /// Distinct smaller games, the most promising first, made as they are asked for.
    ///
    /// Take the first that still fails and ask it again. Some candidates come back in later
    /// rounds, so a caller saves runs by remembering those that passed.
    pub fn smaller(&self) -> impl Iterator<Item = Game> + '_ {
        let replay = Replay::of(self);
        let (weight, mut seen) = (self.weight(), HashSet::new());
        let loops = loops(&replay).into_iter().map(|turns| self.without_runs(turns));
        let smaller_boards = halves(self.side as usize - 2).map(|cut| self.with_side_less(cut));
        let apples = chunks(self.apples.len()).map(|apples| self.without_apples(apples));
        let turns = chunks(self.turns.len())
            .flat_map(|turns| [self.without_runs(turns.clone()), self.without_turns(turns)]);
        let bands = chunks(self.side as usize).flat_map(|band| {
            let band = band.start as i32 + 1..band.end as i32 + 1;
            [(&band, &band), (&band, &(0..0)), (&(0..0), &band)]
                .map(|(rows, columns)| self.without_band(rows, columns))
        });
        (TELLING_GAMES.iter().cloned())
            .chain(self.without_the_unused(&replay))
            .chain(loops)
            .chain(smaller_boards)
            .chain(apples)
            .chain(turns)
            .chain(bands.flatten())
            .chain(self.with_a_shorter_run())
            .map(Game::with_some_turn)
            .chain(TINY_GAMES.iter().cloned())
            .filter(move |game| game.weight() < weight && seen.insert(game.clone()))
    }

    /// What a reader has to take in: the board and the lines, and then the size of the numbers.
    fn weight(&self) -> (usize, u64) {
        let times = self.turns.iter().map(|turn| u64::from(turn.second));
        let places = self.apples.iter().map(|apple| (apple.row + apple.column) as u64);
        (self.side as usize + self.apples.len() + self.turns.len(), times.chain(places).sum())
    }

    /// The problem asks for one turn at least; this one comes too late to matter.
    fn with_some_turn(mut self) -> Self {
        if self.turns.is_empty() {
            self.turns.push(Turn { second: self.side as u32, hand: Hand::Right });
        }
        self
    }

    /// Without the apples never eaten, the turns never made, or both.
    fn without_the_unused(&self, replay: &Replay) -> [Self; 3] {
        let apples = self.apples.iter().zip(&replay.apples);
        let eaten = apples.filter(|(_, (_, _, second))| *second > 0).map(|(&apple, _)| apple);
        let fed = Self { apples: eaten.collect(), ..self.clone() };
        let late = replay.path.len() - 2..self.turns.len();
        [fed.without_turns(late.clone()), self.without_turns(late), fed]
    }

    fn without_apples(&self, apples: Range<usize>) -> Self {
        let mut game = self.clone();
        game.apples.drain(apples);
        game
    }

    fn without_turns(&self, turns: Range<usize>) -> Self {
        let mut game = self.clone();
        game.turns.drain(turns);
        game
    }

    /// Without these turns and the runs that lead to them, so that later turns come earlier.
    fn without_runs(&self, turns: Range<usize>) -> Self {
        let saved = self.run_start(turns.end) - self.run_start(turns.start);
        self.without_turns(turns.clone()).hastened(turns.start, saved)
    }

    fn with_a_shorter_run(&self) -> impl Iterator<Item = Self> + '_ {
        self.turns.iter().enumerate().flat_map(move |(index, turn)| {
            let slack = turn.second - self.run_start(index) - 1;
            halves(slack as usize).map(move |saved| self.clone().hastened(index, saved as u32))
        })
    }

    /// The second in which the run that leads to a turn starts.
    fn run_start(&self, turn: usize) -> u32 {
        self.turns[..turn].last().map_or(0, |previous| previous.second)
    }

    fn hastened(mut self, first_turn: usize, seconds: u32) -> Self {
        self.turns[first_turn..].iter_mut().for_each(|turn| turn.second -= seconds);
        self
    }

    fn with_side_less(&self, cut: usize) -> Self {
        let mut game = Self { side: self.side - cut as i32, ..self.clone() };
        game.apples.retain(|apple| apple.row.max(apple.column) <= game.side);
        game
    }

    /// Cuts rows and columns out, and closes the path and the apples up over the cut. The board
    /// shrinks as far as it stays square. `None` if a run or the board would vanish.
    fn without_band(&self, rows: &Range<i32>, columns: &Range<i32>) -> Option<Self> {
        let close = |at: i32, band: &Range<i32>| at - (at.clamp(band.start, band.end) - band.start);
        let side = self.side - rows.len().min(columns.len()) as i32;
        if side < 2 {
            return None;
        }
        let moved =
            |cell: Cell| Cell { row: close(cell.row, rows), column: close(cell.column, columns) };
        let mut taken = Cells::new(side, [START]);
        let mut apples: Vec<_> = self.apples.iter().map(|&apple| moved(apple)).collect();
        apples.retain(|&apple| apple.row.max(apple.column) <= side && taken.insert(apple));

        let (mut from, mut heading, mut second) = (START, Heading::Right, 0);
        let mut turns = Vec::with_capacity(self.turns.len());
        for (index, turn) in self.turns.iter().enumerate() {
            let to = from.moved(heading, (turn.second - self.run_start(index)) as i32);
            let (start, end) = (moved(from), moved(to));
            if start == end {
                return None;
            }
            second += start.row.abs_diff(end.row) + start.column.abs_diff(end.column);
            turns.push(Turn { second, hand: turn.hand });
            (from, heading) = (to, heading.turned(turn.hand));
        }
        Some(Self { side, apples, turns })
    }
}

/// Ranges of turns after which the snake is where it was, heading the same way; longest first.
fn loops(replay: &Replay) -> Vec<Range<usize>> {
    let mut first_visits = HashMap::new();
    let mut loops = Vec::new();
    for (turns_made, run) in replay.path.windows(2).enumerate() {
        let ((row, column, _), (next_row, next_column, _)) = (run[0], run[1]);
        let state = (row, column, next_row.cmp(&row), next_column.cmp(&column));
        let first = *first_visits.entry(state).or_insert(turns_made);
        loops.extend((first < turns_made).then_some(first..turns_made));
    }
    loops.sort_by_key(|turns| std::cmp::Reverse(turns.len()));
    loops
}

/// `count`, its half, and so on down to 1.
fn halves(count: usize) -> impl Iterator<Item = usize> {
    successors(Some(count), |count| Some(count / 2)).take_while(|&count| count > 0)
}

/// All of `0..count`, its halves, its quarters and so on; the later ones of a size first.
fn chunks(count: usize) -> impl Iterator<Item = Range<usize>> {
    halves(count).flat_map(move |size| {
        (1..=count).rev().step_by(size).map(move |end| end.saturating_sub(size)..end)
    })
}
