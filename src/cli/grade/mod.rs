//! `grader grade`: a class, from its download to its gradebook.

mod args;
mod intake;

use std::path::PathBuf;

pub use self::args::Args;
use super::overwrite::Guard;
use super::problems;
use super::{Exit, grades};
use crate::base::hash::Digest;
use crate::check;
use crate::error::{Error, Result};
use crate::grade::{Class, Grading, OutFolder, describe_assignment};
use crate::judge::schedule::Event;
use crate::judge::{Executor, Hidden, Judge};
use crate::problem::{ProblemLabel, ProblemSet};
use crate::results::{Assignment, ClassFacts, Part, ProblemResults, Results, SetFacts, Workflow};

use crate::base::text::nfc;
use crate::base::units::count;
use crate::report::terminal::{Console, audit, class as view};

pub fn main(args: &Args) -> Result<Exit> {
    let (mut class, chosen) = intake::list(args)?;
    crate::base::threads::start()?;
    let named = [args.grades.inputs(), args.submissions.clone()].concat();
    let guard = Guard::new(chosen.each(), named);
    let mut console = args.outputs.console(&chosen.settings.report, &guard)?;
    let is_excerpt = args.is_excerpt(&chosen);
    // Both are of the whole class, whoever is chosen from it.
    let assignment = assignment(args, &class, &chosen)?;
    let mut work = intake::submitted(&class, &chosen);
    let mut grades = args.wanted_grades(is_excerpt);
    (grades.same_assignment, grades.encoding) =
        (args.grades.same_assignment, chosen.settings.encoding);
    if !is_excerpt && !args.dry_run {
        let ids: Vec<_> = class.students.iter().map(|student| &*student.id).collect();
        args.grades.clone().in_folder(args.out()).check_folder(&guard, args.shard, &ids)?;
    }
    grades.check(&class, &chosen)?;
    if !args.fresh && !args.dry_run {
        grades.check_same_class(&class)?;
    }
    intake::choose(args, &mut class)?;
    work.push(class.unpack(&problems::claims(&chosen)?)?);
    intake::check_entries(args, &class, &chosen)?;
    if args.dry_run {
        return intake::show(args, &class, &chosen, &mut console);
    }

    chosen.problems.iter().try_for_each(|chosen| chosen.problem.require_cases())?;
    intake::export_sources(args, &class, &chosen, &guard, &mut console)?;
    let title = chosen.title();
    let folder = (!is_excerpt).then(|| OutFolder::open(args.out(), args.shard)).transpose()?;
    let executor = Executor::new(&chosen.settings, hidden(args, work, &chosen))?;
    let judges =
        chosen.problems.into_iter().map(|one| problems::judge(one, &executor, &mut console));
    let (labels, judges): (Vec<_>, Vec<_>) = judges.collect::<Result<_>>()?;
    let facts = ClassFacts {
        title,
        submissions: class.given(),
        layout: class.layout,
        late: chosen.settings.late.clone(),
        left_out: class.left_out(),
        excerpt: is_excerpt,
        assignment,
    };
    let session = Session { args, class: &class, labels: &labels, judges: &judges };
    let mut results = session.grade(chosen.set, facts, folder.as_ref(), &mut console)?;

    let exit = if args.student.is_empty() {
        grades.publish(folder, &mut results, &mut console)
    } else {
        console.print(&view::appeals(console.look, &chosen.settings.report, &results));
        Ok(grades::exit(&results))
    };
    args.outputs.write(&results)?;
    console.finish()?;
    exit
}

/// What is being graded, unless nothing is to be written. Fails if the out folder is another
/// assignment's.
fn assignment(args: &Args, class: &Class, chosen: &ProblemSet) -> Result<Option<Assignment>> {
    if args.dry_run || args.is_excerpt(chosen) {
        return Ok(None);
    }
    let problems: Vec<_> = chosen.problems.iter().map(|chosen| &chosen.problem).collect();
    problems.iter().try_for_each(|problem| problem.require_cases())?;
    let assignment = describe_assignment(&problems, class);
    if !args.grades.same_assignment {
        OutFolder::check_assignment(args.out(), &assignment)?;
    }
    Ok(Some(assignment))
}

