//! Drafting a format from inputs, for a person to correct. `search` finds their outline, and this
//! file writes it in the notation, with the ranges that were observed.

mod column;
mod outline;
mod search;

use std::collections::HashMap;

use self::column::{MinMax, SlotStats, quoted};
use self::outline::{
    LengthRule, Observer, OutlineCursor, OutlinePart, Repetition, Shape, SlotId, SplitLine, lines,
};
use super::model::{CharClass, Form, Format};

/// The outline is sought in the smaller inputs, up to about this many bytes, and tried on all.
const MAX_SEARCHED_BYTES: usize = 400_000;
const MIN_SEARCHED_INPUTS: usize = 5;
const MAX_OUTLINES_TRIED: usize = 4;

/// How closely a draft keeps to the inputs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fit {
    /// Each range is what was observed.
    #[default]
    Observed,
    /// Ranges reach down to 1, and a number that fits a list is its count even if it never varies.
    Open,
    /// The same, but no value is taken to be bounded by a count.
    Unbounded,
}

impl Fit {
    /// Where a range starts, given the least value that was observed.
    fn least<T: Ord + From<u8>>(self, observed: T) -> T {
        if self == Self::Observed { observed } else { observed.min(1.into()) }
    }
}

/// The text of a format that accepts all of `inputs`, however they are spaced.
pub fn draft(inputs: &[Vec<u8>]) -> Option<String> {
    draft_with(inputs, Fit::Observed).map(|(text, _)| text)
}

/// Formats that accept these inputs and smaller ones, to shrink by in turn. What they allow may
/// not be valid.
pub fn guess(inputs: &[Vec<u8>]) -> Vec<Format> {
    let Some((text, open)) = draft_with(inputs, Fit::Open) else { return Vec::new() };
    let unbounded = draft_with(inputs, Fit::Unbounded).filter(|(other, _)| *other != text);
    [open].into_iter().chain(unbounded.map(|(_, format)| format)).collect()
}

fn draft_with(inputs: &[Vec<u8>], fit: Fit) -> Option<(String, Format)> {
    let mut by_size: Vec<_> = inputs.iter().collect();
    by_size.sort_by_key(|input| input.len());
    let (mut searched, mut bytes) = (Vec::new(), 0);
    for input in &by_size {
        bytes += input.len();
        if bytes <= MAX_SEARCHED_BYTES || searched.len() < MIN_SEARCHED_INPUTS {
            searched.push(lines(input));
        }
    }
    if searched.is_empty() {
        return None;
    }
    let outlines = search::outlines(&searched, fit != Fit::Observed);
    outlines.iter().take(MAX_OUTLINES_TRIED).find_map(|outline| {
        let mut writer = DraftWriter { fit, ..DraftWriter::default() };
        for input in &by_size {
            let lines = lines(input);
            let mut walk = OutlineCursor { rest: &lines, values: Vec::new() };
            outline.iter().try_for_each(|part| walk.pass(part, &mut writer))?;
        }
        writer.note_counts(outline);
        writer.parts(outline, 0);
        let mut format = Format::parse(&writer.text).ok()?;
        if fit != Fit::Observed {
            admit_unicode(&mut format);
        }
        inputs.iter().all(|input| format.respaced(input).is_some()).then_some((writer.text, format))
    })
}

/// The notation's classes are ASCII, so in a draft `~` stands for any other character.
fn admit_unicode(format: &mut Format) {
    for field in &mut format.fields {
        let Form::Text(pieces) = &mut field.form else { continue };
        for piece in pieces.iter_mut().filter(|piece| piece.class.has(b'~')) {
            let has = |byte: u8| piece.class.has(byte) || !byte.is_ascii();
            piece.class = CharClass::new(has, String::new());
        }
    }
}

#[derive(Default)]
struct DraftWriter {
    fit: Fit,
    columns: Vec<SlotStats>,
    /// Of a line with any number of words: those lines as text, and their numbers of words.
    loose: HashMap<SlotId, (SlotStats, MinMax<usize>)>,
    /// By the first slot of each block.
    rounds: HashMap<SlotId, MinMax<usize>>,
    counts: Vec<SlotId>,
    /// The names of the single integers that are in view.
    in_view: Vec<(SlotId, String)>,
    names: Vec<String>,
    text: String,
}

impl Observer for DraftWriter {
    fn word(&mut self, slot: SlotId, word: &[u8], values: &[Option<i64>]) {
        self.column(slot).add(word, &values[..slot.min(values.len())]);
    }

    fn loose(&mut self, slot: SlotId, line: &SplitLine) {
        line.iter().for_each(|word| self.column(slot).add(word, &[]));
        let (text, widths) = self.loose.entry(slot).or_default();
        text.add(&line.join(&b' '), &[]);
        widths.add(line.len());
    }

    fn rounds(&mut self, part: &OutlinePart, rounds: usize) {
        if let OutlinePart::Repeat(Repetition::Until(_) | Repetition::UntilEof, body) = part {
            self.rounds.entry(first_slot(body)).or_default().add(rounds);
        }
    }
}

fn first_slot(parts: &[OutlinePart]) -> SlotId {
    match parts.first() {
        Some(OutlinePart::Line(shape)) => shape.next_slot(),
        Some(OutlinePart::Repeat(_, body)) => first_slot(body),
        None => 0,
    }
}

