//! Which students a `grade` is about, told apart from the teacher's files that lie among them.

use std::path::PathBuf;

use super::Args;
use crate::base::text::nfc;
use crate::cli::Exit;
use crate::cli::overwrite::Guard;
use crate::error::{Error, Result};
use crate::grade::{Class, Download, NoProgram};
use crate::problem::{Member, ProblemSet, is_same, is_within};
use crate::program::{BuildOptions, Builder};
use crate::report::sources::{self, Work};
use crate::report::terminal::{Console, class as view, fact};

/// Lists the students, and loads the problem without reading a config of theirs.
pub fn list(args: &Args) -> Result<(Class, ProblemSet)> {
    if args.submissions.iter().any(|download| is_same(args.out(), download)) {
        return Err(Error::new("the grades would be written among the submissions")
            .in_file(args.out())
            .advise("choose another folder with --out"));
    }
    let mut ours = args.grade_paths();
    ours.extend([&args.flags.cases, &args.flags.config].into_iter().flatten().cloned());
    let open = |ours: &[PathBuf], encoding| -> Result<Vec<_>> {
        let open_one = |given: &PathBuf| {
            // One download may lie in the folder of another.
            let others = args.submissions.iter().filter(|other| !is_same(other, given));
            Download::open(given, &Vec::from_iter(ours.iter().chain(others).cloned()), encoding)
        };
        args.submissions.iter().map(open_one).collect()
    };
    let paths = |downloads: &[Download]| Vec::from_iter(downloads.iter().flat_map(Download::paths));
    let load = |downloads: &[Download]| {
        args.flags.load_all(|request| request.submissions = paths(downloads))?.all()
    };
    let mut downloads = open(&ours, args.flags.keys.encoding)?;
    let mut chosen = load(&downloads)?;
    // Only now is it known where the config keeps the cases, which may be among the students, and
    // what it says of the names' encoding.
    let paths = paths(&downloads);
    let holds_cases = cases(&chosen).any(|cases| paths.iter().any(|path| is_within(cases, path)));
    if holds_cases || chosen.settings.encoding != args.flags.keys.encoding {
        ours.extend(cases(&chosen).cloned());
        downloads = open(&ours, chosen.settings.encoding)?;
        chosen = load(&downloads)?;
    }
    let has_own_deadline = |one: &&Member| one.settings.late != chosen.settings.late;
    let mut with_deadline = chosen.problems.iter().filter(|one| one.settings.late.is_some());
    if let Some(one) = with_deadline.find(has_own_deadline) {
        let error = Error::new("this problem has a [late] of its own").in_file(&one.path);
        return Err(error.advise("move it to the config of the set"));
    }
    let extensions = chosen.extensions()?;
    let extensions: Vec<_> = extensions.iter().map(String::as_str).collect();
    Ok((Class::list(downloads, args.layout, args.id_pattern.as_ref(), &extensions)?, chosen))
}

/// Where each problem lies.
fn cases(chosen: &ProblemSet) -> impl Iterator<Item = &PathBuf> {
    chosen.problems.iter().map(|one| &one.problem.origin.given)
}

/// Fails on an `--entry` that cannot be meant. Only a whole class can tell that nobody has it.
pub fn check_entries(args: &Args, class: &Class, chosen: &ProblemSet) -> Result<()> {
    chosen.allow_entry(!args.entry.is_empty())?;
    if class.students.len() < class.size {
        return Ok(());
    }
    let only = &chosen.problems[0];
    let builder = Builder::new(&only.settings.languages, BuildOptions::default());
    crate::grade::check_entries(&class.students, &only.problem, &builder, &args.entry)
}

/// The paths that hold the students' work: their whole folder, unless the problem is in it too.
pub fn submitted(class: &Class, chosen: &ProblemSet) -> Vec<PathBuf> {
    let paths = |download: &Download| {
        if cases(chosen).any(|cases| is_within(cases, &download.given)) {
            return download.paths();
        }
        vec![download.given.clone()]
    };
    class.downloads.iter().flat_map(paths).collect()
}

/// Keeps the students of `--student` or `--shard`.
pub fn choose(args: &Args, class: &mut Class) -> Result<()> {
    let chosen: Vec<_> = args.student.iter().map(|id| nfc(id)).collect();
    let is_unknown = |id: &&String| class.students.iter().all(|student| student.id != **id);
    let accepted: Vec<_> = args.accept_doubtful.iter().flatten().map(|id| nfc(id)).collect();
    if let Some(id) = chosen.iter().chain(&accepted).find(is_unknown) {
        let error = Error::new(format_args!("no student has the id `{id}`"));
        return Err(error.in_file(&args.submissions[0]).advise("--dry-run lists the ids"));
    }
    class.students.retain(|student| {
        (chosen.is_empty() || chosen.contains(&student.id))
            && args.shard.is_none_or(|shard| shard.holds(student.id.as_bytes()))
    });
    Ok(())
}

/// Writes each student's own code, if that was asked for.
pub fn export_sources(
    args: &Args,
    class: &Class,
    chosen: &ProblemSet,
    guard: &Guard,
    console: &mut Console,
) -> Result<()> {
    let Some(folder) = &args.export_sources else { return Ok(()) };
    let mut all = Vec::new();
    for (index, one) in chosen.problems.iter().enumerate() {
        let options = BuildOptions { encoding: one.settings.encoding, ..BuildOptions::default() };
        let builder = Builder::new(&one.settings.languages, options);
        let problem = one.label.name.as_deref().unwrap_or_default();
        for (number, student) in class.students.iter().enumerate() {
            // Whoever has no files that can be read needs review, and is listed for that.
            let Ok(work) = student.work_on(index) else { continue };
            let files = builder.own_code(&one.problem.submission(work)).unwrap_or_default();
            all.push(Work { problem, student: number, files });
        }
    }
    let ids: Vec<_> = class.students.iter().map(|student| student.id.as_str()).collect();
    let files = sources::files(&ids, &all);
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_path()).collect();
    sources::write(folder, &guard.exported_sources(folder, &names)?, &files)?;
    let files = crate::base::units::count(files.len(), "source file");
    console.print(&fact(console.look, "exported", &format!("{files} to {}", folder.display())));
    Ok(())
}

/// All that `--dry-run` does.
pub fn show(
    args: &Args,
    class: &Class,
    chosen: &ProblemSet,
    console: &mut Console,
) -> Result<Exit> {
    let mut surveys: Vec<Vec<_>> = class.students.iter().map(|_| Vec::new()).collect();
    let mut is_clear = true;
    for (index, one) in chosen.problems.iter().enumerate() {
        let builder = Builder::new(&one.settings.languages, Default::default());
        for (student, own) in class.students.iter().zip(&mut surveys) {
            let found = student.survey((index, &one.problem), &builder, &args.entry);
            is_clear &= match &found {
                Ok((_, survey)) => survey.provenance.is_ok(),
                Err(NoProgram::NotHandedIn) => student.stray_files().is_empty(),
                Err(NoProgram::Unclear(_)) => false,
            };
            own.push(found.map(|(_, survey)| survey));
        }
    }
    console.print(&view::intake(console.look, class, &chosen.names(), &surveys));
    console.finish()?;
    Ok(if is_clear { Exit::Passed } else { Exit::Trouble })
}
