//! Scripts that name their interpreter in a `#!` line.
//!
//! The line is a student's text, so it only ever chooses among the programs in the system's
//! folders or on `PATH`. It cannot make another path visible, or run one outside the sandbox.

use std::path::Path;

use super::files::file_name;
use crate::base::text::to_unicode;
use crate::program::language::{Language, Languages, SYSTEM_PATH};

/// What follows the `#!`.
pub fn line(head: &[u8]) -> Option<String> {
    Some(to_unicode(head, None).strip_prefix("#!")?.lines().next()?.to_owned())
}

pub fn language(head: &[u8], languages: &Languages) -> Option<Language> {
    let line = line(head)?;
    let mut words = line.split_whitespace();
    let mut interpreter = words.next()?;
    if file_name(interpreter) == "env" {
        interpreter = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
    }
    let (path, name) = (Path::new(interpreter), file_name(interpreter));
    let system = SYSTEM_PATH.iter().any(|folder| path == Path::new(folder).join(&name));
    let exact = (system && path.is_file()).then_some(interpreter);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut all = languages.named(unversioned).into_iter().chain(languages.all());
    let known =
        all.find(|known| !known.compiled && known.tools.iter().any(|tool| tool == unversioned));
    let Some(known) = known else {
        let run = [exact.unwrap_or(&name)].into_iter().chain(words).chain(["{entry}"]);
        let mut language = Language::ad_hoc("script", &[], &run.collect::<Vec<_>>());
        language.adopt_tool();
        return Some(Language { from_shebang: true, ..language });
    };
    let mut language = known.clone();
    let versioned = !matches!(&name[unversioned.len()..], "" | "3");
    if let Some(tool) = exact.or(versioned.then_some(&name)) {
        language.tools = vec![tool.to_owned()];
        language.from_shebang = true;
    }
    language.flags.extend(words.filter(|word| word.starts_with('-')).map(str::to_owned));
    Some(language)
}
