//! Canvas: the names in its download, `name_LATE_user_upload_file`, and the gradebook that it exports.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::Lms;
use super::columns::{ImportObstacle, RosterColumns, is_points_possible, unclear};
use crate::error::Result;
use crate::grade::layout::{Content, Label, ListedName, Unclear, content, pattern};
use crate::grade::sheet::{Sheet, SheetRow, folded};
use crate::results::Layout;

pub(super) const LMS: Lms = Lms {
    layout: Layout::Canvas,
    labels,
    is_download,
    has_own_numbers: true,
    starts_roster: |rows| is_header(&rows[0]),
    columns,
};

static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?<anon_late>LATE_)?anon_(?<anon>[A-Za-z0-9]+)|(?<name>[^ .]*?)_(?<late>LATE_)?(?<id>\d+))",
        r"_(?:(?<upload>\d+)_(?<file>.+)|(?:text|link)\.html)$"
    ))
});
/// What Canvas adds to the name of a file that the student has uploaded before.
static REPEATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(.+?)-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.\w+)*)$")
});

/// A label for each entry that Canvas may have named.
fn labels(entries: &[ListedName]) -> Vec<Option<Label>> {
    let mut labels: Vec<_> = entries.iter().map(label).collect();
    choose_splits(labels.iter_mut().flatten().collect());
    labels
}

/// The name that a file had before Canvas numbered it, if it looks numbered.
pub(in crate::grade) fn unnumbered(file: &str) -> Option<String> {
    REPEATED.captures(file).map(|parts| format!("{}{}", &parts[1], &parts[2]))
}

fn label(entry: &ListedName) -> Option<Label> {
    let parts = CANVAS.captures(&entry.name)?;
    let part = |name| parts.name(name).map(|found| found.as_str());
    Some(Label {
        id: part("anon").or(part("id"))?.into(),
        name: part("name").filter(|name| !name.is_empty()).map(Into::into),
        late: part("late").or(part("anon_late")).is_some(),
        upload: part("upload").map_or(Some(0), |number| number.parse().ok())?,
        content: content(entry, part("file"), Content::Text),
        ..Label::default()
    })
}

/// Names such as `kim_2026_01_hw.py` and `hw_1_20261234_main.py` fit Canvas's pattern too, and
/// would merge students.
fn is_download(labels: &[Label], entries: usize) -> Result<bool, Unclear> {
    if labels.len() * 2 < entries {
        return Ok(false);
    }
    let files = labels.iter().filter_map(|label| Some((&label.id, label.file()?)));
    let repeats_a_file = BTreeSet::from_iter(files.clone()).len() < files.count();
    let merges = BTreeSet::from_iter(labels.iter().map(|label| &label.id)).len() < labels.len();
    let (is_canvas, is_certain) = if !is_consistent(labels) {
        (false, labels.iter().all(|label| splits(label.clone()).len() == 1))
    } else if merges && have_one_name(labels) {
        (false, repeats_a_file)
    } else {
        (true, !repeats_a_file)
    };
    if is_certain { Ok(is_canvas) } else { Err(Unclear::CanvasOrPlain) }
}

/// In a Canvas download an id has one name, and each of its uploads a number of its own.
fn is_consistent<'a>(labels: impl IntoIterator<Item = &'a Label>) -> bool {
    let (mut names, mut uploads) = (BTreeMap::new(), BTreeSet::new());
    labels.into_iter().all(|label| {
        **names.entry(&label.id).or_insert(&label.name) == label.name
            && uploads.insert((&label.id, label.upload))
    })
}

/// Then the name is more likely an assignment's title, or the `team` of `team_1`.
fn have_one_name<'a>(labels: impl IntoIterator<Item = &'a Label>) -> bool {
    let names = BTreeSet::from_iter(labels.into_iter().map(|label| &label.name));
    names.len() == 1 && !names.contains(&None)
}

/// The ways to read a Canvas entry, from the shortest name on: a name may end in a number, and a
/// file may start with one.
fn splits(shortest: Label) -> Vec<Label> {
    let longer = |label: &Label| {
        let (upload, file) = label.file().filter(|_| !label.late)?.split_once('_')?;
        Some(Label {
            id: label.upload.to_string(),
            name: Some(format!("{}_{}", label.name.as_ref()?, label.id)),
            upload: upload.parse().ok().filter(|_| !file.is_empty() && !file.starts_with('.'))?,
            content: Content::File(file.into()),
            ..Label::default()
        })
    };
    std::iter::successors(Some(shortest), longer).collect()
}

/// Takes the splits that agree with each other. One assignment's uploads have numbers close together,
/// so an entry with only one split shows which number is the upload's in the others.
fn choose_splits(labels: Vec<&mut Label>) {
    let all: Vec<_> = labels.iter().map(|label| splits(Label::clone(label))).collect();
    let certain = all.iter().find(|splits| splits.len() == 1 && splits[0].upload > 0);
    let distance = |label: &&Label| certain.map(|known| known[0].upload.abs_diff(label.upload));
    let readings: [Vec<_>; 3] = [
        all.iter().filter_map(|splits| splits.iter().min_by_key(distance)).collect(),
        all.iter().filter_map(|splits| splits.first()).collect(),
        all.iter().filter_map(|splits| splits.last()).collect(),
    ];
    let flaws = |reading: &&Vec<&Label>| {
        let labels = || reading.iter().copied();
        (!is_consistent(labels()), reading.len() > 1 && have_one_name(labels()))
    };
    let best = readings.iter().min_by_key(flaws).into_iter().flatten();
    for (label, &best) in labels.into_iter().zip(best) {
        *label = best.clone();
    }
}

fn is_header(row: &SheetRow) -> bool {
    row.find("ID").is_some() && row.find("Student").or(row.find("Section")).is_some()
}

fn columns(sheet: &Sheet, wanted: Option<&str>) -> Result<Option<RosterColumns>> {
    let Some(id) = sheet.header.find("ID").filter(|_| is_header(&sheet.header)) else {
        return Ok(None);
    };
    let grade = grade_column(sheet, wanted)?;
    let mut columns = RosterColumns::titled(sheet, Layout::Canvas, id, grade);
    columns.full_marks = sheet.rows.iter().position(is_points_possible).map(|row| (row, grade));
    for person in &mut columns.people {
        let cell = sheet.rows[person.row].cell(grade);
        person.is_excused = cell.eq_ignore_ascii_case("EX");
        person.obstacle = cell.eq_ignore_ascii_case("N/A").then_some(ImportObstacle::NotAssigned);
    }
    Ok(Some(columns))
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
