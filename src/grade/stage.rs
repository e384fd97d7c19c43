//! One student's files, copied into one folder under their own names, with their archives opened.
//!
//! What is fingerprinted and what is built are both this copy, so they cannot differ. It holds no
//! link, nothing that may be run where it lies, and only names in Unicode.

mod notebook;
mod unwrap;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::{fmt, io};

use walkdir::DirEntry;

use super::filetype::{self, FileTypes};
use super::walk;
use crate::archive::{Archive, ArchiveEntry, Budget, Links, UnpackError};
use crate::base::text::{LegacyEncoding, NameDecoder};
use crate::base::units::Bytes;
use crate::doubt::Doubt;
use crate::platform;

/// What one student's files may come to, unpacked.
const MAX_WORK: Bytes = Bytes::mib(256);
const MAX_ENTRIES: u64 = 20_000;
/// How deep archives may lie in archives.
const MAX_NESTING: usize = 5;
/// A larger file, such as a video, is no source. It is copied only if it is an archive.
pub(super) const MAX_COPIED_FILE: Bytes = Bytes::mib(32);

pub(super) fn budget() -> Budget {
    Budget::new(MAX_WORK, MAX_ENTRIES)
}

/// Why a student has no copy.
pub(super) struct CopyError(pub String);

impl From<io::Error> for CopyError {
    fn from(error: io::Error) -> Self {
        Self(format!("it cannot be copied: {error}"))
    }
}

fn link_leads_out(name: &str) -> CopyError {
    CopyError(format!("`{name}` is a link to something outside the submission"))
}

