//! Laying the setter's files over a program's own.

use super::entry::{self, Candidate, Origin, has_name};
use super::files::{self, File, Listing, Reader, common_folder, file_name, folder_of};
use super::project::is_build_file;
use super::{DetectError, Plan};
use crate::error::Result;
use crate::program::language::{Family, Language, Languages, extension};
use crate::program::{Provided, Source};

/// The files that are provided for a program in this language. A later one replaces an earlier.
pub fn list(source: &Source, language: Option<&Language>) -> Result<Listing> {
    let mut listing = Listing::new();
    for provided in &source.provided {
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

/// Reads a provided file. Its code is kept from whoever wrote the rest, unless that is the setter.
pub fn read(file: File, source: &Source, languages: &Languages) -> File {
    let is_private =
        !source.trusted && (languages.is_code(&file.name) || is_build_file(&file.name));
    File { is_provided: true, is_private, is_encoding_unsure: false, ..file }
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

/// The declared name that one of the program's `own` files goes by: its own in another letter
/// case or, for its only file, the only one of its kind.
pub fn declared_name<'a>(source: &'a Source, file: &str, own: usize) -> Option<&'a String> {
    let of_kind = |name: &&String| extension(name).eq_ignore_ascii_case(extension(file));
    let alike: Vec<_> = source.names.iter().filter(of_kind).collect();
    match alike[..] {
        [only] if own == 1 => Some(only),
        _ => alike.into_iter().find(|name| has_name(file, &file_name(name))),
    }
}

/// Lays the provided files over the program's, which are in one language, and finds the entry.
/// Also gives those of them that are no code.
pub fn assemble(
    source: &Source,
    languages: &Languages,
    mut all: Vec<Candidate>,
    reader: &mut Reader,
) -> Result<(Plan, Vec<File>), DetectError> {
    let language = all[0].language;
    let own = all.iter().filter(|candidate| candidate.origin == Origin::Own).count();
    for index in (0..all.len()).filter(|_| !source.provided.is_empty()) {
        let Candidate { file, origin, .. } = &all[index];
        let declared =
            declared_name(source, &file.name, if *origin == Origin::Own { own } else { 0 });
        let name = declared.map(|name| format!("{}{}", folder_of(&file.name), file_name(name)));
        if let Some(name) = name.filter(|name| all.iter().all(|other| other.file.name != *name)) {
            all[index].file.name = name;
        }
    }
    let folder = common_folder(all.iter().map(|candidate| candidate.file.name.as_str())).to_owned();
    // Where a file's place is part of its name, a namesake in another folder is another file.
    let is_flat = language.family.is_c() || language.family == Family::Java;
    let mut data = Vec::new();
    for (name, path) in list(source, Some(language))? {
        if languages.is_code(&name) && !language.needs(&name) {
            // It is for programs in another language.
            continue;
        }
        let file = File { name: format!("{folder}{name}"), ..reader.read(&name, &path, language)? };
        let file = read(file, source, languages);
        let is_copy = |own: &File| {
            has_name(&own.name, &name) && (is_flat || own.name.len() == file.name.len())
        };
        all.retain(|under| under.file.is_provided || !is_copy(&under.file));
        if language.is_source(&name) {
            all.push(Candidate::new(file, language, Origin::Driver));
        } else if language.needs(&name) {
            all.push(Candidate::new(file, language, Origin::Support));
        } else {
            data.push(file);
        }
    }
    Ok((Plan::around(entry::choose(&all, source.entry.as_deref())?, &all), data))
}
