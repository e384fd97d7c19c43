//! Generating games by steering a snake and writing down what it did.
//!
//! A uniformly random input nearly always runs straight into the first wall. Here a pilot keeps
//! the snake alive, lays apples in its way, and aims it at its own tail or just past it.
//!
//! A seed names a game for good: any change to the order of the rng changes every game.

use super::cells::Cells;
use super::engine::{Move, Snake};
use super::game::{Cell, Game, Hand, START, STATED, Turn};
use crate::base::random::Rng;

/// The size at which [`generate`] reaches every limit of the problem.
pub const FULL_SIZE: u32 = STATED.side;

/// The largest board that the longest snake can fill.
pub(super) const MAX_FILLABLE_SIDE: u32 = (STATED.apples + 1).isqrt();

/// The size for a search's attempt, counted from 0: tiny at first, then mostly the full mix.
pub fn size_for_attempt(attempt: u64) -> u32 {
    match attempt {
        0..160 => 2 + attempt as u32 / 20,
        _ if attempt.is_multiple_of(4) => 3 + (attempt / 4 % 16) as u32,
        _ => FULL_SIZE,
    }
}

/// A valid game, the same for one seed and size on every machine.
///
/// Its side is at most `size`, which is taken as 2 to [`FULL_SIZE`]; it has at most twice as many
/// apples and turns.
pub fn generate(seed: u64, size: u32) -> Game {
    let size = size.clamp(2, FULL_SIZE);
    let mut rng = Rng::new(seed);
    let side = if rng.one_in(12) { size.min(MAX_FILLABLE_SIDE) } else { rng.edgy(2, size) };
    let apples = rng.edgy(0, STATED.apples.min(2 * size).min(side * side - 1));
    let turns = rng.edgy(1, STATED.turns.min(2 * size));
    let mut pilot = Pilot::new(rng, side, apples, turns);
    pilot.fly();
    pilot.scatter_apples(apples as usize);
    pilot.add_late_turns(turns, size * size);
    pilot.game
}

/// Games on small boards as inputs, the shortest first. Most bugs fail one of them.
pub fn small_games() -> Vec<Vec<u8>> {
    let games = (0..400).map(|seed| generate(seed, 2 + seed as u32 % 4));
    let mut inputs = Vec::from_iter(games.map(|game| game.to_string().into_bytes()));
    inputs.sort_by_key(Vec::len);
    inputs
}

/// How the pilot chooses turns when nothing is in the way.
#[derive(Clone, Copy)]
enum Route {
    /// It does not: laps of the board, or a spiral while the snake keeps growing.
    Straight,
    /// At random, after runs of at most this length.
    Wander(u32),
    /// It goes right and then down by `approach`, and from there round a rectangle.
    Laps { approach: [u32; 2], sides: [u32; 2] },
}

struct Pilot {
    rng: Rng,
    game: Game,
    snake: Snake,
    /// An apple can be laid only where the head has never been, or it would change the past.
    visited: Cells,
    route: Route,
    /// The side that laps go round, and that is tried first to avoid a crash.
    hand: Hand,
    /// The turn that the route asks for next.
    wish: Option<Turn>,
    turns_left: u32,
    /// Whether the last three turns curl the head back to the tail.
    curls: bool,
    /// One in this many chances to run into the body is taken.
    caution: u32,
    meals_left: u32,
    first_meal: u32,
    /// One in this many new cells gets an apple.
    meal_spacing: u32,
}

impl Pilot {
    fn new(mut rng: Rng, side: u32, apples: u32, turns: u32) -> Self {
        let turns_left = if rng.one_in(3) { rng.edgy(0, turns) } else { turns };
        let mut pilot = Self {
            game: Game { side: side as i32, apples: Vec::new(), turns: Vec::new() },
            snake: Snake::new(side as i32, &[], None),
            visited: Cells::new(side as i32, [START]),
            route: Route::Straight,
            hand: rng.pick(&[Hand::Left, Hand::Right]),
            wish: None,
            turns_left,
            curls: rng.one_in(2),
            caution: rng.pick(&[3, 20, u32::MAX]),
            meals_left: if rng.one_in(4) { rng.between(0, apples) } else { apples },
            first_meal: 0,
            meal_spacing: rng.pick(&[1, 1, 2, 3]),
            rng,
        };
        match pilot.rng.between(0, 7) {
            0..=1 => pilot.caution = u32::MAX,
            2..=4 => pilot.route = Route::Wander(pilot.rng.edgy(1, side)),
            _ => pilot.plan_laps(side, apples),
        }
        pilot
    }

