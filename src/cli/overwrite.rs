//! The rule that the grader replaces only what it wrote.
//!
//! Before it runs anything, a command passes each file that it may write to a [`Guard`]. A file
//! that is there already must be empty or the grader's own, and never one that the command reads.
//! A report is known by how it starts, and any other file by its folder's record.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::hash::Digest;
use crate::base::junk::{is_junk, is_junk_or_backup};
use crate::base::written;
use crate::error::{Context, Error, Result};
use crate::grade::OutFolder;
use crate::judge::schedule::SavedNames;
use crate::problem::{Case, Problem, files_below};
use crate::report::{grades, sources};
use crate::results::Shard;

/// Where a folder of saved outputs that had no record keeps the files that it held.
const EARLIER: &str = ".grader-earlier";

/// What every report of one format starts with, and what it holds soon after.
#[derive(Clone, Copy)]
pub struct Signature(&'static str, &'static str);

impl Signature {
    pub const JSON: Self = Self(r#"{"schema":"#, r#","grader":""#);
    pub const JUNIT: Self = Self("<?xml ", r#"<testsuites name="grader">"#);
    pub const HTML: Self = Self("<!doctype html>", "<title>grader report</title>");
    /// The placeholder of the Gradescope recipe has it too.
    pub const GRADESCOPE: Self = Self("{", r#""stdout_visibility""#);
    pub const BASELINE: Self = Self(crate::report::baseline::HEADER, "");
    const ALL: [Self; 5] = [Self::JSON, Self::JUNIT, Self::HTML, Self::GRADESCOPE, Self::BASELINE];

    fn is_in(self, path: &Path) -> bool {
        let mut start = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut start)).is_ok()
            && start.starts_with(self.0.as_bytes())
            && memchr::memmem::find(&start, self.1.as_bytes()).is_some()
    }
}

/// What a command reads. Paths are resolved only once a file is found in the way.
#[derive(Default)]
pub struct Guard<'a> {
    problems: Vec<&'a Problem>,
    named: Vec<PathBuf>,
    sources: OnceCell<Vec<PathBuf>>,
    secrets: OnceCell<Vec<PathBuf>>,
    case_files: OnceCell<HashSet<PathBuf>>,
}

impl<'a> Guard<'a> {
    /// `named` are the files and folders that the command reads besides those of its problems.
    pub fn new(problems: impl IntoIterator<Item = &'a Problem>, named: Vec<PathBuf>) -> Self {
        Self { problems: problems.into_iter().collect(), named, ..Self::default() }
    }

    /// The rule. A device or a pipe is written to, and so is not replaced.
    fn check(&self, path: &Path, is_ours: bool, advice: &str) -> Result<()> {
        let Ok(found) = path.metadata() else { return Ok(()) };
        let real = path.canonicalize().unwrap_or_default();
        let cause = if found.is_dir() {
            "a file is to be written here, and this is a folder"
        } else if !found.is_file() {
            return Ok(());
        } else if self.sources().contains(&real) || self.is_case_file(&real, is_ours) {
            "this file would be overwritten, and the command reads it"
        } else if is_ours || found.len() == 0 && !self.is_in_source(&real) {
            return Ok(());
        } else {
            "this file would be overwritten, and it is not an earlier output of the same kind"
        };
        Err(Error::new(cause).in_file(path).advise(advice))
    }

    pub fn report(&self, path: &Path, signature: Signature) -> Result<()> {
        self.check(
            path,
            signature.is_in(path),
            "put the name of a new file after the report's flag",
        )
    }

    /// The files that grading these students writes in `out`. The ledger keeps a copy of any that
    /// a person has edited.
    pub fn out_folder(
        &self,
        out: &Path,
        shard: Option<Shard>,
        ids: &[&str],
        has_roster: bool,
    ) -> Result<()> {
        let advice = "move it, or choose another folder with --out";
        let (results, page) = (out.join(OutFolder::results_name(shard)), out.join(grades::PAGE));
        let has_results = Signature::JSON.is_in(&results);
        self.check(&results, has_results, advice)?;
        self.check(&page, Signature::HTML.is_in(&page), advice)?;
        let (listed, real_out) = (OutFolder::listed_files(out), resolved(out));
        for name in grades::editable_names(ids, has_roster) {
            let path = out.join(&name);
            let is_linked = path.canonicalize().ok() != Some(real_out.join(&name));
            // A copy of the folder may have lost its hidden files, and with them the ledger.
            let is_ours = match listed.get(&name) {
                Some(hash) if is_linked => hash_of(&path).as_ref() == Some(hash),
                Some(_) => true,
                None => listed.is_empty() && has_results && !is_linked,
            };
            self.check(&path, is_ours, advice)?;
        }
        Ok(())
    }

    /// The files of `--export-sources`. Returns those of the last export, which are to be removed.
    pub fn exported_sources(&self, folder: &Path, names: &[&Path]) -> Result<HashSet<PathBuf>> {
        let advice = "give --export-sources a new folder";
        let earlier = written::unchanged_in(folder)?.or_else(|| sources::listed_in_index(folder));
        let is_occupied = || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
        // A plagiarism detector would take whatever else is there for students' work.
        if earlier.is_none() && is_occupied() || self.sources().contains(&resolved(folder)) {
            return Err(Error::new("this folder holds other files").in_file(folder).advise(advice));
        }
        let earlier = earlier.unwrap_or_default();
        for name in names.iter().copied().chain(earlier.iter().map(PathBuf::as_path)) {
            self.check(&folder.join(name), earlier.contains(name), advice)?;
        }
        Ok(earlier)
    }

