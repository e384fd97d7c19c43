//! What gradings have found out, one JSON line for each fact, written as soon as it is known.
//!
//! A line that does not parse, as a kill may leave the last one, is as if it had never been
//! written. Only the holder of the out folder's lock opens the file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use crate::atomic;
use crate::error::{Context, Result};
use crate::judge::{CaseResult, Finding, StatedLimits};
use crate::text::Raw;

/// Each is written with the key of a student's program, or of the checks. `R` is a case's result,
/// borrowed for writing.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fact<R = CaseResult> {
    Checked(Vec<Finding>),
    Built(StatedLimits),
    Rejected(Raw),
    /// With the case's key.
    Case(String, R),
    /// With the key of all cases.
    Diagnosis(String, Option<String>),
}

pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    /// The numbers of the lines that this grading had no use for, in order.
    stale: Vec<usize>,
    failure: OnceLock<io::Error>,
}

impl Journal {
    /// A `fresh` journal forgets all that it held.
    pub(super) fn open(path: PathBuf, fresh: bool) -> Result<Self> {
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(&path)?;
            if fresh {
                file.set_len(0)?;
            }
            let mut last = [b'\n'];
            file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
            if last != *b"\n" {
                file.write_all(b"\n")?;
            }
            io::Result::Ok(file)
        };
        let file = Mutex::new(open().cannot_at("write", &path)?);
        Ok(Self { path, file, stale: Vec::new(), failure: OnceLock::new() })
    }

    /// Offers each fact to `take`, which says whether it still holds.
    pub(super) fn recall(&mut self, mut take: impl FnMut(&str, Fact) -> bool) -> Result<()> {
        for (number, line) in self.lines().cannot_at("read", &self.path)?.enumerate() {
            let line = line.cannot_at("read", &self.path)?;
            if !serde_json::from_slice(&line).is_ok_and(|(key, fact)| take(key, fact)) {
                self.stale.push(number);
            }
        }
        Ok(())
    }

    /// A failure to write is kept for [`Self::close`].
    pub(super) fn note(&self, key: &str, fact: &Fact<&CaseResult>) {
        let write = || {
            let mut line = serde_json::to_vec(&(key, fact))?;
            line.push(b'\n');
            self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(&line)
        };
        if let Err(error) = write() {
            let _ = self.failure.set(error);
        }
    }

    /// Only a `complete` grading drops the stale lines: one that was stopped may have been started
    /// with the wrong flags.
    pub(super) fn close(mut self, complete: bool) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err).cannot_at("write", &self.path)?;
        if !complete || self.stale.is_empty() {
            return Ok(());
        }
        atomic::write(&self.path, |out| {
            for (number, line) in self.lines()?.enumerate() {
                if self.stale.binary_search(&number).is_err() {
                    out.write_all(&line?)?;
                    out.write_all(b"\n")?;
                }
            }
            Ok(())
        })
    }

    fn lines(&self) -> io::Result<io::Split<BufReader<File>>> {
        Ok(BufReader::with_capacity(1 << 16, File::open(&self.path)?).split(b'\n'))
    }
}
