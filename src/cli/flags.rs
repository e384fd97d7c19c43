//! The flags that mean the same in every command that judges.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::compare::{Mode, Tolerance};
use crate::error::Result;
use crate::problem::{self, Overrides, Problem, Protocol, Settings};
use crate::process::stop;
use crate::text::{LegacyEncoding, Raw};
use crate::units::{Bytes, parse_time};

#[derive(Debug, Default, Clone, clap::Args)]
pub struct Flags {
    /// Folder or zip of cases, or a Kattis or Polygon package [default: cases]
    #[arg(long, value_name = "PATH", help_heading = "Cases")]
    pub cases: Option<PathBuf>,
    /// Settings file [default: grader.toml with the cases, or in this folder]
    #[arg(long, value_name = "FILE", help_heading = "Cases")]
    pub config: Option<PathBuf>,
    /// Only the cases with this name, in this folder or matching this glob; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = "Cases")]
    pub only: Vec<String>,

    /// CPU time for each case, such as 2s or 500ms [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Judging")]
    pub time_limit: Option<Duration>,
    /// Resident memory for each case, such as 256MiB [default: 1GiB]
    #[arg(long, value_name = "SIZE", help_heading = "Judging")]
    pub memory_limit: Option<Bytes>,
    /// lines, tokens or exact [default: lines]
    #[arg(long, value_name = "MODE", help_heading = "Judging")]
    pub compare: Option<Mode>,
    /// Absolute or relative error allowed in decimal numbers, such as 1e-6
    #[arg(long, value_name = "ERROR", value_parser = Tolerance::parse_bound, help_heading = "Judging")]
    pub tolerance: Option<f64>,
    /// Take upper and lower case for the same
    #[arg(long, help_heading = "Judging")]
    pub ignore_case: bool,

    /// Program that judges each output; needs --protocol
    #[arg(long, value_name = "PROGRAM", help_heading = "The setter's programs")]
    pub checker: Option<PathBuf>,
    /// Program that talks with the one being judged; needs --protocol
    #[arg(long, value_name = "PROGRAM", help_heading = "The setter's programs")]
    pub interactor: Option<PathBuf>,
    /// testlib, kattis or cms
    #[arg(long, value_name = "NAME", help_heading = "The setter's programs")]
    pub protocol: Option<Protocol>,
    /// A correct solution
    #[arg(long, value_name = "PROGRAM", help_heading = "The setter's programs")]
    pub reference: Option<PathBuf>,
    /// Program that exits 0 on a valid input
    #[arg(long, value_name = "PROGRAM", help_heading = "The setter's programs")]
    pub validator: Option<PathBuf>,
    /// Program that prints an input, given a seed as its first argument
    #[arg(long, value_name = "PROGRAM", help_heading = "The setter's programs")]
    pub generator: Option<PathBuf>,

    /// How many programs run at once [default: the number of CPUs]
    #[arg(short, long, value_name = "N", help_heading = "Running")]
    pub jobs: Option<NonZeroUsize>,
    /// Run submissions with all of your own access. Only for code that you trust
    #[arg(long, help_heading = "Running")]
    pub no_sandbox: bool,
    /// Build C and C++ submissions with the address and undefined-behaviour sanitizers
    #[arg(long, help_heading = "Running")]
    pub sanitize: bool,
    /// Encoding of sources and file names that are not Unicode, such as euc-kr [default: detected]
    #[arg(long, value_name = "NAME", help_heading = "Running")]
    pub encoding: Option<LegacyEncoding>,
}

impl Flags {
    /// Loads the problem, after `adjust` has added what only one command knows.
    ///
    /// From here on there may be temporary files and processes, so stop signals are caught.
    pub fn load(&self, adjust: impl FnOnce(&mut Overrides)) -> Result<(Settings, Problem)> {
        let mut overrides = Overrides {
            cases: self.cases.clone(),
            config: self.config.clone(),
            only: self.only.clone(),
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            compare: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case.then_some(true),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            protocol: self.protocol,
            reference: self.reference.clone(),
            validator: self.validator.clone(),
            generator: self.generator.clone(),
            encoding: self.encoding,
            jobs: self.jobs,
            no_sandbox: self.no_sandbox,
            sanitize: self.sanitize,
            ..Overrides::default()
        };
        adjust(&mut overrides);
        stop::catch_signals()?;
        problem::load(&overrides)
    }

    /// `grader` and the words of a `command`, then the flags that bear on a verdict.
    pub fn to_repeat(&self, command: &[Raw]) -> Vec<Raw> {
        let text = |value: String| Raw(value.into_bytes());
        let path = |path: &Option<PathBuf>| path.as_deref().map(as_argument);
        let valued = [
            ("--cases", path(&self.cases)),
            ("--config", path(&self.config)),
            ("--time-limit", self.time_limit.map(|time| text(format!("{}s", time.as_secs_f64())))),
            (
                "--memory-limit",
                self.memory_limit
                    .map(|size| text(format!("{}MiB", size.0 as f64 / Bytes::mib(1).0 as f64))),
            ),
            ("--compare", self.compare.map(|mode| text(mode.to_string()))),
            ("--tolerance", self.tolerance.map(|error| text(format!("{error:e}")))),
            ("--checker", path(&self.checker)),
            ("--interactor", path(&self.interactor)),
            ("--protocol", self.protocol.map(|protocol| text(protocol.to_string()))),
            ("--reference", path(&self.reference)),
            ("--encoding", self.encoding.map(|encoding| text(encoding.to_string()))),
        ];
        let switches = [
            ("--ignore-case", self.ignore_case),
            ("--no-sandbox", self.no_sandbox),
            ("--sanitize", self.sanitize),
        ];
        let mut words = [&[own_name()], command].concat();
        words.extend(
            valued
                .into_iter()
                .flat_map(|(flag, value)| value.map(|value| [flag.into(), value]))
                .flatten(),
        );
        words.extend(switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.into()));
        words
    }
}

/// The name by which the user started the grader, which need not be on their `PATH`.
fn own_name() -> Raw {
    std::env::args_os().next().as_deref().unwrap_or(OsStr::new("grader")).into()
}

/// A path that cannot be taken for a flag.
pub fn as_argument(path: &Path) -> Raw {
    let dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    Path::new(if dashed { "." } else { "" }).join(path).as_path().into()
}
