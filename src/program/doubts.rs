//! Why a build or a run may have failed through no fault of the source.
//!
//! Messages are read here, but they never choose a verdict. They can only ask for a person, and
//! only about something that the source really imports.

use std::path::Path;

use super::build::Recipe;
use super::detect::files::{File, file_name, stem};
use super::detect::java::Unit;
use super::detect::outline::includes;
use super::detect::project::{self, Version};
use super::detect::{Plan, lex};
use super::language::Family;
use crate::doubt::Doubt;

/// The words around the name of what a compiler could not find. No words stand for a line's end.
const MISSING_AT_BUILD: [(&str, &str); 13] = [
    ("fatal error: ", ": No such file"),
    ("fatal error: ", " file not found"),
    ("error: package ", " does not exist"),
    ("error: unresolved reference", ""),
    ("unresolved import ", ""),
    ("can't find crate for ", ""),
    ("unlinked crate ", ""),
    ("undeclared crate or module ", ""),
    ("provides package ", ""),
    ("providing package ", ""),
    ("cannot find package ", ""),
    ("go: downloading ", ""),
    ("package ", " is not in "),
];

const MISSING_AT_RUN: [(&str, &str); 6] = [
    ("No module named ", ""),
    ("Cannot find module ", ""),
    ("Cannot find package ", ""),
    ("ClassNotFoundException: ", ""),
    ("Can't locate ", ".pm in @INC"),
    ("cannot load such file -- ", ""),
];

const MISSING_COMMAND: [(&str, &str); 2] = [(": ", ": command not found"), (": ", ": not found")];

const MISSING_LIBRARY: [(&str, &str); 1] = [(": ", ": cannot open shared object file")];

/// What a compiler's driver says when the machine failed it or one of its parts.
const MACHINE_FAILURES: [&str; 6] = [
    "No space left on device",
    "Disk quota exceeded",
    "Killed signal terminated",
    "Cannot allocate memory",
    "Resource temporarily unavailable",
    "internal compiler error",
];

/// What GCC and Clang say of a slip that no flag would mend.
const SYNTAX_ERRORS: [&str; 6] =
    ["expected ‘;’", "expected ';'", "or ‘;’", "at end of input", "missing terminating", "stray"];

/// What a build file for C or C++ holds if it builds otherwise than we do.
const BUILD_OPTIONS: [&str; 9] = [
    "-D",
    "-std=",
    "_STANDARD",
    "cxx_std",
    "-include",
    "-fopenmp",
    "-fpermissive",
    "-fcommon",
    "_definitions",
];

/// Why any failure of this program may not be its own.
pub fn of_plan(plan: &Plan) -> Vec<Doubt> {
    let mut doubts: Vec<_> = plan.unread.iter().cloned().map(Doubt::UnreadFile).collect();
    let unsure = plan.files.iter().filter(|file| file.is_encoding_unsure);
    doubts.extend(unsure.map(|file| Doubt::UnsureEncoding(file.shown.clone())));
    // A macro that the build file defines may change what the program does.
    let matters = |word: &str| {
        let name = word.split(|c| !lex::in_word(c)).next().unwrap_or_default();
        name.len() > 1
            && !["DEBUG", "TEST", "_SOURCE"].iter().any(|harmless| name.contains(harmless))
            && plan.code().any(|file| file.contains(name))
    };
    for (file, _) in project::build_files(plan)
        .filter(|_| plan.language.family.is_c() && !uses_build_files(plan))
    {
        if String::from_utf8_lossy(&file.bytes).split("-D").skip(1).any(matters) {
            doubts.push(Doubt::IgnoredBuildFile(file.shown.clone()));
        }
    }
    doubts
}

/// Why the compiler's refusal, in these words, may not be the source's fault.
pub fn of_build(recipe: &Recipe, said: &str) -> Option<Doubt> {
    let plan = &recipe.plan;
    let is_the_machines =
        |words: &&str| said.contains(words) && !plan.files.iter().any(|file| file.contains(words));
    let stopped = MACHINE_FAILURES.into_iter().find(is_the_machines);
    stopped
        .map(|words| Doubt::CompilerStopped(format!("with \"{words}\"")))
        .or_else(|| newer_toolchain(recipe))
        .or_else(|| cargo_targets(plan).filter(|_| !uses_build_files(plan)))
        .or_else(|| missing_tool(plan, said))
        .or_else(|| missing(plan, said, &MISSING_AT_BUILD))
        .or_else(|| unlinked_library(recipe, said))
        .or_else(|| ignored_options(plan, said).filter(|_| !uses_build_files(plan)))
}

