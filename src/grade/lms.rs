//! The learning management systems whose downloads and rosters are known. Each has a file here, a
//! row in [`ALL`], and a [`Layout`] that names it.

mod blackboard;
mod canvas;
mod columns;
mod moodle;

pub(super) use self::blackboard::Receipt;
pub(super) use self::canvas::unnumbered;
pub use self::columns::ImportObstacle;
pub(super) use self::columns::{Person, RosterColumns, StatusColumn};
pub(super) use self::moodle::with_comment;
use super::filetype::FileTypes;
use super::layout::{self, Label, ListedName, Unclear};
use super::sheet::{Sheet, SheetRow};
use crate::error::Result;
use crate::results::Layout;

struct Lms {
    layout: Layout,
    /// A label for each entry of a download that it may have named.
    labels: fn(&[ListedName]) -> Vec<Option<Label>>,
    /// Whether so many entries, of which some have these labels, are a download of its own.
    is_download: fn(&[Label], usize) -> Result<bool, Unclear>,
    /// Its ids are numbers that mean nothing elsewhere.
    has_own_numbers: bool,
    /// Whether the first of these rows is the header of its roster.
    starts_roster: fn(&[SheetRow]) -> bool,
    /// The columns of a sheet that is its roster, given the title of the one for the scores.
    columns: fn(&Sheet, Option<&str>) -> Result<Option<RosterColumns>>,
}

/// A download is of the first that fits. Rosters are tried from the last, whose form is strictest.
const ALL: [Lms; 3] = [moodle::LMS, blackboard::LMS, canvas::LMS];

pub(super) fn detect(entries: &[ListedName]) -> Result<Layout, Unclear> {
    for lms in ALL {
        let labels = Vec::from_iter((lms.labels)(entries).into_iter().flatten());
        if !labels.is_empty() && (lms.is_download)(&labels, entries.len())? {
            return Ok(lms.layout);
        }
    }
    layout::refuse_unknown_system(entries).map(|()| Layout::Plain)
}

/// A label for each entry. One that the LMS did not name was added later, and is read as plain.
pub(super) fn labels(layout: Layout, entries: &[ListedName], types: &FileTypes) -> Vec<Label> {
    let lms = ALL.into_iter().find(|lms| lms.layout == layout);
    let mut labels = lms.map_or(Vec::new(), |lms| (lms.labels)(entries)).into_iter();
    entries
        .iter()
        .map(|entry| labels.next().flatten().unwrap_or_else(|| layout::plain(entry, types)))
        .collect()
}

/// Whether this is a student's entry, though it starts with a dot as a hidden file does. Where
/// Moodle demands two names, a person who has one is given `.` for the other.
pub(super) fn only_seems_hidden(entry: &ListedName) -> bool {
    let is_named = |lms: &Lms| (lms.labels)(std::slice::from_ref(entry))[0].is_some();
    !entry.name.starts_with("._") && ALL.iter().any(is_named)
}

pub(super) fn has_own_numbers(layout: Layout) -> bool {
    ALL.iter().any(|lms| lms.layout == layout && lms.has_own_numbers)
}

pub(super) fn starts_roster(rows: &[SheetRow]) -> bool {
    ALL.iter().any(|lms| (lms.starts_roster)(rows))
}

/// A sheet of no LMS has its ids in the first column, and its scores in the `wanted` one.
pub(super) fn roster_columns(sheet: &Sheet, wanted: Option<&str>) -> Result<RosterColumns> {
    for lms in ALL.iter().rev() {
        if let Some(columns) = (lms.columns)(sheet, wanted)? {
            return Ok(columns);
        }
    }
    Ok(RosterColumns::titled(sheet, Layout::Plain, 0, columns::named(sheet, wanted)?))
}

#[cfg(test)]
mod tests;
