//! The folder that a grading writes to.
//!
//! It belongs to one assignment. One grader at a time writes a whole class's files, and one each
//! shard's. A file that would not change is not touched.

mod ledger;
mod owner;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use self::ledger::{LedgerFile, OutLedger};
use crate::base::atomic;
use crate::error::{Context, Error, Result};
use crate::judge::schedule::ResultCache;
use crate::results::Shard;

/// The grader's own files, within the folder.
const STATE: &str = ".grader";

pub struct OutFolder {
    pub path: PathBuf,
    pub shard: Option<Shard>,
    _lock: File,
}

impl OutFolder {
    /// Creates the folder, and takes its lock or that of a shard.
    pub fn open(path: &Path, shard: Option<Shard>) -> Result<Self> {
        let suffix = suffix(shard);
        let state = path.join(STATE);
        let lock = fs::create_dir_all(&state)
            .and_then(|()| {
                File::options()
                    .read(true)
                    .append(true)
                    .create(true)
                    .open(state.join(format!("lock{suffix}")))
            })
            .cannot_at("write in this folder", path)?;
        // Some clusters' file systems have no locks. Their shards still write separate files.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let error = Error::new("another grader is at work in this folder").in_file(path);
            return Err(error.advise("wait for it to finish, or choose another folder with --out"));
        }
        Ok(Self { path: path.into(), shard, _lock: lock })
    }

    /// The ids in the last gradebook that was written to `path`.
    pub fn last_ids(path: &Path) -> BTreeSet<String> {
        LedgerFile::read(path).scores.into_keys().collect()
    }

    /// The hash of each editable file that the last grading wrote to `path`, by its name.
    pub fn listed_files(path: &Path) -> BTreeMap<String, String> {
        LedgerFile::read(path).files
    }

    pub(super) fn is_one(path: &Path) -> bool {
        // Another tool may have a folder of that name in a student's work.
        path.join(STATE).join("lock").is_file()
    }

    pub fn result_cache(&self, fresh: bool) -> Result<ResultCache> {
        ResultCache::open(
            self.path.join(STATE).join(format!("journal{}.jsonl", suffix(self.shard))),
            fresh,
        )
    }

    pub fn results_name(shard: Option<Shard>) -> String {
        format!("results{}.json", suffix(shard))
    }

    /// Writes a file that is for reading only. `fill` may be called twice.
    pub fn write(&self, name: &str, fill: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path = self.path.join(name);
        let is_same = || {
            let mut same = SameAsFile(BufReader::with_capacity(1 << 16, File::open(&path)?));
            fill(&mut same)?;
            io::Result::Ok(same.0.fill_buf()?.is_empty())
        };
        if is_same().unwrap_or(false) { Ok(()) } else { atomic::write(&path, fill) }
    }

    /// Writes a longer version of a person's file. The one before stays among the grader's own.
    pub fn extend(
        &self,
        name: &str,
        fill: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if let Ok(before) = fs::read(self.path.join(name)) {
            self.write(&format!("{STATE}/{name}"), |out| out.write_all(&before))?;
        }
        self.write(name, fill)
    }

    pub fn ledger(&self) -> OutLedger<'_> {
        OutLedger::new(self)
    }
}

/// What sets a shard's files apart, such as `-2-of-8`.
fn suffix(shard: Option<Shard>) -> String {
    shard.map_or(String::new(), |Shard { number, of }| format!("-{number}-of-{of}"))
}

/// Fails at the first byte that is not the file's.
struct SameAsFile(BufReader<File>);

impl Write for SameAsFile {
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
