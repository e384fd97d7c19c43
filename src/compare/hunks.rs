//! Every place in which two texts differ. It is for display, and never decides a verdict.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use similar::DiffTag;
use similar::algorithms::{Capture, myers};

use super::excerpt::{Line, character_start};
use super::scan::{common_len, is_space, lines, trim_end};
use super::{Mode, Rules};

/// The equal lines kept on each side of a hunk.
const CONTEXT: usize = 3;
/// What is kept of a long line before its first difference.
const LEAD: usize = 60;

/// How much work is done, and how much is kept.
struct HunkLimits {
    /// Lines or tokens of each side that are aligned at a time.
    window: usize,
    /// The search ends after this many of them differ.
    differing: usize,
    hunks: usize,
    /// For each side of a hunk.
    lines: usize,
    line_bytes: usize,
}

const BRIEF: HunkLimits =
    HunkLimits { window: 128, differing: 1000, hunks: 4, lines: 4, line_bytes: 160 };
const ALL: usize = usize::MAX;
const WHOLE: HunkLimits =
    HunkLimits { window: 1024, differing: ALL, hunks: ALL, lines: ALL, line_bytes: 1000 };

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunks {
    /// The number of places that differ.
    pub count: usize,
    /// The texts were not compared to their ends, so there may be more.
    pub open: bool,
    /// All were asked for, with all of their lines.
    pub whole: bool,
    /// The first of them.
    pub kept: Vec<Hunk>,
}

/// Neighbouring lines that differ.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    pub answer: Block,
    pub output: Block,
    /// Equal lines, as the output has them.
    pub before: Vec<Line>,
    pub after: Vec<Line>,
}

/// One side of a hunk.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// The number of its first line, from 1.
    pub line: u64,
    /// How many lines it has, of which the first are kept.
    pub len: u64,
    /// Each with whether its start is left out.
    pub kept: Vec<(Line, bool)>,
}

/// The indices of lines or tokens, in the answer and in the output.
type Region = [Range<usize>; 2];

impl Hunks {
    pub fn leaves_out_any(&self) -> bool {
        let mut blocks = self.kept.iter().flat_map(|hunk| [&hunk.answer, &hunk.output]);
        self.count > self.kept.len() || blocks.any(|block| block.len > block.kept.len() as u64)
    }

    /// `open` says that the texts are only the starts of longer ones.
    pub fn find(rules: &Rules, texts: [&[u8]; 2], whole: bool, open: bool) -> Self {
        let budget = if whole { &WHOLE } else { &BRIEF };
        let texts = texts.map(|text| if rules.mode == Mode::Exact { text } else { trim_end(text) });
        let all_lines = texts.map(|text| Vec::from_iter(lines(text)));
        let (mut places, gave_up) = if rules.keeps_lines() {
            places(&all_lines, &|answer, output| rules.equal_lines(answer, output), budget)
        } else {
            places_by_token(rules, &all_lines, budget)
        };
        // What runs into the end of a start may only lack its counterpart.
        let at_end = |place: &mut Region| (0..2).any(|at| place[at].end >= all_lines[at].len());
        if open && places.len() > 1 {
            places.pop_if(at_end);
        }
        let hunk = |at: usize| {
            let next = places.get(at + 1).map_or(all_lines[1].len(), |next| next[1].start);
            let last = at.checked_sub(1).map_or(0, |last| places[last][1].end);
            Hunk::new(&all_lines, &places[at], last..next, budget)
        };
        let kept = (0..places.len().min(budget.hunks)).map(hunk).collect();
        Self { count: places.len(), open: open || gave_up, whole, kept }
    }
}

impl Hunk {
    /// `between` holds the output's lines from the last hunk to the next.
    fn new(
        texts: &[Vec<&[u8]>; 2],
        place: &Region,
        between: Range<usize>,
        budget: &HunkLimits,
    ) -> Self {
        let sides = [0, 1].map(|side| &texts[side][place[side].clone()]);
        let keep = |line: &[u8], from: usize| {
            let start = character_start(line, from);
            let end = character_start(line, line.len().min(from + budget.line_bytes));
            Line { text: line[start..end].into(), cut: end < line.len() }
        };
        let block = |side: usize| {
            let kept = sides[side].iter().take(budget.lines).enumerate().map(|(at, line)| {
                let same = sides[1 - side].get(at).map_or(0, |other| common_len(line, other));
                let from = if same + LEAD > budget.line_bytes { same - LEAD } else { 0 };
                (keep(line, from), from > 0)
            });
            let (line, len) = (place[side].start as u64 + 1, sides[side].len() as u64);
            Block { line, len, kept: kept.collect() }
        };
        let equal =
            |range: Range<usize>| texts[1][range].iter().map(|line| keep(line, 0)).collect();
        let Range { start, end } = place[1];
        Self {
            answer: block(0),
            output: block(1),
            before: equal(start.saturating_sub(CONTEXT).max(between.start)..start),
            after: equal(end..between.end.min(end + CONTEXT)),
        }
    }
}