fn uses_build_files(plan: &Plan) -> bool {
    plan.has_own_build || plan.language.finds_its_sources()
}

/// A command that `make` or its shell could not start, such as `clang`.
fn missing_tool(plan: &Plan, said: &str) -> Option<Doubt> {
    let signs =
        [("make: ", ": No such file"), ("make: ", ": Command not found"), (": ", ": not found")];
    let is_own = |name: &str| {
        name.contains(['/', '.']) || plan.files.iter().any(|file| stem(&file.name) == name)
    };
    let tool = names(said, &signs).find(|name| !is_own(name)).filter(|_| uses_build_files(plan));
    tool.map(|name| Doubt::NotInstalled(name.into()))
}

/// Why a run that ended with this on stderr may not be the program's fault.
pub fn of_run(recipe: &Recipe, stderr: &str, crashed: bool) -> Option<Doubt> {
    let plan = &recipe.plan;
    let family = plan.language.family;
    // A shell goes on after a command that it lacks.
    if matches!(family, Family::Shell | Family::Other)
        && let Some(doubt) = missing(plan, stderr, &MISSING_COMMAND)
    {
        return Some(doubt);
    }
    if !crashed {
        return None;
    }
    let library = names(stderr, &MISSING_LIBRARY).find(|name| name.contains(".so"));
    missing(plan, stderr, &MISSING_AT_RUN)
        .or_else(|| library.map(|name| Doubt::NotInstalled(file_name(name))))
        .or_else(|| newer_toolchain(recipe).filter(|_| family.is_scripted()))
}

fn missing(plan: &Plan, said: &str, signs: &[(&str, &str)]) -> Option<Doubt> {
    let imports = names(said, signs).filter_map(|name| import_of(plan, name));
    imports.into_iter().find(|import| !is_slip(plan, import)).map(Doubt::NotInstalled)
}

/// The names that stand between the words of any of the `signs`.
fn names<'a>(said: &'a str, signs: &'a [(&str, &str)]) -> impl Iterator<Item = &'a str> {
    said.lines().flat_map(move |line| {
        signs.iter().filter_map(move |(before, after)| {
            let line = if after.is_empty() { line } else { line.split_once(after)?.0 };
            words(line.rsplit_once(before)?.1).next()
        })
    })
}

/// The words of a line, of which `a.b`, `a/b.h` and `a::b` are one each.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !lex::in_word(c) && !"./:+-@".contains(c));
    words.map(|word| word.trim_end_matches([':', '.'])).filter(|word| !word.is_empty())
}

/// What the source imports, if that is `name` or has it as a part.
fn import_of(plan: &Plan, name: &str) -> Option<String> {
    let imports = |file: &File, line: &str| match plan.language.family {
        Family::C | Family::Cpp => line.contains("include"),
        Family::Python => line.contains("import"),
        Family::Java | Family::Kotlin => line.starts_with("import") || line.contains("forName"),
        Family::Rust if file.name.ends_with(".toml") => true,
        Family::Rust => ["use ", "pub use ", "extern "].iter().any(|start| line.starts_with(start)),
        Family::JavaScript | Family::Go => line.contains(['"', '\'']),
        Family::Shell | Family::Other => true,
    };
    // Node gives the full path of a file that was imported by a relative one.
    let name = if name.starts_with('/') { file_name(name) } else { name.to_owned() };
    let parts = |word: &str| {
        format!("/{}/", word.replace("::", "/").replace(['.', '-'], "/").replace('_', "/"))
    };
    let build_files = project::build_files(plan).map(|(file, _)| file);
    for file in plan.code().chain(build_files.filter(|_| plan.language.family == Family::Rust)) {
        let text = String::from_utf8_lossy(&file.bytes);
        let lines = text.lines().filter(|line| imports(file, line.trim_start()));
        if let Some(word) = lines.flat_map(words).find(|word| parts(word).contains(&parts(&name))) {
            let is_standard =
                plan.language.family.standard_names().any(|top| top == first_part(word));
            return Some(if is_standard { word.to_owned() } else { name });
        }
    }
    None
}

