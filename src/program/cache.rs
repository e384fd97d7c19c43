//! The build cache, which any number of graders may use at once.
//!
//! `builds/KEY/` holds `files/` and a `manifest` of their hashes. An entry appears by one rename
//! and never changes. Whoever uses it holds a shared lock on its manifest, and eviction needs the
//! exclusive one. Adding and removing entries also takes the lock on `builds/` itself.
//! `notes/` holds small facts that are merely costly to find again.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};
use std::{env, io};

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::base::units::Bytes;
use crate::error::{Context, Error, Result};
use crate::platform;
use crate::platform::user_id;
use crate::process;

/// The size above which the builds that were used longest ago are removed.
pub const CACHE_SIZE: Bytes = Bytes::gib(2);

/// What an entry counts for at least, so that their number is bounded too.
const MIN_ENTRY_SIZE: u64 = 512 << 10;

const MAX_NOTES: usize = 512;

/// After this long, an unfinished entry is one that a killed grader left.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// How long a problem's checks and built tests are kept after their last use.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// Each file's path within `files/`, its size and its hash.
type BuildManifest = Vec<(OsString, u64, Digest)>;

/// Where the cache may be: `grader` in the user's cache folder, or a private temporary folder.
pub fn cache_places() -> impl Iterator<Item = PathBuf> {
    let stated = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let usual = stated.into_iter().chain(platform::user_cache_folder());
    let usual = usual.filter(|folder| folder.is_absolute()).map(|folder| folder.join("grader"));
    let spare = env::temp_dir().join(format!("grader-cache-{}", user_id()));
    usual.take(1).chain(std::path::absolute(spare))
}

/// The first of those that can be written and run from. It is made if need be.
pub fn cache_folder() -> Result<PathBuf> {
    cache_places().find(|folder| claim(folder).unwrap_or(false)).ok_or_else(|| {
        Error::new("there is no folder for the build cache")
            .advise("set XDG_CACHE_HOME to a folder that you can write to and run programs from")
    })
}

/// The path of a file or folder that the cache keeps for one problem, among others of its `kind`.
/// Asking for a new one removes those that have long been unused. A folder counts as used when
/// its `lock` is written.
pub fn cache_entry(kind: &str, key: Digest) -> Result<PathBuf> {
    let folder = cache_folder()?.join(kind);
    let path = folder.join(key.to_string());
    fs::create_dir_all(&folder).cannot_at("write", &folder)?;
    if !path.exists() {
        for (used, old) in newest_first(&folder, "lock") {
            if used.elapsed().is_ok_and(|age| age > KEPT_FOR) {
                fs::remove_file(&old).or_else(|_| fs::remove_dir_all(&old)).ok();
            }
        }
    } else if let Ok(file) = File::options().append(true).open(&path) {
        file.set_modified(SystemTime::now()).ok();
    }
    Ok(path)
}

/// Makes the folder if need be, and tells whether it is usable and only ours to change.
fn claim(folder: &Path) -> io::Result<bool> {
    Ok(platform::claim_folder(folder)?
        && fs::metadata(folder)?.is_dir()
        && !process::forbids_execution(folder))
}

#[derive(Default)]
pub struct Cache {
    builds: PathBuf,
    notes: PathBuf,
    capacity: u64,
    /// The bytes that may still be added before the size is looked at again.
    slack: AtomicU64,
}

/// A finished build, safe from eviction for as long as this lives.
#[derive(Debug)]
pub struct CachedBuild {
    pub files: PathBuf,
    _lock: File,
}

impl Cache {
    pub fn new(folder: &Path, capacity: Bytes) -> Self {
        let (builds, notes) = (folder.join("builds"), folder.join("notes"));
        Self { builds, notes, capacity: capacity.0, slack: AtomicU64::new(0) }
    }

    pub fn has(&self, key: Digest) -> bool {
        self.builds.join(key.to_string()).exists()
    }

    /// The entry, if it is there and holds what was stored.
    pub fn find(&self, key: Digest) -> Option<CachedBuild> {
        let folder = self.builds.join(key.to_string());
        let lock = File::open(folder.join("manifest")).ok()?;
        lock.lock_shared().ok()?;
        let files = folder.join("files");
        let is_sound = |(name, _, hash): &(OsString, u64, Digest)| {
            let path = files.join(name);
            platform::can_execute(&path) && Digest::of_file(&path) == Ok(*hash)
        };
        // It may have been evicted between the opening and the locking.
        if !platform::is_linked(&lock) || !read_manifest(&lock)?.iter().all(is_sound) {
            return None;
        }
        lock.set_modified(SystemTime::now()).ok();
        Some(CachedBuild { files, _lock: lock })
    }

