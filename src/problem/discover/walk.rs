//! Listing the files below a folder, with a `stat` for links only.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::layout::{LAYOUTS, Parts};
use crate::base::junk::is_junk_or_backup;
use crate::base::text::ByteString;
use crate::problem::case::{IssueKind, LayoutIssue};

#[derive(Default)]
pub struct FileListing {
    /// Paths below the root, in no order.
    pub files: Vec<Box<[u8]>>,
    pub folders: Vec<Box<[u8]>>,
    pub issues: Vec<LayoutIssue>,
    /// The canonical folders that links lead into.
    pub linked: BTreeSet<PathBuf>,
}

/// Lists the files below `root`, following links, but not entering what `skip` accepts.
pub fn list(root: &Path, skip: impl Fn(&Path) -> bool) -> FileListing {
    let mut listing = FileListing::default();
    let unwanted = |path: &Path| path.file_name().is_some_and(is_junk_or_backup) || skip(path);
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    for entry in walk
        .filter_entry(|entry| !is_junk_or_backup(entry.file_name()) && !skip(entry.relative_path()))
    {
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
                let path = crate::platform::slashed(entry.relative_path());
                let path = path.as_os_str().as_encoded_bytes();
                if entry.file_type().is_file() {
                    listing.files.push(path.into());
                } else if entry.file_type().is_dir() {
                    listing.folders.push(path.into());
                }
            }
            Err(error) => {
                let path = error.path().unwrap_or(root);
                let relative = path.strip_prefix(root).unwrap_or(path);
                if !unwanted(relative) {
                    listing.issues.extend(issue(&error, path, relative));
                }
            }
        }
    }
    listing
}

/// What a failure to walk means, unless it concerns a link that cannot be a case or a folder.
fn issue(error: &walkdir::Error, path: &Path, relative: &Path) -> Option<LayoutIssue> {
    let parts = Parts::new(relative.as_os_str().as_encoded_bytes());
    let layout = LAYOUTS.into_iter().find(|layout| layout.read(&parts).is_some());
    let kind = match error.io_error() {
        None => IssueKind::LinkLoop,
        Some(cause) if crate::platform::is_link_loop(cause) => IssueKind::LinkLoop,
        Some(cause) if cause.kind() == ErrorKind::NotFound && path.is_symlink() => {
            if layout.is_none() && !parts.extension.is_empty() {
                return None;
            }
            IssueKind::DanglingLink
        }
        Some(cause) => IssueKind::Unreadable { cause: cause.to_string() },
    };
    let name = match layout {
        Some(layout) => parts.case_name(layout),
        None => relative.as_os_str().as_encoded_bytes().to_vec(),
    };
    Some(LayoutIssue { path: path.to_owned(), name: ByteString(name), kind })
}
