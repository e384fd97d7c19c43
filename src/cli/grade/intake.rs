//! Which students a `grade` is about, told apart from the teacher's files that lie among them.

use std::path::PathBuf;

use super::Args;
use crate::class::{Class, Download};
use crate::cli::Exit;
use crate::error::{Error, Result};
use crate::problem::{Problem, Settings, is_same, is_within};
use crate::program::{Builder, Options};
use crate::report::terminal::{Console, class as view};
use crate::text::nfc;

/// Lists the students, and loads the problem without reading a config of theirs.
pub fn list(args: &Args) -> Result<(Class, Settings, Problem)> {
    if is_same(args.out(), &args.submissions) {
        return Err(Error::new("the grades would be written among the submissions")
            .in_file(args.out())
            .advise("choose another folder with --out"));
    }
    let mut ours = args.grade_paths();
    ours.extend([&args.flags.cases, &args.flags.config].into_iter().flatten().cloned());
    let open = |ours: &[PathBuf], encoding| Download::open(&args.submissions, ours, encoding);
    let load =
        |download: &Download| args.flags.load(|overrides| overrides.submissions = download.paths());
    let mut download = open(&ours, args.flags.encoding)?;
    let (mut settings, mut problem) = load(&download)?;
    // Only now is it known where the config keeps the cases, which may be among the students, and
    // what it says of the names' encoding.
    let holds_cases = download.paths().iter().any(|path| is_within(&problem.given, path));
    if holds_cases || settings.encoding != args.flags.encoding {
        ours.push(problem.given.clone());
        download = open(&ours, settings.encoding)?;
        (settings, problem) = load(&download)?;
    }
    let builder = Builder::new(&settings.languages, Options::default());
    Ok((Class::list(download, args.layout, &builder.extensions()?)?, settings, problem))
}

/// The paths that hold the students' work: their whole folder, unless the problem is in it too.
pub fn submitted(class: &Class, problem: &Problem) -> Vec<PathBuf> {
    let download = &class.download;
    if is_within(&problem.given, &download.given) {
        return download.paths();
    }
    vec![download.given.clone()]
}

/// Keeps the students of `--student` or `--shard`.
pub fn choose(args: &Args, class: &mut Class) -> Result<()> {
    let chosen: Vec<_> = args.student.iter().map(|id| nfc(id)).collect();
    let is_unknown = |id: &&String| class.students.iter().all(|student| student.id != **id);
    if let Some(id) = chosen.iter().find(is_unknown) {
        let error = Error::new(format_args!("no student has the id `{id}`"));
        return Err(error.in_file(&args.submissions).advise("--dry-run lists the ids"));
    }
    class.students.retain(|student| {
        (chosen.is_empty() || chosen.contains(&student.id))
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
    let options = Options { encoding: settings.encoding, ..Options::default() };
    let builder = Builder::new(&settings.languages, options);
    builder.language_names()?;
    let surveys = class.students.iter().map(|it| it.survey(problem, &builder, &args.entry));
    let surveys: Vec<_> = surveys.map(|found| found.map(|(_, survey)| survey)).collect();
    console.print(&view::intake(console.look, class, &surveys));
    console.finish()?;
    let is_clear = surveys.iter().all(|found| found.as_ref().is_ok_and(|it| it.provenance.is_ok()));
    Ok(if is_clear { Exit::Passed } else { Exit::Trouble })
}
