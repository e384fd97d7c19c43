//! A program that is built, and can be run any number of times by any worker.

use std::path::Path;
use std::sync::OnceLock;

use memchr::memmem;
use walkdir::{DirEntry, WalkDir};

use super::build::{BuildRecipe, Provenance, WARNINGS};
use super::cache::CachedBuild;
use super::conceal::{conceal, private_lines};
use super::detect::Plan;
use super::detect::files::{SourceFile, file_name, head, is_executable};
use super::detect::spelling::Spellings;
use super::language::{Placeholders, extension};
use crate::base::text::ByteString;
use crate::doubt::Doubt;
use crate::error::{Context, Error, Result};
use crate::platform::{symlink, write_executable};
use crate::process::{Command, Ending, Limits, Outcome, Typing, signal};

/// How much of the end of stderr is searched for a runtime's last words.
const LAST_WORDS: usize = 8 << 10;

#[derive(Debug)]
pub enum Built {
    Ready(Box<Program>),
    /// A compile error, with the compiler's message.
    Rejected {
        message: String,
        /// Why the source may not be at fault.
        doubt: Option<Doubt>,
        /// The same source would be refused again, so the result may be reused.
        repeatable: bool,
    },
}

#[derive(Debug)]
pub struct Program {
    recipe: BuildRecipe,
    /// Its files, unless it is an executable that runs where it lies.
    entry: Option<CachedBuild>,
    /// The files of its build that a run finds in its working folder, with their sizes.
    staged: Vec<(String, u64)>,
    /// The executable, where the setter's build chose its name.
    made: Option<String>,
    spellings: OnceLock<Spellings>,
}

impl Program {
    pub(super) fn new(recipe: BuildRecipe, entry: Option<CachedBuild>) -> Self {
        Self { recipe, entry, staged: Vec::new(), made: None, spellings: OnceLock::new() }
    }