fn first_part(import: &str) -> &str {
    import.split(['.', ':']).next().unwrap_or(import)
}

/// Whether an import is a slip for a standard name or for one of the program's own files, which
/// no installation would mend.
fn is_slip(plan: &Plan, import: &str) -> bool {
    let family = plan.language.family;
    let is_near = |one: &str, other: &str| {
        one != other
            && strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase()) <= 1
            && one.chars().zip(other.chars()).take(1).all(|(a, b)| a.eq_ignore_ascii_case(&b))
    };
    // Such a header belongs to C++, so the file has the wrong extension.
    if family == Family::C && (!import.contains('.') || import.contains("++")) {
        return true;
    }
    let is_path = family.is_c() || matches!(family, Family::JavaScript | Family::Go);
    let top = if is_path { import } else { first_part(import) };
    // `javax` and `kotlinx` are other libraries.
    let is_misspelt = |name: &str| is_near(name, top) && top.strip_suffix('x') != Some(name);
    if family.standard_names().any(|name| is_misspelt(name) || name == top && top != import) {
        return true;
    }
    let wanted = if is_path { stem(import) } else { import.rsplit('.').next().unwrap_or(import) };
    let others = plan.files.iter().filter(|file| file.name != plan.sources[0]);
    let others = others.filter(|file| !(family.is_c() && plan.language.is_source(&file.name)));
    others.flat_map(|file| file.shown.split('/')).any(|own| match stem(own) {
        // A path in the wrong letter case does work on Windows and macOS.
        same if is_path && same.eq_ignore_ascii_case(wanted) => {
            family.is_c() && !own.eq_ignore_ascii_case(&file_name(import))
        }
        own => is_near(own, wanted),
    })
}

fn newer_toolchain(recipe: &Recipe) -> Option<Doubt> {
    let Recipe { plan, toolchains, .. } = recipe;
    let is_compact = |file: &File| file.contains("void main()") && Unit::read(file).is_compact;
    let wanted = match plan.language.family {
        Family::Java if plan.entry_file().is_some_and(is_compact) => Version([25, 0, 0]),
        _ => project::wanted_version(plan)?,
    };
    let found = toolchains[0].version.clone();
    (wanted > Version::within(&found)?).then(|| Doubt::NewerToolchain {
        wanted: format!("{} {wanted}", plan.language.name),
        found,
    })
}

/// Only Cargo builds a package's library and its build script.
fn cargo_targets(plan: &Plan) -> Option<Doubt> {
    let (manifest, _) =
        project::build_files(plan).find(|(file, _)| file.name.ends_with("Cargo.toml"))?;
    let is_target = |file: &File| ["lib.rs", "build.rs"].contains(&file_name(&file.name).as_str());
    plan.files.iter().any(is_target).then(|| Doubt::IgnoredBuildFile(manifest.shown.clone()))
}

/// A header of another library that is installed, where the linker then lacked a name.
fn unlinked_library(recipe: &Recipe, said: &str) -> Option<Doubt> {
    let is_library = |name: &String| {
        recipe.headers.iter().any(|header| header.name == *name)
            && Path::new(name).extension().is_some()
            && !name.starts_with("sys/")
            && !name.starts_with("ext/")
            && !Family::C.standard_names().any(|standard| standard == name)
    };
    let mut headers = recipe.plan.code().flat_map(|file| includes(&file.bytes));
    headers.find(is_library).filter(|_| lacks_name(said)).map(Doubt::UnlinkedLibrary)
}

fn lacks_name(said: &str) -> bool {
    names(said, &[("undefined reference to ", "")]).any(|name| name != "main")
}

/// The build file of a C or C++ program, if it may choose other options or other sources.
fn ignored_options(plan: &Plan, said: &str) -> Option<Doubt> {
    let first_error = said.lines().find(|line| line.contains("error")).unwrap_or_default();
    if !plan.language.family.is_c() || SYNTAX_ERRORS.iter().any(|it| first_error.contains(it)) {
        return None;
    }
    let is_linkers = lacks_name(said) || said.contains("multiple definition");
    let matters = |file: &&File| is_linkers || BUILD_OPTIONS.iter().any(|word| file.contains(word));
    let file = project::build_files(plan).map(|(file, _)| file).find(matters)?;
    Some(Doubt::IgnoredBuildFile(file.shown.clone()))
}
