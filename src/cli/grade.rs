//! `grader grade`: a class, from its download to its gradebook.

use std::path::{Path, PathBuf};

use super::Exit;
use super::flags::Flags;
use super::outputs::Outputs;
use super::subject::as_argument;
use crate::audit;
use crate::class::{Adjustments, Class, Grading, OutFolder, Roster, Triage};
use crate::error::{Error, Result};
use crate::judge::{ClassFacts, Judge, Layout, Part, Repeat, Results, Severity, Shard, Workflow};
use crate::problem::Problem;
use crate::process::stop;
use crate::program::Builder;
use crate::report::terminal::{Console, check, class as view, field};
use crate::report::{escape, feedback, gradebook, html, json};
use crate::text::Raw;
use crate::units::count;

const GRADEBOOK: &str = "gradebook.csv";
const ROSTER: &str = "roster.csv";

const EXAMPLES: &str = "\
Examples:
  grader grade submissions.zip --dry-run              See who has what
  grader grade submissions.zip                        Grade into ./grades; again, to regrade or resume
  grader grade submissions.zip --roster export.csv    Also fill in the LMS's own sheet
  grader grade submissions.zip --student s07 --only sample/1     Look into an appeal

Exit codes: 0 everyone was graded, 2 someone needs a person or the set-up is at fault";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folder or zip with one file, folder or zip for each student, such as an LMS's download
    submissions: PathBuf,
    /// Show who has which files, and build, run and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Reuse no result of an earlier grading
    #[arg(long)]
    fresh: bool,
    /// Run only this student and show their failures, leaving the grades alone; may be repeated
    #[arg(long, value_name = "ID")]
    student: Vec<String>,
    /// The file that starts a program, where several could; may be repeated
    #[arg(long, value_name = "FILE")]
    entry: Vec<String>,
    /// How the submissions are named [default: told from the names]
    #[arg(long, value_name = "NAME")]
    layout: Option<Layout>,
    /// Grade only part K of N of the students; `grader report --out` merges the parts
    #[arg(long, value_name = "K/N", conflicts_with_all = ["student", "only", "roster", "adjustments"])]
    shard: Option<Shard>,
    #[command(flatten)]
    grades: Grades,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    outputs: Outputs,
}

/// Where a class's grades go, and what is added to them on the way.
#[derive(Debug, Default, Clone, clap::Args)]
pub(super) struct Grades {
    /// Folder for the gradebook, the page and the feedback [default for `grade`: grades]
    #[arg(long, value_name = "DIR", help_heading = "Grades")]
    pub out: Option<PathBuf>,
    /// Canvas gradebook or Moodle grading worksheet, to be filled in as roster.csv
    #[arg(long, value_name = "FILE", help_heading = "Grades")]
    roster: Option<PathBuf>,
    /// The roster's column for the scores [default: its one assignment, or Grade]
    #[arg(long, value_name = "TITLE", requires = "roster", help_heading = "Grades")]
    column: Option<String>,
    /// CSV of id, points and comment to add to scores [default: adjustments.csv in --out]
    #[arg(long, value_name = "FILE", help_heading = "Grades")]
    adjustments: Option<PathBuf>,
}

pub fn main(args: &Args) -> Result<Exit> {
    let out = args.grades.out.clone().unwrap_or("grades".into());
    let is_excerpt = !(args.student.is_empty() && args.flags.only.is_empty());
    let (mut class, problem) = take_in(args, &out)?;
    let mut console = args.outputs.console(&problem.report)?;
    let grades = match is_excerpt || args.shard.is_some() {
        true => Grades::default(),
        false => Grades { out: Some(out.clone()), ..args.grades.clone() },
    };
    grades.check(&class)?;
    let submitted = submitted(&class, &problem);
    let identity = args.shard.map(|shard| (shard, class.identity()));
    choose_students(args, &mut class)?;
    let copies = class.unpack()?;
    if args.dry_run {
        return show_intake(args, &class, &problem, &mut console);
    }

    problem.require_cases()?;
    let folder = (!is_excerpt).then(|| OutFolder::open(&out, args.shard)).transpose()?;
    let mut options = args.flags.options();
    options.secret = [submitted, vec![copies, out]].concat();
    options.private.push(args.submissions.clone());
    options.secret.extend(args.outputs.paths().into_iter().chain(args.grades.inputs()));
    let judge = Judge::new(problem, options)?;
    let mut results = judge.results(Workflow::Grade, judge.sandbox.isolation()?);
    let submissions = args.submissions.as_path().into();
    results.class = Some(ClassFacts { submissions, layout: class.layout, excerpt: is_excerpt });
    if let Some((shard, subject)) = identity {
        results.shard =
            Some(Part { shard, problem: judge.problem_identity()?, subject, clues: None });
    }
    let (look, cases) = (console.look, judge.problem.selected.len());
    console.print(&view::header(look, &results, class.students.len(), cases));
    console.print(&view::left_out(look, &class));

    grade(args, &judge, &class, folder.as_ref(), &mut results, &mut console)?;
    let exit = if args.student.is_empty() {
        publish(&grades, folder, &mut results, &mut console)
    } else {
        console.print(&view::appeals(look, &judge.problem.report, &results));
        Ok(exit(&Triage::of(&results)))
    };
    args.outputs.write(&results)?;
    console.finish()?;
    exit
}

