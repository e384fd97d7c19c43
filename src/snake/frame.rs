//! Drawing a game as lines of text, second by second.
//!
//! Frames are plain ASCII, and colour only repeats what the characters say. Drawing costs the
//! size of the view, whatever the board and the snake.

use std::fmt::Write;
use std::ops::RangeInclusive;

use anstyle::{AnsiColor, Style};

use super::engine::{Move, Play};
use super::game::{Cell, Game, Hand, Heading};
use super::replay::ending;

/// What the characters of a frame mean.
pub const LEGEND: &str = "> head  o body  t tail  @ apple  L D next turn  X crash  # wall";

/// The room for a board, in characters and lines. Less than 12 by 4 is taken as that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    pub colour: bool,
}

/// A game at one second, starting from 0.
pub struct Frames<'a> {
    play: Play<'a>,
    side: i32,
    end: u64,
    last_step: Option<Move>,
}

impl<'a> Frames<'a> {
    pub fn new(game: &'a Game) -> Self {
        Self { play: Play::new(game, None), side: game.side, end: game.answer(), last_step: None }
    }

    pub fn second(&self) -> u64 {
        self.play.snake.second.into()
    }

    /// Moves on one second, unless the game is over.
    pub fn advance(&mut self) -> bool {
        let alive = !self.is_over();
        if alive {
            self.last_step = Some(self.play.step());
        }
        alive
    }

    /// Whether this second is the first or the last, or brought an apple or a turn. Showing only
    /// these keeps a long game short.
    pub fn is_eventful(&self) -> bool {
        self.last_step != Some(Move::Moved) || self.play.has_just_turned()
    }

    /// One line on the state of the game or, in its last second, on why it ends.
    pub fn caption(&self) -> String {
        let snake = &self.play.snake;
        if self.is_over() {
            return ending(snake);
        }
        let (length, heading) = (snake.body.len(), snake.heading);
        let mut caption = format!("Second {}: {}, length {length}", snake.second, snake.head);
        if self.last_step == Some(Move::Ate) {
            caption += ", eats an apple";
        }
        let verb = if self.play.has_just_turned() { "turns to head" } else { "heading" };
        format!("{caption}, {verb} {}.", ["right", "down", "left", "up"][heading as usize])
    }

    /// The board around the head, under a line of column numbers and beside row numbers.
    pub fn draw(&self, view: Viewport) -> Vec<String> {
        let head = self.play.snake.head;
        let margin = self.side.ilog10() as usize + 1;
        let rows = self.window(head.row, view.height.saturating_sub(1));
        let columns = self.window(head.column, view.width.saturating_sub(margin) / 2);
        let mut lines = vec![self.column_numbers(columns.clone(), margin)];
        for row in rows {
            let number = if self.is_inside(row) { row.to_string() } else { String::new() };
            let mut line = format!("{number:>margin$}");
            for column in columns.clone() {
                let (symbol, style) = self.look(Cell { row, column });
                let style = if view.colour { style } else { Style::new() };
                let _ = write!(line, " {style}{symbol}{style:#}");
            }
            lines.push(line);
        }
        lines
    }

    fn is_over(&self) -> bool {
        self.second() == self.end
    }

    fn is_inside(&self, row_or_column: i32) -> bool {
        (1..=self.side).contains(&row_or_column)
    }

    /// As many rows or columns as fit around `centre`, counting the walls.
    fn window(&self, centre: i32, room: usize) -> RangeInclusive<i32> {
        let count = room.clamp(3, self.side as usize + 2) as i32;
        let first = (centre - count / 2).clamp(0, self.side + 2 - count);
        first..=first + count - 1
    }

    /// Each number ends above its column. Where they are wide, only every fifth is shown.
    fn column_numbers(&self, columns: RangeInclusive<i32>, margin: usize) -> String {
        let mut line = String::new();
        for (column, place) in columns.zip(1..) {
            if self.is_inside(column) && (self.side < 10 || column == 1 || column % 5 == 0) {
                let width = margin + 2 * place - line.len();
                let _ = write!(line, "{column:>width$}");
            }
        }
        line
    }

    fn look(&self, cell: Cell) -> (char, Style) {
        let snake = &self.play.snake;
        let green = AnsiColor::Green.on_default();
        if self.is_over() && cell == snake.ahead() {
            ('X', AnsiColor::Red.on_default().bold().invert())
        } else if cell == snake.head {
            (arrow(snake.heading), green.bold())
        } else if snake.covers(cell) {
            (if cell == snake.body[0] { 't' } else { 'o' }, green)
        } else if snake.apples.contains(cell) {
            ('@', AnsiColor::Red.on_default())
        } else if let Some(hand) = self.next_turn_at(cell) {
            (hand.letter(), AnsiColor::Yellow.on_default())
        } else if self.is_inside(cell.row) && self.is_inside(cell.column) {
            ('.', Style::new().dimmed())
        } else {
            ('#', Style::new())
        }
    }

    fn next_turn_at(&self, cell: Cell) -> Option<Hand> {
        let snake = &self.play.snake;
        let turn = self.play.turns.first().filter(|turn| u64::from(turn.second) < self.end)?;
        let place = snake.head.moved(snake.heading, (turn.second - snake.second) as i32);
        (place == cell).then_some(turn.hand)
    }
}

fn arrow(heading: Heading) -> char {
    ['>', 'v', '<', '^'][heading as usize]
}

/// Why a program's answer to a game is wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Explanation {
    /// The second that `board` shows.
    pub second: u64,
    pub board: Vec<String>,
    pub sentence: String,
}

/// Shows the second that a program answered, if the snake is alive then, or else the crash.
pub fn explain(game: &Game, answer: Option<u64>, view: Viewport) -> Explanation {
    let mut frames = Frames::new(game);
    while Some(frames.second()) != answer && frames.advance() {}
    let (second, board) = (frames.second(), frames.draw(view));
    let mut sentence = String::new();
    if !frames.is_over() {
        let head = frames.play.snake.head;
        sentence = format!("After second {second} the snake is still alive, at {head}. ");
        frames.play.finish();
    }
    Explanation { second, board, sentence: sentence + &ending(&frames.play.snake) }
}
