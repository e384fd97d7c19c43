//! What values would like to be. Uniform values seldom meet, tie or touch a bound, and that is
//! where bugs are, so each list gets a shape: a window of its range, and a pattern within it.

use super::Sampler;
use crate::base::random::Rng;
use crate::format::expr::{Expr, Interval};
use crate::format::model::{FieldId, Rounds, ScopeId};

/// How large the numbers of an input are, apart from its counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Magnitude {
    /// About as large as the counts, so that they collide.
    Small,
    /// Each list decides for itself.
    Mixed,
    Full,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ValuePattern {
    Uniform,
    /// A few values, in the order of a stream of letters.
    Few,
    /// One value, and now and then another.
    Equal,
    Extremes,
    Ascending,
    Descending,
    /// Rises by gaps up to this size.
    Gaps(i128),
    ConstantGap(i128),
    /// Near the value before it in the list.
    Walk,
    /// Near the value before it in the input.
    Echo,
    /// Of any number of digits, and often next to a power of two or ten.
    Magnitudes,
}

/// Where in the range a window lies.
#[derive(Clone, Copy)]
enum Anchor {
    Zero,
    Top,
    /// In 65536ths of the range.
    Cluster(i128),
}

/// The shape of one list.
pub(super) struct ListShape {
    pattern: ValuePattern,
    anchor: Anchor,
    width: i128,
    /// Values are multiples of this, which makes round decimals.
    grain: i128,
    letters: Letters,
    few: Vec<i128>,
    previous: Option<i128>,
}

/// An endless stream of indices into an alphabet.
pub(super) struct Letters {
    /// Drawn from evenly, so a letter that stands here often is common.
    bag: Vec<usize>,
    period: Vec<usize>,
    /// One letter in so many is drawn anew. Others follow the period, or repeat the last.
    change: u32,
    position: usize,
    last: usize,
}

impl Letters {
    pub fn new(rng: &mut Rng, alphabet: usize) -> Self {
        let mut bag: Vec<_> = (0..alphabet).collect();
        if rng.one_in(2) {
            rng.shuffle(&mut bag);
        }
        let several = rng.between(5, 8) as usize;
        bag.truncate(rng.pick(&[1, 2, 2, 3, 4, several, alphabet, alphabet, alphabet, alphabet]));
        if rng.one_in(3) {
            let common = rng.pick(&bag);
            bag.extend(vec![common; bag.len() * rng.pick(&[1, 3, 9])]);
        }
        let (period, change) = match rng.between(1, 8) {
            1 | 2 => (rng.between(2, 6), rng.pick(&[8, 50, u32::MAX])),
            3 => (0, rng.pick(&[2, 4, 16])),
            _ => (0, 1),
        };
        let period = (0..period).map(|_| rng.pick(&bag)).collect();
        Self { last: rng.pick(&bag), bag, period, change, position: 0 }
    }

    pub fn next(&mut self, rng: &mut Rng) -> usize {
        self.position += 1;
        if self.change == 1 || rng.one_in(self.change) {
            self.last = rng.pick(&self.bag);
        } else if !self.period.is_empty() {
            self.last = self.period[self.position % self.period.len()];
        }
        self.last
    }
}

impl ListShape {
    fn new(rng: &mut Rng, width: i128, grain: i128, size: i128) -> Self {
        let longest_gap = rng.pick(&[2, 3, 5, size.min(100)]);
        let pattern = match rng.between(1, 24) {
            1..=8 => ValuePattern::Uniform,
            9..=11 => ValuePattern::Few,
            12 | 13 => ValuePattern::Equal,
            14 | 15 => ValuePattern::Extremes,
            16 => ValuePattern::Ascending,
            17 => ValuePattern::Descending,
            18 => ValuePattern::Gaps(longest_gap),
            19 => ValuePattern::ConstantGap(rng.within(1, longest_gap)),
            20 | 21 => ValuePattern::Walk,
            22 => ValuePattern::Echo,
            _ => ValuePattern::Magnitudes,
        };
        let letters = Letters::new(rng, 4);
        Self {
            pattern,
            anchor: Anchor::Zero,
            width,
            grain,
            letters,
            few: Vec::new(),
            previous: None,
        }
    }

    /// For the alternatives of a line.
    fn of_choices(rng: &mut Rng, alternatives: usize) -> Self {
        Self { letters: Letters::new(rng, alternatives), ..Self::new(rng, 0, 1, 1) }
    }

    fn next_choice(&mut self, rng: &mut Rng) -> usize {
        self.letters.next(rng)
    }

    /// In a sorted list it is the gaps that matter.
    pub fn favour_gaps(&mut self, rng: &mut Rng, size: i128) {
        let longest = rng.pick(&[2, 3, 4, 6, 10, size.min(100)]);
        match rng.between(1, 4) {
            1 | 2 => self.pattern = ValuePattern::Gaps(longest),
            3 => self.pattern = ValuePattern::ConstantGap(rng.within(1, longest)),
            _ => {}
        }
    }

