//! The values of an input so far: evaluates expressions on them, and runs the format's checks.

use super::expr::{EvalError, Expr, Interval, Op, short_text, text_key};
use super::list::ListState;
use super::model::{Check, FieldId, Format, Function, ListId, Range, ScopeId, ScopeKind};
use super::violation::{InputPlace, OrViolation, Violation, quote};
use super::{graph, number};

/// `distinct` takes no more lists than this.
pub(super) const MAX_ITEM_PARTS: usize = 6;

pub(super) struct EvalState<'f> {
    pub format: &'f Format,
    /// For each field, its latest value or length.
    pub numbers: Vec<i128>,
    pub texts: Vec<Vec<u8>>,
    /// For each scope, its present round, from 1.
    pub rounds: Vec<u64>,
    pub tallies: Vec<ListState>,
    /// Of the latest value.
    pub place: InputPlace,
}

impl<'f> EvalState<'f> {
    pub fn new(format: &'f Format, tally: fn() -> ListState) -> Self {
        Self {
            format,
            numbers: vec![0; format.fields.len()],
            texts: vec![Vec::new(); format.fields.len()],
            rounds: vec![0; format.scopes.len()],
            tallies: format.lists.iter().map(|_| tally()).collect(),
            place: InputPlace { line: 1, column: 1 },
        }
    }

    #[inline(always)]
    pub fn value(&self, expr: &Expr) -> Result<i128, EvalError> {
        match *expr {
            Expr::Const(value) => Ok(value),
            Expr::Field(field) => Ok(self.numbers[field]),
            _ => self.compound_value(expr),
        }
    }

    fn compound_value(&self, expr: &Expr) -> Result<i128, EvalError> {
        let offset = |index: &Expr| {
            usize::try_from(self.value(index)?.saturating_sub(1)).map_err(|_| EvalError::NoSuchItem)
        };
        match expr {
            Expr::Const(_) | Expr::Field(_) => self.value(expr),
            Expr::Text(field) => Ok(text_key(&self.texts[*field])),
            Expr::Occurrences(field, wanted) => {
                Ok(self.texts[*field].iter().filter(|&byte| byte == wanted).count() as i128)
            }
            Expr::Character(field, index) => {
                let byte = self.texts[*field].get(offset(index)?).ok_or(EvalError::NoSuchItem)?;
                Ok(text_key(&[*byte]))
            }
            Expr::Round(scope) => Ok(self.rounds[*scope].into()),
            Expr::Item(list, index) => {
                self.tallies[*list].items.get(offset(index)?).copied().ok_or(EvalError::NoSuchItem)
            }
            Expr::Cell(list, row, column, width) => {
                let (row, column) = (offset(row)?, offset(column)?);
                let width = usize::try_from(self.value(width)?).unwrap_or(0);
                let place = row.saturating_mul(width).saturating_add(column);
                let cell = self.tallies[*list].items.get(place).filter(|_| column < width);
                cell.copied().ok_or(EvalError::NoSuchItem)
            }
            Expr::Previous(list, scope) => {
                let place = (self.rounds[*scope] as usize).checked_sub(2);
                let item = place.and_then(|place| self.tallies[*list].items.get(place));
                item.copied().ok_or(EvalError::NoPrevious)
            }
            Expr::Running(list, term) => {
                let scope = self.format.fields[self.format.lists[*list].feed].scope;
                let tally = &self.tallies[*list];
                // The generator asks before the list has its item.
                let term = if tally.count < self.rounds[scope] { self.value(term)? } else { 0 };
                Op::Add.apply(tally.value, term)
            }
            Expr::Balanced(field, open, close) => {
                let depth = self.texts[*field].iter().try_fold(0_usize, |depth, byte| {
                    (depth + usize::from(byte == open)).checked_sub(usize::from(byte == close))
                });
                Ok((depth == Some(0)).into())
            }
            Expr::List(list) => match self.format.lists[*list].function {
                Function::Min | Function::Max if self.tallies[*list].count == 0 => {
                    Err(EvalError::EmptyList)
                }
                Function::Sum | Function::Min | Function::Max | Function::Different => {
                    Ok(self.tallies[*list].value)
                }
                _ => Ok(self.breach(*list)?.is_none().into()),
            },
            Expr::Binary(op, left, right) => match (op, self.value(left)?) {
                (Op::And, 0) => Ok(0),
                (Op::Or, 1) => Ok(1),
                (_, left) => op.apply(left, self.value(right)?),
            },
        }
    }

