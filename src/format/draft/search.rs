//! Looking for the plainest outlines that fit all of some inputs.

use std::collections::BTreeMap;

use super::outline::{
    LengthRule, Observer, OutlineCursor, OutlinePart, Repetition, Shape, SlotId, SplitLine, integer,
};

/// More words than this on a line are an array, even if there are always as many.
const MAX_SINGLES: usize = 8;
const MAX_KINDS: usize = 8;
const MAX_PARTS: usize = 12;
const MAX_PARTS_IN_BLOCK: usize = 6;
/// How many lines the search may look at.
const MAX_WORK: usize = 30_000_000;

/// What an outline pays for each of its features. The cheapest is the likeliest.
const PART: u32 = 10;
const ODD_COUNT: u32 = 4;
const NO_COUNT: u32 = 14;
/// Lines of one width fit `until eof` whatever they are, so a count that fits them says more.
const NO_END: u32 = 40;
const LOOSE: u32 = 22;
const MIXED_COLUMN: u32 = 16;

#[derive(Clone)]
struct PartialOutline<'w, 'i> {
    walks: Vec<OutlineCursor<'w, 'i>>,
    parts: Vec<OutlinePart<'i>>,
    /// The slots that hold one integer here, and so may be counts.
    counts: Vec<SlotId>,
    next_slot: SlotId,
    cost: u32,
    /// A number that fits some words, lines or rounds counts them, even if it never varies.
    prefers_counts: bool,
}

/// Counts the lines that are looked at. An outline that is found is then tried on all of them.
struct Skimmer<'w>(&'w mut usize);

impl Observer for Skimmer<'_> {
    const ENDS: usize = 500;

    fn line(&mut self) {
        *self.0 += 1;
    }
}

struct OutlineSearch<'i> {
    found: Vec<(u32, Vec<OutlinePart<'i>>)>,
    work: usize,
    /// An attempt that costs so much is given up.
    limit: u32,
}

/// The likeliest comes first.
pub(super) fn outlines<'i>(
    inputs: &[Vec<SplitLine<'i>>],
    prefers_counts: bool,
) -> Vec<Vec<OutlinePart<'i>>> {
    let walks =
        inputs.iter().map(|lines| OutlineCursor { rest: lines, values: Vec::new() }).collect();
    let start = PartialOutline {
        walks,
        parts: Vec::new(),
        counts: Vec::new(),
        next_slot: 0,
        cost: 0,
        prefers_counts,
    };
    let mut search = OutlineSearch { found: Vec::new(), work: 0, limit: 0 };
    while search.found.is_empty() && search.limit < 200 && search.work < MAX_WORK {
        search.limit += 25;
        search.complete(&start);
    }
    search.found.sort_by_key(|&(cost, _)| cost);
    search.found.into_iter().map(|(_, parts)| parts).collect()
}

impl<'w, 'i> PartialOutline<'w, 'i> {
    fn counts(&self) -> Vec<(LengthRule, u32)> {
        let forms = [(1, 0, 0), (1, -1, ODD_COUNT), (1, 1, ODD_COUNT + 1), (2, 0, ODD_COUNT + 1)];
        let with =
            |&slot| forms.map(|(times, plus, cost)| (LengthRule::Of(slot, times, plus), cost));
        self.counts.iter().flat_map(with).collect()
    }

    /// With one more part, if every input has it next.
    fn and(
        &self,
        part: OutlinePart<'i>,
        next_slot: SlotId,
        cost: u32,
        work: &mut usize,
    ) -> Option<Self> {
        let mut walks = Vec::new();
        for mut walk in self.walks.iter().cloned() {
            *work += 10;
            walk.pass(&part, &mut Skimmer(work))?;
            walks.push(walk);
        }
        let mut counts = self.counts.clone();
        if let OutlinePart::Line(Shape::Words { slot, singles, .. }) = part {
            let is_count = |&slot: &SlotId| walks.iter().all(|walk| walk.values[slot] >= Some(0));
            counts.extend((slot..slot + singles).filter(is_count));
        }
        let parts = [&self.parts[..], &[part]].concat();
        Some(Self { walks, parts, counts, next_slot, cost: self.cost + cost, ..*self })
    }

