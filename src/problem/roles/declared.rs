//! A declared format as the model of a problem's inputs.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Condition, InputModel};
use crate::base::text;
use crate::error::{Error, Result};
use crate::format::{Format, Reach, Size};

#[derive(Debug)]
pub struct DeclaredFormat {
    pub path: PathBuf,
    /// `--format` names it, and no config.
    pub is_flagged: bool,
    /// The file's content.
    pub text: String,
    pub format: Format,
    narrowed: Mutex<HashMap<Vec<Condition>, Arc<Self>>>,
}

impl DeclaredFormat {
    pub(in crate::problem) fn read(path: PathBuf, is_flagged: bool) -> Result<Self> {
        let text = text::read_to_string(&path)?;
        let format = Format::parse(&text).map_err(|error| error.in_file(&path))?;
        Ok(Self { path, is_flagged, text, format, narrowed: Mutex::default() })
    }

    /// Whether a file is valid once it is cleaned. One that cannot be read is not.
    pub fn accepts_file(&self, path: &Path) -> bool {
        let Ok(bytes) = std::fs::read(path) else { return false };
        let (clean, _) = text::clean_bytes(&bytes);
        let end: &[u8] = if clean.is_empty() || clean.ends_with(b"\n") { b"" } else { b"\n" };
        matches!(self.format.validate(Read::chain(&*clean, end)), Ok(Ok(_)))
    }

    /// The format with some more conditions. The error for a faulty one names no file.
    pub fn narrowed(self: &Arc<Self>, conditions: &[Condition]) -> Result<Arc<Self>> {
        if conditions.is_empty() {
            return Ok(Arc::clone(self));
        }
        let mut known = self.narrowed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(narrowed) = known.get(conditions) {
            return Ok(Arc::clone(narrowed));
        }
        let mut format = self.format.clone();
        for Condition { text, origin } in conditions {
            format = format.with(text, origin).map_err(|error| Error {
                line: None,
                cause: format!("{origin}, {}", error.cause),
                ..error
            })?;
        }
        let (path, is_flagged, text) = (self.path.clone(), self.is_flagged, self.text.clone());
        let narrowed =
            Arc::new(Self { path, is_flagged, text, format, narrowed: Mutex::default() });
        known.insert(conditions.to_vec(), Arc::clone(&narrowed));
        Ok(narrowed)
    }
}

impl InputModel for DeclaredFormat {
    fn name(&self, _job: &str) -> String {
        format!("format {}", self.path.file_name().unwrap_or_default().display())
    }

    fn under(self: Arc<Self>, conditions: &[Condition]) -> Result<Arc<dyn InputModel>> {
        Ok(self.narrowed(conditions)?)
    }

    fn validate(&self, input: &mut dyn Read) -> io::Result<Result<Option<Reach>>> {
        Ok(self.format.validate(input)?.map(Some).map_err(Error::from))
    }

    fn generate(&self, seed: u64, attempt: Option<u64>) -> Result<Vec<u8>> {
        self.format.generate(seed, attempt.map_or(Size::Any, Size::Growing))
    }

    fn format(&self) -> &Format {
        &self.format
    }
}
