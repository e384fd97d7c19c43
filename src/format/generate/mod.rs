//! The generator. It walks the format once and chooses each value so that it fits: `shapes` says
//! what it would like to be, `plan` and `graphs` construct whole lists, `reuse` offers values
//! that must match others, and `solve` meets the
//! conditions that are left. A round that gets stuck is made again.
//!
//! All of it is integer arithmetic on one ChaCha stream, so a seed gives one input everywhere.

mod chain;
mod goals;
mod graphs;
mod plan;
mod repair;
mod request;
mod reuse;
mod shapes;
mod solve;
mod text;
mod walk;

use std::collections::{BTreeMap, HashMap};

use self::goals::Constraint;
pub use self::request::{DrawRequest, Shape};
use self::shapes::{Letters, ListShape, Magnitude};
use super::list::Checkpoint;
use super::model::{FieldId, Format, Rounds};
use super::reach::{Aim, Reach};
use super::state::EvalState;
use super::violation::Violation;
use crate::base::random::Rng;
use crate::error::{Error, Result};

/// A count is drawn no further than this above its least value, unless a condition asks for it.
const MAX_SIZE: i128 = 1 << 21;
const MAX_BYTES: usize = 64 << 20;
/// No loop has more rounds, which bounds the memory of a plan.
const MAX_ROUNDS: u64 = 1 << 23;
const MAX_ATTEMPTS: u32 = 2000;
/// The attempts that keep to the size that was asked for.
const ATTEMPTS_AT_SIZE: u32 = 12;
/// How many values may be tried in vain for one input.
const MAX_WASTE: u64 = 6_000_000;

/// How large an input is to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Of any size up to the bounds.
    Any,
    /// For a search that has made this many attempts: tiny at first, then mostly small, and now
    /// and then of any size.
    Growing(u64),
}

/// What came of trying to reach a bound.
pub(super) enum Reaching {
    Found(Vec<u8>, Reach),
    /// Nothing but the generator's own limits stood in the way.
    TooLarge,
    NotFound,
}

type Sampled<T = ()> = Result<T, Stuck>;

#[derive(Debug)]
struct Stuck {
    why: Obstacle,
    /// With this value, a count would have asked for only the rounds that could be made.
    fitting_count: Option<(FieldId, i128)>,
}

#[derive(Debug)]
enum Obstacle {
    NoValue(FieldId),
    Broken(Box<Violation>),
    TooLarge,
    /// The aim that matters most is out of reach in this input.
    OffTarget,
}

impl From<Obstacle> for Stuck {
    fn from(why: Obstacle) -> Self {
        Self { why, fitting_count: None }
    }
}

impl From<Box<Violation>> for Stuck {
    fn from(violation: Box<Violation>) -> Self {
        Obstacle::Broken(violation).into()
    }
}

impl Stuck {
    fn reason(&self, format: &Format) -> String {
        match &self.why {
            Obstacle::NoValue(field) => {
                let field = &format.fields[*field];
                let lists = field.feeds.iter().map(|&list| &format.lists[list].text);
                let rules = field.checks.iter().map(|check| &check.text).chain(lists);
                let rules: String = rules.map(|rule| format!(" and `{rule}`")).collect();
                format!("no value of {} fits {}{rules}", field.name, field.range.text)
            }
            // What follows a colon is of one attempt only.
            Obstacle::Broken(violation) => violation.cause.split(": ").take(1).collect(),
            Obstacle::TooLarge | Obstacle::OffTarget => format!(
                "it would be longer than {} MiB, or have over {MAX_ROUNDS} rounds",
                MAX_BYTES >> 20
            ),
        }
    }
}

/// What the generator keeps for each field.
#[derive(Default)]
struct FieldPlan {
    column: Option<ListShape>,
    letters: Option<Letters>,
    /// A value for each round of its loop, or none.
    plan: Vec<i128>,
    /// Values that a `subset` has used before this field had them.
    owed: Vec<i128>,
    /// What to try first, once.
    pinned: Option<i128>,
    /// Whether it must rise from round to round or fall, as under `l > prev(r)`.
    rises: Option<bool>,
}

/// One attempt at an input.
struct Sampler<'m> {
    format: &'m Format,
    state: EvalState<'m>,
    rng: &'m mut Rng,
    out: Vec<u8>,
    /// How far a count may go above its least value.
    size: i128,
    /// About how many values the present round may hold.
    room: i128,
    magnitude: Magnitude,
    request: DrawRequest,
    /// How many attempts at that request got stuck.
    attempt: u32,
    /// How many values have been drawn in vain for the present field.
    misfits: i128,
    /// A budget on a sum goes to whichever rounds come first.
    is_greedy: bool,
    /// Some values must match others.
    reuses: bool,
    /// Those that are not met yet.
    aims: Vec<Aim>,
    main_aim: Option<Aim>,
    plans: Vec<FieldPlan>,
    /// For each scope: its rounds, and how often the present one has been made again.
    counts: Vec<u64>,
    retries: Vec<u32>,
    /// For each alternative, how often in a row it got stuck.
    misses: Vec<u32>,
    goals: Vec<Constraint<'m>>,
    last_number: i128,
    /// Where some of the texts so far lie in `out`.
    earlier_texts: Vec<(usize, usize)>,
    /// The texts that may be wanted again, and that their keys do not spell.
    long_texts: HashMap<i128, Vec<u8>>,
    /// Values tried, in all and in vain.
    work: u64,
    waste: &'m mut u64,
    marks: Vec<Checkpoint>,
    is_line_started: bool,
}

