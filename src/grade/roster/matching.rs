//! Which rows of a roster are whose.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::grade::lms::{self, Person, RosterColumns, StatusColumn};
use crate::grade::sheet::{Sheet, SheetRow, folded};
use crate::results::{Layout, Submission};

/// Rows and students are given by their index.
pub(super) struct Matches<'a> {
    /// The students who claim each row. Only a lone claim counts.
    pub claims: BTreeMap<usize, Vec<usize>>,
    pub unmatched: BTreeSet<usize>,
    pub are_teams: bool,
    /// The column of the status, and how it starts for those who handed in work.
    handed_in: Option<(usize, String)>,
    index: RowIndex<'a>,
    layout: Layout,
    numbering: Numbering,
}

impl<'a> Matches<'a> {
    pub fn find(
        sheet: &'a Sheet,
        columns: &'a RosterColumns,
        layout: Layout,
        students: &[Submission],
    ) -> Self {
        let index = RowIndex::new(sheet, columns);
        let numbering = match (layout, columns.layout) {
            (Layout::Moodle, Layout::Plain) => Numbering::People,
            _ if layout == columns.layout => index.numbering(students),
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
        let team_column = match &numbering {
            Numbering::Teams(teams) => Some(teams.column),
            Numbering::People | Numbering::Foreign => None,
        };
        let handed_in = match columns.status {
            Some(StatusColumn::Titled(column, words)) => Some((column, words.into())),
            Some(StatusColumn::Before(next)) if layout == columns.layout => {
                team_column.or(next).and_then(|next| usual_status(sheet, next - 1, claims.keys()))
            }
            _ => None,
        };
        let are_teams = team_column.is_some();
        Self { claims, unmatched, are_teams, handed_in, index, layout, numbering }
    }

    pub fn has_handed_in(&self, row: &SheetRow) -> bool {
        self.handed_in.as_ref().is_some_and(|(column, words)| row.cell(*column).starts_with(words))
    }

    /// An id under which a student would be matched with this person.
    pub fn id_for(&self, person: &'a Person) -> Option<&'a str> {
        ids_of(self.index.sheet, self.index.columns, person).find(|id| {
            self.index.rows_of(&Submission::new(*id), self.layout, &self.numbering) == [person.row]
        })
    }
}

/// The LMS's own number, and all else that a teacher may know a person by.
pub(super) fn ids_of<'a>(
    sheet: &'a Sheet,
    columns: &'a RosterColumns,
    person: &'a Person,
) -> impl Iterator<Item = &'a str> {
    let row = &sheet.rows[person.row];
    let others = columns.other_ids.iter().chain([&columns.id]).map(|&column| row.id(column));
    let ids = [person.number.as_str()].into_iter().chain(others);
    ids.flat_map(|id| [id, id.split('@').next().unwrap_or(id)]).filter(|id| !id.is_empty())
}

/// The status that most of these rows have.
fn usual_status<'a>(
    sheet: &Sheet,
    column: usize,
    rows: impl Iterator<Item = &'a usize>,
) -> Option<(usize, String)> {
    let mut counts = BTreeMap::new();
    for status in rows.filter_map(|&row| sheet.rows[row].cell(column).split(" - ").next()) {
        *counts.entry(status).or_insert(0) += 1;
    }
    let (usual, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (!usual.is_empty()).then(|| (column, usual.into()))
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
        for person in &columns.people {
            index.by_number.entry(folded(&person.number)).or_default().insert(person.row);
            for id in ids_of(sheet, columns, person) {
                index.by_any_id.entry(folded(id)).or_default().insert(person.row);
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
        let is_lms_number =
            lms::has_own_numbers(layout) && student.id.bytes().all(|byte| byte.is_ascii_digit());
        let row = match numbering {
            _ if !is_lms_number => only(&self.by_any_id, &student.id),
            Numbering::People => only(&self.by_number, &student.id),
            Numbering::Teams(_) | Numbering::Foreign => None,
        };
        Vec::from_iter(row)
    }

    /// A team's number may be some participant's too, so the names settle which the numbers are.
    fn numbering(&self, students: &[Submission]) -> Numbering {
        let is_person = |student: &&Submission| {
            let row = only(&self.by_number, &student.id);
            row.zip(student.name.as_ref()).is_some_and(|(row, name)| self.bears_name(row, name))
        };
        let people = students.iter().filter(is_person).count();
        let counted = self.columns.teams.iter().map(|&column| {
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
        for &Person { row, .. } in &self.columns.people {
            members.entry(as_file_name(self.sheet.rows[row].cell(column))).or_default().push(row);
        }
        Teams { column, members }
    }

    /// Sites add a username to a folder's name, or turn it round. Under anonymous marking it is the
    /// identifier's word.
    fn bears_name(&self, row: usize, name: &str) -> bool {
        let people = &self.columns.people;
        let anonymous = people[people.partition_point(|person| person.row < row)].alias.as_deref();
        let own = self.sheet.rows[row].cell(self.columns.name.unwrap_or(1));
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

/// A name as it is after Moodle has made a file name of it, for comparing.
fn as_file_name(name: &str) -> String {
    let name = name.replace("&amp;", "").replace("amp;", "").replace('_', " ");
    folded(&name.replace(['&', '<', '>', '"', '`', '|', '\'', ':', '\\', '/'], ""))
}