    /// What a build that worked has made. If the setter's commands built it and name no program to
    /// run, it must be one executable.
    pub(super) fn of_build(recipe: BuildRecipe, build: CachedBuild) -> Result<Built> {
        let rejected = |message: &str| {
            Ok(Built::Rejected { message: format!("{message}\n"), doubt: None, repeatable: true })
        };
        let mut program = Self::new(recipe, Some(build));
        let (plan, folder) = (&program.recipe.plan, program.folder().to_owned());
        if plan.language.name == Plan::SCRIPTS && !folder.join("run").is_file() {
            return rejected("the `build` script made no file named `run`");
        }
        if plan.runs_among_files {
            program.staged = files_for_runs(&folder)?;
            let first = &plan.language.run[0];
            if let Some(name) =
                first.strip_prefix("{dir}/").filter(|name| !folder.join(name).is_file())
            {
                return rejected(&format!("the build made no file named `{name}`"));
            } else if first == "{output}" {
                let mut names = Vec::from_iter(program.staged.iter().map(|(name, _)| name.clone()));
                names.retain(|name| !name.contains(".so"));
                names
                    .retain(|name| head(&folder.join(name)).is_ok_and(|head| is_executable(&head)));
                if names.len() > 1 {
                    let cause = format!("the build made several programs: {}", names.join(", "));
                    return Err(Error::new(cause).advise("name one with `run` under [submission]"));
                }
                let Some(only) = names.pop() else { return rejected("the build made no program") };
                program.made = Some(only);
            }
        }
        Ok(Built::Ready(program.into()))
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> Option<ByteString> {
        let warnings = std::fs::read(self.entry.as_ref()?.files.join(WARNINGS)).ok()?;
        Some(ByteString(restore_names(&warnings, Path::new(""), &self.recipe.plan.files)))
    }

    /// The lines of provided code that its author must not be shown.
    pub fn private_lines(&self) -> impl Iterator<Item = &str> {
        private_lines(&self.recipe.plan.files).into_iter()
    }

    /// How to have its printed text written at once, if its language holds that back in a buffer.
    pub fn way_to_flush(&self) -> Option<&str> {
        self.recipe.plan.language.flush.as_deref()
    }

    /// Where its output must go when its input is typed.
    pub fn typing(&self) -> Typing {
        let edits_lines = self.recipe.plan.language.edits_lines;
        if edits_lines { Typing::OutputToPipes } else { Typing::OutputToTerminals }
    }

    pub(super) fn recipe(&self) -> &BuildRecipe {
        &self.recipe
    }

    pub fn language(&self) -> &str {
        &self.recipe.plan.language.name
    }

    /// Whether this is the name of one of its files in its language.
    pub fn has_source(&self, name: &str) -> bool {
        let plan = &self.recipe.plan;
        plan.language.is_source(name) && plan.file(name).is_some_and(|file| file.is_provided)
    }

    /// The file that starts it, as the user knows it.
    pub fn entry_point(&self) -> &str {
        self.recipe.plan.shown_entry()
    }

    /// Whether it came as an executable, and so may expect files that the sandbox does not show.
    pub fn is_executable(&self) -> bool {
        self.recipe.plan.language.is_ad_hoc
    }

    /// Whether its source holds a file name such as `"input.txt"`.
    pub fn names_a_data_file(&self) -> bool {
        let ends = [".txt\"", ".txt'", ".in\"", ".in'", ".inp\""];
        self.recipe.plan.code().any(|file| ends.iter().any(|end| file.contains(end)))
    }

    /// For a run that left stdin unread: the sample input that came with it, and that it names.
    pub fn own_input(&self) -> Option<Doubt> {
        let plan = &self.recipe.plan;
        let is_input = |name: &&String| file_name(name).starts_with("in") || name.ends_with(".in");
        plan.data
            .keys()
            .filter(is_input)
            .find(|name| plan.names(name))
            .cloned()
            .map(Doubt::OwnInput)
    }

    /// The size of each file that it expects in its working folder.
    pub fn data_sizes(&self) -> impl ExactSizeIterator<Item = u64> {
        let plan = &self.recipe.plan;
        let data = plan.data.values().map(|&index| plan.files[index].bytes.len() as u64);
        Vec::from_iter(data.chain(self.staged.iter().map(|(_, size)| *size))).into_iter()
    }

    /// Writes those files into an empty working folder, but for one that is named `except`.
    pub fn stage_data(&self, folder: &Path, except: Option<&str>) -> Result<()> {
        let plan = &self.recipe.plan;
        for (name, &index) in plan.data.iter().filter(|(name, _)| Some(name.as_str()) != except) {
            write_executable(&folder.join(name), &plan.files[index].bytes)
                .cannot_at("write", name)?;
        }
        for (name, _) in self.staged.iter().filter(|(name, _)| Some(name.as_str()) != except) {
            std::fs::read(self.folder().join(name))
                .and_then(|bytes| write_executable(&folder.join(name), &bytes))
                .cannot_at("copy", name)?;
        }
        Ok(())
    }

    /// Lets it reach its own files in `folder`, and the case's `others`, by the letter case that its
    /// source uses. A link also serves for a file that it has yet to write.
    pub fn link_other_spellings(&self, folder: &Path, others: &[&str]) {
        let plan = &self.recipe.plan;
        let own = plan.data.keys().chain(self.staged.iter().map(|(name, _)| name));
        let files: Vec<_> = own.map(String::as_str).chain(others.iter().copied()).collect();
        for (alias, file) in self.spellings.get_or_init(|| Spellings::of(plan)).aliases(&files) {
            let (link, up) = (folder.join(alias), "../".repeat(alias.matches('/').count()));
            // Where the name is taken, the program finds what is there.
            let _ = std::fs::create_dir_all(link.parent().unwrap_or(folder))
                .and_then(|()| symlink(format!("{up}{file}"), link));
        }
    }

    /// The problem's limits, with the language's allowances.
    pub fn limits(&self, base: Limits) -> Limits {
        self.recipe.plan.language.limits(base)
    }

    /// The allowances in words, if there are any: `time x3, memory + 128 MiB`.
    pub fn allowances(&self) -> Option<String> {
        self.recipe.plan.language.allowances()
    }

    /// The command, with heap and stack sized to the problem's limits before any allowance.
    pub fn command(&self, base: &Limits) -> Command {
        self.command_of(&self.recipe.plan.language.run, base)
    }

    pub(super) fn command_of(&self, words: &[String], base: &Limits) -> Command {
        let language = &self.recipe.plan.language;
        let usual = self.recipe.placeholders(self.folder(), language.heap(base.memory));
        let output = self.made.as_deref().unwrap_or(usual.output);
        self.recipe.command(words, &Placeholders { output, ..usual })
    }

    /// Whether the run failed because its runtime found no more memory. What the program
    /// printed counts only in a language whose table says so.
    pub fn ran_out_of_memory(&self, outcome: &Outcome) -> bool {
        let language = &self.recipe.plan.language;
        let says = |sign: &String| {
            memmem::find(&outcome.stderr.last(LAST_WORDS), sign.as_bytes()).is_some()
        };
        let has_crashed = matches!(outcome.ending, Ending::Exited(1..) | Ending::Signalled(_));
        language.aborts_when_full && outcome.ending == Ending::Signalled(signal::ABORT)
            || has_crashed
                && (outcome.asked_for_too_much || language.out_of_memory.iter().any(says))
    }

    /// The text, with the user's file names in place of ours, and no provided code.
    pub fn restore_names(&self, text: &[u8]) -> Vec<u8> {
        let files = &self.recipe.plan.files;
        restore_names(&conceal(text.into(), files), self.folder(), files)
    }

    pub fn is_compiled(&self) -> bool {
        self.recipe.plan.language.compiled
    }

    /// The text without provided code, apart from that of the files which are `open`.
    pub fn conceal(&self, text: &[u8], open: &[&str]) -> Vec<u8> {
        let (files, is_open) = (&self.recipe.plan.files, |name: &str| open.contains(&name));
        if files.iter().all(|file| !file.is_private || is_open(&file.name)) {
            return text.into();
        }
        let mut files = files.clone();
        for file in files.iter_mut().filter(|file| is_open(&file.name)) {
            (file.is_provided, file.is_private) = (false, false);
        }
        conceal(text.into(), &files)
    }

    /// What it was made from. For an executable this reads the whole file.
    pub fn provenance(&self) -> Result<Provenance> {
        self.recipe.provenance()
    }

    fn folder(&self) -> &Path {
        self.entry.as_ref().map_or(Path::new(""), |entry| &entry.files)
    }
}

/// The files of a build that a run may need, with their sizes.
fn files_for_runs(folder: &Path) -> Result<Vec<(String, u64)>> {
    let is_wanted =
        |found: &DirEntry| ![WARNINGS, "CMakeFiles"].iter().any(|name| found.file_name() == *name);
    let mut files = Vec::new();
    for found in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let found = found.cannot("read a build")?;
        let name = crate::platform::name_of(found.relative_path());
        if found.file_type().is_file() && extension(&name) != "o" {
            files.push((name, found.metadata().cannot("read a build")?.len()));
        }
    }
    Ok(files)
}

