//! `grader grade`: a class, from its download to its gradebook.

mod args;
mod intake;

use std::path::PathBuf;

pub use self::args::Args;
use super::{Exit, grades};
use crate::audit;
use crate::class::{Class, Grading, OutFolder, Triage, check_entries, describe_assignment};
use crate::error::{Error, Result};
use crate::hash::Digest;
use crate::judge::schedule::Event;
use crate::judge::{ClassFacts, Judge, Options, Part, Results, Workflow};
use crate::problem::Problem;
use crate::process::stop;
use crate::program::Builder;
use crate::report::terminal::{Console, check, class as view};
use crate::results::Assignment;
use crate::units::count;

pub fn main(args: &Args) -> Result<Exit> {
    let (mut class, settings, problem) = intake::list(args)?;
    let mut console = args.outputs.console(&settings.report)?;
    // Both are of the whole class, whoever is chosen from it.
    let assignment = assignment(args, &class, &problem)?;
    let mut work = intake::submitted(&class, &problem);
    let mut grades = args.wanted_grades();
    grades.same_assignment = args.grades.same_assignment;
    grades.encoding = settings.encoding;
    grades.check(&class)?;
    if !args.fresh && !args.dry_run {
        grades.check_same_class(&class)?;
    }
    intake::choose(args, &mut class)?;
    work.push(class.unpack()?);
    if class.students.len() == class.size {
        let builder = Builder::new(&settings.languages, Default::default());
        check_entries(&class.students, &problem, &builder, &args.entry)?;
    }
    if args.dry_run {
        return intake::show(args, &class, &settings, &problem, &mut console);
    }

    problem.require_cases()?;
    let folder =
        (!args.is_excerpt()).then(|| OutFolder::open(args.out(), args.shard)).transpose()?;
    let judge = Judge::new(problem, &settings, options(args, work))?;
    let mut results = blank_results(args, &judge, &class, assignment)?;
    let (look, cases) = (console.look, judge.problem.selected.len());
    console.print(&view::header(look, &results, class.students.len(), cases));
    console.print(&view::left_out(look, &class));

    grade(args, &judge, &class, folder.as_ref(), &mut results, &mut console)?;
    let exit = if args.student.is_empty() {
        grades.publish(folder, &mut results, &mut console)
    } else {
        console.print(&view::appeals(look, &settings.report, &results));
        Ok(grades::exit(&Triage::of(&results)))
    };
    args.outputs.write(&results)?;
    console.finish()?;
    exit
}

/// What is being graded, unless nothing is to be written. Fails if the out folder is another
/// assignment's.
fn assignment(args: &Args, class: &Class, problem: &Problem) -> Result<Option<Assignment>> {
    if args.dry_run || args.is_excerpt() {
        return Ok(None);
    }
    problem.require_cases()?;
    let assignment = describe_assignment(&[problem], class);
    if !args.grades.same_assignment {
        OutFolder::check_assignment(args.out(), &assignment)?;
    }
    Ok(Some(assignment))
}

/// Hides the students' `work`, and their grades, from every program.
fn options(args: &Args, work: Vec<PathBuf>) -> Options {
    let (secret, private) = ([work, args.grade_paths()].concat(), vec![args.submissions.clone()]);
    Options { secret, private }
}

fn blank_results(
    args: &Args,
    judge: &Judge,
    class: &Class,
    assignment: Option<Assignment>,
) -> Result<Results> {
    let mut results = judge.results(Workflow::Grade, judge.sandbox.isolation()?);
    let (submissions, excerpt) = (args.submissions.as_path().into(), args.is_excerpt());
    if let Some((shard, assignment)) = args.shard.zip(assignment.as_ref()) {
        let subject = Digest::of(&assignment.work).to_string();
        results.shard =
            Some(Part { shard, problem: judge.problem_identity()?, subject, clues: None });
    }
    results.class = Some(ClassFacts { submissions, layout: class.layout, excerpt, assignment });
    Ok(results)
}

/// Checks the cases and judges the students. Without a `folder`, all is run anew and nothing kept.
fn grade(
    args: &Args,
    judge: &Judge,
    class: &Class,
    folder: Option<&OutFolder>,
    results: &mut Results,
    console: &mut Console,
) -> Result<()> {
    let cache = folder.map(|folder| folder.result_cache(args.fresh)).transpose()?;
    let (entries, doubts_accepted) = (&args.entry[..], args.accept_doubtful);
    let grading = Grading { class, entries, cache: cache.as_ref(), doubts_accepted };
    if folder.is_some() {
        let mut progress = |done, all| console.progress(done, all, "checks");
        results.findings = grading.checked(judge, || audit::preflight(judge, &mut progress))?;
        console.end_progress();
        console.print(&check::findings(console.look, &results.findings));
    }
    let errors = audit::errors(&results.findings);
    if errors > 0 {
        let cause = format!("nobody was graded: the cases have {}", count(errors, "error"));
        return Err(Error::new(cause).advise("mend them, and run the same command again"));
    }
    judge.problem.require_regular(false)?;
    grading.run(std::slice::from_ref(judge), std::slice::from_mut(results), &mut |event| {
        if let Event::Progress { done, total } = event {
            console.progress(done, total, "cases");
        }
    })?;
    console.end_progress();
    cache.map_or(Ok(()), |cache| cache.close(stop::requested().is_none()))?;
    for student in &mut results.submissions {
        student.repeat = Some(args.to_repeat(&student.id));
    }
    results.replays = judge.replays(&results.submissions);
    results.complete = stop::requested().is_none();
    Ok(())
}
