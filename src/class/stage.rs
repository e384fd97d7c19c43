//! One student's files, copied into one folder under their own names, with their zips opened.
//!
//! What is fingerprinted and what is built are both this copy, so they cannot differ. It holds no
//! link, and nothing that may be run where it lies. A failure is a phrase for a person.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::layout;
use crate::archive::{self, Budget, Links};
use crate::program::is_litter;
use crate::units::Bytes;

/// What one student's files may come to, unpacked.
const LARGEST_WORK: Bytes = Bytes::mib(256);
const MOST_ENTRIES: u64 = 20_000;
/// How deep zips may lie in zips.
const MOST_NESTED: usize = 5;
/// A larger file, such as a video, is no source. It is copied only if it is a zip.
const LARGEST_COPIED: Bytes = Bytes::mib(32);

/// The file that marks a Python environment, which is large and holds links.
const ENVIRONMENT: &str = "pyvenv.cfg";

pub(super) fn budget() -> Budget {
    Budget::new(LARGEST_WORK, MOST_ENTRIES)
}

/// The entries of one zip that are not worth unpacking.
pub(super) struct Clutter {
    environments: BTreeSet<PathBuf>,
}

impl Clutter {
    pub fn among(names: &[PathBuf]) -> Self {
        let marks = names.iter().filter(|name| name.ends_with(ENVIRONMENT));
        let folders = marks.filter_map(|mark| mark.parent()).filter(|it| it.file_name().is_some());
        Self { environments: folders.map(Into::into).collect() }
    }

    pub fn holds(&self, name: &Path) -> bool {
        name.components().any(|part| matches!(part, Component::Normal(part) if is_litter(part)))
            || name.ancestors().any(|folder| self.environments.contains(folder))
    }
}

/// `path` and all below it but for clutter, in order. No link is followed.
pub(super) fn files(path: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let wanted = |entry: &DirEntry| {
        let is_environment = entry.file_type().is_dir() && entry.path().join(ENVIRONMENT).exists();
        entry.depth() == 0 || !(is_litter(entry.file_name()) || is_environment)
    };
    let walk = WalkDir::new(path).follow_root_links(false).sort_by_file_name();
    walk.into_iter().filter_entry(wanted)
}

/// A folder that is being filled.
pub(super) struct Stage<'a> {
    folder: &'a Path,
    budget: Budget,
}

impl<'a> Stage<'a> {
    pub fn new(folder: &'a Path) -> Result<Self, String> {
        fs::create_dir(folder).map_err(not_copied)?;
        Ok(Self { folder, budget: budget() })
    }

    /// Copies a file under this name or, given no name, the content of a folder.
    pub fn add(&mut self, path: &Path, name: &str) -> Result<(), String> {
        copy_tree(path, &self.folder.join(name), &mut self.budget)
    }

    /// `uploads` are the files that Canvas may have numbered.
    pub fn finish(mut self, uploads: &[&String]) -> Result<(), String> {
        restore_names(self.folder, uploads).map_err(not_copied)?;
        open_zips(self.folder, self.folder, &mut self.budget, 0)
    }
}

fn not_copied(error: io::Error) -> String {
    format!("it cannot be copied: {error}")
}

fn copy_tree(from: &Path, to: &Path, budget: &mut Budget) -> Result<(), String> {
    for entry in files(from) {
        let entry = entry.map_err(|error| format!("it cannot be read: {error}"))?;
        let (path, kind) = (entry.path(), entry.file_type());
        let inside = path.strip_prefix(from).unwrap_or(path);
        let shown = if entry.depth() == 0 { entry.file_name().as_ref() } else { inside };
        let fault = |why: &str| format!("`{}` {why}", shown.display());
        let stays =
            |(own, target): (PathBuf, PathBuf)| entry.depth() > 0 && target.starts_with(own);
        if kind.is_symlink()
            && !from.canonicalize().ok().zip(path.canonicalize().ok()).is_some_and(stays)
        {
            return Err(fault("is a link to something outside the submission"));
        }
        let Some(size) = path.metadata().ok().filter(|it| it.is_file()).map(|it| Bytes(it.len()))
        else {
            continue;
        };
        if size > LARGEST_COPIED && !is_zip(path) {
            continue;
        }
        budget.charge(size).map_err(|why| fault(&why))?;
        let copy = if entry.depth() == 0 { to.to_owned() } else { to.join(inside) };
        copy_file(path, &copy).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => fault("has the name of another of their files"),
            _ => fault(&format!("cannot be copied: {error}")),
        })?;
    }
    Ok(())
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    io::copy(&mut File::open(from)?, &mut File::create_new(to)?).map(drop)
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// Takes Canvas's numbers off these files. A number stays where it is the student's own: another
/// file uses the name, or two files would come to one name.
fn restore_names(folder: &Path, names: &[&String]) -> io::Result<()> {
    let originals: Vec<_> = names.iter().map(|name| layout::unnumbered(name)).collect();
    let mut renames = Vec::new();
    for (name, original) in names.iter().zip(&originals) {
        let Some(original) = original else { continue };
        let uses_it = |other: &&String| {
            let text = fs::read(folder.join(other)).unwrap_or_default();
            other != name && memchr::memmem::find(&text, name.as_bytes()).is_some()
        };
        let is_alone = originals.iter().flatten().filter(|other| *other == original).count() == 1;
        if is_alone && !folder.join(original).exists() && !names.iter().any(uses_it) {
            renames.push((folder.join(name), folder.join(original)));
        }
    }
    renames.iter().filter(|(from, _)| from.exists()).try_for_each(|(from, to)| fs::rename(from, to))
}

/// Replaces each zip in `folder` by a folder of the same name.
fn open_zips(root: &Path, folder: &Path, budget: &mut Budget, depth: usize) -> Result<(), String> {
    let found = files(folder).flatten().filter(|entry| entry.file_type().is_file());
    for path in found.map(DirEntry::into_path).collect::<Vec<_>>() {
        let shown = path.strip_prefix(root).unwrap_or(&path).display();
        let failed = |error: io::Error| format!("`{shown}` cannot be unpacked: {error}");
        if depth > 0 {
            fs::set_permissions(&path, Permissions::from_mode(0o644)).map_err(failed)?;
        }
        if !is_zip(&path) {
            continue;
        }
        if depth == MOST_NESTED {
            return Err(format!("`{shown}` lies more than {MOST_NESTED} zips deep"));
        }
        let zip = root.with_extension("zip");
        fs::rename(&path, &zip).map_err(failed)?;
        let refused = archive::names(&zip).and_then(|names| {
            let clutter = Clutter::among(&names);
            archive::unpack(&zip, &path, Links::Refuse, |name, size| match clutter.holds(name) {
                true => Ok(false),
                false => budget.charge(size).map(|()| true),
            })
        });
        fs::remove_file(&zip).map_err(failed)?;
        if let Some(entry) = refused.map_err(|error| format!("`{shown}`: {}", error.cause))?.first()
        {
            return Err(format!("`{}` in `{shown}` {}", entry.name.display(), entry.why));
        }
        open_zips(root, &path, budget, depth + 1)?;
    }
    Ok(())
}
