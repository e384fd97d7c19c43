//! Walking a format's scopes to write an input, and making a round again if it gets stuck.

use std::collections::HashMap;

use super::reuse::asks_for_reuse;
use super::shapes::Magnitude;
use super::{MAX_BYTES, MAX_ROUNDS, MAX_WASTE, Obstacle, Sampled, Sampler, Stuck};
use crate::base::random::Rng;
use crate::format::list::ListState;
use crate::format::model::{
    FieldId, Form, Format, ROOT, Rounds, ScopeId, ScopeKind, Step, Terminator,
};
use crate::format::number;
use crate::format::reach::{Aim, Ranged};
use crate::format::state::EvalState;

const MAX_RETRIES: u32 = 8;

impl<'m> Sampler<'m> {
    pub fn new(
        format: &'m Format,
        rng: &'m mut Rng,
        size: i128,
        magnitude: Magnitude,
        aims: &[Aim],
        waste: &'m mut u64,
    ) -> Self {
        Self {
            format,
            state: EvalState::new(format, ListState::undoable),
            is_greedy: rng.one_in(3),
            reuses: format.lists.iter().any(|list| asks_for_reuse(&list.function)),
            rng,
            out: Vec::new(),
            size,
            room: (size * 64).min(super::MAX_SIZE),
            magnitude,
            request: Default::default(),
            attempt: 0,
            misfits: 0,
            aims: aims.to_vec(),
            main_aim: aims.first().copied(),
            plans: super::chain::field_plans(format),
            counts: vec![1; format.scopes.len()],
            retries: vec![0; format.scopes.len()],
            misses: vec![0; format.scopes.len()],
            goals: Vec::new(),
            last_number: 0,
            earlier_texts: Vec::new(),
            long_texts: HashMap::new(),
            work: 0,
            waste,
            marks: Vec::new(),
            is_line_started: false,
        }
    }

    pub fn input(mut self) -> Sampled<Vec<u8>> {
        self.scope(ROOT)?;
        if self.may_read_differently()
            && let Err(violation) = self.format.read(&self.out)
        {
            *self.waste += self.work;
            return Err(violation.into());
        }
        Ok(self.out)
    }

    /// Whether a value could be taken for a last line, a fixed word or a part of its neighbour.
    fn may_read_differently(&self) -> bool {
        let is_open = |rounds: &Rounds| matches!(rounds, Rounds::Until { .. } | Rounds::Choice);
        self.format.scopes.iter().any(|scope| is_open(&scope.rounds))
            || (self.format.fields.iter())
                .any(|field| field.joins_next || matches!(field.form, Form::Words(_)))
    }

    fn scope(&mut self, id: ScopeId) -> Sampled {
        match &self.format.scopes[id].rounds {
            Rounds::Once => self.round(id, 1)?,
            Rounds::Choice => {
                self.state.start_round(id, 1)?;
                let alternative = self.alternative(id);
                self.misses[alternative] += 1;
                self.scope(alternative)?;
                self.misses[alternative] = 0;
            }
            Rounds::Count { count, text } => self.rounds(id, self.state.count(count, text)?)?,
            Rounds::Until { range, end } => {
                let (low, high) = self.state.range(range)?;
                let aim = self.aims.iter().position(|aim| aim.subject == Ranged::Rounds(id));
                let count = match aim.map(|index| self.aims.remove(index)) {
                    Some(aim) => aim.target((low, high)),
                    None if high < low.max(0) => low,
                    None => {
                        let tests = Some(id).filter(|&id| self.holds_counts(id));
                        self.draw_count((low.max(0), high), tests, 0)
                    }
                };
                self.rounds(id, count.clamp(0, u64::MAX.into()) as u64)?;
                if let Terminator::Line(last) = end {
                    self.out.extend_from_slice(last);
                    self.out.push(b'\n');
                }
            }
        }
        Ok(self.state.end_scope(id)?)
    }

    fn rounds(&mut self, id: ScopeId, count: u64) -> Sampled {
        if count > MAX_ROUNDS {
            return Err(self.stuck_after(id, count, MAX_ROUNDS / 8, Obstacle::TooLarge.into()));
        }
        self.counts[id] = count;
        if self.format.scopes[id].is_loop() {
            self.refresh_shapes(id);
            self.plan(id, count as usize);
        }
        let (room, start) = (self.room, self.out.len());
        self.room = (room / i128::from(count.max(1))).max(1);
        let made = (0..count).try_for_each(|done| {
            let outcome = match self.round(id, done + 1) {
                Ok(()) if self.out.len() > MAX_BYTES || self.work > 64 * MAX_ROUNDS => {
                    Err(Obstacle::TooLarge.into())
                }
                // The first rounds show where this is heading.
                Ok(())
                    if done == 63
                        && (self.out.len() - start) / 64 > MAX_BYTES / count as usize + 1 =>
                {
                    Err(Obstacle::TooLarge.into())
                }
                outcome => outcome,
            };
            outcome.map_err(|stuck| self.stuck_after(id, count, done, stuck))
        });
        self.room = room;
        made
    }

