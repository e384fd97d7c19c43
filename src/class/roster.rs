//! Filling in the sheet that an LMS exported, so that it can be imported again.
//!
//! A score goes only into a row that is certainly the student's. All other cells stay as they are.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::sheet::{Row, Sheet, has_decimal_comma};
use crate::error::{Error, Result};
use crate::judge::{Layout, Results, Submission};
use crate::problem::scoring::Points;

/// The columns, besides the LMS's own number, by which teachers name files.
const OTHER_IDS: [&str; 5] =
    ["SIS User ID", "SIS Login ID", "ID number", "Username", "Email address"];
const EXCUSED: &str = "EX";

pub struct Roster {
    sheet: Sheet,
    is_canvas: bool,
    id: usize,
    name: Option<usize>,
    grade: usize,
    /// What the LMS takes for full marks.
    full_marks: Option<Points>,
    decimal_comma: bool,
}

/// A roster with scores in it. People are given as the roster or the results name them.
pub struct Filled {
    pub sheet: Sheet,
    pub name_column: Option<usize>,
    pub column: String,
    pub rows_filled: usize,
    /// The roster's full marks, if they are not the problem's.
    pub scaled_to: Option<f64>,
    pub states_full_marks: bool,
    /// In the roster, with no submission.
    pub absent: Vec<String>,
    /// With a submission, and no row that is certainly theirs.
    pub unmatched: Vec<String>,
    /// With a row whose score was not written or will not be imported, each with the reason.
    pub not_imported: Vec<String>,
}

impl Roster {
    /// `column` is the title of the column for the scores.
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self> {
        let is_canvas = |row: &Row| {
            row.find("ID").is_some() && row.find("Student").or(row.find("Section")).is_some()
        };
        let is_header = |row: &Row| {
            is_canvas(row)
                || row.find("Identifier").is_some()
                || row.cells.len() > 1 && column.is_some_and(|title| row.find(title).is_some())
        };
        let sheet = Sheet::read(path, is_header)?.ok_or_else(|| {
            Error::new("this is neither a Canvas gradebook nor a Moodle grading worksheet")
                .in_file(path)
                .advise("for a worksheet in another language, name its grade column with --column")
        })?;
        let (header, is_canvas) = (&sheet.header, is_canvas(&sheet.header));
        let grade = grade_column(&sheet, column, is_canvas)?;
        let full_marks = match is_canvas {
            true => sheet.rows.iter().find(|row| is_points_possible(row)).map(|row| (row, grade)),
            false => sheet.rows.first().zip(maximum_column(&sheet, grade)?),
        };
        Ok(Self {
            is_canvas,
            id: header.find(if is_canvas { "ID" } else { "Identifier" }).unwrap_or(0),
            name: header.find("Student").or(header.find("Full name")),
            grade,
            decimal_comma: full_marks
                .is_some_and(|(row, column)| has_decimal_comma(row.cell(column))),
            full_marks: full_marks.map_or(Ok(None), |(row, column)| sheet.number(row, column))?,
            sheet,
        })
    }

