//! The outline of an input: which lines there are and how many words each has, whatever they say.

use crate::format::number;

pub(super) type SplitLine<'i> = Vec<&'i [u8]>;

/// Each word of an outline, or array of words, has a slot. Slots are numbered in order.
pub(super) type SlotId = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LengthRule {
    /// A slot's value times the first number, plus the second.
    Of(SlotId, i64, i64),
    Fixed(usize),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Shape<'i> {
    /// Single words from this slot on, and then perhaps an array.
    Words { slot: SlotId, singles: usize, array: Option<LengthRule> },
    /// Any number of words.
    Loose(SlotId),
    /// For each first word, the slot of the next and the number that follow.
    Choice(Vec<(&'i [u8], SlotId, usize)>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Repetition<'i> {
    Count(LengthRule),
    UntilEof,
    Until(SplitLine<'i>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum OutlinePart<'i> {
    Line(Shape<'i>),
    Repeat(Repetition<'i>, Vec<OutlinePart<'i>>),
}

/// A place in one input, and the latest integer in each slot.
#[derive(Clone)]
pub(super) struct OutlineCursor<'w, 'i> {
    pub rest: &'w [SplitLine<'i>],
    pub values: Vec<Option<i64>>,
}

/// Is told of what a walk passes.
pub(super) trait Observer {
    /// Of a counted run of lines, it need see only so many rounds at each end.
    const ENDS: usize = usize::MAX;

    fn line(&mut self) {}
    fn word(&mut self, _slot: SlotId, _word: &[u8], _values: &[Option<i64>]) {}
    fn loose(&mut self, _slot: SlotId, _line: &SplitLine) {}
    fn rounds(&mut self, _part: &OutlinePart, _rounds: usize) {}
}

pub(super) fn lines(input: &[u8]) -> Vec<SplitLine<'_>> {
    let words = |line| <[u8]>::split(line, u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let lines = input.strip_suffix(b"\n").unwrap_or(input).split(|&byte| byte == b'\n');
    lines.map(|line| words(line).collect()).collect()
}

pub(super) fn integer(word: &[u8]) -> Option<i64> {
    match number::parse(word) {
        Ok((value, 0)) => value.try_into().ok(),
        _ => None,
    }
}

impl Shape<'_> {
    /// The slot after its last.
    pub fn next_slot(&self) -> SlotId {
        match self {
            Self::Words { slot, singles, array } => slot + singles + usize::from(array.is_some()),
            Self::Loose(slot) => slot + 1,
            Self::Choice(kinds) => kinds.last().map_or(0, |(_, slot, words)| slot + words),
        }
    }
}

impl<'i> OutlineCursor<'_, 'i> {
    pub fn is_at_end(&self) -> bool {
        self.rest.iter().all(Vec::is_empty)
    }

    pub fn count(&self, count: LengthRule) -> Option<usize> {
        match count {
            LengthRule::Fixed(count) => Some(count),
            LengthRule::Of(slot, times, plus) => {
                (*self.values.get(slot)?)?.checked_mul(times)?.checked_add(plus)?.try_into().ok()
            }
        }
    }

    /// Passes a part, or returns `None` if the input does not have it here.
    pub fn pass<O: Observer>(&mut self, part: &OutlinePart<'i>, observer: &mut O) -> Option<()> {
        let (rounds, body) = match part {
            OutlinePart::Line(shape) => return self.line(shape, observer),
            OutlinePart::Repeat(rounds, body) => (rounds, body),
        };
        let count = match rounds {
            Repetition::Count(count) => {
                Some(self.count(*count).filter(|&count| count <= self.rest.len())?)
            }
            _ => None,
        };
        let is_flat = body.iter().all(|part| matches!(part, OutlinePart::Line(_)));
        let mut done = 0;
        loop {
            if let Some(count) = count.filter(|_| is_flat && done == O::ENDS) {
                let skipped = (count - done).saturating_sub(O::ENDS);
                (self.rest, done) = (self.rest.get(skipped * body.len()..)?, done + skipped);
            }
            match rounds {
                Repetition::Count(_) if Some(done) == count => break,
                Repetition::UntilEof if self.is_at_end() => break,
                Repetition::Until(last) if self.rest.first() == Some(last) => {
                    self.rest = &self.rest[1..];
                    break;
                }
                _ => {}
            }
            let before = self.rest.len();
            body.iter().try_for_each(|part| self.pass(part, observer))?;
            if self.rest.len() == before {
                return None;
            }
            done += 1;
        }
        observer.rounds(part, done);
        Some(())
    }

    pub fn line(&mut self, shape: &Shape, observer: &mut impl Observer) -> Option<()> {
        let (line, rest) = self.rest.split_first()?;
        self.rest = rest;
        observer.line();
        self.values.resize(self.values.len().max(shape.next_slot()), None);
        let (slot, singles, array, words) = match *shape {
            Shape::Words { slot, singles, array } => (slot, singles, array, &line[..]),
            Shape::Choice(ref kinds) => {
                let &(_, slot, singles) =
                    kinds.iter().find(|kind| Some(&kind.0) == line.first())?;
                (slot, singles, None, &line[1..])
            }
            Shape::Loose(slot) => {
                observer.loose(slot, line);
                return Some(());
            }
        };
        let (singles, items) = words.split_at_checked(singles)?;
        for (slot, word) in (slot..).zip(singles) {
            observer.word(slot, word, &self.values);
            self.values[slot] = integer(word);
        }
        for word in items {
            observer.word(slot + singles.len(), word, &self.values);
        }
        (array.map_or(Some(0), |count| self.count(count))? == items.len()).then_some(())
    }
}
