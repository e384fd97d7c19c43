//! From a folder or zip to its students, and a private copy of each one's files.
//!
//! Listing reads names only, so that a shard or an appeal unpacks just its own students.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use super::layout::{self, Content, Label, Listed, spelt};
use super::out::OutFolder;
use super::stage::{self, Clutter};
use super::student::{Piece, Student, read_receipt};
use crate::archive::{self, Links};
use crate::error::{Context, Error, Result};
use crate::judge::Layout;
use crate::problem::{CONFIG_NAME, natural_key};
use crate::program::{hex, is_litter};
use crate::temp::TempFolder;

/// What lies among submissions without being one, in lower case.
const NOT_STUDENTS: [&str; 10] = [
    CONFIG_NAME,
    "cases",
    "adjustments.csv",
    "readme",
    "readme.md",
    "readme.txt",
    "index.html",
    "submission_metadata.yml",
    "thumbs.db",
    "desktop.ini",
];

pub struct Class {
    /// The folder or zip, as the user named it.
    pub given: PathBuf,
    pub layout: Layout,
    /// In the natural order of their ids.
    pub students: Vec<Student>,
    /// The entries that are nobody's work.
    pub left_out: Vec<String>,
    /// The number of students before any were set aside.
    pub size: usize,
    is_zip: bool,
    /// The folders that wrap all entries.
    pub top: PathBuf,
    copies: Option<TempFolder>,
}

/// Entries by name, and whether each is a folder.
type Entries = BTreeMap<OsString, bool>;

impl Class {
    /// Finds the students. `ours` are the teacher's own paths, which may lie among them.
    pub fn list(given: &Path, layout: Option<Layout>, ours: &[PathBuf]) -> Result<Self> {
        let is_zip = !given.metadata().cannot_at("read the submissions", given)?.is_dir();
        let advice = "give a folder or zip with one file, folder or zip for each student";
        let names = is_zip.then(|| archive::names(given)).transpose();
        let names = names.map_err(|error| error.advise(advice))?;
        let read = |top: &Path| match &names {
            Some(names) => Ok(entries_in_zip(names, top)),
            None => entries_in_folder(&given.join(top)),
        };
        let (top, mut entries) = unwrap(read, is_zip)?;

        let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let folder = given.join(&top).canonicalize().ok().filter(|_| !is_zip);
        let is_ours = |path: PathBuf| {
            ours.iter().any(|ours| ours.starts_with(&path)) || OutFolder::is_one(&path)
        };
        let others = entries.extract_if(.., |name, _| {
            is_no_student(name) || folder.as_ref().is_some_and(|it| is_ours(it.join(name)))
        });
        let left_out = others.map(|(name, _)| spelt(&name)).collect();
        if entries.is_empty() {
            return Err(Error::new("there are no submissions here").in_file(given).advise(advice));
        }

        let listed = listed(&entries);
        let layout = layout.or_else(|| layout::detect(&listed)).ok_or_else(|| {
            Error::new("it is not clear whether these are the names of a Canvas download")
                .in_file(given)
                .advise("give --layout plain if each entry is one student's, or else --layout canvas; --dry-run shows who then has what")
        })?;
        let mut labels = layout::labels(layout, &listed);
        let receipt = entries.keys().zip(&labels).find(|(_, it)| it.content == Content::Receipt);
        let lost = receipt.and_then(|(entry, label)| lost_start(given, &top.join(entry), label));
        for label in labels.iter_mut().filter(|label| !label.attempt.is_empty()) {
            label.id.insert_str(0, lost.as_deref().unwrap_or_default());
        }
        let mut by_id: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (entry, label) in entries.into_keys().zip(labels) {
            by_id.entry(natural_key(label.id.as_bytes())).or_default().push(Piece { entry, label });
        }
        let students: Vec<_> =
            by_id.into_values().map(|pieces| Student::new(pieces, &given.join(&top))).collect();
        let size = students.len();
        Ok(Self {
            given: given.into(),
            layout,
            students,
            left_out,
            size,
            is_zip,
            top,
            copies: None,
        })
    }

    /// The students' own files and folders.
    pub fn paths(&self) -> Vec<PathBuf> {
        if self.is_zip {
            return vec![self.given.clone()];
        }
        self.pieces().map(|piece| self.given.join(&self.top).join(&piece.entry)).collect()
    }

    /// Equal for equal downloads, wherever they lie. Call it before setting any student aside.
    pub fn identity(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for student in &self.students {
            hasher.update(student.id.as_bytes()).update(b"\0");
        }
        for path in self.paths() {
            for file in stage::files(&path).flatten().filter(|it| it.file_type().is_file()) {
                let inside = file.path().strip_prefix(&path).unwrap_or(file.path());
                hasher.update(inside.as_os_str().as_encoded_bytes());
                // An unreadable file costs its student the score, and nobody else.
                let _ = File::open(file.path()).and_then(|it| hasher.update_reader(it).map(drop));
            }
        }
        hex(hasher.finalize())
    }

