//! Finding a program's entry point among its files, and naming them as its toolchain wants.
//!
//! Where two files could each be the program, that is an error and never a guess.

use std::path::Path;

use super::family::{self, Family};
use super::gather::{File, Includes};
use super::java;
use super::language::{Language, extension};
use super::lex::Outline;
use super::plan::Plan;
use crate::error::{Error, Result};

/// How the headers of C and C++ test frameworks begin, in lower case.
const TEST_FRAMEWORKS: &str = "boost/test/ catch.hpp catch2/ catch_amalgamated cmocka. cppunit/ \
    cpputest/ criterion/ cunit/ doctest gmock/ gtest/ unity.h";

/// The files of one language, before one is chosen as the entry.
pub struct Draft<'a> {
    language: &'a Language,
    members: Vec<Member>,
}

struct Member {
    file: File,
    role: Role,
    outline: Outline,
}

/// A file's claim to be the entry, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Driver,
    Own,
    /// A test or a packaging script.
    Aside,
    /// A module of assignments alone.
    Constants,
    Included,
    Support,
}

impl Member {
    fn new(file: File, role: Role, language: &Language) -> Self {
        let text = language.needs(&file.name).then_some(&file.bytes);
        let outline = text.map(|text| language.family.outline(text)).unwrap_or_default();
        let role = match role {
            _ if !language.is_source(&file.name) => Role::Support,
            Role::Own if outline.starts && outline.inert && !is_main(&file.name) => Role::Constants,
            role => role,
        };
        Self { file, role, outline }
    }

    /// Whether it is a test by more than a name that a part of the program could have too.
    fn is_test(&self) -> bool {
        let is_framework = |header: &String| {
            TEST_FRAMEWORKS.split(' ').any(|start| header.to_lowercase().starts_with(start))
        };
        self.role == Role::Aside
            && (is_in_tests(&self.file.name)
                || self.file.name.ends_with("_test.go")
                || self.outline.mentions.iter().any(is_framework))
    }

    fn uses(&self, other: &Self, family: Family) -> bool {
        let path = Path::new(&other.file.name);
        let package = matches!(stem(&other.file.name), "__init__" | "index" | "mod");
        let names = [
            path.file_name(),
            path.file_stem().filter(|_| !family.is_c()),
            path.parent().filter(|_| package && !family.is_c()).and_then(Path::file_name),
        ];
        let means = |mention: &String| match family {
            Family::Java => other.outline.declares.contains(mention),
            _ => Path::new(mention).file_name().is_some_and(|name| names.contains(&Some(name))),
        };
        self.file.name != other.file.name && self.outline.mentions.iter().any(means)
    }
}

impl<'a> Draft<'a> {
    /// A file alone, which is the program whatever it holds.
    pub fn single(language: &'a Language, file: File) -> Self {
        Self { language, members: vec![Member { file, role: Role::Own, outline: <_>::default() }] }
    }

    /// The first file is the program, and the others are what it uses.
    pub fn around_first(language: &'a Language, mut files: Vec<File>, includes: Includes) -> Self {
        if !language.is_source(&files[0].name) {
            files[0].name = sibling(&files[0].name, &stand_in(&files[0], language));
        }
        let first = files[0].name.clone();
        let role = |name: &str| if name == first { Role::Own } else { Role::Support };
        let members = files.into_iter().map(|file| (role(&file.name), file));
        Self::laid_over(language, members.collect(), includes)
    }

    /// A folder's files, of which those that `speak` the language may be the entry.
    pub fn folder(
        language: &'a Language,
        mut files: Vec<File>,
        includes: Includes,
        speaks: impl Fn(&str) -> bool,
    ) -> Self {
        while let Some(top) = only_folder(&files) {
            files.iter_mut().for_each(|file| drop(file.name.drain(..top)));
        }
        let role = |name: &str| match speaks(name) {
            true if is_aside(name) => Role::Aside,
            true => Role::Own,
            false => Role::Support,
        };
        let members = files.into_iter().map(|file| (role(&file.name), file));
        Self::laid_over(language, members.collect(), includes)
    }

    fn laid_over(language: &'a Language, mut files: Vec<(Role, File)>, includes: Includes) -> Self {
        for (role, layer) in [(Role::Included, includes.plain), (Role::Driver, includes.drivers)] {
            for file in layer {
                files.retain(|(_, under)| under.name != file.name);
                files.push((role, file));
            }
        }
        let members = files.into_iter().map(|(role, file)| Member::new(file, role, language));
        Self { language, members: members.collect() }
    }

