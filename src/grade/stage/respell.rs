//! Giving a student's files the names by which their program knows them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;

use crate::grade::layout;
use crate::text::{nfd, to_unicode};

/// How much of one file, and of all together, is searched for the names of others.
const MAX_SEARCHED_FILE: u64 = 128 << 10;
const MAX_SEARCHED: usize = 2 << 20;

/// Takes Canvas's numbers off these files. A number stays where it is the student's own: another
/// file uses the name, or two files would come to one name.
pub(super) fn unnumber(folder: &Path, names: &[&str]) -> io::Result<()> {
    let originals: Vec<_> = names.iter().map(|name| layout::unnumbered(name)).collect();
    let mut renames = Vec::new();
    for (name, original) in names.iter().zip(&originals) {
        let Some(original) = original else { continue };
        let others = text_of(folder, names.iter().filter(|other| *other != name));
        let is_used = memmem::find(&others, name.as_bytes()).is_some();
        let is_alone = originals.iter().flatten().filter(|other| *other == original).count() == 1;
        let (from, to) = (folder.join(name), folder.join(original));
        if is_alone && !is_used && from.exists() && !to.exists() {
            renames.push((from, to));
        }
    }
    renames.iter().try_for_each(|(from, to)| fs::rename(from, to))
}

/// On macOS both Unicode forms of a name open the file. Here only one does, so a file whose name is
/// quoted in the decomposed form, and never in the composed one, takes that form.
pub(super) fn follow_sources(folder: &Path, paths: &[String]) -> io::Result<()> {
    if paths.iter().all(|path| path.is_ascii()) {
        return Ok(());
    }
    let text = text_of(folder, paths);
    let is_quoted = |name: &str| {
        let ends = memmem::find_iter(&text, name).map(|start| start + name.len());
        ends.into_iter().any(|end| matches!(text.get(end), Some(b'"' | b'\'')))
    };
    for path in paths {
        let name = path.rsplit('/').next().unwrap_or(path);
        let decomposed = nfd(name);
        if decomposed != name && is_quoted(&decomposed) && !is_quoted(name) {
            let from = folder.join(path);
            fs::rename(&from, from.with_file_name(decomposed))?;
        }
    }
    Ok(())
}

/// Whether the other files never mention the one at `path`, and could be naming it differently.
pub(super) fn may_go_by_another_name(folder: &Path, path: &str, all: &[String]) -> bool {
    let stem = Path::new(path).file_stem().unwrap_or_default();
    if stem.is_ascii() {
        return false;
    }
    let others = text_of(folder, all.iter().filter(|other| *other != path));
    !others.is_ascii() && !to_unicode(&others, None).contains(&*stem.to_string_lossy())
}

pub(super) fn text_of(folder: &Path, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    let mut text = Vec::new();
    for path in paths {
        let start = text.len();
        let file = File::open(folder.join(path));
        let read = file.and_then(|file| file.take(MAX_SEARCHED_FILE).read_to_end(&mut text));
        if read.is_err() || text[start..].contains(&0) {
            text.truncate(start);
        }
        if text.len() > MAX_SEARCHED {
            break;
        }
    }
    text
}
