//! `grader gen --kill`: a few cases that reject the wrong programs which pass today.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Args, lacks_a_group, settings_for_inputs};
use crate::base::units::{count, parse_time};
use crate::cli::Exit;
use crate::cli::overwrite::Guard;
use crate::error::{Context, Error, Result};
use crate::generate::{self, Hardening, KillBudget, KillStatus, KillTarget};
use crate::grade::{Class, Download, IdPattern, NoProgram};
use crate::inputs::{CaseFactory, Generator, PairFolder, Sizes};
use crate::judge::{Hidden, Judge};
use crate::problem::ProblemSet;
use crate::problem::{Solution, is_within};
use crate::program::Builder;
use crate::report::terminal::{fact, judging, setting as view, stress as search_view};
use crate::results::{Layout, Workflow};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "With --kill")]
#[group(id = "killing", multiple = true, requires = "kill")]
pub struct KillArgs {
    /// How many inputs to try on each program
    #[arg(long, value_name = "N", default_value_t = 2000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    inputs: u32,
    /// How long to search, at most
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time, default_value = "5m")]
    search_for: Duration,
    /// How long to go on shrinking each counterexample, at most
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "20s")]
    shrink_for: Duration,
    /// Add the cases even if most programs agree with each other against the reference
    #[arg(long)]
    trust_reference: bool,
    /// The file that starts each student's program, or one student's as ID=FILE; may be repeated
    #[arg(long, value_name = "FILE")]
    entry: Vec<String>,
    /// How a download is named [default: told from the names]
    #[arg(long, value_name = "NAME")]
    layout: Option<Layout>,
    /// Regex for any other names, as for `grader grade`
    #[arg(long, value_name = "REGEX", conflicts_with = "layout")]
    id_pattern: Option<IdPattern>,
}

pub fn main(args: &Args, programs: &Path, out: &Path) -> Result<Exit> {
    let folder = PairFolder::new(out)?;
    programs.metadata().cannot_at("read the programs", programs)?;
    let mut chosen = load(args, programs)?;
    let one = &mut chosen.problems[0];
    one.problem.require_regular(false)?;
    let folder = folder.named_for(&one.problem)?;
    let builder = Builder::new(&one.settings.languages, Default::default());
    one.problem.adopt_accepted_as_reference(|source| builder.can_build(source));
    let (settings, problem) = (one.settings.clone(), one.problem.clone());
    let guard = Guard::new([&problem], vec![programs.into()]);
    let mut console = args.outputs.console(&settings.report, &guard)?;

    let mut hidden = Hidden { secret: chosen.secrets.clone(), private: vec![programs.into()] };
    hidden.secret.extend(args.outputs.paths().into_iter().chain([out.into()]));
    let (targets, class) = match problem.solutions_in(programs)? {
        Some(solutions) => (solutions.into_iter().map(labelled).collect(), None),
        None => {
            students(args, programs, &chosen, &builder).map(|(all, class)| (all, Some(class)))?
        }
    };
    hidden.secret.extend(class.iter().map(|(_, copies)| copies.clone()));
    hidden.secret.extend((!is_within(&problem.origin.folder, programs)).then(|| programs.into()));
    let judge = Judge::standalone(problem, &settings, hidden)?;
    let for_inputs =
        settings_for_inputs(&judge.problem, &args.flags, Some(out), args.condition.as_deref());
    let factory = CaseFactory::new(&judge, &for_inputs)?;
    let mut generator = Generator::new(factory, args.seed, Sizes::Alternating)?;
    let mut results = judge.results(Workflow::Stress, judge.executor.sandbox.isolation()?);
    factory.restate(&mut results.problem);
    let look = console.look;
    let today = count(judge.problem.selected.len(), "case");
    let subjects = format!("{} in {}, against {today}", targets.len(), programs.display());
    console.print(&fact(look, "programs", &subjects));
    console.print(&search_view::tools(look, &judge.problem, &generator, args.seed));
    console.print(&(search_view::config(look, &judge.problem) + &judging(look, &results.problem)));

    let progress = &mut |done, all, what: &str| console.progress(done, all, what);
    let hardening = generate::harden(&mut generator, targets, args.killing.budget(), progress)?;
    console.end_progress();
    let saved = hardening.cases.iter().map(|case| folder.save(&case.name, &case.pair));
    let saved = saved.collect::<Result<Vec<_>>>()?;
    console.print(&view::hardened(look, &hardening, &saved));
    let ungrouped = !saved.is_empty() && lacks_a_group(&args.flags, &judge.problem, out);
    console.print(&search_view::grouping(look, ungrouped));
    console.print(&view::hardening_summary(look, &hardening, console.elapsed()));

    let exit = exit(&hardening);
    results.complete = !judge.executor.is_cancelled();
    results.problem.notes.extend(exit.as_ref().err().map(|error| error.cause.clone()));
    results.submissions =
        hardening.programs.into_iter().map(|program| program.submission).collect();
    args.outputs.write(&results.into()).and(console.finish()).and(exit)
}

