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

/// The LMS that at least half of the entries are named by.
pub fn detect(entries: &[Listed]) -> Layout {
    let fits = |&layout: &Layout| {
        let labels: Vec<_> = by_lms(layout, entries).into_iter().flatten().collect();
        !labels.is_empty()
            && labels.len() * 2 >= entries.len()
            && (layout != Layout::Canvas || could_be_from_canvas(&labels))
    };
    [Layout::Moodle, Layout::Blackboard, Layout::Canvas]
        .into_iter()
        .find(fits)
        .unwrap_or(Layout::Plain)
}

/// Names such as `kim_2026_01_hw.py` fit Canvas's pattern too, and would merge students.
fn could_be_from_canvas(labels: &[Label]) -> bool {
    let (mut names, mut uploads) = (BTreeMap::new(), BTreeSet::new());
    labels.iter().all(|label| {
        **names.entry(&label.id).or_insert(&label.name) == label.name
            && uploads.insert((&label.id, label.upload))
    })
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
    if layout == Layout::Blackboard {
        drop_assignment(labels.iter_mut().flatten().collect());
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
        let layout = detect(&entries);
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
