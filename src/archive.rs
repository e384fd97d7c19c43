//! Unpacking a zip that nobody has read.
//!
//! Nothing is written outside the target folder, nothing in it is replaced, and no entry yields
//! more bytes than were admitted for it. Links are made last, so no write goes through one.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::error::{Context, Error, Result};
use crate::units::Bytes;

/// Folders above an entry are made without being charged, so their number needs a bound.
const MAX_DEPTH: usize = 64;
const MAX_LINK_BYTES: u64 = 4096;

/// How much may be unpacked. Share one between a zip and the zips inside it.
#[derive(Debug, Clone)]
pub struct Budget {
    max_bytes: Bytes,
    max_entries: u64,
    bytes: Bytes,
    entries: u64,
}

impl Budget {
    pub fn new(max_bytes: Bytes, max_entries: u64) -> Self {
        Self { max_bytes, max_entries, bytes: Bytes(0), entries: 0 }
    }

    /// Takes one entry from the budget, or says which bound it would pass and takes nothing.
    pub fn charge(&mut self, size: Bytes) -> Result<(), String> {
        if self.entries >= self.max_entries {
            return Err(format!("passes the limit of {} entries", self.max_entries));
        }
        if self.bytes + size > self.max_bytes {
            return Err(format!("unpacks past the limit of {}", self.max_bytes));
        }
        self.entries += 1;
        self.bytes = self.bytes + size;
        Ok(())
    }
}

/// Which symbolic links a zip may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Refuse,
    /// Those that lead to something inside the target folder.
    Inside,
}

/// An entry that was left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refused {
    /// As the zip has it, with `/` between folders. It may hold `..`: never join it to a path.
    pub name: PathBuf,
    /// Continues a sentence that starts with the name.
    pub why: String,
}

/// Unpacks every entry of `zip` into `folder`, or fails naming the first that is refused.
pub fn unpack_all(zip: &Path, folder: &Path, links: Links, budget: &mut Budget) -> Result<()> {
    let archive = open(zip)?;
    for index in 0..archive.len() {
        let size = archive.by_index_data(index).cannot_at("read the zip", zip)?.size();
        let refusal = |why| Error::new(format!("the zip {why}")).in_file(zip);
        budget.charge(Bytes(size)).map_err(refusal)?;
    }
    match extract(archive, folder, links, |_, _| Ok(true))?.first() {
        Some(Refused { name, why }) => {
            Err(Error::new(format!("the entry `{}` {why}", name.display())).in_file(zip))
        }
        None => Ok(()),
    }
}

/// The names of the entries, as [`Refused::name`] has them. A folder's ends in `/`.
pub fn names(zip: &Path) -> Result<Vec<PathBuf>> {
    Ok(open(zip)?.file_names_raw().map(portable).collect())
}

/// Unpacks into `folder` the entries of `zip` that are safe and wanted, and returns those that are
/// refused. Given a safe entry's name and size, `admit` says whether it is wanted, or refuses it;
/// it usually calls [`Budget::charge`].
///
/// An `Err` means that the file is no zip, or that `folder` cannot be written.
pub fn unpack(
    zip: &Path,
    folder: &Path,
    links: Links,
    admit: impl FnMut(&Path, Bytes) -> Result<bool, String>,
) -> Result<Vec<Refused>> {
    extract(open(zip)?, folder, links, admit)
}

type Archive = ZipArchive<BufReader<File>>;

fn open(zip: &Path) -> Result<Archive> {
    let file = File::open(zip).cannot_at("read", zip)?;
    ZipArchive::new(BufReader::new(file)).cannot_at("read the zip", zip)
}

/// Why an entry was not unpacked.
enum Fault {
    /// The zip is to blame.
    Entry(String),
    /// We are: the disk is full, say.
    Disk(io::Error),
}

impl Fault {
    fn entry(why: &str) -> Self {
        Self::Entry(why.to_owned())
    }

    fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::Entry(format!("cannot be read: {cause}"))
    }
}

/// Sorts the errors of writing.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
                Self::entry("clashes with another entry")
            }
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {
                Self::entry("has a name that no file can have")
            }
            _ => Self::Disk(error),
        }
    }
}