/// Hides every problem, the students' `work`, and their grades from every program.
fn hidden(args: &Args, work: Vec<PathBuf>, chosen: &ProblemSet) -> Hidden {
    let secret = [work, args.grade_paths(), chosen.secrets.clone()].concat();
    Hidden { secret, private: args.submissions.clone() }
}

/// A class and its problems, ready to be graded.
struct Session<'a> {
    args: &'a Args,
    class: &'a Class,
    labels: &'a [ProblemLabel],
    judges: &'a [Judge],
}

impl Session<'_> {
    /// Checks the cases and judges the students. Without a `folder`, all is run anew and nothing kept.
    fn grade(
        &self,
        set: Option<SetFacts>,
        facts: ClassFacts,
        folder: Option<&OutFolder>,
        console: &mut Console,
    ) -> Result<Results> {
        let Self { args, class, labels, judges } = *self;
        let mut all = Results::new(set, self.blank_results(&facts)?);
        all.class = Some(facts);
        let cases = judges[0].problem.selected.len();
        console.print(&view::header(console.look, &all, class.students.len(), cases));
        console.print(&view::left_out(console.look, class));

        let cache = folder.map(|folder| folder.result_cache(args.fresh)).transpose()?;
        let accepted =
            args.accept_doubtful.as_ref().map(|ids| Vec::from_iter(ids.iter().map(|id| nfc(id))));
        let grading = Grading {
            class,
            entries: &args.entry,
            cache: cache.as_ref(),
            accepted: accepted.as_deref(),
        };
        if folder.is_some() {
            check_cases(&grading, judges, &mut all.problems, console)?;
        }
        judges.iter().try_for_each(|judge| judge.problem.require_regular(false))?;
        grading.run(judges, &mut all.problems, &mut |event| {
            if let Event::Progress { done, total } = event {
                console.progress(done, total, "cases");
            }
        })?;
        console.end_progress();
        let complete = !judges[0].executor.is_cancelled();
        cache.map_or(Ok(()), |cache| cache.close(complete))?;

        for ((results, judge), label) in all.problems.iter_mut().zip(judges).zip(labels) {
            for student in &mut results.submissions {
                student.repeat = Some(args.to_repeat(&student.id, label));
            }
            (results.replays, results.complete) = (judge.replays(&results.submissions), complete);
        }
        all.keep_code();
        all.compute_totals();
        Ok(all)
    }

    fn blank_results(&self, facts: &ClassFacts) -> Result<Vec<ProblemResults>> {
        let mut problems = Vec::new();
        for (judge, label) in self.judges.iter().zip(self.labels) {
            let isolation = judge.executor.sandbox.isolation()?;
            let mut results = label.put_on(judge.results(Workflow::Grade, isolation));
            if let Some((shard, assignment)) = self.args.shard.zip(facts.assignment.as_ref()) {
                let (problem, subject) = (judge.problem_identity()?, Digest::of(&assignment.work));
                results.shard =
                    Some(Part { shard, problem, subject: subject.to_string(), clues: None });
            }
            problems.push(results);
        }
        Ok(problems)
    }
}

/// Fails, once all problems are checked, if the cases of any have an error.
fn check_cases(
    grading: &Grading,
    judges: &[Judge],
    problems: &mut [ProblemResults],
    console: &mut Console,
) -> Result<()> {
    for (judge, results) in judges.iter().zip(&mut *problems) {
        let mut progress = |done, all| console.progress(done, all, "checks");
        results.findings = grading.checked(judge, || check::preflight(judge, &mut progress))?;
        console.end_progress();
        console.print(&audit::findings(console.look, &results.findings));
    }
    match check::errors(problems.iter().flat_map(|results| &results.findings)) {
        0 => Ok(()),
        errors => {
            let cause = format!("nobody was graded: the cases have {}", count(errors, "error"));
            Err(Error::new(cause).advise("fix them, and run the same command again"))
        }
    }
}
