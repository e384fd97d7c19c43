//! Choosing a number, or a text's length, that meets its goals.

use super::goals::{Constraint, TRUE};
use super::{Obstacle, Sampled, Sampler};
use crate::format::expr::{ANY, EvalError, Expr, Interval, Op};
use crate::format::model::FieldId;
use crate::format::reach::Ranged;

const DRAWS: u32 = 16;
/// When draws fail, so many values in a row are tried, which finds a multiple or a free place.
const MAX_SCAN: i128 = 1024;
/// A round that was made again so often no longer follows its plan.
const RETRIES_WITH_PLAN: u32 = 4;

impl Sampler<'_> {
    pub(super) fn solve(&mut self, id: FieldId, declared: Interval) -> Sampled<i128> {
        let field = &self.format.fields[id];
        let range = overlap(declared, field.limits);
        let suggested = match field.is_number() && self.reuses {
            true => self.end_of_path(id).or_else(|| Some((self.repeated(id)?, false))),
            false => None,
        };
        if let Some((value, is_only_hope)) = suggested {
            if (range.0..=range.1).contains(&value) && self.fits(id, value, false) {
                return Ok(value);
            } else if is_only_hope {
                return Err(Obstacle::NoValue(id).into());
            }
        }
        if let Some(value) = self.intended(id, declared, range)? {
            return Ok(value);
        } else if range.0 > range.1 {
            return Err(Obstacle::NoValue(id).into());
        }
        let mut near = range;
        if let Some(rises) = self.plans[id].rises.filter(|_| self.retries[field.scope] == 0) {
            let open = self.narrowed(id, range, false);
            if open.0 <= open.1 {
                near = self.stride(id, open, rises);
            }
        }
        let drawn = self.draw(id, near);
        if self.fits(id, drawn, true) {
            return Ok(drawn);
        }
        if self.goals.iter().any(|goal| goal.is_wish)
            && let Some(value) = self.search(id, range, true)
        {
            return Ok(value);
        }
        self.search(id, range, false).ok_or(Obstacle::NoValue(id).into())
    }

    /// The value that was pinned, planned or aimed at, if it fits.
    fn intended(
        &mut self,
        id: FieldId,
        declared: Interval,
        range: Interval,
    ) -> Sampled<Option<i128>> {
        let field = &self.format.fields[id];
        let slot = &mut self.plans[id];
        let planned = slot.plan.get(self.state.rounds[field.scope] as usize - 1).copied();
        let planned = planned.filter(|_| self.retries[field.scope] < RETRIES_WITH_PLAN);
        let aim = self.aims.iter().find(|aim| aim.subject == Ranged::Field(id)).copied();
        let intended = slot.pinned.take().or(planned).or(aim.map(|aim| aim.target(declared)));
        let Some(value) = intended else { return Ok(None) };
        let is_in_range = (range.0..=range.1).contains(&value);
        if is_in_range && self.fits(id, value, false) {
            return Ok(Some(value));
        } else if aim.is_some() && aim == self.main_aim && (field.is_count || !is_in_range) {
            return Err(Obstacle::OffTarget.into());
        }
        Ok(None)
    }

    fn search(&mut self, id: FieldId, range: Interval, with_wishes: bool) -> Option<i128> {
        let has_branches =
            |goal: &Constraint| goal.expr.any(|part| matches!(part, Expr::Binary(Op::Or, ..)));
        let varies = self.goals.iter().any(has_branches);
        let mut narrow = range;
        for attempt in 0..DRAWS {
            if attempt == 0 || varies {
                narrow = self.narrowed(id, range, with_wishes);
            }
            if narrow.0 > narrow.1 {
                continue;
            }
            let value = match attempt {
                // A count stays small, or each condition on one would make the input huge.
                _ if attempt < 2 || self.format.fields[id].is_count => self.draw(id, narrow),
                ..6 => self.draw_small(narrow),
                _ => self.rng.within(narrow.0, narrow.1),
            };
            if self.fits(id, value, with_wishes) {
                return Some(value);
            } else if !varies && narrow.1.abs_diff(narrow.0) < attempt.into() {
                break;
            }
            self.misfits += 1 + i128::from(attempt);
        }
        let (low, high) = if varies { range } else { narrow };
        if low > high || with_wishes {
            return None;
        }
        let mut value = self.draw(id, (low, high));
        for _ in 0..=high.saturating_sub(low).min(MAX_SCAN) {
            if self.fits(id, value, false) {
                return Some(value);
            }
            // Going on from the bottom of a wide range would give its least value each time.
            value = if value == high { low.max(high.saturating_sub(MAX_SCAN)) } else { value + 1 };
        }
        None
    }

    /// For a text, `value` is its length, and what depends on its characters is left for later.
    fn fits(&mut self, id: FieldId, value: i128, with_wishes: bool) -> bool {
        self.state.numbers[id] = value;
        self.work += 1;
        if self.format.fields[id].is_number() {
            return self.meets_goals(id, with_wishes);
        }
        let on_length = self.goals.iter().filter(|goal| !reads_text(goal.expr, id));
        on_length.filter(|goal| with_wishes || !goal.is_wish).all(|goal| self.meets(goal))
    }

    /// Whether the value that is in place meets all that is asked of it.
    pub(super) fn meets_goals(&self, id: FieldId, with_wishes: bool) -> bool {
        let admits = |&id: &usize| {
            let list = &self.format.lists[id];
            if let Some(must_be_new) = self.must_be_new(id) {
                let key = self.state.value(&list.item[0]);
                return key.is_ok_and(|key| self.state.tallies[id].has_seen(key) != must_be_new);
            }
            !list.is_required
                || match self.state.item(id) {
                    Ok(item) => {
                        self.state.tallies[id].admits(&list.function, &item[..list.item.len()])
                    }
                    Err(fault) => fault == EvalError::NoPrevious,
                }
        };
        self.goals.iter().filter(|goal| with_wishes || !goal.is_wish).all(|goal| self.meets(goal))
            && self.format.fields[id].feeds.iter().all(admits)
    }

    fn meets(&self, goal: &Constraint) -> bool {
        match self.state.value(goal.expr) {
            Ok(value) => (goal.within.0..=goal.within.1).contains(&value),
            Err(fault) => fault.is_vacuous(),
        }
    }

    fn narrowed(&mut self, id: FieldId, mut range: Interval, with_wishes: bool) -> Interval {
        for index in 0..self.goals.len() {
            let goal = self.goals[index];
            if with_wishes || !goal.is_wish {
                range = self.narrow(id, range, goal.expr, goal.within);
            }
        }
        range
    }

    /// The part of `range` in which `expr` is `within`, supposing that it only rises or only
    /// falls. Where it does not, some values are lost or left over, and none is taken unchecked.
    fn narrow(&mut self, id: FieldId, range: Interval, expr: &Expr, within: Interval) -> Interval {
        if range.0 > range.1 || reads_text(expr, id) {
            return range;
        }
        let must_hold = overlap(within, (0, 1)) == TRUE;
        match expr {
            Expr::Binary(Op::And, left, right) if must_hold => {
                let range = self.narrow(id, range, left, TRUE);
                self.narrow(id, range, right, TRUE)
            }
            Expr::Binary(Op::Or, left, right) if must_hold => {
                let branch = if self.rng.one_in(2) { left } else { right };
                self.narrow(id, range, branch, TRUE)
            }
            Expr::Binary(op, left, right) if op.is_comparison() => match op.difference() {
                Some(within) if must_hold => self.narrow_difference(id, range, left, right, within),
                _ => range,
            },
            _ => self.narrow_difference(id, range, expr, &Expr::Const(0), within),
        }
    }

    fn narrow_difference(
        &mut self,
        id: FieldId,
        mut range: Interval,
        left: &Expr,
        right: &Expr,
        within: Interval,
    ) -> Interval {
        let itself = Expr::Field(id);
        let is_periodic = |expr: &Expr| {
            expr.any(|part| {
                matches!(
                    part,
                    Expr::Binary(Op::Remainder | Op::Gcd | Op::Prime, ..) | Expr::Cell(..)
                )
            })
        };
        // A step from the previous item, such as `abs(a - prev(a)) <= 1`, is bounded on both sides.
        if let Expr::Binary(Op::Distance, step, zero) = left
            && step.any(|part| matches!(part, Expr::Previous(..)))
            && let (Ok(other), false) = (self.state.value(right), right.mentions(id))
            && within.1 != ANY.1
        {
            let most = other.saturating_add(within.1);
            return self.narrow_difference(id, range, step, zero, (most.saturating_neg(), most));
        }
        if *left == itself && !right.mentions(id) {
            let shifted = |other| Op::Add.over(within, (other, other));
            let open = |(low, high): Interval| {
                (
                    if within.0 == ANY.0 { ANY.0 } else { low },
                    if within.1 == ANY.1 { ANY.1 } else { high },
                )
            };
            return self
                .state
                .value(right)
                .map_or(range, |other| overlap(range, open(shifted(other))));
        } else if is_periodic(left) || is_periodic(right) {
            return range;
        }
        for half in [(within.0, ANY.1), (ANY.0, within.1)].into_iter().filter(|&half| half != ANY) {
            let mut holds = |value| {
                self.state.numbers[id] = value;
                self.work += 1;
                let sides = self.state.value(left).ok().zip(self.state.value(right).ok());
                sides.is_some_and(|(left, right)| {
                    (half.0..=half.1).contains(&left.saturating_sub(right))
                })
            };
            let (mut good, mut bad) = match (holds(range.0), holds(range.1)) {
                (true, false) => range,
                (false, true) => (range.1, range.0),
                _ => continue,
            };
            let fixed_end = good;
            while good.abs_diff(bad) > 1 {
                let middle = good.midpoint(bad);
                if holds(middle) { good = middle } else { bad = middle }
            }
            range = (fixed_end.min(good), fixed_end.max(good));
        }
        range
    }
}

pub(super) fn overlap(one: Interval, other: Interval) -> Interval {
    (one.0.max(other.0), one.1.min(other.1))
}

fn reads_text(expr: &Expr, field: FieldId) -> bool {
    expr.any(|part| part.text_field() == Some(field))
}
