//! A graded class: the scores, and what deserves a look.

use std::fmt::Write;

use super::table::table;
use super::{set, verdict_column, verdict_style};
use crate::grade::Triage;
use crate::grade::triage::Distribution;
use crate::report::escape;
use crate::report::evidence::{self, BOLD, DIM, RenderOptions};
use crate::report::outline::class::{self, Section};
use crate::report::words::score_of;
use crate::results::{Results, Score, Submission, Verdict};

/// A larger class's table is left to the gradebook.
const MAX_STUDENTS: usize = 300;
const BAR: usize = 30;

/// The scores, and all that deserves a look. What needs a person comes last, to be seen.
pub fn show(look: RenderOptions, results: &Results, triage: &Triage) -> String {
    let sections = |all: Vec<Section>| String::from_iter(all.iter().map(|one| section(look, one)));
    let mut text = scores(look, results);
    text.extend(triage.distribution.as_ref().map(|it| distribution(look, it)));
    text += &sections(class::of_problem(results, triage));
    for problem in &results.problems {
        let found = sections(class::of_problem(problem, &Triage::of(problem)));
        if !found.is_empty() {
            text += &(set::title(look, problem) + &found);
        }
    }
    text + &sections(class::of_scores(results, triage)) + "\n"
}

/// A row for each student, with a column for each problem of a set.
fn scores(look: RenderOptions, results: &Results) -> String {
    let students = &results.submissions;
    if students.is_empty() || students.len() > MAX_STUDENTS {
        return String::new();
    }
    let row = |(index, student): (usize, &Submission)| {
        let parts = || results.parts_of(index);
        let points = score_of(student).unwrap_or("-".into());
        let mut cells = vec![student.id.clone(), student.name.clone().unwrap_or_default(), points];
        cells.extend(
            parts().map(|(_, part)| part.grade.score.as_ref().map_or("-".into(), Score::to_string)),
        );
        let passed = format!("{}/{}", student.passed(), student.cases.len());
        cells.push(if student.cases.is_empty() { String::new() } else { passed });
        let cells = cells.iter().map(|cell| escape::line(cell));
        Vec::from_iter(cells.chain([class::remarks(results, index)]))
    };
    let names: Vec<_> =
        results.problems.iter().map(|problem| escape::line(problem.name())).collect();
    let mut titles = vec!["id", "name", "score"];
    titles.extend(names.iter().map(String::as_str).chain(["passed", ""]));
    let rows: Vec<_> = students.iter().enumerate().map(row).collect();
    let lines = table(&titles, &rows, |column| (2..titles.len() - 1).contains(&column));
    let mut text = format!("\n        {}\n", look.paint(DIM, &lines[0]));
    for (student, line) in students.iter().zip(&lines[1..]) {
        let standing = match student.grade.score {
            Some(_) => verdict_column(look, student.verdict(), 7),
            None => look.paint(verdict_style(Verdict::JudgeError), "REVIEW "),
        };
        let _ = writeln!(text, "{standing} {line}");
    }
    text
}

fn distribution(look: RenderOptions, it: &Distribution) -> String {
    let tallest = it.bins.iter().map(|bin| bin.students).max().unwrap_or(0);
    let mut text = format!(
        "\n{}  min {}, median {}, mean {}, max {}; {} with full marks\n",
        look.paint(BOLD, "Scores"),
        it.min,
        it.median,
        it.mean,
        it.max,
        it.full_marks
    );
    for bin in it.bins.iter().rev() {
        let range = format!("{}–{}", bin.from, bin.to);
        let line = format!("  {range:>11} {:>4} {}", bin.students, bar(bin.students, tallest));
        let _ = writeln!(text, "{}", line.trim_end());
    }
    text
}

fn section(look: RenderOptions, section: &Section) -> String {
    let entries = &section.entries[..section.most.min(section.entries.len())];
    let rows = Vec::from_iter(entries.iter().map(|entry| entry.cells.clone()));
    let columns = rows[0].len();
    let lines = table(&vec![""; columns], &rows, |column| (1..columns - 1).contains(&column));
    let mut text = format!("\n{}\n", look.paint(BOLD, &section.title));
    for (entry, line) in entries.iter().zip(&lines[1..]) {
        text += &match &entry.quote {
            Some(quote) => evidence::block(line, quote.as_bytes(), usize::MAX, look),
            None => format!("  {}\n", line.replace('\n', "\n    ")),
        };
        for (label, note) in &entry.notes {
            let _ = writeln!(text, "    {} {note}", look.paint(DIM, label));
        }
    }
    if let more @ 1.. = section.entries.len() - entries.len() {
        let _ = writeln!(text, "{}", look.paint(DIM, format_args!("  and {more} more")));
    }
    text.extend(section.advice.iter().map(|advice| evidence::sentence("help", advice, look)));
    text
}

fn bar(number: usize, most: usize) -> String {
    "█".repeat((number * BAR).div_ceil(most.max(1)))
}