    /// The files of `--save-output` for a problem's cases. Returns where the folder's files are
    /// kept, if it had no record of them.
    pub fn saved_outputs(&self, folder: &Path, problem: &Problem) -> Result<Option<PathBuf>> {
        let real = resolved(folder);
        let is_among_cases = |problem: &&Problem| {
            // No case is looked for below a hidden folder.
            let inside = real.strip_prefix(resolved(&problem.origin.folder));
            inside.is_ok_and(|inside| !inside.iter().any(is_junk_or_backup))
        };
        if self.problems.iter().any(is_among_cases) {
            let cause = "outputs that are saved among the cases would pass for answers";
            return Err(Error::new(cause).in_file(folder).advise(
                "give --save-output a folder outside them, or one whose name starts with a dot",
            ));
        }
        let (earlier, is_recorded) = match written::unchanged_in(folder)? {
            Some(earlier) => (earlier, true),
            None => (only_saved_outputs(folder).unwrap_or_default(), false),
        };
        for &index in &problem.selected {
            let SavedNames { stdout, stderr, files } = SavedNames::of(&problem.cases[index]);
            let inside = files_below(&folder.join(&files)).unwrap_or_default();
            for name in inside.iter().map(|(name, _)| files.join(name)).chain([stdout, stderr]) {
                let advice = "give --save-output a new folder";
                self.check(&folder.join(&name), earlier.contains(&name), advice)?;
            }
        }
        if is_recorded || earlier.is_empty() {
            return Ok(None);
        }
        // They may be the answers of other cases after all, so none is lost.
        for name in earlier {
            let (path, copy) = (folder.join(&name), folder.join(EARLIER).join(&name));
            let mut file = File::open(&path).cannot_at("read", &path)?;
            if !copy.exists() {
                crate::base::atomic::create(&copy, |out| std::io::copy(&mut file, out).map(drop))?;
            }
            written::record(folder, &name, Digest::of_file(&path)?)?;
        }
        Ok(Some(folder.join(EARLIER)))
    }

    /// The files of `--update`, which are what the cases expect, whoever wrote them. None may also
    /// be a source, or what a case is given.
    pub fn answers(&self, problem: &Problem) -> Result<()> {
        let mut given = HashSet::new();
        let mut expected = Vec::new();
        for (index, case) in problem.cases.iter().enumerate() {
            for (role, path) in case.files_and_args().unwrap_or_default() {
                if ["input", "case", "args", "files"].iter().any(|name| role.starts_with(name)) {
                    given.extend(path.canonicalize());
                } else if problem.selected.binary_search(&index).is_ok() {
                    expected.push(path);
                }
            }
        }
        for path in expected {
            let real = resolved(&path);
            // A link to another file of the cases is itself replaced.
            let is_given = given.contains(&real) && !path.is_symlink();
            if is_given || self.sources().contains(&real) || self.is_in_source(&real) {
                let cause =
                    "--update would overwrite this file, which is also a source or an input";
                let advice = "give the case a file of its own, or leave it out with --exclude";
                return Err(Error::new(cause).in_file(path).advise(advice));
            }
        }
        Ok(())
    }

    fn sources(&self) -> &[PathBuf] {
        self.sources.get_or_init(|| {
            let of_problems = self.problems.iter().flat_map(|problem| problem.sources());
            of_problems.chain(self.named.clone()).flat_map(fs::canonicalize).collect()
        })
    }

    /// Whether it lies in a program's folder. One that holds the cases too is a whole project.
    fn is_in_source(&self, real: &Path) -> bool {
        let holds_cases = |folder: &Path| {
            self.problems.iter().any(|problem| resolved(&problem.origin.given).starts_with(folder))
        };
        self.sources().iter().any(|source| real.starts_with(source) && !holds_cases(source))
    }

    fn is_case_file(&self, real: &Path, is_ours: bool) -> bool {
        // Resolving every case would slow down each rerun that writes the same report again.
        let secrets = self
            .secrets
            .get_or_init(|| self.problems.iter().flat_map(|problem| problem.secrets()).collect());
        if is_ours && !secrets.iter().any(|secret| real.starts_with(secret)) {
            return false;
        }
        let all = self.case_files.get_or_init(|| {
            let cases = self.problems.iter().flat_map(|problem| &problem.cases);
            cases
                .flat_map(Case::files_and_args)
                .flatten()
                .flat_map(|(_, path)| path.canonicalize())
                .collect()
        });
        all.contains(real)
    }
}

fn hash_of(path: &Path) -> Option<String> {
    if path.is_file() { Some(Digest::of_file(path).ok()?.to_string()) } else { None }
}

/// The files of a folder that holds nothing but saved outputs and reports. Version 0.2 left no
/// record in one.
fn only_saved_outputs(folder: &Path) -> Option<HashSet<PathBuf>> {
    let mut names = HashSet::new();
    let is_visible = |entry: &walkdir::DirEntry| {
        SavedNames::could_be(entry.relative_path()) || !is_junk(entry.file_name())
    };
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_visible) {
        let entry = entry.ok()?;
        let is_report = || Signature::ALL.iter().any(|signature| signature.is_in(entry.path()));
        if entry.file_type().is_file() && SavedNames::could_be(entry.relative_path()) {
            names.insert(entry.relative_path().to_owned());
        } else if !entry.file_type().is_dir() && !is_report() {
            return None;
        }
    }
    Some(names)
}

/// The absolute path without links, though its last parts may not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for part in path.components() {
        if part == std::path::Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}
