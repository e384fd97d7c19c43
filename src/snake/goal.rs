//! The rule situations and bounds that a strong suite reaches.
//!
//! An apple changes the answer only through a collision, so the goals about apples ask for a game
//! that ends on the tail's own cell: one apple fewer and the snake would have lived.

use super::cells::Cells;
use super::engine::{Move, Play};
use super::game::Heading::{Down, Left, Right, Up};
use super::game::{Cell, Game, Hand, Heading, START, STATED, Turn};
use super::generate::MAX_FILLABLE_SIDE;

/// Something that a case can reach.
pub(super) struct Goal {
    /// Fit for a file.
    pub name: &'static str,
    /// Completes "no case has ...".
    pub phrase: &'static str,
    pub reached: fn(&GameFacts) -> bool,
}

const fn goal(name: &'static str, phrase: &'static str, reached: fn(&GameFacts) -> bool) -> Goal {
    Goal { name, phrase, reached }
}

#[rustfmt::skip]
pub(super) const SITUATIONS: &[Goal] = &[
    goal("top-wall", "a crash into the top wall", |f| f.hits_wall(Up)),
    goal("bottom-wall", "a crash into the bottom wall", |f| f.hits_wall(Down)),
    goal("left-wall", "a crash into the left wall", |f| f.hits_wall(Left)),
    goal("right-wall", "a crash into the right wall", |f| f.hits_wall(Right)),
    goal("bite-heading-up", "a crash into the body, heading up", |f| f.bites(Up)),
    goal("bite-heading-down", "a crash into the body, heading down", |f| f.bites(Down)),
    goal("bite-heading-left", "a crash into the body, heading left", |f| f.bites(Left)),
    goal("bite-heading-right", "a crash into the body, heading right", |f| f.bites(Right)),
    goal("bite-before-the-tail", "a crash into the body, not at its tail",
        |f| f.hits_body && !f.hits_tail),
    goal("bite-without-a-turn", "a crash into the body on a straight run",
        |f| f.hits_body && !f.turns_at(f.end - 1)),
    goal("bite-of-the-tail", "a crash into the cell that the tail is about to leave",
        |f| f.hits_tail),
    goal("bite-just-after-an-apple", "a crash into the tail one second after an apple",
        |f| f.hits_tail && f.meals.last().is_some_and(|meal| meal.0 == f.end - 1)),
    goal("bite-of-the-start", "a crash into the start cell before the tail has moved",
        |f| f.hits_tail && f.meals.len() as u32 == f.end - 1),
    goal("chase-of-the-tail", "a move into the cell that the tail has just left",
        |f| f.longest_chase > 0),
    goal("return-to-the-start", "a safe return to the start cell", |f| f.returns_to_start),
    goal("eaten-apple-revisited", "a return to the cell of an eaten apple", |f| f.revisits_apple),
    goal("apple-left-uneaten", "an apple that is never eaten",
        |f| f.meals.len() < f.game.apples.len()),
    goal("apples-out-of-order", "apples that matter, eaten in another order than listed",
        |f| f.hits_tail && f.meals.len() == f.game.apples.len()
            && f.meals.iter().zip(&f.game.apples).any(|(meal, &apple)| meal.1 != apple)),
    goal("turn-on-an-apple", "a turn in the second in which an apple is eaten",
        |f| f.meals.iter().any(|meal| f.turns_at(meal.0))),
    goal("turns-back-to-back", "turns in consecutive seconds",
        |f| f.made.windows(2).any(|pair| pair[0].second + 1 == pair[1].second)),
    goal("turn-at-the-fatal-second", "a turn due in the fatal second", |f| f.turns_at(f.end)),
    goal("turn-after-the-end", "a turn due after the game has ended", |f| f.latest_turn() > f.end),
    goal("long-run-after-the-last-turn", "ten seconds or more after the last turn",
        |f| f.latest_turn() + 10 <= f.end),
    goal("every-turn-in-every-heading", "both turns made in all four headings",
        |f| f.kinds_of_turn == u8::MAX),
    goal("times-of-every-length", "turns made at times of one, two, three and four digits",
        |f| (0..4).all(|log| f.made.iter().any(|turn| turn.second.ilog10() == log))),
];

