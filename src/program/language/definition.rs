//! One language: the keys of its table, and what follows from them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;

use super::values::{
    Scalar, SourcePattern, Strings, WordList, alternatives, factor, size, time, undotted,
};
use crate::base::text::LegacyEncoding;
use crate::base::units::{Bytes, show_limit};
use crate::process::Limits;

/// How to build and run one language. For a built-in language, each key replaces the default.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(transform = RecursiveTransform(|key: &mut Schema| drop(key.remove("default"))))]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    /// A built-in language that supplies the keys left out, except `extensions` and `aliases`.
    pub like: Option<String>,
    /// Other names for the language.
    pub aliases: Vec<String>,
    /// The extensions of its source files. Yours outrank the built-in ones.
    #[serde(deserialize_with = "undotted")]
    pub extensions: Vec<String>,
    /// Extensions or whole names of other files that it needs from a folder, such as headers.
    #[serde(deserialize_with = "undotted")]
    pub companions: Vec<String>,
    /// What its files are taken for in a folder that has sources in another language.
    pub beside_others: BesideOthers,
    /// A `#!` line that holds this text chooses the interpreter, though the extension is known.
    pub shebang: Option<String>,

    /// The compiler or interpreter: a name on `PATH` or a path. Of a list, the first one found. Default: the commands' first word.
    #[serde(rename = "tool", deserialize_with = "alternatives")]
    #[schemars(with = "Strings")]
    pub tools: Vec<String>,
    /// The kind of toolchain, where the grader has shortcuts for it, such as warm starts.
    pub family: Option<Family>,
    /// What `{flags}` stands for in `build` and `run`.
    pub flags: WordList,
    /// Options for `build` that turn warnings on. Setting `flags` or `build` drops them.
    pub warnings: WordList,
    /// Add `-static` to the flags, if the toolchain has static libraries.
    #[serde(rename = "static")]
    pub link_static: bool,
    /// The flags that `--sanitize` adds.
    pub sanitize: WordList,
    /// A command that runs before `build`, for which `{prepared}` is the words that it prints.
    pub prepare: WordList,
    /// The command that compiles or checks the source, run in a copy of its folder.
    pub build: WordList,
    /// A command that fails if the built program cannot start. It is skipped where the group
    /// `usual` of `main` matches.
    pub main_check: WordList,
    /// The first release of the tool in which `main_check` works.
    pub main_check_since: u32,
    /// The command that runs the program.
    pub run: WordList,
    /// Names or extensions of files, such as `Makefile`, in which a project says how it is built.
    /// A build that fails beside one needs review.
    pub build_files: Vec<String>,
    /// A second command, which is tried if `build` fails beside one of the `build_files`.
    pub fallback: WordList,
    /// Work that many builds have in common, and that is done once.
    pub precompile: Precompile,
    /// Environment variables to add, for building and running.
    pub env: BTreeMap<String, String>,

    /// Only a source with a `main` can start a program, and a run needs no source.
    pub compiled: bool,
    /// What starts a comment, or what starts and ends it with a space between.
    pub comments: Vec<String>,
    /// Marks a source as a program. Comments and strings are not searched.
    pub main: SourcePattern,
    /// Finds what a source uses. The group `path` is a file, `names` is a list of modules or
    /// classes, and `module` is one whose file may start in lower case. Comments are not searched.
    pub uses: SourcePattern,
    /// What turns a match of `uses` into the name of a file.
    pub endings: Vec<String>,
    /// Which sources are built with the entry.
    pub link: Link,
    /// Paths of sources that `link` leaves out, such as tests.
    pub unlinked: SourcePattern,
    /// Where a program is started by its class: finds each `name`, whether it is `public`, and the
    /// `package`. A file is named for its public class.
    pub class: SourcePattern,
    /// The first release of the tool that takes a `main` outside any class.
    pub bare_main_since: u32,
    /// What the compiler adds to a file's stem to name its class, by which `--entry` may call it.
    pub class_suffix: String,
    /// Stems of file names that the toolchain refuses. Such a source is renamed.
    pub bad_name: SourcePattern,
    /// The commonest headers or modules that come with the language, separated by spaces.
    pub standard: String,
    /// A file that is added beside an entry that needs it, unless the program has its own.
    pub implied_file: Option<ImpliedFile>,
    /// The encoding of its source files that are not Unicode, in place of the top-level `encoding`.
    #[schemars(with = "Option<String>")]
    pub encoding: Option<LegacyEncoding>,
    /// Marks a source that tells its toolchain of a legacy encoding, and so is left as it is.
    pub declares_encoding: SourcePattern,

    /// A command that prints the names of what `{sources}` import and the toolchain lacks.
    pub resolve: WordList,
    /// In place of `resolve`, a pattern whose group `name` is an import from outside the standard
    /// library, and whose group `own` is a package that the program declares.
    pub imports: SourcePattern,
    /// Well-known imports. A program that fails for lack of one needs review.
    pub libraries: WordList,

    /// Multiplies the time limit.
    #[serde(deserialize_with = "factor")]
    pub time_factor: Option<f64>,
    /// Added to the time limit after `time_factor`. A bare number is seconds.
    #[serde(deserialize_with = "time")]
    #[schemars(with = "Scalar")]
    pub time_extra: Duration,
    /// Multiplies the memory limit.
    #[serde(deserialize_with = "factor")]
    pub memory_factor: Option<f64>,
    /// Added to the memory limit for the runtime's own use. A bare number is MiB.
    #[serde(deserialize_with = "size")]
    #[schemars(with = "Scalar")]
    pub memory_extra: Bytes,
    /// The CPU time that a build may take.
    #[serde(deserialize_with = "time")]
    #[schemars(with = "Scalar")]
    pub build_time: Duration,
    /// Its runtime aborts when its heap is full, so that signal means that it ran out of memory.
    pub aborts_when_full: bool,
    /// Text on stderr by which a failed run is known to have run out of memory.
    pub out_of_memory: Vec<String>,
    /// Marks a source that could notice a smaller stack or a larger heap. If this is set, others may
    /// start warm, without the words of `run` that hold `{memory}` or `{stack}`.
    pub sees_limits: SourcePattern,
    /// Its runtime would take over a terminal, so its output goes to pipes when its input is typed.
    pub edits_lines: bool,
    /// How a program has its printed text written at once, if that is held back in a buffer.
    pub flush: Option<String>,
    /// A program that prints `ok`. If it does not build either, a failed build is not a CE.
    pub sample: Option<String>,
    /// What to advise when the tool is missing.
    pub install: Option<String>,

    /// The user set the flags, so a standard among them outranks the one that a source declares.
    #[serde(skip)]
    pub has_own_flags: bool,
    /// A source chose the tool, so the tool is never started outside the sandbox.
    #[serde(skip)]
    pub is_ad_hoc: bool,
    /// The source's `#!` line named the tool, in place of the settings.
    #[serde(skip)]
    pub from_shebang: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    C,
    Cpp,
    Python,
    Jvm,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// Every source that has no `main`, apart from the folders of other programs.
    #[default]
    All,
    /// The same, apart from sources that another includes. The tool takes the options of GCC.
    Objects,
    /// Those in the entry's folder that have no `main`.
    Folder,
    /// Those that the entry uses, however indirectly.
    Used,
    /// The same, and the compiler does not see the others.
    OnlyUsed,
}