    /// Adds the files that `fill` writes. If another grader was quicker, its entry is the result.
    pub fn store(
        &self,
        key: Digest,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<CachedBuild> {
        let advice = "free some space, or set XDG_CACHE_HOME to another folder";
        let failed = |cause: io::Error| {
            Error::new(format_args!("cannot write to the build cache: {cause}"))
                .in_file(&self.builds)
                .advise(advice)
        };
        fs::create_dir_all(&self.builds).map_err(failed)?;
        let draft =
            tempfile::Builder::new().prefix(".").tempdir_in(&self.builds).map_err(failed)?;
        let files = draft.path().join("entry/files");
        fs::create_dir_all(&files).map_err(failed)?;
        fill(&files).map_err(|error| error.advise(advice))?;
        let manifest = seal(&files).map_err(failed)?;
        let bytes = encode(&manifest).cannot("list a build")?;
        fs::write(files.with_file_name("manifest"), bytes).map_err(failed)?;

        let turn = platform::open_lock(&self.builds).map_err(failed)?;
        turn.lock().map_err(failed)?;
        if let Some(entry) = self.find(key) {
            return Ok(entry);
        }
        let folder = self.builds.join(key.to_string());
        fs::remove_dir_all(&folder).ok();
        fs::rename(draft.path().join("entry"), folder).map_err(failed)?;
        let entry = self.find(key).ok_or_else(|| failed(io::Error::other("an entry was lost")))?;
        let left = self.slack.load(Ordering::Relaxed).checked_sub(weight(&manifest));
        self.slack.store(left.unwrap_or_else(|| self.evict()), Ordering::Relaxed);
        Ok(entry)
    }

    /// Removes unused entries, oldest first, until the rest fit. Returns the new slack.
    fn evict(&self) -> u64 {
        let slack = self.capacity / 16;
        let mut total = 0;
        for (used, folder) in newest_first(&self.builds, "manifest") {
            let Ok(manifest) = File::open(folder.join("manifest")) else {
                if used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                    fs::remove_dir_all(folder).ok();
                }
                continue;
            };
            total += weight(&read_manifest(&manifest).unwrap_or_default());
            if total > self.capacity - slack && manifest.try_lock().is_ok() {
                fs::remove_dir_all(folder).ok();
            }
        }
        for (_, note) in newest_first(&self.notes, "").into_iter().skip(MAX_NOTES) {
            fs::remove_file(note).ok();
        }
        slack
    }

    pub fn recall<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        decode(&fs::read(self.notes.join(key.to_string())).ok()?)
    }

    /// A note that cannot be written only costs the next run some time.
    pub fn note(&self, key: Digest, value: &impl Serialize) {
        if let Ok(bytes) = encode(value) {
            atomic::write(&self.notes.join(key.to_string()), |out| out.write_all(&bytes)).ok();
        }
    }

    /// The number of builds, and their size.
    pub fn usage(&self) -> (usize, Bytes) {
        let folders = newest_first(&self.builds, "manifest").into_iter();
        let manifests = folders
            .filter_map(|(_, folder)| read_manifest(&File::open(folder.join("manifest")).ok()?));
        manifests.fold((0, Bytes(0)), |(count, sum), files| (count + 1, sum + Bytes(size(&files))))
    }
}

fn read_manifest(mut file: &File) -> Option<BuildManifest> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    decode(&bytes)
}

/// A value after its hash, so that damage to it is noticed.
fn encode(value: &impl Serialize) -> postcard::Result<Vec<u8>> {
    let bytes = postcard::to_stdvec(value)?;
    Ok([postcard::to_stdvec(&Digest::of_bytes(&bytes))?, bytes].concat())
}

fn decode<T: DeserializeOwned>(stored: &[u8]) -> Option<T> {
    let (hash, bytes): (Digest, _) = postcard::take_from_bytes(stored).ok()?;
    postcard::from_bytes(bytes).ok().filter(|_| Digest::of_bytes(bytes) == hash)
}

/// Lists the files, and lets each be run: a sandbox may not have let the linker see to that.
fn seal(files: &Path) -> io::Result<BuildManifest> {
    let mut manifest = Vec::new();
    for entry in WalkDir::new(files) {
        let entry = entry.map_err(io::Error::other)?;
        if entry.file_type().is_file() {
            platform::reset_mode(entry.path(), true)?;
            let name = entry.path().strip_prefix(files).unwrap_or(entry.path());
            let file = File::open(entry.path())?;
            manifest.push((name.into(), file.metadata()?.len(), Digest::of_reader(file)?));
        }
    }
    Ok(manifest)
}

fn size(manifest: &BuildManifest) -> u64 {
    manifest.iter().map(|(_, size, _)| size).sum()
}

fn weight(manifest: &BuildManifest) -> u64 {
    size(manifest).max(MIN_ENTRY_SIZE)
}

/// A folder's entries, by the time of the file `dated` in each, or else by their own.
fn newest_first(folder: &Path, dated: &str) -> Vec<(SystemTime, PathBuf)> {
    let time = |path: &Path| {
        path.join(dated).metadata().or_else(|_| path.metadata()).and_then(|m| m.modified()).ok()
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> = paths.filter_map(|path| Some((time(&path)?, path))).collect();
    entries.sort_unstable_by(|a, b| b.cmp(a));
    entries
}