    /// Of a folder's languages, the one that its program is in. Shell scripts beside other code
    /// are taken to build or test it.
    pub fn choose(mut drafts: Vec<Self>) -> Result<Option<Self>> {
        let rank = |draft: &Self| {
            let claim = draft.starters().first().map_or(Role::Support, |first| first.role);
            (draft.language.family == Family::Shell, claim.max(Role::Own))
        };
        let best = drafts.iter().map(rank).min();
        drafts.retain(|draft| Some(rank(draft)) == best);
        if drafts.len() > 1 {
            let members = drafts.iter().flat_map(Self::candidates);
            return Err(Self::several(members.map(|member| member.file.shown.as_str())));
        }
        Ok(drafts.pop())
    }

    pub fn several<'n>(names: impl Iterator<Item = &'n str>) -> Error {
        let mut names: Vec<_> = names.collect();
        let count = names.len();
        if count > 8 {
            names.splice(8.., ["..."]);
        }
        Error::new(format_args!("{count} possible entry points: {}", names.join(", ")))
            .advise("name the one to run, or remove the others")
    }

    /// The files that could start the program and have the strongest claim to.
    fn starters(&self) -> Vec<&Member> {
        let family = self.language.family;
        let mut found: Vec<_> =
            self.members.iter().filter(|m| m.outline.starts && m.role != Role::Support).collect();
        if family.is_scripted() {
            let users = || self.members.iter().filter(|user| user.role != Role::Aside);
            narrow(&mut found, |member| stem(&member.file.name) == "__main__");
            // A guarded file may be the program, and the one that imports it a benchmark.
            let demotes = |user: &Member, member: &Member| {
                user.uses(member, family) && (!member.outline.guarded || is_main(&user.file.name))
            };
            narrow(&mut found, |member| !users().any(|user| demotes(user, member)));
        }
        let best = found.iter().map(|member| member.role).min();
        found.retain(|member| Some(member.role) == best);
        found
    }

    /// The starters, or for want of any the program's own files.
    fn candidates(&self) -> Vec<&Member> {
        let mut found = self.starters();
        if found.is_empty() {
            found.extend(self.members.iter().filter(|member| member.role != Role::Support));
            narrow(&mut found, |member| member.role == Role::Own);
        }
        found
    }

    fn entry(&self, wanted: Option<&str>) -> Result<&Member> {
        let found = match (wanted, &self.members[..]) {
            (_, [only]) => return Ok(only),
            (None, _) => self.candidates(),
            (Some(wanted), members) => {
                let mut found = members.iter().filter(|m| is_named(m, wanted)).collect();
                narrow(&mut found, |member| member.file.shown == wanted);
                narrow(&mut found, |member| member.outline.starts);
                found
            }
        };
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::new(format_args!(
                "there is no entry point {}",
                wanted.map_or(format!("in {}", self.language.name), |name| format!("`{name}`"))
            ))),
            _ => Err(Self::several(found.iter().map(|member| member.file.shown.as_str()))),
        }
    }

    /// The files to name to the compiler.
    fn sources<'m>(&'m self, entry: &'m Member) -> Vec<&'m Member> {
        let family = self.language.family;
        let code = || self.members.iter().filter(|m| self.language.is_source(&m.file.name));
        let mut sources = vec![entry];
        if matches!(family, Family::Python | Family::Java) {
            let mut left: Vec<_> = code().filter(|m| m.file.name != entry.file.name).collect();
            // Another attempt at the program would declare its classes a second time.
            left.retain(|m| !m.outline.declares.iter().any(|t| entry.outline.declares.contains(t)));
            let mut next = 0;
            while let Some(&user) = sources.get(next) {
                sources.extend(left.extract_if(.., |member| user.uses(member, family)));
                next += 1;
            }
            return sources;
        }
        let folder = |member: &'m Member| Path::new(&member.file.name).parent();
        // What only a test or another program includes still has to be linked into this one.
        let is_part =
            |m: &&Member| m.file.name == entry.file.name || !m.outline.starts && !m.is_test();
        let parts: Vec<_> = self.members.iter().filter(is_part).collect();
        sources.extend(code().filter(|&member| {
            let linked = match family {
                Family::Other => member.role != Role::Aside,
                Family::Go => !member.outline.starts && folder(member) == folder(entry),
                _ => !member.outline.starts && !parts.iter().any(|m| m.uses(member, family)),
            };
            linked && !member.is_test() && member.file.name != entry.file.name
        }));
        sources
    }

    pub fn finish(mut self, wanted: Option<&str>) -> Result<Plan> {
        let language = self.language;
        // A lone file's own name may be one that the compiler refuses, or that of a standard
        // module which it imports.
        if let [only] = &mut self.members[..] {
            only.file.name = stand_in(&only.file, language);
        }
        let chosen = self.sources(self.entry(wanted)?);
        let class = match language.family {
            Family::Java => main_class(&chosen[0].file, wanted)?,
            _ => String::new(),
        };
        let renamed: Vec<_> = chosen
            .iter()
            .map(|m| (m.file.name.clone(), accepted_name(&m.file, language)))
            .collect();
        // Without `extern "C"`, a `.c` file can only be linked to C++ by being compiled as C++.
        let calls_c = self.members.iter().any(|member| member.outline.calls_c);
        let is_c = |m: &&&Member| calls_c && extension(&m.file.name) == "c" && !m.outline.starts;
        let c_sources = chosen.iter().filter(is_c).map(|m| m.file.name.clone()).collect();
        let mut files = Vec::new();
        for Member { mut file, .. } in self.members {
            match renamed.iter().find(|(old, _)| *old == file.name) {
                Some((_, new)) => file.name.clone_from(new),
                None if language.family == Family::Java && language.is_source(&file.name) => {
                    continue;
                }
                None => {}
            }
            files.push(file);
        }
        let sources: Vec<_> = renamed.into_iter().map(|(_, new)| new).collect();
        Ok(Plan {
            class,
            sources: sources.clone(),
            c_sources,
            ..Plan::bare(language.clone(), files, &sources[0])
        })
    }
}