/// From the likeliest program to the least likely.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BesideOthers {
    #[default]
    Program,
    /// The other program's data, which is tried as the program if that one fails.
    DataOrProgram,
    /// What builds or starts the other program. It is tried last.
    Script,
    /// Only data.
    Data,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImpliedFile {
    pub name: String,
    pub text: String,
    /// Marks an entry that needs it.
    pub when: SourcePattern,
}

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Precompile {
    /// How many builds must want it before it is cheaper than they are. With 0 it is never done.
    pub users: u32,
    /// A program whose build does that work. For C++ it is made of the headers that are wanted.
    pub source: String,
    /// More arguments for that build.
    pub make: WordList,
    /// More arguments for a build that uses it, in which `{dir}` is its folder.
    #[serde(rename = "use")]
    pub arguments: WordList,
    /// In place of arguments: the tool's own cache, below the home folder, which each build gets.
    pub cache: Option<String>,
}

impl Language {
    /// A language with no name in the settings, made for one program.
    pub fn ad_hoc(name: &str, build: &[&str], run: &[&str]) -> Self {
        let words = |list: &[&str]| WordList(list.iter().map(|&word| word.to_owned()).collect());
        let (name, build, run) = (name.to_owned(), words(build), words(run));
        Self { name, build, run, is_ad_hoc: true, ..Self::default() }
    }

