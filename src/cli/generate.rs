//! `grader gen`: new pairs of input and answer.

mod kill;
mod plan;

use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::Exit;
use super::flags::Flags;
use super::outputs::Outputs;
use crate::error::Result;
use crate::generate::{self, WrittenPairs};
use crate::inputs::{CaseFactory, Generator, PairFolder, SavedPair, Sizes};
use crate::judge::{Hidden, Judge};
use crate::problem::{CaseSettings, Condition, IssueKind, Problem, Settings, is_same, is_within};
use crate::program::Builder;
use crate::report::terminal::{Console, stress as view};

const MAX_PAIRS: i64 = 1_000_000;

/// Without `--kill` nothing is judged, and there are no results.
const ONLY_FOR_KILL: [&str; 9] = [
    "checker",
    "tolerance",
    "ignore-case",
    "sanitize",
    "cold",
    "json",
    "junit",
    "html",
    "gradescope",
];

const EXAMPLES: &str = "\
Examples:
  grader gen                                      Build the groups' `generate` lists
  grader gen --kill class.zip --out cases/hard    Reject the wrong programs that pass today
  grader gen --count 20 --out cases/generated     Twenty new cases
  grader gen --missing --out cases                The cases that `grader check` misses
  grader gen --count 50 --seed 7 --out tests --generator gen.py --reference model.cpp";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("adding").args(["count", "missing", "kill"]).requires("out"))]
#[command(group = ArgGroup::new("judging").args(ONLY_FOR_KILL).multiple(true).requires("kill").conflicts_with_all(["count", "missing"]))]
pub struct Args {
    /// How many pairs to add
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_PAIRS))]
    count: Option<u32>,
    /// Add the cases that reach a format's bounds, or test a built-in problem's rules, where none does
    #[arg(long, conflicts_with_all = ["count", "seed", "generator", "only", "condition"])]
    missing: bool,
    /// Add a few small cases that reject the wrong programs in this folder or download
    #[arg(long, value_name = "PROGRAMS")]
    kill: Option<PathBuf>,
    /// Only inputs that meet this condition on the format's names, such as 'n <= 8'
    #[arg(long = "where", value_name = "CONDITION", requires = "adding")]
    condition: Option<String>,
    /// The same seed gives the same pairs
    #[arg(long, value_name = "S", default_value_t = 1, requires = "adding")]
    seed: u64,
    /// Folder for the pairs. Nothing in it is replaced
    #[arg(long, value_name = "DIR", requires = "adding")]
    out: Option<PathBuf>,
    #[command(flatten)]
    killing: kill::KillArgs,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn main(args: &Args) -> Result<Exit> {
    match (&args.kill, &args.out) {
        (_, None) => plan::main(&args.flags),
        (Some(programs), Some(out)) => kill::main(args, programs, out),
        (None, Some(out)) => add_pairs(args, out),
    }
}

fn add_pairs(args: &Args, out: &Path) -> Result<Exit> {
    let mut console = Console::new(false);
    let folder = PairFolder::new(out)?;
    let needs_cases = args.missing || is_same(out, Path::new("."));
    let (settings, mut problem) =
        args.flags.load(|request| request.cases_optional = !needs_cases)?;
    let folder = folder.named_for(&problem)?;
    let builder = Builder::new(&settings.languages, Default::default());
    problem.adopt_accepted_as_reference(|source| builder.can_build(source));
    if problem.is_undescribed() && problem.cases.is_empty() {
        problem.assume_builtin();
    }
    let judge = Judge::standalone(problem, &settings, Hidden::default())?;
    let place = Some(out).filter(|_| !args.missing);
    let settings =
        settings_for_inputs(&judge.problem, &args.flags, place, args.condition.as_deref());
    let factory = CaseFactory::new(&judge, &settings)?;
    let mut unplaced = Vec::new();
    let look = console.look;

    let mut written = WrittenPairs::default();
    let outcome = match args.count.map(|count| count as usize) {
        Some(count) => {
            let mut generator = Generator::new(factory, args.seed, Sizes::Mixed)?;
            console.print(&view::config(look, &judge.problem));
            console.print(&view::tools(look, &judge.problem, &generator, args.seed));
            let progress = |done| console.progress(done, count, "pairs");
            generate::write_generated(&mut generator, &folder, count, &mut written, progress)
        }
        None => {
            console.print(&view::config(look, &judge.problem));
            let outcome = generate::write_missing(factory, out, &mut |saved| {
                written.pairs += usize::from(matches!(saved, SavedPair::New(_)));
                written.present += usize::from(matches!(saved, SavedPair::Present(_)));
                console.print(&view::saved(look, &saved));
            });
            outcome.map(|groups| unplaced = groups)
        }
    };
    console.end_progress();
    console.print(&view::unplaced(look, &unplaced));
    if outcome.is_ok() && unplaced.is_empty() && !judge.executor.is_cancelled() || written.pairs > 0
    {
        let ungrouped = lacks_a_group(&args.flags, &judge.problem, out);
        console.print(&view::written(look, &written, ungrouped, console.elapsed()));
    }
    outcome.and(console.finish()).map(|()| Exit::Passed)
}

/// New inputs must meet `--where`, and the `where` of the groups that `--only` selects and of those
/// that will take them once they are saved in `folder`.
pub fn settings_for_inputs(
    problem: &Problem,
    flags: &Flags,
    folder: Option<&Path>,
    condition: Option<&str>,
) -> CaseSettings {
    let mut settings = problem.settings_in(folder, flags.selects_cases());
    settings
        .conditions
        .extend(condition.map(|text| Condition { text: text.into(), origin: "--where".into() }));
    settings
}

/// Whether `folder` now holds cases of the problem that are in none of its groups.
pub fn lacks_a_group(flags: &Flags, problem: &Problem, folder: &Path) -> bool {
    let has_one = |(_, now): (Settings, Problem)| {
        let mut faults = now.issues.iter();
        faults.any(|issue| issue.kind == IssueKind::CaseInNoGroup && is_within(&issue.path, folder))
    };
    problem.config.is_some()
        && is_within(folder, &problem.origin.folder)
        && flags.load(|request| request.only.clear()).is_ok_and(has_one)
}
