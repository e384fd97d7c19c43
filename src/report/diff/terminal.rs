//! Rows drawn as text. Without colour, a line of carets marks what differs.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthChar;

use super::{DiffRow, RowKind, Span};
use crate::report::escape;

/// A line keeps this many columns, however narrow the terminal.
const LEAST_ROOM: usize = 20;

const ANSWER: Style = AnsiColor::Green.on_default();
const OUTPUT: Style = AnsiColor::Red.on_default();
const QUIET: Style = Style::new().dimmed();

/// A legend and the rows, in lines of at most `width` columns that each end in a newline.
pub fn render(rows: &[DiffRow], width: usize, colour: bool) -> String {
    let paint = |style: Style, text: &str| match colour {
        true => format!("{style}{text}{style:#}"),
        false => text.to_owned(),
    };
    let largest = rows.iter().filter_map(|row| row.answer_line.max(row.output_line)).max();
    let digits = largest.unwrap_or(0).to_string().len();
    let number = |line: Option<u64>| line.map_or(String::new(), |line| line.to_string());
    let indent = " ".repeat(2 * digits + 4);
    let room = width.saturating_sub(indent.len()).max(LEAST_ROOM);

    let mut text =
        format!("{indent}{}  {}\n", paint(ANSWER, "- answer"), paint(OUTPUT, "+ output"));
    for row in rows {
        let (sign, style) = match row.kind {
            RowKind::Same => (" ", Style::new()),
            RowKind::Answer => ("-", ANSWER),
            RowKind::Output => ("+", OUTPUT),
            RowKind::Note => ("…", QUIET),
        };
        let spans = crop(row, room);
        let (answer, output) = (number(row.answer_line), number(row.output_line));
        let mut line = paint(QUIET, &format!("{answer:>digits$} {output:>digits$} "));
        line += &paint(style, &format!("{sign} "));
        for span in &spans {
            line += &paint(if span.changed { style.invert() } else { style }, &span.text);
        }
        text += &format!("{}\n", line.trim_end());
        // The sign says enough of a line that differs as a whole.
        if !colour && spans.len() > 1 {
            text += &format!("{indent}{}\n", carets(&spans).trim_end());
        }
    }
    text
}

fn carets(spans: &[Span]) -> String {
    let under =
        |span: &Span| if span.changed { "^" } else { " " }.repeat(escape::width(&span.text));
    spans.iter().map(under).collect()
}

/// The spans of a row in `room` columns around its focus, with `…` where some are left out.
fn crop(row: &DiffRow, room: usize) -> Vec<Span> {
    let total: usize = row.spans.iter().map(|span| escape::width(&span.text)).sum();
    if total <= room {
        return row.spans.clone();
    }
    let start = if row.focus > room * 3 / 4 { row.focus - room / 2 } else { 0 };
    let end = if total > start + room { start + room - 1 } else { total };
    let (mut spans, mut column) = (Vec::new(), 0);
    if start > 0 {
        Span::append(&mut spans, "…", false);
    }
    for span in &row.spans {
        for character in span.text.chars() {
            let next = column + character.width().unwrap_or(0);
            if (start == 0 || column > start) && next <= end {
                Span::append(&mut spans, character.encode_utf8(&mut [0; 4]), span.changed);
            }
            column = next;
        }
    }
    if end < total {
        Span::append(&mut spans, "…", false);
    }
    spans
}
