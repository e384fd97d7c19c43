//! The keys of `grader.toml`, which the flags set too.
//!
//! The doc comments here are the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::layer::{Layer, merged_key_by_key};
use super::sourced::Sourced;
use super::values::*;
use crate::base::text::LegacyEncoding;
use crate::compare::{Mask, Mode};
use crate::problem::builtin::Builtin;
use crate::problem::case_settings::{CaseLimits, Inputs, Io};
use crate::problem::roles::Protocol;
use crate::problem::scoring::{Scale, Scoring};
use crate::problem::settings::ReportSettings;
use crate::program::LanguageSettings;

/// The JSON Schema of `grader.toml`.
pub fn config_schema() -> schemars::Schema {
    schemars::schema_for!(Config)
}

/// Settings for the grader. Every key is optional, and paths are relative to this file.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [problems.NAME] table")]
#[schemars(title = "grader.toml")]
pub struct Config {
    /// A built-in problem.
    pub problem: Option<Builtin>,
    /// The folder, zip or problem package with the cases. Default: `cases`, or else this folder.
    pub cases: Option<Sourced<PathBuf>>,
    /// How many cases run at once. Default: the number of cores.
    pub jobs: Option<NonZeroUsize>,
    /// The encoding of sources and file names that are not Unicode, such as "euc-kr". Default: detected.
    #[schemars(with = "Option<String>")]
    pub encoding: Option<LegacyEncoding>,
    /// The submission to run when none is named: a source file, a folder or an executable.
    pub program: Option<Sourced<PathBuf>>,
    /// The command under test, in place of `program`.
    pub command: Option<Sourced<CommandLine>>,
    /// A command to run once, before the cases.
    pub build: Option<Sourced<CommandLine>>,
    /// A command to run after `build`, before the cases are looked for. What it starts lives until the end.
    pub setup: Option<Sourced<CommandLine>>,
    /// A command to run at the end, also after a failure or Ctrl-C.
    pub teardown: Option<Sourced<CommandLine>>,
    /// The exit code by which the command under test skips a case, such as 77.
    pub skip_exit_code: Option<NonZeroU8>,
    /// Variables to add for `command`, `build`, `setup` and `teardown`.
    pub env: BTreeMap<String, String>,
    /// Where `command` runs. Default: shared, but fresh for a case with files.
    pub workdir: Option<Workdir>,
    /// The exit code of a clean run: a number, a list, a signal such as "SIGABRT", "nonzero" or "any". Default: 0.
    pub exit_code: Option<Codes>,
    /// The form in which inputs are fed. Default: as stored, and clean if a submission fails.
    pub inputs: Option<Inputs>,
    /// A program whose output is the right answer.
    pub reference: Option<Sourced<PathBuf>>,
    /// A file that declares the input, by which inputs are validated, generated and shrunk.
    pub format: Option<Sourced<PathBuf>>,
    /// A program that prints an input, and any arguments. The seed is the last, or stands for `{seed}`.
    pub generator: Option<Sourced<PathBuf>>,
    /// For a multi-pass problem, the most runs on one case.
    #[schemars(range(min = 1))]
    pub passes: Option<Sourced<usize>>,
    /// A folder of solutions, sorted into `accepted`, `wrong_answer` and so on.
    pub solutions: Option<Sourced<PathBuf>>,
    /// In a set of problems, what this one's scores are scaled to. Default: its own full marks.
    pub points: Option<Sourced<Amount>>,
    pub submission: SubmissionTable,
    pub tests: Option<TestsTable>,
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
    pub late: Option<crate::problem::LatePolicy>,
    /// Changes to a built-in language, or a new language, by name.
    #[schemars(with = "BTreeMap<String, LanguageSettings>")]
    pub language: BTreeMap<Sourced<String>, LanguageSettings>,
    /// Scored groups of cases. With none, cases count equally out of 100.
    pub group: Vec<GroupTable>,
    /// What a solution should earn, by its path below the solutions folder or by a glob.
    #[schemars(with = "BTreeMap<String, SolutionTable>")]
    pub solution: BTreeMap<Sourced<String>, SolutionTable>,
    /// Text that varies from run to run. It is replaced in the output and the answer, in this order.
    pub mask: Vec<MaskTable>,
    /// Settings for some cases. Where two match, the later one's keys win.
    pub case: Vec<CaseTable>,
    /// Several problems, by name. Each takes any key of a config, and the keys outside are defaults.
    #[schemars(with = "BTreeMap<String, Config>")]
    pub problems: BTreeMap<Sourced<String>, Config>,

