//! Writing a recorded input again with some changes, and making the rest of it fit them: lists
//! lose the items that their counts no longer cover, and values move into their new ranges.

use std::collections::HashMap;
use std::ops::Range;

use crate::format::list::ListState;
use crate::format::model::{FieldId, Form, Format, ROOT, Rounds, ScopeId, Step, Terminator};
use crate::format::number;
use crate::format::read::{Offset, Structure};
use crate::format::state::EvalState;

/// Values and runs are named by their indices in the record.
#[derive(Default)]
pub(super) struct Edit {
    pub numbers: HashMap<usize, i128>,
    pub texts: HashMap<usize, Vec<u8>>,
    /// Of one run, whether each round is dropped.
    pub dropped: Option<(usize, Vec<bool>)>,
    /// A list or text that is too long by `d` loses the stretch of `d` items with this index.
    pub stretch: usize,
}

struct Rewriter<'r> {
    format: &'r Format,
    record: &'r Structure,
    edit: &'r Edit,
    state: EvalState<'r>,
    at: Offset,
    out: Vec<u8>,
    is_line_started: bool,
}

/// `None` if the edit leads to no valid input.
pub(super) fn replay(format: &Format, record: &Structure, edit: &Edit) -> Option<Vec<u8>> {
    let (state, at) = (EvalState::new(format, ListState::default), Offset::default());
    let mut replay =
        Rewriter { format, record, edit, state, at, out: Vec::new(), is_line_started: false };
    replay.scope(ROOT)?;
    Some(replay.out).filter(|input| format.read(input).is_ok())
}

impl Rewriter<'_> {
    fn scope(&mut self, id: ScopeId) -> Option<()> {
        let (rounds, index) = (&self.format.scopes[id].rounds, self.at.runs);
        let run = &self.record.runs[index];
        if *rounds == Rounds::Choice {
            self.state.start_round(id, 1).ok()?;
            self.scope(run.scope)?;
            return self.state.end_scope(id).ok();
        }
        let mut kept: Vec<usize> = (0..run.rounds()).collect();
        if let Some((_, dropped)) = self.edit.dropped.as_ref().filter(|(run, _)| *run == index) {
            kept.retain(|&round| !dropped[round]);
        }
        let wanted = match rounds {
            Rounds::Count { count, text } => self.state.count(count, text).ok()?.into(),
            Rounds::Until { range, .. } => self.state.range(range).ok()?.1.min(kept.len() as i128),
            _ => 1,
        };
        kept.drain(self.excess(kept.len(), wanted)?);
        for (number, round) in (1..).zip(kept) {
            self.at = run.edges[round];
            self.round(id, number)?;
        }
        self.at = run.edges[run.rounds()];
        if let Rounds::Until { end: Terminator::Line(last), .. } = rounds {
            self.out.extend_from_slice(last);
            self.out.push(b'\n');
        }
        self.state.end_scope(id).ok()
    }

    /// Which of `length` items go, to leave `wanted`.
    fn excess(&self, length: usize, wanted: i128) -> Option<Range<usize>> {
        let excess = length.checked_sub(usize::try_from(wanted).ok()?)?;
        let start = self.edit.stretch.saturating_mul(excess).min(length - excess);
        Some(start..start + excess)
    }

    fn round(&mut self, id: ScopeId, number: u64) -> Option<()> {
        self.state.start_round(id, number).ok()?;
        for step in &self.format.scopes[id].body {
            match *step {
                Step::Value(field) => self.value(field)?,
                Step::Scope(inner) => self.scope(inner)?,
                Step::Newline => {
                    self.out.push(b'\n');
                    self.is_line_started = false;
                }
            }
        }
        Some(())
    }

    fn value(&mut self, id: FieldId) -> Option<()> {
        let (field, index) = (&self.format.fields[id], self.at.values);
        let value = &self.record.values[index];
        self.at.values += 1;
        if std::mem::replace(&mut self.is_line_started, true) && !field.joins_previous {
            self.out.push(b' ');
        }
        let (low, high) = self.state.range(&field.range).ok()?;
        let number = if let Form::Number { min_places, places, width } = field.form {
            let number =
                self.edit.numbers.get(&index).map_or(value.number, |&new| new).min(high).max(low);
            if number == value.number && !self.edit.numbers.contains_key(&index) {
                self.out.extend_from_slice(self.record.text_of(value));
            } else {
                number::write(&mut self.out, number, width, min_places, places);
            }
            number
        } else {
            let recorded = self.record.text_of(value);
            let mut text = self.edit.texts.get(&index).map_or(recorded, Vec::as_slice).to_vec();
            text.drain(self.excess(text.len(), high.min(text.len() as i128))?);
            self.out.extend_from_slice(&text);
            self.state.texts[id] = text;
            self.state.texts[id].len() as i128
        };
        self.state.accept(id, number).ok()
    }
}
