//! A program that is built, and can be run any number of times by any worker.

use std::path::Path;

use memchr::memmem;

use super::build::{Provenance, Recipe};
use super::cache::CachedBuild;
use super::detect::files::{File, file_name};
use super::doubts;
use super::language::Family;
use crate::doubt::Doubt;
use crate::error::{Context, Result};
use crate::platform::write_executable;
use crate::process::{Command, Ending, Limits, Outcome, signal};

/// How much of the end of stderr is searched for a runtime's last words.
const LAST_WORDS: usize = 8 << 10;

#[derive(Debug)]
pub struct Program {
    recipe: Recipe,
    /// Its files, unless it is an executable that runs where it lies.
    entry: Option<CachedBuild>,
}

impl Program {
    pub(super) fn new(recipe: Recipe, entry: Option<CachedBuild>) -> Self {
        Self { recipe, entry }
    }

    pub fn language(&self) -> &str {
        &self.recipe.plan.language.name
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
        plan.data.values().map(|&index| plan.files[index].bytes.len() as u64)
    }

    /// Writes those files into an empty working folder, but for one that is named `except`.
    pub fn stage_data(&self, folder: &Path, except: Option<&str>) -> Result<()> {
        let plan = &self.recipe.plan;
        for (name, &index) in plan.data.iter().filter(|(name, _)| Some(name.as_str()) != except) {
            write_executable(&folder.join(name), &plan.files[index].bytes)
                .cannot_at("write", name)?;
        }
        Ok(())
    }

    /// The problem's limits, with the language's allowances.
    pub fn limits(&self, base: Limits) -> Limits {
        self.recipe.plan.language.allowance.apply(base)
    }

    /// The allowances in words, if there are any: `time x3, memory + 128 MiB`.
    pub fn allowances(&self) -> Option<String> {
        self.recipe.plan.language.allowance.describe()
    }

    /// The command, with heap and stack sized to the problem's limits before any allowance.
    pub fn command(&self, base: &Limits) -> Command {
        let language = &self.recipe.plan.language;
        let values = self.recipe.values(self.folder(), language.allowance.heap(base.memory));
        self.recipe.command(values.command(&language.run), &values)
    }

    /// Whether the run failed because its runtime found no more memory. The JVM and Node then
    /// abort. What the program printed counts only in a language whose table says so.
    pub fn ran_out_of_memory(&self, outcome: &Outcome) -> bool {
        let language = &self.recipe.plan.language;
        let has_heap =
            matches!(language.family, Family::Java | Family::Kotlin | Family::JavaScript);
        let says = |sign: &String| {
            memmem::find(&outcome.stderr.last(LAST_WORDS), sign.as_bytes()).is_some()
        };
        has_heap && outcome.ending == Ending::Signalled(signal::ABORT)
            || has_crashed(outcome) && language.out_of_memory.iter().any(says)
    }

    /// Why a failed run may not be the program's fault.
    pub fn doubt(&self, outcome: &Outcome) -> Option<Doubt> {
        let stderr = outcome.stderr.last(LAST_WORDS);
        doubts::of_run(&self.recipe, &String::from_utf8_lossy(&stderr), has_crashed(outcome))
    }

    /// The text, with the user's file names in place of ours.
    pub fn restore_names(&self, text: &[u8]) -> Vec<u8> {
        restore_names(text, self.folder(), &self.recipe.plan.files)
    }

    /// What it was made from. For an executable this reads the whole file.
    pub fn provenance(&self) -> Result<Provenance> {
        self.recipe.provenance()
    }

    fn folder(&self) -> &Path {
        self.entry.as_ref().map_or(Path::new(""), |entry| &entry.files)
    }
}

fn has_crashed(outcome: &Outcome) -> bool {
    matches!(outcome.ending, Ending::Exited(1..) | Ending::Signalled(_))
}

/// Replaces the names of `files`, bare or within `folder`, by those that the user knows.
pub fn restore_names(text: &[u8], folder: &Path, files: &[File]) -> Vec<u8> {
    let mut swaps = Vec::new();
    for file in files.iter().filter(|file| file.name != file.shown && file.name.contains('.')) {
        swaps.push((file.name.clone(), file.shown.clone()));
        swaps.push((file_name(&file.name), file_name(&file.shown)));
    }
    let folder = [folder.as_os_str().as_encoded_bytes(), b"/"].concat();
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