    /// The shapes that may fit the next `lengths` lines of the inputs, and their costs.
    fn shapes(&self, lengths: &[usize]) -> Vec<(Shape<'i>, u32)> {
        let taken = self.walks.iter().zip(lengths).map(|(walk, &length)| &walk.rest[..length]);
        let lines: Vec<&SplitLine> = taken.flat_map(|lines| lines.iter().take(500)).collect();
        let Some(narrowest) = lines.iter().map(|line| line.len()).min() else { return Vec::new() };
        let (slot, mut shapes) = (self.next_slot, Vec::new());
        let is_even = lines.iter().all(|line| line.len() == narrowest);
        let even = if narrowest <= MAX_SINGLES {
            let shape = Shape::Words { slot, singles: narrowest, array: None };
            (shape, MIXED_COLUMN * u32::from(is_even && has_mixed_column(&lines)))
        } else {
            (Shape::Words { slot, singles: 0, array: Some(LengthRule::Fixed(narrowest)) }, 2)
        };
        if is_even && !(self.prefers_counts && narrowest > 2) {
            if narrowest <= MAX_SINGLES {
                return vec![even];
            }
            shapes.push(even.clone());
        }
        for singles in 0..=narrowest.min(4) {
            let own = (slot..slot + singles).map(|slot| (LengthRule::Of(slot, 1, 0), 0));
            let pairs = (slot..slot + singles).map(|slot| (LengthRule::Of(slot, 2, 0), ODD_COUNT));
            for (count, cost) in own.chain(pairs).chain(self.counts()) {
                shapes.push((
                    Shape::Words { slot, singles, array: Some(count) },
                    cost + singles as u32,
                ));
            }
        }
        shapes.extend(is_even.then_some(even));
        shapes.extend(choice(&lines, slot).map(|shape| (shape, ODD_COUNT)));
        shapes.push((Shape::Loose(slot), LOOSE));
        shapes
    }

    /// With one more line, or one more run of like lines.
    fn with_lines(&self, limit: u32, work: &mut usize) -> Vec<Self> {
        let mut runs = vec![(None, 0)];
        runs.extend(self.counts().into_iter().map(|(count, cost)| (Some(count), cost)));
        let left = self.walks[0].rest.len();
        if !self.prefers_counts && left > 3 && self.walks.iter().all(|walk| walk.rest.len() == left)
        {
            runs.push((Some(LengthRule::Fixed(left)), NO_COUNT - 1));
        }
        let mut attempts = Vec::new();
        for (count, cost) in runs.into_iter().filter(|(_, cost)| self.cost + PART + cost < limit) {
            let length = |walk: &OutlineCursor| {
                count
                    .map_or(Some(1), |count| walk.count(count))
                    .filter(|&lines| lines <= walk.rest.len())
            };
            let Some(lengths) = self.walks.iter().map(length).collect::<Option<Vec<_>>>() else {
                continue;
            };
            if count.is_some() && lengths.iter().all(|&length| length < 2) {
                continue;
            }
            *work += lengths.iter().map(|&length| length.min(500)).sum::<usize>();
            // The first shape that fits is the plainest.
            attempts.extend(self.shapes(&lengths).into_iter().find_map(|(shape, more)| {
                let (next_slot, line) = (shape.next_slot(), OutlinePart::Line(shape));
                let part = match count {
                    Some(count) => OutlinePart::Repeat(Repetition::Count(count), vec![line]),
                    None => line,
                };
                self.and(part, next_slot, PART + cost + more, work)
            }));
        }
        attempts.retain(|attempt| attempt.cost < limit);
        attempts
    }
}

