//! The folder that a grading writes to.
//!
//! One grader at a time writes a whole class's files, and one each shard's. A file that would not
//! change is not touched, and a file that a person has edited is never overwritten or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::journal::Journal;
use crate::atomic;
use crate::error::{Context, Error, Result};
use crate::judge::{Moved, Shard, Submission};
use crate::program::hex;

/// The grader's own files, within the folder.
const STATE: &str = ".grader";

pub struct OutFolder {
    pub path: PathBuf,
    /// What sets a shard's files apart, such as `-2-of-8`.
    suffix: String,
    _lock: File,
}

impl OutFolder {
    /// Creates the folder, and takes its lock or that of a shard.
    pub fn open(path: &Path, shard: Option<Shard>) -> Result<Self> {
        let suffix = shard.map(|it| format!("-{}-of-{}", it.number, it.of)).unwrap_or_default();
        let state = path.join(STATE);
        let lock = fs::create_dir_all(&state)
            .and_then(|()| {
                File::options().append(true).create(true).open(state.join(format!("lock{suffix}")))
            })
            .cannot_at("write in this folder", path)?;
        // Some clusters' file systems have no locks. Their shards still write separate files.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let error = Error::new("another grader is at work in this folder").in_file(path);
            return Err(error.advise("wait for it to finish, or choose another folder with --out"));
        }
        Ok(Self { path: path.into(), suffix, _lock: lock })
    }

    /// The ids in the last gradebook that was written to `path`.
    pub fn last_ids(path: &Path) -> BTreeSet<String> {
        Written::read(path).scores.into_keys().collect()
    }

    pub(super) fn is_one(path: &Path) -> bool {
        path.join(STATE).is_dir()
    }

    pub fn journal(&self, fresh: bool) -> Result<Journal> {
        Journal::open(self.path.join(STATE).join(format!("journal{}.jsonl", self.suffix)), fresh)
    }

    pub fn results_name(&self) -> String {
        format!("results{}.json", self.suffix)
    }

    /// Writes a file that is for reading only. `fill` may be called twice.
    pub fn write(&self, name: &str, fill: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path = self.path.join(name);
        let is_same = || {
            let mut same = Same(BufReader::with_capacity(1 << 16, File::open(&path)?));
            fill(&mut same)?;
            io::Result::Ok(same.0.fill_buf()?.is_empty())
        };
        if is_same().unwrap_or(false) { Ok(()) } else { atomic::write(&path, fill) }
    }

    pub fn ledger(&self) -> Ledger<'_> {
        let before = Written::read(&self.path);
        Ledger { out: self, before, now: Written::default(), set_aside: Vec::new() }
    }
}

/// Fails at the first byte that is not the file's.
struct Same(BufReader<File>);

impl Write for Same {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stored = self.0.fill_buf()?;
        let count = stored.len().min(bytes.len());
        if stored[..count] != bytes[..count] {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.0.consume(count);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes the files that people edit, and remembers what they held.
pub struct Ledger<'a> {
    out: &'a OutFolder,
    before: Written,
    now: Written,
    set_aside: Vec<(PathBuf, PathBuf)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Written {
    /// The hash of each file, by its name.
    files: BTreeMap<String, String>,
    scores: BTreeMap<String, Option<f64>>,
}

impl Written {
    fn read(folder: &Path) -> Self {
        let stored = fs::read(folder.join(Ledger::name())).unwrap_or_default();
        serde_json::from_slice(&stored).unwrap_or_default()
    }
}

impl Ledger<'_> {
    fn name() -> String {
        format!("{STATE}/written.json")
    }

    /// Marks the students whose score is not that of the folder's last gradebook.
    pub fn note_scores(&mut self, students: &mut [Submission]) {
        for student in students {
            let from = self.before.scores.get(&student.id).copied();
            student.moved = from.filter(|&from| from != student.score).map(|from| Moved { from });
            self.now.scores.insert(student.id.clone(), student.score);
        }
    }

    /// The students of the last gradebook whose scores have not been noted.
    pub fn vanished(&self) -> Vec<String> {
        self.before.scores.keys().filter(|id| !self.now.scores.contains_key(*id)).cloned().collect()
    }

    /// Whether the last grading wrote this file, and it is still there.
    pub fn has(&self, name: &str) -> bool {
        self.before.files.contains_key(name) && self.out.path.join(name).exists()
    }

    pub fn write(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let (path, mut content) = (self.out.path.join(name), Vec::new());
        fill(&mut content).cannot_at("write", &path)?;
        self.now.files.insert(name.into(), hash(&content));
        match self.read(name)? {
            Some(old) if old == content => return Ok(()),
            Some(old) => self.keep_if_edited(name, &old)?,
            None => {}
        }
        atomic::write(&path, |out| out.write_all(&content))
    }

    /// Removes what an earlier grading wrote and this one did not, since it is out of date.
    /// Returns each file that had been edited, and where it is now.
    pub fn close(mut self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let gone = self.before.files.keys().filter(|name| !self.now.files.contains_key(*name));
        for name in gone.cloned().collect::<Vec<_>>() {
            let Some(old) = self.read(&name)? else { continue };
            self.keep_if_edited(&name, &old)?;
            let path = self.out.path.join(&name);
            fs::remove_file(&path).cannot_at("remove", &path)?;
        }
        self.out.write(&Self::name(), |out| Ok(serde_json::to_writer(out, &self.now)?))?;
        Ok(self.set_aside)
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.out.path.join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).cannot_at("read", &path),
        }
    }

    /// The copy goes to the top of the folder, so that `feedback` has one file for each student.
    fn keep_if_edited(&mut self, name: &str, content: &[u8]) -> Result<()> {
        if self.before.files.get(name) == Some(&hash(content)) {
            return Ok(());
        }
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let stem = stem.replace('/', "-");
        let mut copy = self.out.path.join(format!("{stem}.edited.{extension}"));
        for number in 2.. {
            if !copy.exists() {
                break;
            }
            copy.set_file_name(format!("{stem}.edited-{number}.{extension}"));
        }
        atomic::create(&copy, |out| out.write_all(content))?;
        self.set_aside.push((self.out.path.join(name), copy));
        Ok(())
    }
}

fn hash(content: &[u8]) -> String {
    hex(blake3::hash(content))
}
