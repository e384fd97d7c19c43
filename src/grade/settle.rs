//! From the scores that the cases gave to the final ones: manual marks, lateness and adjustments.

use super::adjustments::{Adjustments, Changes, ScoreChange, adjust};
use super::ids::{Ids, Who};
use super::intake::Class;
use super::late::{Lateness, lateness};
use super::marks::Marks;
use super::roster::{Presence, Roster};
use super::student::Student;
use crate::error::Result;
use crate::problem::scoring::Points;
use crate::results::{Layout, Results, Submission};

/// The teacher's files that bear on a class's grades.
#[derive(Default)]
pub struct Sheets {
    pub roster: Option<Roster>,
    pub marks: Option<Marks>,
    pub adjustments: Option<Adjustments>,
}

/// What there is to say of how the scores were settled.
#[derive(Default)]
pub struct Settled {
    /// How many students the adjustments name.
    pub adjusted: usize,
    /// How many students lose points under `[late]`.
    pub late: usize,
    /// The ids of those to whom `[late]` could not be applied.
    pub undated: Vec<String>,
    /// The ids that have a mark, and are no student's.
    pub unknown: Vec<String>,
}

impl Sheets {
    /// Fails unless they can be applied to this class, on a set of these problems.
    pub fn check(&self, class: &Class, problems: &[&str]) -> Result<()> {
        if self.marks.is_none() && self.adjustments.is_none() {
            return Ok(());
        }
        let students = Vec::from_iter(class.students.iter().map(Student::submission));
        let ids = Ids::new(&students, class.layout, self.roster.as_ref());
        if let Some(adjustments) = &self.adjustments {
            adjustments.changes(&ids, problems, &|_| Some(Points::whole(1)))?;
        }
        self.marks.as_ref().map_or(Ok(()), |marks| marks.check(&ids))
    }

    /// A sheet replaces what the results have of its kind. Where there is no sheet, that stays.
    ///
    /// `last` gives the results of the last grading, if these are not the only ones.
    pub fn settle(
        &mut self,
        results: &mut Results,
        last: impl FnOnce() -> Option<Results>,
    ) -> Result<Settled> {
        let mut settled = Settled::default();
        let has_policy = results.class.as_ref().is_some_and(|class| class.late.is_some());
        if self.marks.is_none() && self.adjustments.is_none() && !has_policy {
            return Ok(settled);
        }
        let stored = stored_changes(results);
        let ids = self.add_absent_students(results);
        let mut changes = match &self.adjustments {
            Some(adjustments) => {
                let names = results.problems.iter().filter_map(|one| one.name.as_deref());
                let full_marks = |problem| full_marks(results, problem);
                adjustments.changes(&ids, &Vec::from_iter(names), &full_marks)?
            }
            None => Changes::new(),
        };
        let mut adjusted = Vec::from_iter(changes.keys().map(|(student, _)| student));
        adjusted.dedup();
        settled.adjusted = adjusted.len();

        let sets_score = changes.values().any(|change| change.set.is_some());
        let last = if sets_score || self.marks.is_some() { last() } else { None };
        review(&mut changes, results, last.as_ref());
        if self.adjustments.is_none() && !stored.is_empty() {
            changes = stored;
        } else {
            charge_lateness(results, &ids, &mut changes, &mut settled);
        }
        if let Some(marks) = &mut self.marks {
            for person in &ids.people {
                if let (Presence::Alone(index), Some(name)) = (&person.presence, &person.name) {
                    results.problems[0].submissions[*index].name = Some(name.clone());
                }
            }
            marks.apply(&ids, results, last.as_ref())?;
            let is_unknown = |id: &&str| !id.is_empty() && matches!(ids.find(id), Who::Unknown);
            settled.unknown = marks.marked_ids().filter(is_unknown).map(String::from).collect();
        }
        apply(changes, results);
        Ok(settled)
    }