/// A file that may be the work, and that no language will read.
pub struct Unread {
    pub name: String,
    /// Where its name does not say.
    pub why: Option<String>,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.why {
            Some(why) => write!(f, "{} ({why})", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// What a person may need to know of a finished copy.
#[derive(Default)]
pub(super) struct CopyNotes {
    pub unread: Vec<Unread>,
    /// On what was read under another name.
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// Their only file has a name that may be misread. Only a provided file could ask for it.
    pub lone_name_doubt: Option<Doubt>,
}

/// A folder that is being filled.
pub(super) struct WorkCopy<'a> {
    folder: &'a Path,
    encoding: Option<LegacyEncoding>,
    budget: Budget,
    /// For the archives that must be decoded to be listed.
    decoding: Budget,
    staged: CopyNotes,
    /// The first file whose name may have been misread.
    guessed_name: Option<String>,
}

impl<'a> WorkCopy<'a> {
    pub fn new(folder: &'a Path, encoding: Option<LegacyEncoding>) -> io::Result<Self> {
        fs::create_dir(folder)?;
        let (decoding, staged) = (budget(), CopyNotes::default());
        Ok(Self { folder, encoding, budget: budget(), decoding, staged, guessed_name: None })
    }

    /// Copies one file under this name.
    pub fn add_file(&mut self, path: &Path, name: &str) -> Result<(), CopyError> {
        if path.is_symlink() {
            return Err(link_leads_out(name));
        }
        self.copy(path, name)
    }

    /// Copies the content of a folder.
    pub fn add_folder(&mut self, folder: &Path) -> Result<(), CopyError> {
        // A zip's folder of nothing but junk was never unpacked.
        if !folder.exists() {
            return Ok(());
        }
        let entries: Result<Vec<_>, _> = walk::files(folder).skip(1).collect();
        let entries = entries.map_err(io::Error::from)?;
        let inside: Vec<_> =
            entries.iter().filter_map(|entry| entry.path().strip_prefix(folder).ok()).collect();
        let own = folder.canonicalize()?;
        let mut files = Vec::new();
        for (entry, name) in entries.iter().zip(NameDecoder::decode_all(&inside, self.encoding)) {
            let stays = || entry.path().canonicalize().is_ok_and(|target| target.starts_with(&own));
            if entry.path_is_symlink() && !stays() {
                return Err(link_leads_out(&name));
            }
            self.copy(entry.path(), &name)?;
            if !entry.file_type().is_dir() {
                let is_legacy =
                    entry.path().strip_prefix(folder).ok().and_then(Path::to_str).is_none();
                files.push((name, is_legacy && self.encoding.is_none()));
            }
        }
        self.note_guessed_names(&files);
        Ok(())
    }

    /// Notes the names that may have been misread among the entries of an archive.
    pub fn note_archived_names(&mut self, entries: &[ArchiveEntry]) {
        let files = entries.iter().filter(|entry| !entry.is_folder);
        let files = files.map(|file| (file.name.to_string_lossy().into(), file.decoder.is_guess()));
        self.note_guessed_names(&Vec::from_iter(files));
    }

    /// Each of the `files` is a path, and whether its encoding is a guess. No program needs the
    /// name of a report, of an archive, or of a folder that holds all the files.
    fn note_guessed_names(&mut self, files: &[(String, bool)]) {
        let Some((first, _)) = files.first() else { return };
        let holds_all =
            |folder: &&Path| files.iter().all(|(path, _)| Path::new(path).starts_with(folder));
        let shared = Path::new(first).ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
        for (path, _) in files.iter().filter(|(_, is_guess)| *is_guess) {
            let name = path[shared.as_os_str().len()..].trim_start_matches('/');
            if !name.is_ascii() && !filetype::is_media(name) && !filetype::is_archive(name) {
                self.guessed_name.get_or_insert_with(|| name.into());
            }
        }
    }

    /// `uploads` are the files that Canvas may have numbered, and `picks` says that each problem
    /// takes only some files.
    pub fn finish(
        mut self,
        uploads: &[&str],
        types: &FileTypes,
        picks: bool,
    ) -> Result<CopyNotes, CopyError> {
        self.unnumber(uploads)?;
        self.open_archives(self.folder, 0, types)?;
        self.unwrap_sources(types, picks)?;
        let names = self.files_in(self.folder);
        self.note_other_types(&names, types);
        let mut name_doubt =
            self.guessed_name.map(|name| Doubt::UnsureEncoding(format!("the name {name}")));
        if names.iter().filter(|name| !filetype::is_media(name)).count() > 1 {
            self.staged.doubts.extend(name_doubt.take());
        }
        Ok(CopyNotes { lone_name_doubt: name_doubt, ..self.staged })
    }

    fn note_other_types(&mut self, names: &[String], types: &FileTypes) {
        // A `#!` line teaches the grader a language.
        let scripts = names.iter().filter(|name| is_script(&self.folder.join(name)));
        let mut taught: BTreeSet<_> =
            scripts.filter_map(|name| Path::new(name).extension()).collect();
        taught.remove(OsStr::new("txt"));
        for name in names.iter().filter(|name| types.may_hide_work(name)) {
            let is_taught = Path::new(name).extension().is_some_and(|own| taught.contains(own));
            if !is_taught && self.staged.unread.iter().all(|unread| unread.name != *name) {
                self.staged.unread.push(Unread { name: name.clone(), why: None });
            }
        }
    }

    /// Anything but a file is only counted.
    fn copy(&mut self, from: &Path, name: &str) -> Result<(), CopyError> {
        let found = from.metadata()?;
        let size = Bytes(if found.is_file() { found.len() } else { 0 });
        if size > MAX_COPIED_FILE && !filetype::is_archive(name) {
            if !filetype::is_media(name) {
                let why = Some(format!("it is larger than {MAX_COPIED_FILE}"));
                self.staged.unread.push(Unread { name: name.into(), why });
            }
            return Ok(());
        }
        self.budget.charge(size).map_err(|limit| CopyError(format!("it goes past {limit}")))?;
        if !found.is_file() {
            return Ok(());
        }
        copy_file(from, &self.folder.join(name)).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
                CopyError(format!("`{name}` has the name of another of their files"))
            }
            _ => error.into(),
        })
    }

    /// Their paths within the stage.
    fn files_in(&self, folder: &Path) -> Vec<String> {
        let files = walk::files(folder).flatten().filter(|entry| entry.file_type().is_file());
        let name = |file: DirEntry| {
            Some(platform::slashed(file.path().strip_prefix(self.folder).ok()?).to_str()?.into())
        };
        files.filter_map(name).collect()
    }

    /// Replaces each archive in `folder` by a folder of the same name, or else notes it as unread.
    fn open_archives(
        &mut self,
        folder: &Path,
        depth: usize,
        types: &FileTypes,
    ) -> Result<(), CopyError> {
        for name in self.files_in(folder) {
            let path = self.folder.join(&name);
            if depth > 0 {
                platform::reset_mode(&path, false)?;
            }
            if !filetype::is_archive(&name) {
                continue;
            }
            let refusal = if depth == MAX_NESTING {
                Some(format!("it lies more than {MAX_NESTING} archives deep"))
            } else {
                self.open_archive(&name, types)?
            };
            match refusal {
                Some(why) => self.staged.unread.push(Unread { name, why: Some(why) }),
                None if path.is_dir() => self.open_archives(&path, depth + 1, types)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Returns why the archive is refused, if it is.
    fn open_archive(&mut self, name: &str, types: &FileTypes) -> Result<Option<String>, CopyError> {
        let path = &self.folder.join(name);
        let mut archive = match Archive::open(path, self.encoding, &mut self.decoding) {
            Ok(archive) => archive,
            Err(error) => return Ok(Some(error.cause)),
        };
        let entries = walk::without_junk(archive.entries(), Path::new(""));
        // A program opens compressed data, such as `words.txt.gz`, by that name.
        let is_work = |entry: &ArchiveEntry| types.may_be_work(&entry.name.to_string_lossy());
        if archive.is_one_gzipped_file && !entries.iter().any(is_work) {
            return Ok(None);
        }
        let draft = self.folder.with_extension("unzipped");
        match archive.unpack(&entries, &draft, Links::Refuse, &mut self.budget) {
            Ok(()) => {
                // On Windows, an open file keeps its name.
                drop(archive);
                fs::remove_file(path)?;
                fs::rename(&draft, path)?;
                self.note_archived_names(&entries);
                Ok(None)
            }
            Err(UnpackError::Disk(error)) => Err(error.into()),
            Err(refusal) => {
                if draft.exists() {
                    fs::remove_dir_all(&draft)?;
                }
                Ok(Some(refusal.to_string()))
            }
        }
    }
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    io::copy(&mut File::open(from)?, &mut File::create_new(to)?).map(drop)
}