    /// The file, or of merged layers the nearest.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    /// Where the keys that describe the cases stand, the farthest first: each a file, and the name
    /// of any `[problems.NAME]`.
    #[serde(skip)]
    pub tables: Vec<(PathBuf, Option<String>)>,
    /// It holds defaults for several problems, which a package overrides.
    #[serde(skip)]
    pub holds_defaults: bool,
}

merged_key_by_key! {
    Config {
        problem, cases, jobs, encoding, program, command, build, env, workdir, exit_code, inputs,
        reference, format, generator, passes, solutions, points, submission, tests, layout, limits,
        compare, checker, interactor, validator, io, report, sandbox, check, language, group,
        solution, mask, case, late, problems, path, tables, holds_defaults, setup, teardown,
        skip_exit_code
    }
    SubmissionTable { files, provide, hidden, starter, ignore, entry, build, run, kit }
    LimitsTable { time, wall, memory, output }
    CaseLimits { time, wall, memory, output }
    CompareTable { mode, ignore_case, tolerance, order, stdout, stderr, outfiles, prompts }
    CheckerTable { program, protocol, scale }
    RoleTable { program, protocol }
    ValidatorTable { program, protocol, args }
    Io { input, output }
    ReportSettings { cases, context, failures, title }
    SandboxTable { read }
    CheckTable { allow }
}

/// What is taken from a student, and what is added to it.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [submission] table")]
pub struct SubmissionTable {
    /// Names or globs of the student's files, in any letter case. Default: all of them or, in a set, the file or folder with the problem's name.
    pub files: Option<Globs>,
    /// Your files and folders, such as a driver, headers and data. They replace the student's copies.
    pub provide: Option<Sourced<OneOrMore>>,
    /// More of your files, which are absent from every build and run whose output a student sees.
    pub hidden: Option<Sourced<OneOrMore>>,
    /// The folder that students start from. An unchanged copy of one of its files is not their work.
    pub starter: Option<Sourced<PathBuf>>,
    /// Names or globs of a student's files to pass over, such as "old/**".
    pub ignore: Option<Globs>,
    /// The file or class that starts the program: yours or the student's. Also `--entry`.
    pub entry: Option<String>,
    /// A command such as "make app", in place of the language's. It runs in the sandbox.
    pub build: Option<CommandLine>,
    /// A command such as "./app", in place of the language's. It runs in the sandbox.
    pub run: Option<CommandLine>,
    /// The files of yours that `grader kit` gives to students, in place of those of `provide`. List any checker too. Default: provided plain data.
    pub kit: Option<Sourced<OneOrMore>>,
}

/// Unit tests, each of which is a case. A run of the `reference` lists them.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [tests] table")]
pub struct TestsTable {
    /// pytest, unittest or junit.
    pub framework: Option<Sourced<String>>,
    /// The files with the tests and their helpers, or folders or globs of them.
    pub files: Sourced<OneOrMore>,
    /// In place of a framework, a command that writes JUnit XML to `{report}`. It may name `{files}`.
    pub command: Option<Sourced<CommandLine>>,
    /// The same command for the one test `{class}` `{name}`. It runs the tests that did not report.
    pub command_for_one: Option<Sourced<CommandLine>>,
    /// The tests, where there is no reference to list them. `grader kit` writes this.
    pub list: Option<Vec<crate::problem::test_suite::UnitTest>>,
}

