//! What the name of an entry in a download says: whose it is, and what they called it.

mod declared;
mod unknown;

use regex::Regex;

pub use self::declared::IdPattern;
pub(super) use self::unknown::check as refuse_unknown_system;
use super::filetype::FileTypes;
use crate::error::Error;

/// One of the grader's own patterns. Digits are ASCII there, which is also quicker to compile.
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace(r"\d", "[0-9]").replace(r"\D", "[^0-9]"))
        .expect("the patterns here are fixed")
}

/// One file or folder at the top of a download.
#[derive(Debug, Clone)]
pub struct ListedName {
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
    /// What orders attempts, where their text does not.
    pub order: Vec<u64>,
    /// Canvas numbers uploads in the order that they were made.
    pub upload: u64,
    pub content: Content,
}

impl Label {
    pub(super) fn file(&self) -> Option<&str> {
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
    /// Its name does not fit `--id-pattern`.
    Misfit,
}

/// Why the names do not tell who has what. `name` is one of them, and `pattern` would read them.
#[derive(Debug)]
pub enum Unclear {
    CanvasOrPlain,
    /// They hold the time of handing in, so a student's attempts would be different students.
    Stamped {
        name: String,
        pattern: Option<String>,
    },
    /// They seem to join a student's name to a file's.
    Paired {
        name: String,
        pattern: String,
    },
}

impl Unclear {
    pub fn into_error(self) -> Error {
        let (name, pattern) = match self {
            Self::CanvasOrPlain => (None, None),
            Self::Stamped { name, pattern } => (Some(name), pattern),
            Self::Paired { name, pattern } => (Some(name), Some(pattern)),
        };
        let otherwise = match (&name, pattern) {
            (None, _) => "--layout canvas".into(),
            (_, Some(pattern)) => format!("--id-pattern '{pattern}'"),
            (_, None) => "--id-pattern with the groups `id`, `version` and `file`".into(),
        };
        let cause = match name {
            None => "it is not clear whether these are the names of a Canvas download".into(),
            Some(name) => format!(
                "names such as `{name}` follow a system that is not known here, so one student could be taken for several"
            ),
        };
        Error::new(cause).advise(format_args!(
            "give --layout plain if each entry is a different student's, or else {otherwise}; --dry-run shows who then has what"
        ))
    }
}

pub(super) fn plain(ListedName { name, is_folder }: &ListedName, types: &FileTypes) -> Label {
    if *is_folder {
        return Label { id: name.clone(), ..Label::default() };
    }
    Label { id: types.stem(name).into(), content: Content::File(name.clone()), ..Label::default() }
}

pub(super) fn content(entry: &ListedName, file: Option<&str>, otherwise: Content) -> Content {
    match file {
        Some(_) if entry.is_folder => Content::Folder,
        // The dots are for a file whose own name was nothing but an extension, or `..`.
        Some(file) if file.starts_with('.') => Content::File(format!("_{file}")),
        Some(file) => Content::File(file.into()),
        None => otherwise,
    }
}