    /// Where and why a function such as `distinct` is false.
    fn breach(&self, list: ListId) -> Result<Option<(InputPlace, String)>, EvalError> {
        let tally = &self.tallies[list];
        let why = match &self.format.lists[list].function {
            _ if tally.breach.is_some() => return Ok(tally.breach.clone()),
            Function::Permutation { first } if tally.count > 0 => {
                let last = first.saturating_add(i128::from(tally.count) - 1);
                (tally.value != last)
                    .then(|| format!("its greatest value is {}, and not {last}", tally.value))
            }
            Function::Subset { of } => {
                let stray = tally.items.iter().find(|&&item| !self.tallies[*of].has_seen(item));
                let feed = &self.format.fields[self.format.lists[list].feed];
                stray.map(|&item| {
                    let shown = match short_text(item) {
                        _ if feed.is_number() => number::show(item, feed.places()),
                        Some(text) => quote(&text),
                        None => "a long text".into(),
                    };
                    format!("{shown} is not among {}", self.format.lists[*of].text)
                })
            }
            Function::Acyclic => graph::vertex_on_cycle(&tally.items)
                .map(|vertex| format!("a cycle goes through {vertex}")),
            Function::Connected { vertices, first, is_tree } => {
                graph::disconnection(&tally.items, *first, self.value(vertices)?, *is_tree)
            }
            Function::Path { from, to } => {
                let (from, to) = (self.value(from)?, self.value(to)?);
                let is_reached = graph::reachable(&tally.items, from).contains(&to);
                (!is_reached).then(|| format!("no path leads from {from} to {to}"))
            }
            _ => None,
        };
        Ok(why.map(|why| (self.place, why)))
    }

    /// The value of a bound or a count, which the user wrote as `text`.
    #[inline(always)]
    pub fn evaluate(&self, expr: &Expr, text: &str) -> OrViolation<i128> {
        self.value(expr).map_err(|fault| self.faulty(text, fault))
    }

    #[inline(always)]
    pub fn range(&self, range: &Range) -> OrViolation<Interval> {
        Ok((self.evaluate(&range.low, &range.text)?, self.evaluate(&range.high, &range.text)?))
    }

    pub fn count(&self, count: &Expr, text: &str) -> OrViolation<u64> {
        match self.evaluate(count, text)? {
            count @ ..0 => Err(self.place.violation(format!("the count `{text}` is {count}"))),
            count => Ok(count.try_into().unwrap_or(u64::MAX)),
        }
    }

    #[cold]
    fn faulty(&self, text: &str, fault: EvalError) -> Box<Violation> {
        self.place.violation(format!("`{text}` {}", fault.phrase()))
    }

    #[inline(always)]
    pub fn start_round(&mut self, scope: ScopeId, round: u64) -> OrViolation {
        self.rounds[scope] = round;
        let scope = &self.format.scopes[scope];
        for &list in &scope.resets {
            self.tallies[list].reset();
        }
        self.check(&scope.round_checks)
    }

    /// Lets the lists of numbers that get an item in each of a scope's rounds make room for them.
    pub fn expect_rounds(&mut self, scope: ScopeId, rounds: u64) {
        for &id in &self.format.scopes[scope].outer_lists {
            let list = &self.format.lists[id];
            let feed = &self.format.fields[list.feed];
            if feed.scope == scope && feed.is_number() && list.is_required {
                self.tallies[id].reserve(&list.function, rounds);
            }
        }
    }

    pub fn end_scope(&self, scope: ScopeId) -> OrViolation {
        self.check(&self.format.scopes[scope].end_checks)
    }

    /// Takes a field's value or length. Its text, if that is kept, is in place.
    #[inline(always)]
    pub fn accept(&mut self, field: FieldId, number: i128) -> OrViolation {
        self.numbers[field] = number;
        let field = &self.format.fields[field];
        for &list in &field.feeds {
            self.feed(list)?;
        }
        self.check(&field.checks)
    }

    /// The item that a list gets from the present values, in the first of these parts.
    #[inline]
    pub fn item(&self, list: ListId) -> Result<[i128; MAX_ITEM_PARTS], EvalError> {
        let mut item = [0; MAX_ITEM_PARTS];
        for (part, expr) in item.iter_mut().zip(&self.format.lists[list].item) {
            *part = self.value(expr)?;
        }
        Ok(item)
    }

