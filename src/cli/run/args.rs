//! The arguments of `grader run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::cli::flags::Flags;
use crate::cli::outputs::Outputs;
use crate::cli::subject::Named;
use crate::judge::schedule::Task;
use crate::results::{Shard, Slowdown};
use crate::units::parse_time;

const EXAMPLES: &str = "\
Examples:
  grader run                                    The Snake simulator on ./cases
  grader run solution.py --cases tests.zip      A source file on a zip of cases
  grader run ./a.out --only 'sample/*'          An executable on some of them
  grader run --tolerance 1e-6 -- python3 a.py   Your own command, allowing a numeric error
  grader run --baseline main.json -- ./tool     Fail only on what got worse";

const REGRESSIONS: &str = "Regression checks";

#[derive(Debug, Clone, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub(super) named: Named,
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

    /// Write missing and changed answers from the program's output
    #[arg(long, conflicts_with_all = ["baseline", "repeat", "fail_fast"], help_heading = REGRESSIONS)]
    pub(super) update: bool,
    /// An earlier run's --json file: fail only on cases that newly fail, or have vanished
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

impl Args {
    pub(super) fn task(&self) -> Task {
        if self.update { Task::Update } else { self.repeat.map_or(Task::Judge, Task::Repeat) }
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