    /// Also gives the students the names that the roster has for them.
    pub fn fill(&self, results: &mut Results) -> Filled {
        let layout = results.class.as_ref().map_or(Layout::Plain, |class| class.layout);
        let max = results.submissions.iter().find_map(|student| student.max_score).and_then(exact);
        let scale = self.full_marks.as_ref().zip(max.as_ref());
        let scale = scale.filter(|(to, from)| to != from && !to.is_zero() && !from.is_zero());
        let mut filled = Filled {
            sheet: self.sheet.clone(),
            name_column: self.name,
            column: self.sheet.header.cell(self.grade).into(),
            rows_filled: 0,
            scaled_to: scale.map(|(to, _)| to.rounded(None)),
            states_full_marks: self.full_marks.is_some(),
            absent: Vec::new(),
            unmatched: Vec::new(),
            not_imported: Vec::new(),
        };
        let index = self.index();
        let mut claims: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (place, student) in results.submissions.iter().enumerate() {
            let rows = self.rows_of(student, layout, &index);
            filled.unmatched.extend(rows.is_empty().then(|| student.id.clone()));
            rows.into_iter().for_each(|row| claims.entry(row).or_default().push(place));
        }
        for (at, row) in self.people() {
            let name = self.name.map(|name| row.cell(name)).filter(|name| !name.is_empty());
            let who = name.unwrap_or(row.cell(self.id));
            let student = match claims.get(&at).map_or(&[][..], Vec::as_slice) {
                [] => {
                    filled.absent.push(who.into());
                    continue;
                }
                &[only] => &mut results.submissions[only],
                several => {
                    let ids = several.iter().map(|&place| results.submissions[place].id.clone());
                    filled.unmatched.extend(ids);
                    continue;
                }
            };
            if name.is_some() && !self.is_in_team(row, student) {
                student.name = Some(who.into());
            }
            let score = student.score.and_then(exact).map(|score| match scale {
                Some((to, from)) => (&(&score * to) / from).rounded(Some(to)),
                None => score.rounded(None),
            });
            let obstacle = self.obstacle(row, score);
            filled.not_imported.extend(obstacle.map(|why| format!("{who} ({why})")));
            if let Some(score) = score.filter(|_| !self.is_excused(row)) {
                let point = if self.decimal_comma { "," } else { "." };
                filled.sheet.rows[at].cells[self.grade] = score.to_string().replace('.', point);
                filled.rows_filled += 1;
            }
        }
        filled
    }

    fn people(&self) -> impl Iterator<Item = (usize, &Row)> {
        let rows = self.sheet.rows.iter().enumerate();
        rows.filter(|(_, row)| !row.cell(self.id).is_empty() && !is_points_possible(row))
    }

    /// The rows that each id could mean, in lower case, and whether as the LMS's own number.
    fn index(&self) -> HashMap<String, Vec<(usize, bool)>> {
        let others: Vec<_> = OTHER_IDS.iter().filter_map(|it| self.sheet.header.find(it)).collect();
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (at, row) in self.people() {
            let own = [(self.own_id(row), true)].into_iter();
            let others = others.iter().map(|&column| row.id(column));
            let others = others.flat_map(|id| [id, id.split('@').next().unwrap_or(id)]);
            for (id, is_own) in own.chain(others.map(|id| (id, false))) {
                index.entry(id.to_lowercase()).or_default().push((at, is_own));
            }
        }
        index
    }

    /// Moodle writes a word before the number, and in some languages no space between them.
    fn own_id<'a>(&self, row: &'a Row) -> &'a str {
        let cell = row.id(self.id);
        participant(cell).unwrap_or(cell)
    }

    /// One row, or a row for each member of a Moodle team, or none.
    fn rows_of(
        &self,
        student: &Submission,
        layout: Layout,
        index: &HashMap<String, Vec<(usize, bool)>>,
    ) -> Vec<usize> {
        let by_lms = student.id.bytes().all(|byte| byte.is_ascii_digit())
            && matches!(layout, Layout::Canvas | Layout::Moodle);
        if by_lms && self.is_canvas != (layout == Layout::Canvas) {
            return Vec::new();
        }
        let found = index.get(&student.id.to_lowercase()).into_iter().flatten();
        let mut rows: Vec<_> =
            found.filter(|(_, is_own)| *is_own || !by_lms).map(|it| it.0).collect();
        rows.dedup();
        // A team's number may be some participant's too.
        if let (Layout::Moodle, Some(name)) = (layout, &student.name) {
            let team = self.people().filter(|(_, row)| self.is_in_team(row, student));
            let team: Vec<_> = team.map(|(at, _)| at).collect();
            if !team.is_empty() {
                return team;
            }
            let (name, has_teams) = (words(name), self.sheet.header.find("Group").is_some());
            rows.retain(|&at| {
                let row = &self.sheet.rows[at];
                let own = words(&format!("{} {}", row.cell(0), row.cell(self.name.unwrap_or(1))));
                !name.is_disjoint(&own) && (!has_teams || name.is_subset(&own))
            });
        }
        if rows.len() == 1 { rows } else { Vec::new() }
    }

    fn is_in_team(&self, row: &Row, student: &Submission) -> bool {
        let team = self.sheet.header.find("Group").map(|column| row.cell(column).replace('_', " "));
        team.is_some() && team == student.name
    }

    fn is_excused(&self, row: &Row) -> bool {
        self.is_canvas && row.cell(self.grade).eq_ignore_ascii_case(EXCUSED)
    }

    /// Why this score will not reach the LMS. Moodle skips a row without a word.
    fn obstacle(&self, row: &Row, score: Option<f64>) -> Option<&'static str> {
        let can_change = self.sheet.header.find("Grade can be changed").map(|it| row.cell(it));
        let full = self.full_marks.as_ref().filter(|_| !self.is_canvas).map(|it| it.rounded(None));
        match score {
            None => Some("no score"),
            _ if self.is_excused(row) => Some("excused"),
            _ if can_change == Some("No") => Some("locked in Moodle"),
            Some(score) => full.filter(|&full| score > full).map(|_| "above Moodle's maximum"),
        }
    }
}

