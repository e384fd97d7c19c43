//! Changes that a person makes to scores, in a file that the grader only ever reads.
//!
//! They are applied to the score that the cases gave, so applying them again changes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::ids::{Ids, Who};
use super::sheet::{Sheet, SheetRow, folded};
use crate::base::date::LocalTime;
use crate::base::text::LegacyEncoding;
use crate::error::{Error, Result};
use crate::problem::scoring::Points;
use crate::results::{Adjustment, Grade, Score, ScoreReview};

pub struct Adjustments {
    pub path: PathBuf,
    /// `None` if the file is empty.
    sheet: Option<Sheet>,
}

/// All the rows about one student.
#[derive(Default)]
pub(super) struct ScoreChange {
    pub set: Option<Points>,
    /// What the row with the score holds, for its review.
    pub entry: String,
    pub review: Option<ScoreReview>,
    pub points: Points,
    pub comments: Vec<String>,
    /// Their own deadline.
    pub due: Option<LocalTime>,
}

/// By the index of the student, and that of the problem which their rows name.
pub(super) type Changes = BTreeMap<(usize, Option<usize>), ScoreChange>;

impl Adjustments {
    /// The name under which the file is looked for in the out folder.
    pub const NAME: &str = "adjustments.csv";

    pub fn read(path: &Path, encoding: Option<LegacyEncoding>) -> Result<Self> {
        let is_header = |rows: &[SheetRow]| {
            let row = &rows[0];
            row.find("id").is_some()
                && ["points", "score", "due"].iter().any(|title| row.find(title).is_some())
        };
        let sheet = Sheet::read(path, encoding, is_header)?;
        if sheet.is_none() && !Sheet::is_blank(path) {
            return Err(Error::new("no row names the columns `id` and `points`")
                .in_file(path)
                .advise("start the file with the line `id,points,comment`"));
        }
        Ok(Self { path: path.into(), sheet })
    }

    /// The id of each row that sets a score or adds to one. A penalty is no reason for a score.
    pub(super) fn rewarded_ids(&self) -> Vec<&str> {
        let Some(sheet) = &self.sheet else { return Vec::new() };
        let amount = |row, title| Some(sheet.amount(row, sheet.header.find(title)?).ok()??.0);
        let rows = sheet.rows.iter().filter(|row| {
            amount(row, "score").is_some() || amount(row, "points") > Some(Points::default())
        });
        rows.filter_map(|row| Some(row.cell(sheet.header.find("id")?))).collect()
    }

    /// A percentage is of the `full_marks` of the problem that a row names, or of the total.
    pub(super) fn changes(
        &self,
        ids: &Ids,
        problems: &[&str],
        full_marks: &dyn Fn(Option<usize>) -> Option<Points>,
    ) -> Result<Changes> {
        let Some(sheet) = &self.sheet else { return Ok(BTreeMap::new()) };
        let [id, points, score, comment, due] =
            ["id", "points", "score", "comment", "due"].map(|title| sheet.header.find(title));
        let comment = comment.or(sheet.header.find("comments"));
        let problem = sheet.header.find("problem").filter(|_| !problems.is_empty());
        let mut changes = Changes::new();
        for row in &sheet.rows {
            let text = |column: Option<usize>| column.map_or("", |column| row.cell(column));
            let number = |column: Option<usize>| match column {
                Some(column) => sheet.amount(row, column),
                None => Ok(None),
            };
            let who = ids.find(text(id));
            if let Who::Unknown = who {
                let cause = format!("no student has the id `{}`", text(id));
                return Err(sheet.fault(row, cause).advise(ids.advice(text(id))));
            }
            let due = deadline(sheet, row, text(due))?;
            let (points, score) = (number(points)?, number(score)?);
            if points.is_some() && score.is_some() {
                let advice = "give each a row of its own, or put quotation marks around a comment that holds a comma";
                return Err(sheet.fault(row, "the row has both points and a score").advise(advice));
            }
            if points.is_none() && score.is_none() && due.is_none() && text(comment).is_empty() {
                continue;
            }
            let named = problems.iter().position(|name| folded(name) == folded(text(problem)));
            if named.is_none() && !text(problem).is_empty() {
                let cause = format!("no problem is named `{}`", text(problem));
                let advice = format!(
                    "leave the cell empty for the total, or write one of: {}",
                    problems.join(", ")
                );
                return Err(sheet.fault(row, cause).advise(advice));
            }
            let entry = score.as_ref().map(|(score, is_percent)| {
                let unit = if *is_percent { "%" } else { "" };
                format!("{}{unit} {}", score.rounded(None), text(comment))
            });
            let in_points = |amount: Option<(Points, bool)>| match (amount, full_marks(named)) {
                (Some((percent, true)), Some(max)) => Ok(Some(&percent.share(100) * &max)),
                (Some((_, true)), None) => {
                    let cause = "a percentage is of full marks, and this problem's have no bound";
                    Err(sheet.fault(row, cause).advise("write it in points"))
                }
                (amount, _) => Ok(amount.map(|(points, _)| points)),
            };
            let (points, score) = (in_points(points)?, in_points(score)?);
            if due.is_some() && named.is_some() {
                let error = sheet.fault(row, "a deadline is for the whole set");
                return Err(error.advise("give it a row that names no problem"));
            }
            let Who::Student(index) = who else { continue };
            let change = changes.entry((index, named)).or_default();
            change.due = change.due.max(due);
            change.points = &change.points + &points.unwrap_or_default();
            if !text(comment).is_empty() {
                change.comments.push(text(comment).into());
            }
            if let Some(entry) = entry {
                change.entry = entry;
            }
            if score.is_some_and(|score| change.set.replace(score).is_some()) {
                let cause = format!("the score of `{}` is set a second time", text(id));
                return Err(sheet.fault(row, cause).advise("remove one of the two"));
            }
        }
        Ok(changes)
    }
}

