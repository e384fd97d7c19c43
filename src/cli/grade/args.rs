//! The arguments of `grader grade`.

use std::path::{Path, PathBuf};

use crate::base::text::ByteString;
use crate::cli::flags::{Flags, as_argument};
use crate::cli::grades::Grades;
use crate::cli::outputs::Outputs;
use crate::grade::IdPattern;
use crate::problem::{ProblemLabel, ProblemSet};
use crate::results::{Layout, Repeat, Shard};

const EXAMPLES: &str = "\
Examples:
  grader grade submissions.zip --dry-run              See who has what
  grader grade submissions.zip                        Grade into ./grades; again, to regrade or resume
  grader grade submissions.zip --roster export.csv    Also fill in the LMS's own sheet
  grader grade submissions.zip --student s07 --only sample/1     Look into an appeal

Exit codes: 0 everyone was graded, 2 someone needs review, a grade will not reach the LMS,
or the set-up is at fault";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("only", |only| only.conflicts_with_all(["roster", "adjustments"])))]
#[command(mut_arg("exclude", |exclude| exclude.conflicts_with_all(["roster", "adjustments"])))]
pub struct Args {
    /// Folder or zip with one file, folder or zip for each student, such as an LMS's download.
    /// Of several, the last that has a student's work counts
    #[arg(required = true)]
    pub(super) submissions: Vec<PathBuf>,
    /// Show who has which files, and build, run and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Reuse no result of an earlier grading, and replace it even if it was of other students
    #[arg(long)]
    pub(super) fresh: bool,
    /// Score failures that need review as they were judged: everyone's, or those of these students
    #[arg(long, value_name = "ID", num_args = 0.., require_equals = true, value_delimiter = ',')]
    pub(super) accept_doubtful: Option<Vec<String>>,
    /// Run only this student and show their failures, leaving the grades alone; may be repeated
    #[arg(long, value_name = "ID", conflicts_with_all = ["roster", "adjustments"])]
    pub(super) student: Vec<String>,
    /// The file that starts each student's program, or one student's as ID=FILE; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(super) entry: Vec<String>,
    /// How the submissions are named [default: told from the names]
    #[arg(long, value_name = "NAME")]
    pub(super) layout: Option<Layout>,
    /// Regex for any other names: its group `id` is the student, `file` the file, and `version` orders attempts
    #[arg(long, value_name = "REGEX", conflicts_with = "layout")]
    pub(super) id_pattern: Option<IdPattern>,
    /// Also write one folder of source files for each student, as JPlag and Dolos take them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["dry_run", "shard", "student"])]
    pub(super) export_sources: Option<PathBuf>,
    /// Grade only part K of N of the students; `grader report --out` merges the parts
    #[arg(long, value_name = "K/N", conflicts_with_all = ["student", "only", "exclude", "roster", "adjustments"])]
    pub(super) shard: Option<Shard>,
    #[command(flatten)]
    pub(super) grades: Grades,
    #[command(flatten)]
    pub(super) flags: Flags,
    #[command(flatten)]
    pub(super) outputs: Outputs,
}

impl Args {
    pub(super) fn out(&self) -> &Path {
        self.grades.out.as_deref().unwrap_or(Path::new("grades"))
    }

    /// Only some students, cases or problems are asked for, so the out folder is left alone.
    pub(super) fn is_excerpt(&self, chosen: &ProblemSet) -> bool {
        !(self.student.is_empty() && !self.flags.selects_cases() && chosen.is_whole())
    }

    /// Where the grades go. An excerpt and a shard have none.
    pub(super) fn wanted_grades(&self, is_excerpt: bool) -> Grades {
        match is_excerpt || self.shard.is_some() {
            true => Grades::default(),
            false => self.grades.clone().in_folder(self.out()),
        }
    }

    /// The teacher's paths that this command reads grades from or writes them to.
    pub(super) fn grade_paths(&self) -> Vec<PathBuf> {
        let folders = self.export_sources.iter().cloned().chain([self.out().into()]).collect();
        [self.outputs.paths(), self.grades.inputs(), folders].concat()
    }

    /// The command that runs one student again.
    pub(super) fn to_repeat(&self, id: &str, problem: &ProblemLabel) -> Repeat {
        let downloads = self.submissions.iter().map(|path| as_argument(path));
        let command = Vec::from_iter(["grade".into()].into_iter().chain(downloads));
        let mut before = problem.to_repeat(&self.flags, &command);
        let layout = self.layout.map(|layout| layout.to_string());
        let entries = self.entry.iter().map(|entry| ("--entry", entry.as_str()));
        let layout = layout.as_deref().map(|layout| ("--layout", layout));
        let pattern = self.id_pattern.as_ref().map(|pattern| ("--id-pattern", pattern.as_str()));
        for (flag, value) in entries.chain(layout).chain(pattern).chain([("--student", id)]) {
            match value.starts_with('-') {
                true => before.push(ByteString(format!("{flag}={value}").into_bytes())),
                false => before.extend([flag.into(), value.into()]),
            }
        }
        before.extend(problem.selection());
        Repeat { before, after: Vec::new() }
    }
}
