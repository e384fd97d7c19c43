//! From a download to its students, and a private copy of each one's files.
//!
//! Listing reads names only, so that a shard or an appeal unpacks just its own students.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;

use super::claim::Claims;
use super::download::{self, Download};
use super::filetype::FileTypes;
use super::layout::{Content, IdPattern, Label};
use super::lms;
use super::stage::{CopyError, Unread};
use super::student::{Student, Upload, read_receipt};
use crate::base::hash::Digest;
use crate::base::temp::TempFolder;
use crate::base::text::ByteString;
use crate::error::{Error, Result};
use crate::problem::natural_key;
use crate::results::Layout;

pub struct Class {
    pub downloads: Vec<Download>,
    /// That of the first download which an LMS named.
    pub layout: Layout,
    /// In the natural order of their ids.
    pub students: Vec<Student>,
    /// The number of students before any were set aside.
    pub size: usize,
    types: FileTypes,
    copies: Option<TempFolder>,
}

impl Class {
    /// Finds the students, each in the last download that has any work of theirs. `extensions` are
    /// those of the languages that can be graded.
    pub fn list(
        mut downloads: Vec<Download>,
        layout: Option<Layout>,
        pattern: Option<&IdPattern>,
        extensions: &[&str],
    ) -> Result<Self> {
        let (types, mut class_layout) = (FileTypes::new(extensions), Layout::Plain);
        let mut by_id: BTreeMap<_, Student> = BTreeMap::new();
        for (index, download) in downloads.iter_mut().enumerate() {
            let (own_layout, students) = students_in(download, layout, pattern, &types)?;
            if class_layout == Layout::Plain {
                class_layout = own_layout;
            } else if ![Layout::Plain, class_layout].contains(&own_layout) {
                let cause =
                    format!("this is a {own_layout:?} download after a {class_layout:?} one");
                let error = Error::new(cause).in_file(&download.given);
                return Err(error.advise("their ids differ, so grade each into its own --out"));
            }
            for mut student in students {
                student.download = index;
                let key = natural_key(student.id.as_bytes());
                if let Some(earlier) = by_id.get(&key) {
                    if !has_work(&student, download) {
                        continue;
                    }
                    student.name = student.name.or(earlier.name.clone());
                    student.notes.push("in several downloads; the last one counts".into());
                }
                by_id.insert(key, student);
            }
        }
        let students = Vec::from_iter(by_id.into_values());
        let size = students.len();
        Ok(Self { downloads, layout: class_layout, size, students, types, copies: None })
    }

    /// The downloads as the user named them.
    pub fn given(&self) -> ByteString {
        let names = self.downloads.iter().map(|download| download.given.as_os_str());
        ByteString(Vec::from_iter(names.map(|name| name.as_encoded_bytes())).join(&b", "[..]))
    }

    /// The entries that are nobody's work.
    pub fn left_out(&self) -> Vec<String> {
        self.downloads.iter().flat_map(|download| download.left_out.clone()).collect()
    }

    /// A hash of each student's files, by id. It is the same wherever they lie, zipped or not.
    pub fn work_hashes(&self) -> BTreeMap<String, String> {
        let hash = |student: &Student| {
            let download = &self.downloads[student.download];
            let items = student.uploads.iter().map(|upload| &download.items[upload.item]);
            let mut files: Vec<_> = items.flat_map(|item| download.checksums(item)).collect();
            files.sort();
            (student.id.clone(), Digest::of(&files).to_string())
        };
        self.students.par_iter().map(hash).collect()
    }

