//! The keys of `grader.toml`.
//!
//! The doc comments here are the descriptions in the JSON Schema. Paths are kept as written.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::case_keys::{
    CaseTable, Codes, LayoutTable, MaskTable, PromptUse, StderrUse, StdoutUse, Workdir,
};
use super::plan::PlanEntry;
use super::solutions::SolutionTable;
use super::values::{self, Amount, Bound, CommandLine, Globs, OneOrMore, Size, Time};
use crate::base::text::LegacyEncoding;
use crate::compare::Mode;
use crate::problem::builtin::Builtin;
use crate::problem::case_settings::Inputs;
use crate::problem::roles::Protocol;
use crate::problem::scoring::{Scale, Scoring};
use crate::program::LanguageSettings;

/// The JSON Schema of `grader.toml`.
pub fn config_schema() -> schemars::Schema {
    schemars::schema_for!(Config)
}

/// Settings for the grader. Every key is optional, and paths are relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [problems.NAME] table")]
#[schemars(title = "grader.toml")]
pub(super) struct Config {
    /// A built-in problem, which supplies a reference, validator, generator, shrinker and replay.
    pub problem: Option<Builtin>,
    /// The folder, zip or problem package with the cases. Default: `cases`, or else this folder.
    pub cases: Option<PathBuf>,
    /// How many cases run at once. Default: the number of cores.
    pub jobs: Option<NonZeroUsize>,
    /// The encoding of sources and file names that are not Unicode, such as "euc-kr". Default: detected.
    #[schemars(with = "Option<String>")]
    pub encoding: Option<LegacyEncoding>,
    /// The submission to run when none is named: a source file, a folder or an executable.
    pub program: Option<PathBuf>,
    /// Your own command, to run in this folder and outside the sandbox when no program is named.
    #[schemars(with = "Option<CommandLine>")]
    pub command: Option<Spanned<CommandLine>>,
    /// A command to run once, in this folder, before `command`.
    pub build: Option<CommandLine>,
    /// Environment variables for `command` and `build`.
    pub env: BTreeMap<String, String>,
    /// Where `command` runs. Default: shared, but fresh for a case with files.
    pub workdir: Option<Workdir>,
    /// The exit code of a clean run: a number, a list, "nonzero" or "any". Default: 0.
    pub exit_code: Option<Codes>,
    /// Whether a BOM, CRLF and a missing final newline reach the program. Default: they do, and a submission that fails is tried again without them.
    pub inputs: Option<Inputs>,
    /// A program whose output is the right answer.
    pub reference: Option<PathBuf>,
    /// A file that declares the input, by which inputs are validated, generated and shrunk.
    pub format: Option<PathBuf>,
    /// A program that prints an input, and any arguments. The seed is the last, or stands for `{seed}`.
    #[schemars(with = "Option<String>")]
    pub generator: Option<Spanned<PathBuf>>,
    /// For a multi-pass problem, how often a program may be run on one case. The checker or the interactor asks for each further pass, in the kattis protocol.
    #[schemars(with = "Option<usize>", range(min = 1))]
    pub passes: Option<Spanned<usize>>,
    /// A folder of solutions, sorted into `accepted`, `wrong_answer` and so on.
    pub solutions: Option<PathBuf>,
    /// In a set of problems, what this one's scores are scaled to. Default: its own full marks.
    #[schemars(with = "Option<Amount>")]
    pub points: Option<Spanned<Amount>>,
    pub submission: SubmissionTable,
    pub layout: Option<LayoutTable>,
    pub limits: LimitsTable,
    pub compare: CompareTable,
    pub checker: CheckerTable,
    /// A program that talks with the submission.
    pub interactor: RoleTable,
    /// A program that says whether an input is valid. With no protocol, exit 0 means valid.
    pub validator: ValidatorTable,
    pub io: Io,
    pub report: ReportSettings,
    pub sandbox: SandboxTable,
    pub check: CheckTable,
    /// Changes to a built-in language, or a new language, by name.
    #[schemars(with = "BTreeMap<String, LanguageSettings>")]
    pub language: BTreeMap<Spanned<String>, LanguageSettings>,
    /// Scored groups of cases. With none, cases count equally out of 100.
    pub group: Vec<GroupTable>,
    /// What a solution should earn, by its path below the solutions folder or by a glob.
    #[schemars(with = "BTreeMap<String, SolutionTable>")]
    pub solution: BTreeMap<Spanned<String>, SolutionTable>,
    /// Text that varies from run to run. It is replaced in the output and the answer, in this order.
    pub mask: Vec<MaskTable>,
    /// Settings for some cases. Where two match, the later one's keys win.
    pub case: Vec<CaseTable>,
    /// Several problems, by name. Each takes any key of a config, and the keys outside are defaults.
    #[schemars(with = "BTreeMap<String, Config>")]
    pub problems: BTreeMap<Spanned<String>, Config>,
}

