//! A Snake game, second by second.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use super::Console;
use crate::platform;
use crate::process::stop;
use crate::report::escape;
use crate::snake::{Frames, Game, LEGEND, Viewport};

/// A longer game is animated faster, so that it ends in about this time.
const MAX_ANIMATION: Duration = Duration::from_secs(30);
const SLOWEST_STEP: Duration = Duration::from_millis(200);
const QUICKEST_FRAME: Duration = Duration::from_millis(25);
/// When piped, a longer game shows only the seconds in which something happens.
const MAX_PLAIN_FRAMES: u64 = 200;
const PLAIN_HEIGHT: usize = 22;
/// The lines of a screen that are left for the legend, the caption and the answer.
const ROOM_FOR_TEXT: usize = 7;

/// Animated on a terminal that can move its cursor, and otherwise frame under frame.
pub fn show(console: &mut Console, game: &Game) {
    let view =
        Viewport { width: console.look.width, height: PLAIN_HEIGHT, colour: console.look.colour };
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if io::stdout().is_terminal() && !is_dumb {
        animate(console, game, fitted(view));
    } else {
        list(console, game, view);
    }
}

/// A line that wrapped or scrolled away could not be drawn over.
fn fitted(view: Viewport) -> Viewport {
    match platform::terminal_size(io::stdout()) {
        (columns @ 1.., rows @ 1..) => {
            Viewport { width: columns - 1, height: rows.saturating_sub(ROOM_FOR_TEXT), ..view }
        }
        _ => view,
    }
}

fn list(console: &mut Console, game: &Game, view: Viewport) {
    let is_short = game.answer() <= MAX_PLAIN_FRAMES;
    console.print(&format!("{LEGEND}\n"));
    each_second(game, |frames| {
        if is_short || frames.is_eventful() {
            console.print(&format!("\n{}\n{}\n", frames.draw(view).join("\n"), frames.caption()));
        }
    });
}

fn animate(console: &mut Console, game: &Game, view: Viewport) {
    let length = game.answer();
    let step = MAX_ANIMATION.div_f64(length as f64).min(SLOWEST_STEP);
    let seconds_per_frame = QUICKEST_FRAME.div_duration_f64(step).ceil() as u64;
    console.print(&(escape::fold(LEGEND.split("  "), "  ", view.width).join("\n") + "\n"));
    let (started, mut drawn) = (Instant::now(), 0);
    each_second(game, |frames| {
        let second = frames.second();
        if !second.is_multiple_of(seconds_per_frame) && second != length {
            return;
        }
        std::thread::sleep(step.mul_f64(second as f64).saturating_sub(started.elapsed()));
        let mut lines = frames.draw(view);
        match second == length {
            true => lines.extend(escape::fold(frames.caption().split(' '), " ", view.width)),
            false => lines.push(escape::clip(&frames.caption(), view.width).into_owned()),
        }
        // Back over the last frame, clearing what is left of each line.
        let mut text = if drawn > 0 { format!("\x1b[{drawn}F") } else { String::new() };
        let _ = writeln!(text, "{}\x1b[J", lines.join("\x1b[K\n"));
        console.print(&text);
        drawn = lines.len();
    });
}

fn each_second(game: &Game, mut show: impl FnMut(&Frames)) {
    let mut frames = Frames::new(game);
    show(&frames);
    while stop::requested().is_none() && frames.advance() {
        show(&frames);
    }
}
