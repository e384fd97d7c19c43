//! From what the user named to what will be built: the language, the files and the entry point.
//!
//! Nothing here starts a process or needs a toolchain.

mod commands;
mod entry;
mod error;
pub mod files;
mod folder;
pub mod lex;
pub mod outline;
mod plan;
pub mod provided;
mod shebang;
pub mod spelling;

use std::fs;
use std::path::{Path, PathBuf};

use self::entry::Candidate;
pub use self::entry::EntryPoint;
pub use self::error::DetectError;
pub use self::files::has_name;
use self::files::{Reader, SourceFile, file_name, is_executable};
pub use self::plan::Plan;
use super::Source;
use super::language::{Language, Languages};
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
    let mut plan = if !kind.is_dir() && !kind.is_file() {
        return Err(Error::new("a program must be a file or a folder").into());
    } else if kind.is_file() && is_executable(&files::head(&source.path)?) {
        of_executable(&source.path)?
    } else if source.has_own_commands() {
        commands::detect(source, languages()?, secret)?
    } else if kind.is_dir() {
        folder::detect(source, languages()?, secret)?
    } else {
        of_file(source, languages()?)?
    };
    spelling::add_headers(&mut plan);
    Ok(plan)
}

/// A program that is one file with this text.
pub fn of_text(language: &Language, text: &str) -> Detected {
    let name = format!("main.{}", language.extensions.first().map_or("txt", String::as_str));
    Plan::new(language.clone(), vec![SourceFile::new(&name, text)], &name).finish(Vec::new(), None)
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
fn of_copied_executable(file: SourceFile) -> Plan {
    let name = file.name.clone();
    Plan::new(Language::ad_hoc("executable", &[], &["{entry}"]), vec![file], &name)
}

/// The language of one file: the declared one, or that of its extension or its `#!` line.
fn language_of(path: &Path, source: &Source, languages: &Languages) -> Result<Option<Language>> {
    let head = files::head(path)?;
    let is_overruled = |known: &Language| {
        known
            .shebang
            .as_ref()
            .is_some_and(|text| shebang::line(&head).is_some_and(|line| line.contains(text)))
    };
    Ok(match (&source.language, languages.of_file(&file_name(path))) {
        (Some(name), _) => Some(languages.named(name)?.clone()),
        (None, Some(known)) if !is_overruled(known) => Some(known.clone()),
        (None, known) => shebang::language(&head, languages).or(known.cloned()),
    })
}

fn of_file(source: &Source, languages: &Languages) -> Detected {
    let name = file_name(&source.path);
    let language = language_of(&source.path, source, languages)?
        .or(provided::language_for(source, &[&name], languages)?.cloned())
        .ok_or_else(|| no_program(vec![name.clone()], languages))?;
    let mut reader = Reader::default();
    let files = if source.trusted {
        reader.with_neighbours(&source.path, &language)?
    } else {
        vec![files::clean(reader.raw(&name, &source.path)?, &language)]
    };
    let candidate = |(place, file)| Candidate::new(file, &language, place > 0);
    let mut all = Vec::from_iter(files.into_iter().enumerate().map(candidate));
    let data = provided::lay_over(&mut all, source, languages, &mut reader)?;
    let groups = [all];
    let (entry, entries) = entry::choose(&groups, source)?;
    Plan::around(&entry, entries).finish(data, source.entry.as_deref())
}

/// The code that its author wrote, in any language, whether or not it makes a program.
pub fn own_code(source: &Source, languages: &Languages) -> Result<Vec<SourceFile>> {
    let (provided, mut reader) = (provided::list(source, None)?, Reader::default());
    let mut code = Vec::new();
    for (name, path) in source.listing()? {
        let language = languages.all().find(|language| language.needs(&name));
        let is_copy = provided.keys().any(|given| has_name(&name, given));
        let is_own =
            || !is_copy && !languages.is_build_file(&name) && !source.is_starter_file(&path);
        if let Some(language) = language.filter(|_| is_own()) {
            code.push(reader.read(&name, &path, language)?);
        }
    }
    let top = files::common_folder(code.iter().map(|file| file.name.as_str())).len();
    code.iter_mut().for_each(|file| drop(file.name.drain(..top)));
    Ok(code)
}

fn no_program(files: Vec<String>, languages: &Languages) -> DetectError {
    let usual = languages.all().filter_map(|language| language.extensions.first());
    DetectError::NoProgram { files, extensions: usual.cloned().collect() }
}
