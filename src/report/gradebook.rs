//! Scores as CSV: the gradebook, and a roster that has been filled in.
//!
//! No cell that a student chose can act as a formula.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape;
use crate::grade::Filled;

use crate::results::{Results, Submission};

/// Without it, Excel reads UTF-8 as the local code page.
const BOM: &[u8] = "\u{feff}".as_bytes();

type Column = fn(&Submission) -> String;

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let students = &results.submissions;
    let groups = students.iter().map(|it| &it.grade.groups).max_by_key(|groups| groups.len());
    let groups = groups.map_or(&[][..], Vec::as_slice);
    // These follow the groups, and only where they would hold something.
    let extras: [(_, Column); _] = [
        ("late", |it| if it.late { "late".into() } else { String::new() }),
        ("adjustment", |it| number(adjustment(it))),
        ("comment", |it| {
            it.grade.adjustment.as_ref().map(|it| text(&it.comment)).unwrap_or_default()
        }),
        ("needs_a_person", |student| {
            let why = student.why_unscored().unwrap_or_default();
            text(&Vec::from_iter(why.lines().filter(|line| !line.starts_with(' '))).join("; "))
        }),
    ];
    let is_used = |cell: Column| students.iter().any(|it| !cell(it).is_empty());
    let extras: Vec<_> = extras.into_iter().filter(|&(_, cell)| is_used(cell)).collect();

    out.write_all(BOM)?;
    let mut sheet = writer(b',', out);
    let titles = ["id", "name", "score", "max_score", "verdict"].into_iter();
    let titles = titles.chain(groups.iter().map(|group| &*group.name));
    sheet.write_record(titles.chain(extras.iter().map(|extra| extra.0)).map(text))?;
    for student in students {
        let mut row = vec![
            text(&student.id),
            text(student.name.as_deref().unwrap_or_default()),
            number(student.grade.score.as_ref()),
            number(student.grade.max_score.as_ref()),
            student.verdict().to_string(),
        ];
        row.extend(
            (0..groups.len()).map(|at| {
                number(student.grade.groups.get(at).and_then(|group| group.score.as_ref()))
            }),
        );
        row.extend(extras.iter().map(|(_, cell)| cell(student)));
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

fn writer(delimiter: u8, out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new()
        .delimiter(delimiter)
        .terminator(csv::Terminator::CRLF)
        .from_writer(out)
}

/// How far a person moved the score, so that the groups and this add up to it.
fn adjustment(student: &Submission) -> Option<f64> {
    let judged =
        student.grade.adjustment.as_ref()?.judged.as_ref().map_or(0.0, |score| score.shown());
    Some(((student.grade.score.as_ref()?.shown() - judged) * 100.0).round() / 100.0)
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
