//! No files under `src/` import each other in a circle, apart from a module and its descendants.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::shipped;

/// The names that lead from the crate to a module or an item.
type ItemPath = Vec<String>;

/// The paths that each module names, from the crate's root.
struct Imports(BTreeMap<ItemPath, Vec<ItemPath>>);

impl Imports {
    /// Each file comes with its path below `src/`.
    fn of(files: &[(String, String)]) -> Self {
        let module_of = |file: &str| {
            let names = file.trim_end_matches(".rs").split('/');
            Vec::from_iter(names.filter(|name| !["mod", "lib"].contains(name)).map(String::from))
        };
        let modules = BTreeSet::from_iter(files.iter().map(|(file, _)| module_of(file)));
        let paths =
            Regex::new(r"(?m)//.*|^ *(?:pub\S* )?use ([^;]+);|\b((?:crate|super)(?:::\w+)+)")
                .unwrap();
        let mut imports = BTreeMap::new();
        for (file, text) in files {
            let module = module_of(file);
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let trees = paths.captures_iter(code).filter_map(|found| found.get(1).or(found.get(2)));
            let written = trees.flat_map(|tree| flatten(tree.as_str()));
            let named = written.filter_map(|path| absolute(&path, &module, &modules)).collect();
            imports.insert(module, named);
        }
        Self(imports)
    }

    /// The module that defines an item, past any that only pass it on.
    fn definer<'a>(&'a self, item: &'a [String]) -> &'a [String] {
        let depth =
            (0..=item.len()).rfind(|&depth| self.0.contains_key(&item[..depth])).unwrap_or(0);
        let mut imported = self.0.get(&item[..depth]).into_iter().flatten();
        match imported.find(|path| depth < item.len() && path.last() == item.get(depth)) {
            Some(path) if !item.starts_with(path) => self.definer(path),
            _ => &item[..depth],
        }
    }

    /// The modules that lead back to themselves.
    fn circles(&self) -> Vec<String> {
        let mut used = BTreeMap::new();
        for (module, items) in &self.0 {
            let is_stranger =
                |other: &&[String]| !other.starts_with(module) && !module.starts_with(other);
            let definers = items.iter().map(|item| self.definer(item));
            used.insert(&module[..], BTreeSet::from_iter(definers.filter(is_stranger)));
        }
        let leads_back = |start: &&[String]| {
            let (mut seen, mut next) = (BTreeSet::new(), vec![*start]);
            while let Some(module) = next.pop() {
                next.extend(used[module].iter().filter(|&&other| seen.insert(other)));
            }
            seen.contains(start)
        };
        used.keys().copied().filter(leads_back).map(|module| module.join("/")).collect()
    }
}

/// The paths in a tree such as `a::{b, c::{d as e}}`.
fn flatten(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let name = piece.trim_end_matches(['{', '}', ',']).split_whitespace().next();
        let path = name.map(|name| format!("{}{name}", prefixes.last().unwrap()));
        if piece.ends_with('{') {
            prefixes.push(path.unwrap_or_default());
        } else {
            paths.extend(path);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// `None` for a path into another crate.
fn absolute(path: &str, from: &[String], modules: &BTreeSet<ItemPath>) -> Option<ItemPath> {
    let mut names = from.to_vec();
    for (place, name) in path.split("::").enumerate() {
        match name {
            "crate" => names.clear(),
            "super" => _ = names.pop(),
            "self" => {}
            name => {
                names.push(name.into());
                if place == 0 && !modules.contains(&names) {
                    return None;
                }
            }
        }
    }
    Some(names)
}

#[test]
fn no_files_import_each_other() {
    let for_tests = Regex::new(r"(^|/|_)(tests?|fixture|fake)(\.rs$|/)").unwrap();
    let mut files = Vec::new();
    for entry in WalkDir::new(shipped("src")).into_iter().flatten() {
        let name =
            entry.path().strip_prefix(shipped("src")).unwrap().to_str().unwrap().replace('\\', "/");
        if name.ends_with(".rs") && !for_tests.is_match(&name) {
            files.push((name, fs::read_to_string(entry.path()).unwrap()));
        }
    }
    assert_eq!(Imports::of(&files).circles(), [""; 0]);
}

#[test]
fn a_circle_is_found_through_a_parent_that_passes_an_item_on() {
    let files = [
        ("top/mod.rs", "pub use one::First; use self::two::Second;"),
        ("top/one.rs", "use super::{two::Second as Other, three};"),
        ("top/two.rs", "fn make() -> crate::top::First {}"),
        ("top/three.rs", "use super::Own; // use super::First;"),
    ];
    let files = files.map(|(name, text)| (name.to_owned(), text.to_owned()));
    assert_eq!(Imports::of(&files).circles(), ["top/one", "top/two"]);
}
