//! What will be built: the files under their names, and which of them the compiler is given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::DetectError;
use super::entry::{self, Candidate, Entry, EntryPoint};
use super::files::{File, common_folder, file_name, folder_of, stem};
use super::java::Unit;
use super::outline::is_es_module;
use super::spelling;
use crate::program::language::{Family, Language, extension};

/// A program, as it will be given to its toolchain.
#[derive(Debug, Clone)]
pub struct Plan {
    pub language: Language,
    pub files: Vec<File>,
    /// The files to name to the compiler, the entry first.
    pub sources: Vec<String>,
    /// Its other C and C++ sources. The linker may take from them what is still missing.
    pub spares: Vec<String>,
    /// The class that starts a Java program.
    pub class: String,
    /// What a run finds in its working folder: each path there, with the index of its file.
    pub data: BTreeMap<String, usize>,
    /// Every file that can start a program, the likeliest first.
    pub entries: Vec<EntryPoint>,
    /// Files that were passed over, and may be the work or a part of it.
    pub unread: Vec<String>,
    /// A ready executable, which runs where it lies and so has no `files`.
    pub in_place: Option<PathBuf>,
    /// The language's `build` is the setter's command, so nothing may be added to it.
    pub has_own_build: bool,
    /// A run finds a copy of the whole build in its working folder, in place of `data`.
    pub runs_among_files: bool,
}

impl Plan {
    /// The language of a setter's `build` and `run` scripts.
    pub const SCRIPTS: &str = "scripts";

    pub fn new(language: Language, files: Vec<File>, entry: &str) -> Self {
        let (spares, class, data, entries, unread) = Default::default();
        let sources = vec![entry.to_owned()];
        Self {
            language,
            files,
            sources,
            spares,
            class,
            data,
            entries,
            unread,
            in_place: None,
            has_own_build: false,
            runs_among_files: false,
        }
    }

    /// The program that starts at `entry`, without its data.
    pub fn around(&Entry { candidate: entry, among: all, .. }: &Entry) -> Self {
        let family = entry.language.family;
        let used = entry::reachable(entry, all);
        let used: BTreeSet<_> = used.iter().map(|part| &part.file.name).collect();
        let is_used = |other: &&Candidate| used.contains(&other.file.name);
        // The Java compiler would find the others by itself, under names that it may refuse.
        let kept = all.iter().filter(|other| family != Family::Java || is_used(other));
        let files = kept.map(|candidate| candidate.file.clone()).collect();
        let mut plan = Self::new(entry.language.clone(), files, &entry.file.name);
        let linked = if family.links_all() { linked_with(entry, all) } else { BTreeSet::new() };
        for other in all.iter().filter(|other| other.file.name != entry.file.name) {
            let is_source = match family {
                _ if !plan.language.is_source(&other.file.name) => continue,
                Family::C | Family::Cpp => linked.contains(&other.file.name) && !is_used(&other),
                _ if family.links_all() => linked.contains(&other.file.name),
                _ => is_used(&other),
            };
            if is_source {
                plan.sources.push(other.file.name.clone());
            } else if family.is_c() {
                plan.spares.push(other.file.name.clone());
            }
        }
        plan
    }

