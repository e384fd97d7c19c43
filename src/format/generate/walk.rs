//! Walking a format's scopes to write an input, and making a round again if it gets stuck.

use std::collections::HashMap;

use super::MAX_WASTE;
use super::goals::Goal;
use super::reuse::asks_for_reuse;
use super::shapes::{Column, Letters, Magnitude};
use crate::base::random::Rng;
use crate::format::bounds::{Aim, Subject};
use crate::format::list::{Mark, Tally};
use crate::format::model::{Ending, FieldId, Form, Format, ROOT, Rounds, ScopeId, ScopeKind, Step};
use crate::format::number;
use crate::format::state::{State, Violation};

pub(super) const MAX_BYTES: usize = 64 << 20;
/// No loop has more rounds, which bounds the memory of a plan.
const MAX_ROUNDS: u64 = 1 << 23;
const MAX_RETRIES: u32 = 8;

pub(super) type Made<T = ()> = Result<T, Stuck>;

#[derive(Debug)]
pub(super) struct Stuck {
    pub why: Why,
    /// With this value, a count would have asked for only the rounds that could be made.
    pub fitting_count: Option<(FieldId, i128)>,
}

#[derive(Debug)]
pub(super) enum Why {
    NoValue(FieldId),
    Broken(Box<Violation>),
    TooLarge,
    /// The aim that matters most is out of reach in this input.
    OffTarget,
}

impl From<Why> for Stuck {
    fn from(why: Why) -> Self {
        Self { why, fitting_count: None }
    }
}

impl From<Box<Violation>> for Stuck {
    fn from(violation: Box<Violation>) -> Self {
        Why::Broken(violation).into()
    }
}

impl Stuck {
    pub fn reason(&self, format: &Format) -> String {
        match &self.why {
            Why::NoValue(field) => {
                let field = &format.fields[*field];
                let lists = field.feeds.iter().map(|&list| &format.lists[list].text);
                let rules = field.checks.iter().map(|check| &check.text).chain(lists);
                let rules: String = rules.map(|rule| format!(" and `{rule}`")).collect();
                format!("no value of {} fits {}{rules}", field.name, field.range.text)
            }
            // What follows a colon is of one attempt only.
            Why::Broken(violation) => violation.cause.split(": ").take(1).collect(),
            Why::TooLarge | Why::OffTarget => format!(
                "it would be longer than {} MiB, or have over {MAX_ROUNDS} rounds",
                MAX_BYTES >> 20
            ),
        }
    }
}

/// What the generator keeps for each field.
#[derive(Default)]
pub(super) struct Slot {
    pub column: Option<Column>,
    pub letters: Option<Letters>,
    /// A value for each round of its loop, or none.
    pub plan: Vec<i128>,
    /// Values that a `subset` has used before this field had them.
    pub owed: Vec<i128>,
    /// What to try first, once.
    pub pinned: Option<i128>,
}

pub(super) struct Maker<'m> {
    pub format: &'m Format,
    pub state: State<'m>,
    pub rng: &'m mut Rng,
    pub out: Vec<u8>,
    /// How far a count may go above its least value.
    pub size: i128,
    /// About how many values the present round may hold.
    pub room: i128,
    pub magnitude: Magnitude,
    /// A budget on a sum goes to whichever rounds come first.
    pub is_greedy: bool,
    /// Some values must match others.
    pub reuses: bool,
    /// Those that are not met yet.
    pub aims: Vec<Aim>,
    pub main_aim: Option<Aim>,
    pub slots: Vec<Slot>,
    /// For each scope: its rounds, and how often the present one has been made again.
    pub counts: Vec<u64>,
    pub retries: Vec<u32>,
    /// For each alternative, how often in a row it got stuck.
    pub misses: Vec<u32>,
    pub goals: Vec<Goal<'m>>,
    pub last_number: i128,
    /// Where some of the texts so far lie in `out`.
    pub earlier_texts: Vec<(usize, usize)>,
    /// The texts that may be wanted again, and that their keys do not spell.
    pub long_texts: HashMap<i128, Vec<u8>>,
    /// Values tried, in all and in vain.
    pub work: u64,
    waste: &'m mut u64,
    marks: Vec<Mark>,
    is_line_started: bool,
}

impl<'m> Maker<'m> {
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
            state: State::new(format, Tally::undoable),
            is_greedy: rng.one_in(3),
            reuses: format.lists.iter().any(|list| asks_for_reuse(&list.function)),
            rng,
            out: Vec::new(),
            size,
            room: (size * 64).min(super::MAX_SIZE),
            magnitude,
            aims: aims.to_vec(),
            main_aim: aims.first().copied(),
            slots: format.fields.iter().map(|_| Slot::default()).collect(),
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

    pub fn input(mut self) -> Made<Vec<u8>> {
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

    fn scope(&mut self, id: ScopeId) -> Made {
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
                let aim = self.aims.iter().position(|aim| aim.subject == Subject::Rounds(id));
                let count = match aim.map(|index| self.aims.remove(index)) {
                    Some(aim) => aim.target((low, high)),
                    None if high < low.max(0) => low,
                    None => self.draw_count((low.max(0), high), self.holds_counts(id), 0),
                };
                self.rounds(id, count.clamp(0, u64::MAX.into()) as u64)?;
                if let Ending::Line(last) = end {
                    self.out.extend_from_slice(last);
                    self.out.push(b'\n');
                }
            }
        }
        Ok(self.state.end_scope(id)?)
    }

    fn rounds(&mut self, id: ScopeId, count: u64) -> Made {
        if count > MAX_ROUNDS {
            return Err(self.stuck_after(id, count, MAX_ROUNDS / 8, Why::TooLarge.into()));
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
                    Err(Why::TooLarge.into())
                }
                // The first rounds show where this is heading.
                Ok(())
                    if done == 63
                        && (self.out.len() - start) / 64 > MAX_BYTES / count as usize + 1 =>
                {
                    Err(Why::TooLarge.into())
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
        for (inner, misses) in self.misses.iter_mut().enumerate().filter(|it| *it.1 > 0) {
            *misses = if format.encloses(id, inner) { 0 } else { *misses };
        }
        for (field, slot) in format.fields.iter().zip(&mut self.slots) {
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
            && let Some(field) = (0..self.slots.len()).rfind(|&field| expr.mentions(field))
            && done > 0
        {
            let fitting = self.state.numbers[field].saturating_sub((count - done).into());
            stuck.fitting_count = Some((field, fitting));
        }
        stuck
    }

    fn round(&mut self, id: ScopeId, round: u64) -> Made {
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
                Why::OffTarget => true,
                // A smaller count would miss the aim.
                Why::TooLarge if self.main_aim.is_some() => true,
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
                        self.slots[earlier].pinned = Some(self.state.numbers[earlier]);
                    }
                    self.slots[count].pinned = Some(value);
                }
                _ if id == ROOT => break Err(stuck),
                _ => {}
            }
        };
        self.marks.truncate(marks);
        outcome
    }

    fn steps(&mut self, id: ScopeId, round: u64) -> Made {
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
        if let Rounds::Until { end: Ending::Line(last), .. } = &scope.rounds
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

    fn value(&mut self, id: FieldId) -> Made {
        let field = &self.format.fields[id];
        if std::mem::replace(&mut self.is_line_started, true) && !field.joins_previous {
            self.out.push(b' ');
        }
        let range = self.state.range(&field.range)?;
        self.set_goals(id, range);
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
        self.aims.retain(|aim| aim.subject != Subject::Field(id) || aim.target(range) != number);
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
