//! Names and globs of a student's files, as `files` and `ignore` under `[submission]` give them.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::base::text::nfc;

/// They match in any letter case, and at any depth, since students wrap their work in folders of
/// their own. One that matches a folder matches all that is in it.
#[derive(Debug, Default, Clone)]
pub struct FilePatterns {
    written: Vec<String>,
    globs: GlobSet,
}

impl FilePatterns {
    pub fn new(written: &[String]) -> Result<Self, globset::Error> {
        let mut globs = GlobSetBuilder::new();
        for pattern in written {
            let pattern = folded(pattern.trim_start_matches("./").trim_end_matches('/'));
            for whole in [format!("**/{pattern}"), format!("**/{pattern}/**")] {
                globs.add(GlobBuilder::new(&whole).literal_separator(true).build()?);
            }
        }
        Ok(Self { written: written.to_vec(), globs: globs.build()? })
    }

    pub fn and(&self, more: &[String]) -> Result<Self, globset::Error> {
        Self::new(&[&self.written, more].concat())
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.written.is_empty() && self.globs.is_match(folded(path))
    }
}

impl PartialEq for FilePatterns {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Eq for FilePatterns {}

fn folded(name: &str) -> String {
    nfc(&name.to_lowercase())
}
