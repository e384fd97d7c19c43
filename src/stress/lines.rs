//! Edits that make a text of unknown format smaller: by lines, tokens, letters and numbers.
//!
//! They are guesses, for a validator to sift. Each gives a text that is shorter, or as long and
//! earlier in byte order, so shrinking ends. What an edit does not touch keeps its spacing.

use std::collections::BTreeMap;
use std::iter::successors;
use std::ops::Range;

type ByteRange = Range<usize>;

/// Spans of the text in order, and what replaces each of them.
type Replacement = (Vec<ByteRange>, String);

pub struct LooseText<'a> {
    bytes: &'a [u8],
    /// With their line ends.
    lines: Vec<ByteRange>,
    /// Those of each line.
    tokens: Vec<Vec<ByteRange>>,
}

impl<'a> LooseText<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let span = |part: &[u8]| {
            let start = part.as_ptr().addr() - bytes.as_ptr().addr();
            start..start + part.len()
        };
        let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
        let tokens = |line: &[u8]| {
            line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map(span).collect()
        };
        Self { bytes, lines: lines().map(span).collect(), tokens: lines().map(tokens).collect() }
    }

    /// The text after each edit from number `first` on, the most promising first.
    pub fn smaller(&self, first: usize) -> impl Iterator<Item = Vec<u8>> {
        let rows = self.tokens.iter().filter(|row| row.len() > 1).cloned();
        let words = self.tokens.iter().flatten().filter(|token| self.integer(token).is_none());
        let edits = deletions(self.lines.clone())
            .chain(self.lower_numbers())
            .chain(rows.flat_map(deletions))
            .chain(words.flat_map(|word| deletions(self.letters(word)).skip(1)));
        edits.skip(first).map(|(spans, new)| {
            let (mut edited, mut done) = (Vec::with_capacity(self.bytes.len()), 0);
            for span in spans {
                edited.extend(&self.bytes[done..span.start]);
                edited.extend(new.as_bytes());
                done = span.end;
            }
            edited.extend(&self.bytes[done..]);
            edited
        })
    }

    /// Equal numbers together, since their being equal may be the point, and then each alone.
    fn lower_numbers(&self) -> impl Iterator<Item = Replacement> {
        let integers =
            || self.tokens.iter().flatten().filter_map(|token| Some((self.integer(token)?, token)));
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (value, token) in integers() {
            places.entry(value).or_default().push(token.clone());
        }
        let equal = places.into_iter().rev().filter(|(_, spans)| spans.len() > 1);
        let alone = integers().map(|(value, token)| (value, vec![token.clone()]));
        equal.chain(alone).flat_map(|(value, spans)| {
            nearer_zero(value).map(move |lower| (spans.clone(), lower.to_string()))
        })
    }

    /// Its characters, or its bytes where it is not text.
    fn letters(&self, token: &ByteRange) -> Vec<ByteRange> {
        match str::from_utf8(&self.bytes[token.clone()]) {
            Ok(word) => (word.char_indices())
                .map(|(at, letter)| token.start + at..token.start + at + letter.len_utf8())
                .collect(),
            Err(_) => token.clone().map(|at| at..at + 1).collect(),
        }
    }

    /// Only in its usual form: `007` and `+7` are words.
    fn integer(&self, token: &ByteRange) -> Option<i128> {
        let word = str::from_utf8(&self.bytes[token.clone()]).ok()?;
        let padded = word != "0" && word.trim_start_matches('-').starts_with(['0', '+']);
        word.parse().ok().filter(|_| !padded)
    }
}

/// Deletes all the items, and then ever fewer neighbouring ones, from the end to the start. One of
/// the gaps beside them goes too.
fn deletions(items: Vec<ByteRange>) -> impl Iterator<Item = Replacement> {
    let count = items.len();
    let sizes =
        successors((count > 0).then_some(count), |&size| (size > 1).then(|| size.div_ceil(2)));
    let chunks = sizes.flat_map(move |size| {
        (0..count).step_by(size).rev().map(move |start| start..count.min(start + size))
    });
    chunks.map(move |chunk| {
        let (first, last) = (&items[chunk.start], &items[chunk.end - 1]);
        let span = match (items[..chunk.start].last(), items.get(chunk.end)) {
            (_, Some(next)) => first.start..next.start,
            (Some(previous), None) => previous.end..last.end,
            (None, None) => first.start..last.end,
        };
        (vec![span], String::new())
    })
}

/// The usual lower bounds, and then ever smaller steps down, as in a binary search.
fn nearer_zero(value: i128) -> impl Iterator<Item = i128> {
    let bounds = [0, 1, 2].into_iter().filter(move |&bound| value < 0 || bound < value);
    let steps = successors(Some(value / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
    bounds.chain(steps.map(move |step| value - step))
}
