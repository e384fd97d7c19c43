//! The shrinker: edits of an input's structure, the boldest first. An edit names only what it
//! wants changed, and `replay` makes the rest fit.

mod replay;
mod vertices;

use std::iter::successors;

use self::replay::{Edit, replay};
use super::model::{FieldId, Form, Format, Rounds};
use super::read::{Structure, Token};

/// A bound that counts nothing may be huge, so only its first stretches are taken out.
const MAX_UNCOUNTED_STRETCHES: i128 = 32;
/// Characters are made simpler one at a time only in a text of up to this length.
const MAX_SPELT_OUT: usize = 64;

/// A valid input, and its structure.
pub struct Parsed<'f> {
    format: &'f Format,
    record: Structure,
}

impl Format {
    /// `None` unless the input is valid, with any spacing.
    pub fn parsed(&self, input: &[u8]) -> Option<Parsed<'_>> {
        let record =
            self.record(input).ok().or_else(|| self.record(&self.respaced(input)?).ok())?;
        Some(Parsed { format: self, record })
    }
}

/// `most`, then half of it, and so on down to 1.
fn halvings(most: i128) -> impl Iterator<Item = i128> {
    successors(Some(most), |size| Some(size / 2)).take_while(|&size| size > 0)
}

/// Each size from `halvings`, with the index of each stretch of that size among `length` items.
fn stretches(most: i128, length: i128) -> impl Iterator<Item = (i128, usize)> {
    halvings(most).flat_map(move |size| {
        let count = ((length - 1) / size + 1).clamp(1, u32::MAX.into()) as usize;
        (0..count).rev().map(move |stretch| (size, stretch))
    })
}

