//! Changes that a person makes to scores, in a file that the grader only ever reads.
//!
//! They are applied to the score that the cases gave, so applying them again changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::sheet::{Sheet, SheetRow, folded};
use crate::base::text::{self, LegacyEncoding, nfc};
use crate::error::{Error, Result};
use crate::problem::scoring::Points;
use crate::results::{Adjustment, Grade, Results, Score, ScoreReview};

pub struct Adjustments {
    /// `None` if the file is empty.
    sheet: Option<Sheet>,
}

/// All the rows about one student.
#[derive(Default)]
struct ScoreChange {
    set: Option<Points>,
    /// What the row with the score holds, for its review.
    entry: String,
    review: Option<ScoreReview>,
    points: Points,
    comments: Vec<String>,
}

/// By the index of the student, and that of the problem which their rows name.
type Changes = BTreeMap<(usize, Option<usize>), ScoreChange>;

impl Adjustments {
    /// The name under which the file is looked for in the out folder.
    pub const NAME: &str = "adjustments.csv";

    pub fn read(path: &Path, encoding: Option<LegacyEncoding>) -> Result<Self> {
        let is_header = |rows: &[SheetRow]| {
            let row = &rows[0];
            row.find("id").is_some() && row.find("points").or(row.find("score")).is_some()
        };
        match Sheet::read(path, encoding, is_header)? {
            Some(sheet) => Ok(Self { sheet: Some(sheet) }),
            None if text::read_to_string(path).is_ok_and(|text| text.trim().is_empty()) => {
                Ok(Self { sheet: None })
            }
            None => Err(Error::new("no row names the columns `id` and `points`")
                .in_file(path)
                .advise("start the file with the line `id,points,comment`")),
        }
    }

    /// Fails unless every row can be applied to a class with these ids, on a set of these problems.
    pub fn check(&self, ids: &[&str], problems: &[&str]) -> Result<()> {
        self.changes(ids, problems, &|_| Some(Points::whole(1))).map(drop)
    }

    /// Replaces whatever adjustments the students have. In a set, a row that names a problem
    /// changes that problem's score, and any other the total.
    ///
    /// `last` gives the results of the last grading, if these are not the only ones.
    pub fn apply(
        &self,
        results: &mut Results,
        last: impl FnOnce() -> Option<Results>,
    ) -> Result<()> {
        let names = Vec::from_iter(results.problems.iter().filter_map(|one| one.name.as_deref()));
        let full_marks = |problem: Option<usize>| {
            let problems = problem.map_or(&results.problems[..], |at| &results.problems[at..=at]);
            problems
                .iter()
                .try_fold(Points::default(), |sum, one| Some(&sum + &one.max_score()?.exact))
        };
        let mut changes = self.changes(&results.ids(), &names, &full_marks)?;
        if changes.values().any(|change| change.set.is_some()) {
            review(&mut changes, results, last().as_ref().unwrap_or(results));
        }
        let is_set = results.set.is_some();
        for (number, problem) in results.problems.iter_mut().enumerate().filter(|_| is_set) {
            // Scores that were read from a file become exact again.
            problem.compute_scores();
            for (index, student) in problem.submissions.iter_mut().enumerate() {
                adjust(&mut student.grade, changes.remove(&(index, Some(number))));
            }
        }
        results.compute_totals();
        for (index, grade) in results.grades_mut().into_iter().enumerate() {
            adjust(grade, changes.remove(&(index, None)));
        }
        Ok(())
    }

