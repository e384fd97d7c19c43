//! What follows from a format as a whole: each field's limits, which fields are counts, and what
//! the checks ask of each list.

use super::expr::{ANY, Expr, Interval, Op};
use super::model::{FieldId, Form, Format, Function, Rounds};

impl Format {
    /// Run again whenever a check has been added.
    pub(super) fn analyse(&mut self) {
        self.find_demands();
        for field in 0..self.fields.len() {
            self.fields[field].limits = self.limits_of(field);
        }
        self.find_counts();
        for id in 0..self.scopes.len() {
            let outlasts = |&list: &usize| {
                let list = &self.lists[list];
                self.encloses(id, self.fields[list.feed].scope) && !self.encloses(id, list.scope)
            };
            self.scopes[id].outer_lists = (0..self.lists.len()).filter(outlasts).collect();
        }
    }

    /// Holds every value that `expr` can have.
    pub(super) fn interval(&self, expr: &Expr) -> Interval {
        match expr {
            Expr::Const(value) => (*value, *value),
            Expr::Field(field) => self.fields[*field].limits,
            Expr::Occurrences(field, _) => (0, self.fields[*field].limits.1),
            Expr::Round(scope) => match &self.scopes[*scope].rounds {
                Rounds::Count { count, .. } => (1, self.interval(count).1),
                Rounds::Until { range, .. } => (1, self.interval(&range.high).1),
                Rounds::Once | Rounds::Choice => (1, 1),
            },
            Expr::List(list) | Expr::Item(list, _) => {
                let list = &self.lists[*list];
                match (&list.function, &list.item[0]) {
                    (Function::Min | Function::Max | Function::Items, Expr::Field(field)) => {
                        self.fields[*field].limits
                    }
                    _ => ANY,
                }
            }
            Expr::Binary(op, left, right) => op.over(self.interval(left), self.interval(right)),
            Expr::Balanced(..) => (0, 1),
            Expr::Text(_) | Expr::Character(..) => ANY,
            Expr::Cell(..) | Expr::Previous(..) | Expr::Running(..) => ANY,
        }
    }

    /// What a field's range allows, whatever the checks say.
    pub(super) fn declared_limits(&self, field: FieldId) -> Interval {
        let range = &self.fields[field].range;
        (self.interval(&range.low).0, self.interval(&range.high).1)
    }

    fn limits_of(&self, id: FieldId) -> Interval {
        let (field, itself) = (&self.fields[id], Expr::Field(id));
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for check in &field.checks {
            let (low, high) = bounds_on(&itself, &check.condition);
            lows.extend(low);
            highs.extend(high);
        }
        for list in field.feeds.iter().map(|&list| &self.lists[list]) {
            match list.function {
                _ if list.item[0] != itself => {}
                Function::Min => lows.extend(list.at_least.iter().cloned()),
                Function::Max => highs.extend(list.at_most.iter().cloned()),
                Function::Sum if self.declared_limits(id).0 >= 0 => {
                    highs.extend(list.at_most.iter().cloned());
                }
                _ => {}
            }
        }
        let (low, high) = self.declared_limits(id);
        (
            lows.iter().map(|bound| self.interval(bound).0).fold(low, i128::max),
            highs.iter().map(|bound| self.interval(bound).1).fold(high, i128::min),
        )
    }

    fn find_demands(&mut self) {
        let after_fields = self.fields.iter().flat_map(|field| &field.checks);
        let checks = after_fields.chain(self.scopes.iter().flat_map(|scope| &scope.end_checks));
        let mut lists = self.lists.clone();
        for list in &mut lists {
            (list.at_least, list.at_most) = (Vec::new(), Vec::new());
        }
        for check in checks {
            check.condition.visit(&mut |part| {
                let Expr::List(id) = *part else { return };
                let list = &mut lists[id];
                let is_known = |bound: &Expr| self.ready(bound) < self.fields[list.feed].position;
                let (low, high) = bounds_on(part, &check.condition);
                list.at_least.extend(low.filter(is_known));
                list.at_most.extend(high.filter(is_known));
                list.is_required |= *part == check.condition;
            });
        }
        self.lists = lists;
    }

    fn find_counts(&mut self) {
        let mut sizes: Vec<&Expr> = Vec::new();
        for scope in self.scopes.iter().filter(|scope| scope.is_loop()) {
            if let Rounds::Count { count, .. } = &scope.rounds {
                sizes.push(count);
            }
        }
        for list in &self.lists {
            if let Function::Connected { vertices, .. } = &list.function {
                sizes.push(vertices);
            }
        }
        let mut is_count = vec![false; self.fields.len()];
        // Backwards, since what bounds a count is a count too.
        for (id, field) in self.fields.iter().enumerate().rev() {
            is_count[id] = matches!(field.form, Form::Text(_))
                || field.is_number() && sizes.iter().any(|size| size.mentions(id));
            if is_count[id] {
                sizes.extend([&field.range.low, &field.range.high]);
            }
        }
        for (field, is_count) in self.fields.iter_mut().zip(is_count) {
            field.is_count = is_count;
        }
    }
}

/// The least and greatest value that `condition` leaves to `subject`, if that is one of its sides.
fn bounds_on(subject: &Expr, condition: &Expr) -> (Option<Expr>, Option<Expr>) {
    let (op, other) = match condition {
        Expr::Binary(op, left, right) if **left == *subject => (*op, right),
        Expr::Binary(op, left, right) if **right == *subject => (op.mirrored(), left),
        _ => return (None, None),
    };
    let Some((low, high)) = op.difference().filter(|_| !other.any(|part| part == subject)) else {
        return (None, None);
    };
    let shifted = |by: i128| match by {
        -1..=1 => Expr::binary(Op::Add, (**other).clone(), Expr::Const(by)).ok(),
        _ => None,
    };
    (shifted(low), shifted(high))
}
