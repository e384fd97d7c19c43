//! Names that `--id-pattern` explains.

use std::path::Path;
use std::str::FromStr;

use regex::Regex;

use super::{Content, Label, ListedName, content};
use crate::base::date::order;
use crate::error::{Error, Result};

const GROUPS: [&str; 4] = ["id", "name", "file", "version"];

#[derive(Debug, Clone)]
pub struct IdPattern(Regex);

impl FromStr for IdPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // The names that it is matched against are composed too.
        let pattern =
            Regex::new(&crate::base::text::nfc(text)).map_err(|error| error.to_string())?;
        let groups: Vec<_> = pattern.capture_names().flatten().collect();
        if let Some(other) = groups.iter().find(|group| !GROUPS.contains(group)) {
            return Err(format!("the group `{other}` is none of {}", GROUPS.join(", ")));
        }
        if !groups.contains(&"id") {
            return Err("it needs a group that names the student, as in 'hw1-(?<id>.+)'".into());
        }
        Ok(Self(pattern))
    }
}

impl IdPattern {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// An entry that does not fit stands alone, so that a person sees it.
    pub(in crate::grade) fn labels(&self, entries: &[ListedName]) -> Result<Vec<Label>> {
        let misfit = |entry: &ListedName| Label {
            id: entry.name.clone(),
            content: Content::Misfit,
            ..Label::default()
        };
        let labels: Vec<_> = entries
            .iter()
            .map(|entry| self.label(entry).unwrap_or_else(|| misfit(entry)))
            .collect();
        if labels.iter().all(|label| label.content == Content::Misfit) {
            let cause = format!("--id-pattern fits no name here, such as `{}`", entries[0].name);
            return Err(Error::new(cause).advise("it is matched against the name of each entry"));
        }
        for label in labels.iter().filter(|label| label.order.is_empty()) {
            let is_rival = |other: &&Label| other.id == label.id && other.attempt != label.attempt;
            if let Some(other) = labels.iter().find(is_rival).filter(|_| !label.attempt.is_empty())
            {
                let (id, one, other) = (&label.id, &label.attempt, &other.attempt);
                let cause =
                    format!("it is not clear whether `{one}` or `{other}` of `{id}` is later");
                return Err(Error::new(cause).advise(
                    "`version` must be a number, a date that starts with its year, or one with an \
                     English month; or else remove the earlier attempts",
                ));
            }
        }
        Ok(labels)
    }

    fn label(&self, entry: &ListedName) -> Option<Label> {
        let parts = self.0.captures(&entry.name)?;
        let part = |name| Some(parts.name(name)?.as_str().trim()).filter(|part| !part.is_empty());
        let mut file = part("file").unwrap_or(&entry.name).to_owned();
        // As in `main_s01.py`, where the id lies between the two.
        if let (None, Some(extension)) =
            (Path::new(&file).extension(), Path::new(&entry.name).extension())
            && !entry.name.ends_with(&file)
        {
            file = format!("{file}.{}", extension.display());
        }
        let version = part("version").unwrap_or_default();
        Some(Label {
            id: part("id")?.into(),
            name: part("name").map(Into::into),
            attempt: version.into(),
            order: order(version).unwrap_or_default(),
            content: content(entry, Some(&file), Content::Folder),
            ..Label::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_takes_the_letters_of_any_language() {
        let pattern: IdPattern = "U\u{308}bung-(?<id>\\w+)".parse().unwrap();
        for id in ["Núñez", "김민준", "Søren"] {
            assert_eq!(&pattern.0.captures(&format!("Übung-{id}.py")).unwrap()["id"], id);
        }
    }
}
