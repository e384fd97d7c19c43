//! What is remembered of a list as its items go by: no more than its function needs.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use super::expr::text_key;
use super::model::Function;
use super::violation::InputPlace;

pub(super) type QuickHash = BuildHasherDefault<Folding>;

/// Hashes numbers by a wide multiplication. Inputs are the setter's own, so none is hostile.
#[derive(Default)]
pub(super) struct Folding(u64);

impl Hasher for Folding {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn write_u128(&mut self, word: u128) {
        self.write_u64(word as u64);
        self.write_u64((word >> 64) as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A set of keys. A large one is as slow as it is wide, and nearly all keys fit in 64 bits.
#[derive(Debug, Default)]
struct Keys {
    narrow: HashSet<i64, QuickHash>,
    wide: HashSet<i128, QuickHash>,
}

impl Keys {
    #[inline]
    fn has(&self, key: i128) -> bool {
        i64::try_from(key)
            .map_or_else(|_| self.wide.contains(&key), |key| self.narrow.contains(&key))
    }

    /// Returns whether the key is new.
    #[inline]
    fn add(&mut self, key: i128) -> bool {
        i64::try_from(key).map_or_else(|_| self.wide.insert(key), |key| self.narrow.insert(key))
    }

    fn remove(&mut self, key: i128) {
        i64::try_from(key).map_or_else(|_| self.wide.remove(&key), |key| self.narrow.remove(&key));
    }

    fn clear(&mut self) {
        // Clearing takes time by capacity, which many small rounds after a large one would pay.
        let capacity = self.narrow.capacity() + self.wide.capacity();
        if capacity > 8 * (self.narrow.len() + self.wide.len()) + 64 {
            *self = Self::default();
        }
        self.narrow.clear();
        self.wide.clear();
    }
}

#[derive(Debug, Default)]
pub(super) struct ListState {
    pub count: u64,
    /// The sum, the number of different items, or the least, the greatest or the last item.
    pub value: i128,
    pub items: Vec<i128>,
    seen: Keys,
    /// The first item that made the function false, and why.
    pub breach: Option<(InputPlace, String)>,
    /// What was added to `seen`, in order, if items may be taken back.
    added: Option<Vec<i128>>,
}

/// A state that a [`Tally`] can return to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    count: u64,
    value: i128,
    items: usize,
    added: usize,
    had_breach: bool,
}

impl ListState {
    pub fn undoable() -> Self {
        Self { added: Some(Vec::new()), ..Self::default() }
    }

    pub fn reset(&mut self) {
        self.seen.clear();
        self.undo(Checkpoint { count: 0, value: 0, items: 0, added: 0, had_breach: false });
    }

    /// Makes room for so many more items of numbers, since growing costs more than filling. A count
    /// may be false, so it is believed only so far.
    pub fn reserve(&mut self, function: &Function, items: u64) {
        const MAX_RESERVED: u64 = 7 << 20;
        if matches!(function, Function::Distinct | Function::Permutation { .. } | Function::Simple)
        {
            self.seen.narrow.reserve(items.min(MAX_RESERVED) as usize);
        }
    }

    pub fn mark(&self) -> Checkpoint {
        let (items, added) = (self.items.len(), self.added.as_ref().map_or(0, Vec::len));
        let had_breach = self.breach.is_some();
        Checkpoint { count: self.count, value: self.value, items, added, had_breach }
    }

    pub fn undo(&mut self, mark: Checkpoint) {
        (self.count, self.value) = (mark.count, mark.value);
        self.items.truncate(mark.items);
        for key in self.added.iter_mut().flat_map(|added| added.drain(mark.added..)) {
            self.seen.remove(key);
        }
        if !mark.had_breach {
            self.breach = None;
        }
    }