impl Parsed<'_> {
    /// Valid inputs that are shorter, or as long and earlier in the order of their bytes, so that
    /// shrinking ends. There is an item for each edit from number `first` on, and it is `None` if
    /// that edit gives no such input.
    pub fn smaller(&self, first: usize) -> impl Iterator<Item = Option<Vec<u8>>> {
        let text = &self.record.text;
        let edits = (self.shorter_lists().chain(self.fewer_vertices()).chain(self.shorter_texts()))
            .chain((0..self.format.fields.len()).flat_map(|field| self.simpler_columns(field)))
            .chain((0..self.record.values.len()).flat_map(|index| self.simpler_values(index)));
        edits.skip(first).map(move |edit| {
            let input = replay(self.format, &self.record, &edit()?)?;
            let is_smaller = (input.len(), &input) < (text.len(), text);
            (is_smaller && str::from_utf8(&input).is_ok()).then_some(input)
        })
    }

    fn lowered(&self, count: usize, by: i128, stretch: usize) -> Edit {
        let numbers = [(count, self.record.values[count].number - by)].into();
        Edit { numbers, stretch, ..Edit::default() }
    }

    fn values(&self) -> impl Iterator<Item = (usize, &Token)> {
        self.record.values.iter().enumerate()
    }

    fn shorter_lists(&self) -> impl Iterator<Item = Lazy<'_>> {
        let is_open = |&run: &usize| {
            matches!(self.format.scopes[self.record.runs[run].scope].rounds, Rounds::Until { .. })
        };
        let open = (0..self.record.runs.len()).filter(is_open).flat_map(move |run| {
            let rounds = self.record.runs[run].rounds();
            stretches(rounds as i128, rounds as i128).map(move |(size, stretch)| {
                lazy(move || {
                    let dropped = (0..rounds).map(|round| round / size as usize == stretch);
                    Some(Edit { dropped: Some((run, dropped.collect())), ..Edit::default() })
                })
            })
        });
        let counts = self.values().filter(|(_, value)| {
            let field = &self.format.fields[value.field];
            field.is_count && field.is_number()
        });
        open.chain(counts.flat_map(move |(count, value)| {
            let length = value.number.min(self.record.text.len() as i128);
            // All rounds but the first, or but the last, go in one step.
            let but_one = [0, 1].map(|stretch| (value.number - 1, stretch));
            let cuts = but_one.into_iter().filter(|&(size, _)| size > 0);
            let spare = value.number.saturating_sub(value.simplest);
            cuts.chain(stretches(spare, length))
                .map(move |(size, stretch)| lazy(move || Some(self.lowered(count, size, stretch))))
        }))
    }

    fn fewer_vertices(&self) -> impl Iterator<Item = Lazy<'_>> {
        let graphs = (0..self.record.runs.len()).filter(|&run| self.edge_list(run).is_some());
        let contractions = graphs.flat_map(move |run| {
            let edges = self.record.runs[run].rounds() as i128;
            stretches((edges + 1) / 2, edges).map(move |(size, stretch)| {
                lazy(move || self.contracted(&self.edge_list(run)?, size as usize, stretch))
            })
        });
        let fields = &self.format.fields;
        let is_bound =
            |field| fields.iter().any(|other| !other.is_count && other.range.high.mentions(field));
        let is_bound: Vec<_> =
            (0..fields.len()).map(|id| fields[id].is_number() && is_bound(id)).collect();
        let bounds = self.values().filter(move |(_, value)| is_bound[value.field]);
        let counts: Vec<_> = bounds.collect();
        let renumberings = counts.clone().into_iter().flat_map(move |(count, value)| {
            let length = if fields[value.field].is_count { value.number } else { 0 };
            stretches(length.min(self.record.text.len() as i128) / 2, length)
                .map(move |(size, stretch)| lazy(move || self.renumbered(count, size, stretch)))
        });
        contractions.chain(renumberings).chain(counts.into_iter().flat_map(
            move |(count, value)| {
                let most = match fields[value.field].is_count {
                    true => self.record.text.len() as i128,
                    false => MAX_UNCOUNTED_STRETCHES,
                };
                halvings(value.number.saturating_sub(value.simplest)).flat_map(move |size| {
                    let stretches = 0..(value.number / size).clamp(1, most) as usize;
                    stretches.map(move |stretch| {
                        lazy(move || self.without_stretch(count, size, stretch))
                    })
                })
            },
        ))
    }

    fn shorter_texts(&self) -> impl Iterator<Item = Lazy<'_>> {
        let texts = self.values().filter(|(_, value)| !self.format.fields[value.field].is_number());
        texts.flat_map(move |(index, value)| {
            stretches(value.number - value.simplest, value.number).map(move |(size, stretch)| {
                lazy(move || {
                    let mut text = self.record.text_of(value).to_vec();
                    let start = (size as usize * stretch).min(text.len() - size as usize);
                    text.drain(start..start + size as usize);
                    Some(Edit { texts: [(index, text)].into(), ..Edit::default() })
                })
            })
        })
    }

    /// All of a field's values at once, which keeps them sorted, distinct or equal as they were.
    fn simpler_columns(&self, id: FieldId) -> Vec<Lazy<'_>> {
        let field = &self.format.fields[id];
        let own = move || self.values().filter(move |(_, value)| value.field == id);
        if !field.is_number() || field.is_count || own().count() < 2 {
            return Vec::new();
        }
        let mapped = move |map: &dyn Fn(&Token) -> i128| {
            let numbers = own().map(|(index, value)| (index, map(value))).collect();
            Some(Edit { numbers, ..Edit::default() })
        };
        let unit = 10_i128.pow(field.places());
        let nearest = own().map(|(_, value)| value.number.saturating_sub(value.simplest)).min();
        let mut edits = vec![
            lazy(move || mapped(&|value| value.simplest)),
            lazy(move || {
                let mut ranked: Vec<_> = own().map(|(_, value)| value.number).collect();
                ranked.sort_unstable();
                ranked.dedup();
                let rank = |number| ranked.partition_point(|&other| other < number) as i128;
                mapped(&|value| {
                    let steps = rank(value.number) - rank(value.simplest);
                    value.simplest.saturating_add(steps.saturating_mul(unit))
                })
            }),
            lazy(move || mapped(&|value| value.number / unit * unit)),
            lazy(move || mapped(&|value| value.number / 1000)),
            lazy(move || mapped(&|value| value.number / 2)),
        ];
        let shifts = halvings(nearest.unwrap_or(0));
        edits.extend(shifts.map(|by| lazy(move || mapped(&|value| value.number - by))));
        edits
    }

    fn simpler_values(&self, index: usize) -> Vec<Lazy<'_>> {
        let value = &self.record.values[index];
        let (field, text) = (&self.format.fields[value.field], self.record.text_of(value));
        let spelt = |text: Vec<u8>| {
            lazy(move || Some(Edit { texts: [(index, text)].into(), ..Edit::default() }))
        };
        match &field.form {
            Form::Number { places, .. } => {
                let (number, simplest) = (value.number, value.simplest);
                let units =
                    (0..=*places).rev().filter(|_| *places > 0).map(|places| 10_i128.pow(places));
                let steps = halvings(number.saturating_sub(simplest).saturating_abs());
                let lower =
                    steps.map(|by| if number > simplest { number - by } else { number + by });
                let small =
                    (1..=2).map(|by| simplest.saturating_add(by)).filter(|&lower| lower < number);
                let mirrored = number.checked_neg().filter(|&mirrored| mirrored > 0);
                let all = small
                    .chain(mirrored)
                    .chain(units.map(|unit| number / unit * unit))
                    .chain(lower);
                let edit =
                    move |to| Some(Edit { numbers: [(index, to)].into(), ..Edit::default() });
                all.map(|to| lazy(move || edit(to))).collect()
            }
            Form::Words(words) => {
                words.iter().filter(|&word| word != text).cloned().map(spelt).collect()
            }
            Form::Text(pieces) => {
                let simplest = |byte: u8| {
                    let class =
                        pieces.iter().map(|piece| &piece.class).find(|class| class.has(byte));
                    class.map_or(&[][..], |class| &class.members[..class.members.len().min(2)])
                };
                let mut texts = vec![
                    text.iter()
                        .map(|&byte| simplest(byte).first().map_or(byte, |&first| first))
                        .collect(),
                ];
                let mut letters = text.to_vec();
                letters.sort_unstable();
                letters.dedup();
                for &old in &letters {
                    for &new in simplest(old).iter().filter(|&&new| new < old) {
                        texts.push(
                            text.iter().map(|&byte| if byte == old { new } else { byte }).collect(),
                        );
                    }
                }
                for (place, &old) in text.iter().enumerate().filter(|_| text.len() <= MAX_SPELT_OUT)
                {
                    for &new in simplest(old).iter().filter(|&&new| new < old) {
                        texts.push([&text[..place], &[new], &text[place + 1..]].concat());
                    }
                }
                texts.into_iter().map(spelt).collect()
            }
        }
    }
}

/// An edit that is worked out only if it is not skipped.
type Lazy<'p> = Box<dyn FnOnce() -> Option<Edit> + 'p>;

fn lazy<'p>(edit: impl FnOnce() -> Option<Edit> + 'p) -> Lazy<'p> {
    Box::new(edit)
}
