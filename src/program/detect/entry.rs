//! Which files can start a program, the likeliest first.
//!
//! A declared entry is binding, and so is the setter's driver. Otherwise the order is only where to
//! begin: whoever can run the candidates tries the others when the first loses points, and whoever
//! cannot is asked unless one stands out.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::DetectError;
use super::files::{SourceFile, folder_of, has_name, stem};
use super::outline::{Outline, mentions};
use crate::program::Source;
use crate::program::language::{BesideOthers, Language};

/// One source file among those of a program.
pub struct Candidate<'a> {
    pub file: SourceFile,
    pub language: &'a Language,
    /// It is only there to be used, as a header is.
    pub is_support: bool,
    /// A program of one file needs neither of these, nor the patterns that find them.
    outline: OnceCell<Outline>,
    mentions: OnceCell<Vec<String>>,
}

/// A file that can start a program.
pub struct StartingFile<'c, 'a> {
    pub candidate: &'c Candidate<'a>,
    /// The files in its language, with itself.
    pub among: &'c [Candidate<'a>],
    unlikeliness: Unlikeliness,
}

/// What speaks against a file, the weightiest first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeliness {
    kind: BesideOthers,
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
    pub fn new(file: SourceFile, language: &'a Language, is_support: bool) -> Self {
        Self { file, language, is_support, outline: OnceCell::new(), mentions: OnceCell::new() }
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.file.bytes, self.language))
    }

    fn mentions(&self) -> impl Iterator<Item = &str> {
        let mentions = self.mentions.get_or_init(|| mentions(&self.file.bytes, self.language));
        mentions.iter().map(|mention| last_part(mention, '/'))
    }

    /// Any script that is not empty can, and a compiled source if it has a `main`.
    fn can_start(&self) -> bool {
        let is_script = !self.language.compiled && !self.file.bytes.trim_ascii().is_empty();
        !self.is_support && (is_script || self.outline().has_main)
    }

    /// The names by which another file may include or import it, or use one of its classes.
    fn known_as(&self) -> Vec<&str> {
        if !self.language.class.is_empty() {
            return self.outline().classes.iter().map(|class| last_part(class, '.')).collect();
        }
        let endings = self.language.endings.iter();
        let paths = endings.filter_map(|ending| self.file.name.strip_suffix(ending));
        paths.map(|path| last_part(path, '/')).collect()
    }

    /// Whether `wanted` is its path or name in any letter case, or its module or class.
    pub fn is_named(&self, wanted: &str) -> bool {
        let Self { file, language, .. } = self;
        let class = if language.is_source(wanted) { stem(wanted) } else { wanted };
        let is_class = |full: &String| full == class || last_part(full, '.') == class;
        let module = match wanted.strip_suffix(&language.class_suffix) {
            Some(class) if class != wanted => last_part(class, '.'),
            _ => wanted,
        };
        has_name(&file.shown, wanted)
            || module.eq_ignore_ascii_case(stem(&file.name)) && !language.is_source(wanted)
            || self.outline().classes.iter().any(is_class)
    }
}

