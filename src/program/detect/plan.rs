//! What will be built: the files under their names, and which of them the compiler is given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::DetectError;
use super::entry::{self, Candidate, EntryPoint, StartingFile};
use super::files::{SourceFile, common_folder, file_name, folder_of, stem};
use super::lex;
use super::outline::Outline;
use crate::program::language::{Language, Link, extension};

/// A program, as it will be given to its toolchain.
#[derive(Debug, Default, Clone)]
pub struct Plan {
    pub language: Language,
    pub files: Vec<SourceFile>,
    /// The files to name to the compiler, the entry first.
    pub sources: Vec<String>,
    /// Its other sources. A linker of objects may take from them what is still missing.
    pub spares: Vec<String>,
    /// The class that starts it, in a language of classes.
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

    pub fn new(language: Language, files: Vec<SourceFile>, entry: &str) -> Self {
        Self { language, files, sources: vec![entry.to_owned()], ..Self::default() }
    }

    /// The program that starts at `entry`, without its data.
    pub fn around(
        &StartingFile { candidate: entry, among: all, .. }: &StartingFile,
        entries: Vec<EntryPoint>,
    ) -> Self {
        let language = entry.language;
        let used: BTreeSet<_> =
            entry::reachable(entry, all).iter().map(|part| &part.file.name).collect();
        let others = all.iter().filter(|other| other.file.name != entry.file.name);
        let programs = others.clone().filter(|other| other.outline().has_main);
        let taken: BTreeSet<_> = programs.map(|program| folder_of(&program.file.name)).collect();
        let is_linked = |other: &Candidate| {
            let (name, folder) = (&other.file.name, folder_of(&other.file.name));
            let is_beside = folder == folder_of(&entry.file.name);
            let is_part = !other.outline().has_main && !language.unlinked.is_in(name);
            match language.link {
                Link::Used | Link::OnlyUsed => used.contains(name),
                Link::Objects if used.contains(name) => false,
                Link::All | Link::Objects => is_part && (is_beside || !taken.contains(folder)),
                Link::Folder => is_part && is_beside,
            }
        };
        let files = all.iter().map(|candidate| &candidate.file);
        let kept =
            files.filter(|file| language.link != Link::OnlyUsed || used.contains(&file.name));
        let mut plan = Self::new(language.clone(), kept.cloned().collect(), &entry.file.name);
        for other in others.filter(|other| language.is_source(&other.file.name)) {
            let list = if is_linked(other) { &mut plan.sources } else { &mut plan.spares };
            list.push(other.file.name.clone());
        }
        Self { entries, ..plan }
    }