    /// Plans a snake that just fits its lap, or is one cell too long for it.
    fn plan_laps(&mut self, side: u32, apples: u32) {
        let rng = &mut self.rng;
        // Turning left, the lap lies to the right of the approach, which leaves column 1.
        let room = (side - 1 - u32::from(self.hand == Hand::Left)).max(1);
        let half_lap = (apples / 2 + rng.between(0, 1)).max(2);
        let width = rng.between(1, room.min(half_lap - 1));
        let height = (half_lap - width).min(side - 1);
        let right = rng.edgy(0, room - width) + if self.hand == Hand::Left { 1 } else { width };
        let down = rng.edgy(0, side - 1 - height);
        self.route = Route::Laps { approach: [right, down + height], sides: [width, height] };
        self.meals_left = apples.min(2 * (width + height) - rng.between(1, 2));
        self.first_meal = rng.pick(&[0, right + down]);
        self.meal_spacing = 1;
        self.caution = 1;
    }

    fn fly(&mut self) {
        self.wish = self.next_wish();
        loop {
            self.lay_apple();
            if self.snake.advance().is_fatal() {
                return;
            }
            if let Some(hand) = self.steer() {
                self.snake.heading = self.snake.heading.turned(hand);
                self.game.turns.push(Turn { second: self.snake.second, hand });
                self.turns_left -= 1;
                self.wish = self.next_wish();
            }
        }
    }

    fn lay_apple(&mut self) {
        let cell = self.snake.ahead();
        let fresh = self.snake.obstacle(cell).is_none() && self.visited.insert(cell);
        let hungry = self.meals_left > 0 && self.snake.second >= self.first_meal;
        if fresh && hungry && !self.is_curling() && self.rng.one_in(self.meal_spacing) {
            self.meals_left -= 1;
            self.snake.apples.insert(cell);
            self.game.apples.push(cell);
        }
    }

    fn is_curling(&self) -> bool {
        self.curls && self.turns_left < 3 && !self.game.turns.is_empty()
    }

    fn next_wish(&mut self) -> Option<Turn> {
        let made = &self.game.turns;
        let (run, hand) = match self.route {
            // Back alongside the body, as far as the tail or one cell further, and into it.
            _ if self.is_curling() => {
                let to_tail = (self.snake.body.len() as u32 / 2).max(2) - 1;
                let back = to_tail + u32::from(self.rng.one_in(3));
                (if self.turns_left == 2 { 1 } else { back }, made[made.len() - 1].hand)
            }
            Route::Straight => return None,
            Route::Wander(longest) => {
                let run = self.rng.between(1, longest);
                (run, if self.rng.one_in(3) { self.hand.other() } else { self.hand })
            }
            Route::Laps { approach, sides } => match made.len() {
                0 => (approach[0], Hand::Right),
                1 => (approach[1], self.hand),
                count => (sides[count % 2], self.hand),
            },
        };
        Some(Turn { second: self.snake.second + run, hand })
    }

    /// The turn to make now, if any: the wish where it is safe, or else a way out.
    fn steer(&mut self) -> Option<Hand> {
        if self.turns_left == 0 {
            return None;
        }
        let wish = self.wish.filter(|wish| wish.second <= self.snake.second).map(|wish| wish.hand);
        // Now and then the last turn is made blindly, so that some lead straight into a wall.
        if self.turns_left == 1 && wish.is_some() && self.rng.one_in(2) {
            return wish;
        }
        let choices = [wish, None, Some(self.hand), Some(self.hand.other())];
        choices.into_iter().find(|&choice| self.dares(choice)).unwrap_or(wish)
    }

    fn dares(&mut self, choice: Option<Hand>) -> bool {
        let Snake { head, heading, .. } = self.snake;
        let cell = head.next(choice.map_or(heading, |hand| heading.turned(hand)));
        match self.snake.obstacle(cell) {
            None => true,
            Some(Move::HitBody) => self.is_curling() || self.rng.one_in(self.caution),
            Some(_) => false,
        }
    }

    /// Adds apples that the snake never reaches, unless it reads them wrongly.
    fn scatter_apples(&mut self, count: usize) {
        let side = self.game.side as u32;
        // The path may have left too few cells, so the tries are bounded.
        for _ in 0..8 * count {
            if self.game.apples.len() == count {
                break;
            }
            let [row, column] = [(); 2].map(|()| self.rng.edgy(1, side) as i32);
            if self.visited.insert(Cell { row, column }) {
                self.game.apples.push(Cell { row, column });
            }
        }
        if !self.rng.one_in(4) {
            self.rng.shuffle(&mut self.game.apples);
        }
    }

    /// Adds turns that come too late, from the fatal second on.
    fn add_late_turns(&mut self, count: u32, latest: u32) {
        let missing = count - self.game.turns.len() as u32;
        // No run is longer than 99, so each turn not made leaves room for a late one.
        let latest = latest.max(self.snake.second + missing);
        let mut earliest = self.snake.second;
        for still_to_add in (0..missing).rev() {
            let second = self.rng.edgy(earliest, latest - still_to_add);
            let hand = self.rng.pick(&[Hand::Left, Hand::Right]);
            self.game.turns.push(Turn { second, hand });
            earliest = second + 1;
        }
    }
}