/// The entry that `source` asks for, and all that there are. `groups` has the files of each language.
pub fn choose<'c, 'a>(
    groups: &'c [Vec<Candidate<'a>>],
    source: &Source,
) -> Result<(StartingFile<'c, 'a>, Vec<EntryPoint>), DetectError> {
    let mut entries = ranked(groups, source);
    let point = |entry: &StartingFile| EntryPoint {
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

fn ranked<'c, 'a>(groups: &'c [Vec<Candidate<'a>>], source: &Source) -> Vec<StartingFile<'c, 'a>> {
    let mut entries = Vec::new();
    for among in groups {
        let entry =
            |candidate| StartingFile { candidate, among, unlikeliness: Unlikeliness::default() };
        entries.extend(among.iter().map(entry));
    }
    let used: HashSet<_> = groups.iter().flat_map(|among| used_by_others(among)).collect();
    let is_used = |entry: &StartingFile| used.contains(&entry.candidate.file.name);
    if let Some(wanted) = &source.entry {
        entries.retain(|entry| entry.candidate.is_named(wanted));
        prefer(&mut entries, |entry| entry.candidate.file.shown == *wanted);
        prefer(&mut entries, |entry| Path::new(&entry.candidate.file.shown).ends_with(wanted));
        prefer(&mut entries, |entry| has_name(&entry.candidate.file.shown, wanted));
        prefer(&mut entries, |entry| entry.candidate.can_start());
    } else {
        entries.retain(|entry| !entry.candidate.is_support);
        prefer(&mut entries, |entry| !is_used(entry) && entry.is_driver());
    }
    for entry in &mut entries {
        let Candidate { file, language, .. } = entry.candidate;
        entry.unlikeliness = Unlikeliness {
            kind: language.beside_others,
            is_not_called_main: !stem(&file.name).trim_matches('_').eq_ignore_ascii_case("main"),
            is_starter_code: source.is_starter_code(&file.bytes),
            is_module: is_used(entry) && !entry.candidate.outline().has_main,
        };
    }
    let order = |entry: &StartingFile| {
        let file = &entry.candidate.file;
        (is_used(entry), !file.is_provided, file.name.matches('/').count())
    };
    entries.sort_by(|a, b| (&a.unlikeliness, order(a)).cmp(&(&b.unlikeliness, order(b))));
    if source.entry.is_none() && entries.len() > 1 {
        // Compiled sources that all lack a `main` are still a program, and its build says what is wrong.
        let starts = |entry: &StartingFile| entry.candidate.can_start();
        let likeliest_kind = entries[0].unlikeliness.kind;
        let mut lacks_main =
            !entries.iter().any(|entry| entry.unlikeliness.kind == likeliest_kind && starts(entry));
        entries.retain(|entry| std::mem::take(&mut lacks_main) || starts(entry));
    }
    entries
}

impl StartingFile<'_, '_> {
    /// Whether the setter provides it, to call the submission's code.
    fn is_driver(&self) -> bool {
        let Self { candidate, among, .. } = *self;
        let uses_own_file =
            || reachable(candidate, among).iter().any(|used| !used.file.is_provided);
        candidate.file.is_provided
            && candidate.can_start()
            && (!candidate.language.follows_imports() || uses_own_file())
    }
}

/// The names of the files that another one includes or imports.
fn used_by_others<'c>(all: &'c [Candidate]) -> Vec<&'c String> {
    if all.len() == 1 {
        return Vec::new();
    }
    let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, user) in all.iter().enumerate() {
        // A class of its own is not the one of that name in another file.
        let own = if user.language.class.is_empty() { Vec::new() } else { user.known_as() };
        for mention in user.mentions().filter(|mention| !own.contains(mention)) {
            users.entry(mention).or_default().push(index);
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
    if all.len() == 1 {
        return vec![entry];
    }
    reachable_from(vec![entry], all)
}

/// The same, for several files to begin with.
pub fn reachable_from<'c, 'a>(
    mut found: Vec<&'c Candidate<'a>>,
    all: &'c [Candidate<'a>],
) -> Vec<&'c Candidate<'a>> {
    let entry = found[0];
    let mut unused: HashMap<&str, Vec<&Candidate>> = HashMap::new();
    for candidate in all {
        for name in candidate.known_as() {
            unused.entry(name).or_default().push(candidate);
        }
    }
    let names = |root: &&'c Candidate| root.outline().classes.iter().chain([&root.file.name]);
    let mut taken: HashSet<_> = found.iter().flat_map(names).collect();
    let mut next = 0;
    while let Some(&user) = found.get(next) {
        for mention in user.mentions() {
            let mut meant = unused.remove(mention).unwrap_or_default();
            meant.sort_by_key(|other| {
                let is_beside = folder_of(&other.file.name) == folder_of(&entry.file.name);
                (!other.file.is_provided, !is_beside, stem(&other.file.name) != mention)
            });
            for other in meant {
                let names = || other.outline().classes.iter().chain([&other.file.name]);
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
fn prefer(entries: &mut Vec<StartingFile>, passes: impl Fn(&StartingFile) -> bool) {
    if entries.len() > 1 && entries.iter().any(&passes) {
        entries.retain(passes);
    }
}