    /// Where the commands name their program outright, that program is the tool.
    pub fn adopt_tool(&mut self) {
        let first = if self.build.is_empty() { &self.run } else { &self.build }.first();
        let Some(first) = first.filter(|word| !word.contains('{')).cloned() else { return };
        if self.tools.is_empty() || !self.has_any(&["{tool}", "{bin}"]) {
            for word in [self.build.first_mut(), self.run.first_mut()].into_iter().flatten() {
                if *word == first {
                    *word = "{tool}".to_owned();
                }
            }
            if !self.tools.contains(&first) {
                self.install = None;
            }
            self.tools = vec![first];
        }
    }

    /// Whether `build` or `run` has one of these placeholders.
    pub fn has_any(&self, placeholders: &[&str]) -> bool {
        self.build.has_any(placeholders) || self.run.has_any(placeholders)
    }

    /// Whether its build is one such as `make`, which finds the sources by itself.
    pub fn finds_its_sources(&self) -> bool {
        let is_given = |command: &WordList| command.has_any(&["{sources}", "{entry}"]);
        !self.build.is_empty() && !is_given(&self.build) && !is_given(&self.prepare)
    }

    pub fn follows_imports(&self) -> bool {
        matches!(self.link, Link::Used | Link::OnlyUsed)
    }

    /// Whether its files are data to a program in another language.
    pub fn may_be_data(&self) -> bool {
        matches!(self.beside_others, BesideOthers::Data | BesideOthers::DataOrProgram)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension(name)))
    }

    /// Whether a file of this name belongs to a program in this language.
    pub fn needs(&self, name: &str) -> bool {
        self.is_source(name) || is_listed(&self.companions, name)
    }

    pub fn is_build_file(&self, name: &str) -> bool {
        is_listed(&self.build_files, name)
    }

    pub fn is_standard(&self, name: &str) -> bool {
        self.standard.split_whitespace().any(|standard| standard == name)
    }

    /// Whether an import is one of the well-known `libraries`, or a part of one.
    pub fn is_library(&self, import: &str) -> bool {
        let mut rests = self.libraries.iter().filter_map(|library| import.strip_prefix(library));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    }

    /// The memory that is the program's own, without the extra for its runtime.
    pub fn heap(&self, base: Bytes) -> Bytes {
        Bytes((base.0 as f64 * self.memory_factor.unwrap_or(1.0)) as u64)
    }

    /// A problem's limits, with the allowances.
    pub fn limits(&self, base: Limits) -> Limits {
        let cpu = base.cpu.mul_f64(self.time_factor.unwrap_or(1.0)) + self.time_extra;
        let wall = base.wall + cpu.saturating_sub(base.cpu) * 2;
        Limits { cpu, wall, memory: self.heap(base.memory) + self.memory_extra, ..base }
    }

    /// `time x3 + 2 s, memory + 128 MiB`, or nothing if the limits stay as they are.
    pub fn allowances(&self) -> Option<String> {
        let part = |what: &str, factor: Option<f64>, extra: Option<String>| {
            let factor = factor.filter(|factor| *factor != 1.0).map(|factor| format!(" x{factor}"));
            let extra = extra.map(|extra| format!(" + {extra}"));
            let change = factor.unwrap_or_default() + &extra.unwrap_or_default();
            (!change.is_empty()).then(|| format!("{what}{change}"))
        };
        let time = (!self.time_extra.is_zero()).then(|| show_limit(self.time_extra));
        let memory = (self.memory_extra.0 > 0).then(|| self.memory_extra.to_string());
        let parts =
            [part("time", self.time_factor, time), part("memory", self.memory_factor, memory)];
        parts.into_iter().flatten().reduce(|time, memory| format!("{time}, {memory}"))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &SourcePattern> {
        let Self { main, uses, unlinked, class, bad_name, declares_encoding, imports, .. } = self;
        let implied = self.implied_file.iter().map(|file| &file.when);
        implied.chain([main, uses, unlinked, class, bad_name, declares_encoding, imports])
    }
}

pub fn extension(name: &str) -> &str {
    Path::new(name).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// Whether the list has a file's whole name or its extension.
fn is_listed(list: &[String], path: &str) -> bool {
    let names = [path.rsplit('/').next().unwrap_or(path), extension(path)];
    list.iter().any(|known| names.iter().any(|name| known.eq_ignore_ascii_case(name)))
}