/// Lists the students, and loads the problem without reading a config of theirs.
fn take_in(args: &Args, out: &Path) -> Result<(Class, Problem)> {
    if out.canonicalize().is_ok_and(|out| args.submissions.canonicalize().is_ok_and(|it| it == out))
    {
        let error = Error::new("the grades would be written among the submissions").in_file(out);
        return Err(error.advise("choose another folder with --out"));
    }
    let mut ours = [args.outputs.paths(), args.grades.inputs(), vec![out.into()]].concat();
    ours.extend([&args.flags.cases, &args.flags.config].into_iter().flatten().cloned());
    let load = |ours: &[PathBuf]| {
        let class = Class::list(&args.submissions, args.layout, ours)?;
        let problem = args.flags.load(|overrides| overrides.submissions = class.paths())?;
        Ok((class, problem))
    };
    let (class, problem) = load(&ours)?;
    // Only now is it known where the config keeps the cases, which may be among the students.
    let cases = problem.given.canonicalize().unwrap_or_default();
    if !class.paths().iter().flat_map(|path| path.canonicalize()).any(|it| cases.starts_with(it)) {
        return Ok((class, problem));
    }
    ours.push(cases);
    load(&ours)
}

/// The paths that hold the students' work: their whole folder, unless the problem is in it too.
fn submitted(class: &Class, problem: &Problem) -> Vec<PathBuf> {
    let paths = class.given.canonicalize().ok().zip(problem.given.canonicalize().ok());
    match paths.is_some_and(|(folder, cases)| cases.starts_with(folder)) {
        true => class.paths(),
        false => vec![class.given.clone()],
    }
}

