//! What is remembered of a list as its items go by: no more than its function needs.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use super::expr::text_key;
use super::model::Function;
use super::state::Place;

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

#[derive(Debug, Default)]
pub(super) struct Tally {
    pub count: u64,
    /// The sum, the number of different items, or the least, the greatest or the last item.
    pub value: i128,
    pub items: Vec<i128>,
    seen: HashSet<i128, QuickHash>,
    /// The first item that made the function false, and why.
    pub breach: Option<(Place, String)>,
    /// What was added to `seen`, in order, if items may be taken back.
    added: Option<Vec<i128>>,
}

/// A state that a [`Tally`] can return to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    count: u64,
    value: i128,
    items: usize,
    added: usize,
    had_breach: bool,
}

impl Tally {
    pub fn undoable() -> Self {
        Self { added: Some(Vec::new()), ..Self::default() }
    }

    pub fn reset(&mut self) {
        // Clearing takes time by capacity, which many small rounds after a large one would pay.
        if self.seen.capacity() > 8 * self.seen.len() + 64 {
            self.seen = HashSet::default();
        }
        self.seen.clear();
        self.undo(Mark { count: 0, value: 0, items: 0, added: 0, had_breach: false });
    }

    pub fn reserve(&mut self, items: usize) {
        self.seen.reserve(items);
    }

    pub fn mark(&self) -> Mark {
        let (items, added) = (self.items.len(), self.added.as_ref().map_or(0, Vec::len));
        let had_breach = self.breach.is_some();
        Mark { count: self.count, value: self.value, items, added, had_breach }
    }

    pub fn undo(&mut self, mark: Mark) {
        (self.count, self.value) = (mark.count, mark.value);
        self.items.truncate(mark.items);
        for key in self.added.iter_mut().flat_map(|added| added.drain(mark.added..)) {
            self.seen.remove(&key);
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
                !self.seen.contains(&key(function, item))
            }
            Function::Sorted { sign, gap } => {
                self.count == 0 || sign * item[0].cmp(&self.value) as i128 >= gap
            }
            _ => true,
        }
    }

    pub fn has_seen(&self, key: i128) -> bool {
        self.seen.contains(&key)
    }

    /// The different items of an undoable tally, in the order in which they came.
    pub fn seen(&self) -> &[i128] {
        self.added.as_deref().unwrap_or_default()
    }

    /// Returns whether the key is new.
    #[inline]
    fn remember(&mut self, key: i128) -> bool {
        let is_new = self.seen.insert(key);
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
            one << 64 | i128::from(other as u64)
        }
        _ => text_key(&item.iter().flat_map(|part| part.to_le_bytes()).collect::<Vec<_>>()),
    }
}
