//! What the words in one slot have in common, as a form.

use std::collections::BTreeSet;

use super::Fit;
use super::outline::SlotId;
use crate::format::number::{self, MAX_PLACES};

const MAX_WORDS: usize = 6;

/// The least and the greatest of what was added.
#[derive(Debug, Clone, Copy)]
pub(super) struct MinMax<T>(pub Option<(T, T)>);

impl<T> Default for MinMax<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Ord + Copy> MinMax<T> {
    pub fn add(&mut self, value: T) {
        self.0 =
            Some(self.0.map_or((value, value), |(low, high)| (low.min(value), high.max(value))));
    }
}

/// How a slot's words compare with the integer in an earlier slot.
#[derive(Clone, Default)]
struct Relation {
    is_exceeded: bool,
    differs_from_length: bool,
    /// The least distance from a value up to it.
    closest: Option<i128>,
    /// Its values when that distance was 0 or 1.
    touched_at: MinMax<i64>,
}

#[derive(Clone, Default)]
pub(super) struct SlotStats {
    seen: usize,
    has_text: bool,
    /// The whole part, rounded down, and the rest in units of the last possible place.
    values: MinMax<(i128, i128)>,
    places: MinMax<u32>,
    lengths: MinMax<usize>,
    /// A bit for each ASCII character. That of `~` also stands for all greater bytes.
    bytes: u128,
    /// Holds one more than [`MAX_WORDS`] if there are more.
    words: BTreeSet<Vec<u8>>,
    relations: Vec<Relation>,
}

impl SlotStats {
    /// `earlier` has the latest integer of each slot before this one.
    pub fn add(&mut self, word: &[u8], earlier: &[Option<i64>]) {
        self.seen += 1;
        self.lengths.add(word.len());
        if self.words.len() <= MAX_WORDS {
            self.words.insert(word.into());
        }
        word.iter().for_each(|&byte| self.bytes |= 1 << byte.min(b'~'));
        let parsed = number::parse(word).ok().filter(|&(_, places)| places <= MAX_PLACES);
        match parsed {
            Some((digits, places)) => {
                let (unit, rest) = (10_i128.pow(places), 10_i128.pow(MAX_PLACES - places));
                self.values.add((digits.div_euclid(unit), digits.rem_euclid(unit) * rest));
                self.places.add(places);
            }
            None => self.has_text = true,
        }
        self.relations.resize(earlier.len(), Relation::default());
        for (relation, &other) in self.relations.iter_mut().zip(earlier) {
            relation.differs_from_length |= other != Some(word.len() as i64);
            let (Some(other), Some((value, 0))) = (other, parsed) else {
                relation.is_exceeded = true;
                continue;
            };
            let distance = i128::from(other).saturating_sub(value);
            relation.is_exceeded |= distance < 0;
            relation.closest =
                Some(relation.closest.map_or(distance, |closest| closest.min(distance)));
            if distance <= 1 {
                relation.touched_at.add(other);
            }
        }
    }

    pub fn is_text(&self) -> bool {
        self.has_text
    }

    /// `counts` are the names of the slots that hold one integer at this place.
    pub fn form(&self, counts: &[(SlotId, String)], is_in_list: bool, fit: Fit) -> String {
        let related = |test: &dyn Fn(&Relation) -> bool| {
            let mut slots =
                counts.iter().filter_map(|(slot, name)| Some((self.relations.get(*slot)?, name)));
            slots.find(|(relation, _)| test(relation))
        };
        let (shortest, longest) = self.lengths.0.unwrap_or((1, 1));
        let length = related(&|relation| !relation.differs_from_length)
            .filter(|_| fit.least(shortest) < longest);
        let (Some((low, high)), Some((fewest, most)), false, None) =
            (self.values.0, self.places.0, self.has_text, length.filter(|_| longest > 3))
        else {
            return self.text_form(length.map(|(_, name)| name.as_str()), fit);
        };
        let low = fit.least(low.0);
        if most > 0 {
            let high = high.0.saturating_add((high.1 > 0).into());
            let places = if fewest == most { format!("{most}..{most}") } else { most.to_string() };
            return format!("real({}..{}, {places})", short(low), short(high));
        }
        let is_bound = |relation: &Relation| {
            !relation.is_exceeded
                && relation.touched_at.0.is_some_and(|(low, high)| fit.least(low) < high)
        };
        let high = match related(&is_bound).filter(|_| is_in_list && fit != Fit::Unbounded) {
            Some((Relation { closest: Some(0), .. }, name)) => name.clone(),
            Some((_, name)) => format!("{name}-1"),
            None => short(high.0),
        };
        format!("{}..{high}", short(low))
    }

    fn text_form(&self, length: Option<&str>, fit: Fit) -> String {
        let (shortest, longest) = self.lengths.0.unwrap_or((1, 1));
        let shortest = fit.least(shortest);
        let are_few = self.words.len() <= MAX_WORDS && self.seen >= 3 * self.words.len();
        if are_few
            && longest > 1
            && length.is_none()
            && self.words.iter().all(|word| (1..40).contains(&word.len()))
        {
            let words: Vec<_> = self.words.iter().map(|word| quoted(word)).collect();
            return format!("({})", words.join("|"));
        }
        let class = class(&(0..128).filter(|&byte| self.bytes >> byte & 1 == 1).collect());
        match length {
            Some(name) => format!("{class}{{{name}}}"),
            None if (shortest, longest) == (1, 1) => class,
            None if shortest == longest => format!("{class}{{{longest}}}"),
            None => format!("{class}{{{shortest},{longest}}}"),
        }
    }
}

/// Most of an alphabet stands for all of it.
fn class(bytes: &BTreeSet<u8>) -> String {
    let (mut class, mut rest) = (String::from("["), bytes.clone());
    for alphabet in [b'A'..=b'Z', b'a'..=b'z', b'0'..=b'9'] {
        if bytes.range(alphabet.clone()).count() >= 8 {
            class.extend([*alphabet.start(), b'-', *alphabet.end()].map(char::from));
            rest.retain(|byte| !alphabet.contains(byte));
        }
    }
    for byte in rest {
        if b"\\]^-".contains(&byte) {
            class.push('\\');
        }
        class.push(byte.into());
    }
    class + "]"
}

pub(super) fn quoted(word: &[u8]) -> String {
    format!("\"{}\"", String::from_utf8_lossy(word).replace('\\', "\\\\").replace('"', "\\\""))
}

/// Such as `2e5` for 200000.
fn short(number: i128) -> String {
    let text = number.to_string();
    let digits = text.trim_end_matches('0');
    match text.len() - digits.len() {
        zeros @ 4.. if digits.trim_start_matches('-').len() == 1 => format!("{digits}e{zeros}"),
        _ => text,
    }
}