    /// Gives the files their last names, and lays out the `data` among them.
    pub fn finish(
        mut self,
        mut data: Vec<File>,
        wanted: Option<&str>,
    ) -> Result<Self, DetectError> {
        let family = self.language.family;
        if family == Family::Go {
            // Go looks for `go.mod` where it is started, so that must stay the top folder.
            let top = common_folder(self.files.iter().map(|file| file.name.as_str()));
            data.retain(|file| file.name.starts_with(top));
        }
        let first_data = self.files.len();
        self.files.extend(data);
        for index in 0..first_data {
            if self.sources.contains(&self.files[index].name) {
                self.rename(index, self.accepted_name(&self.files[index]));
            }
        }
        let entry = self.entry_file().expect("the entry is among the files");
        let declares_type = self.files.iter().any(|file| file.name.ends_with("package.json"));
        if family == Family::Java {
            self.class = Unit::read(entry).main_class(entry, wanted)?;
        } else if family == Family::JavaScript && !declares_type && is_es_module(&entry.bytes) {
            let name = format!("{}package.json", folder_of(&entry.name));
            self.files.push(File::new(&name, r#"{"type": "module"}"#));
        }
        let top = common_folder(self.files.iter().map(|file| file.name.as_str())).len();
        let names = self.files.iter_mut().map(|file| &mut file.name);
        for name in names.chain(&mut self.sources).chain(&mut self.spares) {
            name.drain(..top);
        }
        self.lay_out_data(first_data);
        spelling::add_headers(&mut self);
        Ok(self)
    }

    /// Its author may have run the program from the entry's folder, or from any above it.
    fn lay_out_data(&mut self, first_data: usize) {
        let is_data = |&(index, file): &(usize, &File)| match index >= first_data {
            true => !self.language.is_build_file(&file.name),
            // A script may open or run its other files by their names.
            false => {
                matches!(self.language.family, Family::Python | Family::Shell | Family::Other)
                    && self.names(&file.name)
                    && (!file.is_private
                        || self.code().any(|user| {
                            user.is_private
                                && user.name != file.name
                                && user.contains(&file_name(&file.name))
                        }))
            }
        };
        let data: Vec<_> = self.files.iter().enumerate().filter(is_data).collect();
        let mut laid_out: BTreeMap<String, usize> = BTreeMap::new();
        for folder in Path::new(&self.sources[0]).ancestors().skip(1) {
            for (index, file) in &data {
                let Ok(path) = Path::new(&file.name).strip_prefix(folder) else { continue };
                let as_folder = format!("{}/", path.display());
                let below = laid_out.range(as_folder.clone()..).next();
                let is_folder = below.is_some_and(|(name, _)| name.starts_with(&as_folder));
                let is_file = |above: &Path| laid_out.contains_key(&*above.to_string_lossy());
                if !is_folder && !path.ancestors().any(is_file) {
                    laid_out.insert(path.display().to_string(), *index);
                }
            }
        }
        self.data = laid_out;
    }

    /// Whether the code in another file holds this file's name.
    pub fn names(&self, name: &str) -> bool {
        let short = file_name(name);
        self.code().any(|file| file.contains(&short) && file.name != name)
    }

    /// The file's own name, unless the toolchain would refuse or misread that.
    fn accepted_name(&self, file: &File) -> String {
        let language = &self.language;
        let own = stem(&file.name);
        let is_alone = self.code().nth(1).is_none();
        let required = match language.family {
            Family::Java => Unit::read(file).required_stem(own),
            Family::Go if !own.starts_with(char::is_alphanumeric) || own.ends_with("_test") => {
                Some(format!("x{own}x"))
            }
            // It would hide the standard module from itself.
            Family::Python if is_alone && Family::Python.standard_names().any(|it| it == own) => {
                Some("main".to_owned())
            }
            _ => None,
        };
        let own_extension = extension(&file.name);
        let is_known = language.family.is_scripted()
            || language.family == Family::Cpp && own_extension == "c"
            || language.extensions.iter().any(|known| known == own_extension);
        let extension = language.extensions.first().filter(|_| !is_known);
        if required.is_none() && extension.is_none() {
            return file.name.clone();
        }
        let (own, extension) =
            (required.as_deref().unwrap_or(own), extension.map_or(own_extension, String::as_str));
        format!("{}{own}.{extension}", folder_of(&file.name))
    }

    fn rename(&mut self, index: usize, name: String) {
        if self.files.iter().all(|file| file.name != name) {
            let old = std::mem::replace(&mut self.files[index].name, name.clone());
            self.sources.iter_mut().filter(|it| **it == old).for_each(|it| it.clone_from(&name));
        }
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| file.name == name)
    }

    pub fn entry_file(&self) -> Option<&File> {
        self.file(&self.sources[0])
    }

    /// The files, such as a Makefile, in which its project says how it is built.
    pub fn build_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| self.language.is_build_file(&file.name))
    }

    /// The name by which the user knows the entry file.
    pub fn shown_entry(&self) -> &str {
        self.entry_file().map_or(&self.sources[0], |file| &file.shown)
    }

    /// The files in its own language, and their companions.
    pub fn code(&self) -> impl Iterator<Item = &File> {
        let is_code = |name: &String| self.language.needs(name) || *name == self.sources[0];
        self.files.iter().filter(move |file| is_code(&file.name))
    }

    /// The subfolders that hold a header, however deep.
    pub fn header_folders(&self) -> BTreeSet<&Path> {
        let headers = self.code().filter(|file| !self.language.is_source(&file.name));
        let folders = headers.flat_map(|file| Path::new(&file.name).ancestors().skip(1));
        folders.filter(|folder| !folder.as_os_str().is_empty()).collect()
    }
}

/// Every source is linked, but for other programs and what lies in their folders.
fn linked_with<'c>(entry: &Candidate, all: &'c [Candidate]) -> BTreeSet<&'c String> {
    let (home, is_go) = (folder_of(&entry.file.name), entry.language.family == Family::Go);
    let programs = all.iter().filter(|other| other.outline.has_main);
    let taken: BTreeSet<_> = programs.map(|program| folder_of(&program.file.name)).collect();
    let is_linked = |source: &&Candidate| {
        let (name, folder) = (&source.file.name, folder_of(&source.file.name));
        // In Go, each folder is a package of its own, and the compiler takes no test file.
        let is_near = folder == home || !is_go && !taken.contains(folder);
        is_near && !source.outline.has_main && !name.ends_with("_test.go")
    };
    all.iter().filter(is_linked).map(|source| &source.file.name).collect()
}
