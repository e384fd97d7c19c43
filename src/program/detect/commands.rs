//! A program that the setter's own commands build or run, such as `make`. They may use any of its
//! files, so all are kept, under their names.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::entry::{self, Candidate, EntryPoint};
use super::files::{self, Listing, Reader, SourceFile, common_folder, file_name, folder_of};
use super::files::{has_name, is_executable};
use super::{Detected, Plan, folder, no_program, provided, spelling};
use crate::base::junk::is_document_or_product;
use crate::error::Result;
use crate::program::frameworks::Framework;
use crate::program::language::{Language, Languages, WordList};
use crate::program::source::{Purpose, Source};

pub fn detect(source: &Source, languages: &Languages, secret: &[PathBuf]) -> Detected {
    let mut listing = source.listing()?;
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
    let mut top = top_folder(&listing, languages);
    match &source.purpose {
        Purpose::Lint => return plan_in("", &listing, source, languages),
        // The folder of a class does not matter, and nobody tries another folder of the setter's.
        Purpose::Tests { framework: Some(framework), .. } => {
            if !languages.named(&framework.language)?.class.is_empty() {
                return plan_in("", &listing, source, languages);
            } else if source.candidate.is_none() {
                top = "";
            }
        }
        _ => {}
    }
    let Some(candidate) = source.candidate else {
        return plan_in(top, &listing, source, languages);
    };

    // The commands may be meant for a subfolder, so each is one more program to try.
    let at = |folder, candidate| {
        plan_in(
            folder,
            &listing,
            &Source { candidate: Some(candidate), ..source.clone() },
            languages,
        )
    };
    let mut plan = at(top, 0)?;
    let mut entries = plan.entries.clone();
    if entries.is_empty() {
        entries.push(EntryPoint { name: format!("./{top}"), ties_with_first: true });
    }
    let is_work = |name: &&String| match &source.entry {
        Some(entry) if languages.is_code(entry) => has_name(name, entry),
        _ => languages.is_code(name) || languages.is_build_file(name),
    };
    let mut folders =
        BTreeSet::from_iter(listing.keys().filter(is_work).map(|name| folder_of(name)));
    if source.purpose != Purpose::Program {
        // Tests may import that folder as a package.
        folders.insert(folder_of(top.trim_end_matches('/')));
    }
    let others = Vec::from_iter(folders.into_iter().filter(|folder| *folder != top));
    if let Some(folder) = candidate.checked_sub(entries.len()).and_then(|place| others.get(place)) {
        plan = at(folder, 0)?;
    } else if candidate > 0 {
        plan = at(top, candidate)?;
    }
    entries.extend(
        others
            .iter()
            .map(|folder| EntryPoint { name: format!("./{folder}"), ties_with_first: false }),
    );
    Ok(Plan { entries, ..plan })
}

/// The program whose commands run in the folder `top` of `all` the files.
fn plan_in(top: &str, all: &Listing, source: &Source, languages: &Languages) -> Detected {
    let inside =
        |(name, path): (&String, &PathBuf)| Some((name.strip_prefix(top)?.into(), path.clone()));
    let listing: Listing = all.iter().filter_map(inside).collect();
    let unknown = Language::ad_hoc("custom", &[], &["{output}"]);
    let language = language_of(source, &listing, languages)?.unwrap_or(&unknown);
    let (mut files, unread) = read_all(source, &listing, language, languages)?;
    spelling::follow_build_files(&mut files, languages);
    match &source.purpose {
        Purpose::Tests { framework: Some(framework), files: tests } => {
            return Ok(Plan { unread, ..of_tests(source, framework, tests, files, language)? });
        }
        // The setter's `build` may name them.
        Purpose::Tests { files: tests, .. } if source.omits_tests => {
            for name in tests {
                if !files.iter().any(|file| file.is_provided && file.name == *name) {
                    files.retain(|file| file.name != *name);
                    files.push(SourceFile { is_provided: true, ..SourceFile::new(name, "") });
                }
            }
        }
        Purpose::Lint => return of_linter(source, files, languages),
        _ => {}
    }

    let sources = files.iter().filter(|file| language.is_source(&file.name));
    let groups =
        [Vec::from_iter(sources.map(|file| Candidate::new(file.clone(), language, false)))];
    let (wanted, mut commands) = (source.entry.as_deref(), language.clone());
    commands.build_files = languages.all().flat_map(|any| any.build_files.clone()).collect();
    for (usual, own) in [(&mut commands.build, &source.build), (&mut commands.run, &source.run)] {
        own.iter().for_each(|words| *usual = in_own_folder(words));
    }
    if source.purpose != Purpose::Program && source.build.is_none() && !language.compiled {
        commands.build.clear();
    }
    let plan = if groups[0].is_empty() && wanted.is_none() {
        Plan::new(language.clone(), Vec::new(), &files[0].name)
    } else if commands.has_any(&["{entry}", "{class}", "{sources}"]) {
        entry::choose(&groups, source).map(|(entry, entries)| Plan::around(&entry, entries))?
    } else {
        // The commands do the same whichever file is the entry.
        let first = Source { candidate: Some(0), ..source.clone() };
        Plan::around(&entry::choose(&groups, &first)?.0, Vec::new())
    };
    commands.main_check.clear();
    if source.build.is_some() {
        for unused in [&mut commands.prepare, &mut commands.warnings, &mut commands.fallback] {
            unused.clear();
        }
    }
    if commands.tools.is_empty() {
        commands.adopt_tool();
    }
    let (has_own_build, runs_among_files) = (source.build.is_some(), true);
    let mut plan =
        Plan { language: commands, files, unread, has_own_build, runs_among_files, ..plan };
    plan.class = plan.main_class(wanted).unwrap_or_default();
    Ok(plan)
}