    /// Whether the function would still be true with this item, as far as one item can tell.
    pub fn admits(&self, function: &Function, item: &[i128]) -> bool {
        match *function {
            Function::Simple if item[0] == item[1] => false,
            Function::Distinct | Function::Permutation { .. } | Function::Simple => {
                !self.seen.has(key(function, item))
            }
            Function::Sorted { sign, gap } => {
                self.count == 0 || sign * item[0].cmp(&self.value) as i128 >= gap
            }
            _ => true,
        }
    }

    pub fn has_seen(&self, key: i128) -> bool {
        self.seen.has(key)
    }

    /// The different items of an undoable tally, in the order in which they came.
    pub fn seen(&self) -> &[i128] {
        self.added.as_deref().unwrap_or_default()
    }

    /// Returns whether the key is new.
    #[inline]
    fn remember(&mut self, key: i128) -> bool {
        let is_new = self.seen.add(key);
        if is_new && let Some(added) = &mut self.added {
            added.push(key);
        }
        is_new
    }

    /// Returns whether the item was admitted, or `None` if a sum overflows.
    #[inline]
    pub fn add(&mut self, function: &Function, item: &[i128]) -> Option<bool> {
        let mut is_admitted = true;
        match function {
            Function::Sum => self.value = self.value.checked_add(item[0])?,
            Function::Min | Function::Max if self.count == 0 => self.value = item[0],
            Function::Min => self.value = self.value.min(item[0]),
            Function::Max => self.value = self.value.max(item[0]),
            Function::Different => {
                self.value += i128::from(self.remember(item[0]));
            }
            Function::Subset { .. } => {
                if self.remember(item[0]) {
                    self.items.push(item[0]);
                }
            }
            Function::Items
            | Function::Characters
            | Function::Acyclic
            | Function::Connected { .. }
            | Function::Path { .. } => {
                self.items.extend_from_slice(item);
            }
            Function::Sorted { .. } => {
                is_admitted = self.admits(function, item);
                self.value = item[0];
            }
            Function::Simple if item[0] == item[1] => is_admitted = false,
            Function::Distinct | Function::Permutation { .. } | Function::Simple => {
                is_admitted = self.remember(key(function, item));
                self.value = if self.count == 0 { item[0] } else { self.value.max(item[0]) };
            }
        }
        self.count += 1;
        Some(is_admitted)
    }
}

/// One number for an item. An edge of a simple graph has the same in both directions.
fn key(function: &Function, item: &[i128]) -> i128 {
    match *item {
        [only] => only,
        [from, to] if from > to && matches!(function, Function::Simple) => {
            key(function, &[to, from])
        }
        [one, other] if i64::try_from(one).is_ok() && i64::try_from(other).is_ok() => {
            pair_key(one as i64, other as i64)
        }
        _ => text_key(&item.iter().flat_map(|part| part.to_le_bytes()).collect::<Vec<_>>()),
    }
}

/// Different for each pair. That of two numbers of 32 bits fits in 64.
fn pair_key(one: i64, other: i64) -> i128 {
    let above = |part: i64| part.wrapping_sub((part as i32).into()) >> 32;
    let halves = |high: i64, low: i64| high << 32 | i64::from(low as u32);
    i128::from(halves(above(one), above(other))) << 64 ^ i128::from(halves(one, other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_has_its_own_key_and_small_pairs_a_narrow_one() {
        let sizes = [0, 1, 1 << 31, 1 << 32, 3 << 31, i64::MAX];
        let near = |size: i64| [size - 1, size, -size, -size - 1];
        let parts: HashSet<_> = sizes.into_iter().flat_map(near).collect();
        let pairs = parts.iter().flat_map(|&one| parts.iter().map(move |&other| (one, other)));
        let mut keys = Keys::default();
        for (one, other) in pairs {
            let key = pair_key(one, other);
            assert!(keys.add(key) && keys.has(key), "{one} {other}");
            let is_small = i32::try_from(one).is_ok() && i32::try_from(other).is_ok();
            assert_eq!(i64::try_from(key).is_ok(), is_small, "{one} {other}");
        }
    }
}
