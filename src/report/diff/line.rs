//! The lines of an excerpt: which of their bytes differ, and how they are drawn.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::{Span, align};
use crate::compare::{self, Excerpt, Rules, is_space};
use crate::report::escape::{self, Piece};

/// In a longer word, such as a row of a grid, the characters that differ are marked.
const LONG_WORD: usize = 24;

pub struct Side {
    pub above: Vec<DiffLine>,
    /// From the line of the first difference on.
    pub lines: Vec<DiffLine>,
    /// The text goes on past `lines`.
    pub open: bool,
}

impl Side {
    pub fn new(excerpt: &Excerpt, other: &Excerpt, rules: &Rules, whole: bool) -> Self {
        let Excerpt { line, before, after, .. } = excerpt;
        let plain = |(kept, number): (&compare::Line, u64)| {
            DiffLine::new(number, kept.text.to_vec(), kept.cut, 0, rules)
        };
        let above = before.iter().zip(line.saturating_sub(before.len() as u64)..).map(plain);
        let mut lines = vec![DiffLine::first(excerpt, other, rules, whole)];
        lines.extend(after.iter().zip(line + 1..).map(plain));

        let mut open = excerpt.more;
        // Tokens cannot be matched across a hole.
        if let (Some(cut), false) = (lines.iter().position(|line| line.cut), rules.keeps_lines()) {
            open |= cut + 1 < lines.len();
            lines.truncate(cut + 1);
        }
        let blank = |line: &mut DiffLine| !line.cut && rules.parts(&line.text).is_empty();
        while !open && lines.pop_if(blank).is_some() {}
        Self { above: above.collect(), lines, open }
    }
}

pub struct DiffLine {
    pub number: u64,
    /// The end is left out.
    pub cut: bool,
    cut_start: bool,
    /// The first difference is on this line.
    first: bool,
    text: Vec<u8>,
    /// What is compared: words, and the whitespace that matters.
    parts: Vec<Range<usize>>,
    /// The text up to here is known to be right.
    known: usize,
    /// For each byte, whether it differs.
    marks: Vec<bool>,
}

impl DiffLine {
    /// The start of a number says nothing of its value, so a word that is cut is compared only if
    /// it starts by the offset `needed`.
    fn new(number: u64, text: Vec<u8>, cut: bool, needed: usize, rules: &Rules) -> Self {
        let mut parts = rules.parts(&text);
        parts.pop_if(|part| {
            cut && part.end == text.len() && part.start > needed && !is_space(text[part.start])
        });
        let marks = vec![false; text.len()];
        Self { number, cut, cut_start: false, first: false, marks, text, parts, known: 0 }
    }

    /// A line of a hunk.
    pub fn kept(number: u64, kept: &compare::Line, cut_start: bool, rules: &Rules) -> Self {
        Self { cut_start, ..Self::new(number, kept.text.to_vec(), kept.cut, 0, rules) }
    }

    /// The line of the first difference. Unless `whole`, it is compared only from there on.
    fn first(excerpt: &Excerpt, other: &Excerpt, rules: &Rules, whole: bool) -> Self {
        let Excerpt { line, head, tail, .. } = excerpt;
        let (at, text) = (head.text.len(), [&head.text[..], &tail.text].concat());
        let line = Self::new(*line, text, tail.cut, at, rules);
        let mut line = Self { first: true, cut_start: head.cut, ..line };
        if !whole {
            // A word that ends at the difference is in question only if the other side's goes on.
            let in_word = other.head.text.last().is_some_and(|&byte| !is_space(byte));
            let touches = |part: &Range<usize>| in_word || is_space(line.text[part.start]);
            line.parts.retain(|part| part.end > at || part.end == at && touches(part));
            line.known = at;
        }
        // Blanks that run from the difference to the cut are not trailing ones.
        let end = line.parts.last().map_or(line.known, |part| part.end);
        if tail.cut && end <= at && at < line.text.len() && rules.keeps_lines() {
            line.parts.push(end..line.text.len());
        }
        line
    }

