//! Which file starts a program.
//!
//! A declared entry is binding. Otherwise it is the one file that could start a program, is no
//! test, and is not used by another such file. Where several remain, the user is asked.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::DetectError;
use super::files::{File, folder_of, stem};
use super::outline::Outline;
use crate::program::language::{Family, Language};
use crate::text::nfc;

/// How the names of test frameworks begin, in lower case.
const TEST_FRAMEWORKS: &str = "unittest pytest junit boost/test/ catch.hpp catch2/ cmocka.h criterion/ cunit/ doctest.h gtest/";

/// What the names of shell scripts that serve other code contain.
const CHORES: [&str; 7] = ["build", "compil", "make", "run", "test", "clean", "install"];

/// One source file among those of a program.
pub struct Candidate<'a> {
    pub file: File,
    pub language: &'a Language,
    pub origin: Origin,
    pub outline: Outline,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The program's author wrote it.
    Own,
    /// The setter provides it for each submission. If it has a `main`, it is the entry.
    Driver,
    /// It is only there to be used.
    Support,
}

impl<'a> Candidate<'a> {
    pub fn new(file: File, language: &'a Language, origin: Origin) -> Self {
        Self { outline: Outline::of(language.family, &file.bytes), file, language, origin }
    }

    /// The names by which another file may include or import it, or use one of its classes.
    fn known_as(&self) -> Vec<&str> {
        let name = self.file.name.as_str();
        match self.language.family {
            Family::Java => {
                self.outline.declares.iter().map(|class| last_part(class, '.')).collect()
            }
            Family::C | Family::Cpp => vec![last_part(name, '/')],
            _ if matches!(stem(name), "__init__" | "index" | "mod") => {
                let package = last_part(folder_of(name).trim_end_matches('/'), '/');
                vec![last_part(name, '/'), stem(name), package]
            }
            _ => vec![last_part(name, '/'), stem(name)],
        }
    }

    /// Whether it lies in a folder of tests, uses a test framework, or is named for the file
    /// among `all` that it tests. A name such as `test.py` alone proves nothing.
    pub fn is_test(&self, all: &[Self]) -> bool {
        let is_framework = |mention: &String| {
            TEST_FRAMEWORKS.split(' ').any(|start| mention.to_lowercase().starts_with(start))
        };
        let name = stem(&self.file.name).to_lowercase();
        let ends = ["test", "tests", "tester", ".spec"];
        let subject = name
            .strip_prefix("test")
            .or_else(|| ends.iter().find_map(|end| name.strip_suffix(end)));
        let is_subject = |other: &Self| {
            let subject = subject.unwrap_or_default().trim_matches(['_', '-', '.']);
            stem(&other.file.name).eq_ignore_ascii_case(subject)
        };
        if self.origin == Origin::Driver {
            return false;
        }
        folder_of(&self.file.name).split('/').any(|folder| matches!(folder, "test" | "tests"))
            || self.file.name.ends_with("_test.go")
            || self.outline.mentions.iter().any(is_framework) && !self.file.contains("input(")
            || subject.is_some() && all.iter().any(is_subject)
    }

    /// Whether `wanted` is its path or name in any letter case, or its module or class.
    pub fn is_named(&self, wanted: &str) -> bool {
        let class = if self.language.is_source(wanted) { stem(wanted) } else { wanted };
        // Kotlin makes the class `app.GameKt` of `game.kt`.
        let module = wanted.strip_suffix("Kt").map(|class| last_part(class, '.'));
        has_name(&self.file.shown, wanted)
            || self.declares(class)
            || module.unwrap_or(wanted).eq_ignore_ascii_case(stem(&self.file.name))
                && !self.language.is_source(wanted)
    }

    fn declares(&self, class: &str) -> bool {
        self.outline.declares.iter().any(|full| full == class || last_part(full, '.') == class)
    }

    fn is_called_test(&self) -> bool {
        stem(&self.file.name).to_lowercase().starts_with("test")
    }
}

/// Whether a path ends in `wanted`, in any letter case and Unicode form.
pub fn has_name(path: &str, wanted: &str) -> bool {
    let fold = |name: &str| nfc(name.trim_start_matches("./")).to_lowercase();
    Path::new(&fold(path)).ends_with(fold(wanted))
}

