//! What a folder holds, and where one path lies in another. Links are resolved, and a path that
//! does not exist lies nowhere.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::discover::natural_key;
use crate::base::junk::{is_document_or_product, is_junk_or_backup};
use crate::error::{Context, Result};

pub(super) fn or_dot(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Where `path` lies in `folder`, if it does.
pub(super) fn path_within(path: &Path, folder: &Path) -> Option<PathBuf> {
    let (path, folder) = (path.canonicalize().ok()?, folder.canonicalize().ok()?);
    path.strip_prefix(folder).ok().map(Path::to_owned)
}

pub fn is_within(path: &Path, folder: &Path) -> bool {
    path_within(path, folder).is_some()
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    path_within(a, b).is_some_and(|rest| rest.as_os_str().is_empty())
}

/// What a folder holds, in natural order and without clutter. A missing folder holds nothing.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        listing => listing.cannot_at("read", folder)?,
    };
    let paths = listing.map(|entry| entry.map(|entry| entry.path()));
    let mut paths = paths.collect::<Result<Vec<_>, _>>().cannot_at("read", folder)?;
    paths.retain(|path| !path.file_name().is_some_and(is_junk_or_backup));
    paths.sort_by_cached_key(|path| natural_key(path.as_os_str().as_encoded_bytes()));
    Ok(paths)
}

/// The entries of a folder that may be programs: not notes, data, headers or build products.
pub(super) fn programs(folder: &Path) -> Result<Vec<PathBuf>> {
    const DATA: [&str; 9] = ["txt", "yaml", "desc", "in", "out", "ans", "h", "hpp", "disabled"];
    let is_data = |path: &Path| DATA.iter().any(|known| path.extension() == Some(known.as_ref()));
    let mut paths = entries(folder)?;
    paths.retain(|path| !is_data(path) && !is_document_or_product(path));
    Ok(paths)
}

/// The `cases` folder in `base`, if there is one.
pub(super) fn usual_cases(base: &Path) -> Option<PathBuf> {
    Some(base.join("cases")).filter(|path| path.is_dir())
}

/// The canonical forms of the paths that exist, without those that lie inside another.
pub(super) fn outermost<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = paths.flat_map(Path::canonicalize).collect();
    paths.sort();
    paths.dedup_by(|path, kept| path.starts_with(kept));
    paths
}

/// The file at `path`, or those below it but for clutter. Links are followed.
pub fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !is_junk_or_backup(entry.file_name()))
    {
        let entry = entry.cannot_at("read", path)?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
