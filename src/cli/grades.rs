//! What `grade` and `report` do with a class's results: adjust them, write them and show them.

use std::path::{Path, PathBuf};

use super::Exit;
use super::overwrite::Guard;
use crate::base::text::LegacyEncoding;
use crate::base::units::count;
use crate::error::{Error, Result};
use crate::grade::{Adjustments, Class, Marks, OutFolder, Roster, Sheets};
use crate::problem::{ManualGroup, ProblemSet};
use crate::report::grades;
use crate::report::terminal::{self, Console, class as view, fact, out_folder};
use crate::results::{Results, Shard};

/// Where a class's grades go, and what is added to them on the way.
#[derive(Debug, Default, Clone, clap::Args)]
pub struct Grades {
    /// Folder for the gradebook, the page and the feedback [default for `grade`: grades]
    #[arg(long, value_name = "DIR", help_heading = "Grades")]
    pub out: Option<PathBuf>,
    /// Canvas gradebook or Moodle grading worksheet, to be filled in as roster.csv
    #[arg(long, value_name = "FILE", help_heading = "Grades")]
    roster: Option<PathBuf>,
    /// The roster's column for the scores [default: its one assignment, or Moodle's grade]
    #[arg(long, value_name = "TITLE", requires = "roster", help_heading = "Grades")]
    column: Option<String>,
    /// CSV of id, points and comment to add to scores [default: adjustments.csv in --out]
    #[arg(long, value_name = "FILE", help_heading = "Grades")]
    adjustments: Option<PathBuf>,
    /// Replace the grades in --out, though the cases and submissions look like another assignment's
    #[arg(long, help_heading = "Grades")]
    pub same_assignment: bool,
    /// Of a roster or adjustments that are not Unicode.
    #[arg(skip)]
    pub encoding: Option<LegacyEncoding>,
}

impl Grades {
    pub fn in_folder(self, out: &Path) -> Self {
        Self { out: Some(out.into()), ..self }
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.roster.iter().chain(&self.adjustments).cloned().collect()
    }

    /// Finds a fault in the teacher's files before the class is run, rather than after.
    pub fn check(&self, class: &Class, chosen: &ProblemSet) -> Result<()> {
        let problems = chosen.problems.iter();
        let manual = problems.map(|one| (one.label.name.as_deref(), &one.problem.manual[..]));
        self.read_sheets(manual)?.check(class, &chosen.names())
    }

    /// Fails if grading these students would overwrite a file that is not the grader's.
    pub fn check_folder(&self, guard: &Guard, shard: Option<Shard>, ids: &[&str]) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        guard.out_folder(out, shard, ids, self.roster.is_some())
    }

    /// Refuses a class that would replace the grades of another.
    pub fn check_same_class(&self, class: &Class) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        let mut missing = OutFolder::last_ids(out);
        let all = missing.len();
        for student in &class.students {
            missing.remove(&student.id);
        }
        let Some(first) = missing.first().filter(|_| missing.len() * 2 > all) else {
            return Ok(());
        };
        let cause = format!(
            "these submissions lack {} of the {} graded here, such as `{first}`",
            missing.len(),
            count(all, "student")
        );
        let advice = "choose another folder with --out, or replace those grades with --fresh";
        Err(Error::new(cause).in_file(out).advise(advice))
    }

    /// Adjusts a class's scores, writes its files if there is an out folder, and prints its triage.
    ///
    /// `held` is that folder, if the caller has already opened it. Adjustments replace those that
    /// the results have.
    pub fn publish(
        &self,
        held: Option<OutFolder>,
        results: &mut Results,
        console: &mut Console,
    ) -> Result<Exit> {
        let (look, elapsed) = (console.look, held.as_ref().map(|_| console.elapsed()));
        let is_excerpt = results.class.as_ref().is_some_and(|class| class.excerpt);
        if let (Some(out), true) = (&self.out, is_excerpt) {
            let error = Error::new("these results are of only some students or cases").in_file(out);
            return Err(
                error.advise("grade without --only, --problem and --student to get a gradebook")
            );
        }
        let out = held.as_ref().map(|folder| &folder.path).or(self.out.as_ref());
        if let Some(out) = out.filter(|_| !self.same_assignment) {
            OutFolder::check_results(out, results)?;
        }
        let open = || self.out.as_deref().map(|out| OutFolder::open(out, None));
        let out = out.cloned();
        let manual =
            results.problems.iter().map(|one| (one.name.as_deref(), &one.problem.manual[..]));
        let mut sheets = self.read_sheets(manual)?;
        let settled = sheets.settle(results, || OutFolder::last_results(&out?))?;
        let mut closing = view::settled(look, &sheets, &settled);
        let mut is_whole = results.is_complete();
        if let Some(folder) = held.map(Ok).or_else(open).transpose()? {
            let written = grades::write(&folder, &sheets, results)?;
            closing += &out_folder::written(look, results, &written);
            is_whole &= written.roster.is_none_or(|filled| filled.is_whole());
        } else if is_excerpt {
            closing += &fact(
                look,
                "note",
                "only part of the work was asked for, so there is no gradebook",
            );
        }
        let leads = results.is_complete().then(|| terminal::triage::show(look, results));
        console.print(leads.as_deref().unwrap_or("\n"));
        console.print(&(closing + &view::summary(look, results, elapsed)));
        Ok(if is_whole { exit(results) } else { Exit::Trouble })
    }

    /// `manual` has each problem's name, if it is of a set, and its manual groups.
    fn read_sheets<'a>(
        &self,
        manual: impl Iterator<Item = (Option<&'a str>, &'a [ManualGroup])>,
    ) -> Result<Sheets> {
        let marks = match &self.out {
            Some(out) => Marks::read(&out.join(Marks::NAME), self.encoding, manual)?,
            None => None,
        };
        Ok(Sheets { roster: self.read_roster()?, adjustments: self.read_adjustments()?, marks })
    }

    fn read_adjustments(&self) -> Result<Option<Adjustments>> {
        let usual = self.out.as_ref().map(|out| out.join(Adjustments::NAME));
        let here = Path::new(Adjustments::NAME);
        match self.adjustments.clone().or(usual.clone().filter(|path| path.exists())) {
            Some(path) => Adjustments::read(&path, self.encoding).map(Some),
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
        if self.out.is_none() {
            let error = Error::new("the roster has no folder to be written to");
            return Err(error.advise("name one with --out"));
        }
        Roster::read(path, self.column.as_deref(), self.encoding).map(Some)
    }
}

pub fn exit(results: &Results) -> Exit {
    if results.needing_review() == 0 { Exit::Passed } else { Exit::Trouble }
}
