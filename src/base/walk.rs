//! Listing a small folder, as is done for each case that has files.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::error::{Context, Result};

/// All that is below a folder, with links followed, in order, and each folder before its content.
pub fn entries_below(folder: &Path) -> Result<Vec<DirEntry>> {
    let list = |follows: bool| {
        let walk = WalkDir::new(folder).min_depth(1).follow_links(follows).sort_by_file_name();
        walk.into_iter().collect::<Result<Vec<_>, _>>().cannot_at("read", folder)
    };
    // To notice loops, a walk that follows links first opens every folder up to the root.
    let entries = list(false)?;
    if entries.iter().any(DirEntry::path_is_symlink) { list(true) } else { Ok(entries) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_followed_at_the_top_and_below_it() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        ["real", "holder"].iter().for_each(|name| std::fs::create_dir(at(name)).unwrap());
        std::fs::write(at("real/data"), "").unwrap();
        std::os::unix::fs::symlink("../real", at("holder/link")).unwrap();
        let names = |name| {
            let entries = entries_below(&at(name)).unwrap();
            Vec::from_iter(entries.iter().map(|entry| entry.relative_path().display().to_string()))
        };
        assert_eq!(names("holder/link"), ["data"]);
        assert_eq!(names("holder"), ["link", "link/data"]);
    }
}
