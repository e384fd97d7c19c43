//! The difference between an answer and an output, for display.
//!
//! [`rows`] decides what is shown and marked, the same for every format, and [`render`] draws it
//! for a terminal. What is equal under the rules is never marked, and nor is anything whose
//! counterpart lies outside the excerpts.

mod align;
mod hunks;
mod line;
mod terminal;

use serde::Serialize;

use crate::base::units::count;
use crate::compare::{Fault, Hunks, Mismatch, Rules};
use line::{DiffLine, Side};
pub use terminal::render;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowKind {
    /// A line of the output that is right.
    Same,
    /// A line of the answer that the output lacks or has wrong.
    Answer,
    /// A line of the output that is wrong or extra.
    Output,
    /// Our own words: what was left out, or that a final newline is missing.
    Note,
}

/// Text that is already inert in a terminal or a CI log. A page must still escape it as HTML.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    pub text: String,
    pub changed: bool,
}

impl Span {
    fn append(spans: &mut Vec<Self>, text: &str, changed: bool) {
        match spans.last_mut() {
            Some(last) if last.changed == changed => last.text.push_str(text),
            _ => spans.push(Self { text: text.into(), changed }),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct DiffRow {
    pub kind: RowKind,
    pub answer_line: Option<u64>,
    pub output_line: Option<u64>,
    /// A line that is cut starts or ends with `…`.
    pub spans: Vec<Span>,
    /// The display column, from 0, to keep in view when cropping.
    pub focus: usize,
}

impl DiffRow {
    fn note(text: impl Into<String>) -> Self {
        let spans = vec![Span { text: text.into(), changed: false }];
        Self { kind: RowKind::Note, answer_line: None, output_line: None, spans, focus: 0 }
    }

    fn same(answer_line: Option<u64>, output: &DiffLine) -> Self {
        let (spans, focus) = output.draw(None);
        Self { kind: RowKind::Same, answer_line, output_line: Some(output.number), spans, focus }
    }

    fn answer(line: &DiffLine, other: Option<&DiffLine>) -> Self {
        let (spans, focus) = line.draw(other);
        Self {
            kind: RowKind::Answer,
            answer_line: Some(line.number),
            output_line: None,
            spans,
            focus,
        }
    }

    fn output(line: &DiffLine, other: Option<&DiffLine>) -> Self {
        let (spans, focus) = line.draw(other);
        Self {
            kind: RowKind::Output,
            answer_line: None,
            output_line: Some(line.number),
            spans,
            focus,
        }
    }
}

const REST_LEFT_OUT: &str = "the rest is left out";

/// The first difference, and then those of the `hunks`.
pub fn all_rows(
    mismatch: &Mismatch,
    hunks: Option<&Hunks>,
    rules: &Rules,
    context: usize,
) -> Vec<DiffRow> {
    let Some(hunks) = hunks else { return rows(mismatch, rules, context) };
    let mut all = if hunks.whole { Vec::new() } else { rows(mismatch, rules, context) };
    let last_note = all.pop_if(|row| *row == DiffRow::note(REST_LEFT_OUT));
    let len = all.len();
    hunks::append(&mut all, hunks, rules, context);
    if all.len() == len {
        all.extend(last_note);
    }
    all
}

/// The line that the output lacks, and the lines among which it was looked for.
fn rows_of_missing_line(mismatch: &Mismatch, rules: &Rules, context: usize) -> Vec<DiffRow> {
    let Mismatch { answer, output, .. } = mismatch;
    let (mut wanted, searched) =
        (Side::new(answer, output, rules, true), Side::new(output, answer, rules, true));
    let mut rows = Vec::new();
    if let found @ 1.. = answer.line as usize - 1 {
        rows.push(DiffRow::note(count(found, "line") + " of the answer found"));
    }
    rows.extend(wanted.lines.first_mut().map(|line| DiffRow::answer(line.mark_all(), None)));
    rows.push(DiffRow::note(match searched.lines.len() {
        0 => "is missing: the output ends before it",
        _ => "is not one of the output's lines from here on:",
    }));
    let shown = context.saturating_mul(2).saturating_add(1);
    rows.extend(searched.lines.iter().take(shown).map(|line| DiffRow::same(None, line)));
    if searched.open || searched.lines.len() > shown {
        rows.push(DiffRow::note(REST_LEFT_OUT));
    }
    rows
}

/// The first difference, with up to `context` lines of each side above and below it.
pub fn rows(mismatch: &Mismatch, rules: &Rules, context: usize) -> Vec<DiffRow> {
    let Mismatch { answer, output, fault, .. } = mismatch;
    match fault {
        Some(Fault::MissingLine) => return rows_of_missing_line(mismatch, rules, context),
        Some(Fault::NotJson { .. }) => {
            let mut printed = Side::new(output, answer, rules, true);
            let above = &printed.above[printed.above.len().saturating_sub(context)..];
            let mut rows: Vec<_> = above.iter().map(|line| DiffRow::same(None, line)).collect();
            rows.extend(
                printed.lines.first_mut().map(|line| DiffRow::output(line.mark_all(), None)),
            );
            return rows;
        }
        _ => {}
    }
    // Lines that are whole can be matched with other lines, which shows a missing line as such.
    let whole = rules.keeps_lines() && !answer.head.cut && !output.head.cut;
    let mut sides = [(answer, output), (output, answer)]
        .map(|(own, other)| Side::new(own, other, rules, whole));

    let mut rows = rows_above(&sides, rules);
    rows.extend(match rules.keeps_lines() {
        true => rows_by_line(&mut sides, rules, whole),
        false => rows_by_token(&mut sides, rules),
    });

    let first = rows.iter().position(|row| row.kind != RowKind::Same);
    let first = first.unwrap_or(output.before.len());
    let end = first + shown_len(&rows[first..], context);
    let more = end < rows.len() || sides.iter().any(|side| side.open);
    let start = first.saturating_sub(context);
    let above = output.line.saturating_sub(1 + output.before.len() as u64) + start as u64;

    let top = (above > 0).then(|| DiffRow::note(count(above as usize, "equal line") + " left out"));
    let bottom = more.then(|| DiffRow::note(REST_LEFT_OUT));
    top.into_iter().chain(rows.drain(start..end)).chain(bottom).collect()
}

/// How many rows hold no more than `context` further lines of either side.
fn shown_len(rows: &[DiffRow], context: usize) -> usize {
    let (mut answer, mut output) = (0, 0);
    let fits = |row: &&DiffRow| {
        answer += usize::from(row.answer_line.is_some());
        output += usize::from(row.output_line.is_some());
        answer.max(output) <= context.saturating_add(1)
    };
    rows.iter().take_while(fits).count()
}

fn rows_above([answer, output]: &[Side; 2], rules: &Rules) -> Vec<DiffRow> {
    let row = |(at, line): (usize, &DiffLine)| {
        let twin = (answer.above.len() + at).checked_sub(output.above.len());
        let twin = twin.map(|at| &answer.above[at]).filter(|twin| twin.equals(line, rules));
        let number = rules.keeps_lines().then_some(line.number);
        DiffRow::same(number.or(twin.map(|twin| twin.number)), line)
    };
    output.above.iter().enumerate().map(row).collect()
}

/// Matches lines with lines, then marks the parts of each pair that differs.
fn rows_by_line([answer, output]: &mut [Side; 2], rules: &Rules, whole: bool) -> Vec<DiffRow> {
    let same = |a: usize, b: usize| {
        (whole || (a == 0) == (b == 0)) && answer.lines[a].equals(&output.lines[b], rules)
    };
    let lens = [answer.lines.len(), output.lines.len()];
    let mut rows = Vec::new();
    for step in align::steps(lens, [answer.open, output.open], &same) {
        let a = step.items[0].map(|at| &mut answer.lines[at]);
        let b = step.items[1].map(|at| &mut output.lines[at]);
        match (a, b) {
            (Some(a), Some(b)) if step.equal => rows.push(DiffRow::same(Some(a.number), b)),
            (a, b) => push_differing(&mut rows, a, b, rules),
        }
    }
    rows
}

/// Adds a pair of lines with what differs marked, or a line that has no counterpart.
fn push_differing(
    rows: &mut Vec<DiffRow>,
    answer: Option<&mut DiffLine>,
    output: Option<&mut DiffLine>,
    rules: &Rules,
) {
    match (answer, output) {
        (Some(a), Some(b)) => {
            let open = [a.cut, b.cut];
            line::mark([std::slice::from_mut(a), std::slice::from_mut(b)], open, rules);
            rows.extend([DiffRow::answer(a, Some(b)), DiffRow::output(b, Some(a))]);
            for (line, other, name) in [(&*a, &*b, "answer"), (b, a, "output")] {
                if line.lacks_newline() && other.has_marked_newline() {
                    rows.push(DiffRow::note(format!("the {name} has no newline at its end")));
                }
            }
        }
        (a, b) => {
            rows.extend(a.map(|line| DiffRow::answer(line.mark_all(), None)));
            rows.extend(b.map(|line| DiffRow::output(line.mark_all(), None)));
        }
    }
}

/// Matches tokens with tokens, wherever the lines break, then shows the lines that hold marks.
fn rows_by_token([answer, output]: &mut [Side; 2], rules: &Rules) -> Vec<DiffRow> {
    let open = [answer.open, output.open];
    let links = line::mark([&mut answer.lines, &mut output.lines], open, rules);
    let sides = [&answer.lines, &output.lines];
    // The line of the other side, if just one holds the counterparts of this line's tokens.
    let partner = |side: usize, at: usize| {
        let own = links.iter().filter(|link| link[side] == Some(at));
        let mut others = own.filter_map(|link| link[1 - side]);
        others.next().filter(|&first| others.all(|other| other == first))
    };
    let differs = |side: usize, at: usize| {
        let mut others = sides[1 - side].iter().enumerate();
        sides[side][at].is_marked()
            || others.any(|(other, line)| line.is_marked() && partner(1 - side, other) == Some(at))
    };

    let (mut rows, mut next) = (Vec::new(), [0, 0]);
    // A line of the answer comes before the line of the output that it is shown with.
    let reached = links.iter().flat_map(|&[a, b]| {
        let ahead = b.filter(|&b| differs(1, b)).and_then(|b| partner(1, b));
        [(0, a.max(ahead)), (1, b)]
    });
    // An output that is too short still shows the line on which it ends.
    let ended =
        (!output.lines.is_empty() && links.iter().all(|link| link[1].is_none())).then_some(0);
    let reached = [(1, ended)].into_iter().chain(reached);
    for (side, last) in reached.filter_map(|(side, at)| Some((side, at?))) {
        for (at, line) in sides[side].iter().enumerate().take(last + 1).skip(next[side]) {
            let other = partner(side, at).map(|other| &sides[1 - side][other]);
            rows.extend(match (side, differs(side, at)) {
                (0, true) => Some(DiffRow::answer(line, other)),
                (0, false) => None,
                (_, true) => Some(DiffRow::output(line, other)),
                (_, false) => Some(DiffRow::same(other.map(|other| other.number), line)),
            });
        }
        next[side] = next[side].max(last + 1);
    }
    rows
}

#[cfg(test)]
mod tests;
