//! The shell script of one attempt at a build. It runs in the folder that holds the program.

use std::ffi::OsString;
use std::path::Path;

use super::Recipe;
use super::compile::BUILD_MEMORY;
use crate::program::detect::files::file_name;
use crate::program::detect::lex;
use crate::program::language::{Family, Values};
use crate::units::Bytes;

/// A libstdc++ that was built for a glibc before 2.34 refers to these weakly. A static link would
/// leave them out, and `std::thread` would abort.
const THREAD_FUNCTIONS: &str = "create join detach cancel once self equal key_create key_delete \
    getspecific setspecific mutex_init mutex_destroy mutex_lock mutex_trylock mutex_unlock \
    cond_init cond_destroy cond_wait cond_timedwait cond_signal cond_broadcast";

/// They point at the usual causes of a beginner's failure, and change nothing that is built.
const WARNINGS: [&str; 3] = ["-Wall", "-Wno-unused", "-Wno-sign-compare"];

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

/// What to try if the whole build fails, since a source may belong to another program and be unfinished, or
/// be needed though it has a `main`: the entry, with only what the linker asks for.
pub fn needed_only(recipe: &Recipe) -> Option<String> {
    let plan = &recipe.plan;
    let (entry, others) = plan.sources.split_at(1);
    let takes_sources = plan.language.build.iter().any(|word| word == "{sources}");
    if !takes_sources || plan.has_own_build || others.is_empty() && plan.spares.is_empty() {
        return None;
    }
    match plan.language.family {
        Family::C | Family::Cpp => Some(by_archive(recipe)),
        Family::Python | Family::Java => None,
        _ => Some(line(&arguments(recipe, entry, recipe.output))),
    }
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
    let link = arguments(recipe, &["../entry.o".into(), "../others.a".into()], recipe.output);
    // Of two sources that define one name, the linker would silently take the first.
    format!(
        "{script}{tool} -r -nostdlib -no-pie ../objects/a*.o -o ../all.o || rm -f ../objects/a*.o\n\
         \"$({tool} -print-prog-name=ar)\" rcs ../others.a $(ls ../objects/*.o)\n\
         exec {}",
        line(&link)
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
    let build = &recipe.plan.language.build;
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