/// What one run of one case may use.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [limits] table")]
pub struct LimitsTable {
    /// CPU time, such as "1s" or "500ms". A bare number is seconds. Default: 5s.
    pub time: Option<Time>,
    /// Elapsed time. Dropped if `--time-limit` reaches it. Default: twice `time`, plus a second.
    pub wall: Option<Time>,
    /// Resident memory, such as "128MiB". A bare number, M and MB all mean MiB. Default: 1GiB.
    pub memory: Option<Size>,
    /// Output. Default: 64MiB or twice the answer, whichever is larger.
    pub output: Option<Size>,
}

/// How an output is compared with the answer when there is no checker.
#[derive(Debug, Default, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [compare] table with a `mode`")]
pub struct CompareTable {
    pub mode: Option<Mode>,
    /// Whether upper and lower case are the same, for the letters A to Z.
    pub ignore_case: Option<bool>,
    /// How far a decimal number may be from the answer, absolutely or relative to it.
    pub tolerance: Option<Bound>,
    /// Whether the order of lines counts. Not with a tolerance or `json`. Default: same.
    pub order: Option<LineOrder>,
    /// What becomes of the output. Default: compare.
    pub stdout: Option<StdoutUse>,
    /// What becomes of stderr. Default: separate.
    pub stderr: Option<StderrUse>,
    /// Whether the program may leave files that the case does not expect. Default: contains.
    pub outfiles: Option<OutfilesUse>,
    /// What becomes of the text that a program prompts with. Default: keep.
    pub prompts: Option<PromptUse>,
}

/// A program that judges an output.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [checker] table with `program` and `protocol`")]
pub struct CheckerTable {
    /// A source file, a folder or an executable.
    pub program: Option<Sourced<PathBuf>>,
    pub protocol: Option<Protocol>,
    /// What the number in a testlib `points X` means. Default: fraction.
    pub scale: Option<Scale>,
}

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `program` and `protocol`")]
pub struct RoleTable {
    /// A source file, a folder or an executable.
    pub program: Option<Sourced<PathBuf>>,
    pub protocol: Option<Protocol>,
}

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `program` and `protocol`")]
pub struct ValidatorTable {
    /// A source file, a folder or an executable.
    pub program: Option<Sourced<PathBuf>>,
    pub protocol: Option<Protocol>,
    /// Its arguments, in which `{group}` stands for the input's group. Default: `--group NAME`, where there are groups.
    pub args: Option<ShellWords>,
}

/// What submissions may see. Only `--no-sandbox` switches the sandbox off.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [sandbox] table")]
pub struct SandboxTable {
    /// More files and folders to show, read-only.
    pub read: Vec<Sourced<PathBuf>>,
}

/// Settings for `grader check`.
#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a [check] table")]
pub struct CheckTable {
    /// Codes of findings to leave out.
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[group]] table")]
pub struct GroupTable {
    /// Its name in reports and in `requires`.
    pub name: Sourced<String>,
    /// Names, folders or globs of cases. A case may be in several groups. Default: the folder of the group's name.
    pub cases: Option<Sourced<OneOrMore>>,
    /// The cases that `grader gen` makes in the folder of the group's name, which then belongs to it.
    #[serde(default)]
    pub generate: Vec<Sourced<PlanEntry>>,
    /// A condition that each of its inputs must meet, such as "n <= 1000". It needs a `format`.
    #[serde(rename = "where")]
    pub condition: Option<Sourced<String>>,
    /// Whether it also holds every other group's cases that meet its `where`.
    #[serde(default)]
    pub inherit: bool,
    /// What the group is worth.
    pub points: Amount,
    /// It has no cases, and you give its points in marks.csv.
    #[serde(default)]
    pub manual: bool,
    #[serde(default)]
    pub scoring: Scoring,
    /// Groups that must pass in full for this one to earn anything.
    pub requires: Option<Sourced<OneOrMore>>,
    /// Whether students may see the input, the answer and their output.
    #[serde(default)]
    pub visible: bool,
    /// Keys of [submission] for its cases alone, which get a build of their own.
    pub submission: Option<SubmissionTable>,
    /// Build with the sanitizers for its cases. A leak then fails.
    #[serde(default)]
    pub sanitize: bool,
    /// In place of cases, a command that runs once, such as a linter. `{files}` are the student's sources.
    pub command: Option<Sourced<CommandLine>>,
    /// The points that each line which `command` prints costs. Without it, exit code 0 earns all.
    pub deduct: Option<Sourced<Amount>>,
}

