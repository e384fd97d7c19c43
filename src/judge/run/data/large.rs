//! Large files as they are fed. Each is inspected once, however many programs and tools read it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use rayon::prelude::*;

use super::{Data, TempFile};
use crate::error::Result;
use crate::judge::lock;
use crate::platform::{self, Stamp};
use crate::text::TextEncoding;
use crate::threads;
use crate::units::Bytes;

/// Past either of these, a clean copy is made anew for each run. Each copy keeps a file open.
const MAX_KEPT_SIZE: Bytes = Bytes::gib(1);
const MAX_KEPT_COPIES: usize = 256;

/// A file is searched in parts of this size, side by side if it has several.
const PART: u64 = 16 << 20;
/// Small enough to stay in the processor's cache between reading and searching.
const BLOCK: usize = 64 << 10;

static FINDINGS: Mutex<BTreeMap<PathBuf, Arc<Mutex<Option<Finding>>>>> =
    Mutex::new(BTreeMap::new());
/// With their sizes.
static KEPT: Mutex<Vec<(Arc<TempFile>, u64)>> = Mutex::new(Vec::new());

struct Finding {
    stamp: Stamp,
    saved: TextEncoding,
    /// `None` if the file is fed as it is.
    copy: Option<Weak<TempFile>>,
}

/// What `make` gives for the file at `path`, or gave when the file was last the same.
///
/// A copy lasts while it is in use. One that has to be made a second time is kept, so that a single
/// program does not fill the disk with copies that nobody wants again.
pub(super) fn fed(
    path: &Path,
    make: impl FnOnce() -> Result<(Data, TextEncoding)>,
) -> Result<(Data, TextEncoding)> {
    let slot = Arc::clone(lock(&FINDINGS).entry(path.into()).or_default());
    let (mut slot, stamp) = (lock(&slot), Stamp::of(path));
    let known = slot.as_ref().filter(|known| known.stamp == stamp);
    match known.map(|known| (known.copy.as_ref().map(Weak::upgrade), known.saved)) {
        Some((None, saved)) => return Ok((Data::File(path.into()), saved)),
        Some((Some(Some(copy)), saved)) => return Ok((Data::Temporary(copy), saved)),
        _ => {}
    }
    let (is_wanted_again, (data, saved)) = (known.is_some(), make()?);
    *slot = match &data {
        Data::File(_) => Some(Finding { stamp, saved, copy: None }),
        Data::Temporary(copy) => {
            let (size, mut kept) = (data.size()?, lock(&KEPT));
            let total = size + kept.iter().map(|(_, size)| size).sum::<u64>();
            if is_wanted_again && kept.len() < MAX_KEPT_COPIES && total <= MAX_KEPT_SIZE.0 {
                kept.push((Arc::clone(copy), size));
            }
            Some(Finding { stamp, saved, copy: Some(Arc::downgrade(copy)) })
        }
        Data::Memory(_) => None,
    };
    Ok((data, saved))
}

/// Removes the copies that were kept.
pub fn release_copies() {
    lock(&KEPT).clear();
}

/// Whether the file has a carriage return anywhere. Most have none, and need no closer look.
pub(super) fn has_carriage_return(file: &File) -> io::Result<bool> {
    let search = |part: u64| {
        let (mut block, mut at) = (vec![0; BLOCK], part * PART);
        while at < (part + 1) * PART {
            match platform::read_at(file, &mut block, at) {
                Ok(0) => break,
                Ok(count) if memchr::memchr(b'\r', &block[..count]).is_none() => at += count as u64,
                found => return Some(found),
            }
        }
        None
    };
    let parts = file.metadata()?.len().div_ceil(PART);
    let found = if parts > 1 && threads::start().is_ok() {
        (0..parts).into_par_iter().find_map_any(search)
    } else {
        (0..parts).find_map(search)
    };
    Ok(found.transpose()?.is_some())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::fs;

    use super::*;
    use crate::temp::TempFolder;

    #[test]
    fn a_file_is_inspected_again_only_when_it_changes() {
        let folder = TempFolder::new().unwrap();
        let (path, looks) = (folder.path().join("1.in"), Cell::new(0));
        let feed = || {
            let make = || {
                looks.set(looks.get() + 1);
                Data::File(path.clone()).cleaned()
            };
            io::read_to_string(fed(&path, make).unwrap().0.reader().unwrap()).unwrap()
        };
        let lines = |end: &str| format!("1 2{end}").repeat(100_000);
        fs::write(&path, lines("\n")).unwrap();
        assert!((0..3).all(|_| feed() == lines("\n")));
        assert_eq!(looks.get(), 1);

        // Only the last line is not clean. Holding the copy stands for another run that reads it.
        fs::write(&path, lines("\n") + "3\r\n").unwrap();
        let _in_use = fed(&path, || Data::File(path.clone()).cleaned()).unwrap();
        assert!((0..3).all(|_| feed() == lines("\n") + "3\n"));
        assert_eq!(looks.get(), 1);
    }

    #[test]
    fn a_carriage_return_is_found_in_any_part() {
        let folder = TempFolder::new().unwrap();
        for at in [None, Some(0), Some(PART - 1), Some(PART), Some(PART + 4)] {
            let mut bytes = vec![b'1'; PART as usize + 5];
            at.inspect(|&at| bytes[at as usize] = b'\r');
            fs::write(folder.path().join("in"), bytes).unwrap();
            let file = File::open(folder.path().join("in")).unwrap();
            assert_eq!(has_carriage_return(&file).unwrap(), at.is_some(), "{at:?}");
        }
    }
}
