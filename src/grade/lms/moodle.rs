//! Moodle: the names in its download, and its grading worksheet.
//!
//! The worksheet's titles are in the teacher's language, but its columns come in one order: identifier, name
//! and other ids unless marking is anonymous, status, team, marker, grade, maximum grade, state of
//! the workflow, and whether the grade can be changed. Team, marker and state are optional.

use std::sync::LazyLock;

use regex::Regex;

use super::Lms;
use super::columns::{ImportObstacle, RosterColumns, StatusColumn, named, unclear};
use crate::error::Result;
use crate::grade::layout::{Content, Label, ListedName, content, pattern};
use crate::grade::sheet::{Sheet, SheetRow, folded};
use crate::results::Layout;

pub(super) const LMS: Lms = Lms {
    layout: Layout::Moodle,
    labels: |entries| entries.iter().map(label).collect(),
    // Nobody writes such a name by chance, so one is enough.
    is_download: |_, _| Ok(true),
    has_own_numbers: true,
    starts_roster: starts_worksheet,
    columns,
};

static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<name>.+?)(?:_(?<id>\d+))?_assignsubmission_(?<plugin>[a-z]+)(?:_(?<file>.*))?$")
});

/// "No", as Moodle's most used languages have it.
const NO: &str = "no nein non nee não nie ne nej nei ei nem nu nē ez hayır tidak không нет ні не \
                  όχι いいえ 아니오 아니요 否 ไม่ لا خیر לא";

/// How our part of a comment starts. It ends at the next `]`.
const COMMENT_START: &str = "[Automatic tests: ";

fn label(entry: &ListedName) -> Option<Label> {
    let parts = MOODLE.captures(&entry.name)?;
    let part = |name| parts.name(name).map(|found| found.as_str());
    let file = part("file").filter(|file| !file.is_empty());
    Some(Label {
        // The students who are in no team have no number.
        id: part("id").or(part("name"))?.into(),
        name: part("name").map(Into::into),
        content: match &parts["plugin"] {
            "file" => content(entry, file, Content::Folder),
            _ => Content::Text,
        },
        ..Label::default()
    })
}

/// The comments come last, after the time of the last grade. That time is never blank.
fn comment_column(sheet: &Sheet, columns: &RosterColumns) -> Option<usize> {
    if is_english(sheet) {
        return sheet.header.find("Feedback comments");
    }
    let last = sheet.header.cells.len() - 1;
    let is_no_time = |cell: &str| cell.is_empty() || cell.contains(COMMENT_START);
    (last > columns.grade + 4
        && participants(sheet).any(|(_, row)| is_no_time(row.cell(last)))
        && participants(sheet).all(|(_, row)| !row.cell(last - 1).is_empty()))
    .then_some(last)
}

/// The cell with our `comment`, which holds no `]`, in place of any earlier one of ours.
pub fn with_comment(cell: &str, comment: &str) -> String {
    let earlier = cell.split_once(COMMENT_START);
    let earlier = earlier.and_then(|(before, rest)| Some((before, rest.split_once(']')?.1)));
    let (before, after) = earlier.unwrap_or((cell, ""));
    format!("{} {COMMENT_START}{comment}]{after}", before.trim_end()).trim_start().into()
}

/// The word and the number of an identifier. Some languages put no space between them. A username
/// such as `s01` is none.
fn participant(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|last: char| last.is_ascii_digit());
    let is_word = word.len() >= 5 && !word.contains(|letter: char| letter.is_ascii_digit());
    (is_word && word.len() < cell.len()).then(|| (word.trim(), &cell[word.len()..]))
}

/// Whether the first of `rows` is a worksheet's header.
fn starts_worksheet(rows: &[SheetRow]) -> bool {
    match rows {
        [header, ..] if header.find("Identifier").is_some() => true,
        [header, first, ..] => {
            header.cells.len() >= 4
                && participant(header.cell(0)).is_none()
                && participant(first.cell(0)).is_some()
                && first.cells.len() >= 4
        }
        _ => false,
    }
}

fn is_worksheet(sheet: &Sheet) -> bool {
    let words = participants(sheet).filter_map(|(_, row)| participant(row.cell(0)));
    let words: Vec<_> = words.map(|(word, _)| word).collect();
    is_english(sheet)
        || words.len() * 2 > sheet.rows.len() && words.iter().all(|word| *word == words[0])
}

/// The rows, with their indices, but for any that a person added, such as a total.
fn participants(sheet: &Sheet) -> impl Iterator<Item = (usize, &SheetRow)> {
    let id = sheet.header.find("Identifier").unwrap_or(0);
    let has_number =
        move |row: &SheetRow| row.cell(id).ends_with(|last: char| last.is_ascii_digit());
    // A teacher's own sheet may have this title too, over ids of any kind.
    let is_moodles = sheet.rows.iter().any(|row| participant(row.cell(id)).is_some());
    sheet.rows.iter().enumerate().filter(move |(_, row)| !is_moodles || has_number(row))
}

