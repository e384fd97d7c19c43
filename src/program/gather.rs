//! Reading a program's files from disk.
//!
//! A submission never gets a file from outside its own folder, not through a link either.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use encoding_rs::Encoding;
use walkdir::WalkDir;

use super::family::Family;
use super::language::Language;
use super::{Source, python};
use crate::error::{Context, Error, Result};
use crate::units::Bytes;

/// The size of all the source files of one program.
const LARGEST_SOURCE: Bytes = Bytes::mib(32);

/// The number of source files of one program.
const MOST_FILES: usize = 2_000;

/// The number of files of any kind in a program's folder.
const MOST_LISTED: usize = 200_000;

/// Folders that hold other people's code, or a build's output.
const JUNK: [&str; 2] = ["CMakeFiles", "site-packages"];
/// Files that mark such a folder, whatever its name.
const JUNK_MARKS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"];

/// Files on disk, by their name within a program.
pub type Listing = BTreeMap<String, PathBuf>;

/// One file of a program, as the compiler gets it.
#[derive(Debug, Clone)]
pub struct File {
    /// Its path within the program's folder.
    pub name: String,
    /// The name by which the user knows it.
    pub shown: String,
    pub bytes: Vec<u8>,
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The regular files below a folder, or the one file that `path` is.
pub fn list(path: &Path, trusted: bool) -> Result<Listing> {
    if !fs::metadata(path).cannot_at("read", path)?.is_dir() {
        return Ok([(file_name(path), path.to_owned())].into());
    }
    let real = fs::canonicalize(path).cannot_at("read", path)?;
    let mut listing = Listing::new();
    let walk = WalkDir::new(path).min_depth(1).follow_links(trusted).into_iter();
    for entry in walk.filter_entry(|e| !is_junk(e.path(), e.file_type().is_dir())) {
        let entry = entry.cannot_at("read", path)?;
        let stays =
            || fs::canonicalize(entry.path()).is_ok_and(|to| to.starts_with(&real) && to.is_file());
        if entry.file_type().is_file() || entry.file_type().is_symlink() && stays() {
            let name = entry.path().strip_prefix(path).unwrap_or(entry.path());
            listing.insert(name.to_string_lossy().into_owned(), entry.path().to_owned());
        }
        if listing.len() > MOST_LISTED {
            return Err(too_much(path, format_args!("{MOST_LISTED} files")));
        }
    }
    Ok(listing)
}

/// Whether a name is hidden, or one that archivers and package managers leave behind.
pub fn is_litter(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', ..] | b"__MACOSX" | b"__pycache__" | b"node_modules")
}

fn is_junk(path: &Path, is_folder: bool) -> bool {
    let name = file_name(path);
    is_litter(name.as_ref())
        || is_folder && JUNK.contains(&name.as_str())
        || is_folder && JUNK_MARKS.iter().any(|mark| path.join(mark).exists())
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
        .and_then(|f| f.take(256).read_to_end(&mut head))
        .cannot_at("read", path)?;
    Ok(head)
}

/// The setter's files that are laid over a program.
#[derive(Default)]
pub struct Includes {
    pub plain: Vec<File>,
    /// Those for the program's language. One that could start a program is its driver.
    pub drivers: Vec<File>,
}

impl Includes {
    pub fn read(source: &Source, language: &Language, reader: &mut Reader) -> Result<Self> {
        let by_language = source.include_by_language.iter().flat_map(|top| {
            let names = language.names().map(String::as_str).chain(["default"]);
            names.map(|name| top.join(name)).find(|folder| folder.is_dir())
        });
        let mut read = |paths: &[PathBuf]| {
            let mut files = Vec::new();
            for path in paths {
                for (name, path) in list(path, true)? {
                    files.push(if language.needs(&name) {
                        reader.source(&name, &path, language)?
                    } else {
                        reader.raw(&name, &path)?
                    });
                }
            }
            Ok(files)
        };
        Ok(Self { plain: read(&source.include)?, drivers: read(&Vec::from_iter(by_language))? })
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.drivers.is_empty()
    }
}

/// Reads one program's files, up to the limits.
#[derive(Default)]
pub struct Reader {
    bytes: u64,
    files: usize,
}

impl Reader {
    pub fn raw(&mut self, name: &str, path: &Path) -> Result<File> {
        let mut bytes = Vec::with_capacity(8 << 10);
        let room = LARGEST_SOURCE.0 - self.bytes;
        let file = fs::File::open(path).cannot_at("read", path)?;
        self.bytes += file.take(room + 1).read_to_end(&mut bytes).cannot_at("read", path)? as u64;
        self.files += 1;
        if self.bytes > LARGEST_SOURCE.0 {
            return Err(too_much(path, format_args!("{LARGEST_SOURCE} of source")));
        }
        if self.files > MOST_FILES {
            return Err(too_much(path, format_args!("{MOST_FILES} source files")));
        }
        Ok(File { name: name.to_owned(), shown: name.to_owned(), bytes })
    }

