//! A class: who has what before grading, and afterwards the scores and what deserves a look.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use super::{fact, field, problem_header, run, verdict_column};
use crate::class::triage::{Distribution, PassRate};
use crate::class::{Class, Triage};
use crate::judge::{Layout, Results, Submission, Verdict};
use crate::problem::ReportSettings;
use crate::program::Survey;
use crate::report::evidence::{self, BOLD, DIM, Look};

use crate::report::words::{ACCEPTING_DOUBTS, adjustment, sandbox, score, who};
use crate::report::{escape, shell};
use crate::units::{count, show_time};

/// A larger class's table is left to the gradebook.
const MOST_STUDENTS: usize = 300;
/// Of cases, of groups of students, and of compilers' messages.
const MOST_ROWS: usize = 15;
const MOST_NAMED: usize = 30;
const COMPILER_LINES: usize = 4;
const BAR: usize = 30;

/// The class and the problem, with the numbers of students and of cases that are being run.
pub fn header(look: Look, results: &Results, students: usize, cases: usize) -> String {
    let mut parts = vec![results.class.as_ref().map_or(count(students, "student"), |class| {
        origin(students, &class.submissions, class.layout)
    })];
    parts.extend(results.shard.as_ref().map(|part| format!("shard {}", part.shard)));
    parts.push(sandbox(results.isolation));

    field(look, "class", &parts.join("; ")) + &problem_header(look, results, cases)
}

fn origin(students: usize, path: &[u8], layout: Layout) -> String {
    let lms = (layout != Layout::Plain).then(|| format!(", a {layout:?} download"));
    format!(
        "{} in {}{}",
        count(students, "student"),
        escape::terminal(path),
        lms.unwrap_or_default()
    )
}

/// What was not taken for a student: a folder around them all, and other files.
pub fn left_out(look: Look, class: &Class) -> String {
    let (top, mut text) = (&class.download.top, String::new());
    if top.file_name().is_some() {
        let top = format!("{}/, whose entries are taken for students", top.display());
        text += &fact(look, "unwrapped", &top);
    }
    text + &list(look, "left out", &class.download.left_out)
}

/// Who has what. There is a survey, or the reason for none, for each student.
pub fn intake(look: Look, class: &Class, surveys: &[Result<Survey, String>]) -> String {
    let rows = class.students.iter().zip(surveys).map(|(student, survey)| {
        let (language, mut remarks) = match survey {
            Ok(Survey { language, provenance: Err(error), .. }) => {
                (&**language, vec![error.cause.clone()])
            }
            Ok(Survey { language, entry, files, .. }) => {
                let others = files.iter().filter(|file| *file != entry);
                let files: Vec<_> = [entry].into_iter().chain(others).cloned().collect();
                (&**language, vec![named(&files)])
            }
            Err(why) => ("none", vec![why.clone()]),
        };
        remarks.extend(student.late.then(|| "late".into()));
        remarks.extend(student.notes.iter().cloned());
        let name = student.name.as_deref().unwrap_or_default();
        [&student.id, name, language, &remarks.join("; ")].map(escape::line)
    });
    let lines = table(["id", "name", "language", "files"], rows.collect(), &[]);
    let origin = origin(
        class.students.len(),
        class.download.given.as_os_str().as_encoded_bytes(),
        class.layout,
    );
    let header = field(look, "class", &origin) + &left_out(look, class);
    format!("{header}\n{}\n{}\n", look.paint(DIM, &lines[0]), lines[1..].join("\n"))
}

/// Each student as `grader run` would show them.
pub fn appeals(look: Look, settings: &ReportSettings, results: &Results) -> String {
    results.submissions.iter().map(|student| appeal(look, settings, student)).collect()
}

fn appeal(look: Look, settings: &ReportSettings, student: &Submission) -> String {
    let mut text = format!("\n{}", fact(look, "student", &who(student)));
    text.extend(student.source.as_ref().map(|path| field(look, "source", &escape::terminal(path))));
    text.extend(student.program.as_ref().map(|it| {
        let words = [&it.language, &it.toolchain].into_iter().chain(&it.flags).map(String::as_str);
        fact(
            look,
            "program",
            &format!("{}; hash {}", Vec::from_iter(words).join(" "), it.source_hash),
        )
    }));
    let names = student.cases.iter().map(|case| &case.name[..]);
    text += &run::Table::new(look, settings, names, true).lines(&student.cases);
    text += &(run::failures(look, settings, student) + &run::groups(look, student));
    text + &run::summary(look, student, "", None)
}

