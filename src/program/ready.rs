//! A program that is built, and can be run any number of times by any worker.

use std::path::Path;

use memchr::memmem;

use super::cache::Entry;
use super::gather::{File, file_name};
use super::recipe::{Provenance, Recipe};
use crate::doubt::Doubt;
use crate::error::Result;
use crate::process::{Command, Ending, Limits, Outcome};

/// How much of the end of stderr is searched for a runtime's last words.
const LAST_WORDS: usize = 8 << 10;
/// What a run says before the name of a module that is not installed.
const NO_MODULE: [&str; 2] = ["No module named", "Cannot find module"];

#[derive(Debug)]
pub struct Program {
    recipe: Recipe,
    /// Its files, unless it is an executable that runs where it lies.
    entry: Option<Entry>,
}

impl Program {
    pub(super) fn new(recipe: Recipe, entry: Option<Entry>) -> Self {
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
        self.recipe.plan.language.improvised
    }

    /// Whether its source holds a file name such as `"input.txt"`.
    pub fn names_a_data_file(&self) -> bool {
        let ends = [".txt\"", ".txt'", ".in\"", ".in'", ".inp\""];
        self.recipe
            .plan
            .files
            .iter()
            .any(|file| ends.iter().any(|end| memmem::find(&file.bytes, end.as_bytes()).is_some()))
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
        self.recipe.command(&language.run, self.folder(), language.allowance.heap(base.memory))
    }

    /// Whether the run failed because its runtime found no more memory.
    pub fn ran_out_of_memory(&self, outcome: &Outcome) -> bool {
        if !matches!(outcome.ending, Ending::Exited(1..) | Ending::Signalled(_)) {
            return false;
        }
        let last = outcome.stderr.last(LAST_WORDS);
        // A traceback quotes source lines, indented, and those may name the error too.
        let mut lines = last.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"    "));
        let signs = &self.recipe.plan.language.out_of_memory;
        lines.any(|line| signs.iter().any(|sign| memmem::find(line, sign.as_bytes()).is_some()))
    }

    /// Why a failed run may not be the program's fault.
    pub fn doubt(&self, outcome: &Outcome) -> Option<Doubt> {
        let last = outcome.stderr.last(LAST_WORDS);
        let stderr = String::from_utf8_lossy(&last);
        let (_, rest) = NO_MODULE.iter().find_map(|sign| stderr.split_once(sign))?;
        let module = rest.split_whitespace().next()?.trim_matches([';', '\'']);
        Some(Doubt::NotInstalled(module.into()))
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

/// Replaces the names of `files`, bare or within `folder`, by those that the user knows.
pub fn restore_names(text: &[u8], folder: &Path, files: &[File]) -> Vec<u8> {
    let mut swaps = Vec::new();
    for file in files.iter().filter(|file| file.name != file.shown && file.name.contains('.')) {
        swaps.push((file.name.clone(), file.shown.clone()));
        swaps.push((file_name(file.name.as_ref()), file_name(file.shown.as_ref())));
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