/// Keeps those that pass, unless none does.
fn narrow(members: &mut Vec<&Member>, passes: impl Fn(&Member) -> bool) {
    if members.len() > 1 && members.iter().any(|member| passes(member)) {
        members.retain(|member| passes(member));
    }
}

fn stem(name: &str) -> &str {
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}

fn sibling(name: &str, file_name: &str) -> String {
    format!("{}{file_name}", &name[..name.rfind('/').map_or(0, |at| at + 1)])
}

/// The length of `top/`, if every file is inside that one folder.
fn only_folder(files: &[File]) -> Option<usize> {
    let first = &files.first()?.name;
    let top = &first[..=first.find('/')?];
    files.iter().all(|file| file.name.starts_with(top)).then_some(top.len())
}

fn is_main(name: &str) -> bool {
    matches!(stem(name), "main" | "__main__")
}

fn is_aside(name: &str) -> bool {
    let stem = stem(name);
    matches!(stem, "setup" | "conftest" | "__init__" | "build" | "test" | "tests")
        || stem.starts_with("test_")
        || ["_test", ".test", ".spec", ".config"].iter().any(|ending| stem.ends_with(ending))
        || is_in_tests(name)
}

fn is_in_tests(name: &str) -> bool {
    name.split('/').rev().skip(1).any(|folder| matches!(folder, "test" | "tests"))
}

/// Whether `wanted` is the file's path or name, or a class or module that it holds.
fn is_named(member: &Member, wanted: &str) -> bool {
    let last = wanted.rsplit('.').next().unwrap_or(wanted);
    let stem = stem(&member.file.name);
    Path::new(&member.file.shown).ends_with(wanted)
        || member.outline.declares.iter().any(|class| class == last)
        || stem == last
        || last.strip_suffix("Kt").is_some_and(|file| file.eq_ignore_ascii_case(stem))
}

fn stand_in(file: &File, language: &Language) -> String {
    let own = extension(&file.shown);
    let usual = language.extensions.first().map_or(own, String::as_str);
    match language.family {
        Family::Java | Family::Kotlin => format!("Main.{usual}"),
        Family::JavaScript if matches!(own, "mjs" | "cjs") => format!("main.{own}"),
        Family::JavaScript if family::is_es_module(&file.bytes) => "main.mjs".into(),
        Family::Other if language.extensions.iter().any(|known| known == own) => {
            format!("main.{own}")
        }
        _ if usual.is_empty() => "main".into(),
        _ => format!("main.{usual}"),
    }
}

/// The file's name, or the nearest that the compiler accepts.
fn accepted_name(file: &File, language: &Language) -> String {
    let stem = stem(&file.name);
    let name = match language.family {
        Family::Java => java::Unit::read(&file.bytes).file_name().or(Some(format!("{stem}.java"))),
        Family::Go if !stem.starts_with(char::is_alphanumeric) || stem.ends_with("_test") => {
            Some(format!("x{stem}x.go"))
        }
        _ => None,
    };
    name.map_or_else(|| file.name.clone(), |name| sibling(&file.name, &name))
}

fn main_class(file: &File, wanted: Option<&str>) -> Result<String> {
    let unit = java::Unit::read(&file.bytes);
    match &unit.main_classes(wanted)[..] {
        [] => Ok(unit.first_class()),
        [only] => Ok(only.clone()),
        several => Err(Draft::several(several.iter().map(String::as_str))),
    }
}