    /// Gives the files their last names, and lays out the `data` among them.
    pub fn finish(
        mut self,
        mut data: Vec<SourceFile>,
        wanted: Option<&str>,
    ) -> Result<Self, DetectError> {
        if self.language.link == Link::Folder {
            // The compiler finds the other folders from where it starts, so that must stay the top.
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
        self.class = self.main_class(wanted)?;
        self.files.extend(self.implied_file());
        let top = common_folder(self.files.iter().map(|file| file.name.as_str())).len();
        let names = self.files.iter_mut().map(|file| &mut file.name);
        for name in names.chain(&mut self.sources).chain(&mut self.spares) {
            name.drain(..top);
        }
        self.lay_out_data(first_data);
        Ok(self)
    }

    /// What a file shows of its classes, which is nothing in a language without any.
    pub fn classes_in(&self, file: &SourceFile) -> Outline {
        if self.language.class.is_empty() {
            return Outline::default();
        }
        Outline::of(&file.bytes, &self.language)
    }

    pub fn main_class(&self, wanted: Option<&str>) -> Result<String, DetectError> {
        match self.entry_file().filter(|_| !self.language.class.is_empty()) {
            Some(entry) => self.classes_in(entry).main_class(stem(&entry.name), wanted),
            None => Ok(String::new()),
        }
    }

    fn implied_file(&self) -> Option<SourceFile> {
        let (implied, entry) = (self.language.implied_file.as_ref()?, self.entry_file()?);
        let has_own = self.files.iter().any(|file| file_name(&file.name) == implied.name);
        if has_own || !implied.when.is_in(lex::bare_code(&entry.bytes, &self.language)) {
            return None;
        }
        Some(SourceFile::new(
            &format!("{}{}", folder_of(&entry.name), implied.name),
            &*implied.text,
        ))
    }

    /// Its author may have run the program from the entry's folder, or from any above it.
    fn lay_out_data(&mut self, first_data: usize) {
        // A script may open or run its other files by their names. Only the setter's code gets the
        // setter's private ones.
        let is_opened = |file: &SourceFile| {
            let names = [file_name(&file.name), format!("./{}", stem(&file.name))];
            let mut users = self.code().filter(|user| user.is_private || !file.is_private);
            users.any(|user| user.name != file.name && names.iter().any(|name| user.contains(name)))
        };
        let is_data = |&(index, file): &(usize, &SourceFile)| {
            let is_wanted = index >= first_data || !self.language.compiled && is_opened(file);
            is_wanted && !self.language.is_build_file(&file.name)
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
                    laid_out.insert(crate::platform::name_of(path), *index);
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
    fn accepted_name(&self, file: &SourceFile) -> String {
        let (language, own) = (&self.language, stem(&file.name));
        let classes = self.classes_in(file);
        let is_identifier = own.chars().all(lex::in_word) && !own.starts_with(char::is_numeric);
        let new = if classes.has_bare_main {
            if is_identifier { own } else { "Main" }.to_owned()
        } else if let Some(public) = classes.public_class {
            public
        } else if language.bad_name.is_in(own) {
            format!("x{}x", own.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
        } else if !language.compiled && self.code().count() == 1 && language.is_standard(own) {
            // It would hide the standard module from itself.
            "main".to_owned()
        } else {
            own.to_owned()
        };
        // A compiler chooses the language by the extension, in its exact letter case.
        let mut known = language.extensions.iter().chain(&language.companions);
        let is_known = !language.compiled || known.any(|known| known == extension(&file.name));
        let ending = match language.extensions.first().filter(|_| !is_known) {
            Some(usual) => format!(".{usual}"),
            None => file_name(&file.name).split_off(own.len()),
        };
        format!("{}{new}{ending}", folder_of(&file.name))
    }

    fn rename(&mut self, index: usize, name: String) {
        if self.files.iter().all(|file| file.name != name) {
            let old = std::mem::replace(&mut self.files[index].name, name.clone());
            self.sources
                .iter_mut()
                .filter(|own| **own == old)
                .for_each(|own| own.clone_from(&name));
        }
    }

    pub fn file(&self, name: &str) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.name == name)
    }

    pub fn entry_file(&self) -> Option<&SourceFile> {
        self.file(&self.sources[0])
    }

    /// The files, such as a Makefile, in which its project says how it is built.
    pub fn build_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().filter(|file| self.language.is_build_file(&file.name))
    }

    /// The name by which the user knows the entry file.
    pub fn shown_entry(&self) -> &str {
        self.entry_file().map_or(&self.sources[0], |file| &file.shown)
    }

    /// The files in its own language, and their companions.
    pub fn code(&self) -> impl Iterator<Item = &SourceFile> {
        let is_code = |name: &String| self.language.needs(name) || *name == self.sources[0];
        self.files.iter().filter(move |file| is_code(&file.name))
    }

    /// The subfolders that hold code, however deep.
    pub fn folders(&self) -> Vec<String> {
        let folders = self.code().flat_map(|file| Path::new(&file.name).ancestors().skip(1));
        let folders: BTreeSet<_> = folders.map(|folder| folder.display().to_string()).collect();
        folders.into_iter().filter(|folder| !folder.is_empty()).collect()
    }
}
