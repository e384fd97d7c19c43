//! Reading a program's files from disk.
//!
//! A submission never gets a file from outside its own folder, not through a link either.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{lex, outline};
use crate::base::junk::{is_generated_folder, is_junk_or_backup};
use crate::base::text::{nfc, to_unicode};
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::program::language::Language;

/// The size of all the files of one program.
const MAX_SIZE: Bytes = Bytes::mib(32);

/// The number of files of one program.
const MAX_FILES: usize = 2_000;

/// The number of files of any kind in a program's folder.
const MAX_LISTED: usize = 200_000;

/// With fewer bytes that are not ASCII, one East Asian encoding is often taken for another.
const MIN_SURE_BYTES: usize = 16;

/// Files on disk, by their name within a program.
pub type Listing = BTreeMap<String, PathBuf>;

/// One file of a program, as the compiler gets it.
#[derive(Debug, Default, Clone)]
pub struct SourceFile {
    /// Its path within the program's folder.
    pub name: String,
    /// The name by which the user knows it.
    pub shown: String,
    pub bytes: Vec<u8>,
    /// Its strings are in a legacy encoding, and too short for the detection to be sure of it.
    pub is_encoding_unsure: bool,
    /// The program's author did not hand it in.
    pub is_provided: bool,
    /// It is the setter's code, which the program's author must not be shown.
    pub is_private: bool,
}

impl SourceFile {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), shown: name.into(), bytes: bytes.into(), ..Self::default() }
    }

    pub fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }
}

pub fn file_name(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn stem(name: &str) -> &str {
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}

/// The part of a name up to and including its last `/`.
pub fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The deepest folder that holds all of these files.
pub fn common_folder<'a>(mut names: impl Iterator<Item = &'a str>) -> &'a str {
    let mut folder = folder_of(names.next().unwrap_or_default());
    for name in names {
        while !name.starts_with(folder) {
            folder = folder_of(&folder[..folder.len() - 1]);
        }
    }
    folder
}

/// Whether a path ends in `wanted`, in any letter case and Unicode form.
pub fn has_name(path: &str, wanted: &str) -> bool {
    let fold = |name: &str| nfc(name.trim_start_matches("./")).to_lowercase();
    Path::new(&fold(path)).ends_with(fold(wanted))
}

/// The regular files below a folder, or the one file that `path` is.
pub fn list(path: &Path, trusted: bool) -> Result<Listing> {
    if !fs::metadata(path).cannot_at("read", path)?.is_dir() {
        return Ok([(file_name(path), path.to_owned())].into());
    }
    let real = fs::canonicalize(path).cannot_at("read", path)?;
    let is_wanted = |entry: &DirEntry| {
        let is_generated = entry.file_type().is_dir() && is_generated_folder(entry.path());
        !is_generated && !is_junk_or_backup(entry.file_name())
    };
    let stays_inside =
        |link: &Path| fs::canonicalize(link).is_ok_and(|to| to.starts_with(&real) && to.is_file());
    let mut listing = Listing::new();
    for entry in
        WalkDir::new(path).min_depth(1).follow_links(trusted).into_iter().filter_entry(is_wanted)
    {
        let entry = entry.cannot_at("read", path)?;
        if entry.file_type().is_file() || entry.path_is_symlink() && stays_inside(entry.path()) {
            let name = entry.path().strip_prefix(path).unwrap_or(entry.path());
            listing.insert(platform::name_of(name), entry.path().to_owned());
        }
        if listing.len() > MAX_LISTED {
            return Err(too_much(path, format_args!("{MAX_LISTED} files")));
        }
    }
    Ok(listing)
}

fn too_much(path: &Path, limit: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the program has more than {limit}"))
        .in_file(path)
        .advise("name its source file, or a folder that holds only the program")
}

/// The first bytes of a file: enough for a `#!` line.
pub fn head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::with_capacity(256);
    fs::File::open(path)
        .and_then(|file| file.take(256).read_to_end(&mut head))
        .cannot_at("read", path)?;
    Ok(head)
}

