//! Results that were found before: one line for each, written as soon as it is known.
//!
//! A line is a key and a JSON value. One that does not parse, as a kill may leave the last, is as
//! if it had never been written. Only the lines' places are held in memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::error::{Context, Result};
use crate::judge::lock;

/// A key is this many hex digits.
const KEY_LENGTH: usize = 32;

pub struct ResultCache {
    path: PathBuf,
    file: Mutex<File>,
    /// The last line of each key, as the file was when it was opened.
    lines: HashMap<[u8; KEY_LENGTH], CachedLine>,
    opened_length: u64,
    failure: OnceLock<io::Error>,
}

struct CachedLine {
    start: u64,
    length: usize,
    used: AtomicBool,
}

impl ResultCache {
    /// A `fresh` cache forgets all that it held.
    pub fn open(path: PathBuf, fresh: bool) -> Result<Self> {
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(&path)?;
            if fresh {
                file.set_len(0)?;
            }
            let (mut lines, mut start, mut line) = (HashMap::new(), 0, Vec::new());
            let mut reader = BufReader::with_capacity(1 << 16, file.try_clone()?);
            while let length @ 1.. = reader.read_until(b'\n', &mut line)? {
                if !line.ends_with(b"\n") {
                    file.write_all(b"\n")?;
                } else if let Some(key) = line.first_chunk() {
                    lines.insert(*key, CachedLine { start, length, used: AtomicBool::new(false) });
                }
                start += length as u64;
                line.clear();
            }
            io::Result::Ok((file, lines, start))
        };
        let (file, lines, opened_length) = open().cannot_at("write", &path)?;
        Ok(Self { path, file: Mutex::new(file), lines, opened_length, failure: OnceLock::new() })
    }

    /// What an earlier command put under this key.
    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let key = key.to_string();
        let line = self.lines.get(key.as_bytes())?;
        let text = self.read(line).ok()?;
        // Another grader may have replaced the file's content since it was opened.
        let value = serde_json::from_slice(text.strip_prefix(key.as_bytes())?).ok()?;
        line.used.store(true, Relaxed);
        Some(value)
    }

    /// A failure to write is kept for [`Self::close`].
    pub fn put(&self, key: Digest, value: &impl Serialize) {
        let write = || {
            let mut line = format!("{key} ").into_bytes();
            serde_json::to_writer(&mut line, value)?;
            line.push(b'\n');
            lock(&self.file).write_all(&line)
        };
        if let Err(error) = write() {
            let _ = self.failure.set(error);
        }
    }

    /// What is kept under this key, or else what `find` gives, which is then kept.
    pub fn get_or_put<T: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        find: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or_else(|| find().inspect(|found| self.put(key, found)), Ok)
    }

    /// Makes sure that no later command gets a value for this key.
    pub fn forget(&self, key: Digest) {
        self.put(key, &"forgotten");
    }

    /// With `tidy`, the lines that were not asked for are dropped. A command that was stopped, or
    /// did only part of the work, must keep them.
    pub fn close(mut self, tidy: bool) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err).cannot_at("write", &self.path)?;
        let mut used: Vec<_> = self.lines.values().filter(|line| line.used.load(Relaxed)).collect();
        if !tidy || used.iter().map(|line| line.length as u64).sum::<u64>() == self.opened_length {
            return Ok(());
        }
        used.sort_unstable_by_key(|line| line.start);
        atomic::write(&self.path, |out| {
            for line in used {
                out.write_all(&self.read(line)?)?;
            }
            let mut file = lock(&self.file);
            file.seek(SeekFrom::Start(self.opened_length))?;
            io::copy(&mut *file, out).map(drop)
        })
    }

    fn read(&self, line: &CachedLine) -> io::Result<Vec<u8>> {
        let (mut file, mut text) = (lock(&self.file), vec![0; line.length]);
        file.seek(SeekFrom::Start(line.start))?;
        file.read_exact(&mut text)?;
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_last_while_they_are_asked_for_and_a_cut_line_is_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("results");
        let open = || ResultCache::open(path.clone(), false).unwrap();
        let [kept, unused, forgotten, cut, new] = [0, 1, 2, 3, 4].map(|key| Digest::of(&key));
        let cache = open();
        for key in [kept, unused, forgotten] {
            cache.put(key, &1);
        }
        cache.forget(forgotten);
        cache.put(cut, &1234);
        cache.close(true).unwrap();
        let text = std::fs::read(&path).unwrap();
        std::fs::write(&path, &text[..text.len() - 2]).unwrap();

        let cache = open();
        assert_eq!([kept, forgotten, cut].map(|key| cache.get(key)), [Some(1), None, None]);
        cache.put(new, &2);
        cache.close(true).unwrap();
        assert_eq!([kept, unused, new].map(|key| open().get(key)), [Some(1), None, Some(2)]);
        assert_eq!(ResultCache::open(path.clone(), true).unwrap().get::<u8>(kept), None);
    }
}
