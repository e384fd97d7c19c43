//! The rows of the differences after the first, or of all of them.

use super::DiffRow;
use super::line::{self, DiffLine};
use crate::base::units::count;
use crate::compare::{Block, Hunk, Hunks, Rules};

/// The most lines of each side whose tokens are aligned across line breaks.
const MAX_ALIGNED_LINES: usize = 8;

/// Adds the hunks that `rows` does not show yet, and says how many are left.
pub fn append(rows: &mut Vec<DiffRow>, hunks: &Hunks, rules: &Rules, context: usize) {
    let last = |line: fn(&DiffRow) -> Option<u64>| rows.iter().filter_map(line).max().unwrap_or(0);
    let (in_answer, mut in_output) = (last(|row| row.answer_line), last(|row| row.output_line));
    let is_shown = |hunk: &&Hunk| {
        let starts_by = |block: &Block, last: u64| block.len > 0 && block.line <= last;
        starts_by(&hunk.answer, in_answer) || starts_by(&hunk.output, in_output)
    };
    let shown = hunks.kept.iter().take_while(is_shown).count().max(usize::from(!hunks.whole));
    let mut has_more = false;
    if let Some(hunk) = hunks.kept[..shown.min(hunks.kept.len())].last() {
        let unseen = |block: &Block, last: u64| {
            (block.line + block.len).saturating_sub(last + 1).min(block.len)
        };
        let left = unseen(&hunk.answer, in_answer).max(unseen(&hunk.output, in_output));
        if left > 0 && rules.keeps_lines() {
            let at_least = if hunks.open && hunks.count == 1 { "at least " } else { "" };
            let lines = count(left as usize, "more wrong line");
            rows.push(DiffRow::note(format!("{at_least}{lines} left out")));
            in_output = in_output.max(hunk.output.line + hunk.output.len - 1);
        }
    }
    for hunk in hunks.kept.iter().skip(shown) {
        let before = &hunk.before[hunk.before.len().saturating_sub(context)..];
        let first = hunk.output.line - before.len() as u64;
        if first > in_output + 1 {
            let lines = count((first - in_output - 1) as usize, "equal line");
            rows.push(DiffRow::note(lines + " left out"));
        }
        let equal = |kept, number: u64, [answer, output]: [u64; 2]| {
            let twin = (number + answer).checked_sub(output).filter(|_| rules.keeps_lines());
            DiffRow::same(twin, &DiffLine::kept(number, kept, false, rules))
        };
        let starts = [hunk.answer.line, hunk.output.line];
        let unseen = before.iter().zip(first..).filter(|(_, number)| *number > in_output);
        rows.extend(unseen.map(|(kept, number)| equal(kept, number, starts)));
        changed(rows, hunk, rules);
        let ends = [&hunk.answer, &hunk.output].map(|block| block.line + block.len);
        let after = &hunk.after[..hunk.after.len().min(context)];
        rows.extend(after.iter().zip(ends[1]..).map(|(kept, number)| equal(kept, number, ends)));
        in_output = ends[1] + after.len() as u64 - 1;
        has_more = true;
    }
    let left = hunks.count.saturating_sub(hunks.kept.len());
    let at_least = if hunks.open { "at least " } else { "" };
    let total = format!("{at_least}{} in all", count(hunks.count, "difference"));
    if left > 0 {
        rows.push(DiffRow::note(format!("{} left out; {total}", count(left, "more difference"))));
    } else if hunks.open && (hunks.whole || hunks.count > 1) {
        rows.push(DiffRow::note(format!("the rest is left out; {total}")));
    } else if has_more && hunks.count > 1 {
        rows.push(DiffRow::note(total));
    }
}

fn changed(rows: &mut Vec<DiffRow>, hunk: &Hunk, rules: &Rules) {
    let [mut answer, mut output] = [&hunk.answer, &hunk.output].map(|block| {
        let numbered = block.kept.iter().zip(block.line..);
        Vec::from_iter(numbered.map(|((kept, cut), at)| DiffLine::kept(at, kept, *cut, rules)))
    });
    let by_token = !rules.keeps_lines() && answer.len().max(output.len()) <= MAX_ALIGNED_LINES;
    if by_token {
        let open = [&answer, &output].map(|lines| lines.iter().any(|line| line.cut));
        line::mark([&mut answer, &mut output], open, rules);
        rows.extend(answer.iter().map(|line| DiffRow::answer(line, None)));
        rows.extend(output.iter().map(|line| DiffRow::output(line, None)));
    } else {
        for at in 0..answer.len().max(output.len()) {
            super::push_differing(rows, answer.get_mut(at), output.get_mut(at), rules);
        }
    }
    let unkept = |block: &Block| block.len as usize - block.kept.len();
    if let left @ 1.. = unkept(&hunk.answer).max(unkept(&hunk.output)) {
        rows.push(DiffRow::note(count(left, "more wrong line") + " left out"));
    }
}
