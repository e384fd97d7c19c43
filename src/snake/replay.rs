//! A finished game as data, from which a page can draw any second without knowing the rules.

use serde::{Deserialize, Serialize};

use super::engine::{Move, Play, Snake};
use super::game::{Cell, Game, Heading, START};

/// Its size follows the input, not the length of the game.
///
/// At second `t` before the end, the body is where the head was from `t - e` to `t`, with `e` the
/// number of apples eaten by `t`. In the last second the body stays, and the head hits the last
/// point of the path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameReplay {
    pub side: i32,
    /// Row, column, and the second in which it is eaten or 0 for never; in the input's order.
    pub apples: Vec<(i32, i32, u32)>,
    /// Row, column and second of the head: at the start, at each turn and on the cell that it
    /// hits. It runs straight between them, a cell a second.
    pub path: Vec<(i32, i32, u32)>,
    /// One sentence on why the game ends.
    pub ending: String,
}

impl GameReplay {
    pub fn of(game: &Game) -> Self {
        let point = |cell: Cell, second| (cell.row, cell.column, second);
        let mut play = Play::new(game, None);
        let (mut path, mut meals) = (vec![point(START, 0)], Vec::new());
        loop {
            match play.step() {
                Move::Moved => {}
                Move::Ate => meals.push(point(play.snake.head, play.snake.second)),
                Move::HitWall | Move::HitBody => break,
            }
            if play.has_just_turned() {
                path.push(point(play.snake.head, play.snake.second));
            }
        }
        path.push(point(play.snake.ahead(), play.snake.second));
        meals.sort_unstable();
        let apple = |&apple: &Cell| {
            let meal = meals.binary_search_by_key(&(apple.row, apple.column), |m| (m.0, m.1));
            meal.map_or(point(apple, 0), |index| meals[index])
        };
        let apples = game.apples.iter().map(apple).collect();
        Self { side: game.side, apples, path, ending: ending(&play.snake) }
    }
}

/// Why the game of a snake that has just crashed ends.
pub(super) fn ending(snake: &Snake) -> String {
    let (head, target) = (snake.head, snake.ahead());
    let cause = if target == snake.body[0] {
        format!("its tail at {target}, before the tail has moved")
    } else if snake.covers(target) {
        format!("its body at {target}")
    } else {
        let wall = match snake.heading {
            Heading::Right => "right",
            Heading::Down => "bottom",
            Heading::Left => "left",
            Heading::Up => "top",
        };
        format!("the {wall} wall from {head}")
    };
    format!("The game ends in second {}: the snake runs into {cause}.", snake.second)
}
