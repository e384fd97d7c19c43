//! Guessing what a number counts, so that items can be dropped and their count lowered in one edit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::{Edit, Span, Text, chunks, cut};

/// The numbers on this many first lines may be counts, whatever follows them.
const HEADER_LINES: usize = 3;
/// On a longer line, only the first number may be a count.
const HEADER_TOKENS: usize = 5;
/// How many blocks of like lines after a count are searched for what it counts.
const BLOCKS_AHEAD: usize = 4;

/// Lists that are shortened together, such as all rows of a matrix. Each is as long as the count
/// or, like the edges of a tree, one shorter.
type ParallelLists = Vec<Vec<Span>>;

impl Text<'_> {
    pub(super) fn shorter_lists(&self) -> impl Iterator<Item = Edit> {
        let lines = (0..self.lines.len()).filter(|&line| self.may_hold_counts(line));
        lines.flat_map(move |line| {
            let row = self.row(line);
            let counts = if row.len() <= HEADER_TOKENS { row.len() } else { 1 };
            (0..counts).flat_map(move |index| {
                let count = self.count(&row[index]).filter(|&count| count > 0);
                count.into_iter().flat_map(move |count| {
                    let families = self.families(line, index, count);
                    self.shortenings(&row[index], count, families)
                })
            })
        })
    }

    /// A line in the middle of a block is data.
    fn may_hold_counts(&self, line: usize) -> bool {
        let width = |line: usize| self.words.get(line).map(Range::len);
        line < HEADER_LINES || width(line - 1) != width(line) || width(line + 1) != width(line)
    }

    fn count(&self, token: &Span) -> Option<usize> {
        usize::try_from(self.integer(token)?).ok().filter(|&count| count <= self.bytes.len())
    }

    /// What the token at `index` in `line` may count: all that fits it exactly, and then each
    /// guess alone.
    fn families(&self, line: usize, index: usize, count: usize) -> Vec<ParallelLists> {
        let fits = |length: usize| length > 0 && (length == count || length + 1 == count);
        let (mut exact, mut loose) = (Vec::<ParallelLists>::new(), Vec::<ParallelLists>::new());
        let rest = &self.row(line)[index + 1..];
        if rest.len() == count {
            loose.push(vec![rest.to_vec()]);
        }
        loose.extend(self.sections(line + 1, count).map(|sections| vec![sections]));
        for block in self.blocks(line + 1).take(BLOCKS_AHEAD) {
            let (lines, first) = (&self.lines[block.clone()], self.row(block.start));
            if fits(lines.len()) {
                exact.push(vec![lines.to_vec()]);
            } else if lines.len() > count {
                let ends = [&lines[..count], &lines[lines.len() - count..]];
                loose.extend(ends.map(|end| vec![end.to_vec()]));
            }
            if fits(first.len()) {
                exact.push(block.clone().map(|line| self.row(line).to_vec()).collect());
            }
            if first.len() == 1 && count > 1 {
                let words = block.map(|line| self.letters(&self.row(line)[0]));
                let words: ParallelLists = words.take_while(|word| word.len() == count).collect();
                if !words.is_empty() {
                    exact.push(words);
                }
            }
        }
        let together = (exact.len() > 1).then(|| exact.concat());
        together.into_iter().chain(exact).chain(loose).collect()
    }

    /// Runs of lines with equally many tokens, from `first` on.
    fn blocks(&self, mut first: usize) -> impl Iterator<Item = Range<usize>> {
        self.words[first..].chunk_by(|one, next| one.len() == next.len()).map(move |block| {
            first += block.len();
            first - block.len()..first
        })
    }

    /// The rest of the text as `count` parts of several lines, as when one input holds many tests.
    /// A part's first line may say how many lines it has, give or take a few; or all have equally
    /// many.
    fn sections(&self, first: usize, count: usize) -> Option<Vec<Span>> {
        let lines = self.lines.len() - first;
        if first > 1 || count < 2 || lines <= count {
            return None;
        }
        let tile = |length: &dyn Fn(usize) -> Option<usize>| {
            let (mut sections, mut start) = (Vec::new(), first);
            while start < self.lines.len() && sections.len() < count {
                let end = start + length(start).filter(|&length| length > 0)?;
                sections.push(self.lines[start].start..self.lines.get(end - 1)?.end);
                start = end;
            }
            (start == self.lines.len() && sections.len() == count).then_some(sections)
        };
        let mut stated =
            (0..HEADER_TOKENS).flat_map(|index| (0..=3).map(move |more| (index, more)));
        let stated = stated.find_map(|(index, more)| {
            tile(&|line| Some(self.count(self.row(line).get(index)?)? + more))
        });
        stated.or_else(|| tile(&|_| Some(lines / count)))
    }

    /// Large chunks of every family come before the small ones of any, since most guesses are wrong.
    fn shortenings(
        &self,
        token: &Span,
        count: usize,
        families: Vec<ParallelLists>,
    ) -> impl Iterator<Item = Edit> {
        let labelled = |family: ParallelLists| (self.labels(&family, count), family);
        let families: Rc<[_]> = families.into_iter().map(labelled).collect();
        let chunks = chunks(if families.is_empty() { 0 } else { count });
        chunks.flat_map(move |chunk| {
            let families = Rc::clone(&families);
            (0..families.len()).flat_map(move |index| {
                let (labels, family) = &families[index];
                let Some(mut edit) = without(family, count, &chunk) else { return Vec::new() };
                let renumbered = renumbered(labels, &edit);
                edit.push((token.clone(), (count - chunk.len()).to_string()));
                let other = (!renumbered.is_empty()).then(|| [&edit[..], &renumbered].concat());
                [edit].into_iter().chain(other).collect()
            })
        })
    }

    /// A family's numbers, if all of them could name one of `count` things, as in a permutation.
    fn labels(&self, family: &ParallelLists, count: usize) -> Vec<(Span, usize)> {
        let index = |at: usize| self.tokens.partition_point(|token| token.start < at);
        let inside = family
            .iter()
            .flat_map(|list| &self.tokens[index(list[0].start)..index(list[list.len() - 1].end)]);
        let labels =
            inside.map(|token| Some((token.clone(), self.count(token).filter(|&n| n <= count)?)));
        labels.collect::<Option<_>>().unwrap_or_default()
    }
}

