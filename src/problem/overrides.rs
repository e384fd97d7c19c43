//! What the command line says about the problems and the settings. Each flag is declared here, and
//! nowhere else.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::builtin::Builtin;
use super::model::Problem;
use super::roles::Protocol;
use crate::base::text::LegacyEncoding;
use crate::base::units::{Bytes, parse_time};
use crate::compare::{Mode, Tolerance};
use crate::error::{Error, Result};

const CASES: &str = "Cases";
const JUDGING: &str = "Judging";
const TOOLS: &str = "The setter's programs";
const RUNNING: &str = "Running";

// Paths are relative to the current folder. A doc comment here would become each command's help.
#[derive(Debug, Default, Clone, clap::Args)]
pub struct Overrides {
    /// Folder or zip of cases, a Kattis, Polygon or CMS package, or a folder of problems [default: cases]
    #[arg(long, value_name = "PATH", help_heading = CASES)]
    pub cases: Option<PathBuf>,
    /// Settings file [default: grader.toml with the cases, or in this folder]
    #[arg(long, value_name = "FILE", help_heading = CASES)]
    pub config: Option<PathBuf>,
    /// Only this problem of a set; may be repeated. With no set, `snake` declares the built-in problem
    #[arg(long, value_name = "NAME", help_heading = CASES)]
    pub problem: Vec<String>,
    /// Only the cases with this name, in this folder or matching this glob; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = CASES)]
    pub only: Vec<String>,
    /// Leave out the cases that --only would select by this; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = CASES)]
    pub exclude: Vec<String>,

    /// CPU time for each case, such as 2s or 500ms [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = JUDGING)]
    pub time_limit: Option<Duration>,
    /// Resident memory for each case, such as 256MiB [default: 1GiB]
    #[arg(long, value_name = "SIZE", help_heading = JUDGING)]
    pub memory_limit: Option<Bytes>,
    /// The most that this machine can give a case: lowers the default limit, and refuses a higher one
    #[arg(long, value_name = "SIZE", help_heading = JUDGING)]
    pub max_memory: Option<Bytes>,
    /// lines, tokens, exact, json or contains [default: lines]
    #[arg(long, value_name = "MODE", help_heading = JUDGING)]
    pub compare: Option<Mode>,
    /// Absolute or relative error allowed in decimal numbers, such as 1e-6
    #[arg(long, value_name = "ERROR", value_parser = Tolerance::parse_bound, help_heading = JUDGING)]
    pub tolerance: Option<f64>,
    /// Take upper and lower case for the same
    #[arg(long, help_heading = JUDGING)]
    pub ignore_case: bool,

    /// Program that judges each output; needs --protocol
    #[arg(long, value_name = "PROGRAM", help_heading = TOOLS)]
    pub checker: Option<PathBuf>,
    /// Program that talks with the one being judged; needs --protocol
    #[arg(long, value_name = "PROGRAM", help_heading = TOOLS)]
    pub interactor: Option<PathBuf>,
    /// How the checker or interactor is called: testlib, kattis or cms
    #[arg(long, value_name = "NAME", help_heading = TOOLS)]
    pub protocol: Option<Protocol>,
    /// A correct solution
    #[arg(long, value_name = "PROGRAM", help_heading = TOOLS)]
    pub reference: Option<PathBuf>,
    /// File that declares the input, to validate, generate and shrink by
    #[arg(long, value_name = "FILE", help_heading = TOOLS)]
    pub format: Option<PathBuf>,
    /// Program that exits 0 on a valid input
    #[arg(long, value_name = "PROGRAM", help_heading = TOOLS)]
    pub validator: Option<PathBuf>,
    /// kattis, if the validator exits 42 on a valid input instead
    #[arg(long, value_name = "NAME", requires = "validator", help_heading = TOOLS)]
    pub validator_protocol: Option<Protocol>,
    /// Program that prints an input, and any arguments. The seed is the last, or stands for {seed}
    #[arg(long, value_name = "PROGRAM", help_heading = TOOLS)]
    pub generator: Option<PathBuf>,

    /// How many programs run at once [default: the number of CPUs]
    #[arg(short, long, value_name = "N", help_heading = RUNNING)]
    pub jobs: Option<NonZeroUsize>,
    /// Run submissions with all of your own access. Only for code that you trust
    #[arg(long, help_heading = RUNNING)]
    pub no_sandbox: bool,
    /// Build C and C++ submissions with the address and undefined-behaviour sanitizers
    #[arg(long, help_heading = RUNNING)]
    pub sanitize: bool,
    /// Start Python and the JVM anew for every case
    #[arg(long, help_heading = RUNNING)]
    pub cold: bool,
    /// Encoding of sources and file names that are not Unicode, such as euc-kr [default: detected]
    #[arg(long, value_name = "NAME", help_heading = RUNNING)]
    pub encoding: Option<LegacyEncoding>,

    /// The folder of `check --solutions`.
    #[arg(skip)]
    pub solutions: Option<PathBuf>,
    /// No `grader.toml` inside these is read, and those below the cases folder hold no cases.
    #[arg(skip)]
    pub submissions: Vec<PathBuf>,
    /// The command needs no cases, so the current folder is not searched for want of another.
    #[arg(skip)]
    pub cases_optional: bool,
    /// The planned cases that are not there yet count among the cases, for `gen` to make them.
    #[arg(skip)]
    pub has_planned_cases: bool,
}

impl Overrides {
    /// Whether only some of the cases are asked for.
    pub fn selects_cases(&self) -> bool {
        !self.only.is_empty() || !self.exclude.is_empty()
    }

    /// The built-in problem that `--problem` declares, as the key of that name does.
    pub(super) fn builtin(&self) -> Option<Builtin> {
        matches!(&self.problem[..], [name] if name.eq_ignore_ascii_case("snake"))
            .then_some(Builtin::Snake)
    }

    /// If not, `--protocol` is for the config's checker and interactor.
    pub(super) fn names_a_tool(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some() || self.validator.is_some()
    }

    /// Fails on a flag that can be right for only one problem.
    pub(super) fn require_fit_for_several(&self) -> Result<()> {
        let given = [
            ("checker", self.checker.is_some()),
            ("interactor", self.interactor.is_some()),
            ("validator", self.validator.is_some()),
            ("protocol", self.protocol.is_some()),
            ("reference", self.reference.is_some()),
            ("generator", self.generator.is_some()),
            ("format", self.format.is_some()),
            ("solutions", self.solutions.is_some()),
        ];
        match given.into_iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) => {
                Err(Error::new(format!("--{flag} is for one problem, not for several"))
                    .advise("choose it with --problem, or set the key under [problems.NAME]"))
            }
            None => Ok(()),
        }
    }

    /// Fails on a flag that would change nothing in any of these problems.
    pub(super) fn require_used(&self, problems: &[&Problem]) -> Result<()> {
        let given = [
            // `exact` also says that a checker gets the files as they are stored.
            ("compare", self.compare.is_some_and(|mode| mode != Mode::Exact)),
            ("tolerance", self.tolerance.is_some()),
            ("ignore-case", self.ignore_case),
        ];
        match given.into_iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) if problems.iter().all(|problem| problem.roles.has_decider()) => {
                let cause =
                    format!("--{flag} would change nothing: a checker or interactor decides");
                Err(Error::new(cause).advise("leave it out"))
            }
            _ => Ok(()),
        }
    }
}
