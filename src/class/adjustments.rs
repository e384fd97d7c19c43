//! Changes that a person makes to scores, in a file that the grader only ever reads.
//!
//! They are applied to the score that the cases gave, so applying them again changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::sheet::{Sheet, SheetRow, exact, folded};
use crate::error::{Error, Result};
use crate::problem::scoring::Points;
use crate::results::{Adjustment, Submission};
use crate::text::{self, LegacyEncoding, nfc};

pub struct Adjustments {
    /// `None` if the file is empty.
    sheet: Option<Sheet>,
}

/// All the rows about one student.
#[derive(Default)]
struct ScoreChange {
    set: Option<Points>,
    points: Points,
    comments: Vec<String>,
}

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

    /// Fails unless every row can be applied to a class with these ids.
    pub fn check(&self, ids: &[&str]) -> Result<()> {
        self.changes(ids).map(drop)
    }

    /// Replaces whatever adjustments the students have.
    pub fn apply(&self, students: &mut [Submission]) -> Result<()> {
        let ids: Vec<_> = students.iter().map(|student| student.id.as_str()).collect();
        let mut changes = self.changes(&ids)?;
        for (index, student) in students.iter_mut().enumerate() {
            let judged = student.adjustment.take().map_or(student.score, |earlier| earlier.judged);
            student.score = judged;
            let Some(ScoreChange { set, points, comments }) = changes.remove(&index) else {
                continue;
            };
            // Points alone give no score: a penalty for lateness must not turn into a zero.
            let base = set.clone().or_else(|| exact(judged?));
            student.score = base.map(|base| (&base + &points).max(Points::default()).rounded(None));
            student.adjustment = Some(Adjustment {
                judged,
                set: set.map(|score| score.rounded(None)),
                points: points.rounded(None),
                comment: comments.join("; "),
            });
        }
        Ok(())
    }

    /// By the student's index in `ids`.
    fn changes(&self, ids: &[&str]) -> Result<BTreeMap<usize, ScoreChange>> {
        let Some(sheet) = &self.sheet else { return Ok(BTreeMap::new()) };
        let [id, points, score, comment] =
            ["id", "points", "score", "comment"].map(|title| sheet.header.find(title));
        let comment = comment.or(sheet.header.find("comments"));
        let indices: HashMap<_, _> = ids.iter().map(|id| nfc(id)).zip(0..).collect();
        let mut changes: BTreeMap<usize, ScoreChange> = BTreeMap::new();
        for row in &sheet.rows {
            let text = |column: Option<usize>| column.map_or("", |column| row.cell(column));
            let number = |column: Option<usize>| match column {
                Some(column) => sheet.number(row, column),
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
            let change = changes.entry(index).or_default();
            change.points = &change.points + &points.unwrap_or_default();
            if !text(comment).is_empty() {
                change.comments.push(text(comment).into());
            }
            if score.is_some_and(|score| change.set.replace(score).is_some()) {
                let cause = format!("the score of `{}` is set a second time", text(id));
                return Err(sheet.fault(row, cause).advise("remove one of the two"));
            }
        }
        Ok(changes)
    }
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

    #[test]
    fn results_that_are_already_adjusted_are_not_adjusted_twice() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut students = [Submission { id: "s1".into(), score: Some(50.0), ..<_>::default() }];
        for (rows, score) in [("s1,-10\n", 40.0), ("s1,-10\n", 40.0), ("s1,5\n", 55.0), ("", 50.0)]
        {
            std::fs::write(&file, format!("id,points\n{rows}")).unwrap();
            Adjustments::read(file.path(), None).unwrap().apply(&mut students).unwrap();
            assert_eq!(students[0].score, Some(score));
        }
        assert_eq!(students[0].adjustment, None);
    }
}