/// Deletes a chunk from each list. A shorter list is taken to lack the first item.
fn without(family: &ParallelLists, count: usize, chunk: &Range<usize>) -> Option<Edit> {
    let delete = |list: &Vec<Span>| {
        let start = chunk.start.saturating_sub(count - list.len());
        let end = start + chunk.len();
        (end <= list.len()).then(|| (cut(list, start..end), String::new()))
    };
    family.iter().map(delete).collect()
}

/// Closes the gaps that `deletions` leave among the labels, keeping their order.
fn renumbered(labels: &[(Span, usize)], deletions: &Edit) -> Edit {
    let mut gone: Vec<_> = deletions.iter().map(|(span, _)| span).collect();
    gone.sort_by_key(|span| span.start);
    let is_kept = |(label, _): &&(Span, usize)| {
        let before = &gone[..gone.partition_point(|span| span.start <= label.start)];
        before.last().is_none_or(|span| span.end <= label.start)
    };
    let lowest = labels.iter().map(|&(_, value)| value).min().unwrap_or(0).min(1);
    let kept: BTreeSet<_> = labels.iter().filter(is_kept).map(|&(_, value)| value).collect();
    let kept = Vec::from_iter(kept);
    let changes = labels.iter().filter(is_kept).filter_map(|(span, value)| {
        let new = lowest + kept.partition_point(|other| other < value);
        (new != *value).then(|| (span.clone(), new.to_string()))
    });
    changes.collect()
}
