//! Which column of a roster holds what.

use super::{canvas, moodle};
use crate::error::{Error, Result};
use crate::grade::sheet::{Sheet, SheetRow};

/// The columns, besides the LMS's own number, by which teachers name files.
const OTHER_IDS: [&str; 5] =
    ["SIS User ID", "SIS Login ID", "ID number", "Username", "Email address"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Lms {
    Canvas,
    Moodle,
    /// Any sheet with ids in its first column.
    Other,
}

pub(super) struct RosterColumns {
    pub lms: Lms,
    pub id: usize,
    pub other_ids: Vec<usize>,
    pub name: Option<usize>,
    pub grade: usize,
    /// The row and the column of the cell that states them.
    pub full_marks: Option<(usize, usize)>,
}

impl RosterColumns {
    /// Finds the other columns by their English titles.
    pub fn titled(sheet: &Sheet, lms: Lms, id: usize, grade: usize) -> Self {
        let header = &sheet.header;
        Self {
            lms,
            id,
            other_ids: OTHER_IDS.iter().filter_map(|title| header.find(title)).collect(),
            name: header.find("Student").or(header.find("Full name")),
            grade,
            full_marks: header.find("Maximum Grade").zip(sheet.rows.first()).map(|(at, _)| (0, at)),
        }
    }

    /// The rows that stand for people, each with its index.
    pub fn people<'a>(&self, sheet: &'a Sheet) -> impl Iterator<Item = (usize, &'a SheetRow)> {
        let rows: Vec<_> = match self.lms {
            Lms::Moodle => moodle::participants(sheet).collect(),
            Lms::Canvas | Lms::Other => sheet.rows.iter().enumerate().collect(),
        };
        rows.into_iter()
            .filter(|(_, row)| !row.cell(self.id).is_empty() && !canvas::is_points_possible(row))
    }
}

/// The column that the user named.
pub(super) fn named(sheet: &Sheet, wanted: Option<&str>) -> Result<usize> {
    let found = wanted.and_then(|title| sheet.header.find(title));
    found.ok_or_else(|| unclear(sheet, wanted, &[]))
}

/// Asks for `--column`, among these `choices` or else among all. `unknown` is a title that the user
/// gave in vain.
pub(super) fn unclear(sheet: &Sheet, unknown: Option<&str>, choices: &[usize]) -> Error {
    let header = &sheet.header;
    let cause = match unknown {
        Some(title) => format!("there is no column `{title}`"),
        None => "it is not clear which column is for these scores".into(),
    };
    let mut titles: Vec<_> = choices.iter().map(|&column| header.cell(column)).collect();
    if titles.is_empty() {
        titles.extend(header.cells.iter().map(String::as_str));
    }
    sheet.fault(header, cause).advise(format!("name one with --column: {}", titles.join(", ")))
}
