//! The gradebook that Canvas exports.

use super::columns::{Lms, RosterColumns, unclear};
use crate::error::Result;
use crate::grade::sheet::{Sheet, SheetRow, folded};

pub(super) fn is_header(row: &SheetRow) -> bool {
    row.find("ID").is_some() && row.find("Student").or(row.find("Section")).is_some()
}

pub(super) fn columns(sheet: &Sheet, wanted: Option<&str>) -> Result<RosterColumns> {
    let grade = grade_column(sheet, wanted)?;
    let id = sheet.header.find("ID").unwrap_or(0);
    let full_marks = sheet.rows.iter().position(is_points_possible).map(|row| (row, grade));
    Ok(RosterColumns { full_marks, ..RosterColumns::titled(sheet, Lms::Canvas, id, grade) })
}

fn grade_column(sheet: &Sheet, wanted: Option<&str>) -> Result<usize> {
    let header = &sheet.header;
    if let Some(column) = wanted.and_then(|title| header.find(title)) {
        return Ok(column);
    }
    let (mut assignments, mut fitting) = (Vec::new(), Vec::new());
    for column in 0..header.cells.len() {
        let Some((title, number)) = assignment(header.cell(column)) else { continue };
        assignments.push(column);
        if wanted.is_none_or(|wanted| wanted == number || folded(wanted) == folded(title)) {
            fitting.push(column);
        }
    }
    match fitting[..] {
        [only] => Ok(only),
        [] => Err(unclear(sheet, wanted, &assignments)),
        _ => Err(unclear(sheet, None, &fitting)),
    }
}

/// Canvas writes an assignment as `Title (number)`.
fn assignment(cell: &str) -> Option<(&str, &str)> {
    cell.strip_suffix(')')?.rsplit_once(" (").filter(|(_, number)| number.parse::<u64>().is_ok())
}

pub(super) fn is_points_possible(row: &SheetRow) -> bool {
    row.cells.iter().any(|cell| folded(cell) == "points possible")
}

pub(super) fn is_excused(row: &SheetRow, columns: &RosterColumns) -> bool {
    row.cell(columns.grade).eq_ignore_ascii_case("EX")
}

/// The assignment is for other students.
pub(super) fn is_not_assigned(row: &SheetRow, columns: &RosterColumns) -> bool {
    row.cell(columns.grade).eq_ignore_ascii_case("N/A")
}
