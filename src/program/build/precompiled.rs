//! Work that many builds have in common, done once: precompiled headers, Go's library, or an archive
//! of the Java compiler's own classes.
//!
//! The common part is built from our own text and shown read-only, so no submission can change
//! what another one gets. A build that fails with it is repeated without it.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use super::BuildRecipe;
use super::header_sets::HeaderSet;
use crate::platform;
use crate::process::{Command, Job, WorkingDir};
use crate::program::cache::CachedBuild;
use crate::program::detect::Plan;
use crate::program::detect::files::SourceFile;
use crate::program::language::Family;

const PRECOMPILE_TIME: Duration = Duration::from_mins(5);

const PREFIX: &str = "prefix.h";

const ARCHIVE: &str = "javac.jsa";
/// Compiling this makes `javac` load most of what it needs for a student's program.
const JAVA_EXERCISE: &str = "import java.io.*; import java.util.*;
public class Main {
    enum Turn { LEFT }
    static int[][] board = {{1}};
    public static void main(String[] args) throws IOException {
        Deque<int[]> body = new ArrayDeque<>();
        try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in))) {
            for (int[] row : board) while (row[0]++ < 1 && !body.isEmpty()) body.add(new int[] {1});
            switch (in.readLine()) { case \"L\": body.removeIf(part -> part[0] > 0L); break; default: }
        }
        System.out.println(\"size \" + Integer.valueOf(body.size()) * 0.5 + Turn.LEFT);
    }
}";

const GO_PACKAGES: &str = "bufio bytes container/heap container/list fmt io math math/big \
    math/bits os sort strconv strings";

/// Where Go keeps what it has compiled, below the home folder.
const GO_CACHE: &str = ".cache/go-build";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precompiled {
    Headers(HeaderSet),
    GoLibrary,
    JavacClasses,
}

/// A common part that is in the cache.
pub struct Common {
    pub kind: Precompiled,
    pub entry: CachedBuild,
}

impl Precompiled {
    /// The most that could be precompiled for a build.
    pub fn of(recipe: &BuildRecipe) -> Option<Self> {
        let language = &recipe.plan.language;
        language.build.first().filter(|first| *first == "{tool}")?;
        match (language.family?, &Vec::from_iter(recipe.plan.code())[..]) {
            (Family::Go, _) => Some(Self::GoLibrary),
            (Family::Jvm, _) if recipe.toolchains[0].path.ends_with("javac") => {
                Some(Self::JavacClasses)
            }
            // Only GCC lets a precompiled header move, and one that the user forces in goes first.
            (Family::Cpp, [only]) if !recipe.toolchains[0].version.contains("clang") => {
                let mut words = recipe.flags.iter().chain(language.build.iter());
                let forced =
                    words.any(|word| word.starts_with("-include") || word.starts_with("-imacros"));
                (!forced).then(|| Self::Headers(HeaderSet::leading(&only.bytes, language)))
            }
            _ => None,
        }
    }

    /// How many builds must want it before it is cheaper than they are.
    pub fn min_users(self) -> u32 {
        match self {
            Self::Headers(_) => 5,
            Self::JavacClasses => 8,
            Self::GoLibrary => 1,
        }
    }

    /// How to build the common part for programs like `user`, and which folder then holds it.
    pub fn recipe(self, user: &BuildRecipe) -> (BuildRecipe, &'static str) {
        let mut recipe = user.clone();
        let mut language = recipe.plan.language;
        language.build_time = language.build_time.max(PRECOMPILE_TIME);
        let (name, text, folder) = match self {
            Self::Headers(set) => {
                language.build.push("-c".into());
                recipe.output = "prefix.h.gch";
                recipe.headers.retain(|header| set.names().any(|name| name == header.name));
                (
                    PREFIX,
                    set.names().map(|name| format!("#include <{name}>\n")).collect(),
                    Job::BUILD_FOLDER,
                )
            }
            Self::JavacClasses => {
                language.build.push(format!("-J-XX:ArchiveClassesAtExit={ARCHIVE}"));
                ("Main.java", JAVA_EXERCISE.into(), Job::BUILD_FOLDER)
            }
            Self::GoLibrary => {
                let imports = GO_PACKAGES.split(' ').map(|name| format!("import _ \"{name}\"\n"));
                let imports = String::from_iter(imports);
                ("main.go", format!("package main\n{imports}func main() {{}}\n"), GO_CACHE)
            }
        };
        recipe.plan = Plan::new(language, vec![SourceFile::new(name, text)], name);
        (recipe, folder)
    }
}

impl Common {
    /// What the build command needs in order to use it.
    pub fn arguments(&self) -> Vec<OsString> {
        match self.kind {
            Precompiled::Headers(_) => {
                vec!["-include".into(), self.entry.files.join(PREFIX).into()]
            }
            Precompiled::JavacClasses => {
                let mut archive = OsString::from("-J-XX:SharedArchiveFile=");
                archive.push(self.entry.files.join(ARCHIVE));
                vec![archive, "-J-Xlog:disable".into()]
            }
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
