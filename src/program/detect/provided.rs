//! Laying the setter's files over a program's own.

use std::path::Path;

use super::entry::Candidate;
use super::files::{
    self, Listing, Reader, SourceFile, common_folder, file_name, folder_of, has_name, stem,
};
use crate::error::Result;
use crate::program::language::{Language, Languages, Link, extension, language_name};
use crate::program::{Provided, Source};

/// The files that are provided for a program in this language. A later one replaces an earlier.
pub fn list(source: &Source, language: Option<&Language>) -> Result<Listing> {
    let mut listing = Listing::new();
    for provided in source.all_provided() {
        match provided {
            Provided::Named { path, name } if path.is_dir() => {
                let inside = files::list(path, true)?.into_iter();
                listing.extend(inside.map(|(file, path)| (format!("{name}/{file}"), path)));
            }
            Provided::Named { path, name } => drop(listing.insert(name.clone(), path.clone())),
            Provided::ByLanguage(top) => {
                let names = language.into_iter().flat_map(Language::names).map(String::as_str);
                let mut folders = names.chain(["default"]).map(|name| top.join(name));
                if let Some(folder) = folders.find(|folder| folder.is_dir()) {
                    listing.extend(files::list(&folder, true)?);
                }
            }
        }
    }
    Ok(listing)
}

/// The provided files that a program in `language` gets: all but the code of other languages.
pub fn for_language(
    source: &Source,
    language: &Language,
    languages: &Languages,
) -> Result<Listing> {
    let provided = list(source, Some(language))?;
    let is_in_language = |name: &str| language.extensions.iter().any(|own| own == extension(name));
    // C++ can be linked with grader.c, but not if there is also a grader.cpp.
    let has_own_version = |name: &str| {
        let is_version = |other: &String| {
            is_in_language(other)
                && (folder_of(other), stem(other)) == (folder_of(name), stem(name))
        };
        languages.of_file(name).is_some()
            && !is_in_language(name)
            && provided.keys().any(is_version)
    };
    let is_wanted = |name: &str| {
        let is_data = languages.of_file(name).is_some_and(Language::may_be_data);
        !languages.is_code(name) || is_data || language.needs(name) && !has_own_version(name)
    };
    Ok(provided.clone().into_iter().filter(|(name, _)| is_wanted(name)).collect())
}

/// Marks a file as provided. Its code is kept from whoever wrote the rest, unless that is the
/// setter, or the kit hands it out.
pub fn mark(file: SourceFile, path: &Path, source: &Source, languages: &Languages) -> SourceFile {
    let is_code = languages.is_code(&file.name)
        || languages.is_build_file(&file.name)
        || language_name(extension(&file.name)).is_some();
    let is_public = source.public.iter().any(|public| path.starts_with(public));
    let is_private = is_code && !is_public && !source.trusted;
    SourceFile { is_provided: true, is_private, is_encoding_unsure: false, ..file }
}

/// The language of a program that is only headers: that of a provided source which can use them.
pub fn language_for<'a>(
    source: &Source,
    own: &[&String],
    languages: &'a Languages,
) -> Result<Option<&'a Language>> {
    let provided = list(source, None)?;
    let mut found = provided.keys().filter_map(|name| languages.of_file(name));
    Ok(found.find(|language| own.iter().any(|name| language.needs(name))))
}

/// The declared name that one of the program's files goes by: its own in another letter
/// case or, for its only file, the only one of its kind.
pub fn declared_name<'a>(source: &'a Source, file: &str, is_only_file: bool) -> Option<&'a String> {
    let of_kind = |name: &&String| extension(name).eq_ignore_ascii_case(extension(file));
    let alike: Vec<_> = source.names.iter().filter(of_kind).collect();
    match alike[..] {
        [only] if is_only_file => Some(only),
        _ => alike.into_iter().find(|name| has_name(file, &file_name(name))),
    }
}

/// Lays the provided code over `all` of a program's files, which are in one language. Returns the
/// provided files that are no code.
pub fn lay_over(
    all: &mut Vec<Candidate>,
    source: &Source,
    languages: &Languages,
    reader: &mut Reader,
) -> Result<Vec<SourceFile>> {
    if source.all_provided().next().is_none() {
        return Ok(Vec::new());
    }
    let language = all[0].language;
    let sources = all.iter().filter(|candidate| !candidate.is_support).count();
    for index in 0..all.len() {
        let Candidate { file, is_support, .. } = &all[index];
        let is_only_file = all.len() == 1 || !is_support && sources == 1;
        let declared = declared_name(source, &file.name, is_only_file);
        let name = declared.map(|name| format!("{}{}", folder_of(&file.name), file_name(name)));
        if let Some(name) = name.filter(|name| all.iter().all(|other| other.file.name != *name)) {
            all[index].file.name = name;
        }
    }
    let folder = common_folder(all.iter().map(|candidate| candidate.file.name.as_str())).to_owned();
    // Where a file's place is part of its name, a namesake in another folder is another file.
    let is_flat = language.link == Link::Objects || !language.class.is_empty();
    let mut data = Vec::new();
    for (name, path) in for_language(source, language, languages)? {
        let file =
            SourceFile { name: format!("{folder}{name}"), ..reader.read(&name, &path, language)? };
        let file = mark(file, &path, source, languages);
        let is_copy = |own: &SourceFile| {
            has_name(&own.name, &name) && (is_flat || own.name.len() == file.name.len())
        };
        all.retain(|under| under.file.is_provided || !is_copy(&under.file));
        if language.needs(&name) {
            all.push(Candidate::new(file, language, !language.is_source(&name)));
        } else {
            data.push(file);
        }
    }
    Ok(data)
}
