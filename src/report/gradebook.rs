//! Scores as CSV: the gradebook, the sheet of marks, and a roster that has been filled in.
//!
//! No cell that a student chose can act as a formula.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape;
use crate::grade::{Filled, Marks};
use crate::results::{Grade, Results, Total};

/// Without it, Excel reads UTF-8 as the local code page.
const BOM: &[u8] = "\u{feff}".as_bytes();

type Column = fn(Total) -> String;

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let groups = results.totals().map(|total| &total.grade.groups[..]).max_by_key(|all| all.len());
    let groups = groups.unwrap_or_default();
    // These follow the groups, and only where they would hold something.
    let mut extras: Vec<(_, Column)> = vec![
        ("late", |total| if total.student.late { "late".into() } else { String::new() }),
        ("adjustment", |total| number(adjustment(total.grade))),
        ("comment", |total| {
            let adjusted = total.grade.adjustment.iter().map(|one| one.comment.as_str());
            let comments = total.marker_comment().into_iter().chain(adjusted);
            text(&Vec::from_iter(comments.filter(|comment| !comment.is_empty())).join("; "))
        }),
        ("needs_a_person", |total| {
            let why = total.why_unscored().unwrap_or_default();
            text(&Vec::from_iter(why.lines().filter(|line| !line.starts_with(' '))).join("; "))
        }),
    ];
    extras.retain(|(_, cell)| results.totals().any(|total| !cell(total).is_empty()));

    out.write_all(BOM)?;
    let mut sheet = writer(b',', out);
    let titles = ["id", "name", "score", "max_score", "verdict"].into_iter();
    let titles = titles.chain(groups.iter().map(|group| &*group.name));
    sheet.write_record(titles.chain(extras.iter().map(|extra| extra.0)).map(text))?;
    for total in results.totals() {
        let Total { student, grade, .. } = total;
        let mut row = vec![text(&student.id), text(student.name.as_deref().unwrap_or_default())];
        row.extend([&grade.score, &grade.max_score].map(|score| number(score.as_ref())));
        row.push(total.verdict().to_string());
        let score = |at: usize| grade.groups.get(at)?.score.as_ref();
        row.extend((0..groups.len()).map(score).map(number));
        row.extend(extras.iter().map(|(_, cell)| cell(total)));
        sheet.write_record(row)?;
    }
    sheet.flush()
}

/// In the form in which it was exported.
pub fn write_roster(filled: &Filled, out: &mut dyn Write) -> io::Result<()> {
    let roster = &filled.sheet;
    out.write_all(if roster.bom { BOM } else { b"" })?;
    let mut sheet = writer(if roster.delimiter == b';' { b';' } else { b',' }, out);
    for row in [&roster.header].into_iter().chain(&roster.rows) {
        let cells = row.cells.iter().enumerate().map(|(column, cell)| {
            // An LMS matches rows by id, so it does not mind.
            if Some(column) == filled.name_column { inert(cell) } else { cell.into() }
        });
        sheet.write_record(cells.map(Cow::into_owned))?;
    }
    sheet.flush()
}

/// What a person typed stays as it is.
pub fn write_marks(marks: &Marks, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(BOM)?;
    let (saved, added) = marks.sheet.rows.split_at(marks.first_new_row);
    let mut sheet = writer(marks.sheet.delimiter, out);
    for row in marks.sheet.above.iter().chain([&marks.sheet.header]).chain(saved) {
        sheet.write_record(&row.cells)?;
    }
    for row in added {
        sheet.write_record(row.cells.iter().map(|cell| inert_parts(cell)))?;
    }
    sheet.flush()
}

fn writer(delimiter: u8, out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .terminator(csv::Terminator::CRLF)
        .from_writer(out)
}

/// How far a person moved the score, so that the groups and this add up to it.
fn adjustment(grade: &Grade) -> Option<f64> {
    let judged = grade.adjustment.as_ref()?.judged.as_ref().map_or(0.0, |score| score.shown());
    Some(((grade.score.as_ref()?.shown() - judged) * 100.0).round() / 100.0)
}

fn number(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn text(cell: &str) -> String {
    // The joiners are part of how many names are spelt.
    let shown = escape::terminal(cell.as_bytes());
    let shown = shown.replace(r"\u{200c}", "\u{200c}").replace(r"\u{200d}", "\u{200d}");
    inert_parts(&shown)
}

/// Where Excel splits cells at semicolons, what follows one starts a cell too.
pub(super) fn inert_parts(cell: &str) -> String {
    cell.split(';').map(inert).collect::<Vec<_>>().join(";")
}

fn inert(cell: &str) -> Cow<'_, str> {
    match cell.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{cell}").into(),
        false => cell.into(),
    }
}
