//! How a case is run, and what is expected of the run besides its output.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::inline::{Field, Inline};
use super::roles::Condition;
use crate::base::junk::is_junk_or_backup;
use crate::base::units::Bytes;
use crate::base::walk::entries_below;
use crate::compare::{Mask, Rules};
use crate::error::Result;
use crate::process::signal;
use crate::verdict::Verdict;

/// Most cases of a problem share one of these.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct CaseSettings {
    pub judged_by: JudgedBy,
    /// The rules by which a submission is built for it: 0 for the usual ones, and from 1 the others.
    pub rules: usize,
    /// Appended to the program's command line.
    pub args: Vec<String>,
    /// The file that the arguments come from. Braces in them are then no placeholders.
    pub args_file: Option<PathBuf>,
    /// Added to the program's environment.
    pub env: BTreeMap<String, String>,
    /// As the config says it.
    pub inputs: Option<Inputs>,
    /// The exit codes that count as a clean run.
    pub exit_code: ExitCodes,
    pub limits: CaseLimits,
    /// Applies to the output when there is no checker or interactor, and always to stderr and files.
    pub compare: Rules,
    pub masks: Arc<[Mask]>,
    /// Any output is right, so the case needs no answer.
    pub ignores_output: bool,
    /// Answers that are as right as the case's own.
    pub other_answers: Vec<PathBuf>,
    /// Stderr is part of the output, unless the case expects a stderr of its own.
    pub merges_stderr: bool,
    /// The input is typed on a terminal, and what the program prompts with is no part of its output.
    pub ignores_prompts: bool,
    /// The command under test gets a new folder, as a submission always does.
    pub fresh_folder: bool,
    /// Why `run` expects the case to fail. It may be empty.
    pub xfail: Option<String>,
    /// How, if not by a wrong answer.
    pub xfail_verdict: Option<Verdict>,
    /// What runs in place of the command under test.
    pub command: Option<Vec<String>>,
    /// It runs with no other case beside it, and after the serial cases before it.
    pub is_serial: bool,
    /// For checkers and the interactor, after the protocol's own arguments.
    pub checker_args: Vec<String>,
    /// For each input validator, by its name.
    /// If it names any, the others do not apply to this case.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// What the input must meet besides the format: the `where` of each group that has the case.
    pub conditions: Vec<Condition>,
    /// The name of each `[[group]]` that the case is in, for validators to be told.
    pub groups: std::collections::BTreeSet<String>,
    /// As `validator_args`, for the answer validators.
    pub answer_validator_args: BTreeMap<String, Vec<String>>,
    /// The file that a layout's `case` pattern names.
    pub case_file: Option<PathBuf>,
    /// A folder whose content is copied into the program's working folder.
    pub files: Option<PathBuf>,
    /// What `match` or `each` found for the case. Its file then stands for the sidecars that it replaces.
    pub inline: Option<Inline>,
    /// The files that the program must leave in its working folder.
    pub outfiles: Option<Outfiles>,
    /// It must not make or change any others.
    pub forbids_other_files: bool,
    /// The expected stderr.
    pub stderr: Option<PathBuf>,
    /// The file that `exit_code` comes from.
    pub status_file: Option<PathBuf>,
    /// Where a `[layout]` wants the exit code of a case that expects nothing yet.
    pub missing_status: Option<PathBuf>,
    /// Where a `[layout]` wants the stderr of a case with no such file. It must be empty, or as `inline` has it.
    pub missing_stderr: Option<PathBuf>,
    /// What the case tests, and advice on a failure, in the config's words.
    pub title: Option<String>,
    pub hint: Option<String>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize)]
pub enum JudgedBy {
    /// What the program makes of the input.
    #[default]
    Output,
    Test(super::test_suite::UnitTest),
    /// A linter. Each line that it prints costs this share of the case; with none, its exit code decides.
    Linter(Option<super::scoring::Points>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outfiles {
    Folder(PathBuf),
    /// Each by its name in the working folder and by its path.
    Named(Vec<(PathBuf, PathBuf)>),
}

/// The form in which an input reaches a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Inputs {
    /// Byte for byte as it is stored.
    Exact,
    /// As UTF-8 with no BOM, with LF line endings and a final newline.
    Clean,
}

impl CaseSettings {
    /// The form of the input, if the config or an exact comparison settles it.
    pub fn input_form(&self) -> Option<Inputs> {
        self.inputs.or(self.compare.is_exact().then_some(Inputs::Exact))
    }

    /// Whether a file says what is expected besides the output. A case that prints nothing then
    /// needs no answer.
    pub fn expects_more(&self) -> bool {
        let is_inline = self.inline.iter().any(|inline| inline.gives(Field::Answer));
        is_inline || self.has_stderr() || self.outfiles.is_some() || self.status_file.is_some()
    }

    /// Whether it expects more of stderr than silence.
    pub fn has_stderr(&self) -> bool {
        let is_inline = self.inline.iter().any(|inline| inline.has(Field::Stderr));
        self.stderr.is_some() || is_inline && self.missing_stderr.is_some()
    }

    /// Its part of a file of many cases.
    pub fn section(&self) -> Option<&Inline> {
        self.inline.as_ref().filter(|inline| inline.is_section())
    }

