//! Items that must each lie beyond the one before, as under `l > prev(r)`. Drawn freely, the first
//! few would use up the range.

use super::{FieldPlan, Sampler};
use crate::format::expr::{Expr, Interval, Op};
use crate::format::model::{FieldId, Format};

/// Empty ones, which know the fields that rise or fall.
pub(super) fn field_plans(format: &Format) -> Vec<FieldPlan> {
    let mut plans = Vec::from_iter(format.fields.iter().map(|_| FieldPlan::default()));
    for check in format.fields.iter().flat_map(|field| &field.checks) {
        let Expr::Binary(op, left, right) = &check.condition else { continue };
        for (op, item, bound) in [(*op, left, right), (op.mirrored(), right, left)] {
            let (rises, onward) = match op {
                Op::Greater | Op::AtLeast => (true, Op::Add),
                Op::Less | Op::AtMost => (false, Op::Subtract),
                _ => continue,
            };
            let start = match &**bound {
                Expr::Binary(step, start, _) if *step == onward => start,
                _ => bound,
            };
            if let (Expr::Field(field), Expr::Previous(list, _)) = (&**item, &**start) {
                plans[*field].rises = Some(rises);
                plans[format.lists[*list].feed].rises = Some(rises);
            }
        }
    }
    plans
}

impl Sampler<'_> {
    /// The part of what is `open` to such an item that leaves as much room for each later one.
    pub(super) fn stride(&mut self, id: FieldId, open: Interval, rises: bool) -> Interval {
        let scope = self.format.fields[id].scope;
        // A round may hold two links of the chain.
        let later = 2 * i128::from(self.counts[scope].saturating_sub(self.state.rounds[scope]));
        let width = open.1.saturating_sub(open.0);
        let stride = width.saturating_add(self.rng.within(0, later)) / (later + 1);
        if rises { (open.0, open.0 + stride) } else { (open.1 - stride, open.1) }
    }
}
