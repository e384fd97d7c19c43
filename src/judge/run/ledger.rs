//! What one program's runs have shown so far, and so what its warm runs may settle.

use std::time::Duration;

use crate::process::{Limits, Usage, WarmKind};

/// Warm runs that settle nothing may cost this many starts more than the others have saved.
const STARTS_AT_RISK: u32 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunEnd {
    /// It exited with 0, and its output is right.
    Right,
    /// It exited with 0, and its output is wrong.
    Wrong,
    /// It was stopped at a limit.
    Stopped,
    Other,
}

pub type RunSummary = (RunEnd, Usage);

/// Whether warm runs that end in one way are believed.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Trust {
    #[default]
    Never,
    Untried,
    OnTrial,
    Earned,
}

pub struct Ledger {
    kind: WarmKind,
    right: Trust,
    wrong: Trust,
    /// How the last run ended, if that was far from the limits. The next is likely to do the same.
    last: RunEnd,
    /// The least CPU time of a cold run that exited with 0, which is no less than a start takes.
    start_up: Duration,
    saved: Duration,
    wasted: Duration,
}

impl Ledger {
    pub fn new(kind: WarmKind) -> Self {
        Self {
            kind,
            right: Trust::Untried,
            wrong: Trust::Untried,
            last: RunEnd::Other,
            start_up: Duration::MAX,
            saved: Duration::ZERO,
            wasted: Duration::ZERO,
        }
    }

    /// Whether a warm run is likely to settle the next case.
    pub fn is_hopeful(&self) -> bool {
        self.trust(self.last) == Trust::Earned
    }

    /// Whether a warm run settles its case, which has `limit` of CPU time.
    pub fn note_warm(&mut self, (end, usage): RunSummary, limit: Duration) -> bool {
        // A shared JVM has compiled the library's code already, which a new one would interpret.
        let factor = if self.kind == WarmKind::Shared { 12 } else { 2 };
        let is_far_from_limit = self.start_up * 2 + usage.cpu * factor <= limit;
        if self.trust(end) == Trust::Earned && is_far_from_limit {
            self.saved += self.start_up;
            return true;
        }
        (self.wasted, self.last) = (self.wasted + usage.cpu, RunEnd::Other);
        if self.wasted > self.saved + self.start_up * STARTS_AT_RISK {
            self.close();
        }
        false
    }

    /// Whether the case is now to be run warm as well, as a trial. `warm` is how it has ended so.
    pub fn note_cold(
        &mut self,
        (end, usage): RunSummary,
        warm: Option<RunEnd>,
        limits: &Limits,
    ) -> bool {
        // A warm run's limits are tighter.
        if warm.is_some_and(|warm| warm != RunEnd::Stopped && warm != end) {
            self.close();
        }
        let is_easy = usage.cpu * 3 <= limits.cpu && usage.memory.0 * 2 <= limits.memory.0;
        self.last = if is_easy { end } else { RunEnd::Other };
        if matches!(self.last, RunEnd::Right | RunEnd::Wrong) {
            self.start_up = self.start_up.min(usage.cpu);
        }
        self.promote(self.last, Trust::Untried, Trust::OnTrial)
    }

    pub fn note_trial(&mut self, end: RunEnd, agrees: bool) {
        if agrees {
            self.promote(end, Trust::OnTrial, Trust::Earned);
        } else {
            self.close();
        }
    }

    /// Ends the program's warm starts.
    pub fn close(&mut self) {
        (self.right, self.wrong) = (Trust::Never, Trust::Never);
    }

    fn trust(&self, end: RunEnd) -> Trust {
        match end {
            RunEnd::Right => self.right,
            RunEnd::Wrong => self.wrong,
            RunEnd::Stopped | RunEnd::Other => Trust::Never,
        }
    }