    /// Whether files are put in its working folder, or looked for there.
    pub fn has_own_folder(&self) -> bool {
        self.files.is_some() || self.outfiles.is_some() || self.forbids_other_files
    }

    /// Whether the program is given anything besides its input and arguments.
    pub fn gives_files(&self) -> bool {
        self.files.is_some() || self.case_file.is_some()
    }

    /// Whether an output is held in memory to be compared.
    pub fn holds_whole(&self) -> bool {
        self.compare.holds_whole() || !self.masks.is_empty()
    }

    /// The files to copy in, each by its name in the working folder and by its path.
    pub fn given_files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        self.files.as_deref().map_or(Ok(Vec::new()), files_below)
    }

    /// Likewise, the files to be left there. Dot files count, but for those that only keep or
    /// describe the folder.
    pub fn expected_files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = match &self.outfiles {
            Some(Outfiles::Folder(folder)) => files_below(folder)?,
            Some(Outfiles::Named(files)) => return Ok(files.clone()),
            None => return Ok(Vec::new()),
        };
        files.retain(|(name, _)| {
            let name = name.file_name().unwrap_or_default();
            match name.as_encoded_bytes() {
                b".gitkeep" | b".keep" | b".DS_Store" | [b'.', b'_', ..] => false,
                [b'.', ..] | [.., b'.', b'b', b'a', b'k'] | [.., b'.', b'o', b'r', b'i', b'g'] => {
                    true
                }
                _ => !is_junk_or_backup(name),
            }
        });
        Ok(files)
    }
}

/// The files below a folder in order, each by its path inside the folder and by its whole path.
pub fn files_below(folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let files = entries_below(folder)?.into_iter().filter(|entry| entry.file_type().is_file());
    Ok(files.map(|entry| (entry.relative_path().to_owned(), entry.into_path())).collect())
}

/// For programs that use named files in their working folder.
#[derive(Debug, Default, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an [io] table")]
pub struct Io {
    /// The file that the program reads. Default: standard input.
    #[serde(deserialize_with = "file_name")]
    pub input: Option<String>,
    /// The file that the program writes. Default: standard output.
    #[serde(deserialize_with = "file_name")]
    pub output: Option<String>,
}

impl Io {
    pub(super) fn check_name(name: &str) -> Result<(), String> {
        if matches!(name, "" | "." | "..") || name.contains(['/', '\0']) {
            return Err(format!("`{name}` is not a plain file name, such as input.txt"));
        }
        Ok(())
    }
}

fn file_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    Io::check_name(&name).map_err(serde::de::Error::custom)?;
    Ok(Some(name))
}

/// The limits in which a case departs from its problem.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct CaseLimits {
    pub time: Option<Duration>,
    pub wall: Option<Duration>,
    pub memory: Option<Bytes>,
    pub output: Option<Bytes>,
}

/// A set of exit codes, never empty. A signal has the code that a shell gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct ExitCodes([u64; 4]);

impl ExitCodes {
    pub const ANY: Self = Self([u64::MAX; 4]);
    const NONZERO: Self = Self([!1, u64::MAX, u64::MAX, u64::MAX]);

    pub fn accepts(self, code: i32) -> bool {
        match u8::try_from(code) {
            Ok(code) => self.0[usize::from(code / 64)] >> (code % 64) & 1 == 1,
            // Only Windows has such codes.
            Err(_) => self == Self::ANY || self == Self::NONZERO,
        }
    }

    /// A crash is right only where it is asked for by its name or its code.
    pub fn accepts_signal(self, signal: i32) -> bool {
        self != Self::ANY && self != Self::NONZERO && self.accepts(signal::shell_code(signal))
    }

    pub fn codes(self) -> impl Iterator<Item = i32> {
        (0..256).filter(move |&code| self.accepts(code))
    }
}

impl Default for ExitCodes {
    fn default() -> Self {
        Self([1, 0, 0, 0])
    }
}

/// `3`, `1, 2`, `SIGABRT`, `any` or `nonzero`.
impl FromStr for ExitCodes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const WANTED: &str = "expected a whole number from 0 to 255, several, a signal such as `SIGABRT`, `any` or `nonzero`";
        match text.trim() {
            "any" => return Ok(Self::ANY),
            "nonzero" => return Ok(Self::NONZERO),
            _ => {}
        }
        let mut bits = [0; 4];
        let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
        for word in words.filter(|word| !word.is_empty()) {
            let code = match signal::named(word) {
                Some(signal) => u8::try_from(signal::shell_code(signal)).ok(),
                None => word.parse().ok(),
            };
            let code = code.ok_or_else(|| format!("`{word:.40}` is not an exit code: {WANTED}"))?;
            bits[usize::from(code / 64)] |= 1 << (code % 64);
        }
        if bits == [0; 4] {
            Err(format!("there is no exit code: {WANTED}"))
        } else {
            Ok(Self(bits))
        }
    }
}

impl fmt::Display for ExitCodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ANY => f.write_str("any"),
            Self::NONZERO => f.write_str("nonzero"),
            _ => {
                f.write_str(&Vec::from_iter(self.codes().map(|code| code.to_string())).join(" or "))
            }
        }
    }
}
