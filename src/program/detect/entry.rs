//! Which files can start a program, the likeliest first.
//!
//! A declared entry is binding, and so is the setter's driver. Otherwise the order is only where to
//! begin: whoever can run the candidates tries the others when the first loses points, and whoever
//! cannot is asked unless one stands out.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::DetectError;
use super::files::{File, folder_of, stem};
use super::outline::Outline;
use crate::base::text::nfc;
use crate::program::Source;
use crate::program::language::{Family, Language};

/// One source file among those of a program.
pub struct Candidate<'a> {
    pub file: File,
    pub language: &'a Language,
    /// It is only there to be used, as a header is.
    pub is_support: bool,
    pub outline: Outline,
}

/// A file that can start a program.
pub struct Entry<'c, 'a> {
    pub candidate: &'c Candidate<'a>,
    /// The files in its language, with itself.
    pub among: &'c [Candidate<'a>],
    unlikeliness: Unlikeliness,
}

/// What speaks against a file, the weightiest first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeliness {
    is_shell_script: bool,
    is_not_called_main: bool,
    is_starter_code: bool,
    /// Another file uses it, and it has no `main` of its own.
    is_module: bool,
}

/// One of the files that can start a program, by the name that the user knows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    /// Nothing but their order puts the first before it.
    pub ties_with_first: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(file: File, language: &'a Language) -> Self {
        let outline = Outline::of(language.family, &file.bytes);
        Self { file, language, is_support: false, outline }
    }

    pub fn support(file: File, language: &'a Language) -> Self {
        Self { is_support: true, ..Self::new(file, language) }
    }

    /// Any script that is not empty can, and a compiled source if it has a `main`.
    pub fn can_start(&self) -> bool {
        let is_script =
            self.language.family.is_scripted() && !self.file.bytes.trim_ascii().is_empty();
        !self.is_support && (self.outline.has_main || is_script)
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
}

/// Whether a path ends in `wanted`, in any letter case and Unicode form.
pub fn has_name(path: &str, wanted: &str) -> bool {
    let fold = |name: &str| nfc(name.trim_start_matches("./")).to_lowercase();
    Path::new(&fold(path)).ends_with(fold(wanted))
}

/// The entry that `source` asks for, and all that there are. `groups` has the files of each language.
pub fn choose<'c, 'a>(
    groups: &'c [Vec<Candidate<'a>>],
    source: &Source,
) -> Result<(Entry<'c, 'a>, Vec<EntryPoint>), DetectError> {
    let mut entries = ranked(groups, source);
    let point = |entry: &Entry| EntryPoint {
        name: entry.candidate.file.shown.clone(),
        ties_with_first: entry.unlikeliness == entries[0].unlikeliness,
    };
    let points: Vec<_> = entries.iter().map(point).collect();
    let tied: Vec<_> = points.iter().filter(|point| point.ties_with_first).collect();
    if source.candidate.is_none() && tied.len() > 1 {
        return Err(DetectError::SeveralEntries(tied.iter().map(|one| one.name.clone()).collect()));
    }
    let place = source.candidate.unwrap_or(0);
    if place >= entries.len() {
        return Err(DetectError::MissingEntry {
            wanted: source.entry.clone().unwrap_or("entry point".into()),
            files: groups.iter().flatten().map(|candidate| candidate.file.shown.clone()).collect(),
        });
    }
    Ok((entries.swap_remove(place), points))
}

fn ranked<'c, 'a>(groups: &'c [Vec<Candidate<'a>>], source: &Source) -> Vec<Entry<'c, 'a>> {
    let (mut entries, mut used) = (Vec::new(), HashSet::new());
    for among in groups {
        used.extend(used_by_others(among));
        let entry = |candidate| Entry { candidate, among, unlikeliness: Unlikeliness::default() };
        entries.extend(among.iter().map(entry));
    }
    let is_used = |entry: &Entry| used.contains(&entry.candidate.file.name);
    if let Some(wanted) = &source.entry {
        entries.retain(|entry| entry.candidate.is_named(wanted));
        prefer(&mut entries, |entry| entry.candidate.file.shown == *wanted);
        prefer(&mut entries, |entry| Path::new(&entry.candidate.file.shown).ends_with(wanted));
        prefer(&mut entries, |entry| has_name(&entry.candidate.file.shown, wanted));
        prefer(&mut entries, |entry| entry.candidate.can_start());
    } else {
        entries.retain(|entry| !entry.candidate.is_support);
        prefer(&mut entries, |entry| !is_used(entry) && entry.is_driver());
        // Compiled sources that all lack a `main` are still a program, and its build says what is wrong.
        let starts = |entry: &Entry| entry.candidate.can_start();
        let is_shell = |entry: &Entry| entry.candidate.language.family == Family::Shell;
        let has_program = entries.iter().any(|entry| starts(entry) && !is_shell(entry));
        let mut lacking = usize::from(!has_program);
        entries.retain(|entry| starts(entry) || std::mem::take(&mut lacking) > 0);
    }
    for entry in &mut entries {
        let Candidate { file, language, outline, .. } = entry.candidate;
        entry.unlikeliness = Unlikeliness {
            is_shell_script: language.family == Family::Shell,
            is_not_called_main: !stem(&file.name).trim_matches('_').eq_ignore_ascii_case("main"),
            is_starter_code: source.is_starter_code(&file.bytes),
            is_module: is_used(entry) && !outline.has_main,
        };
    }
    let order = |entry: &Entry| {
        let file = &entry.candidate.file;
        (is_used(entry), !file.is_provided, file.name.matches('/').count())
    };
    entries.sort_by(|a, b| (&a.unlikeliness, order(a)).cmp(&(&b.unlikeliness, order(b))));
    entries
}

impl Entry<'_, '_> {
    /// Whether the setter provides it, to call the submission's code.
    fn is_driver(&self) -> bool {
        let Self { candidate, among, .. } = *self;
        let uses_own_file =
            || reachable(candidate, among).iter().any(|used| !used.file.is_provided);
        candidate.file.is_provided
            && candidate.can_start()
            && (candidate.language.family.links_all() || uses_own_file())
    }
}

/// The names of the files that another one includes or imports.
fn used_by_others<'c>(all: &'c [Candidate]) -> Vec<&'c String> {
    let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, user) in all.iter().enumerate() {
        for mention in &user.outline.mentions {
            users.entry(last_part(mention, '/')).or_default().push(index);
        }
    }
    let is_used = |(index, candidate): &(usize, &Candidate)| {
        let names = candidate.known_as();
        names.iter().filter_map(|name| users.get(name)).flatten().any(|user| user != index)
    };
    all.iter().enumerate().filter(is_used).map(|(_, candidate)| &candidate.file.name).collect()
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
fn prefer(entries: &mut Vec<Entry>, passes: impl Fn(&Entry) -> bool) {
    if entries.len() > 1 && entries.iter().any(&passes) {
        entries.retain(passes);
    }
}