fn extract(
    mut archive: Archive,
    folder: &Path,
    links: Links,
    mut admit: impl FnMut(&Path, Bytes) -> Result<bool, String>,
) -> Result<Vec<Refused>> {
    let root = fs::create_dir_all(folder)
        .and_then(|()| folder.canonicalize())
        .cannot_at("create", folder)?;
    let mut refused = Vec::new();
    let mut refuse = |name: &Path, fault| match fault {
        Fault::Entry(why) => {
            refused.push(Refused { name: name.to_owned(), why });
            Ok(())
        }
        Fault::Disk(error) => Err(error).cannot_at("unpack", folder.join(name)),
    };
    let mut pending = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).cannot("read the zip")?;
        let (name, size) = (portable(entry.name_raw()), Bytes(entry.size()));
        let written = check_name(&name)
            .and_then(|()| admit(&name, size).map_err(Fault::Entry))
            .and_then(|wanted| match wanted {
                true => write_entry(&mut archive, index, &root.join(&name), links),
                false => Ok(None),
            });
        match written {
            Ok(link) => pending.extend(link.map(|target| (name, target))),
            Err(fault) => refuse(&name, fault)?,
        }
    }
    let mut made = Vec::new();
    for (name, target) in pending {
        match symlink(target, root.join(&name)) {
            Ok(()) => made.push(name),
            Err(error) => refuse(&name, error.into())?,
        }
    }
    // Only the file system can say where a chain of links ends.
    for name in made {
        let link = root.join(&name);
        if !link.canonicalize().is_ok_and(|target| target.starts_with(&root)) {
            fs::remove_file(&link).cannot_at("remove", &link)?;
            refuse(&name, Fault::entry("is a link to something that is not in the zip"))?;
        }
    }
    Ok(refused)
}

/// Keeps the name's bytes, whatever their encoding, but for the separator of Windows.
fn portable(name: &[u8]) -> PathBuf {
    let name: Vec<u8> = name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    OsStr::from_bytes(&name).into()
}

fn check_name(name: &Path) -> Result<(), Fault> {
    let drive = matches!(name.as_os_str().as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
    // Some archivers list the root itself, as `/`.
    if (name.has_root() && name != "/") || drive {
        Err(Fault::entry("has an absolute name"))
    } else if name.iter().any(|part| part == "..") {
        Err(Fault::entry("leads out of its folder"))
    } else if name.iter().count() > MAX_DEPTH {
        Err(Fault::Entry(format!("lies more than {MAX_DEPTH} folders deep")))
    } else {
        Ok(())
    }
}

/// Writes a file or a folder. For a link, makes the folder that holds it and returns its target.
fn write_entry(
    archive: &mut Archive,
    index: usize,
    path: &Path,
    links: Links,
) -> Result<Option<PathBuf>, Fault> {
    if path == "/" {
        return Ok(None);
    }
    let mut entry = archive.by_index(index).map_err(Fault::unreadable)?;
    if entry.is_dir() || path.as_os_str().as_bytes().ends_with(b"/") {
        fs::create_dir_all(path)?;
        return Ok(None);
    }
    if entry.is_symlink() && links == Links::Refuse {
        return Err(Fault::entry("is a link"));
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let size = entry.size();
    if entry.is_symlink() {
        let mut target = Vec::new();
        copy(&mut entry, &mut target, size.min(MAX_LINK_BYTES))?;
        return Ok(Some(portable(&target)));
    }
    let executable = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
    let mode = if executable { 0o755 } else { 0o644 };
    let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    if let Err(fault) = copy(&mut entry, &mut file, size) {
        fs::remove_file(path)?;
        return Err(fault);
    }
    Ok(None)
}

/// Unlike `io::copy`, tells a damaged entry from a full disk.
fn copy(from: &mut impl Read, to: &mut impl Write, mut left: u64) -> Result<(), Fault> {
    let mut buffer = [0; 1 << 15];
    loop {
        let count = from.read(&mut buffer).map_err(Fault::unreadable)?;
        if count == 0 {
            return Ok(());
        }
        left = (left.checked_sub(count as u64))
            .ok_or_else(|| Fault::entry("is larger than the zip says"))?;
        to.write_all(&buffer[..count])?;
    }
}

#[cfg(test)]
pub(crate) mod tests;
