//! The modules, packages and headers that a program imports, and that its toolchain lacks.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Source;
use super::build::{BuildRecipe, resolve_imports};
use super::detect::Plan;
use super::detect::files::{stem, tidy};
use crate::doubt::Doubt;
use crate::error::Result;
use crate::process::Launcher;

/// How many are named for one program.
const MAX_MISSING: usize = 10;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct MissingImports {
    pub names: Vec<String>,
    /// For those of them that the set-up should have had.
    pub doubts: Vec<Doubt>,
}

pub fn missing(
    launcher: &mut dyn Launcher,
    recipe: &BuildRecipe,
    source: &Source,
) -> Result<MissingImports> {
    let plan = &recipe.plan;
    let names = unresolved(launcher, recipe)?;
    let mut provided = recipe.clone();
    provided.plan.sources.retain(|name| plan.file(name).is_some_and(|file| file.is_provided));
    let mut provided_need = Vec::new();
    if !names.is_empty() && !provided.plan.sources.is_empty() {
        provided_need = unresolved(launcher, &provided)?;
    }
    let mut doubts = Vec::new();
    for name in &names {
        if lies_beside(name, source, plan) {
            doubts.push(Doubt::BesideSource(name.clone()));
        } else if plan.language.is_library(name) || provided_need.contains(name) {
            doubts.push(Doubt::NotInstalled(name.clone()));
        }
    }
    Ok(MissingImports { names, doubts })
}

/// Whether the program is one file, and what it imports is in the same folder.
fn lies_beside(name: &str, source: &Source, plan: &Plan) -> bool {
    let modules = plan.language.extensions.iter().map(|extension| format!("{name}.{extension}"));
    let mut files = modules.chain([name.to_owned()]).filter(|file| plan.language.needs(file));
    source.path.is_file() && files.any(|file| source.path.with_file_name(file).is_file())
}

/// What the language's `imports` pattern finds, or its `resolve` command prints, and the program
/// does not have itself.
fn unresolved(launcher: &mut dyn Launcher, recipe: &BuildRecipe) -> Result<Vec<String>> {
    let plan = &recipe.plan;
    let mut names = BTreeSet::new();
    if !plan.language.resolve.is_empty() {
        let printed = resolve_imports(launcher, recipe)?;
        let is_imported = |word: &&str| {
            !word.starts_with(['/', '\\']) && plan.code().any(|file| file.contains(word))
        };
        names.extend(printed.split_whitespace().filter(is_imported).map(str::to_owned));
    } else if !plan.has_own_build {
        let pattern = &plan.language.imports;
        let own = Vec::from_iter(plan.code().flat_map(|file| pattern.groups("own", &file.bytes)));
        let sources = plan.code().filter(|file| plan.sources.contains(&file.name));
        names.extend(sources.flat_map(|file| pattern.groups("name", &file.bytes)));
        names.retain(|name| !own.iter().any(|own| name.starts_with(own)));
    }
    Ok(names.into_iter().filter(|name| !is_own_file(name, plan)).take(MAX_MISSING).collect())
}

/// Whether `name` is the path of one of its files, or the module of a file or a folder.
fn is_own_file(name: &str, plan: &Plan) -> bool {
    let path = tidy(Path::new(name));
    plan.files.iter().any(|file| {
        Path::new(&file.name) == path || file.name.split('/').any(|part| stem(part) == name)
    })
}