    /// Adds those of the roster who handed in nothing and were given points. Returns everyone's ids.
    fn add_absent_students(&self, results: &mut Results) -> Ids {
        let ids_in = |results: &Results| {
            Ids::new(&results.first().submissions, layout(results), self.roster.as_ref())
        };
        let ids = ids_in(results);
        let rewarded = self.adjustments.iter().flat_map(Adjustments::rewarded_ids);
        let mut added = std::collections::HashSet::new();
        for typed in rewarded.chain(self.marks.iter().flat_map(Marks::marked_ids)) {
            if let Who::Absent(record) = ids.find(typed)
                && added.insert(&record.id)
            {
                results.problems.iter_mut().for_each(|one| one.submissions.push(record.clone()));
            }
        }
        if added.is_empty() {
            return ids;
        }
        ids_in(results)
    }
}

fn layout(results: &Results) -> Layout {
    results.class.as_ref().map_or(Layout::Plain, |class| class.layout)
}

/// Those of the problem at this index, or else of the total.
fn full_marks(results: &Results, problem: Option<usize>) -> Option<Points> {
    let problems = problem.map_or(&results.problems[..], |at| &results.problems[at..=at]);
    problems.iter().try_fold(Points::default(), |sum, one| Some(&sum + &one.max_score()?.exact))
}

/// The adjustments that saved results have.
fn stored_changes(results: &Results) -> Changes {
    let mut changes = Changes::new();
    for total in results.totals() {
        let parts = total.submissions().filter(|_| total.is_of_set).enumerate();
        let parts = parts.map(|(problem, part)| (Some(problem), &part.grade));
        for (problem, grade) in parts.chain([(None, total.grade)]) {
            if let Some(adjustment) = &grade.adjustment {
                changes.insert((total.index, problem), ScoreChange::from(adjustment));
            }
        }
    }
    changes
}

/// Notes which work each score that is set was given for.
fn review(changes: &mut Changes, results: &Results, last: Option<&Results>) {
    let reviewer = results.reviewer(last);
    for (&(student, problem), change) in changes.iter_mut() {
        if change.set.is_some() {
            let problem = problem.map(|number| results.problems[number].name());
            change.review = reviewer.review(student, problem, change.entry.clone(), |grade, _| {
                grade.adjustment.as_ref()?.review.as_ref()
            });
        }
    }
}

/// Adds each late student's penalty to the changes of their total.
fn charge_lateness(results: &mut Results, ids: &Ids, changes: &mut Changes, settled: &mut Settled) {
    let Some(policy) = results.class.as_ref().and_then(|class| class.late.clone()) else { return };
    let (layout, max) = (layout(results), full_marks(results, None).unwrap_or_default());
    for person in &ids.people {
        if let Presence::Alone(index) | Presence::InTeam(index) = person.presence {
            let student = &mut results.problems[0].submissions[index];
            student.handed_in = student.handed_in.or(person.handed_in);
        }
    }
    for (index, student) in results.problems[0].submissions.iter_mut().enumerate() {
        let extension = changes.get(&(index, None)).and_then(|change| change.due);
        match lateness(&policy, student, extension, layout) {
            Lateness::OnTime => student.late &= student.handed_in.is_none(),
            Lateness::Undated => settled.undated.push(student.id.clone()),
            Lateness::Late(percent, words) => {
                let change = changes.entry((index, None)).or_default();
                change.points = &change.points - &(&percent.share(100) * &max);
                change.comments.insert(0, words);
                student.late = true;
                settled.late += 1;
            }
        }
    }
}

/// In a set, a change that names a problem is to that problem's score, and any other to the total.
fn apply(mut changes: Changes, results: &mut Results) {
    let is_set = results.set.is_some();
    for (number, problem) in results.problems.iter_mut().enumerate() {
        // Scores that were read from a file also become exact again.
        let has_news = |student: &Submission| student.absent || student.marking.is_some();
        if is_set || problem.submissions.iter().any(has_news) {
            problem.compute_scores();
        }
        for (index, student) in problem.submissions.iter_mut().enumerate().filter(|_| is_set) {
            let manual = student.manual_points();
            adjust(&mut student.grade, changes.remove(&(index, Some(number))), manual);
        }
    }
    results.compute_totals();
    let add = |sum: Points, part: &Submission| Some(&sum + &part.manual_points()?);
    let manual = results.totals().map(|total| total.submissions().try_fold(Points::default(), add));
    let manual = Vec::from_iter(manual);
    for (index, (grade, manual)) in results.grades_mut().into_iter().zip(manual).enumerate() {
        adjust(grade, changes.remove(&(index, None)), manual);
    }
}