impl<'i> OutlineSearch<'i> {
    fn complete(&mut self, attempt: &PartialOutline<'_, 'i>) {
        if attempt.cost >= self.limit {
            return;
        } else if attempt.walks.iter().all(OutlineCursor::is_at_end) {
            self.found.push((attempt.cost, attempt.parts.clone()));
            self.limit = self.limit.min(attempt.cost + PART);
            return;
        } else if attempt.parts.len() == MAX_PARTS || self.work > MAX_WORK {
            return;
        }
        for next in attempt.with_lines(self.limit, &mut self.work) {
            self.complete(&next);
        }
        let plain = attempt.counts().into_iter().filter(|&(_, cost)| cost == 0);
        let mut blocks: Vec<_> = plain.map(|(count, _)| (Repetition::Count(count), 1)).collect();
        let last =
            |walk: &OutlineCursor<'_, 'i>| walk.rest.iter().rfind(|line| !line.is_empty()).cloned();
        if let Some(line) = last(&attempt.walks[0])
            && (attempt.walks.len() > 1 || !attempt.prefers_counts)
            && attempt.walks.iter().all(|walk| last(walk).as_ref() == Some(&line))
        {
            blocks.push((Repetition::Until(line), ODD_COUNT));
        }
        blocks.push((Repetition::UntilEof, NO_END));
        for (rounds, cost) in blocks {
            let mut first_round =
                PartialOutline { parts: Vec::new(), cost: attempt.cost + cost, ..attempt.clone() };
            first_round.walks.retain(|walk| match &rounds {
                Repetition::Count(count) => walk.count(*count) > Some(0),
                Repetition::Until(last) => walk.rest.first() != Some(last),
                Repetition::UntilEof => !walk.is_at_end(),
            });
            if !first_round.walks.is_empty() {
                self.close_block(attempt, &rounds, &first_round);
            }
        }
    }

    /// Lets a block grow by what its first rounds hold, and tries each stage on all its rounds.
    fn close_block(
        &mut self,
        outer: &PartialOutline<'_, 'i>,
        rounds: &Repetition<'i>,
        body: &PartialOutline<'_, 'i>,
    ) {
        if body.parts.len() == MAX_PARTS_IN_BLOCK || self.work > MAX_WORK {
            return;
        }
        for body in body.with_lines(self.limit, &mut self.work) {
            let is_just_lines = body.parts.len() == 1 && matches!(rounds, Repetition::Count(_));
            let block = OutlinePart::Repeat(rounds.clone(), body.parts.clone());
            if !is_just_lines
                && let Some(mut next) =
                    outer.and(block.clone(), body.next_slot, body.cost - outer.cost, &mut self.work)
            {
                if !outer.prefers_counts && !rounds_vary(&outer.walks, &block) {
                    next.cost += LOOSE;
                }
                self.complete(&next);
            }
            self.close_block(outer, rounds, &body);
        }
    }
}

/// A block that is repeated equally often in all inputs is more likely two things that look alike.
fn rounds_vary<'i>(walks: &[OutlineCursor<'_, 'i>], block: &OutlinePart<'i>) -> bool {
    /// A block is the last to end of the parts in it.
    struct Outermost(usize);
    impl Observer for Outermost {
        const ENDS: usize = 1;

        fn rounds(&mut self, _: &OutlinePart, rounds: usize) {
            self.0 = rounds;
        }
    }
    let mut rounds = walks.iter().map(|walk| {
        let mut outermost = Outermost(0);
        walk.clone().pass(block, &mut outermost);
        outermost.0
    });
    let first = rounds.next();
    first > Some(3) || rounds.any(|other| Some(other) != first)
}

/// Lines of a few kinds, each of one width, that their first words tell apart.
fn choice<'i>(lines: &[&SplitLine<'i>], mut slot: SlotId) -> Option<Shape<'i>> {
    let mut widths = BTreeMap::new();
    for line in lines {
        let width = *widths.entry(*line.first()?).or_insert(line.len());
        if width != line.len() || width > MAX_SINGLES || widths.len() > MAX_KINDS {
            return None;
        }
    }
    // A kind that is seen only once is no evidence.
    if lines.len() < 2 * widths.len() {
        return None;
    }
    let kinds = widths.into_iter().map(|(word, width)| {
        slot += width - 1;
        (word, slot + 1 - width, width - 1)
    });
    Some(Shape::Choice(kinds.collect()))
}

/// Whether integers stand under words that are no numbers at all.
fn has_mixed_column(lines: &[&SplitLine]) -> bool {
    (0..lines[0].len()).any(|column| {
        lines.iter().any(|line| integer(line[column]).is_some())
            && lines.iter().any(|line| !line[column].iter().any(u8::is_ascii_digit))
    })
}
