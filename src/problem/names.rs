//! Selecting cases by name, for `--only`, `[[group]]` and `[[case]]`.
//!
//! A pattern that is a case's name selects that case alone. Otherwise it selects everything below
//! a folder of that name, or else the cases that it matches as a glob, where `*` crosses folders.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use globset::GlobBuilder;

use super::case::{Case, Irregular, Irregularity};
use crate::error::{Error, Result};

const GLOB_SIGNS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// An index of names, in which a pattern costs only as much as the names under its fixed start.
pub(super) struct Names<'a> {
    names: Vec<&'a [u8]>,
    sorted: OnceCell<Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(names: impl Iterator<Item = &'a [u8]>) -> Self {
        Self { names: names.collect(), sorted: OnceCell::new() }
    }

    pub fn of(cases: &'a [Case]) -> Self {
        Self::new(cases.iter().map(|case| &*case.name))
    }

    /// The places of the names that any of the patterns selects, in order.
    pub fn select_any(&self, patterns: &[String]) -> Result<Vec<usize>, String> {
        let mut places = Vec::new();
        for pattern in patterns {
            places.extend(self.select(pattern)?);
        }
        places.sort_unstable();
        places.dedup();
        Ok(places)
    }

    pub fn select(&self, pattern: &str) -> Result<Vec<usize>, String> {
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        let exact = (self.starting_with(pattern).iter().copied())
            .take_while(|&place| self.names[place].len() == pattern.len());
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
        let matches = |&place: &usize| glob.is_match(OsStr::from_bytes(self.names[place]));
        Ok(candidates.iter().copied().filter(matches).collect())
    }

    fn starting_with(&self, start: &str) -> &[usize] {
        let sorted = self.sorted.get_or_init(|| {
            let mut sorted: Vec<usize> = (0..self.names.len()).collect();
            sorted.sort_by_key(|&place| self.names[place]);
            sorted
        });
        let start = start.as_bytes();
        let rest = &sorted[sorted.partition_point(|&place| self.names[place] < start)..];
        &rest[..rest.partition_point(|&place| self.names[place].starts_with(start))]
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

fn fixed_start(pattern: &str) -> &str {
    pattern.split(GLOB_SIGNS).next().unwrap_or_default()
}

/// Applies `--only`: returns the places of the selected cases, and keeps the irregularities that
/// bear on them.
pub(super) fn apply_only(
    only: &[String],
    cases: &[Case],
    irregularities: &mut Vec<Irregularity>,
) -> Result<Vec<usize>> {
    if only.is_empty() {
        return Ok((0..cases.len()).collect());
    }
    // A lone answer has a name but is no case, and naming it should explain that.
    irregularities.retain(|it| !matches!(it.kind, Irregular::GroupWithNoCase { .. }));
    let case_names = cases.iter().map(|case| &*case.name);
    let names = Names::new(case_names.chain(irregularities.iter().map(|it| &*it.name)));
    let mut chosen = vec![false; cases.len() + irregularities.len()];
    for pattern in only {
        let mut places = names.select(pattern).map_err(Error::new)?;
        let unseen = irregularities.iter().enumerate().filter(|(_, it)| may_hide(it, pattern));
        places.extend(unseen.map(|(place, _)| cases.len() + place));
        if places.is_empty() {
            let cause = format!("--only `{pattern}` matches no case");
            return Err(Error::new(cause).advise(names.advice(pattern)));
        }
        places.into_iter().for_each(|place| chosen[place] = true);
    }
    let mut kept = chosen[cases.len()..].iter();
    irregularities.retain(|_| kept.next() == Some(&true));
    Ok((0..cases.len()).filter(|&place| chosen[place]).collect())
}

/// Whether this may be a folder that could not be entered, with cases that `pattern` selects.
fn may_hide(irregularity: &Irregularity, pattern: &str) -> bool {
    let folder = [&*irregularity.name, b"/"].concat();
    let start = fixed_start(pattern);
    matches!(irregularity.kind, Irregular::Unreadable { .. } | Irregular::DanglingLink)
        && (start.as_bytes().starts_with(&folder)
            || (start != pattern && folder.starts_with(start.as_bytes())))
}
