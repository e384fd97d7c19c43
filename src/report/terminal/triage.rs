//! A graded class: the scores, and what deserves a look.

use super::{set, table, verdict_column, verdict_style};
use crate::report::escape;
use crate::report::evidence::{self, BOLD, DIM, RenderOptions};
use crate::report::outline::class::{self, Distribution, Section};
use crate::report::words::score_of;
use crate::results::{Results, Score, Total, Verdict};

/// A larger class's table is left to the gradebook.
const MAX_STUDENTS: usize = 300;
const BAR: usize = 30;

/// The scores, and all that deserves a look. What needs review comes last, to be seen.
pub fn show(look: RenderOptions, results: &Results) -> String {
    let sections = |all: Vec<Section>| {
        let filled = all.iter().filter(|one| !one.entries.is_empty());
        String::from_iter(filled.map(|one| section(look, one)))
    };
    let mut text = scores(look, results);
    text.extend(class::distribution(results).map(|scores| distribution(look, &scores)));
    for problem in &results.problems {
        let found = sections(class::of_problem(&problem.submissions));
        if !found.is_empty() {
            text += &(set::title(look, problem) + &found);
        }
    }
    text + &sections(class::of_scores(results)) + "\n"
}

/// A row for each student, with a column for each problem of a set.
fn scores(look: RenderOptions, results: &Results) -> String {
    if !(1..=MAX_STUDENTS).contains(&results.totals().len()) {
        return String::new();
    }
    let row = |total: Total| {
        let Total { student, grade, .. } = total;
        let points = score_of(grade).unwrap_or("-".into());
        let mut cells = vec![student.id.clone(), student.name.clone().unwrap_or_default(), points];
        let scores = total.submissions().map(|part| part.grade.score.as_ref());
        match student.cases.len() {
            _ if total.is_of_set => {
                cells.extend(scores.map(|score| score.map_or("-".into(), Score::to_string)))
            }
            0 => cells.push(String::new()),
            all => cells.push(format!("{}/{all}", student.passed())),
        }
        Vec::from_iter(cells.iter().map(|cell| escape::line(cell)).chain([class::remarks(total)]))
    };
    let names = results.problems.iter().map(|problem| problem.name.as_deref().unwrap_or("passed"));
    let titles = ["id", "name", "score"].into_iter().chain(names).chain([""]);
    let titles = Vec::from_iter(titles.map(escape::line));
    let lines =
        table(look, &titles, &Vec::from_iter(results.totals().map(row)), 2..titles.len() - 1);
    let mut text = format!("\n        {}\n", lines[0]);
    for (total, line) in results.totals().zip(&lines[1..]) {
        let standing = match total.grade.score {
            Some(_) => verdict_column(look, total.verdict(), 7),
            None if total.awaits_marks() => look.paint(DIM, "TO MARK"),
            None => look.paint(verdict_style(Verdict::JudgeError), "REVIEW "),
        };
        text += &format!("{standing} {line}\n");
    }
    text
}

fn distribution(look: RenderOptions, scores: &Distribution) -> String {
    let Distribution { min, median, mean, max, full_marks, bins, .. } = scores;
    let tallest = bins.iter().map(|bin| bin.students).max().unwrap_or(0).max(1);
    let mut text = format!(
        "\n{}  min {min}, median {median}, mean {mean}, max {max}; {full_marks} with full marks\n",
        look.paint(BOLD, "Scores"),
    );
    for bin in bins.iter().rev() {
        let bar = "█".repeat((bin.students * BAR).div_ceil(tallest));
        let line =
            format!("  {:>11} {:>4} {bar}", format!("{}–{}", bin.from, bin.to), bin.students);
        text += &format!("{}\n", line.trim_end());
    }
    text
}

fn section(look: RenderOptions, section: &Section) -> String {
    let entries = &section.entries[..section.most.min(section.entries.len())];
    let rows = Vec::from_iter(entries.iter().map(|entry| entry.cells.clone()));
    let lines = table(look, &vec![""; rows[0].len()], &rows, 1..rows[0].len() - 1);
    let mut text = format!("\n{}\n", look.paint(BOLD, section.title));
    for (entry, line) in entries.iter().zip(&lines[1..]) {
        text += &match &entry.quote {
            Some(quote) => evidence::block(line, quote.as_bytes(), usize::MAX, look),
            None => format!("  {}\n", line.replace('\n', "\n    ")),
        };
        for (label, note) in &entry.notes {
            text += &format!("    {} {note}\n", look.paint(DIM, label));
        }
    }
    if let more @ 1.. = section.entries.len() - entries.len() {
        text += &format!("{}\n", look.paint(DIM, format_args!("  and {more} more")));
    }
    text.extend(section.advice.iter().map(|advice| evidence::help(advice, look)));
    text
}
