//! A Snake game, second by second.

use std::fmt::Write;
use std::time::{Duration, Instant};

use super::Console;
use crate::process::stop;
use crate::snake::{Frames, Game, LEGEND, View};

/// A longer game is animated faster, so that it ends in about this time.
const LONGEST_ANIMATION: Duration = Duration::from_secs(30);
const SLOWEST_STEP: Duration = Duration::from_millis(200);
const QUICKEST_FRAME: Duration = Duration::from_millis(25);
/// When piped, a longer game shows only the seconds in which something happens.
const MOST_PLAIN_FRAMES: u64 = 200;

pub fn show(console: &mut Console, game: &Game, animated: bool) {
    let rows =
        rustix::termios::tcgetwinsize(std::io::stdout()).map_or(0, |size| usize::from(size.ws_row));
    let height = if rows == 0 { 22 } else { rows.saturating_sub(6) };
    let view = View { width: console.look.width - 1, height, colour: console.look.colour };
    let length = game.answer();
    let step = LONGEST_ANIMATION.div_f64(length as f64).min(SLOWEST_STEP);
    let seconds_per_frame = QUICKEST_FRAME.div_duration_f64(step).ceil() as u64;

    console.print(&format!("{LEGEND}\n"));
    let (mut frames, started, mut drawn) = (Frames::new(game), Instant::now(), 0);
    loop {
        let second = frames.second();
        if animated && (second.is_multiple_of(seconds_per_frame) || second == length) {
            std::thread::sleep(step.mul_f64(second as f64).saturating_sub(started.elapsed()));
            let lines = frames.draw(view);
            // Back over the last frame. The caption comes last, and only the final one may wrap.
            let mut text = if drawn > 0 { format!("\x1b[{drawn}F") } else { String::new() };
            let caption = frames.caption();
            let caption = crate::report::escape::clip(
                &caption,
                if second == length { usize::MAX } else { view.width },
            );
            let _ = writeln!(text, "{}\x1b[K\n{caption}\x1b[J", lines.join("\x1b[K\n"));
            console.print(&text);
            drawn = lines.len() + 1;
        } else if !animated && (length <= MOST_PLAIN_FRAMES || frames.is_eventful()) {
            console.print(&format!("\n{}\n{}\n", frames.draw(view).join("\n"), frames.caption()));
        }
        if stop::requested().is_some() || !frames.advance() {
            return;
        }
    }
}
