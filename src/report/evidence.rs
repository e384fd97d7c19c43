//! A failure's blocks as text: for the terminal, and for any format that holds plain text.
//!
//! Every line of users' text stands behind a bar, so none can pass for ours.

use anstyle::{AnsiColor, Style};

use super::failure::{self, Exhibit, Quote, QuoteRole, Room};
use super::{diff, escape};
use crate::results::Detail;

/// In columns.
const MAX_FACT: usize = 2000;
const MAX_SAID: usize = 400;

pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

/// How text is laid out.
#[derive(Debug, Clone, Copy)]
pub struct RenderOptions {
    pub width: usize,
    pub colour: bool,
    /// Lines of a diff around the first difference.
    pub context: usize,
}

impl RenderOptions {
    /// For a file or a pipe.
    pub const PLAIN: Self = Self { width: 100, colour: false, context: 3 };

    pub fn paint(&self, style: Style, text: impl std::fmt::Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

/// All that is known of a failure, but for its reason.
pub fn render(detail: &Detail, look: RenderOptions) -> String {
    let room = Room { context: look.context, data: 12, said: 15 };
    failure::blocks(detail, room).iter().map(|block| draw(block, look)).collect()
}

/// Users' text under a title, with its last `most` lines if it has more.
pub fn block(title: &str, text: &[u8], most: usize, look: RenderOptions) -> String {
    draw(&Exhibit::said(title, text, most), look)
}

pub fn help(sentence: &str, look: RenderOptions) -> String {
    draw(&Exhibit::hint("help", sentence), look)
}

/// Each line is indented and ends in a newline.
fn draw(block: &Exhibit, look: RenderOptions) -> String {
    let mut lines = Vec::new();
    match block {
        Exhibit::Text(Quote { title, text, note, role }) => {
            let width = if *role == QuoteRole::Said { MAX_SAID } else { look.width - 4 };
            let quoted = |line| format!("{} {}", look.paint(DIM, "│"), escape::clip(line, width));
            lines.push(look.paint(BOLD, title));
            lines.extend(text.lines().map(|line| quoted(line).trim_end().to_owned()));
            if !note.is_empty() {
                let at = if *role == QuoteRole::Said { 1 } else { lines.len() };
                lines.insert(at, look.paint(DIM, format_args!("┊ {note}")));
            }
        }
        Exhibit::Fact { title, text } => {
            let title = look.paint(BOLD, format_args!("{title}:"));
            lines.push(format!("{title} {}", escape::clip(text, MAX_FACT)));
        }
        Exhibit::Diff { title, rows } => {
            lines.extend((!title.is_empty()).then(|| look.paint(BOLD, title)));
            lines.extend(diff::render(rows, look.width - 2, look.colour).lines().map(String::from));
        }
        Exhibit::Hint { label, text } => {
            // Folded only on a terminal, so that a search of a log finds the whole sentence.
            let width = if look.colour { look.width - label.len() - 4 } else { usize::MAX };
            let mut start = look.paint(HINT, format_args!("{label}:"));
            for line in escape::fold(text.split(' '), " ", width) {
                lines.push(format!("{start} {line}"));
                start = " ".repeat(label.len() + 1);
            }
        }
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}
