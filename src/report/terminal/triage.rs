//! A graded class: the scores, and what deserves a look.

use std::fmt::Write;

use super::class::named;
use super::table::table;
use super::{set, verdict_column};
use crate::grade::Triage;
use crate::grade::triage::{Distribution, PassRate};
use crate::report::evidence::{self, BOLD, DIM, RenderOptions};
use crate::report::words::{
    ACCEPTING_DOUBTS, NOT_HANDED_IN, adjustment, from_first_error, score_of, who,
};
use crate::report::{escape, shell};
use crate::results::{Results, Score, Submission, Verdict};
use crate::units::count;

/// A larger class's table is left to the gradebook.
const MAX_STUDENTS: usize = 300;
/// Of cases, of groups of students, and of compilers' messages.
const MAX_ROWS: usize = 15;
const COMPILER_LINES: usize = 4;
const BAR: usize = 30;

/// The sections on one problem's cases and programs.
fn leads(look: RenderOptions, results: &Results, triage: &Triage) -> String {
    let students = &results.submissions;
    let ids =
        |places: &[usize]| named(&Vec::from_iter(places.iter().map(|&at| students[at].id.clone())));
    let near_misses = triage
        .near_misses
        .iter()
        .map(|it| format!("  {}: {}\n", it.kind, escape::line(&ids(&it.students))));
    let same_answers = triage.same_answers.iter().map(|group| {
        let first = &students[group.students[0]];
        let mut text = format!(
            "  {}: wrong on {}\n",
            escape::line(&ids(&group.students)),
            count(group.cases.len(), "case")
        );
        text.extend(
            group
                .diagnosis
                .as_ref()
                .map(|it| format!("    the answers match {}\n", escape::line(it))),
        );
        let case = first.cases.iter().find(|case| case.verdict == Verdict::WrongAnswer);
        let command =
            first.repeat.as_ref().zip(case).map(|(it, case)| shell::repeat(it, &case.name));
        text.extend(
            command.map(|command| format!("    {} {command}\n", look.paint(DIM, "see it:"))),
        );
        text
    });
    let settings = triage.settings.iter().map(|group| {
        format!("  {}: {}\n", group.setting.as_written(), escape::line(&ids(&group.students)))
    });
    let identical =
        triage.identical.iter().map(|group| format!("  {}\n", escape::line(&ids(group))));
    let compile_errors = students.iter().filter_map(|student| compile_error(look, student));
    pass_rates(look, &triage.cases)
        + &section(look, "Do not compile", MAX_ROWS, compile_errors)
        + &section(look, "Fail only by the form of their output", MAX_ROWS, near_misses)
        + &section(
            look,
            "Fail only by prompts or exit code, which a setting allows",
            MAX_ROWS,
            settings,
        )
        + &section(look, "Same wrong answers", MAX_ROWS, same_answers)
        + &section(look, "Identical sources", MAX_STUDENTS, identical)
}

/// The scores, and all that deserves a look. What needs a person comes last, to be seen.
pub fn show(look: RenderOptions, results: &Results, triage: &Triage) -> String {
    let students = &results.submissions;
    let moved = students.iter().filter_map(|student| {
        let [from, to] = [student.moved?.from, student.score.as_ref().map(Score::shown)]
            .map(|it| it.map_or("none".into(), |it| it.to_string()));
        Some(format!("  {}: {from} → {to}\n", escape::line(&who(student))))
    });
    let ungraded = triage.need_a_person.iter().map(|ungraded| {
        let student = &students[ungraded.student];
        let mut text = format!("  {}: ", escape::line(&who(student)));
        text += &escape::terminal_lines(ungraded.why.trim_end().as_bytes()).replace('\n', "\n    ");
        text.extend(student.source.as_ref().map(|it| {
            format!("\n    {}", look.paint(DIM, format_args!("in {}", escape::terminal(it))))
        }));
        text + "\n"
    });
    let mut text = scores(look, results);
    text.extend(triage.distribution.as_ref().map(|it| distribution(look, it)));
    text += &leads(look, results, triage);
    for problem in &results.problems {
        let found = leads(look, problem, &Triage::of(problem));
        if !found.is_empty() {
            text += &(set::title(look, problem) + &found);
        }
    }
    text += &section(look, "Scores that moved", MAX_STUDENTS, moved);

    text += &section(look, "Need a person", MAX_STUDENTS, ungraded);
    if !triage.need_a_person.is_empty() {
        let advice = match results.set {
            None => {
                "mend these and grade again, name a program's first file with --entry, or give a \
                     score in a `score` column of adjustments.csv"
            }
            Some(_) => {
                "mend these and grade again, or give a score in the `problem` and `score` \
                        columns of adjustments.csv"
            }
        };
        text += &evidence::sentence("help", advice, look);
    }
    if students.iter().any(|student| student.withheld && student.score.is_none()) {
        text += &evidence::sentence("help", ACCEPTING_DOUBTS, look);
    }
    text + "\n"
}

