//! Which rows of a roster are whose.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::columns::{Lms, RosterColumns};
use super::moodle::{self, as_file_name};
use crate::grade::layout::Layout;
use crate::grade::sheet::{Sheet, SheetRow, folded};
use crate::results::Submission;

/// Rows and students are given by their index.
pub(super) struct Matches {
    /// The students who claim each row. Only a lone claim counts.
    pub claims: BTreeMap<usize, Vec<usize>>,
    pub unmatched: BTreeSet<usize>,
    /// Where the roster names the teams, if it is teams that handed in.
    pub team_column: Option<usize>,
}

impl Matches {
    pub fn find(
        sheet: &Sheet,
        columns: &RosterColumns,
        layout: Layout,
        students: &[Submission],
    ) -> Self {
        let index = RowIndex::new(sheet, columns);
        let numbering = match (layout, columns.lms) {
            (Layout::Moodle, Lms::Moodle) => index.moodle_numbering(students),
            (Layout::Canvas, Lms::Canvas) | (Layout::Moodle, Lms::Other) => Numbering::People,
            _ => Numbering::Foreign,
        };
        let mut claims: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut unmatched = BTreeSet::new();
        for (student_index, student) in students.iter().enumerate() {
            let rows = index.rows_of(student, layout, &numbering);
            if rows.is_empty() {
                unmatched.insert(student_index);
            }
            for row in rows {
                claims.entry(row).or_default().push(student_index);
            }
        }
        unmatched.extend(claims.values().filter(|rivals| rivals.len() > 1).flatten());
        let team_column = match numbering {
            Numbering::Teams(teams) => Some(teams.column),
            Numbering::People | Numbering::Foreign => None,
        };
        Self { claims, unmatched, team_column }
    }
}

/// What the numbers in a download's names stand for.
enum Numbering {
    People,
    /// The worksheet has their names, and not their numbers.
    Teams(Teams),
    /// Nothing in this roster.
    Foreign,
}

struct Teams {
    column: usize,
    /// By the team's name, as a file has it.
    members: HashMap<String, Vec<usize>>,
}

impl Teams {
    fn rows_of(&self, student: &Submission) -> Option<&Vec<usize>> {
        self.members.get(&as_file_name(student.name.as_ref()?))
    }
}

struct RowIndex<'a> {
    sheet: &'a Sheet,
    columns: &'a RosterColumns,
    /// By the LMS's own number.
    by_number: HashMap<String, BTreeSet<usize>>,
    /// By that, and by all else that a teacher may name a file after.
    by_any_id: HashMap<String, BTreeSet<usize>>,
}

impl<'a> RowIndex<'a> {
    fn new(sheet: &'a Sheet, columns: &'a RosterColumns) -> Self {
        let (by_number, by_any_id) = Default::default();
        let mut index = Self { sheet, columns, by_number, by_any_id };
        for (row_index, row) in columns.people(sheet) {
            let cell = row.id(columns.id);
            let participant = moodle::participant(cell).filter(|_| columns.lms == Lms::Moodle);
            let number = participant.map_or(cell, |(_, number)| number);
            index.by_number.entry(folded(number)).or_default().insert(row_index);
            let others = columns.other_ids.iter().map(|&column| row.id(column));
            for id in others.chain([cell, number]) {
                let without_domain = id.split('@').next().unwrap_or(id);
                for id in [id, without_domain] {
                    index.by_any_id.entry(folded(id)).or_default().insert(row_index);
                }
            }
        }
        index
    }

    /// One row, or a row for each member of a team, or none.
    fn rows_of(&self, student: &Submission, layout: Layout, numbering: &Numbering) -> Vec<usize> {
        if let Numbering::Teams(teams) = numbering
            && let Some(rows) = teams.rows_of(student)
        {
            // Two teams' names may differ only in what a file name cannot hold.
            let team = |row: usize| self.sheet.rows[row].cell(teams.column);
            let is_one_team = rows.iter().all(|&row| team(row) == team(rows[0]));
            return if is_one_team { rows.clone() } else { Vec::new() };
        }
        let is_lms_number = matches!(layout, Layout::Canvas | Layout::Moodle)
            && student.id.bytes().all(|byte| byte.is_ascii_digit());
        let row = match numbering {
            _ if !is_lms_number => only(&self.by_any_id, &student.id),
            Numbering::People => only(&self.by_number, &student.id),
            Numbering::Teams(_) | Numbering::Foreign => None,
        };
        Vec::from_iter(row)
    }

    /// A team's number may be some participant's too, so the names settle which the numbers are.
    fn moodle_numbering(&self, students: &[Submission]) -> Numbering {
        let is_person = |student: &&Submission| {
            let row = only(&self.by_number, &student.id).map(|row| &self.sheet.rows[row]);
            row.zip(student.name.as_ref()).is_some_and(|(row, name)| self.bears_name(row, name))
        };
        let people = students.iter().filter(is_person).count();
        let counted = moodle::team_columns(self.sheet, self.columns).into_iter().map(|column| {
            let teams = self.teams(column);
            (students.iter().filter_map(|student| teams.rows_of(student)).count(), teams)
        });
        match counted.max_by_key(|(count, _)| *count) {
            Some((count, teams)) if count > people => Numbering::Teams(teams),
            Some(_) if people == 0 => Numbering::Foreign,
            _ => Numbering::People,
        }
    }

    fn teams(&self, column: usize) -> Teams {
        let mut members: HashMap<_, Vec<_>> = HashMap::new();
        for (row_index, row) in self.columns.people(self.sheet) {
            members.entry(as_file_name(row.cell(column))).or_default().push(row_index);
        }
        Teams { column, members }
    }

    /// Sites add a username to a folder's name, or turn it round. Under anonymous marking it is the
    /// identifier's word.
    fn bears_name(&self, row: &SheetRow, name: &str) -> bool {
        let anonymous = moodle::participant(row.cell(self.columns.id)).map(|(word, _)| word);
        let own = row.cell(self.columns.name.unwrap_or(1));
        let name = words(name);
        [own]
            .into_iter()
            .chain(anonymous)
            .map(words)
            .any(|own| !own.is_disjoint(&name) && (own.is_subset(&name) || name.is_subset(&own)))
    }
}

fn only(rows: &HashMap<String, BTreeSet<usize>>, id: &str) -> Option<usize> {
    rows.get(&folded(id)).filter(|rows| rows.len() == 1)?.first().copied()
}

fn words(name: &str) -> BTreeSet<String> {
    let name = as_file_name(name);
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(Into::into).collect()
}
