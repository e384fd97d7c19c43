//! Names that a source spells in another letter case or Unicode form than the file has. They work on
//! macOS or Windows, where most students write their programs.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::files::{SourceFile, has_name};
use super::outline::includes;
use super::{Plan, lex};
use crate::base::text::nfc;
use crate::program::language::{Languages, Link};

/// Adds a header under each such name that includes the real one, so `#pragma once` still works.
pub fn add_headers(plan: &mut Plan) {
    let code = plan.code().filter(|_| plan.language.link == Link::Objects);
    let wanted: BTreeSet<_> = code.flat_map(|file| includes(&file.bytes)).collect();
    for written in &wanted {
        let name = written.trim_start_matches(['.', '/']);
        if written.starts_with('/')
            || name.split('/').any(|part| matches!(part, "" | ".."))
            || plan.files.iter().any(|file| Path::new(&file.name).ends_with(name))
        {
            continue;
        }
        let lower = name.to_lowercase();
        let is_standard = plan.language.is_standard(&lower);
        let own = plan.code().find(|file| has_name(&file.name, name));
        let (alias, target) = match own {
            // A student's own `String.h` is not the system's `string.h`.
            Some(_) if is_standard && lower == name => continue,
            Some(real) => {
                let (parts, depth): (Vec<_>, _) =
                    (real.name.split('/').collect(), name.split('/').count());
                let (above, own) = parts.split_at(parts.len().saturating_sub(depth));
                let target = format!("\"{}{}\"", "../".repeat(depth - 1), own.join("/"));
                ([above, &[name]].concat().join("/"), target)
            }
            None if is_standard && lower != name => (name.to_owned(), format!("<{lower}>")),
            None => continue,
        };
        let header = SourceFile::new(&alias, format!("#include {target}\n"));
        plan.files.push(SourceFile { is_provided: true, ..header });
    }
}

/// Gives a source the name by which the program's own Makefile asks for it, or for its object.
pub fn follow_build_files(files: &mut [SourceFile], languages: &Languages) {
    let is_build_file = |name: &str| languages.is_build_file(name);
    let scripts = files.iter().filter(|file| is_build_file(&file.name));
    let text = String::from_iter(scripts.map(|file| String::from_utf8_lossy(&file.bytes) + "\n"));
    let words: BTreeSet<_> =
        text.split(|letter: char| !letter.is_alphanumeric() && !"._-/+".contains(letter)).collect();
    let taken: BTreeSet<_> = files.iter().map(|file| file.name.clone()).collect();
    for file in files.iter_mut().filter(|file| !file.is_provided && !is_build_file(&file.name)) {
        let Some((_, own)) = file.name.rsplit_once('.') else { continue };
        let as_source = |word: &&str| match word.strip_suffix(".o") {
            Some(stem) => format!("{stem}.{own}"),
            None => word.to_string(),
        };
        let mut wanted: Vec<_> = words.iter().map(as_source).collect();
        wanted.retain(|name| name.eq_ignore_ascii_case(&file.name));
        if !wanted.is_empty() && wanted.iter().all(|name| !taken.contains(name)) {
            file.name = wanted.swap_remove(0);
        }
    }
}

/// The strings in a program's source that could name a file, by their lower case.
#[derive(Debug, Default)]
pub struct Spellings(HashMap<String, BTreeSet<String>>);

impl Spellings {
    pub fn of(plan: &Plan) -> Self {
        let mut all = Self::default();
        for code in plan.code() {
            for string in lex::strings(&code.bytes, &plan.language) {
                let path = string.trim_start_matches("./");
                all.0.entry(nfc(path).to_lowercase()).or_default().insert(path.into());
            }
        }
        all
    }

    /// Each other name by which the program calls one of these files, with that file.
    pub fn aliases<'a>(&'a self, files: &[&'a str]) -> Vec<(&'a str, &'a str)> {
        let mut aliases = Vec::new();
        for &file in files {
            let written = self.0.get(&nfc(file).to_lowercase()).into_iter().flatten();
            let is_free =
                |name: &&String| !files.iter().any(|file| Path::new(file).starts_with(name));
            aliases.extend(written.filter(is_free).map(|name| (name.as_str(), file)));
        }
        aliases
    }
}
