//! What a roster holds, and where, whichever LMS it is of.

use crate::error::{Error, Result};
use crate::grade::sheet::{Sheet, SheetRow, folded};
use crate::results::Layout;

/// The columns, besides the LMS's own number, by which teachers name files.
const OTHER_IDS: [&str; 5] =
    ["SIS User ID", "SIS Login ID", "ID number", "Username", "Email address"];

pub struct RosterColumns {
    /// The downloads whose numbers it has.
    pub layout: Layout,
    pub id: usize,
    pub other_ids: Vec<usize>,
    pub name: Option<usize>,
    pub grade: usize,
    /// The row and the column of the cell that states them.
    pub full_marks: Option<(usize, usize)>,
    /// The LMS skips a score below zero or above full marks.
    pub is_bounded: bool,
    pub comment: Option<usize>,
    /// When each person handed in their work.
    pub date: Option<usize>,
    /// Those that may name each person's team.
    pub teams: Vec<usize>,
    pub status: Option<StatusColumn>,
    pub people: Vec<Person>,
}

/// Where a roster says who handed in work.
pub enum StatusColumn {
    /// In this column, whose cells then start so.
    Titled(usize, &'static str),
    /// In unknown words, just before the team or else before this column.
    Before(Option<usize>),
}

#[derive(Default)]
pub struct Person {
    pub row: usize,
    /// The LMS's own.
    pub number: String,
    /// The word before that number, which stands for their name under anonymous marking.
    pub alias: Option<String>,
    /// Their score is not wanted.
    pub is_excused: bool,
    pub obstacle: Option<ImportObstacle>,
}

/// Why a score will not reach the LMS, which skips such a row without a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImportObstacle {
    NoScore,
    NotAssigned,
    Locked,
    OutOfRange,
}

impl RosterColumns {
    /// Finds the other columns by their English titles.
    pub fn titled(sheet: &Sheet, layout: Layout, id: usize, grade: usize) -> Self {
        let header = &sheet.header;
        let rows = sheet.rows.iter().enumerate();
        let rows = rows.filter(|(_, row)| !row.cell(id).is_empty() && !is_points_possible(row));
        Self {
            layout,
            id,
            other_ids: OTHER_IDS.iter().filter_map(|title| header.find(title)).collect(),
            name: header.find("Student").or(header.find("Full name")),
            grade,
            full_marks: header.find("Maximum Grade").zip(sheet.rows.first()).map(|(at, _)| (0, at)),
            is_bounded: false,
            comment: None,
            date: header.find("Last modified (submission)"),
            teams: Vec::new(),
            status: None,
            people: rows
                .map(|(row, cells)| Person {
                    row,
                    number: cells.id(id).into(),
                    ..Person::default()
                })
                .collect(),
        }
    }
}

pub(super) fn is_points_possible(row: &SheetRow) -> bool {
    row.cells.iter().any(|cell| folded(cell) == "points possible")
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
