//! Filling in the sheet that an LMS exported, so that it can be imported again.
//!
//! A score goes only into a row that is certainly the student's. All other cells stay as they are.

mod matching;

use std::collections::BTreeMap;
use std::path::Path;

use self::matching::{Matches, ids_of};
use super::lms::{self, ImportObstacle, RosterColumns};
use super::sheet::{Sheet, SheetRow, has_decimal_comma};
use crate::base::date::LocalTime;
use crate::base::text::{LegacyEncoding, nfc};
use crate::error::{Error, Result};
use crate::problem::scoring::Points;
use crate::results::{Layout, Results, State, Submission};

pub struct Roster {
    sheet: Sheet,
    columns: RosterColumns,
    /// What the LMS takes for full marks.
    full_marks: Option<Points>,
    decimal_comma: bool,
}

/// A roster with scores in it. People are given as the roster or the results name them.
#[derive(Default)]
pub struct Filled {
    pub sheet: Sheet,
    pub name_column: Option<usize>,
    pub column: String,
    pub rows_filled: usize,
    /// The roster's full marks, if they are not the problem's.
    pub scaled_to: Option<f64>,
    pub states_full_marks: bool,
    /// In the roster, and handed in nothing. That is ordinary.
    pub absent: Vec<String>,
    /// Excused in the LMS, so that their score is not wanted.
    pub excused: Vec<String>,
    /// Handed in work, says the roster, and it is not among the submissions.
    pub missing: Vec<String>,
    /// With a submission, and no row that is certainly theirs.
    pub unmatched: Vec<String>,
    /// With a row whose score was not written or will not be imported.
    pub not_imported: Vec<(String, ImportObstacle)>,
    /// Moodle's number for each student who is no team, by their index in the results.
    pub participants: BTreeMap<usize, String>,
    pub has_teams: bool,
    /// Moodle's column of comments, if the worksheet has one.
    comment_column: Option<usize>,
    /// Each row whose score will be imported, with the index of its student.
    imported: Vec<(usize, usize)>,
}

/// One person of a roster.
pub(super) struct Enrolled {
    /// All that the roster knows them by.
    pub ids: Vec<String>,
    pub name: Option<String>,
    pub handed_in: Option<LocalTime>,
    pub presence: Presence,
}

pub(super) enum Presence {
    /// They are the student at this index.
    Alone(usize),
    /// They are one of the team at this index.
    InTeam(usize),
    /// No download has them. Under this record, their row would get a score.
    Absent(Box<Submission>),
}

impl Filled {
    /// Gives each imported row the `comment` on its student, beside whatever a person wrote there.
    pub fn add_comments(&mut self, comment: impl Fn(usize) -> String) {
        let Some(column) = self.comment_column else { return };
        for &(row, student) in &self.imported {
            let cell = &mut self.sheet.rows[row].cells[column];
            *cell = lms::with_comment(cell, &comment(student));
        }
    }

    /// Whether importing the sheet gives everyone who handed in work their grade.
    pub fn is_whole(&self) -> bool {
        self.missing.is_empty() && self.unmatched.is_empty() && self.not_imported.is_empty()
    }
}

impl Roster {
    /// `column` is the title of the column for the scores.
    pub fn read(
        path: &Path,
        column: Option<&str>,
        encoding: Option<LegacyEncoding>,
    ) -> Result<Self> {
        let is_header = |rows: &[SheetRow]| {
            let has_column = column.is_some_and(|title| rows[0].find(title).is_some());
            lms::starts_roster(rows) || rows[0].cells.len() > 1 && has_column
        };
        let sheet = Sheet::read(path, encoding, is_header)?.ok_or_else(|| {
            Error::new("this is neither a Canvas gradebook nor a Moodle grading worksheet")
                .in_file(path)
                .advise("for another sheet, put the ids first and name the scores' --column")
        })?;
        let columns = lms::roster_columns(&sheet, column)?;
        let (mut full_marks, mut decimal_comma) = (None, false);
        if let Some((row, column)) = columns.full_marks {
            full_marks = sheet.number(&sheet.rows[row], column)?;
            decimal_comma = has_decimal_comma(sheet.rows[row].cell(column));
        }
        Ok(Self { sheet, columns, full_marks, decimal_comma })
    }

