//! The file in which `gen` records what it wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::atomic;
use crate::base::hash::Digest;
use crate::base::text;
use crate::error::{Context, Error, Result};

const NAME: &str = ".generated.toml";
const HEADING: &str = "\
# The files that `grader gen` wrote: for each, a hash of what it was made from and one of its content.
# Keep this with the cases. A file that is not listed here, or has changed, is never replaced.
";

#[derive(Debug, Default, Clone, PartialEq)]
pub struct PlanManifest {
    pub path: PathBuf,
    /// By the case's name.
    pub records: BTreeMap<String, CaseRecord>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<FileRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<FileRecord>,
    /// A hash of the input and of all that has accepted it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub valid: String,
}

/// What a file was made from, and what it held.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileRecord(String, String);

impl FileRecord {
    pub fn new(from: Digest, content: Digest) -> Self {
        Self(from.to_string(), content.to_string())
    }

    pub fn is_from(&self, origin: Digest) -> bool {
        self.0 == origin.to_string()
    }

    pub fn held(&self, content: Digest) -> bool {
        self.1 == content.to_string()
    }
}

impl PlanManifest {
    /// That of a folder of cases. It is empty if there is none.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        if !path.exists() {
            return Ok(Self { path, ..Self::default() });
        }
        let records = toml::from_str(&text::read_to_string(&path)?).map_err(|fault| {
            Error::new(format_args!(
                "this record of generated cases is damaged: {}",
                fault.message()
            ))
            .in_file(&path)
            .advise("delete it: `grader gen` takes back each file that is what the plan makes")
        })?;
        Ok(Self { path, records })
    }

    pub fn write(&self) -> Result<()> {
        let tables = toml::to_string(&self.records).cannot_at("write", &self.path)?;
        atomic::write(&self.path, |out| write!(out, "{HEADING}\n{tables}"))
    }
}
