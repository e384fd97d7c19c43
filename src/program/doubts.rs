//! Why a build or a run may have failed through no fault of the source.
//!
//! What a compiler or a program printed is never read here: a submission decides what that is.

use super::build::BuildRecipe;
use super::detect::Plan;
use super::detect::lex;
use crate::doubt::Doubt;

/// The programs that a Makefile may well call, and a machine may well lack.
const BUILD_TOOLS: [&str; 14] = [
    "bison", "cargo", "cc", "clang", "clang++", "cmake", "flex", "g++", "gcc", "gradle", "javac",
    "mvn", "nasm", "ninja",
];

/// Why any failure of this program may not be its own.
pub fn of_plan(plan: &Plan) -> Vec<Doubt> {
    let mut doubts: Vec<_> = plan.unread.iter().cloned().map(Doubt::UnreadFile).collect();
    let unsure = plan.files.iter().filter(|file| file.is_encoding_unsure);
    doubts.extend(unsure.map(|file| Doubt::UnsureEncoding(file.shown.clone())));
    doubts
}

/// Why a build that failed may not be the source's fault.
pub fn of_build(recipe: &BuildRecipe) -> Option<Doubt> {
    if recipe.plan.has_own_build || recipe.plan.language.finds_its_sources() {
        return missing_tool(recipe);
    }
    let unused = recipe.plan.build_files().find(|file| !file.is_provided);
    unused
        .map(|file| Doubt::IgnoredBuildFile(file.shown.clone()))
        .or_else(|| older_toolchain(recipe))
}

/// A tool such as `clang` or `gcc-13` that a build file names, and that the build's `PATH` lacks.
fn missing_tool(recipe: &BuildRecipe) -> Option<Doubt> {
    let is_tool = |word: &&str| {
        let name = word.rsplit_once('-').filter(|(_, version)| version.parse::<u8>().is_ok());
        BUILD_TOOLS.contains(&name.map_or(word, |(name, _)| name))
    };
    let is_missing = |tool: &&str| recipe.find_program(tool).is_none();
    recipe.plan.build_files().find_map(|file| {
        let text = String::from_utf8_lossy(&file.bytes);
        let code = text.lines().map(|line| line.split('#').next().unwrap_or(line));
        let words = code.flat_map(|line| line.split(|c| !lex::in_word(c) && !"+-.".contains(c)));
        words.filter(is_tool).find(is_missing).map(|tool| Doubt::NotInstalled(tool.into()))
    })
}

/// The source has a `main` outside any class, which only a later release takes.
fn older_toolchain(BuildRecipe { plan, toolchains, .. }: &BuildRecipe) -> Option<Doubt> {
    let (found, wanted) = (toolchains[0].version.clone(), plan.language.bare_main_since);
    if toolchains[0].release() >= wanted || !plan.classes_in(plan.entry_file()?).has_bare_main {
        return None;
    }
    let title = found.split(' ').next()?;
    Some(Doubt::NewerToolchain { wanted: format!("{title} {wanted}"), found })
}
