//! Work that many builds have in common, done once: precompiled headers, or what a language's
//! `precompile` says.
//!
//! The common part is built from our own text and shown read-only, so no submission can change
//! what another one gets. A build that fails with it is repeated without it.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use super::BuildRecipe;
use super::header_sets::{self, HeaderSet};
use crate::base::hash::Digest;
use crate::error::Result;
use crate::platform;
use crate::program::detect::files::SourceFile;
use crate::program::detect::{Plan, of_text};
use crate::program::language::Family;

const PRECOMPILE_TIME: Duration = Duration::from_mins(5);

/// The builds that are known to be coming, for one compiler with its flags.
#[derive(Default)]
pub struct Demand {
    /// The most that each could use.
    wishes: HashMap<Digest, HeaderSet>,
    /// What is worth precompiling for all of them, once that has been worked out.
    chosen: Option<Vec<HeaderSet>>,
}

impl Demand {
    pub fn add(&mut self, build: Digest, wish: HeaderSet) {
        if self.wishes.insert(build, wish).is_none() {
            self.chosen = None;
        }
    }

    /// What to precompile for a build, and whether the coming builds repay it.
    pub fn choose(&mut self, user: &BuildRecipe, wish: HeaderSet) -> Option<(HeaderSet, bool)> {
        if user.plan.language.family != Some(Family::Cpp) {
            return Some((wish, self.wishes.len() as u32 >= user.plan.language.precompile.users));
        }
        let chosen =
            self.chosen.get_or_insert_with(|| header_sets::choose(self.wishes.values().copied()));
        match wish.best_of(chosen) {
            Some(set) => Some((set, true)),
            None => Some((wish.slowest()?, false)),
        }
    }
}

/// Whether a build can use a common part and, in C++, the most headers that it could hold.
pub fn wish(recipe: &BuildRecipe) -> Option<HeaderSet> {
    let language = &recipe.plan.language;
    if language.precompile.users == 0
        || recipe.plan.has_own_build
        || language.build.first()? != "{tool}"
    {
        return None;
    }
    if language.family != Some(Family::Cpp) {
        return Some(HeaderSet::default());
    }
    // Only GCC lets a precompiled header move, and one that the user forces in goes first.
    let mut words = recipe.flags.iter().chain(language.build.iter());
    let is_forced = words.any(|word| word.starts_with("-include") || word.starts_with("-imacros"));
    match Vec::from_iter(recipe.plan.code())[..] {
        [only] if !is_forced && !recipe.toolchains[0].version.contains("clang") => {
            Some(HeaderSet::leading(&only.bytes, language))
        }
        _ => None,
    }
}

/// How to build the common part for programs like `user`.
pub fn recipe(user: &BuildRecipe, set: HeaderSet) -> Result<BuildRecipe> {
    let mut recipe = user.clone();
    let mut language = recipe.plan.language;
    language.build_time = language.build_time.max(PRECOMPILE_TIME);
    language.build.extend_from_slice(&language.precompile.make);
    recipe.plan = if language.family == Some(Family::Cpp) {
        recipe.output = "prefix.h.gch";
        recipe.headers.retain(|header| set.names().any(|name| name == header.name));
        let text = String::from_iter(set.names().map(|name| format!("#include <{name}>\n")));
        Plan::new(language, vec![SourceFile::new("prefix.h", text)], "prefix.h")
    } else {
        of_text(&language, &language.precompile.source)?
    };
    Ok(recipe)
}

/// A tool must be able to write to its cache, so each build gets its own, filled with links.
pub fn link_cache(common: &Path, cache: &Path) -> io::Result<()> {
    for subfolder in fs::read_dir(common)? {
        let subfolder = subfolder?;
        let copy = cache.join(subfolder.file_name());
        for file in fs::read_dir(subfolder.path()).into_iter().flatten() {
            let file = file?;
            fs::create_dir_all(&copy)?;
            platform::symlink(file.path(), copy.join(file.file_name()))?;
        }
    }
    Ok(())
}
