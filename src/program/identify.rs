//! From what the user named to what will be built: the language, the files and the entry point.
//!
//! Nothing here starts a process or needs a toolchain.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::draft::Draft;
use super::family::Family;
use super::gather::{self, File, Includes, Listing, Reader};
use super::language::{Language, Languages};
use super::plan::Plan;
use super::{Source, shebang};
use crate::error::{Context, Error, Result};

/// Runs a file as a shell would, which a setter's script without a `#!` line relies on.
const RUN_SCRIPT: [&str; 4] = ["/bin/sh", "-c", r#"exec "$0" "$@""#, "{entry}"];

/// `languages` is only called if they are needed, which they are not for an executable.
pub fn identify<'a>(
    source: &Source,
    languages: impl Fn() -> Result<&'a Languages>,
) -> Result<Plan> {
    let kind = fs::metadata(&source.path).cannot_at("read", &source.path)?;
    let plan = if kind.is_dir() {
        of_folder(source, languages()?)
    } else if !kind.is_file() {
        Err(Error::new("a program must be a file or a folder"))
    } else if is_executable(&gather::head(&source.path)?) {
        of_executable(&source.path)
    } else {
        of_file(source, languages()?)
    };
    plan.map_err(|error| if error.path.is_some() { error } else { error.in_file(&source.path) })
}

/// A program that is one file with this text.
pub fn of_text(language: &Language, text: &str) -> Result<Plan> {
    let file = File { name: String::new(), shown: "sample".into(), bytes: text.into() };
    Draft::single(language, file).finish(None)
}

fn is_executable(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF")
}

fn of_executable(path: &Path) -> Result<Plan> {
    let name = gather::file_name(path);
    let runs = access(path, Access::EXEC_OK).is_ok();
    let mut language =
        Language::improvised("executable", &[], &[if runs { "{tool}" } else { "{entry}" }]);
    language.out_of_memory = vec!["std::bad_alloc".into()];
    if runs {
        let in_place = Some(fs::canonicalize(path).cannot_at("read", path)?);
        return Ok(Plan { in_place, ..Plan::bare(language, Vec::new(), &name) });
    }
    // An archive or an upload dropped its mode, which the copy in the cache gets back.
    Ok(Plan::bare(language, vec![Reader::default().raw(&name, path)?], &name))
}

fn of_file(source: &Source, languages: &Languages) -> Result<Plan> {
    let name = gather::file_name(&source.path);
    let head = gather::head(&source.path)?;
    // Python 2 is another language with the same extension, and is no syntax error in Python 3.
    let is_python_2 = shebang::line(&head).is_some_and(|line| line.contains("python2"));
    let language = match (&source.language, languages.of_file(&name)) {
        (Some(name), _) => languages.named(name)?.clone(),
        (None, Some(language)) if language.family != Family::Shell && !is_python_2 => {
            language.clone()
        }
        (None, known) => shebang::language(&head, languages)
            .or(known.cloned())
            .ok_or_else(|| nothing_to_build("this is not", languages))?,
    };
    let mut reader = Reader::default();
    let mut files = if source.trusted {
        reader.with_neighbours(&source.path, &language)?
    } else {
        vec![reader.source(&name, &source.path, &language)?]
    };
    let includes = Includes::read(source, &language, &mut reader)?;
    let draft = if files.len() == 1 && includes.is_empty() {
        Draft::single(&language, files.remove(0))
    } else {
        Draft::around_first(&language, files, includes)
    };
    draft.finish(source.entry.as_deref())
}

fn of_folder(source: &Source, languages: &Languages) -> Result<Plan> {
    let listing = gather::list(&source.path, source.trusted)?;
    if source.trusted && (listing.contains_key("build") || listing.contains_key("run")) {
        return of_scripts(source, listing, languages);
    }
    let entry = source.entry.as_deref();
    let forced = match &source.language {
        Some(name) => Some(languages.named(name)?),
        None => entry.and_then(|entry| languages.of_file(entry)),
    };
    let mut drafts = Vec::new();
    for language in forced.map_or(languages.all(), std::slice::from_ref) {
        let speaks = |name: &str| match forced {
            Some(_) => language.is_source(name),
            None => languages.of_file(name).is_some_and(|of| of.name == language.name),
        };
        if listing.keys().any(|name| speaks(name)) {
            let mut reader = Reader::default();
            let needed = listing.iter().filter(|(name, _)| language.needs(name));
            let files = needed.map(|(name, path)| reader.source(name, path, language));
            let files = files.collect::<Result<_>>()?;
            let includes = Includes::read(source, language, &mut reader)?;
            drafts.push(Draft::folder(language, files, includes, speaks));
        }
    }
    let Some(draft) = Draft::choose(drafts)? else {
        return of_unmarked(source, &listing, languages);
    };
    let mut plan = draft.finish(entry)?;
    if plan.language.family == Family::Shell && forced.is_none() {
        let script = plan.entry_file().and_then(|file| shebang::language(&file.bytes, languages));
        plan.language = script.unwrap_or(plan.language);
    }
    Ok(plan)
}

/// A folder with no source file may still hold one executable, or one script with a `#!` line.
fn of_unmarked(source: &Source, listing: &Listing, languages: &Languages) -> Result<Plan> {
    let runs = |path: &Path| {
        gather::head(path).is_ok_and(|head| is_executable(&head) || shebang::line(&head).is_some())
    };
    let wanted = |name: &String| source.entry.as_ref().is_none_or(|entry| entry == name);
    let found: Vec<_> = listing.iter().filter(|(name, path)| wanted(name) && runs(path)).collect();
    match found[..] {
        [] => Err(nothing_to_build("nothing here is", languages)),
        [(_, path)] => {
            identify(&Source { path: path.clone(), entry: None, ..source.clone() }, || {
                Ok(languages)
            })
        }
        _ => Err(Draft::several(found.iter().map(|(name, _)| name.as_str()))),
    }
}

fn of_scripts(source: &Source, mut listing: Listing, languages: &Languages) -> Result<Plan> {
    for path in &source.include {
        listing.extend(gather::list(path, true)?);
    }
    let build: &[&str] = if listing.contains_key("build") { &["{dir}/build"] } else { &[] };
    let mut language = Language::improvised(Plan::SCRIPTS, build, &[]);
    language.run = RUN_SCRIPT.map(str::to_owned).into();
    let mut reader = Reader::default();
    let read = |(name, path): (&String, &PathBuf)| {
        let mut file = reader.raw(name, path)?;
        let script = matches!(name.as_str(), "build" | "run") && !is_executable(&file.bytes);
        if let Some(language) = languages.of_file(name).or(script.then_some(&language)) {
            file.bytes = gather::clean(file.bytes, language);
        }
        Ok(file)
    };
    let files = listing.iter().map(read).collect::<Result<_>>()?;
    Ok(Plan::bare(language, files, "run"))
}

fn nothing_to_build(subject: &str, languages: &Languages) -> Error {
    let firsts = languages.all().iter().filter_map(|language| language.extensions.first());
    let known: Vec<_> = firsts.map(|extension| format!(".{extension}")).collect();
    Error::new(format_args!("{subject} a source file, a script or a Linux executable")).advise(
        format_args!(
            "a source file ends in {}; [language.NAME] in grader.toml adds more",
            known.join(", ")
        ),
    )
}
