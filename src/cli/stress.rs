//! `grader stress`: find an input on which a program fails, and shrink it.

use std::path::PathBuf;
use std::time::Duration;

use super::Exit;
use super::flags::Flags;
use super::generate::{lacks_a_group, settings_for_inputs};
use super::outputs::Outputs;
use super::overwrite::Guard;
use super::subject::{Prepared, ProgramArgs};
use crate::base::text::ByteString;
use crate::base::units::parse_time;
use crate::error::{Error, Result};
use crate::inputs::{CaseFactory, Generator, PairFolder, Sizes};
use crate::judge::{Hidden, Judge, Runnable, Setups};
use crate::problem::{Problem, Settings, is_same, is_within};
use crate::program::Builder;
use crate::report::shell;
use crate::report::terminal::{Console, fact, judging, run, stress as view};
use crate::results::{State, Verdict, Workflow};
use crate::stress::{self, SearchEnd, StressSearch};

const USUAL_SEARCH: &str = "10s";
const USUAL_SHRINKING: &str = "20s";

const EXAMPLES: &str = "\
Examples:
  grader stress solution.cpp                      By the format and reference in grader.toml
  grader stress fast.cpp --reference slow.py --format input.fmt
  grader stress fast.cpp --reference slow.py --generator gen.py --validator valid.py
  grader stress --for 1m --save cases/found -- python3 solution.py";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    named: ProgramArgs,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Only inputs that meet this condition on the format's names, such as 'n <= 8'
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,
    /// How long to look for a failure
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time, default_value = USUAL_SEARCH)]
    search_for: Duration,
    /// How long to go on shrinking it, at most
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = USUAL_SHRINKING)]
    shrink_for: Duration,
    /// Add the counterexample to this folder as a pair. Nothing in it is replaced
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn main(args: &Args) -> Result<Exit> {
    let folder = args.save.as_deref().map(PairFolder::new).transpose()?;
    let (settings, mut problem) = load(args)?;
    let folder = folder.map(|folder| folder.named_for(&problem)).transpose()?;
    let builder = Builder::new(&settings.languages, Default::default());
    let tried = args.named.program.clone().or(problem.program.clone());
    problem.adopt_accepted_as_reference(|source| {
        builder.can_build(source)
            && tried.as_ref().is_none_or(|tried| !is_same(tried, &source.path))
    });
    let guard = Guard::new([&problem], args.named.files().collect());
    let mut console = args.outputs.console(&settings.report, &guard)?;
    let subject = args.named.find(&problem).ok_or_else(|| {
        Error::new("no program is named")
            .advise("name one: `grader stress solution.cpp`, or `grader stress -- COMMAND...`")
    })?;
    let mut options = Hidden { secret: args.outputs.paths(), ..Hidden::default() };
    options.secret.extend(args.save.clone());
    subject.hide_neighbours(&mut options);
    let mut setups = Setups::default();
    if args.named.program.is_none() && setups.start(&problem.own)? {
        problem.own.build = None;
    }
    let judge = Judge::standalone(problem, &settings, options)?;
    let (save, condition) = (args.save.as_deref(), args.condition.as_deref());
    let for_inputs = settings_for_inputs(&judge.problem, &args.flags, save, condition);
    let factory = CaseFactory::new(&judge, &for_inputs)?;
    let mut generator = Generator::new(factory, args.seed, Sizes::SmallFirst)?;

    let Prepared { entry, mut submission, isolation, description } = subject.prepare(&judge)?;
    let mut results = judge.results(Workflow::Stress, isolation);
    factory.restate(&mut results.problem);
    let look = console.look;
    console.print(&fact(look, "program", &description));
    console.print(&view::tools(look, &judge.problem, &generator, args.seed));
    console.print(&(view::config(look, &judge.problem) + &judging(look, &results.problem)));

    let mut saved = Ok(());
    if let Ok(mut runnable) = entry {
        if !judge.executor.settings.cold {
            runnable.allow_warm_starts();
        }
        let outcome = find_and_shrink(args, &mut generator, &mut runnable, &mut console)?;
        let story = view::story(&outcome, &generator, args.seed, &repeat(args, factory, &outcome));
        let failure = outcome.failure()?;
        console.print(&view::outcome(look, failure.as_ref(), &story));
        if let (Some((folder, path)), Some(example)) =
            (folder.zip(args.save.as_ref()), outcome.counterexample())
        {
            saved = folder.save(&example.pair.name("stress")?, &example.pair).map(|saved| {
                let ungrouped = lacks_a_group(&args.flags, &judge.problem, path);
                console.print(&(view::saved(look, &saved) + &view::grouping(look, ungrouped)));
            });
        }
        console.print(&view::summary(look, outcome.verdict(), &outcome, console.elapsed()));
        results.problem.notes.extend(story.iter().map(|(label, text)| format!("{label}: {text}")));
        if let Some(simulator) = judge.problem.roles.answers.simulator
            && let Some(example) = outcome.counterexample()
            && let Ok(input) = example.pair.input.for_model()
        {
            results.replays.extend(simulator.replay(&input).map(|replay| (0, replay)));
        }
        submission.state = State::Judged(outcome.verdict());
        submission.cases.extend(failure);
        submission.search = Some(outcome.facts(args.seed));
    } else {
        console.print(&run::failures(look, &settings.report, &submission));
    }

    let verdict = submission.verdict();
    results.complete = !judge.executor.is_cancelled();
    results.submissions.push(submission);
    args.outputs.write(&results.into()).and(saved).and(console.finish())?;
    Ok(match verdict {
        Verdict::Accepted => Exit::Passed,
        _ if verdict.is_undecided() => Exit::Trouble,
        _ => Exit::Failed,
    })
}

