//! Noticing that files have changed, without reading them.

use std::ffi::OsString;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use crate::platform::Stamp;

/// Files and folders, each as it was when it was added.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Watched(pub Vec<(OsString, Stamp)>);

impl Watched {
    pub fn add(&mut self, path: &Path) {
        self.0.push((path.into(), Stamp::of(path)));
    }

    pub fn is_unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}
