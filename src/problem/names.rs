//! Selecting cases by name, for `--only`, `[[group]]` and `[[case]]`.
//!
//! A pattern that is a case's name selects that case alone. Otherwise it selects everything below
//! a folder of that name, or else the cases that it matches as a glob, where `*` crosses folders.

use std::cell::OnceCell;

use globset::GlobBuilder;

use super::case::Case;
use crate::platform::os_str;

const GLOB_SIGNS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// An index of names, in which a pattern costs only as much as the names under its fixed start.
pub struct NameIndex<'a> {
    names: Vec<&'a [u8]>,
    sorted: OnceCell<Vec<usize>>,
}

impl<'a> NameIndex<'a> {
    pub fn new(names: impl Iterator<Item = &'a [u8]>) -> Self {
        Self { names: names.collect(), sorted: OnceCell::new() }
    }

    pub fn of(cases: &'a [Case]) -> Self {
        Self::new(cases.iter().map(|case| &*case.name))
    }

    /// The indices of the names that any of the patterns selects, in order.
    pub fn select_any(&self, patterns: &[String]) -> Result<Vec<usize>, String> {
        let mut indices = Vec::new();
        for pattern in patterns {
            indices.extend(self.select(pattern)?);
        }
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    }

    pub fn select(&self, pattern: &str) -> Result<Vec<usize>, String> {
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        let exact = (self.starting_with(pattern).iter().copied())
            .take_while(|&index| self.names[index].len() == pattern.len());
        let exact: Vec<usize> = exact.collect();
        if !exact.is_empty() {
            return Ok(exact);
        }
        let below = self.starting_with(&format!("{}/", pattern.trim_end_matches('/')));
        let start = fixed_start(pattern);
        if !below.is_empty() || start == pattern {
            return Ok(below.to_vec());
        }
        let candidates = self.starting_with(start);
        // The usual pattern needs no regular expression, which takes longer to build than to load.
        if start == pattern.trim_end_matches('*') {
            return Ok(candidates.to_vec());
        }
        let glob = GlobBuilder::new(pattern).backslash_escape(true).build();
        let glob = glob.map_err(|error| format!("`{pattern}` is not a glob: {}", error.kind()))?;
        let glob = glob.compile_matcher();
        let matches = |&index: &usize| glob.is_match(os_str(self.names[index]));
        Ok(candidates.iter().copied().filter(matches).collect())
    }

    fn starting_with(&self, start: &str) -> &[usize] {
        let sorted = self.sorted.get_or_init(|| {
            let mut sorted: Vec<usize> = (0..self.names.len()).collect();
            sorted.sort_by_key(|&index| self.names[index]);
            sorted
        });
        let start = start.as_bytes();
        let rest = &sorted[sorted.partition_point(|&index| self.names[index] < start)..];
        &rest[..rest.partition_point(|&index| self.names[index].starts_with(start))]
    }

    /// What to try when `pattern` selects nothing.
    pub fn advice(&self, pattern: &str) -> String {
        let names = self.names.iter().take(10_000).map(|name| String::from_utf8_lossy(name));
        let rule = "a case is named by its path below the cases folder, without extension";
        match names.min_by_key(|name| strsim::levenshtein(name, pattern)) {
            Some(nearest) => format!("{rule}; the nearest is `{nearest}`"),
            None => rule.to_owned(),
        }
    }
}

pub(super) fn fixed_start(pattern: &str) -> &str {
    pattern.split(GLOB_SIGNS).next().unwrap_or_default()
}

/// The candidate that is most like `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate| strsim::jaro_winkler(&word, candidate);
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