    pub fn source(&mut self, name: &str, path: &Path, language: &Language) -> Result<File> {
        let file = self.raw(name, path)?;
        Ok(File { bytes: clean(file.bytes, language), ..file })
    }

    /// A file, and the headers and modules that it uses from around it, however indirectly.
    /// The file itself comes first.
    pub fn with_neighbours(&mut self, path: &Path, language: &Language) -> Result<Vec<File>> {
        let mut paths = vec![tidy(&std::path::absolute(path).cannot_at("read", path)?)];
        let mut files = vec![self.source("", path, language)?];
        let mut next = 0;
        while next < files.len() {
            let folders = [next, 0].map(|at| paths[at].parent().unwrap_or(path).to_owned());
            for mention in language.family.outline(&files[next].bytes).mentions {
                let found = folders.iter().find_map(|folder| neighbour(folder, &mention, language));
                if let Some(found) = found.filter(|found| !paths.contains(found)) {
                    files.push(self.source("", &found, language)?);
                    paths.push(found);
                }
            }
            next += 1;
        }
        let shared = |top: &&Path| paths.iter().all(|path| path.starts_with(top));
        let top = paths[0].ancestors().skip(1).find(shared).unwrap_or(Path::new("/"));
        for (file, path) in files.iter_mut().zip(&paths) {
            file.name = path.strip_prefix(top).unwrap_or(path).to_string_lossy().into_owned();
            file.shown.clone_from(&file.name);
        }
        Ok(files)
    }
}

fn neighbour(folder: &Path, mention: &str, language: &Language) -> Option<PathBuf> {
    let endings: &[&str] = match language.family {
        _ if mention.starts_with('/') => &[],
        Family::Python => &[".py", "/__init__.py"],
        Family::Java => &[".java"],
        Family::JavaScript => &["", ".js", "/index.js"],
        Family::Rust => &[".rs", "/mod.rs"],
        _ => &[""],
    };
    let names = endings.iter().map(|ending| format!("{mention}{ending}"));
    let wanted = |name: &String| language.needs(name) || language.family == Family::Python;
    names.filter(wanted).map(|name| tidy(&folder.join(name))).find(|path| path.is_file())
}

/// Removes `..` from a path without following links, as the copy of the files will have none.
fn tidy(path: &Path) -> PathBuf {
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
pub fn clean(bytes: Vec<u8>, language: &Language) -> Vec<u8> {
    let marked = Encoding::for_bom(&bytes).is_some();
    if !marked && language.family == Family::Python && python::declares_encoding(&bytes) {
        return bytes;
    }
    let encoding =
        if str::from_utf8(&bytes).is_ok() { encoding_rs::UTF_8 } else { language.encoding };
    let text = match encoding.decode(&bytes) {
        // Neither encoding fits, as when a comment was pasted in. Most such files are UTF-8.
        (_, _, true) if !marked => String::from_utf8_lossy(&bytes),
        (text, ..) => text,
    };
    text.replace("\r\n", "\n").into_bytes()
}
