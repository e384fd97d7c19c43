//! Values that must match others, as chance would never have them: for `different`, `subset` and
//! `path`. A text stands here as its key.

use super::Sampler;
use crate::format::expr::{Expr, MAX_SHORT_TEXT, short_text, text_key};
use crate::format::graph::reachable;
use crate::format::model::{FieldId, Function, ListId};

pub(super) fn asks_for_reuse(function: &Function) -> bool {
    matches!(function, Function::Different | Function::Subset { .. } | Function::Path { .. })
}

impl<'m> Sampler<'m> {
    /// Whether the next item of a `different` must be new, or must not, for its bounds to be met.
    pub(super) fn must_be_new(&self, id: ListId) -> Option<bool> {
        let (list, so_far) = (&self.format.lists[id], self.state.tallies[id].value);
        if list.function != Function::Different {
            return None;
        }
        let values =
            |bounds: &'m [Expr]| bounds.iter().filter_map(|end| self.state.value(end).ok());
        if values(&list.at_most).any(|most| so_far >= most) {
            return Some(false);
        }
        values(&list.at_least).any(|least| so_far + self.later_items(list) < least).then_some(true)
    }

    /// A value that the field should take because some list has it already.
    pub(super) fn repeated(&mut self, id: FieldId) -> Option<i128> {
        let format = self.format;
        for list in self.plain_lists(id) {
            match format.lists[list].function {
                Function::Different if self.must_be_new(list) == Some(false) => {
                    return self.one_of(list);
                }
                Function::Different => {
                    let has = |key: &mut i128| self.state.tallies[list].has_seen(*key);
                    while self.plans[id].owed.pop_if(has).is_some() {}
                    let (owed, later) =
                        (self.plans[id].owed.len(), self.later_items(&format.lists[list]));
                    if owed > 0 && self.rng.within(0, later) < owed as i128 {
                        // It moves to the end, where it is found at once when it has been taken.
                        self.plans[id].owed.swap(self.rng.index(owed), owed - 1);
                        return self.plans[id].owed.last().copied();
                    }
                }
                Function::Subset { of } if format.lists[list].is_required => {
                    let other = &format.lists[of];
                    let is_open = other.ready > format.fields[id].position;
                    let room = if is_open { self.later_items(other) } else { 0 };
                    let owed = self.plans[other.feed].owed.len();
                    if room > owed as i128 && self.rng.one_in(2) {
                        return None;
                    } else if owed > 0 && self.rng.one_in(2) {
                        return Some(self.plans[other.feed].owed[self.rng.index(owed)]);
                    }
                    return self.one_of(of);
                }
                _ => {}
            }
        }
        None
    }

    /// Keeps track of a value that has just been chosen, before its lists get it.
    pub(super) fn note_for_reuse(&mut self, id: FieldId, number: i128) {
        for list in self.plain_lists(id) {
            let of = match self.format.lists[list].function {
                Function::Different => list,
                Function::Subset { of } => of,
                _ => continue,
            };
            let (text, is_number) = (&self.state.texts[id], self.format.fields[id].is_number());
            let key = if is_number { number } else { text_key(text) };
            if !is_number && text.len() > MAX_SHORT_TEXT {
                self.long_texts.entry(key).or_insert_with(|| text.clone());
            }
            let (own, others) = (&self.state.tallies[list], &self.state.tallies[of]);
            let owed = &mut self.plans[self.format.lists[of].feed].owed;
            if of == list {
                owed.pop_if(|last| *last == key);
            } else if !own.has_seen(key) && !others.has_seen(key) {
                owed.push(key);
            }
        }
    }

    pub(super) fn text_of(&self, key: i128) -> Option<Vec<u8>> {
        let named = || self.format.long_words.iter().find(|word| text_key(word) == key);
        short_text(key).or_else(|| self.long_texts.get(&key).or_else(named).cloned())
    }

    /// For an end of a `path` that comes after the edges: a vertex that an edge leaves, or one that
    /// can be reached. The second part says that no other is worth trying.
    pub(super) fn end_of_path(&mut self, id: FieldId) -> Option<(i128, bool)> {
        let (format, itself) = (self.format, Expr::Field(id));
        for (list, tally) in format.lists.iter().zip(&self.state.tallies) {
            let Function::Path { from, to } = &list.function else { continue };
            if !list.is_required || id < list.feed {
                continue;
            } else if *to == itself && format.ready(from) < list.ready {
                let found = reachable(&tally.items, self.state.value(from).ok()?);
                self.work += tally.count;
                let nearest = usize::from(found.len() > 1);
                let any = nearest + self.rng.index(found.len() - nearest);
                return Some((found[self.rng.pick(&[any, found.len() - 1])], true));
            } else if *from == itself && tally.count > 0 {
                return Some((tally.items[2 * self.rng.index(tally.count as usize)], false));
            }
        }
        None
    }

    /// The lists whose items are just this field's values.
    fn plain_lists(&self, id: FieldId) -> impl Iterator<Item = ListId> + use<'m> {
        let format = self.format;
        let is_plain = move |&list: &ListId| match format.lists[list].item[..] {
            [Expr::Field(_)] => format.fields[id].is_number(),
            [Expr::Text(_)] => true,
            _ => false,
        };
        format.fields[id].feeds.iter().copied().filter(is_plain)
    }

    fn one_of(&mut self, list: ListId) -> Option<i128> {
        let seen = self.state.tallies[list].seen();
        (!seen.is_empty()).then(|| self.rng.pick(seen))
    }
}
