//! What the name of an entry in a download says: whose it is, and what they called it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::judge::Layout;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns here are fixed")
}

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
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<name>.+?)(?:_(?<id>\d+))?_assignsubmission_(?<plugin>[a-z]+)(?:_(?<file>.*))?$")
});
static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<who>.+?_.+?)_attempt_(?<time>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$")
});

/// One file or folder at the top of a download.
#[derive(Debug, Clone)]
pub struct Listed {
    pub name: String,
    pub is_folder: bool,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Label {
    pub id: String,
    pub name: Option<String>,
    pub late: bool,
    /// Of a student's entries, only those of the greatest attempt count.
    pub attempt: String,
    /// Canvas numbers uploads in the order that they were made.
    pub upload: u64,
    pub content: Content,
}

impl Label {
    fn file(&self) -> Option<&str> {
        if let Content::File(file) = &self.content { Some(file) } else { None }
    }
}

#[derive(Debug, Default, Clone, PartialEq)]
pub enum Content {
    /// A file, under the name that it was uploaded with.
    File(String),
    #[default]
    Folder,
    /// Blackboard's record of an attempt, which names the student.
    Receipt,
    /// Something typed into the LMS, which is no program.
    Text,
}

/// A name with the bytes that are not UTF-8 spelt out, so that no two names run together.
pub fn spelt(name: &OsStr) -> String {
    let chunks = name.as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// The LMS that at least half of the entries are named by. `None` if they may or may not be Canvas's.
pub fn detect(entries: &[Listed]) -> Option<Layout> {
    for layout in [Layout::Moodle, Layout::Blackboard, Layout::Canvas] {
        let labels: Vec<_> = by_lms(layout, entries).into_iter().flatten().collect();
        if !labels.is_empty() && labels.len() * 2 >= entries.len() {
            return if layout == Layout::Canvas { canvas_or_plain(&labels) } else { Some(layout) };
        }
    }
    Some(Layout::Plain)
}

/// Names such as `kim_2026_01_hw.py` and `hw_1_20261234_main.py` fit Canvas's pattern too, and
/// would merge students.
fn canvas_or_plain(labels: &[Label]) -> Option<Layout> {
    let files = labels.iter().filter_map(|label| Some((&label.id, label.file()?)));
    let repeats_a_file = BTreeSet::from_iter(files.clone()).len() < files.count();
    let merges = BTreeSet::from_iter(labels.iter().map(|label| &label.id)).len() < labels.len();
    if !is_consistent(labels) {
        let has_one_split = |label: &Label| splits(label.clone()).len() == 1;
        labels.iter().all(has_one_split).then_some(Layout::Plain)
    } else if merges && have_one_name(labels) {
        repeats_a_file.then_some(Layout::Plain)
    } else {
        (!repeats_a_file).then_some(Layout::Canvas)
    }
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
    let known = all.iter().find(|it| it.len() == 1 && it[0].upload > 0).map(|it| it[0].upload);
    let distance = |label: &&Label| known.map(|known| known.abs_diff(label.upload));
    let readings: [Vec<_>; 3] = [
        all.iter().filter_map(|it| it.iter().min_by_key(distance)).collect(),
        all.iter().filter_map(|it| it.first()).collect(),
        all.iter().filter_map(|it| it.last()).collect(),
    ];
    let doubts = |it: &&Vec<&Label>| {
        (!is_consistent(it.iter().copied()), it.len() > 1 && have_one_name(it.iter().copied()))
    };
    let best = readings.iter().min_by_key(doubts).into_iter().flatten();
    labels.into_iter().zip(best).for_each(|(label, &best)| *label = best.clone());
}

/// A label for each entry. One that the LMS did not name was added later, and is read as plain.
pub fn labels(layout: Layout, entries: &[Listed]) -> Vec<Label> {
    let labels = by_lms(layout, entries).into_iter().zip(entries);
    labels.map(|(label, entry)| label.unwrap_or_else(|| plain(entry))).collect()
}

/// The name that a file had before Canvas numbered it, if it looks numbered.
pub fn unnumbered(file: &str) -> Option<String> {
    REPEATED.captures(file).map(|parts| format!("{}{}", &parts[1], &parts[2]))
}

fn by_lms(layout: Layout, entries: &[Listed]) -> Vec<Option<Label>> {
    let read = match layout {
        Layout::Plain => |_: &Listed| None,
        Layout::Canvas => canvas,
        Layout::Moodle => moodle,
        Layout::Blackboard => blackboard,
    };
    let mut labels: Vec<_> = entries.iter().map(read).collect();
    match layout {
        Layout::Blackboard => drop_assignment(labels.iter_mut().flatten().collect()),
        Layout::Canvas => choose_splits(labels.iter_mut().flatten().collect()),
        Layout::Plain | Layout::Moodle => {}
    }
    labels
}

fn plain(Listed { name, is_folder }: &Listed) -> Label {
    if *is_folder {
        return Label { id: name.clone(), ..Label::default() };
    }
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
    let id = stem.strip_suffix(".tar").unwrap_or(&stem).to_owned();
    Label { id, content: Content::File(name.clone()), ..Label::default() }
}

fn content(entry: &Listed, file: Option<&str>, otherwise: Content) -> Content {
    match file {
        Some(_) if entry.is_folder => Content::Folder,
        // The dots are for a file whose own name was nothing but an extension, or `..`.
        Some(file) if file.starts_with('.') => Content::File(format!("_{file}")),
        Some(file) => Content::File(file.into()),
        None => otherwise,
    }
}

fn canvas(entry: &Listed) -> Option<Label> {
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

fn moodle(entry: &Listed) -> Option<Label> {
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

fn blackboard(entry: &Listed) -> Option<Label> {
    let parts = BLACKBOARD.captures(&entry.name)?;
    Some(Label {
        id: parts["who"].into(),
        attempt: parts["time"].into(),
        content: content(entry, parts.name("file").map(|file| file.as_str()), Content::Receipt),
        ..Label::default()
    })
}

/// Both an assignment's title and a username may hold `_`. The title is what all entries share.
fn drop_assignment(labels: Vec<&mut Label>) {
    let Some(first) = labels.first().map(|label| label.id.clone()) else { return };
    let titles = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let is_shared = |title: &&str| {
        labels.iter().all(|label| label.id.len() > title.len() && label.id.starts_with(title))
    };
    let length = titles.into_iter().find(is_shared).map_or(0, str::len);
    for label in labels {
        label.id.drain(..length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &[&str]) -> (Layout, Vec<String>) {
        let listed = |name: &&str| Listed {
            name: name.trim_end_matches('/').into(),
            is_folder: name.ends_with('/'),
        };
        let entries: Vec<_> = names.iter().map(listed).collect();
        let show = |Label { id, name, late, content, .. }| {
            let late = if late { " late" } else { "" };
            format!("{id} {}{late} {content:?}", name.unwrap_or("-".into())).replace('"', "")
        };
        let layout = detect(&entries).unwrap();
        (layout, labels(layout, &entries).into_iter().map(show).collect())
    }

    #[test]
    fn canvas_names_give_id_name_lateness_and_file() {
        let (layout, labels) = read(&[
            "학생하나_LATE_11_900_1_2_main.py",
            "team_a2_12_901_Main-1.java",
            "LATE_anon_x7Yq2_902_a.c",
            "typed_13_text.html",
            "added.py",
        ]);
        assert_eq!(layout, Layout::Canvas);
        let expected = [
            "11 학생하나 late File(1_2_main.py)",
            "12 team_a2 File(Main-1.java)",
            "x7Yq2 - late File(a.c)",
            "13 typed Text",
            "added - File(added.py)",
        ];
        assert_eq!(labels, expected);
    }

    #[test]
    fn plain_names_that_resemble_canvas_merge_nobody() {
        for names in [["a_2026_01_hw.py", "b_2026_02_hw.py"], ["hw_1_2_a.py", "hw_1_2_b.py"]] {
            assert_eq!(read(&names).0, Layout::Plain);
        }
        let expected = ["a.b - File(a.b.py)", "a.b - Folder", "c - File(c.tar.gz)"];
        assert_eq!(read(&["a.b.py", "a.b/", "c.tar.gz"]).1, expected);
    }

    #[test]
    fn a_canvas_name_may_end_in_a_number_and_a_file_start_with_one() {
        let teams = ["team_1_5501_9001_a.py", "team_2_5502_9002_a.py", "team_1_5501_9004_b.py"];
        let expected =
            ["5501 team_1 File(a.py)", "5502 team_2 File(a.py)", "5501 team_1 File(b.py)"];
        assert_eq!(read(&teams).1, expected);
        assert_eq!(read(&teams[..2]).1, expected[..2]);
        let mixed = read(&[teams[0], "a_7_9003_a.py", "b_8_9005_20261234_a.py"]).1;
        assert_eq!(mixed, [expected[0], "7 a File(a.py)", "8 b File(20261234_a.py)"]);
    }

    #[test]
    fn moodle_folders_and_flat_files_are_read() {
        let (layout, labels) = read(&[
            "S One_7_assignsubmission_file/",
            "S Two_8_assignsubmission_file_/",
            "S Three_9_assignsubmission_file_my_main.c",
            "S Three_9_assignsubmission_onlinetext/",
        ]);
        assert_eq!(layout, Layout::Moodle);
        let expected =
            ["7 S One Folder", "8 S Two Folder", "9 S Three File(my_main.c)", "9 S Three Text"];
        assert_eq!(labels, expected);
    }

    #[test]
    fn blackboard_titles_and_usernames_may_hold_underscores() {
        let (layout, labels) = read(&[
            "HW_1_s_01_attempt_2026-03-01-10-00-00_a_b.py",
            "HW_1_t02_attempt_2026-03-01-10-00-00.txt",
        ]);
        assert_eq!(layout, Layout::Blackboard);
        assert_eq!(labels, ["s_01 - File(a_b.py)", "t02 - Receipt"]);
    }

    #[test]
    fn the_number_that_canvas_adds_is_found() {
        assert_eq!(unnumbered("Main-1.java").unwrap(), "Main.java");
        assert_eq!(unnumbered("a-b-12.tar.gz").unwrap(), "a-b.tar.gz");
        assert_eq!(unnumbered("a-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab.c").unwrap(), "a.c");
        assert_eq!(unnumbered("boj-3190.py"), None);
    }
}
