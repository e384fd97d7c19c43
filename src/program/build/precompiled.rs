//! Work that many builds have in common, done once: a precompiled header, or Go's library.
//!
//! The common part is built from our own text and shown read-only, so no submission can change
//! what another one gets. A build that fails with it is repeated without it.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use super::Recipe;
use super::compile::PROGRAM;
use crate::platform;
use crate::process::{Command, WorkingDir};
use crate::program::cache::CachedBuild;
use crate::program::detect::Plan;
use crate::program::detect::files::File;
use crate::program::detect::lex;
use crate::program::language::Family;

/// The headers that most programs begin with, and that take long to read.
const HEADERS: [&str; 2] = ["bits/stdc++.h", "iostream"];
const PREFIX: &str = "prefix.h";

const GO_PACKAGES: &str = "bufio bytes container/heap container/list fmt io math math/big \
    math/bits os sort strconv strings";

/// Where Go keeps what it has compiled, below the home folder.
const GO_CACHE: &str = ".cache/go-build";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precompiled {
    Header(&'static str),
    GoLibrary,
}

/// A common part that is in the cache.
pub struct Common {
    pub kind: Precompiled,
    pub entry: CachedBuild,
}

impl Precompiled {
    pub fn of(recipe: &Recipe) -> Option<Self> {
        let language = &recipe.plan.language;
        language.build.first().filter(|first| *first == "{tool}")?;
        match (language.family, &Vec::from_iter(recipe.plan.code())[..]) {
            (Family::Go, _) => Some(Self::GoLibrary),
            // Only GCC lets a precompiled header move, and one that the user forces in goes first.
            (Family::Cpp, [only]) if !recipe.toolchains[0].version.contains("clang") => {
                let mut words = recipe.flags.iter().chain(&language.build);
                let forced =
                    words.any(|word| word.starts_with("-include") || word.starts_with("-imacros"));
                first_header(&only.bytes).filter(|_| !forced).map(Self::Header)
            }
            _ => None,
        }
    }

    /// How many builds must want it before it is cheaper than they are.
    pub fn min_users(self) -> u32 {
        match self {
            Self::Header(_) => 5,
            Self::GoLibrary => 1,
        }
    }

    /// How to build the common part for programs like `user`, and which folder then holds it.
    pub fn recipe(self, user: &Recipe) -> (Recipe, &'static str) {
        let mut recipe = user.clone();
        let mut language = recipe.plan.language;
        language.build_time *= 10;
        let (name, text, folder) = match self {
            Self::Header(name) => {
                language.build.push("-c".into());
                recipe.output = "prefix.h.gch";
                recipe.headers.retain(|header| header.name == name);
                (PREFIX, format!("#include <{name}>\n"), PROGRAM)
            }
            Self::GoLibrary => {
                let imports = GO_PACKAGES.split(' ').map(|name| format!("import _ \"{name}\"\n"));
                let imports = String::from_iter(imports);
                ("main.go", format!("package main\n{imports}func main() {{}}\n"), GO_CACHE)
            }
        };
        recipe.plan = Plan::new(language, vec![File::new(name, text)], name);
        (recipe, folder)
    }
}

impl Common {
    /// What the build command needs in order to use it.
    pub fn arguments(&self) -> Vec<OsString> {
        match self.kind {
            Precompiled::Header(_) => vec!["-include".into(), self.entry.files.join(PREFIX).into()],
            Precompiled::GoLibrary => Vec::new(),
        }
    }

    pub fn show_to(&self, command: &mut Command) {
        if let WorkingDir::Scratch { read } = &mut command.working_dir {
            read.push(self.entry.files.clone());
        }
    }

    /// Go must be able to write to its cache, so each build gets its own, filled with links.
    pub fn prepare(&self, scratch: &Path) -> io::Result<()> {
        if self.kind != Precompiled::GoLibrary {
            return Ok(());
        }
        for subfolder in fs::read_dir(&self.entry.files)? {
            let subfolder = subfolder?;
            let copy = scratch.join(GO_CACHE).join(subfolder.file_name());
            for file in fs::read_dir(subfolder.path()).into_iter().flatten() {
                let file = file?;
                fs::create_dir_all(&copy)?;
                platform::symlink(file.path(), copy.join(file.file_name()))?;
            }
        }
        Ok(())
    }
}

/// The header that the text includes before it does anything else, even a `#define`. Reading that
/// header beforehand therefore changes nothing.
fn first_header(text: &[u8]) -> Option<&'static str> {
    let text = String::from_utf8_lossy(&text[..text.len().min(8 << 10)]);
    let tokens = lex::tokens(&text, Family::Cpp);
    // A comment that ends in a backslash swallows the next line, which the lexer does not know.
    let before = &text[..tokens.first()?.text.as_ptr().addr() - text.as_ptr().addr()];
    let start: String = tokens.iter().take(16).map(|token| token.text).collect();
    let is_first = |header: &&str| start.starts_with(&format!("#include<{header}>"));
    HEADERS.into_iter().find(is_first).filter(|_| !before.contains('\\'))
}
