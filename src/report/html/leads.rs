//! A class's sections for the page, where an entry narrows the table to its students.

use crate::grade::Triage;
use crate::report::escape;
use crate::report::outline::class::{self, Section};
use crate::results::Results;

/// The most pressing come first. The problems of a set share each section, and `column` turns the
/// index of a case into its place on the page.
pub fn of(
    results: &Results,
    triage: &Triage,
    column: &dyn Fn(usize) -> Option<usize>,
) -> Vec<Section> {
    let mut sections = class::of_scores(results, triage);
    sections.reverse();
    let mut add = |found: Vec<Section>, prefix: &str, offset: usize| {
        for mut section in found {
            for entry in &mut section.entries {
                entry.cells[0].insert_str(0, prefix);
                entry.case = entry.case.and_then(|index| column(offset + index));
            }
            match sections.iter_mut().find(|other| other.title == section.title) {
                Some(same) => same.entries.append(&mut section.entries),
                None => sections.push(section),
            }
        }
    };
    add(class::of_problem(results, triage), "", 0);
    for (problem, offset) in super::set::offsets(results) {
        let prefix = format!("{}: ", escape::line(problem.name()));
        add(class::of_problem(problem, &Triage::of(problem)), &prefix, offset);
    }
    sections
}
