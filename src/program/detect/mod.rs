//! From what the user named to what will be built: the language, the files and the entry point.
//!
//! Nothing here starts a process or needs a toolchain.

mod entry;
mod error;
pub mod files;
pub mod java;
pub mod lex;
pub mod outline;
mod plan;
pub mod project;
pub mod python;
mod shebang;

use std::fs;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use self::entry::{Candidate, Origin};
pub use self::error::DetectError;
use self::files::{File, Listing, Reader, common_folder, file_name, stem};
pub use self::plan::Plan;
use super::Source;
use super::language::{Family, Language, Languages, extension};
use crate::clutter::is_document_or_product;
use crate::error::{Context, Error, Result};

/// Runs a file as a shell would, which a setter's script without a `#!` line relies on.
const RUN_SCRIPT: [&str; 4] = ["/bin/sh", "-c", r#"exec "$0" "$@""#, "{entry}"];

/// Extensions of source in the languages that are not built in.
const FOREIGN_SOURCE: &str = "adb asm clj cs dart erl ex f90 fs groovy hs ipynb jl lisp lua m ml \
    nim pas php pl pyw r rb rkt s scala scm swift ts vb zig";

type Detected = Result<Plan, DetectError>;

/// `languages` is only called if they are needed, which they are not for an executable. What lies
/// in a `secret` path within a submission's folder is the problem's, and never the program's data.
pub fn detect<'a>(
    source: &Source,
    languages: impl Fn() -> Result<&'a Languages>,
    secret: &[PathBuf],
) -> Detected {
    let kind = fs::metadata(&source.path).cannot_at("read", &source.path)?;
    if kind.is_dir() {
        of_folder(source, languages()?, secret)
    } else if !kind.is_file() {
        Err(Error::new("a program must be a file or a folder").into())
    } else if is_executable(&files::head(&source.path)?) {
        of_executable(&source.path)
    } else {
        of_file(source, languages()?)
    }
}

/// A program that is one file with this text.
pub fn of_text(language: &Language, text: &str) -> Detected {
    let name = format!("main.{}", language.extensions.first().map_or("txt", String::as_str));
    Plan::new(language.clone(), vec![File::new(&name, text)], &name).finish(Vec::new(), None)
}

fn is_executable(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF")
}

fn of_executable(path: &Path) -> Detected {
    let name = file_name(path);
    if access(path, Access::EXEC_OK).is_ok() {
        let in_place = Some(fs::canonicalize(path).cannot_at("read", path)?);
        let language = Language::ad_hoc("executable", &[], &["{tool}"]);
        return Ok(Plan { in_place, ..Plan::new(language, Vec::new(), &name) });
    }
    // An archive or an upload dropped its mode, which the copy in the cache gets back.
    let language = Language::ad_hoc("executable", &[], &["{entry}"]);
    Ok(Plan::new(language, vec![Reader::default().raw(&name, path)?], &name))
}

/// The language of one file: the declared one, or that of its extension or its `#!` line.
fn language_of(path: &Path, source: &Source, languages: &Languages) -> Result<Option<Language>> {
    let head = files::head(path)?;
    // Python 2 is another language with the same extension, and is no syntax error in Python 3.
    let is_python_2 = || shebang::line(&head).is_some_and(|line| line.contains("python2"));
    Ok(match (&source.language, languages.of_file(&file_name(path))) {
        (Some(name), _) => Some(languages.named(name)?.clone()),
        (None, Some(known)) if known.family != Family::Shell && !is_python_2() => {
            Some(known.clone())
        }
        (None, known) => shebang::language(&head, languages).or(known.cloned()),
    })
}

fn of_file(source: &Source, languages: &Languages) -> Detected {
    let name = file_name(&source.path);
    let language = language_of(&source.path, source, languages)?
        .ok_or_else(|| no_program(vec![name.clone()], languages))?;
    let mut reader = Reader::default();
    let files = if source.trusted {
        reader.with_neighbours(&source.path, &language)?
    } else {
        vec![files::clean(reader.raw(&name, &source.path)?, &language)]
    };
    let origins = [Origin::Own].into_iter().chain(std::iter::repeat(Origin::Support));
    let all = files.into_iter().zip(origins).map(|(file, it)| Candidate::new(file, &language, it));
    let (plan, included) = assemble(source, all.collect(), &mut reader)?;
    plan.finish(included, source.entry.as_deref())
}