/// The framework's driver, with the `tests` and all that they use. A script is not checked first,
/// so that a syntax error costs only the tests that import it.
fn of_tests(
    source: &Source,
    framework: &Framework,
    tests: &[String],
    mut files: Vec<SourceFile>,
    language: &Language,
) -> Detected {
    let driver = framework.driver();
    files.retain(|file| file.name != driver.name);
    files.insert(0, driver);
    let sources = files.iter().filter(|file| language.is_source(&file.name));
    let all = Vec::from_iter(sources.map(|file| Candidate::new(file.clone(), language, false)));
    let is_root = |Candidate { file, .. }: &&Candidate| {
        if source.omits_tests {
            !file.is_provided && tests.iter().all(|test| file_name(test) != file_name(&file.name))
        } else {
            file.is_provided && tests.contains(&file.name)
        }
    };
    let roots = Vec::from_iter(all.iter().filter(is_root).chain(&all[..1]));
    let used = entry::reachable_from(roots, &all).into_iter().map(|used| used.file.name.clone());
    let mut sources = Vec::from_iter(used.filter(|name| *name != files[0].name));
    sources.insert(0, files[0].name.clone());
    let mut language = language.clone();
    framework.adapt(&mut language, &files)?;
    (language.imports, language.build_files) = Default::default();
    language.main_check.clear();
    if language.compiled {
        // The compiler must not find by itself what no test uses, such as the author's own tests.
        files.retain(|file| sources.contains(&file.name) || !language.is_source(&file.name));
    } else if !source.omits_tests {
        language.build.clear();
    }
    let mut plan = Plan { language, files, sources, runs_among_files: true, ..Plan::default() };
    plan.class = plan.main_class(None)?;
    Ok(plan)
}

/// The setter's command on the author's code. None of the author's other files may configure it.
fn of_linter(source: &Source, mut files: Vec<SourceFile>, languages: &Languages) -> Detected {
    let is_work = |file: &SourceFile| {
        let is_code = languages.is_code(&file.name) && !languages.is_build_file(&file.name);
        is_code && !file.is_provided && !source.is_starter_code(&file.bytes)
    };
    let own =
        Vec::from_iter(files.iter().filter(|file| is_work(file)).map(|file| file.name.clone()));
    let Some(first) = own.first() else {
        return Err(no_program(files.into_iter().map(|file| file.shown).collect(), languages));
    };
    files.retain(|file| file.is_provided || is_work(file));
    let mut language = Language::ad_hoc("linter", &[], &[]);
    for word in in_own_folder(source.run.as_deref().unwrap_or_default()).iter() {
        match word.as_str() {
            "{files}" => language.run.extend(own.iter().map(|name| format!("./{name}"))),
            _ => language.run.push(word.clone()),
        }
    }
    language.adopt_tool();
    Ok(Plan { runs_among_files: true, ..Plan::new(language, files, first) })
}

/// A command that starts with a relative path names one of the program's own files.
fn in_own_folder(words: &[String]) -> WordList {
    let mut words = WordList(words.to_vec());
    if words[0].contains('/') && !words[0].starts_with(['/', '{']) {
        words[0] = format!("{{dir}}/{}", words[0].trim_start_matches("./"));
    }
    words
}

/// That of the outermost build file or, if there is none, of all the code.
fn top_folder<'a>(listing: &'a Listing, languages: &Languages) -> &'a str {
    let names = || listing.keys().map(String::as_str);
    let build_file = names()
        .filter(|name| languages.is_build_file(name))
        .min_by_key(|name| name.matches('/').count());
    let code = names().filter(|name| languages.is_code(name));
    match build_file {
        Some(name) => folder_of(name),
        None if code.clone().next().is_some() => common_folder(code),
        None => common_folder(names()),
    }
}

/// The language gives the toolchain and the allowances: that of the entry, or of most sources.
fn language_of<'a>(
    source: &Source,
    listing: &Listing,
    languages: &'a Languages,
) -> Result<Option<&'a Language>> {
    if let Purpose::Tests { framework: Some(framework), .. } = source.purpose {
        return languages.named(&framework.language).map(Some);
    }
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
        (count > 0, std::cmp::Reverse(language.beside_others), count)
    };
    let commonest = languages.all().max_by_key(weight).filter(|language| weight(language).0);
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
) -> Result<(Vec<SourceFile>, Vec<String>)> {
    let (mut reader, mut unread) = (Reader::default(), Vec::new());
    let mut read = |name: &str, path: &PathBuf| {
        let is_text =
            language.needs(name) || languages.is_code(name) || languages.is_build_file(name);
        reader.raw(name, path).map(|file| if is_text { files::clean(file, language) } else { file })
    };
    let mut given = Vec::new();
    for (name, path) in provided::list(source, Some(language))? {
        given.push(provided::mark(read(&name, &path)?, &path, source, languages));
    }
    let mut files: Vec<SourceFile> = Vec::new();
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
        let replaces = |other: &SourceFile| {
            other.name.len() == new.len() && has_name(&new, &other.name)
                || is_makefile(&new) && is_makefile(&other.name)
        };
        if given.iter().any(replaces) || files.iter().any(|file| file.name == new) {
            continue;
        }
        match read(name, path) {
            Ok(file) => files.push(SourceFile { name: new, ..file }),
            Err(_) => unread.push(name.clone()),
        }
    }
    files.append(&mut given);
    if files.is_empty() {
        return Err(crate::error::Error::new("none of its files can be read"));
    }
    Ok((files, unread))
}