    /// A percentage is of the `full_marks` of the problem that a row names, or of the total.
    fn changes(
        &self,
        ids: &[&str],
        problems: &[&str],
        full_marks: &dyn Fn(Option<usize>) -> Option<Points>,
    ) -> Result<Changes> {
        let Some(sheet) = &self.sheet else { return Ok(BTreeMap::new()) };
        let [id, points, score, comment] =
            ["id", "points", "score", "comment"].map(|title| sheet.header.find(title));
        let comment = comment.or(sheet.header.find("comments"));
        let indices: HashMap<_, _> = ids.iter().map(|id| nfc(id)).zip(0..).collect();
        let problem = sheet.header.find("problem").filter(|_| !problems.is_empty());
        let mut changes = Changes::new();
        for row in &sheet.rows {
            let text = |column: Option<usize>| column.map_or("", |column| row.cell(column));
            let number = |column: Option<usize>| match column {
                Some(column) => sheet.amount(row, column),
                None => Ok(None),
            };
            let index = match indices.get(&nfc(text(id))) {
                Some(&index) => index,
                None => as_retyped(sheet, row, id.map_or("", |column| row.id(column)), ids)?,
            };
            let (points, score) = (number(points)?, number(score)?);
            if points.is_some() && score.is_some() {
                let advice = "give each a row of its own, or put quotation marks around a comment that holds a comma";
                return Err(sheet.fault(row, "the row has both points and a score").advise(advice));
            }
            if points.is_none() && score.is_none() && text(comment).is_empty() {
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
            let change = changes.entry((index, named)).or_default();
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

/// Notes which work each score that is set was given for.
fn review(changes: &mut Changes, now: &Results, last: &Results) {
    let indices: HashMap<_, _> = last.ids().into_iter().map(nfc).zip(0..).collect();
    for (&(index, problem), change) in changes.iter_mut().filter(|(_, change)| change.set.is_some())
    {
        let problem = problem.map(|number| now.problems[number].name());
        let Some((_, work)) = now.work_of(index, problem) else { continue };
        let before = indices.get(&nfc(&now.total(index).student.id));
        let (grade, seen) = before.and_then(|&index| last.work_of(index, problem)).unzip();
        let earlier = grade.and_then(|grade| grade.adjustment.as_ref()?.review.as_ref());
        change.review = Some(ScoreReview::new(change.entry.clone(), &work, earlier, seen.as_ref()));
    }
}

fn adjust(grade: &mut Grade, change: Option<ScoreChange>) {
    if let Some(earlier) = grade.adjustment.take() {
        grade.score = earlier.judged;
    }
    let Some(ScoreChange { set, review, points, comments, .. }) = change else { return };
    let judged = grade.score.take();
    // Points alone give no score: a penalty for lateness must not turn into a zero.
    let base = set.as_ref().or(judged.as_ref().map(|score| &score.exact));
    let adjusted = base.map(|base| (base + &points).max(Points::default()));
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

/// The one student whose id this is but for letter case, or for what a spreadsheet does to it.
fn as_retyped(sheet: &Sheet, row: &SheetRow, typed: &str, ids: &[&str]) -> Result<usize> {
    let loose = |id: &str| folded(id.trim().trim_start_matches(['\'', '0']));
    let alike: Vec<_> = (0..ids.len()).filter(|&index| loose(ids[index]) == loose(typed)).collect();
    if alike.len() == 1 && !typed.is_empty() {
        return Ok(alike[0]);
    }
    let nearest = ids.iter().min_by_key(|id| strsim::levenshtein(id, typed));
    let advice = format!("the nearest is `{}`; --dry-run lists them all", nearest.unwrap_or(&""));
    Err(sheet.fault(row, format_args!("no student has the id `{typed}`")).advise(advice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Isolation;
    use crate::results::{ProblemResults, Submission, Workflow};

    #[test]
    fn results_that_are_already_adjusted_are_not_adjusted_twice() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut only = ProblemResults::new(Workflow::Grade, Isolation::None, <_>::default());
        let grade = Grade { score: Some(Points::whole(50).into()), ..Grade::default() };
        only.submissions.push(Submission { grade, ..Submission::new("s1") });
        let mut results = Results::from(only);
        for (rows, score) in [("s1,-10\n", 40), ("s1,-10\n", 40), ("s1,5\n", 55), ("", 50)] {
            std::fs::write(&file, format!("id,points\n{rows}")).unwrap();
            Adjustments::read(file.path(), None).unwrap().apply(&mut results, || None).unwrap();
            assert_eq!(results.total(0).grade.score, Some(Points::whole(score).into()));
        }
        assert_eq!(results.total(0).grade.adjustment, None);
    }
}