impl DraftWriter {
    fn column(&mut self, slot: SlotId) -> &mut SlotStats {
        self.columns.resize(self.columns.len().max(slot + 1), SlotStats::default());
        &mut self.columns[slot]
    }

    fn note_counts(&mut self, parts: &[OutlinePart]) {
        for part in parts {
            if let OutlinePart::Line(Shape::Words {
                array: Some(LengthRule::Of(slot, ..)), ..
            })
            | OutlinePart::Repeat(Repetition::Count(LengthRule::Of(slot, ..)), _) = part
            {
                self.counts.push(*slot);
            }
            if let OutlinePart::Repeat(_, body) = part {
                self.note_counts(body);
            }
        }
    }

    fn parts(&mut self, parts: &[OutlinePart], depth: usize) {
        let indent = "  ".repeat(depth);
        for part in parts {
            let in_view = self.in_view.len();
            let line = match part {
                OutlinePart::Line(shape) => self.line(shape, depth > 0),
                OutlinePart::Repeat(rounds, body) => {
                    let (fewest, most) = (self.rounds.get(&first_slot(body)))
                        .and_then(|span| span.0)
                        .unwrap_or_default();
                    let fewest = self.fit.least(fewest);
                    let head = match rounds {
                        Repetition::Count(count) => self.count(*count),
                        Repetition::UntilEof => format!("{fewest}..{most} until eof"),
                        Repetition::Until(last) => {
                            format!("{fewest}..{most} until {}", quoted(&last.join(&b' ')))
                        }
                    };
                    let line = if let (Repetition::Count(_), [OutlinePart::Line(shape)]) =
                        (rounds, &body[..])
                    {
                        format!("{head} lines: {}", self.line(shape, true))
                    } else {
                        self.text += &format!("{indent}repeat {head} {{\n");
                        self.parts(body, depth + 1);
                        "}".into()
                    };
                    self.in_view.truncate(in_view);
                    line
                }
            };
            self.text += &format!("{indent}{line}\n");
        }
    }

    fn line(&mut self, shape: &Shape, is_in_list: bool) -> String {
        match shape {
            Shape::Words { singles: 0, array: None, .. } => "\"\"".into(),
            Shape::Words { slot, singles, array } => {
                let mut values = self.singles(*slot, *singles, is_in_list);
                if let Some(count) = array {
                    let (count, name) = (self.count(*count), self.name(slot + singles, true));
                    values.push(format!("{name}[{count}]:{}", self.form(slot + singles, true)));
                }
                values.join("  ")
            }
            Shape::Choice(kinds) => {
                let (in_view, mut alternatives) = (self.in_view.len(), Vec::new());
                for &(word, slot, singles) in kinds {
                    let values = [vec![quoted(word)], self.singles(slot, singles, is_in_list)];
                    alternatives.push(values.concat().join(" "));
                    self.in_view.truncate(in_view);
                }
                alternatives.join(" | ")
            }
            Shape::Loose(slot) => {
                let name = self.name(*slot, true);
                let (text, widths) = self.loose.remove(slot).unwrap_or_default();
                if self.column(*slot).is_text() {
                    return format!("{name}:{}", text.form(&[], false, self.fit));
                }
                let (fewest, most) = widths.0.unwrap_or_default();
                let fewest = self.fit.least(fewest);
                format!("{name}[{fewest}..{most}]:{}", self.form(*slot, false))
            }
        }
    }

    fn singles(&mut self, first: SlotId, count: usize, is_in_list: bool) -> Vec<String> {
        let single = |slot| {
            let (name, form) = (self.name(slot, is_in_list), self.form(slot, is_in_list));
            let value = format!("{name}:{form}");
            let is_integer = form.starts_with(|first: char| first == '-' || first.is_ascii_digit());
            if is_integer && (!is_in_list || self.counts.contains(&slot)) {
                self.in_view.push((slot, name));
            }
            value
        };
        (first..first + count).map(single).collect()
    }

    fn form(&mut self, slot: SlotId, is_in_list: bool) -> String {
        self.column(slot);
        self.columns[slot].form(&self.in_view, is_in_list, self.fit)
    }

    fn count(&self, count: LengthRule) -> String {
        let (slot, times, plus) = match count {
            LengthRule::Fixed(count) => return count.to_string(),
            LengthRule::Of(slot, times, plus) => (slot, times, plus),
        };
        let name = self.in_view.iter().find(|named| named.0 == slot).map_or("", |named| &named.1);
        match (times, plus) {
            (1, 0) => name.into(),
            (1, _) => format!("{name}{plus:+}"),
            _ => format!("{times}*{name}"),
        }
    }

    fn name(&mut self, slot: SlotId, is_in_list: bool) -> String {
        let letters = match self.column(slot).is_text() {
            true => "stw",
            false if is_in_list && !self.counts.contains(&slot) => "abcdefxyz",
            false => "nmkqpr",
        };
        let plain = letters.chars().map(String::from);
        let mut names = plain.chain((2..).map(|number| format!("{}{number}", &letters[..1])));
        let name = names.find(|name| !self.names.contains(name)).unwrap_or_default();
        self.names.push(name.clone());
        name
    }
}
