//! The program in a folder: its code, and the data that lies beside it.

use std::fs;
use std::path::PathBuf;

use super::entry::{self, Candidate};
use super::files::{self, Listing, Reader, SourceFile, has_name, is_executable, stem};
use super::{DetectError, Detected, Plan, provided, shebang};
use super::{language_of, no_program, of_copied_executable, of_executable};
use crate::base::junk::is_document_or_product;
use crate::error::{Context, Result};
use crate::program::Source;
use crate::program::language::{BesideOthers, Language, Languages, extension, language_name};

/// Runs a file as a shell would, which a setter's script without a `#!` line relies on.
const RUN_SCRIPT: [&str; 4] = [crate::platform::SHELL, "-c", r#"exec "$0" "$@""#, "{entry}"];

pub fn detect(source: &Source, languages: &Languages, secret: &[PathBuf]) -> Detected {
    let mut listing = source.listing()?;
    if source.trusted && (listing.contains_key("build") || listing.contains_key("run")) {
        return of_scripts(source, listing, languages);
    }
    let mut reader = Reader::default();
    let (mut plan, mut data) = read_code(source, &mut listing, languages, &mut reader)?;
    if plan.in_place.is_some() {
        return Ok(plan);
    }
    if source.entry.is_none() {
        let is_unread = |(name, path): &(&String, &PathBuf)| {
            is_foreign(name, languages) && !source.is_starter_file(path)
        };
        plan.unread.extend(listing.iter().find(is_unread).map(|(name, _)| name.clone()));
    }
    leave_out_secrets(source, &mut listing, secret)?;
    for (name, path) in &listing {
        let is_data = !is_document_or_product(path) && languages.may_be_data(name);
        let is_wanted = is_data || plan.language.is_build_file(name) || plan.names(name);
        let replaces = |given: &SourceFile| given.is_provided && has_name(name, &given.shown);
        if !is_wanted || data.iter().any(replaces) {
            continue;
        }
        match reader.raw(name, path) {
            // It is what the author's own compiler made.
            Ok(file) if is_executable(&file.bytes) && plan.language.compiled => {}
            Ok(file) => data.push(file),
            Err(_) if plan.names(name) => plan.unread.push(name.clone()),
            Err(_) => {}
        }
    }
    plan.finish(data, source.entry.as_deref())
}

/// Takes the problem's own files out of the `listing` of a submission's folder.
pub fn leave_out_secrets(source: &Source, listing: &mut Listing, secret: &[PathBuf]) -> Result<()> {
    if !source.trusted {
        let top = fs::canonicalize(&source.path).cannot_at("read", &source.path)?;
        for path in secret.iter().flat_map(fs::canonicalize).filter(|path| path.starts_with(&top)) {
            listing.retain(|name, _| !top.join(name).starts_with(&path));
        }
    }
    Ok(())
}

/// Finds the program, and takes its code out of the `listing`. Also gives the included data.
fn read_code(
    source: &Source,
    listing: &mut Listing,
    languages: &Languages,
    reader: &mut Reader,
) -> Result<(Plan, Vec<SourceFile>), DetectError> {
    let script;
    let mut groups = Vec::new();
    for language in languages_in(source, listing, languages)? {
        groups.push(read_language(source, listing, language, languages, reader)?);
    }
    let mut data = Vec::new();
    for all in &mut groups {
        data.push(provided::lay_over(all, source, languages, reader)?);
    }
    let is_wanted =
        |found: &Candidate| source.entry.as_ref().is_none_or(|name| found.is_named(name));
    if !groups.iter().flatten().any(is_wanted) {
        let name = runnable(source, listing, languages)?;
        let path = listing[&name].clone();
        let Some(language) = language_of(&path, source, languages)? else {
            listing.remove(&name);
            let plan = match listing.is_empty() {
                true => of_executable(&path)?,
                false => of_copied_executable(reader.raw(&name, &path)?),
            };
            return Ok((plan, Vec::new()));
        };
        script = language;
        let mut all =
            vec![Candidate::new(files::clean(reader.raw(&name, &path)?, &script), &script, false)];
        data = vec![provided::lay_over(&mut all, source, languages, reader)?];
        groups = vec![all];
    }

    let (entry, entries) = entry::choose(&groups, source)?;
    let mut plan = Plan::around(&entry, entries);
    let (file, language) = (&entry.candidate.file, entry.candidate.language);
    if let Some(path) = listing.get(&file.shown).filter(|_| !file.is_provided) {
        // Its `#!` line may name another interpreter.
        plan.language = language_of(path, source, languages)?.unwrap_or(plan.language);
    }
    listing.retain(|name, _| !language.needs(name) && *name != file.shown);
    let group = groups.iter().position(|all| all[0].language.name == language.name);
    Ok((plan, data.swap_remove(group.unwrap_or(0))))
}

/// The declared language, or else those of the sources, or else that of a driver for mere headers.
fn languages_in<'a>(
    source: &Source,
    listing: &Listing,
    languages: &'a Languages,
) -> Result<Vec<&'a Language>> {
    let declared = source.language.as_deref().map(|name| languages.named(name)).transpose()?;
    let mut found: Vec<&Language> = Vec::new();
    for name in listing.keys().filter(|name| may_be_source(name, source, languages)) {
        if let Some(language) = declared.or_else(|| languages.of_file(name))
            && language.is_source(name)
            && found.iter().all(|known| known.name != language.name)
        {
            found.push(language);
        }
    }
    if found.iter().all(|language| language.beside_others >= BesideOthers::Script) {
        let driver = provided::language_for(source, &Vec::from_iter(listing.keys()), languages)?;
        found.extend(driver.filter(|driver| found.iter().all(|known| known.name != driver.name)));
    }
    if found.iter().any(|language| language.beside_others < BesideOthers::Script) {
        let entry = source.entry.as_deref().unwrap_or_default();
        found.retain(|language| {
            language.beside_others != BesideOthers::Data || language.is_source(entry)
        });
    }
    Ok(found)
}