impl Format {
    /// A valid input, or why none was found.
    pub fn generate(&self, seed: u64, size: Size) -> Result<Vec<u8>> {
        let (mut rng, mut waste) = (Rng::new(seed), 0);
        let mut reasons = BTreeMap::new();
        let mut is_last_resort = false;
        for attempt in 0..MAX_ATTEMPTS {
            let size = match attempt {
                _ if is_last_resort => Size::Growing(u64::from(attempt % 24)),
                ..ATTEMPTS_AT_SIZE => size,
                _ => Size::Any,
            };
            let (size, magnitude) = self.scale(&mut rng, size);
            match Sampler::new(self, &mut rng, size, magnitude, &[], &mut waste).input() {
                Ok(input) => return Ok(input),
                Err(stuck) => *reasons.entry(stuck.reason(self)).or_insert(0) += 1,
            }
            // One large attempt can use up all patience, where a small one would do.
            if waste > MAX_WASTE {
                if std::mem::replace(&mut is_last_resort, true) {
                    break;
                }
                waste = MAX_WASTE - MAX_WASTE / 16;
            }
        }
        let commonest = reasons.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default().0;
        Err(no_input(&commonest))
    }

    /// One attempt with little patience, for tests on formats that mostly cannot be met.
    #[cfg(test)]
    pub(super) fn try_once(&self, seed: u64, size: Size) -> Option<Vec<u8>> {
        let (mut rng, mut waste) = (Rng::new(seed), MAX_WASTE - 2000);
        let (size, magnitude) = self.scale(&mut rng, size);
        let is_small = |field: &super::model::Field| !field.is_count || field.limits.0 < 1000;
        let sampler = Sampler::new(self, &mut rng, size, magnitude, &[], &mut waste);
        self.fields.iter().all(is_small).then(|| sampler.input().ok())?
    }

    /// An input that meets the first of `aims` and as many others as go with it.
    pub(super) fn reaching(
        &self,
        aims: &[Aim],
        accepts: &mut impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<Reaching> {
        /// How many bytes of inputs may be made in vain, with the other aims and without.
        const MAX_MISSED: usize = 8 << 20;
        let (mut rng, mut outcome) = (Rng::new(0), Reaching::NotFound);
        for (aims, attempts) in [(aims, 24), (&aims[..1], 120)] {
            let (mut waste, mut missed) = (MAX_WASTE * 3 / 4, 0);
            let mut needs_room = false;
            for attempt in 0..attempts {
                let is_large = needs_room && attempt >= 6 && attempt % 2 == 0;
                let size = if is_large { self.largest_size() } else { 3 + attempt / 2 };
                let magnitude = if attempt % 3 == 1 { Magnitude::Small } else { Magnitude::Mixed };
                match Sampler::new(self, &mut rng, size, magnitude, aims, &mut waste).input() {
                    Ok(input) => match self.read(&input) {
                        Ok(reach) if reach.meets(aims[0]) && accepts(&input)? => {
                            return Ok(Reaching::Found(input, reach));
                        }
                        _ => missed += input.len(),
                    },
                    Err(Stuck { why: Obstacle::TooLarge, .. }) if aims.len() > 1 => break,
                    Err(Stuck { why: Obstacle::TooLarge, .. }) if !is_large => {
                        outcome = Reaching::TooLarge;
                        missed += MAX_MISSED / 2 + 1;
                    }
                    Err(Stuck { .. }) => needs_room = true,
                }
                if waste > MAX_WASTE || missed > MAX_MISSED {
                    break;
                }
            }
        }
        Ok(outcome)
    }

    /// How far counts go above their least values, and how large other numbers are.
    fn scale(&self, rng: &mut Rng, size: Size) -> (i128, Magnitude) {
        let largest = self.largest_size();
        let magnitude = rng.pick(&[Magnitude::Small, Magnitude::Mixed, Magnitude::Full]);
        let magnitude = if rng.one_in(6) { Magnitude::Small } else { magnitude };
        let size = match size {
            Size::Growing(attempt @ ..16) => {
                return (1 + i128::from(attempt / 4), Magnitude::Small);
            }
            Size::Growing(attempt) => {
                let most = largest.min(1 << (attempt / 6).min(30));
                match rng.between(1, 40) {
                    1 => most,
                    2..=4 => rng.of_any_magnitude(most),
                    5..=16 => rng.within(4, 100).min(most),
                    _ => rng.within(2, 12),
                }
            }
            Size::Any if rng.one_in(4) => largest,
            Size::Any => rng.of_any_magnitude(largest),
        };
        (size.max(2), magnitude)
    }

    fn largest_size(&self) -> i128 {
        let counts = self.fields.iter().filter(|field| field.is_count).map(|field| field.limits.1);
        let rounds = self.scopes.iter().filter_map(|scope| match &scope.rounds {
            Rounds::Until { range, .. } => Some(self.interval(&range.high).1),
            _ => None,
        });
        counts.chain(rounds).max().unwrap_or(0).clamp(16, MAX_SIZE)
    }
}

fn no_input(reason: &str) -> Error {
    Error::new(format!("no input was found that meets the format: {reason}")).advise(
        "see whether its ranges and conditions contradict each other; if few inputs meet them, \
         narrow the ranges or name a generator program",
    )
}
