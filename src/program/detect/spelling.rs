//! Names that a source spells in another letter case than the file has. They work on Windows and
//! macOS, where most students write their programs.

use std::collections::BTreeSet;
use std::path::Path;

use super::Plan;
use super::entry::has_name;
use super::files::{File, file_name};
use super::lex::{self, Token};
use super::outline::includes;

/// Adds a header under each such name that includes the real one, so `#pragma once` still works.
pub fn add_headers(plan: &mut Plan) {
    let family = plan.language.family;
    let code = plan.code().filter(|_| family.is_c());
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
        let is_standard = family.standard_names().any(|standard| standard == lower);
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
        let header = File::new(&alias, format!("#include {target}\n"));
        plan.files.push(File { is_provided: true, ..header });
    }
}

/// Each other name by which the program's strings call one of its data `files`, with that file.
pub fn data_names<'a>(plan: &Plan, files: &[&'a str]) -> Vec<(String, &'a str)> {
    let mut names = Vec::new();
    for code in plan.code().filter(|_| !files.is_empty()) {
        let text = String::from_utf8_lossy(&code.bytes);
        let tokens = lex::tokens(&text, plan.language.family);
        for string in
            tokens.iter().filter_map(Token::string).map(|path| path.trim_start_matches("./"))
        {
            let real =
                files.iter().find(|file| file.len() == string.len() && has_name(file, string));
            let is_taken = |file: &&str| {
                *file == string || file_name(file) == string || Path::new(file).starts_with(string)
            };
            if let Some(real) = real.filter(|_| !files.iter().any(is_taken)) {
                names.push((string.to_owned(), *real));
            }
        }
    }
    names
}
