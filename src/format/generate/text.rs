//! Words and strings: skewed, periodic, in runs, sorted, mirrored, or like an earlier one.

use super::shapes::Letters;
use super::{MAX_BYTES, Obstacle, Sampled, Sampler, Shape};
use crate::format::expr::{Expr, Interval, Op};
use crate::format::model::{CharClass, FieldId, TextPiece};

const ATTEMPTS: u32 = 48;
/// After so many attempts, characters are drawn evenly.
const SHAPED_ATTEMPTS: u32 = 3;
const MAX_EARLIER_TEXTS: usize = 64;

impl Sampler<'_> {
    /// Writes one of the words, and returns its length.
    pub(super) fn word(&mut self, id: FieldId, words: &[Vec<u8>]) -> Sampled<i128> {
        let first = self.letter(id, words.len());
        for with_wishes in [true, false] {
            for word in words.iter().cycle().skip(first).take(words.len()) {
                self.state.texts[id].clone_from(word);
                if self.takes_text(id, with_wishes) {
                    return Ok(word.len() as i128);
                }
            }
        }
        Err(Obstacle::NoValue(id).into())
    }

    /// Writes a string, and returns its length.
    pub(super) fn text(
        &mut self,
        id: FieldId,
        pieces: &[TextPiece],
        range: Interval,
    ) -> Sampled<i128> {
        let suggested = self.repeated(id).or_else(|| self.named_word(id));
        if let Some(text) =
            suggested.and_then(|key| self.text_of(key)).filter(|text| self.spells(pieces, text))
        {
            let length = text.len() as i128;
            self.state.texts[id] = text;
            if self.takes_text(id, true) {
                return Ok(length);
            }
        }
        for attempt in 0..ATTEMPTS {
            let length = self.solve(id, (range.0.max(0), range.1))?;
            if length > MAX_BYTES as i128 {
                return Err(Obstacle::TooLarge.into());
            }
            let mut text = std::mem::take(&mut self.state.texts[id]);
            text.clear();
            for (piece, length) in pieces.iter().zip(self.share_out(id, pieces, length)?) {
                let start = text.len();
                if attempt < SHAPED_ATTEMPTS && self.retries[self.format.fields[id].scope] < 2 {
                    self.add_shaped(id, &piece.class, length, &mut text);
                } else {
                    text.extend((0..length).map(|_| self.rng.pick(&piece.class.members)));
                }
                self.meet_counts(id, &piece.class, &mut text[start..], attempt < ATTEMPTS / 2);
            }
            self.state.texts[id] = text;
            if let [only] = pieces {
                self.repair(id, &only.class);
            }
            if self.takes_text(id, attempt < ATTEMPTS / 2) {
                return Ok(length);
            } else if length > 1000 && attempt > SHAPED_ATTEMPTS {
                break;
            }
        }
        Err(Obstacle::NoValue(id).into())
    }

    /// The key of a word that a goal compares the text with, and that chance would never spell.
    fn named_word(&mut self, id: FieldId) -> Option<i128> {
        let mut keys = Vec::new();
        for goal in &self.goals {
            goal.expr.visit(&mut |part| {
                if let Expr::Binary(Op::Equal, left, right) = part
                    && let (&Expr::Text(field), &Expr::Const(key))
                    | (&Expr::Const(key), &Expr::Text(field)) = (&**left, &**right)
                    && field == id
                {
                    keys.push(key);
                }
            });
        }
        if keys.is_empty() {
            return None;
        }
        let is_needed = self.goals.iter().any(|goal| goal.within.0 > 0 && goal.expr.mentions(id));
        let is_a_branch =
            self.goals.iter().any(|goal| matches!(goal.expr, Expr::Binary(Op::Or, ..)));
        let key = self.rng.pick(&keys);
        (is_needed && !(is_a_branch && self.rng.one_in(2))).then_some(key)
    }

    /// Whether the reader would take `text` for these pieces.
    fn spells(&self, pieces: &[TextPiece], mut text: &[u8]) -> bool {
        let all_fit = pieces.iter().all(|piece| {
            let Ok((low, high)) = self.state.range(&piece.length) else { return false };
            let run = text.iter().take_while(|&&byte| piece.class.has(byte)).count();
            let length = (run as i128).min(high).max(0);
            text = &text[length as usize..];
            (low..=high).contains(&length)
        });
        all_fit && text.is_empty()
    }

    /// Writes the text that is in place, if it meets its goals.
    fn takes_text(&mut self, id: FieldId, with_wishes: bool) -> bool {
        let text = &self.state.texts[id];
        self.state.numbers[id] = text.len() as i128;
        self.work += 1 + text.len() as u64 / 4;
        let is_taken = self.meets_goals(id, with_wishes);
        if is_taken {
            if self.earlier_texts.len() < MAX_EARLIER_TEXTS && text.len() > 1 {
                self.earlier_texts.push((self.out.len(), text.len()));
            }
            self.out.extend_from_slice(text);
        }
        is_taken
    }

    /// The length of each piece.
    fn share_out(
        &mut self,
        id: FieldId,
        pieces: &[TextPiece],
        length: i128,
    ) -> Sampled<Vec<usize>> {
        let mut ranges = Vec::new();
        for piece in pieces {
            let (low, high) = self.state.range(&piece.length)?;
            ranges.push((low.max(0), high.min(length)));
        }
        let (mut left, mut lengths) = (length, Vec::new());
        for (index, own) in ranges.iter().enumerate() {
            let later = ranges[index + 1..].iter();
            let (least, most) = later.fold((0_i128, 0_i128), |sum, range| {
                (sum.0.saturating_add(range.0), sum.1.saturating_add(range.1))
            });
            let (low, high) = (own.0.max(left.saturating_sub(most)), own.1.min(left - least));
            if low > high {
                return Err(Obstacle::NoValue(id).into());
            }
            let length = if low == high { low } else { self.rng.within(low, high) };
            lengths.push(length as usize);
            left -= length;
        }
        Ok(lengths)
    }

    fn letter(&mut self, id: FieldId, alphabet: usize) -> usize {
        if self.request.shape.is_some() {
            return self.rng.index(alphabet);
        }
        let letters =
            self.plans[id].letters.get_or_insert_with(|| Letters::new(self.rng, alphabet));
        letters.next(self.rng) % alphabet
    }

    fn add_shaped(&mut self, id: FieldId, class: &CharClass, length: usize, text: &mut Vec<u8>) {
        let (start, members) = (text.len(), &class.members);
        if let Some(shape) = self.request.shape {
            for index in 0..length {
                let letter =
                    self.in_shape((0, members.len() as i128 - 1), index as u64, length as u64);
                let is_mirrored = shape == Shape::Palindrome && 2 * index >= length;
                let drawn = members[letter.unwrap_or(0) as usize];
                text.push(if is_mirrored { text[start + length - 1 - index] } else { drawn });
            }
            return;
        }
        // The first piece may have had a smaller alphabet, as in [A-Z][a-z0-9]{9}.
        if start > 0 && members.len() > 1 {
            self.plans[id].letters = None;
        }
        text.extend((0..length).map(|_| members[self.letter(id, members.len())]));
        let own = &mut text[start..];
        match self.rng.between(1, 16) {
            _ if length < 2 => {}
            1 => own.sort_unstable(),
            2 => (0..length / 2).for_each(|index| own[length - 1 - index] = own[index]),
            3..=6 if !self.earlier_texts.is_empty() => {
                let (from, size) = self.rng.pick(&self.earlier_texts);
                let earlier = self.out.get(from..from + size).unwrap_or_default();
                let skipped = self.rng.index(size) * usize::from(self.rng.one_in(3));
                for (byte, &copy) in own.iter_mut().zip(earlier.iter().skip(skipped)) {
                    *byte = if class.has(copy) { copy } else { *byte };
                }
            }
            _ => {}
        }
    }

    /// Adds or removes characters, so that each `count` has the value that is asked for.
    fn meet_counts(&mut self, id: FieldId, class: &CharClass, text: &mut [u8], with_wishes: bool) {
        let mut counted: Vec<(u8, Interval)> = Vec::new();
        // Wishes come first, so that needs have the last word.
        for goal in self.goals.iter().rev().filter(|goal| with_wishes || !goal.is_wish) {
            if let Expr::Occurrences(field, byte) = *goal.expr
                && field == id
                && class.has(byte)
            {
                counted.push((byte, goal.within));
            }
        }
        if !counted.is_empty() {
            self.adjust_counts(id, class, text, &counted);
        }
    }

    /// Makes each character occur so many times.
    pub(super) fn adjust_counts(
        &mut self,
        id: FieldId,
        class: &CharClass,
        text: &mut [u8],
        counted: &[(u8, Interval)],
    ) {
        let is_counted = |byte: u8| counted.iter().any(|&(counted, _)| counted == byte);
        let mut places: Vec<usize> = (0..text.len()).collect();
        self.rng.shuffle(&mut places);
        for &(byte, (least, most)) in counted {
            let mut others: Vec<_> =
                class.members.iter().copied().filter(|&member| !is_counted(member)).collect();
            if others.is_empty() {
                others = class.members.iter().copied().filter(|&other| other != byte).collect();
            }
            let mut count = text.iter().filter(|&&other| other == byte).count() as i128;
            for &place in &places {
                if count > most && text[place] == byte && !others.is_empty() {
                    text[place] = others[self.letter(id, class.members.len()) % others.len()];
                    count -= 1;
                } else if count < least && others.contains(&text[place]) {
                    text[place] = byte;
                    count += 1;
                }
            }
        }
    }
}