fn of_folder(source: &Source, languages: &Languages, secret: &[PathBuf]) -> Detected {
    let mut listing = files::list(&source.path, source.trusted)?;
    if source.trusted && (listing.contains_key("build") || listing.contains_key("run")) {
        return of_scripts(source, listing, languages);
    }
    let wanted = source.entry.as_deref();
    let mut reader = Reader::default();
    let script;
    let mut all = read_sources(source, &listing, languages, &mut reader)?;
    // The entry may also be one of the files that a package includes.
    let is_own = |name: &&str| all.iter().any(|candidate| candidate.is_named(name));
    let own_entry = wanted.filter(|name| source.include_by_language.is_none() || is_own(name));
    if entry::best(&all, own_entry).is_empty() {
        let name = runnable(source, &listing, languages)?;
        script = match language_of(&listing[&name], source, languages)? {
            Some(language) => language,
            None => return of_executable(&listing[&name]),
        };
        let file = files::clean(reader.raw(&name, &listing[&name])?, &script);
        all = vec![Candidate::new(file, &script, Origin::Own)];
    }
    let found = entry::best(&all, own_entry);
    let (language, first) = (found[0].language, found[0].file.name.clone());
    if found.iter().any(|other| other.language.name != language.name) {
        return Err(entry::several(&found));
    }
    let rival = entry::rival(found[0], &all).map(|file| file.shown.clone());
    let as_first_line_says = language_of(&listing[&first], source, languages)?;

    all.retain(|candidate| language.needs(&candidate.file.name) || candidate.file.name == first);
    for candidate in &mut all {
        listing.remove(&candidate.file.name);
        candidate.language = language;
    }
    for (name, path) in listing.extract_if(.., |name, _| language.needs(name)) {
        all.push(Candidate::new(reader.read(&name, &path, language)?, language, Origin::Support));
    }
    let (mut plan, mut data) = assemble(source, all, &mut reader)?;
    plan.language = as_first_line_says.unwrap_or(plan.language);
    if wanted.is_none() {
        plan.unread.extend(rival);
        plan.unread.extend(listing.keys().find(|name| is_foreign(name, languages)).cloned());
    }

    if !source.trusted {
        let top = fs::canonicalize(&source.path).cannot_at("read", &source.path)?;
        for path in secret.iter().flat_map(fs::canonicalize).filter(|path| path.starts_with(&top)) {
            listing.retain(|name, _| !top.join(name).starts_with(&path));
        }
    }
    listing.retain(|name, _| data.iter().all(|included| included.name != *name));
    data.extend(read_data(&mut plan, &listing, languages, &mut reader));
    plan.finish(data, wanted)
}

/// The files that are no code, as far as the limits allow. Documents and code in other languages
/// count only if the program names them.
fn read_data(
    plan: &mut Plan,
    listing: &Listing,
    languages: &Languages,
    reader: &mut Reader,
) -> Vec<File> {
    let mut data = Vec::new();
    for (name, path) in listing {
        let is_data = !is_document_or_product(path) && languages.of_file(name).is_none();
        if is_data || project::is_build_file(name) || plan.names(name) {
            match reader.raw(name, path) {
                Ok(file) if is_executable(&file.bytes) && !plan.language.family.is_scripted() => {}
                Ok(file) => data.push(file),
                Err(_) if plan.names(name) => plan.unread.push(name.clone()),
                Err(_) => {}
            }
        }
    }
    data
}

/// The sources in the declared language, or in all.
fn read_sources<'a>(
    source: &Source,
    listing: &Listing,
    languages: &'a Languages,
    reader: &mut Reader,
) -> Result<Vec<Candidate<'a>>> {
    let declared = source.language.as_deref().map(|name| languages.named(name)).transpose()?;
    let mut all = Vec::new();
    for (name, path) in listing {
        let is_entry = source.entry.as_ref().is_some_and(|entry| entry::has_name(name, entry));
        let language = declared.or_else(|| languages.of_file(name));
        if let Some(language) = language.filter(|language| language.is_source(name))
            && (is_entry || !project::is_build_file(name))
        {
            all.push(Candidate::new(reader.read(name, path, language)?, language, Origin::Own));
        }
    }
    Ok(all)
}