/// The columns that may name each participant's team.
fn team_columns(sheet: &Sheet, columns: &RosterColumns) -> Vec<usize> {
    if is_english(sheet) {
        return sheet.header.find("Group").into_iter().collect();
    }
    // The status lies between the addresses and the team.
    let is_address = |column: &usize| sheet.rows.iter().any(|row| row.cell(*column).contains('@'));
    let status = (1..columns.grade).rfind(is_address).unwrap_or(0) + 1;
    (status + 1..columns.grade).rev().take(2).collect()
}

fn is_english(sheet: &Sheet) -> bool {
    sheet.header.find("Identifier").is_some()
}

fn columns(sheet: &Sheet, wanted: Option<&str>) -> Result<Option<RosterColumns>> {
    if !is_worksheet(sheet) {
        return Ok(None);
    }
    let header = &sheet.header;
    let all = 1..header.cells.len();
    if header.find("Scale").is_some() || all.clone().any(|column| lists_a_scale(sheet, column)) {
        let cause = "the assignment is graded on a scale, so it takes no points";
        return Err(sheet.fault(header, cause).advise("set its grade type to Point"));
    }
    let fitting: Vec<_> = all.filter(|&column| is_before_maximum(sheet, column)).collect();
    let grade = match (wanted, header.find("Grade"), &fitting[..]) {
        (Some(_), ..) => named(sheet, wanted)?,
        (None, Some(column), _) | (None, None, &[column]) => column,
        _ => return Err(unclear(sheet, None, &fitting)),
    };
    let id = header.find("Identifier").unwrap_or(0);
    let mut columns = RosterColumns::titled(sheet, Layout::Moodle, id, grade);
    if let Some(max) =
        header.find("Maximum Grade").or(fitting.contains(&grade).then_some(grade + 1))
    {
        let stated = participants(sheet).find(|(_, row)| !row.cell(max).is_empty());
        columns.full_marks = stated.map(|(index, _)| (index, max));
    }
    columns.status = header.find("Status").map(|column| StatusColumn::Titled(column, "Submitted"));
    if !is_english(sheet) {
        // Two columns of words after the maximum mean a workflow, and so perhaps one of markers.
        let is_word = |cell: &str| cell.contains(char::is_alphabetic) && !cell.contains(':');
        let has_workflow = participants(sheet).all(|(_, row)| is_word(row.cell(grade + 3)));
        columns.status = Some(StatusColumn::Before((!has_workflow).then_some(grade)));
        columns.other_ids = (2..grade).collect();
        // Under anonymous marking the status comes second. Unlike names, it repeats.
        let mut second: Vec<_> = sheet.rows.iter().map(|row| row.cell(1)).collect();
        second.sort_unstable();
        second.dedup();
        if grade > 2 && second.len() * 2 > sheet.rows.len() {
            columns.name = Some(1);
        }
    }
    let rows = Vec::from_iter(participants(sheet).map(|(index, _)| index));
    columns.people.retain(|person| rows.binary_search(&person.row).is_ok());
    for person in &mut columns.people {
        let row = &sheet.rows[person.row];
        if let Some((word, number)) = participant(row.id(id)) {
            person.alias = Some(word.into());
            person.number = number.into();
        }
        person.obstacle = is_locked(sheet, row, grade).then_some(ImportObstacle::Locked);
    }
    let (comment, teams) = (comment_column(sheet, &columns), team_columns(sheet, &columns));
    Ok(Some(RosterColumns { is_bounded: true, comment, teams, ..columns }))
}

/// The cell that every participant has in this column.
fn constant(sheet: &Sheet, column: usize) -> Option<&str> {
    let mut cells = participants(sheet).map(|(_, row)| row.cell(column));
    let first = cells.next()?;
    cells.all(|cell| cell == first).then_some(first)
}

/// In place of a maximum, every row has the scale's grades, one on each line. The grade is one of
/// them, or blank.
fn lists_a_scale(sheet: &Sheet, column: usize) -> bool {
    let Some(scale) = constant(sheet, column).filter(|cell| cell.contains('\n')) else {
        return false;
    };
    let is_on_scale =
        |grade: &str| grade.is_empty() || scale.lines().any(|line| line.trim() == grade);
    participants(sheet).all(|(_, row)| is_on_scale(row.cell(column - 1)))
}

/// Whether this column holds numbers or nothing, and the next one the same number throughout.
fn is_before_maximum(sheet: &Sheet, column: usize) -> bool {
    let Some(maximum) = constant(sheet, column + 1) else { return false };
    // A spreadsheet drops the decimals. A teacher's own sheet may end in any number, such as a year.
    let is_moodles = maximum.contains(['.', ',']) || column + 2 < sheet.header.cells.len();
    is_moodles
        && participants(sheet).all(|(_, row)| {
            sheet.number(row, column).is_ok()
                && matches!(sheet.number(row, column + 1), Ok(Some(_)))
        })
}

fn is_locked(sheet: &Sheet, row: &SheetRow, grade: usize) -> bool {
    let says_no = |column| NO.split(' ').any(|no| no == folded(row.cell(column)));
    match sheet.header.find("Grade can be changed") {
        Some(column) => says_no(column),
        None => says_no(grade + 2) || says_no(grade + 3),
    }
}