fn deadline(sheet: &Sheet, row: &SheetRow, cell: &str) -> Result<Option<LocalTime>> {
    if cell.is_empty() {
        return Ok(None);
    }
    cell.trim_start_matches('\'').parse().map(Some).map_err(|why| {
        let error = sheet.fault(row, format_args!("`{cell}` under `due` {why}"));
        error.advise("write it as '2027-02-03 23:59; the ' keeps a spreadsheet from changing it")
    })
}

impl From<&Adjustment> for ScoreChange {
    fn from(stored: &Adjustment) -> Self {
        let exact = |points: f64| points.to_string().parse().unwrap_or_default();
        Self {
            set: stored.set.map(exact),
            review: stored.review.clone(),
            points: exact(stored.points),
            comments: vec![stored.comment.clone()],
            ..Self::default()
        }
    }
}

/// Replaces whatever adjustment the grade has. A score that is set stands for what the cases gave,
/// so the `manual` points add to it.
pub(super) fn adjust(grade: &mut Grade, change: Option<ScoreChange>, manual: Option<Points>) {
    if let Some(earlier) = grade.adjustment.take() {
        grade.score = earlier.judged;
    }
    let Some(ScoreChange { set, review, points, comments, .. }) = change else { return };
    if set.is_none() && points.is_zero() && comments.is_empty() {
        return;
    }
    let judged = grade.score.take();
    // Points alone give no score: a penalty for lateness must not turn into a zero.
    let base = match &set {
        Some(set) => manual.map(|manual| set + &manual),
        None => judged.as_ref().map(|score| score.exact.clone()),
    };
    let adjusted = base.map(|base| (&base + &points).max(Points::default()));
    if review.as_ref().is_none_or(|review| !review.outdated) {
        grade.score = adjusted.map(|exact| Score::new(exact, grade.max_score.as_ref()));
    }
    grade.adjustment = Some(Adjustment {
        judged,
        set: set.map(|score| score.rounded(None)),
        review,
        points: points.rounded(None),
        comment: comments.join("; "),
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grade::Sheets;
    use crate::process::Isolation;
    use crate::results::{ProblemResults, Results, Submission, Workflow};

    #[test]
    fn results_that_are_already_adjusted_are_not_adjusted_twice() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut only = ProblemResults::new(Workflow::Grade, Isolation::None, <_>::default());
        let grade = Grade { score: Some(Points::whole(50).into()), ..Grade::default() };
        only.submissions.push(Submission { grade, ..Submission::new("s1") });
        let mut results = Results::from(only);
        for (rows, score) in [("s1,-10\n", 40), ("s1,-10\n", 40), ("s1,5\n", 55), ("", 50)] {
            std::fs::write(&file, format!("id,points\n{rows}")).unwrap();
            let adjustments = Some(Adjustments::read(file.path(), None).unwrap());
            Sheets { adjustments, ..Sheets::default() }.settle(&mut results, || None).unwrap();
            assert_eq!(results.total(0).grade.score, Some(Points::whole(score).into()));
        }
        assert_eq!(results.total(0).grade.adjustment, None);
    }
}
