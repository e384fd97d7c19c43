//! `marks.csv`, in which a person gives the points of manual groups.
//!
//! The grader adds the rows and columns that it lacks, and keeps every cell that it has.

use std::collections::BTreeMap;
use std::path::Path;

use super::ids::{Ids, Who};
use super::sheet::{Sheet, SheetRow};
use crate::base::text::LegacyEncoding;
use crate::error::{Error, Result};
use crate::problem::ManualGroup;
use crate::problem::scoring::Points;
use crate::results::{ManualMark, Marking, Results, Submission};

pub struct Marks {
    pub sheet: Sheet,
    /// The rows from this one on are not in the file yet.
    pub first_new_row: usize,
    /// Whether the file lacks rows or columns that the sheet has.
    pub has_grown: bool,
    columns: Vec<MarkColumn>,
}

struct MarkColumn {
    title: String,
    problem: usize,
    group: ManualGroup,
}

/// What is typed about one student.
#[derive(Default)]
struct StudentMarks {
    /// One for each of the columns.
    points: Vec<Option<Points>>,
    comments: Vec<String>,
}

impl Marks {
    pub const NAME: &str = "marks.csv";

    /// Each problem comes with its name, if it is of a set, and its manual groups. There is no sheet
    /// if none has any. The file need not exist.
    pub fn read<'a>(
        path: &Path,
        encoding: Option<LegacyEncoding>,
        problems: impl Iterator<Item = (Option<&'a str>, &'a [ManualGroup])>,
    ) -> Result<Option<Self>> {
        let mut columns = Vec::new();
        for (problem, (name, groups)) in problems.enumerate() {
            for group in groups {
                let title =
                    name.map_or(group.name.clone(), |name| format!("{name}/{}", group.name));
                columns.push(MarkColumn { title, problem, group: group.clone() });
            }
        }
        if columns.is_empty() {
            return Ok(None);
        }
        let sheet = if !path.exists() || Sheet::is_blank(path) {
            let header = SheetRow { line: 1, cells: ["id", "name"].map(String::from).into() };
            Sheet { path: path.into(), delimiter: b',', header, ..Sheet::default() }
        } else {
            Sheet::read(path, encoding, |rows| rows[0].find("id").is_some())?.ok_or_else(|| {
                let error = Error::new("no row names the column `id`").in_file(path);
                error.advise("put its header back, or move the file away to get a new one")
            })?
        };
        let mut marks = Self { first_new_row: sheet.rows.len(), sheet, has_grown: false, columns };
        marks.add_columns()?;
        Ok(Some(marks))
    }

    fn add_columns(&mut self) -> Result<()> {
        let sheet = &mut self.sheet;
        for title in self.columns.iter().map(|column| column.title.as_str()).chain(["comment"]) {
            let width = sheet.header.cells.len();
            if let Some(first) = sheet.header.find(title) {
                let rest = SheetRow { line: 0, cells: sheet.header.cells[first + 1..].to_vec() };
                if rest.find(title).is_some() {
                    let error = sheet.fault(&sheet.header, format!("two columns are `{title}`"));
                    return Err(error.advise("rename the one that does not count"));
                }
                continue;
            }
            let place = sheet.header.find("comment").unwrap_or(width);
            sheet.header.cells.insert(place, title.into());
            sheet.rows.iter_mut().for_each(|row| row.cells.insert(place, String::new()));
            self.has_grown = true;
        }
        Ok(())
    }

    fn cell<'r>(&self, row: &'r SheetRow, title: &str) -> &'r str {
        self.sheet.header.find(title).map_or("", |column| row.cell(column))
    }

    /// The id of each row that has a mark.
    pub(super) fn marked_ids(&self) -> impl Iterator<Item = &str> {
        let has_mark = |row: &&SheetRow| {
            self.columns.iter().any(|column| !self.cell(row, &column.title).is_empty())
        };
        self.sheet.rows.iter().filter(has_mark).map(|row| self.cell(row, "id"))
    }

    /// Fails unless each student's cells can be read.
    pub(super) fn check(&self, ids: &Ids) -> Result<()> {
        self.by_student(ids).map(drop)
    }

    fn by_student(&self, ids: &Ids) -> Result<BTreeMap<usize, StudentMarks>> {
        let (sheet, mut all) = (&self.sheet, BTreeMap::<_, StudentMarks>::new());
        for row in &sheet.rows {
            let Who::Student(student) = ids.find(self.cell(row, "id")) else { continue };
            let own = all.entry(student).or_default();
            own.points.resize(self.columns.len(), None);
            for (MarkColumn { title, group, .. }, mark) in self.columns.iter().zip(&mut own.points)
            {
                let Some(column) = sheet.header.find(title) else { continue };
                let points = match sheet.amount(row, column)? {
                    Some((percent, true)) => &percent.share(100) * &group.points,
                    Some((points, false)) => points,
                    None => continue,
                };
                if mark.replace(points.clone()).is_some_and(|earlier| earlier != points) {
                    let cause = format!("`{}` has a second mark for {title}", self.cell(row, "id"));
                    return Err(sheet.fault(row, cause).advise("remove one of the two"));
                }
            }
            let comment = self.cell(row, "comment");
            if !comment.is_empty() {
                own.comments.push(comment.into());
            }
        }
        Ok(all)
    }

    /// Gives each student their marks, and a row if they have none. Scores are left to be computed.
    /// `last` are the results of the last grading, if these are not the only ones.
    pub(super) fn apply(
        &mut self,
        ids: &Ids,
        results: &mut Results,
        last: Option<&Results>,
    ) -> Result<()> {
        let listed = self.by_student(ids)?;
        for student in (0..results.first().submissions.len()).filter(|at| !listed.contains_key(at))
        {
            self.add_row(results, student);
        }
        let (typed, mut markings) = (self.by_student(ids)?, Vec::new());
        let reviewer = results.reviewer(last);
        for (&student, StudentMarks { points, comments }) in &typed {
            let (comment, mut by_problem) = (comments.join("; "), BTreeMap::<_, Vec<_>>::new());
            for (MarkColumn { problem, group, .. }, points) in self.columns.iter().zip(points) {
                let review = points.as_ref().and_then(|points| {
                    let (name, entry) =
                        (results.problems[*problem].name(), format!("{points} {comment}"));
                    reviewer.review(student, Some(name), entry, |_, submission| {
                        mark_of(submission, group)?.review.as_ref()
                    })
                });
                let mark = ManualMark { group: group.clone(), points: points.clone(), review };
                by_problem.entry(*problem).or_default().push(mark);
            }
            for (problem, marks) in by_problem {
                markings.push((
                    problem,
                    student,
                    Marking { marks, comment: comment.clone(), sum: None },
                ));
            }
        }
        for (problem, student, marking) in markings {
            results.problems[problem].submissions[student].marking = Some(marking);
        }
        Ok(())
    }

    /// Saved results may hold marks already, which the row then starts with.
    fn add_row(&mut self, results: &Results, student: usize) {
        let (header, total) = (&self.sheet.header, results.total(student));
        let mut cells = vec![String::new(); header.cells.len()];
        let mut set = |title: &str, text: Option<String>| {
            if let Some((column, text)) = header.find(title).zip(text) {
                cells[column] = text;
            }
        };
        set("id", Some(total.student.id.clone()));
        set("name", total.student.name.clone());
        set("comment", total.marker_comment().map(String::from));
        for MarkColumn { title, problem, group } in &self.columns {
            let mark = mark_of(&results.problems[*problem].submissions[student], group);
            set(title, mark.and_then(|mark| mark.points.as_ref()).map(Points::to_string));
        }
        self.sheet.rows.push(SheetRow { line: 0, cells });
        self.has_grown = true;
    }
}

fn mark_of<'a>(submission: &'a Submission, group: &ManualGroup) -> Option<&'a ManualMark> {
    submission.marking.as_ref()?.marks.iter().find(|mark| mark.group.name == group.name)
}
