//! Which of one person's files are for which problem.
//!
//! A problem takes the files that its `submission.files` names or, in a set, those of its own name.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::filetype::FileTypes;
use super::sheet::folded;
use super::stage::Unread;
use super::walk;
use crate::base::hash::Digest;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::problem::Problem;
use crate::program::{FilePatterns, Provided, Source, has_name};

/// How many of a person's unread files are named.
pub(super) const MAX_UNREAD_NAMED: usize = 5;

/// What each problem takes, whether it is selected or not.
pub struct Claims {
    claims: Vec<Claim>,
    /// The `[submission]` of each of the first ones, which are selected.
    rules: Vec<Source>,
    types: FileTypes,
    data_extensions: BTreeSet<OsString>,
}

enum Claim {
    /// There is one problem, and it lists no files.
    Everything,
    /// The file or folder of this name, in the form in which names compare.
    Name(String),
    /// Each name or glob of `submission.files`.
    Files(Vec<(String, FilePatterns)>),
}

/// What one person has for one problem.
#[derive(Default, Clone)]
pub struct Share {
    /// The folder with their files, if they have any.
    pub folder: Option<PathBuf>,
    /// For files that may be the work, and were not read.
    pub doubts: Vec<Doubt>,
    /// For sources that no problem claims. They count only if the program passes nothing.
    pub strays: Vec<Doubt>,
}

/// The files that a claim takes.
#[derive(Default)]
struct Taken<'f> {
    files: Vec<&'f String>,
    /// Those that have the name of one that was taken, and another content.
    namesakes: Vec<&'f String>,
    /// Every name of `submission.files` was found once, so nothing else can be the work.
    is_complete: bool,
}

impl Claims {
    /// Each problem comes with its name, if it is one of a set, and its `submission.files`. The
    /// selected ones come first, and have their `rules`. `extensions` are those of the languages.
    pub fn new(
        problems: &[(Option<String>, Vec<String>)],
        rules: Vec<Source>,
        extensions: &[String],
    ) -> Result<Self> {
        let listed = |written: &String| match FilePatterns::new(std::slice::from_ref(written)) {
            Ok(pattern) => Ok((written.clone(), pattern)),
            Err(error) => Err(Error::new(format_args!("submission.files: {error}"))),
        };
        let mut claims = Vec::new();
        for (name, files) in problems {
            claims.push(match name {
                _ if !files.is_empty() => {
                    Claim::Files(files.iter().map(listed).collect::<Result<_>>()?)
                }
                Some(name) => Claim::Name(folded(name)),
                None => Claim::Everything,
            });
        }
        Ok(Self {
            claims,
            rules,
            types: FileTypes::new(extensions),
            data_extensions: BTreeSet::new(),
        })
    }

