//! The headers outside a program that its build may read, so that a change to one is noticed.
//!
//! They are found by following every `#include` through every folder that the compiler searches.
//! That finds more than a build reads, but needs no build: a result can be looked up before one,
//! and a failed build has its headers too.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::base::hash::Digest;
use crate::program::cache::Cache;
use crate::program::detect::files::tidy;
use crate::program::detect::outline::includes;
use crate::program::memo::Memo;
use crate::program::stamp::{Stamp, Watched};

/// A header of one name, with all that it includes.
#[derive(Debug, Serialize, Deserialize)]
pub struct SystemHeader {
    pub name: String,
    pub content: Digest,
    folders: Vec<PathBuf>,
    /// Its files, and the folders in which a new file could take the place of one.
    watched: Watched,
}

/// Looks at each header once in a run, and reads it only if it has changed since an earlier one.
#[derive(Default)]
pub struct SystemHeaders {
    headers: Memo<OnceLock<Option<Arc<SystemHeader>>>>,
    stamps: Memo<OnceLock<Stamp>>,
}

impl SystemHeaders {
    /// `None` if none of the `folders` has it.
    pub fn find(
        &self,
        name: &str,
        folders: &[PathBuf],
        cache: &Cache,
    ) -> Option<Arc<SystemHeader>> {
        let key = Digest::of(&(name, Vec::from_iter(folders.iter().map(|path| path.as_os_str()))));
        let is_current = |header: &SystemHeader| {
            header.watched.0.iter().all(|(path, stamp)| {
                self.stamps.once(Digest::of(path), || Stamp::of(path)) == *stamp
            })
        };
        self.headers.once(key, || {
            folders.iter().find(|folder| folder.join(name).is_file())?;
            Some(Arc::new(cache.recall(key).filter(is_current).unwrap_or_else(|| {
                let header = SystemHeader::read(name, folders);
                cache.note(key, &header);
                header
            })))
        })
    }
}

impl SystemHeader {
    fn read(name: &str, folders: &[PathBuf]) -> Self {
        let mut pending: Vec<_> = folders.iter().map(|folder| tidy(&folder.join(name))).collect();
        let (mut seen, mut names) = (HashSet::new(), HashSet::new());
        let (mut contents, mut watched) = (Vec::new(), Watched::default());
        while let Some(path) = pending.pop() {
            let parent = path.parent().unwrap_or(&path);
            if seen.insert(parent.to_owned()) {
                watched.add(parent);
            }
            if !path.is_file() || !seen.insert(path.clone()) {
                continue;
            }
            watched.add(&path);
            // A submission may name any path, and only the compiler's own are read for it.
            if !folders.iter().any(|folder| path.starts_with(folder)) {
                contents.push(Digest::of(&Stamp::of(&path)));
                continue;
            }
            let text = fs::read(&path).unwrap_or_default();
            contents.push(Digest::of_bytes(&text));
            for included in includes(&text) {
                let searched = if names.insert(included.clone()) { folders } else { &[] };
                let searched = searched.iter().map(PathBuf::as_path).chain([parent]);
                pending.extend(searched.map(|folder: &Path| tidy(&folder.join(&included))));
            }
        }
        let (name, folders) = (name.to_owned(), folders.to_vec());
        Self { name, content: Digest::of(&contents), folders, watched }
    }

    /// Whether its files still hold what they held when it was found.
    pub fn is_unchanged(&self) -> bool {
        self.watched.is_unchanged() || Self::read(&self.name, &self.folders).content == self.content
    }
}
