//! What the conditions ask of the value that is being chosen.

use super::Sampler;
use crate::format::expr::{ANY, Expr, Interval, Op};
use crate::format::model::{FieldId, Function, List, ListId};

/// An expression must have a value in an interval.
#[derive(Clone, Copy)]
pub(super) struct Constraint<'f> {
    pub expr: &'f Expr,
    pub within: Interval,
    /// It only leaves room for later rounds, and is given up if it cannot be met.
    pub is_wish: bool,
}

pub(super) const TRUE: Interval = (1, 1);

impl<'m> Sampler<'m> {
    pub(super) fn set_goals(&mut self, id: FieldId, range: Interval) {
        let field = &self.format.fields[id];
        self.goals.clear();
        for check in &field.checks {
            // A list that ends with this very value has goals of its own.
            let is_own =
                |part: &Expr| matches!(part, Expr::List(list) if field.feeds.contains(list));
            if field.feeds.is_empty() || !check.condition.any(is_own) {
                self.goals.push(Constraint {
                    expr: &check.condition,
                    within: TRUE,
                    is_wish: false,
                });
            }
        }
        for &list in &field.feeds {
            self.add_list_goals(list, range);
        }
    }

    fn add_list_goals(&mut self, id: ListId, range: Interval) {
        let list = &self.format.lists[id];
        let is_sorted = list.is_required && matches!(list.function, Function::Sorted { .. });
        if !is_sorted && list.at_least.is_empty() && list.at_most.is_empty() {
            return;
        }
        let values =
            |bounds: &'m [Expr]| bounds.iter().filter_map(|end| self.state.value(end).ok());
        let (least, most) = (values(&list.at_least).max(), values(&list.at_most).min());
        let (expr, later) = (&list.item[0], self.later_items(list));
        let term = match *expr {
            Expr::Field(field) if field == list.feed && !self.format.fields[field].is_count => {
                range
            }
            _ => self.format.interval(expr),
        };
        let tally = &self.state.tallies[id];
        let (so_far, is_first) = (tally.value, tally.count == 0);
        let (mut need, mut wish) = (ANY, ANY);
        match list.function {
            Function::Sum => {
                if let Some(left) = most.map(|most| most.saturating_sub(so_far)) {
                    need.1 = left.saturating_sub(term.0.saturating_mul(later));
                    if !self.is_greedy {
                        let share = need.1.saturating_sub(term.0) / (later + 1);
                        wish.1 = term.0.saturating_add(share.saturating_mul(2)).saturating_add(1);
                    }
                }
                if let Some(left) = least.map(|least| least.saturating_sub(so_far)) {
                    need.0 = left.saturating_sub(term.1.saturating_mul(later));
                    if is_tally_mark(expr) {
                        wish.0 = left.saturating_add(self.rng.within(0, later)) / (later + 1);
                        wish.1 = if least == most { wish.0 } else { ANY.1 };
                    }
                }
            }
            Function::Min | Function::Max => {
                let (least, most) = (least.unwrap_or(ANY.0), most.unwrap_or(ANY.1));
                let is_met = !is_first && (least..=most).contains(&so_far);
                need = if list.function == Function::Min { (least, ANY.1) } else { (ANY.0, most) };
                if !is_met && self.rng.within(0, later) == 0 {
                    wish = (least, most);
                }
            }
            Function::Sorted { sign, gap } => {
                let (near, far) = if sign > 0 { term } else { (term.1, term.0) };
                let from = if is_first { near } else { so_far.saturating_add(sign * gap) };
                let stride = (far.saturating_sub(from) / (later + 1)).saturating_mul(2);
                let (to, last) =
                    (from.saturating_add(stride), far.saturating_sub(sign * gap * later));
                (need, wish) = match sign > 0 {
                    true => ((from, ANY.1), (ANY.0, to.min(last))),
                    false => ((ANY.0, from), (to.max(last), ANY.1)),
                };
            }
            _ => {}
        }
        for (within, is_wish) in [(need, false), (wish, true)] {
            if within != ANY {
                self.goals.push(Constraint { expr, within, is_wish });
            }
        }
    }

    /// How many items a list will get after this one, if later rounds are like the present ones.
    pub(super) fn later_items(&self, list: &List) -> i128 {
        let scopes = self.format.outwards(self.format.fields[list.feed].scope);
        let (mut later, mut per_round) = (0_u64, 1_u64);
        for scope in scopes.take_while(|&scope| scope != list.scope) {
            let rounds_left = self.counts[scope].saturating_sub(self.state.rounds[scope]);
            later = later.saturating_add(rounds_left.saturating_mul(per_round));
            per_round = per_round.saturating_mul(self.counts[scope]);
        }
        later.into()
    }
}

/// Whether the sum of such terms is a `count`, whose few hits should be spread over the rounds.
fn is_tally_mark(term: &Expr) -> bool {
    match term {
        Expr::Binary(op, ..) => Op::gives_truth(*op),
        _ => matches!(term, Expr::Occurrences(..)),
    }
}