/// The files that have the best claim to be the entry. None is left if nothing is `wanted`.
pub fn best<'c, 'a>(all: &'c [Candidate<'a>], wanted: Option<&str>) -> Vec<&'c Candidate<'a>> {
    if let Some(wanted) = wanted {
        let mut found = all.iter().filter(|candidate| candidate.is_named(wanted)).collect();
        prefer(&mut found, |candidate| candidate.file.shown == wanted);
        prefer(&mut found, |candidate| Path::new(&candidate.file.shown).ends_with(wanted));
        prefer(&mut found, |candidate| has_name(&candidate.file.shown, wanted));
        prefer(&mut found, |candidate| candidate.outline.starts);
        return found;
    }
    let mut found = all.iter().filter(|candidate| candidate.origin != Origin::Support).collect();
    prefer(&mut found, |candidate| match candidate.language.family {
        Family::Shell => false,
        family => candidate.outline.starts || !family.is_scripted(),
    });
    prefer(&mut found, |candidate| candidate.outline.starts);
    prefer(&mut found, |candidate| !candidate.is_test(all));
    prefer(&mut found, |candidate| stem(&candidate.file.name) == "__main__");
    let mut used = HashSet::new();
    for starter in &found {
        used.extend(reachable(starter, all).iter().skip(1).map(|part| &part.file.name));
    }
    prefer(&mut found, |candidate| !used.contains(&candidate.file.name));
    prefer(&mut found, |candidate| candidate.origin == Origin::Driver && candidate.outline.starts);
    prefer(&mut found, |candidate| candidate.origin == Origin::Own);
    prefer(&mut found, |candidate| !candidate.is_called_test());
    found
}

/// The one entry. If no file of a compiled language has a `main`, any will do: the build says so.
pub fn choose<'c, 'a>(
    all: &'c [Candidate<'a>],
    wanted: Option<&str>,
) -> Result<&'c Candidate<'a>, DetectError> {
    let found = best(all, wanted);
    let lacks_main = |one: &&Candidate| !one.outline.starts && !one.language.family.is_scripted();
    match found[..] {
        [only] => Ok(only),
        [first, ..] if wanted.is_none() && found.iter().all(lacks_main) => Ok(first),
        [] => Err(DetectError::MissingEntry {
            wanted: wanted.unwrap_or("entry point").to_owned(),
            files: all.iter().map(|candidate| candidate.file.shown.clone()).collect(),
        }),
        _ => Err(several(&found)),
    }
}

pub fn several(found: &[&Candidate]) -> DetectError {
    DetectError::SeveralEntries(found.iter().map(|one| one.file.shown.clone()).collect())
}

/// A file that was passed over for `entry`, and may be the program all the same.
pub fn rival<'c>(entry: &Candidate, all: &'c [Candidate]) -> Option<&'c File> {
    let is_main = stem(&entry.file.name).trim_matches('_').eq_ignore_ascii_case("main");
    let used = reachable(entry, all);
    let is_rival = |other: &&Candidate| {
        let is_used = used.iter().any(|part| part.file.name == other.file.name);
        match other.language.family {
            _ if other.file.name == entry.file.name || other.origin != Origin::Own => false,
            _ if !other.outline.starts || other.is_test(all) => false,
            Family::Shell => {
                !is_used && !CHORES.iter().any(|chore| other.file.name.contains(chore))
            }
            _ if is_main => false,
            family if family.is_scripted() && is_used => {
                other.outline.guarded || entry.is_called_test()
            }
            _ => true,
        }
    };
    all.iter().filter(|_| entry.origin == Origin::Own).find(is_rival).map(|other| &other.file)
}

/// The entry, then all that it uses however indirectly. A file that would declare one of their
/// classes again is another attempt at the program, and is left out.
pub fn reachable<'c, 'a>(
    entry: &'c Candidate<'a>,
    all: &'c [Candidate<'a>],
) -> Vec<&'c Candidate<'a>> {
    let mut unused: HashMap<&str, Vec<&Candidate>> = HashMap::new();
    for candidate in all {
        for name in candidate.known_as() {
            unused.entry(name).or_default().push(candidate);
        }
    }
    let mut found = vec![entry];
    let mut taken: HashSet<_> = entry.outline.declares.iter().chain([&entry.file.name]).collect();
    let mut next = 0;
    while let Some(&user) = found.get(next) {
        for mention in &user.outline.mentions {
            let mut meant = unused.remove(last_part(mention, '/')).unwrap_or_default();
            meant.sort_by_key(|other| {
                let is_beside = folder_of(&other.file.name) == folder_of(&entry.file.name);
                (!is_beside, stem(&other.file.name) != mention)
            });
            for other in meant {
                let names = || other.outline.declares.iter().chain([&other.file.name]);
                if !names().any(|name| taken.contains(name)) {
                    taken.extend(names());
                    found.push(other);
                }
            }
        }
        next += 1;
    }
    found
}

fn last_part(name: &str, separator: char) -> &str {
    name.rsplit(separator).next().unwrap_or(name)
}

/// Keeps those that pass, unless none does.
fn prefer(found: &mut Vec<&Candidate>, passes: impl Fn(&Candidate) -> bool) {
    if found.len() > 1 && found.iter().any(|candidate| passes(candidate)) {
        found.retain(|candidate| passes(candidate));
    }
}
