//! Giving a student's files the names by which their program knows them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::grade::layout;
use crate::program::declares_encoding;
use crate::text::{nfc, nfd, other_readings, to_unicode};

/// How much of one file, and of all together, is searched for the names of others.
const MAX_SEARCHED_FILE: u64 = 128 << 10;
const MAX_SEARCHED: usize = 2 << 20;
/// How many of a student's names are tried in other encodings.
const MAX_REREAD: usize = 500;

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

/// A file or folder whose name was misread.
pub(super) struct Reread {
    pub old: PathBuf,
    pub new: PathBuf,
    /// No source that could have spelt the name is itself in an encoding that had to be guessed.
    pub is_sure: bool,
}

/// A short name does not tell its encoding, but a source that uses it does. So a file or folder
/// that the student never mentions takes the one other reading of its name that they do.
pub(super) fn reread(folder: &Path, paths: &[String]) -> io::Result<Vec<Reread>> {
    let foreign = paths.iter().filter(|path| !path.is_ascii());
    let entries: BTreeSet<_> = foreign.flat_map(|path| Path::new(path).ancestors()).collect();
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    // A source that declares its encoding is built by that, and not as it is decoded here.
    let texts = texts_of(folder, paths).filter(|text| !text.is_ascii() && !declares_encoding(text));
    let (mut text, mut is_sure) = (String::new(), true);
    for bytes in texts {
        is_sure &= str::from_utf8(&bytes).is_ok();
        text += &(nfc(&to_unicode(&bytes, None)) + "\n");
    }
    let used: BTreeSet<_> = foreign_words(&text).collect();
    let is_used = |name: &str| foreign_words(name).all(|word| used.contains(word));
    // One letter of an alphabet may be a word by chance.
    let is_telling =
        |name: &str| text.contains(name) || foreign_words(name).any(|word| word.len() > 2);
    let mut renamed = Vec::new();
    // What a folder holds comes before the folder.
    for entry in entries.into_iter().rev().take(MAX_REREAD) {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        if used.is_empty() || is_used(&name) {
            continue;
        }
        let mut readings = other_readings(&name);
        readings.retain(|reading| is_used(reading) && is_telling(reading));
        let Some(right) = readings.first().filter(|_| readings.len() == 1) else { continue };
        let new = entry.with_file_name(right);
        if !folder.join(&new).exists() {
            fs::rename(folder.join(entry), folder.join(&new))?;
            renamed.push(Reread { old: entry.into(), new, is_sure });
        }
    }
    Ok(renamed)
}

/// The words that are not all ASCII. Digits part words, since a program may count through its files.
fn foreign_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphabetic());
    words.filter(|word| !word.is_ascii())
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
    texts_of(folder, paths).flatten().collect()
}

/// The start of each file that is text.
fn texts_of(
    folder: &Path,
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> impl Iterator<Item = Vec<u8>> {
    let texts = paths.into_iter().filter_map(move |path| {
        let mut text = Vec::new();
        File::open(folder.join(path)).ok()?.take(MAX_SEARCHED_FILE).read_to_end(&mut text).ok()?;
        (!text.contains(&0)).then_some(text)
    });
    let mut searched = 0;
    texts.take_while(move |text| {
        searched += text.len();
        searched <= MAX_SEARCHED
    })
}