    fn promote(&mut self, end: RunEnd, from: Trust, to: Trust) -> bool {
        let is_due = self.trust(end) == from;
        if is_due {
            *if end == RunEnd::Right { &mut self.right } else { &mut self.wrong } = to;
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::RunEnd::{Other, Right, Stopped, Wrong};
    use super::*;
    use crate::base::units::Bytes;
    use crate::process::WarmKind::{Forked, Shared};

    const SECOND: Duration = Duration::from_secs(1);

    fn took(milliseconds: u64) -> Usage {
        Usage { cpu: Duration::from_millis(milliseconds), ..Usage::default() }
    }

    fn cold(ledger: &mut Ledger, found: RunSummary, warm: Option<RunEnd>) -> bool {
        ledger.note_cold(found, warm, &Limits::new(SECOND, Bytes::mib(64), Bytes(1)))
    }

    /// Of a program that takes 50 ms to start, and whose passes are believed.
    fn after_trial(kind: WarmKind) -> Ledger {
        let mut ledger = Ledger::new(kind);
        assert!(cold(&mut ledger, (Right, took(50)), None) && !ledger.is_hopeful());
        ledger.note_trial(Right, true);
        assert!(ledger.is_hopeful());
        ledger
    }

    #[test]
    fn only_an_easy_cold_run_leads_to_a_trial_and_only_to_one() {
        let mut ledger = Ledger::new(Shared);
        let hungry = Usage { memory: Bytes::mib(33), ..took(50) };
        for unfit in [(Other, took(50)), (Right, took(340)), (Right, hungry)] {
            assert!(!cold(&mut ledger, unfit, None), "{unfit:?}");
        }
        assert_eq!([(); 2].map(|()| cold(&mut ledger, (Right, took(50)), None)), [true, false]);
        ledger.note_trial(Right, false);
        assert!(!cold(&mut ledger, (Right, took(50)), None) && !ledger.is_hopeful());
    }

    #[test]
    fn only_a_clean_exit_far_from_the_limit_is_settled() {
        for (found, kind, settles) in [
            ((Right, took(450)), Forked, true),
            ((Right, took(451)), Forked, false),
            ((Right, took(75)), Shared, true),
            ((Right, took(76)), Shared, false),
            ((Other, took(1)), Forked, false),
            ((Stopped, took(1)), Forked, false),
        ] {
            let mut ledger = after_trial(kind);
            assert_eq!(ledger.note_warm(found, SECOND), settles, "{found:?}");
            assert_eq!(ledger.is_hopeful(), settles);
        }
    }

    #[test]
    fn wrong_answers_need_a_trial_of_their_own() {
        for kind in [Forked, Shared] {
            let mut ledger = after_trial(kind);
            assert!(!ledger.note_warm((Wrong, took(5)), SECOND));
            assert!(cold(&mut ledger, (Wrong, took(50)), Some(Wrong)));
            ledger.note_trial(Wrong, true);
            assert!(ledger.note_warm((Wrong, took(5)), SECOND));
        }
    }

    #[test]
    fn a_disagreement_either_way_ends_warm_starts() {
        for (warm, decisive, goes_on) in [
            (Other, Right, false),
            (Wrong, Right, false),
            (Right, Wrong, false),
            (Right, Stopped, false),
            (Other, Other, true),
            (Stopped, Right, true),
        ] {
            let mut ledger = after_trial(Forked);
            cold(&mut ledger, (decisive, took(60)), Some(warm));
            assert_eq!(
                ledger.note_warm((Right, took(1)), SECOND),
                goes_on,
                "{warm:?} {decisive:?}"
            );
        }
    }

    #[test]
    fn warm_starts_end_when_they_cost_more_than_they_save() {
        let mut ledger = after_trial(Forked);
        for (found, goes_on) in [((Right, 5), true), ((Stopped, 350), true), ((Stopped, 1), false)]
        {
            ledger.note_warm((found.0, took(found.1)), SECOND);
            cold(&mut ledger, (Right, took(50)), None);
            assert_eq!(ledger.is_hopeful(), goes_on);
        }
    }
}
