//! The files of a submission, without those that tools leave behind.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use walkdir::{DirEntry, WalkDir};

use crate::archive::ArchiveEntry;
use crate::base::junk::{is_folder_mark, is_generated_folder, is_junk};

/// `path` and all below it but for junk, in order. No link is followed.
pub(super) fn files(path: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let wanted = |entry: &DirEntry| {
        let is_generated = || entry.file_type().is_dir() && is_generated_folder(entry.path());
        entry.depth() == 0 || !(is_junk(entry.file_name()) || is_generated())
    };
    let walk = WalkDir::new(path).follow_root_links(false).sort_by_file_name();
    walk.into_iter().filter_entry(wanted)
}

/// The same for the entries of a zip, which all lie in the folder `top`.
pub(super) fn without_junk(entries: &[ArchiveEntry], top: &Path) -> Vec<ArchiveEntry> {
    let marks = entries.iter().filter(|entry| entry.name.file_name().is_some_and(is_folder_mark));
    let generated: BTreeSet<_> =
        marks.filter_map(|mark| mark.name.parent()).filter(|&folder| folder != top).collect();
    let is_junk_or_backup = |name: &Path| {
        let mut parts = name.strip_prefix(top).unwrap_or(name).components();
        parts.any(|part| matches!(part, Component::Normal(part) if is_junk(part)))
            || name.ancestors().any(|folder| generated.contains(folder))
    };
    entries.iter().filter(|entry| !is_junk_or_backup(&entry.name)).cloned().collect()
}