    fn part(&self, at: usize) -> Token<'_> {
        let range = self.parts[at].clone();
        let cut = self.cut && range.end == self.text.len();
        let as_text = self.first && (cut || self.cut_start && range.start == 0);
        Token { bytes: &self.text[range], cut, as_text }
    }

    /// Whether this line of the answer equals a line of the output, as far as both were kept.
    pub fn equals(&self, output: &Self, rules: &Rules) -> bool {
        let (own, other) = (self.parts.len(), output.parts.len());
        (own >= other || self.cut)
            && (other >= own || output.cut)
            && (0..own.min(other)).all(|at| self.part(at).equals(output.part(at), rules))
    }

    pub fn is_marked(&self) -> bool {
        self.marks.contains(&true)
    }

    pub fn lacks_newline(&self) -> bool {
        !self.cut && !self.text.ends_with(b"\n")
    }

    pub fn has_marked_newline(&self) -> bool {
        self.text.ends_with(b"\n") && self.marks.ends_with(&[true])
    }

    /// Marks a line that has no counterpart. A blank one is marked at its newline.
    pub fn mark_all(&mut self) -> &Self {
        let end = self.text.trim_ascii_end().len();
        self.marks[..if end == 0 { self.text.len() } else { end }].fill(true);
        self
    }

    /// The spans, and the column to keep in view: the first mark, or else the place of `other`'s.
    pub fn draw(&self, other: Option<&Self>) -> (Vec<Span>, usize) {
        let first_mark = |line: &Self| line.marks.iter().position(|&marked| marked);
        let opposite = other
            .and_then(|other| Some((first_mark(other)? + self.known).saturating_sub(other.known)));
        let focus_at = first_mark(self).or(opposite).unwrap_or(self.known);
        let last_mark = self.marks.iter().rposition(|&marked| marked).map_or(0, |at| at + 1);
        let end = self.text.trim_ascii_end().len().max(last_mark);

        let (mut spans, mut focus) = (Vec::<Span>::new(), usize::from(self.cut_start));
        let mut push = |text: &str, changed| Span::append(&mut spans, text, changed);
        if self.cut_start {
            push("…", false);
        }
        for (at, piece) in escape::pieces(&self.text).take_while(|&(at, _)| at < end) {
            let (len, text) = match piece {
                Piece::Plain(one) | Piece::Escaped(one) => (one.len_utf8(), self.glyph(at, one)),
                Piece::Invalid(_) => (1, None),
            };
            let text = text.unwrap_or_else(|| piece.to_string());
            focus += if at < focus_at { escape::width(&text) } else { 0 };
            push(&text, self.marks[at..at + len].contains(&true));
        }
        if self.cut {
            push("…", false);
        }
        (spans, focus)
    }

    /// A stand-in for a character that differs and would not be seen.
    fn glyph(&self, at: usize, character: char) -> Option<String> {
        if !self.marks[at..at + character.len_utf8()].contains(&true) {
            return (character == '\t').then(|| " ".into());
        }
        Some(match character {
            ' ' if self.only_separates(at) => return None,
            ' ' => "·".into(),
            '\t' => "→".into(),
            '\r' => "␍".into(),
            '\n' => "↵".into(),
            _ if character.is_whitespace() || character.width() == Some(0) => {
                Piece::Escaped(character).to_string()
            }
            _ => return None,
        })
    }

    /// Whether a space is marked only for standing between words, one of which differs.
    fn only_separates(&self, at: usize) -> bool {
        at > 0
            && matches!(self.text[at - 1..], [a, _, b, ..] if !is_space(a) && !is_space(b))
            && (self.marks[at - 1] || self.marks[at + 1])
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    bytes: &'a [u8],
    /// The part may go on.
    cut: bool,
    /// A fragment around the first difference, which a tolerance must not excuse.
    as_text: bool,
}

impl<'a> Token<'a> {
    /// As much of this part as there is a known counterpart for.
    fn against(self, other: Self) -> &'a [u8] {
        &self.bytes[..self.bytes.len().min(if other.cut { other.bytes.len() } else { usize::MAX })]
    }

    fn equals(self, output: Self, rules: &Rules) -> bool {
        let (a, b) = (self.against(output), output.against(self));
        match self.as_text || output.as_text {
            true => rules.first_difference(a, b).is_none(),
            false => rules.equal(a, b),
        }
    }

    /// For each byte that is known on both sides, whether to mark it. The parts are not equal.
    fn marks(self, other: Self, rules: &Rules) -> Vec<bool> {
        let (own, other_bytes) = (self.against(other), other.against(self));
        let shared = own.len().min(other_bytes.len());
        let differ = |a: &u8, b: &u8| rules.first_difference(&[*a], &[*b]).is_some();
        if shared <= LONG_WORD && !(is_space(own[0]) && is_space(other_bytes[0])) {
            return vec![true; own.len()];
        }
        if own.len() == other_bytes.len() {
            return own.iter().zip(other_bytes).map(|(a, b)| differ(a, b)).collect();
        }
        let start = rules.first_difference(own, other_bytes).unwrap_or(shared);
        let ends = own[start..].iter().rev().zip(other_bytes[start..].iter().rev());
        let end = own.len() - ends.take_while(|(a, b)| !differ(a, b)).count();
        (0..own.len()).map(|at| (start..end).contains(&at)).collect()
    }
}

/// Marks the parts that differ between some lines of the answer and some of the output.
/// Returns, for each match of parts in order, the lines that they are on.
pub fn mark(
    sides: [&mut [DiffLine]; 2],
    open: [bool; 2],
    rules: &Rules,
) -> Vec<[Option<usize>; 2]> {
    let places = sides.each_ref().map(|lines| {
        let of_line = |at: usize| (0..lines[at].parts.len()).map(move |part| (at, part));
        (0..lines.len()).flat_map(of_line).collect::<Vec<_>>()
    });
    let open = [0, 1].map(|side| open[side] || sides[side].last().is_some_and(|line| line.cut));
    let part = |side: usize, item: usize| {
        let (line, at) = places[side][item];
        sides[side][line].part(at)
    };
    let same = |a, b| part(0, a).equals(part(1, b), rules);
    let steps = align::steps([places[0].len(), places[1].len()], open, &same);

    let mut found = Vec::new();
    for step in steps.iter().filter(|step| !step.equal) {
        for (side, item) in (0..2).filter_map(|side| Some((side, step.items[side]?))) {
            let marks = match step.items[1 - side] {
                Some(other) => part(side, item).marks(part(1 - side, other), rules),
                None => vec![true; part(side, item).bytes.len()],
            };
            found.push((side, places[side][item], marks));
        }
    }
    for (side, (line, at), marks) in found {
        let line = &mut sides[side][line];
        line.marks[line.parts[at].start..][..marks.len()].copy_from_slice(&marks);
    }
    let line_of = |step: &align::AlignStep, side: usize| Some(places[side][step.items[side]?].0);
    steps.iter().map(|step| [line_of(step, 0), line_of(step, 1)]).collect()
}
