//! Which students a `grade` is about, told apart from the teacher's files that lie among them.

use std::path::PathBuf;

use super::Args;
use crate::class::Class;
use crate::cli::Exit;
use crate::error::{Error, Result};
use crate::problem::{Problem, Settings, is_same, is_within};
use crate::program::Builder;
use crate::report::terminal::{Console, class as view};

/// Lists the students, and loads the problem without reading a config of theirs.
pub fn list(args: &Args) -> Result<(Class, Settings, Problem)> {
    if is_same(args.out(), &args.submissions) {
        return Err(Error::new("the grades would be written among the submissions")
            .in_file(args.out())
            .advise("choose another folder with --out"));
    }
    let mut ours = args.grade_paths();
    ours.extend([&args.flags.cases, &args.flags.config].into_iter().flatten().cloned());
    let load = |ours: &[PathBuf]| {
        let class = Class::list(&args.submissions, args.layout, ours)?;
        let (settings, problem) =
            args.flags.load(|overrides| overrides.submissions = class.paths())?;
        Ok((class, settings, problem))
    };
    let (class, settings, problem) = load(&ours)?;
    // Only now is it known where the config keeps the cases, which may be among the students.
    if !class.paths().iter().any(|path| is_within(&problem.given, path)) {
        return Ok((class, settings, problem));
    }
    ours.push(problem.given.clone());
    load(&ours)
}

/// The paths that hold the students' work: their whole folder, unless the problem is in it too.
pub fn submitted(class: &Class, problem: &Problem) -> Vec<PathBuf> {
    if is_within(&problem.given, &class.given) { class.paths() } else { vec![class.given.clone()] }
}

/// Keeps the students of `--student` or `--shard`.
pub fn choose(args: &Args, class: &mut Class) -> Result<()> {
    let is_unknown = |id: &&String| class.students.iter().all(|student| student.id != **id);
    if let Some(id) = args.student.iter().find(is_unknown) {
        let error = Error::new(format_args!("no student has the id `{id}`"));
        return Err(error.in_file(&args.submissions).advise("--dry-run lists the ids"));
    }
    class.students.retain(|student| {
        (args.student.is_empty() || args.student.contains(&student.id))
            && args.shard.is_none_or(|shard| shard.holds(student.id.as_bytes()))
    });
    Ok(())
}

/// All that `--dry-run` does.
pub fn show(
    args: &Args,
    class: &Class,
    settings: &Settings,
    problem: &Problem,
    console: &mut Console,
) -> Result<Exit> {
    let builder = Builder::new(&settings.languages, Default::default());
    builder.language_names()?;
    let surveys = class.students.iter().map(|it| it.survey(problem, &builder, &args.entry));
    let surveys: Vec<_> = surveys.map(|found| found.map(|(_, survey)| survey)).collect();
    console.print(&view::intake(console.look, class, &surveys));
    console.finish()?;
    let is_clear = surveys.iter().all(|found| found.as_ref().is_ok_and(|it| it.provenance.is_ok()));
    Ok(if is_clear { Exit::Passed } else { Exit::Trouble })
}
