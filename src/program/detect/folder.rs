//! The program in a folder: its code, and the data that lies beside it.

use std::fs;
use std::path::PathBuf;

use super::entry::{self, Candidate, Origin};
use super::files::{self, File, Listing, Reader, stem};
use super::{DetectError, Detected, Plan, project, provided, shebang};
use super::{
    assemble, is_executable, language_of, no_program, of_copied_executable, of_executable,
};
use crate::clutter::is_document_or_product;
use crate::error::{Context, Result};
use crate::program::Source;
use crate::program::language::{Language, Languages, extension, language_name};

/// Runs a file as a shell would, which a setter's script without a `#!` line relies on.
const RUN_SCRIPT: [&str; 4] = ["/bin/sh", "-c", r#"exec "$0" "$@""#, "{entry}"];

pub fn detect(source: &Source, languages: &Languages, secret: &[PathBuf]) -> Detected {
    let mut listing = files::list(&source.path, source.trusted)?;
    if source.trusted && (listing.contains_key("build") || listing.contains_key("run")) {
        return of_scripts(source, listing, languages);
    }
    let mut reader = Reader::default();
    let (mut plan, mut data) = read_code(source, &mut listing, languages, &mut reader)?;
    if plan.in_place.is_some() {
        return Ok(plan);
    }
    if source.entry.is_none() {
        plan.unread.extend(listing.keys().find(|name| is_foreign(name, languages)).cloned());
    }
    leave_out_secrets(source, &mut listing, secret)?;
    for (name, path) in &listing {
        let is_data = !is_document_or_product(path) && languages.of_file(name).is_none();
        let is_wanted = is_data || project::is_build_file(name) || plan.names(name);
        let replaces = |given: &File| given.is_provided && entry::has_name(name, &given.shown);
        if !is_wanted || data.iter().any(replaces) {
            continue;
        }
        match reader.raw(name, path) {
            // It is what the author's own compiler made.
            Ok(file) if is_executable(&file.bytes) && !plan.language.family.is_scripted() => {}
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
) -> Result<(Plan, Vec<File>), DetectError> {
    let script;
    let mut all = read_sources(source, listing, languages, reader)?;
    if all.is_empty()
        && let Some(language) =
            provided::language_for(source, &Vec::from_iter(listing.keys()), languages)?
    {
        for (name, path) in listing.iter().filter(|(name, _)| language.needs(name)) {
            all.push(Candidate::new(reader.read(name, path, language)?, language, Origin::Own));
        }
    }
    // The entry may also be one of the provided files, and then tells the language.
    if let Some(entry) = source.entry.as_ref().filter(|_| !source.provided.is_empty())
        && all.iter().any(|candidate| candidate.language.is_source(entry))
    {
        all.retain(|candidate| candidate.language.is_source(entry));
    }
    let is_own = |name: &&str| all.iter().any(|candidate| candidate.is_named(name));
    let wanted = source.entry.as_deref();
    let wanted = wanted.filter(|name| source.provided.is_empty() || is_own(name));
    if !all.iter().any(|candidate| wanted.is_none_or(|name| candidate.is_named(name))) {
        let name = runnable(source, listing, languages)?;
        let path = listing[&name].clone();
        script = match language_of(&path, source, languages)? {
            Some(language) => language,
            None => {
                listing.remove(&name);
                let plan = match listing.is_empty() {
                    true => of_executable(&path)?,
                    false => of_copied_executable(reader.raw(&name, &path)?),
                };
                return Ok((plan, Vec::new()));
            }
        };
        let file = files::clean(reader.raw(&name, &path)?, &script);
        all = vec![Candidate::new(file, &script, Origin::Own)];
    }

    let found = entry::best(&all, wanted);
    let (language, first) = (found[0].language, found[0].file.name.clone());
    if found.iter().any(|other| other.language.name != language.name) {
        return Err(entry::several(&found));
    }
    let rival = entry::rival(found[0], &all).map(|file| file.shown.clone());
    let by_first_line = language_of(&listing[&first], source, languages)?;

    all.retain(|candidate| language.needs(&candidate.file.name) || candidate.file.name == first);
    for candidate in &mut all {
        listing.remove(&candidate.file.name);
        candidate.language = language;
    }
    for (name, path) in listing.extract_if(.., |name, _| language.needs(name)) {
        all.push(Candidate::new(reader.read(&name, &path, language)?, language, Origin::Support));
    }
    let (mut plan, included) = assemble(source, languages, all, reader)?;
    plan.language = by_first_line.unwrap_or(plan.language);
    let is_driven = plan.entry_file().is_some_and(|file| file.is_provided);
    plan.unread.extend(rival.filter(|_| source.entry.is_none() && !is_driven));
    Ok((plan, included))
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
    listing.extend(provided::list(source, None)?);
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
        && (language_name(&own).is_some()
            || own == "ipynb"
            || own == "txt" && languages.of_file(stem(name)).is_some())
}