    fn window(&self, (low, high): Interval) -> Interval {
        let width = self.width.min(high.saturating_sub(low));
        let start = match self.anchor {
            _ if self.width == i128::MAX => return (low, high),
            Anchor::Zero => -(width / 2),
            Anchor::Top => high,
            Anchor::Cluster(part) => low + high.saturating_sub(low) / 65536 * part,
        };
        let start = start.clamp(low, high - width);
        (start, start + width)
    }

    /// The value for round `index` of `count`. `echo` is the number before it in the input.
    fn next(&mut self, rng: &mut Rng, range: Interval, at: (u64, u64), echo: i128) -> i128 {
        let grain = self.grain;
        if grain > 1 {
            let coarse =
                (range.0.saturating_add(grain - 1).div_euclid(grain), range.1.div_euclid(grain));
            if coarse.0 <= coarse.1 {
                return self.next_whole(rng, coarse, at, echo / grain) * grain;
            }
        }
        self.next_whole(rng, range, at, echo)
    }

    fn next_whole(&mut self, rng: &mut Rng, range: Interval, at: (u64, u64), echo: i128) -> i128 {
        let (low, high) = self.window(range);
        let along = |index: u64| along((low, high), index, at.1);
        let value = match (self.pattern, self.previous) {
            (ValuePattern::Few | ValuePattern::Equal, _) if self.few.is_empty() => {
                self.few = (0..4).map(|_| edgy(rng, (low, high))).collect();
                self.few[0]
            }
            (ValuePattern::Few, _) => self.few[self.letters.next(rng)],
            (ValuePattern::Equal, _) if rng.within(0, at.1.into()) > 0 => self.few[0],
            (ValuePattern::Extremes, _) => {
                [low, high, low.saturating_add(1), high.saturating_sub(1)][self.letters.next(rng)]
            }
            (ValuePattern::Ascending, _) => along(at.0),
            (ValuePattern::Descending, _) => along(at.1.saturating_sub(at.0 + 1)),
            (ValuePattern::Gaps(most), Some(previous)) => {
                previous.saturating_add(rng.within(1, most))
            }
            (ValuePattern::ConstantGap(gap), Some(previous)) => previous.saturating_add(gap),
            (ValuePattern::Gaps(gap) | ValuePattern::ConstantGap(gap), None) => {
                rng.within(low, low.saturating_add(gap).min(high))
            }
            (ValuePattern::Walk, Some(previous)) => previous.saturating_add(rng.within(-2, 2)),
            (ValuePattern::Echo, _) => echo.saturating_add(rng.pick(&[-1, 0, 0, 1])),
            (ValuePattern::Magnitudes, _) => of_any_magnitude(rng, (low, high)),
            _ => rng.within(low, high),
        };
        let is_in_range = (range.0..=range.1).contains(&value);
        let value = if is_in_range { value } else { rng.within(low, high) };
        self.previous = Some(value);
        value
    }
}

fn edgy(rng: &mut Rng, (low, high): Interval) -> i128 {
    match rng.between(1, 8) {
        1 => low,
        2 => high,
        3 => 0.clamp(low, high),
        _ => rng.within(low, high),
    }
}

fn of_any_magnitude(rng: &mut Rng, (low, high): Interval) -> i128 {
    let is_negative = high <= 0 || low < 0 && rng.one_in(2);
    let mut size = rng.of_any_magnitude(if is_negative { low.saturating_neg() } else { high });
    if size > 0 && rng.one_in(2) {
        let base = rng.pick(&[2_i128, 2, 10]);
        size = base.pow(size.ilog(base)) + rng.within(-1, 1);
    }
    if is_negative { -size } else { size }
}

