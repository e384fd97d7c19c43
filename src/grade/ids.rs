//! Who is meant by an id that a person typed into a sheet.

use std::collections::HashMap;

use super::roster::{Enrolled, Presence, Roster};
use super::sheet::folded;
use crate::base::text::nfc;
use crate::results::{Layout, Submission};

pub(super) struct Ids {
    /// Those of the students, in their order.
    own: Vec<String>,
    exact: HashMap<String, usize>,
    /// The students, by their id as it may have been retyped.
    retyped: HashMap<String, Vec<usize>>,
    pub people: Vec<Enrolled>,
    /// The roster's people, likewise by each of their ids.
    enrolled: HashMap<String, Vec<usize>>,
}

pub(super) enum Who<'a> {
    /// The student at this index.
    Student(usize),
    Absent(&'a Submission),
    Unknown,
}

impl Ids {
    pub fn new(students: &[Submission], layout: Layout, roster: Option<&Roster>) -> Self {
        let own = Vec::from_iter(students.iter().map(|student| nfc(&student.id)));
        let people = roster.map_or(Vec::new(), |roster| roster.people(layout, students));
        Self {
            exact: own.iter().cloned().zip(0..).collect(),
            retyped: by_loose_id(own.iter().map(std::slice::from_ref)),
            enrolled: by_loose_id(people.iter().map(|person| &person.ids[..])),
            own,
            people,
        }
    }

    /// A member's id never stands for their team, whose other members it would affect.
    pub fn find(&self, typed: &str) -> Who<'_> {
        if let Some(&student) = self.exact.get(&nfc(typed)) {
            return Who::Student(student);
        }
        let key = loose(typed);
        let [students, people] = [&self.retyped, &self.enrolled].map(|all| all.get(&key));
        match (students.map(Vec::as_slice), people.map(Vec::as_slice)) {
            _ if typed.is_empty() => Who::Unknown,
            (Some(&[student]), _) => Who::Student(student),
            (None, Some(&[person])) => match &self.people[person].presence {
                Presence::Alone(student) => Who::Student(*student),
                Presence::Absent(record) => Who::Absent(record),
                Presence::InTeam(_) => Who::Unknown,
            },
            _ => Who::Unknown,
        }
    }

    /// What to try for an id that is unknown.
    pub fn advice(&self, typed: &str) -> String {
        let nearest = self.own.iter().min_by_key(|id| strsim::levenshtein(id, typed));
        let others = if self.people.is_empty() { ", and --roster adds the LMS's ids" } else { "" };
        format!(
            "the nearest is `{}`; --dry-run lists them all{others}",
            nearest.map_or("", |id| id)
        )
    }
}

fn by_loose_id<'a>(people: impl Iterator<Item = &'a [String]>) -> HashMap<String, Vec<usize>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for (index, ids) in people.enumerate() {
        for id in ids {
            let owners = all.entry(loose(id)).or_default();
            owners.push(index);
            owners.dedup();
        }
    }
    all
}

/// An id but for letter case, and for what a spreadsheet does to it.
fn loose(id: &str) -> String {
    let id = id.replace('\'', "");
    let whole = id.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok());
    folded(whole.unwrap_or(&id).trim().trim_start_matches('0'))
}
