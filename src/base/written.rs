//! The record of what the grader wrote in a folder whose files it cannot tell by their content.
//!
//! Each line has a file's name and a hash of its content. It is added before the file is written,
//! so the record stays true if the grader is killed, and several shards can add to it at once.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::base::text::ByteString;
use crate::error::{Context, Result};
use crate::platform::os_str;

const RECORD: &str = ".grader-written";
/// The record is rewritten once more of its lines than this are out of date.
const MAX_STALE_LINES: usize = 10_000;

/// The names of the files that are still as the grader wrote them. `None` if there is no record.
pub fn unchanged_in(folder: &Path) -> Result<Option<HashSet<PathBuf>>> {
    let path = folder.join(RECORD);
    let Ok(text) = fs::read_to_string(&path) else { return Ok(None) };
    let mut recorded = BTreeMap::<PathBuf, HashSet<String>>::new();
    for (name, hash) in text.lines().flat_map(serde_json::from_str::<(ByteString, String)>) {
        recorded.entry(os_str(&name).into()).or_default().insert(hash);
    }
    let (mut names, mut current_lines) = (HashSet::new(), String::new());
    for (name, hashes) in recorded {
        let file = folder.join(&name);
        if is_plain(&name)
            && file.is_file()
            && let Ok(content) = Digest::of_file(&file)
            && hashes.contains(&content.to_string())
        {
            current_lines += &line(&name, content);
            names.insert(name);
        }
    }
    if text.lines().count() > names.len() + MAX_STALE_LINES {
        atomic::write(&path, |out| out.write_all(current_lines.as_bytes()))?;
    }
    Ok(Some(names))
}

/// Whether a name from a stored list stays inside its folder.
pub fn is_plain(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Records that a file with this content is the grader's.
pub fn record(folder: &Path, name: &Path, content: Digest) -> Result<()> {
    let path = folder.join(RECORD);
    fs::create_dir_all(folder)
        .and_then(|()| File::options().append(true).create(true).open(&path))
        .and_then(|mut file| file.write_all(line(name, content).as_bytes()))
        .cannot_at("write", &path)
}

/// Records a file and writes it. `content` is the hash of what `fill` writes.
pub fn write(
    folder: &Path,
    name: &Path,
    content: Digest,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    record(folder, name, content)?;
    atomic::replace(&folder.join(name), fill)
}

fn line(name: &Path, content: Digest) -> String {
    format!("{}\n", serde_json::json!([ByteString::from(name), content.to_string()]))
}
