//! The `{{name}}` constants of a 2025-09 package. The package itself is never changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;
use serde_json::Value;

use crate::base::temp::TempFolder;
use crate::error::{Context, Result};
use crate::platform::os_str;
use crate::problem::discover::list;

const PROGRAM_FOLDERS: [&str; 6] = [
    "answer_validators",
    "input_validators",
    "output_validator",
    "output_validators",
    "include",
    "submissions",
];

/// Each sequence, with its braces, and its text.
#[derive(Default)]
pub struct Constants(Vec<(String, String)>);

impl Constants {
    pub fn new(stated: BTreeMap<String, Value>) -> Self {
        let mut all = Vec::new();
        for (name, value) in stated {
            let variants = match value {
                Value::Object(variants) => variants.into_iter().collect(),
                value => vec![("value".to_owned(), value)],
            };
            for (variant, value) in variants {
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                if variant == "value" {
                    all.push((format!("{{{{{name}}}}}"), text.clone()));
                }
                all.push((format!("{{{{{name}.{variant}}}}}"), text));
            }
        }
        Self(all)
    }

    pub fn fill(&self, mut text: &[u8]) -> Vec<u8> {
        let mut filled = Vec::with_capacity(text.len());
        while let Some(at) = memmem::find(text, b"{{") {
            let known =
                self.0.iter().find(|(sequence, _)| text[at..].starts_with(sequence.as_bytes()));
            let (length, value) =
                known.map_or((1, "{"), |(sequence, value)| (sequence.len(), value));
            filled.extend(text[..at].iter().chain(value.as_bytes()));
            text = &text[at + length..];
        }
        filled.extend(text);
        filled
    }

    /// Copies the package's programs with the constants filled in, if there are any constants.
    pub fn render_programs(&self, root: &Path) -> Result<Option<Arc<TempFolder>>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let copy = TempFolder::new()?;
        let is_other = |path: &Path| !PROGRAM_FOLDERS.iter().any(|folder| path.starts_with(folder));
        let listing = list(root, is_other);
        if let Some(fault) = listing.issues.first() {
            return Err(fault.error());
        }
        for file in listing.files {
            let file = os_str(&file);
            let (from, to) = (root.join(file), copy.path().join(file));
            let render = || {
                let content = fs::read(&from)?;
                let is_binary = content.contains(&0);
                fs::create_dir_all(to.parent().unwrap_or(&to))?;
                fs::write(&to, if is_binary { content } else { self.fill(&content) })?;
                fs::set_permissions(&to, from.metadata()?.permissions())
            };
            render().cannot_at("copy", &from)?;
        }
        Ok(Some(Arc::new(copy)))
    }
}