/// Replaces the names of `files`, bare or within `folder`, by those that the user knows.
pub fn restore_names(text: &[u8], folder: &Path, files: &[SourceFile]) -> Vec<u8> {
    let mut swaps = Vec::new();
    for file in files.iter().filter(|file| file.name != file.shown && file.name.contains('.')) {
        swaps.push((file.name.clone(), file.shown.clone()));
        swaps.push((file_name(&file.name), file_name(&file.shown)));
    }
    let folder =
        [folder.as_os_str().as_encoded_bytes(), std::path::MAIN_SEPARATOR_STR.as_bytes()].concat();
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte) || *byte > 127;
    let mut restored = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((&first, later)) = rest.split_first() {
        let swap = swaps.iter().find_map(|(ours, theirs)| {
            let after = rest.strip_prefix(ours.as_bytes())?;
            let alone =
                !restored.last().is_some_and(in_name) && !after.first().is_some_and(in_name);
            alone.then_some((theirs, after))
        });
        if let Some(after) = rest.strip_prefix(&folder[..]).filter(|_| folder.len() > 1) {
            rest = after;
        } else if let Some((theirs, after)) = swap {
            restored.extend_from_slice(theirs.as_bytes());
            rest = after;
        } else {
            restored.push(first);
            rest = later;
        }
    }
    restored
}