impl Sampler<'_> {
    /// A stream of letters decides, so that kinds of queries come skewed, in runs or in turn. A kind
    /// that keeps getting stuck has run out, as deletions do, and gives way to the next.
    pub(super) fn alternative(&mut self, choice: ScopeId) -> ScopeId {
        const MAX_MISSES: u32 = 6;
        let (format, body) = (self.format, &self.format.scopes[choice].body);
        let first = format.fields.iter().position(|field| format.encloses(choice, field.scope));
        let is_retry = format.scopes[choice].parent.is_some_and(|line| self.retries[line] > 0);
        let index = match first {
            Some(first) if !is_retry && self.request.shape.is_none() => {
                // The slot's own letters are for the words of the first alternative.
                let column = &mut self.plans[first].column;
                let column =
                    column.get_or_insert_with(|| ListShape::of_choices(self.rng, body.len()));
                column.next_choice(self.rng)
            }
            _ => self.rng.index(body.len()),
        };
        let in_turn = || format.alternatives(choice).skip(index).chain(format.alternatives(choice));
        let open = in_turn().find(|&alternative| self.misses[alternative] < MAX_MISSES);
        open.or(in_turn().next()).unwrap_or(choice)
    }

    /// A value in `range`, which is not empty, in the shape of the field's list.
    pub(super) fn draw(&mut self, id: FieldId, range: Interval) -> i128 {
        let field = &self.format.fields[id];
        let retries = self.retries[field.scope];
        if field.is_count {
            let counts_it = |rounds: &Rounds| matches!(rounds, Rounds::Count { count, .. } if count.mentions(id));
            let mut scopes = self.format.scopes.iter().enumerate();
            let tests =
                scopes.find(|(id, scope)| counts_it(&scope.rounds) && self.holds_counts(*id));
            return self.draw_count(range, tests.map(|(id, _)| id), retries);
        } else if let Some(size) = self.size_without_counts(id, range) {
            return size;
        }
        match self.format.loop_around(field.scope) {
            _ if retries > 2 => self.rng.within(range.0, range.1),
            _ if retries > 0 => self.draw_small(range),
            Some(around) => {
                self.draw_item(id, range, self.state.rounds[around] - 1, self.counts[around])
            }
            None => {
                self.plans[id].column = None;
                self.draw_item(id, range, 0, 1)
            }
        }
    }

    pub(super) fn draw_item(
        &mut self,
        id: FieldId,
        range: Interval,
        index: u64,
        count: u64,
    ) -> i128 {
        if let Some(value) = self.in_shape(range, index, count) {
            return value;
        }
        self.prepare_column(id, range);
        let column = self.plans[id].column.as_mut();
        column
            .map_or(range.0, |shape| shape.next(self.rng, range, (index, count), self.last_number))
    }

    pub(super) fn prepare_column(&mut self, id: FieldId, range: Interval) {
        if self.plans[id].column.is_some() {
            return;
        }
        let (field, rng) = (&self.format.fields[id], &mut *self.rng);
        let magnitude = match self.magnitude {
            Magnitude::Mixed => rng.pick(&[Magnitude::Small, Magnitude::Mixed, Magnitude::Full]),
            same => same,
        };
        let grain = match magnitude {
            Magnitude::Full => 1,
            _ => 10_i128.pow(field.places().saturating_sub(rng.pick(&[0, 0, 1, 1, 2, 18]))),
        };
        // A vertex or a position is as small as its input already.
        let is_position = !matches!(field.range.high, Expr::Const(_));
        let width = match magnitude {
            _ if is_position && range.1 <= 8 * self.size && !rng.one_in(4) => i128::MAX,
            // A long list of two or three values, such as 0 and 1.
            Magnitude::Small if self.size > 12 && rng.one_in(3) => rng.pick(&[1, 1, 2]),
            Magnitude::Small => rng.within(self.size / 2 + 1, 2 * self.size + 4),
            Magnitude::Mixed => {
                1 + rng.of_any_magnitude(range.1.saturating_sub(range.0) / grain) / 2
            }
            Magnitude::Full => i128::MAX,
        };
        let mut column = ListShape::new(rng, width, grain, self.size);
        if self.magnitude != Magnitude::Small && rng.one_in(3) {
            let cluster = Anchor::Cluster(rng.within(0, 65535));
            column.anchor = rng.pick(&[Anchor::Top, cluster]);
        }
        if self.format.loop_around(field.scope).is_none() {
            use ValuePattern::{Echo, Extremes, Magnitudes, Uniform};
            column.pattern =
                rng.pick(&[Uniform, Uniform, Uniform, Uniform, Extremes, Magnitudes, Echo]);
        }
        self.plans[id].column = Some(column);
    }

    /// Evenly among the values near zero.
    pub(super) fn draw_small(&mut self, (low, high): Interval) -> i128 {
        let (middle, reach) = (0.clamp(low, high), 2 * self.size + 4);
        self.rng
            .within(low.max(middle.saturating_sub(reach)), high.min(middle.saturating_add(reach)))
    }

    /// A count or a length. One that counts the rounds of `tests`, which have counts of their own,
    /// is mostly low so that they can be large.
    pub(super) fn draw_count(
        &mut self,
        (low, high): Interval,
        tests: Option<ScopeId>,
        retries: u32,
    ) -> i128 {
        if self.request.is_largest {
            return match tests {
                Some(tests) if self.shares_a_budget(tests) => high.min(low.max(1)),
                // The highest may break a condition, such as that it is even.
                _ => high
                    .saturating_sub(self.rng.within(0, self.misfits + i128::from(retries)))
                    .max(low),
            };
        }
        let reach = (self.size.min(self.room) * self.rng.pick(&[1, 1, 1, 2])) >> (retries / 2);
        let mut top = high.min(low.saturating_add(reach.max(1)));
        if tests.is_some() && !self.rng.one_in(5) {
            top = top.min(low.max(self.rng.pick(&[1, 1, 3, 10])));
        }
        match self.rng.between(1, 12) {
            1 => low,
            2..=5 => top,
            _ => self.rng.within(low, top),
        }
    }
}

/// The point `index` of `count` that are spread evenly over a range.
pub(super) fn along((low, high): Interval, index: u64, count: u64) -> i128 {
    let (span, steps) = (high.saturating_sub(low), i128::from(count.max(2) - 1));
    let index = i128::from(index).min(steps);
    low + span / steps * index + span % steps * index / steps
}
