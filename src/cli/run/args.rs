//! The arguments of `grader run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::base::units::parse_time;
use crate::cli::flags::Flags;
use crate::cli::outputs::Outputs;
use crate::cli::subject::ProgramArgs;
use crate::judge::schedule::RowTask;
use crate::problem::ProblemLabel;
use crate::problem::Settings;
use crate::results::{Shard, Slowdown};

const EXAMPLES: &str = "\
Examples:
  grader run                                    What grader.toml names, on its cases
  grader run solution.py --cases tests.zip      A source file on a zip of cases
  grader run ./a.out --only 'sample/*'          An executable on some of them
  grader run slow.py fast.cpp                   Verdicts and times side by side
  grader run --tolerance 1e-6 -- python3 a.py   The command under test, allowing a numeric error
  grader run --baseline main.json -- ./tool     Fail only on what got worse";

const REGRESSIONS: &str = "Regression checks";

#[derive(Debug, Clone, clap::Args)]
// clap wants the words after `--` to be the last positional argument, and `mut_arg` moves them there.
#[command(after_help = EXAMPLES, mut_arg("command", |command| command))]
pub struct Args {
    #[command(flatten)]
    pub(super) named: ProgramArgs,
    /// More programs, to be shown side by side with the first
    #[arg(value_name = "MORE", conflicts_with_all = ["entry", "update", "baseline", "shard", "gradescope"])]
    pub(super) more: Vec<PathBuf>,
    /// The first few differences of the first few failures, or all of them
    #[arg(long, value_name = "WHICH", default_value = "first")]
    diff: Diff,
    /// Keep each case's output, stderr and files in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "repeat")]
    pub(super) save_output: Option<PathBuf>,
    /// Stop at the first case that does not pass
    #[arg(long)]
    pub(super) fail_fast: bool,
    /// Score failures as judged, even where the fault may be this machine's
    #[arg(long)]
    pub(super) accept_doubtful: bool,
    /// Run again whenever a file is saved, the last failures first
    #[arg(long, conflicts_with_all = ["update", "shard"])]
    pub(super) watch: bool,
    /// Run only part K of N of the cases; `grader report` merges the parts' --json files
    #[arg(long, value_name = "K/N")]
    pub(super) shard: Option<Shard>,
    #[command(flatten)]
    pub(super) flags: Flags,

    /// Write missing and changed answers, and the stderr, exit codes and files that cases expect
    #[arg(long, conflicts_with_all = ["baseline", "repeat", "fail_fast"], help_heading = REGRESSIONS)]
    pub(super) update: bool,
    /// With --update: show what would be written, write nothing, and exit 1 if there is any
    #[arg(long, requires = "update", help_heading = REGRESSIONS)]
    pub(super) dry_run: bool,
    /// Write a baseline to keep in the repository: a line for each case
    #[arg(long, value_name = "FILE", conflicts_with_all = ["more", "shard", "fail_fast", "only", "exclude", "update"], help_heading = REGRESSIONS)]
    pub(super) save_baseline: Option<PathBuf>,
    /// A saved baseline, or an earlier run's --json file: fail only on cases that newly fail, fail worse or have vanished
    #[arg(long, value_name = "FILE", help_heading = REGRESSIONS)]
    pub(super) baseline: Option<PathBuf>,
    /// Also fail on a case whose CPU time grew by more than this, such as 20% or 1.5x
    #[arg(long, value_name = "RATIO", value_parser = parse_factor, requires = "baseline", help_heading = REGRESSIONS)]
    max_slowdown: Option<f64>,
    /// Growth in CPU time below which a case never counts as slower
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "20ms", requires = "max_slowdown", help_heading = REGRESSIONS)]
    slowdown_floor: Duration,
    /// Run each case N times: gives minimum, median and maximum times, and names flaky cases
    #[arg(long, value_name = "N", help_heading = REGRESSIONS)]
    pub(super) repeat: Option<NonZeroUsize>,

    #[command(flatten)]
    pub(super) outputs: Outputs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Diff {
    First,
    Full,
}

impl Args {
    pub(super) fn task(&self) -> RowTask {
        if self.update {
            return RowTask::Update { dry_run: self.dry_run };
        }
        self.repeat.map_or(RowTask::Judge, RowTask::Repeat)
    }

    /// One for each program. There is always a first, which may name none.
    pub(super) fn programs(&self) -> Vec<ProgramArgs> {
        let more =
            |path: &PathBuf| ProgramArgs { program: Some(path.clone()), ..ProgramArgs::default() };
        [self.named.clone()].into_iter().chain(self.more.iter().map(more)).collect()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.named.program.iter().chain(&self.more).cloned()
    }

    /// Sets how much is kept and shown of failures.
    pub(super) fn adjust(&self, settings: &mut Settings) {
        settings.whole_diffs = self.diff == Diff::Full || self.update;
        if self.diff == Diff::Full || self.dry_run {
            settings.report.failures = Some(usize::MAX);
        }
    }

    /// The folder for the outputs of the program at this place: one for each problem of a set, and
    /// in it one for each of several programs.
    pub(super) fn save_to(&self, problem: &ProblemLabel, place: usize) -> Option<PathBuf> {
        let mut folder = self.save_output.clone()?;
        folder.extend(&problem.name);
        if !self.more.is_empty() {
            let name = |path: PathBuf| path.file_name().unwrap_or_default().to_owned();
            let names: Vec<_> = self.paths().map(name).collect();
            let mut own = names[place].clone();
            if own.is_empty() || names[..place].contains(&own) {
                own.push(format!("~{}", place + 1));
            }
            folder.push(own);
        }
        Some(folder)
    }

    /// Whether a second program of one folder may be run. These flags need to know the program
    /// before it runs: they keep what it makes, or see only some of its cases.
    pub(super) fn may_try_entries(&self) -> bool {
        !self.update
            && self.save_output.is_none()
            && self.shard.is_none()
            && self.max_slowdown.is_none()
    }

    pub(super) fn slowdown(&self) -> Option<Slowdown> {
        self.max_slowdown.map(|factor| Slowdown { factor, floor: self.slowdown_floor })
    }
}

/// `20%`, `1.2x` and `1.2` are all a factor of 1.2.
fn parse_factor(text: &str) -> Result<f64, &'static str> {
    let factor = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| 1.0 + percent / 100.0),
        None => text.trim_end_matches(['x', 'X']).parse(),
    };
    factor
        .ok()
        .filter(|factor| (1.0..f64::INFINITY).contains(factor))
        .ok_or("write a percentage such as 20%, or a factor of at least 1 such as 1.2x")
}