/// What a solution should earn, besides what its folder says.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [solution.\"NAME\"] table with `passes` or `score`")]
pub struct SolutionTable {
    /// It passes these groups, and no other that is worth points.
    pub passes: Option<Sourced<OneOrMore>>,
    /// Its exact score.
    pub score: Option<Sourced<Amount>>,
}

/// One item of `generate`: a generator with its arguments, or a table.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
pub enum PlanEntry {
    Call(String),
    Table(PlanTable),
}

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanTable {
    /// A generator and its arguments, among which `{seed}` differs for each case.
    pub run: Option<String>,
    /// A condition on the format's names. The cases are drawn from the format to meet it.
    pub r#where: Option<String>,
    /// With "max", each count and length is as high as the format and the conditions allow.
    pub size: Option<PlanSize>,
    /// What the lists, texts or graphs of the cases look like.
    pub shape: Option<crate::format::Shape>,
    /// How many cases, up to 10,000. With `run`, the arguments then need `{seed}`. Default: 1.
    pub count: Option<u32>,
    /// The name of their files. Default: made from the words of `run` or `where`.
    pub name: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PlanSize {
    Max,
}

/// Written by hand, since an untagged enum would hide what is wrong with a table.
impl<'de> Deserialize<'de> for PlanEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CallOrTable;

        impl<'de> Visitor<'de> for CallOrTable {
            type Value = PlanEntry;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a call such as \"gen.py 10\", or a table with `run` or `where`")
            }

            fn visit_str<E>(self, call: &str) -> Result<PlanEntry, E> {
                Ok(PlanEntry::Call(call.into()))
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<PlanEntry, M::Error> {
                PlanTable::deserialize(MapAccessDeserializer::new(map)).map(PlanEntry::Table)
            }
        }

        deserializer.deserialize_any(CallOrTable)
    }
}

/// Where the files of a case are: paths below the cases folder, with {name} for the case's name. "" means none.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [layout] table")]
pub struct LayoutTable {
    /// The file that makes a case, such as "{name}.awk", or a list of them. The input may then be absent.
    pub case: Option<Sourced<OneOrMore>>,
    /// A regular expression for one of the many cases in that file, with the groups name, input, answer, args, status and stderr.
    pub each: Option<Sourced<String>>,
    /// What is fed on stdin, such as "{name}.txt". Without `case`, it makes the case.
    pub input: Option<Sourced<LayoutValue>>,
    /// The expected output, or a list of which any one may match. Default: "{name}.out".
    pub answer: Option<Sourced<LayoutValue>>,
    /// The arguments. Default: "{name}.args".
    pub args: Option<Sourced<LayoutValue>>,
    /// The expected exit code. Default: "{name}.status".
    pub status: Option<Sourced<LayoutValue>>,
    /// The expected stderr. With this key, a case that has none must be silent. Default: "{name}.stderr".
    pub stderr: Option<Sourced<LayoutValue>>,
    /// A folder to copy into the working folder. With no {name}, it is for every case. Default: "{name}.files".
    pub files: Option<Sourced<String>>,
    /// A folder of the files that the program must leave, or a table such as { "out.txt" = "{name}.other" }. Default: "{name}.outfiles".
    pub outfiles: Option<Sourced<OutfilesValue>>,
}