    /// Takes a student's files for sample data if they are of a kind that these problems give.
    pub fn with_data_of<'p>(self, problems: impl Iterator<Item = &'p Problem>) -> Self {
        Self { data_extensions: problems.flat_map(Problem::data_extensions).collect(), ..self }
    }

    fn is_sample_data(&self, name: &str) -> bool {
        Path::new(name).extension().is_some_and(|kind| self.data_extensions.contains(kind))
            && self.types.is_source_file(name)
            && !self.types.is_graded(name)
    }

    pub fn is_of_one_problem(&self) -> bool {
        self.claims.len() == 1
    }

    /// Whether the problems take only some of a person's files.
    pub fn picks(&self) -> bool {
        !matches!(self.claims[..], [Claim::Everything])
    }

    /// All of the files in `work` are for the one problem.
    pub fn whole(&self, work: &Path, unread: &[Unread]) -> Vec<Share> {
        let doubts = self.unread_doubts(0, work, unread, |_| true, false);
        vec![Share { folder: Some(work.into()), doubts, strays: Vec::new() }]
    }

    /// Copies what the selected problems take of `work`, a file or a folder, to subfolders of
    /// `to`. Nothing within the `hidden` paths, which are canonical, is anybody's work.
    pub fn divide(
        &self,
        work: &Path,
        unread: &[Unread],
        hidden: &[PathBuf],
        to: &Path,
    ) -> Result<Vec<Share>> {
        if !self.picks() {
            return Ok(self.whole(work, unread));
        }
        let work = work.canonicalize().cannot_at("read", work)?;
        let root = if work.is_dir() { &work } else { work.parent().unwrap_or(&work) };
        let (mut files, mut strays) = (Vec::new(), Vec::new());
        for entry in walk::files(&work) {
            let entry = entry.cannot_at("read", &work)?;
            let is_hidden =
                |path: &PathBuf| entry.path().starts_with(path) && !work.starts_with(path);
            if entry.file_type().is_dir() || hidden.iter().any(is_hidden) {
                continue;
            }
            let name =
                crate::platform::name_of(entry.path().strip_prefix(root).unwrap_or(entry.path()));
            if entry.file_type().is_file()
                && (0..self.claims.len()).any(|index| self.covers(index, &name))
            {
                files.push(name);
            } else if self.types.may_be_work(&name)
                && !self.is_sample_data(&name)
                && !self.rules.iter().any(|rules| is_not_work(rules, root, &name))
            {
                strays.push(name);
            }
        }
        strays.retain(|name| unread.iter().all(|file| file.name != *name));
        strays.truncate(MAX_UNREAD_NAMED);
        let mut shares = Vec::new();
        for index in 0..self.rules.len() {
            let Taken { files, namesakes, is_complete } = self.take(index, root, &files);
            let mut share = Share::default();
            if !files.is_empty() {
                copy(root, &files, share.folder.insert(to.join(index.to_string())))?;
            }
            share.doubts = self.unread_doubts(
                index,
                root,
                unread,
                |name| self.covers(index, name),
                is_complete,
            );
            share.doubts.extend(
                namesakes.into_iter().take(MAX_UNREAD_NAMED).cloned().map(Doubt::UnreadFile),
            );
            if !is_complete && !strays.is_empty() {
                share.strays.push(Doubt::UnclaimedFile(strays.join(", ")));
            }
            shares.push(share);
        }
        Ok(shares)
    }

    /// Whether a file is for the problem at `index`.
    fn covers(&self, index: usize, file: &str) -> bool {
        match &self.claims[index] {
            Claim::Everything => true,
            Claim::Files(listed) => listed.iter().any(|(_, pattern)| pattern.matches(file)),
            Claim::Name(_) => self.named_owner(file) == Some(index),
        }
    }

    /// Of the problems that go by name, only that of the outermost folder has a file.
    fn named_owner(&self, file: &str) -> Option<usize> {
        let path = PathBuf::from(folded(file));
        let mut parts = path.parent().into_iter().flatten().chain(path.file_stem());
        parts.find_map(|part| {
            self.claims
                .iter()
                .position(|claim| matches!(claim, Claim::Name(name) if part == &**name))
        })
    }

    fn take<'f>(&self, index: usize, root: &Path, all: &'f [String]) -> Taken<'f> {
        let rules = &self.rules[index];
        let covered =
            all.iter().filter(|file| self.covers(index, file) && !rules.ignore.matches(file));
        let Claim::Files(listed) = &self.claims[index] else {
            return Taken { files: covered.collect(), ..Taken::default() };
        };
        let is_starter = |file: &String| rules.is_starter_file(&root.join(file));
        let mut taken = Taken { is_complete: true, ..Taken::default() };
        for (written, pattern) in listed {
            let found = covered.clone().filter(|file| pattern.matches(file));
            let (mut named, others): (Vec<_>, Vec<_>) =
                found.partition(|file| has_name(file, written));
            // Of several files with one name, the outermost is the work and the others are drafts.
            named.sort_by_cached_key(|file| (is_starter(file), file.matches('/').count()));
            taken.is_complete &= named.len() + others.len() > 0;
            taken.files.extend(others.into_iter().chain(named.first().copied()));
            let content = |file: &String| Digest::of_file(&root.join(file)).ok();
            let drafts = named
                .iter()
                .skip(1)
                .filter(|file| !is_starter(file) && content(file) != content(named[0]));
            taken.namesakes.extend(drafts);
        }
        taken.files.sort();
        taken.files.dedup();
        taken.namesakes.retain(|file| taken.files.binary_search(file).is_err());
        taken.is_complete &=
            taken.namesakes.is_empty() && !taken.files.iter().all(|file| is_starter(file));
        taken
    }

    /// A doubt for each of the `unread` files that may be the work on the problem at `index`.
    fn unread_doubts(
        &self,
        index: usize,
        root: &Path,
        unread: &[Unread],
        is_covered: impl Fn(&str) -> bool,
        is_complete: bool,
    ) -> Vec<Doubt> {
        let rules = &self.rules[index];
        let matters = |Unread { name, why }: &&Unread| {
            let is_built =
                rules.has_own_commands() && why.is_none() && self.types.is_source_file(name);
            let is_wanted = if is_covered(name) { !is_built } else { !is_complete };
            is_wanted && !self.is_sample_data(name) && !is_not_work(rules, root, name)
        };
        let named = unread.iter().filter(matters).take(MAX_UNREAD_NAMED);
        named.map(|file| Doubt::UnreadFile(file.to_string())).collect()
    }
}

/// Whether a file is ignored, or is starter code, or is a copy of something that is provided.
fn is_not_work(rules: &Source, root: &Path, file: &str) -> bool {
    let is_copy = |provided: &Provided| {
        let name = folded(&provided.path().file_name().unwrap_or_default().to_string_lossy());
        file.split('/').any(|part| folded(part) == name)
    };
    rules.ignore.matches(file)
        || rules.all_provided().any(is_copy)
        || rules.is_starter_file(&root.join(file))
}

/// The folders that all of the files share are left out.
fn copy(root: &Path, files: &[&String], to: &Path) -> Result<()> {
    let files: Vec<_> = files.iter().map(Path::new).collect();
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let shared = files[0].ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    for file in &files {
        let copy = to.join(file.strip_prefix(shared).unwrap_or(file));
        let made = fs::create_dir_all(copy.parent().unwrap_or(to));
        made.and_then(|()| fs::copy(root.join(file), &copy)).cannot_at("copy", file)?;
    }
    Ok(())
}
