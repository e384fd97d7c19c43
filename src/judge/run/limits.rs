//! The limits of one run: the problem's or the case's own, with the language's allowance.

use super::runnable::Runnable;
use crate::base::units::Bytes;
use crate::compare::MAX_WHOLE;
use crate::judge::Judge;
use crate::judge::pool::Slot;
use crate::problem::{CaseLimits, CaseSettings};
use crate::process::{Command, Limits};

impl Judge {
    /// Also a built program's command, if that is not its usual one: a runtime is told its memory.
    pub(super) fn limits_for(
        &self,
        runnable: &Runnable,
        settings: &CaseSettings,
        answer_size: Option<Bytes>,
    ) -> (Limits, Option<Command>) {
        let (mut limits, command) = if settings.limits == CaseLimits::default() {
            (runnable.limits, None)
        } else {
            self.own_limits(runnable, settings.limits)
        };
        if let (None, Some(size)) =
            (settings.limits.output.or(self.problem.limits.output), answer_size)
        {
            limits.output = limits.output.max(size + size);
            limits.files = limits.files.max(limits.output);
        }
        // An answer that is too long is a judge error, which the limit must not come before.
        let answer_fits = answer_size.is_none_or(|size| size <= MAX_WHOLE);
        if settings.holds_whole() && answer_fits && !self.problem.roles.has_decider() {
            limits.output = limits.output.min(MAX_WHOLE);
        }
        (limits, command)
    }

    fn own_limits(&self, runnable: &Runnable, own: CaseLimits) -> (Limits, Option<Command>) {
        let usual = self.limits;
        let (memory, output) =
            (own.memory.unwrap_or(usual.memory), own.output.unwrap_or(usual.output));
        let mut base = Limits::new(own.time.unwrap_or(usual.cpu), memory, output);
        let follows_time =
            own.time.map(|_| base.wall.max(self.problem.limits.wall.unwrap_or_default()));
        base.wall = own.wall.or(follows_time).unwrap_or(usual.wall);
        if matches!(runnable.slot, Slot::Tool(_)) {
            let tool = self.tool_limits();
            base = Limits::new(tool.cpu.max(base.cpu * 2), tool.memory.max(memory), tool.output);
        }
        let allowed = |base| runnable.program().map_or(base, |program| program.limits(base));
        let mut limits = allowed(base);
        if matches!(runnable.slot, Slot::Main) {
            // `check` gives some rows more time.
            let factor = runnable.limits.cpu.div_duration_f64(allowed(usual).cpu);
            (limits.cpu, limits.wall) = (limits.cpu.mul_f64(factor), limits.wall.mul_f64(factor));
        }
        (limits, runnable.program().map(|program| program.command(&base)))
    }
}
