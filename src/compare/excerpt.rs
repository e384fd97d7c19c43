//! The bounded piece of one side that is kept to show a difference.

use memchr::{memchr_iter, memrchr};
use serde::{Deserialize, Serialize};

use super::WINDOW;
use super::scan::{is_continuation, lines};
use crate::base::text::ByteString;

/// The most lines kept before the line that differs, and after it.
const NEIGHBOURS: usize = 10;
/// No further line is kept in a direction that has this many bytes.
const NEIGHBOUR_BYTES: usize = 600;
/// The most bytes kept of a line, and of each half of the line that differs.
const LINE_BYTES: usize = 160;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy)]
pub(super) struct LineColumn {
    line: u64,
    column: u64,
}

impl LineColumn {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position that follows `bytes`, which start here.
    pub fn after(self, bytes: &[u8]) -> Self {
        let (column, last) = match memrchr(b'\n', bytes) {
            Some(newline) => (1, &bytes[newline + 1..]),
            None => (self.column, bytes),
        };
        let characters = match last.is_ascii() {
            true => last.len(),
            false => last.iter().filter(|&&byte| !is_continuation(byte)).count(),
        };
        let line = self.line + memchr_iter(b'\n', bytes).count() as u64;
        Self { line, column: column + characters as u64 }
    }
}

/// A line with its line ending, or a part of one.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub text: ByteString,
    /// The end that lies away from the difference is left out.
    pub cut: bool,
}

/// The text around the first difference.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The line of the difference, from 1.
    pub line: u64,
    /// Its column in characters, from 1.
    pub column: u64,
    /// The lines just above, in order.
    pub before: Vec<Line>,
    /// The line that differs, up to the difference.
    pub head: Line,
    /// That line from the difference on. Empty at the end of the text.
    pub tail: Line,
    /// The lines just below.
    pub after: Vec<Line>,
    /// The text goes on past the excerpt.
    pub more: bool,
}

impl Excerpt {
    /// The excerpt around an offset of a whole text.
    pub(super) fn at(text: &[u8], mark: usize) -> Self {
        let (from, to) = (mark.saturating_sub(WINDOW), text.len().min(mark + WINDOW));
        let origin = LineColumn::START.after(&text[..from]);
        Self::new(&text[from..to], origin, mark - from, to < text.len())
    }

    /// The excerpt around `window[mark]`. The window starts at `origin`; `more` text may follow it.
    pub(super) fn new(window: &[u8], origin: LineColumn, mark: usize, more: bool) -> Self {
        let mark = character_start(window, mark);
        let LineColumn { line, column } = origin.after(&window[..mark]);
        let line_start = memrchr(b'\n', &window[..mark]).map_or(0, |newline| newline + 1);
        let head_start = character_start(window, mark.saturating_sub(LINE_BYTES)).max(line_start);
        let head = Line {
            text: window[head_start..mark].into(),
            cut: head_start > line_start || line_start == 0 && origin.column > 1,
        };

        let mut above = lines(&window[..line_start]);
        if origin.column > 1 {
            above.next();
        }
        let mut before = neighbours(&mut above.rev(), false);
        before.reverse();

        let mut below = lines(&window[mark..]);
        let tail = below.next().map(|line| start_of(line, more)).unwrap_or_default();
        let after = neighbours(&mut below, more);
        Self { line, column, before, head, tail, after, more: more || below.next().is_some() }
    }
}

fn neighbours<'a>(lines: &mut impl Iterator<Item = &'a [u8]>, more: bool) -> Vec<Line> {
    let (mut kept, mut bytes) = (Vec::new(), 0);
    while kept.len() < NEIGHBOURS && bytes < NEIGHBOUR_BYTES {
        let Some(line) = lines.next().map(|line| start_of(line, more)) else { break };
        bytes += line.text.len();
        kept.push(line);
    }
    kept
}

fn start_of(line: &[u8], more: bool) -> Line {
    let len = character_start(line, line.len().min(LINE_BYTES));
    Line { text: line[..len].into(), cut: len < line.len() || more && !line.ends_with(b"\n") }
}

/// The start of the UTF-8 character that holds `bytes[at]`.
pub(super) fn character_start(bytes: &[u8], at: usize) -> usize {
    let inside = |at: usize| bytes.get(at).is_some_and(|&byte| is_continuation(byte));
    let start = (at.saturating_sub(3)..=at).rev().find(|&at| !inside(at));
    start.filter(|&start| start < at && !bytes[start].is_ascii()).unwrap_or(at)
}