fn choose_students(args: &Args, class: &mut Class) -> Result<()> {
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

fn show_intake(
    args: &Args,
    class: &Class,
    problem: &Problem,
    console: &mut Console,
) -> Result<Exit> {
    let builder = Builder::new(&problem.languages, Default::default());
    builder.language_names()?;
    let surveys = class.students.iter().map(|it| it.survey(problem, &builder, &args.entry));
    let surveys: Vec<_> = surveys.map(|found| found.map(|(_, survey)| survey)).collect();
    console.print(&view::intake(console.look, class, &surveys));
    console.finish()?;
    let is_clear = surveys.iter().all(|found| found.as_ref().is_ok_and(|it| it.provenance.is_ok()));
    Ok(if is_clear { Exit::Passed } else { Exit::Trouble })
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
    let journal = folder.map(|folder| folder.journal(args.fresh)).transpose()?;
    let mut grading = Grading::new(judge, class, &args.entry, journal)?;
    if folder.is_some() {
        let mut progress = |done, all| console.progress(done, all, "checks");
        results.findings = grading.checked(|| audit::preflight(judge, &mut progress))?;
        console.end_progress();
        console.print(&check::findings(console.look, &results.findings));
    }
    let errors = results.findings.iter().filter(|it| it.severity == Severity::Error).count();
    if errors > 0 {
        let cause = format!("nobody was graded: the cases have {}", count(errors, "error"));
        return Err(Error::new(cause).advise("mend them, and run the same command again"));
    }
    judge.problem.require_regular(false)?;
    results.submissions = grading.run(|done, all| console.progress(done, all, "cases"))?;
    console.end_progress();
    for student in &mut results.submissions {
        student.repeat = Some(args.to_repeat(&student.id));
    }
    results.replays = judge.replays(&results.submissions);
    results.complete = stop::requested().is_none();
    Ok(())
}

/// Adjusts a class's scores, writes its files if there is an out folder, and prints its triage.
///
/// `held` is that folder, if the caller has already opened it. Adjustments replace those that the
/// results have. Only the finished results of a whole class get a gradebook.
pub(super) fn publish(
    grades: &Grades,
    held: Option<OutFolder>,
    results: &mut Results,
    console: &mut Console,
) -> Result<Exit> {
    let (look, elapsed) = (console.look, held.as_ref().map(|_| console.elapsed()));
    let is_excerpt = results.class.as_ref().is_some_and(|class| class.excerpt);
    if let (Some(out), true) = (&grades.out, is_excerpt) {
        let error = Error::new("these results are of only some students or cases").in_file(out);
        return Err(error.advise("grade without --only and --student to get a gradebook"));
    }
    let mut closing = String::new();
    if let Some((path, adjustments)) = grades.read_adjustments()? {
        adjustments.apply(&mut results.submissions)?;
        closing += &view::adjusted(look, &path, results);
    }
    let roster = grades.read_roster()?;
    let open = || grades.out.as_deref().map(|out| OutFolder::open(out, None));
    closing += &match held.map(Ok).or_else(open).transpose()? {
        Some(folder) => write_folder(&folder, roster.as_ref(), results, console)?,
        None if is_excerpt => {
            field(look, "note", "with --only there are no scores, and no gradebook")
        }
        None => String::new(),
    };
    let triage = Triage::of(results);
    console.print(&if results.complete {
        view::triage(look, results, &triage)
    } else {
        "\n".into()
    });
    console.print(&(closing + &view::summary(look, results, &triage, elapsed)));
    Ok(if results.complete { exit(&triage) } else { Exit::Trouble })
}

/// Returns the lines that say what was written.
fn write_folder(
    folder: &OutFolder,
    roster: Option<&Roster>,
    results: &mut Results,
    console: &Console,
) -> Result<String> {
    let (look, results_name) = (console.look, folder.results_name());
    let wrote = |what: &str| {
        let path = escape::terminal(folder.path.as_os_str().as_encoded_bytes());
        field(look, "wrote", &format!("in {path}: {results_name}{what}"))
    };
    if !results.complete || results.shard.is_some() {
        folder.write(&results_name, |out| json::write(results, out))?;
        return Ok(wrote(match results.complete {
            true => "; `grader report --out` makes the gradebook from all shards",
            false => ", but no gradebook; the same command, without --fresh, resumes",
        }));
    }
    let mut ledger = folder.ledger();
    ledger.note_scores(&mut results.submissions);
    let filled = roster.map(|roster| roster.fill(results));
    folder.write(&results_name, |out| json::write(results, out))?;
    ledger.write(GRADEBOOK, |out| gradebook::write(results, out))?;
    if let Some(filled) = &filled {
        ledger.write(ROSTER, |out| gradebook::write_roster(filled, out))?;
    }
    let students = &results.submissions;
    for (student, name) in students.iter().zip(feedback::file_names(students)) {
        ledger.write(&format!("feedback/{name}"), |out| feedback::write(student, out))?;
    }
    let kept = view::set_aside(look, &ledger.close()?);
    folder.write("report.html", |out| html::write(results, out))?;
    let roster = filled.as_ref().map(|_| format!(", {ROSTER}")).unwrap_or_default();
    let filled = filled.map(|filled| view::roster(look, &filled)).unwrap_or_default();
    Ok(filled + &kept + &wrote(&format!(", {GRADEBOOK}{roster}, report.html, feedback/")))
}

fn exit(triage: &Triage) -> Exit {
    if triage.need_a_person.is_empty() { Exit::Passed } else { Exit::Trouble }
}

impl Args {
    fn to_repeat(&self, id: &str) -> Repeat {
        let mut before = self.flags.to_repeat();
        before.splice(1..2, ["grade".into(), as_argument(&self.submissions)]);
        let layout = self.layout.map(|layout| format!("{layout:?}").to_lowercase());
        let entries = self.entry.iter().map(|entry| ("--entry", entry.as_str()));
        let layout = layout.as_deref().map(|layout| ("--layout", layout));
        for (flag, value) in entries.chain(layout).chain([("--student", id)]) {
            match value.starts_with('-') {
                true => before.push(Raw(format!("{flag}={value}").into_bytes())),
                false => before.extend([flag.into(), value.into()]),
            }
        }
        Repeat { before, after: Vec::new() }
    }
}

impl Grades {
    fn inputs(&self) -> Vec<PathBuf> {
        self.roster.iter().chain(&self.adjustments).cloned().collect()
    }

    /// Finds a fault in the teacher's files before the class is run, rather than after.
    fn check(&self, class: &Class) -> Result<()> {
        self.read_roster()?;
        let ids: Vec<_> = class.students.iter().map(|student| &*student.id).collect();
        self.read_adjustments()?.map_or(Ok(()), |(_, adjustments)| adjustments.check(&ids))
    }

    fn read_adjustments(&self) -> Result<Option<(PathBuf, Adjustments)>> {
        let usual = self.out.as_ref().map(|out| out.join(Adjustments::NAME));
        let here = Path::new(Adjustments::NAME);
        match self.adjustments.clone().or(usual.clone().filter(|path| path.exists())) {
            Some(path) => Ok(Some((path.clone(), Adjustments::read(&path)?))),
            None => match usual.filter(|_| here.exists()) {
                // It may be for another assignment, and scores without it may be wrong too.
                Some(usual) => Err(Error::new("it is not clear whether this is for these grades")
                    .in_file(here)
                    .advise(format_args!(
                        "move it to {}, or name it with --adjustments; --adjustments /dev/null applies none",
                        usual.display()
                    ))),
                None => Ok(None),
            },
        }
    }

    fn read_roster(&self) -> Result<Option<Roster>> {
        let Some(path) = &self.roster else { return Ok(None) };
        let out = self.out.as_ref().ok_or_else(|| {
            Error::new("the roster has no folder to be written to").advise("name one with --out")
        })?;
        let mut written =
            [GRADEBOOK, ROSTER].into_iter().flat_map(|it| out.join(it).canonicalize());
        if path.canonicalize().is_ok_and(|path| written.any(|file| file == path)) {
            let error = Error::new("the grades would be written over this file").in_file(path);
            return Err(error.advise("keep the LMS's export under another name"));
        }
        Roster::read(path, self.column.as_deref()).map(Some)
    }
}