    /// Those who are certainly one of these students, or certainly none.
    pub(super) fn people(&self, layout: Layout, students: &[Submission]) -> Vec<Enrolled> {
        let matches = Matches::find(&self.sheet, &self.columns, layout, students);
        let mut people = Vec::new();
        for person in &self.columns.people {
            let row = &self.sheet.rows[person.row];
            let name = self.columns.name.map(|column| nfc(row.cell(column)));
            let name = name.filter(|name| !name.is_empty());
            let presence = match matches.claims.get(&person.row).map(Vec::as_slice) {
                Some(&[team]) if matches.are_teams => Presence::InTeam(team),
                Some(&[student]) => Presence::Alone(student),
                Some(_) => continue,
                None => {
                    let Some(id) = matches.id_for(person) else { continue };
                    let state = if matches.has_handed_in(row) {
                        State::Unclear("the roster has work of theirs that no download has".into())
                    } else {
                        State::Missing
                    };
                    let name = name.clone();
                    let record = Submission { name, state, absent: true, ..Submission::new(id) };
                    Presence::Absent(record.into())
                }
            };
            let ids = ids_of(&self.sheet, &self.columns, person).map(String::from).collect();
            let handed_in = self.columns.date.and_then(|column| row.cell(column).parse().ok());
            people.push(Enrolled { ids, name, handed_in, presence });
        }
        people
    }

    /// Also gives the students the names that the roster has for them.
    pub fn fill(&self, results: &mut Results) -> Filled {
        let layout = results.class.as_ref().map_or(Layout::Plain, |class| class.layout);
        let (students, mut names) = (&results.first().submissions, Vec::new());
        let max = results.totals().find_map(|total| Some(total.grade.max_score.clone()?.exact));
        let scale = self.full_marks.as_ref().zip(max.as_ref());
        let scale = scale.filter(|(to, from)| to != from && !to.is_zero() && !from.is_zero());
        let matches = Matches::find(&self.sheet, &self.columns, layout, students);
        let mut filled = Filled {
            sheet: self.sheet.clone(),
            name_column: self.columns.name,
            column: self.sheet.header.cell(self.columns.grade).into(),
            scaled_to: scale.map(|(to, _)| to.rounded(None)),
            states_full_marks: self.full_marks.is_some(),
            unmatched: matches.unmatched.iter().map(|&index| students[index].id.clone()).collect(),
            has_teams: matches.are_teams,
            comment_column: self.columns.comment,
            ..Filled::default()
        };
        for person in &self.columns.people {
            let (index, row) = (person.row, &self.sheet.rows[person.row]);
            let name = self.columns.name.map(|name| row.cell(name)).filter(|name| !name.is_empty());
            let who = nfc(name.unwrap_or(row.cell(self.columns.id)));
            let claimant = match matches.claims.get(&index).map(Vec::as_slice) {
                Some(&[only]) => only,
                Some(_) => continue,
                None => {
                    let handed_in = matches.has_handed_in(row);
                    if handed_in { &mut filled.missing } else { &mut filled.absent }.push(who);
                    continue;
                }
            };
            if person.alias.is_some() && !matches.are_teams {
                filled.participants.insert(claimant, person.number.clone());
            }
            if name.is_some() && !matches.are_teams {
                names.push((claimant, who.clone()));
            }
            if person.is_excused {
                filled.excused.push(who);
                continue;
            }
            let Some(score) = &results.total(claimant).grade.score else {
                filled.not_imported.push((who, ImportObstacle::NoScore));
                continue;
            };
            let score = match scale {
                Some((to, from)) => (&(&score.exact * to) / from).rounded(Some(to)),
                None => score.shown(),
            };
            let most = self.full_marks.as_ref().map_or(f64::INFINITY, |max| max.rounded(None));
            let is_out_of_range = self.columns.is_bounded && !(0.0..=most).contains(&score);
            let obstacle =
                person.obstacle.or(is_out_of_range.then_some(ImportObstacle::OutOfRange));
            if obstacle != Some(ImportObstacle::NotAssigned) {
                let mark = if self.decimal_comma { "," } else { "." };
                let cell = &mut filled.sheet.rows[index].cells[self.columns.grade];
                *cell = score.to_string().replace('.', mark);
                filled.rows_filled += 1;
            }
            match obstacle {
                Some(obstacle) => filled.not_imported.push((who, obstacle)),
                None => filled.imported.push((index, claimant)),
            }
        }
        for (index, name) in names {
            results
                .problems
                .iter_mut()
                .for_each(|one| one.submissions[index].name = Some(name.clone()));
        }
        filled
    }
}
