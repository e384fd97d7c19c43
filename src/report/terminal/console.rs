//! Where human output goes, and the progress bar beside it.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Context, Error, Result};
use crate::platform;
use crate::process::stop;
use crate::report::escape;
use crate::report::evidence::RenderOptions;

/// Work that takes less than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);

/// Writing never fails on the spot. A closed pipe stops the command as SIGPIPE would, and any
/// other failure is kept for [`Console::finish`].
pub struct Console {
    pub look: RenderOptions,
    to_stderr: bool,
    started: Instant,
    may_show_bar: bool,
    bar: Option<ProgressBar>,
    failure: Option<io::Error>,
}

impl Console {
    /// On stdout, or on stderr where stdout carries a report.
    pub fn new(to_stderr: bool) -> Self {
        let (stdout, stderr) = (io::stdout(), io::stderr());
        let stderr_colour = AutoStream::choice(&stderr) != ColorChoice::Never;
        let (colour, (columns, _)) = match to_stderr {
            true => (stderr_colour, platform::terminal_size(&stderr)),
            false => (
                AutoStream::choice(&stdout) != ColorChoice::Never,
                platform::terminal_size(&stdout),
            ),
        };
        Self {
            look: RenderOptions {
                colour,
                width: if columns > 0 {
                    columns.clamp(40, 160)
                } else {
                    RenderOptions::PLAIN.width
                },
                ..RenderOptions::PLAIN
            },
            to_stderr,
            started: Instant::now(),
            may_show_bar: stderr_colour
                && stderr.is_terminal()
                && (to_stderr || stdout.is_terminal()),
            bar: None,
            failure: None,
        }
    }

    /// The time since the command started.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Writes text that is already escaped, in one piece.
    pub fn print(&mut self, text: &str) {
        if text.is_empty() || self.failure.is_some() {
            return;
        }
        let write = || match self.to_stderr {
            true => io::stderr().write_all(text.as_bytes()),
            false => io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()),
        };
        self.failure = self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write)).err();
        if self.failure.as_ref().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            stop::request_for_closed_output();
        }
    }

    /// Shows how far the work is, once it has gone on for a while. `what` names its items.
    pub fn progress(&mut self, done: usize, total: usize, what: &str) {
        if !self.may_show_bar || self.elapsed() < BAR_DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "{bar:30.cyan/dim} {pos}/{len} {msg}, about {eta} left",
            );
            let bar = ProgressBar::new(total as u64).with_position(done as u64);
            bar.reset_eta();
            bar.with_style(
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─"),
            )
        });
        bar.set_length(total as u64);
        bar.set_message(what.to_owned());
        bar.set_position(done as u64);
    }

    pub fn end_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// Fails if something could not be written, unless its reader had simply gone.
    pub fn finish(&mut self) -> Result<()> {
        self.end_progress();
        let failure = self.failure.take().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        failure.map_or(Ok(()), Err).cannot("write the output")
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.end_progress();
    }
}

pub fn print_error(error: &Error) {
    let mut console = Console::new(true);
    let label = console.look.paint(AnsiColor::Red.on_default().bold(), "error:");
    console.print(&format!("{label} {}\n", escape::terminal_lines(error.to_string().as_bytes())));
}