/// A file such as `setup.py` builds the program, unless it is declared to be the program.
fn may_be_source(name: &str, source: &Source, languages: &Languages) -> bool {
    !languages.is_build_file(name)
        || source.entry.as_ref().is_some_and(|entry| has_name(name, entry))
}

/// All files that a program in this language may need.
fn read_language<'a>(
    source: &Source,
    listing: &Listing,
    language: &'a Language,
    languages: &Languages,
    reader: &mut Reader,
) -> Result<Vec<Candidate<'a>>> {
    let mut all = Vec::new();
    for (name, path) in listing.iter().filter(|(name, _)| language.needs(name)) {
        // C++ also compiles a `.c` file, but a program that starts there is in C.
        let is_in_language = source.language.is_some() && language.is_source(name)
            || languages.of_file(name).is_some_and(|own| own.name == language.name);
        let is_support = !is_in_language || !may_be_source(name, source, languages);
        all.push(Candidate::new(reader.read(name, path, language)?, language, is_support));
    }
    Ok(all)
}

/// A folder with no source file may still hold one executable, or one script with a `#!` line.
fn runnable(
    source: &Source,
    listing: &Listing,
    languages: &Languages,
) -> Result<String, DetectError> {
    let runs = |name: &&String| {
        let head = files::head(&listing[*name]).unwrap_or_default();
        source.entry.as_ref().is_none_or(|entry| has_name(name, entry))
            && (is_executable(&head) || shebang::line(&head).is_some())
    };
    let found: Vec<_> = listing.keys().filter(runs).cloned().collect();
    let files = listing.keys().cloned().collect();
    match (&found[..], source.entry.clone()) {
        ([only], _) => Ok(only.clone()),
        ([], Some(wanted)) if !listing.keys().any(|name| has_name(name, &wanted)) => {
            Err(DetectError::MissingEntry { wanted, files })
        }
        ([], _) => Err(no_program(files, languages)),
        _ => Err(DetectError::SeveralEntries(found)),
    }
}

fn of_scripts(source: &Source, mut listing: Listing, languages: &Languages) -> Detected {
    listing.extend(provided::list(source, None)?);
    let build: &[&str] = if listing.contains_key("build") { &["{dir}/build"] } else { &[] };
    let scripts = Language::ad_hoc(Plan::SCRIPTS, build, &RUN_SCRIPT);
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

/// Whether a file is source that no language takes: `Main.scala`, or `main.py.txt`.
fn is_foreign(name: &str, languages: &Languages) -> bool {
    let own = extension(name).to_ascii_lowercase();
    languages.of_file(name).is_none()
        && (language_name(&own).is_some()
            || own == "ipynb"
            || own == "txt" && languages.of_file(stem(name)).is_some())
}
