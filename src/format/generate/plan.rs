//! Whole lists that are constructed before their loop starts: sorted, distinct, or a permutation.

use super::Sampler;
use super::solve::overlap;
use crate::format::expr::{Expr, Interval};
use crate::format::model::{FieldId, Function, List, ScopeId};
use crate::format::reach::Ranged;

impl<'m> Sampler<'m> {
    /// Whatever cannot be planned is chosen value by value, under the same conditions.
    pub(super) fn plan(&mut self, scope: ScopeId, count: usize) {
        let format = self.format;
        let mut lists = Vec::new();
        for &id in &format.scopes[scope].outer_lists {
            let list = &format.lists[id];
            let own_field = |part: &Expr| match *part {
                Expr::Field(field) if format.fields[field].scope == scope => {
                    Some(field).filter(|_| format.fields[field].is_number())
                }
                _ => None,
            };
            // A list that earlier rounds have begun must go on from where it is.
            if list.is_required
                && !matches!(list.function, Function::Subset { .. })
                && self.state.tallies[id].count == 0
                && count > 0
                && let Some(fields) = list.item.iter().map(own_field).collect::<Option<Vec<_>>>()
            {
                self.state.tallies[id].reserve(&list.function, count as u64);
                lists.push((list, fields));
            }
        }
        self.work += (lists.len() * count) as u64;
        lists.sort_by_key(|(list, fields)| (list.function == Function::Distinct, fields.len()));
        for (list, fields) in &lists {
            if fields.iter().any(|&field| !self.plans[field].plan.is_empty()) {
                continue;
            }
            let is_alike = |other: &[FieldId]| {
                other.len() == fields.len() && other.iter().all(|field| fields.contains(field))
            };
            let alike: Vec<_> = lists
                .iter()
                .filter(|(_, other)| is_alike(other))
                .map(|planned| planned.0)
                .collect();
            match (&list.function, &fields[..]) {
                (
                    Function::Simple
                    | Function::Acyclic
                    | Function::Connected { .. }
                    | Function::Path { .. },
                    &[from, to],
                ) => {
                    self.plan_graph(from, to, &alike, count);
                }
                (_, &[only]) => drop(self.plan_column(only, &alike, count)),
                _ => drop(self.plan_tuples(fields, count)),
            }
        }
    }

    /// Whether an expression has one value throughout a loop that is about to start.
    pub(super) fn is_settled(&self, expr: &Expr, scope: ScopeId) -> bool {
        self.format.ready(expr) < self.format.scopes[scope].start
    }

    fn settled_range(&self, id: FieldId) -> Option<Interval> {
        let field = &self.format.fields[id];
        let ends = [&field.range.low, &field.range.high];
        if !ends.iter().all(|end| self.is_settled(end, field.scope)) {
            return None;
        }
        let range = overlap(self.state.range(&field.range).ok()?, field.limits);
        Some(range).filter(|range| range.0 <= range.1)
    }

    fn plan_column(&mut self, id: FieldId, lists: &[&'m List], count: usize) -> Option<()> {
        let mut range = self.settled_range(id)?;
        let (mut order, mut is_distinct) = (None, false);
        for list in lists {
            match list.function {
                Function::Sorted { sign, gap } => {
                    (order, is_distinct) = (Some(sign), is_distinct || gap > 0)
                }
                Function::Permutation { first } => {
                    range = (first, first.checked_add(count as i128 - 1)?);
                    is_distinct = true;
                }
                _ => is_distinct = true,
            }
        }
        self.prepare_column(id, range);
        if order.is_some() {
            self.plans[id].column.as_mut()?.favour_gaps(self.rng, self.size);
        }
        let mut values = self.draw_column(id, range, count);
        if is_distinct {
            self.spread(&mut values, range)?;
        }
        if let Some(sign) = order {
            values.sort_unstable();
            if sign < 0 {
                values.reverse();
            }
        }
        self.plans[id].plan = values;
        Some(())
    }

    /// Distinct tuples are distinct numbers, of which each part is a digit.
    fn plan_tuples(&mut self, fields: &[FieldId], count: usize) -> Option<()> {
        let (mut digits, mut capacity) = (Vec::new(), 1_i128);
        for &field in fields {
            let range = self.settled_range(field)?;
            let base = range.1.checked_sub(range.0)?.checked_add(1)?;
            capacity = capacity.checked_mul(base)?;
            digits.push((field, range, base));
        }
        let mut codes = vec![0; count];
        for &(field, range, base) in &digits {
            for (code, value) in codes.iter_mut().zip(self.draw_column(field, range, count)) {
                *code = *code * base + (value - range.0);
            }
        }
        self.spread(&mut codes, (0, capacity - 1))?;
        for &(field, range, base) in digits.iter().rev() {
            self.plans[field].plan = codes.iter().map(|code| range.0 + code % base).collect();
            codes.iter_mut().for_each(|code| *code /= base);
        }
        Some(())
    }

    fn draw_column(&mut self, id: FieldId, range: Interval, count: usize) -> Vec<i128> {
        let mut values: Vec<_> =
            (0..count as u64).map(|index| self.draw_item(id, range, index, count as u64)).collect();
        for aim in self.aims.iter().rev().filter(|aim| aim.subject == Ranged::Field(id)) {
            let index = if aim.is_high { count - 1 } else { 0 };
            values[index] = aim.target(range).clamp(range.0, range.1);
        }
        values
    }

    /// Moves equal values apart, as little as possible and without changing the order of others.
    fn spread(&mut self, values: &mut [i128], (low, high): Interval) -> Option<()> {
        if high.abs_diff(low) < values.len() as u128 - 1 {
            return None;
        }
        let mut ranked: Vec<usize> = (0..values.len()).collect();
        if !self.rng.one_in(4) {
            self.rng.shuffle(&mut ranked);
        }
        ranked.sort_by_key(|&index| values[index]);
        let mut least = low;
        for (rank, &index) in ranked.iter().enumerate() {
            let greatest = high - (ranked.len() - 1 - rank) as i128;
            values[index] = values[index].clamp(least, greatest);
            least = values[index].saturating_add(1);
        }
        Some(())
    }
}