/// The scores, and all that deserves a look. What needs a person comes last, to be seen.
pub fn triage(look: Look, results: &Results, triage: &Triage) -> String {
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
    let identical =
        triage.identical.iter().map(|group| format!("  {}\n", escape::line(&ids(group))));
    let moved = students.iter().filter_map(|student| {
        let [from, to] = [student.moved?.from, student.score]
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
    let mut text = scores(look, students);
    text.extend(triage.distribution.as_ref().map(|it| distribution(look, it)));
    text += &pass_rates(look, &triage.cases);
    text += &section(
        look,
        "Do not compile",
        MOST_ROWS,
        students.iter().filter_map(|it| compile_error(look, it)),
    );
    text += &section(look, "Fail only by the form of their output", MOST_ROWS, near_misses);
    text += &section(look, "Same wrong answers", MOST_ROWS, same_answers);
    text += &section(look, "Identical sources", MOST_STUDENTS, identical);
    text += &section(look, "Scores that moved", MOST_STUDENTS, moved);

    text += &section(look, "Need a person", MOST_STUDENTS, ungraded);
    if !triage.need_a_person.is_empty() {
        let advice = "mend these and grade again, name a program's first file with --entry, or give a \
                      score in a `score` column of adjustments.csv";
        text += &evidence::sentence("help", advice, look);
    }
    if students.iter().any(|student| student.withheld && student.score.is_none()) {
        text += &evidence::sentence("help", ACCEPTING_DOUBTS, look);
    }
    text + "\n"
}

pub fn adjusted(look: Look, file: &Path, results: &Results) -> String {
    let students = results.submissions.iter().filter(|it| it.adjustment.is_some()).count();
    fact(look, "adjusted", &format!("{} by {}", count(students, "student"), file.display()))
}

pub fn summary(
    look: Look,
    results: &Results,
    triage: &Triage,
    elapsed: Option<Duration>,
) -> String {
    let students = &results.submissions;
    let cases = || students.iter().flat_map(|student| &student.cases);
    let reused = cases().filter(|case| case.reused).count();
    let run = cases().filter(|case| case.verdict != Verdict::Skipped).count() - reused;
    let graded = students.len() - triage.need_a_person.len();
    let mut text = format!("{graded} of {}", count(students.len(), "student"));
    text += &format!(", {} run, {reused} reused", count(run, "case"));
    let took = elapsed.map(|elapsed| format!(", in {}", show_time(elapsed))).unwrap_or_default();
    field(
        look,
        if results.complete { "graded" } else { "stopped" },
        &(look.paint(BOLD, text) + &took),
    )
}

fn scores(look: Look, students: &[Submission]) -> String {
    if students.is_empty() || students.len() > MOST_STUDENTS {
        return String::new();
    }
    let row = |student: &Submission| {
        let passed = student.cases.iter().filter(|case| case.verdict == Verdict::Accepted).count();
        let passed =
            (!student.cases.is_empty()).then(|| format!("{passed}/{}", student.cases.len()));
        let mut remarks = Vec::from_iter(student.late.then(|| "late".to_owned()));
        remarks.extend(adjustment(student));
        remarks.extend(student.notes.iter().cloned());
        let failed = student
            .cases
            .iter()
            .find(|case| case.verdict == student.verdict && case.verdict.is_failure());
        remarks.extend(
            failed.map(|it| format!("{}: {}", String::from_utf8_lossy(&it.name), it.reason())),
        );
        let points = student.score.map_or("-".into(), |points| score(points, student.max_score));
        let name = student.name.as_deref().unwrap_or_default();
        [&student.id, name, &points, &passed.unwrap_or_default(), &remarks.join("; ")]
            .map(escape::line)
    };
    let lines =
        table(["id", "name", "score", "passed", ""], students.iter().map(row).collect(), &[2, 3]);
    let mut text = format!("\n        {}\n", look.paint(DIM, &lines[0]));
    for (student, line) in students.iter().zip(&lines[1..]) {
        let _ = writeln!(text, "{} {line}", verdict_column(look, student.verdict, 7));
    }
    text
}

fn distribution(look: Look, it: &Distribution) -> String {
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

fn pass_rates(look: Look, cases: &[PassRate]) -> String {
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
        [escape::terminal(&case.name).into_owned(), passed, format!("{share}%"), flag.into()]
    };
    let lines = table([""; 4], failed.iter().map(row).collect(), &[1, 2]);
    let flagged = cases.iter().filter(|case| case.nearly_all_fail).count();
    let lines = lines[1..].iter().map(|line| format!("  {line}\n"));
    section(look, "Cases, the least passed first", flagged.clamp(MOST_ROWS, MOST_STUDENTS), lines)
}

/// A compiler's first error is its most telling.
fn compile_error(look: Look, student: &Submission) -> Option<String> {
    let message = student.message.as_ref().filter(|_| student.verdict == Verdict::CompileError)?;
    let start: Vec<_> =
        message.split_inclusive(|&byte| byte == b'\n').take(COMPILER_LINES).collect();
    Some(evidence::block(&escape::line(&who(student)), &start.concat(), COMPILER_LINES, look))
}

/// Nothing, if there are no items.
fn section(
    look: Look,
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

/// A line for the titles, and one for each row. A column with nothing in it is left out.
fn table<const N: usize>(
    titles: [&str; N],
    rows: Vec<[String; N]>,
    right: &[usize],
) -> Vec<String> {
    let widths: [usize; N] = std::array::from_fn(|at| {
        let widest = rows.iter().map(|row| escape::width(&row[at])).max().unwrap_or(0);
        if widest == 0 { 0 } else { widest.max(titles[at].len()).min(50) }
    });
    let line = |row: &[String; N]| {
        let cells = (0..N).filter(|&at| widths[at] > 0).map(|at| match right.contains(&at) {
            true => format!("{:>1$}", row[at], widths[at]),
            false => escape::pad(&row[at], widths[at]),
        });
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    };
    [&titles.map(String::from)].into_iter().chain(&rows).map(line).collect()
}

fn bar(number: usize, most: usize) -> String {
    "█".repeat((number * BAR).div_ceil(most.max(1)))
}

fn named(names: &[String]) -> String {
    match names.len().saturating_sub(MOST_NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MOST_NAMED].join(", ")),
    }
}

/// All of the names, since no file lists them. Semicolons part them, as they may hold commas.
pub(super) fn list(look: Look, label: &str, names: &[String]) -> String {
    if names.is_empty() { String::new() } else { fact(look, label, &names.join("; ")) }
}
