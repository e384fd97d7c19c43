//! A class's triage as one list, each entry of which narrows the table to its students.

use serde::Serialize;

use crate::grade::Triage;
use crate::report::escape;
use crate::results::Results;
use crate::units::count;

#[derive(Serialize)]
pub struct Lead {
    kind: &'static str,
    text: String,
    students: Vec<usize>,
    /// The place on the page of the case to open.
    case: Option<usize>,
}

/// `column` gives the place on the page of the case with an index.
pub fn of(
    results: &Results,
    triage: &Triage,
    column: &dyn Fn(usize) -> Option<usize>,
) -> Vec<Lead> {
    let mut leads = of_problem(results, triage, column);
    for (problem, offset) in super::set::offsets(results) {
        // The totals say who needs a person.
        let triage = Triage { need_a_person: Vec::new(), ..Triage::of(problem) };
        for lead in of_problem(problem, &triage, &|index| column(offset + index)) {
            leads.push(Lead {
                text: format!("{}: {}", escape::line(problem.name()), lead.text),
                ..lead
            });
        }
    }
    leads
}

fn of_problem(
    results: &Results,
    triage: &Triage,
    column: &dyn Fn(usize) -> Option<usize>,
) -> Vec<Lead> {
    let all = &results.submissions;
    let name = |&student: &usize| all[student].name.as_deref().unwrap_or(&all[student].id);
    let mut leads = Vec::new();
    let mut add = |kind, text: &str, students: &[usize], case: Option<usize>| {
        let (text, students) = (escape::line(text), students.to_vec());
        leads.push(Lead { kind, text, students, case: case.and_then(column) });
    };
    for ungraded in &triage.need_a_person {
        let why = ungraded.why.lines().next().unwrap_or_default();
        add(
            "Needs a person",
            &format!("{}: {why}", name(&ungraded.student)),
            &[ungraded.student],
            None,
        );
    }
    for rate in triage.cases.iter().filter(|rate| rate.nearly_all_fail) {
        let fails = |&student: &usize| {
            all[student].cases.iter().any(|it| it.index == rate.index && it.verdict.is_failure())
        };
        let text =
            format!("{}: {} of {} pass", escape::terminal(&rate.name), rate.passed, rate.judged);
        add(
            "Nearly all fail",
            &text,
            &Vec::from_iter((0..all.len()).filter(fails)),
            Some(rate.index),
        );
    }
    for group in &triage.near_misses {
        let failure = all[group.students[0]].cases.iter().find(|case| case.verdict.is_failure());
        add("Near miss", &group.kind, &group.students, failure.map(|case| case.index));
    }
    for group in &triage.settings {
        add("A setting allows", group.setting.as_written(), &group.students, None);
    }
    for group in &triage.identical {
        let mut names: Vec<_> = group.iter().take(4).map(name).collect();
        names.extend((group.len() > names.len()).then_some("…"));
        add("Identical source", &names.join(", "), group, None);
    }
    for group in &triage.same_answers {
        let (kind, text) = match &group.diagnosis {
            Some(mistake) => ("Known mistake", format!("answers match {mistake}")),
            None => {
                ("Same answers", format!("wrong alike on {}", count(group.cases.len(), "case")))
            }
        };
        add(kind, &text, &group.students, group.cases.first().copied());
    }
    leads
}