#[rustfmt::skip]
pub(super) const BOUNDS: &[Goal] = &[
    goal("smallest-board", "N = 2", |f| f.game.side == 2),
    goal("no-apples", "K = 0", |f| f.game.apples.is_empty()),
    goal("one-turn", "L = 1", |f| f.game.turns.len() == 1),
    goal("earliest-turn", "X = 1", |f| f.turns_at(1)),
    goal("latest-turn", "X = 10000", |f| f.turns_at(STATED.second)),
    goal("largest-input", "N, K and L all 100, with X = 10000",
        |f| f.on_largest_board() && f.game.apples.len() == STATED.apples as usize
            && f.game.turns.len() == STATED.turns as usize && f.turns_at(STATED.second)),
    goal("largest-board-top-wall", "N = 100 and a crash into the top wall's far end",
        |f| f.on_largest_board() && f.hits_wall(Up) && f.head.column == f.game.side),
    goal("largest-board-bottom-wall", "N = 100 and a crash into the bottom wall's far end",
        |f| f.on_largest_board() && f.hits_wall(Down) && f.head.column == f.game.side),
    goal("largest-board-left-wall", "N = 100 and a crash into the left wall's far end",
        |f| f.on_largest_board() && f.hits_wall(Left) && f.head.row == f.game.side),
    goal("largest-board-right-wall", "N = 100 and a crash into the right wall's far end",
        |f| f.on_largest_board() && f.hits_wall(Right) && f.head.row == f.game.side),
    goal("apple-in-the-first-row", "an apple that matters in row 1",
        |f| f.needs_apple(|apple| apple.row == 1)),
    goal("apple-in-the-first-column", "an apple that matters in column 1",
        |f| f.needs_apple(|apple| apple.column == 1)),
    goal("apple-in-the-last-cell", "an apple that matters in row 100, column 100",
        |f| f.needs_apple(|apple| apple.row.min(apple.column) == STATED.side as i32)),
    goal("hundredth-apple-matters", "K = 100 with a last apple that matters",
        |f| f.needs_apple(|apple| f.game.apples.get(STATED.apples as usize - 1) == Some(&apple))),
    goal("hundredth-turn-is-made", "L = 100 with every turn made",
        |f| f.made.len() == STATED.turns as usize),
    goal("no-turn-is-made", "a game that ends before its first turn", |f| f.made.is_empty()),
    goal("most-left-turns", "98 more left turns than right turns", |f| f.winding() <= -98),
    goal("most-right-turns", "100 right turns", |f| f.winding() >= STATED.turns as i32),
    goal("shortest-game", "the smallest answer, 2", |f| f.end == 2),
    goal("longest-game", "the largest answer, 10000", |f| f.end == STATED.second),
    goal("longest-game-of-the-longest-snake", "the answer 10000 with a snake of 101 cells",
        |f| f.end == STATED.second && f.length() == STATED.apples + 1),
    goal("shortest-game-on-largest-board", "N = 100 and the answer 2",
        |f| f.on_largest_board() && f.end == 2),
    goal("longest-game-on-smallest-board", "N = 2 and the answer 102",
        |f| f.game.side == 2 && f.end == STATED.turns + 2),
    goal("late-bite", "a crash into the tail after second 9000", |f| f.hits_tail && f.end > 9000),
    goal("longest-snake-bites", "a snake of 101 cells that runs into itself",
        |f| f.hits_body && f.length() == STATED.apples + 1),
    goal("longest-snake-chases-its-tail", "a snake of 101 cells right behind its tail",
        |f| f.longest_chase == STATED.apples + 1),
    goal("longest-bite-of-the-tail", "a snake of 100 cells that runs into its tail",
        |f| f.hits_tail && f.length() == STATED.apples),
    goal("largest-full-board", "a snake that fills a board of side 10",
        |f| f.game.side as u32 == MAX_FILLABLE_SIDE
            && f.length() == MAX_FILLABLE_SIDE.pow(2)),
];

/// What happened in one game.
pub(super) struct GameFacts<'a> {
    game: &'a Game,
    pub end: u32,
    /// Where the head was, and pointed, before the fatal move.
    head: Cell,
    heading: Heading,
    hits_body: bool,
    hits_tail: bool,
    /// The turns that came in time.
    made: &'a [Turn],
    /// A bit for each pair of a heading and a turn out of it.
    kinds_of_turn: u8,
    /// The second and place of each apple eaten.
    meals: Vec<(u32, Cell)>,
    revisits_apple: bool,
    returns_to_start: bool,
    /// The greatest length at which the head entered the cell that the tail had just left.
    longest_chase: u32,
}

impl<'a> GameFacts<'a> {
    pub fn of(game: &'a Game) -> Self {
        let mut play = Play::new(game, None);
        let (mut meals, mut eaten) = (Vec::new(), Cells::new(game.side, []));
        let (mut revisits_apple, mut returns_to_start, mut longest_chase) = (false, false, 0);
        let mut vacated = None;
        let hit = loop {
            let tail = play.snake.body[0];
            let step = play.step();
            if step.is_fatal() {
                break step;
            }
            let head = play.snake.head;
            revisits_apple = revisits_apple || eaten.contains(head);
            returns_to_start |= head == START;
            if vacated == Some(head) {
                longest_chase = play.snake.body.len() as u32;
            }
            vacated = (step == Move::Moved).then_some(tail);
            if step == Move::Ate {
                meals.push((play.snake.second, head));
                eaten.insert(head);
            }
        };
        let made = &game.turns[..game.turns.len() - play.turns.len()];
        let note = |(kinds, heading): (u8, Heading), turn: &Turn| {
            (kinds | 1 << (2 * heading as u8 + turn.hand as u8), heading.turned(turn.hand))
        };
        Self {
            game,
            end: play.snake.second,
            head: play.snake.head,
            heading: play.snake.heading,
            hits_body: hit == Move::HitBody,
            hits_tail: play.snake.ahead() == play.snake.body[0],
            made,
            kinds_of_turn: made.iter().fold((0, Right), note).0,
            meals,
            revisits_apple,
            returns_to_start,
            longest_chase,
        }
    }

    fn hits_wall(&self, heading: Heading) -> bool {
        !self.hits_body && self.heading == heading
    }

    fn bites(&self, heading: Heading) -> bool {
        self.hits_body && self.heading == heading
    }

    fn needs_apple(&self, wanted: impl Fn(Cell) -> bool) -> bool {
        self.hits_tail && self.meals.iter().any(|meal| wanted(meal.1))
    }

    fn turns_at(&self, second: u32) -> bool {
        self.game.turns.binary_search_by_key(&second, |turn| turn.second).is_ok()
    }

    fn latest_turn(&self) -> u32 {
        self.game.turns.last().map_or(0, |turn| turn.second)
    }

    /// Right turns less left turns.
    fn winding(&self) -> i32 {
        self.made.iter().map(|turn| if turn.hand == Hand::Right { 1 } else { -1 }).sum()
    }

    fn length(&self) -> u32 {
        self.meals.len() as u32 + 1
    }

    fn on_largest_board(&self) -> bool {
        self.game.side == STATED.side as i32
    }
}