/// What is taken from a student, and what is added to it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [submission] table")]
pub(super) struct SubmissionTable {
    /// Names or globs of the student's files, in any letter case. Default: all of them or, in a set, the file or folder with the problem's name.
    pub files: Option<Globs>,
    /// Your files and folders, such as a driver, headers and data. They replace the student's copies.
    #[schemars(with = "Option<OneOrMore>")]
    pub provide: Option<Spanned<OneOrMore>>,
    /// More of your files, which are absent from every build and run whose output a student sees.
    #[schemars(with = "Option<OneOrMore>")]
    pub hidden: Option<Spanned<OneOrMore>>,
    /// The folder that students start from. An unchanged copy of one of its files is not their work.
    #[schemars(with = "Option<PathBuf>")]
    pub starter: Option<Spanned<PathBuf>>,
    /// Names or globs of a student's files to pass over, such as "old/**".
    pub ignore: Option<Globs>,
    /// The file or class that starts the program: yours or the student's. Also `--entry`.
    pub entry: Option<String>,
    /// A command such as "make app", in place of the language's. It runs in the sandbox.
    pub build: Option<CommandLine>,
    /// A command such as "./app", in place of the language's. It runs in the sandbox.
    pub run: Option<CommandLine>,
    /// The files of yours that `grader kit` gives to students, in place of those of `provide`. List any checker too.
    #[schemars(with = "Option<OneOrMore>")]
    pub kit: Option<Spanned<OneOrMore>>,
}

/// What one run of one case may use.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [limits] table")]
pub(super) struct LimitsTable {
    /// CPU time, such as "1s" or "500ms". A bare number is seconds. Default: 5s.
    pub time: Option<Time>,
    /// Elapsed time. By default it follows from `time`.
    pub wall: Option<Time>,
    /// Resident memory, such as "128MiB". A bare number, M and MB all mean MiB. Default: 1GiB.
    pub memory: Option<Size>,
    /// Output. Default: 64MiB or twice the answer, whichever is larger.
    pub output: Option<Size>,
}

/// How an output is compared with the answer when there is no checker.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [compare] table with a `mode`")]
pub(super) struct CompareTable {
    pub mode: Option<Mode>,
    /// Whether upper and lower case are the same.
    pub ignore_case: Option<bool>,
    /// How far a decimal number may be from the answer, absolutely or relative to it.
    pub tolerance: Option<Bound>,
    /// What becomes of the output. Default: compare.
    pub stdout: Option<StdoutUse>,
    /// What becomes of stderr. Default: separate.
    pub stderr: Option<StderrUse>,
    /// What becomes of the text that a program prompts with. Default: keep.
    pub prompts: Option<PromptUse>,
}

/// A program that judges an output.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [checker] table with `program` and `protocol`")]
pub(super) struct CheckerTable {
    /// A source file, a folder or an executable.
    #[schemars(with = "Option<PathBuf>")]
    pub program: Option<Spanned<PathBuf>>,
    pub protocol: Option<Protocol>,
    /// What the number in a testlib `points X` means. Default: fraction.
    pub scale: Option<Scale>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `program` and `protocol`")]
pub(super) struct RoleTable {
    /// A source file, a folder or an executable.
    #[schemars(with = "Option<PathBuf>")]
    pub program: Option<Spanned<PathBuf>>,
    pub protocol: Option<Protocol>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `program` and `protocol`")]
pub(super) struct ValidatorTable {
    /// A source file, a folder or an executable.
    pub program: Option<PathBuf>,
    pub protocol: Option<Protocol>,
    /// Its arguments, in which `{group}` stands for the input's group. Default: `--group NAME`, where there are groups.
    pub args: Option<values::ShellWords>,
}

/// For programs that use named files in their working folder.
#[derive(Debug, Default, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an [io] table")]
pub struct Io {
    /// The file that the program reads. Default: standard input.
    #[serde(deserialize_with = "values::file_name")]
    pub input: Option<String>,
    /// The file that the program writes. Default: standard output.
    #[serde(deserialize_with = "values::file_name")]
    pub output: Option<String>,
}

/// What reports show.
#[derive(Debug, Default, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [report] table")]
pub struct ReportSettings {
    /// Which cases get a line. Default: all of a short run, and the failures of a long one.
    pub cases: Option<Listed>,
    /// Lines of a diff around the first difference.
    pub context: Option<usize>,
    /// How many failures are shown in full.
    pub failures: Option<usize>,
    /// The assignment's name in students' feedback. Default: that of its folder.
    pub title: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Listed {
    All,
    Failed,
}

/// What submissions may see. Only `--no-sandbox` switches the sandbox off.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [sandbox] table")]
pub(super) struct SandboxTable {
    /// More files and folders to show, read-only.
    pub read: Vec<PathBuf>,
}

/// Settings for `grader check`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [check] table")]
pub(super) struct CheckTable {
    /// Codes of findings to leave out: warnings, and the few errors that rest on a presumption.
    pub allow: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[group]] table")]
pub(super) struct GroupTable {
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// Names, folders or globs of cases. A case may be in several groups. Default: the folder of the group's name.
    #[schemars(with = "Option<OneOrMore>")]
    pub cases: Option<Spanned<OneOrMore>>,
    /// The cases that `grader gen` makes in the folder of the group's name, which then belongs to it.
    #[serde(default)]
    #[schemars(with = "Vec<PlanEntry>")]
    pub generate: Vec<Spanned<PlanEntry>>,
    /// A condition that each of its inputs must meet, such as "n <= 1000". It needs a `format`.
    #[serde(rename = "where")]
    #[schemars(with = "Option<String>")]
    pub condition: Option<Spanned<String>>,
    /// What the group is worth.
    pub points: Amount,
    #[serde(default)]
    pub scoring: Scoring,
    /// Groups that must pass in full for this one to earn anything.
    #[schemars(with = "Option<OneOrMore>")]
    pub requires: Option<Spanned<OneOrMore>>,
    /// Whether students may see the input, the answer and their output.
    #[serde(default)]
    pub visible: bool,
}