/// A file of its own, or text inside the case's file.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a path, { match = '...' } with any `replace`, or a list of either"
)]
pub enum LayoutValue {
    Paths(OneOrMore),
    Matches(Vec<MatchTable>),
    Match(MatchTable),
}

impl LayoutValue {
    pub fn paths(&self) -> &[String] {
        if let Self::Paths(paths) = self { &paths.0 } else { &[] }
    }

    pub fn matches(&self) -> &[MatchTable] {
        match self {
            Self::Paths(_) => &[],
            Self::Matches(tables) => tables,
            Self::Match(table) => std::slice::from_ref(table),
        }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MatchTable {
    /// A regular expression. What it captures in the case's file is a line each.
    #[serde(rename = "match")]
    pub pattern: String,
    /// The line in place of the capture. $1 is the first group, and {line} the number of its line.
    pub replace: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a folder, or a table such as { \"out.txt\" = \"{name}.other\" }"
)]
pub enum OutfilesValue {
    Folder(String),
    /// Each file that the program must leave, and the file with its content.
    Named(BTreeMap<String, String>),
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[mask]] table")]
pub struct MaskTable {
    /// A regular expression. ^ and $ match at each line.
    pub pattern: Sourced<String>,
    /// What stands in place of each match. $1 is its first group, and $$ a dollar sign. Default: nothing.
    #[serde(default)]
    pub replace: String,
    /// A set's problems share it.
    #[serde(skip)]
    pub compiled: Arc<OnceLock<Result<Mask, String>>>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[case]] table")]
pub struct CaseTable {
    /// Names, folders or globs of cases. Each must match a case.
    pub name: Sourced<OneOrMore>,
    /// What these cases test. It is shown with a failure, to students only if the case is visible.
    pub title: Option<String>,
    /// Advice that is shown with a failure, to students even if the case is hidden.
    pub hint: Option<String>,
    /// What runs these cases in place of the command under test, also of one after `--`.
    pub command: Option<CommandLine>,
    /// Whether they run one at a time and in name order, before the other cases.
    pub serial: Option<bool>,
    /// Arguments to add to the command.
    pub args: Option<ShellWords>,
    /// The exit code to end with, written as the top-level `exit_code` is.
    pub exit_code: Option<Codes>,
    /// Environment variables to add, for a submission too.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Any keys of [limits].
    #[serde(default)]
    pub limits: LimitsTable,
    /// Any keys of [compare].
    #[serde(default)]
    pub compare: CompareTable,
    /// Why `grader run` expects these cases to fail, or true. One that passes then fails the run.
    pub xfail: Option<Why>,
    /// How they are expected to fail, if not by a wrong answer.
    pub xfail_verdict: Option<FailureVerdict>,
    /// Why these cases are left out of the run and the score, or true. They may be incomplete. Refused for a package.
    pub skip: Option<Why>,
    /// It is among the defaults of several problems, so it need not match a case of each.
    #[serde(skip)]
    pub is_default: bool,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum FailureVerdict {
    Re,
    Tle,
    Mle,
    Ole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Workdir {
    /// All cases run in the command's own folder.
    Shared,
    /// Each case runs in a new folder.
    Fresh,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LineOrder {
    /// The lines must come as in the answer.
    Same,
    /// The same lines may come in any order.
    Any,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OutfilesUse {
    /// It may leave others too.
    Contains,
    /// To make or change a file that the case does not expect is wrong.
    Exact,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StdoutUse {
    /// It is judged by the answer or the checker.
    Compare,
    /// Any output is right, and a case needs no answer.
    Ignore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StderrUse {
    /// It is part of the output, except in a case that has a file for it.
    Merge,
    /// It is compared only in a case that has a file for it.
    Separate,
    /// It is never compared.
    Ignore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PromptUse {
    /// It is output like any other.
    Keep,
    /// The input is typed on a terminal, and the prompts are left out.
    Ignore,
}
