//! Work that many builds have in common, done once: a precompiled header, or Go's library.
//!
//! The common part is built from our own text and shown read-only, so no submission can change
//! what another one gets. A build that fails with a shortcut is repeated without it.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::compile::PROGRAM;
use super::family::{self, Family};
use super::gather::File;
use super::lex::{self, Comments};
use super::plan::Plan;
use super::recipe::Recipe;
use crate::process::{Command, Place};

/// The headers that most programs begin with, and that take long to read.
const HEADERS: [&str; 2] = ["bits/stdc++.h", "iostream"];
const PREFIX: &str = "prefix.h";

const GO_PACKAGES: &str = "bufio bytes container/heap container/list fmt io math math/big \
    math/bits os sort strconv strings";

/// Where Go keeps what it has compiled, below the home folder.
const GO_CACHE: &str = ".cache/go-build";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shortcut {
    Header(&'static str),
    GoLibrary,
}

impl Shortcut {
    pub fn of(recipe: &Recipe) -> Option<Self> {
        let Plan { language, files, .. } = &recipe.plan;
        let plain = language.build.first().is_some_and(|first| first == "{tool}");
        match (language.family, &files[..]) {
            (Family::Go, _) if plain => Some(Self::GoLibrary),
            // Only GCC lets a precompiled header move, and one that the user forces in goes first.
            (Family::Cpp, [only]) if plain && !recipe.toolchains[0].version.contains("clang") => {
                let mut words = recipe.flags.iter().chain(&language.build);
                let forced =
                    words.any(|word| word.starts_with("-include") || word.starts_with("-imacros"));
                first_header(&only.bytes).filter(|_| !forced).map(Self::Header)
            }
            _ => None,
        }
    }

    /// How many builds must want it before it is cheaper than they are.
    pub fn worth(self) -> u32 {
        match self {
            Self::Header(_) => 5,
            Self::GoLibrary => 1,
        }
    }

    /// How to build the common part for programs like `user`, and which folder then holds it.
    pub fn recipe(self, user: &Recipe) -> (Recipe, &'static str) {
        let mut language = user.plan.language.clone();
        language.build_time *= 10;
        let (name, text, output, folder) = match self {
            Self::Header(header) => {
                language.build.push("-c".into());
                (PREFIX, format!("#include <{header}>\n"), "prefix.h.gch", PROGRAM)
            }
            Self::GoLibrary => {
                let imports = GO_PACKAGES.split(' ').map(|name| format!("import _ \"{name}\"\n"));
                let text =
                    format!("package main\n{}func main() {{}}\n", String::from_iter(imports));
                ("main.go", text, user.output, GO_CACHE)
            }
        };
        let file = File { name: name.into(), shown: name.into(), bytes: text.into() };
        (Recipe { plan: Plan::bare(language, vec![file], name), output, ..user.clone() }, folder)
    }

    /// Makes a build command use the `common` part.
    pub fn apply(self, common: &Path, command: &mut Command) {
        if let Place::Scratch { read } = &mut command.place {
            read.push(common.to_owned());
        }
        if let Self::Header(_) = self {
            command.argv.extend(["-include".into(), common.join(PREFIX).into()]);
        }
    }

    /// Go must be able to write to its cache, so each build gets its own, filled with links.
    pub fn prepare(self, common: &Path, scratch: &Path) -> io::Result<()> {
        if self != Self::GoLibrary {
            return Ok(());
        }
        for shelf in fs::read_dir(common)? {
            let shelf = shelf?;
            let copy = scratch.join(GO_CACHE).join(shelf.file_name());
            for file in fs::read_dir(shelf.path()).into_iter().flatten() {
                let file = file?;
                fs::create_dir_all(&copy)?;
                symlink(file.path(), copy.join(file.file_name()))?;
            }
        }
        Ok(())
    }
}

/// The header that the text includes before it does anything else, even a `#define`. Reading that
/// header beforehand therefore changes nothing.
fn first_header(text: &[u8]) -> Option<&'static str> {
    let text = String::from_utf8_lossy(text);
    let tokens: Vec<_> = lex::tokens(&text, Comments::Slash).take(16).collect();
    if !lex::begin(&tokens, &["#", "include", "<"]) {
        return None;
    }
    // A comment that ends in a backslash swallows the next line, which the lexer does not know.
    let (before, _) = text.split_at(tokens[0].text.as_ptr().addr() - text.as_ptr().addr());
    let first = family::includes(&tokens).into_iter().next().filter(|_| !before.contains('\\'))?;
    HEADERS.into_iter().find(|&header| header == first)
}
