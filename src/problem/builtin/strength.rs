//! How strong a set of inputs is as a test of a built-in problem.

use std::fmt;

use super::{Builtin, within_limits};
use crate::snake::{Coverage, Gap, GapKind};

const KINDS: [GapKind; 3] = [GapKind::Situation, GapKind::Bound, GapKind::Mistake];

/// What some inputs reach and catch.
#[derive(Debug, Clone, Copy)]
pub struct Strength(Coverage);

impl Builtin {
    /// The strength of no inputs at all.
    pub fn strength(self) -> Strength {
        Strength(Coverage::default())
    }
}

impl Strength {
    /// Adds an input. One outside the problem's limits adds nothing, whatever its spacing.
    #[must_use]
    pub fn with(self, input: &[u8]) -> Self {
        within_limits(input).map_or(self, |game| Self(self.0.with(&game)))
    }

    /// Adds other inputs' strength, and says whether no gap is left.
    pub fn merge(&mut self, other: Self) -> bool {
        self.0 = self.0 | other.0;
        self.0.gaps().is_empty()
    }

    /// A sentence for each rule situation and bound not reached, and for each mistake not caught.
    pub fn gaps(self) -> [Vec<String>; 3] {
        let gaps = self.0.gaps();
        KINDS.map(|kind| {
            let verb = if kind == GapKind::Mistake { "catches" } else { "has" };
            let sentence = |gap: &Gap| format!("no case {verb} {}", gap.phrase);
            gaps.iter().filter(|gap| gap.kind == kind).map(sentence).collect()
        })
    }
}

/// `20 of 25 rule situations, 9 of 18 bounds, 23 of 23 mistakes`
impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, missing) = (Self(Coverage::default()).gaps(), self.gaps());
        let [situations, bounds, mistakes] = [0, 1, 2].map(|kind| {
            format!("{} of {}", all[kind].len() - missing[kind].len(), all[kind].len())
        });
        write!(f, "{situations} rule situations, {bounds} bounds, {mistakes} mistakes")
    }
}
