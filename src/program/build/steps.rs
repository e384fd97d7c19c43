//! The shell script of one attempt at a build. It runs in the folder that holds the program.

use std::ffi::OsString;
use std::path::Path;

use super::Recipe;
use super::compile::BUILD_MEMORY;
use crate::base::units::Bytes;
use crate::program::detect::files::{file_name, folder_of};
use crate::program::detect::lex;
use crate::program::language::{Family, Values};

/// A libstdc++ that was built for a glibc before 2.34 refers to these weakly. A static link would
/// leave them out, and `std::thread` would abort.
const THREAD_FUNCTIONS: &str = "create join detach cancel once self equal key_create key_delete \
    getspecific setspecific mutex_init mutex_destroy mutex_lock mutex_trylock mutex_unlock \
    cond_init cond_destroy cond_wait cond_timedwait cond_signal cond_broadcast";

/// They point at the usual causes of a beginner's failure, and change nothing that is built.
const WARNINGS: [&str; 3] = ["-Wall", "-Wno-unused", "-Wno-sign-compare"];

/// The exit code of a build that would link, if one of two sources were left out.
pub const CLASH: i32 = 90;

/// The language's build command on all the sources, with `extra` arguments.
pub fn whole(recipe: &Recipe, extra: &[OsString]) -> String {
    let mut argv = arguments(recipe, &recipe.plan.sources, recipe.output);
    argv.extend_from_slice(extra);
    match main_check(recipe).filter(|_| !recipe.plan.runs_among_files) {
        Some(check) => format!("{} && exec {}", line(&argv), line(&check)),
        None => format!("exec {}", line(&argv)),
    }
}

/// The option for a linker that does the build's work sooner, unless the user has a say in linking.
pub fn quicker_linker(recipe: &Recipe) -> Option<OsString> {
    let is_about_linking = |flag: &String| {
        ["-fuse-ld", "-flto", "-Wl,", "-l"].iter().any(|start| flag.starts_with(start))
    };
    let is_ours = !recipe.plan.has_own_build
        && recipe.plan.language.build.iter().any(|word| word == "-idirafter")
        && !recipe.flags.iter().any(is_about_linking);
    let is_static = recipe.flags.iter().any(|flag| flag == "-static");
    (is_ours && is_static && recipe.toolchains[0].c.has_gold).then(|| "-fuse-ld=gold".into())
}

/// What to try, in order, if the whole build fails. A source may be a test, or belong to another
/// program and be unfinished, or be needed though it has a `main`. A project may be for another
/// version of the language.
pub fn alternatives(recipe: &Recipe) -> Vec<String> {
    let plan = &recipe.plan;
    let (entry, others) = plan.sources.split_at(1);
    let takes_sources = plan.language.build.iter().any(|word| word == "{sources}");
    let mut scripts = Vec::new();
    if plan.has_own_build {
        return scripts;
    }
    if takes_sources && plan.language.family.is_c() && others.len() + plan.spares.len() > 0 {
        scripts.push(by_archive(recipe));
    } else if takes_sources && plan.language.family.links_all() {
        let mut near = plan.sources.clone();
        near.retain(|source| source.starts_with(folder_of(&entry[0])));
        let mut subsets = vec![&plan.sources[..], &near, entry];
        subsets.dedup();
        scripts.extend(
            subsets[1..].iter().map(|sources| line(&arguments(recipe, sources, recipe.output))),
        );
    }
    if !plan.language.fallback.is_empty() && plan.build_files().next().is_some() {
        scripts.push(on_all_sources(recipe, &plan.language.fallback));
    }
    scripts
}

/// Another of the language's commands than its `build`.
pub fn on_all_sources(recipe: &Recipe, command: &[String]) -> String {
    line(&expand(recipe, command, &recipe.plan.sources, recipe.output))
}

/// Puts each other source that compiles into an archive, from which the linker takes its pick.
fn by_archive(recipe: &Recipe) -> String {
    let (entry, others) = recipe.plan.sources.split_at(1);
    let compile = |source: &String, object: &str| {
        let mut argv = arguments(recipe, std::slice::from_ref(source), object);
        // The first attempt compiled a C file as C++, if the program is in C++.
        if source.ends_with(".c") && *source != entry[0] {
            argv.insert(1, "-xc".into());
        }
        format!("{} -c", line(&argv))
    };
    let mut script = format!("mkdir ../objects && {} || exit\n", compile(&entry[0], "../entry.o"));
    for (rank, sources) in [("a", others), ("b", &recipe.plan.spares)] {
        for (index, source) in sources.iter().enumerate() {
            script += &(compile(source, &format!("../objects/{rank}{index:04}.o")) + "\n");
        }
    }
    let tool = line(&[recipe.toolchains[0].path.clone().into()]);
    let link =
        line(&arguments(recipe, &["../entry.o".into(), "../others.a".into()], recipe.output));
    let archive = format!("\"$({tool} -print-prog-name=ar)\" rcs ../others.a $(ls ../objects/*.o)");
    // Of two sources that define one name, the linker would silently take the first.
    format!(
        "{script}{archive}\n{link} || exit\n\
         set -- ../objects/a*.o\n\
         [ ! -e \"$1\" ] || {tool} -r -nostdlib -no-pie \"$@\" -o ../all.o && exit\n\
         rm ../others.a \"$@\"\n{archive}\n{link} || exit {CLASH}"
    )
}

/// For the JVM, a missing `main` shows only at the start of a run. Where the usual one is not in
/// sight, the JVM is asked, so that it is a compile error as in other languages.
fn main_check(recipe: &Recipe) -> Option<Vec<OsString>> {
    let usual: &[&str] = match recipe.plan.language.family {
        Family::Java => &["public", "static", "void", "main", "(", "String", "["],
        Family::Kotlin => &["fun", "main", "("],
        _ => return None,
    };
    let text = String::from_utf8_lossy(&recipe.plan.entry_file()?.bytes);
    let is_in_sight = lex::after(&lex::tokens(&text, Family::Java), usual).next().is_some();
    let mut argv = recipe.values(Path::new(""), Bytes::mib(64)).command(&recipe.plan.language.run);
    argv.insert(1, "--dry-run".into());
    let is_java_8 = recipe.toolchains.iter().any(|tool| tool.version.starts_with("Java 1."));
    (!is_in_sight && !is_java_8 && file_name(&argv[0]) == "java").then_some(argv)
}

fn arguments(recipe: &Recipe, sources: &[String], output: &str) -> Vec<OsString> {
    expand(recipe, &recipe.plan.language.build, sources, output)
}

fn expand(recipe: &Recipe, build: &[String], sources: &[String], output: &str) -> Vec<OsString> {
    let values = Values { sources, output, ..recipe.values(Path::new(""), BUILD_MEMORY) };
    let mut argv = values.command(build);
    // A `build` of the user's own may be one that would not understand the option.
    if build.iter().any(|word| word == "-idirafter") {
        for folder in recipe.plan.header_folders() {
            argv.extend(["-idirafter".into(), Path::new(".").join(folder).into()]);
        }
        if !recipe.plan.language.has_own_flags {
            argv.extend(WARNINGS.map(Into::into));
        }
    }
    if recipe.plan.language.family == Family::Cpp && argv.iter().any(|word| word == "-static") {
        let names = THREAD_FUNCTIONS.split_whitespace().map(|name| format!(",-u,pthread_{name}"));
        argv.push(format!("-Wl{}", String::from_iter(names)).into());
    }
    argv
}

fn line(argv: &[OsString]) -> String {
    shell_words::join(argv.iter().map(|word| word.to_string_lossy()))
}