pub fn is_executable(head: &[u8]) -> bool {
    platform::starts_an_executable(head)
}

/// Reads one program's files, up to the limits.
#[derive(Default)]
pub struct Reader {
    bytes: u64,
    files: usize,
}

impl Reader {
    pub fn raw(&mut self, name: &str, path: &Path) -> Result<SourceFile> {
        let file = fs::File::open(path).cannot_at("read", path)?;
        let size = file.metadata().cannot_at("read", path)?.len();
        if size > MAX_SIZE.0 - self.bytes {
            return Err(too_much(path, format_args!("{MAX_SIZE} of source")));
        }
        if self.files == MAX_FILES {
            return Err(too_much(path, format_args!("{MAX_FILES} source files")));
        }
        self.bytes += size;
        self.files += 1;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).cannot_at("read", path)?;
        Ok(SourceFile::new(name, bytes))
    }

    /// Reads a file of code as UTF-8, with LF line ends and no BOM, and any other file as it is.
    pub fn read(&mut self, name: &str, path: &Path, language: &Language) -> Result<SourceFile> {
        let file = self.raw(name, path)?;
        Ok(if language.needs(name) { clean(file, language) } else { file })
    }

    /// A file, and the headers and modules that it uses from around it, however indirectly.
    /// The file itself comes first.
    pub fn with_neighbours(&mut self, path: &Path, language: &Language) -> Result<Vec<SourceFile>> {
        let mut paths = vec![tidy(&std::path::absolute(path).cannot_at("read", path)?)];
        let mut files = Vec::new();
        while let Some(next) = paths.get(files.len()).cloned() {
            let file = clean(self.raw(&platform::name_of(&next), &next)?, language);
            let mut folders = Vec::from([&next, &paths[0]].map(|user| user.with_file_name("")));
            for mention in outline::mentions(&file.bytes, language) {
                let found = folders.iter().find_map(|folder| neighbour(folder, &mention, language));
                paths.extend(found.filter(|found| !paths.contains(found)));
                // It may be a package, in which the next name lies.
                let mut packages = folders.iter().map(|folder| folder.join(&mention));
                folders.extend(packages.find(|package| package.is_dir()));
            }
            files.push(file);
        }
        let top = common_folder(files.iter().map(|file| file.name.as_str())).len();
        Ok(files.into_iter().map(|file| SourceFile::new(&file.name[top..], file.bytes)).collect())
    }
}

fn neighbour(folder: &Path, mention: &str, language: &Language) -> Option<PathBuf> {
    // A name that needs no ending could be that of any file, such as an answer.
    let is_code = |ending: &&String| !ending.is_empty() || language.needs(mention);
    let endings = language.endings.iter().filter(is_code).filter(|_| !mention.starts_with('/'));
    endings
        .map(|ending| tidy(&folder.join(format!("{mention}{ending}"))))
        .find(|path| path.is_file())
}

/// Removes `..` from a path without following links.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// The source as UTF-8, with LF line ends and no BOM.
pub fn clean(file: SourceFile, language: &Language) -> SourceFile {
    let is_utf8 = str::from_utf8(&file.bytes).is_ok();
    if (!is_utf8 || file.contains("\r")) && language.declares_encoding.is_in(&file.bytes) {
        return file;
    }
    let text = to_unicode(&file.bytes, language.encoding).replace("\r\n", "\n");
    let is_encoding_unsure = language.encoding.is_none()
        && !is_utf8
        && has_few_wide_characters(&file.bytes)
        && lex::strings(text.as_bytes(), language).iter().any(|string| !string.is_ascii());
    SourceFile { bytes: text.into_bytes(), is_encoding_unsure, ..file }
}

/// Whether all that is not ASCII could be a few characters of two bytes. UTF-16 has zeros.
fn has_few_wide_characters(bytes: &[u8]) -> bool {
    let mut runs = bytes.split(u8::is_ascii);
    bytes.iter().filter(|byte| !byte.is_ascii()).count() < MIN_SURE_BYTES
        && runs.all(|run| run.len() % 2 == 0)
        && !bytes.contains(&0)
}