fn is_points_possible(row: &Row) -> bool {
    row.cells.iter().any(|cell| cell.split_whitespace().eq(["Points", "Possible"]))
}

fn grade_column(sheet: &Sheet, wanted: Option<&str>, is_canvas: bool) -> Result<usize> {
    let header = &sheet.header;
    // Canvas writes an assignment as `Title (number)`.
    let assignment = |column: usize| {
        let (title, number) = header.cell(column).strip_suffix(')')?.rsplit_once(" (")?;
        number.parse::<u64>().is_ok().then_some((column, [title, number]))
    };
    let assignments: Vec<_> = (0..header.cells.len()).filter_map(assignment).collect();
    let fits = |names: &[&str]| {
        wanted.is_none_or(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it)))
    };
    let fitting: Vec<_> = assignments.iter().filter(|(_, names)| fits(names)).collect();
    let titled = wanted.or((!is_canvas).then_some("Grade")).and_then(|title| header.find(title));
    if let (Some(column), _) | (None, &[&(column, _)]) = (titled, &fitting[..]) {
        return Ok(column);
    }
    let cause = match wanted {
        Some(title) if fitting.is_empty() => format!("there is no column `{title}`"),
        _ => "it is not clear which column is for these scores".into(),
    };
    let mut titles: Vec<_> = assignments.iter().map(|&(column, _)| header.cell(column)).collect();
    if titles.is_empty() {
        titles.extend(header.cells.iter().map(String::as_str));
    }
    Err(sheet.fault(header, cause).advise(format!("name one with --column: {}", titles.join(", "))))
}

/// In any language, Moodle puts the maximum after the grade.
fn maximum_column(sheet: &Sheet, grade: usize) -> Result<Option<usize>> {
    if sheet.header.find("Scale").is_some() {
        let cause = "the assignment is graded on a scale, so it takes no points";
        return Err(sheet.fault(&sheet.header, cause).advise("set its grade type to Point"));
    }
    let first = sheet.rows.first();
    let is_moodle = first.is_some_and(|row| participant(row.cell(0)).is_some());
    let is_number = first.is_some_and(|row| matches!(sheet.number(row, grade + 1), Ok(Some(_))));
    Ok(sheet.header.find("Maximum Grade").or((is_moodle && is_number).then_some(grade + 1)))
}

/// The number in a Moodle identifier. A username such as `s01` is none.
fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|last: char| last.is_ascii_digit());
    let is_label = word.contains(|it: char| it == ' ' || it == '/' || !it.is_ascii());
    Some(&cell[word.len()..]).filter(|number| is_label && !number.is_empty())
}

fn exact(score: f64) -> Option<Points> {
    score.to_string().parse().ok()
}

fn words(name: &str) -> BTreeSet<String> {
    let words = name.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