    /// Copies the work of each student into a temporary folder, and returns that folder.
    pub fn unpack(&mut self, claims: &Claims) -> Result<PathBuf> {
        crate::base::threads::start()?;
        let root = self.copies.insert(TempFolder::new()?).path().to_owned();
        let fetch = |student: &Student| {
            let scratch = root.join(format!("download-{}", student.download));
            let items = student.uploads.iter().map(|upload| upload.item);
            self.downloads[student.download].fetch(items, &scratch)
        };
        let fetched: Vec<_> = self.students.iter().map(fetch).collect();
        let (types, encoding) = (&self.types, self.downloads[0].encoding);
        self.students.par_iter_mut().zip(fetched).enumerate().for_each(
            |(index, (student, from))| {
                let to = root.join(index.to_string());
                let copied = from.map_err(|error| CopyError(error.to_string()));
                let shares = match copied
                    .and_then(|from| student.copy(&from, &to, types, encoding, claims.picks()))
                {
                    Ok(unread)
                        if claims.is_of_one_problem() && student.is_one_renamed_file(types) =>
                    {
                        Ok(claims.whole(&to, &unread))
                    }
                    Ok(unread) => {
                        let divided = root.join(format!("{index}-divided"));
                        claims.divide(&to, &unread, &[], &divided).map_err(|error| error.cause)
                    }
                    Err(error) => {
                        let _ = fs::remove_dir_all(to);
                        Err(error.0)
                    }
                };
                student.keep(shares);
            },
        );
        Ok(root)
    }
}

fn students_in(
    download: &mut Download,
    layout: Option<Layout>,
    pattern: Option<&IdPattern>,
    types: &FileTypes,
) -> Result<(Layout, Vec<Student>)> {
    let listed = download::listed(&download.items);
    let layout = match layout {
        Some(layout) => layout,
        None if pattern.is_some() => Layout::Plain,
        None => {
            lms::detect(&listed).map_err(|unclear| unclear.into_error().in_file(&download.given))?
        }
    };
    let mut labels = match pattern {
        Some(pattern) => pattern.labels(&listed).map_err(|error| error.in_file(&download.given))?,
        None => lms::labels(layout, &listed, types),
    };
    if let Some(start) = lost_start(download, &labels) {
        for label in labels.iter_mut().filter(|label| !label.attempt.is_empty()) {
            label.id.insert_str(0, &start);
        }
    }
    let mut by_id: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (item, label) in labels.into_iter().enumerate() {
        let (key, path) = (natural_key(label.id.as_bytes()), download.items[item].path.clone());
        let archived = download.items[item].zipped.clone();
        by_id.entry(key).or_default().push(Upload { item, path, label, archived });
    }
    let students = by_id.into_values().map(|uploads| Student::new(uploads, &download.given));
    Ok((layout, students.collect()))
}

/// An empty folder, a receipt or a page of typed text does not replace earlier files.
fn has_work(student: &Student, download: &Download) -> bool {
    student.uploads.iter().any(|upload| {
        !matches!(upload.label.content, Content::Receipt | Content::Text)
            && !download.checksums(&download.items[upload.item]).is_empty()
    })
}

/// Copies one person's upload into the new folder `to`, opened as `grade` would open it. Gives the
/// files that no language will read and the doubts about the rest, or else why none was read.
pub fn open_upload(
    upload: &std::path::Path,
    to: &std::path::Path,
    (extensions, encoding): (&[String], Option<crate::base::text::LegacyEncoding>),
    picks: bool,
) -> Result<(Vec<Unread>, Vec<crate::doubt::Doubt>), String> {
    let name = upload.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let content = if upload.is_dir() { Content::Folder } else { Content::File(name) };
    let path = upload.canonicalize().map_err(|error| format!("cannot read it: {error}"))?;
    let label = Label { content, ..Label::default() };
    let uploads = vec![Upload { item: 0, path, label, archived: Vec::new() }];
    let mut person = Student::new(uploads, upload);
    let copied = person.copy(upload, to, &FileTypes::new(extensions), encoding, picks);
    copied.map(|unread| (unread, person.doubts)).map_err(|error| error.0)
}

/// The start that all Blackboard usernames share, which was taken for the end of the title.
fn lost_start(download: &mut Download, labels: &[Label]) -> Option<String> {
    let index = labels.iter().position(|label| label.content == Content::Receipt)?;
    let scratch = TempFolder::new().ok()?;
    let folder = download.fetch([index].into_iter(), scratch.path()).ok()?;
    let item = &download.items[index];
    let username = read_receipt(&folder.join(&item.path), download.encoding)?.username;
    let start = username.strip_suffix(&labels[index].id)?;
    item.listed.name.contains(&format!("_{username}_")).then(|| start.into())
}
