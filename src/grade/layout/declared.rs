//! Names that `--id-pattern` explains.

use std::path::Path;
use std::str::FromStr;

use regex::Regex;

use super::{Content, Label, ListedName, content};
use crate::error::{Error, Result};

const GROUPS: [&str; 4] = ["id", "name", "file", "version"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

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

/// Numbers that put versions in order, unless that would take a guess, as for `01-02-2026`.
fn order(version: &str) -> Option<Vec<u64>> {
    let version = version.to_lowercase();
    let digits = version.split(|letter: char| !letter.is_ascii_digit());
    let mut numbers: Vec<u64> = digits.filter_map(|number| number.parse().ok()).collect();
    let words: Vec<_> = version.split(|letter: char| !letter.is_alphabetic()).collect();
    let month = MONTHS.iter().position(|month| words.iter().any(|word| word.starts_with(month)));
    let year = numbers.iter().position(|number| (2000..2100).contains(number));
    let clock = match (month, year) {
        (Some(month), Some(year @ (0 | 1))) if numbers.len() > 1 => {
            numbers.swap(0, year);
            numbers.insert(1, month as u64);
            3
        }
        (None, Some(0)) => 3,
        (None, None) => return Some(numbers),
        _ => return None,
    };
    if let Some(half) = ["am", "pm"].iter().position(|half| words.contains(half)) {
        // Brightspace writes 9:05 as 905.
        let (hour, rest) = match numbers.split_off(clock.min(numbers.len()))[..] {
            [time] if time >= 100 => (time / 100, vec![time % 100]),
            [hour, ref rest @ ..] => (hour, rest.to_vec()),
            [] => return None,
        };
        numbers.push(hour % 12 + 12 * half as u64);
        numbers.extend(rest);
    }
    Some(numbers)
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

    #[test]
    fn versions_come_in_the_order_of_time() {
        for versions in [
            &["v2", "v9", "v10"][..],
            &["2026-03-01 09.00", "2026-03-01 10.00", "2026-11-01 08.00"],
            &["Dec 31, 2025 1159 PM", "Mar 1, 2026 1205 AM", "Mar 1, 2026 900 AM"],
            &["Mar 1, 2026 1159 AM", "Mar 1, 2026 1201 PM", "1 March 2026 1:00 PM", "Apr 1, 2026"],
        ] {
            let orders: Vec<_> = versions.iter().map(|version| order(version).unwrap()).collect();
            assert!(orders.is_sorted_by(|a, b| a < b), "{versions:?}");
        }
        assert_eq!((order("01-02-2026"), order("1 mrt 2026")), (None, None));
    }
}