fn load(args: &Args) -> Result<(Settings, Problem)> {
    let load = |cases_optional: bool| {
        args.flags.load(|request| {
            request.submissions.extend(args.named.program.clone());
            request.cases_optional = cases_optional;
        })
    };
    let (settings, problem) = load(true)?;
    if !problem.is_undescribed() || !problem.cases.is_empty() {
        return Ok((settings, problem));
    }
    // The built-in problem is assumed only if no cases lie about, other than those saved before.
    let (settings, mut problem) = load(false)?;
    let saved = args.save.as_deref().filter(|saved| !is_within(&problem.origin.folder, saved));
    if problem.cases.iter().all(|case| saved.is_some_and(|saved| is_within(&case.input, saved))) {
        problem.assume_builtin();
    }
    Ok((settings, problem))
}

fn find_and_shrink(
    args: &Args,
    generator: &mut Generator,
    runnable: &mut Runnable,
    console: &mut Console,
) -> Result<StressSearch> {
    let search = stress::search(generator, runnable, args.search_for, |taken, tried| {
        view::countdown(console, taken, args.search_for, format_args!("{tried} inputs tried"));
    })?;
    console.end_progress();
    let shrinking = match &search.ending {
        SearchEnd::Found(found) if found.result.verdict.is_failure() => {
            let verdict = found.result.verdict;
            let progress = &mut |taken, size| {
                let what = format_args!("shrinking a {verdict} input of {size}");
                view::countdown(console, taken, args.shrink_for, what);
            };
            Some(stress::shrink(generator, runnable, found, args.shrink_for, progress))
        }
        _ => None,
    };
    console.end_progress();
    Ok(StressSearch { shrinking, ..search })
}

/// The command that finds the same again, with time to spare for a slower machine.
fn repeat(args: &Args, factory: CaseFactory, outcome: &StressSearch) -> String {
    let conditions: Vec<_> =
        factory.conditions().iter().map(|condition| condition.text.as_str()).collect();
    let condition = match conditions[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => Some(format!("({})", conditions.join(") and ("))),
    };
    let seconds = |time: Duration| ByteString(format!("{}s", time.as_secs_f64()).into_bytes());
    let unusual = |time: Duration, usual| (parse_time(usual) != Ok(time)).then(|| seconds(time));
    let ample = Duration::from_secs(4 * outcome.took.as_secs()).min(Duration::from_hours(24));
    let valued = [
        ("--seed", Some(args.seed.to_string().as_str().into())),
        ("--where", condition.map(|condition| condition.as_str().into())),
        ("--for", unusual(args.search_for.max(ample), USUAL_SEARCH)),
        ("--shrink-for", unusual(args.shrink_for, USUAL_SHRINKING)),
    ];
    let mut words = args.flags.to_repeat(&["stress".into()]);
    words.extend(args.flags.words(|flag| flag == "only"));
    for (flag, value) in valued {
        words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
    }
    words.extend(args.named.to_repeat());
    shell::line(words.iter().map(|word| &word[..]))
}