    fn refresh_shapes(&mut self, id: ScopeId) {
        let (format, scope) = (self.format, &self.format.scopes[id]);
        let parent = scope.parent.unwrap_or(ROOT);
        // The rows of a matrix mostly share one shape.
        let is_row = format.scopes[parent].kind == ScopeKind::Lines && self.retries[parent] == 0;
        let keeps_shape = is_row && !self.is_greedy;
        for (inner, misses) in self.misses.iter_mut().enumerate().filter(|entry| *entry.1 > 0) {
            *misses = if format.encloses(id, inner) { 0 } else { *misses };
        }
        for (field, slot) in format.fields.iter().zip(&mut self.plans) {
            if format.encloses(id, field.scope) {
                slot.plan.clear();
                slot.owed.clear();
                if !keeps_shape {
                    (slot.column, slot.letters) = (None, None);
                }
            }
        }
    }

    /// Adds which count would have fitted the `done` rounds.
    fn stuck_after(&self, id: ScopeId, count: u64, done: u64, mut stuck: Stuck) -> Stuck {
        if let Rounds::Count { count: expr, .. } = &self.format.scopes[id].rounds
            && let Some(field) = (0..self.plans.len()).rfind(|&field| expr.mentions(field))
            && done > 0
        {
            let fitting = self.state.numbers[field].saturating_sub((count - done).into());
            stuck.fitting_count = Some((field, fitting));
        }
        stuck
    }

    fn round(&mut self, id: ScopeId, round: u64) -> Sampled {
        let scope = &self.format.scopes[id];
        let (length, was_line_started, marks) =
            (self.out.len(), self.is_line_started, self.marks.len());
        self.marks.extend(scope.outer_lists.iter().map(|&list| self.state.tallies[list].mark()));
        let most_retries = match scope.kind {
            ScopeKind::Array | ScopeKind::Branch => 0,
            _ if id == ROOT => 2,
            _ => MAX_RETRIES,
        };
        self.retries[id] = 0;
        let outcome = loop {
            let work = self.work;
            let Err(stuck) = self.steps(id, round) else { break Ok(()) };
            *self.waste += self.work - work + 20;
            let is_hopeless = match stuck.why {
                Obstacle::OffTarget => true,
                // A smaller count would miss the aim.
                Obstacle::TooLarge if self.main_aim.is_some() || self.request.is_largest => true,
                _ => *self.waste > MAX_WASTE,
            };
            if is_hopeless || self.retries[id] == most_retries {
                break Err(stuck);
            }
            self.retries[id] += 1;
            self.out.truncate(length);
            self.is_line_started = was_line_started;
            for (&list, &mark) in scope.outer_lists.iter().zip(&self.marks[marks..]) {
                self.state.tallies[list].undo(mark);
            }
            match stuck.fitting_count {
                Some((count, value)) if self.format.fields[count].scope == id => {
                    for earlier in scope.own_fields().filter(|&field| field < count) {
                        self.plans[earlier].pinned = Some(self.state.numbers[earlier]);
                    }
                    self.plans[count].pinned = Some(value);
                }
                _ if id == ROOT => break Err(stuck),
                _ => {}
            }
        };
        self.marks.truncate(marks);
        outcome
    }

    fn steps(&mut self, id: ScopeId, round: u64) -> Sampled {
        let (scope, start) = (&self.format.scopes[id], self.out.len());
        self.work += 1;
        self.state.start_round(id, round)?;
        for step in &scope.body {
            match *step {
                Step::Value(field) => self.value(field)?,
                Step::Scope(inner) => self.scope(inner)?,
                Step::Newline => {
                    self.out.push(b'\n');
                    self.is_line_started = false;
                }
            }
        }
        if let Rounds::Until { end: Terminator::Line(last), .. } = &scope.rounds
            && self.out[start..].strip_prefix(&last[..]).is_some_and(|rest| rest.starts_with(b"\n"))
        {
            return Err(self
                .state
                .place
                .violation("each round is like the last line".into())
                .into());
        }
        Ok(())
    }

    fn value(&mut self, id: FieldId) -> Sampled {
        let field = &self.format.fields[id];
        if std::mem::replace(&mut self.is_line_started, true) && !field.joins_previous {
            self.out.push(b' ');
        }
        let range = self.state.range(&field.range)?;
        self.set_goals(id, range);
        self.misfits = 0;
        let number = match &field.form {
            Form::Number { min_places, places, width } => {
                let number = self.solve(id, range)?;
                // Some keep their trailing zeros.
                let is_padded = *places > 0 && self.is_greedy;
                let min_places = if is_padded { places } else { min_places };
                number::write(&mut self.out, number, *width, *min_places, *places);
                self.last_number = number;
                number
            }
            Form::Words(words) => self.word(id, words)?,
            Form::Text(pieces) => self.text(id, pieces, range)?,
        };
        if self.reuses {
            self.note_for_reuse(id, number);
        }
        self.aims.retain(|aim| aim.subject != Ranged::Field(id) || aim.target(range) != number);
        Ok(self.state.accept(id, number)?)
    }

    /// Whether each round of a scope has counts of its own, as a test in a file of several has.
    pub fn holds_counts(&self, scope: ScopeId) -> bool {
        let format = self.format;
        format.scopes[scope].kind == ScopeKind::Block
            && format
                .fields
                .iter()
                .any(|field| field.is_count && format.encloses(scope, field.scope))
    }
}