type Equality<'a> = &'a dyn Fn(&[u8], &[u8]) -> bool;

/// Where two sequences differ, and whether the budget ran out before their ends.
fn places(
    [answer, output]: &[Vec<&[u8]>; 2],
    same: Equality,
    budget: &HunkLimits,
) -> (Vec<Region>, bool) {
    let (mut places, mut differing, mut a, mut b) = (Vec::new(), 0, 0, 0);
    loop {
        while a < answer.len() && b < output.len() && same(answer[a], output[b]) {
            (a, b) = (a + 1, b + 1);
        }
        let left = [answer.len() - a, output.len() - b];
        if left == [0, 0] || differing > budget.differing {
            return (places, left != [0, 0]);
        }
        let lens = if left.contains(&0) { left } else { left.map(|len| len.min(budget.window)) };
        let mut anchors = anchors(lens, &|x, y| same(answer[a + x], output[b + y]));
        // Past the last pair, a window's items may have their counterparts in the next window.
        if anchors.is_empty() || lens == left {
            anchors.push((lens[0], lens[1]));
        }
        let (start_a, start_b) = (a, b);
        for (x, y) in anchors {
            let place = [a..start_a + x, b..start_b + y];
            differing += place[0].len().max(place[1].len());
            add(&mut places, place);
            let step = usize::from(x < lens[0]);
            (a, b) = (start_a + x + step, start_b + y + step);
        }
    }
}

/// In a table of results, position is what pairs two items, so that reading wins any tie.
fn anchors(lens: [usize; 2], same: &dyn Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
    let shorter = lens[0].min(lens[1]);
    let in_place: Vec<_> = (0..shorter).filter(|&at| same(at, at)).map(|at| (at, at)).collect();
    // Two sequences that differ in one place have no better alignment.
    if in_place.len() + 1 >= lens[0].max(lens[1]) {
        return in_place;
    }
    let edited = common_items(lens, same);
    if edited.len() > in_place.len() { edited } else { in_place }
}

/// Adds a place, as part of the last one if the two touch.
fn add(places: &mut Vec<Region>, place: Region) {
    match places.last_mut() {
        _ if place.iter().all(Range::is_empty) => {}
        Some(last) if (0..2).any(|side| place[side].start <= last[side].end) => {
            (0..2).for_each(|side| last[side].end = last[side].end.max(place[side].end));
        }
        _ => places.push(place),
    }
}

/// Aligns tokens, wherever the lines break, and gives the lines that hold those which differ.
fn places_by_token(
    rules: &Rules,
    texts: &[Vec<&[u8]>; 2],
    budget: &HunkLimits,
) -> (Vec<Region>, bool) {
    let (mut tokens, mut line_of) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for side in 0..2 {
        for (at, line) in texts[side].iter().enumerate() {
            tokens[side].extend(line.split(|&byte| is_space(byte)).filter(|word| !word.is_empty()));
            line_of[side].resize(tokens[side].len(), at);
        }
    }
    let (found, gave_up) = places(&tokens, &|answer, output| rules.equal(answer, output), budget);
    let mut by_line = Vec::new();
    for place in found {
        let lines_of = |side: usize| {
            let (Range { start, end }, line_of) = (place[side].clone(), &line_of[side]);
            let first = line_of.get(start).copied().unwrap_or(texts[side].len());
            if start < end {
                return first..line_of[end - 1] + 1;
            }
            let is_within_line = start > 0 && line_of[start - 1] == first;
            first..first + usize::from(is_within_line)
        };
        add(&mut by_line, [0, 1].map(lines_of));
    }
    (by_line, gave_up)
}

/// Equality within a tolerance has no hash, so the diff is given items that ask for it.
struct OutputItem<'a>(usize, &'a dyn Fn(usize, usize) -> bool);

impl PartialEq<usize> for OutputItem<'_> {
    fn eq(&self, answer: &usize) -> bool {
        self.1(*answer, self.0)
    }
}

/// The pairs of a longest common subsequence of two short sequences.
pub fn common_items(
    [answers, outputs]: [usize; 2],
    same: &dyn Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    let answer: Vec<_> = (0..answers).collect();
    let output: Vec<_> = (0..outputs).map(|at| OutputItem(at, same)).collect();
    let mut hook = Capture::new();
    let Ok(()) =
        myers::diff_deadline_raw(&mut hook, &answer, 0..answers, &output, 0..outputs, None);
    let equal = hook.ops().iter().filter(|edit| edit.tag() == DiffTag::Equal);
    equal.flat_map(|edit| edit.old_range().zip(edit.new_range())).collect()
}