    /// Copies the work of each student into a temporary folder, and returns that folder.
    pub fn unpack(&mut self) -> Result<PathBuf> {
        let root = self.copies.insert(TempFolder::new()?).path().to_owned();
        let download = if self.is_zip { root.join("download") } else { self.given.clone() };
        let refusals = if self.is_zip { self.unzip(&download)? } else { BTreeMap::new() };
        let from = download.join(&self.top);
        self.students.par_iter_mut().enumerate().for_each(|(place, student)| {
            let to = root.join(place.to_string());
            student.work = match refusals.get(&place) {
                Some(why) => Err(why.clone()),
                None => student.copy(&from, &to).map(|()| to.clone()),
            };
            if student.work.is_err() {
                let _ = fs::remove_dir_all(to);
            }
        });
        Ok(root)
    }

    /// Unpacks the students' entries, and says for whom that was refused, and why.
    fn unzip(&mut self, folder: &Path) -> Result<BTreeMap<usize, String>> {
        let clutter = Clutter::among(&archive::names(&self.given)?);
        let places = self.students.iter().enumerate().flat_map(|(place, student)| {
            student.pieces.iter().map(move |piece| (piece.entry.as_os_str(), place))
        });
        let places: BTreeMap<_, _> = places.collect();
        let owner = |name: &Path| places.get(below(name, &self.top)?.next()?.as_os_str()).copied();
        let mut budgets = vec![stage::budget(); self.students.len()];
        let refused = archive::unpack(&self.given, folder, Links::Refuse, |name, size| {
            let Some(place) = owner(name).filter(|_| !clutter.holds(name)) else {
                return Ok(false);
            };
            budgets[place].charge(size).map(|()| true)
        })?;
        let mut refusals = BTreeMap::new();
        for entry in refused {
            let why = format!("`{}` {}", entry.name.display(), entry.why);
            match owner(&entry.name) {
                Some(place) => drop(refusals.entry(place).or_insert(why)),
                None => self.left_out.push(why),
            }
        }
        Ok(refusals)
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.students.iter().flat_map(|student| &student.pieces)
    }
}

/// The start that all Blackboard usernames share, which was taken for the end of the title.
fn lost_start(given: &Path, receipt: &Path, label: &Label) -> Option<String> {
    let (_, username) = if given.is_dir() {
        read_receipt(&given.join(receipt))?
    } else {
        let (folder, mut budget) = (TempFolder::new().ok()?, stage::budget());
        let copy = folder.path().join("download");
        let wanted = |name: &Path, size| match name.ends_with(receipt) {
            true => budget.charge(size).map(|()| true),
            false => Ok(false),
        };
        archive::unpack(given, &copy, Links::Refuse, wanted).ok()?;
        read_receipt(&copy.join(receipt))?
    };
    let is_in_name = spelt(receipt.file_name()?).contains(&format!("_{username}_attempt_"));
    username.strip_suffix(&label.id).filter(|_| is_in_name).map(Into::into)
}

/// Goes down through folders that only wrap the class, as zipping its folder leaves one.
fn unwrap(read: impl Fn(&Path) -> Result<Entries>, is_zip: bool) -> Result<(PathBuf, Entries)> {
    let is_plain = |entries: &Entries| layout::detect(&listed(entries)) == Some(Layout::Plain);
    let mut top = PathBuf::new();
    let mut entries = read(&top)?;
    loop {
        let students: Vec<_> = entries.iter().filter(|(name, _)| !is_no_student(name)).collect();
        let [(only, true)] = students[..] else { return Ok((top, entries)) };
        let inner = read(&top.join(only))?;
        // Otherwise the one folder is one student's.
        let was_zipped = is_zip && (top.as_os_str().is_empty() || inner.len() > 1);
        let wraps = is_plain(&entries) && (was_zipped || !is_plain(&inner));
        if !wraps {
            return Ok((top, entries));
        }
        (top, entries) = (top.join(only), inner);
    }
}

fn entries_in_folder(folder: &Path) -> Result<Entries> {
    let entries = fs::read_dir(folder)
        .cannot_at("read", folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?.is_dir()))));
    let mut entries: Entries = entries.collect::<Result<_, _>>().cannot_at("read", folder)?;
    entries.retain(|name, _| !is_litter(name));
    Ok(entries)
}

fn entries_in_zip(names: &[PathBuf], top: &Path) -> Entries {
    let entry = |name: &PathBuf| {
        let mut parts = below(name, top)?;
        let Component::Normal(first) = parts.next()? else { return None };
        let is_folder =
            parts.next().is_some() || name.as_os_str().as_encoded_bytes().ends_with(b"/");
        (!is_litter(first)).then(|| (first.to_owned(), is_folder))
    };
    names.iter().filter_map(entry).collect()
}

/// The parts of a zip entry's name after `top`.
fn below<'a>(name: &'a Path, top: &Path) -> Option<std::path::Components<'a>> {
    Some(name.strip_prefix(".").unwrap_or(name).strip_prefix(top).ok()?.components())
}

fn listed(entries: &Entries) -> Vec<Listed> {
    entries.iter().map(|(name, &is_folder)| Listed { name: spelt(name), is_folder }).collect()
}

fn is_no_student(name: &OsStr) -> bool {
    NOT_STUDENTS.iter().any(|other| name.eq_ignore_ascii_case(other))
}