    fn feed(&mut self, id: ListId) -> OrViolation {
        let list = &self.format.lists[id];
        if matches!(list.function, Function::Characters) {
            let keys = self.texts[list.feed].iter().map(|&byte| text_key(&[byte]));
            self.tallies[id].items.extend(keys);
            return Ok(());
        }
        let item = match self.item(id) {
            Ok(item) => item,
            Err(EvalError::NoPrevious) => return Ok(()),
            Err(fault) => return Err(self.faulty(&list.text, fault)),
        };
        let (item, previous) = (&item[..list.item.len()], self.tallies[id].value);
        let Some(is_admitted) = self.tallies[id].add(&list.function, item) else {
            return Err(self.faulty(&list.text, EvalError::Overflow));
        };
        if !is_admitted && self.tallies[id].breach.is_none() {
            let values = self.values_in(&list.item);
            let why = match list.function {
                Function::Sorted { .. } => {
                    format!("{values}, after {}", number::show(previous, list.places))
                }
                Function::Simple if item[0] == item[1] => format!("{values}, which is a loop"),
                _ => format!("{values} for the second time"),
            };
            self.tallies[id].breach = Some((self.place, why));
        }
        Ok(())
    }

    /// A condition on the least or greatest of no items holds, as does one on the item before the first.
    #[inline(always)]
    fn check(&self, checks: &[Check]) -> OrViolation {
        for check in checks {
            match self.value(&check.condition) {
                Ok(1) => {}
                Err(fault) if fault.is_vacuous() => {}
                outcome => return Err(self.failure(check, outcome.err())),
            }
        }
        Ok(())
    }

    #[cold]
    fn failure(&self, check: &Check, fault: Option<EvalError>) -> Box<Violation> {
        let breach = match check.condition {
            Expr::List(list) => self.breach(list).ok().flatten(),
            _ => None,
        };
        let (place, why) = breach.unwrap_or_else(|| {
            (self.place, self.values_in(std::slice::from_ref(&check.condition)))
        });
        let what = fault.map_or("does not hold", EvalError::phrase);
        let colon = if why.is_empty() { "" } else { ": " };
        let origin = check.origin.as_ref().map(|origin| format!(", {origin},")).unwrap_or_default();
        place.violation(format!("`{}`{origin} {what}{colon}{why}", check.text))
    }

    /// Such as `r is 1 and c is 2`.
    fn values_in(&self, exprs: &[Expr]) -> String {
        let mut phrases = Vec::new();
        for expr in exprs {
            expr.visit(&mut |part| {
                if let Some(phrase) = self.phrase(part).filter(|phrase| !phrases.contains(phrase)) {
                    phrases.push(phrase);
                }
            });
        }
        phrases.join(" and ")
    }

    fn phrase(&self, expr: &Expr) -> Option<String> {
        match *expr {
            Expr::Field(id) => {
                let (field, name) = (&self.format.fields[id], self.name(id));
                let name = if field.is_number() { name } else { format!("len({name})") };
                Some(format!("{name} is {}", number::show(self.numbers[id], field.places())))
            }
            Expr::List(id) => {
                let (list, value) = (&self.format.lists[id], self.value(expr).ok()?);
                let shown = match list.function {
                    Function::Sum | Function::Min | Function::Max | Function::Different => {
                        number::show(value, list.places)
                    }
                    _ => (value == 1).to_string(),
                };
                Some(format!("{} is {shown}", list.text))
            }
            Expr::Item(id, ref index) => {
                let list = &self.format.lists[id];
                let value = number::show(self.value(expr).ok()?, list.places);
                let name = format!("{}[{}]", list.text, self.value(index).ok()?);
                self.format.fields[list.feed].is_number().then(|| format!("{name} is {value}"))
            }
            Expr::Cell(id, ..) | Expr::Previous(id, _) | Expr::Running(id, _) => {
                let (list, value) = (&self.format.lists[id], self.value(expr).ok()?);
                let feed = &self.format.fields[list.feed];
                let name = match expr {
                    Expr::Cell(_, row, column, _) => {
                        format!(
                            "{}[{}][{}]",
                            feed.name,
                            self.value(row).ok()?,
                            self.value(column).ok()?
                        )
                    }
                    Expr::Previous(..) => format!("prev({})", feed.name),
                    _ => {
                        return Some(format!(
                            "the running sum is {}",
                            number::show(value, list.places)
                        ));
                    }
                };
                match feed.is_number() {
                    true => Some(format!("{name} is {}", number::show(value, feed.places()))),
                    false => Some(format!("{name} is {}", quote(&short_text(value)?))),
                }
            }
            _ => expr
                .text_field()
                .map(|id| format!("{} is {}", self.name(id), quote(&self.texts[id]))),
        }
    }

    /// What a message calls a field's present value: `n`, `a[3]`, or a fixed word.
    pub fn name(&self, id: FieldId) -> String {
        let field = &self.format.fields[id];
        if field.name.is_empty() {
            field.range.text.clone()
        } else if self.format.scopes[field.scope].kind == ScopeKind::Array {
            format!("{}[{}]", field.name, self.rounds[field.scope])
        } else {
            field.name.clone()
        }
    }
}
