//! Listing the files below a folder, with a `stat` for links only.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::layout::{LAYOUTS, Parts};
use crate::problem::case::{Irregular, Irregularity};
use crate::program::is_litter;
use crate::text::Raw;

#[derive(Default)]
pub struct Listing {
    /// Paths below the root, in no order.
    pub files: Vec<Box<[u8]>>,
    pub irregularities: Vec<Irregularity>,
    /// The canonical folders that links lead into.
    pub linked: BTreeSet<PathBuf>,
}

/// Litter, and editors' backups.
pub fn is_clutter(name: &OsStr) -> bool {
    let bytes = name.as_bytes();
    is_litter(name)
        || matches!(bytes, [.., b'~'] | [b'#', .., b'#'])
        || [&b".bak"[..], b".orig", b".swp"].iter().any(|end| bytes.ends_with(end))
}

/// Lists the files below `root`, following links, but not entering what `skip` accepts.
pub fn list(root: &Path, skip: impl Fn(&Path) -> bool) -> Listing {
    let mut listing = Listing::default();
    let unwanted = |path: &Path| path.file_name().is_some_and(is_clutter) || skip(path);
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    for entry in walk.filter_entry(|it| !is_clutter(it.file_name()) && !skip(it.relative_path())) {
        match entry {
            Ok(entry) => {
                if entry.path_is_symlink()
                    && let Ok(mut target) = entry.path().canonicalize()
                {
                    if !entry.file_type().is_dir() {
                        target.pop();
                    }
                    listing.linked.insert(target);
                }
                if entry.file_type().is_file() {
                    listing.files.push(entry.relative_path().as_os_str().as_bytes().into());
                }
            }
            Err(error) => {
                let path = error.path().unwrap_or(root);
                let relative = path.strip_prefix(root).unwrap_or(path);
                if !unwanted(relative) {
                    listing.irregularities.extend(irregularity(&error, path, relative));
                }
            }
        }
    }
    listing
}

/// What a failure to walk means, unless it concerns a link that cannot be a case or a folder.
fn irregularity(error: &walkdir::Error, path: &Path, relative: &Path) -> Option<Irregularity> {
    let parts = Parts::new(relative.as_os_str().as_bytes());
    let layout = LAYOUTS.into_iter().find(|layout| layout.read(&parts).is_some());
    let kind = match error.io_error() {
        None => Irregular::LinkLoop,
        Some(cause) if cause.raw_os_error() == Some(libc::ELOOP) => Irregular::LinkLoop,
        Some(cause) if cause.kind() == ErrorKind::NotFound && path.is_symlink() => {
            if layout.is_none() && !parts.extension.is_empty() {
                return None;
            }
            Irregular::DanglingLink
        }
        Some(cause) => Irregular::Unreadable { cause: cause.to_string() },
    };
    let name = match layout {
        Some(layout) => parts.case_name(layout),
        None => relative.as_os_str().as_bytes().to_vec(),
    };
    Some(Irregularity { path: path.to_owned(), name: Raw(name), kind })
}
