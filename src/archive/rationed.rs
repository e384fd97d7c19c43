//! A reader that gives only as many bytes as it is allowed, for libraries that keep an archive's
//! headers in memory.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) struct Rationed<R> {
    reader: R,
    allowance: ReadAllowance,
}

/// It can be changed after a library has taken the reader.
#[derive(Clone)]
pub(super) struct ReadAllowance(Arc<AtomicU64>);

impl ReadAllowance {
    pub fn new(bytes: u64) -> Self {
        Self(Arc::new(bytes.into()))
    }

    pub fn set(&self, bytes: u64) {
        self.0.store(bytes, Relaxed);
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Relaxed) == 0
    }

    pub fn ration<R>(&self, reader: R) -> Rationed<R> {
        Rationed { reader, allowance: self.clone() }
    }
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let left = self.allowance.0.load(Relaxed).checked_sub(count as u64);
        self.allowance.set(left.unwrap_or(0));
        left.map(|_| count).ok_or_else(|| io::Error::other("it has a header that is too long"))
    }
}

impl<R: Seek> Seek for Rationed<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}
