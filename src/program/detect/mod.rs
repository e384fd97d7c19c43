//! From what the user named to what will be built: the language, the files and the entry point.
//!
//! Nothing here starts a process or needs a toolchain.

mod entry;
mod error;
pub mod files;
mod folder;
pub mod java;
pub mod lex;
pub mod outline;
mod plan;
pub mod project;
pub mod python;
mod shebang;

use std::fs;
use std::path::{Path, PathBuf};

use self::entry::{Candidate, Origin};
pub use self::error::DetectError;
use self::files::{File, Reader, common_folder, file_name};
pub use self::plan::Plan;
use super::Source;
use super::language::{Family, Language, Languages};
use crate::error::{Context, Error, Result};
use crate::platform;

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
        folder::detect(source, languages()?, secret)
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
    if platform::can_execute(path) {
        let in_place = Some(fs::canonicalize(path).cannot_at("read", path)?);
        let language = Language::ad_hoc("executable", &[], &["{tool}"]);
        return Ok(Plan { in_place, ..Plan::new(language, Vec::new(), &name) });
    }
    Ok(of_copied_executable(Reader::default().raw(&name, path)?))
}

/// An archive or an upload may have dropped its mode, which the copy in the cache gets back.
fn of_copied_executable(file: File) -> Plan {
    let name = file.name.clone();
    Plan::new(Language::ad_hoc("executable", &[], &["{entry}"]), vec![file], &name)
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

fn no_program(files: Vec<String>, languages: &Languages) -> DetectError {
    let usual = languages.all().iter().filter_map(|language| language.extensions.first());
    DetectError::NoProgram { files, extensions: usual.cloned().collect() }
}
