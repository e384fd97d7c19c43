//! The strength of a suite: what its cases reach and catch, and games that supply the rest.

use std::ops::BitOr;

use super::game::Game;
use super::generate::{generate, size_for_attempt};
use super::goal::{BOUNDS, GameFacts, SITUATIONS};
use super::mistake::Mistake;

const GOALS: usize = SITUATIONS.len() + BOUNDS.len();

/// A bit for each rule situation and bound reached, then for each mistake caught. Merge with `|`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reached(u128);

/// Something that no case of a suite does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SuiteGap {
    pub kind: GapKind,
    /// Unique, and fit for a file.
    pub name: &'static str,
    /// Completes "no case has ..." or, for a mistake, "no case catches ...".
    pub phrase: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GapKind {
    Situation,
    Bound,
    Mistake,
}

impl BitOr for Reached {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Reached {
    const FULL: Self = Self((1 << (GOALS + Mistake::ALL.len())) - 1);

    /// Adds a case, looking only for what is still missing.
    #[must_use]
    pub fn with(self, game: &Game) -> Self {
        if self == Self::FULL {
            return self;
        }
        let facts = GameFacts::of(game);
        let goals = SITUATIONS.iter().chain(BOUNDS).enumerate();
        let reached = goals.filter(|&(bit, goal)| self.lacks(bit) && (goal.reached)(&facts));
        let mistakes = (GOALS..).zip(Mistake::ALL);
        let caught = mistakes.filter(|&(bit, &mistake)| {
            self.lacks(bit) && game.answer_with(mistake) != u64::from(facts.end)
        });
        let bits = reached.map(|(bit, _)| bit).chain(caught.map(|(bit, _)| bit));
        Self(bits.fold(self.0, |set, bit| set | 1 << bit))
    }

    /// What is missing: situations, then bounds, then mistakes.
    pub fn gaps(self) -> Vec<SuiteGap> {
        let situations = SITUATIONS.iter().map(|goal| (GapKind::Situation, goal.name, goal.phrase));
        let bounds = BOUNDS.iter().map(|goal| (GapKind::Bound, goal.name, goal.phrase));
        let mistakes = Mistake::ALL.iter().map(|m| (GapKind::Mistake, m.name(), m.phrase()));
        let all = situations.chain(bounds).chain(mistakes).enumerate();
        let missing = all.filter(|&(bit, _)| self.lacks(bit));
        missing.map(|(_, (kind, name, phrase))| SuiteGap { kind, name, phrase }).collect()
    }

    /// Valid games that together close every gap, each with a gap that it alone closes, to name it
    /// by. They are the same on every call.
    pub fn fill(self) -> Vec<(SuiteGap, Game)> {
        let mut found = Vec::new();
        let mut covered = self;
        // This ends: the seeds are fixed, and a test fills the empty set.
        for attempt in 0.. {
            if covered == Self::FULL {
                break;
            }
            let game = generate(attempt, size_for_attempt(attempt));
            if covered.with(&game) != covered {
                let coverage = self.with(&game);
                covered = covered | coverage;
                found.push((coverage, game));
            }
        }
        // Games found for rare gaps often close the common ones too.
        let mut needed = Vec::new();
        let mut kept = self;
        while let Some((coverage, game)) = found.pop() {
            let others = found.iter().fold(kept, |others, (other, _)| others | *other);
            if let Some(&gap) = others.gaps().last() {
                kept = kept | coverage;
                needed.push((gap, game));
            }
        }
        needed
    }

    fn lacks(self, bit: usize) -> bool {
        self.0 & 1 << bit == 0
    }
}