/// A row for each student, with a column for each problem of a set.
fn scores(look: RenderOptions, results: &Results) -> String {
    let students = &results.submissions;
    if students.is_empty() || students.len() > MAX_STUDENTS {
        return String::new();
    }
    let row = |(index, student): (usize, &Submission)| {
        let parts = || results.parts_of(index);
        let mut remarks = Vec::from_iter(student.late.then(|| "late".to_owned()));
        remarks.extend(adjustment(student));
        remarks.extend(student.notes.iter().cloned());
        for (problem, part) in parts() {
            let said =
                part.is_missing().then(|| NOT_HANDED_IN.into()).into_iter().chain(adjustment(part));
            remarks.extend(said.map(|remark| format!("{}: {remark}", problem.name())));
        }
        let mut failures = student.cases.iter().filter(|case| case.verdict.is_failure());
        if let Some(case) = failures.find(|case| case.verdict == student.verdict) {
            remarks.push(format!("{}: {}", String::from_utf8_lossy(&case.name), case.reason()));
        }
        let points = score_of(student).unwrap_or("-".into());
        let mut cells = vec![student.id.clone(), student.name.clone().unwrap_or_default(), points];
        cells.extend(
            parts().map(|(_, part)| part.score.as_ref().map_or("-".into(), Score::to_string)),
        );
        let passed = format!("{}/{}", student.passed(), student.cases.len());
        cells.extend([
            if student.cases.is_empty() { String::new() } else { passed },
            remarks.join("; "),
        ]);
        Vec::from_iter(cells.iter().map(|cell| escape::line(cell)))
    };
    let names: Vec<_> =
        results.problems.iter().map(|problem| escape::line(problem.name())).collect();
    let mut titles = vec!["id", "name", "score"];
    titles.extend(names.iter().map(String::as_str).chain(["passed", ""]));
    let rows: Vec<_> = students.iter().enumerate().map(row).collect();
    let lines = table(&titles, &rows, |column| (2..titles.len() - 1).contains(&column));
    let mut text = format!("\n        {}\n", look.paint(DIM, &lines[0]));
    for (student, line) in students.iter().zip(&lines[1..]) {
        let _ = writeln!(text, "{} {line}", verdict_column(look, student.verdict, 7));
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

fn pass_rates(look: RenderOptions, cases: &[PassRate]) -> String {
    let mut failed: Vec<_> = cases.iter().filter(|case| case.passed < case.judged).collect();
    failed.sort_by(|a, b| (a.passed * b.judged).cmp(&(b.passed * a.judged)));
    let row = |case: &&PassRate| {
        let flag = if case.nearly_all_fail {
            "nearly all fail: check the case and the statement"
        } else {
            ""
        };
        let (passed, share) =
            (format!("{}/{}", case.passed, case.judged), case.passed * 100 / case.judged);
        vec![escape::terminal(&case.name).into_owned(), passed, format!("{share}%"), flag.into()]
    };
    let lines = table(&[""; 4], &Vec::from_iter(failed.iter().map(row)), |column| {
        column == 1 || column == 2
    });
    let flagged = cases.iter().filter(|case| case.nearly_all_fail).count();
    let lines = lines[1..].iter().map(|line| format!("  {line}\n"));
    section(look, "Cases, the least passed first", flagged.clamp(MAX_ROWS, MAX_STUDENTS), lines)
}

/// A compiler's first error is its most telling.
fn compile_error(look: RenderOptions, student: &Submission) -> Option<String> {
    let message = student.message.as_ref().filter(|_| student.verdict == Verdict::CompileError)?;
    let message = String::from_utf8_lossy(message);
    // Python says where before it says what.
    let is_short = message.lines().count() <= COMPILER_LINES;
    let message = if is_short { &message } else { from_first_error(&message) }.as_bytes();
    let start: Vec<_> =
        message.split_inclusive(|&byte| byte == b'\n').take(COMPILER_LINES).collect();
    Some(evidence::block(&escape::line(&who(student)), &start.concat(), COMPILER_LINES, look))
}

/// Nothing, if there are no items.
fn section(
    look: RenderOptions,
    title: &str,
    most: usize,
    mut items: impl Iterator<Item = String>,
) -> String {
    let mut text: String = items.by_ref().take(most).collect();
    if text.is_empty() {
        return text;
    }
    let more = items.count();
    text.extend((more > 0).then(|| look.paint(DIM, format_args!("  and {more} more")) + "\n"));
    format!("\n{}\n{text}", look.paint(BOLD, title))
}

fn bar(number: usize, most: usize) -> String {
    "█".repeat((number * BAR).div_ceil(most.max(1)))
}
