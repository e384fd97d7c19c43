//! Edits that make a text of unknown format smaller: by lines, tokens, letters and numbers.
//!
//! They are guesses, for a validator to sift. Each gives a text that is shorter, or as long and
//! earlier in byte order, so shrinking ends. What an edit does not touch keeps its spacing.

mod lists;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::iter::successors;
use std::ops::Range;

/// Up to this many tokens, dropping something is tried together with lowering each number.
const FEW_TOKENS: usize = 40;

type Span = Range<usize>;

/// Spans of the text, and what replaces each. Of two that overlap, the later one only deletes.
pub type Edit = Vec<(Span, String)>;

pub struct Text<'a> {
    bytes: &'a [u8],
    tokens: Vec<Span>,
    /// With their line ends.
    lines: Vec<Span>,
    /// For each line, its indices in `tokens`.
    words: Vec<Range<usize>>,
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (mut tokens, mut lines, mut words) = (Vec::new(), Vec::<Span>::new(), Vec::new());
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let (start, first) = (lines.last().map_or(0, |last| last.end), tokens.len());
            let mut at = start;
            for token in line.split(u8::is_ascii_whitespace) {
                if !token.is_empty() {
                    tokens.push(at..at + token.len());
                }
                at += token.len() + 1;
            }
            lines.push(start..start + line.len());
            words.push(first..tokens.len());
        }
        Self { bytes, tokens, lines, words }
    }

    /// The most promising first, made as they are asked for.
    pub fn edits(&self) -> impl Iterator<Item = Edit> {
        let rows = (0..self.lines.len()).map(|line| self.row(line)).filter(|row| row.len() > 1);
        let tokens = rows.flat_map(deletions);
        let words = self.tokens.iter().filter(|&token| self.integer(token).is_none());
        let letters = words.flat_map(|token| {
            let letters = self.letters(token);
            let some = chunks(letters.len()).skip(1);
            some.map(move |chunk| vec![(cut(&letters, chunk), String::new())])
        });
        self.shorter_lists()
            .chain(deletions(&self.lines))
            .chain(self.lower_numbers())
            .chain(tokens)
            .chain(letters)
            .chain(self.with_a_count_lowered())
    }

    pub fn apply(&self, mut edit: Edit) -> Vec<u8> {
        edit.sort_by_key(|(span, new)| (span.start, !new.is_empty()));
        let (mut edited, mut done) = (Vec::with_capacity(self.bytes.len()), 0);
        for (span, new) in edit {
            if span.start >= done {
                edited.extend(&self.bytes[done..span.start]);
                edited.extend(new.as_bytes());
            }
            done = done.max(span.end);
        }
        edited.extend(&self.bytes[done..]);
        edited
    }

    /// Equal numbers together, since their being equal may be the point, and then each alone.
    fn lower_numbers(&self) -> impl Iterator<Item = Edit> {
        let equal = std::iter::once(()).flat_map(|()| {
            let mut indices = BTreeMap::<_, Vec<_>>::new();
            for (token, value) in self.integers(&self.tokens) {
                indices.entry(value).or_default().push(token);
            }
            indices.into_iter().rev().filter(|(_, indices)| indices.len() > 1)
        });
        let alone = self.integers(&self.tokens).map(|(token, value)| (value, vec![token]));
        equal.chain(alone).flat_map(|(value, indices)| {
            nearer_zero(value).map(move |lower| {
                indices.iter().map(|&token| (token.clone(), lower.to_string())).collect()
            })
        })
    }

    /// For the counts that no list was recognised for.
    fn with_a_count_lowered(&self) -> impl Iterator<Item = Edit> {
        let tokens = if self.tokens.len() <= FEW_TOKENS { &self.tokens[..] } else { &[] };
        self.integers(tokens).filter(|&(_, value)| value > 0).flat_map(move |(count, value)| {
            let rows = (0..self.lines.len()).map(|line| self.row(line));
            let items = rows
                .chain([&self.lines[..]])
                .flat_map(|items| (0..items.len()).map(|item| cut(items, item..item + 1)));
            items.filter(|item| item.start >= count.end).map(move |item| {
                vec![(count.clone(), (value - 1).to_string()), (item, String::new())]
            })
        })
    }

    fn row(&self, line: usize) -> &[Span] {
        &self.tokens[self.words[line].clone()]
    }

    /// Its characters, or its bytes where it is not text.
    fn letters(&self, token: &Span) -> Vec<Span> {
        match str::from_utf8(&self.bytes[token.clone()]) {
            Ok(word) => (word.char_indices())
                .map(|(at, letter)| token.start + at..token.start + at + letter.len_utf8())
                .collect(),
            Err(_) => token.clone().map(|at| at..at + 1).collect(),
        }
    }

    /// Only in its usual form: `007` and `+7` are words.
    fn integer(&self, token: &Span) -> Option<i128> {
        let word = str::from_utf8(&self.bytes[token.clone()]).ok()?;
        let padded = word != "0" && word.trim_start_matches('-').starts_with(['0', '+']);
        word.parse().ok().filter(|_| !padded)
    }

    fn integers(&self, tokens: &'a [Span]) -> impl Iterator<Item = (&'a Span, i128)> {
        tokens.iter().filter_map(|token| Some((token, self.integer(token)?)))
    }
}

fn deletions(items: &[Span]) -> impl Iterator<Item = Edit> {
    chunks(items.len()).map(|chunk| vec![(cut(items, chunk), String::new())])
}

/// What to delete to be rid of some neighbouring items, with one of the gaps beside them.
fn cut(items: &[Span], chunk: Range<usize>) -> Span {
    let (first, last) = (&items[chunk.start], &items[chunk.end - 1]);
    match (items[..chunk.start].last(), items.get(chunk.end)) {
        (_, Some(next)) => first.start..next.start,
        (Some(previous), None) => previous.end..last.end,
        (None, None) => first.start..last.end,
    }
}

/// All of `0..count`, and then ever smaller parts of it, from its end to its start.
fn chunks(count: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes =
        successors((count > 0).then_some(count), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| {
        (0..count).step_by(size).rev().map(move |start| start..count.min(start + size))
    })
}

/// The usual lower bounds, and then ever smaller steps down, as in a binary search.
fn nearer_zero(value: i128) -> impl Iterator<Item = i128> {
    let bounds = [0, 1, 2].into_iter().filter(move |&bound| value < 0 || bound < value);
    let steps = successors(Some(value / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
    bounds.chain(steps.map(move |step| value - step))
}
