//! Changing characters of a text that has just been drawn, so that it meets conditions that chance
//! would not: a wall around a grid, a free cell in it, or balanced brackets.

use super::Sampler;
use crate::format::expr::{Expr, Op, short_text};
use crate::format::model::{CharClass, FieldId, Function};

impl Sampler<'_> {
    /// The text is in place. What cannot be repaired is left for its checks to refuse.
    pub(super) fn repair(&mut self, id: FieldId, class: &CharClass) {
        let (format, field) = (self.format, &self.format.fields[id]);
        if !field.keeps_text {
            return;
        }
        // Cells may be named only after the whole grid.
        for check in format.scopes[field.scope].end_checks.iter().chain(&field.checks) {
            self.make_true(id, class, &check.condition);
        }
    }

    fn make_true(&mut self, id: FieldId, class: &CharClass, condition: &Expr) {
        match condition {
            Expr::Binary(Op::And, left, right) => {
                self.make_true(id, class, left);
                self.make_true(id, class, right);
            }
            Expr::Binary(Op::Or, left, right) => {
                let (open, settled): (Vec<_>, Vec<_>) =
                    [left, right].into_iter().partition(|side| self.depends_on_text(id, side));
                if !open.is_empty() && settled.iter().all(|side| self.state.value(side) == Ok(0)) {
                    let side = open[open.len() - 1];
                    self.make_true(id, class, side);
                }
            }
            Expr::Binary(op @ (Op::Equal | Op::Unequal), left, right) => {
                self.make_equal(id, class, [left, right], *op == Op::Equal);
                self.make_equal(id, class, [right, left], *op == Op::Equal);
            }
            &Expr::Balanced(field, open, close)
                if field == id && class.has(open) && class.has(close) =>
            {
                self.balance(id, class, [open, close]);
            }
            _ => {}
        }
    }

    /// Whether an expression's value is unknown until the text is taken.
    fn depends_on_text(&self, id: FieldId, expr: &Expr) -> bool {
        self.format.ready(expr) >= self.format.fields[id].position
    }

    /// Gives a character, or a count of one in this text alone, the value of `other` or another.
    fn make_equal(
        &mut self,
        id: FieldId,
        class: &CharClass,
        [own, other]: [&Expr; 2],
        is_equal: bool,
    ) {
        let scope = self.format.fields[id].scope;
        let known = |expr: &Expr| match self.depends_on_text(id, expr) {
            true => None,
            false => self.state.value(expr).ok(),
        };
        let Some(value) = known(other) else { return };
        let column = match own {
            Expr::Character(field, column) if *field == id => known(column),
            Expr::Cell(list, row, column, _)
                if self.format.lists[*list].feed == id
                    && known(row) == Some(self.state.rounds[scope].into()) =>
            {
                known(column)
            }
            Expr::List(list) => {
                let list = &self.format.lists[*list];
                if let (Function::Sum, Expr::Occurrences(field, byte)) =
                    (&list.function, &list.item[0])
                    && (*field, list.scope) == (id, scope)
                    && is_equal
                    && class.has(*byte)
                {
                    self.set_count(id, class, *byte, value);
                }
                None
            }
            _ => None,
        };
        let place = column.and_then(|column| usize::try_from(column.checked_sub(1)?).ok());
        let (Some(place), Some(&[wanted])) = (place, short_text(value).as_deref()) else { return };
        let is_right = |byte: &u8| (*byte == wanted) == is_equal;
        let right = Vec::from_iter(class.members.iter().copied().filter(is_right));
        if let Some(byte) = self.state.texts[id].get_mut(place)
            && !is_right(byte)
            && !right.is_empty()
        {
            *byte = self.rng.pick(&right);
        }
    }

    fn set_count(&mut self, id: FieldId, class: &CharClass, byte: u8, count: i128) {
        let mut text = std::mem::take(&mut self.state.texts[id]);
        self.adjust_counts(id, class, &mut text, &[(byte, (count, count))]);
        self.state.texts[id] = text;
    }

    /// Turns round each bracket that closes nothing, or that could not be closed any more.
    fn balance(&mut self, id: FieldId, class: &CharClass, [open, close]: [u8; 2]) {
        let is_bracket = |byte: &u8| *byte == open || *byte == close;
        let mut brackets =
            Vec::from_iter(self.state.texts[id].iter_mut().filter(|byte| is_bracket(byte)));
        if brackets.len() % 2 == 1 {
            let plain = class.members.iter().find(|byte| !is_bracket(byte));
            let Some((plain, last)) = plain.zip(brackets.pop()) else { return };
            *last = *plain;
        }
        let mut depth = 0;
        for (left, bracket) in (1..=brackets.len()).rev().zip(brackets) {
            let opens = depth == 0 || *bracket == open && depth < left;
            *bracket = if opens { open } else { close };
            depth = if opens { depth + 1 } else { depth - 1 };
        }
    }
}