/// Lays the setter's files over the program's, which are in one language, and finds the entry.
/// Also gives those of the setter's files that are no code.
fn assemble(
    source: &Source,
    mut all: Vec<Candidate>,
    reader: &mut Reader,
) -> Result<(Plan, Vec<File>), DetectError> {
    let language = all[0].language;
    let folder = common_folder(all.iter().map(|candidate| candidate.file.name.as_str())).to_owned();
    let drivers = source.include_by_language.iter().filter_map(|top| {
        let names = language.names().map(String::as_str).chain(["default"]);
        names.map(|name| top.join(name)).find(|folder| folder.is_dir())
    });
    let layers = source.include.iter().map(|path| (path.clone(), Origin::Support));
    let mut data = Vec::new();
    for (layer, origin) in layers.chain(drivers.map(|path| (path, Origin::Driver))) {
        for (name, path) in files::list(&layer, true)? {
            let file =
                File { name: format!("{folder}{name}"), ..reader.read(&name, &path, language)? };
            all.retain(|under| under.file.name != file.name);
            if language.needs(&name) {
                let origin = if language.is_source(&name) { origin } else { Origin::Support };
                all.push(Candidate::new(file, language, origin));
            } else {
                data.push(file);
            }
        }
    }
    Ok((Plan::around(entry::choose(&all, source.entry.as_deref())?, &all), data))
}

/// A folder with no source file may still hold one executable, or one script with a `#!` line.
fn runnable(
    source: &Source,
    listing: &Listing,
    languages: &Languages,
) -> Result<String, DetectError> {
    let runs = |name: &&String| {
        let head = files::head(&listing[*name]).unwrap_or_default();
        source.entry.as_ref().is_none_or(|entry| entry::has_name(name, entry))
            && (is_executable(&head) || shebang::line(&head).is_some())
    };
    let found: Vec<_> = listing.keys().filter(runs).cloned().collect();
    let files = listing.keys().cloned().collect();
    match (&found[..], source.entry.clone()) {
        ([only], _) => Ok(only.clone()),
        ([], Some(wanted)) if !listing.keys().any(|name| entry::has_name(name, &wanted)) => {
            Err(DetectError::MissingEntry { wanted, files })
        }
        ([], _) => Err(no_program(files, languages)),
        _ => Err(DetectError::SeveralEntries(found)),
    }
}

fn of_scripts(source: &Source, mut listing: Listing, languages: &Languages) -> Detected {
    for path in &source.include {
        listing.extend(files::list(path, true)?);
    }
    let build: &[&str] = if listing.contains_key("build") { &["{dir}/build"] } else { &[] };
    let mut scripts = Language::ad_hoc(Plan::SCRIPTS, build, &[]);
    scripts.run = RUN_SCRIPT.map(str::to_owned).into();
    let mut reader = Reader::default();
    let mut files = Vec::new();
    for (name, path) in &listing {
        let file = reader.raw(name, path)?;
        let is_script = matches!(name.as_str(), "build" | "run") && !is_executable(&file.bytes);
        files.push(match languages.of_file(name).or(is_script.then_some(&scripts)) {
            Some(language) => files::clean(file, language),
            None => file,
        });
    }
    Ok(Plan::new(scripts, files, "run"))
}

/// Whether a file is source that no language takes: `Program.cs`, or `main.py.txt`.
fn is_foreign(name: &str, languages: &Languages) -> bool {
    let own = extension(name).to_ascii_lowercase();
    languages.of_file(name).is_none()
        && (FOREIGN_SOURCE.split_whitespace().any(|known| known == own)
            || own == "txt" && languages.of_file(stem(name)).is_some())
}

fn no_program(files: Vec<String>, languages: &Languages) -> DetectError {
    let usual = languages.all().iter().filter_map(|language| language.extensions.first());
    DetectError::NoProgram { files, extensions: usual.cloned().collect() }
}
