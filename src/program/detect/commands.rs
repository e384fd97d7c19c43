//! A program that the setter's own commands build or run, such as `make`. They may use any of its
//! files, so all are kept, under their names.

use std::path::PathBuf;

use super::entry::{self, Candidate, has_name};
use super::files::{self, File, Listing, Reader, common_folder, file_name, folder_of};
use super::java::Unit;
use super::{Detected, Plan, folder, is_executable, no_program, provided, spelling};
use crate::base::junk::is_document_or_product;
use crate::error::Result;
use crate::program::Source;
use crate::program::language::{Family, Language, Languages};

pub fn detect(source: &Source, languages: &Languages, secret: &[PathBuf]) -> Detected {
    let mut listing = files::of_source(source)?;
    if source.path.is_dir() {
        folder::leave_out_secrets(source, &mut listing, secret)?;
    }
    let handed_in: Vec<_> = listing.keys().cloned().collect();
    // What the author's own compiler made would keep `make` from building it again.
    listing.retain(|_, path| {
        !is_document_or_product(path) && !files::head(path).is_ok_and(|head| is_executable(&head))
    });
    if listing.is_empty() {
        return Err(no_program(handed_in, languages));
    }
    let listing = from_top(listing, languages);
    let unknown = Language::ad_hoc("custom", &[], &["{output}"]);
    let language = language_of(source, &listing, languages)?.unwrap_or(&unknown);
    let (mut files, unread) = read_all(source, &listing, language, languages)?;
    spelling::follow_build_files(&mut files, languages);

    let sources = files.iter().filter(|file| language.is_source(&file.name));
    let groups = [Vec::from_iter(sources.map(|file| Candidate::new(file.clone(), language)))];
    let (wanted, mut commands) = (source.entry.as_deref(), language.clone());
    commands.build_files = languages.all().iter().flat_map(|any| any.build_files.clone()).collect();
    for (usual, own) in [(&mut commands.build, &source.build), (&mut commands.run, &source.run)] {
        own.iter().for_each(|words| *usual = in_own_folder(words));
    }
    let asks =
        |word: &String| ["{entry}", "{class}", "{sources}"].iter().any(|name| word.contains(name));
    let plan = if groups[0].is_empty() && wanted.is_none() {
        Plan::new(language.clone(), Vec::new(), &files[0].name)
    } else if commands.build.iter().chain(&commands.run).any(asks) {
        let (entry, entries) = entry::choose(&groups, source)?;
        Plan { entries, ..Plan::around(&entry) }
    } else {
        // The commands do the same whichever file is the entry.
        Plan::around(&entry::choose(&groups, &Source { candidate: Some(0), ..source.clone() })?.0)
    };
    if commands.tools.is_empty() {
        commands.adopt_tool();
    }
    let (has_own_build, runs_among_files) = (source.build.is_some(), true);
    let mut plan =
        Plan { language: commands, files, unread, has_own_build, runs_among_files, ..plan };
    if let Some(entry) = plan.entry_file().filter(|_| language.family == Family::Java) {
        plan.class = Unit::read(entry).main_class(entry, wanted).unwrap_or_default();
    }
    spelling::add_headers(&mut plan);
    Ok(plan)
}

/// A command that starts with a relative path names one of the program's own files.
fn in_own_folder(words: &[String]) -> Vec<String> {
    let mut words = words.to_vec();
    if words[0].contains('/') && !words[0].starts_with(['/', '{']) {
        words[0] = format!("{{dir}}/{}", words[0].trim_start_matches("./"));
    }
    words
}

/// Goes down to the outermost build file or, if there is none, to the folder of all the code.
fn from_top(listing: Listing, languages: &Languages) -> Listing {
    let names = || listing.keys().map(String::as_str);
    let build_file = names()
        .filter(|name| languages.is_build_file(name))
        .min_by_key(|name| name.matches('/').count());
    let code = names().filter(|name| languages.is_code(name));
    let top = match code.clone().next() {
        Some(_) => common_folder(code.chain(build_file)),
        None => common_folder(names()),
    };
    let top = build_file.map_or(top, folder_of);
    let inside = listing
        .iter()
        .filter_map(|(name, path)| Some((name.strip_prefix(top)?.into(), path.clone())));
    inside.collect()
}

/// The language gives the toolchain and the allowances: that of the entry, or of most sources.
fn language_of<'a>(
    source: &Source,
    listing: &Listing,
    languages: &'a Languages,
) -> Result<Option<&'a Language>> {
    if let Some(name) = &source.language {
        return languages.named(name).map(Some);
    }
    let of_entry = source.entry.as_deref().and_then(|entry| languages.of_file(entry));
    let weight = |language: &&Language| {
        let is_in_it = |name: &&String| {
            !languages.is_build_file(name)
                && languages.of_file(name).is_some_and(|own| own.name == language.name)
        };
        let count = listing.keys().filter(is_in_it).count();
        (count > 0, language.family != Family::Shell, count)
    };
    let commonest = languages.all().iter().max_by_key(weight).filter(|language| weight(language).0);
    match of_entry.or(commonest) {
        Some(language) => Ok(Some(language)),
        None => provided::language_for(source, &Vec::from_iter(listing.keys()), languages),
    }
}

/// Its own files, then the provided ones in place of any copies. Also names those too large to read.
fn read_all(
    source: &Source,
    listing: &Listing,
    language: &Language,
    languages: &Languages,
) -> Result<(Vec<File>, Vec<String>)> {
    let (mut reader, mut unread) = (Reader::default(), Vec::new());
    let mut read = |name: &str, path: &PathBuf| {
        let is_text = languages.is_code(name) || languages.is_build_file(name);
        reader.raw(name, path).map(|file| if is_text { files::clean(file, language) } else { file })
    };
    let mut given = Vec::new();
    for (name, path) in provided::list(source, Some(language))? {
        given.push(provided::mark(read(&name, &path)?, &path, source, languages));
    }
    let mut files: Vec<File> = Vec::new();
    for (name, path) in listing {
        let declared = provided::declared_name(source, name, listing.len() == 1);
        let declared = declared.filter(|declared| !listing.contains_key(*declared));
        let new = match declared {
            Some(declared) if declared.contains('/') => declared.clone(),
            Some(declared) => format!("{}{declared}", folder_of(name)),
            None => name.clone(),
        };
        // `make` would take a `makefile` or a `GNUmakefile` before the provided `Makefile`.
        let is_makefile = |name: &str| {
            file_name(name).to_lowercase().ends_with("makefile") && !name.contains('/')
        };
        let replaces = |other: &File| {
            other.name.len() == new.len() && has_name(&new, &other.name)
                || is_makefile(&new) && is_makefile(&other.name)
        };
        if given.iter().any(replaces) || files.iter().any(|file| file.name == new) {
            continue;
        }
        match read(name, path) {
            Ok(file) => files.push(File { name: new, ..file }),
            Err(_) => unread.push(name.clone()),
        }
    }
    files.append(&mut given);
    if files.is_empty() {
        return Err(crate::error::Error::new("none of its files can be read"));
    }
    Ok((files, unread))
}