impl KillArgs {
    fn budget(&self) -> KillBudget {
        KillBudget {
            inputs: self.inputs as usize,
            search: self.search_for,
            shrinking: self.shrink_for,
            trusts_reference: self.trust_reference,
        }
    }
}

/// One problem, by no config that lies among the programs.
fn load(args: &Args, programs: &Path) -> Result<ProblemSet> {
    let entries = programs.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_here = is_within(Path::new("."), programs);
    let submissions = if is_here { Vec::new() } else { entries.collect() };
    let loaded = args.flags.load_all(|request| request.submissions = submissions)?;
    loaded.require_one()?;
    loaded.all()
}

fn labelled(Solution { name, source, expected }: Solution) -> KillTarget {
    KillTarget { name, source: Ok(source), is_right: expected.is_right() }
}

/// The class keeps the copies of their work, in the folder that comes with it.
fn students(
    args: &Args,
    programs: &Path,
    chosen: &ProblemSet,
    builder: &Builder,
) -> Result<(Vec<KillTarget>, (Class, PathBuf))> {
    let (one, options) = (&chosen.problems[0], &args.killing);
    let ours =
        [&args.out, &one.problem.config].into_iter().flatten().chain([&one.problem.origin.given]);
    let download = Download::open(programs, &Vec::from_iter(ours.cloned()), one.settings.encoding)?;
    let (layout, pattern) = (options.layout, options.id_pattern.as_ref());
    let mut class = Class::list(vec![download], layout, pattern, &builder.extensions()?)?;
    let copies = class.unpack(&crate::cli::problems::claims(chosen)?)?;
    let mut targets = Vec::new();
    for student in &class.students {
        let source = match student.survey((0, &one.problem), builder, &options.entry) {
            Ok((source, _)) => Ok(source),
            Err(NoProgram::Unclear(why)) => Err(why),
            Err(NoProgram::NotHandedIn) => continue,
        };
        targets.push(KillTarget { name: student.id.clone(), source, is_right: None });
    }
    Ok((targets, (class, copies)))
}

fn exit(hardening: &Hardening) -> Result<Exit> {
    if let Some(suspicion) = &hardening.suspicion {
        let (agreeing, all) = (suspicion.case.rejects.len(), count(suspicion.voters, "program"));
        let cause = format!(
            "the reference is suspect: {agreeing} of {all} that pass today agree with each other, \
             and not with it"
        );
        return Err(Error::new(cause).advise(
            "work out the answer to the input above. If the reference is right, give \
             --trust-reference; if both are, the problem needs a checker",
        ));
    }
    let is_unjudged =
        hardening.programs.iter().any(|program| matches!(program.status, KillStatus::Unjudged(_)));
    Ok(if is_unjudged { Exit::Trouble } else { Exit::Passed })
}
